//! The graph of links, whole or around one page. It comes from the catalog and reads no file.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::catalog::{Catalog, Slot};
use crate::{Category, Error, PageId, Result, Vault};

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
        Ok(Graph::of(&catalog, &nodes(&catalog).map(|slot| (slot, 0)).collect::<Vec<_>>()))
    }

    /// What lies within `depth` links (1 to [`MAX_DEPTH`]) of `centre`, or of the most linked page.
    pub fn local_graph(&self, centre: Option<&str>, depth: usize) -> Result<Graph> {
        let catalog = self.catalog()?;
        let centre = match centre {
            Some(name) => Some(self.find(&catalog, name)?[0]),
            None => nodes(&catalog).min_by_key(|&slot| std::cmp::Reverse(catalog.neighbours(slot).count())),
        };
        let Some(centre) = centre else { return Ok(Graph::default()) };
        if catalog[centre].is_raw() {
            return Err(Error::NotANode(catalog[centre].page_id()));
        }
        let mut reached = vec![(centre, 0)];
        let mut seen = vec![false; catalog.links().node_count()];
        seen[centre.index()] = true;
        let mut layer_start = 0;
        for layer in 1..=depth.clamp(1, MAX_DEPTH) {
            let around = reached[layer_start..].iter().flat_map(|&(slot, _)| catalog.neighbours(slot));
            let mut next: Vec<Slot> =
                around.filter(|slot| !std::mem::replace(&mut seen[slot.index()], true)).collect();
            // An answer that has to be cut keeps the best connected pages.
            next.sort_by_cached_key(|&slot| (std::cmp::Reverse(catalog.neighbours(slot).count()), slot));
            layer_start = reached.len();
            reached.extend(next.into_iter().map(|slot| (slot, layer)));
        }
        Ok(Graph::of(&catalog, &reached))
    }
}

pub(crate) fn nodes(catalog: &Catalog) -> impl Iterator<Item = Slot> {
    catalog.slots().filter(|&slot| !catalog[slot].is_raw())
}

/// How many linked pairs there are.
pub(crate) fn edge_count(catalog: &Catalog) -> usize {
    let pairs_from = |slot: Slot| {
        let mut earlier: Vec<Slot> = catalog.neighbours(slot).filter(|&other| other < slot).collect();
        earlier.sort_unstable();
        earlier.dedup();
        earlier.len()
    };
    nodes(catalog).map(pairs_from).sum()
}

impl Graph {
    fn of(catalog: &Catalog, members: &[(Slot, usize)]) -> Self {
        let mut graph = Self::default();
        let mut places: HashMap<Slot, usize> = HashMap::with_capacity(members.len());
        for &(slot, layer) in members {
            let note = &catalog[slot];
            let mut weights = BTreeMap::new();
            for place in catalog.neighbours(slot).filter_map(|other| places.get(&other)) {
                *weights.entry(*place).or_insert(0) += 1;
            }
            graph.edges.extend(weights.into_iter().map(|(place, weight)| {
                let (here, there) = (note.page_id(), graph.nodes[place].id.clone());
                let (source, target) =
                    if crate::id::path_order(&here, &there).is_lt() { (here, there) } else { (there, here) };
                Edge { source, target, weight }
            }));
            places.insert(slot, graph.nodes.len());
            graph.nodes.push(Node {
                id: note.page_id(),
                title: note.title.clone(),
                category: note.category,
                summary: note.summary.clone(),
                degree: catalog.neighbours(slot).count(),
                layer,
            });
        }
        graph
    }
}
