//! Why a login or a statement failed, and what to do next.

use std::convert::Infallible;
use std::path::PathBuf;
use std::time::Duration;

use super::BoxError;
use crate::decode::error::DecodeError;
use crate::status::Status;

/// Why a login or a statement failed. No variant holds the password.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The server refused the login or the statement. See [`Status::kind`] and [`Status::hint`].
    #[error(transparent)]
    Status(Status),
    /// The server's answer could not be read.
    #[error(transparent)]
    Decode(#[from] DecodeError),
    /// A parameter cannot be written as GQL.
    #[error(transparent)]
    Parameter(#[from] crate::gql::LiteralError),
    /// No TCP connection could be made, so a write was not sent.
    #[error("cannot reach {address}")]
    Unreachable {
        /// The host and port.
        address: String,
        /// The cause.
        source: std::io::Error,
    },
    /// No server of a cluster took the login, so a write was not sent.
    #[error("no server of the cluster took the login: {}", list(.0))]
    NoServer(Vec<Error>),
    /// The server does not speak gRPC, and answers as NebulaGraph 3.x does.
    #[error("{address} looks like NebulaGraph 3.x or older, which has another protocol than v5")]
    NotV5 {
        /// The host and port.
        address: String,
    },
    /// The server does not speak TLS, and the [`TlsMode`](crate::TlsMode) does not allow plaintext to it.
    #[error("{address} does not speak TLS, so the password was not sent")]
    NoTls {
        /// The host and port.
        address: String,
    },
    /// The server speaks TLS, but the handshake failed, most often over a certificate.
    #[error("the TLS handshake with {address} failed")]
    Handshake {
        /// The host and port.
        address: String,
        /// The cause.
        source: std::io::Error,
    },
    /// A certificate or key file is missing or not PEM.
    #[error("cannot use {}", path.display())]
    TlsFile {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: BoxError,
    },
    /// The options contradict each other or are not well formed.
    #[error("{0}")]
    Options(String),
    /// The caller's password source failed.
    #[error("cannot get the password")]
    Password(#[source] BoxError),
    /// The connection failed during a call. A write may or may not have taken effect.
    #[error("the connection to {address} failed: {cause}")]
    Transport {
        /// The host and port.
        address: String,
        /// The innermost of the causes, since the outer ones say only "transport error".
        cause: String,
        /// What gRPC reported.
        source: BoxError,
    },
    /// No answer came in time. The statement may still be running, and a write may still take effect.
    #[error("no answer within {} ms", .0.as_millis())]
    Timeout(Duration),
    /// The server had lost the session. The next statement logs in again, but this one is not sent again: it may
    /// write, was part of a transaction, or has lost two sessions.
    #[error(
        "the server lost the session, with any open transaction, and did not run this statement"
    )]
    NotReplayed,
    /// After a new login, one of the session's settings failed. Later statements would not mean what the
    /// caller expects, so they all fail.
    #[error("the server lost the session, and `{statement}` failed in the new one: {status}")]
    NotRestored {
        /// The setting.
        statement: String,
        /// How it failed.
        status: Status,
    },
    /// The session was closed.
    #[error("the session is closed")]
    Closed,
    /// The transaction was lost with its session, or was ended by the server or by one of its own statements.
    #[error("the transaction has ended, so this statement was not sent")]
    TransactionEnded,
    /// Every session of the pool stayed in use for this long.
    #[error("no session of the pool came free within {} ms", .0.as_millis())]
    PoolExhausted(Duration),
    /// The graph has no node or edge type of this name.
    #[error("there is no {kind} type {name:?}; the {kind} types are {known:?}")]
    UnknownType {
        /// `node` or `edge`.
        kind: &'static str,
        /// The name asked for.
        name: String,
        /// The names that the graph has.
        known: Vec<String>,
    },
    /// `SHOW GRAPHS` does not list this graph.
    #[error("there is no graph {name:?}; the graphs are {known:?}")]
    UnknownGraph {
        /// The name asked for.
        name: String,
        /// The names that it lists.
        known: Vec<String>,
    },
}

fn list(errors: &[Error]) -> String {
    let describe = |error: &Error| match error {
        Error::Unreachable { source, .. } | Error::Handshake { source, .. } => {
            format!("{error}: {source}")
        }
        _ => error.to_string(),
    };
    errors.iter().map(describe).collect::<Vec<_>>().join("; ")
}

impl Error {
    /// The server's status, if the server refused.
    pub fn status(&self) -> Option<&Status> {
        match self {
            Self::Status(status) => Some(status),
            _ => None,
        }
    }

    /// Whether the statement may have run, or may still, although no answer says so.
    pub fn is_in_doubt(&self) -> bool {
        matches!(
            self,
            Self::Transport { .. } | Self::Timeout(_) | Self::Decode(_) | Self::Closed
        )
    }

    /// What to try next, after a statement failed in this way.
    pub fn hint(&self) -> Option<&'static str> {
        Some(match self {
            Self::Status(status) => status.hint()?,
            Self::Timeout(_) => {
                "It may still be running, and a write may still take effect. Narrow it, or raise the timeout."
            }
            Self::Transport { .. } => {
                "A read can be run again. A write may or may not have taken effect, so check first."
            }
            Self::Unreachable { .. } | Self::NoServer(_) => {
                "Check that graphd is running, then run it again on the same connection."
            }
            Self::NotV5 { .. } => {
                "Use a client for that version, such as nebula-console 3.x, or check the port."
            }
            Self::NotReplayed => {
                "Run it again, or the whole transaction; the session's settings will be restored."
            }
            Self::TransactionEnded => "Run the whole transaction again.",
            Self::NotRestored { .. } | Self::Closed => "Connect again.",
            _ => return None,
        })
    }
}

impl From<Infallible> for Error {
    fn from(never: Infallible) -> Self {
        match never {}
    }
}
