//! The other end of a server's conversation.

use serde_json::{Map, Value};

use crate::question::Question;
use crate::wire::Json;

/// Whoever takes what a server sends of its own accord. No method may block.
pub(crate) trait Client: Send + Sync {
    /// What to declare in the handshake.
    fn capabilities(&self) -> Map<String, Value> {
        Map::new()
    }

    /// Takes a notification, other than progress or a change of tools.
    fn notify(&self, method: String, params: Option<Json>);

    /// Takes a request. The default refuses it.
    fn ask(&self, _question: Question) {}
}
