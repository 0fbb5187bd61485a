//! Takes out what only a preprocessor understands: conditionals, and macros that annotate declarations.

use crate::index::languages::tokens::{Blanked, Token, is_word, tokens};

const SPECIFIERS: &str = "static extern inline const constexpr volatile virtual explicit friend typedef mutable \
    noexcept override final throw template typename struct class union enum";
const PRIMITIVES: &str = "void char short int long float double signed unsigned bool auto decltype";
/// A longer declaration is data, and is left as it is.
const MAX_DECLARATION: usize = 400;

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub fn is_macro(word: &str) -> bool {
    word.len() > 2 && (word.starts_with("__") || word.bytes().all(|b| is_word(b) && !b.is_ascii_lowercase()))
}

pub fn prepare(source: &str) -> Option<String> {
    let mut text = Blanked::new(source);
    let is_whole = |last: &str| matches!(last, ";" | "{" | "}" | "," | ":");
    let (mut declaration, mut code_depth) = (Vec::new(), 0);
    for token in text.flatten_conditionals(tokens(source), is_whole) {
        match token.text {
            directive if directive.starts_with('#') => {
                // The grammar ends a macro at its first comment.
                let mut from = token.start + 1;
                for inner in tokens(&directive[1..]).into_iter().filter(|_| directive.contains("/*")) {
                    let start = token.start + 1 + inner.start;
                    if !source[from..start].contains('\n') {
                        text.blank(from, start);
                    }
                    from = start + inner.text.len();
                }
            }
            "{" if code_depth > 0 => code_depth += 1,
            "}" if code_depth > 0 => code_depth -= 1,
            _ if code_depth > 0 => {}
            ";" | "{" | "}" | "public" | "private" | "protected" | "namespace" => {
                declaration.truncate(MAX_DECLARATION);
                let has_members = strip(&mut text, &declaration, token.text);
                code_depth = i32::from(token.text == "{" && !has_members);
                // The bases of a class go on after `public`.
                let is_open = token.text == "namespace" || has_members && token.text.starts_with('p');
                declaration.clear();
                declaration.extend(is_open.then_some(Token { text: "namespace", ..token }));
            }
            ":" if declaration.is_empty() => {}
            _ => declaration.push(token),
        }
    }
    text.finish()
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
    let (mut units, mut depth, mut previous) = (Vec::<Unit<'_>>::new(), 0, "");
    for (index, &token) in declaration.iter().enumerate() {
        let next = declaration.get(index + 1).map_or("", |next| next.text);
        match (token.text, units.last_mut()) {
            ("(", Some(unit)) if depth == 0 && unit.word.text == previous => {
                (unit.open, depth) = (Some(token.start), 1)
            }
            ("(" | "<" | "[", _) => depth += 1,
            (")", Some(unit)) if depth == 1 && unit.open.is_some() && unit.end == unit.word.end() => {
                (unit.end, depth) = (token.end(), 0);
            }
            (")" | ">" | "]", _) => depth = 0.max(depth - 1),
            _ if depth > 0 => {}
            ("=" | ",", _) => break,
            (":", _) if next != ":" && previous != ":" => break,
            (word, _) if !word.bytes().all(is_word) || is_in(SPECIFIERS, word) => {}
            (word, last) => {
                let is_joined = previous == ":" || is_in(PRIMITIVES, word) && is_in(PRIMITIVES, previous);
                if is_joined && last.is_some() {
                    units.pop();
                }
                let is_macro = is_macro(word) && !is_joined;
                units.push(Unit { word: token, open: None, end: token.end(), is_macro });
                if word == "operator" {
                    units.last_mut().into_iter().for_each(|unit| unit.open = Some(token.end()));
                    break;
                }
            }
        }
        previous = token.text;
    }
    units
}

/// Blanks the annotations of a declaration that `ending` ends. Says whether it can have members.
fn strip(text: &mut Blanked, declaration: &[Token<'_>], ending: &str) -> bool {
    let has = |words: &str| declaration.iter().any(|token| is_in(words, token.text));
    if declaration.first().is_some_and(|first| first.text == "namespace") || has("\"C\"") && !has("(") {
        return true;
    }
    let units = units(declaration);
    let is_plain = |unit: &Unit<'_>| !unit.is_macro && !is_in(PRIMITIVES, unit.word.text);
    let function = units.iter().position(|unit| is_plain(unit) && unit.open.is_some());
    let has_members = ending != ";" && function.is_none() && has("class struct union") && !has("=");
    let is_stray = !matches!(ending, ";" | "{") && !has_members;
    let has_type = |at: usize| units[..at].iter().any(|unit| !unit.is_macro);
    let variable = || units.iter().rposition(is_plain).filter(|&at| has_members || has_type(at));
    let name = function.or_else(variable).unwrap_or(units.len().saturating_sub(1));
    if function.is_none() && units.iter().any(|unit| !unit.is_macro && unit.open.is_some()) {
        // A pointer to a function: its name is inside the brackets.
        units.iter().take_while(|unit| unit.is_macro).for_each(|unit| text.blank(unit.word.start, unit.end));
        return false;
    }
    // If only macros come before the name, one of them is the type.
    let is_linkage = |unit: &Unit<'_>| {
        ["API", "EXPORT", "CALL", "INLINE"].iter().any(|part| unit.word.text.contains(part))
    };
    let ty = (!has_members && !has_type(name))
        .then(|| units[..name].iter().rposition(|unit| !is_linkage(unit)).or(name.checked_sub(1)));
    let wraps =
        |at: usize| ty == Some(Some(at)) || at == name + 1 && matches!(units[at].word.text, "OF" | "__P");
    for (at, unit) in units.iter().enumerate().filter(|(at, unit)| unit.is_macro && (is_stray || *at != name))
    {
        match unit.open {
            Some(open) if wraps(at) && !is_stray => {
                text.blank(unit.word.start, open + 1);
                text.blank(unit.end - 1, unit.end);
            }
            None if wraps(at) && !is_stray => {}
            _ => text.blank(unit.word.start, unit.end),
        }
    }
    has_members
}
