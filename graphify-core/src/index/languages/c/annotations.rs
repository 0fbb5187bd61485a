//! Tells the macros that annotate one declaration from its type and its name, and blanks them.

use super::words::{is_in, is_macro, means_static, starts_as_macro};
use crate::index::languages::tokens::{Blanked, Token, is_word};

const SPECIFIERS: &str = "static extern inline const constexpr volatile virtual explicit friend typedef mutable \
    noexcept override final throw template typename struct class union enum";
const PRIMITIVES: &str = "void char short int long float double signed unsigned bool auto decltype";
/// Words that start a declaration, so that a macro before one is not its type.
const LEADERS: &str =
    "template class struct union enum typedef using explicit friend static_assert ~";

/// How many tokens a macro and its arguments take at the start of `tokens`.
pub fn macro_length(tokens: &[Token<'_>]) -> Option<usize> {
    tokens.first().filter(|first| is_macro(first.text))?;
    let mut depth = 0;
    let mut ends = tokens.iter().skip(1).map(|token| {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        depth == 0
    });
    if tokens.get(1).is_some_and(|next| next.text == "(") {
        Some(ends.position(|ends| ends)? + 2)
    } else {
        Some(1)
    }
}

/// Blanks a macro that is wrapped around a whole function header, as in `EXPORT(void start(int a))`.
pub fn unwrap_header<'d, 's>(text: &mut Blanked, declaration: &'d [Token<'s>]) -> &'d [Token<'s>] {
    let [name, open, inner @ .., close] = declaration else {
        return declaration;
    };
    let is_wrapped = macro_length(declaration) == Some(declaration.len());
    let Some(parameters) = inner.iter().position(|token| token.text == "(") else {
        return declaration;
    };
    // A result type and a name come before the parameters, which a list of arguments does not have.
    let is_in_type =
        |token: &Token<'_>| token.text.bytes().all(is_word) || is_in("* &", token.text);
    let head = &inner[..parameters];
    let word_count = head
        .iter()
        .filter(|token| !is_in("* &", token.text))
        .count();
    let ends_with_parameters = inner.last().is_some_and(|last| last.text == ")");
    if !is_wrapped || word_count < 2 || !head.iter().all(is_in_type) || !ends_with_parameters {
        return declaration;
    }
    text.blank(name.start, open.end());
    text.blank(close.start, close.end());
    inner
}

/// Blanks the macros before a keyword and in `template <..>`, and returns what follows those.
pub fn strip_prefix<'d, 's>(
    text: &mut Blanked,
    mut declaration: &'d [Token<'s>],
) -> &'d [Token<'s>] {
    loop {
        let mut start = 0;
        while let Some(length) = macro_length(&declaration[start..]) {
            start += length;
        }
        let Some(leader) = declaration
            .get(start)
            .filter(|word| is_in(LEADERS, word.text))
        else {
            return declaration;
        };
        for token in declaration[..start].iter() {
            text.blank(token.start, token.end());
        }
        declaration = &declaration[start..];
        if leader.text != "template" || declaration.get(1).is_none_or(|next| next.text != "<") {
            return declaration;
        }
        let mut angles = 0;
        let mut parentheses = 0;
        let end = (1..declaration.len()).find(|&at| {
            match declaration[at].text {
                "(" => parentheses += 1,
                ")" => parentheses -= 1,
                _ if parentheses > 0 => {}
                "<" => angles += 1,
                ">" => angles -= 1,
                "," if angles == 1
                    && let Some(length @ 2..) = macro_length(&declaration[at + 1..]) =>
                {
                    text.blank(declaration[at].start, declaration[at + length].end());
                }
                _ => {}
            }
            angles == 0
        });
        let Some(end) = end else { return declaration };
        declaration = &declaration[end + 1..];
    }
}

/// A name in a declaration, with the brackets that follow it.
struct Unit<'s> {
    word: Token<'s>,
    open: Option<usize>,
    end: usize,
    is_macro: bool,
}

/// The names before any value or list of bases. Qualified names and runs of primitives count as one.
fn units<'s>(declaration: &[Token<'s>]) -> Vec<Unit<'s>> {
    let mut units = Vec::<Unit<'_>>::new();
    let mut depth = 0;
    let mut previous = "";
    let mut rest = declaration.iter().enumerate();
    while let Some((index, &token)) = rest.next() {
        let next = declaration.get(index + 1).map_or("", |next| next.text);
        match (token.text, units.last_mut()) {
            ("(", Some(unit)) if depth == 0 && unit.word.text == previous => {
                unit.open = Some(token.start);
                depth = 1;
            }
            ("(" | "<" | "[", _) => depth += 1,
            (")", Some(unit))
                if depth == 1 && unit.open.is_some() && unit.end == unit.word.end() =>
            {
                unit.end = token.end();
                depth = 0;
            }
            // A trailing result type.
            ("-", _) if depth == 0 && next == ">" => break,
            (")" | ">" | "]", _) => depth = 0.max(depth - 1),
            _ if depth > 0 => {}
            ("=" | ",", _) => break,
            (":", _) if next != ":" && previous != ":" => break,
            (word, _) if !word.bytes().all(is_word) || is_in(SPECIFIERS, word) => {}
            (word, last) => {
                let is_joined =
                    previous == ":" || is_in(PRIMITIVES, word) && is_in(PRIMITIVES, previous);
                if is_joined && last.is_some() {
                    units.pop();
                }
                // A class may be named in capitals, as in `DFA::~DFA`.
                let is_qualifier = next == ":" && declaration[index + 1].start == token.end();
                let is_macro = is_macro(word) && !is_joined && !is_qualifier && previous != "~";
                units.push(Unit {
                    word: token,
                    open: None,
                    end: token.end(),
                    is_macro,
                });
                if word == "operator" {
                    // Its sign is no bracket, and its parameters come next.
                    rest.next();
                    let open = rest
                        .find(|(_, later)| later.text == "(")
                        .map_or(token.end(), |(_, open)| open.start);
                    if let Some(unit) = units.last_mut() {
                        unit.open = Some(open);
                    }
                    depth = 1;
                }
            }
        }
        previous = token.text;
    }
    units
}

/// Blanks the annotations of a declaration in `owner` that `ending` ends. Returns its name if it can have members.
pub fn strip<'s>(
    text: &mut Blanked,
    declaration: &[Token<'s>],
    ending: &str,
    owner: &str,
) -> Option<&'s str> {
    let has = |words: &str| declaration.iter().any(|token| is_in(words, token.text));
    if declaration
        .first()
        .is_some_and(|first| first.text == "namespace")
        || has("\"C\"") && !has("(")
    {
        return Some("");
    }
    let units = units(declaration);
    if let [call] = &units[..]
        && ending == ";"
        && call.word.text != owner
        && declaration
            .last()
            .is_some_and(|last| last.end() == call.end)
        && strip_invocation(text, declaration, call).is_some()
    {
        return None;
    }
    // In `int PRIVATE(length)(char *text)`, the macro is the name, and only those before the type can go.
    if let Some(name) = units
        .iter()
        .position(|unit| is_wrapped_name(declaration, unit))
    {
        let has_type = units[..name].iter().any(|unit| !unit.is_macro);
        let annotations = &units[..name.saturating_sub(usize::from(!has_type))];
        for unit in annotations.iter().filter(|unit| unit.is_macro) {
            text.blank(unit.word.start, unit.end);
        }
        return None;
    }
    let is_plain = |unit: &Unit<'_>| !unit.is_macro && !is_in(PRIMITIVES, unit.word.text);
    let function = units
        .iter()
        .position(|unit| is_plain(unit) && unit.open.is_some());
    let has_members =
        ending != ";" && function.is_none() && has("class struct union") && !has("= enum");
    let is_stray = !matches!(ending, ";" | "{") && !has_members;
    let has_type = |at: usize| units[..at].iter().any(|unit| !unit.is_macro);
    let variable = || {
        units
            .iter()
            .rposition(is_plain)
            .filter(|&at| has_members || has_type(at))
    };
    let name = function
        .or_else(variable)
        .unwrap_or(units.len().saturating_sub(1));
    if function.is_none()
        && units
            .iter()
            .any(|unit| !unit.is_macro && unit.open.is_some())
    {
        // A pointer to a function: its name is inside the brackets.
        for unit in units.iter().take_while(|unit| unit.is_macro) {
            text.blank(unit.word.start, unit.end);
        }
        return None;
    }
    // If only macros come before the name, one of them is the type.
    let is_linkage = |unit: &Unit<'_>| {
        ["API", "EXPORT", "CALL", "INLINE"]
            .iter()
            .any(|part| unit.word.text.contains(part))
    };
    let needs_type = !has_members
        && !units
            .get(name)
            .is_some_and(|name| has_no_result(declaration, name, owner));
    let mut ty = None;
    if needs_type && !has_type(name) {
        let before = &units[..name];
        ty = before
            .iter()
            .rposition(|unit| !is_linkage(unit))
            .or(name.checked_sub(1));
    }
    let has_comma = |from, to| {
        declaration
            .iter()
            .any(|token| token.text == "," && (from..to).contains(&token.start))
    };
    let wraps =
        |at: usize| ty == Some(at) || at == name + 1 && matches!(units[at].word.text, "OF" | "__P");
    for (at, unit) in units
        .iter()
        .enumerate()
        .filter(|(at, unit)| unit.is_macro && (is_stray || *at != name))
    {
        match unit.open {
            // What has several arguments computes a type, and its name can stand for that.
            Some(open) if ty == Some(at) && !is_stray && has_comma(open, unit.end) => {
                text.blank(open, unit.end)
            }
            Some(open) if wraps(at) && !is_stray => {
                text.blank(unit.word.start, open + 1);
                text.blank(unit.end - 1, unit.end);
            }
            None if wraps(at) && !is_stray => {}
            // Linkage decides which files see the definition.
            None if at < name && !is_stray && means_static(unit.word.text) => {
                text.replace(unit.word, "static");
            }
            _ => text.blank(unit.word.start, unit.end),
        }
    }
    has_members.then(|| units.get(name).map_or("", |name| name.word.text))
}

/// Whether `unit` is a macro with one word in it, and parameters come next.
fn is_wrapped_name(declaration: &[Token<'_>], unit: &Unit<'_>) -> bool {
    let start = declaration.partition_point(|token| token.start < unit.word.start);
    let [_, open, _, close, next, after, ..] = declaration[start..] else {
        return false;
    };
    // In `API(int) (*hook)(void)` it is the result of a pointer.
    unit.is_macro
        && [open.text, close.text, next.text] == ["(", ")", "("]
        && after.text != "*"
        && next.start == close.end()
}

/// Leaves of a macro that is a whole declaration only what reads as a call with names for arguments.
fn strip_invocation(text: &mut Blanked, declaration: &[Token<'_>], call: &Unit<'_>) -> Option<()> {
    let open = call
        .open
        .filter(|&open| open < call.end - 1 && starts_as_macro(call.word.text))?;
    text.blank(declaration.first()?.start, call.word.start);
    let mut arguments = declaration
        .iter()
        .filter(|token| token.start > open && token.end() < call.end);
    let is_name =
        |word: &str| word.starts_with(|letter: char| letter.is_alphabetic() || letter == '_');
    if !arguments
        .all(|token| token.text == "," || is_name(token.text) && !is_in(PRIMITIVES, token.text))
    {
        text.blank(open + 1, call.end - 1);
    }
    Some(())
}

/// Whether `name` is that of a constructor, a destructor or a conversion.
fn has_no_result(declaration: &[Token<'_>], name: &Unit<'_>, owner: &str) -> bool {
    let (before, from) =
        declaration.split_at(declaration.partition_point(|token| token.start < name.word.start));
    match name.word.text {
        "operator" => from
            .get(1)
            .is_some_and(|next| next.text.bytes().all(is_word) && !is_in("new delete", next.text)),
        word => {
            name.open.is_some()
                && (word == owner || before.iter().any(|earlier| earlier.text == word))
        }
    }
}
