//! The words for one symbol: what it is, its source or its outline, and its edges.

use std::collections::{BTreeMap, BTreeSet};

use super::answer::{Answer, Section};
use super::budget::Budget;
use super::excerpt::source_section;
use super::mentions::{Lookup, unresolved_note};
use super::row::{Row, Symbol, counted, label, shortened, verb};
use super::subjects::{candidates, for_each, groups};
use crate::graph::{Direction, Edge, Graph, Kind, NodeId, Relation};
use crate::query::Codebase;
use crate::query::edges::{edges_of, group, is_guess};

/// Rows of each relation in a description.
const GLIMPSE: usize = 5;
/// Bytes of a signature in an outline, from the widest that is tried.
const SIGNATURE_WIDTHS: [usize; 3] = [200, 70, 40];
/// The most that source takes of a description's budget, in fifths. The rest is for its edges.
const SOURCE_FIFTHS: usize = 3;

pub fn neighbours(
    codebase: Codebase<'_>,
    subjects: &[NodeId],
    filter: &str,
    budget: Budget,
) -> Answer {
    let graph = codebase.graph;
    let filter = meant_relation(graph, filter);
    let mut sections = for_each(graph, subjects, budget, |group| {
        let symbol = Symbol::of(graph, group[0]);
        let lists = edge_lists(graph, group, usize::MAX, budget, |edge, _| {
            graph.words(edge).0.contains(&filter)
                || verb(graph, edge).contains(&filter)
                || filter == "call" && edge.relation == Relation::Calls
        });
        let total: usize = lists.iter().map(|list| list.total).sum();
        let mut main = Section::new(
            "node",
            format!("{symbol} has {}:", counted(total, "neighbour")),
        )
        .about(symbol);
        if total == 0 && !filter.is_empty() {
            main = main.with_note(format!(
                "That is with the filter. Its relations are: {}.",
                relations(graph, group)
            ));
        }
        if graph[group[0]].kind.is_callable() && "calls".contains(&filter) {
            main = main.with_note(unresolved_note(graph, group[0]));
        }
        [main].into_iter().chain(lists).collect()
    });
    if graph[subjects[0]].kind.is_code()
        && ["calls", "references"]
            .iter()
            .any(|relation| relation.contains(&filter))
    {
        let lookup = Lookup::new(codebase, &groups(graph, subjects).0.concat(), &[]);
        let first = sections.remove(0).with_note(lookup.caveat());
        sections.insert(0, first);
        sections.extend(lookup.section(graph, budget));
    }
    Answer::new(sections, budget)
}

/// Models write `callers` or `extends` for the relations that they mean.
fn meant_relation(graph: &Graph, filter: &str) -> String {
    const MEANINGS: [(&str, &str); 5] = [
        ("call", "call"),
        ("import", "import"),
        ("extend", "inherit"),
        ("subclass", "inherit"),
        ("use", "reference"),
    ];
    let filter = filter.trim().to_lowercase();
    let is_known = filter != "calls"
        && graph
            .labels()
            .iter()
            .any(|(relation, _)| relation.contains(&filter));
    let meaning = MEANINGS
        .iter()
        .find(|(stem, _)| !is_known && filter.starts_with(stem));
    meaning.map_or(filter, |(_, relation)| (*relation).into())
}

fn relations(graph: &Graph, nodes: &[NodeId]) -> String {
    let edges = [Direction::Incoming, Direction::Outgoing]
        .map(|direction| edges_of(graph, nodes, direction));
    let relations: BTreeSet<_> = edges
        .iter()
        .flatten()
        .map(|(_, edge)| graph.words(edge).0)
        .collect();
    Vec::from_iter(relations).join(", ")
}

/// What the edges of one list have in common. Lists are in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ListKey {
    is_guess: bool,
    relation: Relation,
    is_outgoing: bool,
    label: String,
}

/// One section for each relation and direction, with at most `limit` rows each.
fn edge_lists(
    graph: &Graph,
    nodes: &[NodeId],
    limit: usize,
    budget: Budget,
    is_wanted: impl Fn(&Edge, bool) -> bool,
) -> Vec<Section> {
    let mut lists: BTreeMap<ListKey, Vec<_>> = BTreeMap::new();
    for (direction, is_outgoing) in [(Direction::Incoming, false), (Direction::Outgoing, true)] {
        for (node, edge) in edges_of(graph, nodes, direction) {
            if is_wanted(&edge, is_outgoing) {
                let key = ListKey {
                    is_guess: is_guess(&edge),
                    relation: edge.relation,
                    is_outgoing,
                    label: label(graph, &edge),
                };
                lists.entry(key).or_default().push((node, edge));
            }
        }
    }
    let name = &graph[nodes[0]].qualified_name;
    let list = |(key, edges): (ListKey, Vec<_>)| {
        let neighbours = group(graph, edges);
        let (kind, arrow) = if key.is_outgoing {
            ("outgoing", format!("--{}-->", key.label))
        } else {
            ("incoming", format!("<--{}--", key.label))
        };
        let guess = if key.is_guess {
            ", by name alone (AMBIGUOUS)"
        } else {
            ""
        };
        let which = if neighbours.len() > limit {
            format!(", of which {limit}")
        } else {
            String::new()
        };
        let section = Section::new(
            kind,
            format!("{name} {arrow} {}{guess}{which}:", neighbours.len()),
        );
        let row = if key.is_outgoing || key.relation == Relation::Contains {
            Row::target
        } else {
            Row::sites
        };
        section
            .listing(neighbours.iter().take(limit), budget, |neighbour| {
                row(graph, neighbour)
            })
            .unless_empty()
    };
    lists.into_iter().filter_map(list).collect()
}

/// What a symbol is, with its source or its outline, and a glimpse of its edges. An ambiguous name gets candidates.
pub fn description(codebase: Codebase<'_>, subjects: &[NodeId], budget: Budget) -> Vec<Section> {
    let graph = codebase.graph;
    let &[id] = subjects else {
        let what = format!("definitions are named {}", graph[subjects[0]].name());
        return vec![candidates(graph, subjects, &what, budget)];
    };
    let node = &graph[id];
    let symbol = Symbol::of(graph, id);
    let last = if node.lines.last > node.lines.name {
        format!("-{}", node.lines.last)
    } else {
        String::new()
    };
    let title = format!(
        "{} ({}, {}{last})",
        symbol.name,
        symbol.kind,
        symbol.place()
    );
    let room = budget.bytes() / 5 * SOURCE_FIFTHS;

    let members = if node.kind.is_callable() {
        None
    } else {
        outline(graph, id, budget).unless_empty()
    };
    let source = if node.kind == Kind::File && members.is_some() {
        None
    } else {
        codebase.source(id)
    };
    let source = source
        .and_then(|source| source_section("Source:".into(), symbol.clone(), &source, 0, room));
    // A type is shown whole if that fits, and otherwise as its outline.
    let body = match (source, members) {
        (Some(source), _) if source.notes.is_empty() => Some(source),
        (source, members) => members.or(source),
    };
    let mut card = Section::new("node", title).about(symbol);
    if body.as_ref().is_none_or(|body| body.source.is_empty()) {
        card = card.with_note(&*node.signature);
    }
    let quoted = body.iter().flat_map(|body| &body.source);
    if !quoted
        .into_iter()
        .any(|line| line.text.contains(&*node.doc))
    {
        card = card.with_note(&*node.doc);
    }
    card = card.with_note(format!("id {}{}", node.id, community(graph, id)));
    if node.kind.is_callable() {
        card = card.with_note(unresolved_note(graph, id));
    }

    // The outline has the members, and the place has the file.
    let is_shown_already = |edge: &Edge, is_outgoing: bool| {
        edge.relation == Relation::Contains && (is_outgoing || node.name() == &*node.qualified_name)
    };
    let limit = if budget == Budget::UNLIMITED {
        usize::MAX
    } else {
        GLIMPSE
    };
    let lists = edge_lists(graph, subjects, limit, budget, |edge, is_outgoing| {
        !is_shown_already(edge, is_outgoing)
    });
    let has_user = graph
        .incoming(id)
        .any(|(_, edge)| edge.relation != Relation::Contains);
    let mentions = if has_user || !node.kind.is_code() {
        None
    } else {
        Lookup::new(codebase, subjects, &[]).section(graph, budget)
    };
    [card]
        .into_iter()
        .chain(body)
        .chain(lists)
        .chain(mentions)
        .collect()
}

fn community(graph: &Graph, node: NodeId) -> String {
    let Some(number) = graph[node].community else {
        return String::new();
    };
    match graph.community_name(number) {
        Some(name) => format!(", community {number} ({name})"),
        None => format!(", community {number}"),
    }
}

pub fn members(graph: &Graph, subjects: &[NodeId], budget: Budget) -> Answer {
    let sections = for_each(graph, subjects, budget, |group| {
        let mut section = outline(graph, group[0], budget);
        section.title = format!(
            "{} has {}:",
            Symbol::of(graph, group[0]),
            counted(section.total, "member")
        );
        vec![section]
    });
    Answer::new(sections, budget)
}

/// Signatures if they all fit, and otherwise names, so that the outline is whole for as long as it can be.
fn outline(graph: &Graph, subject: NodeId, budget: Budget) -> Section {
    let members = graph.outline(subject);
    let list = |width: usize| {
        let row = |&(id, depth): &(NodeId, usize)| {
            let node = &graph[id];
            let mut row = Row::of(graph, id).detailed(&*node.signature).primary();
            let place = if node.file == graph[subject].file {
                node.lines.name.to_string()
            } else {
                row.symbol.place()
            };
            let signature = shortened(&node.signature, width);
            let what = if signature.contains(node.name()) {
                &signature
            } else {
                node.name()
            };
            row.text = Some(format!("{}{place} {what}", " ".repeat(depth)));
            row
        };
        let section =
            Section::new("outline", "Outline, by line:").about(Symbol::of(graph, subject));
        section
            .listing(&members, budget, row)
            .with_share(usize::from(u16::MAX))
    };
    let mut lists = SIGNATURE_WIDTHS.into_iter().map(list);
    if let Some(fitting) = lists.find(|list| list.to_string().len() <= budget.bytes() / 8 * 7) {
        return fitting;
    }
    list(0).with_note("Raise the token budget for their signatures.")
}
