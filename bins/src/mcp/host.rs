//! Private requests to the DSH plugin's module, which shares the pipe with MCP.

use std::sync::{OnceLock, mpsc};

use anyhow::{Context, anyhow};
use rmcp::model::{CustomRequest, ServerRequest};
use rmcp::{Peer, RoleServer, ServiceError};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::runtime::Handle;

/// A process has one standard input, and so one host.
static LINK: OnceLock<(Peer<RoleServer>, Handle)> = OnceLock::new();

pub(super) fn connect(peer: Peer<RoleServer>) {
    LINK.get_or_init(|| (peer, Handle::current()));
}

/// The module that started this process.
#[derive(Debug, Clone, Copy)]
pub struct Host(());

impl Host {
    /// None under the stock bridge or another host, which would not know the methods.
    pub fn get() -> Option<Self> {
        crate::dsh::is_hosted().then_some(Self(()))
    }

    /// Blocks until the handshake is over and the module has answered, so not for the server's own thread.
    pub fn ask<T: DeserializeOwned>(self, method: &str, params: Value) -> anyhow::Result<T> {
        let (peer, runtime) = LINK.wait();
        let request = ServerRequest::CustomRequest(CustomRequest::new(method, Some(params)));
        let (answer, answered) = mpsc::channel();
        runtime.spawn(async move { answer.send(peer.send_request(request).await).is_ok() });
        match answered.recv().context("DSH has gone")? {
            Ok(result) => Ok(serde_json::from_value(serde_json::to_value(result)?)?),
            Err(ServiceError::McpError(error)) => Err(anyhow!("{}", error.message)),
            Err(error) => Err(error.into()),
        }
    }
}
