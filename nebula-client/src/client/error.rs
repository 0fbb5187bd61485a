use std::path::PathBuf;
use std::time::Duration;

use super::BoxError;
use crate::{DecodeError, Status};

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
        /// What gRPC reported.
        cause: String,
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
    /// `SHOW GRAPHS` does not list this graph.
    #[error("there is no graph {name:?}; the graphs are {known:?}")]
    UnknownGraph {
        /// The name asked for.
        name: String,
        /// The names that it lists.
        known: Vec<String>,
    },
}

impl Error {
    /// The server's status, if the server refused.
    pub fn status(&self) -> Option<&Status> {
        if let Self::Status(status) = self {
            Some(status)
        } else {
            None
        }
    }
}
