//! What all files declare, by key. It is the index of a stack of segments, read a page at a time.
//!
//! A file has one record with no bytes. Its summary is the file's id, and each of its postings is a definition.

use std::io;
use std::path::Path;
use std::sync::OnceLock;

use super::key::Hashed;
use crate::graph::FileId;
use crate::index::damage::intact;
use crate::index::facts::{DefId, DefRef};
use crate::segments::{Layers, Record, SegmentFile, page_of};

const SEGMENT_PREFIX: &str = "declared-";
/// A page is cut into two to the power of this many slots.
const SLOT_BITS: u32 = 6;
const SLOTS: usize = 1 << SLOT_BITS;
/// How many pages stay in memory between updates, at most. One takes about 4 kB.
const IDLE_PAGES: usize = 16_384;

#[derive(Default)]
pub struct Declared {
    layers: Layers<FileId>,
    pages: Vec<OnceLock<Box<Page>>>,
}

/// The entries of a range of keys, sorted.
struct Page {
    /// Where each slot starts, and the last ends.
    starts: [u32; SLOTS + 1],
    keys: Box<[u64]>,
    defs: Box<[DefRef]>,
}

impl Declared {
    fn of(layers: Layers<FileId>) -> Self {
        Self {
            pages: (0..layers.page_count()).map(|_| OnceLock::new()).collect(),
            layers,
        }
    }

    pub fn open(folder: &Path, segments: &[SegmentFile]) -> io::Result<Self> {
        Ok(Self::of(Layers::open(folder, segments, None)?))
    }

    pub fn segments(&self) -> Vec<SegmentFile> {
        self.layers.files()
    }

    /// The ids of the files, in order.
    pub fn ids(&self) -> Vec<FileId> {
        self.layers.iter().map(|(_, &file)| file).collect()
    }

    /// The leading bits of a key choose its page, and the next its slot.
    fn slot(&self, key: u64) -> usize {
        (key.wrapping_mul(self.pages.len() as u64) >> (u64::BITS - SLOT_BITS)) as usize
    }

    /// In the order of the definitions.
    #[inline]
    pub fn get(&self, key: Hashed) -> &[DefRef] {
        let number = page_of(key.bits, self.pages.len());
        let Some(page) = self.pages.get(number) else {
            return &[];
        };
        let page = page.get_or_init(|| self.read_page(number));
        let slot = self.slot(key.bits);
        let range = page.starts[slot] as usize..page.starts[slot + 1] as usize;
        let keys = &page.keys[range.clone()];
        let start = keys.partition_point(|&own| own < key.bits);
        let end = keys.partition_point(|&own| own <= key.bits);
        &page.defs[range][start..end]
    }

    #[cold]
    fn read_page(&self, number: usize) -> Box<Page> {
        let mut entries = Vec::new();
        let visit = |key, position, id| {
            let file = *self.layers.at(position).1;
            entries.push((key, DefRef::file(file).sibling(DefId(id))));
        };
        intact(
            self.layers
                .for_each_in_page(number, self.pages.len(), visit),
        );
        entries.sort();
        let mut starts = [0; SLOTS + 1];
        for &(key, _) in &entries {
            starts[self.slot(key) + 1] += 1;
        }
        for slot in 0..SLOTS {
            starts[slot + 1] += starts[slot];
        }
        Box::new(Page {
            starts,
            keys: entries.iter().map(|entry| entry.0).collect(),
            defs: entries.iter().map(|entry| entry.1).collect(),
        })
    }

    /// These with `records` and without the paths `gone`. With no folder they stay in memory.
    pub fn with(
        &self,
        records: impl IntoIterator<Item = Record<FileId>>,
        gone: &[Box<str>],
        folder: Option<&Path>,
    ) -> io::Result<Self> {
        let place = folder.map(|folder| (folder, SEGMENT_PREFIX));
        Ok(Self::of(self.layers.with(records, gone, place)?))
    }

    /// Takes over the pages that `earlier` has read, from which this differs only in the keys `changed`.
    pub fn inherit(&mut self, earlier: Self, changed: impl Iterator<Item = u64>) {
        if self.pages.len() == earlier.pages.len() {
            self.pages = earlier.pages;
            let count = self.pages.len();
            for key in changed {
                self.pages[page_of(key, count)].take();
            }
        }
    }

    /// Lets go of the pages, if they are many.
    pub fn rest(&mut self) {
        if self.pages.iter().filter_map(OnceLock::get).count() > IDLE_PAGES {
            self.pages.fill_with(OnceLock::new);
        }
    }
}
