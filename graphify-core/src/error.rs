//! What can go wrong, with the path and the cause.

use std::io;
use std::path::{Path, PathBuf};

/// Any failure of this crate.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum Error {
    #[error("cannot read {}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write {}", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("{} is not a usable graph: {cause}", path.display())]
    InvalidGraph { path: PathBuf, cause: String },
    #[error("{} has format {version}, which only a newer release can read", path.display())]
    NewerFormat { path: PathBuf, version: u32 },
    #[error("there is no graph at {}", path.display())]
    NoGraph { path: PathBuf },
    #[error("{} is not as the embedded indexer wrote it and may hold paid work, so it is left alone", path.display())]
    ForeignGraph { path: PathBuf },
    #[error("{} is not <project>/graphify-out/graph.json, so it is only ever read", path.display())]
    CustomGraph { path: PathBuf },
    #[error(
        "the graph would shrink from {before} to {after} nodes because files no longer parse, such as {example}"
    )]
    Collapse {
        before: usize,
        after: usize,
        example: String,
    },
    #[error("{} is outside the workspace {}", path.display(), workspace.display())]
    OutsideWorkspace { path: PathBuf, workspace: PathBuf },
    #[error("Graphify is not installed")]
    GraphifyMissing,
    #[error("`{command}` failed: {cause}")]
    Command { command: String, cause: String },
    #[error("git: {0}")]
    Git(String),
    #[error("cannot start the indexer's threads: {0}")]
    Threads(String),
    #[error("it took too long and was stopped")]
    TimedOut,
    #[error("it was cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Read {
            path: path.into(),
            source,
        }
    }

    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Write {
            path: path.into(),
            source,
        }
    }

    pub(crate) fn invalid(path: &Path, cause: impl ToString) -> Self {
        Self::InvalidGraph {
            path: path.into(),
            cause: cause.to_string(),
        }
    }

    #[cfg(feature = "indexer")]
    pub(crate) fn git(error: git2::Error) -> Self {
        Self::Git(error.message().to_owned())
    }

    /// The message, followed by those of its causes.
    pub fn explain(&self) -> String {
        let chain =
            std::iter::successors(Some(self as &dyn std::error::Error), |error| error.source());
        chain
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(": ")
    }
}
