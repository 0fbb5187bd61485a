//! Cuts a file into passages, which are what a search ranks.
//!
//! A definition's passage is its own lines and the comment above it, without the definitions inside it. A file
//! that the graph does not hold, such as a template or a config file, is cut every [`WINDOW`] lines.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::files::is_comment;
use crate::graph::{Graph, Kind, NodeId};
use crate::spans::Spans;

const WINDOW: usize = 40;

/// A part of a file.
pub struct Passage {
    pub node: Option<NodeId>,
    /// Positions in the file's list of lines, from 0.
    pub ranges: Vec<Range<usize>>,
}

impl Passage {
    /// Its lines with their numbers.
    pub fn lines<'t>(&self, lines: &[&'t str]) -> impl Iterator<Item = (u32, &'t str)> {
        let positions = self.ranges.iter().cloned().flatten();
        positions.map(|position| (position as u32 + 1, lines[position]))
    }
}

/// The passages of a file. The first are those of its nodes, in the graph's order, even if they have no lines.
pub fn passages(graph: &Graph, path: &str, lines: &[&str]) -> Vec<Passage> {
    let mut passages = Vec::new();
    let mut owners = vec![None; lines.len()];
    if let Some(file) = graph.file_id(path) {
        passages.extend(graph.nodes_in(file).map(|node| Passage {
            node: Some(node),
            ranges: Vec::new(),
        }));
        let spans = Spans::of(graph, file);
        for (owner, line) in owners.iter_mut().zip(1..) {
            *owner = spans.at(line);
        }
        attach_comments(graph, lines, &mut owners);
        // With no definition to cut it at, a long file would be one passage.
        if passages.len() == 1 && lines.len() > WINDOW {
            owners[WINDOW..].fill(None);
        }
    }

    let nodes = passages.iter().map(|passage| passage.node);
    let positions: FxHashMap<_, usize> = nodes.zip(0..).collect();
    let mut start = 0;
    for run in owners.chunk_by(|a, b| a == b) {
        let end = start + run.len();
        match positions.get(&run[0]) {
            Some(&position) => passages[position].ranges.push(start..end),
            None => passages.extend(windows(start..end)),
        }
        start = end;
    }
    passages
}

fn windows(lines: Range<usize>) -> impl Iterator<Item = Passage> {
    let end = lines.end;
    lines.step_by(WINDOW).map(move |start| {
        let window = start..end.min(start + WINDOW);
        Passage {
            node: None,
            ranges: vec![window],
        }
    })
}

/// Gives each definition the comment lines directly above it.
fn attach_comments(graph: &Graph, lines: &[&str], owners: &mut [Option<NodeId>]) {
    for position in 1..lines.len() {
        let Some(node) = owners[position] else {
            continue;
        };
        let starts_here = graph[node].lines.first as usize == position + 1;
        if !starts_here || graph[node].kind == Kind::Section {
            continue;
        }
        let outer = owners[position - 1];
        let is_closed = |outer: NodeId| graph[outer].lines.last as usize == position;
        if outer.is_some_and(is_closed) {
            continue;
        }
        for above in (0..position).rev() {
            if owners[above] != outer || !is_comment(lines[above]) {
                break;
            }
            owners[above] = Some(node);
        }
    }
}
