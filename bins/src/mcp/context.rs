//! What a request knows of its caller: the workspace, cancellation and progress.

use std::path::{Path, PathBuf};

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio_util::sync::CancellationToken;

use super::roots::Roots;

/// The caller's side of one request.
#[derive(Clone)]
pub struct Context {
    pub(super) request: RequestContext<RoleServer>,
    pub(super) roots: Roots,
}

impl Context {
    /// The folder that the call is about: `_meta["dsh/cwd"]`, `configured`, the host's first root, or ours.
    ///
    /// Ask before doing anything else, and pass an error on as it is: it may have the host repeat the call.
    pub async fn workspace(&self, configured: Option<&Path>) -> anyhow::Result<PathBuf> {
        let session = self
            .request
            .meta
            .get("dsh/cwd")
            .and_then(|cwd| cwd.as_str())
            .map(Path::new);
        if let Some(folder) = session.or(configured) {
            return Ok(std::path::absolute(folder)?);
        }
        let root = self.roots.first(&self.request).await?;
        Ok(root.map_or_else(std::env::current_dir, Ok)?)
    }

    /// The chat that the call comes from, where one process serves several and our DSH module says which.
    pub fn chat(&self) -> Option<&str> {
        self.request.meta.get("dsh/session")?.as_str()
    }

    /// Whether the host is DSH's stock bridge, which sends the calls of all chats and does not tell them apart.
    pub fn mixes_chats(&self) -> bool {
        let host = self.request.client_info();
        host.is_some_and(|host| host.name == "dsh-mcp-client")
    }

    /// Fires when the host cancels the call. For work that outlives the call's future.
    pub fn cancellation(&self) -> CancellationToken {
        self.request.ct.clone()
    }

    /// Reports progress, if the host asked for it. `done` must grow from one report to the next.
    pub async fn progress(&self, done: f64, message: &str) {
        if let Some(token) = self.request.meta.get_progress_token() {
            let notice = ProgressNotificationParam::new(token, done).with_message(message);
            // A host that has left needs no progress.
            let _ = self.request.peer.notify_progress(notice).await;
        }
    }
}
