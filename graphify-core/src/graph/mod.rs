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

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub use edge::{Confidence, Edge, Relation};
pub(crate) use edge::{Direction, EdgeLabel as Wording};
pub(crate) use node::is_test_path;
pub use node::{FileId, Kind, Lines, Node, NodeId};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
pub use read::MAX_GRAPH_BYTES;
use serde::{Deserialize, Serialize};

use crate::words::fold;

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
    derived: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

impl Graph {
    /// What made it.
    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// How many nodes it has.
    pub fn node_count(&self) -> usize {
        self.inner.node_count()
    }

    /// How many edges it has.
    pub fn edge_count(&self) -> usize {
        self.inner.edge_count()
    }

    /// The id of every node.
    pub fn node_ids(&self) -> impl ExactSizeIterator<Item = NodeId> + use<> {
        (0..self.node_count()).map(NodeId::new)
    }

    /// Every node.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.node_ids().zip(self.inner.node_weights())
    }

    /// Every edge, with its source and target.
    pub fn edges(&self) -> impl Iterator<Item = (NodeId, NodeId, &Edge)> {
        let edges = self.inner.raw_edges().iter();
        edges.map(|edge| (id(edge.source()), id(edge.target()), &edge.weight))
    }

    /// The edges that leave a node, each with its target.
    pub fn outgoing(&self, node: NodeId) -> impl Iterator<Item = (NodeId, &Edge)> {
        self.inner
            .edges_directed(place(node), petgraph::Outgoing)
            .map(|edge| (id(edge.target()), edge.weight()))
    }

    /// The edges that reach a node, each with its source.
    pub fn incoming(&self, node: NodeId) -> impl Iterator<Item = (NodeId, &Edge)> {
        self.inner
            .edges_directed(place(node), petgraph::Incoming)
            .map(|edge| (id(edge.source()), edge.weight()))
    }

    /// The nodes whose [name](Node::name) is `name`, whatever its letter case and accents.
    pub fn named(&self, name: &str) -> impl Iterator<Item = NodeId> + use<> {
        struct Names(rustc_hash::FxHashMap<String, Vec<NodeId>>);
        let names = self.derived(|| {
            let mut names = Names(Default::default());
            for (id, node) in self.nodes() {
                names
                    .0
                    .entry(fold(node.name()).into())
                    .or_default()
                    .push(id);
            }
            names
        });
        names
            .0
            .get(&*fold(name))
            .cloned()
            .unwrap_or_default()
            .into_iter()
    }

    /// The node whose [`Node::id`] is `id`.
    pub fn node_with_id(&self, id: &str) -> Option<NodeId> {
        self.node_ids().find(|&node| *self[node].id == *id)
    }

    /// Every file, with its path.
    pub fn files(&self) -> impl Iterator<Item = (FileId, &str)> {
        (0..).map(FileId).zip(self.paths.iter().map(|path| &**path))
    }

    /// The file at a path from the project's root.
    pub fn file_id(&self, path: &str) -> Option<FileId> {
        self.files().find(|file| file.1 == path).map(|file| file.0)
    }

    /// The nodes that are defined in a file.
    pub fn nodes_in(&self, file: FileId) -> impl Iterator<Item = NodeId> {
        self.node_ids()
            .filter(move |&node| self[node].file == Some(file))
    }

    /// Every pair of `relation` and `context` that an edge may have.
    pub(crate) fn labels(&self) -> &[(Box<str>, Box<str>)] {
        &self.wordings
    }

    /// A value that follows from the graph alone, such as an index. It is made once for each type.
    pub(crate) fn derived<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        let all = || self.derived.lock().unwrap_or_else(PoisonError::into_inner);
        let known = all().iter().find_map(|value| value.clone().downcast().ok());
        // The lock is not held meanwhile, since `make` may need another derived value.
        known.unwrap_or_else(|| {
            let made = Arc::new(make());
            all().push(made.clone());
            made
        })
    }

    /// A file's path from the project's root, with `/` separators; empty for none.
    pub fn path(&self, file: Option<FileId>) -> &str {
        file.and_then(|file| self.paths.get(file.0 as usize))
            .map_or("", |path| path)
    }

    /// An edge's `relation` and `context` as the graph's file has them.
    pub fn words(&self, edge: &Edge) -> (&str, &str) {
        self.wordings
            .get(usize::from(edge.label.0))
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

    /// How many edges surely use a node.
    pub(crate) fn use_count(&self, node: NodeId) -> u32 {
        let uses = self.popularity.get_or_init(|| {
            let mut uses = vec![0; self.inner.node_count()];
            for (_, target, edge) in self.edges() {
                uses[target.index()] += u32::from(edge.is_use());
            }
            uses
        });
        uses[node.index()]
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
        &self.inner[place(node)]
    }
}

pub(crate) fn id(place: NodeIndex) -> NodeId {
    NodeId::new(place.index())
}

pub(crate) fn place(node: NodeId) -> NodeIndex {
    NodeIndex::new(node.index())
}
