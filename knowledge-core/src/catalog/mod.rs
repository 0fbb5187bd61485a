//! An immutable picture of every note in a vault, from which all answers are worked out.

mod note;
mod resolve;
mod scan;

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};

pub(crate) use note::{Note, key_of};
pub(crate) use scan::{Scanner, attachments, read_legible, read_note};

use crate::id;

/// A note's place in one catalog, and its node in that catalog's link graph.
pub(crate) type Slot = NodeIndex;

/// A note with a copy of its keys, so that a save can look for a title without visiting every note.
#[derive(Clone)]
struct Row<N> {
    keys: [u64; 2],
    note: N,
}

impl<N: Deref<Target = Note>> Row<N> {
    fn new(note: N) -> Self {
        Self { keys: note.keys, note }
    }

    /// Adds, replaces or, for `None`, removes the row of a file.
    fn put(rows: &mut Vec<Self>, file: &str, note: Option<N>) {
        match (rows.binary_search_by(|row| id::path_order(&row.note.file, file)), note) {
            (Ok(at), Some(note)) => rows[at] = Self::new(note),
            (Ok(at), None) => drop(rows.remove(at)),
            (Err(at), Some(note)) => rows.insert(at, Self::new(note)),
            (Err(_), None) => {}
        }
    }
}

/// Files, each with its note or `None` if it is gone.
pub(crate) type Changes = Vec<(String, Option<Note>)>;

#[derive(Default)]
pub(crate) struct Catalog {
    /// In the order of their paths.
    rows: Vec<Row<Arc<Note>>>,
    names: OnceLock<resolve::Names>,
    links: OnceLock<DiGraph<(), ()>>,
    versions: OnceLock<HashMap<u64, Slot>>,
}

impl Catalog {
    fn new(mut notes: Vec<Arc<Note>>) -> Self {
        notes.sort_by(|a, b| id::path_order(&a.file, &b.file));
        Self { rows: notes.into_iter().map(Row::new).collect(), ..Self::default() }
    }

    /// The catalog after these changes. It is copied only if someone else still reads it.
    pub fn with(self: Arc<Self>, changes: Changes) -> Arc<Self> {
        let mut rows = Arc::try_unwrap(self).map_or_else(|shared| shared.rows.clone(), |own| own.rows);
        changes.into_iter().for_each(|(file, note)| Row::put(&mut rows, &file, note.map(Arc::new)));
        Arc::new(Self { rows, ..Self::default() })
    }

    pub fn notes(&self) -> impl Iterator<Item = &Note> {
        self.rows.iter().map(|row| &*row.note)
    }

    /// The notes as they will be after these changes, without the cost of a new catalog.
    pub fn notes_with<'a>(&'a self, changes: &'a Changes) -> impl Iterator<Item = &'a Note> {
        let mut rows = Vec::with_capacity(self.rows.len() + changes.len());
        rows.extend(self.rows.iter().map(|row| Row { keys: row.keys, note: &*row.note }));
        changes.iter().for_each(|(file, note)| Row::put(&mut rows, file, note.as_ref()));
        rows.into_iter().map(|row| row.note)
    }

    /// The notes whose title or file name has this key. One pass costs less than the name tables.
    pub fn keyed(&self, key: u64) -> impl Iterator<Item = &Note> {
        self.rows.iter().filter(move |row| row.keys[0] == key || row.keys[1] == key).map(|row| &*row.note)
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> + use<> {
        (0..self.rows.len()).map(Slot::new)
    }

    pub fn slot(&self, file: &str) -> Option<Slot> {
        self.rows.binary_search_by(|row| id::path_order(&row.note.file, file)).ok().map(Slot::new)
    }

    pub fn note(&self, file: &str) -> Option<&Note> {
        self.slot(file).map(|slot| &self[slot])
    }

    pub fn versions(&self) -> &HashMap<u64, Slot> {
        self.versions.get_or_init(|| self.slots().map(|slot| (self[slot].version, slot)).collect())
    }

    /// The wiki page with this title or, failing that, this file name.
    pub fn page_titled(&self, title: &str) -> Option<&Note> {
        let key = key_of(title);
        let fitting = self.keyed(key).filter(|note| note.category.is_page());
        fitting.min_by_key(|note| note.keys[0] != key)
    }

    /// One edge for each written link that leads to another note.
    pub fn links(&self) -> &DiGraph<(), ()> {
        self.links.get_or_init(|| {
            let mut graph = DiGraph::with_capacity(self.rows.len(), 0);
            self.rows.iter().for_each(|_| _ = graph.add_node(()));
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
        &self.rows[slot.index()].note
    }
}
