//! Follows edges, and groups them by the node that they lead to.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashSet;

use crate::graph::{Confidence, Direction, Edge, Graph, Kind, NodeId, Relation};
use crate::text::files::is_auxiliary;

/// A node one edge away, such as a caller, and the edges that lead to it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Neighbour<'g> {
    /// The node at the other end.
    pub node: NodeId,
    /// One edge for each site, in the order of the lines. There is at least one.
    pub edges: Vec<Edge>,
    file: &'g str,
}

impl<'g> Neighbour<'g> {
    /// The file of the first site. For a call, that is the caller's file.
    pub fn file(&self) -> &'g str {
        self.file
    }

    /// The line of the first site.
    pub fn line(&self) -> u32 {
        self.edges[0].line
    }

    /// How sure the surest of its edges is.
    pub fn confidence(&self) -> Confidence {
        let confidences = self.edges.iter().map(|edge| edge.confidence);
        confidences.min().unwrap_or_default()
    }
}

impl AsRef<[NodeId]> for NodeId {
    fn as_ref(&self) -> &[NodeId] {
        std::slice::from_ref(self)
    }
}

/// The edges of some nodes in one direction, each with the node at its other end.
pub fn edges_of(graph: &Graph, nodes: &[NodeId], direction: Direction) -> Vec<(NodeId, Edge)> {
    let mut edges = Vec::new();
    let copy = |(other, edge): (NodeId, &Edge)| (other, *edge);
    for &node in nodes {
        match direction {
            Direction::Incoming => edges.extend(graph.incoming(node).map(copy)),
            Direction::Outgoing => edges.extend(graph.outgoing(node).map(copy)),
        }
    }
    edges
}

/// One entry for each node: product code first, then in the order of the source.
pub fn group(graph: &Graph, edges: impl IntoIterator<Item = (NodeId, Edge)>) -> Vec<Neighbour<'_>> {
    let mut by_node: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (node, edge) in edges {
        by_node.entry(node).or_default().push(edge);
    }
    let mut neighbours = Vec::with_capacity(by_node.len());
    for (node, mut edges) in by_node {
        if graph[node].kind != Kind::Rationale {
            edges.sort_by_key(|edge| edge.line);
            let file = graph.path(edges[0].file);
            neighbours.push(Neighbour { node, edges, file });
        }
    }
    neighbours.sort_by_cached_key(|neighbour| {
        let node = &graph[neighbour.node];
        let is_product = node.file.is_some() && !is_auxiliary(graph.path(node.file));
        (node.is_test, !is_product)
    });
    neighbours
}

/// The neighbours of `nodes` by the edges that `is_wanted` accepts.
pub fn neighbours<'g>(
    graph: &'g Graph,
    nodes: &[NodeId],
    direction: Direction,
    is_wanted: impl Fn(&Edge) -> bool,
) -> Vec<Neighbour<'g>> {
    let edges = edges_of(graph, nodes, direction).into_iter();
    group(graph, edges.filter(|(_, edge)| is_wanted(edge)))
}

/// A node that a chain of edges leads to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reached {
    /// The node.
    pub node: NodeId,
    /// The node before it in the chain.
    pub via: NodeId,
}

/// Everything that edges of one relation lead to from `starts`, nearest first.
pub fn closure(
    graph: &Graph,
    starts: &[NodeId],
    relation: Relation,
    direction: Direction,
) -> Vec<Reached> {
    let mut seen: FxHashSet<_> = starts.iter().copied().collect();
    let mut pending: VecDeque<_> = starts.iter().copied().collect();
    let mut reached = Vec::new();
    while let Some(via) = pending.pop_front() {
        for next in neighbours(graph, &[via], direction, |edge| edge.relation == relation) {
            if seen.insert(next.node) {
                reached.push(Reached {
                    node: next.node,
                    via,
                });
                pending.push_back(next.node);
            }
        }
    }
    reached
}

/// `nodes`, and everything that is defined inside them.
pub fn with_members(graph: &Graph, nodes: &[NodeId]) -> Vec<NodeId> {
    let members = closure(graph, nodes, Relation::Contains, Direction::Outgoing);
    let members = members.into_iter().map(|member| member.node);
    nodes.iter().copied().chain(members).collect()
}

/// What a node is defined in.
pub fn owner(graph: &Graph, node: NodeId) -> Option<NodeId> {
    let mut incoming = graph.incoming(node);
    let (owner, _) = incoming.find(|(_, edge)| edge.relation == Relation::Contains)?;
    Some(owner)
}

pub fn is_call(edge: &Edge) -> bool {
    matches!(edge.relation, Relation::Calls | Relation::CallsIndirectly)
}

/// Whether an edge was matched by name alone.
pub fn is_guess(edge: &Edge) -> bool {
    edge.confidence == Confidence::Ambiguous
}
