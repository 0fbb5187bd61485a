//! A call to the endpoint, and what a broken call means.

use std::io::ErrorKind;
use std::time::Duration;

use ureq::Timeout;
use url::Url;

use crate::http::Route;
use crate::model::ModelError;

#[derive(Clone)]
pub(super) struct Network {
    agent: ureq::Agent,
    url: Url,
    route: String,
    timeout: Duration,
}

pub(super) struct Response {
    pub status: u16,
    pub retry_after: Option<Duration>,
    pub body: String,
}

impl Network {
    pub fn new(url: &Url, timeout: Duration) -> Result<Self, ModelError> {
        let route = Route::to(url).map_err(ModelError::Unavailable)?;
        let config = route
            .config
            .timeout_global(Some(timeout))
            .http_status_as_error(false)
            .max_redirects(0);
        Ok(Self {
            agent: config.build().into(),
            url: url.clone(),
            route: route.description,
            timeout,
        })
    }

    pub fn post(&self, key: Option<&str>, body: String) -> Result<Response, ModelError> {
        let mut request = self
            .agent
            .post(self.url.as_str())
            .content_type("application/json");
        if let Some(key) = key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let mut response = request.send(body).map_err(|error| self.classify(&error))?;
        let header = response.headers().get("retry-after");
        Ok(Response {
            status: response.status().as_u16(),
            retry_after: header.and_then(|value| retry_after(value.to_str().ok()?)),
            body: response
                .body_mut()
                .read_to_string()
                .map_err(|error| self.classify(&error))?,
        })
    }

    fn classify(&self, error: &ureq::Error) -> ModelError {
        use ureq::Error;

        let broke_off = match error {
            Error::Timeout(Timeout::Connect | Timeout::Resolve) => false,
            Error::Timeout(_) => return ModelError::timed_out(self.timeout),
            Error::Io(io) => matches!(
                io.kind(),
                ErrorKind::BrokenPipe
                    | ErrorKind::ConnectionAborted
                    | ErrorKind::ConnectionReset
                    | ErrorKind::UnexpectedEof
            ),
            Error::Protocol(_) | Error::BodyExceedsLimit(_) => true,
            _ => false,
        };
        if broke_off {
            ModelError::Transient(format!("the call to {} broke off: {error}", self.route))
        } else {
            ModelError::Unavailable(format!("cannot reach {}: {error}", self.route))
        }
    }
}

/// The header gives either seconds or a date.
fn retry_after(value: &str) -> Option<Duration> {
    if let Ok(seconds) = value.trim().parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = jiff::fmt::rfc2822::parse(value).ok()?.timestamp();
    jiff::Timestamp::now().duration_until(date).try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        assert_eq!(retry_after("7"), Some(Duration::from_secs(7)));
        assert!(
            retry_after("Fri, 01 Jan 2100 00:00:00 GMT").unwrap() > Duration::from_secs(86_400)
        );
        assert_eq!(retry_after("Sat, 01 Jan 2000 00:00:00 GMT"), None);
    }
}
