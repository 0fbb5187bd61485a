//! The answer to a search: its hits, what is around them, and the edges among those.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::answer::{Answer, Budget, Row, Section};
use super::phrasing::{MAX_LOOKUPS, words_of};
use crate::graph::{Confidence, Edge, Graph, Kind, NodeId, Relation};

pub(super) const MAX_HITS: usize = 8;
/// Hits below this share of the best score are left out.
const RELEVANT: f32 = 0.35;

/// The order in which the surroundings of search hits are listed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Traversal {
    /// Nearest first.
    #[default]
    Bfs,
    /// Each chain to its end.
    Dfs,
}

/// How far to look around the hits of a search.
#[derive(Debug, Clone, Default)]
pub struct Walk {
    /// The order.
    pub mode: Traversal,
    /// How many edges away. Unset, only the closest few neighbours are shown.
    pub depth: Option<usize>,
    /// If not empty, only edges with one of these contexts or relations are followed.
    pub contexts: Vec<String>,
    /// Whether tests, documents and examples rank as high as product code.
    pub ranks_all_alike: bool,
}

/// The rows of an answer so far.
#[derive(Default)]
struct Shown<'g> {
    nodes: FxHashSet<NodeId>,
    /// How many of them have each name.
    namesakes: FxHashMap<&'g str, usize>,
}

impl Graph {
    pub(super) fn hits(&self, question: &str, walk: &Walk) -> Vec<NodeId> {
        let hits = self.ranked(question, MAX_HITS, walk.ranks_all_alike);
        hits.iter()
            .filter(|hit| hit.1 >= RELEVANT * hits[0].1)
            .map(|&(node, _)| node)
            .collect()
    }

    pub(super) fn matches(&self, question: &str, walk: &Walk, budget: Budget) -> Answer {
        let named = words_of(question)
            .into_iter()
            .filter(|word| word.is_code)
            .take(MAX_LOOKUPS)
            .flat_map(|word| self.resolve(&word.text).into_iter().take(2));
        let mut seen = FxHashSet::default();
        let hits: Vec<_> = named
            .chain(self.hits(question, walk))
            .filter(|&node| seen.insert(node))
            .take(MAX_HITS)
            .collect();
        if hits.is_empty() {
            return self
                .require(question, budget)
                .err()
                .unwrap_or_else(|| self.describe(question, budget));
        }
        let around = self.surroundings(&hits, walk, budget);
        // One list, so that a cut takes the least important rows whatever they are.
        let all: Vec<_> = hits.iter().chain(&around).copied().collect();
        let mut above = Shown::default();
        let row = |position: usize| {
            let row = if position < hits.len() {
                self.summary_row(all[position])
            } else {
                self.row(all[position]).related("nearby:")
            };
            let row = self.with_edges(row, all[position], &above, walk);
            above.nodes.insert(all[position]);
            *above
                .namesakes
                .entry(self[all[position]].name())
                .or_default() += 1;
            row
        };
        Answer::new([Section::new("matches", "Best matches first:").listing(
            0..all.len(),
            budget,
            row,
        )])
        .fit(budget)
    }

    fn admits(&self, walk: &Walk, edge: &Edge) -> bool {
        let (relation, context) = self.words(edge);
        walk.contexts.is_empty()
            || walk
                .contexts
                .iter()
                .any(|wanted| wanted == context || relation.starts_with(wanted.as_str()))
    }

    /// What is near the best hits.
    fn surroundings(&self, hits: &[NodeId], walk: &Walk, budget: Budget) -> Vec<NodeId> {
        let is_asked = walk.depth.is_some() || !walk.contexts.is_empty();
        let (depth, per_node) = if is_asked {
            (walk.depth.unwrap_or(1).min(6), usize::MAX)
        } else {
            (1, 2)
        };
        let mut pending: VecDeque<_> = hits.iter().take(3).map(|&hit| (hit, 0)).collect();
        let (mut seen, mut around): (FxHashSet<_>, _) =
            (hits.iter().copied().collect(), Vec::new());
        while let Some((node, distance)) = pending
            .pop_front()
            .filter(|_| around.len() <= budget.rows())
        {
            around.extend((distance > 0).then_some(node));
            let is_followed = |edge: &Edge| {
                self.admits(walk, edge)
                    && (is_asked || edge.relation == Relation::Calls)
                    && (edge.is_use() || is_asked && edge.relation == Relation::Contains)
            };
            let edges = self
                .incoming(node)
                .chain(self.outgoing(node))
                .filter(|(_, edge)| distance < depth && is_followed(edge));
            let next = self.gather(edges.filter(|(other, _)| {
                self[*other].file.is_some()
                    && (is_asked || !self[*other].is_test && self[*other].kind != Kind::Constructor)
            }));
            let next: Vec<_> = next
                .into_iter()
                .filter(|next| seen.insert(next.node))
                .take(per_node)
                .map(|next| (next.node, distance + 1))
                .collect();
            match walk.mode {
                Traversal::Bfs => pending.extend(next),
                Traversal::Dfs => next
                    .into_iter()
                    .rev()
                    .for_each(|next| pending.push_front(next)),
            }
        }
        around
    }

    /// Adds, for each row above and each direction, the most telling edge.
    fn with_edges(&self, mut row: Row, node: NodeId, above: &Shown<'_>, walk: &Walk) -> Row {
        let edges = self
            .outgoing(node)
            .map(|edge| (true, edge))
            .chain(self.incoming(node).map(|edge| (false, edge)));
        let mut edges: Vec<_> = edges
            .filter(|(_, (other, edge))| above.nodes.contains(other) && self.admits(walk, edge))
            .collect();
        edges.sort_by_key(|&(is_outgoing, (other, edge))| {
            (other, is_outgoing, edge.relation, edge.confidence)
        });
        edges.dedup_by_key(|&mut (is_outgoing, (other, _))| (other, is_outgoing));
        for (is_outgoing, (other, edge)) in edges {
            let word = self.verb(edge);
            let guess = if edge.confidence == Confidence::Ambiguous {
                "?"
            } else {
                ""
            };
            let arrow = if is_outgoing {
                format!("--{word}{guess}-->")
            } else {
                format!("<--{word}{guess}--")
            };
            let is_unique = above.namesakes[self[other].name()] == 1;
            row.edges.push(format!(
                "{arrow} {}",
                if is_unique {
                    self[other].name()
                } else {
                    &self[other].qualified_name
                }
            ));
        }
        row
    }
}
