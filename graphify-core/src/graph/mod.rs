//! The graph: its nodes and edges, the shards that the embedded indexer stores it as, and `graph.json`.

#[cfg(feature = "indexer")]
mod communities;
#[cfg(feature = "indexer")]
mod delta;
mod edge;
mod edge_list;
mod loaded;
mod node;
mod problem;
mod read;
mod records;
mod seal;
pub(crate) mod shard;
mod sharded;
mod tally;
#[cfg(feature = "indexer")]
mod write;

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

#[cfg(feature = "indexer")]
pub(crate) use delta::{Communities, Delta};
pub use edge::{Confidence, Edge, Relation};
pub(crate) use edge::{Direction, EdgeLabel};
use edge_list::EdgeList;
use loaded::Loaded;
#[cfg(feature = "indexer")]
pub(crate) use node::is_document;
pub(crate) use node::is_test_path;
pub use node::{FileId, Kind, Lines, Node, NodeId};
pub use problem::Problem;
use rayon::prelude::*;
pub use read::MAX_GRAPH_BYTES;
use serde::{Deserialize, Serialize};
use shard::{NodeKey, Term};
pub(crate) use sharded::Sharded;
use smallvec::{SmallVec, smallvec};
use tally::Tally;

use crate::freshness::{Content, Digest};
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

/// A directed multigraph of code. It never changes: an update makes a new one.
///
/// A graph from a project's store is read from disk as it is used. Looking at a node and its edges reads
/// only the files involved, while [`Self::nodes`] and [`Self::edges`] read everything.
///
/// ```
/// # #[cfg(feature = "lang-python")] {
/// # let folder = tempfile::tempdir()?;
/// std::fs::write(folder.path().join("app.py"), "def load(): ...\ndef main(): load()\n")?;
/// let graph = graphify_core::index(folder.path())?;
///
/// let main = graph.named("main").next().unwrap();
/// let (target, edge) = graph.outgoing(main).next().unwrap();
/// assert_eq!(graph[target].name(), "load");
/// assert_eq!((graph.path(edge.file), edge.line), ("app.py", 2));
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Panics
///
/// If the disk fails, or another program overwrites the store, while a stored graph is being read. The
/// project then builds a new store for its next question.
#[derive(Default)]
pub struct Graph {
    backing: Backing,
    pub(crate) attributes: Attributes,
    derived: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

enum Backing {
    Loaded(Box<Loaded>),
    #[cfg_attr(
        not(feature = "indexer"),
        expect(dead_code, reason = "only the indexer makes shards")
    )]
    Sharded(Sharded),
}

impl Default for Backing {
    fn default() -> Self {
        Self::Loaded(Box::default())
    }
}

/// What is known of a graph as a whole.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Attributes {
    pub provenance: Provenance,
    pub is_code_only: bool,
    /// The pairs of `relation` and `context` that an [`EdgeLabel`] counts through.
    labels: Vec<(Box<str>, Box<str>)>,
    problems: BTreeMap<String, Problem>,
    /// The files from which something other than a parser made nodes.
    pub modelled: BTreeSet<FileId>,
}

/// Whose work a graph is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Provenance {
    #[default]
    Ours,
    /// The embedded indexer wrote it, and something has changed it since.
    Edited,
    Foreign,
}

impl std::fmt::Debug for Graph {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Graph")
            .field("engine", &self.engine())
            .field("nodes", &self.node_count())
            .finish_non_exhaustive()
    }
}

impl Graph {
    /// What made it.
    pub fn engine(&self) -> Engine {
        match self.attributes.provenance {
            Provenance::Ours => Engine::Embedded,
            Provenance::Edited | Provenance::Foreign => Engine::Graphify,
        }
    }

    /// How many nodes it has.
    pub fn node_count(&self) -> usize {
        match &self.backing {
            Backing::Loaded(loaded) => loaded.nodes.len(),
            Backing::Sharded(sharded) => sharded.node_count(),
        }
    }

    /// How many edges it has.
    pub fn edge_count(&self) -> usize {
        self.tally().edges.iter().sum()
    }

    /// Its counts, for which a stored graph need not fit in memory.
    pub(crate) fn tally(&self) -> Arc<Tally> {
        self.derived(|| match &self.backing {
            Backing::Loaded(loaded) => Tally::of(&loaded.nodes, &loaded.edges.links),
            Backing::Sharded(sharded) => sharded.tally(),
        })
    }

    /// The id of every node.
    pub fn node_ids(&self) -> impl ExactSizeIterator<Item = NodeId> + use<> {
        (0..self.node_count()).map(NodeId::new)
    }

    /// Every node.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        if let Some(sharded) = self.sharded() {
            let shards = (0..sharded.layers.len()).into_par_iter();
            shards.for_each(|shard| {
                sharded.nodes_of(shard);
            });
        }
        self.node_ids().map(|node| (node, &self[node]))
    }

    /// Every edge, with its source and target.
    pub fn edges(&self) -> impl Iterator<Item = (NodeId, NodeId, &Edge)> {
        let links = self.all_edge_lists().flat_map(|list| &list.links);
        links.map(|link| {
            let source = NodeId::new(link.source as usize);
            let target = NodeId::new(link.target as usize);
            (source, target, &link.edge)
        })
    }

    fn all_edge_lists(&self) -> impl Iterator<Item = &EdgeList> {
        let count = self.sharded().map_or(1, |sharded| sharded.layers.len());
        let lists = (0..count).into_par_iter().map(|part| self.edge_list(part));
        lists.collect::<Vec<_>>().into_iter()
    }

    fn edge_list(&self, part: usize) -> &EdgeList {
        match &self.backing {
            Backing::Loaded(loaded) => &loaded.edges,
            Backing::Sharded(sharded) => sharded.edges_of(part),
        }
    }

    /// The edges that leave a node, each with its target.
    pub fn outgoing(&self, node: NodeId) -> impl Iterator<Item = (NodeId, &Edge)> {
        self.edges_at(node, Direction::Outgoing)
    }

    /// The edges that reach a node, each with its source.
    pub fn incoming(&self, node: NodeId) -> impl Iterator<Item = (NodeId, &Edge)> {
        self.edges_at(node, Direction::Incoming)
    }

    fn edges_at(
        &self,
        node: NodeId,
        direction: Direction,
    ) -> impl Iterator<Item = (NodeId, &Edge)> {
        let parts = match &self.backing {
            Backing::Loaded(_) => smallvec![0],
            Backing::Sharded(sharded) => sharded.shards_at(node, direction),
        };
        let at_node = move |part| self.edge_list(part).at(node, direction);
        parts.into_iter().flat_map(at_node)
    }

    /// The nodes whose [name](Node::name) is `name`, whatever its letter case and accents.
    pub fn named(&self, name: &str) -> impl Iterator<Item = NodeId> + use<> {
        let found: SmallVec<[NodeId; 4]> = match &self.backing {
            Backing::Loaded(loaded) => {
                let named = loaded.lookups().named.get(&*fold(name));
                named.into_iter().flatten().copied().collect()
            }
            Backing::Sharded(sharded) => sharded.find(Term::Name(name)).collect(),
        };
        found.into_iter()
    }

    /// The node whose [`Node::id`] is `id`.
    pub fn node_with_id(&self, id: &str) -> Option<NodeId> {
        match &self.backing {
            Backing::Loaded(_) => self.node_ids().find(|&node| *self[node].id == *id),
            Backing::Sharded(sharded) => sharded.find(Term::Node(NodeKey::from_id(id)?)).next(),
        }
    }

    /// Every file, with its path.
    pub fn files(&self) -> impl Iterator<Item = (FileId, &str)> {
        let files = (0..).map(FileId);
        files.map_while(|file| Some((file, self.file_path(file)?)))
    }

    /// The file at a path from the project's root.
    pub fn file_id(&self, path: &str) -> Option<FileId> {
        match &self.backing {
            Backing::Loaded(loaded) => loaded.lookups().files.get(path).copied(),
            Backing::Sharded(sharded) => Some(FileId(sharded.layers.position(path)? as u32)),
        }
    }

    /// The hash of the bytes that the embedded indexer read of a file. A `graph.json` does not say.
    pub fn file_digest(&self, file: FileId) -> Option<Digest> {
        match self.sharded()?.layers.get(file.0 as usize)?.1.content {
            Some(Content::File(digest)) => Some(digest),
            _ => None,
        }
    }

    /// The nodes that are defined in a file.
    pub fn nodes_in(&self, file: FileId) -> impl Iterator<Item = NodeId> + use<> {
        let nodes: Vec<_> = match &self.backing {
            Backing::Loaded(loaded) => {
                let nodes = loaded.lookups().nodes_in.get(&file);
                nodes.cloned().unwrap_or_default()
            }
            Backing::Sharded(sharded) => {
                let numbers = sharded.node_range(file.0 as usize);
                numbers.map(NodeId::new).collect()
            }
        };
        nodes.into_iter()
    }

    /// A file's path from the project's root, with `/` separators; empty for none.
    pub fn path(&self, file: Option<FileId>) -> &str {
        file.and_then(|file| self.file_path(file))
            .unwrap_or_default()
    }

    fn file_path(&self, file: FileId) -> Option<&str> {
        match &self.backing {
            Backing::Loaded(loaded) => Some(loaded.paths.get(file.0 as usize)?),
            Backing::Sharded(sharded) => sharded.path(file.0 as usize),
        }
    }

    /// An edge's `relation` and `context` as the graph's file has them.
    pub fn words(&self, edge: &Edge) -> (&str, &str) {
        let label = self.labels().get(usize::from(edge.label.0));
        label.map_or(("", ""), |(relation, context)| (relation, context))
    }

    /// Every pair of `relation` and `context` that an edge may have.
    pub(crate) fn labels(&self) -> &[(Box<str>, Box<str>)] {
        &self.attributes.labels
    }

    /// The name of a community, if it has one.
    pub fn community_name(&self, community: u32) -> Option<&str> {
        match &self.backing {
            Backing::Loaded(loaded) => Some(loaded.community_names.get(&community)?),
            Backing::Sharded(sharded) => sharded.community_name(community),
        }
    }

    /// The files that the indexer skipped or could read only in part.
    pub fn problems(&self) -> &BTreeMap<String, Problem> {
        &self.attributes.problems
    }

    /// How many edges surely use a node.
    pub(crate) fn use_count(&self, node: NodeId) -> u32 {
        match &self.backing {
            Backing::Loaded(loaded) => loaded.lookups().use_counts[node.index()],
            Backing::Sharded(sharded) => sharded.use_count(node),
        }
    }

    /// For each node, how many edges it has that are no guess.
    pub(crate) fn degrees(&self) -> Vec<u32> {
        let mut degrees = vec![0; self.node_count()];
        for (source, target, edge) in self.edges() {
            if edge.confidence != Confidence::Ambiguous {
                degrees[source.index()] += 1;
                degrees[target.index()] += 1;
            }
        }
        degrees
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

    /// Whether both have the same nodes and edges in the same order, whatever their communities.
    #[cfg(feature = "indexer")]
    pub(crate) fn says_the_same_as(&self, other: &Self) -> bool {
        fn nodes(graph: &Graph) -> impl Iterator<Item = (Node, &str)> {
            graph.nodes().map(|(_, node)| {
                let bare = Node {
                    file: None,
                    community: None,
                    ..node.clone()
                };
                (bare, graph.path(node.file))
            })
        }

        fn edges(graph: &Graph) -> impl Iterator<Item = impl PartialEq> {
            graph.edges().map(|(source, target, edge)| {
                let site = (graph.path(edge.file), edge.line);
                (source, target, graph.words(edge), edge.confidence, site)
            })
        }

        nodes(self).eq(nodes(other)) && edges(self).eq(edges(other))
    }

    pub(crate) fn sharded(&self) -> Option<&Sharded> {
        match &self.backing {
            Backing::Loaded(_) => None,
            Backing::Sharded(sharded) => Some(sharded),
        }
    }

    fn new(backing: Backing, attributes: Attributes) -> Self {
        Self {
            backing,
            attributes,
            derived: Mutex::default(),
        }
    }

    #[cfg(feature = "indexer")]
    pub(crate) fn of_shards(sharded: Sharded, is_code_only: bool) -> Self {
        let labels = EdgeLabel::OWN.iter();
        let shards = sharded.layers.iter();
        let attributes = Attributes {
            is_code_only,
            labels: labels
                .map(|&(relation, context)| (relation.into(), context.into()))
                .collect(),
            problems: shards
                .filter_map(|(path, summary)| {
                    summary
                        .problem
                        .clone()
                        .map(|problem| (path.into(), problem))
                })
                .collect(),
            ..Attributes::default()
        };
        Self::new(Backing::Sharded(sharded), attributes)
    }

    /// A graph that was read from `graph.json`, in a form that is quicker to read again.
    #[cfg(feature = "indexer")]
    pub(crate) fn to_cache(&self) -> Option<Vec<u8>> {
        match &self.backing {
            Backing::Loaded(loaded) => postcard::to_stdvec(&(loaded, &self.attributes)).ok(),
            Backing::Sharded(_) => None,
        }
    }

    #[cfg(feature = "indexer")]
    pub(crate) fn from_cache(bytes: &[u8]) -> Option<Self> {
        let (loaded, attributes): (Box<Loaded>, _) = postcard::from_bytes(bytes).ok()?;
        let mut ends = loaded
            .edges
            .links
            .iter()
            .map(|link| link.source.max(link.target));
        if ends.any(|end| end as usize >= loaded.nodes.len()) {
            return None;
        }
        Some(Self::new(Backing::Loaded(loaded), attributes))
    }
}

impl std::ops::Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        match &self.backing {
            Backing::Loaded(loaded) => &loaded.nodes[node.index()],
            Backing::Sharded(sharded) => sharded.node(node),
        }
    }
}
