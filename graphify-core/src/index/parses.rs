//! The facts of files as they are stored: compressed, each under its path, with its outline as the summary.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::outline::Outline;
use super::source::SourceFile;
use crate::freshness::{Content, Snapshot};
use crate::segments::{self, Layers, Record, SegmentFile};

const SEGMENT_PREFIX: &str = "parses-";
/// How many bytes of facts are in memory at once, about. Others are read again when they are needed.
pub const MAX_WEIGHT: usize = 384 << 20;
/// Facts take about this many times the bytes of their encoding.
const WEIGHT_PER_BYTE: usize = 3;

#[derive(Default, Clone)]
pub struct Parses(pub(super) Arc<Layers<Outline>>);

/// A file that has just been read.
pub struct Parsed {
    record: Record<Outline>,
    /// Kept while there is room, so that it need not be decoded.
    source: Option<Box<SourceFile>>,
}

/// Encodes files as they are read, on any thread.
#[derive(Default)]
pub struct Packer {
    weight: AtomicUsize,
}

impl Packer {
    pub fn pack(&self, source: SourceFile) -> Parsed {
        let encoded = segments::encode(&source);
        let weight = encoded.len() * WEIGHT_PER_BYTE;
        let has_room = self.weight.fetch_add(weight, Ordering::Relaxed) < MAX_WEIGHT;
        Parsed {
            record: Record {
                path: source.path.clone(),
                summary: Some(Outline::new(&source, weight)),
                bytes: segments::compress(&encoded),
                postings: Vec::new(),
            },
            source: has_room.then(|| Box::new(source)),
        }
    }
}

/// The files that a graph is to be made of.
pub struct Revision {
    pub parses: Parses,
    /// The facts of some, which are in memory anyway.
    pub(super) at_hand: Vec<SourceFile>,
}

/// What some parses lack of a snapshot, and the paths that only they have. Both are in order.
pub type Differences<'s> = (Vec<(&'s str, &'s Content)>, Vec<Box<str>>);

impl Parses {
    /// Opens what [`Self::segments`] named, and shares what `earlier` has open.
    pub fn open(folder: &Path, segments: &[SegmentFile], earlier: &Self) -> io::Result<Self> {
        if earlier.segments() == segments && earlier.0.is_intact() {
            return Ok(earlier.clone());
        }
        let layers = Layers::open(folder, segments, Some(&earlier.0))?;
        Ok(Self(Arc::new(layers)))
    }

    pub fn segments(&self) -> Vec<SegmentFile> {
        self.0.files()
    }

    pub fn is_empty(&self) -> bool {
        self.0.len() == 0
    }

    pub fn get(&self, path: &str, content: &Content) -> Option<SourceFile> {
        let position = self.0.position(path)?;
        if self.0.at(position).1.content != *content {
            return None;
        }
        self.read(position).ok()
    }

    pub(super) fn read(&self, position: usize) -> io::Result<SourceFile> {
        let source: SourceFile = segments::unpack(&self.0.read(position)?)?;
        if !source.facts.is_consistent() {
            return Err(segments::damaged());
        }
        Ok(source)
    }

    pub fn differences<'s>(&self, now: &'s Snapshot) -> Differences<'s> {
        let mut held = self.0.iter().peekable();
        let mut wanted = Vec::new();
        let mut gone = Vec::new();
        for (path, content) in now.iter() {
            while let Some((own, _)) = held.next_if(|&(own, _)| own < path) {
                gone.push(own.into());
            }
            let own = held.next_if(|&(own, _)| own == path);
            if own.is_none_or(|(_, outline)| outline.content != *content) {
                wanted.push((path, content));
            }
        }
        gone.extend(held.map(|(path, _)| path.into()));
        (wanted, gone)
    }

    /// These with `parsed` and without `gone`, both in the order of the paths. With no folder they stay in memory.
    pub fn with(
        &self,
        parsed: Vec<Parsed>,
        gone: &[Box<str>],
        folder: Option<&Path>,
    ) -> io::Result<Revision> {
        let mut at_hand = Vec::new();
        let records = parsed.into_iter().map(|parsed| {
            at_hand.extend(parsed.source.map(|source| *source));
            parsed.record
        });
        let place = folder.map(|folder| (folder, SEGMENT_PREFIX));
        let parses = Self(Arc::new(self.0.with(records, gone, place)?));
        Ok(Revision { parses, at_hand })
    }
}
