//! The graph in memory, and its file `graph.json`.

#[cfg(feature = "indexer")]
pub(crate) mod communities;
mod edge;
mod node;
mod read;
mod records;
mod seal;
#[cfg(feature = "indexer")]
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

pub(crate) use edge::Wording;
pub use edge::{Confidence, Edge, Relation};
pub(crate) use node::is_test_path;
pub use node::{FileId, Kind, Lines, Node};
use petgraph::Direction;
use petgraph::graph::DiGraph;
use petgraph::visit::EdgeRef;
pub use read::MAX_GRAPH_BYTES;
use serde::{Deserialize, Serialize};

use crate::query::{NameIndex, SearchIndex};

/// A node's place in its [`Graph`].
pub type NodeId = petgraph::graph::NodeIndex;

/// What made a graph.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    /// This crate's indexer, and nothing has touched the file since.
    #[default]
    Embedded,
    /// Graphify, or anything else that writes its format.
    Graphify,
}

impl std::fmt::Display for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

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
    #[error("indexed, but not UTF-8: some characters are replaced")]
    NotUtf8,
}

/// A directed multigraph of code.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Graph {
    pub(crate) inner: DiGraph<Node, Edge>,
    pub(crate) paths: Vec<Box<str>>,
    pub(crate) wordings: Vec<(Box<str>, Box<str>)>,
    pub(crate) community_names: BTreeMap<u32, String>,
    pub(crate) problems: BTreeMap<String, Problem>,
    pub(crate) engine: Engine,
    pub(crate) is_code_only: bool,
    /// Whether the embedded indexer wrote it, whatever has been done to it since.
    pub(crate) was_ours: bool,
    /// The files from which something other than a parser made nodes.
    pub(crate) modelled: BTreeSet<FileId>,
    #[serde(skip)]
    popularity: OnceLock<Vec<u32>>,
    #[serde(skip)]
    pub(crate) names: OnceLock<NameIndex>,
    #[serde(skip)]
    pub(crate) search: OnceLock<SearchIndex>,
}

impl Graph {
    /// What made it.
    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// The graph as petgraph holds it, for algorithms of your own.
    pub fn petgraph(&self) -> &DiGraph<Node, Edge> {
        &self.inner
    }

    /// Every node.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.inner.node_indices().zip(self.inner.node_weights())
    }

    /// Every edge, with its source and target.
    pub fn edges(&self) -> impl Iterator<Item = (NodeId, NodeId, &Edge)> {
        self.inner
            .raw_edges()
            .iter()
            .map(|edge| (edge.source(), edge.target(), &edge.weight))
    }

    /// The edges that leave a node, each with its target.
    pub fn outgoing(&self, node: NodeId) -> impl Iterator<Item = (NodeId, &Edge)> {
        self.inner
            .edges_directed(node, Direction::Outgoing)
            .map(|edge| (edge.target(), edge.weight()))
    }

    /// The edges that reach a node, each with its source.
    pub fn incoming(&self, node: NodeId) -> impl Iterator<Item = (NodeId, &Edge)> {
        self.inner
            .edges_directed(node, Direction::Incoming)
            .map(|edge| (edge.source(), edge.weight()))
    }

    /// A file's path from the project's root, with `/` separators; empty for none.
    pub fn path(&self, file: Option<FileId>) -> &str {
        file.and_then(|file| self.paths.get(file.0 as usize))
            .map_or("", |path| path)
    }

    /// An edge's `relation` and `context` as the graph's file has them.
    pub fn words(&self, edge: &Edge) -> (&str, &str) {
        self.wordings
            .get(usize::from(edge.wording.0))
            .map_or(("", ""), |(relation, context)| (relation, context))
    }

    /// The name of a community, if it has one.
    pub fn community_name(&self, community: u32) -> Option<&str> {
        self.community_names.get(&community).map(String::as_str)
    }

    /// The files that the indexer skipped or could read only in part.
    pub fn problems(&self) -> &BTreeMap<String, Problem> {
        &self.problems
    }

    /// For each node, how many edges use it.
    pub(crate) fn popularity(&self) -> &[u32] {
        self.popularity.get_or_init(|| {
            let mut uses = vec![0; self.inner.node_count()];
            for (_, target, edge) in self.edges() {
                uses[target.index()] += u32::from(edge.is_use());
            }
            uses
        })
    }

    /// For each node, how many edges it has that are no guess.
    pub(crate) fn degrees(&self) -> Vec<u32> {
        let mut degrees = vec![0; self.inner.node_count()];
        for (source, target, _) in self
            .edges()
            .filter(|(.., edge)| edge.confidence != Confidence::Ambiguous)
        {
            degrees[source.index()] += 1;
            degrees[target.index()] += 1;
        }
        degrees
    }

    #[cfg(feature = "indexer")]
    pub(crate) fn own_wordings() -> Vec<(Box<str>, Box<str>)> {
        Wording::OWN
            .iter()
            .map(|&(relation, context)| (relation.into(), context.into()))
            .collect()
    }
}

impl std::ops::Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.inner[node]
    }
}
