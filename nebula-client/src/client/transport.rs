//! The two gRPC calls.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use http::uri::PathAndQuery;
use hyper_util::rt::TokioIo;
use prost::Message;
use secrecy::zeroize::Zeroizing;
use secrecy::{ExposeSecret, SecretString};
use tokio::time::Instant;
use tonic::client::Grpc;
use tonic::transport::{Channel, Endpoint};

use super::codec::{AUTHENTICATE, EXECUTE, Raw};
use super::dial::{Dialer, Stream};
use super::error::Error;
use super::options::{Address, ConnectOptions, TlsMode};
use crate::decode::response::Response;
use crate::proto::{common, graph, text};
use crate::status::Status;

/// A whole result is one message, and protobuf allows no larger one.
const MAX_MESSAGE: usize = i32::MAX as usize;
/// With HTTP/2's own defaults, a large result would wait on flow control.
const WINDOW: u32 = 16 << 20;
const FRAME: u32 = 256 << 10;

/// When a call must be over.
#[derive(Clone, Copy)]
pub(super) struct Deadline {
    at: Instant,
    timeout: Duration,
}

impl Deadline {
    pub fn after(timeout: Duration) -> Self {
        const NEVER: Duration = Duration::from_hours(24 * 365);
        Self {
            at: Instant::now() + timeout.min(NEVER),
            timeout,
        }
    }

    pub fn allows(self, wait: Duration) -> bool {
        Instant::now() + wait < self.at
    }

    pub async fn run<T>(self, work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        tokio::time::timeout_at(self.at, work)
            .await
            .unwrap_or(Err(Error::Timeout(self.timeout)))
    }
}

/// A channel that reconnects by itself.
#[derive(Clone)]
pub(super) struct Transport {
    endpoint: Arc<Endpoint>,
    channel: Arc<Mutex<Channel>>,
    pub dialer: Arc<Dialer>,
}

/// It uses `first`, if there is one, before it dials.
fn channel(
    endpoint: &Endpoint,
    dialer: Arc<Dialer>,
    mut first: Option<Box<dyn Stream>>,
) -> Channel {
    endpoint.connect_with_connector_lazy(tower::service_fn(move |_| {
        let first = first.take();
        let dialer = dialer.clone();
        async move {
            match first {
                Some(stream) => Ok(TokioIo::new(stream)),
                None => dialer.dial().await.map(TokioIo::new),
            }
        }
    }))
}

impl Transport {
    pub async fn connect(
        address: &Address,
        options: &ConnectOptions,
        tls: Option<TlsMode>,
    ) -> Result<Self, Error> {
        let uri = |scheme| {
            let uri = format!("{scheme}://{address}").parse::<http::Uri>();
            uri.map_err(|_| {
                Error::Options(format!(
                    "{:?} is not a host name or an IP address",
                    address.host
                ))
            })
        };
        let plain = uri("http")?;
        let secure = uri("https")?;

        let (dialer, stream) = Dialer::negotiate(address, options, tls).await?;
        let endpoint = Endpoint::from(plain.clone())
            .origin(if dialer.is_encrypted() { secure } else { plain })
            // Longer than the dialer's own, whose error says that nothing was sent.
            .connect_timeout(options.connect_timeout.saturating_mul(2))
            .initial_stream_window_size(WINDOW)
            .initial_connection_window_size(WINDOW)
            .max_frame_size(FRAME);
        let dialer = Arc::new(dialer);
        let channel = Arc::new(channel(&endpoint, dialer.clone(), Some(stream)).into());
        Ok(Self {
            endpoint: endpoint.into(),
            channel,
            dialer,
        })
    }

    fn channel(&self) -> MutexGuard<'_, Channel> {
        self.channel.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Later calls use a new connection. Those under way keep theirs.
    pub fn renew(&self) {
        *self.channel() = channel(&self.endpoint, self.dialer.clone(), None);
    }

    async fn call(
        &self,
        method: &'static str,
        message: Bytes,
        deadline: Deadline,
    ) -> Result<Bytes, Error> {
        let mut grpc = Grpc::new(self.channel().clone()).max_decoding_message_size(MAX_MESSAGE);
        grpc.ready()
            .await
            .map_err(|error| self.failed(error.to_string(), error))?;
        let mut request = tonic::Request::new(message);
        // So that the server can give up when we do.
        request.set_timeout(deadline.at - Instant::now() + Duration::from_millis(1));
        match grpc
            .unary(request, PathAndQuery::from_static(method), Raw)
            .await
        {
            Ok(response) => Ok(response.into_inner()),
            Err(status)
                if status.code() == tonic::Code::DeadlineExceeded
                    || Instant::now() >= deadline.at =>
            {
                Err(Error::Timeout(deadline.timeout))
            }
            Err(status) => {
                let summary = format!("{:?} {}", status.code(), status.message());
                Err(self.failed(summary, status))
            }
        }
    }

    fn failed(
        &self,
        summary: String,
        error: impl std::error::Error + Send + Sync + 'static,
    ) -> Error {
        let address = self.dialer.address.to_string();
        let mut cause = summary;
        for inner in std::iter::successors(error.source(), |inner| inner.source()) {
            if let Some(Error::Unreachable { source, .. }) = inner.downcast_ref() {
                let source = std::io::Error::new(source.kind(), source.to_string());
                return Error::Unreachable { address, source };
            }
            cause = inner.to_string();
        }
        Error::Transport {
            address,
            cause,
            source: error.into(),
        }
    }

    /// Gives the session's id and the server's version.
    pub async fn authenticate(
        &self,
        user: &str,
        password: SecretString,
        deadline: Deadline,
    ) -> Result<(i64, String), Error> {
        let password = password.expose_secret();
        // A server could quote what it was sent.
        let redact = |message: String| {
            if password.is_empty() {
                message
            } else {
                message.replace(password, "***")
            }
        };
        let reply = match self
            .call(AUTHENTICATE, login_request(user, password), deadline)
            .await
        {
            Err(Error::Transport { address, cause, .. }) => {
                // The chain of causes could quote it too, so only their text is kept.
                let cause = redact(cause);
                let source = cause.clone().into();
                return Err(Error::Transport {
                    address,
                    cause,
                    source,
                });
            }
            reply => reply?,
        };
        let reply = graph::AuthResponse::decode(reply)
            .map_err(|error| self.failed(error.to_string(), error))?;
        let status = Status::from_proto(&reply.status.unwrap_or_default());
        if !status.is_success() {
            return Err(Error::Status(Status {
                message: redact(status.message),
                ..status
            }));
        }
        Ok((reply.session_id, text(&reply.version)))
    }

    pub async fn execute(
        &self,
        session_id: i64,
        statement: &str,
        deadline: Deadline,
    ) -> Result<Response, Error> {
        let request = graph::ExecuteRequest {
            session_id,
            stmt: Bytes::copy_from_slice(statement.as_bytes()),
        };
        let reply = self
            .call(EXECUTE, request.encode_to_vec().into(), deadline)
            .await?;
        Ok(Response::decode(reply)?)
    }
}

/// Both buffers are zeroed when dropped, and sized so that growing never leaves a copy behind.
fn login_request(user: &str, password: &str) -> Bytes {
    #[derive(serde::Serialize)]
    struct AuthInfo<'a> {
        password: &'a str,
    }
    let mut auth_info = Zeroizing::new(Vec::with_capacity(password.len() * "\\u0000".len() + 16));
    serde_json::to_writer(&mut *auth_info, &AuthInfo { password }).expect("a string is valid JSON");
    let request = graph::AuthRequest {
        username: Bytes::copy_from_slice(user.as_bytes()),
        auth_info: Bytes::from_owner(auth_info),
        client_info: Some(common::ClientInfo {
            // The list has no entry for Rust.
            lang: common::client_info::Language::Unknown.into(),
            protocol_version: Bytes::from_static(b"5.0.0"),
            version: Bytes::from_static(env!("CARGO_PKG_VERSION").as_bytes()),
        }),
    };
    Bytes::from_owner(Zeroizing::new(request.encode_to_vec()))
}
