//! One file's share of a graph, as it is stored: its nodes, and the edges whose site is in it.
//!
//! A shard names the nodes of other files by [`NodeKey`] alone. So it stays right, byte for byte, while
//! they move within their files and while other files come and go.

#![cfg_attr(not(feature = "indexer"), allow(dead_code))]

use std::io;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::edge::{Confidence, Edge, EdgeLabel, Relation};
use super::node::{FileId, Node};
use super::problem::Problem;
use crate::freshness::{Content, Digest};
use crate::segments::{self, Record, spread};
use crate::words::fold;

/// The path of the shard that holds the packages from outside the project. It sorts after every file.
pub const OUTSIDE: &str = "\u{10ffff}";
/// Nodes that are unpacked at once, by all cores.
const BATCH_NODES: usize = 30_000;

/// A node's lasting identity, which [`Node::id`] spells out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NodeKey(#[serde(with = "postcard::fixint::le")] pub u64);

impl NodeKey {
    pub fn to_id(self) -> Box<str> {
        hex::encode(self.0.to_be_bytes()).into()
    }

    pub fn from_id(id: &str) -> Option<Self> {
        let mut bytes = [0; 8];
        hex::decode_to_slice(id, &mut bytes).ok()?;
        Some(Self(u64::from_be_bytes(bytes)))
    }
}

/// What the inverted index lists shards by. Each comment says what the number beside a shard is.
#[derive(Clone, Copy)]
pub enum Term<'a> {
    /// The node's place in the shard.
    Node(NodeKey),
    /// The place of a node of this name.
    Name(&'a str),
    /// How many of the shard's edges surely use the node.
    EdgesTo(NodeKey),
    /// Nothing. The node is another file's, and the shard has edges from it.
    EdgesFrom(NodeKey),
    /// How many calls of this name the shard could not resolve.
    Unresolved(u64),
    /// The place in [`ShardEdges::lent_docs`] of documentation for the node.
    LentDoc(NodeKey),
    /// The place of the node that the community is named after.
    Hub(u32),
    /// Nothing. The shard has members of the community.
    Community(u32),
}

impl Term<'_> {
    pub fn key(self) -> u64 {
        let (kind, bits): (u64, u64) = match self {
            Self::Node(node) => (1, node.0),
            Self::Name(name) => (
                2,
                fold(name)
                    .bytes()
                    .fold(0, |hash, byte| spread(hash + u64::from(byte)) >> 1),
            ),
            Self::EdgesTo(node) => (3, node.0),
            Self::EdgesFrom(node) => (4, node.0),
            Self::Unresolved(name) => (5, name),
            Self::LentDoc(node) => (6, node.0),
            Self::Hub(community) => (7, community.into()),
            Self::Community(community) => (8, community.into()),
        };
        spread(spread(bits) ^ kind)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Shard {
    pub path: Box<str>,
    /// What was read of the file. `None` for [`OUTSIDE`].
    pub content: Option<Content>,
    pub problem: Option<Problem>,
    pub nodes: Vec<ShardNode>,
    pub edges: ShardEdges,
    /// The hashed name of each call whose callee could not be worked out.
    pub unresolved: Vec<u64>,
}

/// A shard while it waits to be written, in a tenth of the memory.
pub struct PackedShard {
    pub path: Box<str>,
    /// A hash of all that it says. Taken before communities are given out, it tells whether it must be written.
    pub fingerprint: Digest,
    pub node_count: usize,
    bytes: Vec<u8>,
}

impl PackedShard {
    pub fn unpack(&self) -> Shard {
        segments::unpack(&self.bytes).expect("it was packed by this process")
    }
}

/// Runs of shards that are small enough to unpack at once.
pub fn batches(mut shards: &[PackedShard]) -> impl Iterator<Item = &[PackedShard]> {
    std::iter::from_fn(move || {
        let mut node_count = 0;
        let has_room = |shard: &&PackedShard| {
            let before = node_count;
            node_count += shard.node_count;
            before < BATCH_NODES
        };
        let length = shards.iter().take_while(has_room).count();
        shards.split_off(..length).filter(|batch| !batch.is_empty())
    })
}

#[derive(Serialize, Deserialize)]
pub struct ShardNode {
    pub key: NodeKey,
    /// What a call of it would be listed as in [`Shard::unresolved`].
    pub called_as: Option<NodeKey>,
    /// Whether its community is named after it.
    pub is_hub: bool,
    /// Its id, file and count of unresolved calls are filled in when it is read.
    pub node: Node,
}

#[derive(Default, Serialize, Deserialize)]
pub struct ShardEdges {
    /// The nodes of other files that its edges end at. One that no file has takes its edges with it.
    pub foreign: Vec<NodeKey>,
    pub links: Vec<ShardLink>,
    /// The documentation of this file's prototypes, for their definitions.
    pub lent_docs: Vec<LentDoc>,
}

/// An end counts through the shard's own nodes, and then on through [`ShardEdges::foreign`].
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ShardLink {
    pub source: u32,
    pub target: u32,
    pub label: EdgeLabel,
    pub confidence: Confidence,
    pub line: u32,
}

impl ShardLink {
    pub fn edge(&self, file: Option<FileId>) -> Edge {
        static RELATIONS: LazyLock<Vec<Relation>> = LazyLock::new(|| {
            let labels = EdgeLabel::OWN.iter();
            labels
                .map(|(relation, context)| Relation::of(relation, context))
                .collect()
        });
        Edge {
            relation: RELATIONS[usize::from(self.label.0)],
            label: self.label,
            confidence: self.confidence,
            file,
            line: self.line,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct LentDoc {
    pub definition: NodeKey,
    pub doc: Box<str>,
    pub keywords: Box<str>,
}

/// What is known of a shard without reading it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Summary {
    pub content: Option<Content>,
    pub problem: Option<Problem>,
    pub node_count: u32,
    pub link_count: u32,
    /// See [`PackedShard::fingerprint`].
    pub fingerprint: Digest,
}

impl Shard {
    /// The key of the node at one end of a link.
    pub fn key(&self, end: u32) -> NodeKey {
        match self.nodes.get(end as usize) {
            Some(own) => own.key,
            None => self.edges.foreign[end as usize - self.nodes.len()],
        }
    }

    pub fn pack(self) -> PackedShard {
        let encoded = segments::encode(&self);
        PackedShard {
            fingerprint: Digest::of(&encoded),
            node_count: self.nodes.len(),
            bytes: segments::compress(&encoded),
            path: self.path,
        }
    }

    /// The bytes are the length of the nodes, the nodes and the edges, so that either can be decoded alone.
    pub fn into_record(self, fingerprint: Digest) -> Record<Summary> {
        let nodes = segments::pack(&self.nodes);
        let length = (nodes.len() as u32).to_le_bytes();
        Record {
            bytes: [&length[..], &nodes, &segments::pack(&self.edges)].concat(),
            postings: self.postings(),
            summary: Some(Summary {
                node_count: self.nodes.len() as u32,
                link_count: self.edges.links.len() as u32,
                content: self.content,
                problem: self.problem,
                fingerprint,
            }),
            path: self.path,
        }
    }

    fn postings(&self) -> Vec<(u64, u32)> {
        let mut postings = Vec::new();
        let mut counts = FxHashMap::<u64, u32>::default();
        let mut count = |term: Term<'_>, more| *counts.entry(term.key()).or_default() += more;
        for (own, place) in self.nodes.iter().zip(0..) {
            postings.push((Term::Node(own.key).key(), place));
            postings.push((Term::Name(own.node.name()).key(), place));
            if let Some(community) = own.node.community {
                count(Term::Community(community), 0);
                if own.is_hub {
                    postings.push((Term::Hub(community).key(), place));
                }
            }
        }
        let is_foreign = |end: u32| end as usize >= self.nodes.len();
        for link in &self.edges.links {
            let is_use = link.edge(None).is_use();
            // A node's own shard is always searched for its edges.
            if is_use || is_foreign(link.target) {
                count(Term::EdgesTo(self.key(link.target)), is_use.into());
            }
            if is_foreign(link.source) {
                count(Term::EdgesFrom(self.key(link.source)), 0);
            }
        }
        for &name in &self.unresolved {
            count(Term::Unresolved(name), 1);
        }
        for (lent, place) in self.edges.lent_docs.iter().zip(0..) {
            postings.push((Term::LentDoc(lent.definition).key(), place));
        }
        postings.extend(counts);
        postings
    }
}

/// A record's nodes, and its edges.
fn halves(record: &[u8]) -> io::Result<(&[u8], &[u8])> {
    let (length, rest) = record.split_first_chunk().ok_or_else(segments::damaged)?;
    let halves = rest.split_at_checked(u32::from_le_bytes(*length) as usize);
    halves.ok_or_else(segments::damaged)
}

pub fn decode_nodes(record: &[u8]) -> io::Result<Vec<ShardNode>> {
    segments::unpack(halves(record)?.0)
}

pub fn decode_edges(record: &[u8]) -> io::Result<ShardEdges> {
    segments::unpack(halves(record)?.1)
}
