//! Puts the notes in order for a question.
//!
//! The candidates are BM25's best, the notes that the question names, and the nearest in meaning. Each
//! gets a score by words: BM25, plus a share of the best BM25 if it is named, times its standing in
//! the vault. That is divided by the question's whole weight, so it is near 1 for a note that has every
//! word and near 0 for one that shares only a number with a question in another language. Its
//! likeness in meaning is then added. Unlike a fusion of ranks, this lets whichever kind of evidence is
//! strong decide.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use tantivy::Result;

use super::document::Label;
use super::filter::Filter;
use super::meaning::Likeness;
use super::question::Question;
use super::terms::unit_terms;
use super::view::{Found, View};
use crate::catalog::{Note, Slot};
use crate::{id, text};

/// How many candidates each source gives, unless more results are asked for.
const CANDIDATES: usize = 40;
/// The most words or characters of a name that is looked for within a longer question.
const MAX_NAME_UNITS: usize = 16;
/// Names are looked for in this many units at the start of a question.
const MAX_NAMING_UNITS: usize = 64;

/// The gain of a note whose title's words are all in the question, in any order. BM25 saturates, so
/// repeating a title cannot lift the page about a subject over a short one that mentions it.
const TITLE_GAIN: f32 = 0.25;
/// What a note whose name is the whole question gets, as a multiple of the best BM25.
const NAME_BONUS: f32 = 1.5;
/// In a Chinese question, a name in Latin letters is the subject, however little it weighs.
const SHARE_OF_A_FOREIGN_NAME: f32 = 0.8;
/// The gain for each factor of e in the number of notes that link to a note.
const LINK_GAIN: f32 = 0.1;
const TEMPLATE_FACTOR: f32 = 0.5;
/// The weight of likeness in meaning, beside the score by words.
const MEANING: f32 = 0.8;

/// A result is weak if it covers less of the question than this, and is also no nearer in meaning.
const WEAK_COVERAGE: f32 = 0.4;
const WEAK_LIKENESS: f32 = 0.4;
/// A note that shares no word with the question is left out unless it is at least this near.
const LEAST_LIKENESS: f32 = 0.15;

/// A note in a ranking.
pub(super) struct Ranked {
    pub slot: Slot,
    pub score: f32,
    pub is_weak: bool,
    /// The number of its nearest passage, if it was found by meaning more than by words.
    pub passage: Option<usize>,
}

pub(super) struct Ranker<'a> {
    pub view: &'a View,
    pub question: &'a Question,
    pub filter: &'a Filter,
    pub likeness: Option<&'a Likeness<'a>>,
}

/// What the index says of one candidate.
#[derive(Clone, Default)]
struct Evidence {
    bm25: f32,
    /// The numbers of the question's terms that it has.
    terms: Vec<usize>,
}

impl Ranker<'_> {
    /// Best first.
    pub fn best(&self, limit: usize) -> Result<Vec<Ranked>> {
        let wanted = limit.max(CANDIDATES);
        let admits = |slot: Slot| self.filter.admits(self.view, slot);
        // Without a filter, tantivy can skip the notes that cannot be among the best.
        let cut = self.filter.is_empty().then_some(wanted);
        let matches = self.view.best(&self.question.finders(), cut)?.into_iter();
        let mut candidates: Vec<Found> = matches
            .filter(|found| admits(found.slot))
            .take(wanted)
            .collect();

        let mut name_shares = FxHashMap::default();
        for (found, share) in self.named()? {
            if admits(found.slot) {
                candidates.push(found);
                let best: &mut f32 = name_shares.entry(found.slot).or_default();
                *best = best.max(share);
            }
        }
        if let Some(likeness) = self.likeness {
            let may_admit = |slot| self.filter.may_admit(self.view, slot);
            let may_admit =
                (!self.filter.is_empty()).then_some(&may_admit as &dyn Fn(Slot) -> bool);
            for slot in likeness.nearest(&self.view.catalog, wanted, may_admit) {
                if admits(slot) {
                    candidates.extend(self.view.document_of(slot)?);
                }
            }
        }
        candidates.sort_unstable_by_key(|found| found.slot);
        candidates.dedup_by_key(|found| found.slot);

        let mut ranked = self.score(&candidates, &name_shares)?;
        ranked.sort_by(|a, b| {
            let by_path = || self.view.catalog.path_order(a.slot, b.slot);
            b.score.total_cmp(&a.score).then_with(by_path)
        });
        ranked.truncate(limit);
        Ok(ranked)
    }

    /// The notes that match by words, the last modified first, and the weak ones after all others.
    pub fn newest(&self, limit: usize) -> Result<Vec<Ranked>> {
        let mut matches = self.view.best(&self.question.finders(), None)?;
        matches.retain(|found| self.filter.may_admit(self.view, found.slot));
        let mut ranked = self.score(&matches, &FxHashMap::default())?;
        ranked.sort_by_key(|note| (note.is_weak, Reverse(self.view.catalog[note.slot].modified)));
        let admitted = ranked
            .into_iter()
            .filter(|note| self.filter.admits(self.view, note.slot));
        Ok(admitted.take(limit).collect())
    }

    /// The notes whose title, file name or alias is a stretch of the question, each with the share of
    /// the question that this is.
    fn named(&self) -> Result<Vec<(Found, f32)>> {
        let units = &self.question.units;
        let units = &units[..units.len().min(MAX_NAMING_UNITS)];
        let whole = self.question.weight();
        let spaced = self.question.units.iter().filter(|unit| !unit.is_unspaced);
        let whole_of_spaced: f32 = spaced.map(|unit| unit.weight).sum();
        let mut named = Vec::new();
        for start in 0..units.len() {
            let longest = if start == 0 {
                units.len()
            } else {
                MAX_NAME_UNITS
            };
            let mut name = String::new();
            let mut weight = 0.0;
            let mut is_spaced = true;
            for unit in units[start..].iter().take(longest) {
                name.push_str(&unit.term);
                weight += unit.weight;
                is_spaced &= !unit.is_unspaced;
                let label = Label::Name(&name).term();
                if weight == 0.0 || self.view.frequency(&label)? == 0 {
                    continue;
                }
                let mut share = weight / whole;
                if is_spaced {
                    share = share.max(SHARE_OF_A_FOREIGN_NAME * weight / whole_of_spaced);
                }
                let notes = self.view.with_all(&[label], CANDIDATES)?;
                named.extend(notes.into_iter().map(|found| (found, share)));
            }
        }
        Ok(named)
    }

    fn score(
        &self,
        candidates: &[Found],
        name_shares: &FxHashMap<Slot, f32>,
    ) -> Result<Vec<Ranked>> {
        let mut evidence = vec![Evidence::default(); candidates.len()];
        self.view
            .score_each(&self.question.boosted(), candidates, |note, term, score| {
                evidence[note].bm25 += score;
                evidence[note].terms.push(term);
            })?;
        let whole = self.question.weight().max(f32::MIN_POSITIVE);
        let best_bm25 = evidence.iter().map(|note| note.bm25).fold(0.0, f32::max);

        let notes = candidates
            .iter()
            .map(|found| &self.view.catalog[found.slot]);
        let nearness: Vec<_> = notes.map(|note| self.likeness?.of(note)).collect();
        // A note that still waits for its vectors is taken to be as near as the others are on average.
        let known: Vec<f32> = nearness
            .iter()
            .flatten()
            .map(|near| near.likeness)
            .collect();
        let usual_likeness = known.iter().sum::<f32>() / known.len().max(1) as f32;

        let mut ranked = Vec::new();
        for ((found, evidence), near) in candidates.iter().zip(&evidence).zip(nearness) {
            let note = &self.view.catalog[found.slot];
            let name_share = name_shares.get(&found.slot).copied().unwrap_or_default();
            let by_words = evidence.bm25 * (1.0 + TITLE_GAIN * self.share_of_title(note))
                + best_bm25.max(whole * name_share) * NAME_BONUS * name_share.powi(2);
            let likeness = near.map_or(usual_likeness, |near| near.likeness);
            let has_word = evidence
                .terms
                .iter()
                .any(|&term| !self.question.terms[term].is_tiebreaker);
            if !has_word && name_share == 0.0 && likeness < LEAST_LIKENESS {
                continue;
            }
            let coverage = (self.weight_covered(&evidence.terms) / whole).max(name_share);
            let is_near = near.is_some_and(|near| near.likeness >= WEAK_LIKENESS);
            let has_few_words = coverage < WEAK_COVERAGE;
            ranked.push(Ranked {
                slot: found.slot,
                score: (by_words / whole + MEANING * likeness.max(0.0)) * self.standing(note)?,
                is_weak: has_few_words && !is_near,
                passage: near.filter(|_| has_few_words).map(|near| near.passage),
            });
        }
        Ok(ranked)
    }

    fn weight_covered(&self, terms: &[usize]) -> f32 {
        let covers = |&term: &usize| self.question.terms[term].covers.iter().copied();
        let mut units: Vec<usize> = terms.iter().flat_map(covers).collect();
        units.sort_unstable();
        units.dedup();
        units
            .iter()
            .map(|&unit| self.question.units[unit].weight)
            .sum()
    }

    /// The share of a title's words that the question has.
    fn share_of_title(&self, note: &Note) -> f32 {
        if note.is_raw() {
            return 0.0;
        }
        let mut words = 0;
        let mut asked = 0;
        for term in unit_terms(&note.title) {
            let mut units = self.question.units.iter();
            words += 1;
            asked += u32::from(units.any(|unit| unit.weight > 0.0 && unit.term == term));
        }
        asked as f32 / words.max(1) as f32
    }

    /// The factor that a note has earned whatever the question: up for links to it, down for a template.
    fn standing(&self, note: &Note) -> Result<f32> {
        let name = text::fold(id::last_segment(note.id()));
        let links = self.view.frequency(&Label::LinkTo(&name).term())?;
        let mut standing = 1.0;
        if !note.is_raw() {
            standing += LINK_GAIN * (links as f32).ln_1p();
        }
        let mut units = self.question.units.iter();
        if note.is_template && !units.any(|unit| matches!(&*unit.term, "templat" | "模")) {
            standing *= TEMPLATE_FACTOR;
        }
        Ok(standing)
    }
}
