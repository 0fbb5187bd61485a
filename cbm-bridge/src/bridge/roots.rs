//! The default workspace, as a host of the legacy era names it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::time::sleep;

use super::session::Session;
use crate::Json;
use crate::wire::{Frame, Object};

const ROOTS_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Default)]
pub(super) struct Roots {
    offered: bool,
    awaited: bool,
    /// The id of the latest `roots/list`.
    request: u32,
}

impl Session {
    /// Waits for the host's roots if it has just been asked and they matter.
    pub async fn know_home(&self) {
        if self.roots.borrow().awaited && !self.pool().has_fixed_folder() {
            let _ = self
                .roots
                .subscribe()
                .wait_for(|roots| !roots.awaited)
                .await;
        }
    }

    /// Notes whether the host has roots. It may not be asked for them before it says `initialized`.
    pub fn expect_roots(self: &Arc<Self>, capabilities: &Object) {
        self.roots
            .send_modify(|roots| roots.offered = capabilities.get("roots").is_some());
        self.await_roots();
    }

    /// Takes in a response of the host, if it is to the latest question.
    pub fn take_roots(&self, id: &Json, result: Option<Json>) {
        if id
            .parse::<u32>()
            .is_ok_and(|id| id == self.roots.borrow().request)
        {
            self.pool()
                .set_home(result.as_ref().and_then(first_folder).as_deref());
            self.roots.send_modify(|roots| roots.awaited = false);
        }
    }

    pub fn ask_for_roots(self: &Arc<Self>) {
        if self.roots.borrow().offered {
            self.roots.send_modify(|roots| roots.request += 1);
            self.outbox.send(Frame::request(
                self.roots.borrow().request,
                "roots/list",
                None,
            ));
            self.await_roots();
        }
    }

    fn await_roots(self: &Arc<Self>) {
        let Roots {
            offered: true,
            request,
            ..
        } = *self.roots.borrow()
        else {
            return;
        };
        self.roots.send_modify(|roots| roots.awaited = true);
        let session = Arc::clone(self);
        self.spawn(async move {
            sleep(ROOTS_TIMEOUT).await;
            session
                .roots
                .send_modify(|roots| roots.awaited &= roots.request != request);
        });
    }
}

/// The first folder on this machine in the result of `roots/list`.
fn first_folder(result: &Json) -> Option<PathBuf> {
    let result: Value = result.parse().ok()?;
    let paths = result["roots"]
        .as_array()?
        .iter()
        .filter_map(|root| local_path(root["uri"].as_str()?));
    paths.into_iter().find(|path| path.is_dir())
}

fn local_path(uri: &str) -> Option<PathBuf> {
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
        assert_eq!(local_path("file://elsewhere/work"), None);
        assert_eq!(local_path("vscode-remote://ssh/work"), None);
    }
}
