//! Asks the host for its first root.
//!
//! A host of the handshake era is sent `roots/list`, and says when the answer changes. A later host takes no
//! requests and announces no changes. Each of its calls that needs the root is answered with `input_required`,
//! and it calls again with the list.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{InputRequest, InputRequiredResult, InputResponses, ProtocolVersion};
use rmcp::service::RequestContext;
use serde_json::{Value, json};
use tokio::sync::Mutex;

const TIMEOUT: Duration = Duration::from_secs(2);
/// The name of the question, and the state of a call that has asked it.
const KEY: &str = "roots";

/// What one request knows of the host's roots.
#[derive(Clone, Default)]
pub(super) struct Roots {
    /// From a host of the handshake era, for all of its requests. None until it is asked, and after a change.
    listed: Arc<Mutex<Option<Value>>>,
    /// From a later host, if this request repeats one. Null if it came back with no answer.
    brought: Option<Value>,
}

/// Ends a call, so that the host can repeat it with its roots.
#[derive(Debug)]
pub(super) struct RootsWanted;

impl std::fmt::Display for RootsWanted {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("the host has not named its roots")
    }
}

impl std::error::Error for RootsWanted {}

impl RootsWanted {
    /// The answer that asks for them.
    pub fn question() -> InputRequiredResult {
        let request = InputRequest::ListRoots(Default::default());
        InputRequiredResult::new(Some([(KEY.into(), request)].into()), Some(KEY.into()))
    }
}

impl Roots {
    /// For a request with this `requestState` and these `inputResponses`.
    pub fn of_request(&self, state: Option<String>, responses: Option<InputResponses>) -> Self {
        let answer = responses.and_then(|mut responses| responses.remove(KEY));
        Self {
            listed: self.listed.clone(),
            brought: answer.or(state.map(|_| Value::Null)),
        }
    }

    /// Has the next call ask again.
    pub async fn forget(&self) {
        *self.listed.lock().await = None;
    }

    /// The first root that is on this machine.
    #[expect(deprecated, reason = "hosts name their workspace in no other way")]
    pub async fn first(
        &self,
        request: &RequestContext<RoleServer>,
    ) -> Result<Option<PathBuf>, RootsWanted> {
        let capabilities = request.client_capabilities();
        if capabilities.is_none_or(|host| host.roots.is_none()) {
            return Ok(None);
        }
        if request.protocol_version() >= Some(ProtocolVersion::V_2026_07_28) {
            return self.brought.as_ref().map(first_path).ok_or(RootsWanted);
        }
        let mut listed = self.listed.lock().await;
        if listed.is_none() {
            let answer = tokio::time::timeout(TIMEOUT, request.peer.list_roots()).await;
            *listed = Some(json!(answer.ok().and_then(Result::ok)));
        }
        Ok(listed.as_ref().and_then(first_path))
    }
}

fn first_path(listed: &Value) -> Option<PathBuf> {
    let mut roots = listed["roots"].as_array()?.iter();
    roots.find_map(|root| local_path(root["uri"].as_str()?))
}

/// A root is a `file:` URL or, from Cursor, a bare path.
fn local_path(root: &str) -> Option<PathBuf> {
    if Path::new(root).is_absolute() {
        return Some(root.into());
    }
    url::Url::parse(root).ok()?.to_file_path().ok()
}
