//! How much a graph holds.

use rustc_hash::FxHashSet;

use super::edge_list::Link;
use super::node::Node;

pub struct Tally {
    /// Those that have nodes.
    pub files: usize,
    /// Those that have members.
    pub communities: usize,
    /// By confidence.
    pub edges: [usize; 3],
}

impl Tally {
    pub(super) fn of(nodes: &[Node], links: &[Link]) -> Self {
        let files: FxHashSet<_> = nodes.iter().filter_map(|node| node.file).collect();
        let communities: FxHashSet<_> = nodes.iter().filter_map(|node| node.community).collect();
        Self {
            files: files.len(),
            communities: communities.len(),
            edges: Self::count_edges(links),
        }
    }

    pub(super) fn count_edges(links: &[Link]) -> [usize; 3] {
        let mut counts = [0; 3];
        for link in links {
            counts[link.edge.confidence as usize] += 1;
        }
        counts
    }
}
