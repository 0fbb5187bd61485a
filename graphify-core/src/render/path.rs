//! The words for a path.

use super::answer::{Answer, Section};
use super::budget::Budget;
use super::row::{Row, Symbol, counted, joined_by, path_of, verb};
use crate::graph::{Graph, NodeId, Relation};
use crate::query::edges::is_guess;
use crate::query::path_in_words::paths_in_words;
use crate::query::{Codebase, Hop, Path, PathKind, PathOptions};

pub fn between(
    graph: &Graph,
    sources: &[NodeId],
    targets: &[NodeId],
    options: PathOptions,
    budget: Budget,
) -> Answer {
    if let Some(path) = graph.shortest_path(sources, targets, options) {
        return Answer::new([section(graph, &path, budget)], budget);
    }
    let source = Symbol::of(graph, sources[0]);
    let target = Symbol::of(graph, targets[0]);
    let title = format!(
        "No path of at most {} from {source} to {target}.",
        counted(options.max_hops, "hop")
    );
    let advice = if options.undirected {
        "Allow more hops."
    } else {
        "Allow more hops, or an undirected path."
    };
    let section = Section::new("path", title).with_note(advice);
    Answer::new(
        [section.with_note("A call that the graph could not resolve may still join them.")],
        budget,
    )
}

/// The chains of calls between the best matches of two descriptions. The first is cut last.
pub fn in_words(codebase: Codebase<'_>, from: &str, to: &str, budget: Budget) -> Option<Answer> {
    let graph = codebase.graph;
    let (paths, others) = paths_in_words(codebase, from, to)?;
    let note = format!(
        "The ends are the best matches for \"{from}\" and \"{to}\" that calls join. Name others if they are wrong."
    );
    let mut chains = paths
        .iter()
        .map(|path| section(graph, path, budget).with_share(path.hops.len() + 1));
    let mut answer = Answer::new([chains.next()?.with_note(note)], budget);
    for mut chain in chains {
        chain.title.insert_str(0, "Or ");
        // Half a chain leads nowhere.
        if chain.to_string().len() < answer.room() {
            answer.sections.push(chain);
        }
    }
    let row = |node| Row::summary(graph, node);
    let others = Section::new("matches", "Other matches of its end:").listing(others, budget, row);
    let room = Budget::tokens(answer.room() / 3);
    let others = Answer::new(others.unless_empty(), room).sections;
    answer
        .sections
        .extend(others.into_iter().filter_map(Section::unless_empty));
    Some(answer)
}

fn section(graph: &Graph, path: &Path, budget: Budget) -> Section {
    let end = path.hops.last().map_or(path.start, |hop| hop.to);
    let hops = counted(path.hops.len(), "hop");
    let title = format!(
        "{} to {} in {hops}:",
        graph[path.start].qualified_name, graph[end].qualified_name
    );
    let note = match path.kind {
        PathKind::Calls => "",
        PathKind::CallsBack => "No calls lead that way; this is the way back.",
        PathKind::Forwards if path.hops.iter().all(|hop| is_chain(graph, hop)) => "",
        PathKind::Forwards => "No chain of resolved calls was found; this path uses other edges.",
        PathKind::Undirected => {
            "No chain of resolved calls was found; this path ignores direction."
        }
    };
    let rows = [Row::of(graph, path.start)]
        .into_iter()
        .chain(path.hops.iter().map(|hop| row(graph, hop)));
    Section::new("path", title)
        .listing(rows, budget, Row::primary)
        .with_note(note)
}

/// Whether a hop is as good as a call: it is one, or a framework or a statement makes it.
fn is_chain(graph: &Graph, hop: &Hop) -> bool {
    let is_call = matches!(
        hop.edge.relation,
        Relation::Calls | Relation::CallsIndirectly | Relation::Overrides
    );
    !is_guess(&hop.edge) && (is_call || joined_by(graph, &hop.edge).is_some())
}

fn row(graph: &Graph, hop: &Hop) -> Row {
    let edge = &hop.edge;
    let arrow = match (edge.relation, hop.is_forward) {
        (Relation::Overrides, false) => "--dispatches_to-->".into(),
        (_, true) => format!("--{}-->", verb(graph, edge)),
        (_, false) => format!("<--{}--", verb(graph, edge)),
    };
    let mut row = Row::of(graph, hop.to).related(arrow);
    row.confidence = Some(edge.confidence);
    if matches!(edge.relation, Relation::Overrides | Relation::Contains) {
        return row;
    }
    let mut detail = format!("at {}:{}", path_of(graph, edge.file), edge.line);
    if let Some(context) = joined_by(graph, edge) {
        detail += &format!(", by {context}");
    }
    if is_guess(edge) {
        detail += ", by name alone (AMBIGUOUS)";
    }
    row.detailed(detail)
}
