//! Looking at the queue and steering it: queue, cancel, retry and dismiss.

use std::collections::HashMap;

use serde::Serialize;

use crate::catalog::{Catalog, Note};
use crate::category::Category;
use crate::error::{Error, Result};
use crate::id::{JobId, PageId};
use crate::job::{self, CANCELLED, Job, JobFolder, Running, UNDONE};
use crate::plan::Plan;
use crate::vault::Vault;
use crate::{layout, markdown};

/// A saved note whose job has not landed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct WaitingNote {
    /// Its job.
    pub id: JobId,
    /// The note's title.
    pub title: String,
    /// Where the job stands.
    pub state: JobState,
    /// The raw note.
    pub note: PageId,
    /// Its draft, or the page that it joined.
    pub page: Option<PageId>,
    /// Why the job is held. `None` if it is in the queue.
    pub held: Option<String>,
}

/// Where a job that has not landed stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum JobState {
    /// It is in the queue.
    Queued,
    /// A model is being asked about it.
    Running,
    /// It is held until [`Vault::retry`] or [`Vault::retry_job`].
    Failed,
    /// It is held until [`Vault::retry_job`].
    Cancelled,
    /// It landed, was undone, and is held until [`Vault::retry_job`].
    Undone,
}

impl JobState {
    fn of(job: &Job) -> Self {
        match job.held.as_deref() {
            None => Self::Queued,
            Some(CANCELLED) => Self::Cancelled,
            Some(UNDONE) => Self::Undone,
            Some(_) => Self::Failed,
        }
    }
}

impl Vault {
    /// How many jobs are in the queue, the running one included. Cheap enough to poll.
    pub fn queued(&self) -> Result<usize> {
        Ok(JobFolder::Queue.files(self.root())?.len())
    }

    /// The jobs in the queue, oldest first, and then those that are held.
    ///
    /// ```
    /// use knowledge_core::{JobState, Source, Vault};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let vault = Vault::open(folder.path())?;
    /// let saved = vault.save("Lanternfish compacts logs.", Source::User)?;
    /// vault.cancel(&saved.job)?;
    /// assert_eq!(vault.jobs()?[0].state, JobState::Cancelled);
    /// vault.retry_job(&saved.job)?;
    /// assert_eq!(vault.jobs()?[0].state, JobState::Queued);
    /// vault.dismiss(&saved.job)?;
    /// assert!(vault.jobs()?.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn jobs(&self) -> Result<Vec<WaitingNote>> {
        let root = self.root();
        let (lock, catalog) = self.begin_reading()?;
        let mut running = None;
        if lock.organizer_is_running(root)? {
            running = Running::read(root, &JobFolder::Queue.files(root)?);
        }
        let describe = |job: Job| {
            let is_running = running.as_ref().is_some_and(|running| running.id == job.id);
            WaitingNote {
                state: if is_running {
                    JobState::Running
                } else {
                    JobState::of(&job)
                },
                note: PageId::of_file(&job.raw),
                page: job.page(&catalog).map(Note::page_id),
                id: job.id,
                title: job.title,
                held: job.held,
            }
        };
        Ok(job::all(root)?.into_iter().map(describe).collect())
    }

    /// Puts the jobs that failed back in the queue, and returns how many. Those that were undone or cancelled stay held.
    pub fn retry(&self) -> Result<usize> {
        if JobFolder::Held.files(self.root())?.is_empty() {
            return Ok(0);
        }
        self.write(|plan, _| {
            let mut failed = JobFolder::Held.jobs(plan.root)?;
            failed
                .retain(|job| !matches!(JobState::of(job), JobState::Cancelled | JobState::Undone));
            for job in &failed {
                job.release(plan)?;
            }
            Ok(failed.len())
        })
    }

    /// Puts one held job back in the queue, whatever it was held for.
    pub fn retry_job(&self, id: &JobId) -> Result<()> {
        self.edit_job(id, |plan, job| job.release(plan))
    }

    /// Holds a job until [`Vault::retry_job`]. If it is running, in any process, its call is abandoned and the next job starts.
    pub fn cancel(&self, id: &JobId) -> Result<()> {
        self.edit_job(id, |plan, job| {
            let title = markdown::inert(&job.title);
            plan.log(&plan.language.pick(
                format!("取消整理《{title}》"),
                format!("Cancelled “{title}”"),
            ));
            job.hold(plan, CANCELLED)
        })
    }

    /// Drops a job for good. Its raw note stays, and so does its draft, as an ordinary page.
    pub fn dismiss(&self, id: &JobId) -> Result<()> {
        self.edit_job(id, |plan, job| {
            let title = markdown::inert(&job.title);
            plan.log(&plan.language.pick(
                format!("不再整理《{title}》"),
                format!("Dismissed “{title}”"),
            ));
            job.remove(plan)
        })
    }

    fn edit_job(&self, id: &JobId, edit: impl Fn(&mut Plan<'_>, &Job) -> Result<()>) -> Result<()> {
        let find = || {
            let mut folders = JobFolder::LIVE.into_iter();
            let job = folders.find_map(|folder| folder.read(self.root(), &folder.file(id)));
            job.ok_or_else(|| Error::NoSuchJob(id.clone()))
        };
        // Looking first keeps a mistake from creating the vault.
        find()?;
        self.write(|plan, _| edit(plan, &find()?))
    }

    /// Queues raw notes that are already in the vault, such as those saved by the TypeScript plugin.
    ///
    /// Either all are queued or none is.
    pub fn enqueue(&self, raw_notes: &[impl AsRef<str>]) -> Result<()> {
        if raw_notes.is_empty() {
            return Ok(());
        }
        let catalog = self.catalog()?;
        let mut notes = Vec::new();
        for name in raw_notes {
            notes.push(self.find_raw(&catalog, name.as_ref())?);
        }
        self.write(|plan, _| {
            let mut by_note = HashMap::new();
            for job in job::all(plan.root)? {
                by_note.entry(job.raw.clone()).or_insert(job);
            }
            for note in &notes {
                let new = || Job::new(&note.title, &note.file, String::new(), None);
                by_note
                    .entry(note.file.clone())
                    .or_insert_with(new)
                    .release(plan)?;
            }
            Ok(())
        })
    }

    /// The raw note with this name, even where a page has the name too.
    pub(crate) fn find_raw<'a>(&self, catalog: &'a Catalog, name: &str) -> Result<&'a Note> {
        let folder = layout::folder(Category::Raw, self.language_of(catalog));
        let tidy = self.tidy_name(name)?;
        let path = format!("/{folder}{}", tidy.trim_start_matches(&folder));
        let slot = match catalog.resolve_by_path("", &path) {
            Some(slot) => slot,
            None => self.find_one(catalog, name)?,
        };
        if catalog[slot].is_raw() {
            Ok(&catalog[slot])
        } else {
            Err(Error::NotRaw(catalog[slot].page_id()))
        }
    }
}
