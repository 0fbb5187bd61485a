//! An immutable picture of every note in a vault, from which all answers are worked out.

mod file;
mod links;
mod note;
mod resolve;
mod scan;

use std::sync::{Arc, OnceLock};

use petgraph::graph::NodeIndex;

pub(crate) use file::{Flaw, attachments, read_legible, read_note};
pub(crate) use note::{Keys, Note, key_of};
pub(crate) use scan::Scanner;

use crate::{Category, id};

/// A note's place in one catalog, and its node in that catalog's link graph.
pub(crate) type Slot = NodeIndex;

/// Files, each once, with its note or `None` if it is gone.
pub(crate) type Changes = Vec<(String, Option<Note>)>;

/// A note beside a copy of its small fields, so that a pass over the vault need not visit every note.
#[derive(Clone)]
struct Row {
    keys: Keys,
    version: u64,
    category: Category,
    note: Arc<Note>,
}

impl Row {
    fn new(note: Note) -> Self {
        Self {
            keys: note.keys,
            version: note.version,
            category: note.category,
            note: Arc::new(note),
        }
    }
}

/// Slots in the order of one of their keys. Every change makes a new catalog, so this must be cheap to build.
struct Table(Vec<(u64, Slot)>);

impl Table {
    fn new(catalog: &Catalog, key: impl Fn(&Row) -> u64) -> Self {
        let mut entries: Vec<_> = catalog.rows.iter().map(key).zip(catalog.slots()).collect();
        entries.sort_unstable();
        Self(entries)
    }

    fn get(&self, key: u64) -> impl Iterator<Item = Slot> + use<'_> {
        let from = self.0.partition_point(|&(other, _)| other < key);
        self.0[from..]
            .iter()
            .take_while(move |&&(other, _)| other == key)
            .map(|&(_, slot)| slot)
    }
}

#[derive(Default)]
pub(crate) struct Catalog {
    /// In the order of their paths.
    rows: Vec<Row>,
    paths: OnceLock<Table>,
    stems: OnceLock<Table>,
    titles: OnceLock<Table>,
    versions: OnceLock<Table>,
    links: Arc<OnceLock<links::Links>>,
}

/// The row that a file has, or else the one that it would go before.
type Place = Result<usize, usize>;

impl Catalog {
    fn new(notes: impl IntoIterator<Item = Note>) -> Self {
        let mut rows: Vec<Row> = notes.into_iter().map(Row::new).collect();
        rows.sort_by(|a, b| id::path_order(&a.note.file, &b.note.file));
        rows.dedup_by(|a, b| a.note.file == b.note.file);
        Self {
            rows,
            ..Self::default()
        }
    }

    /// The catalog after these changes. It is copied only if someone else still reads it.
    pub fn with(self: Arc<Self>, changes: Changes) -> Arc<Self> {
        // Most edits change only words, and then the link graph still holds.
        let keeps_links = changes.iter().all(|(file, new)| {
            self.note(file)
                .zip(new.as_ref())
                .is_some_and(|(old, new)| old.links_like(new))
        });
        let links = if keeps_links {
            self.links.clone()
        } else {
            Arc::default()
        };
        let edits = self.placed(
            changes
                .into_iter()
                .map(|(file, note)| (file, note.map(Row::new))),
        );
        let rows = Arc::try_unwrap(self).map_or_else(|shared| shared.rows.clone(), |own| own.rows);
        Arc::new(Self {
            rows: edited(rows.into_iter(), edits),
            links,
            ..Self::default()
        })
    }

    pub fn notes(&self) -> impl ExactSizeIterator<Item = &Note> {
        self.rows.iter().map(|row| &*row.note)
    }

    /// The notes as they will be after these changes, without the cost of a new catalog.
    pub fn notes_with<'a>(&'a self, changes: &'a Changes) -> Vec<&'a Note> {
        edited(
            self.notes(),
            self.placed(changes.iter().map(|(file, note)| (file, note.as_ref()))),
        )
    }

    fn placed<T>(&self, changes: impl Iterator<Item = (impl AsRef<str>, T)>) -> Vec<(Place, T)> {
        let mut changes: Vec<_> = changes.collect();
        changes.sort_unstable_by(|(a, _), (b, _)| id::path_order(a.as_ref(), b.as_ref()));
        changes
            .into_iter()
            .map(|(file, new)| (self.place(file.as_ref()), new))
            .collect()
    }

    fn place(&self, file: &str) -> Place {
        self.rows
            .binary_search_by(|row| id::path_order(&row.note.file, file))
    }

    pub fn slots(&self) -> impl ExactSizeIterator<Item = Slot> + use<> {
        (0..self.rows.len()).map(Slot::new)
    }

    pub fn slot(&self, file: &str) -> Option<Slot> {
        self.place(file).ok().map(Slot::new)
    }

    pub fn note(&self, file: &str) -> Option<&Note> {
        self.slot(file).map(|slot| &self[slot])
    }

    pub fn category(&self, slot: Slot) -> Category {
        self.rows[slot.index()].category
    }

    pub fn in_category(&self, category: Category) -> impl Iterator<Item = &Note> {
        self.rows
            .iter()
            .filter(move |row| row.category == category)
            .map(|row| &*row.note)
    }

    /// Each note's version, in the order of the slots.
    pub fn versions(&self) -> impl Iterator<Item = u64> {
        self.rows.iter().map(|row| row.version)
    }

    pub fn at_version(&self, version: u64) -> Option<Slot> {
        self.versions
            .get_or_init(|| Table::new(self, |row| row.version))
            .get(version)
            .next()
    }

    /// The wiki page with this title or, failing that, this file name.
    pub fn page_titled(&self, title: &str) -> Option<&Note> {
        let key = key_of(title);
        let fitting = self
            .rows
            .iter()
            .filter(|row| row.keys.names(key) && row.category.is_page());
        fitting
            .min_by_key(|row| row.keys.title != key)
            .map(|row| &*row.note)
    }
}

/// Applies edits that are in order, in one pass.
fn edited<T>(mut rows: impl ExactSizeIterator<Item = T>, edits: Vec<(Place, Option<T>)>) -> Vec<T> {
    let count = rows.len();
    let mut edited = Vec::with_capacity(count + edits.len());
    for (place, new) in edits {
        let (Ok(at) | Err(at)) = place;
        let before = at - (count - rows.len());
        edited.extend(rows.by_ref().take(before).chain(new));
        if place.is_ok() {
            rows.next();
        }
    }
    edited.extend(rows);
    edited
}

impl std::ops::Index<Slot> for Catalog {
    type Output = Note;

    fn index(&self, slot: Slot) -> &Note {
        &self.rows[slot.index()].note
    }
}
