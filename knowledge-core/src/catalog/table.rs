//! Finds notes by the fingerprint of a name.

use std::cmp::Ordering;

use super::note::{Note, key_of, path_key};
use super::{Row, Slot};
use crate::id;

/// What a table files notes under.
#[derive(Clone, Copy)]
pub(super) enum Key {
    Path,
    /// The file name.
    Stem,
    /// Each end of the path that has a folder in it: `a/b/c` and `b/c` for `a/b/c`.
    Ending,
    /// The title of a wiki page.
    PageTitle,
    /// The file name of a wiki page.
    PageStem,
    /// The title, the file name and each alias.
    Name,
}

impl Key {
    pub const ALL: [Self; 6] = [
        Self::Path,
        Self::Stem,
        Self::Ending,
        Self::PageTitle,
        Self::PageStem,
        Self::Name,
    ];

    fn each_of(self, row: &Row, mut visit: impl FnMut(u64)) {
        match self {
            Self::PageTitle | Self::PageStem if !row.category.is_page() => {}
            Self::Path => visit(row.keys.path),
            Self::Stem | Self::PageStem => visit(row.keys.stem),
            Self::PageTitle => visit(row.keys.title),
            Self::Ending => {
                let mut ending = row.note.id();
                while let Some((_, shorter)) = ending.split_once('/') {
                    visit(path_key(ending));
                    ending = shorter;
                }
            }
            Self::Name => {
                let mut keys = vec![row.keys.title, row.keys.stem];
                keys.extend(row.note.aliases.iter().map(|alias| key_of(alias)));
                keys.sort_unstable();
                keys.dedup();
                keys.into_iter().for_each(visit);
            }
        }
    }

    /// Which of two notes with one key comes first.
    fn precedence(self, a: &Note, b: &Note) -> Ordering {
        let by_path = || id::path_order(&a.file, &b.file);
        // A raw note often has its page's name and a shorter path, but a bare name means the page.
        let distance = |note: &Note| (note.is_raw(), note.id().chars().count());
        match self {
            Self::Stem | Self::Ending | Self::PageStem => {
                distance(a).cmp(&distance(b)).then_with(by_path)
            }
            Self::Path | Self::PageTitle | Self::Name => by_path(),
        }
    }
}

/// A sorted list, which costs a short-lived process less to build than a hash table would.
#[derive(Clone)]
pub(super) struct Table {
    key: Key,
    entries: Vec<(u64, Slot)>,
}

impl Table {
    pub fn new(key: Key, rows: &[Row], slots: &[Slot]) -> Self {
        let mut entries = Vec::with_capacity(slots.len());
        for &slot in slots {
            key.each_of(&rows[slot.index()], |fingerprint| {
                entries.push((fingerprint, slot))
            });
        }
        entries.sort_unstable_by(|a, b| order(key, rows, *a, *b));
        Self { key, entries }
    }

    /// In the order in which they win.
    pub fn get(&self, fingerprint: u64) -> impl ExactSizeIterator<Item = Slot> + use<'_> {
        let start = self
            .entries
            .partition_point(|&(other, _)| other < fingerprint);
        let rest = &self.entries[start..];
        // Most names have one note, which saves the second search.
        let length = match rest {
            [(first, _), (second, _), ..] if *second != fingerprint => {
                usize::from(*first == fingerprint)
            }
            _ => rest.partition_point(|&(other, _)| other == fingerprint),
        };
        rest[..length].iter().map(|&(_, slot)| slot)
    }

    /// The notes that have a key to themselves.
    pub fn unshared(&self) -> impl Iterator<Item = Slot> {
        let groups = self.entries.chunk_by(|a, b| a.0 == b.0);
        groups
            .filter(|group| group.len() == 1)
            .map(|group| group[0].1)
    }

    /// `rows` must have the note already.
    pub fn insert(&mut self, rows: &[Row], slot: Slot) {
        self.key.each_of(&rows[slot.index()], |fingerprint| {
            if let Err(place) = self.place(rows, (fingerprint, slot)) {
                self.entries.insert(place, (fingerprint, slot));
            }
        });
    }

    /// `rows` must have the note still.
    pub fn remove(&mut self, rows: &[Row], slot: Slot) {
        self.key.each_of(&rows[slot.index()], |fingerprint| {
            if let Ok(place) = self.place(rows, (fingerprint, slot)) {
                self.entries.remove(place);
            }
        });
    }

    fn place(&self, rows: &[Row], entry: (u64, Slot)) -> Result<usize, usize> {
        self.entries
            .binary_search_by(|&other| order(self.key, rows, other, entry))
    }
}

fn order(key: Key, rows: &[Row], a: (u64, Slot), b: (u64, Slot)) -> Ordering {
    let note = |slot: Slot| &*rows[slot.index()].note;
    a.0.cmp(&b.0)
        .then_with(|| key.precedence(note(a.1), note(b.1)))
}
