//! The vectors of a vault's passages, and the search for the nearest.
//!
//! A vector is kept as one byte for each component, and again as one bit: its sign. Comparing signs
//! reads a thirty-second of what floats would, and leaves a few hundred passages to compare in full.

use std::io;
use std::ops::Range;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::store::cache;

const CACHE: &str = "vectors";
/// How many passages are compared in full for each note that is wanted.
const SHORTLIST_PER_NOTE: usize = 25;
const NOTES_PER_BLOCK: usize = 256;

/// A direction, with components scaled to fill a byte.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Vector {
    components: Vec<i8>,
    inverse_length: f32,
}

impl Vector {
    pub fn new(floats: &[f32]) -> Self {
        let largest = floats
            .iter()
            .fold(f32::MIN_POSITIVE, |largest, x| x.abs().max(largest));
        let components: Vec<i8> = floats
            .iter()
            .map(|x| (x / largest * 127.0).round() as i8)
            .collect();
        let length = (dot(&components, &components) as f32).sqrt();
        Self {
            components,
            inverse_length: length.max(1.0).recip(),
        }
    }

    pub fn dimensions(&self) -> usize {
        self.components.len()
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        dot(&self.components, &other.components) as f32 * self.inverse_length * other.inverse_length
    }

    fn signs(&self) -> impl Iterator<Item = u64> {
        let push = |bits: u64, &component: &i8| bits << 1 | u64::from(component > 0);
        self.components
            .chunks(64)
            .map(move |chunk| chunk.iter().fold(0, push))
    }
}

fn dot(a: &[i8], b: &[i8]) -> i32 {
    a.iter()
        .zip(b)
        .map(|(&a, &b)| i32::from(a) * i32::from(b))
        .sum()
}

/// What is known of the model that the vectors are from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Space {
    pub model: String,
    pub dimensions: usize,
    /// The cosine of texts that have nothing to do with each other. It is near 0 for some models, and 0.7 for others.
    pub unrelated: f32,
}

/// The fingerprint of a passage's text, and its vector.
pub(super) type Embedded = (u64, Vector);

pub(super) struct Vectors {
    pub space: Space,
    /// The passages of a note lie together and in order.
    passages: Vec<Embedded>,
    /// For each passage, the version of its note.
    owners: Vec<u64>,
    /// The signs of all passages, one after another.
    signs: Vec<u64>,
    by_version: FxHashMap<u64, Range<usize>>,
    by_fingerprint: FxHashMap<u64, usize>,
}

impl Vectors {
    pub fn new(space: Space) -> Self {
        Self {
            space,
            passages: Vec::new(),
            owners: Vec::new(),
            signs: Vec::new(),
            by_version: FxHashMap::default(),
            by_fingerprint: FxHashMap::default(),
        }
    }

    pub fn note_count(&self) -> usize {
        self.by_version.len()
    }

    pub fn has_note(&self, version: u64) -> bool {
        self.by_version.contains_key(&version)
    }

    /// The vector of a passage with this text, in any version of any note.
    pub fn of_passage(&self, fingerprint: u64) -> Option<&Vector> {
        Some(&self.passages[*self.by_fingerprint.get(&fingerprint)?].1)
    }

    pub fn insert(&mut self, version: u64, passages: impl IntoIterator<Item = Embedded>) {
        let start = self.passages.len();
        for (fingerprint, vector) in passages {
            self.by_fingerprint.insert(fingerprint, self.passages.len());
            self.owners.push(version);
            self.signs.extend(vector.signs());
            self.passages.push((fingerprint, vector));
        }
        self.by_version.insert(version, start..self.passages.len());
    }

    /// Drops the versions that `keep` turns down.
    pub fn retain(&mut self, keep: impl Fn(u64) -> bool) {
        let old = std::mem::replace(self, Self::new(self.space.clone()));
        let mut passages = old.passages.into_iter();
        for note in old.owners.chunk_by(|a, b| a == b) {
            let own: Vec<Embedded> = passages.by_ref().take(note.len()).collect();
            if keep(note[0]) {
                self.insert(note[0], own);
            }
        }
    }

    /// The number of a note's nearest passage, and its cosine.
    pub fn nearest_passage(&self, version: u64, question: &Vector) -> Option<(usize, f32)> {
        let passages = &self.passages[self.by_version.get(&version)?.clone()];
        let cosines = passages.iter().map(|(_, vector)| vector.cosine(question));
        cosines.enumerate().max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The versions of the notes with the nearest passages, nearest first, and more than `wanted` of
    /// them if there are. With `admits`, only those that it lets through.
    pub fn nearest_notes(
        &self,
        question: &Vector,
        wanted: usize,
        admits: Option<&dyn Fn(u64) -> bool>,
    ) -> Vec<u64> {
        let signs: Vec<u64> = question.signs().collect();
        let distance = |other: &[u64]| -> u32 {
            let words = signs.iter().zip(other);
            words.map(|(a, b)| (a ^ b).count_ones()).sum()
        };
        let mut shortlist: Vec<(u32, u32)> = self
            .signs
            .chunks_exact(signs.len())
            .map(distance)
            .zip(0..)
            .collect();
        if let Some(admits) = admits {
            shortlist.retain(|&(_, passage)| admits(self.owners[passage as usize]));
        }
        let length = wanted.saturating_mul(SHORTLIST_PER_NOTE);
        if shortlist.len() > length {
            shortlist.select_nth_unstable(length);
            shortlist.truncate(length);
        }
        let mut cosines: Vec<(f32, u64)> = Vec::new();
        for (_, passage) in shortlist {
            let (_, vector) = &self.passages[passage as usize];
            cosines.push((vector.cosine(question), self.owners[passage as usize]));
        }
        cosines.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let mut seen = rustc_hash::FxHashSet::default();
        let versions = cosines.into_iter().map(|(_, version)| version);
        versions.filter(|&version| seen.insert(version)).collect()
    }

    /// The cached vectors, if they are of this model.
    pub fn load(root: &Path, model: &str) -> Option<Self> {
        let mut loaded: Option<Self> = None;
        cache::load(root, CACHE, |block| {
            let Some(vectors) = &mut loaded else {
                let space: Space = postcard::from_bytes(block).ok()?;
                let is_usable = space.model == model && space.dimensions > 0;
                loaded = Some(Self::new(space));
                return is_usable.then_some(());
            };
            let notes: Vec<(u64, Vec<Embedded>)> = postcard::from_bytes(block).ok()?;
            for (version, passages) in notes {
                vectors.insert(version, passages);
            }
            Some(())
        })?;
        loaded
    }

    /// Caches the versions that `keep` lets through.
    pub fn save(&self, root: &Path, keep: impl Fn(u64) -> bool) {
        let mut notes: Vec<(u64, &[Embedded])> = Vec::new();
        for (&version, passages) in &self.by_version {
            if keep(version) {
                notes.push((version, &self.passages[passages.clone()]));
            }
        }
        let space = postcard::to_stdvec(&self.space);
        let blocks = notes.chunks(NOTES_PER_BLOCK).map(postcard::to_stdvec);
        let blocks = [space].into_iter().chain(blocks);
        cache::save(
            root,
            CACHE,
            blocks.map(|block| block.map_err(io::Error::other)),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortlist_keeps_a_near_passage_among_many() {
        let mut random = fastrand::Rng::with_seed(9);
        let mut floats = || -> Vec<f32> { (0..384).map(|_| random.f32() - 0.5).collect() };
        let notes: Vec<Vec<f32>> = (0..2000).map(|_| floats()).collect();
        let mut vectors = Vectors::new(Space {
            model: String::new(),
            dimensions: 384,
            unrelated: 0.0,
        });
        for (note, version) in notes.iter().zip(0..) {
            vectors.insert(version, [(version, Vector::new(note))]);
        }
        vectors.retain(|version| version % 2 == 0);
        for version in (0..40).step_by(2) {
            // Twice as much noise as signal gives a cosine of 0.45.
            let noisy = notes[version]
                .iter()
                .zip(floats())
                .map(|(x, noise)| x + 2.0 * noise);
            let question = Vector::new(&noisy.collect::<Vec<_>>());
            assert_eq!(vectors.nearest_notes(&question, 1, None)[0], version as u64);
        }
    }
}
