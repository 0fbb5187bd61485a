//! How one symbol leads to another. A chain of calls wins over any shorter way through files and types.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::answer::{Answer, Budget, Section, counted};
use crate::graph::{Confidence, Edge, Graph, NodeId, Relation};

/// Limits on a path.
#[derive(Debug, Clone, Copy)]
pub struct PathOptions {
    /// The most edges that it may have.
    pub max_hops: usize,
    /// Whether edges may be followed backwards.
    pub undirected: bool,
}

impl Default for PathOptions {
    fn default() -> Self {
        Self {
            max_hops: 8,
            undirected: false,
        }
    }
}

/// Which edges a search may take.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Reach {
    Calls,
    Forwards,
    AnyWay,
}

#[derive(Clone, Copy)]
struct Hop<'g> {
    to: NodeId,
    edge: &'g Edge,
    is_forward: bool,
}

fn cost(edge: &Edge, is_forward: bool, reach: Reach) -> Option<u32> {
    let is_sure = edge.confidence != Confidence::Ambiguous;
    match (edge.relation, is_forward) {
        // Calling a method may run any of its overrides.
        (Relation::Calls, true) | (Relation::Overrides, false) if is_sure => Some(2),
        (Relation::CallsIndirectly, true) => Some(3),
        _ if reach == Reach::Calls => None,
        (Relation::Calls, true) => Some(12),
        (Relation::Imports | Relation::Documents, true) => Some(30),
        (_, true) => Some(20),
        (Relation::Calls, false) if reach == Reach::AnyWay => Some(if is_sure { 10 } else { 30 }),
        _ => (reach == Reach::AnyWay).then_some(40),
    }
}

impl Graph {
    /// The best way from `source` to `target`. An ambiguous name stands for all of its definitions.
    pub fn shortest_path(
        &self,
        source: &str,
        target: &str,
        options: PathOptions,
        budget: Budget,
    ) -> Answer {
        match self
            .require(source, budget)
            .and_then(|sources| Ok((sources, self.require(target, budget)?)))
        {
            Ok((sources, targets)) => self.path_between(&sources, &targets, options, budget),
            Err(miss) => miss,
        }
    }

    pub(super) fn path_between(
        &self,
        sources: &[NodeId],
        targets: &[NodeId],
        options: PathOptions,
        budget: Budget,
    ) -> Answer {
        let attempts = [
            (sources, targets, Reach::Calls, ""),
            (
                targets,
                sources,
                Reach::Calls,
                "No calls lead that way; this is the way back.",
            ),
            (
                sources,
                targets,
                Reach::Forwards,
                "No chain of resolved calls was found; this path uses other edges.",
            ),
            (
                sources,
                targets,
                Reach::AnyWay,
                "No chain of resolved calls was found; this path ignores direction.",
            ),
        ];
        let mut allowed = attempts
            .into_iter()
            .filter(|attempt| options.undirected || attempt.2 != Reach::AnyWay);
        let found = allowed.find_map(|(from, to, reach, note)| {
            Some((self.cheapest(from, to, reach, options.max_hops)?, note))
        });
        let Some(((start, hops), note)) = found else {
            let (source, target) = (self.symbol(sources[0]), self.symbol(targets[0]));
            let title = format!(
                "No path of at most {} from {source} to {target}.",
                counted(options.max_hops, "hop")
            );
            let advice = if options.undirected {
                "Allow more hops."
            } else {
                "Allow more hops, or an undirected path."
            };
            return Answer::new([Section::new("path", title).with_note(advice)]).fit(budget);
        };
        let end = hops.last().map_or(start, |hop| hop.to);
        let title = format!(
            "{} to {} in {}:",
            self[start].qualified_name,
            self[end].qualified_name,
            counted(hops.len(), "hop")
        );
        let steps = [None].into_iter().chain(hops.into_iter().map(Some));
        let section = Section::new("path", title).listing(steps, budget, |hop| {
            let Some(Hop {
                to,
                edge,
                is_forward,
            }) = hop
            else {
                return self.row(start);
            };
            let mut row = self.row(to).related(match (edge.relation, is_forward) {
                (Relation::Overrides, false) => "--dispatches_to-->".into(),
                (Relation::Calls, true) => "--calls-->".into(),
                (_, true) => format!("--{}-->", self.words(edge).0),
                (_, false) => format!("<--{}--", self.words(edge).0),
            });
            row.confidence = Some(edge.confidence);
            let guess = if edge.confidence == Confidence::Ambiguous {
                ", by name alone (AMBIGUOUS)"
            } else {
                ""
            };
            match edge.relation {
                Relation::Overrides | Relation::Contains => row,
                _ => row.detailed(format!(
                    "at {}:{}{guess}",
                    self.shown_path(edge.file),
                    edge.line
                )),
            }
        });
        Answer::new([section.with_note(note)]).fit(budget)
    }

    /// Dijkstra's search, in which a node is entered again only with fewer hops, so the limit loses no path.
    fn cheapest(
        &self,
        sources: &[NodeId],
        targets: &[NodeId],
        reach: Reach,
        max_hops: usize,
    ) -> Option<(NodeId, Vec<Hop<'_>>)> {
        let targets: FxHashSet<_> = targets.iter().copied().collect();
        // Each entry is a node and the entry that it was reached from.
        let mut trail: Vec<(NodeId, Option<(usize, Hop<'_>)>)> =
            sources.iter().map(|&source| (source, None)).collect();
        let mut pending: BinaryHeap<_> = (0..trail.len())
            .map(|entry| Reverse((0, 0, entry)))
            .collect();
        let mut fewest_hops = FxHashMap::default();
        while let Some(Reverse((spent, hops, mut entry))) = pending.pop() {
            let node = trail[entry].0;
            if targets.contains(&node) {
                let mut path = Vec::new();
                while let Some((earlier, hop)) = trail[entry].1 {
                    path.push(hop);
                    entry = earlier;
                }
                path.reverse();
                return Some((trail[entry].0, path));
            }
            // Sharing an outside package is no connection.
            if hops == max_hops
                || hops > 0 && self[node].file.is_none()
                || fewest_hops.get(&node).is_some_and(|&fewest| fewest <= hops)
            {
                continue;
            }
            fewest_hops.insert(node, hops);
            let forward = self.outgoing(node).map(|(to, edge)| Hop {
                to,
                edge,
                is_forward: true,
            });
            for hop in forward.chain(self.incoming(node).map(|(to, edge)| Hop {
                to,
                edge,
                is_forward: false,
            })) {
                if let Some(cost) = cost(hop.edge, hop.is_forward, reach) {
                    pending.push(Reverse((
                        spent + cost + 4 * u32::from(self[hop.to].is_test),
                        hops + 1,
                        trail.len(),
                    )));
                    trail.push((hop.to, Some((entry, hop))));
                }
            }
        }
        None
    }
}
