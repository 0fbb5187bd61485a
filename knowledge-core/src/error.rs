//! What can go wrong with a vault.

use std::io;
use std::path::{Path, PathBuf};

use crate::id::{JobId, PageId};

/// A larger file is never read.
pub(crate) const MAX_FILE_MEGABYTES: u64 = 32;

/// The result of a vault operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation was refused or failed. The vault is as it was before the call.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file system refused.
    #[error("cannot {action} {}", path.display())]
    Io {
        /// What was being done, as a verb.
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// A note, query or page name has no text.
    #[error("the {0} is empty")]
    Empty(&'static str),
    /// A note or query is past its limit.
    #[error("the {what} is longer than {limit} characters")]
    TooLong {
        /// What it is, such as `note` or `query`.
        what: &'static str,
        /// The most that is taken.
        limit: usize,
    },
    /// No note goes by this name.
    #[error("there is no page `{name}`{}", listed("; the closest: ", similar))]
    NotFound {
        /// The name as given.
        name: String,
        /// The best search results for it.
        similar: Vec<PageId>,
    },
    /// Several pages go by this name, and guessing could destroy the wrong one.
    #[error("`{name}` names several pages{}", listed(": ", pages))]
    Ambiguous {
        /// The name as given.
        name: String,
        /// The pages that it fits.
        pages: Vec<PageId>,
    },
    /// The path is absolute, has `..` in it, or passes through a symbolic link.
    #[error("`{0}` is not a plain path inside the vault: `..` and symbolic links are not followed")]
    Outside(String),
    /// The file is a raw note or one of the user's own notes.
    #[error("`{0}` is not a wiki page; raw notes and your own notes are never changed")]
    Protected(String),
    /// A raw note was given where a node of the graph is needed.
    #[error("`{0}` is a raw note, and raw notes are not in the graph")]
    NotANode(PageId),
    /// Only raw notes can be given to the organizer.
    #[error("`{0}` is not a saved note")]
    NotRaw(PageId),
    /// The file cannot be read, or edited without damaging it.
    #[error("`{0}` is not UTF-8, so it is left alone; save it as UTF-8")]
    NotUtf8(String),
    /// The file is past the limit of size.
    #[error("`{0}` is larger than {MAX_FILE_MEGABYTES} MB, so it is left alone; split it")]
    TooLarge(String),
    /// The file no longer holds what the operation expected.
    #[error("`{0}` has been edited since, so nothing was changed")]
    Edited(String),
    /// The history is empty.
    #[error("there is nothing to undo")]
    NothingToUndo,
    /// The history has no such operation, or it has been undone.
    #[error("there is no operation `{0}` to undo")]
    NoSuchOperation(String),
    /// An undo would take out words that have been changed since.
    #[error(
        "`{file}` cannot be put back, since “{words}” has been changed there; undo that first, or edit the page"
    )]
    Conflict {
        /// The page's file.
        file: String,
        /// The start of the words, as the operation left them.
        words: String,
    },
    /// Another page has the title.
    #[error("`{0}` has that title already; merge the two pages instead")]
    TitleTaken(PageId),
    /// A page cannot be merged into itself.
    #[error("both names mean `{0}`")]
    SamePage(PageId),
    /// A merge would copy a page that only its owner may read into one that others may.
    #[error("`{0}` is private and the other page is not; give them the same permissions first")]
    Private(PageId),
    /// The vault's state was written by a later release.
    #[error("{} names a newer format than this release reads; upgrade to use this vault", .0.display())]
    NewerFormat(PathBuf),
    /// A file of the vault's state does not parse.
    #[error("`{file}` is damaged; move it away to go on")]
    Damaged {
        /// Its path from the vault's root.
        file: String,
        /// What is wrong with it.
        source: Box<dyn std::error::Error + Send + Sync>,
    },
    /// A note has no heading or block of this name.
    #[error(
        "`{page}` has no section `{section}`{}",
        listed("; its headings: ", headings)
    )]
    NoSection {
        /// The note.
        page: PageId,
        /// What followed the `#`.
        section: String,
        /// The headings that it has.
        headings: Vec<String>,
    },
    /// A PDF or a canvas gives no text.
    #[error(
        "`{0}` has no text that can be read: it is damaged, locked with a password, or only pictures"
    )]
    NoText(String),
    /// The embedding model failed.
    #[error("cannot embed the notes")]
    Embedding(#[source] Box<dyn std::error::Error + Send + Sync>),
    /// No waiting or held job has this id.
    #[error("there is no job `{0}`")]
    NoSuchJob(JobId),
    /// A model's address is not an HTTP one.
    #[error("`baseUrl` must start with http:// or https://, as in http://localhost:11434/v1")]
    BaseUrl(#[source] Option<Box<dyn std::error::Error + Send + Sync>>),
    /// The search engine failed.
    #[error("the search index failed")]
    Search(#[source] Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// For `map_err`.
    pub(crate) fn io<'a>(
        action: &'static str,
        path: &'a Path,
    ) -> impl FnOnce(io::Error) -> Self + 'a {
        move |source| Self::Io {
            action,
            path: path.to_owned(),
            source,
        }
    }

    pub(crate) fn damaged(
        file: &str,
        source: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        Self::Damaged {
            file: file.to_owned(),
            source: source.into(),
        }
    }

    /// The message and its cause, without the vault's location, for log.md.
    pub(crate) fn describe(&self, root: &Path) -> String {
        match self {
            Self::Io {
                action,
                path,
                source,
            } => {
                format!(
                    "cannot {action} {}: {source}",
                    path.strip_prefix(root).unwrap_or(path).display()
                )
            }
            other => other.to_string(),
        }
    }
}

fn listed(lead: &str, items: &[impl std::ops::Deref<Target = str>]) -> String {
    let names: Vec<&str> = items.iter().take(20).map(|item| &**item).collect();
    if names.is_empty() {
        String::new()
    } else {
        format!("{lead}{}", names.join(", "))
    }
}
