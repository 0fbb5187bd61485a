//! What linking found out about each file and what it read for that, as it is stored from one update to the next.
//!
//! A file has one record. Its summary is the file's [`Notes`], and its bytes are what each step read. The index lists
//! the record under each of those reads, so the readers of a change are found without looking at any other file.

use std::io;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::passes::PASSES;
use super::table::{Dependency, Entry};
use crate::graph::{Confidence, EdgeLabel, FileId};
use crate::index::damage::intact;
use crate::index::facts::DefRef;
use crate::index::files::Files;
use crate::index::keys::{Resolved, Wiring};
use crate::index::order::FileOrder;
use crate::segments::{self, Layers, Record, SegmentFile};

const SEGMENT_PREFIX: &str = "notes-";
/// Records that are encoded at once, by all cores.
const BATCH: usize = 2048;

/// A pass by its number, or one of the two steps after them.
pub type Step = usize;
pub const IMPLEMENTATIONS: Step = PASSES.len();
pub const LINKS: Step = IMPLEMENTATIONS + 1;
const STEPS: usize = LINKS + 1;

/// What one file's work gives to that of others.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Notes {
    /// What each pass added to the table.
    pub added: [Vec<Entry>; PASSES.len()],
    /// The links to its interfaces.
    pub implementations: Vec<Implementation>,
    pub claims: Resolved,
    pub wiring: Wiring,
    /// The outside packages that its shard names.
    pub packages: Vec<Box<str>>,
}

/// A link from a type or a method to what it implements without saying so.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Implementation {
    pub from: DefRef,
    pub to: DefRef,
    pub label: EdgeLabel,
    pub confidence: Confidence,
    pub line: u32,
}

/// A file's record while an update changes it.
struct Draft {
    notes: Notes,
    /// For each step that has run again.
    reads: [Option<Vec<Dependency>>; STEPS],
}

#[derive(Default)]
pub struct Notebook {
    layers: Layers<Notes>,
    /// The ids of the files that `layers` holds.
    order: FileOrder,
    drafts: FxHashMap<FileId, Draft>,
    blank: Notes,
}

impl Notebook {
    pub fn open(folder: &Path, segments: &[SegmentFile], order: &FileOrder) -> io::Result<Self> {
        Ok(Self {
            layers: Layers::open(folder, segments, None)?,
            order: order.clone(),
            ..Self::default()
        })
    }

    pub fn segments(&self) -> Vec<SegmentFile> {
        self.layers.files()
    }

    fn position(&self, file: FileId) -> Option<usize> {
        self.order.contains(file).then(|| self.order.position(file))
    }

    pub fn get(&self, file: FileId) -> &Notes {
        match (self.drafts.get(&file), self.position(file)) {
            (Some(draft), _) => &draft.notes,
            (None, Some(position)) => self.layers.at(position).1,
            (None, None) => &self.blank,
        }
    }

    fn draft(&mut self, file: FileId) -> &mut Draft {
        let position = self.position(file);
        let stored = position.map(|position| self.layers.at(position).1);
        self.drafts.entry(file).or_insert_with(|| Draft {
            notes: stored.cloned().unwrap_or_default(),
            reads: Default::default(),
        })
    }

    pub fn edit(&mut self, file: FileId) -> &mut Notes {
        &mut self.draft(file).notes
    }

    /// `reads` are sorted.
    pub fn set_reads(&mut self, file: FileId, step: Step, reads: Vec<Dependency>) {
        self.draft(file).reads[step] = Some(reads);
    }

    /// The files that read any of `changed` in a step of an earlier update, or are among them. Some may be gone.
    pub fn readers(&self, step: Step, changed: &FxHashSet<Dependency>) -> Vec<FileId> {
        let mut files = Vec::new();
        for &dependency in changed {
            files.extend(dependency.as_file());
            let visit = |position: usize, steps: u32| {
                if steps & 1 << step != 0 {
                    files.push(self.order.ids()[position]);
                }
            };
            intact(self.layers.for_each_posting(dependency.key(), visit));
        }
        files.sort_unstable();
        files.dedup();
        files
    }

    /// Writes the records that have changed, as those of `files`.
    pub fn write(&mut self, files: &Files, gone: &[Box<str>], folder: &Path) -> io::Result<()> {
        let mut drafts = Vec::from_iter(std::mem::take(&mut self.drafts));
        drafts.retain(|&(file, _)| files.order().contains(file));
        drafts.sort_unstable_by_key(|&(file, _)| file);
        let mut drafts = drafts.into_iter();
        let batches = std::iter::from_fn(|| {
            let batch: Vec<_> = drafts.by_ref().take(BATCH).collect();
            let record = |(file, draft)| self.record(file, files.path(file), draft);
            (!batch.is_empty())
                .then(|| batch.into_par_iter().filter_map(record).collect::<Vec<_>>())
        });
        let place = Some((folder, SEGMENT_PREFIX));
        self.layers = self.layers.with(batches.flatten(), gone, place)?;
        self.order = files.order().clone();
        Ok(())
    }

    /// `None` if it is what is stored.
    fn record(&self, file: FileId, path: &str, draft: Draft) -> Option<Record<Notes>> {
        let position = self.position(file);
        let stored = position.map(|position| intact(self.layers.read(position)));
        let mut reads: [Vec<Dependency>; STEPS] = match &stored {
            Some(bytes) => intact(postcard::from_bytes(bytes).map_err(|_| segments::damaged())),
            None => Default::default(),
        };
        for (reads, new) in reads.iter_mut().zip(draft.reads) {
            if let Some(new) = new {
                *reads = new;
            }
        }
        let bytes = segments::encode(&reads);
        let is_same = |position| self.layers.at(position) == (path, &draft.notes);
        if stored.as_ref() == Some(&bytes) && position.is_some_and(is_same) {
            return None;
        }
        let mut steps_by_read = FxHashMap::<u64, u32>::default();
        steps_by_read.reserve(reads[LINKS].len());
        for (step, reads) in reads.iter().enumerate() {
            for read in reads {
                *steps_by_read.entry(read.key()).or_default() |= 1 << step;
            }
        }
        Some(Record {
            path: path.into(),
            summary: Some(draft.notes),
            bytes,
            postings: steps_by_read.into_iter().collect(),
        })
    }
}
