//! The graph as a whole: its hubs, its communities and its counts.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::answer::{Answer, Budget, Section, counted};
use super::search::is_aside;
use crate::graph::{Confidence, Graph, Kind, NodeId, Relation};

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

impl std::fmt::Display for Stats {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "Files: {}\nNodes: {}\nEdges: {}\nCommunities: {}",
            self.files, self.nodes, self.edges, self.communities
        )?;
        self.edges_by_confidence
            .iter()
            .try_for_each(|(confidence, &count)| {
                write!(
                    f,
                    "\n{confidence}: {:.0}% ({count})",
                    100.0 * count as f64 / self.edges.max(1) as f64
                )
            })
    }
}

impl Graph {
    /// Counts of files, nodes, edges and communities.
    pub fn stats(&self) -> Stats {
        let mut counts = [0; 3];
        self.edges()
            .for_each(|(.., edge)| counts[edge.confidence as usize] += 1);
        let nodes = || self.nodes().map(|(_, node)| node);
        Stats {
            files: nodes()
                .filter_map(|node| node.file)
                .collect::<FxHashSet<_>>()
                .len(),
            nodes: self.node_count(),
            edges: self.edge_count(),
            communities: nodes()
                .filter_map(|node| node.community)
                .collect::<FxHashSet<_>>()
                .len(),
            edges_by_confidence: [
                Confidence::Extracted,
                Confidence::Inferred,
                Confidence::Ambiguous,
            ]
            .into_iter()
            .zip(counts)
            .collect(),
        }
    }

    /// Product definitions with their number of edges to other product code, the most first.
    pub(super) fn ranked_hubs(&self) -> Vec<(NodeId, u32)> {
        let has_product = self
            .nodes()
            .map(|(_, node)| node)
            .any(|node| node.kind.is_code() && !node.is_test);
        let is_counted: Vec<_> = self
            .nodes()
            .map(|(_, node)| node)
            .map(|node| !(node.is_test && has_product))
            .collect();
        let mut degrees = vec![0; is_counted.len()];
        for (source, target, edge) in self.edges() {
            if edge.confidence != Confidence::Ambiguous
                && edge.relation != Relation::Documents
                && is_counted[source.index()]
                && is_counted[target.index()]
            {
                degrees[source.index()] += 1;
                degrees[target.index()] += 1;
            }
        }
        let is_hub = |node: NodeId| {
            self[node].file.is_some()
                && self[node].kind != Kind::Constructor
                && (self[node].kind.is_code() || self[node].kind == Kind::Concept)
        };
        let mut hubs: Vec<_> = self
            .node_ids()
            .zip(degrees)
            .filter(|&(node, degree)| degree > 0 && is_hub(node))
            .collect();
        hubs.sort_unstable_by_key(|&(node, degree)| (Reverse(degree), node));
        hubs
    }

    /// The `count` most connected definitions, leaving out those above a percentile of degree.
    pub fn hubs(&self, count: usize, below_percentile: Option<f64>, budget: Budget) -> Answer {
        let hubs = self.ranked_hubs();
        let above = below_percentile.map_or(0.0, |percentile| {
            hubs.len() as f64 * (100.0 - percentile.clamp(0.0, 100.0)) / 100.0
        });
        let ceiling = hubs.get(above as usize).map_or(0, |&(_, degree)| degree);
        let kept = hubs
            .into_iter()
            .filter(|&(_, degree)| degree <= ceiling)
            .take(count);
        let row = |(node, degree): (NodeId, u32)| {
            self.row(node)
                .related(self[node].kind.to_string())
                .detailed(counted(degree as usize, "edge"))
        };
        Answer::new([
            Section::new("hubs", "Most connected, tests aside:").listing(kept, budget, row)
        ])
        .fit(budget)
    }

    /// Where execution starts, and what is at the core.
    pub(super) fn overview(&self, budget: Budget) -> Answer {
        let calls = |node: NodeId| self.outgoing(node).filter(|(_, edge)| edge.is_use());
        let is_entry = |&node: &NodeId| {
            let is_unused = self.incoming(node).all(|(user, edge)| {
                !edge.is_use() || self[user].is_test || self[user].kind == Kind::File
            });
            let is_override = calls(node).any(|(_, edge)| edge.relation == Relation::Overrides);
            self[node].kind.is_callable()
                && !self[node].is_test
                && is_unused
                && !is_override
                && !is_aside(self.path(self[node].file))
        };
        // Two steps of calls say enough about how much a function sets in motion.
        let reach = |node: NodeId| {
            calls(node)
                .map(|(callee, _)| 1 + calls(callee).count())
                .sum::<usize>()
        };
        let mut entries: Vec<_> = self.node_ids().filter(is_entry).collect();
        entries.sort_by_cached_key(|&node| {
            Reverse((self[node].name().eq_ignore_ascii_case("main"), reach(node)))
        });
        let title = "Entry points (nothing in the product calls them, and they reach the most):";
        let entries = Section::new("entry_points", title).listing(
            entries.into_iter().take(8),
            budget,
            |node| self.summary_row(node),
        );
        Answer::new(
            [entries]
                .into_iter()
                .chain(self.hubs(10, None, budget).sections),
        )
        .fit(budget)
    }

    /// The members of each community, the best connected first.
    pub(super) fn communities(&self) -> BTreeMap<u32, Vec<NodeId>> {
        let (degrees, mut communities) = (self.degrees(), BTreeMap::<_, Vec<_>>::new());
        for (id, node) in self
            .nodes()
            .filter(|(_, node)| node.kind != Kind::Rationale)
        {
            node.community
                .into_iter()
                .for_each(|community| communities.entry(community).or_default().push(id));
        }
        let standing = |&node: &NodeId| {
            (
                self[node].is_test,
                self[node].kind == Kind::File,
                Reverse(degrees[node.index()]),
                node,
            )
        };
        communities
            .values_mut()
            .for_each(|members| members.sort_by_cached_key(standing));
        communities
    }

    /// The members of one community, the most used first.
    pub fn community(&self, number: u32, budget: Budget) -> Answer {
        let members = self
            .nodes()
            .filter(|(_, node)| node.community == Some(number) && node.kind != Kind::Rationale);
        let mut members: Vec<_> = members.map(|(id, _)| id).collect();
        members.sort_by_key(|&node| (self[node].is_test, Reverse(self.use_count(node))));
        let name = self
            .community_name(number)
            .map(|name| format!(" ({name})"))
            .unwrap_or_default();
        let title = match self
            .nodes()
            .map(|(_, node)| node)
            .filter_map(|node| node.community)
            .max()
        {
            _ if !members.is_empty() => {
                format!(
                    "Community {number}{name} has {}:",
                    counted(members.len(), "member")
                )
            }
            Some(last) => {
                format!("There is no community {number}. Their numbers go from 0 to {last}.")
            }
            None => "This graph has no communities.".into(),
        };
        let mut answer =
            Answer::new([
                Section::new("community", title).listing(&members, budget, |&node| self.row(node))
            ]);
        answer.found = !members.is_empty();
        answer.fit(budget)
    }
}
