//! Jobs on disk, one file each, and the records of how the queue is doing.
//!
//! A job's file is in `queue/` or `held/`. It leaves in the commit that ends the job, so a job lands once.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::authorship::Authored;
use crate::catalog::{Catalog, Note};
use crate::category::Category;
use crate::error::{Error, Result};
use crate::id::{JobId, PageId};
use crate::model::ModelName;
use crate::plan::Plan;
use crate::store::{self, WriteLock};
use crate::{clock, platform, text};

const RECENT: &str = "recent.json";
const RUNNING: &str = "running.json";
const WAITING: &str = "waiting.json";
const RECENT_KEPT: usize = 20;

/// The reasons for holding a job that mean "the user wanted it so".
pub(crate) const UNDONE: &str = "undone";
pub(crate) const CANCELLED: &str = "cancelled";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum JobFolder {
    Queue,
    /// Failed, cancelled or undone.
    Held,
    /// Files from the other two that are not jobs.
    Damaged,
}

impl JobFolder {
    pub const LIVE: [Self; 2] = [Self::Queue, Self::Held];

    fn name(self) -> &'static str {
        match self {
            Self::Queue => "queue",
            Self::Held => "held",
            Self::Damaged => "damaged",
        }
    }

    pub fn file(self, id: &JobId) -> String {
        store::state_file(&format!("{}/{id}.json", self.name()))
    }

    /// Oldest first.
    pub fn files(self, root: &Path) -> Result<Vec<String>> {
        store::list_records(root, self.name())
    }

    /// The job in one of [`JobFolder::files`]. `None` if the file cannot be read, or is a sync tool's
    /// conflict copy, which has another name than its job's.
    pub fn read(self, root: &Path, file: &str) -> Option<Job> {
        let job: Job = store::read_record(root, file).ok()??;
        (self.file(&job.id) == file).then_some(job)
    }

    pub fn jobs(self, root: &Path) -> Result<Vec<Job>> {
        let files = self.files(root)?;
        Ok(files
            .iter()
            .filter_map(|file| self.read(root, file))
            .collect())
    }
}

/// The waiting jobs, and then the held ones.
pub(crate) fn all(root: &Path) -> Result<Vec<Job>> {
    let mut jobs = JobFolder::Queue.jobs(root)?;
    jobs.extend(JobFolder::Held.jobs(root)?);
    Ok(jobs)
}

/// Moves a file that is no job out of the queue's way.
pub(crate) fn set_aside(root: &Path, file: &str, _lock: &WriteLock) -> Result<()> {
    let folder = store::locate(root, &store::state_file(JobFolder::Damaged.name()))?;
    std::fs::create_dir_all(&folder).map_err(Error::io("create", &folder))?;
    let path = root.join(file);
    platform::rename(&path, &folder.join(crate::id::last_segment(file)))
        .map_err(Error::io("move", &path))
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    pub id: JobId,
    pub title: String,
    /// The raw note's file.
    pub raw: String,
    /// The file of the page that the save created or joined; empty for a note that was queued by hand.
    pub saved_to: String,
    /// Present if the save created that page.
    pub draft: Option<DraftRecord>,
    /// Why it is held.
    pub held: Option<String>,
}

/// A draft as the save wrote it. Pages carry no marker, so this is how a job knows what it may replace.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct DraftRecord {
    pub title: String,
    pub authored: Authored,
}

impl Job {
    /// Ids sort in the order of creation, since jobs are made under the write lock.
    pub fn new(title: &str, raw: &str, saved_to: String, draft: Option<DraftRecord>) -> Self {
        let micros = jiff::Timestamp::now().as_microsecond();
        Self {
            id: format!("kg-{micros:014x}{}", Self::id_ending(raw)).into(),
            title: title.to_owned(),
            raw: raw.to_owned(),
            saved_to,
            draft,
            held: None,
        }
    }

    /// How the ids of a raw note's jobs end, which finds them without reading every job.
    pub fn id_ending(raw: &str) -> String {
        format!("-{:05x}", text::fingerprint(&[raw]) >> 44)
    }

    /// Where the model's replies are kept until the job lands.
    pub fn replies_file(&self) -> String {
        store::state_file(&format!("replies/{}.json", self.id))
    }

    /// The page that cites the note, wherever it has moved since the save.
    pub fn page<'a>(&self, catalog: &'a Catalog) -> Option<&'a Note> {
        let raw = catalog.slot(&self.raw)?;
        if let Some(page) = catalog.note(&self.saved_to)
            && page.category.is_page()
            && page
                .targets()
                .any(|target| catalog.resolve(&page.file, target) == Some(raw))
        {
            return Some(page);
        }
        let mut citing = catalog
            .backlinks(raw)
            .into_iter()
            .map(|slot| &catalog[slot]);
        citing.find(|note| note.category.is_page())
    }

    /// Puts the job in the queue.
    pub fn release(&self, plan: &mut Plan<'_>) -> Result<()> {
        plan.put(&JobFolder::Held.file(&self.id), None)?;
        plan.put_record(
            &JobFolder::Queue.file(&self.id),
            &Self {
                held: None,
                ..self.clone()
            },
        )
    }

    /// Takes the job off the queue until it is retried.
    pub fn hold(&self, plan: &mut Plan<'_>, reason: &str) -> Result<()> {
        let held = Self {
            held: Some(reason.to_owned()),
            ..self.clone()
        };
        plan.put(&JobFolder::Queue.file(&self.id), None)?;
        plan.put_record(&JobFolder::Held.file(&self.id), &held)
    }

    /// Removes the job, and any reply that was kept for it.
    pub fn remove(&self, plan: &mut Plan<'_>) -> Result<()> {
        for folder in JobFolder::LIVE {
            plan.put(&folder.file(&self.id), None)?;
        }
        plan.discard(&self.replies_file())
    }
}

/// How a job ended.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The job's id.
    pub id: JobId,
    /// Its note's title.
    pub title: String,
    /// Whether it landed.
    pub status: JobStatus,
    /// The pages that it wrote.
    pub pages: Vec<TouchedPage>,
    /// When, in milliseconds since 1970.
    pub at: i64,
    /// The model that was asked.
    pub model: ModelName,
    /// Why it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// What was left out of the reply or replaced on a page, as the log says it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
}

/// Whether a job landed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JobStatus {
    /// All of its pages were written.
    Done,
    /// None was, and its draft stays.
    Failed,
    /// It landed and was reverted.
    Undone,
}

/// A page that a job wrote.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TouchedPage {
    /// Its id.
    pub path: PageId,
    /// Its title.
    pub title: String,
    /// Its category.
    pub category: Category,
    /// What happened to it.
    pub change: PageChange,
}

/// What a job did to a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PageChange {
    /// It is new, or grew out of the note's draft.
    Created,
    /// Something was merged into it.
    Changed,
    /// Only its links changed.
    Linked,
    /// It was the note's untouched draft, and other pages took its place.
    Removed,
}

/// The job in hand.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Running {
    /// Its id.
    pub id: JobId,
    /// Its note's title.
    pub title: String,
    /// When it started, in milliseconds since 1970.
    pub started_at: i64,
}

impl Running {
    /// Only for display, so it is neither synced nor missed.
    pub(crate) fn announce(root: &Path, job: &Job, _lock: &WriteLock) {
        let running = Self {
            id: job.id.clone(),
            title: job.title.clone(),
            started_at: clock::epoch_millis(),
        };
        if let Ok(path) = store::locate(root, &running_file())
            && let Ok(json) = serde_json::to_vec(&running)
        {
            _ = std::fs::write(path, json);
        }
    }

    pub(crate) fn read(root: &Path, queued: &[String]) -> Option<Self> {
        let running: Self = store::read_record(root, &running_file()).ok()??;
        queued
            .contains(&JobFolder::Queue.file(&running.id))
            .then_some(running)
    }
}

pub(crate) fn running_file() -> String {
    store::state_file(RUNNING)
}

/// Why the queue is not moving, although it has jobs.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Waiting {
    /// What the model or its server said.
    pub reason: String,
    /// Since when, in milliseconds since 1970.
    pub since: i64,
    /// The time before which the server has asked not to be called.
    pub until: Option<i64>,
    /// The model that was asked.
    pub model: ModelName,
    /// The last job that was tried. The next round starts after it, so that no few jobs hold up the rest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) last_tried: Option<JobId>,
}

impl Waiting {
    /// How long it is to [`Waiting::until`].
    pub fn time_left(&self) -> Option<Duration> {
        let millis = self.until?.checked_sub(clock::epoch_millis())?;
        u64::try_from(millis).ok().map(Duration::from_millis)
    }
}

pub(crate) fn waiting_file() -> String {
    store::state_file(WAITING)
}

pub(crate) fn waiting(root: &Path) -> Option<Waiting> {
    store::read_record(root, &waiting_file()).ok()?
}

pub(crate) fn recent(root: &Path) -> Vec<Outcome> {
    store::read_record(root, &store::state_file(RECENT))
        .ok()
        .flatten()
        .unwrap_or_default()
}

pub(crate) fn edit_recent(plan: &mut Plan<'_>, edit: impl FnOnce(&mut Vec<Outcome>)) -> Result<()> {
    let mut outcomes = recent(plan.root);
    edit(&mut outcomes);
    outcomes.truncate(RECENT_KEPT);
    let file = store::state_file(RECENT);
    plan.discard(&file)?;
    plan.put_record(&file, &outcomes)
}
