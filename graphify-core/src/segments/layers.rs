//! A stack of segments, seen as one list of records in the order of their paths.

use std::cmp::Ordering;
use std::io;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::segment::{Entry, Posting, Record, Segment, SegmentFile, Writer, page_of};

/// The position of a record that a newer one hides.
const HIDDEN: u32 = u32::MAX;

/// Where a record is.
#[derive(Clone, Copy)]
struct Address {
    segment: u32,
    record: u32,
}

/// An immutable set of records, each with a summary of type `M`.
#[derive(Clone)]
pub struct Layers<M> {
    /// The oldest first.
    segments: Vec<Arc<Segment<M>>>,
    /// The records that count, in the order of their paths.
    live: Vec<Address>,
    /// By segment and record, its position in `live`.
    positions: Vec<Vec<u32>>,
}

impl<M> Default for Layers<M> {
    fn default() -> Self {
        Self::of(Vec::new())
    }
}

impl<M> Layers<M> {
    fn of(segments: Vec<Arc<Segment<M>>>) -> Self {
        let mut live = newest_records(&segments);
        live.retain(|&address| entry(&segments, address).summary.is_some());
        let positions = positions_of(&segments, &live);
        Self {
            segments,
            live,
            positions,
        }
    }

    /// Opens the segments that [`Self::files`] named, and shares those that `earlier` has open.
    pub fn open(folder: &Path, files: &[SegmentFile], earlier: Option<&Self>) -> io::Result<Self>
    where
        M: DeserializeOwned,
    {
        let mut segments = Vec::new();
        for file in files {
            let mut open = earlier.iter().flat_map(|earlier| &earlier.segments);
            segments.push(
                match open.find(|segment| segment.file == *file && segment.is_intact()) {
                    Some(segment) => segment.clone(),
                    None => Arc::new(Segment::open(folder, file)?),
                },
            );
        }
        Ok(Self::of(segments))
    }

    pub fn files(&self) -> Vec<SegmentFile> {
        let segments = self.segments.iter();
        segments.map(|segment| segment.file.clone()).collect()
    }

    pub fn is_intact(&self) -> bool {
        self.segments.iter().all(|segment| segment.is_intact())
    }

    pub fn len(&self) -> usize {
        self.live.len()
    }

    /// The path and the summary of the record at a position.
    pub fn get(&self, position: usize) -> Option<(&str, &M)> {
        let entry = entry(&self.segments, *self.live.get(position)?);
        Some((&entry.path, entry.summary.as_ref()?))
    }

    /// As [`Self::get`], for a position that it has.
    pub fn at(&self, position: usize) -> (&str, &M) {
        self.get(position).expect("a position is below the length")
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &M)> {
        (0..self.len()).filter_map(|position| self.get(position))
    }

    pub fn position(&self, path: &str) -> Option<usize> {
        let order = |&address: &Address| (*entry(&self.segments, address).path).cmp(path);
        self.live.binary_search_by(order).ok()
    }

    pub fn summary(&self, path: &str) -> Option<&M> {
        Some(self.get(self.position(path)?)?.1)
    }

    pub fn read(&self, position: usize) -> io::Result<Vec<u8>> {
        let address = self.live[position];
        self.segments[address.segment as usize].record(address.record)
    }

    /// Calls `visit` with the position of each record that has `key`, and its number for it.
    pub fn for_each_posting(&self, key: u64, mut visit: impl FnMut(usize, u32)) -> io::Result<()> {
        for (segment, positions) in self.segments.iter().zip(&self.positions) {
            for posting in segment.postings(key)? {
                let position = positions[posting.record as usize];
                if position != HIDDEN {
                    visit(position as usize, posting.value);
                }
            }
        }
        Ok(())
    }

    /// How many pages the largest index has.
    pub fn page_count(&self) -> usize {
        let counts = self.segments.iter().map(|segment| segment.page_count());
        counts.max().unwrap_or(0)
    }

    /// Calls `visit` with the key, position and number of each posting that is in one of `count` pages. It keeps none.
    pub fn for_each_in_page(
        &self,
        page: usize,
        count: usize,
        mut visit: impl FnMut(u64, usize, u32),
    ) -> io::Result<()> {
        for (segment, positions) in self.segments.iter().zip(&self.positions) {
            let own_count = segment.page_count();
            for own in page * own_count / count..((page + 1) * own_count).div_ceil(count) {
                for posting in segment.read_page(own)? {
                    let position = positions[posting.record as usize];
                    if position != HIDDEN && page_of(posting.key, count) == page {
                        visit(posting.key, position as usize, posting.value);
                    }
                }
            }
        }
        Ok(())
    }

    /// These layers with `records` on top, and without the paths `removed`. Both come in the order of the paths.
    ///
    /// `place` is the folder for new segments and what their names start with. Without it they stay in memory.
    pub fn with(
        &self,
        records: impl IntoIterator<Item = Record<M>>,
        removed: &[Box<str>],
        place: Option<(&Path, &str)>,
    ) -> io::Result<Self>
    where
        M: Serialize + Clone,
    {
        let mut writer = Writer::new(place);
        let mut removed = removed.iter().peekable();
        for record in records {
            while let Some(path) = removed.next_if(|&path| *path < record.path) {
                writer.add(Record::removal(path))?;
            }
            writer.add(record)?;
        }
        for path in removed {
            writer.add(Record::removal(path))?;
        }
        let mut segments = self.segments.clone();
        if writer.is_empty() {
            return Ok(Self::of(segments));
        }
        let top = writer.finish()?;
        let mut merged_size = top.size();
        let mut first = segments.len();
        segments.push(Arc::new(top));
        while first > 0 && segments[first - 1].size() <= 2 * merged_size {
            first -= 1;
            merged_size += segments[first].size();
        }
        if first + 1 < segments.len() {
            let merged = merge(&segments[first..], first == 0, Writer::new(place))?;
            segments.truncate(first);
            segments.push(Arc::new(merged));
        }
        Ok(Self::of(segments))
    }
}

fn entry<M>(segments: &[Arc<Segment<M>>], address: Address) -> &Entry<M> {
    &segments[address.segment as usize].entries()[address.record as usize]
}

/// The newest record of each path, removals included, in the order of the paths.
fn newest_records<M>(segments: &[Arc<Segment<M>>]) -> Vec<Address> {
    let mut newer: Vec<Address> = Vec::new();
    for (number, segment) in segments.iter().enumerate().rev() {
        let entries = segment.entries();
        let address = |record: usize| Address {
            segment: number as u32,
            record: record as u32,
        };
        let mut merged = Vec::with_capacity(entries.len() + newer.len());
        let mut next = 0;
        for winner in newer {
            let path = &entry(segments, winner).path;
            let end = next + entries[next..].partition_point(|older| older.path < *path);
            merged.extend((next..end).map(address));
            merged.push(winner);
            next = match entries.get(end).map(|older| older.path.cmp(path)) {
                Some(Ordering::Equal) => end + 1,
                _ => end,
            };
        }
        merged.extend((next..entries.len()).map(address));
        newer = merged;
    }
    newer
}

fn positions_of<M>(segments: &[Arc<Segment<M>>], kept: &[Address]) -> Vec<Vec<u32>> {
    let hidden = |segment: &Arc<Segment<M>>| vec![HIDDEN; segment.entries().len()];
    let mut positions: Vec<_> = segments.iter().map(hidden).collect();
    for (address, position) in kept.iter().zip(0..) {
        positions[address.segment as usize][address.record as usize] = position;
    }
    positions
}

/// One segment that says what `segments` do. At the bottom of the stack a removal has nothing left to hide.
fn merge<M: Serialize + Clone>(
    segments: &[Arc<Segment<M>>],
    is_bottom: bool,
    mut writer: Writer<'_, M>,
) -> io::Result<Segment<M>> {
    let mut kept = newest_records(segments);
    if is_bottom {
        kept.retain(|&address| entry(segments, address).summary.is_some());
    }
    for &address in &kept {
        let entry = entry(segments, address);
        writer.add(Record {
            path: entry.path.clone(),
            summary: entry.summary.clone(),
            bytes: segments[address.segment as usize].record(address.record)?,
            postings: Vec::new(),
        })?;
    }
    for (segment, positions) in segments.iter().zip(positions_of(segments, &kept)) {
        for page in 0..segment.page_count() {
            for posting in segment.read_page(page)? {
                let record = positions[posting.record as usize];
                if record != HIDDEN {
                    writer.post(Posting { record, ..posting });
                }
            }
        }
    }
    writer.finish()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn key(number: u32) -> u64 {
        u64::from(number).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    /// A value of 0 is large enough to be read from its file, and has many pages.
    fn record(path: &str, value: u32) -> Record<u32> {
        let (length, keys) = if value == 0 { (1 << 20, 600) } else { (9, 3) };
        Record {
            path: path.into(),
            summary: Some(value),
            bytes: vec![value as u8; length],
            postings: (0..keys).map(|step| (key(value + step), value)).collect(),
        }
    }

    proptest! {
        #![proptest_config(Config { cases: 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn every_generation_stays_what_a_map_would_be(
            commits in prop::collection::vec(prop::collection::btree_map("[a-h]", prop::option::of(0..20_u32), 0..4), 20)
        ) {
            let folder = tempfile::tempdir().unwrap();
            let mut generations = vec![(Layers::default(), BTreeMap::new())];
            for commit in commits {
                let (layers, model) = generations.last().unwrap();
                let mut model = model.clone();
                let records = commit.into_iter().map(|(path, value)| match value {
                    Some(value) => {
                        model.insert(path.clone(), value);
                        record(&path, value)
                    }
                    None => {
                        model.remove(&path);
                        Record::removal(&path)
                    }
                });
                let written = layers.with(records, &[], Some((folder.path(), "test-"))).unwrap();
                let opened = Layers::<u32>::open(folder.path(), &written.files(), None).unwrap();
                generations.push((opened, model));
            }
            drop(folder);
            for (layers, model) in &generations {
                let listed: Vec<_> = layers.iter().map(|(path, &value)| (path.to_owned(), value)).collect();
                prop_assert_eq!(listed, Vec::from_iter(model.clone()));
                let records: Vec<_> = model.iter().map(|(path, &value)| record(path, value)).collect();
                for (position, record) in records.iter().enumerate() {
                    prop_assert!(layers.read(position).unwrap() == record.bytes);
                }
                let mut paged = Vec::new();
                for page in 0..7 {
                    layers.for_each_in_page(page, 7, |key, position, value| paged.push((position, key, value))).unwrap();
                }
                let postings = records.iter().enumerate().flat_map(|(position, record)| record.postings.iter().map(move |&(key, value)| (position, key, value)));
                let mut postings = Vec::from_iter(postings);
                paged.sort_unstable();
                postings.sort_unstable();
                prop_assert_eq!(paged, postings);
                for wanted in (0..25).map(key) {
                    let mut found = Vec::new();
                    layers.for_each_posting(wanted, |position, _| found.push(position)).unwrap();
                    found.sort_unstable();
                    let has_key = |&position: &usize| records[position].postings.iter().any(|posting| posting.0 == wanted);
                    prop_assert_eq!(found, Vec::from_iter((0..records.len()).filter(has_key)));
                }
            }
        }
    }
}
