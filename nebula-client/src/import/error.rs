//! Why an import stopped.

use std::path::{Path, PathBuf};

use crate::client::Error;

/// Why an import did not start, or did not finish. A bad row is no error: it is rejected.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ImportError {
    /// The file does not fit the type, or is not what its format says. Nothing was written.
    #[error("{}: {problem}", path.display())]
    Input {
        /// The file.
        path: PathBuf,
        /// What is wrong, and where.
        problem: String,
    },
    /// A file could not be read or written.
    #[error("cannot use {}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: std::io::Error,
    },
    /// The server failed before anything was written.
    #[error(transparent)]
    Client(#[from] Error),
    /// The server failed on the way. [`Import::resume`](super::Import::resume) goes on from there.
    #[error("the import stopped with {remaining} of {total} rows not confirmed")]
    Interrupted {
        /// The rows that were neither imported nor rejected. Some of them may have been written.
        remaining: u64,
        /// The rows in the file.
        total: u64,
        /// The last failure.
        source: Error,
    },
}

impl ImportError {
    pub(super) fn input(path: &Path, problem: impl Into<String>) -> Self {
        Self::Input {
            path: path.into(),
            problem: problem.into(),
        }
    }

    pub(super) fn io(path: &Path) -> impl Fn(std::io::Error) -> Self {
        |source| Self::Io {
            path: path.into(),
            source,
        }
    }
}
