//! Picks the passage of a note that best shows why it was found.

use super::terms::pieces;
use crate::text;

const WINDOW_BYTES: usize = 180;
const LEAD_BYTES: usize = 36;
const SNIPPET_BYTES: usize = WINDOW_BYTES + 2 * LEAD_BYTES;

/// The stretch of `words` whose distinct terms weigh most, or its start if it has none.
pub(super) fn snippet(words: &str, terms: &[(String, f32)]) -> String {
    let mut term = String::new();
    let mut initials = [false; 128];
    terms
        .iter()
        .filter_map(|(term, _)| term.bytes().next().filter(u8::is_ascii))
        .for_each(|byte| initials[usize::from(byte)] = true);
    let found: Vec<(usize, usize)> = pieces(words)
        // Stemming is the dear part, and it keeps a word's first letter.
        .filter(|(_, range)| {
            initials.get(usize::from(
                words.as_bytes()[range.start].to_ascii_lowercase(),
            )) != Some(&false)
        })
        .filter_map(|(piece, range)| {
            piece.term(&words[range.clone()], &mut term);
            terms
                .iter()
                .position(|(wanted, _)| *wanted == term)
                .map(|which| (range.start, which))
        })
        .collect();

    let (mut best_start, mut best_weight) = (0, 0.0);
    let (mut inside, mut weight, mut first) = (vec![0_usize; terms.len()], 0.0_f32, 0);
    for &(at, which) in &found {
        inside[which] += 1;
        weight += if inside[which] == 1 {
            terms[which].1
        } else {
            0.0
        };
        while at - found[first].0 > WINDOW_BYTES {
            let left = found[first].1;
            inside[left] -= 1;
            weight -= if inside[left] == 0 {
                terms[left].1
            } else {
                0.0
            };
            first += 1;
        }
        if weight > best_weight + 0.001 {
            (best_start, best_weight) = (found[first].0, weight);
        }
    }

    let earliest = words.floor_char_boundary(best_start.saturating_sub(LEAD_BYTES));
    let lead = &words[earliest..best_start];
    let after_break = lead.rfind('\n').or(lead.find(' ').filter(|_| earliest > 0));
    let start = earliest + after_break.map_or(0, |at| at + 1);
    let rest = words[start..].trim_end();
    let kept = text::clip(
        rest,
        rest[..rest.floor_char_boundary(SNIPPET_BYTES)]
            .chars()
            .count(),
    );
    let mid_line = start > 0 && !words[..start].ends_with('\n');
    format!(
        "{}{}",
        if mid_line { "…" } else { "" },
        text::one_line(&kept)
    )
}
