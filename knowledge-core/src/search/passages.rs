//! Cuts a note into passages that a model can read whole.

use std::ops::Range;

use crate::text;

/// The rest of a longer note is found by its words alone.
const MAX_PASSAGES: usize = 200;
const MAX_TITLE_CHARS: usize = 60;

/// A stretch of a note's words.
pub(super) struct Passage {
    /// Where it begins in them.
    pub start: usize,
    /// What is embedded: the title, then the stretch without its addresses.
    pub text: String,
}

/// Whole sentences, in passages of about equal size. A note without words has one, of its title.
pub(super) fn passages(title: &str, words: &str, max_tokens: usize) -> Vec<Passage> {
    let title = text::head(title, MAX_TITLE_CHARS);
    let room = (max_tokens as f32 - tokens(title)).max(32.0);
    let words = &words[..words.floor_char_boundary(MAX_PASSAGES * max_tokens * 8)];
    let sentences = sentences(words, room);
    let total: f32 = sentences.iter().map(|(_, size)| size).sum();
    let even_size = total / (total / room).ceil();

    let mut stretches = vec![Range::default()];
    let mut filled = 0.0;
    for (sentence, size) in sentences {
        let is_full = filled >= even_size || filled + size > room;
        match stretches.last_mut() {
            Some(last) if filled == 0.0 || size == 0.0 || !is_full => last.end = sentence.end,
            _ => {
                stretches.push(sentence);
                filled = 0.0;
            }
        }
        filled += size;
    }
    stretches.truncate(MAX_PASSAGES);
    let passage = |stretch: Range<usize>| {
        let kept: Vec<&str> = without_addresses(&words[stretch.clone()]).collect();
        Passage {
            start: stretch.start,
            text: format!("{title}\n{}", kept.join(" ")),
        }
    };
    stretches.into_iter().map(passage).collect()
}

/// Each sentence with its size in tokens. One that is larger than `room` comes in parts.
fn sentences(words: &str, room: f32) -> Vec<(Range<usize>, f32)> {
    let mut sentences = Vec::new();
    let mut start = 0;
    for sentence in text::sentences(words) {
        let parts = (tokens(sentence) / room).ceil().max(1.0) as usize;
        for part in text::parts(sentence, sentence.chars().count().div_ceil(parts)) {
            sentences.push((start..start + part.len(), tokens(part)));
            start += part.len();
        }
    }
    sentences
}

fn without_addresses(words: &str) -> impl Iterator<Item = &str> {
    let is_address = |word: &str| word.is_ascii() && word.contains("://");
    words
        .split_whitespace()
        .filter(move |word| !is_address(word))
}

/// An estimate that suits the usual tokenizers, so that cutting needs none.
fn tokens(words: &str) -> f32 {
    let of_char = |c: char| match c {
        _ if c.is_ascii_alphabetic() => 0.27,
        _ if c.is_alphabetic() && !text::is_unspaced(c) => 0.35,
        _ => 0.75,
    };
    without_addresses(words)
        .flat_map(str::chars)
        .map(of_char)
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passages_fit_and_lose_no_word() {
        let mut random = fastrand::Rng::with_seed(3);
        let pieces = ["tide ", "潮汐", "。", ". ", "\n", "harbourmaster "];
        for _ in 0..200 {
            let count = random.usize(..400);
            let words: String = (0..count).map(|_| random.choice(pieces).unwrap()).collect();
            let cut = passages("T", &words, 64);
            let bare = |text: &str| text.replace(char::is_whitespace, "");
            let joined: String = cut.iter().map(|passage| bare(&passage.text[1..])).collect();
            assert_eq!(joined, bare(&words));
            assert!(cut.iter().all(|passage| tokens(&passage.text) < 96.0));
        }
    }
}
