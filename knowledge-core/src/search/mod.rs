//! Ranked search by words, filters and meaning.
//!
//! A query goes through these steps:
//!
//! 1. `syntax` finds its operators, and `filter` turns them into a test on notes.
//! 2. `question` turns the other words into weighted terms, with completions and near spellings.
//! 3. `rank` scores the candidates that the word index (`view`) and the vectors (`meaning`) give.
//! 4. `snippet` picks the stretch of each result to show.
//!
//! `engine` keeps the word index in step with the catalog, from what `document` and `terms` make of a
//! note. `meaning` does the same for `vectors`, from the note's `passages`.

mod document;
mod engine;
mod filter;
mod meaning;
mod passages;
mod question;
mod rank;
mod snippet;
mod syntax;
mod terms;
mod vectors;
mod view;

use std::cmp::Reverse;

use jiff::Zoned;
use serde::Serialize;

pub(crate) use engine::Engine;
pub use meaning::EmbedProgress;
pub(crate) use meaning::Meaning;
#[cfg(feature = "answers")]
pub(crate) use snippet::LINE_BREAK;
pub(crate) use view::View;

use crate::catalog::Slot;
use crate::entry::Entry;
use crate::error::{Error, Result};
use crate::text;
use filter::{Filter, Query};
use question::Question;
use rank::{Ranked, Ranker};
use syntax::{Operator, Test};
use vectors::Vector;

/// One result of a search.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Hit {
    /// The note.
    #[serde(flatten)]
    pub entry: Entry,
    /// How well it matches, which means something only beside the others of the same search.
    pub score: f32,
    /// The stretch that matches best, as one line of plain text in which `⏎` stands for a line break.
    pub snippet: String,
    /// Whether it has little of the query and is not near in meaning, so that it may well be beside the point.
    pub weak: bool,
}

/// The hits of a search, and what a reader should know about them.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct SearchResults {
    /// Best first. If the query has only filters, or `sort:recent`, the last modified first.
    pub hits: Vec<Hit>,
    /// How many notes pass the filters of a query that has no words.
    pub total: Option<usize>,
    /// Where the search did something other than what the query says.
    pub notices: Vec<SearchNotice>,
}

/// A way in which a search departed from its query.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum SearchNotice {
    /// No note has this word, so a near spelling was sought.
    Respelled(String),
    /// No note has the tag or property of this operator, so it was searched as words.
    TakenAsWords(String),
    /// No note has the phrase that a longer question quotes, so its words were sought apart.
    PhraseNotFound,
    /// This many notes have no vectors yet, and are found by words alone.
    NotEmbedded(usize),
    /// The model failed on the question for this reason, so the search was by words alone.
    NoMeaning(String),
}

/// One search of a vault as it is at one moment.
pub(crate) struct Search<'a> {
    pub view: &'a View,
    pub meaning: Option<&'a Meaning>,
}

impl Search<'_> {
    /// The answer to a query in the search syntax.
    pub fn results(&self, query: &str, limit: usize) -> Result<SearchResults> {
        let query = text::nfc(query);
        let limit = limit.min(self.view.catalog.len());
        let operators = syntax::operators(&query, Zoned::now);
        let results = self.answer(&query, &operators, limit).map_err(failed)?;

        // A question may misquote. A query that is only a phrase means it.
        let (quotations, others): (Vec<_>, Vec<_>) = operators
            .iter()
            .cloned()
            .partition(|operator| matches!(operator.test, Test::Phrase(_)) && !operator.negated);
        if !results.hits.is_empty() || quotations.is_empty() || !has_free_words(&query, &operators)
        {
            return Ok(results);
        }
        let mut results = self.answer(&query, &others, limit).map_err(failed)?;
        results.notices.insert(0, SearchNotice::PhraseNotFound);
        Ok(results)
    }

    fn answer(
        &self,
        query: &str,
        operators: &[Operator],
        limit: usize,
    ) -> tantivy::Result<SearchResults> {
        let query = Query::new(self.view, query, operators)?;
        let question = Question::typed(self.view, &query.words)?;
        let mut results = SearchResults::default();
        results.notices.extend(
            query
                .taken_as_words
                .into_iter()
                .map(SearchNotice::TakenAsWords),
        );
        results.notices.extend(
            question
                .respelled
                .iter()
                .cloned()
                .map(SearchNotice::Respelled),
        );

        let ranked = if question.units.is_empty() {
            if query.filter.is_empty() && !query.newest_first {
                return Ok(results);
            }
            let mut listed = self.list(&query.filter);
            results.total = Some(listed.len());
            listed.truncate(limit);
            listed
        } else if query.newest_first {
            self.ranker(&question, &query.filter).newest(limit)?
        } else {
            let vector = self.embed(&query.words, &mut results.notices);
            self.best(&question, vector.as_ref(), &query.filter, limit)?
        };
        results.hits = ranked
            .iter()
            .map(|note| self.hit(note, &question))
            .collect();
        Ok(results)
    }

    /// The notes that best match plain words, in which nothing is an operator.
    pub fn similar(&self, words: &str, limit: usize) -> Result<Vec<Slot>> {
        let rank = || {
            let question = Question::typed(self.view, &text::nfc(words))?;
            self.best(&question, None, &Filter::default(), limit)
        };
        Ok(rank()
            .map_err(failed)?
            .iter()
            .map(|note| note.slot)
            .collect())
    }

    /// The wiki pages that the text of a note most likely belongs to.
    pub fn related_pages(&self, note: &str, limit: usize) -> Result<Vec<Slot>> {
        let rank = || {
            let question = Question::of_note(self.view, &text::nfc(note))?;
            let vector = self.embed(note, &mut Vec::new());
            self.best(
                &question,
                vector.as_ref(),
                &Filter::wiki_pages(self.view)?,
                limit,
            )
        };
        Ok(rank()
            .map_err(failed)?
            .iter()
            .map(|note| note.slot)
            .collect())
    }

    fn embed(&self, words: &str, notices: &mut Vec<SearchNotice>) -> Option<Vector> {
        let meaning = self.meaning?;
        let missing = meaning.missing(&self.view.catalog).len();
        if missing > 0 {
            notices.push(SearchNotice::NotEmbedded(missing));
        }
        meaning.embed_question(words).unwrap_or_else(|error| {
            notices.push(SearchNotice::NoMeaning(error.to_string()));
            None
        })
    }

    fn ranker<'a>(&'a self, question: &'a Question, filter: &'a Filter) -> Ranker<'a> {
        Ranker {
            view: self.view,
            question,
            filter,
            likeness: None,
        }
    }

    fn best(
        &self,
        question: &Question,
        vector: Option<&Vector>,
        filter: &Filter,
        limit: usize,
    ) -> tantivy::Result<Vec<Ranked>> {
        let by_words = self.ranker(question, filter);
        match self.meaning.zip(vector) {
            Some((meaning, vector)) => meaning.compare(vector, |likeness| {
                Ranker {
                    likeness,
                    ..by_words
                }
                .best(limit)
            }),
            None => by_words.best(limit),
        }
    }

    /// Every note that passes a filter, the last modified first.
    fn list(&self, filter: &Filter) -> Vec<Ranked> {
        let catalog = &self.view.catalog;
        let notes = catalog.searchable().map(|(slot, _)| slot);
        let mut slots: Vec<Slot> = notes
            .filter(|&slot| filter.admits(self.view, slot))
            .collect();
        slots.sort_by_key(|&slot| Reverse(catalog[slot].modified));
        let listed = |slot| Ranked {
            slot,
            score: 0.0,
            is_weak: false,
            passage: None,
        };
        slots.into_iter().map(listed).collect()
    }

    fn hit(&self, ranked: &Ranked, question: &Question) -> Hit {
        let note = &self.view.catalog[ranked.slot];
        let words = self.view.words(ranked.slot);
        let passage_start = self
            .meaning
            .zip(ranked.passage)
            .and_then(|(meaning, number)| Some(meaning.passages(note, &words).get(number)?.start));
        Hit {
            entry: note.entry(),
            score: ranked.score,
            snippet: match passage_start {
                Some(start) => snippet::from(&words, start),
                None => snippet::around_terms(&words, &question.terms),
            },
            weak: ranked.is_weak,
        }
    }
}

/// Whether the query has a word outside its operators.
fn has_free_words(query: &str, operators: &[Operator]) -> bool {
    let is_free = |at: usize| {
        !operators
            .iter()
            .any(|operator| operator.range.contains(&at))
    };
    query
        .char_indices()
        .any(|(at, c)| c.is_alphanumeric() && is_free(at))
}

pub(crate) fn failed(error: tantivy::TantivyError) -> Error {
    Error::Search(error.into())
}
