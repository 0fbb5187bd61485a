//! A graph of the embedded indexer's, which is decoded shard by shard as questions touch it.
//!
//! A shard's position in the order of the paths is its [`FileId`], and nodes are numbered through the shards
//! in that order. So the numbers depend on the files alone, and not on the updates that led to them.

#![cfg_attr(not(feature = "indexer"), allow(dead_code))]

use std::io;
use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;
use smallvec::SmallVec;

use super::edge::Direction;
use super::edge_list::{EdgeList, Link};
use super::node::{FileId, Kind, Node, NodeId};
use super::shard::{self, NodeKey, OUTSIDE, ShardEdges, ShardNode, Summary, Term};
use super::tally::Tally;
use crate::segments::Layers;

type KeyedNode = (NodeKey, Node);

pub struct Sharded {
    pub layers: Layers<Summary>,
    /// The number of each shard's first node, and then the count of all.
    starts: Vec<u32>,
    nodes: Vec<OnceLock<Box<[KeyedNode]>>>,
    edges: Vec<OnceLock<Box<EdgeList>>>,
    /// One for each number that a community has had.
    community_names: Vec<OnceLock<Option<Box<str>>>>,
}

/// A store is checked before it is answered from, so this fails only if the disk does.
fn readable<T>(read: io::Result<T>) -> T {
    read.unwrap_or_else(|error| {
        panic!("the graph's store cannot be read ({error}); the next question builds it again")
    })
}

impl Sharded {
    pub fn new(layers: Layers<Summary>, community_count: u32) -> Self {
        let mut starts = Vec::with_capacity(layers.len() + 1);
        let mut total = 0;
        for (_, summary) in layers.iter() {
            starts.push(total);
            total += summary.node_count;
        }
        starts.push(total);
        Self {
            starts,
            nodes: (0..layers.len()).map(|_| OnceLock::new()).collect(),
            edges: (0..layers.len()).map(|_| OnceLock::new()).collect(),
            community_names: (0..community_count).map(|_| OnceLock::new()).collect(),
            layers,
        }
    }

    /// One more than the highest number that a community has had.
    pub fn community_count(&self) -> u32 {
        self.community_names.len() as u32
    }

    pub fn node_count(&self) -> usize {
        self.starts[self.layers.len()] as usize
    }

    pub fn path(&self, shard: usize) -> Option<&str> {
        let (path, _) = self.layers.get(shard)?;
        if path == OUTSIDE { None } else { Some(path) }
    }

    pub fn node_range(&self, shard: usize) -> Range<usize> {
        self.starts[shard] as usize..self.starts[shard + 1] as usize
    }

    fn shard_of(&self, node: NodeId) -> usize {
        let is_earlier = |&start: &u32| start as usize <= node.index();
        self.starts.partition_point(is_earlier) - 1
    }

    fn keyed(&self, node: NodeId) -> &KeyedNode {
        let shard = self.shard_of(node);
        &self.nodes_of(shard)[node.index() - self.starts[shard] as usize]
    }

    pub fn node(&self, node: NodeId) -> &Node {
        &self.keyed(node).1
    }

    /// The shards that have a term, each with its number for it, in the order of the paths.
    fn postings(&self, term: Term<'_>) -> SmallVec<[(usize, u32); 4]> {
        let mut found = SmallVec::new();
        let visit = |shard, value| found.push((shard, value));
        readable(self.layers.for_each_posting(term.key(), visit));
        found.sort_unstable();
        found
    }

    fn sum(&self, term: Term<'_>) -> u32 {
        let mut sum = 0;
        let visit = |_, count| sum += count;
        readable(self.layers.for_each_posting(term.key(), visit));
        sum
    }

    /// The nodes that a term lists.
    pub fn find(&self, term: Term<'_>) -> impl Iterator<Item = NodeId> {
        let node =
            |(shard, place): (usize, u32)| NodeId::new((self.starts[shard] + place) as usize);
        self.postings(term).into_iter().map(node)
    }

    pub fn use_count(&self, node: NodeId) -> u32 {
        self.sum(Term::EdgesTo(self.keyed(node).0))
    }

    /// A shard's nodes as they are stored.
    pub fn stored_nodes(&self, shard: usize) -> Vec<ShardNode> {
        readable(shard::decode_nodes(&readable(self.layers.read(shard))))
    }

    fn stored_edges(&self, shard: usize) -> ShardEdges {
        readable(shard::decode_edges(&readable(self.layers.read(shard))))
    }

    pub fn nodes_of(&self, shard: usize) -> &[KeyedNode] {
        self.nodes[shard].get_or_init(|| {
            let file = self.path(shard).map(|_| FileId(shard as u32));
            let mut lenders = rustc_hash::FxHashMap::default();
            let complete = |stored: ShardNode| {
                let mut node = stored.node;
                node.id = stored.key.to_id();
                node.file = file;
                if let Some(name) = stored.called_as {
                    node.unresolved_calls = self.sum(Term::Unresolved(name.0));
                }
                if node.doc.is_empty()
                    && let Some(&(lender, place)) = self.postings(Term::LentDoc(stored.key)).first()
                {
                    let lent = lenders.entry(lender);
                    let lent = lent.or_insert_with(|| self.stored_edges(lender).lent_docs);
                    node.doc = lent[place as usize].doc.clone();
                    node.keywords = lent[place as usize].keywords.clone();
                }
                (stored.key, node)
            };
            self.stored_nodes(shard).into_iter().map(complete).collect()
        })
    }

    pub fn edges_of(&self, shard: usize) -> &EdgeList {
        self.edges[shard].get_or_init(|| Box::new(EdgeList::new(self.read_links(shard))))
    }

    fn read_links(&self, shard: usize) -> Vec<Link> {
        let stored = self.stored_edges(shard);
        let own = self.node_range(shard).map(|index| Some(index as u32));
        let find = |&key| Some(self.find(Term::Node(key)).next()?.index() as u32);
        let ends: Vec<_> = own.chain(stored.foreign.iter().map(find)).collect();
        let links = stored.links.iter().filter_map(|link| {
            Some(Link {
                source: ends[link.source as usize]?,
                target: ends[link.target as usize]?,
                edge: link.edge(Some(FileId(shard as u32))),
            })
        });
        links.collect()
    }

    /// It decodes no node, and keeps no edge.
    pub fn tally(&self) -> Tally {
        let count_edges = |shard: usize| match self.edges[shard].get() {
            Some(list) => Tally::count_edges(&list.links),
            None => Tally::count_edges(&self.read_links(shard)),
        };
        let add = |a: [usize; 3], b: [usize; 3]| std::array::from_fn(|kind| a[kind] + b[kind]);
        let shards = 0..self.layers.len();
        let is_file =
            |&shard: &usize| self.path(shard).is_some() && !self.node_range(shard).is_empty();
        let has_members = |&community: &u32| !self.postings(Term::Community(community)).is_empty();
        Tally {
            files: shards.clone().filter(is_file).count(),
            communities: (0..self.community_count()).filter(has_members).count(),
            edges: shards
                .into_par_iter()
                .map(count_edges)
                .reduce(Default::default, add),
        }
    }

    /// The shards that may have edges at a node, the last first.
    pub fn shards_at(&self, node: NodeId, direction: Direction) -> SmallVec<[usize; 4]> {
        let key = self.keyed(node).0;
        let term = match direction {
            Direction::Outgoing => Term::EdgesFrom(key),
            Direction::Incoming => Term::EdgesTo(key),
        };
        let mut shards: SmallVec<_> = self.postings(term).iter().map(|found| found.0).collect();
        if let Err(position) = shards.binary_search(&self.shard_of(node)) {
            shards.insert(position, self.shard_of(node));
        }
        shards.reverse();
        shards
    }

    /// A community is named after its best connected member and that member's folder.
    pub fn community_name(&self, community: u32) -> Option<&str> {
        let name = self
            .community_names
            .get(community as usize)?
            .get_or_init(|| {
                let hub = self.find(Term::Hub(community)).next();
                let hub = hub.or_else(|| self.most_used_member(community))?;
                let name = &self.node(hub).qualified_name;
                let mut folders = self.path(self.shard_of(hub))?.rsplit('/').skip(1);
                let is_telling =
                    |folder: &&str| !matches!(*folder, "src" | "lib" | "internal" | "include");
                Some(match folders.find(is_telling) {
                    Some(folder) => format!("{folder}: {name}").into(),
                    None => name.clone(),
                })
            });
        name.as_deref()
    }

    /// For a community that an update began, or whose hub an update removed.
    fn most_used_member(&self, community: u32) -> Option<NodeId> {
        let shards = self.postings(Term::Community(community)).into_iter();
        let nodes = shards.flat_map(|(shard, _)| self.node_range(shard));
        nodes
            .map(NodeId::new)
            .filter(|&node| self.node(node).community == Some(community))
            .rev()
            .max_by_key(|&node| prominence(self.node(node), self.use_count(node)))
    }
}

/// How well a node would name its community. More is better, and the fields are compared in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Prominence {
    pub is_product: bool,
    is_telling: bool,
    pub edge_count: u32,
}

pub fn prominence(node: &Node, edge_count: u32) -> Prominence {
    Prominence {
        is_product: !node.is_test,
        is_telling: !matches!(node.kind, Kind::File | Kind::Type),
        edge_count,
    }
}
