//! Calls a site with a request that DSH's web server took in, and that has passed its guard.

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::middleware::from_fn;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};
use tower::ServiceExt;

use super::reply::present_failures;

/// The parameters of `dsh/http`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Forwarded {
    method: String,
    path: String,
    /// What follows the `?`, still percent-encoded.
    query: String,
    accept: String,
    /// JSON, or empty.
    body: String,
}

/// The answer to `dsh/http`. A body that is not text is in base64.
pub async fn forward(site: Router, params: Value) -> anyhow::Result<Value> {
    let forwarded = Forwarded::deserialize(params)?;
    let request = Request::builder()
        .method(forwarded.method.as_str())
        .uri(format!("{}?{}", forwarded.path, forwarded.query))
        .header(ACCEPT, forwarded.accept)
        .header(CONTENT_TYPE, "application/json")
        .body(Body::from(forwarded.body))?;
    let site = site.layer(from_fn(present_failures));
    let (head, body) = site.oneshot(request).await?.into_parts();

    let content_type = head.headers.get(CONTENT_TYPE);
    let content_type = content_type.map_or(Ok("text/plain"), |value| value.to_str())?;
    let bytes = axum::body::to_bytes(body, usize::MAX).await?;
    let (body, encoding) = match String::from_utf8(bytes.into()) {
        Ok(text) => (text, "utf8"),
        Err(binary) => (BASE64_STANDARD.encode(binary.as_bytes()), "base64"),
    };
    Ok(json!({
        "status": head.status.as_u16(),
        "contentType": content_type,
        "body": body,
        "encoding": encoding,
    }))
}
