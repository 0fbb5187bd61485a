//! The graph of the links between notes, built on first use.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use foldhash::fast::RandomState;
use petgraph::Direction;
use petgraph::graph::DiGraph;

use super::{Catalog, Note, Slot};
use crate::{Category, id};

pub(super) struct Links {
    /// One edge for each written link that leads to another note.
    graph: DiGraph<(), ()>,
    degrees: Vec<usize>,
    /// The notes with a link that leads to no note.
    dangling: Vec<Slot>,
    pairs: OnceLock<usize>,
}

impl Catalog {
    fn links(&self) -> &Links {
        self.links.get_or_init(|| {
            let plain_names = self.plain_names();
            let mut graph = DiGraph::with_capacity(self.rows.len(), 0);
            self.rows.iter().for_each(|_| _ = graph.add_node(()));
            let mut degrees = vec![0; self.rows.len()];
            let mut dangling = Vec::new();
            for (from, note) in self.slots().zip(self.notes()) {
                let resolve = |target| {
                    let to = plain_names
                        .get(target)
                        .copied()
                        .or_else(|| self.resolve(&note.file, target));
                    dangling
                        .extend((to.is_none() && dangling.last() != Some(&from)).then_some(from));
                    to
                };
                for to in note.targets().filter_map(resolve).filter(|&to| to != from) {
                    graph.add_edge(from, to, ());
                    if self.is_node(to) {
                        degrees[from.index()] += 1;
                        degrees[to.index()] += 1;
                    }
                }
            }
            Links {
                graph,
                degrees,
                dangling,
                pairs: OnceLock::new(),
            }
        })
    }

    /// Targets that mean one note from anywhere: its id, and a file name that no other note shares.
    /// Nearly every link is one of these, and needs no folding.
    fn plain_names(&self) -> HashMap<&str, Slot, RandomState> {
        let mut names =
            HashMap::with_capacity_and_hasher(2 * self.rows.len(), RandomState::default());
        let sole = self
            .stems()
            .0
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|twins| twins.len() == 1);
        let mut is_sole = vec![false; self.rows.len()];
        sole.for_each(|only| is_sole[only[0].1.index()] = true);
        for (slot, note) in self.slots().zip(self.notes()) {
            let stem = is_sole[slot.index()].then(|| id::last_segment(note.id()));
            for name in [note.id()].into_iter().chain(stem) {
                if !name.starts_with('#') && id::without_extension(name).is_none() {
                    names.entry(name).or_insert(slot);
                }
            }
        }
        names
    }

    /// The notes with links that lead to no note, each with the distinct targets of those links.
    pub fn unresolved(&self) -> impl Iterator<Item = (&Note, Vec<&str>)> {
        self.links().dangling.iter().map(|&slot| {
            let (note, mut seen) = (&self[slot], HashSet::new());
            let is_dead = |target: &&str| {
                seen.insert(target.to_string()) && self.resolve(&note.file, target).is_none()
            };
            (note, note.targets().filter(is_dead).collect())
        })
    }

    /// Raw notes can be linked to, but are not part of the graph.
    pub fn is_node(&self, slot: Slot) -> bool {
        self.category(slot) != Category::Raw
    }

    pub fn nodes(&self) -> impl Iterator<Item = Slot> {
        self.slots().filter(|&slot| self.is_node(slot))
    }

    /// The notes that link here, each once.
    pub fn backlinks(&self, slot: Slot) -> Vec<Slot> {
        distinct(
            self.links()
                .graph
                .neighbors_directed(slot, Direction::Incoming),
        )
    }

    /// The node at the other end of every link from or to a note.
    pub fn neighbours(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        self.links()
            .graph
            .neighbors_undirected(slot)
            .filter(|&other| self.is_node(other))
    }

    /// How many written links start or end at a node.
    pub fn degree(&self, slot: Slot) -> usize {
        self.links().degrees[slot.index()]
    }

    /// How many pairs of nodes are linked.
    pub fn pairs(&self) -> usize {
        *self
            .links()
            .pairs
            .get_or_init(|| self.pairs_among(self.nodes(), |slot| self.is_node(slot)))
    }

    pub fn pairs_among(
        &self,
        members: impl Iterator<Item = Slot>,
        is_member: impl Fn(Slot) -> bool,
    ) -> usize {
        // Outgoing edges lie together in memory, and incoming ones do not.
        let graph = &self.links().graph;
        let ends = members.flat_map(|from| graph.neighbors(from).map(move |to| (from, to)));
        let among = ends.filter(|&(_, to)| is_member(to));
        distinct(among.map(|(a, b)| (a.min(b).index() as u64) << 32 | a.max(b).index() as u64))
            .len()
    }
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}

#[cfg(test)]
mod tests {
    use super::super::{Catalog, Note};

    #[test]
    fn plain_names_agree_with_the_full_rules() {
        let mut random = fastrand::Rng::with_seed(5);
        let (folders, stems) = (
            ["", "a/", "a/b/", "资料/", "wiki/"],
            ["x", "X", "y", "y.md", "#y", "x#y", "x y"],
        );
        for _ in 0..500 {
            let mut file = || {
                format!(
                    "{}{}.md",
                    random.choice(folders).unwrap(),
                    random.choice(stems).unwrap()
                )
            };
            let catalog = Catalog::new((0..5).map(|_| Note::parse(&file(), "")));
            for (name, slot) in catalog.plain_names() {
                assert!(
                    catalog
                        .notes()
                        .all(|from| catalog.resolve(&from.file, name) == Some(slot)),
                    "{name}"
                );
            }
        }
    }
}
