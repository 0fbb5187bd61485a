//! The graph of links, whole or around one page. It comes from the catalog and reads no file.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::catalog::{Catalog, Slot};
use crate::category::Category;
use crate::error::{Error, Result};
use crate::id::{self, PageId};
use crate::vault::Vault;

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

/// Which part of the graph around a page [`Vault::local_graph`] gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct GraphOptions {
    pub(crate) depth: usize,
    pub(crate) offset: usize,
    pub(crate) limit: usize,
}

impl Default for GraphOptions {
    /// Every node within two links.
    fn default() -> Self {
        Self {
            depth: 2,
            offset: 0,
            limit: usize::MAX,
        }
    }
}

impl GraphOptions {
    /// How many links to follow. It is brought within 1 and [`MAX_DEPTH`].
    pub fn depth(mut self, depth: usize) -> Self {
        self.depth = depth.clamp(1, MAX_DEPTH);
        self
    }

    /// How many nodes to skip in the listing.
    pub fn offset(mut self, offset: usize) -> Self {
        self.offset = offset;
        self
    }

    /// The most nodes to list.
    pub fn limit(mut self, limit: usize) -> Self {
        self.limit = limit;
        self
    }
}

/// A node of the graph that is being drawn up.
#[derive(Clone, Copy)]
struct Member {
    slot: Slot,
    layer: usize,
}

impl Vault {
    /// The whole graph.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// std::fs::write(folder.path().join("Ferry.md"), "Sails to [[Oslo]], and from [[Oslo]].")?;
    /// std::fs::write(folder.path().join("Oslo.md"), "A city.")?;
    ///
    /// let graph = knowledge_core::Vault::open(folder.path())?.graph()?;
    /// assert_eq!(graph.nodes.len(), 2);
    /// assert_eq!(graph.edges[0].weight, 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn graph(&self) -> Result<Graph> {
        let catalog = self.catalog()?;
        let members: Vec<Member> = catalog
            .nodes()
            .map(|slot| Member { slot, layer: 0 })
            .collect();
        Ok(Graph::of(&catalog, &members, 0))
    }

    /// What lies within some links of `centre`, or of the most linked page.
    ///
    /// Each node is listed with its edges to the nodes before it, so the stretches add up to the whole.
    ///
    /// ```
    /// use knowledge_core::{GraphOptions, Vault};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// for (file, text) in [("Ferry.md", "[[Oslo]]"), ("Oslo.md", "[[Norway]]"), ("Norway.md", "")] {
    ///     std::fs::write(folder.path().join(file), text)?;
    /// }
    /// let vault = Vault::open(folder.path())?;
    /// let near = vault.local_graph(Some("Ferry"), GraphOptions::default().depth(1))?;
    /// assert_eq!(near.node_count, 2);
    /// assert_eq!(near.listed.nodes[1].id, "Oslo");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn local_graph(&self, centre: Option<&str>, options: GraphOptions) -> Result<LocalGraph> {
        self.local_graph_in(&*self.catalog()?, centre, options)
    }

    pub(crate) fn local_graph_in(
        &self,
        catalog: &Catalog,
        centre: Option<&str>,
        options: GraphOptions,
    ) -> Result<LocalGraph> {
        let centre = match centre {
            Some(name) => Some(self.find(catalog, name)?[0]),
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

        let mut is_reached = vec![false; catalog.slot_limit()];
        is_reached[centre.index()] = true;
        let mut reached = vec![Member {
            slot: centre,
            layer: 0,
        }];
        let mut layer_start = 0;
        for layer in 1..=options.depth {
            let previous = layer_start..reached.len();
            layer_start = reached.len();
            for place in previous {
                for slot in catalog.neighbours(reached[place].slot) {
                    if !std::mem::replace(&mut is_reached[slot.index()], true) {
                        reached.push(Member { slot, layer });
                    }
                }
            }
        }
        let node_count = reached.len();
        let slots = reached.iter().map(|member| member.slot);
        let edge_count = catalog.pairs_among(slots, |slot| is_reached[slot.index()]);

        // An answer that has to be cut keeps the best connected pages of a layer.
        let order = |&Member { slot, layer }: &Member| {
            (layer, Reverse(catalog.degree(slot)), catalog.rank(slot))
        };
        let end = options.offset.saturating_add(options.limit);
        if end < node_count {
            reached.select_nth_unstable_by_key(end, order);
            reached.truncate(end);
        }
        reached.sort_by_cached_key(order);
        Ok(LocalGraph {
            centre: Some(catalog[centre].page_id()),
            node_count,
            edge_count,
            listed: Graph::of(catalog, &reached, options.offset),
        })
    }
}

impl Graph {
    /// Lists the members from number `offset` on.
    fn of(catalog: &Catalog, members: &[Member], offset: usize) -> Self {
        let places: FxHashMap<Slot, usize> =
            members.iter().map(|member| member.slot).zip(0..).collect();
        // For each member, the earlier end of each link between it and another. Going by the links that
        // start at a member spares a walk through the thousands that may end at a hub.
        let mut earlier_ends = vec![Vec::new(); members.len()];
        for (from, member) in members.iter().enumerate() {
            for &to in catalog
                .targets(member.slot)
                .filter_map(|slot| places.get(&slot))
            {
                earlier_ends[from.max(to)].push(from.min(to));
            }
        }
        let mut graph = Self::default();
        for (member, mut ends) in members.iter().zip(earlier_ends).skip(offset) {
            let note = &catalog[member.slot];
            ends.sort_unstable();
            for links in ends.chunk_by(|a, b| a == b) {
                let other = &catalog[members[links[0]].slot];
                graph
                    .edges
                    .push(Edge::between(note.page_id(), other.page_id(), links.len()));
            }
            graph.nodes.push(Node {
                id: note.page_id(),
                title: note.title.clone(),
                category: note.category,
                summary: note.summary.clone(),
                degree: catalog.degree(member.slot),
                layer: member.layer,
            });
        }
        graph
    }
}

impl Edge {
    fn between(mut source: PageId, mut target: PageId, weight: usize) -> Self {
        if id::path_order(&source, &target).is_gt() {
            std::mem::swap(&mut source, &mut target);
        }
        Self {
            source,
            target,
            weight,
        }
    }
}
