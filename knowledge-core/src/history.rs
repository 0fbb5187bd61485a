//! The record of each operation, with the text of its files before and after.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::clock;
use crate::error::Result;
use crate::id::{self, PageId};
use crate::job::Job;
use crate::plan::Plan;
use crate::store::{self, Change};

const FOLDER: &str = "history";
const KEPT: usize = 100;
/// How the record of a delete ends once it is older than the rest. It is the only copy of its page.
const KEPT_FOR_GOOD: &str = ".delete.json";

/// A kind of operation that can be undone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Action {
    /// An organizer job.
    Organize,
    /// A delete.
    Delete,
    /// A rename.
    Rename,
    /// A merge of one page into another.
    Merge,
    /// A page written with no model.
    Write,
}

/// An operation's place in the history. Later ones have higher numbers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct OperationNumber(pub u64);

impl fmt::Display for OperationNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A change that has landed, and can be undone.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Operation {
    /// Its place in the history.
    #[serde(default)]
    pub number: OperationNumber,
    /// What was done.
    pub action: Action,
    /// What it was done to: the job's id, or the id that the page had.
    pub id: String,
    /// The note's title, or the page's.
    pub title: String,
    /// Every page that it created, changed or removed.
    pub pages: Vec<PageId>,
    /// When, in milliseconds since 1970, if that is on record.
    #[serde(default)]
    pub at: Option<i64>,
}

impl Operation {
    pub(crate) fn new(action: Action, id: &str, title: &str) -> Self {
        Self {
            number: OperationNumber::default(),
            action,
            id: id.to_owned(),
            title: title.to_owned(),
            pages: Vec::new(),
            at: Some(clock::epoch_millis()),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    pub operation: Operation,
    pub changes: Vec<Change>,
    /// A job to put on hold when its work is undone.
    pub job: Option<Job>,
    /// The file whose words it moved, and the file that got them.
    #[serde(default)]
    pub moved: Option<(String, String)>,
}

/// The records' files, oldest first.
pub(crate) fn files(root: &Path) -> Result<Vec<String>> {
    store::list_records(root, FOLDER)
}

fn number_of(file: &str) -> Option<u64> {
    id::last_segment(file).split('.').next()?.parse().ok()
}

/// Remembers what is planned so far as one operation, and fills in its pages.
pub(crate) fn record(
    plan: &mut Plan<'_>,
    mut operation: Operation,
    job: Option<Job>,
    moved: Option<(String, String)>,
) -> Result<()> {
    let changes: Vec<Change> = plan.changes().cloned().collect();
    let pages = changes.iter().filter(|change| !change.is_record());
    operation.pages = pages.map(|change| PageId::of_file(&change.file)).collect();
    let mut files = files(plan.root)?;
    let last = files
        .iter()
        .filter_map(|file| number_of(file))
        .max()
        .unwrap_or(0);
    let file = store::state_file(&format!("{FOLDER}/{:010}.json", last.saturating_add(1)));
    plan.put_record(
        &file,
        &Record {
            operation,
            changes,
            job,
            moved,
        },
    )?;

    files.retain(|file| !file.ends_with(KEPT_FOR_GOOD));
    for expired in files.iter().rev().skip(KEPT - 1) {
        if operation_in(plan.root, expired).is_some_and(|old| old.action == Action::Delete) {
            plan.rename(expired, &expired.replace(".json", KEPT_FOR_GOOD))?;
        } else {
            plan.discard(expired)?;
        }
    }
    Ok(())
}

/// `None` if the record is damaged, or is a sync tool's copy of one.
pub(crate) fn operation_in(root: &Path, file: &str) -> Option<Operation> {
    #[derive(Deserialize)]
    struct Head {
        operation: Operation,
    }

    let number = OperationNumber(number_of(file)?);
    let head: Head = store::read_record(root, file).ok()??;
    Some(Operation {
        number,
        ..head.operation
    })
}

/// Each record's file and operation, newest first.
pub(crate) fn operations(root: &Path) -> Result<impl Iterator<Item = (String, Operation)>> {
    let newest_first = files(root)?.into_iter().rev();
    Ok(
        newest_first
            .filter_map(|file| operation_in(root, &file).map(|operation| (file, operation))),
    )
}
