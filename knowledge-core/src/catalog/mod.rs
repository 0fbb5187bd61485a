//! A picture of every note in a vault, from which all answers are worked out.
//!
//! A reader holds an `Arc<Catalog>`, which never changes under it. [`Catalog::with`] edits the catalog
//! in place when nobody else holds it, and a copy otherwise. A note keeps its [`Slot`] through edits,
//! so the tables of names and the graph of links, once built, are patched and not built again.

mod exclusions;
mod file;
mod links;
mod note;
#[cfg(feature = "pdf")]
mod pdf_cache;
mod resolve;
mod scan;
mod table;

use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

pub(crate) use file::{Flaw, attachments, files_in, read_legible, read_note};
pub(crate) use note::{Keys, Note, key_of};
pub(crate) use scan::Scanner;

use crate::category::Category;
use crate::id;
use links::Links;
use table::{Key, Table};

/// With more changes than this, building the tables again costs less than patching them.
const MOST_PATCHED: usize = 256;

/// A note's place in one catalog. The order of slots means nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Slot(u32);

impl Slot {
    /// Below [`Catalog::slot_limit`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Files, each once, with its note or `None` if it is gone.
pub(crate) type Changes = Vec<(String, Option<Note>)>;

/// A note beside a copy of its small fields, so that a pass over the vault need not visit every note.
#[derive(Clone)]
struct Row {
    keys: Keys,
    version: u64,
    category: Category,
    is_excluded: bool,
    note: Arc<Note>,
}

impl Row {
    fn new(note: Note) -> Self {
        Self {
            keys: note.keys,
            version: note.version,
            category: note.category,
            is_excluded: note.is_excluded,
            note: Arc::new(note),
        }
    }
}

#[derive(Default, Clone)]
pub(crate) struct Catalog {
    /// By slot. That of a note which has gone stays until another takes the slot.
    rows: Vec<Row>,
    free: Vec<Slot>,
    /// The notes, in the order of their paths.
    order: Vec<Slot>,
    /// For each slot, its place in `order`.
    ranks: OnceLock<Vec<u32>>,
    tables: [OnceLock<Table>; Key::ALL.len()],
    versions: OnceLock<FxHashMap<u64, Slot>>,
    links: OnceLock<Links>,
}

/// The place in `order` that a file has, or else the one that it would go before.
type Place = Result<usize, usize>;

impl Catalog {
    fn new(notes: impl IntoIterator<Item = Note>) -> Self {
        let mut rows: Vec<Row> = notes.into_iter().map(Row::new).collect();
        rows.sort_by(|a, b| id::path_order(&a.note.file, &b.note.file));
        rows.dedup_by(|a, b| a.note.file == b.note.file);
        Self::of_sorted(rows)
    }

    fn of_sorted(rows: Vec<Row>) -> Self {
        Self {
            order: (0..rows.len() as u32).map(Slot).collect(),
            rows,
            ..Self::default()
        }
    }

    /// The catalog after these changes. It is copied only if someone else still reads it.
    pub fn with(mut self: Arc<Self>, changes: Changes) -> Arc<Self> {
        if changes.len() <= MOST_PATCHED {
            Arc::make_mut(&mut self).patch(changes);
            return self;
        }
        let rows = self.order.iter().map(|&slot| self.row(slot).clone());
        let changes = changes.into_iter();
        let edits = self.placed(changes.map(|(file, note)| (file, note.map(Row::new))));
        Arc::new(Self::of_sorted(edited(rows, edits)))
    }

    fn patch(&mut self, changes: Changes) {
        let mut links = self.links.take();
        let mut relinked = Vec::new();
        if let Some(known) = &mut links {
            relinked = known.affected_by(self, &changes);
            // Unlinking a note takes time in proportion to the links of those that it links to.
            if relinked.len() > MOST_PATCHED + self.len() / 64 {
                links = None;
            } else {
                relinked.iter().for_each(|&slot| known.unlink(self, slot));
            }
        }
        let mut files: Vec<String> = relinked
            .iter()
            .map(|&slot| self[slot].file.clone())
            .collect();
        for (file, note) in changes {
            let is_new = self.slot(&file).is_none();
            self.put(&file, note);
            if is_new {
                files.push(file);
            }
        }
        if let Some(mut links) = links {
            for slot in files.iter().filter_map(|file| self.slot(file)) {
                links.link(self, slot);
            }
            self.links = links.into();
        }
    }

    /// Adds, replaces or removes one note, in everything but the graph of links.
    fn put(&mut self, file: &str, note: Option<Note>) {
        let place = self.place(file);
        let old = place.ok().map(|place| self.order[place]);
        let is_named_alike = old
            .zip(note.as_ref())
            .is_some_and(|(old, new)| self[old].is_named_like(new));
        if let Some(old) = old {
            if let Some(versions) = self.versions.get_mut() {
                versions.remove(&self.rows[old.index()].version);
            }
            if !is_named_alike {
                for table in self.tables.iter_mut().filter_map(OnceLock::get_mut) {
                    table.remove(&self.rows, old);
                }
            }
        }
        if old.is_some() != note.is_some() {
            self.ranks.take();
        }
        let Some(note) = note else {
            self.free
                .extend(place.map(|place| self.order.remove(place)));
            return;
        };
        let slot = old.or_else(|| self.free.pop());
        let slot = slot.unwrap_or(Slot(self.rows.len() as u32));
        if let Some(versions) = self.versions.get_mut() {
            versions.insert(note.version, slot);
        }
        match self.rows.get_mut(slot.index()) {
            Some(row) => *row = Row::new(note),
            None => self.rows.push(Row::new(note)),
        }
        if let Err(place) = place {
            self.order.insert(place, slot);
        }
        if !is_named_alike {
            for table in self.tables.iter_mut().filter_map(OnceLock::get_mut) {
                table.insert(&self.rows, slot);
            }
        }
    }

    fn row(&self, slot: Slot) -> &Row {
        &self.rows[slot.index()]
    }

    fn ordered_rows(&self) -> impl ExactSizeIterator<Item = &Row> {
        self.order.iter().map(|&slot| self.row(slot))
    }

    fn table(&self, key: Key) -> &Table {
        self.tables[key as usize].get_or_init(|| Table::new(key, &self.rows, &self.order))
    }

    /// How many notes there are.
    pub fn len(&self) -> usize {
        self.order.len()
    }

    /// The length of a list that has a place for every slot.
    pub fn slot_limit(&self) -> usize {
        self.rows.len()
    }

    /// In the order of their paths.
    pub fn notes(&self) -> impl ExactSizeIterator<Item = &Note> {
        self.ordered_rows().map(|row| &*row.note)
    }

    /// The notes as they will be after these changes, without the cost of a new catalog.
    pub fn notes_with<'a>(&'a self, changes: &'a Changes) -> Vec<&'a Note> {
        let changes = changes.iter().map(|(file, note)| (file, note.as_ref()));
        edited(self.notes(), self.placed(changes))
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
        self.order
            .binary_search_by(|&slot| id::path_order(&self[slot].file, file))
    }

    /// In the order of their paths.
    pub fn slots(&self) -> impl ExactSizeIterator<Item = Slot> {
        self.order.iter().copied()
    }

    /// A note's place in the order of the paths.
    pub fn rank(&self, slot: Slot) -> u32 {
        let ranks = self.ranks.get_or_init(|| {
            let mut ranks = vec![0; self.slot_limit()];
            for (slot, rank) in self.slots().zip(0..) {
                ranks[slot.index()] = rank;
            }
            ranks
        });
        ranks[slot.index()]
    }

    pub fn path_order(&self, a: Slot, b: Slot) -> Ordering {
        self.rank(a).cmp(&self.rank(b))
    }

    pub fn slot(&self, file: &str) -> Option<Slot> {
        self.place(file).ok().map(|place| self.order[place])
    }

    pub fn note(&self, file: &str) -> Option<&Note> {
        self.slot(file).map(|slot| &self[slot])
    }

    /// Without the notes that Obsidian is set to exclude.
    pub fn in_category(&self, category: Category) -> impl Iterator<Item = &Note> {
        self.ordered_rows()
            .filter(move |row| row.category == category && !row.is_excluded)
            .map(|row| &*row.note)
    }

    /// The pages and raw notes.
    pub fn wiki_files(&self) -> impl Iterator<Item = &Note> {
        let ours = self
            .ordered_rows()
            .filter(|row| row.category != Category::Note);
        ours.map(|row| &*row.note)
    }

    /// Every note but those that Obsidian is set to exclude, each with its version.
    pub fn searchable(&self) -> impl Iterator<Item = (Slot, u64)> {
        let included = self.slots().filter(|&slot| !self.row(slot).is_excluded);
        included.map(|slot| (slot, self.row(slot).version))
    }

    /// The versions of the raw notes.
    pub fn raw_versions(&self) -> impl Iterator<Item = u64> {
        let raw = self
            .ordered_rows()
            .filter(|row| row.category == Category::Raw);
        raw.map(|row| row.version)
    }

    pub fn versions(&self) -> impl Iterator<Item = u64> {
        self.ordered_rows().map(|row| row.version)
    }

    pub fn at_version(&self, version: u64) -> Option<Slot> {
        let versions = self
            .versions
            .get_or_init(|| self.versions().zip(self.slots()).collect());
        versions.get(&version).copied()
    }

    /// The wiki page with this title or, failing that, this file name. For one question, a pass beats a table.
    pub fn page_titled(&self, title: &str) -> Option<&Note> {
        let key = key_of(title);
        self.ordered_rows()
            .filter(|row| row.keys.names(key) && row.category.is_page())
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
        &self.row(slot).note
    }
}
