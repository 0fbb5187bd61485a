//! Picks the stretch of a note that best shows why it was found.

use rustc_hash::FxHashMap;

use super::question::Sought;
use super::terms::pieces;
use crate::text;

const WINDOW_BYTES: usize = 180;
const LEAD_BYTES: usize = 36;
const SNIPPET_BYTES: usize = WINDOW_BYTES + 2 * LEAD_BYTES;

/// Stands for a line break, so that two commands do not read as one.
pub(crate) const LINE_BREAK: &str = " ⏎ ";

/// A term of the question in a note.
struct Occurrence {
    byte: usize,
    term: usize,
}

/// The stretch of `words` whose distinct terms weigh most, or its start if it has none.
pub(super) fn around_terms(words: &str, terms: &[Sought]) -> String {
    // The addresses of a note's links are shown only if nothing else has a term.
    let is_address = |line: &str| line.starts_with("http") && !line.contains(' ');
    let (addresses, prose): (String, String) = words
        .split_inclusive('\n')
        .partition(|line| is_address(line));
    let mut words = prose.as_str();
    let mut found = occurrences(words, terms);
    if found.is_empty() {
        found = occurrences(&addresses, terms);
        if !found.is_empty() {
            words = &addresses;
        }
    }
    let first_term = densest_window(&found, terms);
    let earliest = words.floor_char_boundary(first_term.saturating_sub(LEAD_BYTES));
    let lead = &words[earliest..first_term];
    let last_break = match lead.rfind('\n') {
        None if earliest > 0 => lead.find(' '),
        line_end => line_end,
    };
    from(words, earliest + last_break.map_or(0, |at| at + 1))
}

/// The stretch that begins at this byte.
pub(super) fn from(words: &str, start: usize) -> String {
    let rest = words[start..].trim_end();
    let chars = rest[..rest.floor_char_boundary(SNIPPET_BYTES)]
        .chars()
        .count();
    let mut snippet = String::new();
    if start > 0 && !words[..start].ends_with('\n') {
        snippet.push('…');
    }
    let mut separator = "";
    for line in text::clip(rest, chars).lines().map(text::one_line) {
        if !line.is_empty() {
            snippet.extend([separator, &line]);
            separator = if ends_sentence(&line) {
                " "
            } else {
                LINE_BREAK
            };
        }
    }
    snippet
}

/// The last word of `cp * .` is not the end of a sentence.
fn ends_sentence(line: &str) -> bool {
    let unpunctuated = line.strip_suffix(['.', '!', '?', '。', '！', '？']);
    unpunctuated.is_some_and(|words| words.ends_with(char::is_alphanumeric))
}

fn occurrences(words: &str, terms: &[Sought]) -> Vec<Occurrence> {
    // Stemming is the dear part, and it keeps the first letter of an English word.
    let mut is_initial = [false; 256];
    is_initial[128..].fill(true);
    for byte in terms.iter().filter_map(|sought| sought.term.bytes().next()) {
        is_initial[usize::from(byte)] = true;
    }
    let numbers: FxHashMap<&str, usize> =
        terms.iter().map(|sought| &*sought.term).zip(0..).collect();
    let mut found = Vec::new();
    let mut term = String::new();
    for piece in pieces(words) {
        let byte = piece.range.start;
        if !is_initial[usize::from(words.as_bytes()[byte].to_ascii_lowercase())] {
            continue;
        }
        piece.write_term(words, &mut term);
        if let Some(&term) = numbers.get(term.as_str()) {
            found.push(Occurrence { byte, term });
        }
    }
    // A compound comes after its last word.
    found.sort_by_key(|occurrence| occurrence.byte);
    found
}

/// The byte at which the best window starts.
fn densest_window(found: &[Occurrence], terms: &[Sought]) -> usize {
    let weight_of = |term: usize| terms[term].rarity * terms[term].boost;
    let mut best_start = 0;
    let mut best_weight = 0.0;
    let mut counts = vec![0_usize; terms.len()];
    let mut weight = 0.0;
    let mut first = 0;
    for entering in found {
        counts[entering.term] += 1;
        if counts[entering.term] == 1 {
            weight += weight_of(entering.term);
        }
        while entering.byte - found[first].byte > WINDOW_BYTES {
            let leaving = found[first].term;
            counts[leaving] -= 1;
            if counts[leaving] == 0 {
                weight -= weight_of(leaving);
            }
            first += 1;
        }
        if weight > best_weight + 0.001 {
            best_start = found[first].byte;
            best_weight = weight;
        }
    }
    best_start
}
