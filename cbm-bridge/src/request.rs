//! A request on its way to a server.

use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;

use crate::error::Error;
use crate::question::Question;
use crate::settings::Settings;
use crate::wire::{Frame, Json, Object, Outbox};

/// A longer request ends codebase-memory-mcp, and every other call with it.
const MAX_REQUEST_BYTES: usize = 10 << 20;

/// The progress token inside a request's params, and who wants to hear of it.
#[derive(Clone)]
pub(crate) struct Progress {
    pub token: Json,
    /// Receives the params of each notification.
    pub listener: Arc<dyn Fn(Json) + Send + Sync>,
}

#[derive(Clone, Default)]
pub(crate) struct Request {
    pub method: String,
    pub params: Option<Json>,
    pub tool: Option<String>,
    pub progress: Option<Progress>,
    /// Where the server's questions go while it works on this request, in place of its client.
    pub questions: Option<UnboundedSender<Question>>,
    /// Where the reply is bound. The request is held back while that peer is not reading.
    pub reader: Option<Outbox>,
    /// The caller's own cancellation notice, to pass on if the call is dropped.
    pub cancellation: Arc<OnceLock<Object>>,
}

impl Request {
    pub fn new(method: &str, params: Option<Json>) -> Self {
        Self {
            method: method.to_owned(),
            params,
            ..Self::default()
        }
    }

    pub fn tool_call(name: &str, arguments: Value) -> Self {
        let params = json!({ "name": name, "arguments": arguments });
        Self {
            tool: Some(name.to_owned()),
            ..Self::new("tools/call", Some(params.into()))
        }
    }

    /// Whether it calls a tool that has no timeout.
    pub fn is_long(&self, settings: &Settings) -> bool {
        let tool = self.tool.as_ref();
        tool.is_some_and(|tool| settings.long_running_tools.contains(tool))
    }

    /// The tool, or else the method.
    pub fn name(&self) -> &str {
        self.tool.as_ref().unwrap_or(&self.method)
    }

    /// Refuses a request that is too long, whichever id it is given.
    pub fn check_size(&self) -> Result<(), Error> {
        match Frame::request(u32::MAX, &self.method, self.params.clone()).len() {
            ..=MAX_REQUEST_BYTES => Ok(()),
            bytes => Err(Error::TooLarge {
                bytes,
                limit: MAX_REQUEST_BYTES,
            }),
        }
    }
}
