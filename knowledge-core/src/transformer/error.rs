//! What can go wrong in getting a model ready.

use std::path::{Path, PathBuf};

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why a sentence-transformers model cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// One of its files is missing or damaged, or cannot be written.
    #[error("cannot use the model's file {}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: Cause,
    },
    /// It is built in a way that this runtime does not have.
    #[error("the model has {0}, which is not supported; use a BERT, XLM-RoBERTa or MPNet model")]
    Unsupported(String),
    /// The name is not of the form `owner/model`.
    #[error("`{0}` is neither a folder nor a model's name of the form owner/model")]
    BadName(String),
    /// The hub did not give one of its files.
    #[error(
        "cannot download {file} from {from} (check the model's name; HF_ENDPOINT can name a mirror)"
    )]
    Download {
        /// The model's name and the file's.
        file: String,
        /// The server.
        from: String,
        /// The cause.
        source: Cause,
    },
}

impl LoadError {
    pub(super) fn file(path: &Path, source: impl Into<Cause>) -> Self {
        Self::File {
            path: path.to_owned(),
            source: source.into(),
        }
    }
}
