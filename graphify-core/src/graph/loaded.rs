//! A graph that was read from a `graph.json`, and is all in memory.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::edge_list::EdgeList;
use super::node::{FileId, Node, NodeId};
use crate::words::fold;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Loaded {
    pub nodes: Vec<Node>,
    pub edges: EdgeList,
    pub paths: Vec<Box<str>>,
    pub community_names: BTreeMap<u32, String>,
    #[serde(skip)]
    lookups: OnceLock<Lookups>,
}

#[derive(Debug, Default)]
pub struct Lookups {
    /// By the folded name.
    pub named: FxHashMap<String, Vec<NodeId>>,
    pub files: FxHashMap<Box<str>, FileId>,
    pub nodes_in: FxHashMap<FileId, Vec<NodeId>>,
    pub use_counts: Vec<u32>,
}

impl Loaded {
    pub fn lookups(&self) -> &Lookups {
        self.lookups.get_or_init(|| {
            let mut lookups = Lookups {
                files: self.paths.iter().cloned().zip((0..).map(FileId)).collect(),
                use_counts: vec![0; self.nodes.len()],
                ..Lookups::default()
            };
            for (index, node) in self.nodes.iter().enumerate() {
                let id = NodeId::new(index);
                let name = fold(node.name()).into_owned();
                lookups.named.entry(name).or_default().push(id);
                if let Some(file) = node.file {
                    lookups.nodes_in.entry(file).or_default().push(id);
                }
            }
            for link in &self.edges.links {
                lookups.use_counts[link.target as usize] += u32::from(link.edge.is_use());
            }
            lookups
        })
    }
}
