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
use super::{ConnectOptions, Error};
use crate::proto::{common, graph, text};
use crate::{Response, Status};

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
    address: String,
}

/// It uses `first`, if there is one, before it dials.
fn channel(
    endpoint: &Endpoint,
    dialer: Arc<Dialer>,
    mut first: Option<Box<dyn Stream>>,
) -> Channel {
    endpoint.connect_with_connector_lazy(tower::service_fn(move |_| {
        let (first, dialer) = (first.take(), dialer.clone());
        async move {
            match first {
                Some(stream) => Ok(TokioIo::new(stream)),
                None => dialer.dial().await.map(TokioIo::new),
            }
        }
    }))
}

impl Transport {
    pub async fn connect(options: &ConnectOptions) -> Result<Self, Error> {
        let address = options.address();
        let invalid = |_| {
            Error::Options(format!(
                "{:?} is not a host name or an IP address",
                options.host
            ))
        };
        let [plain, secure] =
            ["http", "https"].map(|scheme| format!("{scheme}://{address}").parse::<http::Uri>());
        let (plain, secure) = (plain.map_err(invalid)?, secure.map_err(invalid)?);

        let (dialer, stream) = Dialer::negotiate(options).await?;
        let endpoint = Endpoint::from(plain.clone())
            .origin(if dialer.is_encrypted() { secure } else { plain })
            .connect_timeout(options.connect_timeout)
            .initial_stream_window_size(WINDOW)
            .initial_connection_window_size(WINDOW)
            .max_frame_size(FRAME);
        let dialer = Arc::new(dialer);
        let channel = Arc::new(channel(&endpoint, dialer.clone(), Some(stream)).into());
        Ok(Self {
            endpoint: endpoint.into(),
            channel,
            dialer,
            address,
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
            .map_err(|error| self.failed(error.to_string(), &error))?;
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
                Err(self.failed(format!("{:?} {}", status.code(), status.message()), &status))
            }
        }
    }

    /// The outer layers only say "transport error", so the innermost cause is given where there is one.
    fn failed(&self, summary: String, error: &(dyn std::error::Error + 'static)) -> Error {
        let (address, causes) = (self.address.clone(), || {
            std::iter::successors(error.source(), |cause| cause.source())
        });
        if let Some(Error::Unreachable { source, .. }) =
            causes().find_map(|cause| cause.downcast_ref())
        {
            return Error::Unreachable {
                address,
                source: std::io::Error::new(source.kind(), source.to_string()),
            };
        }
        Error::Transport {
            address,
            cause: causes().last().map_or(summary, ToString::to_string),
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
            Err(Error::Transport { address, cause }) => {
                return Err(Error::Transport {
                    address,
                    cause: redact(cause),
                });
            }
            reply => reply?,
        };
        let reply = graph::AuthResponse::decode(reply)
            .map_err(|error| self.failed(error.to_string(), &error))?;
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
        Ok(Response::decode(
            self.call(EXECUTE, request.encode_to_vec().into(), deadline)
                .await?,
        )?)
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
