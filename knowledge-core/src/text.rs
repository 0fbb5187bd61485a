//! Comparing, cutting and splitting prose in English and Chinese.

use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// Whether the character belongs to a script that is written without spaces between words.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{4E00}'..='\u{9FFF}' | '\u{3400}'..='\u{4DBF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{323AF}'
        | '々' | '〇' | '\u{3041}'..='\u{30FA}' | '\u{30FC}'..='\u{30FF}' | '\u{AC00}'..='\u{D7AF}'
        | '\u{0E01}'..='\u{0E4E}')
}

fn is_caseless_and_composed(c: char) -> bool {
    matches!(c, '\u{4E00}'..='\u{9FFF}')
}

pub(crate) fn nfc(text: &str) -> Cow<'_, str> {
    // Leaving out the commonest characters saves two table look-ups on each.
    match is_nfc_quick(
        text.chars()
            .filter(|&c| !c.is_ascii() && !is_caseless_and_composed(c)),
    ) {
        IsNormalized::Yes => Cow::Borrowed(text),
        _ => Cow::Owned(text.nfc().collect()),
    }
}

/// The text with each CR that ends a line by itself turned into LF. No byte moves.
pub(crate) fn with_lf(text: &str) -> Cow<'_, str> {
    let is_alone = |at: &usize| !text[at + 1..].starts_with('\n');
    let mut converted = Cow::Borrowed(text);
    for at in text.match_indices('\r').map(|(at, _)| at).filter(is_alone) {
        converted.to_mut().replace_range(at..=at, "\n");
    }
    converted
}

/// The form in which file names are compared: composed and in lower case.
pub(crate) fn fold(text: &str) -> String {
    if text
        .chars()
        .all(|c| c.is_ascii() || is_caseless_and_composed(c))
    {
        text.to_ascii_lowercase()
    } else {
        nfc(text).to_lowercase()
    }
}

/// The form in which titles are compared: folded, without spaces or emphasis.
pub(crate) fn title_key(title: &str) -> String {
    let mut key = fold(title);
    key.retain(|c| !c.is_whitespace() && !matches!(c, '*' | '`' | '_'));
    key
}

/// A hash that is the same in every process and release.
pub(crate) fn fingerprint(parts: &[&str]) -> u64 {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(part.as_bytes()).update(&[0]);
    }
    let mut head = [0; 8];
    hasher.finalize_xof().fill(&mut head);
    u64::from_le_bytes(head)
}

pub(crate) fn one_line(text: &str) -> String {
    let words = text
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// About how many tokens a text is to a model. It errs on the high side for prose.
pub(crate) fn tokens(text: &str) -> usize {
    let ascii = text.bytes().filter(u8::is_ascii).count();
    let others = text.chars().count() - ascii;
    ascii * 3 / 10 + others
}

pub(crate) fn longer_than(text: &str, chars: usize) -> bool {
    text.len() > chars && text.chars().nth(chars).is_some()
}

/// At most `chars` characters, ending between words where that keeps half of them.
pub(crate) fn head(text: &str, chars: usize) -> &str {
    let Some((end, next)) = text.char_indices().nth(chars) else {
        return text;
    };
    let in_word = |c: char| c.is_alphanumeric() && !is_unspaced(c);
    let whole_words = if in_word(next) {
        text[..end].trim_end_matches(in_word)
    } else {
        &text[..end]
    };
    if whole_words.len() * 2 >= end {
        whole_words.trim_end()
    } else {
        &text[..end]
    }
}

/// [`head`], with a mark where something was left out.
pub(crate) fn clip(text: &str, chars: usize) -> String {
    let kept = head(text, chars);
    if kept.len() < text.len() {
        format!("{kept}…")
    } else {
        text.to_owned()
    }
}

/// Splits after each sentence and line. The pieces add up to the text.
pub(crate) fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let ends = |&(at, c): &(usize, char)| {
            let after = &rest[at + c.len_utf8()..];
            let before_gap = after
                .chars()
                .next()
                .is_none_or(|next| next.is_whitespace() || is_unspaced(next));
            match c {
                '\n' => true,
                '。' | '！' | '？' => !after.starts_with(['”', '」', '）', '！', '？']),
                '!' | '?' => before_gap,
                '.' => before_gap && !ends_in_abbreviation(&rest[..at]),
                _ => false,
            }
        };
        let end = rest
            .char_indices()
            .find(ends)
            .map_or(rest.len(), |(at, c)| at + c.len_utf8());
        let (sentence, after) = rest.split_at(end);
        rest = after;
        (!sentence.is_empty()).then_some(sentence)
    })
}

fn ends_in_abbreviation(text: &str) -> bool {
    let word = text
        .rsplit(|c: char| !c.is_alphanumeric())
        .next()
        .unwrap_or_default();
    let initial = word.len() == 1 && word.starts_with(|c: char| c.is_ascii_alphabetic());
    initial || ["Mr", "Mrs", "Ms", "Dr", "Prof", "St", "vs"].contains(&word)
}

/// Whether the text has one of the space-separated lower-case `words`. English ones must stand whole.
pub(crate) fn mentions(text: &str, words: &str) -> bool {
    let text = text.to_lowercase();
    words.split_whitespace().any(|word| {
        if word.is_ascii() {
            text.split(|c: char| !c.is_ascii_alphanumeric())
                .any(|found| found == word)
        } else {
            text.contains(word)
        }
    })
}

/// At most `chars` characters of a text, ending at the largest break in their second half.
pub(crate) fn first_part(text: &str, chars: usize) -> &str {
    let Some((limit, _)) = text.char_indices().nth(chars.max(1)) else {
        return text;
    };
    let after = |mark: &str| {
        let end = text[..limit].rfind(mark)? + mark.len();
        (end * 2 > limit).then_some(end)
    };
    let end = ["\n\n", "\n", "。", ". ", " "].into_iter().find_map(after);
    &text[..end.unwrap_or(limit)]
}

/// Cuts a text into parts as [`first_part`] does.
pub(crate) fn parts(mut text: &str, chars: usize) -> Vec<&str> {
    let mut parts = Vec::new();
    loop {
        let part = first_part(text, chars);
        parts.push(part);
        text = &text[part.len()..];
        if text.is_empty() {
            return parts;
        }
    }
}

/// Where `needle` occurs other than inside a longer word or number, so that 80 is not found in 8080.
pub(crate) fn find_whole<'a>(text: &'a str, needle: &'a str) -> impl Iterator<Item = usize> + 'a {
    let in_word = |c: char| c.is_ascii_alphanumeric();
    text.match_indices(needle)
        .map(|(at, _)| at)
        .filter(move |&at| {
            let joins_before = needle.starts_with(in_word) && text[..at].ends_with(in_word);
            let joins_after =
                needle.ends_with(in_word) && text[at + needle.len()..].starts_with(in_word);
            !joins_before && !joins_after
        })
}

/// Whether a text is mostly Chinese.
pub(crate) fn is_chinese(text: &str) -> bool {
    let han = text
        .chars()
        .filter(|c| ('\u{4E00}'..='\u{9FFF}').contains(c))
        .count();
    let has_kana = text.contains(|c| ('\u{3041}'..='\u{30FA}').contains(&c));
    let words = text
        .split(|c: char| !c.is_ascii_alphabetic())
        .filter(|word| !word.is_empty());
    han > words.count() / 2 && !has_kana
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_end_in_both_languages() {
        let found: Vec<_> = sentences("Dr. Lin uses v1.2. It works! 很好。真的？")
            .map(str::trim)
            .collect();
        assert_eq!(
            found,
            ["Dr. Lin uses v1.2.", "It works!", "很好。", "真的？"]
        );
    }

    #[test]
    fn words_are_not_cut() {
        assert_eq!(head("ferry timetable changes", 18), "ferry timetable");
        assert_eq!(head("潮汐缓存策略", 4), "潮汐缓存");
        assert_eq!(clip("abcdefgh", 4), "abcd…");
    }

    #[test]
    fn decomposed_and_composed_names_fold_alike() {
        assert_eq!(fold("Cafe\u{301}"), fold("CAFÉ"));
        assert_eq!(fold("\u{1112}\u{1161}\u{11AB}"), "한");
    }

    #[test]
    fn parts_and_sentences_add_up_to_the_text() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let text: String = (0..random.usize(..200))
                .map(|_| random.choice(['a', '潮', '。', '.', ' ', '\n']).unwrap())
                .collect();
            let limit = random.usize(1..40);
            let cut = parts(&text, limit);
            assert_eq!(cut.concat(), text);
            assert!(cut.iter().all(|part| !longer_than(part, limit)));
            assert_eq!(sentences(&text).collect::<String>(), text);
        }
    }
}
