//! Progress for the host: the server's own, or a heartbeat in its place, so that the host keeps waiting.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::request::Progress;
use crate::wire::{Frame, Json, Object, Outbox};

const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(3);

pub(super) struct Reporter {
    token: Json,
    host: Outbox,
    server_reports: AtomicBool,
}

impl Reporter {
    pub fn new(token: Json, host: Outbox) -> Arc<Self> {
        Arc::new(Self {
            token,
            host,
            server_reports: AtomicBool::new(false),
        })
    }

    /// What a request needs for the server's progress to reach the host.
    pub fn relay(self: &Arc<Self>) -> Progress {
        let reporter = Arc::clone(self);
        Progress {
            token: self.token.clone(),
            listener: Arc::new(move |params| {
                reporter.server_reports.store(true, Ordering::Relaxed);
                reporter.send(params);
            }),
        }
    }

    /// Reports on the call `name` for as long as the server does not.
    pub async fn heartbeat(&self, name: &str) -> Infallible {
        let began = Instant::now();
        let mut beats = 0u32;
        loop {
            sleep(HEARTBEAT_INTERVAL).await;
            if self.server_reports.load(Ordering::Relaxed) {
                continue;
            }
            beats += 1;
            let message = format!("{name}: {} s so far", began.elapsed().as_secs());
            let mut params = Object::default();
            params.set("progressToken", self.token.clone());
            // Progress must grow, so these steps leave room for a server that begins to count later.
            params.set("progress", json!(f64::from(beats) / 10_000.0));
            params.set("message", json!(message));
            self.send(params.into());
        }
    }

    fn send(&self, params: Json) {
        self.host
            .offer(Frame::notification("notifications/progress", Some(params)));
    }
}
