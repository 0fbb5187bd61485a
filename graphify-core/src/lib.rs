//! A code graph for coding agents, which is never silently stale.
//!
//! - A [`Graph`] holds definitions and the edges between them. It comes from [`index`] or from a
//!   `graph.json` of Graphify's, and gives short [`Answer`]s within a [`Budget`].
//! - A [`Project`] keeps a graph on disk, checks it against the working tree, and updates it.
//! - [`freshness`] is that check alone, for any tool that derives something from a working tree.
//!
//! ```
//! # #[cfg(all(feature = "lang-python", feature = "graphify"))] {
//! use graphify_core::{Budget, BuildOptions, Control, Graphify, Location, Project, Walk};
//!
//! # let folder = tempfile::tempdir()?;
//! # let root = folder.path();
//! std::fs::write(root.join("app.py"), "def load(): ...\n")?;
//! let project = Project::new(Location::at(root)?, Graphify::default());
//! project.build(BuildOptions::default(), &Control::default())?;
//!
//! // The edit is noticed, and the graph updated, before the answer is given.
//! std::fs::write(root.join("app.py"), "def load(): ...\ndef main(): load()\n")?;
//! let graph = project.current(None, &Control::default())?.graph;
//! let answer = graph.ask("who calls load?", &Walk::default(), Budget::default());
//! assert!(answer.to_string().starts_with("1 caller of load (function, app.py:1):\n  main app.py:2"));
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Everything is synchronous. Indexing and scanning use all cores, so do not call them from a rayon worker.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod atomic;
mod bounded;
mod control;
mod error;
pub mod freshness;
mod git;
mod graph;
mod http;
#[cfg(feature = "indexer")]
mod index;
#[cfg(feature = "indexer")]
mod project;
mod query;
pub mod render;
mod segments;
mod spans;
mod text;
#[cfg(feature = "tools")]
pub mod tools;
mod words;

pub use control::Control;
pub use error::Error;
pub use graph::{
    Confidence, Edge, Engine, FileId, Graph, Kind, Lines, MAX_GRAPH_BYTES, Node, NodeId, Problem,
    Relation,
};
#[cfg(feature = "indexer")]
pub use index::{
    CallTarget, ExplainedCall, Explanation, MAX_SOURCE_BYTES, Resolution, SourceOptions, explain,
    explain_with, index,
};
#[cfg(feature = "indexer")]
pub use project::{
    BuildOptions, Current, Evidence, FirstBuild, Freshness, GitState, Location, Locator, Mode,
    Outcome, Project, State,
};
#[cfg(feature = "github")]
pub use project::{Checks, GitHub, Pull, PullStatus};
#[cfg(feature = "graphify")]
pub use project::{Graphify, Launch};
pub use query::{
    Callees, Callers, ChangeSet, ChangedLines, Codebase, Dependent, EntryKind, EntryPoint, Gap,
    Hit, Hop, Impact, ImportCycle, MatchKind, Mention, Mentions, NameError, Neighbour, Overview,
    Part, Path, PathKind, PathOptions, Reached, Search, Source, Stats, TestFile, Traversal, Walk,
};
pub use render::{Answer, Budget, Row, Section, Symbol};
pub use text::{TextIndex, TextKind};

#[cfg(all(doctest, feature = "indexer"))]
#[doc = include_str!("../README.md")]
struct Readme;
