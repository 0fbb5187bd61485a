//! Maps the lines of a file to the definitions that hold them.
//!
//! Definitions nest, so a file is cut into spans at every line where the innermost one changes:
//!
//! ```text
//! 1  class Store:          Store
//! 2      def save(self):   Store.save
//! 3          ...
//! 4      limit = 10        Store
//! ```

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use crate::graph::{FileId, Graph, Kind, NodeId};

/// The innermost node at each line of one file.
pub struct Spans {
    /// The first line of each span, in order, and its node.
    starts: Vec<(u32, Option<NodeId>)>,
}

impl Spans {
    pub fn of(graph: &Graph, file: FileId) -> Self {
        let extents = extents(graph, file);
        let mut borders = Vec::with_capacity(extents.len() * 2);
        for (_, lines) in &extents {
            borders.push(*lines.start());
            borders.push(lines.end().saturating_add(1));
        }
        borders.sort_unstable();
        borders.dedup();

        let mut coming = extents.iter().peekable();
        let mut open: Vec<&(NodeId, RangeInclusive<u32>)> = Vec::new();
        let mut starts = Vec::with_capacity(borders.len());
        for line in borders {
            while let Some(extent) = coming.next_if(|(_, lines)| *lines.start() <= line) {
                open.push(extent);
            }
            while open.pop_if(|(_, lines)| *lines.end() < line).is_some() {}
            starts.push((line, open.last().map(|(node, _)| *node)));
        }
        Self { starts }
    }

    /// The innermost node at a line.
    pub fn at(&self, line: u32) -> Option<NodeId> {
        let position = self.started_by(line).checked_sub(1)?;
        self.starts[position].1
    }

    /// The nodes that are the innermost at any of these lines. A node may come more than once.
    pub fn within(&self, lines: &RangeInclusive<u32>) -> impl Iterator<Item = NodeId> {
        let first = self.started_by(*lines.start()).saturating_sub(1);
        let end = self.started_by(*lines.end());
        let spans = self.starts.get(first..end).unwrap_or_default();
        spans.iter().filter_map(|&(_, node)| node)
    }

    fn started_by(&self, line: u32) -> usize {
        self.starts.partition_point(|&(start, _)| start <= line)
    }
}

/// The nodes of a file with their lines. A node comes before those that it holds.
pub fn extents(graph: &Graph, file: FileId) -> Vec<(NodeId, RangeInclusive<u32>)> {
    let mut nodes: Vec<_> = graph.nodes_in(file).collect();
    nodes.retain(|&node| graph[node].kind != Kind::Rationale);
    nodes.sort_by_key(|&id| {
        let node = &graph[id];
        let is_definition = node.kind != Kind::File;
        (node.lines.first, is_definition, Reverse(node.lines.last))
    });
    let first_line = |node: NodeId| graph[node].lines.first;
    let last_line = |node: NodeId| {
        if graph[node].kind == Kind::File {
            return u32::MAX;
        }
        if graph[node].lines.last > 0 || first_line(node) == 0 {
            return graph[node].lines.last;
        }
        // Graphify records no last lines, so there a definition reaches to the next.
        let next = nodes.partition_point(|&other| first_line(other) <= first_line(node));
        nodes
            .get(next)
            .map_or(u32::MAX, |&next| first_line(next) - 1)
    };
    let extent = |&node: &NodeId| (node, first_line(node)..=last_line(node));
    nodes.iter().map(extent).collect()
}
