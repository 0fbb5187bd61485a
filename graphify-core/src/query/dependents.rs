//! What depends on a change, however indirectly.
//!
//! This is a breadth-first search against the direction of the edges. From a method it also goes to the callers
//! of what that method overrides. It lists a guess, an importing file and an overriding method, but does not go on
//! from them, since little that is further away would really be affected.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::ChangeSet;
use super::codebase::Codebase;
use super::dispatch::{BaseCall, Family, bases, calls_of};
use super::edges::{edges_of, is_guess, with_members};
use crate::graph::{Direction, Edge, EdgeLabel, Graph, Kind, NodeId, Relation};

/// A node that depends on a change.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Dependent {
    /// The node.
    pub node: NodeId,
    /// Whether it is test code.
    pub is_test: bool,
    /// How many edges it is away from the change.
    pub distance: usize,
    /// What it depends on: the change, or a nearer dependent.
    pub via: NodeId,
    /// The edge by which it depends on that, or on a method that that overrides.
    pub edge: Edge,
}

enum Step {
    Skip,
    List,
    ListAndFollow,
}

/// Nearest first.
pub fn dependents(codebase: Codebase<'_>, change: &ChangeSet) -> Vec<Dependent> {
    let graph = codebase.graph;
    let changed = if change.is_exact {
        change.changed.clone()
    } else {
        with_members(graph, &change.changed)
    };
    let mut pending: VecDeque<_> = changed.into_iter().map(|node| (node, 0)).collect();
    pending.extend(change.orphaned.iter().map(|(node, _)| (*node, 1)));
    let mut listed: FxHashSet<_> = pending.iter().map(|&(node, _)| node).collect();
    // A node that a guess reached first is still followed once a sure edge reaches it.
    let mut followed = listed.clone();
    let mut base_calls = BaseCalls::default();
    let mut dependents = Vec::new();
    while let Some((via, distance)) = pending.pop_front() {
        if change.depth.is_some_and(|depth| distance >= depth) {
            continue;
        }
        let mut users = edges_of(graph, &[via], Direction::Incoming);
        users.extend(base_calls.take_reaching(codebase, via));
        users.sort_by_key(|&(node, edge)| (edge.confidence, node, edge.relation, edge.line));
        for (node, edge) in users {
            let dependent = Dependent {
                node,
                is_test: graph[node].is_test,
                distance: distance + 1,
                via,
                edge,
            };
            let step = step(graph, &dependent);
            if !matches!(step, Step::Skip) && listed.insert(node) {
                dependents.push(dependent);
            }
            if matches!(step, Step::ListAndFollow) && followed.insert(node) {
                pending.push_back((node, distance + 1));
            }
        }
    }
    dependents
}

fn step(graph: &Graph, dependent: &Dependent) -> Step {
    let kind = graph[dependent.node].kind;
    let is_direct = dependent.distance == 1;
    let is_guess = is_guess(&dependent.edge);
    match dependent.edge.relation {
        // A function runs its closures, even where no call shows it.
        Relation::Contains if kind.is_callable() => Step::ListAndFollow,
        Relation::Contains | Relation::Documents => Step::Skip,
        // These follow a change to the thing itself, but not one further down.
        Relation::Imports if !is_direct || graph[dependent.via].kind != Kind::File => Step::Skip,
        Relation::Overrides if !is_direct => Step::Skip,
        _ if is_guess && !is_direct && !dependent.is_test => Step::Skip,
        Relation::Overrides => Step::List,
        // A page that links to a route does not run it, and a template is run by whoever renders it.
        _ if only_leads_to(graph, dependent.node, &dependent.edge) => Step::List,
        _ if !is_guess && is_rendered(graph, dependent.node) => Step::ListAndFollow,
        _ if is_guess || kind == Kind::File => Step::List,
        _ => Step::ListAndFollow,
    }
}

/// Whether `user` has a link or a form that leads to a route. Showing a page runs neither.
pub fn only_leads_to(graph: &Graph, user: NodeId, edge: &Edge) -> bool {
    edge.label == EdgeLabel::LINKS_TO
        || edge.label == EdgeLabel::REQUESTS && is_rendered(graph, user)
}

fn is_rendered(graph: &Graph, node: NodeId) -> bool {
    graph[node].kind == Kind::File
        && graph
            .incoming(node)
            .any(|(_, edge)| edge.label == EdgeLabel::RENDERS)
}

/// The calls of each base method that no override has taken yet. Each is looked at until one does, so a base
/// with many overrides and many callers does not cost their product.
#[derive(Default)]
struct BaseCalls(FxHashMap<NodeId, Vec<BaseCall>>);

impl BaseCalls {
    fn take_reaching(&mut self, codebase: Codebase<'_>, method: NodeId) -> Vec<(NodeId, Edge)> {
        let graph = codebase.graph;
        let mut reaching = Vec::new();
        let mut family = None;
        for base in bases(graph, &[method]) {
            let all_calls = || calls_of(codebase, base, |edge| edge.relation == Relation::Calls);
            let calls = self.0.entry(base).or_insert_with(all_calls);
            let taken = calls.extract_if(.., |call| {
                family
                    .get_or_insert_with(|| Family::of(graph, method))
                    .is_reached_by(call)
            });
            reaching.extend(taken.map(|call| (call.caller, call.edge)));
        }
        reaching
    }
}
