//! Expands the macros of a file that define functions, so that those are nodes.
//!
//! ```text
//! #define GETTER(name) int get_##name(void) { return read(#name); }
//! GETTER(width)       becomes       GETTER(width); int get_width(void) { return read(""); }
//! ```
//!
//! The expansion stands on the last line of the invocation, so every line keeps its number.

use rustc_hash::FxHashMap;

use super::words::is_in;
use crate::index::languages::tokens::{Token, is_word, tokens};

/// How many times a macro may lead to another.
const MAX_NESTING: usize = 4;
/// A longer list of arguments is data.
const MAX_ARGUMENT_TOKENS: usize = 200;
/// The expansions of a file may add this many bytes, and as many as it has.
const ALLOWANCE: usize = 1 << 16;
const STATEMENTS: &str = "if else for while switch do return catch case";

struct Macro<'s> {
    parameters: Vec<&'s str>,
    body: Vec<Token<'s>>,
}

struct Expander<'s> {
    macros: FxHashMap<&'s str, Macro<'s>>,
    /// How many more bytes may be written.
    room: usize,
}

/// `None` if no such macro is invoked. `all` are the tokens of `source`.
pub fn expand<'s>(source: &'s str, all: &[Token<'s>]) -> Option<String> {
    let mut expander = Expander {
        macros: FxHashMap::default(),
        room: ALLOWANCE + source.len(),
    };
    let mut expanded = String::new();
    let mut copied = 0;
    for (index, token) in all.iter().enumerate() {
        if token.directive() == Some("define") {
            expander.define(token.text);
        } else if !expander.macros.is_empty()
            && token.start >= copied
            && let Some((code, length)) = expander.invocation(&all[index..], 0)
        {
            let end = all[index + length - 1].end();
            expanded.extend([&source[copied..end], "; ", &code]);
            copied = end;
        }
    }
    (copied > 0).then(|| expanded + &source[copied..])
}

impl<'s> Expander<'s> {
    /// Keeps a macro if it defines a function, by itself or through another that does.
    fn define(&mut self, directive: &'s str) {
        if self.macros.is_empty() && !directive.contains('{') {
            return;
        }
        let mut words = tokens(&directive[1..]);
        words.retain(|word| word.text != "\\");
        let [_, name, open, rest @ ..] = &words[..] else {
            return;
        };
        self.macros.remove(name.text);
        let Some(close) = rest.iter().position(|word| word.text == ")") else {
            return;
        };
        let body = &rest[close + 1..];
        let parameters = rest[..close].iter().map(|word| word.text);
        let parameters: Vec<_> = parameters.filter(|&word| word != ",").collect();
        let is_plain = (open.text, open.start) == ("(", name.end())
            && !parameters.contains(&".")
            && parameters.len() <= MAX_ARGUMENT_TOKENS
            // To the lexer, `#error` is a directive even where `error` is a parameter.
            && body.iter().all(|word| word.directive().is_none());
        let first = body.first().map_or("", |word| word.text);
        if is_plain && (defines_function(body) || self.macros.contains_key(first)) {
            let body = body.to_vec();
            self.macros.insert(name.text, Macro { parameters, body });
        }
    }

    /// What the invocation at the start of `rest` expands to, and how many tokens it has.
    fn invocation(&mut self, rest: &[Token<'_>], nesting: usize) -> Option<(String, usize)> {
        let invoked = self.macros.get(rest[0].text)?;
        let (arguments, length) = arguments(&rest[1..])?;
        if nesting == MAX_NESTING || arguments.len() != invoked.parameters.len().max(1) {
            return None;
        }
        let Some(code) = invoked.substitute(&arguments, self.room) else {
            self.macros.clear();
            return None;
        };
        self.room -= code.len();

        let inner = tokens(&code);
        let mut expanded = String::new();
        let mut copied = 0;
        for (index, token) in inner.iter().enumerate() {
            if token.start >= copied
                && let Some((more, length)) = self.invocation(&inner[index..], nesting + 1)
            {
                expanded.extend([&code[copied..token.start], &more]);
                copied = inner[index + length - 1].end();
            }
        }
        Some((expanded + &code[copied..], 1 + length))
    }
}

impl Macro<'_> {
    /// The body with these arguments, on one line. `None` if that is longer than `room`.
    fn substitute(&self, arguments: &[&[Token<'_>]], room: usize) -> Option<String> {
        let mut code = String::new();
        let mut end = 0;
        // One `#` quotes what follows, and two paste it on.
        let mut hashes = 0;
        for word in &self.body {
            if word.text == "#" {
                hashes += 1;
                continue;
            }
            if hashes != 2 && word.start > end {
                code.push(' ');
            }
            match self.parameters.iter().position(|&own| own == word.text) {
                _ if hashes == 1 => code.push_str("\"\""),
                Some(position) => write(&mut code, arguments[position]),
                None => write(&mut code, &[*word]),
            }
            if code.len() > room {
                return None;
            }
            end = word.end();
            hashes = 0;
        }
        Some(code)
    }
}

fn write(code: &mut String, words: &[Token<'_>]) {
    let mut end = usize::MAX;
    for word in words {
        if word.start > end {
            code.push(' ');
        }
        code.extend(word.text.split('\n'));
        end = word.end();
    }
}

/// The arguments in the parentheses that `rest` starts with, and how many tokens those span.
fn arguments<'t, 's>(rest: &'t [Token<'s>]) -> Option<(Vec<&'t [Token<'s>]>, usize)> {
    rest.first().filter(|open| open.text == "(")?;
    let mut found = Vec::new();
    let mut start = 1;
    let mut depth = 0;
    for (index, word) in rest.iter().enumerate().take(MAX_ARGUMENT_TOKENS) {
        if depth == 1 && matches!(word.text, "," | ")") {
            found.push(&rest[start..index]);
            start = index + 1;
        }
        depth += i32::from(word.text == "(") - i32::from(word.text == ")");
        if depth == 0 {
            return Some((found, index + 1));
        }
    }
    None
}

/// Whether the first block of `body` with parentheses before it is a function's, and no statement's.
fn defines_function(body: &[Token<'_>]) -> bool {
    let mut declarations = body.split_inclusive(|word| word.text == ";");
    let is_brace = |word: &Token<'_>| word.text == "{";
    let header = declarations.find_map(|words| {
        let brace = words.iter().position(is_brace)?;
        Some(&words[..brace]).filter(|header| header.iter().any(|word| word.text == "("))
    });
    let Some(header) = header else { return false };
    let is_name = |word: &&Token<'_>| word.text.bytes().all(is_word);
    let before_parameters = header.iter().take_while(|word| word.text != "(");
    let is_code = |word: &Token<'_>| is_in(STATEMENTS, word.text) || word.text == "=";
    let starts_as_code = body
        .first()
        .is_some_and(|first| !is_name(&first) || is_code(first));
    before_parameters.filter(is_name).count() >= 2 && !header.iter().any(is_code) && !starts_as_code
}
