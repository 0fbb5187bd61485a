//! Lets a few calls per project work at a time. The rest wait without a thread, each of which costs megabytes.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use graphify_core::Location;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Enough to answer from an update while it is being written, even on one core.
const FEWEST: usize = 4;

/// A call's turn lasts until the last of its parts lets go of it.
pub type Turn = Arc<OwnedSemaphorePermit>;

#[derive(Default)]
pub struct Turns(Mutex<HashMap<Location, Weak<Semaphore>>>);

impl Turns {
    pub async fn take(&self, project: &Location) -> anyhow::Result<Turn> {
        Ok(Arc::new(self.queue(project).acquire_owned().await?))
    }

    fn queue(&self, project: &Location) -> Arc<Semaphore> {
        static AT_ONCE: LazyLock<usize> = LazyLock::new(|| {
            std::thread::available_parallelism().map_or(FEWEST, |cores| cores.get().max(FEWEST))
        });

        let mut queues = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        queues
            .get(project)
            .and_then(Weak::upgrade)
            .unwrap_or_else(|| {
                let queue = Arc::new(Semaphore::new(*AT_ONCE));
                queues.retain(|_, queue| queue.strong_count() > 0);
                queues.insert(project.clone(), Arc::downgrade(&queue));
                queue
            })
    }
}
