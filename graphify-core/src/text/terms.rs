//! Turns text into the terms that the index holds.
//!
//! An identifier gives a term for each of its words and one for the whole, all stemmed. `openSession` gives
//! `open`, `session` and `opensess`, so prose finds it, and its exact name counts for more than the two words.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use crate::words::{identifiers, split, term};

/// A longer identifier is a hash or encoded data.
const MAX_IDENTIFIER_BYTES: usize = 120;
/// How many identifiers a [`Splitter`] remembers before it starts afresh.
const MAX_REMEMBERED: usize = 1 << 18;

/// The terms of one identifier. If it has several words, the last term is that of the whole.
pub fn of_identifier(identifier: &str) -> Vec<String> {
    let mut words = Vec::new();
    if identifier.len() <= MAX_IDENTIFIER_BYTES {
        split(identifier, |word| words.push(word));
    }
    let mut terms: Vec<_> = words.iter().map(|word| term(word)).collect();
    if words.len() > 1 {
        terms.push(term(&words.concat()));
    }
    terms
}

/// Finds the terms of much text quickly: code repeats its identifiers, and each is stemmed once.
#[derive(Clone, Default)]
pub struct Splitter {
    known: FxHashMap<Box<str>, Range<usize>>,
    /// The terms of the known identifiers, each followed by a space.
    terms: String,
    /// The terms of the last text, as ranges of `terms`.
    found: Vec<Range<usize>>,
    token: Token,
}

impl Splitter {
    /// The terms of `text`, in order and with repeats.
    pub fn terms(&mut self, text: &str) -> impl Iterator<Item = &str> {
        self.read(text);
        let lists = self.found.iter().map(|range| &self.terms[range.clone()]);
        lists.flat_map(str::split_ascii_whitespace)
    }

    fn read(&mut self, text: &str) {
        if self.known.len() > MAX_REMEMBERED {
            self.known.clear();
            self.terms.clear();
        }
        self.found.clear();
        identifiers(text, |identifier| {
            if let Some(range) = self.known.get(identifier) {
                self.found.push(range.clone());
                return;
            }
            let start = self.terms.len();
            for term in of_identifier(identifier) {
                self.terms.push_str(&term);
                self.terms.push(' ');
            }
            self.known
                .insert(identifier.into(), start..self.terms.len());
            self.found.push(start..self.terms.len());
        });
    }
}

impl Tokenizer for Splitter {
    type TokenStream<'a> = Stream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> Stream<'a> {
        self.read(text);
        self.token.position = 0;
        Stream {
            terms: &self.terms,
            identifiers: self.found.iter(),
            pending: "".split_ascii_whitespace(),
            token: &mut self.token,
        }
    }
}

pub struct Stream<'a> {
    terms: &'a str,
    identifiers: std::slice::Iter<'a, Range<usize>>,
    pending: std::str::SplitAsciiWhitespace<'a>,
    token: &'a mut Token,
}

impl TokenStream for Stream<'_> {
    fn advance(&mut self) -> bool {
        loop {
            if let Some(term) = self.pending.next() {
                self.token.text.clear();
                self.token.text.push_str(term);
                return true;
            }
            let Some(range) = self.identifiers.next() else {
                return false;
            };
            self.pending = self.terms[range.clone()].split_ascii_whitespace();
        }
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}
