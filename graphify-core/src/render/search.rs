//! The words for a search: its hits with their matching lines, and then the source of the best.

use rustc_hash::FxHashMap;

use super::answer::{Answer, Section};
use super::budget::Budget;
use super::excerpt::source_section;
use super::row::{Row, Symbol, verb};
use crate::graph::{Direction, Graph, Kind, NodeId};
use crate::query::edges::{edges_of, is_guess};
use crate::query::source::lines_of;
use crate::query::surroundings::{admits, surroundings};
use crate::query::{Codebase, Hit, MatchKind, Search, Walk};

/// Bytes of budget for each hit. A row takes about half of that, and source gets what is left.
const BYTES_PER_HIT: usize = 240;
/// The most hits that a search lists, whatever its budget.
pub const MAX_HITS: usize = 200;
/// Hits by words that are listed below exact ones.
const AFTER_EXACT: usize = 3;
/// Lines on each side of a hit that no function holds.
const CONTEXT: u32 = 4;
/// How many hits may be shown with their source.
const MAX_SOURCES: usize = 8;

pub fn search(codebase: Codebase<'_>, question: &str, walk: &Walk, budget: Budget) -> Answer {
    let graph = codebase.graph;
    let limit = (budget.bytes() / BYTES_PER_HIT).clamp(3, MAX_HITS);
    let mut found = match codebase.search(question, walk, limit) {
        Ok(found) => found,
        Err(error) => {
            let title = format!("The search failed: {}. Use grep instead.", error.explain());
            return Answer::failure(Section::new("refused", title), budget);
        }
    };
    let exact_count = found
        .hits
        .iter()
        .take_while(|hit| hit.kind != MatchKind::Words)
        .count();
    let is_report = question.trim().contains('\n');
    if exact_count > 0 && !is_report {
        found
            .hits
            .truncate(exact_count + AFTER_EXACT.max(limit / 3));
    }
    let (exact, ranked) = found.hits.split_at(exact_count);
    let mut sections = Vec::new();
    if !exact.is_empty() {
        let title = if exact.len() == limit {
            format!("Exact matches, the first {limit}:")
        } else {
            "Exact matches:".into()
        };
        let section =
            Section::new("exact", title).listing(exact, budget, |hit| hit_row(graph, hit));
        sections.push(section.with_share(4));
    }
    if !ranked.is_empty() || exact.is_empty() {
        let section = Section::new("matches", title(&found, exact_count)).with_note(doubts(&found));
        sections.push(with_hits(graph, section, ranked, walk, budget));
    }
    let mut answer = Answer::new(sections, budget);
    if !found.is_weak {
        let quoted = if exact.is_empty() || is_report {
            &found.hits[..]
        } else {
            exact
        };
        add_source(codebase, &mut answer, quoted);
    }
    answer
}

fn title(found: &Search, exact_count: usize) -> &'static str {
    if found.hits.is_empty() {
        "No text in the project has these words. Try others, or those that the code would use."
    } else if exact_count > 0 {
        "Also matching:"
    } else if found.is_weak || !found.unmatched.is_empty() {
        "Only weak matches:"
    } else {
        "Best matches first:"
    }
}

fn doubts(found: &Search) -> String {
    let mut doubts = Vec::new();
    for text in &found.unmatched {
        doubts.push(format!(
            "No line has or produces \"{}\"; it may come from a dependency.",
            text.escape_debug()
        ));
    }
    if !found.unknown_words.is_empty() && !found.hits.is_empty() && doubts.is_empty() {
        doubts.push(format!(
            "Not in the project: {}.",
            found.unknown_words.join(", ")
        ));
    }
    doubts.join(" ")
}

fn hit_row(graph: &Graph, hit: &Hit) -> Row {
    let mut row = Row::at(graph, hit.node, &hit.file, hit.line)
        .detailed(&*hit.text)
        .primary();
    if let Some(node) = hit.node.filter(|&node| graph[node].kind != Kind::File) {
        let summary = Row::summary(graph, node);
        row.relation = summary.relation;
        if row.detail.is_empty() {
            row.detail = summary.detail;
        }
    }
    match hit.kind {
        MatchKind::Format => row.detail += " (with values filled in)",
        MatchKind::UsesKey => row.detail += " (uses its key)",
        _ => {}
    }
    row
}

/// Lists the hits and, if a walk was asked for, what is around them. It is one list, so that a cut takes the least
/// important rows whatever they are.
fn with_hits(
    graph: &Graph,
    section: Section,
    hits: &[Hit],
    walk: &Walk,
    budget: Budget,
) -> Section {
    let rows = hits.iter().map(|hit| (hit.node, hit_row(graph, hit)));
    if walk.depth.is_none() && walk.contexts.is_empty() {
        return section.listing(rows, budget, |(_, row)| row);
    }
    let nodes: Vec<_> = hits.iter().filter_map(|hit| hit.node).collect();
    let around = surroundings(graph, &nodes, walk, budget.rows() + 1).into_iter();
    let around = around.map(|node| {
        (
            Some(node),
            Row::of(graph, node).related("nearby:").primary(),
        )
    });
    let mut above = Above::default();
    section.listing(rows.chain(around), budget, |(node, mut row)| {
        if let Some(node) = node {
            row.edges = above.edges_to(graph, node, walk);
            above.add(graph, node);
        }
        row
    })
}

/// The nodes of the rows so far.
#[derive(Default)]
struct Above<'g> {
    nodes: rustc_hash::FxHashSet<NodeId>,
    /// How many of them have each name.
    namesakes: FxHashMap<&'g str, usize>,
}

impl<'g> Above<'g> {
    fn add(&mut self, graph: &'g Graph, node: NodeId) {
        self.nodes.insert(node);
        *self.namesakes.entry(graph[node].name()).or_default() += 1;
    }

    /// For each row above and each direction, the most telling edge.
    fn edges_to(&self, graph: &Graph, node: NodeId, walk: &Walk) -> Vec<String> {
        let mut shown = Vec::new();
        for (direction, before, after) in [
            (Direction::Incoming, "<--", "--"),
            (Direction::Outgoing, "--", "-->"),
        ] {
            let mut edges = edges_of(graph, &[node], direction);
            edges.retain(|(other, edge)| self.nodes.contains(other) && admits(graph, walk, edge));
            edges.sort_by_key(|(other, edge)| (*other, edge.relation, edge.confidence));
            edges.dedup_by_key(|(other, _)| *other);
            for (other, edge) in edges {
                let other = &graph[other];
                let guess = if is_guess(&edge) { "?" } else { "" };
                let name = if self.namesakes[other.name()] == 1 {
                    other.name()
                } else {
                    &other.qualified_name
                };
                shown.push(format!(
                    "{before}{}{guess}{after} {name}",
                    verb(graph, &edge)
                ));
            }
        }
        shown
    }
}

/// Fills the rest of the budget. The first hit may take all of a small budget, and a third of a large one.
fn add_source(codebase: Codebase<'_>, answer: &mut Answer, hits: &[Hit]) {
    const LARGE: usize = 1500;
    let graph = codebase.graph;
    let mut shown = Vec::new();
    for hit in hits.iter().take(MAX_SOURCES) {
        let definition = hit.node.filter(|&node| graph[node].kind.is_code());
        if definition.is_some_and(|node| shown.contains(&node)) {
            continue;
        }
        shown.extend(definition);
        let (symbol, source) = match definition {
            Some(node) => (Symbol::of(graph, node), codebase.source(node)),
            None => {
                let first = hit.line.saturating_sub(CONTEXT);
                let source = lines_of(codebase, &hit.file, first, hit.line + CONTEXT);
                (Row::at(graph, None, &hit.file, hit.line).symbol, source)
            }
        };
        let room = answer.room();
        let room = room.min(LARGE.max(room / 3));
        let title = match definition {
            Some(_) => format!("Source of {} in {}:", symbol.name, symbol.file),
            None => format!("From {}:", symbol.file),
        };
        let section =
            source.and_then(|source| source_section(title, symbol, &source, hit.line, room));
        answer.sections.extend(section);
    }
}

/// A few hits for a name besides its own definitions.
pub fn also_matching(
    codebase: Codebase<'_>,
    subject: &[NodeId],
    budget: Budget,
) -> Option<Section> {
    const SHOWN: usize = 4;
    let graph = codebase.graph;
    let name = graph[subject[0]].name();
    let found = codebase
        .search(
            name,
            &Walk::default(),
            subject.len().min(MAX_HITS) + 2 * SHOWN,
        )
        .ok()?;
    let is_other = |hit: &&Hit| hit.node.is_none_or(|node| graph[node].name() != name);
    let hits = found.hits.iter().filter(is_other).take(SHOWN);
    Section::new("matches", "Also matching:")
        .listing(hits, budget, |hit| hit_row(graph, hit))
        .unless_empty()
}
