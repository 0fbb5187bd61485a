//! What depends on a change, however indirectly.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::Impact;
use crate::graph::{Confidence, Edge, Graph, Kind, NodeId, Relation};

pub(super) struct Dependent<'g> {
    pub node: NodeId,
    pub distance: usize,
    /// What it depends on, and by which edge.
    pub via: NodeId,
    pub edge: Option<&'g Edge>,
}

impl Graph {
    /// How many nodes depend on a change, and how many of those are tests.
    pub fn blast_radius(&self, change: &Impact) -> (usize, usize) {
        let dependents = self.dependents(change);
        (
            dependents.len(),
            dependents
                .iter()
                .filter(|dependent| self[dependent.node].is_test)
                .count(),
        )
    }

    /// Nearest first.
    pub(super) fn dependents(&self, change: &Impact) -> Vec<Dependent<'_>> {
        let members = if change.is_exact {
            Vec::new()
        } else {
            self.closure(&change.changed, Relation::Contains, |owner| {
                self.outgoing(owner)
            })
        };
        let starts = change
            .changed
            .iter()
            .copied()
            .chain(members.into_iter().map(|(member, _)| member));
        let mut pending: VecDeque<_> = starts
            .map(|node| (node, 0))
            .chain(change.orphaned.iter().map(|(node, _)| (*node, 1)))
            .collect();
        let mut seen: FxHashSet<_> = pending.iter().map(|&(node, _)| node).collect();
        // A node that a guess reached first is still followed once a sure edge reaches it.
        let mut followed = seen.clone();
        let (mut dependents, mut dispatchers) = (Vec::new(), FxHashSet::default());
        while let Some((via, distance)) = pending.pop_front() {
            if change.depth.is_some_and(|depth| distance >= depth) {
                continue;
            }
            // Whoever calls a method that this one overrides may get this one. Its callers are met only once.
            let bases = self.closure(&[via], Relation::Overrides, |method| self.outgoing(method));
            let dispatched = bases
                .iter()
                .filter(|&&(base, _)| dispatchers.insert(base))
                .flat_map(|&(base, _)| self.incoming(base))
                .filter(|(_, edge)| edge.relation == Relation::Calls);
            let mut users: Vec<_> = self.incoming(via).chain(dispatched).collect();
            users.sort_by_key(|&(node, edge)| (edge.confidence, node, edge.relation, edge.line));
            for (node, edge) in users {
                let goes_on = match edge.relation {
                    // A function runs its closures, even where no call shows it.
                    Relation::Contains if self[node].kind.is_callable() => true,
                    Relation::Contains | Relation::Documents => continue,
                    // These follow a change to the thing itself, but not one further down.
                    Relation::Imports if distance > 0 || self[via].kind != Kind::File => continue,
                    Relation::Overrides if distance > 0 => continue,
                    _ if edge.confidence == Confidence::Ambiguous
                        && distance > 0
                        && !self[node].is_test =>
                    {
                        continue;
                    }
                    relation => {
                        relation != Relation::Overrides
                            && self[node].kind != Kind::File
                            && edge.confidence != Confidence::Ambiguous
                    }
                };
                if seen.insert(node) {
                    dependents.push(Dependent {
                        node,
                        distance: distance + 1,
                        via,
                        edge: Some(edge),
                    });
                }
                if goes_on && followed.insert(node) {
                    pending.push_back((node, distance + 1));
                }
            }
        }
        dependents
    }
}
