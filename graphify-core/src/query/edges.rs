//! Follows edges, and makes rows of where they lead.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashSet;

use super::answer::Row;
use super::search::is_aside;
use crate::graph::{Edge, Graph, Kind, NodeId, Relation};

/// A neighbour and the edges that lead to it.
pub(super) struct Neighbour<'g> {
    pub node: NodeId,
    pub edges: Vec<&'g Edge>,
}

impl Graph {
    /// One entry per node: product code first, then in the order of the source.
    pub(super) fn gather<'g>(
        &self,
        edges: impl Iterator<Item = (NodeId, &'g Edge)>,
    ) -> Vec<Neighbour<'g>> {
        let mut gathered: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (node, edge) in edges.filter(|(node, _)| self[*node].kind != Kind::Rationale) {
            gathered.entry(node).or_default().push(edge);
        }
        let mut gathered: Vec<_> = gathered
            .into_iter()
            .map(|(node, edges)| Neighbour { node, edges })
            .collect();
        gathered.sort_by_cached_key(|neighbour| {
            let node = &self[neighbour.node];
            (
                node.is_test,
                node.file.is_none() || is_aside(self.path(node.file)),
            )
        });
        gathered
    }

    /// A row that points at the sites in the neighbour's file.
    pub(super) fn site_row(&self, neighbour: Neighbour<'_>) -> Row {
        let in_its_file = neighbour
            .edges
            .iter()
            .filter(|edge| edge.line > 0 && edge.file == self[neighbour.node].file);
        let mut sites: Vec<_> = in_its_file.map(|edge| edge.line).collect();
        sites.sort_unstable();
        sites.dedup();
        Row {
            sites,
            ..self.target_row(neighbour)
        }
    }

    /// A row that points at the neighbour's definition.
    pub(super) fn target_row(&self, neighbour: Neighbour<'_>) -> Row {
        let mut row = self.row(neighbour.node);
        row.confidence = neighbour.edges.iter().map(|edge| edge.confidence).min();
        row
    }

    /// The edge's relation as an answer names it: every kind of direct call is "calls".
    pub(super) fn verb(&self, edge: &Edge) -> &str {
        if edge.relation == Relation::Calls {
            "calls"
        } else {
            self.words(edge).0
        }
    }

    pub(super) fn incoming_to<'g>(
        &'g self,
        nodes: &'g [NodeId],
    ) -> impl Iterator<Item = (NodeId, &'g Edge)> {
        nodes.iter().flat_map(|&node| self.incoming(node))
    }

    pub(super) fn outgoing_from<'g>(
        &'g self,
        nodes: &'g [NodeId],
    ) -> impl Iterator<Item = (NodeId, &'g Edge)> {
        nodes.iter().flat_map(|&node| self.outgoing(node))
    }

    /// Everything that `step` reaches from `starts`, nearest first, each with the node it was reached from.
    pub(super) fn closure<'g, I>(
        &'g self,
        starts: &[NodeId],
        relation: Relation,
        step: impl Fn(NodeId) -> I,
    ) -> Vec<(NodeId, NodeId)>
    where
        I: Iterator<Item = (NodeId, &'g Edge)>,
    {
        let (mut seen, mut pending): (FxHashSet<_>, VecDeque<_>) =
            starts.iter().map(|&start| (start, start)).unzip();
        let mut reached = Vec::new();
        while let Some(from) = pending.pop_front() {
            for next in self.gather(step(from).filter(|(_, edge)| edge.relation == relation)) {
                if seen.insert(next.node) {
                    reached.push((next.node, from));
                    pending.push_back(next.node);
                }
            }
        }
        reached
    }
}
