//! A code graph for coding agents, which is never silently stale.
//!
//! - A [`Project`] is a folder of source. It keeps its graph on disk, checks it against the files, and updates it.
//! - A [`Graph`] holds definitions and the edges between them, and answers with data: [`Callers`], [`Dependent`]s,
//!   a [`Path`]. It also comes from [`index`], which writes nothing, or from a `graph.json` of Graphify's.
//! - A [`Codebase`] is a graph with its project's text. It adds search, [`Mentions`], source and an [`Overview`].
//! - [`render`] turns those answers into text within a [`Budget`], and [`tools`] serves them by a tool's name.
//! - [`freshness`] is the check alone, for any tool that derives something from a working tree.
//!
//! Who calls a method, and which tests does a branch affect?
//!
//! ```
//! # #[cfg(feature = "lang-python")] {
//! use graphify_core::Project;
//!
//! # let folder = tempfile::tempdir()?;
//! # let root = folder.path();
//! # let store = "class Store:\n    def save(self):\n        return 1\n";
//! # std::fs::write(root.join("store.py"), store)?;
//! # std::fs::write(root.join("test_store.py"), "from store import Store\ndef test_save():\n    Store().save()\n")?;
//! # for step in ["init -q -b main", "add -A", "-c user.name=test -c user.email=test@example.invalid commit -qm first"] {
//! #     assert!(std::process::Command::new("git").args(step.split(' ')).current_dir(root).status()?.success());
//! # }
//! # std::fs::write(root.join("store.py"), store.replace('1', "2"))?;
//! let project = Project::open(root)?;
//! let graph = project.graph()?;
//! let save = graph.find("Store.save")?;
//! for call in graph.callers(save) {
//!     println!("{}:{}", call.file(), call.line());
//! }
//! let change = project.changes_since("main")?;
//! let mut tests = graph.dependents(&change).filter(|dependent| dependent.is_test);
//! assert_eq!(graph[tests.next().unwrap().node].name(), "test_save");
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The same graph, asked in words:
//!
//! ```
//! # #[cfg(feature = "lang-python")] {
//! use graphify_core::{Budget, Codebase, Project, Walk, render};
//!
//! # let folder = tempfile::tempdir()?;
//! # let root = folder.path();
//! std::fs::write(root.join("app.py"), "def load(): ...\n")?;
//! let project = Project::open(root)?;
//! # project.graph()?;
//!
//! // The edit is noticed, and the graph updated, before the answer is given.
//! std::fs::write(root.join("app.py"), "def load(): ...\ndef main(): load()\n")?;
//! let graph = project.graph()?;
//! let codebase = Codebase::new(&graph, project.text());
//! let answer = render::ask(codebase, "who calls load?", &Walk::default(), Budget::default());
//! assert!(answer.to_string().starts_with("1 caller of load (function, app.py:1):\n  main app.py:2"));
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Everything is synchronous. Indexing and scanning use all cores, so do not call them from a rayon worker.

// On Windows one call asks for a file's change time.
#![cfg_attr(not(windows), forbid(unsafe_code))]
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
    Part, Path, PathKind, PathOptions, Reached, Search, Source, Stats, TestFile, TestReason,
    Traversal, Walk,
};
pub use render::{Answer, Budget, Row, Section, Symbol};
pub use text::{TextIndex, TextKind};

#[cfg(all(doctest, feature = "indexer"))]
#[doc = include_str!("../README.md")]
struct Readme;
