//! Takes out what only a preprocessor understands, declaration by declaration.

use super::annotations::{macro_length, strip, strip_prefix, unwrap_header};
use super::expansion::expand;
use super::words::{is_in, is_macro, is_plain_name, starts_as_macro};
use crate::index::languages::tokens::{Blanked, Token, tokens};

/// What follows a macro that is a word of a statement, such as one for `try`.
const STATEMENTS: &str = "{ return if for while switch";
/// A longer declaration is data, and is left as it is.
const MAX_DECLARATION: usize = 400;

pub fn prepare(source: &str) -> Option<String> {
    let all = tokens(source);
    match expand(source, &all) {
        Some(expanded) => without_annotations(&expanded, tokens(&expanded)),
        None => without_annotations(source, all),
    }
}

fn without_annotations(source: &str, all: Vec<Token<'_>>) -> Option<String> {
    let mut text = Blanked::new(source);
    let is_whole = |last: &str| matches!(last, ";" | "{" | "}" | "," | ":");
    let all = text.flatten_conditionals(all, is_whole);
    let mut declaration = Vec::<Token<'_>>::new();
    let mut code_depth = 0;
    // The names of the classes and namespaces around the declaration, and of the one that it may open.
    let mut owners = Vec::new();
    let mut opening = "";
    for (index, &token) in all.iter().enumerate() {
        let [previous, next] =
            [index.wrapping_sub(1), index + 1].map(|at| all.get(at).map_or("", |own| own.text));
        match token.text {
            directive if directive.starts_with('#') => mend_directive(&mut text, token),
            // An annotation of a pointer, as in `char* RESTRICT out`.
            word if previous == "*"
                && is_macro(word)
                && is_variable_name(next)
                && all
                    .get(index + 2)
                    .is_some_and(|after| is_in(", ) = ;", after.text)) =>
            {
                text.blank(token.start, token.end());
            }
            "{" if code_depth > 0 => code_depth += 1,
            "}" if code_depth > 0 => code_depth -= 1,
            word if code_depth > 0 => {
                let is_invoked = || {
                    starts_as_macro(next) && all.get(index + 2).is_some_and(|own| own.text == "(")
                };
                if matches!(previous, ";" | "{" | "}")
                    && (is_macro(word) && is_in(STATEMENTS, next)
                        || matches!(word, "const" | "static") && is_invoked())
                {
                    text.blank(token.start, token.end());
                }
                if word == "<" {
                    strip_number_argument(&mut text, &all[index..]);
                } else if is_macro(word) && matches!(previous, ";" | "{" | "}" | ")") {
                    end_statement(&mut text, source, &all[index..]);
                }
            }
            ";" | "{" | "}" | "public" | "private" | "protected" | "namespace" => {
                declaration.truncate(MAX_DECLARATION);
                let rest = unwrap_header(&mut text, &declaration);
                let rest = strip_prefix(&mut text, rest);
                let opened = strip(
                    &mut text,
                    rest,
                    token.text,
                    owners.last().copied().unwrap_or_default(),
                );
                opening = opened.filter(|name| !name.is_empty()).unwrap_or(opening);
                code_depth = i32::from(token.text == "{" && opened.is_none());
                match token.text {
                    "{" if opened.is_some() => owners.push(std::mem::take(&mut opening)),
                    "}" => {
                        owners.pop();
                    }
                    _ => {}
                }
                // The bases of a class go on after `public`.
                let is_open =
                    token.text == "namespace" || opened.is_some() && token.text.starts_with('p');
                declaration.clear();
                if is_open {
                    declaration.push(Token {
                        text: "namespace",
                        ..token
                    });
                }
            }
            ":" if declaration.is_empty() && next != ":" && previous != ":" => {}
            ":" if is_label(&declaration, next) => {
                // In Qt's `public slots:` the colon is that of `public`.
                let follows_access = matches!(
                    all[index.saturating_sub(2)].text,
                    "public" | "private" | "protected"
                );
                for word in declaration.drain(..) {
                    text.blank(word.start, word.end());
                }
                text.blank(
                    token.start,
                    if follows_access {
                        token.start
                    } else {
                        token.end()
                    },
                );
            }
            _ => declaration.push(token),
        }
    }
    strip(
        &mut text,
        &declaration[..declaration.len().min(MAX_DECLARATION)],
        "}",
        "",
    );
    text.finish()
}

/// Whether `word` can be the name of a variable, where an operator could also stand.
fn is_variable_name(word: &str) -> bool {
    is_plain_name(word) && !is_in("and or in", word)
}

/// The grammar reads `a.f<1>(x)` as two comparisons.
fn strip_number_argument(text: &mut Blanked, rest: &[Token<'_>]) {
    if let [open, number, close, arguments, ..] = rest
        && number
            .text
            .starts_with(|first: char| first.is_ascii_digit())
        && (close.text, arguments.text) == (">", "(")
        && arguments.start == open.end() + number.text.len() + 1
    {
        text.blank(open.start, close.end());
    }
}

/// Gives a macro that is a whole statement its semicolon, in the indentation of the next line.
fn end_statement(text: &mut Blanked, source: &str, rest: &[Token<'_>]) {
    let rest = &rest[..rest.len().min(MAX_DECLARATION)];
    if let Some(length @ 2..) = macro_length(rest)
        && let Some(next) = rest.get(length)
        && next.text.starts_with(char::is_alphabetic)
        && next.text != "else"
        && let gap = &source[rest[length - 1].end()..next.start]
        && gap.contains('\n')
        && gap.ends_with([' ', '\t'])
    {
        text.put(next.start - 1, b';');
    }
}

/// The grammar ends a macro at its first comment, and does not end it at an empty line after a backslash.
fn mend_directive(text: &mut Blanked, directive: Token<'_>) {
    if let Some(continued) = directive.text.trim_end().strip_suffix('\\') {
        text.blank(directive.start + continued.len(), directive.end());
    }
    let body = &directive.text[1..];
    let mut from = 0;
    if !body.contains("/*") {
        return;
    }
    for inner in tokens(body) {
        let start = directive.start + 1 + from;
        let gap = &body[from..inner.start];
        text.blank(start, start + gap.len());
        // Each line of a comment must be continued once the comment is gone.
        for (end, _) in gap.match_indices('\n') {
            if end > 0 && !gap[..end].ends_with('\n') {
                text.put(start + end - 1, b'\\');
            }
        }
        from = inner.end();
    }
}

/// Whether `words`, which a colon and `next` follow, stand for an access specifier.
fn is_label(words: &[Token<'_>], next: &str) -> bool {
    let is_bit_field = next.starts_with(|letter: char| letter.is_ascii_digit());
    let is_access = |word: &Token<'_>| matches!(word.text, "signals" | "slots");
    next != ":"
        && !is_bit_field
        && match words {
            [only] => is_macro(only.text) || is_access(only),
            [first, last] => is_macro(first.text) && is_access(last),
            _ => false,
        }
}
