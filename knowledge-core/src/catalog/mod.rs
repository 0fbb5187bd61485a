//! An immutable picture of every note in a vault, from which all answers are worked out.

mod note;
mod resolve;
mod scan;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};

pub(crate) use note::{Note, key_of};
pub(crate) use scan::{Scanner, attachments, read_note};

use crate::id;

/// A note's place in one catalog, and its node in that catalog's link graph.
pub(crate) type Slot = NodeIndex;

#[derive(Default)]
pub(crate) struct Catalog {
    /// In the order of their paths.
    notes: Vec<Arc<Note>>,
    names: OnceLock<resolve::Names>,
    links: OnceLock<DiGraph<(), ()>>,
    versions: OnceLock<HashMap<u64, Slot>>,
}

impl Catalog {
    fn new(mut notes: Vec<Arc<Note>>) -> Self {
        notes.sort_by(|a, b| id::path_order(&a.file, &b.file));
        Self { notes, ..Self::default() }
    }

    /// A copy in which these files are added, replaced or, for `None`, gone.
    pub fn with(&self, changes: impl IntoIterator<Item = (String, Option<Note>)>) -> Self {
        let mut notes = self.notes.clone();
        for (file, note) in changes {
            match (notes.binary_search_by(|known| id::path_order(&known.file, &file)), note) {
                (Ok(at), Some(note)) => notes[at] = Arc::new(note),
                (Ok(at), None) => drop(notes.remove(at)),
                (Err(at), Some(note)) => notes.insert(at, Arc::new(note)),
                (Err(_), None) => {}
            }
        }
        Self { notes, ..Self::default() }
    }

    pub fn notes(&self) -> impl Iterator<Item = &Note> + Clone {
        self.notes.iter().map(Arc::as_ref)
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> + use<> {
        (0..self.notes.len()).map(Slot::new)
    }

    pub fn slot(&self, file: &str) -> Option<Slot> {
        self.notes.binary_search_by(|note| id::path_order(&note.file, file)).ok().map(Slot::new)
    }

    pub fn note(&self, file: &str) -> Option<&Note> {
        self.slot(file).map(|slot| &self[slot])
    }

    pub fn versions(&self) -> &HashMap<u64, Slot> {
        self.versions.get_or_init(|| self.slots().map(|slot| (self[slot].version, slot)).collect())
    }

    /// The wiki page with this title or, failing that, this file name. One pass costs less than the name tables.
    pub fn page_titled(&self, title: &str) -> Option<&Note> {
        let key = key_of(title);
        let fitting = self.notes().filter(|note| note.keys.contains(&key) && note.category.is_page());
        fitting.min_by_key(|note| note.keys[0] != key)
    }

    /// One edge for each written link that leads to another note.
    pub fn links(&self) -> &DiGraph<(), ()> {
        self.links.get_or_init(|| {
            let mut graph = DiGraph::with_capacity(self.notes.len(), 0);
            self.notes.iter().for_each(|_| _ = graph.add_node(()));
            for from in self.slots() {
                let note = &self[from];
                for to in note.targets().filter_map(|target| self.resolve(&note.file, target)) {
                    if to != from {
                        graph.add_edge(from, to, ());
                    }
                }
            }
            graph
        })
    }

    /// The notes that link here, each once.
    pub fn backlinks(&self, slot: Slot) -> Vec<Slot> {
        let mut sources: Vec<Slot> = self.links().neighbors_directed(slot, Direction::Incoming).collect();
        sources.sort_unstable();
        sources.dedup();
        sources
    }

    /// The other end of every link from or to a note. Raw notes are not part of the graph.
    pub fn neighbours(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        self.links().neighbors_undirected(slot).filter(|&other| !self[other].is_raw())
    }
}

impl std::ops::Index<Slot> for Catalog {
    type Output = Note;

    fn index(&self, slot: Slot) -> &Note {
        &self.notes[slot.index()]
    }
}
