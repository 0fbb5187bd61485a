//! Turns a query into a ranking.

use std::sync::Arc;

use tantivy::collector::TopDocs;
use tantivy::query::{BooleanQuery, BoostQuery, Query, TermQuery};
use tantivy::schema::IndexRecordOption;
use tantivy::{Searcher, Term};

use super::document::{PAGE_MARK, TEXT, VERSION_NAME, title_mark};
use super::terms::{is_filler, paired_characters, query_terms, without_question_words};
use crate::catalog::{self, Catalog, Slot};
use crate::text;

/// A long query keeps its rarest terms, which bounds its cost and loses little.
const MAX_TERMS: usize = 64;
/// How many of BM25's best results may move up for their titles.
const RERANKED: usize = 40;
/// The gain of a note whose whole title is in the query. BM25 saturates, so repeating a title
/// cannot lift the page about a subject over a short one that mentions it.
const NAMED_GAIN: f32 = 0.25;

/// The index at one moment.
pub(crate) struct View {
    pub(super) searcher: Searcher,
    pub catalog: Arc<Catalog>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    Everything,
    WikiPages,
}

#[derive(Default)]
pub(crate) struct Ranking {
    /// Best first.
    pub notes: Vec<(Slot, f32)>,
    /// The terms that were looked for, each with a weight that grows with its rarity.
    pub terms: Vec<(String, f32)>,
}

fn term(word: &str) -> Term {
    Term::from_field_text(TEXT, word)
}

impl View {
    pub fn rank(&self, query: &str, scope: Scope, limit: usize) -> tantivy::Result<Ranking> {
        let query = text::nfc(query);
        let subject = without_question_words(&query);
        let words = Some(query_terms(&subject)).filter(|words| !words.is_empty());
        let words = words.unwrap_or_else(|| query_terms(&query));
        let mut titles = vec![
            catalog::key_of(&query),
            catalog::key_of(subject.trim_end_matches(['?', '？', ' '])),
        ];
        titles.dedup();
        let mut counted = self.count(
            words
                .iter()
                .cloned()
                .chain(titles.into_iter().map(title_mark)),
        )?;
        if counted.iter().all(|(_, word)| is_filler(word)) {
            let characters =
                self.count(paired_characters(&subject).into_iter().map(str::to_owned))?;
            if !characters.is_empty() {
                counted = characters;
            }
        }
        if counted.is_empty() {
            return Ok(Ranking::default());
        }
        // The organizer asks with a whole note, whose rarest terms lead only to itself, and can wait.
        if scope == Scope::Everything {
            counted.sort_unstable();
            counted.truncate(MAX_TERMS);
        }

        let mut notes = self.best(
            counted.iter().map(|(_, word)| term(word)).collect(),
            scope,
            limit.max(RERANKED),
        )?;
        for (slot, score) in notes
            .iter_mut()
            .filter(|(slot, _)| !self.catalog[*slot].is_raw())
        {
            let title = query_terms(&self.catalog[*slot].title);
            let named = title
                .iter()
                .filter(|word| words.binary_search(word).is_ok())
                .count();
            *score *= 1.0 + NAMED_GAIN * named as f32 / title.len().max(1) as f32;
        }
        notes.sort_by(|(a, a_score), (b, b_score)| b_score.total_cmp(a_score).then(a.cmp(b)));
        notes.truncate(limit);
        let total = self.searcher.num_docs() as f32;
        let terms = counted
            .into_iter()
            .map(|(notes, word)| (word, (total / notes as f32).ln_1p()))
            .collect();
        Ok(Ranking { notes, terms })
    }

    /// Those of the words that some note has, each after the number of such notes.
    fn count(&self, words: impl Iterator<Item = String>) -> tantivy::Result<Vec<(u64, String)>> {
        let mut counted = Vec::new();
        for word in words {
            let notes = self.searcher.doc_freq(&term(&word))?;
            counted.extend((notes > 0).then_some((notes, word)));
        }
        Ok(counted)
    }

    /// The notes that score highest in BM25 for any of the terms.
    fn best(
        &self,
        terms: Vec<Term>,
        scope: Scope,
        limit: usize,
    ) -> tantivy::Result<Vec<(Slot, f32)>> {
        let mut query: Box<dyn Query> = Box::new(BooleanQuery::new_multiterms_query(terms));
        if scope == Scope::WikiPages {
            let is_page = Box::new(TermQuery::new(term(PAGE_MARK), IndexRecordOption::Basic));
            query = Box::new(BooleanQuery::intersection(vec![
                query,
                Box::new(BoostQuery::new(is_page, 0.0)),
            ]));
        }
        let segments = self.searcher.segment_readers().iter();
        let versions: Vec<_> = segments
            .map(|segment| segment.fast_fields().u64(VERSION_NAME))
            .collect::<Result<_, _>>()?;
        let found = self
            .searcher
            .search(&query, &TopDocs::with_limit(limit).order_by_score())?;
        let slots = found.into_iter().filter_map(|(score, address)| {
            let version = versions[address.segment_ord as usize].first(address.doc_id)?;
            Some((self.catalog.at_version(version)?, score))
        });
        Ok(slots.collect())
    }
}
