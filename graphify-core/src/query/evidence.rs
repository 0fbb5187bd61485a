//! Reads what a question, which may be a whole issue, says about the code that it is after.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::glossary::{TRANSLATIONS, UNSPACED_FILLER};
use super::messages::Message;
use crate::text::files::language;
use crate::text::rank::Wanted;
use crate::text::terms::of_identifier;
use crate::words::{identifiers, is_filler, is_unspaced, is_word_letter, term};

/// How much more a word counts if the first of several lines has it.
const TITLE_WEIGHT: f32 = 2.5;
/// What a translation, or two words written as one, are worth beside a word that was asked for.
const DERIVED_WEIGHT: f32 = 0.6;
/// Bytes up to which one line is a question, and not a report.
const MAX_SHORT: usize = 400;
const MAX_MESSAGES: usize = 3;
const MAX_KEYS: usize = 3;

/// The evidence in a question.
pub struct Evidence<'q> {
    pub terms: Vec<Wanted>,
    /// For each term that was asked for, the word as it was written.
    pub spellings: FxHashMap<String, String>,
    /// Every identifier.
    pub identifiers: FxHashSet<&'q str>,
    /// Those that are written as only code is.
    pub names: FxHashSet<&'q str>,
    /// What looks like the path of a file, with the names on the same line, as in a frame of a traceback.
    pub paths: Vec<(String, Vec<&'q str>)>,
    /// Texts that the program may have printed.
    pub messages: Vec<&'q str>,
    /// Keys of settings, environment variables, and single words in quotes.
    pub keys: Vec<&'q str>,
    /// Whether it is one short line.
    pub is_short: bool,
    /// Whether it asks where something is, and does not describe a fault or a change.
    pub is_lookup: bool,
}

impl<'q> Evidence<'q> {
    pub fn of(question: &'q str) -> Self {
        let question = question.trim();
        let is_short = question.len() <= MAX_SHORT && !question.contains('\n');
        let is_lookup = is_short && is_lookup(question);
        let mut evidence = Self {
            terms: Vec::new(),
            spellings: FxHashMap::default(),
            identifiers: FxHashSet::default(),
            names: FxHashSet::default(),
            paths: paths(question),
            messages: messages(question, is_short),
            // In the description of a change, a key is only one more word.
            keys: if is_lookup {
                keys(question)
            } else {
                Vec::new()
            },
            is_short,
            is_lookup,
        };
        evidence.add_terms(question, true);
        if evidence.terms.is_empty() {
            evidence.add_terms(question, false);
        }
        identifiers(question, |identifier| {
            // It is a part of `question`, so the distance between the two is its position.
            let start = identifier.as_ptr().addr() - question.as_ptr().addr();
            let is_marked = question[..start].ends_with(['.', '`'])
                || question[start + identifier.len()..].starts_with('(');
            evidence.identifiers.insert(identifier);
            if is_marked || is_compound(identifier) {
                evidence.names.insert(identifier);
            }
        });
        evidence
    }

    /// Every word of a message counts, and equally.
    pub fn terms_of_message(message: &str) -> Vec<Wanted> {
        let mut terms = std::collections::BTreeSet::new();
        identifiers(message, |identifier| {
            terms.extend(of_identifier(identifier).pop())
        });
        let wanted = |term| Wanted {
            term,
            weight: 1.0,
            is_asked: true,
        };
        terms.into_iter().map(wanted).collect()
    }

    fn add_terms(&mut self, question: &str, drops_filler: bool) {
        let mut topic = question.to_owned();
        if drops_filler {
            for filler in UNSPACED_FILLER.split_whitespace() {
                topic = topic.replace(filler, " ");
            }
        }
        let title = topic.lines().next().unwrap_or_default();
        let title_weight = if title.len() < topic.len() {
            TITLE_WEIGHT
        } else {
            1.0
        };
        let mut title_words = Vec::new();
        identifiers(title, |identifier| title_words.push(identifier));
        let title_terms: FxHashSet<_> = title_words
            .iter()
            .flat_map(|word| of_identifier(word))
            .collect();

        let mut counts = BTreeMap::<&str, u32>::new();
        identifiers(&topic, |identifier| {
            *counts.entry(identifier).or_default() += 1
        });
        let mut term_counts = BTreeMap::<String, u32>::new();
        for (identifier, count) in counts {
            if drops_filler && is_filler(identifier) {
                continue;
            }
            let mut terms = of_identifier(identifier);
            // The plural of a number, as in `404s`.
            if identifier
                .strip_suffix('s')
                .is_some_and(|number| number.parse::<u32>().is_ok())
            {
                terms.truncate(1);
            }
            for term in terms {
                self.spellings
                    .entry(term.clone())
                    .or_insert_with(|| identifier.into());
                *term_counts.entry(term).or_default() += count;
            }
        }
        for (term, count) in term_counts {
            let mut weight = (count as f32).sqrt();
            if title_terms.contains(&term) {
                weight *= title_weight;
            }
            if term.len() == 1 || term.bytes().all(|byte| byte.is_ascii_digit()) && !self.is_lookup
            {
                weight *= 0.5;
            }
            self.terms.push(Wanted {
                term,
                weight,
                is_asked: true,
            });
        }

        // Code writes "shut down" and "file name" as one word.
        let pairs = title_words
            .windows(2)
            .filter(|pair| pair.iter().all(|word| word.is_ascii() && !is_filler(word)));
        let mut derived: Vec<_> = pairs.map(|pair| term(&pair.concat())).collect();
        for (chinese, english) in TRANSLATIONS {
            if chinese.split(' ').any(|word| title.contains(word)) {
                derived.extend(english.split(' ').map(term));
            }
        }
        for term in derived {
            if self.terms.iter().all(|known| known.term != term) {
                self.terms.push(Wanted {
                    term,
                    weight: DERIVED_WEIGHT * title_weight,
                    is_asked: false,
                });
            }
        }
    }
}

/// Whether an identifier has an underscore or an inner capital.
pub fn is_compound(identifier: &str) -> bool {
    let has_inner_capital = identifier.chars().skip(1).any(char::is_uppercase);
    identifier.contains('_') || has_inner_capital && identifier.contains(char::is_lowercase)
}

fn is_question(text: &str) -> bool {
    let first = text.split(' ').next().unwrap_or_default().to_lowercase();
    matches!(
        &*first,
        "where" | "where's" | "what" | "which" | "who" | "how" | "find" | "show"
    )
}

fn is_lookup(question: &str) -> bool {
    is_question(question) || question.contains(is_unspaced) || question.split(' ').count() <= 3
}

fn paths(question: &str) -> Vec<(String, Vec<&str>)> {
    let mut paths = Vec::new();
    for line in question.lines() {
        let is_part = |letter: char| is_word_letter(letter) || "/\\.-@".contains(letter);
        let mut tokens = line
            .split(|letter| !is_part(letter))
            .map(|token| token.trim_end_matches('.'));
        if let Some(path) = tokens.find(|token| language(token).is_some()) {
            let mut names = Vec::new();
            identifiers(line, |identifier| names.push(identifier));
            paths.push((path.replace('\\', "/"), names));
        }
    }
    paths
}

/// What stands between quotes. An apostrophe opens nothing inside a word.
fn quoted(question: &str) -> Vec<&str> {
    const QUOTES: [(char, char); 6] = [
        ('"', '"'),
        ('“', '”'),
        ('「', '」'),
        ('‘', '’'),
        ('`', '`'),
        ('\'', '\''),
    ];
    let mut found = Vec::new();
    let mut from = 0;
    for (at, letter) in question.char_indices() {
        let Some((_, close)) = QUOTES.iter().find(|(open, _)| *open == letter) else {
            continue;
        };
        if at < from || question[..at].ends_with(is_word_letter) {
            continue;
        }
        let inside = &question[at + letter.len_utf8()..];
        let mut ends = inside.match_indices(*close).map(|(end, _)| end);
        if let Some(end) =
            ends.find(|end| !inside[end + close.len_utf8()..].starts_with(is_word_letter))
        {
            found.push(&inside[..end]);
            from = at + letter.len_utf8() + end + 1;
        }
    }
    found
}

fn messages(question: &str, is_short: bool) -> Vec<&str> {
    let word_count = |text: &str| Message::new(text).map_or(0, |message| message.word_count());
    let mut messages = Vec::new();
    // The last line of a traceback, as in `ValueError: no such order`.
    for line in question
        .lines()
        .rev()
        .filter(|line| line.len() <= MAX_SHORT)
    {
        let labels = ["Error: ", "Exception: ", "Warning: ", "error: ", "panic: "];
        let text = labels.iter().find_map(|label| line.split_once(label));
        messages.extend(
            text.map(|(_, text)| text)
                .filter(|text| word_count(text) >= 3),
        );
    }
    if is_short {
        let is_phrase =
            |text: &&str| text.contains(' ') && word_count(text) >= 2 || text.contains(is_unspaced);
        messages.extend(quoted(question).into_iter().filter(is_phrase));
        // It may also have been pasted with no quotes around it.
        let asks_for_key = is_question(question) && !keys(question).is_empty();
        if word_count(question) >= 3 && !asks_for_key {
            messages.push(question);
        }
    }
    messages.dedup();
    messages.truncate(MAX_MESSAGES);
    messages
}

fn keys(question: &str) -> Vec<&str> {
    let is_part = |letter: char| is_word_letter(letter) || ".-".contains(letter);
    let is_key = |token: &&str| {
        let is_variable = token.contains('_') && !token.contains(char::is_lowercase);
        let is_dotted =
            token.contains('.') && token.starts_with(char::is_lowercase) && token.len() > 4;
        let is_alone = token.len() == question.len() && token.contains(['_', '-']);
        is_variable || is_dotted || is_alone
    };
    let tokens = question
        .split(|letter| !is_part(letter))
        .map(|token| token.trim_end_matches('.'));
    let mut keys: Vec<_> = tokens.filter(is_key).collect();
    let is_word = |text: &&str| text.len() > 2 && !text.contains(' ') && text.is_ascii();
    keys.extend(quoted(question).into_iter().filter(is_word));
    let mut seen = FxHashSet::default();
    keys.retain(|&key| seen.insert(key));
    keys.truncate(MAX_KEYS);
    keys
}
