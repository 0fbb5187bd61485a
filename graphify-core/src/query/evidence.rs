//! Reads what a question, which may be a whole issue, says about the code that it is after.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::glossary::{TRANSLATIONS, UNSPACED_FILLER, UNSPACED_QUESTION_WORDS};
use super::messages::Message;
use crate::text::files::language;
use crate::text::rank::{Form, Wanted};
use crate::text::terms::of_identifier;
use crate::words::{self, identifiers, is_filler, is_unspaced, is_word_letter, term};

// What a term's weight is multiplied by. These were fitted together with the weights of ranking.
/// The first of several lines has it.
const IN_TITLE: f32 = 1.5;
/// It is written as only code is.
const MARKED: f32 = 1.3;
/// It stands only in listings and tracebacks.
const ONLY_IN_CODE: f32 = 0.65;
/// It is a whole name, whose words count too.
const WHOLE_NAME: f32 = 0.6;
/// It is one letter, or a number in a description.
const SLIGHT: f32 = 0.5;
/// It says that something is wrong or has changed, and not what.
const REPORTING: f32 = 0.3;
/// It is two words of the question, written as one.
const JOINED: f32 = 0.4;
const COUNT_EXPONENT: f32 = 0.33;
/// A report comes to its point early.
const POSITION_EXPONENT: f32 = -0.14;

const REPORTING_WORDS: &str = "fix feat feature bug issue problem perf wrong incorrect correct proper unexpected \
    expected actual fail doesn don seems instead reproduce behavior behaviour improve support allow prevent avoid ensure";
/// Anywhere but at the start of a description, these may well name a function.
const OPENING_VERBS: &str =
    "add update use make remove change switch handle implement enable return";

/// Bytes up to which one line is a question, and not a report.
const MAX_SHORT: usize = 400;
const MAX_MESSAGES: usize = 3;
const MAX_KEYS: usize = 3;
const MAX_PLACES: usize = 200;

/// The evidence in a question.
pub struct Evidence<'q> {
    pub terms: Vec<Wanted>,
    /// For each term that was asked for, the word as it was written.
    pub spellings: FxHashMap<String, String>,
    /// The first line.
    pub title: &'q str,
    pub title_terms: FxHashSet<String>,
    /// The identifiers that are written as only code is, in their order and without repeats.
    pub names: Vec<&'q str>,
    /// Each `Owner.name`.
    pub members: FxHashSet<(&'q str, &'q str)>,
    /// The innermost frame of a traceback first.
    pub places: Vec<Place<'q>>,
    /// Texts that the program may have printed.
    pub messages: Vec<&'q str>,
    /// Keys of settings, environment variables, and single words in quotes.
    pub keys: Vec<&'q str>,
    /// Whether it is one short line.
    pub is_short: bool,
    pub form: Form,
}

/// What looks like the path of a file, with the line number and the names beside it, as in a frame of a traceback.
pub struct Place<'q> {
    pub path: String,
    pub line: Option<u32>,
    pub names: Vec<&'q str>,
}

/// How a question uses a term.
#[derive(Default)]
struct Usage {
    count: u32,
    /// How many words come before its first use.
    position: usize,
    is_in_title: bool,
    is_in_prose: bool,
    is_marked: bool,
    is_whole_name: bool,
}

/// An identifier of a question.
struct Token<'q> {
    text: &'q str,
    is_in_title: bool,
    is_in_prose: bool,
    is_marked: bool,
}

impl<'q> Evidence<'q> {
    pub fn of(question: &'q str) -> Self {
        let question = question.trim();
        let is_short = question.len() <= MAX_SHORT && !question.contains('\n');
        let form = match is_short {
            true if is_lookup(question) => Form::Lookup,
            true => Form::Title,
            false => Form::Report,
        };
        Self::in_form(question, form)
    }

    pub fn in_form(question: &'q str, form: Form) -> Self {
        let mut evidence = Self {
            terms: Vec::new(),
            spellings: FxHashMap::default(),
            title: question.lines().next().unwrap_or_default(),
            title_terms: FxHashSet::default(),
            names: Vec::new(),
            members: FxHashSet::default(),
            places: places(question),
            messages: messages(question, form != Form::Report),
            // In the description of a change, a key is only one more word.
            keys: if form == Form::Lookup {
                keys(question)
            } else {
                Vec::new()
            },
            is_short: form != Form::Report,
            form,
        };
        let mut topic = question.to_owned();
        if question.contains(is_unspaced) {
            for filler in UNSPACED_FILLER.split_whitespace() {
                topic = topic.replace(filler, " ");
            }
        }
        let mut words = tokens(&topic);
        let joined = joined_words(&words);
        words.retain(|word| !is_filler(word.text));
        let all = tokens(question);
        evidence.add_terms(if words.is_empty() { &all } else { &words });
        evidence.add_joined(joined);
        for (chinese, english) in TRANSLATIONS {
            for word in chinese.split(' ') {
                if evidence.title.contains(word) {
                    english
                        .split(' ')
                        .for_each(|english| evidence.translate(word, &term(english)));
                }
            }
        }
        evidence.add_names(question, &all);
        evidence
    }

    /// Lets an English term stand for each pair of letters in a Chinese word.
    pub fn translate(&mut self, word: &str, english: &str) {
        for wanted in &mut self.terms {
            if word.contains(&wanted.term) && wanted.forms().all(|(term, _)| term != english) {
                wanted.translations.push(english.into());
                self.title_terms.insert(english.into());
            }
        }
    }

    fn add_joined(&mut self, terms: Vec<String>) {
        for term in terms {
            if !self.spellings.contains_key(&term) && self.title_terms.insert(term.clone()) {
                self.terms.push(Wanted {
                    term,
                    translations: Vec::new(),
                    weight: JOINED,
                    is_asked: false,
                });
            }
        }
    }

    fn add_names(&mut self, question: &'q str, words: &[Token<'q>]) {
        let mut seen = FxHashSet::default();
        let names = words
            .iter()
            .filter(|word| word.is_marked || is_compound(word.text));
        self.names = names
            .map(|word| word.text)
            .filter(|&name| seen.insert(name))
            .collect();
        for [owner, name] in words.array_windows() {
            let end = offset(question, owner.text) + owner.text.len();
            if matches!(
                question.get(end..offset(question, name.text)),
                Some("." | "::" | "#" | "->")
            ) {
                self.members.insert((owner.text, name.text));
            }
        }
    }

    fn add_terms(&mut self, words: &[Token<'_>]) {
        let mut known = FxHashMap::default();
        let mut usages = BTreeMap::<String, Usage>::new();
        for (position, word) in words.iter().enumerate() {
            let terms = known
                .entry(word.text)
                .or_insert_with(|| terms_of(word.text));
            for (place, term) in terms.iter().enumerate() {
                let usage = usages.entry(term.clone()).or_insert_with(|| {
                    self.spellings.insert(term.clone(), word.text.into());
                    Usage {
                        position,
                        ..Usage::default()
                    }
                });
                let is_last = place + 1 == terms.len();
                usage.count += 1;
                usage.is_in_title |= word.is_in_title;
                usage.is_in_prose |= word.is_in_prose;
                usage.is_marked |= word.is_marked && is_last;
                usage.is_whole_name |= is_last && place > 0;
            }
        }
        let is_description = self.form != Form::Lookup;
        for (term, usage) in usages {
            let is_number = term.bytes().all(|byte| byte.is_ascii_digit());
            let factors = [
                (usage.is_in_title && self.form == Form::Report, IN_TITLE),
                (usage.is_marked, MARKED),
                (!usage.is_in_prose, ONLY_IN_CODE),
                (usage.is_whole_name && is_description, WHOLE_NAME),
                (is_description && is_reporting(&term, &usage), REPORTING),
                (term.len() == 1 || is_number && is_description, SLIGHT),
            ];
            let factors = factors.iter().filter(|(applies, _)| *applies);
            let mut weight: f32 = factors.map(|(_, factor)| factor).product();
            weight *= (usage.count as f32).powf(COUNT_EXPONENT);
            weight *= (1.0 + usage.position as f32 / 7.0).powf(POSITION_EXPONENT);
            if usage.is_in_title {
                self.title_terms.insert(term.clone());
            }
            self.terms.push(Wanted {
                term,
                translations: Vec::new(),
                weight,
                is_asked: true,
            });
        }
    }
}

fn is_reporting(term: &str, usage: &Usage) -> bool {
    static TERMS: LazyLock<[FxHashSet<String>; 2]> = LazyLock::new(|| {
        [REPORTING_WORDS, OPENING_VERBS].map(|words| words.split(' ').map(words::term).collect())
    });
    let [anywhere, opening] = &*TERMS;
    anywhere.contains(term) || usage.position <= 1 && usage.count == 1 && opening.contains(term)
}

/// Where `part`, which is a slice of `text`, starts in it.
fn offset(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

fn tokens(question: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut is_fenced = false;
    for (number, line) in question.lines().enumerate() {
        let trimmed = line.trim_ascii();
        is_fenced ^= trimmed.starts_with("```");
        let is_listing = is_fenced
            || line.starts_with("    ")
            || line.starts_with('\t')
            || trimmed.ends_with([';', '{', '}'])
            || [">>>", "In [", "File \"", "at "]
                .iter()
                .any(|start| trimmed.starts_with(start));
        identifiers(line, |text| {
            let start = offset(line, text);
            tokens.push(Token {
                text,
                is_in_title: number == 0,
                is_in_prose: number == 0 || !is_listing,
                is_marked: line[..start].ends_with(['.', '`'])
                    || line[start + text.len()..].starts_with('('),
            });
        });
    }
    tokens
}

fn terms_of(identifier: &str) -> Vec<String> {
    // The plural of a number, as in `404s`, is no name.
    let number = identifier
        .strip_suffix('s')
        .filter(|number| number.parse::<u32>().is_ok());
    of_identifier(number.unwrap_or(identifier))
}

/// Code writes "shut down" and "file name" as one word.
fn joined_words(words: &[Token<'_>]) -> Vec<String> {
    let is_part =
        |word: &Token<'_>| word.is_in_title && word.text.is_ascii() && !is_filler(word.text);
    let pairs = words
        .array_windows()
        .filter(|[a, b]| is_part(a) && is_part(b));
    pairs
        .map(|[a, b]| term(&[a.text, b.text].concat()))
        .collect()
}

/// Whether an identifier has an underscore or an inner capital.
pub fn is_compound(identifier: &str) -> bool {
    let has_inner_capital = identifier.chars().skip(1).any(char::is_uppercase);
    identifier.contains('_') || has_inner_capital && identifier.contains(char::is_lowercase)
}

pub fn is_question(text: &str) -> bool {
    let first = text.split(' ').next().unwrap_or_default().to_lowercase();
    let is_english = matches!(
        &*first,
        "where" | "where's" | "what" | "which" | "who" | "how" | "find" | "show"
    );
    is_english
        || UNSPACED_QUESTION_WORDS
            .iter()
            .any(|word| text.contains(word))
}

fn is_lookup(question: &str) -> bool {
    is_question(question) || question.contains(is_unspaced) || question.split(' ').count() <= 3
}

fn places(question: &str) -> Vec<Place<'_>> {
    let mut places = Vec::new();
    for line in question.lines() {
        let is_part = |letter: char| is_word_letter(letter) || "/\\.-@".contains(letter);
        let mut tokens = line
            .split(|letter| !is_part(letter))
            .map(|token| token.trim_end_matches('.'));
        let Some(path) = tokens.find(|token| token.contains('.') && language(token).is_some())
        else {
            continue;
        };
        let mut names = Vec::new();
        identifiers(line, |identifier| names.push(identifier));
        let after = &line[offset(line, path) + path.len()..];
        let number = [":", "#L", "\", line ", " line "]
            .iter()
            .find_map(|mark| after.strip_prefix(mark));
        let digits =
            number.and_then(|number| number.split(|letter: char| !letter.is_ascii_digit()).next());
        places.push(Place {
            path: path.replace('\\', "/"),
            line: digits.and_then(|digits| digits.parse().ok()),
            names,
        });
    }
    // Python prints the innermost frame last, and most others print it first.
    if places.iter().any(|place| place.path.ends_with(".py")) {
        places.reverse();
    }
    places.truncate(MAX_PLACES);
    places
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
        let is_type = |(label, _): &(&str, &str)| {
            is_compound(label) && !label.contains(' ') && label.contains('.')
        };
        let text = text.or_else(|| line.trim().split_once(": ").filter(is_type));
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
    let is_part = |letter: char| is_word_letter(letter) || ".-:".contains(letter);
    let is_key = |token: &&str| {
        let is_variable = token.contains('_') && !token.contains(char::is_lowercase);
        let is_dotted =
            token.contains('.') && token.starts_with(char::is_lowercase) && token.len() > 4;
        // .NET writes `Mail:Port`, where C++ has two colons and a place has a number.
        let is_sectioned = token.contains(':')
            && token
                .split(':')
                .all(|part| part.starts_with(char::is_uppercase));
        let is_alone = token.len() == question.len() && token.contains(['_', '-']);
        is_variable || is_dotted && !token.contains(':') || is_sectioned || is_alone
    };
    let tokens = question
        .split(|letter| !is_part(letter))
        .map(|token| token.trim_end_matches(['.', ':']));
    let mut keys: Vec<_> = tokens.filter(is_key).collect();
    let is_word = |text: &&str| text.len() > 2 && !text.contains(' ') && text.is_ascii();
    // In a pasted message, a word in quotes is a value.
    let words = quoted(question).into_iter().filter(is_word);
    keys.extend(words.filter(|word| is_question(question) || word.len() + 2 == question.len()));
    let mut seen = FxHashSet::default();
    keys.retain(|&key| seen.insert(key));
    keys.truncate(MAX_KEYS);
    keys
}
