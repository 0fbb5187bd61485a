//! Serves a [`Service`] as an MCP server on stdio, in both protocol eras. rmcp stays inside this module.

mod context;
mod handler;
mod host;
mod parameter;
mod roots;
mod tool;
mod unreadable;

use std::sync::Arc;

use anyhow::Context as _;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

pub use context::Context;
pub use handler::serve;
pub use host::Host;
pub use tool::Tool;

/// What a binary offers to an MCP host.
pub trait Service: Send + Sync + 'static {
    /// The server's name in the handshake.
    const NAME: &'static str;

    /// Guidance for the model, which hosts put in the system prompt.
    fn instructions(&self) -> Option<String>;

    /// The tools. Asked for once, at the start.
    fn tools(&self) -> Vec<Tool>;

    /// Whether the config asks for structured content. DSH's module gets it in any case.
    ///
    /// Other hosts get none by default, since some give it to the model in place of the text.
    fn sends_structured_content(&self) -> bool;

    /// Runs a listed tool whose arguments passed its checks. An error reaches the model with `isError`.
    ///
    /// The future is dropped on cancellation. It shares a thread with every other call, so
    /// synchronous work goes through [`blocking`].
    fn call(self: Arc<Self>, call: Call) -> impl Future<Output = anyhow::Result<Reply>> + Send;

    /// The resources.
    fn resources(&self) -> Vec<Resource> {
        Vec::new()
    }

    /// The text of a listed resource.
    fn read_resource(
        self: Arc<Self>,
        uri: String,
        _context: Context,
    ) -> impl Future<Output = anyhow::Result<String>> + Send {
        async move { anyhow::bail!("there is no resource {uri}") }
    }

    /// Answers a `dsh/*` method. Only the DSH plugin's module can call these.
    fn private(
        self: Arc<Self>,
        request: Private,
    ) -> impl Future<Output = anyhow::Result<Value>> + Send {
        async move { Err(request.unknown()) }
    }

    /// Runs once, when the host has left or a signal has asked the server to stop.
    fn shutdown(self: Arc<Self>) -> impl Future<Output = ()> + Send {
        async {}
    }
}

/// One call of a tool.
pub struct Call {
    /// The tool's name.
    pub tool: String,
    /// Its arguments, of the declared types and without nulls.
    pub arguments: Map<String, Value>,
    /// Workspace, progress and cancellation.
    pub context: Context,
}

impl Call {
    /// The call as a variant of the enum that [`Tool::all`] was given.
    pub fn parse<T: DeserializeOwned>(&self) -> anyhow::Result<T> {
        let variant = json!({ &self.tool: self.arguments });
        serde_path_to_error::deserialize(variant).context("invalid argument")
    }
}

/// One request from the DSH plugin's module that is no part of MCP.
pub struct Private {
    /// Its name, with the `dsh/`.
    pub method: String,
    /// Its parameters.
    pub params: Value,
    /// Workspace and cancellation.
    pub context: Context,
}

impl Private {
    /// Has `site` answer a request that the module took in on DSH's web server.
    #[cfg(feature = "web")]
    pub async fn forward_to(self, site: axum::Router) -> anyhow::Result<Value> {
        anyhow::ensure!(self.method == "dsh/http", self.unknown());
        crate::web::forward(site, self.params).await
    }

    /// The error for a method that this binary lacks.
    pub fn unknown(&self) -> anyhow::Error {
        anyhow::anyhow!(
            "there is no method {}; run this binary's `install` again",
            self.method
        )
    }
}

/// A tool's answer. Models see only the text.
#[derive(Debug)]
pub struct Reply {
    /// Everything that matters, within the tool's budget.
    pub text: String,
    /// The same facts as a JSON object, for cards and programs.
    pub structured: Option<Value>,
    /// Whether the call failed.
    pub is_error: bool,
}

impl Reply {
    /// An answer that is text alone.
    pub fn text(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            structured: None,
            is_error: false,
        }
    }

    /// An answer with its facts, which must serialize as an object.
    pub fn new(text: impl Into<String>, facts: &impl serde::Serialize) -> anyhow::Result<Self> {
        Ok(Self {
            structured: Some(serde_json::to_value(facts)?),
            ..Self::text(text)
        })
    }
}

/// A text that a host can read by its URI.
#[derive(Debug, Clone, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    /// Its address.
    pub uri: String,
    /// A short name.
    pub name: String,
    /// What it holds.
    pub description: String,
    /// Its media type.
    pub mime_type: &'static str,
}

/// Runs synchronous work on another thread, so that it holds up no other call.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .context("internal error; please report it")?
}
