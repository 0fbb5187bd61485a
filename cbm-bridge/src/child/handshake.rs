//! The opening exchange with a server.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Connection;
use super::tail::printable;
use crate::listing::{ListKind, Listing};
use crate::request::Request;
use crate::wire::Object;
use crate::{Cause, Error};

/// The revisions that open with `initialize`, newest first.
pub(crate) const LEGACY_VERSIONS: &[&str] =
    &["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

/// What a server said about itself in the handshake.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ServerInfo {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: String,
    /// Its advice to the model.
    pub instructions: Option<String>,
    /// The features that it declared.
    pub capabilities: Map<String, Value>,
}

/// Greets the server and lists its tools.
pub(crate) async fn handshake(connection: &Connection) -> Result<(ServerInfo, Listing), Cause> {
    let refused = |error: Error| Cause::Handshake(connection.quote(&error));
    let ask = |request: Request| async move { connection.send(&request)?.reply_whenever().await };

    let params = json!({
        "protocolVersion": LEGACY_VERSIONS[0],
        "capabilities": connection.client.capabilities(),
        "clientInfo": { "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION") },
    });
    let result = ask(Request::new("initialize", Some(params.into())))
        .await
        .map_err(refused)?;
    let result = result
        .object()
        .ok_or_else(|| refused(Error::BadReply("is not an object".to_owned())))?;
    let identity = Object::of(result.get("serverInfo"));
    let shown = |key| printable(&identity.read::<String>(key).unwrap_or_default());
    let server = ServerInfo {
        name: shown("name"),
        version: shown("version"),
        instructions: result.read("instructions"),
        capabilities: result.read("capabilities").unwrap_or_default(),
    };
    connection.notify("notifications/initialized", None);
    let tools = Listing::fetch(ListKind::Tools, ask)
        .await
        .map_err(refused)?;
    Ok((server, tools))
}
