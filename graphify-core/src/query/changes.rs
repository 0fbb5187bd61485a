//! A change, and how changed lines become one.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use crate::graph::{FileId, Graph, Kind, NodeId, Relation};
use crate::spans::Spans;

/// The changed lines of each file, by its path in the project.
pub type ChangedLines = BTreeMap<String, Vec<RangeInclusive<u32>>>;

/// A change, as the starting points of a search for its dependents.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ChangeSet {
    /// What changed. A type stands for its members too, and a file for all that is in it.
    pub changed: Vec<NodeId>,
    /// The names of the definitions that were removed or renamed.
    pub removed: Vec<String>,
    /// What still uses a definition that is gone, with that definition's name.
    pub orphaned: Vec<(NodeId, String)>,
    /// Changed files of which the graph knows nothing.
    pub unknown_files: Vec<String>,
    /// Whether `changed` is exact, and not to be widened to members.
    pub is_exact: bool,
    /// How many edges away to look; all the way if none.
    pub depth: Option<usize>,
}

impl ChangeSet {
    /// A change to these nodes and to everything that is defined in them.
    pub fn of(nodes: impl AsRef<[NodeId]>) -> Self {
        Self {
            changed: nodes.as_ref().to_vec(),
            ..Self::default()
        }
    }

    /// Whether nothing has changed.
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty()
            && self.removed.is_empty()
            && self.orphaned.is_empty()
            && self.unknown_files.is_empty()
    }
}

pub fn change_at(graph: &Graph, lines: &ChangedLines) -> ChangeSet {
    let mut change = ChangeSet {
        is_exact: true,
        ..ChangeSet::default()
    };
    for (path, lines) in lines {
        let file = graph.file_id(path);
        let Some((file, file_node)) = file.and_then(|file| Some((file, file_node(graph, file)?)))
        else {
            change.unknown_files.push(path.clone());
            continue;
        };
        let spans = Spans::of(graph, file);
        change
            .changed
            .extend(lines.iter().flat_map(|range| spans.within(range)));
        change
            .changed
            .extend(users_of_imports(graph, file, file_node, lines));
    }
    change.changed.sort_unstable();
    change.changed.dedup();
    change
}

pub fn missing_names(graph: &Graph, old: &Graph) -> Vec<String> {
    let mut names = Vec::new();
    for (_, node) in old.nodes() {
        // One that only moved to another file still has its name.
        let is_same = |other: NodeId| graph[other].qualified_name == node.qualified_name;
        let is_named_by_others =
            node.kind.is_code() && node.kind != Kind::Constructor && !node.is_test;
        if is_named_by_others && !graph.named(node.name()).any(is_same) {
            names.push(node.name().to_owned());
        }
    }
    names.sort_unstable();
    names.dedup();
    names
}

/// The node that stands for a whole file.
pub fn file_node(graph: &Graph, file: FileId) -> Option<NodeId> {
    graph
        .nodes_in(file)
        .find(|&node| graph[node].kind == Kind::File)
}

/// A changed import changes what the file's definitions mean by that name.
fn users_of_imports(
    graph: &Graph,
    file: FileId,
    file_node: NodeId,
    lines: &[RangeInclusive<u32>],
) -> Vec<NodeId> {
    let mut imported = FxHashSet::default();
    for (target, edge) in graph.outgoing(file_node) {
        if edge.relation == Relation::Imports
            && lines.iter().any(|range| range.contains(&edge.line))
        {
            imported.insert(target);
        }
    }
    if imported.is_empty() {
        return Vec::new();
    }
    // An import of a whole module brings in everything that is defined there.
    let mut modules = FxHashSet::default();
    if imported
        .iter()
        .all(|&target| graph[target].kind == Kind::File)
    {
        modules.extend(imported.iter().map(|&module| graph[module].file));
    }
    let is_imported =
        |used: NodeId| imported.contains(&used) || modules.contains(&graph[used].file);
    let uses_import = |&node: &NodeId| {
        let mut edges = graph.outgoing(node);
        node != file_node && edges.any(|(used, edge)| edge.is_use() && is_imported(used))
    };
    graph.nodes_in(file).filter(uses_import).collect()
}
