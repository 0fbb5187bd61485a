//! Finds the English for a question's Chinese in the project's own text.
//!
//! A catalogue has a message beside its key or its original, a document has it under a setting's name, and a comment
//! stands over a definition. The English term that keeps a pair of letters the closest company is its translation.

use std::collections::{BTreeMap, BTreeSet};

use super::codebase::{Codebase, visit_passages};
use super::evidence::Evidence;
use crate::Error;
use crate::text::Reader;
use crate::text::rank::holders;
use crate::text::terms::of_identifier;
use crate::words::{identifiers, is_filler, is_unspaced};

const PASSAGES: usize = 24;
/// The least Dice coefficient of the lines that have a pair and those that have its translation.
const LEAST_OVERLAP: f32 = 0.35;

/// Tells a question's Chinese words from the pairs of letters that only join two, and adds the words' English.
///
/// `worth` is what a first ranking made of each term: less for a common one, and 0 for one that no text has.
pub fn translate(
    codebase: Codebase<'_>,
    reader: &Reader,
    evidence: &mut Evidence<'_>,
    worth: &[f32],
) -> Result<(), Error> {
    let terms = evidence.terms.iter().zip(worth);
    let known: Vec<_> = terms
        .filter(|&(wanted, &worth)| wanted.term.starts_with(is_unspaced) && worth > 0.0)
        .map(|(wanted, &worth)| (wanted.term.clone(), worth))
        .collect();
    let mut words = Vec::new();
    for (wanted, &worth) in evidence.terms.iter_mut().zip(worth) {
        if wanted.term.starts_with(is_unspaced) {
            wanted.is_asked = !is_joint(&wanted.term, worth, &known);
            words.extend(wanted.is_asked.then(|| wanted.term.clone()));
        }
    }
    for (word, english) in words.iter().zip(translations(codebase, reader, &words)?) {
        if let Some(english) = english {
            evidence.translate(word, &english);
        }
    }
    Ok(())
}

/// Whether a pair's letters belong to the `known` pairs beside it, as those of 成订 do in 生成订单.
fn is_joint(pair: &str, worth: f32, known: &[(String, f32)]) -> bool {
    let (first, second) = pair.split_at(pair.ceil_char_boundary(1));
    let commoner = || {
        known
            .iter()
            .filter(|(_, other)| worth == 0.0 || *other < worth)
    };
    let has_left = commoner().any(|(other, _)| other.ends_with(first));
    let has_right = commoner().any(|(other, _)| other.starts_with(second));
    has_left && has_right || worth == 0.0 && (has_left || has_right)
}

/// The translation of each pair, if it has one.
fn translations(
    codebase: Codebase<'_>,
    reader: &Reader,
    pairs: &[String],
) -> Result<Vec<Option<String>>, Error> {
    let graph = codebase.graph;
    let passages = holders(reader, pairs, 0.0, |_| true, PASSAGES).map_err(Error::text_index)?;
    let mut lines_with_term = BTreeMap::<String, f32>::new();
    let mut lines_with_pair = vec![0.0; pairs.len()];
    let mut lines_with_both = vec![BTreeMap::<String, f32>::new(); pairs.len()];
    visit_passages(
        codebase,
        &passages.iter().collect::<Vec<_>>(),
        |_, passage, lines| {
            let mut original = "";
            for (_, line) in passage.lines(lines) {
                if let Some(text) = line.strip_prefix("msgid") {
                    original = text;
                }
                if !line.contains(is_unspaced) {
                    continue;
                }
                let node = passage.node.map(|node| &graph[node]);
                let name = node
                    .filter(|node| node.kind != crate::graph::Kind::File)
                    .map_or("", |node| node.name());
                let terms = english_terms([line.trim_start_matches("msgstr"), original, name]);
                for (position, pair) in pairs.iter().enumerate() {
                    if line.contains(pair) {
                        lines_with_pair[position] += 1.0;
                        count(&mut lines_with_both[position], &terms);
                    }
                }
                count(&mut lines_with_term, &terms);
            }
        },
    );
    let best = lines_with_both
        .into_iter()
        .zip(lines_with_pair)
        .map(|(terms, total)| {
            // The 1 keeps a single line from proving much.
            let overlaps = terms
                .into_iter()
                .map(|(term, both)| (2.0 * both / (total + lines_with_term[&term] + 1.0), term));
            let (overlap, term) = overlaps.max_by(|(a, _), (b, _)| a.total_cmp(b))?;
            (overlap >= LEAST_OVERLAP).then_some(term)
        });
    Ok(best.collect())
}

fn count(counts: &mut BTreeMap<String, f32>, terms: &BTreeSet<String>) {
    for term in terms {
        *counts.entry(term.clone()).or_default() += 1.0;
    }
}

fn english_terms(texts: [&str; 3]) -> BTreeSet<String> {
    let mut terms = BTreeSet::new();
    for text in texts {
        identifiers(text, |identifier| {
            if identifier.is_ascii() {
                terms.extend(of_identifier(identifier));
            }
        });
    }
    terms.retain(|term| term.len() > 2 && !is_filler(term));
    terms
}
