//! The read-only guard, against a second lexer that shares no code with it.
//!
//! A write put in place of an input's zero byte is refused if any dialect would run it. What follows a leading zero
//! byte is, as a literal, one token in every dialect, and changes nothing about the statement around it. An input
//! with no zero byte is split as a script.

#![no_main]

use nebula_client::gql::{
    Effect, classify, quote_name, quote_string, split_statements, with_parameters,
};
use nebula_client::{Record, Value};

const STARTS: [&str; 3] = [
    "",
    "MATCH (n) WHERE n.a = f(1 ",
    "SESSION SET VALUE $a = f(1 ",
];

/// Each starts with a bracket, so that nothing before it can make its first word a name.
const WRITES: [&str; 8] = [
    ") DELETE n ",
    ")detach delete n ",
    ")SET n.a = 1 ",
    "]\tINSERT(@T{id: 1}) ",
    "} DROP GRAPH g ",
    ") CALL kill_session(1) ",
    ") NEXT STOP JOB 1 ",
    "); BALANCE DATA ",
];

/// One way in which a server could find strings and comments.
#[derive(Debug)]
struct Dialect {
    dashes_are_code: bool,
    raw_after_at: bool,
    raw_backquotes: bool,
    only_line_feeds: bool,
    nested_comments: bool,
    hash_comments: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Place {
    Code,
    LineComment,
    Comment { depth: usize },
    Quoted { quote: char, raw: bool },
}

fn dialects() -> impl Iterator<Item = Dialect> {
    (0..64u8).map(|bits| Dialect {
        dashes_are_code: bits & 1 != 0,
        raw_after_at: bits & 2 != 0,
        raw_backquotes: bits & 4 != 0,
        only_line_feeds: bits & 8 != 0,
        nested_comments: bits & 16 != 0,
        hash_comments: bits & 32 != 0,
    })
}

impl Dialect {
    /// Where the end of `text` is, and how many of its characters are code.
    fn read(&self, text: &str) -> (Place, usize) {
        let (mut place, mut code, mut in_statement) = (Place::Code, 0, false);
        let mut characters = text.char_indices();
        while let Some((at, character)) = characters.next() {
            let rest = &text[at + character.len_utf8()..];
            let next = rest.chars().next();
            let is_prose = || {
                next == Some('-')
                    && rest[1..].starts_with(' ')
                    && rest[1..]
                        .trim_start_matches(' ')
                        .starts_with(char::is_alphabetic)
            };
            let takes_next;
            (place, takes_next) = match (place, character, next) {
                (Place::Code, '/', Some('/')) => (Place::LineComment, true),
                (Place::Code, '/', Some('*')) => (Place::Comment { depth: 1 }, true),
                (Place::Code, '-', Some('-'))
                    if !self.dashes_are_code || !in_statement || is_prose() =>
                {
                    (Place::LineComment, true)
                }
                (Place::Code, '#', _)
                    if self.hash_comments
                        && !next.is_some_and(|next| next.is_alphanumeric() || next == '_') =>
                {
                    (Place::LineComment, false)
                }
                (Place::Code, quote @ ('"' | '\'' | '`'), _) => {
                    in_statement = true;
                    let raw = self.raw_after_at && text[..at].ends_with('@')
                        || self.raw_backquotes && quote == '`';
                    (Place::Quoted { quote, raw }, false)
                }
                (Place::Code, ..) => {
                    if !character.is_whitespace() && character != '\u{FEFF}' {
                        in_statement = character != ';';
                    }
                    code += 1;
                    (place, false)
                }
                (Place::LineComment, '\n', _) => (Place::Code, false),
                (Place::LineComment, '\r', _) if !self.only_line_feeds => (Place::Code, false),
                (Place::Comment { depth: 1 }, '*', Some('/')) => (Place::Code, true),
                (Place::Comment { depth }, '*', Some('/')) => {
                    (Place::Comment { depth: depth - 1 }, true)
                }
                (Place::Comment { depth }, '/', Some('*')) if self.nested_comments => {
                    (Place::Comment { depth: depth + 1 }, true)
                }
                (Place::Quoted { raw: false, .. }, '\\', _) => (place, true),
                (Place::Quoted { quote, .. }, ..) if character == quote && next == Some(quote) => {
                    (place, true)
                }
                (Place::Quoted { quote, .. }, ..) if character == quote => (Place::Code, false),
                _ => (place, false),
            };
            if takes_next {
                characters.next();
            }
        }
        (place, code)
    }
}

fn check_write_is_refused(before: &str, after: &str) {
    let choice: usize = before.bytes().chain(after.bytes()).map(usize::from).sum();
    let before = format!("{}{before}", STARTS[choice % STARTS.len()]);
    if let Some(dialect) = dialects().find(|dialect| dialect.read(&before).0 == Place::Code) {
        let statement = format!("{before}{}{after}", WRITES[choice % WRITES.len()]);
        assert!(
            matches!(classify(&statement, &[]), Effect::MayWrite { .. }),
            "{statement:?} in {dialect:?}"
        );
    }
}

fn unquote(quoted: &str) -> String {
    let (mut characters, mut text) = (quoted[1..quoted.len() - 1].chars(), String::new());
    while let Some(character) = characters.next() {
        text.push(match character {
            '`' if quoted.starts_with('`') => characters.next().unwrap(),
            '\\' => match characters.next().unwrap() {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'u' => {
                    let digits: String = characters.by_ref().take(4).collect();
                    char::from_u32(u32::from_str_radix(&digits, 16).unwrap()).unwrap()
                }
                itself => itself,
            },
            _ => character,
        });
    }
    text
}

fn check_literals_stay_text(text: &str) {
    let (string, name) = (quote_string(text), quote_name(text));
    assert_eq!([unquote(&string), unquote(&name)], [text; 2]);
    for quoted in [&string, &name] {
        // The first has no quirk, and the last has all.
        assert!(
            dialects()
                .step_by(63)
                .all(|dialect| dialect.read(quoted) == (Place::Code, 0)),
            "{quoted:?}"
        );
    }
    let value = Value::from(vec![Record::from_iter([(
        text,
        Value::Decimal(text.into()),
    )])]);
    let read = format!("USE {name} MATCH (n@{name}) WHERE n.{name} = {string} RETURN $a, $b");
    let read = with_parameters(&read, [("a", text.into()), ("b", value)]).unwrap();
    assert_eq!(
        (classify(&read, &[]), split_statements(&read)),
        (Effect::Read, vec![&*read])
    );
}

/// A tool call judges the piece that it sends, and sends it with its parameters.
fn check_script(script: &str) {
    for statement in split_statements(script) {
        assert_eq!(split_statements(statement), [statement]);
        let bound = with_parameters(statement, [("a", script.into())]).unwrap();
        assert_eq!(split_statements(&bound).len(), 1, "{bound:?}");
    }
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    // One check for each input makes the fuzzer several times faster.
    match input.split_once('\0') {
        Some((before, after)) if !before.is_empty() => check_write_is_refused(before, after),
        Some((_, text)) => check_literals_stay_text(text),
        None => check_script(input),
    }
});
