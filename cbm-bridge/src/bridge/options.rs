//! What the program around a bridge adds to it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::pin::Pin;

use serde_json::Value;

use super::Bridge;

type Answer = Pin<Box<dyn Future<Output = Result<Value, String>> + Send>>;
pub(super) type Methods = BTreeMap<String, Box<dyn Fn(Bridge, Value) -> Answer + Send + Sync>>;

/// What a [`Bridge`] needs to know besides its settings.
#[derive(Default)]
#[must_use]
pub struct BridgeOptions {
    pub(super) cache_dir: Option<PathBuf>,
    pub(super) methods: Methods,
}

impl BridgeOptions {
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
            .field("cache_dir", &self.cache_dir)
            .field("methods", &self.methods.keys())
            .finish()
    }
}
