//! What can go wrong, with the path and the cause.

use std::io;
use std::path::{Path, PathBuf};

/// What a failure came from. Its type is not part of this crate's interface.
type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Any failure of this crate. Its message leaves out its [source](std::error::Error::source), which
/// [`Error::explain`] adds.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum Error {
    #[error("cannot read {}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write {}", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("{} is not a usable graph", path.display())]
    InvalidGraph { path: PathBuf, source: Cause },
    #[error("{} has format {version}, which only a newer release can read", path.display())]
    NewerFormat { path: PathBuf, version: u32 },
    #[error(
        "{0:?} is not an encoding; the labels are those of the web, such as gbk, shift_jis or windows-1251"
    )]
    UnknownEncoding(String),
    #[error(
        "{0:?} is not a language that is read; give a name such as php, or an extension such as cpp"
    )]
    UnknownLanguage(String),
    #[error("there is no graph at {}", path.display())]
    NoGraph { path: PathBuf },
    #[error("the graph is not fresh: {reason}{}", obstacle.as_ref().map(|why| format!("; {why}")).unwrap_or_default())]
    NotFresh {
        reason: String,
        /// Why it was not updated, unless it was not tried.
        obstacle: Option<String>,
    },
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
    #[error("`{command}` failed")]
    Command { command: String, source: Cause },
    #[error("git")]
    Git(#[source] Cause),
    #[error("cannot start the indexer's threads")]
    Threads(#[source] Cause),
    #[error(
        "the first build is still under way: {done} of {total} files are parsed. Ask again to go on from there"
    )]
    Unfinished { done: usize, total: usize },
    #[error("the text index failed")]
    TextIndex(#[source] Cause),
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

    pub(crate) fn invalid(path: &Path, cause: impl Into<Cause>) -> Self {
        Self::InvalidGraph {
            path: path.into(),
            source: cause.into(),
        }
    }

    #[cfg(feature = "indexer")]
    pub(crate) fn git(cause: impl Into<Cause>) -> Self {
        Self::Git(cause.into())
    }

    pub(crate) fn text_index(source: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::TextIndex(Box::new(source))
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
