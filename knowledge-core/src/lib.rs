//! A Markdown wiki that keeps every saved note verbatim, searches in English and Chinese, and lets a
//! language model organize it without losing anything. Obsidian opens the same folder.
//!
//! - A [`Vault`] is the folder. It saves, reads, searches, graphs, checks, deletes and undoes. Any
//!   number of threads and processes may use one folder at once.
//! - A [`Model`] is what you supply to [`Vault::organize`]. It proposes pages, and the library merges them.
//! - A [`PageId`] names a file, as a link would.
//!
//! ```
//! use knowledge_core::{Source, Vault};
//!
//! # let folder = tempfile::tempdir()?;
//! let vault = Vault::open(folder.path())?;
//! let saved = vault.save("Lanternfish is a tool that compacts logs overnight.", Source::User)?;
//! assert_eq!(saved.wiki_path, "wiki/事物/Lanternfish");
//!
//! let hits = vault.search("what compacts our logs?", 5)?;
//! assert!(hits.iter().any(|hit| hit.entry.path == saved.wiki_path));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! With a model, the notes become linked pages:
//!
//! ```no_run
//! # #[cfg(feature = "openai")] {
//! use std::ops::ControlFlow;
//!
//! use knowledge_core::{OpenAi, Source, Vault};
//!
//! # let key = String::new();
//! let vault = Vault::open("notes")?;
//! vault.save("Lanternfish compacts logs.", Source::User)?;
//! let model = OpenAi::new("https://api.deepseek.com", "deepseek-flash")?.with_key(key);
//! vault.organize(&model, &Default::default(), |_| ControlFlow::Continue(()))?;
//! for hit in vault.search("logs", 5)? {
//!     println!("{}", hit.snippet);
//! }
//! vault.write_page("Lanternfish", "It runs overnight.")?;
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Everything is synchronous. Answers serialize to JSON with camel-case keys.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

#[cfg(feature = "answers")]
pub mod answers;
mod attachment;
mod authorship;
mod catalog;
mod category;
mod check;
mod clock;
mod corrected;
mod delete;
mod draft;
mod editing;
#[cfg(feature = "worker")]
mod embed_worker;
mod embedder;
mod entry;
mod error;
mod forget;
mod format;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod graph;
mod history;
#[cfg(any(feature = "embeddings", feature = "openai"))]
mod http;
mod id;
mod import;
mod index;
mod index_file;
mod job;
mod language;
mod layout;
mod ledger;
mod markdown;
mod model;
mod moving;
mod names;
#[cfg(feature = "openai")]
mod openai;
mod organizer;
mod overview;
mod page;
mod plan;
mod platform;
mod queue;
mod relink;
mod save;
mod search;
mod searching;
mod skeleton;
mod statements;
mod status;
mod store;
mod text;
mod three_way;
#[cfg(feature = "embeddings")]
mod transformer;
mod undo;
mod vault;
#[cfg(feature = "worker")]
mod worker;

pub use category::Category;
pub use check::{BrokenLink, Capture, Report};
pub use delete::Deleted;
#[cfg(feature = "worker")]
pub use embed_worker::{EmbedState, EmbedWorker};
pub use embedder::{EmbedError, Embedder};
pub use entry::{Counts, Entry};
pub use error::{Error, Result};
pub use forget::Forgotten;
pub use graph::{Edge, Graph, GraphOptions, LocalGraph, MAX_DEPTH, Node};
pub use history::{Action, Operation, OperationNumber};
pub use id::{JobId, PageId};
pub use import::{Imported, text_of_file, text_of_stream};
pub use index::Index;
pub use job::{JobStatus, Outcome, PageChange, Running, TouchedPage, Waiting};
pub use language::Language;

pub use markdown::is_code_emphasis;
pub use model::{Cancellation, Model, ModelError, ModelName, Prompt};
#[cfg(feature = "openai")]
pub use openai::OpenAi;
pub use organizer::{Drained, OrganizeOptions};
pub use overview::{Group, Hub, Overview};
pub use page::{Page, PageLink};
pub use queue::{JobState, WaitingNote};
pub use save::{MAX_NOTE_CHARS, Saved, Source};
pub use search::{EmbedProgress, Hit, SearchNotice, SearchResults};
pub use searching::MAX_QUERY_CHARS;
pub use status::{Queue, Stats, Status};
#[cfg(feature = "embeddings")]
pub use transformer::{Download, HubModel, LoadError, SentenceTransformer};
pub use vault::Vault;
#[cfg(feature = "worker")]
pub use worker::{SharedModel, Worker};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
