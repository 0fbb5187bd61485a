//! Works out which terms to look for, given a query's words and what the vault has.
//!
//! The words and Chinese characters of the query are its *units*, and each weighs as much as it is
//! rare. A term *covers* the units that it was made from: the pair 迁移 covers two, and the completion
//! `postgresql` covers `postgres`. The share of the weight that a note covers tells whether it is a
//! weak result.

use std::ops::Range;

use tantivy::Result;

use super::document::{Label, word_term};
use super::terms::{self, Kind, Piece};
use super::view::{Boosted, Slip, View};
use crate::text;

/// A long query keeps its rarest terms, which bounds its cost and loses little.
const MAX_TERMS: usize = 64;
/// In a query of at most this many words, one that is found may still be the start of another.
const FEW_WORDS: usize = 3;
/// More unknown words than this are another language, and not slips of the hand.
const MAX_GUESSED_WORDS: usize = 3;
const COMPLETIONS_PER_WORD: usize = 3;

/// The factors on terms that the query does not have as words.
const WHOLE_OF_PLAIN_WORDS: f32 = 0.3;
const ALL_PARTS_OF_A_WHOLE: f32 = 0.5;
const COMPLETION_OF_A_KNOWN_WORD: f32 = 0.25;
const CHARACTER_OF_A_PAIR: f32 = 0.3;
const GUESS: f32 = 0.6;

/// They are rare in notes, so BM25 would prize them and find the pages that ask something.
const ASKING_IN_ENGLISH: &str =
    "how what when where which who whom whose why do does did can could should i me my we our";
const ASKING_IN_CHINESE: &str =
    "什么是 是什么 为什么 什么 怎么样 怎么 怎样 如何 哪些 哪个 多少 请问";
/// Characters that do the work of grammar.
const FILLERS: &str =
    "的地得了着过是在有和与或也都就还不我你您他她它们这那哪谁什么怎吗呢吧啊个些叫";

pub(super) struct Question {
    pub units: Vec<Unit>,
    pub terms: Vec<Sought>,
    /// The words that no note has, for which a near spelling is sought.
    pub respelled: Vec<String>,
}

pub(super) struct Unit {
    pub term: String,
    pub weight: f32,
    pub is_unspaced: bool,
}

/// A term that some note has.
pub(super) struct Sought {
    pub term: String,
    pub boost: f32,
    /// Its inverse document frequency.
    pub rarity: f32,
    /// The units that it covers, which for a word that comes twice lie apart.
    pub covers: Vec<usize>,
    /// Whether it only adds to the score of a note that other terms have found.
    pub is_tiebreaker: bool,
}

/// BM25's inverse document frequency.
fn rarity(with_term: u64, notes: u64) -> f32 {
    let without = notes.saturating_sub(with_term) as f32;
    ((without + 0.5) / (with_term as f32 + 0.5)).ln_1p()
}

impl Question {
    /// For a query that a person or an agent wrote.
    pub fn typed(view: &View, words: &str) -> Result<Self> {
        let mut builder = Builder::new(view, words)?;
        builder.seek_written_terms()?;
        builder.seek_guesses()?;
        builder.seek_tiebreakers()?;
        let mut question = builder.question;
        question.terms.sort_by(|a, b| {
            a.is_tiebreaker
                .cmp(&b.is_tiebreaker)
                .then(b.rarity.total_cmp(&a.rarity))
        });
        question.terms.truncate(MAX_TERMS);
        Ok(question)
    }

    /// For a whole note, whose rarest terms lead only to itself, and which can wait.
    pub fn of_note(view: &View, text: &str) -> Result<Self> {
        let mut builder = Builder::new(view, text)?;
        builder.seek_written_terms()?;
        Ok(builder.question)
    }

    pub fn boosted(&self) -> Vec<Boosted<'_>> {
        let terms = self.terms.iter();
        terms.map(|sought| (&*sought.term, sought.boost)).collect()
    }

    /// The terms that can find a note.
    pub fn finders(&self) -> Vec<Boosted<'_>> {
        let terms = self.terms.iter().filter(|sought| !sought.is_tiebreaker);
        terms.map(|sought| (&*sought.term, sought.boost)).collect()
    }

    pub fn weight(&self) -> f32 {
        self.units.iter().map(|unit| unit.weight).sum()
    }
}

struct Builder<'a> {
    view: &'a View,
    text: &'a str,
    /// All but those of the words that only ask.
    pieces: Vec<Piece>,
    unit_ranges: Vec<Range<usize>>,
    /// The notes among which a Chinese term is rare or common. In a mixed query these are the ones that
    /// have any Chinese: 插件 is rare in an English vault, yet says no more than "plugin" does.
    unspaced_notes: u64,
    places: rustc_hash::FxHashMap<String, usize>,
    question: Question,
}

impl<'a> Builder<'a> {
    fn new(view: &'a View, text: &'a str) -> Result<Self> {
        let all: Vec<Piece> = terms::pieces(text).collect();
        let mut units = Vec::new();
        let mut unit_ranges = Vec::new();
        for piece in all.iter().filter(|piece| piece.is_unit()) {
            units.push(Unit {
                term: piece.term(text),
                weight: 0.0,
                is_unspaced: piece.kind == Kind::Character,
            });
            unit_ranges.push(piece.range.clone());
        }
        let mut unspaced_notes = view.note_count();
        if units.iter().any(|unit| unit.is_unspaced) && units.iter().any(|unit| !unit.is_unspaced) {
            // The ten keep a term from counting for nothing where a single note is in Chinese.
            unspaced_notes = unspaced_notes.min(view.frequency(&Label::Unspaced.term())? + 10);
        }
        Ok(Self {
            view,
            text,
            pieces: without_asking(text, all),
            unit_ranges,
            unspaced_notes,
            places: Default::default(),
            question: Question {
                units,
                terms: Vec::new(),
                respelled: Vec::new(),
            },
        })
    }

    fn units_in(&self, bytes: &Range<usize>) -> Range<usize> {
        let first = self
            .unit_ranges
            .partition_point(|unit| unit.start < bytes.start);
        let end = self
            .unit_ranges
            .partition_point(|unit| unit.end <= bytes.end);
        first..end.max(first)
    }

    fn frequency(&self, term: &str) -> Result<u64> {
        self.view.frequency(&word_term(term))
    }

    /// Adds a term if some note has it, and gives its rarity either way.
    fn seek(&mut self, term: String, mut boost: f32, covers: Range<usize>) -> Result<f32> {
        let with_term = self.frequency(&term)?;
        // A term that no note has counts as one that a single note has.
        let in_vault = rarity(with_term.max(1), self.view.note_count());
        let mut in_script = in_vault;
        if term.starts_with(text::is_unspaced) {
            in_script = rarity(with_term.max(1), self.unspaced_notes);
            boost *= in_script / in_vault;
        }
        if let Some(&place) = self.places.get(&term) {
            let sought = &mut self.question.terms[place];
            sought.boost = sought.boost.max(boost);
            sought.covers.extend(covers);
        } else if with_term > 0 {
            self.places.insert(term.clone(), self.question.terms.len());
            self.question.terms.push(Sought {
                term,
                boost,
                rarity: in_vault,
                covers: covers.collect(),
                is_tiebreaker: false,
            });
        }
        Ok(in_script)
    }

    fn seek_written_terms(&mut self) -> Result<()> {
        let pieces = self.pieces.clone();
        let of_kind = |kind: Kind| pieces.iter().filter(move |piece| piece.kind == kind);

        // The words of a version or an identifier give way to the whole.
        let mut word_boosts = vec![1.0; self.unit_ranges.len()];
        let mut in_number = vec![false; self.unit_ranges.len()];
        for compound in of_kind(Kind::Compound) {
            let term = compound.term(self.text);
            let units = self.units_in(&compound.range);
            if term.chars().all(|c| c == '-' || c.is_alphabetic()) {
                self.seek(term, WHOLE_OF_PLAIN_WORDS, units)?;
                continue;
            }
            if self.frequency(&term)? > 0 {
                word_boosts[units.clone()].fill(ALL_PARTS_OF_A_WHOLE / units.len() as f32);
            }
            // Loose digits are no sign of the number that was asked for.
            let is_number = !term.contains(char::is_alphabetic);
            let rarity = self.seek(term, 1.0, units.clone())?;
            if is_number {
                in_number[units.clone()].fill(true);
                self.question.units[units.start].weight = rarity;
            }
        }
        for word in of_kind(Kind::Word) {
            let unit = self.units_in(&word.range).start;
            let term = self.question.units[unit].term.clone();
            if in_number[unit] {
                self.seek(term, word_boosts[unit], 0..0)?;
            } else {
                self.question.units[unit].weight =
                    self.seek(term, word_boosts[unit], unit..unit + 1)?;
            }
        }
        for part in of_kind(Kind::Part) {
            self.seek(part.term(self.text), ALL_PARTS_OF_A_WHOLE / 2.0, 0..0)?;
        }
        for flag in of_kind(Kind::Flag) {
            self.seek(flag.term(self.text), WHOLE_OF_PLAIN_WORDS, 0..0)?;
        }

        // A character weighs half as much as the commoner of its pairs, which is the likelier to be a word.
        for pair in of_kind(Kind::Pair) {
            let units = self.units_in(&pair.range);
            let half = self.seek(pair.term(self.text), 1.0, units.clone())? / 2.0;
            for unit in &mut self.question.units[units] {
                if unit.weight == 0.0 || half < unit.weight {
                    unit.weight = half;
                }
            }
        }
        // A character that is part of a pair would find too much, unless nothing else is found.
        let found_nothing = self
            .question
            .terms
            .iter()
            .all(|sought| is_filler(&sought.term));
        for character in of_kind(Kind::Character) {
            let unit = self.units_in(&character.range).start;
            let term = character.term(self.text);
            let stands_alone = self.question.units[unit].weight == 0.0;
            if stands_alone {
                self.question.units[unit].weight = self.seek(term.clone(), 1.0, unit..unit + 1)?;
            } else if found_nothing && !is_filler(&term) {
                // It covers nothing, since the 烧 of 燃烧 is no sign of 红烧肉.
                self.question.units[unit].weight = self.seek(term.clone(), 1.0, 0..0)?;
            }
            if is_filler(&term) && !stands_alone {
                self.question.units[unit].weight = 0.0;
            }
        }
        if found_nothing
            && self
                .question
                .terms
                .iter()
                .any(|sought| !is_filler(&sought.term))
        {
            self.question
                .terms
                .retain(|sought| !is_filler(&sought.term));
            let terms = self.question.terms.iter();
            self.places = terms.map(|sought| sought.term.clone()).zip(0..).collect();
        }
        Ok(())
    }

    /// Adds the single characters of pairs. Too many notes have them to search by, but they catch a word
    /// of one character, and a note that puts the same characters another way.
    fn seek_tiebreakers(&mut self) -> Result<()> {
        let finders = self.question.terms.len();
        let characters = self
            .question
            .units
            .iter()
            .filter(|unit| unit.is_unspaced && unit.weight > 0.0);
        let characters: Vec<String> = characters.map(|unit| unit.term.clone()).collect();
        for character in characters {
            self.seek(character, CHARACTER_OF_A_PAIR, 0..0)?;
        }
        for sought in &mut self.question.terms[finders..] {
            sought.is_tiebreaker = true;
        }
        Ok(())
    }

    /// Adds the words that begin with the query's, and for one that is found in no way, a near spelling.
    fn seek_guesses(&mut self) -> Result<()> {
        let words = self.pieces.iter().filter(|piece| piece.kind == Kind::Word);
        let words: Vec<Piece> = words.cloned().collect();
        let is_known = |word: &&Piece| self.places.contains_key(&word.term(self.text));
        let (mut known, mut unknown): (Vec<&Piece>, Vec<&Piece>) = words.iter().partition(is_known);
        if words.len() > FEW_WORDS {
            known.clear();
        }
        if unknown.len() > MAX_GUESSED_WORDS {
            unknown.clear();
        }
        for word in known {
            self.seek_completions(word, 4, COMPLETION_OF_A_KNOWN_WORD)?;
        }
        let shortest_start = if words.len() > FEW_WORDS { 4 } else { 3 };
        for word in unknown {
            if !self.seek_completions(word, shortest_start, GUESS)? {
                self.seek_near_spelling(word)?;
            }
        }
        Ok(())
    }

    /// Whether there are any.
    fn seek_completions(&mut self, word: &Piece, shortest: usize, boost: f32) -> Result<bool> {
        let start = terms::unstemmed(&self.text[word.range.clone()]);
        // `page1` is not the start of `page12`, but seven digits may be that of a commit's hash.
        let shortest = if start.contains(char::is_numeric) {
            7
        } else {
            shortest
        };
        let is_numbered_name =
            start.contains(char::is_numeric) && !start.bytes().all(|byte| byte.is_ascii_hexdigit());
        if start.chars().count() < shortest || is_numbered_name {
            return Ok(false);
        }
        let units = self.units_in(&word.range);
        let mut completions = self.view.completions(&start)?;
        completions.retain(|term| term.chars().all(char::is_alphanumeric));
        completions.truncate(COMPLETIONS_PER_WORD);
        let found_any = !completions.is_empty();
        for term in completions {
            // A rare completion must not outscore the word itself.
            let own_rarity = rarity(self.frequency(&term)?, self.view.note_count());
            let cap = (self.question.units[units.start].weight / own_rarity).min(1.0);
            self.seek(term, boost * cap, units.clone())?;
        }
        Ok(found_any)
    }

    fn seek_near_spelling(&mut self, word: &Piece) -> Result<()> {
        let written = &self.text[word.range.clone()];
        let letters = written.chars().count();
        if letters < 5 || written.contains(char::is_numeric) {
            return Ok(());
        }
        let units = self.units_in(&word.range);
        let term = word.term(self.text);
        let mut spellings = self.view.near_spellings(&term, Slip::AfterInitial)?;
        // Beside words that match, "binding" is likelier to be missing than to mean "finding".
        if self.question.terms.is_empty() {
            if spellings.is_empty() {
                spellings = self.view.near_spellings(&term, Slip::Anywhere)?;
            }
            if spellings.is_empty() && letters >= 8 {
                spellings = self.view.near_spellings(&term, Slip::Twice)?;
            }
        } else if term.chars().count() < 5 {
            return Ok(());
        }
        if let Some(spelling) = spellings
            .into_iter()
            .find(|term| term.chars().all(char::is_alphabetic))
        {
            let unit = units.start;
            self.question.units[unit].term.clone_from(&spelling);
            self.question.units[unit].weight = self.seek(spelling, GUESS, units)?;
            self.question.respelled.push(written.to_owned());
        }
        Ok(())
    }
}

fn is_filler(term: &str) -> bool {
    term.chars().all(|c| FILLERS.contains(c))
}

/// The pieces less those of words that only make the text a question, unless it has no others.
fn without_asking(text: &str, pieces: Vec<Piece>) -> Vec<Piece> {
    let mut asks = vec![false; text.len()];
    for word in ASKING_IN_CHINESE.split(' ') {
        for (start, _) in text.match_indices(word) {
            asks[start..start + word.len()].fill(true);
        }
    }
    let is_asking = |piece: &Piece| {
        let written = &text[piece.range.clone()];
        // WHO is an agency.
        let is_acronym = written.len() > 1 && !written.contains(char::is_lowercase);
        match piece.kind {
            Kind::Word if !is_acronym => {
                let mut words = ASKING_IN_ENGLISH.split(' ');
                words.any(|word| word.eq_ignore_ascii_case(written))
            }
            _ => asks[piece.range.clone()].contains(&true),
        }
    };
    if pieces.iter().all(is_asking) {
        return pieces;
    }
    pieces
        .into_iter()
        .filter(|piece| !is_asking(piece))
        .collect()
}
