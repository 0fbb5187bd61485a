//! The word index at one moment, and the few questions that ranking asks of tantivy.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use levenshtein_automata::{DFA, Distance, LevenshteinAutomatonBuilder, SINK_STATE};
use rustc_hash::FxHashMap;
use tantivy::collector::TopDocs;
use tantivy::columnar::Column;
use tantivy::query::{BooleanQuery, BoostQuery, EnableScoring, Query, TermQuery};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocAddress, DocSet, Result, Searcher, TERMINATED, Term};
use tantivy_fst::Automaton;

use super::document::{self, TEXT, VERSION, VERSION_NAME, word_term};
use crate::catalog::{self, Catalog, Slot};

/// How many words that begin alike are looked at to find the commonest.
const MAX_COMPLETIONS: usize = 200;

/// Later updates leave a view alone.
pub(crate) struct View {
    pub catalog: Arc<Catalog>,
    root: PathBuf,
    searcher: Searcher,
    /// For each segment, the version of each document's note.
    versions: Vec<Column<u64>>,
}

/// A note and its document.
#[derive(Debug, Clone, Copy)]
pub(super) struct Found {
    pub slot: Slot,
    address: DocAddress,
}

/// A term, and the factor on its BM25 score.
pub(super) type Boosted<'a> = (&'a str, f32);

impl View {
    pub(super) fn new(root: PathBuf, catalog: Arc<Catalog>, searcher: Searcher) -> Result<Self> {
        let segments = searcher.segment_readers().iter();
        let versions = segments
            .map(|segment| segment.fast_fields().u64(VERSION_NAME))
            .collect::<Result<_>>()?;
        Ok(Self {
            catalog,
            root,
            searcher,
            versions,
        })
    }

    pub(super) fn note_count(&self) -> u64 {
        self.searcher.num_docs()
    }

    /// How many notes have a term. Earlier versions of notes count until their segment is merged.
    pub(super) fn frequency(&self, term: &Term) -> Result<u64> {
        self.searcher.doc_freq(term)
    }

    /// What a note says now, as plain text.
    pub(super) fn words(&self, slot: Slot) -> String {
        let note = &self.catalog[slot];
        let (content, _) = catalog::read_note(&self.root, &note.file).unwrap_or_default();
        document::words_below_title(note, &content)
    }

    fn found(&self, address: DocAddress) -> Option<Found> {
        let segment = self.searcher.segment_reader(address.segment_ord);
        if segment.is_deleted(address.doc_id) {
            return None;
        }
        let version = self.versions[address.segment_ord as usize].first(address.doc_id)?;
        let slot = self.catalog.at_version(version)?;
        Some(Found { slot, address })
    }

    /// Up to `limit` of the notes that have all of these terms.
    pub(super) fn with_all(&self, terms: &[Term], limit: usize) -> Result<Vec<Found>> {
        let queries = terms.iter().map(|term| {
            Box::new(TermQuery::new(term.clone(), IndexRecordOption::Basic)) as Box<dyn Query>
        });
        let weight = BooleanQuery::intersection(queries.collect())
            .weight(EnableScoring::disabled_from_searcher(&self.searcher))?;
        let mut notes = Vec::new();
        for (segment, number) in self.searcher.segment_readers().iter().zip(0..) {
            let mut documents = weight.scorer(segment, 1.0)?;
            while documents.doc() != TERMINATED && notes.len() < limit {
                notes.extend(self.found(DocAddress::new(number, documents.doc())));
                documents.advance();
            }
        }
        Ok(notes)
    }

    pub(super) fn document_of(&self, slot: Slot) -> Result<Option<Found>> {
        let version = Term::from_field_u64(VERSION, self.catalog[slot].version);
        Ok(self.with_all(&[version], 1)?.pop())
    }

    /// The notes that score highest in BM25 for any of the terms, best first. Without a limit, all.
    pub(super) fn best(&self, terms: &[Boosted<'_>], limit: Option<usize>) -> Result<Vec<Found>> {
        let query = BooleanQuery::union(terms.iter().map(|&term| scored(term)).collect());
        let mut scores = Vec::new();
        if let Some(limit) = limit {
            let collector = TopDocs::with_limit(limit).order_by_score();
            scores = self.searcher.search(&query, &collector)?;
        } else {
            let weight = query.weight(EnableScoring::enabled_from_searcher(&self.searcher))?;
            for (segment, number) in self.searcher.segment_readers().iter().zip(0..) {
                weight.for_each(segment, &mut |document, score| {
                    scores.push((score, DocAddress::new(number, document)));
                })?;
            }
            scores.sort_by(|a, b| b.0.total_cmp(&a.0));
        }
        let notes = scores.into_iter();
        Ok(notes
            .filter_map(|(_, address)| self.found(address))
            .collect())
    }

    /// Calls `visit` with the number of a note, the number of a term that it has, and its score for it.
    pub(super) fn score_each(
        &self,
        terms: &[Boosted<'_>],
        notes: &[Found],
        mut visit: impl FnMut(usize, usize, f32),
    ) -> Result<()> {
        // Postings can only be walked forwards.
        let mut in_order: Vec<(DocAddress, usize)> =
            notes.iter().map(|note| note.address).zip(0..).collect();
        in_order.sort_unstable();
        for (term_number, &term) in terms.iter().enumerate() {
            let weight =
                scored(term).weight(EnableScoring::enabled_from_searcher(&self.searcher))?;
            for neighbours in in_order.chunk_by(|a, b| a.0.segment_ord == b.0.segment_ord) {
                let segment = self.searcher.segment_reader(neighbours[0].0.segment_ord);
                let mut scorer = weight.scorer(segment, 1.0)?;
                for &(address, note_number) in neighbours {
                    if scorer.doc() < address.doc_id {
                        scorer.seek(address.doc_id);
                    }
                    if scorer.doc() == address.doc_id {
                        visit(note_number, term_number, scorer.score());
                    }
                }
            }
        }
        Ok(())
    }

    /// The longer terms that begin with `start`, the commonest first.
    pub(super) fn completions(&self, start: &str) -> Result<Vec<String>> {
        let mut counts = Counts::default();
        for segment in self.searcher.segment_readers() {
            let index = segment.inverted_index(TEXT)?;
            let mut terms = index.terms().range().gt(start).into_stream()?;
            for _ in 0..MAX_COMPLETIONS {
                match terms.next() {
                    Some((term, info)) if term.starts_with(start.as_bytes()) => {
                        counts.add(term, info.doc_freq);
                    }
                    _ => break,
                }
            }
        }
        Ok(counts.commonest_first())
    }

    /// The terms that are near `word`, the commonest first. A swap of neighbours is one edit.
    pub(super) fn near_spellings(&self, word: &str, slip: Slip) -> Result<Vec<String>> {
        static ONE: LazyLock<LevenshteinAutomatonBuilder> =
            LazyLock::new(|| LevenshteinAutomatonBuilder::new(1, true));
        static TWO: LazyLock<LevenshteinAutomatonBuilder> =
            LazyLock::new(|| LevenshteinAutomatonBuilder::new(2, true));
        let near = Near(match slip {
            Slip::AfterInitial | Slip::Anywhere => ONE.build_dfa(word),
            Slip::Twice => TWO.build_dfa(word),
        });
        // Any first character is one edit away, so without bounds every Chinese term would be visited.
        let initial = word.chars().next().unwrap_or_default();
        let (first, last) = match slip {
            Slip::AfterInitial => (initial, initial),
            _ if initial.is_ascii() => ('a', 'z'),
            _ => ('\u{80}', '\u{2FFF}'),
        };
        let from = first.to_string();
        let to = format!("{last}{}", char::MAX);
        let mut counts = Counts::default();
        for segment in self.searcher.segment_readers() {
            let index = segment.inverted_index(TEXT)?;
            let mut terms = index
                .terms()
                .search(&near)
                .ge(&from)
                .lt(&to)
                .into_stream()?;
            while let Some((term, info)) = terms.next() {
                counts.add(term, info.doc_freq);
            }
        }
        Ok(counts.commonest_first())
    }
}

fn scored((term, boost): Boosted<'_>) -> Box<dyn Query> {
    let query = TermQuery::new(word_term(term), IndexRecordOption::WithFreqs);
    Box::new(BoostQuery::new(Box::new(query), boost))
}

/// How a word may have been mistyped.
#[derive(Clone, Copy)]
pub(super) enum Slip {
    /// One edit, which leaves the first letter.
    AfterInitial,
    /// One edit.
    Anywhere,
    /// Two edits.
    Twice,
}

/// How many notes have each of some terms, over all segments.
#[derive(Default)]
struct Counts(FxHashMap<String, u32>);

impl Counts {
    fn add(&mut self, term: &[u8], notes: u32) {
        let term = String::from_utf8_lossy(term).into_owned();
        *self.0.entry(term).or_default() += notes;
    }

    fn commonest_first(self) -> Vec<String> {
        let mut counts: Vec<_> = self.0.into_iter().collect();
        counts.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        counts.into_iter().map(|(term, _)| term).collect()
    }
}

/// A Levenshtein automaton, as tantivy's dictionary wants it.
struct Near(DFA);

impl Automaton for Near {
    type State = u32;

    fn start(&self) -> u32 {
        self.0.initial_state()
    }

    fn is_match(&self, state: &u32) -> bool {
        matches!(self.0.distance(*state), Distance::Exact(_))
    }

    fn can_match(&self, state: &u32) -> bool {
        *state != SINK_STATE
    }

    fn accept(&self, state: &u32, byte: u8) -> u32 {
        self.0.transition(*state, byte)
    }
}
