//! Indexes files given as text, and lists what the graph says of them.

use std::collections::BTreeSet;

use graphify_core::{Confidence, Graph, NodeId, Relation};

pub fn index(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Graph {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = root.path().join(path.as_ref());
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    graphify_core::index(root.path()).unwrap()
}

pub fn name(graph: &Graph, node: NodeId) -> &str {
    &graph[node].qualified_name
}

/// The edges of a relation that are not guesses, as `from > to`.
pub fn edges(graph: &Graph, relation: Relation) -> BTreeSet<String> {
    let sure = graph
        .edges()
        .filter(|(.., edge)| edge.relation == relation && edge.confidence != Confidence::Ambiguous);
    sure.map(|(from, to, _)| format!("{} > {}", name(graph, from), name(graph, to)))
        .collect()
}

/// Each definition, as `kind name`.
pub fn definitions(graph: &Graph) -> BTreeSet<String> {
    let code = graph.nodes().filter(|(_, node)| node.kind.is_code());
    code.map(|(_, node)| format!("{} {}", node.kind, node.qualified_name))
        .collect()
}
