//! The pages and the local server for them.
//!
//! A site is a function from a [`Request`] to a [`Response`]. It knows nothing of sockets or tokens, so
//! a host can call it over a pipe as well as [`serve`] does over HTTP.

mod guard;
mod page;
mod server;

pub use page::Page;
use serde::{Deserialize, Serialize};
use serde_json::json;
pub use server::serve;

/// The largest request body. It holds the longest note in any script.
pub const MAX_BODY_BYTES: usize = 2 << 20;

/// A request that has passed its transport's guard.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    /// `GET`, `POST` and so on.
    pub method: String,
    /// From the first `/`, without the query.
    pub path: String,
    /// What follows the `?`, still percent-encoded.
    pub query: String,
    /// JSON, or empty.
    pub body: String,
}

impl Request {
    /// A parameter of the query, decoded.
    pub fn parameter(&self, name: &str) -> Option<String> {
        parameter(&self.query, name)
    }
}

fn parameter(query: &str, name: &str) -> Option<String> {
    url::form_urlencoded::parse(query.as_bytes())
        .find(|(key, _)| key == name)
        .map(|(_, value)| value.into())
}

/// An answer. A transport sends it with [`HEADERS`].
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// With its charset.
    pub content_type: &'static str,
    /// HTML or JSON.
    pub body: String,
}

/// What goes with every response. A page carries the rest of its content security policy in itself.
pub const HEADERS: [(&str, &str); 5] = [
    ("cache-control", "no-store"),
    (
        "content-security-policy",
        "frame-ancestors 'self'; base-uri 'none'; form-action 'none'; object-src 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
];

impl Response {
    /// A page.
    pub fn html(body: String) -> Self {
        Self {
            status: 200,
            content_type: "text/html; charset=utf-8",
            body,
        }
    }

    /// `{"ok": true}` and the fields of `facts`.
    pub fn ok(facts: &impl Serialize) -> Self {
        #[derive(Serialize)]
        struct Success<T> {
            ok: bool,
            #[serde(flatten)]
            facts: T,
        }

        match serde_json::to_string(&Success { ok: true, facts }) {
            Ok(body) => Self::json(200, body),
            Err(error) => Self::error(500, error),
        }
    }

    /// `{"ok": false, "error": message}`.
    pub fn error(status: u16, message: impl std::fmt::Display) -> Self {
        Self::json(
            status,
            json!({"ok": false, "error": format!("{message:#}")}).to_string(),
        )
    }

    /// The refusal of a body over [`MAX_BODY_BYTES`].
    pub fn too_large() -> Self {
        Self::error(
            413,
            format_args!("the request is larger than {} MiB", MAX_BODY_BYTES >> 20),
        )
    }

    fn json(status: u16, body: String) -> Self {
        Self {
            status,
            content_type: "application/json; charset=utf-8",
            body,
        }
    }
}
