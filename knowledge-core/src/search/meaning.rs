//! Keeps a vault's passages embedded, and tells how near a note is to a question.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard, Weak};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::document::words_below_title;
use super::passages::{Passage, passages};
use super::vectors::{Space, Vector, Vectors};
use crate::catalog::{self, Catalog, Note, Slot};
use crate::embedder::{EmbedError, Embedder};
use crate::error::{Error, Result};
use crate::text;

/// The passages that go to the model at once, unless one note has more.
const BATCH: usize = 32;
/// The most work that is lost when the process is killed.
const SAVE_INTERVAL: Duration = Duration::from_secs(30);
/// The cache is rewritten whole, so a few new notes in a large vault wait for more.
const NOTES_PER_UNSAVED_NOTE: usize = 2000;

/// Questions, each beside a passage that has nothing to do with it.
const UNRELATED: [(&str, &str); 4] = [
    (
        "who won the cup final",
        "Boil the rice for ten minutes, then let it rest.",
    ),
    (
        "how to reset a router",
        "The treaty ended the war and moved the border east.",
    ),
    (
        "price of a train ticket",
        "Enzymes speed up the reactions within a cell.",
    ),
    (
        "birthday present ideas",
        "The build fails when the linker cannot find a library.",
    ),
];

/// How far the embedding of a vault has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct EmbedProgress {
    /// The notes that had no vectors when the work began.
    pub notes: usize,
    /// How many of them have been done.
    pub done: usize,
    /// The passages that the model was given. One whose text is unchanged keeps its vector.
    pub passages: usize,
}

/// A model and the vectors that it has made of one vault.
pub(crate) struct Meaning {
    embedder: Arc<dyn Embedder>,
    /// `None` until the model has embedded something.
    vectors: RwLock<Option<Vectors>>,
    /// How many notes have vectors that the cache lacks. It is held while embedding, so that threads take turns.
    unsaved: Mutex<usize>,
    /// The last catalog that was found to have vectors for every note.
    complete_for: Mutex<Weak<Catalog>>,
}

/// A note that is cut up and waits for the model.
struct Waiting {
    version: u64,
    /// Each with its fingerprint.
    passages: Vec<(u64, String)>,
}

impl Meaning {
    pub fn new(root: &Path, embedder: Arc<dyn Embedder>) -> Self {
        Self {
            vectors: RwLock::new(Vectors::load(root, &embedder.id())),
            embedder,
            unsaved: Mutex::new(0),
            complete_for: Mutex::default(),
        }
    }

    fn vectors(&self) -> RwLockReadGuard<'_, Option<Vectors>> {
        self.vectors.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn vectors_mut(&self) -> RwLockWriteGuard<'_, Option<Vectors>> {
        self.vectors.write().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn passages(&self, note: &Note, words: &str) -> Vec<Passage> {
        passages(&note.title, words, self.embedder.max_tokens())
    }

    /// The notes that have no vectors.
    pub fn missing(&self, catalog: &Arc<Catalog>) -> Vec<Slot> {
        let mut complete_for = self
            .complete_for
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if complete_for.ptr_eq(&Arc::downgrade(catalog)) {
            return Vec::new();
        }
        let vectors = self.vectors();
        let is_embedded = |version| {
            vectors
                .as_ref()
                .is_some_and(|known| known.has_note(version))
        };
        let missing = catalog
            .searchable()
            .filter(|&(_, version)| !is_embedded(version));
        let missing: Vec<Slot> = missing.map(|(slot, _)| slot).collect();
        if missing.is_empty() {
            *complete_for = Arc::downgrade(catalog);
        }
        missing
    }

    /// Embeds the notes that have no vectors. `current` gives the vault as it is at that moment.
    pub fn fill(
        &self,
        root: &Path,
        current: impl Fn() -> Result<Arc<Catalog>>,
        mut report: impl FnMut(&EmbedProgress) -> ControlFlow<()>,
    ) -> Result<EmbedProgress> {
        let mut unsaved = self.unsaved.lock().unwrap_or_else(PoisonError::into_inner);
        let catalog = current()?;
        let missing = self.missing(&catalog);
        let mut progress = EmbedProgress {
            notes: missing.len(),
            ..EmbedProgress::default()
        };
        let mut last_saved = Instant::now();
        let mut notes = missing.into_iter().map(|slot| &catalog[slot]);
        while report(&progress).is_continue() && progress.done < progress.notes {
            let mut batch: Vec<Waiting> = Vec::new();
            let mut size = 0;
            while size < BATCH
                && let Some(note) = notes.next()
            {
                progress.done += 1;
                if let Some(waiting) = self.cut_up(root, note) {
                    size += waiting.passages.len();
                    batch.push(waiting);
                }
            }
            *unsaved += batch.len();
            progress.passages += self.embed(batch).map_err(Error::Embedding)?;
            if last_saved.elapsed() > SAVE_INTERVAL {
                self.save(root, &*current()?);
                last_saved = Instant::now();
                *unsaved = 0;
            }
        }
        if *unsaved > catalog.len() / NOTES_PER_UNSAVED_NOTE {
            let catalog = current()?;
            self.save(root, &catalog);
            *unsaved = 0;
            // An older version lends its passages to the newer one, so it stays until that is done.
            if self.missing(&catalog).is_empty()
                && let Some(vectors) = &mut *self.vectors_mut()
                && vectors.note_count() > catalog.searchable().count()
            {
                vectors.retain(|version| catalog.at_version(version).is_some());
            }
        }
        Ok(progress)
    }

    /// Nothing of a note that is gone may be written, since it may have been forgotten on purpose.
    fn save(&self, root: &Path, catalog: &Catalog) {
        if let Some(vectors) = &*self.vectors() {
            vectors.save(root, |version| catalog.at_version(version).is_some());
        }
    }

    /// `None` if the file has changed since it was catalogued.
    fn cut_up(&self, root: &Path, note: &Note) -> Option<Waiting> {
        let (content, _) = catalog::read_note(root, &note.file).ok()?;
        if !note.has_content(&content) {
            return None;
        }
        let passages = self.passages(note, &words_below_title(note, &content));
        let fingerprinted = |passage: Passage| (text::fingerprint(&[&passage.text]), passage.text);
        Some(Waiting {
            version: note.version,
            passages: passages.into_iter().map(fingerprinted).collect(),
        })
    }

    /// Gives the number of passages that were new.
    fn embed(&self, batch: Vec<Waiting>) -> Result<usize, EmbedError> {
        let known_space = self.vectors().as_ref().map(|vectors| vectors.space.clone());
        let space = known_space.map_or_else(|| self.measure_space(), Ok)?;

        let mut made: FxHashMap<u64, Vector> = FxHashMap::default();
        let mut new: Vec<(u64, &str)> = Vec::new();
        let vectors = self.vectors();
        for (fingerprint, text) in batch.iter().flat_map(|note| &note.passages) {
            match vectors
                .as_ref()
                .and_then(|known| known.of_passage(*fingerprint))
            {
                Some(vector) => drop(made.insert(*fingerprint, vector.clone())),
                None => new.push((*fingerprint, text)),
            }
        }
        drop(vectors);
        new.sort_unstable();
        new.dedup();

        if !new.is_empty() {
            let texts: Vec<&str> = new.iter().map(|&(_, text)| text).collect();
            let floats = self.embedder.embed_passages(&texts)?;
            if floats.len() != texts.len() {
                return Err("the model did not give one vector for each text".into());
            }
            for (&(fingerprint, _), floats) in new.iter().zip(floats) {
                made.insert(fingerprint, vector_in(&space, &floats)?);
            }
        }
        let mut vectors = self.vectors_mut();
        let vectors = vectors.get_or_insert_with(|| Vectors::new(space));
        for note in &batch {
            let passages = note.passages.iter();
            vectors.insert(
                note.version,
                passages.map(|(key, _)| (*key, made[key].clone())),
            );
        }
        Ok(new.len())
    }

    fn measure_space(&self) -> Result<Space, EmbedError> {
        let passages = self
            .embedder
            .embed_passages(&UNRELATED.map(|(_, passage)| passage))?;
        let mut sum = 0.0;
        for ((question, _), passage) in UNRELATED.iter().zip(&passages) {
            let question = Vector::new(&self.embedder.embed_question(question)?);
            sum += question.cosine(&Vector::new(passage));
        }
        Ok(Space {
            model: self.embedder.id(),
            dimensions: passages.first().map_or(0, Vec::len),
            unrelated: (sum / UNRELATED.len() as f32).clamp(0.0, 0.9),
        })
    }

    /// The vector of a question, or `None` while there is nothing to compare it with.
    pub(super) fn embed_question(&self, text: &str) -> Result<Option<Vector>, EmbedError> {
        let Some(space) = self.vectors().as_ref().map(|vectors| vectors.space.clone()) else {
            return Ok(None);
        };
        vector_in(&space, &self.embedder.embed_question(text)?).map(Some)
    }

    /// Lends `work` the likeness of notes to a question. No vectors are added meanwhile.
    pub(super) fn compare<T>(
        &self,
        question: &Vector,
        work: impl FnOnce(Option<&Likeness<'_>>) -> T,
    ) -> T {
        let vectors = self.vectors();
        let likeness = vectors
            .as_ref()
            .map(|vectors| Likeness { vectors, question });
        work(likeness.as_ref())
    }
}

fn vector_in(space: &Space, floats: &[f32]) -> Result<Vector, EmbedError> {
    let vector = Vector::new(floats);
    if floats.is_empty() || vector.dimensions() != space.dimensions {
        return Err("the model's vectors are empty or differ in size".into());
    }
    Ok(vector)
}

/// How near notes are to one question.
pub(super) struct Likeness<'a> {
    vectors: &'a Vectors,
    question: &'a Vector,
}

/// A note's nearest passage.
#[derive(Debug, Clone, Copy)]
pub(super) struct Near {
    pub passage: usize,
    /// 0 for an unrelated text and 1 for the same, whatever the model.
    pub likeness: f32,
}

impl Likeness<'_> {
    /// `None` if the note has no vectors yet.
    pub fn of(&self, note: &Note) -> Option<Near> {
        let (passage, cosine) = self.vectors.nearest_passage(note.version, self.question)?;
        let unrelated = self.vectors.space.unrelated;
        Some(Near {
            passage,
            likeness: (cosine - unrelated) / (1.0 - unrelated),
        })
    }

    /// Nearest first.
    pub fn nearest(
        &self,
        catalog: &Catalog,
        wanted: usize,
        admits: Option<&dyn Fn(Slot) -> bool>,
    ) -> Vec<Slot> {
        let versions = match admits {
            Some(admits) => {
                let admits = |version| catalog.at_version(version).is_some_and(admits);
                self.vectors
                    .nearest_notes(self.question, wanted, Some(&admits))
            }
            None => self.vectors.nearest_notes(self.question, wanted, None),
        };
        let slots = versions
            .into_iter()
            .filter_map(|version| catalog.at_version(version));
        slots.take(wanted).collect()
    }
}
