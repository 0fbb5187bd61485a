//! The graph of links, whole or around one page. It comes from the catalog and reads no file.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;

use crate::catalog::{Catalog, Slot};
use crate::{Category, Error, PageId, Result, Vault, id};

/// The most layers that a local graph has.
pub const MAX_DEPTH: usize = 5;

/// Pages and the user's own notes, and the links between them. Raw notes are left out.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Graph {
    /// By path in the whole graph. In a local one, the centre and then layer by layer.
    pub nodes: Vec<Node>,
    /// Undirected, one for each linked pair, in the order in which their later node appears.
    pub edges: Vec<Edge>,
}

/// The graph around one page.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LocalGraph {
    /// The page, unless the vault has none.
    pub centre: Option<PageId>,
    /// How many nodes there are, listed or not.
    pub node_count: usize,
    /// How many edges there are, listed or not.
    pub edge_count: usize,
    /// The stretch that was asked for.
    pub listed: Graph,
}

/// A note in the graph.
#[derive(Debug, Clone, Serialize)]
pub struct Node {
    /// Its id.
    pub id: PageId,
    /// Its title.
    pub title: String,
    /// What it is.
    pub category: Category,
    /// Its summary.
    pub summary: String,
    /// How many written links start or end here, in the whole vault.
    pub degree: usize,
    /// How many links it is from the centre; 0 throughout the whole graph.
    pub layer: usize,
}

/// Two notes of which at least one links to the other.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Edge {
    /// The one whose id sorts first.
    pub source: PageId,
    /// The other.
    pub target: PageId,
    /// How many links are written between them, either way.
    pub weight: usize,
}

impl Vault {
    /// The whole graph.
    pub fn graph(&self) -> Result<Graph> {
        let catalog = self.catalog()?;
        Ok(Graph::of(
            &catalog,
            &catalog.nodes().map(|slot| (slot, 0)).collect::<Vec<_>>(),
            0,
        ))
    }

    /// What lies within `depth` links (1 to [`MAX_DEPTH`]) of `centre`, or of the most linked page.
    ///
    /// Up to `limit` nodes are listed, from number `offset` on, each with its edges to the nodes before it.
    pub fn local_graph(
        &self,
        centre: Option<&str>,
        depth: usize,
        offset: usize,
        limit: usize,
    ) -> Result<LocalGraph> {
        let catalog = self.catalog()?;
        let centre = match centre {
            Some(name) => Some(self.find(&catalog, name)?[0]),
            None => catalog
                .nodes()
                .min_by_key(|&slot| Reverse(catalog.degree(slot))),
        };
        let Some(centre) = centre else {
            return Ok(LocalGraph::default());
        };
        if !catalog.is_node(centre) {
            return Err(Error::NotANode(catalog[centre].page_id()));
        }
        let mut reached = vec![(centre, 0)];
        let mut seen = vec![false; catalog.slots().len()];
        seen[centre.index()] = true;
        let mut layer_start = 0;
        for layer in 1..=depth.clamp(1, MAX_DEPTH) {
            let around = reached[layer_start..]
                .iter()
                .flat_map(|&(slot, _)| catalog.neighbours(slot));
            let mut next: Vec<Slot> = around
                .filter(|slot| !std::mem::replace(&mut seen[slot.index()], true))
                .collect();
            // An answer that has to be cut keeps the best connected pages.
            next.sort_by_cached_key(|&slot| (Reverse(catalog.degree(slot)), slot));
            layer_start = reached.len();
            reached.extend(next.into_iter().map(|slot| (slot, layer)));
        }
        let end = offset.saturating_add(limit).min(reached.len());
        Ok(LocalGraph {
            centre: Some(catalog[centre].page_id()),
            node_count: reached.len(),
            edge_count: catalog.pairs_among(reached.iter().map(|&(slot, _)| slot), |slot| {
                seen[slot.index()]
            }),
            listed: Graph::of(&catalog, &reached[..end], offset),
        })
    }
}

impl Graph {
    /// Lists the members from number `offset` on.
    fn of(catalog: &Catalog, members: &[(Slot, usize)], offset: usize) -> Self {
        let places: HashMap<Slot, usize, foldhash::fast::RandomState> = members
            .iter()
            .enumerate()
            .map(|(place, &(slot, _))| (slot, place))
            .collect();
        let mut graph = Self::default();
        for (place, &(slot, layer)) in members.iter().enumerate().skip(offset) {
            let note = &catalog[slot];
            let others = catalog
                .neighbours(slot)
                .filter_map(|other| places.get(&other).copied());
            let mut earlier: Vec<usize> = others.filter(|&other| other < place).collect();
            earlier.sort_unstable();
            graph
                .edges
                .extend(earlier.chunk_by(|a, b| a == b).map(|links| {
                    let (here, there) = (note.page_id(), catalog[members[links[0]].0].page_id());
                    let (source, target) = if id::path_order(&here, &there).is_lt() {
                        (here, there)
                    } else {
                        (there, here)
                    };
                    Edge {
                        source,
                        target,
                        weight: links.len(),
                    }
                }));
            graph.nodes.push(Node {
                id: note.page_id(),
                title: note.title.clone(),
                category: note.category,
                summary: note.summary.clone(),
                degree: catalog.degree(slot),
                layer,
            });
        }
        graph
    }
}
