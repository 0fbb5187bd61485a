//! The chain of calls between two things that are described in words.
//!
//! Each description is searched for. Then each of the best matches of the target is traced back through its callers,
//! and of the pairs that calls join, the one whose two ends rank best is taken.

use rustc_hash::FxHashSet;

use super::codebase::Codebase;
use super::edges::{is_call, is_guess};
use super::hit::Walk;
use super::names::resolve;
use super::path::{Path, PathKind, PathOptions, cheapest};
use super::search::search;
use crate::graph::{Graph, NodeId, Relation};

/// How many matches may stand for the start. It is usually described more loosely, as in "a request".
const SOURCES: usize = 60;
const TARGETS: usize = 8;
/// How many places down the start's ranking weigh as much as one down the target's.
const TARGET_WEIGHT: usize = 6;

/// The path, and the other matches of the target.
pub fn path_in_words(codebase: Codebase<'_>, from: &str, to: &str) -> Option<(Path, Vec<NodeId>)> {
    let graph = codebase.graph;
    let max_hops = PathOptions::default().max_hops;
    let sources = matches(codebase, from, SOURCES);
    let mut targets = matches(codebase, to, TARGETS);
    let mut pairs = Vec::new();
    for (target_rank, &target) in targets.iter().enumerate() {
        let callers = transitive_callers(graph, target, max_hops);
        let source_rank = sources
            .iter()
            .position(|source| *source != target && callers.contains(source));
        pairs.extend(
            source_rank.map(|rank| (rank + TARGET_WEIGHT * target_rank, sources[rank], target)),
        );
    }
    let (_, source, target) = pairs.into_iter().min()?;
    let path = cheapest(graph, &[source], &[target], PathKind::Calls, max_hops)?;
    targets.retain(|&node| node != source && path.hops.iter().all(|hop| hop.to != node));
    Some((path, targets))
}

/// The product's functions and routes that a name or some words mean.
fn matches(codebase: Codebase<'_>, words: &str, limit: usize) -> Vec<NodeId> {
    let graph = codebase.graph;
    let runs = |&node: &NodeId| {
        graph.outgoing(node).any(|(_, edge)| is_call(edge)) || graph[node].kind.is_callable()
    };
    let mut nodes = resolve(graph, words);
    nodes.retain(runs);
    if nodes.is_empty() {
        let found = search(
            codebase,
            &format!("where is {words}"),
            &Walk::default(),
            2 * limit,
        );
        nodes.extend(
            found
                .unwrap_or_default()
                .hits
                .into_iter()
                .filter_map(|hit| hit.node),
        );
        nodes.retain(|node| runs(node) && !graph[*node].is_test);
    }
    nodes.truncate(limit);
    nodes
}

fn transitive_callers(graph: &Graph, target: NodeId, max_hops: usize) -> FxHashSet<NodeId> {
    let mut seen = FxHashSet::from_iter([target]);
    let mut frontier = vec![target];
    for _ in 0..max_hops {
        for node in std::mem::take(&mut frontier) {
            let callers = graph.incoming(node).filter(|(_, edge)| is_call(edge));
            let bases = graph
                .outgoing(node)
                .filter(|(_, edge)| edge.relation == Relation::Overrides);
            for (earlier, edge) in callers.chain(bases) {
                if !is_guess(edge) && seen.insert(earlier) {
                    frontier.push(earlier);
                }
            }
        }
    }
    seen
}
