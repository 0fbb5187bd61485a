//! The graph as a whole: its counts, its hubs and its communities. All but the counts read every node.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::edges::is_guess;
use crate::graph::{Confidence, Edge, Graph, Kind, NodeId, Relation};

/// How much a graph holds.
#[derive(Debug, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each field counts what it is named for")]
pub struct Stats {
    pub files: usize,
    pub nodes: usize,
    pub edges: usize,
    pub communities: usize,
    pub edges_by_confidence: BTreeMap<Confidence, usize>,
}

pub fn stats(graph: &Graph) -> Stats {
    let tally = graph.tally();
    let confidences = [
        Confidence::Extracted,
        Confidence::Inferred,
        Confidence::Ambiguous,
    ];
    Stats {
        files: tally.files,
        nodes: graph.node_count(),
        edges: graph.edge_count(),
        communities: tally.communities,
        edges_by_confidence: confidences.into_iter().zip(tally.edges).collect(),
    }
}

/// Product definitions with their number of edges to other product code, the most first.
pub fn hubs(graph: &Graph) -> Vec<(NodeId, u32)> {
    let has_product = graph
        .nodes()
        .any(|(_, node)| node.kind.is_code() && !node.is_test);
    let is_counted = |node: NodeId| !(has_product && graph[node].is_test);
    let mut degrees = FxHashMap::<NodeId, u32>::default();
    for (source, target, edge) in graph.edges() {
        if !is_guess(edge)
            && edge.relation != Relation::Documents
            && is_counted(source)
            && is_counted(target)
        {
            *degrees.entry(source).or_default() += 1;
            *degrees.entry(target).or_default() += 1;
        }
    }
    let mut hubs: Vec<_> = degrees.into_iter().collect();
    hubs.retain(|&(node, _)| {
        let kind = graph[node].kind;
        graph[node].file.is_some()
            && !matches!(kind, Kind::Constructor | Kind::Field)
            && (kind.is_code() || kind == Kind::Concept)
    });
    hubs.sort_unstable_by_key(|&(node, degree)| (Reverse(degree), node));
    hubs
}

/// The members of each community: product code first, and the most used first.
pub fn communities(graph: &Graph) -> BTreeMap<u32, Vec<NodeId>> {
    let mut communities = BTreeMap::<_, Vec<_>>::new();
    for (id, node) in graph.nodes() {
        if let Some(community) = node.community
            && node.kind != Kind::Rationale
        {
            communities.entry(community).or_default().push(id);
        }
    }
    let degrees = graph.degrees();
    for members in communities.values_mut() {
        members.sort_by_cached_key(|&id| {
            let node = &graph[id];
            (
                node.is_test,
                node.kind == Kind::File,
                Reverse(degrees[id.index()]),
                id,
            )
        });
    }
    communities
}

/// The product edges from one community to another.
pub struct Crossing {
    pub count: usize,
    /// The first of them.
    pub example: (NodeId, NodeId, Edge),
}

pub fn crossings(graph: &Graph) -> BTreeMap<(u32, u32), Crossing> {
    let community = |node: NodeId| {
        let node = &graph[node];
        if node.file.is_none() || node.is_test {
            None
        } else {
            node.community
        }
    };
    let mut crossings = BTreeMap::new();
    for (source, target, edge) in graph.edges() {
        if edge.is_use()
            && edge.relation != Relation::Imports
            && let (Some(from), Some(to)) = (community(source), community(target))
            && from != to
        {
            let example = (source, target, *edge);
            crossings
                .entry((from, to))
                .or_insert(Crossing { count: 0, example })
                .count += 1;
        }
    }
    crossings
}
