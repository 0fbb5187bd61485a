//! The state of a vault and its queue, cheap enough to poll.

use std::path::PathBuf;

use serde::Serialize;

use crate::queue::{self, JobFolder};
use crate::{Category, Counts, Operation, Outcome, Result, Running, Vault, history};

/// The answer of [`Vault::status`].
#[derive(Debug, Clone, Serialize)]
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
pub struct Queue {
    /// Jobs that have not started.
    pub pending: usize,
    /// Jobs that failed or were undone, and wait for [`Vault::retry`].
    pub held: usize,
    /// The job in hand.
    pub running: Option<Running>,
    /// The last 20 results, newest first.
    pub recent: Vec<Outcome>,
}

impl Vault {
    /// Counts, queue and recent results.
    pub fn status(&self) -> Result<Status> {
        let root = self.root();
        let (lock, catalog) = self.begin_reading()?;
        let queued = JobFolder::Queue.files(root)?;
        let running = lock
            .organizer_is_running(root)?
            .then(|| Running::read(root, &queued))
            .flatten();
        let queue = Queue {
            pending: queued.len() - usize::from(running.is_some()),
            held: JobFolder::Held.files(root)?.len(),
            running,
            recent: queue::recent(root),
        };
        let undo = history::last(root).ok().flatten();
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
