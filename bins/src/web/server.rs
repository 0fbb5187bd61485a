//! Serves a site over HTTP on loopback.

use std::net::Ipv4Addr;

use anyhow::{Context, anyhow};
use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::{from_fn, from_fn_with_state, map_response};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use serde_json::json;
use tokio::net::TcpListener;

use super::reply::present_failures;
use super::{MAX_BODY_BYTES, guard};
use crate::{cli, signals};

/// What goes with every response. A page carries the rest of its content security policy in itself.
const HEADERS: [(&str, &str); 5] = [
    ("cache-control", "no-store"),
    (
        "content-security-policy",
        "frame-ancestors 'self'; base-uri 'none'; form-action 'none'; object-src 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
];

/// Prints the URL of the page at `path`, then answers until a signal. Port 0 is any free port.
pub fn serve(port: u16, path: &str, json: bool, site: Router) -> anyhow::Result<()> {
    let token = guard::new_token().map_err(|error| anyhow!("cannot make a token: {error}"))?;
    let site = site
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(from_fn_with_state(token.clone(), guard::admit))
        .layer(from_fn(present_failures))
        .layer(map_response(add_headers));
    let serving = async {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .await
            .with_context(|| format!("cannot listen on port {port}; choose another --port"))?;
        // No browser is started: the token would be in its command line, which other users can read.
        let url = format!("http://{}{path}?token={token}", listener.local_addr()?);
        if json {
            cli::print(json!({"url": url}))?;
        } else {
            cli::print(url)?;
        }
        cli::note("Open this URL in a browser. Ctrl-C stops the server.");
        let listener = listener.tap_io(|stream| {
            // Only speed depends on it.
            let _ = stream.set_nodelay(true);
        });
        Ok(axum::serve(listener, site).await?)
    };
    cli::block_on(async {
        tokio::select! {
            // The handlers for signals are in place before the URL is printed.
            biased;
            stop = signals::stop_requested() => Ok(stop?),
            failure = serving => failure,
        }
    })
}

async fn add_headers(response: Response) -> Response {
    (HEADERS, response).into_response()
}
