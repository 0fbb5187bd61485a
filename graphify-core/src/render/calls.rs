//! The words for callers, callees, importers and subtypes.

use super::answer::{Answer, Section};
use super::budget::Budget;
use super::mentions::{Lookup, unresolved_note};
use super::routes;
use super::row::{Priority, Row, Symbol, counted, labels, verb};
use super::subjects::{for_each, groups};
use crate::graph::{Direction, Graph, Kind, NodeId, Relation};
use crate::query::calls::accessors;
use crate::query::edges::{self, neighbours};
use crate::query::unused::is_claimed;
use crate::query::{Callers, Codebase, Neighbour, Reached};

/// What a row need not say in a list of calls.
const PLAIN_CALLS: &[&str] = &["calls", "indirect_call"];
const PLAIN_ACCESSES: &[&str] = &["references", "writes", "reads (table)", "writes (table)"];
/// Bytes that a row of a caller takes, about.
const BYTES_PER_ROW: usize = 72;

/// Which users of a field, a variable or a table are listed first.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

pub fn callers(
    codebase: Codebase<'_>,
    subjects: &[NodeId],
    first: Access,
    budget: Budget,
) -> Answer {
    let graph = codebase.graph;
    let answered = groups(graph, subjects).0.concat();
    let lookup = Lookup::new(codebase, &answered, &[]);
    let mut sections = for_each(graph, subjects, budget, |group| {
        caller_sections(codebase, group, &lookup, first, budget)
    });
    let first = sections.remove(0).with_note(lookup.caveat());
    sections.insert(0, first);
    // Mentions may be calls, so they come before the lists that surely are not.
    let position = sections
        .iter()
        .position(|section| matches!(section.kind, "importers" | "candidates"));
    if let Some(mentions) = lookup.section(graph, budget) {
        sections.insert(position.unwrap_or(sections.len()), mentions);
    }
    Answer::new(sections, budget)
}

fn caller_sections(
    codebase: Codebase<'_>,
    group: &[NodeId],
    lookup: &Lookup,
    first: Access,
    budget: Budget,
) -> Vec<Section> {
    let graph = codebase.graph;
    let mut callers = codebase.callers(group);
    if graph[group[0]].kind == Kind::File {
        callers.importers = graph.importers(group);
    }
    let symbol = Symbol::of(graph, group[0]);
    let name = symbol.name.clone();
    let list = |kind, title: String, users: &[Neighbour<'_>], implied: &[&str]| {
        user_rows(graph, Section::new(kind, title), users, implied, budget)
    };

    let is_data = matches!(
        symbol.kind,
        Kind::Field | Kind::Variable | Kind::Constant | Kind::Table
    );
    let mut further = Vec::new();
    let mut main = if is_data && callers.direct.is_empty() && !callers.other_uses.is_empty() {
        let edges = callers
            .other_uses
            .iter()
            .flat_map(|user| user.edges.iter().map(|edge| (user.node, *edge)));
        let (writes, reads): (Vec<_>, Vec<_>) =
            edges.partition(|(_, edge)| verb(graph, edge) == "writes");
        let mut lists = [("writers", "writer", writes), ("readers", "reader", reads)];
        if first == Access::Read || lists[0].2.is_empty() {
            lists.reverse();
        }
        let [(kind, noun, asked), (other_kind, other_noun, others)] =
            lists.map(|(kind, noun, edges)| (kind, noun, edges::group(graph, edges)));
        let other_count = counted(others.len(), other_noun);
        further.push(
            list(
                other_kind,
                format!("{other_count} of {name}:"),
                &others,
                PLAIN_ACCESSES,
            )
            .with_share(2),
        );
        let title = format!(
            "{} of {symbol}, and {other_count}:",
            counted(asked.len(), noun)
        );
        list(kind, title, &asked, PLAIN_ACCESSES)
    } else {
        let title = format!("Use {name} without calling it:");
        further.push(list("references", title, &callers.other_uses, &["references"]).with_share(3));
        list(
            "callers",
            callers_title(&symbol, &callers, lookup),
            &callers.direct,
            PLAIN_CALLS,
        )
    };
    main = main.about(symbol).with_share(6);
    main = main.with_note(unresolved_note(graph, group[0]));
    if let Some(note) = routes::unseen_uses(graph, group[0]) {
        main = main.with_note(note);
    } else if callers.is_empty() && lookup.is_clear() {
        main = main.with_note(if is_claimed(graph, group[0]) {
            "The project's text has no use of it, but a framework, a runtime or a supertype may call it unnamed."
        } else {
            "Nothing uses this: no edge, no unresolved call, and no mention in any text file."
        });
    } else if lookup.is_clear() {
        main = main.with_note("The project's text has no other mention.");
    }

    let mut accessors = accessors(graph, group[0]);
    accessors.sort_by_key(|&one| graph[one].name().starts_with("set") != (first == Access::Write));
    for accessor in accessors.into_iter().filter(|_| is_data) {
        let title = format!("Through {}:", graph[accessor].qualified_name);
        let users = codebase.callers([accessor]).direct;
        further.push(list("accessor", title, &users, PLAIN_CALLS).with_share(3));
    }

    let mut possible = Vec::new();
    let mut served: Vec<_> = callers.direct.iter().map(|caller| caller.node).collect();
    served.retain(|&caller| graph[caller].kind == Kind::Route);
    further.extend(routes::requests(graph, &served, budget));
    for (base, users) in &callers.via_override {
        let title = format!(
            "May reach {name} by calling {}, which it overrides:",
            graph[*base].qualified_name
        );
        possible.push(list("dispatch", title, users, PLAIN_CALLS).with_share(3));
    }
    let title = format!("May call {name}, matched by name alone (AMBIGUOUS):");
    possible.push(list("ambiguous", title, &callers.ambiguous, PLAIN_CALLS));
    let title = format!("Import or document {name}:");
    let mut importers = list(
        "importers",
        title,
        &callers.importers,
        &["imports", "imports_from", "references"],
    );
    for row in &mut importers.rows {
        row.priority = Priority::Background;
    }
    further.push(importers);
    let further = possible
        .into_iter()
        .chain(further)
        .filter_map(Section::unless_empty);
    [main].into_iter().chain(further).collect()
}

/// The first line says all that there is, so that a reader does not stop at its zero.
fn callers_title(symbol: &Symbol, callers: &Callers<'_>, lookup: &Lookup) -> String {
    let dispatched: usize = callers
        .via_override
        .iter()
        .map(|(_, users)| users.len())
        .sum();
    let noun = if dispatched > 0 {
        "direct caller"
    } else {
        "caller"
    };
    let mut more = Vec::new();
    if dispatched > 0 {
        more.push(format!("{dispatched} through what it overrides"));
    }
    if callers.direct.is_empty() {
        let counts = [
            (callers.ambiguous.len(), "possible caller"),
            (callers.other_uses.len(), "other use"),
            (lookup.all().len(), "mention"),
        ];
        more.extend(
            counts
                .into_iter()
                .filter(|&(count, _)| count > 0)
                .map(|(count, noun)| counted(count, noun)),
        );
    }
    let more = if more.is_empty() {
        String::new()
    } else {
        format!(", and {}", more.join(", "))
    };
    format!("{} of {symbol}{more}:", counted(callers.direct.len(), noun))
}

/// Where a row each would not fit, the tests of one file share a row.
fn user_rows(
    graph: &Graph,
    section: Section,
    users: &[Neighbour<'_>],
    implied: &[&str],
    budget: Budget,
) -> Section {
    let is_crowded = users.len() * BYTES_PER_ROW > budget.bytes();
    let share_row = |a: &Neighbour<'_>, b: &Neighbour<'_>| {
        let [a, b] = [&graph[a.node], &graph[b.node]];
        is_crowded && a.is_test && b.is_test && a.file == b.file
    };
    let row = |user: &Neighbour<'_>| {
        Row::sites(graph, user).detailed(labels(graph, &user.edges, implied))
    };
    let mut section = section.listing(users.chunk_by(share_row), budget, |sharing| {
        let mut first = row(&sharing[0]);
        first.folded = sharing[1..].iter().map(row).collect();
        if sharing.len() > 1 {
            first.detail = format!("and {} more in this file", sharing.len() - 1);
        }
        first
    });
    section.total = users.len();
    section
}

pub fn callees(graph: &Graph, subjects: &[NodeId], budget: Budget) -> Answer {
    let sections = for_each(graph, subjects, budget, |group| {
        let callees = graph.callees(group);
        let symbol = Symbol::of(graph, group[0]);
        let row = |callee: &Neighbour<'_>| {
            Row::target(graph, callee)
                .detailed(labels(graph, &callee.edges, PLAIN_CALLS))
                .primary()
        };
        let title = format!(
            "{} may call, matched by name alone (AMBIGUOUS):",
            symbol.name
        );
        let guesses = Section::new("ambiguous", title).listing(&callees.ambiguous, budget, row);
        let title = format!(
            "{symbol} calls {} in this project:",
            counted(callees.resolved.len(), "symbol")
        );
        let main = Section::new("callees", title).listing(&callees.resolved, budget, row);
        [main.about(symbol).with_share(4)]
            .into_iter()
            .chain(guesses.unless_empty())
            .collect()
    });
    Answer::new(sections, budget)
}

pub fn importers(codebase: Codebase<'_>, subjects: &[NodeId], budget: Budget) -> Answer {
    let graph = codebase.graph;
    let mut sections = for_each(graph, subjects, budget, |group| {
        let importers = graph.importers(group);
        let symbol = Symbol::of(graph, group[0]);
        let title = format!("{} of {symbol}:", counted(importers.len(), "importer"));
        let section = Section::new("importers", title).about(symbol);
        vec![section.listing(&importers, budget, |importer| Row::sites(graph, importer))]
    });
    if sections[0].total == 0 {
        // An import that was not resolved names a file without its extension.
        let name = graph[subjects[0]].name();
        let is_file = graph[subjects[0]].kind == Kind::File;
        let word = if is_file {
            crate::text::files::without_extension(name)
        } else {
            name
        };
        let lookup = Lookup::new(codebase, &[], &[word]);
        sections[0].notes.extend(
            lookup
                .is_clear()
                .then(|| format!("No text file mentions {word}.")),
        );
        sections.extend(lookup.section(graph, budget));
    }
    Answer::new(sections, budget)
}

pub fn imports(graph: &Graph, subjects: &[NodeId], budget: Budget) -> Answer {
    let sections = for_each(graph, subjects, budget, |group| {
        let imported = neighbours(graph, group, Direction::Outgoing, |edge| {
            edge.relation == Relation::Imports
        });
        let symbol = Symbol::of(graph, group[0]);
        let section =
            Section::new("imports", format!("{symbol} imports {}:", imported.len())).about(symbol);
        vec![section.listing(&imported, budget, |target| Row::target(graph, target))]
    });
    Answer::new(sections, budget)
}

/// Every subtype or supertype of a type, or the same of a method by overriding.
pub fn lineage(
    codebase: Codebase<'_>,
    subjects: &[NodeId],
    direction: Direction,
    budget: Budget,
) -> Answer {
    let graph = codebase.graph;
    let mut sections = for_each(graph, subjects, budget, |group| {
        let subject = &graph[group[0]];
        let is_method = subject.kind.is_callable();
        let (kind, noun, mut related) = match direction {
            Direction::Incoming if is_method => ("subtypes", "override", graph.subtypes(group)),
            Direction::Incoming => ("subtypes", "subtype", graph.subtypes(group)),
            Direction::Outgoing if is_method => {
                ("supertypes", "base method", graph.supertypes(group))
            }
            Direction::Outgoing => ("supertypes", "supertype", graph.supertypes(group)),
        };
        related.sort_by_key(|reached| graph[reached.node].is_test);
        let symbol = Symbol::of(graph, group[0]);
        let mut section = Section::new(
            kind,
            format!("{} of {symbol}:", counted(related.len(), noun)),
        )
        .about(symbol);
        // Only the signature shows a supertype from outside the project.
        if kind == "supertypes" {
            section = section.with_note(&*subject.signature);
        }
        let row = |Reached { node, via }| {
            let row = Row::of(graph, node);
            if group.contains(&via) {
                row
            } else {
                row.detailed(format!("via {}", graph[via].qualified_name))
            }
        };
        vec![section.listing(related, budget, row)]
    });
    if sections[0].kind == "subtypes" && sections[0].total == 0 {
        sections.extend(Lookup::new(codebase, subjects, &[]).section(graph, budget));
    }
    Answer::new(sections, budget)
}
