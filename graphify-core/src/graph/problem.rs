//! What kept the indexer from reading a file whole.

use serde::{Deserialize, Serialize};

/// Why a file is not in the graph, or not whole.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum Problem {
    #[error("skipped: cannot be read ({0})")]
    Unreadable(String),
    #[error("skipped: a symbolic link")]
    Symlink,
    #[error("skipped: over the size limit")]
    TooLarge,
    #[error("skipped: binary")]
    Binary,
    #[error("skipped: minified")]
    Minified,
    #[error("skipped: may hold secrets")]
    Secret,
    #[error("skipped: too hard to parse")]
    Unparsable,
    #[error("indexed in part: syntax error at line {0}")]
    SyntaxError(u32),
    #[error("indexed in part: nested too deeply")]
    TooDeep,
    #[error("indexed in part: not UTF-8; name its encoding with the config key `encoding`")]
    NotUtf8,
}
