//! Keeps other sites and other local users out.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use hyper::Method;
use hyper::http::request::Parts;
use subtle::ConstantTimeEq;

use super::{MAX_BODY_BYTES, Response, parameter};

/// Not a cookie, since a browser sends those to every port of a host.
const TOKEN_HEADER: &str = "x-dsh-token";

pub struct Guard {
    token: String,
}

impl Guard {
    pub fn new() -> Result<Self, getrandom::Error> {
        let mut secret = [0; 24];
        getrandom::fill(&mut secret)?;
        Ok(Self {
            token: BASE64_URL_SAFE_NO_PAD.encode(secret),
        })
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    /// Decides from the head alone, so a stranger's body is never read.
    pub fn check(&self, request: &Parts) -> Result<(), Response> {
        let header = |name| {
            request
                .headers
                .get(name)
                .map(|value| value.to_str().unwrap_or("?"))
        };
        let host = header("host").unwrap_or_default();
        // Any port will do, so that `ssh -L` works. It is the name that a rebinding site cannot fake.
        let name = host
            .rsplit_once(':')
            .filter(|(_, port)| port.parse::<u16>().is_ok())
            .map_or(host, |at| at.0);
        if !["127.0.0.1", "localhost", "[::1]"].contains(&name) {
            return Err(Response::error(
                403,
                "this server answers only as 127.0.0.1 or localhost",
            ));
        }
        if header("origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
            return Err(Response::error(
                403,
                "requests from other sites are refused",
            ));
        }
        let token = header(TOKEN_HEADER)
            .map(str::to_owned)
            .or_else(|| parameter(request.uri.query()?, "token"));
        if !bool::from(
            token
                .unwrap_or_default()
                .as_bytes()
                .ct_eq(self.token.as_bytes()),
        ) {
            return Err(Response::error(
                401,
                "the token is missing or old; open the URL that the server printed",
            ));
        }
        if header("content-length").and_then(|length| length.parse().ok())
            > Some(MAX_BODY_BYTES as u64)
        {
            return Err(Response::too_large());
        }
        let media_type = header("content-type")
            .and_then(|value| value.split(';').next())
            .unwrap_or_default();
        if request.method == Method::POST
            && !media_type.trim().eq_ignore_ascii_case("application/json")
        {
            return Err(Response::error(415, "send the body as application/json"));
        }
        Ok(())
    }
}
