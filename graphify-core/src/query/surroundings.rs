//! What is near the hits of a search, for a caller who asks for a depth or for certain edges.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::edges::{edges_of, group};
use super::hit::{Traversal, Walk};
use crate::graph::{Direction, Edge, Graph, NodeId, Relation};

const MAX_DEPTH: usize = 6;
/// How many of the hits the walk starts from.
const STARTS: usize = 3;

/// Whether the walk may take an edge.
pub fn admits(graph: &Graph, walk: &Walk, edge: &Edge) -> bool {
    let (relation, context) = graph.words(edge);
    let is_named = |wanted: &String| wanted == context || relation.starts_with(wanted.as_str());
    walk.contexts.is_empty() || walk.contexts.iter().any(is_named)
}

/// At most `limit` nodes around the best hits, in the order of the walk.
pub fn surroundings(graph: &Graph, hits: &[NodeId], walk: &Walk, limit: usize) -> Vec<NodeId> {
    let depth = walk
        .depth
        .unwrap_or(usize::from(!walk.contexts.is_empty()))
        .min(MAX_DEPTH);
    let mut pending: VecDeque<_> = hits.iter().take(STARTS).map(|&hit| (hit, 0)).collect();
    let mut seen: FxHashSet<_> = hits.iter().copied().collect();
    let mut around = Vec::new();
    while around.len() < limit
        && let Some((node, distance)) = pending.pop_front()
    {
        if distance > 0 {
            around.push(node);
        }
        if distance == depth {
            continue;
        }
        let mut edges = edges_of(graph, &[node], Direction::Incoming);
        edges.extend(edges_of(graph, &[node], Direction::Outgoing));
        edges.retain(|(other, edge)| {
            let is_sure = edge.is_use() || edge.relation == Relation::Contains;
            is_sure && admits(graph, walk, edge) && graph[*other].file.is_some()
        });
        let mut next = group(graph, edges);
        next.retain(|next| seen.insert(next.node));
        let next = next.into_iter().map(|next| (next.node, distance + 1));
        match walk.mode {
            Traversal::Bfs => pending.extend(next),
            Traversal::Dfs => next.rev().for_each(|next| pending.push_front(next)),
        }
    }
    around
}
