//! From lines of files to the definitions that hold them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Impact;
use crate::graph::{Graph, Kind, NodeId, Relation};

/// The changed lines of each file, by its path in the project.
pub type ChangedLines = BTreeMap<String, Vec<RangeInclusive<u32>>>;

impl Graph {
    /// The change that these lines make: the innermost definitions that hold them, or else their files.
    pub fn change_at(&self, lines: &ChangedLines) -> Impact {
        let mut impact = Impact {
            is_exact: true,
            ..Impact::default()
        };
        let files = self.nodes_by_path(|path| lines.contains_key(path));
        for (path, lines) in lines {
            let nodes = files.get(&**path).map_or(&[][..], Vec::as_slice);
            let Some(&file) = nodes.iter().find(|&&node| self[node].kind == Kind::File) else {
                impact.unknown_files.push(path.clone());
                continue;
            };
            impact.changed.extend(self.holders(nodes, lines));
            impact
                .changed
                .extend(self.users_of_imports(file, nodes, lines));
        }
        impact.changed.sort_unstable();
        impact.changed.dedup();
        impact
    }

    /// The nodes of the wanted files, by path.
    pub(super) fn nodes_by_path(
        &self,
        is_wanted: impl Fn(&str) -> bool,
    ) -> FxHashMap<&str, Vec<NodeId>> {
        let wanted: Vec<_> = self.files().map(|(_, path)| is_wanted(path)).collect();
        let mut files = FxHashMap::<_, Vec<_>>::default();
        for (id, node) in self.nodes() {
            if node
                .file
                .is_some_and(|file| wanted.get(file.0 as usize) == Some(&true))
                && node.kind != Kind::Rationale
            {
                files.entry(self.path(node.file)).or_default().push(id);
            }
        }
        files
    }

    /// Those of one file's nodes that are the innermost at any of these lines.
    pub(super) fn holders(&self, nodes: &[NodeId], lines: &[RangeInclusive<u32>]) -> Vec<NodeId> {
        let stretches = self.stretches(nodes);
        let started = |line: &u32| stretches.partition_point(|(start, _)| start <= line);
        let within = |range: &RangeInclusive<u32>| {
            stretches.get(started(range.start()).saturating_sub(1)..started(range.end()))
        };
        let mut holders: Vec<_> = lines
            .iter()
            .filter_map(within)
            .flatten()
            .filter_map(|&(_, holder)| holder)
            .collect();
        holders.sort_unstable();
        holders.dedup();
        holders
    }

    /// Each line at which the innermost node may change, in order, and that node.
    fn stretches(&self, nodes: &[NodeId]) -> Vec<(u32, Option<NodeId>)> {
        let mut nodes = nodes.to_vec();
        nodes.sort_by_key(|&id| {
            (
                self[id].lines.first,
                self[id].kind != Kind::File,
                Reverse(self[id].lines.last),
            )
        });
        let first = |id: NodeId| self[id].lines.first;
        let last = |id: NodeId| match self[id].lines.last {
            _ if self[id].kind == Kind::File => u32::MAX,
            // Where the graph has no last lines, a definition reaches to the next.
            0 => nodes
                .get(nodes.partition_point(|&other| first(other) <= first(id)))
                .map_or(u32::MAX, |&next| first(next) - 1),
            last => last,
        };
        let mut borders: Vec<_> = nodes
            .iter()
            .flat_map(|&id| [first(id), last(id).saturating_add(1)])
            .collect();
        borders.sort_unstable();
        borders.dedup();
        let (mut coming, mut open) = (nodes.iter().copied().peekable(), Vec::new());
        let innermost = |line| {
            open.extend(std::iter::from_fn(|| {
                coming.next_if(|&id| first(id) <= line)
            }));
            while open.pop_if(|id| last(*id) < line).is_some() {}
            (line, open.last().copied())
        };
        borders.into_iter().map(innermost).collect()
    }

    /// A changed import changes what the file's definitions mean by that name.
    fn users_of_imports(
        &self,
        file: NodeId,
        nodes: &[NodeId],
        lines: &[RangeInclusive<u32>],
    ) -> Vec<NodeId> {
        let changed = self.outgoing(file).filter(|(_, edge)| {
            edge.relation == Relation::Imports
                && lines.iter().any(|range| range.contains(&edge.line))
        });
        let imported: FxHashSet<_> = changed.map(|(target, _)| target).collect();
        let are_modules = imported
            .iter()
            .all(|&target| self[target].kind == Kind::File);
        let modules: FxHashSet<_> = imported
            .iter()
            .filter(|_| are_modules)
            .map(|&module| self[module].file)
            .collect();
        let uses_import = |&node: &NodeId| {
            self.outgoing(node).any(|(used, edge)| {
                edge.is_use() && (imported.contains(&used) || modules.contains(&self[used].file))
            })
        };
        nodes
            .iter()
            .copied()
            .filter(|&node| node != file && !imported.is_empty())
            .filter(uses_import)
            .collect()
    }
}
