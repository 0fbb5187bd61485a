//! Which calls of a base method can run one of its overrides.
//!
//! A call of `Store.save` may run `DiskStore.save`. But not if `MemoryStore`, another subclass of `Store`, makes it
//! on itself or on `super`: that object is a `MemoryStore`, unless some class inherits from both.

use rustc_hash::FxHashMap;

use super::codebase::{Codebase, occurrences, read};
use super::edges::{closure, owner};
use crate::graph::{Confidence, Direction, Edge, Graph, NodeId, Relation};

/// A graph that was read from a file may have a cycle of owners.
const MAX_NESTING: usize = 16;
const OWN_OBJECT: [&str; 6] = ["self.", "this.", "this->", "cls.", "self:", "static::"];

/// The methods that `methods` override, nearest first.
pub fn bases(graph: &Graph, methods: &[NodeId]) -> Vec<NodeId> {
    let bases = closure(graph, methods, Relation::Overrides, Direction::Outgoing);
    bases.into_iter().map(|base| base.node).collect()
}

/// A call of a base method.
pub struct BaseCall {
    pub caller: NodeId,
    pub edge: Edge,
    /// The caller's class, if that is a subtype of the base's and the call is on the caller's own object.
    receiver: Option<NodeId>,
}

/// The calls of `base` that `is_wanted` accepts.
pub fn calls_of(
    codebase: Codebase<'_>,
    base: NodeId,
    is_wanted: impl Fn(&Edge) -> bool,
) -> Vec<BaseCall> {
    let graph = codebase.graph;
    let base_type = owner(graph, base);
    // A base type may have thousands of subtypes, but a caller's class has few supertypes.
    let mut heirs = FxHashMap::default();
    let mut is_heir = |class: &NodeId| {
        *heirs.entry(*class).or_insert_with(|| {
            let supertypes = closure(graph, &[*class], Relation::Inherits, Direction::Outgoing);
            supertypes.iter().any(|above| Some(above.node) == base_type)
        })
    };
    let mut own_lines = FxHashMap::default();
    let mut calls = Vec::new();
    for (caller, edge) in graph.incoming(base).filter(|(_, edge)| is_wanted(edge)) {
        let mut receiver = class_of(graph, caller).filter(&mut is_heir);
        // A call on `super`, or with no receiver, is resolved by scope. For the others, only the source tells.
        if receiver.is_some() && edge.confidence != Confidence::Extracted {
            let lines = own_lines.entry(edge.file).or_insert_with(|| {
                let text = read(codebase, graph.path(edge.file)).unwrap_or_default();
                lines_on_own_object(&text, graph[base].name())
            });
            if !lines.contains(&edge.line) {
                receiver = None;
            }
        }
        calls.push(BaseCall {
            caller,
            edge: *edge,
            receiver,
        });
    }
    calls
}

fn class_of(graph: &Graph, node: NodeId) -> Option<NodeId> {
    let owners = std::iter::successors(Some(node), |&inner| owner(graph, inner));
    owners
        .take(MAX_NESTING)
        .find(|&outer| graph[outer].kind.is_type())
}

/// The lines on which every call of `name` comes after `self.` or the like.
fn lines_on_own_object(text: &str, name: &str) -> Vec<u32> {
    let mut lines = Vec::new();
    for found in occurrences(text, name) {
        let calls = found
            .line
            .match_indices(name)
            .map(|(at, _)| found.line.split_at(at));
        let mut calls = calls
            .filter(|(before, rest)| {
                before.ends_with(['.', '>', ':']) && rest[name.len()..].starts_with('(')
            })
            .peekable();
        let is_own = |before: &str| OWN_OBJECT.iter().any(|own| before.ends_with(own));
        if calls.peek().is_some() && calls.all(|(before, _)| is_own(before)) {
            lines.push(found.number);
        }
    }
    lines
}

/// The types whose code can run on an object that has a given override.
pub struct Family {
    /// The override's type, its subtypes, and the supertypes of all of those. Sorted.
    types: Vec<NodeId>,
}

impl Family {
    pub fn of(graph: &Graph, method: NodeId) -> Self {
        let mut types = Vec::from_iter(owner(graph, method));
        for direction in [Direction::Incoming, Direction::Outgoing] {
            let related = closure(graph, &types, Relation::Inherits, direction);
            types.extend(related.into_iter().map(|reached| reached.node));
        }
        types.sort_unstable();
        Self { types }
    }

    /// Whether a call can end in the override.
    pub fn is_reached_by(&self, call: &BaseCall) -> bool {
        call.receiver
            .is_none_or(|class| self.types.binary_search(&class).is_ok())
    }
}
