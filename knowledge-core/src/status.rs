//! The state of a vault and its queue, cheap enough to poll.

use std::path::PathBuf;

use serde::Serialize;

use crate::job::{self, JobFolder, Waiting};
use crate::{Category, Counts, Operation, Outcome, Result, Running, Vault, history};

/// The answer of [`Vault::status`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// The folder.
    pub root: PathBuf,
    /// Changes whenever a note does, so a viewer knows when to fetch the graph again.
    pub revision: String,
    /// What the vault holds.
    pub stats: Stats,
    /// What the organizer is doing, in any process.
    pub queue: Queue,
    /// What [`Vault::undo`] would revert.
    pub undo: Option<Operation>,
}

/// What a vault holds.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// Nodes of the graph.
    pub pages: usize,
    /// Edges of the graph.
    pub links: usize,
    /// Raw notes.
    pub raw: usize,
    /// The pages by category.
    #[serde(flatten)]
    pub counts: Counts,
}

/// The organizer's jobs.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Queue {
    /// Jobs that have not started.
    pub pending: usize,
    /// Jobs that failed, were cancelled or were undone. [`Vault::jobs`] says which.
    pub held: usize,
    /// The job in hand.
    pub running: Option<Running>,
    /// Why the jobs are not being run, if an organizer has tried.
    pub waiting: Option<Waiting>,
    /// The last 20 results, newest first.
    pub recent: Vec<Outcome>,
}

impl Vault {
    /// Counts, queue and recent results.
    pub fn status(&self) -> Result<Status> {
        let root = self.root();
        let (lock, catalog) = self.begin_reading()?;
        let queued = JobFolder::Queue.files(root)?;
        let mut running = None;
        if lock.organizer_is_running(root)? {
            running = Running::read(root, &queued);
        }
        let waiting = if queued.is_empty() {
            None
        } else {
            job::waiting(root)
        };
        let queue = Queue {
            pending: queued.len() - usize::from(running.is_some()),
            held: JobFolder::Held.files(root)?.len(),
            running,
            waiting,
            recent: job::recent(root),
        };
        let undo = history::operations(root)?
            .next()
            .map(|(_, operation)| operation);
        drop(lock);
        let counts = Counts::of(&catalog);
        let raw = catalog.in_category(Category::Raw).count();
        let revision = catalog.versions().fold(0, u64::wrapping_add);
        Ok(Status {
            root: root.to_owned(),
            revision: format!("{revision:016x}"),
            stats: Stats {
                pages: counts.total(),
                links: catalog.pairs(),
                raw,
                counts,
            },
            queue,
            undo,
        })
    }
}
