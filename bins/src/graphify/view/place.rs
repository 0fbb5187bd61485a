//! What the page can show, as the fragment of its URL names it.

use graphify_core::{Graph, Kind, NodeId};
use serde::Deserialize;

/// Everything is named by path and name, so a link still works after an edit has moved the lines.
#[derive(Debug, Deserialize)]
#[serde(tag = "kind", content = "name", rename_all = "camelCase")]
pub enum Place {
    Page(Listing),
    /// A path with its closing `/`. It is empty for the root.
    Folder(String),
    File(String),
    /// `path::qualified name`. The path is empty for what is outside the project.
    Symbol(String),
    /// Its number.
    Community(String),
    /// Anything that `query` takes.
    Ask(String),
}

/// A list of the whole project.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Listing {
    Overview,
    Routes,
    Tables,
    Communities,
    Problems,
}

/// The path and the qualified name in a [`Place::Symbol`]. Either may have `::` in it.
pub fn split_symbol<'s>(graph: &Graph, symbol: &'s str) -> (&'s str, &'s str) {
    let mut splits = symbol
        .match_indices("::")
        .map(|(at, mark)| (&symbol[..at], &symbol[at + mark.len()..]));
    let first = splits.clone().next().unwrap_or(("", symbol));
    let of_a_file = splits.find(|(path, _)| graph.file_id(path).is_some());
    of_a_file.unwrap_or(first)
}

/// The definitions of one name in one file. Overloads are one subject, as they are for the tools.
pub fn overloads(graph: &Graph, path: &str, name: &str) -> Vec<NodeId> {
    let mut nodes: Vec<_> = match graph.file_id(path).filter(|_| !path.is_empty()) {
        Some(file) => graph.nodes_in(file).collect(),
        None => graph.named(name).chain(graph.resolve(name)).collect(),
    };
    nodes.retain(|&id| {
        let node = &graph[id];
        node.kind != Kind::File && *node.qualified_name == *name && graph.path(node.file) == path
    });
    nodes.sort_by_key(|&id| (graph[id].lines.name, id));
    nodes.dedup();
    nodes
}

/// The node that stands for a whole file.
pub fn file_node(graph: &Graph, path: &str) -> Option<NodeId> {
    let mut nodes = graph.nodes_in(graph.file_id(path)?);
    nodes.find(|&node| graph[node].kind == Kind::File)
}
