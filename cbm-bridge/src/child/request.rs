//! A request on its way to a server.

use std::sync::{Arc, OnceLock};

use crate::wire::{Frame, Object};
use crate::{Error, Json};

/// A longer request ends codebase-memory-mcp, and every other call with it.
const MAX_REQUEST_BYTES: usize = 10 << 20;

/// Receives the params of each progress notification for a call.
pub(crate) type OnProgress = Arc<dyn Fn(Json) + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Request {
    pub method: String,
    pub params: Option<Json>,
    pub tool: Option<String>,
    /// The progress token inside `params`, and who wants to hear of it.
    pub progress: Option<(Json, OnProgress)>,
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
