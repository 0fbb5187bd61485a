//! Keeps other sites and other local users out.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use subtle::ConstantTimeEq;

use super::MAX_BODY_BYTES;
use super::reply::{Failure, Reply};

/// Not a cookie, since a browser sends those to every port of a host.
const TOKEN_HEADER: &str = "x-dsh-token";

/// The secret in the URL that the server prints.
pub fn new_token() -> Result<Arc<str>, getrandom::Error> {
    let mut secret = [0; 24];
    getrandom::fill(&mut secret)?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(secret).into())
}

/// Middleware that decides from the head alone, so a stranger's body is never read.
pub async fn admit(State(token): State<Arc<str>>, request: Request, next: Next) -> Reply {
    check_origin(&request)?;
    check_token(&request, &token)?;
    check_body(&request)?;
    Ok(next.run(request).await)
}

fn header<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    let value = request.headers().get(name)?;
    Some(value.to_str().unwrap_or("?"))
}

fn check_origin(request: &Request) -> Result<(), Failure> {
    let host = header(request, "host").unwrap_or_default();
    // Any port will do, so that `ssh -L` works. It is the name that a rebinding site cannot fake.
    let is_loopback = host
        .parse::<Authority>()
        .is_ok_and(|authority| matches!(authority.host(), "127.0.0.1" | "localhost" | "[::1]"));
    if !is_loopback {
        let message = "this server answers only as 127.0.0.1 or localhost";
        return Err(Failure::new(StatusCode::FORBIDDEN, message));
    }
    if let Some(origin) = header(request, "origin")
        && origin.strip_prefix("http://") != Some(host)
    {
        let message = "requests from other sites are refused";
        return Err(Failure::new(StatusCode::FORBIDDEN, message));
    }
    Ok(())
}

fn check_token(request: &Request, token: &str) -> Result<(), Failure> {
    // A token has no character that a URL would encode.
    let mut query = request.uri().query().unwrap_or_default().split('&');
    let given = header(request, TOKEN_HEADER)
        .or_else(|| query.find_map(|pair| pair.strip_prefix("token=")))
        .unwrap_or_default();
    if bool::from(given.as_bytes().ct_eq(token.as_bytes())) {
        return Ok(());
    }
    let message = "the token is missing or old; open the URL that the server printed";
    Err(Failure::new(StatusCode::UNAUTHORIZED, message))
}

fn check_body(request: &Request) -> Result<(), Failure> {
    let length = header(request, "content-length").and_then(|length| length.parse().ok());
    if length > Some(MAX_BODY_BYTES as u64) {
        return Err(Failure::new(StatusCode::PAYLOAD_TOO_LARGE, ""));
    }
    // Another site's form can send any type but this one.
    let content_type = header(request, "content-type").unwrap_or_default();
    let media_type = content_type.split(';').next().unwrap_or_default().trim();
    if request.method() == Method::POST && !media_type.eq_ignore_ascii_case("application/json") {
        let message = "send the body as application/json";
        return Err(Failure::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, message));
    }
    Ok(())
}
