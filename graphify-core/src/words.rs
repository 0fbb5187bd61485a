//! Splits names and prose into the terms that search compares.

use std::borrow::Cow;
use std::sync::LazyLock;

use frostem::{Algorithm, Stemmer};
use rustc_hash::FxHashSet;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const FILLER: &str = "a about all also an and any anything anywhere are as at be been being by can code could \
    define defined definition did do does doing done each else everything explain find for from get gets give had \
    happen happens has have here how i if implemented in into is it its like live lives located logic me my of on or \
    our out please really repo repository responsible s should show so some tell than that the their them then there \
    these they this those to us was we were what whats when where which while who whom whose why will with work \
    works would you your";

/// Whether an English word carries no topic.
pub fn is_filler(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| FILLER.split_whitespace().collect());
    WORDS.contains(&*fold(word))
}

/// Lower case and without accents.
pub fn fold(text: &str) -> Cow<'_, str> {
    if !text.is_ascii() {
        text.nfkd()
            .filter(|&letter| !is_combining_mark(letter))
            .flat_map(char::to_lowercase)
            .nfc()
            .collect()
    } else if text.bytes().any(|letter| letter.is_ascii_uppercase()) {
        text.to_ascii_lowercase().into()
    } else {
        text.into()
    }
}

/// Whether a script is written without spaces: Han and the Japanese kana.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2fa1f}')
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Lower,
    Upper,
    Digit,
    Unspaced,
    Gap,
}

fn class(letter: char) -> Class {
    match letter {
        'a'..='z' => Class::Lower,
        'A'..='Z' => Class::Upper,
        '0'..='9' => Class::Digit,
        _ if letter.is_ascii() => Class::Gap,
        _ if is_unspaced(letter) => Class::Unspaced,
        _ if letter.is_uppercase() => Class::Upper,
        _ if letter.is_alphabetic() || is_combining_mark(letter) => Class::Lower,
        _ => Class::Gap,
    }
}

/// Calls `each` with the words of `text`: split at gaps, camel case and digits, and as pairs of unspaced letters.
pub fn split<'t>(text: &'t str, mut each: impl FnMut(&'t str)) {
    let mut start = 0;
    let mut previous_start = 0;
    let mut previous = Class::Gap;
    let mut emit = |from: usize, to: usize, class: Class| match class {
        Class::Gap => {}
        Class::Unspaced => {
            let run = &text[from..to];
            let ends = run
                .char_indices()
                .map(|(at, _)| at)
                .skip(2)
                .chain([run.len()]);
            run.char_indices()
                .zip(ends)
                .for_each(|((at, _), end)| each(&run[at..end]));
        }
        _ => each(&text[from..to]),
    };
    for (at, letter) in text.char_indices() {
        let current = class(letter);
        match (previous, current) {
            // `HTTPServer` is `HTTP` and `Server`, but `URLs` is one word.
            (Class::Upper, Class::Lower) => {
                let is_plural = letter == 's' && !text[at + 1..].starts_with(char::is_lowercase);
                if previous_start > start && !is_plural {
                    emit(start, previous_start, previous);
                    start = previous_start;
                }
            }
            _ if previous != current => {
                emit(start, at, previous);
                start = at;
            }
            _ => {}
        }
        (previous_start, previous) = (at, current);
    }
    emit(start, text.len(), previous);
}

/// Whether a letter can be part of an identifier, in a script that is written with spaces.
pub fn is_word_letter(letter: char) -> bool {
    letter == '_' || matches!(class(letter), Class::Lower | Class::Upper | Class::Digit)
}

/// Whether a byte may be a part of an identifier. Every byte of a project is looked up here.
const IS_PART: [bool; 256] = {
    let mut table = [true; 256];
    let mut byte = 0_u8;
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// Calls `each` with the identifiers of `text`, and with each pair of unspaced letters.
pub fn identifiers<'t>(text: &'t str, mut each: impl FnMut(&'t str)) {
    let bytes = text.as_bytes();
    let is_part = |byte: u8| IS_PART[usize::from(byte)];
    let mut end = 0;
    while let Some(gap) = bytes[end..].iter().position(|&byte| is_part(byte)) {
        let start = end + gap;
        let length = bytes[start..].iter().position(|&byte| !is_part(byte));
        end = length.map_or(bytes.len(), |length| start + length);
        let run = &text[start..end];
        if run.is_ascii() {
            each(run);
            continue;
        }
        let spaced = run.split(|letter| !is_word_letter(letter));
        spaced.filter(|part| !part.is_empty()).for_each(&mut each);
        for unspaced in run.split(|letter| !is_unspaced(letter)) {
            split(unspaced, &mut each);
        }
    }
}

/// Questions are asked in the passive, and the stemmer knows only regular verbs.
const IRREGULAR: [(&str, &str); 15] = [
    ("bound", "bind"),
    ("built", "build"),
    ("caught", "catch"),
    ("chosen", "choose"),
    ("drawn", "draw"),
    ("found", "find"),
    ("frozen", "freeze"),
    ("held", "hold"),
    ("hidden", "hide"),
    ("kept", "keep"),
    ("made", "make"),
    ("sent", "send"),
    ("stolen", "steal"),
    ("thrown", "throw"),
    ("written", "write"),
];

/// The present of an irregular participle, and any other word as it is.
pub fn regular(word: &str) -> &str {
    let irregular = IRREGULAR
        .iter()
        .find(|(past, _)| past.eq_ignore_ascii_case(word));
    irregular.map_or(word, |(_, present)| present)
}

/// The form in which a word is compared.
pub fn term(word: &str) -> String {
    let folded = fold(word);
    let stem = Stemmer::new(Algorithm::English).stem(regular(&folded));
    // The stemmer keeps `handler` apart from `handle`, but in code the doer and the deed are one topic.
    match stem.strip_suffix("er") {
        Some(deed) if deed.len() > 3 => deed.to_owned(),
        _ => stem.into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<&str> {
        let mut words = Vec::new();
        split(text, |word| words.push(word));
        words
    }

    #[test]
    fn names_split_into_words() {
        assert_eq!(
            words("parseHTTPServer_v2"),
            ["parse", "HTTP", "Server", "v", "2"]
        );
        assert_eq!(
            words("listURLs for 404s"),
            ["list", "URLs", "for", "404", "s"]
        );
        assert_eq!(
            words("页面路由Table 图"),
            ["页面", "面路", "路由", "Table", "图"]
        );
    }

    #[test]
    fn forms_of_a_word_are_one_term() {
        for forms in [
            ["handled", "Handler", "handles"],
            ["signed", "signing", "signer"],
            ["Café", "cafe", "CAFES"],
        ] {
            assert!(
                forms.iter().all(|form| term(form) == term(forms[0])),
                "{forms:?}"
            );
        }
    }
}
