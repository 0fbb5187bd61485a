use std::collections::HashMap;
use std::convert::Infallible;
use std::hash::{BuildHasher, RandomState};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use bytes::Bytes;
use hyper_util::rt::{TokioExecutor, TokioIo};
use prost::Message;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;

use super::{Certificates, ResultBuilder};
use crate::ConnectOptions;
use crate::client::codec::{AUTHENTICATE, EXECUTE, Raw};
use crate::proto::{common, graph, text};

/// The password that a [`FakeServer`] takes by default, from any user.
pub const PASSWORD: &str = "s3cr3t \"密码\"";

/// How a [`FakeServer`] listens.
#[derive(Clone)]
pub struct ServerOptions {
    /// `127.0.0.1`, on a free port, by default.
    pub address: SocketAddr,
    /// With these it speaks only TLS, and without them only plaintext.
    pub certificates: Option<Certificates>,
    /// Whether TLS is mutual.
    pub require_client_certificate: bool,
    /// [`PASSWORD`] by default.
    pub password: String,
}

impl Default for ServerOptions {
    fn default() -> Self {
        let address = (IpAddr::V4(Ipv4Addr::LOCALHOST), 0).into();
        Self {
            address,
            certificates: None,
            require_client_certificate: false,
            password: PASSWORD.into(),
        }
    }
}

/// What a [`FakeServer`] does with a statement.
#[derive(Debug, Clone)]
pub enum Answer {
    /// Sends these bytes as the `ExecuteResponse`.
    Now(Bytes),
    /// Sends them after [`FakeServer::release`]. The session is busy until then, even if the client gives up.
    Held(Bytes),
    /// Breaks every connection without answering.
    HangUp,
}

impl From<Bytes> for Answer {
    fn from(bytes: Bytes) -> Self {
        Self::Now(bytes)
    }
}

/// A `GraphService` that speaks real gRPC from a thread of its own, until it is dropped.
///
/// It checks logins, keeps sessions, refuses overlapping statements and handles `SESSION CLOSE`. It does
/// not understand GQL: the caller's function answers every other statement.
pub struct FakeServer {
    address: SocketAddr,
    shared: Arc<Shared>,
    stop: CancellationToken,
    thread: Option<JoinHandle<()>>,
}

impl Drop for FakeServer {
    /// Its connections break and its port is free, as if it had been killed.
    fn drop(&mut self) {
        self.stop.cancel();
        self.thread.take().map(JoinHandle::join);
    }
}

type Answering = dyn Fn(i64, &str) -> Answer + Send + Sync;

struct Shared {
    password: String,
    answer: Box<Answering>,
    released: Semaphore,
    ledger: Mutex<Ledger>,
}

#[derive(Default)]
struct Ledger {
    logins: usize,
    /// Whether each open session is busy.
    sessions: HashMap<i64, bool>,
    statements: Vec<String>,
    refused_as_busy: usize,
    connections: CancellationToken,
}

impl FakeServer {
    /// Starts to listen.
    ///
    /// # Panics
    ///
    /// If it cannot.
    pub fn start(
        options: ServerOptions,
        answer: impl Fn(&str) -> Answer + Send + Sync + 'static,
    ) -> Self {
        Self::start_by_session(options, move |_, statement| answer(statement))
    }

    /// Like [`start`](Self::start), but `answer` also gets the id of the session.
    pub fn start_by_session(
        options: ServerOptions,
        answer: impl Fn(i64, &str) -> Answer + Send + Sync + 'static,
    ) -> Self {
        let listener = std::net::TcpListener::bind(options.address).expect("the address is free");
        listener.set_nonblocking(true).expect("the socket is open");
        let address = listener.local_addr().expect("the socket is bound");
        let acceptor = options.certificates.map(|tls| {
            tls.acceptor(options.require_client_certificate)
                .expect("the certificates are ours")
        });
        let shared = Shared {
            password: options.password,
            answer: Box::new(answer),
            released: Semaphore::new(0),
            ledger: Mutex::default(),
        };
        let shared = Arc::new(shared);
        let stop = CancellationToken::new();
        let serving = stop
            .clone()
            .run_until_cancelled_owned(shared.clone().accept(listener, acceptor));
        let thread = std::thread::spawn(|| {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build();
            runtime.expect("a runtime starts").block_on(serving);
        });
        Self {
            address,
            shared,
            stop,
            thread: Some(thread),
        }
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Default options, with this server's host and port.
    pub fn connect_options(&self) -> ConnectOptions {
        ConnectOptions {
            host: self.address.ip().to_string(),
            port: self.address.port(),
            ..ConnectOptions::default()
        }
    }

    /// The statements that it has run, in order. Those refused for their session are left out.
    pub fn statements(&self) -> Vec<String> {
        self.shared.ledger().statements.clone()
    }

    /// How many login requests it has had, right or wrong.
    pub fn logins(&self) -> usize {
        self.shared.ledger().logins
    }

    /// How many sessions are open.
    pub fn open_sessions(&self) -> usize {
        self.shared.ledger().sessions.len()
    }

    /// How many statements it has refused because their session was busy.
    pub fn refused_as_busy(&self) -> usize {
        self.shared.ledger().refused_as_busy
    }

    /// Forgets every session, as a restart or an idle timeout does.
    pub fn expire_sessions(&self) {
        self.shared.ledger().sessions.clear();
    }

    /// Lets one [`Answer::Held`] go, now or when it comes.
    pub fn release(&self) {
        self.shared.released.add_permits(1);
    }
}

impl Shared {
    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn accept(
        self: Arc<Self>,
        listener: std::net::TcpListener,
        acceptor: Option<TlsAcceptor>,
    ) -> std::io::Result<()> {
        let listener = TcpListener::from_std(listener)?;
        loop {
            let (tcp, _) = listener.accept().await?;
            let shared = self.clone();
            let acceptor = acceptor.clone();
            tokio::spawn(
                self.ledger()
                    .connections
                    .clone()
                    .run_until_cancelled_owned(async move {
                        tcp.set_nodelay(true)?;
                        match acceptor {
                            Some(acceptor) => shared.serve(acceptor.accept(tcp).await?).await,
                            None => shared.serve(tcp).await,
                        }
                    }),
            );
        }
    }

    async fn serve(
        self: Arc<Self>,
        stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    ) -> std::io::Result<()> {
        let service =
            hyper::service::service_fn(move |request: http::Request<hyper::body::Incoming>| {
                let shared = self.clone();
                let method = request.uri().path().to_owned();
                let call = tower::service_fn(move |request: tonic::Request<Bytes>| {
                    shared.clone().call(method.clone(), request.into_inner())
                });
                async move {
                    Ok::<_, Infallible>(
                        tonic::server::Grpc::new(Raw)
                            .max_decoding_message_size(usize::MAX)
                            .unary(call, request)
                            .await,
                    )
                }
            });
        let connection = hyper::server::conn::http2::Builder::new(TokioExecutor::new())
            .serve_connection(TokioIo::new(stream), service);
        connection.await.map_err(std::io::Error::other)
    }

    async fn call(
        self: Arc<Self>,
        method: String,
        message: Bytes,
    ) -> Result<tonic::Response<Bytes>, tonic::Status> {
        let invalid =
            |error: prost::DecodeError| tonic::Status::invalid_argument(error.to_string());
        let reply = match method.as_str() {
            AUTHENTICATE => self.authenticate(&Message::decode(message).map_err(invalid)?),
            // A task of its own, because a server goes on with a statement when its client has left.
            EXECUTE => tokio::spawn(self.execute(Message::decode(message).map_err(invalid)?))
                .await
                .map_err(|panic| tonic::Status::internal(panic.to_string()))?,
            _ => return Err(tonic::Status::unimplemented(method)),
        };
        Ok(tonic::Response::new(reply))
    }

    fn authenticate(&self, request: &graph::AuthRequest) -> Bytes {
        let auth_info: serde_json::Value =
            serde_json::from_slice(&request.auth_info).unwrap_or_default();
        let mut ledger = self.ledger();
        ledger.logins += 1;
        // Real ids use all 64 bits, and do not come again after a restart.
        let session_id = RandomState::new().hash_one(()).cast_signed();
        let (code, message) = match auth_info["password"].as_str() {
            _ if request
                .client_info
                .as_ref()
                .is_none_or(|info| info.protocol_version != "5.0.0") =>
            {
                ("NE002", "Unknown protocol".into())
            }
            Some(password) if password == self.password => {
                ledger.sessions.insert(session_id, false);
                ("00000", String::new())
            }
            // As careless as a server could be, so that tests show that clients do not pass it on.
            password => (
                "NH007",
                format!(
                    "Invalid username or password: {}",
                    password.unwrap_or_default()
                ),
            ),
        };
        let status = Some(common::Status {
            code: code.into(),
            message: message.into(),
        });
        graph::AuthResponse {
            status,
            session_id,
            version: "5.3.0-fake".into(),
        }
        .encode_to_vec()
        .into()
    }

    async fn execute(
        self: Arc<Self>,
        graph::ExecuteRequest { session_id, stmt }: graph::ExecuteRequest,
    ) -> Bytes {
        let statement = text(&stmt);
        if let Some(early) = self.ledger().admit(session_id, &statement) {
            return early.encode();
        }
        let answer = (self.answer)(session_id, &statement);
        if let Answer::Held(_) = answer {
            self.released
                .acquire()
                .await
                .expect("the semaphore is never closed")
                .forget();
        }
        self.ledger()
            .sessions
            .entry(session_id)
            .and_modify(|busy| *busy = false);
        match answer {
            Answer::Now(bytes) | Answer::Held(bytes) => bytes,
            Answer::HangUp => {
                std::mem::take(&mut self.ledger().connections).cancel();
                std::future::pending().await
            }
        }
    }
}

impl Ledger {
    /// Marks the session busy, or gives the whole answer at once.
    fn admit(&mut self, session_id: i64, statement: &str) -> Option<ResultBuilder> {
        match self.sessions.get_mut(&session_id) {
            None => return Some(ResultBuilder::failure("NR405", "Session not found")),
            Some(true) => {
                self.refused_as_busy += 1;
                return Some(ResultBuilder::failure("NR406", "Session is busy"));
            }
            Some(busy) => *busy = true,
        }
        self.statements.push(statement.into());
        statement.eq_ignore_ascii_case("SESSION CLOSE").then(|| {
            self.sessions.remove(&session_id);
            ResultBuilder::new()
        })
    }
}
