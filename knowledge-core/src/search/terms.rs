//! Splits text into search terms: stemmed words, and for Chinese, characters and their pairs.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use frostem::{Algorithm, Stemmer};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::text::is_unspaced;

/// Longer words, such as hashes and base64, are indexed by their start.
const MAX_WORD_BYTES: usize = 64;

/// A stretch of text that yields one term.
pub(super) enum Piece {
    Word,
    /// One character of a script without spaces. `alone` if no other is next to it.
    Character {
        alone: bool,
    },
    Pair,
}

pub(super) struct Pieces<'a> {
    text: &'a str,
    at: usize,
    in_run: bool,
    pair: Option<Range<usize>>,
}

pub(super) fn pieces(text: &str) -> Pieces<'_> {
    Pieces {
        text,
        at: 0,
        in_run: false,
        pair: None,
    }
}

fn is_in_word(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphanumeric()
    } else {
        !is_unspaced(c) && (c.is_alphanumeric() || is_combining_mark(c))
    }
}

impl Iterator for Pieces<'_> {
    type Item = (Piece, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(pair) = self.pair.take() {
            return Some((Piece::Pair, pair));
        }
        let mut rest = self.text[self.at..].chars();
        loop {
            let (start, c) = (self.at, rest.next()?);
            self.at += c.len_utf8();
            if is_unspaced(c) {
                self.pair = rest
                    .next()
                    .filter(|&next| is_unspaced(next))
                    .map(|next| start..self.at + next.len_utf8());
                let alone = !self.in_run && self.pair.is_none();
                self.in_run = self.pair.is_some();
                return Some((Piece::Character { alone }, start..self.at));
            }
            if is_in_word(c) {
                self.at += rest
                    .as_str()
                    .find(|c| !is_in_word(c))
                    .unwrap_or(rest.as_str().len());
                // C++ and C# are not C.
                let after = &self.text[self.at..];
                let mark = ["++", "#"]
                    .into_iter()
                    .find(|mark| self.at - start == 1 && after.starts_with(mark));
                self.at += mark.filter(|_| c.is_ascii_alphabetic()).map_or(0, str::len);
                return Some((Piece::Word, start..self.at));
            }
        }
    }
}

impl Piece {
    /// Replaces `term` with the term for this piece, whose text is `written`.
    pub fn term(&self, written: &str, term: &mut String) {
        term.clear();
        if !matches!(self, Self::Word) {
            return term.push_str(written);
        }
        let written = &written[..written.floor_char_boundary(MAX_WORD_BYTES)];
        if written.is_ascii() {
            term.push_str(written);
            term.make_ascii_lowercase();
        } else {
            let unaccented = written
                .nfkd()
                .filter(|c| !('\u{300}'..='\u{36F}').contains(c));
            term.extend(unaccented.flat_map(char::to_lowercase));
        }
        if term.len() > 3
            && term.bytes().all(|byte| byte.is_ascii_lowercase())
            && let Cow::Owned(stem) = Stemmer::new(Algorithm::English).stem(term)
        {
            *term = stem;
        }
    }
}

/// The distinct terms to look for. A character that is part of a pair would only add noise.
pub(super) fn query_terms(query: &str) -> Vec<String> {
    let telling =
        pieces(query).filter(|(piece, _)| !matches!(piece, Piece::Character { alone: false }));
    let mut terms: Vec<String> = telling
        .map(|(piece, range)| {
            let mut term = String::new();
            piece.term(&query[range], &mut term);
            term
        })
        .collect();
    terms.sort_unstable();
    terms.dedup();
    terms
}

/// Whether a term is made only of characters that do the work of grammar.
pub(super) fn is_filler(term: &str) -> bool {
    term.chars().all(|c| {
        "的地得了着过是在有和与或也都就还不我你您他她它们这那哪谁什么怎吗呢吧啊个些叫".contains(c)
    })
}

/// The characters that [`query_terms`] gives only in pairs. One may be a word by itself.
pub(super) fn paired_characters(query: &str) -> BTreeSet<&str> {
    let paired =
        pieces(query).filter(|(piece, _)| matches!(piece, Piece::Character { alone: false }));
    paired
        .map(|(_, range)| &query[range])
        .filter(|character| !is_filler(character))
        .collect()
}

/// The query less the words that only make it a question. They are rare in notes, so BM25 would
/// prize them and find the pages that ask something.
pub(super) fn without_question_words(query: &str) -> String {
    const CHINESE: [&str; 12] = [
        "什么是",
        "是什么",
        "为什么",
        "什么",
        "怎么样",
        "怎么",
        "怎样",
        "如何",
        "哪些",
        "哪个",
        "多少",
        "请问",
    ];
    const ENGLISH: &str =
        "how what when where which who whom whose why do does did can could should i me my we our";
    let is_asking = |word: &str| {
        ENGLISH
            .split(' ')
            .any(|asking| asking.eq_ignore_ascii_case(word.trim_end_matches('?')))
    };
    let kept: Vec<&str> = query
        .split_whitespace()
        .filter(|word| !is_asking(word) || word.len() > 1 && *word == word.to_uppercase())
        .collect();
    CHINESE
        .into_iter()
        .fold(kept.join(" "), |query, asking| query.replace(asking, " "))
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
        let Some((piece, range)) = self.pieces.next() else {
            return false;
        };
        piece.term(&self.pieces.text[range], &mut self.token.text);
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
    #[test]
    fn a_mixed_query_gives_stems_and_pairs() {
        assert_eq!(
            super::query_terms("Tuning ebb_interval 迁移计划？猫 Café ＡＢ C++"),
            [
                "ab", "c++", "cafe", "ebb", "interval", "tune", "猫", "移计", "计划", "迁移"
            ]
        );
    }
}
