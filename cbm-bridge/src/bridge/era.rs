//! The two eras of MCP. Hosts may be of either; servers are always spoken to in the older. No I/O.

use serde_json::{Value, json};

use crate::child::LEGACY_VERSIONS;
use crate::wire::{Frame, Object, code};
use crate::{Json, ServerInfo};

const MODERN_VERSION: &str = "2026-07-28";
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
pub(super) const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
/// What a modern request says in place of a handshake. Servers of both eras refuse it after one.
const ENVELOPE_KEYS: [&str; 4] = [
    VERSION_KEY,
    "io.modelcontextprotocol/clientInfo",
    CAPABILITIES_KEY,
    "io.modelcontextprotocol/logLevel",
];
/// `_meta` key of the subscription that a modern notification belongs to.
pub(super) const SUBSCRIPTION_KEY: &str = "io.modelcontextprotocol/subscriptionId";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Era {
    /// The connection opens with `initialize`.
    Legacy,
    /// Each request names its revision.
    Modern,
}

impl Era {
    /// Takes the modern envelope out of a request's `_meta`, if it has one. Fails with the error to send.
    pub fn unwrap_envelope(meta: &mut Object) -> Result<Option<Self>, Json> {
        let Some(requested) = meta.read::<String>(VERSION_KEY) else {
            return Ok(None);
        };
        for key in ENVELOPE_KEYS {
            meta.remove(key);
        }
        match requested.as_str() {
            MODERN_VERSION => Ok(Some(Self::Modern)),
            legacy if LEGACY_VERSIONS.contains(&legacy) => Ok(Some(Self::Legacy)),
            _ => Err(Json::from(json!({
                "code": code::UNSUPPORTED_VERSION,
                "message": "Unsupported protocol version",
                "data": { "requested": requested, "supported": all_versions() },
            }))),
        }
    }

    /// Frames a reply, adding what a modern host requires and a legacy server leaves out.
    pub fn reply(self, id: &Json, method: &str, outcome: Result<Json, Json>) -> Frame {
        const ADDED: [(&str, &str); 3] = [
            ("resultType", "\"complete\""),
            ("ttlMs", "0"),
            ("cacheScope", "\"private\""),
        ];
        let is_cacheable =
            method.ends_with("/list") || matches!(method, "resources/read" | "server/discover");
        match (self, outcome) {
            (Self::Modern, Ok(result)) => {
                Frame::result_with(id, result, &ADDED[..if is_cacheable { 3 } else { 1 }])
            }
            (_, outcome) => Frame::response(id, outcome),
        }
    }

    /// The result of `initialize` or `server/discover`, given what the server said on its last run.
    pub fn greeting(
        self,
        name: &str,
        requested: Option<&str>,
        server: Option<&ServerInfo>,
    ) -> Json {
        let identity = json!({ "name": name, "version": env!("CARGO_PKG_VERSION") });
        let mut greeting = match self {
            Self::Legacy => json!({
                "protocolVersion": requested.filter(|v| LEGACY_VERSIONS.contains(v)).unwrap_or(LEGACY_VERSIONS[0]),
                "serverInfo": identity,
            }),
            Self::Modern => json!({
                "supportedVersions": all_versions(),
                "_meta": { "io.modelcontextprotocol/serverInfo": identity },
            }),
        };
        greeting["capabilities"] = self.capabilities(server);
        if let Some(instructions) = server.and_then(|server| server.instructions.as_deref()) {
            greeting["instructions"] = instructions.into();
        }
        greeting.into()
    }

    /// A handshake cannot be amended, and the settings can bring in another server at any time. So all
    /// lists are declared, and a server that has never run is given the benefit of the doubt.
    fn capabilities(self, server: Option<&ServerInfo>) -> Value {
        let assumed =
            || json!({ "logging": {}, "completions": {}, "resources": { "subscribe": true } });
        let mut capabilities =
            server.map_or_else(assumed, |server| server.capabilities.clone().into());
        for list in ["tools", "prompts", "resources"] {
            if !capabilities[list].is_object() {
                capabilities[list] = json!({});
            }
            capabilities[list]["listChanged"] = true.into();
        }
        if let (Self::Modern, Some(capabilities)) = (self, capabilities.as_object_mut()) {
            // Both work differently in the modern era.
            capabilities.retain(|name, _| !matches!(name.as_str(), "logging" | "tasks"));
        }
        capabilities
    }
}

fn all_versions() -> Vec<&'static str> {
    [&[MODERN_VERSION], LEGACY_VERSIONS].concat()
}
