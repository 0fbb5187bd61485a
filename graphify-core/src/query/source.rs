//! The source of a definition, and the outline of a file or a type.

use super::codebase::{Codebase, read};
use crate::graph::{Graph, Kind, NodeId};
use crate::spans::extents;
use crate::text::files::redacted;

/// Lines of a file, as they are on disk now.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Source {
    /// The number of the first line.
    pub first_line: u32,
    /// The lines, without their ends.
    pub lines: Vec<String>,
}

/// The source of a node, with its decorators.
pub fn source(codebase: Codebase<'_>, node: NodeId) -> Option<Source> {
    let graph = codebase.graph;
    let file = graph[node].file?;
    let (_, lines) = extents(graph, file)
        .into_iter()
        .find(|(other, _)| *other == node)?;
    if *lines.end() == 0 {
        return None;
    }
    lines_of(
        codebase,
        graph.path(Some(file)),
        *lines.start(),
        *lines.end(),
    )
}

/// All lines of a file that a scan lists. The path may be anyone's, so an ignored file is not read.
pub fn whole_file(codebase: Codebase<'_>, path: &str) -> Option<Source> {
    codebase.text?.files().ok()?.get(path)?;
    lines_of(codebase, path, 1, u32::MAX)
}

/// The lines of a file from `first` to `last`.
pub fn lines_of(codebase: Codebase<'_>, path: &str, first: u32, last: u32) -> Option<Source> {
    let first_line = first.max(1);
    let text = read(codebase, path)?;
    let wanted = text
        .lines()
        .take(last as usize)
        .skip(first_line as usize - 1);
    let lines: Vec<_> = wanted
        .map(|line| redacted(path, line).into_owned())
        .collect();
    if lines.is_empty() {
        return None;
    }
    Some(Source { first_line, lines })
}

/// What is defined in a file or a type, in the order of the source, each with how deeply it is nested.
///
/// What is local to a function is left out.
pub fn outline(graph: &Graph, subject: NodeId) -> Vec<(NodeId, usize)> {
    let mut outline = Vec::new();
    let mut seen = rustc_hash::FxHashSet::from_iter([subject]);
    let mut pending = vec![(subject, 0)];
    while let Some((node, depth)) = pending.pop() {
        if node != subject {
            outline.push((node, depth - 1));
            if graph[node].kind.is_callable() {
                continue;
            }
        }
        let edges = graph.outgoing(node);
        let members = edges.filter(|(_, edge)| edge.relation == crate::graph::Relation::Contains);
        let mut members: Vec<_> = members.map(|(member, _)| member).collect();
        // A type's methods may be in other files, as in Go. A file's outline is of that file alone.
        if graph[subject].kind == Kind::File {
            members.retain(|&member| graph[member].file == graph[subject].file);
        }
        members.retain(|&member| graph[member].kind != Kind::Rationale && seen.insert(member));
        members.sort_by_key(|&member| {
            let is_elsewhere = graph[member].file != graph[node].file;
            (is_elsewhere, graph[member].file, graph[member].lines.name)
        });
        pending.extend(members.into_iter().rev().map(|member| (member, depth + 1)));
    }
    if graph[subject].kind == Kind::File {
        // Those are then methods of a type that another file defines.
        let in_file = graph[subject]
            .file
            .into_iter()
            .flat_map(|file| graph.nodes_in(file));
        let is_stray = |node: &NodeId| {
            let owner = super::edges::owner(graph, *node);
            !seen.contains(node)
                && owner.is_some_and(|owner| graph[owner].file != graph[*node].file)
        };
        outline.extend(in_file.filter(is_stray).map(|node| (node, 0)));
    }
    outline
}
