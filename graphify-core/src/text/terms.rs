//! Turns text into the terms that the index holds.
//!
//! An identifier gives a term for each of its words and one for the whole, all stemmed. `openSession` gives
//! `open`, `session` and `opensess`, so prose finds it, and its exact name counts for more than the two words.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::words::{identifiers, is_unspaced, regular, split, term};

/// A longer identifier is a hash or encoded data.
const MAX_IDENTIFIER_BYTES: usize = 120;

/// A term's number in one [`Vocabulary`].
pub type TermId = u32;

fn words_of(identifier: &str) -> SmallVec<[&str; 8]> {
    let mut words = SmallVec::new();
    if identifier.len() <= MAX_IDENTIFIER_BYTES {
        split(identifier, |word| words.push(word));
    }
    words
}

/// The terms of one identifier. If it has several words, the last term is that of the whole.
pub fn of_identifier(identifier: &str) -> Vec<String> {
    let words = words_of(identifier);
    let mut terms: Vec<_> = words.iter().map(|word| term(word)).collect();
    if words.len() > 1 {
        terms.push(term(&words.concat()));
    }
    terms
}

/// Terms that any text which holds `phrase` has, without repeats.
pub fn required(phrase: &str) -> Vec<String> {
    let mut required = Vec::new();
    identifiers(phrase, |identifier| {
        // Inside a run of unspaced letters, the index has only pairs.
        let is_lone_letter = identifier.starts_with(is_unspaced) && identifier.chars().count() == 1;
        if !is_lone_letter {
            required.extend(of_identifier(identifier).pop());
        }
    });
    required.sort_unstable();
    required.dedup();
    required
}

/// Numbers the terms of much text quickly: code repeats its identifiers, and each is split and stemmed once.
#[derive(Default)]
pub struct Vocabulary {
    /// For each identifier, where its terms are in `lists`.
    identifiers: FxHashMap<Box<str>, Range<u32>>,
    lists: Vec<TermId>,
    words: FxHashMap<Box<str>, TermId>,
    terms: FxHashMap<String, TermId>,
}

impl Vocabulary {
    /// Calls `each` with the terms of `text`, in order and with repeats.
    pub fn read(&mut self, text: &str, mut each: impl FnMut(TermId)) {
        identifiers(text, |identifier| {
            let list = match self.identifiers.get(identifier) {
                Some(list) => list.clone(),
                None => self.learn(identifier),
            };
            for &term in &self.lists[list.start as usize..list.end as usize] {
                each(term);
            }
        });
    }

    #[cold]
    fn learn(&mut self, identifier: &str) -> Range<u32> {
        let start = self.lists.len() as u32;
        let words = words_of(identifier);
        for &word in &words {
            let id = self.words.get(word).copied().unwrap_or_else(|| {
                let id = self.number(term(word));
                self.words.insert(word.into(), id);
                id
            });
            self.lists.push(id);
        }
        if words.len() > 1 {
            let whole = self.number(term(&words.concat()));
            self.lists.push(whole);
        }
        let list = start..self.lists.len() as u32;
        self.identifiers.insert(identifier.into(), list.clone());
        list
    }

    fn number(&mut self, term: String) -> TermId {
        let next = self.terms.len() as TermId;
        *self.terms.entry(term).or_insert(next)
    }

    /// How many different identifiers it has read.
    pub fn size(&self) -> usize {
        self.identifiers.len()
    }

    /// Every term with its number, in the order of their bytes.
    pub fn into_sorted(self) -> Vec<(String, TermId)> {
        let mut terms: Vec<_> = self.terms.into_iter().collect();
        terms.sort_unstable();
        terms
    }
}

/// Finds a question's terms in a few lines. Most words are ruled out by their first letters, and never stemmed.
pub struct Finder<'w> {
    positions: FxHashMap<&'w str, usize>,
    starts: FxHashSet<[u8; 2]>,
    known: FxHashMap<Box<str>, SmallVec<[usize; 4]>>,
}

impl<'w> Finder<'w> {
    /// Each term comes with the position to report for it.
    pub fn new(terms: impl Iterator<Item = (&'w str, usize)>) -> Self {
        let positions: FxHashMap<_, _> = terms.collect();
        Self {
            starts: positions.keys().map(|term| start_of(term)).collect(),
            positions,
            known: FxHashMap::default(),
        }
    }

    /// Calls `each` with the position of every wanted term in `text`.
    pub fn find(&mut self, text: &str, mut each: impl FnMut(usize)) {
        identifiers(text, |identifier| {
            let words = words_of(identifier);
            if !words.iter().any(|word| self.may_be_wanted(word)) {
                return;
            }
            if !self.known.contains_key(identifier) {
                let terms = of_identifier(identifier);
                let wanted = terms.iter().filter_map(|term| self.positions.get(&**term));
                self.known
                    .insert(identifier.into(), wanted.copied().collect());
            }
            self.known[identifier].iter().copied().for_each(&mut each);
        });
    }

    fn may_be_wanted(&self, word: &str) -> bool {
        !word.is_ascii() || word.len() < 3 || self.starts.contains(&start_of(regular(word)))
    }
}

fn start_of(word: &str) -> [u8; 2] {
    std::array::from_fn(|at| word.as_bytes().get(at).map_or(0, u8::to_ascii_lowercase))
}
