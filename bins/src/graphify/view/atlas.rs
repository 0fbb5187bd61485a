//! What several sheets of one graph need, worked out once and only when it is asked for.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use graphify_core::{Codebase, FileId, Graph, Kind, NodeId, Overview};
use rustc_hash::FxHashMap;

pub struct Atlas {
    /// In the order of their paths, so a folder is a range of them.
    files: Vec<(FileId, OnceLock<FileFacts>)>,
    overview: OnceLock<Overview>,
    groups: OnceLock<Groups>,
}

pub struct FileFacts {
    pub is_test: bool,
    pub symbols: usize,
    /// How many edges it has into each other file.
    pub uses: Vec<(FileId, usize)>,
}

/// What only a look at every node tells.
#[derive(Default)]
pub struct Groups {
    pub symbols: usize,
    /// By name, those of the product first.
    pub tables: Vec<NodeId>,
    /// The members of each that are in the project.
    pub communities: BTreeMap<u32, Vec<NodeId>>,
}

impl Atlas {
    pub fn of(graph: &Graph) -> Self {
        let mut files: Vec<_> = graph.files().collect();
        files.retain(|&(file, path)| !path.is_empty() && graph.nodes_in(file).next().is_some());
        files.sort_by_key(|&(_, path)| path);
        let files = files.into_iter().map(|(file, _)| (file, OnceLock::new()));
        Self {
            files: files.collect(),
            overview: OnceLock::new(),
            groups: OnceLock::new(),
        }
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// The file at a position.
    pub fn file(&self, position: usize) -> FileId {
        self.files[position].0
    }

    /// The positions of the files whose paths start with `prefix`.
    pub fn below(&self, graph: &Graph, prefix: &str) -> Range<usize> {
        let path = |(file, _): &(FileId, _)| graph.path(Some(*file));
        let start = self.files.partition_point(|file| path(file) < prefix);
        let count = self.files[start..].partition_point(|file| path(file).starts_with(prefix));
        start..start + count
    }

    pub fn facts(&self, graph: &Graph, position: usize) -> &FileFacts {
        let (file, facts) = &self.files[position];
        facts.get_or_init(|| FileFacts::of(graph, *file))
    }

    pub fn overview(&self, codebase: Codebase<'_>) -> &Overview {
        self.overview.get_or_init(|| codebase.overview())
    }

    pub fn groups(&self, graph: &Graph) -> &Groups {
        self.groups.get_or_init(|| Groups::of(graph))
    }
}

impl FileFacts {
    fn of(graph: &Graph, file: FileId) -> Self {
        let mut is_test = false;
        let mut symbols = 0;
        let mut uses = FxHashMap::<FileId, usize>::default();
        for id in graph.nodes_in(file) {
            let node = &graph[id];
            is_test |= node.kind == Kind::File && node.is_test;
            symbols += usize::from(node.kind.is_code());
            let used = graph.outgoing(id).filter(|(_, edge)| edge.is_use());
            for other in used.filter_map(|(target, _)| graph[target].file) {
                *uses.entry(other).or_default() += 1;
            }
        }
        uses.remove(&file);
        Self {
            is_test,
            symbols,
            uses: uses.into_iter().collect(),
        }
    }
}

impl Groups {
    fn of(graph: &Graph) -> Self {
        let mut groups = Self::default();
        for (id, node) in graph.nodes() {
            if node.kind == Kind::Table {
                groups.tables.push(id);
            }
            if node.file.is_none() || node.kind == Kind::Rationale {
                continue;
            }
            groups.symbols += usize::from(node.kind.is_code());
            if let Some(community) = node.community {
                groups.communities.entry(community).or_default().push(id);
            }
        }
        let order = |&table: &NodeId| (graph[table].is_test, graph[table].name());
        groups.tables.sort_by_key(order);
        groups
    }
}
