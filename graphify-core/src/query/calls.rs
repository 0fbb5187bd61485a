//! Who calls a definition, and what it calls.

use rustc_hash::FxHashSet;

use super::codebase::Codebase;
use super::dispatch::{Family, bases, calls_of};
use super::edges::{Neighbour, edges_of, group, is_call, is_guess, neighbours, with_members};
use crate::graph::{Direction, Edge, Engine, Graph, Kind, NodeId, Relation};

/// Everything in the graph that uses a definition. Each list has product code before tests.
///
/// Iterating over it gives the direct callers, and then those through an override.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Callers<'g> {
    /// Those whose calls were resolved to it.
    pub direct: Vec<Neighbour<'g>>,
    /// Each method that it overrides, with those callers of that method that may get this one.
    pub via_override: Vec<(NodeId, Vec<Neighbour<'g>>)>,
    /// Those whose calls match it by name alone.
    pub ambiguous: Vec<Neighbour<'g>>,
    /// Those that use it in another way: as a value or a type, by inheriting, or through a framework.
    pub other_uses: Vec<Neighbour<'g>>,
    /// The files that import it, and the documents that name it.
    pub importers: Vec<Neighbour<'g>>,
    /// How many calls of its name could not be traced to a definition. Graphify does not count them.
    pub unresolved: Option<u32>,
}

impl Callers<'_> {
    /// Whether the graph knows of nothing that could use it.
    pub fn is_empty(&self) -> bool {
        let lists = [
            &self.direct,
            &self.ambiguous,
            &self.other_uses,
            &self.importers,
        ];
        lists.iter().all(|list| list.is_empty())
            && self.via_override.is_empty()
            && self.unresolved == Some(0)
    }
}

impl<'g> IntoIterator for Callers<'g> {
    type Item = Neighbour<'g>;
    type IntoIter = std::vec::IntoIter<Neighbour<'g>>;

    fn into_iter(mut self) -> Self::IntoIter {
        for (_, callers) in self.via_override {
            self.direct.extend(callers);
        }
        self.direct.into_iter()
    }
}

/// What a definition calls, in the order of the calls.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Callees<'g> {
    /// Those that its calls were resolved to.
    pub resolved: Vec<Neighbour<'g>>,
    /// Those that match one of its calls by name alone.
    pub ambiguous: Vec<Neighbour<'g>>,
}

pub fn callers<'g>(codebase: Codebase<'g>, subjects: &[NodeId]) -> Callers<'g> {
    let graph = codebase.graph;
    let mut direct = Vec::new();
    let mut ambiguous = Vec::new();
    let mut other_uses = Vec::new();
    let mut importers = Vec::new();
    let incoming = edges_of(graph, subjects, Direction::Incoming);
    let is_sure_call = |edge: &Edge| is_call(edge) && !is_guess(edge);
    let sure_calls = incoming.iter().filter(|(_, edge)| is_sure_call(edge));
    let known: FxHashSet<_> = sure_calls.map(|(node, edge)| (*node, edge.line)).collect();
    for (node, edge) in incoming {
        let list = match edge.relation {
            Relation::Contains => continue,
            _ if is_sure_call(&edge) => &mut direct,
            _ if known.contains(&(node, edge.line)) => continue,
            _ if is_call(&edge) => &mut ambiguous,
            Relation::Imports | Relation::Documents => &mut importers,
            _ => &mut other_uses,
        };
        list.push((node, edge));
    }
    Callers {
        direct: group(graph, direct),
        via_override: via_override(codebase, subjects),
        ambiguous: group(graph, ambiguous),
        other_uses: group(graph, other_uses),
        importers: group(graph, importers),
        unresolved: subjects
            .first()
            .and_then(|&subject| unresolved_calls(graph, subject)),
    }
}

fn via_override<'g>(
    codebase: Codebase<'g>,
    subjects: &[NodeId],
) -> Vec<(NodeId, Vec<Neighbour<'g>>)> {
    let graph = codebase.graph;
    let bases = bases(graph, subjects);
    if bases.is_empty() {
        return Vec::new();
    }
    let family = Family::of(graph, subjects[0]);
    let mut lists = Vec::new();
    for base in bases {
        let mut calls = calls_of(codebase, base, |edge| is_call(edge) && !is_guess(edge));
        calls.retain(|call| !subjects.contains(&call.caller) && family.is_reached_by(call));
        if !calls.is_empty() {
            lists.push((
                base,
                group(graph, calls.iter().map(|call| (call.caller, call.edge))),
            ));
        }
    }
    lists
}

/// How many calls of a node's name were not resolved, if the graph counts them.
pub fn unresolved_calls(graph: &Graph, node: NodeId) -> Option<u32> {
    match graph.engine() {
        Engine::Embedded => Some(graph[node].unresolved_calls),
        Engine::Graphify => None,
    }
}

pub fn callees<'g>(graph: &'g Graph, subjects: &[NodeId]) -> Callees<'g> {
    // A class calls what its methods call, and a function what its closures do.
    let inside = with_members(graph, subjects);
    let list = |are_guesses: bool| {
        let is_wanted = |edge: &Edge| is_call(edge) && is_guess(edge) == are_guesses;
        let mut callees = neighbours(graph, &inside, Direction::Outgoing, is_wanted);
        callees.sort_by_key(Neighbour::line);
        callees
    };
    Callees {
        resolved: list(false),
        ambiguous: list(true),
    }
}

/// What imports a definition, or a file or anything at the top of it.
pub fn importers<'g>(graph: &'g Graph, subjects: &[NodeId]) -> Vec<Neighbour<'g>> {
    let mut imported = subjects.to_vec();
    for &file in subjects
        .iter()
        .filter(|&&node| graph[node].kind == Kind::File)
    {
        let members = graph
            .outgoing(file)
            .filter(|(_, edge)| edge.relation == Relation::Contains);
        imported.extend(members.map(|(member, _)| member));
    }
    neighbours(graph, &imported, Direction::Incoming, |edge| {
        edge.relation == Relation::Imports
    })
}

/// The getter and the setter that a field's type has for it, through which others read and write it.
pub fn accessors(graph: &Graph, field: NodeId) -> Vec<NodeId> {
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    let name = plain(graph[field].name());
    let is_accessor = |method: NodeId| {
        let own = plain(graph[method].name());
        matches!(own.strip_suffix(&name), Some("get" | "is" | "set"))
            && super::edges::owner(graph, method) == super::edges::owner(graph, field)
    };
    let users = graph.incoming(field).map(|(user, _)| user);
    let mut found: Vec<_> = users.filter(|&user| is_accessor(user)).collect();
    found.sort_unstable();
    found.dedup();
    found
}
