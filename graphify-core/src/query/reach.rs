//! Questions that cross an application's layers: "which endpoints write to t_user", "which tables does pay use".
//!
//! The word after "which" says what kind of node is wanted. The answer is every node of that kind that the subject
//! leads to, or that leads to it, however many calls lie between.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::changes::ChangeSet;
use super::codebase::Codebase;
use super::dependents::{dependents, only_leads_to};
use super::edges::{edges_of, is_call, is_guess, owner, with_members};
use super::names::resolve;
use super::phrasing::words_of;
use super::tables;
use crate::graph::{Direction, EdgeLabel, Graph, Kind, NodeId, Relation};

const NOUNS: [(Kind, &str); 4] = [
    (Kind::Route, "route routes endpoint endpoints apis 接口"),
    (Kind::Table, "table tables 表"),
    (Kind::Statement, "sql statement statements queries"),
    (
        Kind::Component,
        "page pages component components screens 页面",
    ),
];
/// What may stand between "which" and its noun.
const ADJECTIVES: &str = "api http rest backend database db vue svelte frontend mybatis";
/// The words before a subject that acts, as in "which routes does X call" or "which routes are called by X".
const BEFORE_ACTOR: [&str; 7] = ["does", "do", "can", "will", "called", "used", "requested"];

/// The nodes of one kind that are connected with a subject.
pub struct Reach {
    pub subjects: Vec<NodeId>,
    pub kind: Kind,
    /// Outgoing if the subject leads to them.
    pub direction: Direction,
    /// How a table must be used, if the question says.
    pub access: Option<EdgeLabel>,
    /// Nearest first.
    pub found: Vec<Found>,
}

pub struct Found {
    pub node: NodeId,
    /// Its neighbour on the way to or from the subject.
    pub via: NodeId,
    /// Whether it is a table that `via` writes.
    pub is_written: bool,
}

/// `requested` are the routes that a path in the question fits.
pub fn asked(codebase: Codebase<'_>, question: &str, requested: &[NodeId]) -> Option<Reach> {
    let graph = codebase.graph;
    let (kind, rest) = wanted(question)?;
    let (subjects, name) = match requested {
        [] => subject(graph, &rest)?,
        routes => (routes.to_vec(), "/".into()),
    };
    let own_kind = graph[subjects[0]].kind;
    let before = rest.split(&name).next().unwrap_or_default();
    let mut before = before.split_whitespace();
    let acts = before.any(|word| BEFORE_ACTOR.contains(&word));
    let direction = match kind {
        _ if kind == own_kind => return None,
        Kind::Table => Direction::Outgoing,
        Kind::Statement if own_kind == Kind::Table => return None,
        Kind::Statement => Direction::Outgoing,
        Kind::Route if acts => Direction::Outgoing,
        // Within a front end, "which components use X" asks for its direct users.
        Kind::Component if acts || is_in_front_end(graph, subjects[0]) => return None,
        _ => Direction::Incoming,
    };
    let is_about_table = kind == Kind::Table || own_kind == Kind::Table;
    let access = tables::access(&rest.replace(&name, " ")).filter(|_| is_about_table);
    let found = match direction {
        Direction::Outgoing => below(graph, &subjects, kind, access),
        Direction::Incoming => above(codebase, &subjects, kind, access),
    };
    // Where the project has no such thing at all, the noun means something else.
    let exists = || graph.nodes().any(|(_, node)| node.kind == kind);
    if found.is_empty() && kind == Kind::Statement {
        return asked(codebase, &format!("which tables {rest}"), requested);
    }
    (!found.is_empty() || exists()).then_some(Reach {
        subjects,
        kind,
        direction,
        access,
        found,
    })
}

/// The kind that a question asks for, and the rest of the question.
fn wanted(question: &str) -> Option<(Kind, String)> {
    let kind_of = |is_noun: &dyn Fn(&str) -> bool| {
        let mut nouns = NOUNS.iter();
        nouns.find_map(|(kind, nouns)| nouns.split(' ').any(is_noun).then_some(*kind))
    };
    if let Some((before, after)) = question.split_once("哪些") {
        let kind = kind_of(&|noun| after.starts_with(noun))?;
        // A subject that stands before "which" is the one that acts.
        let auxiliary = if before.is_empty() { "" } else { "does" };
        return Some((kind, format!("{auxiliary} {before} {after}")));
    }
    let mut words = question.split_whitespace();
    let first = words.next()?.to_lowercase();
    let is_adjective = |word: &&str| {
        ADJECTIVES
            .split(' ')
            .any(|own| own.eq_ignore_ascii_case(word))
    };
    let noun = words.find(|word| !is_adjective(word))?;
    let kind = kind_of(&|own| own.eq_ignore_ascii_case(noun))?;
    let rest = words.collect::<Vec<_>>().join(" ");
    matches!(first.as_str(), "which" | "what").then_some((kind, rest))
}

/// The one thing that the rest of a question names, and how it is written there.
fn subject(graph: &Graph, rest: &str) -> Option<(Vec<NodeId>, String)> {
    if let Some((tables, name)) = tables::named(graph, rest) {
        return Some((tables, name));
    }
    let mut names = words_of(rest);
    names.retain(|word| word.is_code || word.text.starts_with(char::is_uppercase));
    let name = names.pop().filter(|_| names.is_empty())?.text;
    let nodes = resolve(graph, &name);
    (!nodes.is_empty()).then_some((nodes, name))
}

fn is_in_front_end(graph: &Graph, node: NodeId) -> bool {
    graph[node].kind != Kind::Route
        && super::test_names::language(graph.path(graph[node].file)) == "js"
}

/// What the subjects run, through sure calls and the overrides of what is called.
fn below(graph: &Graph, subjects: &[NodeId], kind: Kind, access: Option<EdgeLabel>) -> Vec<Found> {
    let mut pending = VecDeque::from(with_members(graph, subjects));
    let mut seen: FxHashSet<_> = pending.iter().copied().collect();
    let mut found: Vec<Found> = Vec::new();
    while let Some(via) = pending.pop_front() {
        let mut next = edges_of(graph, &[via], Direction::Outgoing);
        next.retain(|(to, edge)| match edge.label {
            EdgeLabel::READS_TABLE | EdgeLabel::WRITES_TABLE => {
                access.is_none_or(|asked| asked == edge.label)
            }
            // A route leads to its class only to show where it is served.
            _ => is_call(edge) && !only_leads_to(graph, via, edge) && !graph[*to].kind.is_type(),
        });
        let overrides = edges_of(graph, &[via], Direction::Incoming).into_iter();
        next.extend(overrides.filter(|(_, edge)| edge.relation == Relation::Overrides));
        for (node, edge) in next {
            if is_guess(&edge) || graph[node].is_test {
                continue;
            }
            let is_written = edge.label == EdgeLabel::WRITES_TABLE;
            let reached = Found {
                node,
                via,
                is_written,
            };
            if graph[node].kind != kind {
                pending.extend(seen.insert(node).then_some(node));
            } else if seen.insert(node) {
                found.push(reached);
            } else if is_written
                && let Some(read) = found
                    .iter_mut()
                    .find(|one| one.node == node && !one.is_written)
            {
                *read = reached;
            }
        }
    }
    found
}

/// What runs the subjects.
fn above(
    codebase: Codebase<'_>,
    subjects: &[NodeId],
    kind: Kind,
    access: Option<EdgeLabel>,
) -> Vec<Found> {
    let graph = codebase.graph;
    let mut starts = subjects.to_vec();
    if let Some(access) = access {
        let users = edges_of(graph, subjects, Direction::Incoming).into_iter();
        let users = users.filter(|(_, edge)| edge.label == access);
        starts = users.map(|(user, _)| user).collect();
        // A script of SQL is run by no code, and holds every table.
        starts.retain(|&user| graph[user].kind != Kind::File);
    }
    let mut dependents = dependents(codebase, &ChangeSet::of(starts));
    dependents.retain(|dependent| !dependent.is_test && !is_guess(&dependent.edge));
    let mut found = Vec::new();
    for dependent in dependents {
        let user = dependent.node;
        if graph[user].kind == kind {
            found.push((user, dependent.via));
        } else if kind == Kind::Component {
            let around = owner(graph, user).filter(|&outer| graph[outer].kind == kind);
            found.extend(around.map(|component| (component, user)));
        } else if dependent.distance == 1 {
            found.extend(routes_within(graph, user).map(|route| (route, user)));
        }
    }
    let mut seen = FxHashSet::default();
    found.retain(|&(node, _)| seen.insert(node));
    let plain = |(node, via)| Found {
        node,
        via,
        is_written: false,
    };
    found.into_iter().map(plain).collect()
}

/// The routes that a class or a function declares. A guard or a middleware is often given once for all of them.
fn routes_within(graph: &Graph, outer: NodeId) -> impl Iterator<Item = NodeId> {
    let outer = &graph[outer];
    let file = outer.file.filter(|_| outer.kind != Kind::File);
    let nodes = file.into_iter().flat_map(|file| graph.nodes_in(file));
    nodes.filter(|&node| {
        graph[node].kind == Kind::Route
            && (outer.lines.first..=outer.lines.last).contains(&graph[node].lines.name)
    })
}
