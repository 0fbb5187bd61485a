//! Decides which notes a query's operators let through, and what is left of it as words.

use std::ops::Range;

use tantivy::{Result, Term};

use super::document::{Label, word_term};
use super::syntax::{Operator, Test};
use super::terms::{self, Kind, Piece};
use super::view::View;
use crate::catalog::Slot;
use crate::{id, text};

/// A query, parted into what filters and what ranks.
pub(super) struct Query {
    pub filter: Filter,
    /// The query less its operators. A phrase stays, since its words also rank.
    pub words: String,
    pub newest_first: bool,
    /// The operators that name a tag or property which no note has, and so were taken as words.
    pub taken_as_words: Vec<String>,
}

/// A note must pass each clause, and it passes a clause by meeting any of its conditions.
#[derive(Default)]
pub(super) struct Filter {
    clauses: Vec<Vec<Condition>>,
}

struct Condition {
    check: Check,
    negated: bool,
}

enum Check {
    Among(Notes),
    /// The index has no positions, so it gives the notes with all the words, and these are read.
    Phrase {
        candidates: Notes,
        spelling: String,
    },
    Path(String),
    File(String),
    Modified(Range<i64>),
}

/// A set of notes, by slot.
struct Notes(Vec<bool>);

impl Notes {
    fn with_all(view: &View, terms: &[Term]) -> Result<Self> {
        let mut members = vec![false; view.catalog.slot_limit()];
        for found in view.with_all(terms, usize::MAX)? {
            members[found.slot.index()] = true;
        }
        Ok(Self(members))
    }

    fn contains(&self, slot: Slot) -> bool {
        self.0[slot.index()]
    }
}

impl Query {
    pub fn new(view: &View, query: &str, operators: &[Operator]) -> Result<Self> {
        let mut parted = Self {
            filter: Filter::default(),
            words: String::new(),
            newest_first: false,
            taken_as_words: Vec::new(),
        };
        let mut done = 0;
        for operator in operators {
            let written = &query[operator.range.clone()];
            if is_ordinary_text(view, operator)? {
                if !matches!(operator.test, Test::Word(_)) {
                    parted.taken_as_words.push(written.to_owned());
                }
                continue;
            }
            parted.words.push_str(&query[done..operator.range.start]);
            done = operator.range.end;
            if let Test::Phrase(phrase) = &operator.test
                && !operator.negated
            {
                parted.words.push_str(phrase);
            }
            let Some(check) = Check::new(view, &operator.test)? else {
                parted.newest_first = true;
                continue;
            };
            let condition = Condition {
                check,
                negated: operator.negated,
            };
            match parted.filter.clauses.last_mut() {
                Some(clause) if operator.is_alternative => clause.push(condition),
                _ => parted.filter.clauses.push(vec![condition]),
            }
        }
        parted.words.push_str(&query[done..]);
        Ok(parted)
    }
}

/// Whether the vault shows that something which looks like an operator is none: `#include`,
/// `[error: boom]`, or the `-rf` of `rm -rf`.
fn is_ordinary_text(view: &View, operator: &Operator) -> Result<bool> {
    if let Test::Word(word) = &operator.test {
        let Some(first) = terms::pieces(word).next() else {
            return Ok(true);
        };
        let flag = format!("-{}", text::fold(&word[first.range.clone()]));
        let as_flag = view.frequency(&word_term(&flag))?;
        return Ok(as_flag * 2 > view.frequency(&word_term(&first.term(word)))?);
    }
    let label = match &operator.test {
        _ if operator.negated || operator.is_alternative => return Ok(false),
        Test::Hashtag(tag) => Label::Tag(tag),
        Test::Property { key, .. } => Label::Property(key, ""),
        _ => return Ok(false),
    };
    Ok(view.with_all(&[label.term()], 1)?.is_empty())
}

impl Check {
    /// `None` for `sort:recent`.
    fn new(view: &View, test: &Test) -> Result<Option<Self>> {
        let with_words = |words: &str| {
            let telling = terms::pieces(words).filter(|piece| piece.kind != Kind::Part);
            let terms: Vec<Term> = telling.map(|piece| word_term(&piece.term(words))).collect();
            Notes::with_all(view, &terms)
        };
        Ok(Some(match test {
            Test::Tag(tag) | Test::Hashtag(tag) => {
                Self::Among(Notes::with_all(view, &[Label::Tag(tag).term()])?)
            }
            Test::Property { key, value } => {
                let mut labels = vec![Label::Property(key, "").term()];
                labels.extend(terms::unit_terms(value).map(|term| match key.as_str() {
                    "summary" => word_term(&term),
                    _ => Label::Property(key, &term).term(),
                }));
                Self::Among(Notes::with_all(view, &labels)?)
            }
            Test::Word(word) => Self::Among(with_words(word)?),
            Test::Phrase(phrase) => {
                let units: Vec<Term> = terms::unit_terms(phrase)
                    .map(|term| word_term(&term))
                    .collect();
                Self::Phrase {
                    candidates: Notes::with_all(view, &units)?,
                    spelling: spelling(phrase),
                }
            }
            Test::Path(part) => Self::Path(part.clone()),
            Test::File(part) => Self::File(part.clone()),
            Test::After(moment) => Self::Modified(*moment..i64::MAX),
            Test::Before(moment) => Self::Modified(i64::MIN..*moment),
            Test::NewestFirst => return Ok(None),
        }))
    }

    /// `None` if only the note's text can tell.
    fn holds_unread(&self, view: &View, slot: Slot) -> Option<bool> {
        let note = &view.catalog[slot];
        Some(match self {
            Self::Among(notes) => notes.contains(slot),
            Self::Phrase { candidates, .. } if candidates.contains(slot) => return None,
            Self::Phrase { .. } => false,
            Self::Path(part) => text::fold(&note.file).contains(part.trim_start_matches('/')),
            Self::File(part) => text::fold(id::last_segment(&note.file)).contains(part),
            Self::Modified(period) => period.contains(&note.modified),
        })
    }

    fn holds(&self, view: &View, slot: Slot) -> bool {
        let Self::Phrase {
            spelling: phrase, ..
        } = self
        else {
            return self.holds_unread(view, slot) == Some(true);
        };
        self.holds_unread(view, slot).unwrap_or_else(|| {
            let note = &view.catalog[slot];
            let mut short_texts = [&note.title, &note.summary]
                .into_iter()
                .chain(&note.aliases);
            short_texts.any(|text| spelling(text).contains(phrase))
                || spelling(&view.words(slot)).contains(phrase)
        })
    }
}

/// The words and characters of a text, each between spaces, without case, accents or punctuation.
fn spelling(text: &str) -> String {
    let mut spelling = String::from(" ");
    for piece in terms::pieces(text).filter(Piece::is_unit) {
        spelling.push_str(&terms::unstemmed(&text[piece.range]));
        spelling.push(' ');
    }
    spelling
}

impl Filter {
    pub fn wiki_pages(view: &View) -> Result<Self> {
        let pages = Condition {
            check: Check::Among(Notes::with_all(view, &[Label::WikiPage.term()])?),
            negated: false,
        };
        Ok(Self {
            clauses: vec![vec![pages]],
        })
    }

    pub fn is_empty(&self) -> bool {
        self.clauses.is_empty()
    }

    /// Whether a note can pass, as far as can be told without reading it.
    pub fn may_admit(&self, view: &View, slot: Slot) -> bool {
        self.passes(|condition| condition.check.holds_unread(view, slot) != Some(condition.negated))
    }

    pub fn admits(&self, view: &View, slot: Slot) -> bool {
        self.may_admit(view, slot)
            && self.passes(|condition| condition.check.holds(view, slot) != condition.negated)
    }

    fn passes(&self, meets: impl Fn(&Condition) -> bool) -> bool {
        self.clauses.iter().all(|clause| clause.iter().any(&meets))
    }
}
