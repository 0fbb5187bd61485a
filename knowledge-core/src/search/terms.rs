//! Splits text into search terms.
//!
//! A word gives its stem. Chinese gives each character and each pair of neighbours. A camelCase name
//! also gives its parts, and words that punctuation joins also give their whole:
//!
//! ```text
//! useEffect v5.2.8 -rf 迁移  →  useeffect use effect  v5 2 8 5.2.8  rf -rf  迁 迁移 移
//! ```

use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Range;

use frostem::{Algorithm, Stemmer};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::text::is_unspaced;

/// Longer words, such as hashes and base64, are indexed by their start.
const MAX_WORD_BYTES: usize = 64;
/// A word with more humps than this is a key or an encoding, and not a name.
const MAX_PARTS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    /// One hump of a camelCase word.
    Part,
    /// Words that punctuation joins: a version, an address or an identifier.
    Compound,
    /// A word with the dash that makes it a command's option.
    Flag,
    /// One character of a script without spaces.
    Character,
    /// Two such characters.
    Pair,
}

/// A stretch of text that yields one term.
#[derive(Debug, Clone)]
pub(super) struct Piece {
    pub kind: Kind,
    pub range: Range<usize>,
}

impl Piece {
    /// Whether it is one of the words and characters that the text is made of, without overlap.
    pub fn is_unit(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Character)
    }

    pub fn term(&self, text: &str) -> String {
        let mut term = String::new();
        self.write_term(text, &mut term);
        term
    }

    /// Replaces `term` with this piece's term.
    pub fn write_term(&self, text: &str, term: &mut String) {
        let written = &text[self.range.clone()];
        term.clear();
        match self.kind {
            Kind::Character | Kind::Pair => term.push_str(written),
            Kind::Flag => lowercase(written, term),
            Kind::Compound => {
                let version = written.strip_prefix(['v', 'V']);
                let version = version.filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
                lowercase(version.unwrap_or(written), term);
            }
            Kind::Word | Kind::Part => {
                lowercase(written, term);
                // A Russian or Greek stemmer needs the marks that an English one must not see.
                if !term.is_ascii() {
                    stem(term, stemmer_for(term));
                    remove_accents(term);
                }
                if term.len() > 3 && term.bytes().all(|byte| byte.is_ascii_lowercase()) {
                    stem(term, Some(Algorithm::English));
                }
            }
        }
    }
}

/// A word as it is indexed, but for the stemming.
pub(super) fn unstemmed(written: &str) -> String {
    let mut word = String::new();
    lowercase(written, &mut word);
    remove_accents(&mut word);
    word
}

fn lowercase(written: &str, term: &mut String) {
    let written = &written[..written.floor_char_boundary(MAX_WORD_BYTES)];
    if written.is_ascii() {
        term.push_str(written);
        term.make_ascii_lowercase();
    } else {
        term.extend(written.nfkc().flat_map(char::to_lowercase));
    }
}

fn remove_accents(term: &mut String) {
    let is_accent = |c: &char| ('\u{300}'..='\u{36F}').contains(c);
    *term = term.nfd().filter(|c| !is_accent(c)).collect();
}

/// The stemmer of the main language of a word's script, or of another whose own letters it has.
fn stemmer_for(word: &str) -> Option<Algorithm> {
    Some(match word.chars().next()? {
        '\u{370}'..='\u{3FF}' => Algorithm::Greek,
        '\u{400}'..='\u{4FF}' if word.contains(['і', 'ї', 'є', 'ґ']) => Algorithm::Ukrainian,
        '\u{400}'..='\u{4FF}' => Algorithm::Russian,
        '\u{530}'..='\u{58F}' => Algorithm::Armenian,
        '\u{600}'..='\u{6FF}' if word.contains(['پ', 'چ', 'ژ', 'گ', 'ک', 'ی']) => {
            Algorithm::Persian
        }
        '\u{600}'..='\u{6FF}' => Algorithm::Arabic,
        '\u{900}'..='\u{97F}' => Algorithm::Hindi,
        '\u{B80}'..='\u{BFF}' => Algorithm::Tamil,
        _ => return None,
    })
}

fn stem(term: &mut String, algorithm: Option<Algorithm>) {
    if let Some(algorithm) = algorithm
        && let Cow::Owned(stem) = Stemmer::new(algorithm).stem(term)
        && !stem.is_empty()
    {
        *term = stem;
    }
}

fn is_in_word(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphanumeric()
    } else {
        !is_unspaced(c) && (c.is_alphanumeric() || is_combining_mark(c))
    }
}

/// The pieces of a text. Each word or character comes before the other pieces that end with it.
pub(super) fn pieces(text: &str) -> Pieces<'_> {
    Pieces {
        text,
        at: 0,
        queued: VecDeque::new(),
        dotted_start: None,
        joined_start: None,
    }
}

pub(super) struct Pieces<'a> {
    text: &'a str,
    at: usize,
    queued: VecDeque<Piece>,
    /// Where the words that `.` and `_` join to the next one begin, as `1.2` in `kelp-1.2`.
    dotted_start: Option<usize>,
    /// Where the words that any punctuation joins to the next one begin.
    joined_start: Option<usize>,
}

impl Iterator for Pieces<'_> {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        if let Some(piece) = self.queued.pop_front() {
            return Some(piece);
        }
        let mut rest = self.text[self.at..].chars();
        loop {
            let start = self.at;
            let c = rest.next()?;
            self.at += c.len_utf8();
            if is_unspaced(c) {
                if let Some(next) = rest.next().filter(|&next| is_unspaced(next)) {
                    self.queue(Kind::Pair, start..self.at + next.len_utf8());
                }
                return Some(Piece {
                    kind: Kind::Character,
                    range: start..self.at,
                });
            }
            if is_in_word(c) {
                let rest = rest.as_str();
                self.at += rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
                return Some(self.finish_word(start));
            }
        }
    }
}

impl Pieces<'_> {
    fn queue(&mut self, kind: Kind, range: Range<usize>) {
        self.queued.push_back(Piece { kind, range });
    }

    fn finish_word(&mut self, start: usize) -> Piece {
        let bytes = self.text.as_bytes();
        // C++ and C# are not C.
        if self.at - start == 1 && bytes[start].is_ascii_alphabetic() {
            match bytes[self.at..] {
                [b'+', b'+', ..] => self.at += 2,
                [b'#', ..] => self.at += 1,
                _ => {}
            }
        }
        self.queue_parts(start);
        if matches!(bytes[..start], [b'-'] | [.., b' ' | b'\n', b'-']) {
            self.queue(Kind::Flag, start - 1..self.at);
        }
        self.queue_compounds(start);
        Piece {
            kind: Kind::Word,
            range: start..self.at,
        }
    }

    fn queue_parts(&mut self, start: usize) {
        let word = &self.text.as_bytes()[start..self.at];
        if !word[1..].iter().any(u8::is_ascii_uppercase) {
            return;
        }
        // The last capital of a run begins the next hump, as in HTTPServer, but not in URLs.
        let begins_hump = |&at: &usize| {
            let ends_run = word[at - 1].is_ascii_uppercase()
                && word.len() > at + 2
                && word[at + 1].is_ascii_lowercase();
            word[at].is_ascii_uppercase() && (word[at - 1].is_ascii_lowercase() || ends_run)
        };
        let humps: Vec<usize> = (1..word.len())
            .filter(begins_hump)
            .take(MAX_PARTS)
            .collect();
        if humps.is_empty() || humps.len() == MAX_PARTS {
            return;
        }
        let mut from = 0;
        for to in humps.into_iter().chain([word.len()]) {
            if to - from > 1 {
                self.queue(Kind::Part, start + from..start + to);
            }
            from = to;
        }
    }

    fn queue_compounds(&mut self, start: usize) {
        let dotted_start = self.dotted_start.take().unwrap_or(start);
        let joined_start = self.joined_start.take().unwrap_or(start);
        let joiner = match self.text.as_bytes()[self.at..] {
            [b':', b':', next, ..] if next.is_ascii_alphanumeric() => Some(b':'),
            [mark @ (b'.' | b'_' | b'-' | b'@' | b':'), next, ..]
                if next.is_ascii_alphanumeric() =>
            {
                Some(mark)
            }
            _ => None,
        };
        if matches!(joiner, Some(b'.' | b'_')) {
            self.dotted_start = Some(dotted_start);
        } else if dotted_start < start {
            self.queue(Kind::Compound, dotted_start..self.at);
        }
        if joiner.is_some() {
            self.joined_start = Some(joined_start);
        } else if joined_start < dotted_start {
            self.queue(Kind::Compound, joined_start..self.at);
        }
    }
}

/// The terms of a text's words and characters, in order.
pub(super) fn unit_terms(text: &str) -> impl Iterator<Item = String> {
    let units = pieces(text).filter(Piece::is_unit);
    units.map(|piece| piece.term(text))
}

/// The same splitting, as tantivy wants it.
#[derive(Clone, Default)]
pub(super) struct Splitter(Token);

pub(super) struct Stream<'a> {
    pieces: Pieces<'a>,
    token: &'a mut Token,
}

impl Tokenizer for Splitter {
    type TokenStream<'a> = Stream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> Stream<'a> {
        self.0.reset();
        Stream {
            pieces: pieces(text),
            token: &mut self.0,
        }
    }
}

impl TokenStream for Stream<'_> {
    fn advance(&mut self) -> bool {
        let Some(piece) = self.pieces.next() else {
            return false;
        };
        piece.write_term(self.pieces.text, &mut self.token.text);
        self.token.position = self.token.position.wrapping_add(1);
        true
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}

#[cfg(test)]
mod tests {
    fn terms(text: &str) -> String {
        let terms: Vec<String> = super::pieces(text).map(|piece| piece.term(text)).collect();
        terms.join(" ")
    }

    #[test]
    fn text_gives_stems_parts_wholes_and_pairs() {
        for (text, expected) in [
            ("Tuning Cafés ＡＢ C++", "tune cafe ab c++"),
            ("迁移？猫", "迁 迁移 移 猫"),
            (
                "useEffect HTTPServer URLs",
                "useeffect use effect httpserver http server url",
            ),
            ("v5.2.8. Next", "v5 2 8 5.2.8 next"),
            ("kelp-1.2", "kelp 1 2 1.2 kelp-1.2"),
            ("bo@x.org std::fs", "bo x org x.org bo@x.org std fs std::fs"),
            ("rm -rf --all", "rm rf -rf all"),
        ] {
            assert_eq!(terms(text), expected);
        }
    }

    #[test]
    fn each_script_has_its_stemmer() {
        for (one, other) in [
            ("контракт", "Контрактами"),
            ("новый", "новые"),
            ("مدرسة", "المدرسة"),
            ("άνθρωπος", "ανθρώπων"),
            ("लड़का", "लड़कों"),
        ] {
            assert_eq!(terms(one), terms(other));
        }
    }
}
