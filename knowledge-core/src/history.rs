//! The record of jobs and deletes, from which the last can be undone.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::id::WIKI;
use crate::job::{self, Job, UNDONE};
use crate::plan::Plan;
use crate::store::{self, Change};
use crate::{Error, JobStatus, PageId, Result, Vault};

const FOLDER: &str = "history";
const KEPT: usize = 100;

/// A kind of operation that can be undone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// An organizer job.
    Organize,
    /// A delete.
    Delete,
}

/// A job or a delete that has landed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Operation {
    /// Which of the two.
    pub action: Action,
    /// The job's id, or the deleted page's.
    pub id: String,
    /// The note's title, or the deleted page's.
    pub title: String,
    /// Every page that it created, changed or removed.
    pub pages: Vec<PageId>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    operation: Operation,
    changes: Vec<Change>,
    /// A job to put on hold when its work is undone.
    job: Option<Job>,
}

/// Remembers what is planned so far as one operation, and fills in its pages.
pub(crate) fn record(
    plan: &mut Plan<'_>,
    mut operation: Operation,
    job: Option<Job>,
) -> Result<()> {
    let changes: Vec<Change> = plan.changes().cloned().collect();
    let pages = changes
        .iter()
        .filter(|change| change.file.starts_with(WIKI));
    operation.pages = pages.map(|change| PageId::of_file(&change.file)).collect();
    let files = store::list_records(plan.root, FOLDER)?;
    let number = |file: &String| {
        crate::id::last_segment(file)
            .trim_end_matches(".json")
            .parse::<u64>()
            .ok()
    };
    let next = files
        .iter()
        .filter_map(number)
        .max()
        .map_or(1, |last| last.saturating_add(1));
    plan.put_record(
        &store::state_file(&format!("{FOLDER}/{next:010}.json")),
        &Record {
            operation,
            changes,
            job,
        },
    )?;
    files
        .iter()
        .rev()
        .skip(KEPT - 1)
        .try_for_each(|expired| plan.put(expired, None))
}

pub(crate) fn last(root: &Path) -> Result<Option<Operation>> {
    #[derive(Deserialize)]
    struct Head {
        operation: Operation,
    }

    let Some(file) = store::list_records(root, FOLDER)?.pop() else {
        return Ok(None);
    };
    Ok(store::read_record::<Head>(root, &file)?.map(|head| head.operation))
}

impl Vault {
    /// Reverts the last job or delete, and on the next call the one before, up to 100.
    ///
    /// Refused if one of its pages has changed since. An undone job is held until [`Vault::retry`].
    pub fn undo(&self) -> Result<Operation> {
        self.undo_last(None)
    }

    /// [`Vault::undo`], provided that the last operation is still the one with this id.
    pub fn undo_if(&self, id: &str) -> Result<Operation> {
        self.undo_last(Some(id))
    }

    fn undo_last(&self, expected: Option<&str>) -> Result<Operation> {
        if !self.root().join(store::STATE_FOLDER).exists() {
            return Err(Error::NothingToUndo);
        }
        self.write(|plan, _| plan_undo(plan, expected))
    }
}

fn plan_undo(plan: &mut Plan<'_>, expected: Option<&str>) -> Result<Operation> {
    let file = store::list_records(plan.root, FOLDER)?
        .pop()
        .ok_or(Error::NothingToUndo)?;
    let Record {
        operation,
        changes,
        job,
    } = plan.read_record(&file)?.ok_or(Error::NothingToUndo)?;
    if expected.is_some_and(|id| id != operation.id) {
        return Err(Error::NotLast);
    }
    for change in changes {
        if !change.file.starts_with(store::STATE_FOLDER) && plan.read(&change.file)? != change.after
        {
            return Err(Error::Edited(change.file));
        }
        plan.put(&change.file, change.before)?;
    }
    plan.put(&file, None)?;
    if let Some(job) = job {
        job.hold(plan, UNDONE)?;
        job::edit_recent(plan, |recent| {
            let outcome = recent
                .iter_mut()
                .find(|outcome| outcome.id == job.id && outcome.status == JobStatus::Done);
            outcome
                .into_iter()
                .for_each(|outcome| outcome.status = JobStatus::Undone);
        })?;
    }
    plan.log(&match operation.action {
        Action::Organize => format!("撤销整理《{}》", operation.title),
        Action::Delete => format!("撤销删除「{}」：[[{}]]", operation.title, operation.id),
    });
    Ok(operation)
}
