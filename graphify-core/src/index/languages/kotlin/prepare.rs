//! Rewrites valid source that the grammar would misread, keeping its lines.

use crate::index::languages::tokens::{Blanked, Token, is_word, tokens};

/// A supertype that says nothing, but keeps the grammar from reading an annotated class as a call.
pub const FILLER: &str = ":Any";
/// Between a class's name and its `constructor` are no more tokens than this.
const MAX_MODIFIER_TOKENS: usize = 12;

pub fn prepare(source: &str) -> Option<String> {
    let source = &join_constructors(source);
    let all = tokens(source);
    let mut text = Blanked::new(source);
    let mut insertions = Vec::new();
    // For each open brace, whether it is the body of a class that starts on its line.
    let mut braces = Vec::new();
    let mut header = Header::Outside;
    let mut parentheses = 0_usize;
    for (index, pair) in all.windows(2).enumerate() {
        let [before, token] = [pair[0], pair[1]];
        let is_same_line = !source[before.end()..token.start].contains('\n');
        let is_reference = index > 0 && all[index - 1].text == ":" && before.text == "class";
        if matches!(before.text, "class" | "interface" | "object") && !is_reference {
            header = Header::FirstLine;
            parentheses = 0;
        }
        if !is_same_line && header == Header::FirstLine {
            header = Header::LaterLine;
        }
        let in_supertypes = header != Header::Outside && parentheses == 0;
        match token.text {
            "(" => parentheses += 1,
            ")" => parentheses = parentheses.saturating_sub(1),
            "fun" | "val" | "var" if in_supertypes => header = Header::Outside,
            "{" => {
                if is_bare_annotated_class(&all[..=index]) {
                    insertions.push((before.end(), FILLER));
                }
                braces.push(header == Header::FirstLine);
                if parentheses == 0 {
                    header = Header::Outside;
                }
            }
            // Without a semicolon after the last member, the grammar loses the rest of the file.
            "}" if braces.pop() == Some(true)
                && is_same_line
                && !matches!(before.text, "{" | ";") =>
            {
                insertions.push((token.start, ";"));
            }
            // The grammar takes the body in `List<E> by items { .. }` for a lambda given to `items`.
            "by" if in_supertypes && let Some(end) = delegate_end(&all[index + 2..]) => {
                text.blank(token.start, end);
            }
            // `f<T>(x)` is read as two comparisons, where `f<T?>(x)` cannot be.
            "<" if !in_supertypes && let Some(end) = sole_type_argument(&all, index + 1) => {
                insertions.push((end, "?"));
            }
            _ => {}
        }
    }
    let text = text.finish()?;
    let mut mended = String::with_capacity(text.len() + insertions.len());
    let mut copied = 0;
    for (offset, insertion) in insertions {
        mended.extend([&text[copied..offset], insertion]);
        copied = offset;
    }
    Some(mended + &text[copied..])
}

/// Moves the line breaks before a primary constructor, on which the grammar fails, to after its `(`.
fn join_constructors(source: &str) -> String {
    let all = tokens(source);
    let mut joined = String::with_capacity(source.len());
    let mut copied = 0;
    for (index, _) in all
        .iter()
        .enumerate()
        .filter(|(_, token)| token.text == "class")
    {
        let [name, rest @ ..] = &all[index + 1..] else {
            break;
        };
        let is_modifier = |token: &&Token<'_>| token.text == "@" || token.text.bytes().all(is_word);
        let length = rest
            .iter()
            .take(MAX_MODIFIER_TOKENS)
            .take_while(is_modifier)
            .count();
        if let Some([keyword, open]) = rest.get(length.saturating_sub(1)..=length)
            && (keyword.text, open.text) == ("constructor", "(")
            && name.end() >= copied
            && let header = &source[name.end()..open.end()]
            && !header.contains('/')
        {
            joined.extend([&source[copied..name.end()], &header.replace('\n', " ")]);
            joined.extend(header.matches('\n'));
            copied = open.end();
        }
    }
    joined + &source[copied..]
}

/// Whether `before` ends in an annotation, any modifiers, `class` and a name.
fn is_bare_annotated_class(before: &[Token<'_>]) -> bool {
    let [modifiers @ .., keyword, _] = before else {
        return false;
    };
    let mut earlier = modifiers.iter().rev().take(MAX_MODIFIER_TOKENS);
    keyword.text == "class"
        && earlier
            .find(|token| !token.text.bytes().all(is_word))
            .is_some_and(|sign| matches!(sign.text, "@" | ")"))
}

/// Where the source is, in relation to the header of a class.
#[derive(Clone, Copy, PartialEq)]
enum Header {
    Outside,
    FirstLine,
    LaterLine,
}

/// How many tokens a name such as `a.b.C` takes at the start of `tokens`.
fn name_length(tokens: &[Token<'_>]) -> usize {
    let is_part = |(position, token): &(usize, &Token<'_>)| match position % 2 {
        0 => token.text.bytes().all(is_word),
        _ => token.text == ".",
    };
    tokens.iter().enumerate().take_while(is_part).count()
}

/// Where a delegate ends that is a plain name and has the class's body right after it.
fn delegate_end(after_by: &[Token<'_>]) -> Option<usize> {
    match after_by.get(name_length(after_by).checked_sub(1)?..)? {
        [last, next, ..] if next.text == "{" => Some(last.end()),
        _ => None,
    }
}

/// Where the type ends, if the `<` at `open` starts the one plain type argument of a call.
fn sole_type_argument(all: &[Token<'_>], open: usize) -> Option<usize> {
    let after = &all[open + 1..];
    let [last, close, bracket, next, ..] = after.get(name_length(after).checked_sub(1)?..)? else {
        return None;
    };
    let has_arguments = bracket.text == "{" || bracket.text == "(" && next.text != ")";
    let is_attached = all[open - 1].end() == all[open].start;
    if close.text != ">"
        || !has_arguments
        || !is_attached
        || !last.text.starts_with(char::is_uppercase)
    {
        return None;
    }
    // A type in a declaration is part of a signature, which must stay as it is written.
    let mut start = open - 1;
    while start >= 2 && all[start - 1].text == "." {
        start -= 2;
    }
    let is_type = match all[..start] {
        [.., first, last] if last.text == ":" => first.text != "?",
        [.., last] => matches!(last.text, "is" | "as" | "fun"),
        [] => false,
    };
    if is_type { None } else { Some(last.end()) }
}

pub fn repair(source: &str) -> Option<String> {
    let quoted = quote_dynamic(source);
    without_constructor_visibility(quoted.as_deref().unwrap_or(source)).or(quoted)
}

/// The grammar takes `dynamic` for a keyword even where it names a variable.
fn quote_dynamic(source: &str) -> Option<String> {
    let mut quoted = String::new();
    let mut copied = 0;
    for pair in tokens(source).windows(2) {
        let is_type = pair[0].text == ":" && !source[..pair[0].start].ends_with('?');
        if pair[1].text == "dynamic" && !is_type {
            quoted.extend([&source[copied..pair[1].start], "`dynamic`"]);
            copied = pair[1].end();
        }
    }
    (copied > 0).then(|| quoted + &source[copied..])
}

/// The grammar fails on a primary constructor's visibility if that starts a line after an annotation.
fn without_constructor_visibility(source: &str) -> Option<String> {
    let mut text = None;
    for pair in tokens(source).windows(2) {
        if matches!(
            pair[0].text,
            "public" | "internal" | "protected" | "private"
        ) && pair[1].text == "constructor"
        {
            text.get_or_insert_with(|| Blanked::new(source))
                .blank(pair[0].start, pair[0].end());
        }
    }
    text?.finish()
}
