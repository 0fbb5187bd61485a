//! One workspace's place in the pool: its server, and how much that is in use.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::time::Instant;

use crate::error::Error;
use crate::lock;
use crate::request::Request;
use crate::run::Run;
use crate::supervisor::Supervisor;
use crate::wire::Json;

pub(super) struct Member {
    pub workspace: PathBuf,
    pub server: Supervisor,
    /// A second process, which runs only while calls have to go around a long one.
    spare: Supervisor,
    /// Starts in this workspace under earlier supervisors.
    pub earlier_starts: u32,
    long_calls: AtomicUsize,
    usage: Mutex<Usage>,
}

struct Usage {
    leases: usize,
    last: Instant,
}

impl Member {
    pub fn new(workspace: PathBuf, server: Supervisor, earlier_starts: u32) -> Self {
        Self {
            workspace,
            spare: Supervisor::new((*server.settings()).clone()),
            server,
            earlier_starts,
            long_calls: AtomicUsize::new(0),
            usage: Mutex::new(Usage {
                leases: 0,
                last: Instant::now(),
            }),
        }
    }

    /// Like [`Supervisor::send_if`], but a short call does not wait behind a long one. Only for a
    /// server that takes one call at a time and whose processes share their state.
    pub async fn send_around_long_calls(
        &self,
        request: &Request,
        is_wanted: impl Fn(&Run) -> bool,
    ) -> Result<Option<Json>, Error> {
        if request.is_long(&self.server.settings()) {
            let _counted = Counted::new(&self.long_calls);
            return self.server.send_if(request, is_wanted).await;
        }
        if self.long_calls.load(Ordering::Relaxed) > 0 {
            self.spare.start();
            match self.spare.send(request).await {
                // Waiting is better than failing.
                Err(Error::Unavailable(_)) => {}
                outcome => return outcome.map(Some),
            }
        }
        self.server.send_if(request, is_wanted).await
    }

    pub fn begin_use(&self) {
        lock(&self.usage).leases += 1;
    }

    /// Returns whether that was the last use.
    pub fn end_use(&self) -> bool {
        let mut usage = lock(&self.usage);
        usage.leases -= 1;
        usage.last = Instant::now();
        if usage.leases == 0 {
            self.spare.request_stop();
        }
        usage.leases == 0
    }

    /// When it was last used, unless it is in use now.
    pub fn unused_since(&self) -> Option<Instant> {
        let usage = lock(&self.usage);
        if usage.leases > 0 {
            return None;
        }
        Some(usage.last)
    }

    /// Stops its processes at once. The future ends when they have gone.
    pub fn stop(&self) -> impl Future<Output = ()> + Send + use<> {
        let server = self.server.stop();
        let spare = self.spare.stop();
        async {
            tokio::join!(server, spare);
        }
    }
}

/// Counts a call for as long as it lasts, even if it is cancelled.
struct Counted<'a>(&'a AtomicUsize);

impl<'a> Counted<'a> {
    fn new(counter: &'a AtomicUsize) -> Self {
        counter.fetch_add(1, Ordering::Relaxed);
        Self(counter)
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}
