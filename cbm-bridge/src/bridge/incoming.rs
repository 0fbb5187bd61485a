//! Reads a request of the host into the form that a legacy server takes. No I/O.

use super::era::{CAPABILITIES_KEY, Era};
use super::pool::Target;
use crate::request::Request;
use crate::wire::{Json, Object, code, error_object};

pub(super) struct Incoming {
    pub era: Era,
    pub request: Request,
    pub params: Object,
    /// What a modern host says that it can do.
    pub capabilities: Option<Object>,
    pub workspace: Option<Target>,
    pub progress_token: Option<Json>,
}

impl Incoming {
    /// Fails with the error to send.
    pub fn new(method: String, mut raw: Option<Json>) -> Result<Self, Json> {
        let mut params = Object::of(raw.as_ref());
        let mut meta = Object::of(params.get("_meta"));
        let capabilities = meta.get(CAPABILITIES_KEY).and_then(Json::object);
        let era = Era::unwrap_envelope(&mut meta)?;
        let workspace = match meta.read::<String>("dsh/cwd") {
            Some(folder) if !folder.is_empty() => Some(Target::At(folder.into())),
            _ => None,
        };
        let progress_token = meta
            .get("progressToken")
            .filter(|token| token.as_bytes() != b"null")
            .cloned();
        if era.is_some() {
            params.remove("_meta");
            if !meta.is_empty() {
                params.set("_meta", meta);
            }
            raw = Some(params.clone().into());
        }

        let mut tool = None;
        if method == "tools/call" {
            let nameless = || error_object(code::INVALID_PARAMS, "`name` must name a tool");
            tool = Some(params.read("name").ok_or_else(nameless)?);
        }
        Ok(Self {
            era: era.unwrap_or(Era::Legacy),
            request: Request {
                method,
                params: raw,
                tool,
                ..Request::default()
            },
            params,
            capabilities,
            workspace,
            progress_token,
        })
    }
}
