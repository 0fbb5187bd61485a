//! The default workspace, which is the host's first root.
//!
//! A host of the legacy era is asked once, and says when its roots change. A modern host takes no requests and
//! announces no changes, so each of its calls is sent back for them.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::watch;
use tokio::time::timeout;

use super::era::Era;
use super::host::Host;
use super::incoming::Incoming;
use super::pool::{Pool, Target};
use super::rounds::{answer_in, input_required};
use crate::wire::Json;

const ROOTS_TIMEOUT: Duration = Duration::from_secs(2);
/// The `requestState` of a call that was sent back for the roots. That of a parked call is a number.
pub(super) const ASKED_FOR_ROOTS: &str = "roots";
/// The requests that may be answered with `input_required`.
const REPEATABLE: [&str; 3] = ["tools/call", "prompts/get", "resources/read"];

pub(super) struct Roots {
    host: Arc<Host>,
    pool: Arc<Pool>,
    inquiry: watch::Sender<Inquiry>,
}

/// The latest question for the host's roots.
#[derive(Default)]
struct Inquiry {
    /// The id of the request; 0 before the first.
    id: u32,
    is_awaited: bool,
}

impl Roots {
    pub fn new(host: Arc<Host>, pool: Arc<Pool>) -> Arc<Self> {
        Arc::new(Self {
            host,
            pool,
            inquiry: watch::Sender::default(),
        })
    }

    /// Waits for the host's roots if they are on their way and matter.
    pub async fn known(&self) {
        if self.inquiry.borrow().is_awaited && !self.pool.has_fixed_folder() {
            let mut inquiry = self.inquiry.subscribe();
            let _ = inquiry.wait_for(|inquiry| !inquiry.is_awaited).await;
        }
    }

    /// The answer that sends a modern host's call back for the roots, if they matter to it.
    pub fn question_for(&self, incoming: &Incoming) -> Option<Json> {
        let is_wanted = incoming.era == Era::Modern
            && incoming.workspace.is_none()
            && REPEATABLE.contains(&incoming.request.method.as_str())
            && self.host.answers("roots/list")
            && !self.pool.has_fixed_folder();
        is_wanted.then(|| input_required("roots/list", None, ASKED_FOR_ROOTS))
    }

    /// Has calls wait a little for the roots. The host may not be asked before it says `initialized`.
    pub fn expect(self: &Arc<Self>) {
        if self.host.answers("roots/list") {
            self.wait_for(0, std::future::pending());
        }
    }

    /// Asks for the roots. An answer that comes late still counts, unless they were asked for again.
    pub fn ask(self: &Arc<Self>) {
        if self.host.answers("roots/list") {
            let (id, answer) = self.host.ask("roots/list", None);
            self.wait_for(id, async { answer.await.ok()?.ok() });
        }
    }

    fn wait_for(
        self: &Arc<Self>,
        id: u32,
        result: impl Future<Output = Option<Json>> + Send + 'static,
    ) {
        self.inquiry.send_replace(Inquiry {
            id,
            is_awaited: true,
        });
        let roots = Arc::clone(self);
        self.host.spawn(async move {
            let mut result = std::pin::pin!(result);
            let result = match timeout(ROOTS_TIMEOUT, &mut result).await {
                Ok(result) => result,
                Err(_) => {
                    roots.stop_waiting(id);
                    result.await
                }
            };
            if roots.inquiry.borrow().id == id {
                roots
                    .pool
                    .set_home(result.as_ref().and_then(first_folder).as_deref());
            }
            roots.stop_waiting(id);
        });
    }

    fn stop_waiting(&self, id: u32) {
        self.inquiry.send_modify(|inquiry| {
            if inquiry.id == id {
                inquiry.is_awaited = false;
            }
        });
    }
}

/// Moves the roots that a repeated call brings into its workspace. The server knows nothing of that round.
pub(super) fn take_answer(incoming: &mut Incoming) {
    let folder = answer_in(&incoming.params).as_ref().and_then(first_folder);
    incoming.workspace = folder.map(Target::At);
    incoming.params.remove("inputResponses");
    incoming.params.remove("requestState");
    incoming.request.params = Some(incoming.params.clone().into());
}

/// The first folder on this machine in the result of `roots/list`.
fn first_folder(result: &Json) -> Option<PathBuf> {
    let result: Value = result.parse().ok()?;
    let roots = result["roots"].as_array()?;
    let mut paths = roots
        .iter()
        .filter_map(|root| local_path(root["uri"].as_str()?));
    paths.find(|path| path.is_dir())
}

fn local_path(uri: &str) -> Option<PathBuf> {
    // Cursor sends a bare path.
    if PathBuf::from(uri).is_absolute() {
        return Some(uri.into());
    }
    let path = uri.strip_prefix("file://")?;
    let path = percent_encoding::percent_decode_str(path.strip_prefix("localhost").unwrap_or(path));
    let path = path.decode_utf8().ok()?;
    // On Windows the drive follows a slash that is no part of the path.
    [&path, path.strip_prefix('/')?]
        .into_iter()
        .map(PathBuf::from)
        .find(|path| path.is_absolute())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_local_file_uris_are_paths() {
        assert_eq!(
            local_path("file:///my%20work/%E4%B8%AD"),
            Some("/my work/中".into())
        );
        assert_eq!(local_path("file://localhost/work"), Some("/work".into()));
        assert_eq!(local_path("/my%20work"), Some("/my%20work".into()));
        assert_eq!(local_path("file://elsewhere/work"), None);
        assert_eq!(local_path("vscode-remote://ssh/work"), None);
    }
}
