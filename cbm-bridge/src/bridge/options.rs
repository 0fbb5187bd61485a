//! What the program around a bridge adds to it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::pin::Pin;

use serde_json::Value;

use super::Bridge;
use crate::codebase_memory;

type Answer = Pin<Box<dyn Future<Output = Result<Value, String>> + Send>>;
pub(super) type Methods = BTreeMap<String, Box<dyn Fn(Bridge, Value) -> Answer + Send + Sync>>;

/// What a [`Bridge`] needs to know besides its settings.
///
/// ```
/// // The host sees the server "mine", with the tools `graph_status` and `graph_restart`.
/// let options = cbm_bridge::BridgeOptions::default().name("mine").tool_prefix("graph");
/// ```
#[must_use]
pub struct BridgeOptions {
    pub(super) name: String,
    pub(super) tool_prefix: String,
    pub(super) structured_content: bool,
    pub(super) cache_dir: Option<PathBuf>,
    pub(super) methods: Methods,
}

impl Default for BridgeOptions {
    fn default() -> Self {
        Self {
            name: "dsh-cbm".to_owned(),
            tool_prefix: codebase_memory::TOOL_PREFIX.to_owned(),
            structured_content: false,
            cache_dir: None,
            methods: Methods::new(),
        }
    }
}

impl BridgeOptions {
    /// What the bridge calls itself in the handshake. The default is `dsh-cbm`.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Names the bridge's own tools `PREFIX_status` and `PREFIX_restart`, and the server in their
    /// descriptions. The default is `codebase_memory`.
    pub fn tool_prefix(mut self, prefix: impl Into<String>) -> Self {
        self.tool_prefix = prefix.into();
        self
    }

    /// Has the bridge's own tools answer with structured content whatever the settings say, for a host
    /// that is known to keep it from the model.
    pub fn structured_content(mut self, is_sent: bool) -> Self {
        self.structured_content = is_sent;
        self
    }

    /// Where to remember each server's instructions, so that the next handshake can carry them before
    /// the server has started. Without a folder nothing is written, and they last as long as the bridge.
    pub fn cache_dir(self, folder: Option<PathBuf>) -> Self {
        Self {
            cache_dir: folder,
            ..self
        }
    }

    /// Answers the JSON-RPC method `name` with `handler` instead of relaying it. The handler gets the
    /// params, and returns the result or the message of an error.
    ///
    /// ```
    /// let options = cbm_bridge::BridgeOptions::default().method("app/state", |bridge, _params| async move {
    ///     Ok(serde_json::json!(bridge.report().state))
    /// });
    /// ```
    pub fn method<F>(
        mut self,
        name: &str,
        handler: impl Fn(Bridge, Value) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Value, String>> + Send + 'static,
    {
        self.methods.insert(
            name.to_owned(),
            Box::new(move |bridge, params| Box::pin(handler(bridge, params))),
        );
        self
    }
}

impl fmt::Debug for BridgeOptions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("BridgeOptions")
            .field("name", &self.name)
            .field("tool_prefix", &self.tool_prefix)
            .field("structured_content", &self.structured_content)
            .field("cache_dir", &self.cache_dir)
            .field("methods", &self.methods.keys())
            .finish()
    }
}
