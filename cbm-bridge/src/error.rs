//! Why a server is down, and why a call failed.

use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use crate::Json;
use crate::wire::{Object, code};

/// Why a request has no result.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The settings do not let the server run. The request was not sent.
    #[error("the server is disabled in its settings")]
    Disabled,
    /// The server does not start. The request was not sent.
    #[error("the server is not running: {0}")]
    Unavailable(Failure),
    /// The server was told to stop first. The request was not sent.
    #[error("the server was stopped before the call was sent")]
    NotSent,
    /// The request is longer than servers accept, and was not sent.
    #[error("the request is {bytes} bytes long, and the limit is {limit}")]
    TooLarge {
        /// Its length.
        bytes: usize,
        /// The longest that is sent.
        limit: usize,
    },
    /// The server failed with the request outstanding, so it may have run.
    #[error("the server failed during the call: {0}")]
    Crashed(Failure),
    /// The server was stopped or restarted on purpose with the request outstanding, so it may have run.
    #[error("the server was stopped or restarted during the call")]
    Interrupted,
    /// The server said nothing about the request for this long, and was told to cancel it.
    #[error("the server did not answer within {0:?}")]
    Timeout(Duration),
    /// The server answered with an error.
    #[error(transparent)]
    Rpc(RpcError),
    /// The server's answer cannot be used.
    #[error("the server's reply {0}")]
    BadReply(String),
    /// The server's answer is not what the protocol says that this request gets.
    #[error("the server's reply has the wrong shape")]
    WrongShape(#[source] Arc<serde_json::Error>),
}

/// A JSON-RPC error from the server.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message} (MCP error {code})")]
#[non_exhaustive]
pub struct RpcError {
    /// Its code.
    pub code: i64,
    /// Its message.
    pub message: String,
    /// The whole error object as it was sent.
    pub raw: Json,
}

impl From<Json> for RpcError {
    fn from(raw: Json) -> Self {
        let members = Object::of(Some(&raw));
        let code = members.read("code").unwrap_or(code::INTERNAL_ERROR);
        Self {
            code,
            message: members.read("message").unwrap_or_else(|| raw.to_string()),
            raw,
        }
    }
}

/// Why a server stopped or did not start, with its last words.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Failure {
    /// What happened.
    pub cause: Cause,
    /// The end of what it wrote to stderr, and any stdout text that was not a message.
    pub stderr: String,
    source: Option<Arc<io::Error>>,
}

impl Failure {
    pub(crate) fn of_spawn(executable: &Path, error: io::Error) -> Self {
        let reason = match error.kind() {
            // The executable itself was found just before.
            io::ErrorKind::NotFound => {
                "the interpreter or loader that it names is missing".to_owned()
            }
            _ => error.to_string(),
        };
        let path = executable.to_owned();
        Self {
            source: Some(Arc::new(error)),
            ..Cause::Spawn { path, reason }.into()
        }
    }
}

impl PartialEq for Failure {
    fn eq(&self, other: &Self) -> bool {
        self.cause == other.cause && self.stderr == other.stderr
    }
}

impl Eq for Failure {}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.cause)?;
        if !self.stderr.is_empty() {
            write!(formatter, "\nIts stderr ended with:\n{}", self.stderr)?;
        }
        Ok(())
    }
}

impl std::error::Error for Failure {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

impl From<Cause> for Failure {
    fn from(cause: Cause) -> Self {
        Self {
            cause,
            stderr: String::new(),
            source: None,
        }
    }
}

/// The kinds of [`Failure`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// No executable has this bare name.
    #[error("`{}` was not found on PATH or in the usual user folders", .0.display())]
    NotOnPath(PathBuf),
    /// Nothing is at this path.
    #[error("{} does not exist", .0.display())]
    NoSuchFile(PathBuf),
    /// This is a folder, or lacks the permission to be run.
    #[error("{} is not an executable file", .0.display())]
    NotExecutable(PathBuf),
    /// The working directory is missing.
    #[error("the working directory {} is not a folder", .0.display())]
    NoSuchFolder(PathBuf),
    /// The system refused to run the executable.
    #[error("{} could not be run: {reason}", .path.display())]
    Spawn {
        /// The executable.
        path: PathBuf,
        /// The system's reason.
        reason: String,
    },
    /// The process ended before it had listed its tools.
    #[error("it {} while starting", Ending(*.0))]
    ExitedAtStart(ExitStatus),
    /// The process ended after it had been ready.
    #[error("it {}", Ending(*.0))]
    Exited(ExitStatus),
    /// The process lived on but closed its end of the pipes.
    #[error("it closed its stdin or stdout")]
    ClosedPipe,
    /// The process did not get ready in this time.
    #[error("it did not finish the MCP handshake within {0:?}")]
    StartTimeout(Duration),
    /// The process refused the handshake or the request for its tools.
    #[error("the MCP handshake failed: {0}")]
    Handshake(String),
    /// The process ignored several calls in a row.
    #[error("it stopped answering")]
    Hung,
}

struct Ending(ExitStatus);

impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.code() {
            Some(code) => write!(formatter, "exited with code {code}"),
            None => write!(
                formatter,
                "was ended by {}",
                self.0.to_string().replace("signal:", "signal")
            ),
        }
    }
}
