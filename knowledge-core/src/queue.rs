//! Jobs on disk, one file each, and their results.

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::catalog::{Catalog, Note};
use crate::draft::{Authored, Draft};
use crate::id::RAW;
use crate::plan::Plan;
use crate::store::{self, WriteLock};
use crate::{Category, Error, ModelName, PageId, Result, Vault, clock, text};

const RECENT: &str = "recent.json";
const RUNNING: &str = "running.json";
const RECENT_KEPT: usize = 20;

/// Where a job's file is.
#[derive(Debug, Clone, Copy)]
pub(crate) enum JobFolder {
    Queue,
    /// Failed or undone.
    Held,
}

impl JobFolder {
    fn folder(self) -> &'static str {
        match self {
            Self::Queue => "queue",
            Self::Held => "held",
        }
    }

    pub fn file(self, job_id: &str) -> String {
        store::state_file(&format!("{}/{job_id}.json", self.folder()))
    }

    /// Oldest first.
    pub fn files(self, root: &Path) -> Result<Vec<String>> {
        store::list_records(root, self.folder())
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    pub id: String,
    pub title: String,
    /// The raw note's file.
    pub raw: String,
    /// The file of the page that the save created or joined; empty for a note that was queued by hand.
    pub saved_to: String,
    /// Present if the save created that page.
    pub draft: Option<DraftRecord>,
    pub held: Option<String>,
}

/// A draft as the save wrote it. Pages carry no marker, so this is how a job knows what it may replace.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct DraftRecord {
    pub title: String,
    pub authored: Authored,
    fingerprint: String,
}

impl DraftRecord {
    pub fn new(draft: &Draft, page: &str) -> Self {
        Self {
            title: draft.title.clone(),
            authored: draft.authored.clone(),
            fingerprint: Self::fingerprint(page),
        }
    }

    /// Whether the page is still exactly as the save wrote it.
    pub fn is(&self, page: &str) -> bool {
        self.fingerprint == Self::fingerprint(page)
    }

    fn fingerprint(page: &str) -> String {
        format!("{:x}", text::fingerprint(&[page]))
    }
}

impl Job {
    /// Ids sort in the order of creation, since jobs are made under the write lock.
    pub fn new(title: &str, raw: &str, saved_to: String, draft: Option<DraftRecord>) -> Self {
        let micros = jiff::Timestamp::now().as_microsecond();
        let id = format!("kg-{micros:014x}-{:05x}", text::fingerprint(&[raw]) >> 44);
        Self {
            id,
            title: title.to_owned(),
            raw: raw.to_owned(),
            saved_to,
            draft,
            held: None,
        }
    }

    pub fn file(&self, folder: JobFolder) -> String {
        folder.file(&self.id)
    }

    /// The page that cites the note, wherever it has moved since the save.
    pub fn page<'a>(&self, catalog: &'a Catalog) -> Option<&'a Note> {
        let raw = catalog.slot(&self.raw)?;
        let cites = |page: &&Note| {
            page.targets()
                .any(|target| catalog.resolve(&page.file, target) == Some(raw))
        };
        let moved = || {
            catalog
                .backlinks(raw)
                .into_iter()
                .map(|slot| &catalog[slot])
                .find(|note| note.category.is_page())
        };
        catalog.note(&self.saved_to).filter(cites).or_else(moved)
    }
}

pub(crate) fn jobs(root: &Path, folder: JobFolder) -> Result<Vec<Job>> {
    folder
        .files(root)?
        .iter()
        .filter_map(|file| job(root, folder, file).transpose())
        .collect()
}

/// A job under another name than its own, such as a sync tool's conflict copy, could never be removed.
pub(crate) fn job(root: &Path, folder: JobFolder, file: &str) -> Result<Option<Job>> {
    match store::read_record::<Job>(root, file)? {
        Some(job) if job.file(folder) != file => Err(Error::damaged(file, "it is a copy")),
        job => Ok(job),
    }
}

/// How a job ended.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Outcome {
    /// The job's id.
    pub id: String,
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
    pub id: String,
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
        if let (Ok(path), Ok(json)) = (
            store::locate(root, &store::state_file(RUNNING)),
            serde_json::to_vec(&running),
        ) {
            _ = std::fs::write(path, json);
        }
    }

    pub(crate) fn read(root: &Path, queued: &[String]) -> Option<Self> {
        let running: Self = store::read_record(root, &store::state_file(RUNNING)).ok()??;
        queued
            .iter()
            .any(|file| file.contains(&running.id))
            .then_some(running)
    }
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
    match plan.put_record(&store::state_file(RECENT), &outcomes) {
        // They are only for display, and must not hold up the queue.
        Err(Error::NotUtf8(_)) => Ok(()),
        outcome => outcome,
    }
}

impl Vault {
    /// How many jobs are in the queue, the running one included. Cheap enough to poll.
    pub fn queued(&self) -> Result<usize> {
        Ok(JobFolder::Queue.files(self.root())?.len())
    }

    /// Puts the jobs that failed or were undone back in the queue, and returns how many.
    pub fn retry(&self) -> Result<usize> {
        if JobFolder::Held.files(self.root())?.is_empty() {
            return Ok(0);
        }
        self.write(|plan, _| {
            let held = jobs(plan.root, JobFolder::Held)?;
            held.iter()
                .try_for_each(|job| release(plan, job.clone()))
                .map(|()| held.len())
        })
    }

    /// Queues raw notes that are already in the vault, such as those saved by the TypeScript plugin.
    ///
    /// Either all are queued or none is.
    pub fn enqueue(&self, raw_notes: &[impl AsRef<str>]) -> Result<()> {
        if raw_notes.is_empty() {
            return Ok(());
        }
        let catalog = self.catalog()?;
        let notes = raw_notes
            .iter()
            .map(|name| self.find_raw(&catalog, name.as_ref()));
        let notes = notes.collect::<Result<Vec<_>>>()?;
        self.write(|plan, _| {
            let waiting = jobs(plan.root, JobFolder::Held)?
                .into_iter()
                .chain(jobs(plan.root, JobFolder::Queue)?);
            let mut by_note: HashMap<String, Job> =
                waiting.map(|job| (job.raw.clone(), job)).collect();
            notes.iter().try_for_each(|note| {
                let new = || Job::new(&note.title, &note.file, String::new(), None);
                release(
                    plan,
                    by_note.entry(note.file.clone()).or_insert_with(new).clone(),
                )
            })
        })
    }

    fn find_raw<'a>(&self, catalog: &'a Catalog, name: &str) -> Result<&'a Note> {
        let tidy = self.tidy_name(name)?;
        let in_folder =
            catalog.resolve_by_path("", &format!("{RAW}{}", tidy.trim_start_matches(RAW)));
        let note = &catalog
            [in_folder.map_or_else(|| self.find(catalog, name).map(|found| found[0]), Ok)?];
        if note.is_raw() {
            Ok(note)
        } else {
            Err(Error::NotRaw(note.page_id()))
        }
    }
}

fn release(plan: &mut Plan<'_>, job: Job) -> Result<()> {
    plan.put(&job.file(JobFolder::Held), None)?;
    plan.put_record(&job.file(JobFolder::Queue), &Job { held: None, ..job })
}
