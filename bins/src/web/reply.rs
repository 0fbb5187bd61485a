//! What a route answers. An API call gets JSON, and a person who opens a URL gets a page.

use std::fmt::Display;

use axum::Json;
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use serde::Serialize;
use serde_json::json;

/// What a route returns.
pub type Reply = Result<Response, Failure>;

/// A request that was refused or went wrong, with what to do about it.
#[derive(Debug)]
pub struct Failure {
    status: StatusCode,
    message: String,
}

impl Failure {
    /// The message of an `anyhow::Error` includes its causes.
    pub fn new(status: StatusCode, message: impl Display) -> Self {
        let message = format!("{message:#}");
        Self { status, message }
    }

    /// A failure that is not the request's fault.
    pub fn internal(message: impl Display) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    }
}

/// Plain text, as axum's own refusals are. `present_failures` gives both their final form.
impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, self.message).into_response()
    }
}

/// `{"ok": true}` and the fields of `facts`.
pub fn ok(facts: &impl Serialize) -> Response {
    #[derive(Serialize)]
    struct Success<T> {
        ok: bool,
        #[serde(flatten)]
        facts: T,
    }

    Json(Success { ok: true, facts }).into_response()
}

/// Runs a route's synchronous work on another thread, so that it holds up no other request.
pub async fn blocking(work: impl FnOnce() -> Reply + Send + 'static) -> Reply {
    let finished = tokio::task::spawn_blocking(work).await;
    finished.map_err(Failure::internal)?
}

/// Middleware that turns each failure into `{"ok": false, "error": message}`, or into a page.
pub(super) async fn present_failures(request: Request, next: Next) -> Response {
    let accepted = request.headers().get(header::ACCEPT);
    let wants_page = accepted.is_some_and(|types| types.as_bytes().starts_with(b"text/html"));
    let response = next.run(request).await;
    let status = match response.status() {
        status if status.is_success() => return response,
        StatusCode::UNPROCESSABLE_ENTITY => StatusCode::BAD_REQUEST,
        status => status,
    };
    let body = axum::body::to_bytes(response.into_body(), usize::MAX).await;
    let body = body.unwrap_or_default();
    let text = String::from_utf8_lossy(&body);
    let message = match status {
        StatusCode::PAYLOAD_TOO_LARGE => "the request is too large",
        StatusCode::NOT_FOUND if text.is_empty() => {
            "there is no such route; open the URL that the server printed"
        }
        StatusCode::METHOD_NOT_ALLOWED => "this route does not take that method",
        _ => &text,
    };
    if wants_page {
        (status, Html(failure_page(message))).into_response()
    } else {
        (status, Json(json!({"ok": false, "error": message}))).into_response()
    }
}

fn failure_page(message: &str) -> String {
    let message = message.replace('&', "&amp;").replace('<', "&lt;");
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta name=\"color-scheme\" content=\"light dark\">\n\
         <title>Cannot show this page</title>\n<link rel=\"icon\" href=\"data:,\">\n\
         <body style=\"font: 16px/1.5 system-ui; max-width: 40em; margin: 15vh auto; padding: 0 1em\">\n\
         <h1>Cannot show this page</h1>\n<p style=\"white-space: pre-wrap\">{message}</p>\n"
    )
}
