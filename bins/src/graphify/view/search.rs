//! The sheet of a search: what the text names, the answer that `query` gives, and names that it is part of.

use std::cmp::Reverse;

use graphify_core::{Budget, Codebase, Graph, Kind, NodeId, Section, Walk, render};
use rustc_hash::FxHashSet;

use super::sheet::{Detail, Excerpt, ItemKind, List, Note, Row, Sheet};
use super::writer::Writer;

/// The sections that describe a definition. Its own sheet has all that they have.
const DESCRIPTIONS: [&str; 6] = [
    "node",
    "source",
    "outline",
    "incoming",
    "outgoing",
    "candidates",
];

/// In a larger graph, reading every name would take seconds and gigabytes.
const MAX_SCANNED_NODES: usize = 1_000_000;

pub fn search(writer: &mut Writer<'_>, codebase: Codebase<'_>, question: &str) -> Sheet {
    let graph = writer.graph;
    let mut sheet = Sheet::of(
        writer
            .catalog
            .other(ItemKind::Ask, question, question, false),
    );
    let question = question.trim();
    let answer = render::ask(codebase, question, &Walk::default(), Budget::UNLIMITED);
    let is_refused = answer
        .sections
        .iter()
        .any(|section| section.kind == "refused");

    let named = if is_refused {
        Vec::new()
    } else {
        graph.resolve(question)
    };
    let line = question
        .rsplit_once(':')
        .map(|(_, line)| line.trim_start_matches('L'));
    let line = line.and_then(|line| line.parse().ok());
    sheet.add(
        writer.list("named", distinct(graph, &named), |writer, node| Row {
            sites: Vec::from_iter(line),
            ..Row::of(writer.node(node))
        }),
    );
    if !question.is_empty() && !question.contains(char::is_whitespace) {
        let similar = containing(graph, question, &named);
        sheet.add(writer.nodes("similar", distinct(graph, &similar)));
        let mut problems: Vec<_> = graph.problems().iter().collect();
        problems.retain(|(path, _)| path.contains(question));
        sheet.add(
            writer.list("problems", problems, |writer, (path, problem)| {
                Row::of(writer.file(path)).with([Detail::Remark(problem.to_string())])
            }),
        );
    }

    let is_hits = |section: &&Section| matches!(section.kind, "exact" | "matches");
    let hits = answer.sections.iter().filter(is_hits);
    if hits.map(|section| section.total).sum::<usize>() >= render::MAX_HITS {
        sheet.notes.push(Note::BestHits(render::MAX_HITS));
    }
    for section in answer.sections {
        if !named.is_empty() && DESCRIPTIONS.contains(&section.kind) {
            continue;
        }
        if section.source.is_empty() {
            sheet.lists.push(list_of(writer, section));
        } else {
            let lines = section.source.into_iter();
            sheet.sources.push(Excerpt {
                title: Some(section.title),
                lines: lines.map(|line| (line.line, line.text)).collect(),
                omitted: 0,
            });
        }
    }
    sheet
}

/// One of each set of overloads.
fn distinct(graph: &Graph, nodes: &[NodeId]) -> Vec<NodeId> {
    let mut seen = FxHashSet::default();
    let is_new = |&node: &NodeId| seen.insert((graph[node].file, &graph[node].qualified_name));
    nodes.iter().copied().filter(is_new).collect()
}

/// The nodes that have `part` in their names, so that there is something to choose while a name is being typed.
fn containing(graph: &Graph, part: &str, except: &[NodeId]) -> Vec<NodeId> {
    if graph.node_count() > MAX_SCANNED_NODES {
        return Vec::new();
    }
    let part = part.to_lowercase();
    let is_qualified = part.contains('.');
    let except: FxHashSet<_> = except.iter().collect();
    let mut found = Vec::new();
    for (id, node) in graph.nodes() {
        let name = if is_qualified {
            &node.qualified_name
        } else {
            node.name()
        };
        if node.file.is_some()
            && node.kind != Kind::Rationale
            && let Some(start) = name.to_lowercase().find(&part)
            && !except.contains(&id)
        {
            let is_major = node.kind.is_type() || node.kind.is_callable();
            found.push(((node.is_test, start > 0, Reverse(is_major), name.len()), id));
        }
    }
    found.sort_unstable();
    found.into_iter().map(|(_, id)| id).collect()
}

fn list_of(writer: &mut Writer<'_>, section: Section) -> List {
    let quotes_text = matches!(section.kind, "exact" | "matches" | "mentions");
    let rows = section.rows.iter();
    let rows = rows.flat_map(|row| std::iter::once(row).chain(&row.folded));
    let mut list = writer.list("answer", rows, |writer, row| {
        let symbol = &row.symbol;
        let item = if symbol.kind != Kind::File {
            let kind = ItemKind::Node(symbol.kind);
            match writer.graph.node_with_id(&symbol.id) {
                Some(node) => writer.node(node),
                None => writer
                    .catalog
                    .other(kind, &symbol.name, &symbol.file, false),
            }
        } else if symbol.file.is_empty() || symbol.file.ends_with('/') {
            writer
                .catalog
                .other(ItemKind::Folder, &symbol.file, &symbol.file, false)
        } else {
            writer.file(&symbol.file)
        };
        let detail = if quotes_text {
            Detail::Code
        } else {
            Detail::Remark
        };
        Row {
            item,
            sites: row.sites.clone(),
            details: vec![
                Detail::How(row.relation.clone()),
                detail(row.detail.clone()),
            ],
        }
    });
    list.about.title = Some(section.title);
    list.about.notes = section.notes.into_iter().map(Note::Text).collect();
    list
}
