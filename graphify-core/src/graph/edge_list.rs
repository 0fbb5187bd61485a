//! Some edges, found by either end.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::edge::{Direction, Edge};
use super::node::NodeId;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Link {
    pub source: u32,
    pub target: u32,
    pub edge: Edge,
}

impl Link {
    /// The end that the edge is followed from, and the end that it then leads to.
    fn ends(&self, direction: Direction) -> (u32, u32) {
        match direction {
            Direction::Outgoing => (self.source, self.target),
            Direction::Incoming => (self.target, self.source),
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct EdgeList {
    pub links: Vec<Link>,
    /// For each direction, every link's near end and position, sorted.
    #[serde(skip)]
    orders: [OnceLock<Vec<(u32, u32)>>; 2],
}

impl EdgeList {
    pub fn new(links: Vec<Link>) -> Self {
        Self {
            links,
            orders: Default::default(),
        }
    }

    /// The edges at `node`, each with its other end, the last in the list first.
    pub fn at(&self, node: NodeId, direction: Direction) -> impl Iterator<Item = (NodeId, &Edge)> {
        let order = self.orders[direction as usize].get_or_init(|| {
            let near_ends = self.links.iter().map(|link| link.ends(direction).0);
            let mut order: Vec<_> = near_ends.zip(0..).collect();
            order.sort_unstable();
            order
        });
        let node = node.index() as u32;
        let end = order.partition_point(|&(near, _)| near <= node);
        let own = order[..end].iter().rev();
        own.take_while(move |&&(near, _)| near == node)
            .map(move |&(_, position)| {
                let link = &self.links[position as usize];
                (NodeId::new(link.ends(direction).1 as usize), &link.edge)
            })
    }
}
