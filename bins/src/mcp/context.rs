//! What a request knows of its caller: the workspace, cancellation and progress.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

const ROOTS_TIMEOUT: Duration = Duration::from_secs(2);

/// The host's first root. The outer `None` means that the host has not been asked since it last changed.
pub(super) type KnownRoot = Arc<Mutex<Option<Option<PathBuf>>>>;

/// The caller's side of one request.
#[derive(Clone)]
pub struct Context {
    pub(super) request: RequestContext<RoleServer>,
    pub(super) root: KnownRoot,
}

impl Context {
    /// The folder that the call is about: `_meta["dsh/cwd"]`, `configured`, the host's first root, or ours.
    pub async fn workspace(&self, configured: Option<&Path>) -> std::io::Result<PathBuf> {
        let session = self
            .request
            .meta
            .get("dsh/cwd")
            .and_then(|cwd| cwd.as_str())
            .map(Path::new);
        match session.or(configured) {
            Some(folder) => std::path::absolute(folder),
            None => self
                .host_root()
                .await
                .map_or_else(std::env::current_dir, Ok),
        }
    }

    /// The chat that the call comes from, where one process serves several and our DSH module says which.
    pub fn chat(&self) -> Option<&str> {
        self.request.meta.get("dsh/session")?.as_str()
    }

    /// Whether the host is DSH's stock bridge, which sends the calls of all chats and does not tell them apart.
    pub fn mixes_chats(&self) -> bool {
        let host = self.request.peer.peer_info();
        host.is_some_and(|host| host.client_info.name == "dsh-mcp-client")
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

    #[expect(
        deprecated,
        reason = "hosts of the handshake era name their workspace only through roots"
    )]
    async fn host_root(&self) -> Option<PathBuf> {
        let host = self.request.peer.peer_info()?;
        host.capabilities.roots.as_ref()?;
        let mut known = self.root.lock().await;
        if known.is_none() {
            let listed = tokio::time::timeout(ROOTS_TIMEOUT, self.request.peer.list_roots()).await;
            let roots = listed
                .ok()
                .and_then(Result::ok)
                .map(|listed| listed.roots)
                .unwrap_or_default();
            *known = Some(roots.iter().find_map(|root| local_path(&root.uri)));
        }
        known.clone().flatten()
    }
}

/// A root is a `file:` URL or, from Cursor, a bare path.
fn local_path(root: &str) -> Option<PathBuf> {
    if Path::new(root).is_absolute() {
        return Some(root.into());
    }
    url::Url::parse(root).ok()?.to_file_path().ok()
}
