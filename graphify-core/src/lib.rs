//! x
#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod atomic;
#[cfg(feature = "indexer")]
mod control;
mod error;
pub mod freshness;
mod graph;
#[cfg(feature = "indexer")]
mod index;
mod query;

#[cfg(feature = "indexer")]
pub use control::Control;
pub use error::Error;
pub use graph::{
    Confidence, Edge, Engine, FileId, Graph, Kind, Lines, MAX_GRAPH_BYTES, Node, NodeId, Problem, Relation,
};
#[cfg(feature = "indexer")]
pub use index::{MAX_SOURCE_BYTES, index};
pub use query::{
    Answer, Budget, ChangedLines, Impact, PathOptions, Row, Section, Stats, Symbol, Traversal, Walk,
};
