//! Files of the product that import one another, directly or in a ring.
//!
//! Kosaraju's algorithm finds the groups of files that all reach each other. A breadth-first search inside each
//! then finds a shortest ring to show.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::changes::file_node;
use super::codebase::{Codebase, read};
use super::edges::is_guess;
use super::entry_points::folder_of;
use crate::graph::{FileId, Graph, Kind, NodeId, Relation};
use crate::spans::Spans;
use crate::text::files::{file_name, is_auxiliary};

/// From how many files of a group a shortest ring is sought.
const MAX_STARTS: usize = 64;

/// A group of files that all import each other, at least indirectly.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ImportCycle {
    /// Every file of the group.
    pub files: Vec<FileId>,
    /// One short ring in it. Each file imports the next at the given line, and the last imports the first.
    pub ring: Vec<(FileId, u32)>,
}

/// For each file, the files that it imports, each with a line that does.
type Imports = BTreeMap<FileId, BTreeMap<FileId, u32>>;

/// The largest group first. An import inside a function is left out, since that is how a cycle is broken.
pub fn import_cycles(codebase: Codebase<'_>) -> Vec<ImportCycle> {
    let graph = codebase.graph;
    let files = graph
        .files()
        .map(|(file, _)| (file, imports_of(graph, file, &[])));
    // Only the files that seem to be in a cycle are read, to see which of their imports run.
    let suspects = cycles(&files.collect())
        .into_iter()
        .flat_map(|cycle| cycle.files);
    let confirmed = suspects.map(|file| {
        let text = read(codebase, graph.path(Some(file))).unwrap_or_default();
        (file, imports_of(graph, file, &type_only_lines(&text)))
    });
    cycles(&confirmed.collect())
}

/// The lines under Python's `if TYPE_CHECKING:`, and those of TypeScript's `import type`.
fn type_only_lines(text: &str) -> Vec<u32> {
    let mut lines = Vec::new();
    let mut is_type_only = false;
    for (line, number) in text.lines().zip(1..) {
        // A statement goes on for as long as its lines are indented.
        if line.starts_with(char::is_alphabetic) {
            is_type_only = line.starts_with("if ") && line.contains("TYPE_CHECKING")
                || line.starts_with("import type ")
                || line.starts_with("export type ");
        }
        if is_type_only {
            lines.push(number);
        }
    }
    lines
}

fn cycles(imports: &Imports) -> Vec<ImportCycle> {
    let mut importers = Imports::new();
    for (&file, imported) in imports {
        for (&other, &line) in imported {
            importers.entry(other).or_default().insert(file, line);
        }
    }
    let mut seen = BTreeSet::new();
    let finished: Vec<_> = imports
        .keys()
        .flat_map(|&file| post_order(imports, file, &mut seen))
        .collect();
    seen.clear();
    let mut cycles = Vec::new();
    for &file in finished.iter().rev() {
        let mut files = post_order(&importers, file, &mut seen);
        if files.len() < 2 {
            continue;
        }
        files.sort_unstable();
        let rings = files
            .iter()
            .take(MAX_STARTS)
            .filter_map(|&start| shortest_ring(imports, &files, start));
        let ring = rings.min_by_key(Vec::len).unwrap_or_default();
        cycles.push(ImportCycle { files, ring });
    }
    cycles.sort_by_key(|cycle| (std::cmp::Reverse(cycle.files.len()), cycle.files[0]));
    cycles
}

/// What a product file imports as it is loaded, outside the sorted lines `skipped`.
fn imports_of(graph: &Graph, file: FileId, skipped: &[u32]) -> BTreeMap<FileId, u32> {
    let mut imports = BTreeMap::new();
    let is_product = |&node: &NodeId| !graph[node].is_test && !is_auxiliary(graph.path(Some(file)));
    let Some(node) = file_node(graph, file).filter(is_product) else {
        return imports;
    };
    let spans = Spans::of(graph, file);
    // `from . import cli` has an edge to the package too, but takes nothing from it.
    let is_package = |node: NodeId| graph[node].name() == "__init__.py";
    let modules = graph
        .outgoing(node)
        .filter(|&(target, _)| graph[target].kind == Kind::File && !is_package(target));
    let module_lines: BTreeSet<_> = modules.map(|(_, edge)| edge.line).collect();
    let path = graph.path(Some(file));
    let inner_folder = match file_name(path) {
        "mod.rs" | "lib.rs" | "main.rs" => Some(folder_of(path).to_owned()),
        _ => path.strip_suffix(".rs").map(|module| format!("{module}/")),
    };
    for (target, edge) in graph.outgoing(node) {
        let is_deferred = spans
            .at(edge.line)
            .is_some_and(|holder| graph[holder].kind.is_callable());
        if is_package(target) && module_lines.contains(&edge.line) {
            continue;
        }
        // A module of Rust that passes on what its submodules define does not depend on them.
        let is_submodule = inner_folder
            .as_ref()
            .is_some_and(|folder| graph.path(graph[target].file).starts_with(folder));
        let runs = !is_submodule && !is_deferred && skipped.binary_search(&edge.line).is_err();
        if edge.relation == Relation::Imports
            && !is_guess(edge)
            && runs
            && let Some(other) = graph[target].file
            && other != file
        {
            let line = imports.entry(other).or_insert(edge.line);
            *line = edge.line.min(*line);
        }
    }
    imports
}

/// The unseen files that `start` reaches, each after those that it leads to.
fn post_order(edges: &Imports, start: FileId, seen: &mut BTreeSet<FileId>) -> Vec<FileId> {
    let next_of = |file| edges.get(&file).into_iter().flat_map(BTreeMap::keys);
    let mut order = Vec::new();
    let mut stack = Vec::new();
    if seen.insert(start) {
        stack.push((start, next_of(start)));
    }
    while let Some((file, next)) = stack.last_mut() {
        match next.find(|&&other| seen.insert(other)) {
            Some(&other) => stack.push((other, next_of(other))),
            None => {
                order.push(*file);
                stack.pop();
            }
        }
    }
    order
}

fn shortest_ring(imports: &Imports, group: &[FileId], start: FileId) -> Option<Vec<(FileId, u32)>> {
    let mut reached_from = BTreeMap::new();
    let mut pending = VecDeque::from([start]);
    while !reached_from.contains_key(&start) {
        let file = pending.pop_front()?;
        for (&other, &line) in imports.get(&file)? {
            if group.binary_search(&other).is_ok() && !reached_from.contains_key(&other) {
                reached_from.insert(other, (file, line));
                pending.push_back(other);
            }
        }
    }
    let mut ring = vec![reached_from[&start]];
    while let Some(&(file, _)) = ring.last()
        && file != start
    {
        ring.push(reached_from[&file]);
    }
    ring.reverse();
    Some(ring)
}
