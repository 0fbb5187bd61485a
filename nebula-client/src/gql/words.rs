//! Whether a word is a name, a keyword of a read, or neither.

use super::keywords::{CLOSING, JOINING, PROLOGUE, READ_STARTS, SAMPLING_METHODS, SEPARATORS};
use super::tokens::{Kind, Token};

/// Whether the next word is the name of a property, a label, a type or a temporary graph.
fn ends_in_mark(before: &[Token<'_>]) -> bool {
    before
        .last()
        .is_some_and(|last| last.is_any(&[".", ":", "@", "#"]))
}

/// Whether the tokens around `word` leave it no way to be a keyword.
pub(super) fn is_name(before: &[Token<'_>], word: &Token<'_>, after: &[Token<'_>]) -> bool {
    let is_plain = |token: &Token<'_>| matches!(token.kind, Kind::Word | Kind::Quoted);
    let in_pattern = before
        .last()
        .is_some_and(|last| last.is_any(&["(", "[", ":", "@", "|", "&", "!"]));
    let is_item = match before {
        [.., clause, by] if by.is("BY") => clause.is_any(&["ORDER", "GROUP"]),
        [earlier @ .., last] => last.is_any(&["RETURN", "AS", ","]) && !ends_in_mark(earlier),
        [] => false,
    };
    match after {
        // `n.set`, `:Drop`, `@Create`, `#import`. A call could be the value in `{a: CALL p()}`.
        _ if ends_in_mark(before) && (!word.is("CALL") || before[before.len() - 1].is(".")) => true,
        // No clause goes on like this: `{delete: 1}`, `(c:Call)`, `commit.id`.
        [next, ..] if next.is_any(&[":", ",", ")", "]"]) => true,
        [point, name, rest @ ..] if point.is(".") && is_plain(name) => !rest
            .first()
            .is_some_and(|next| next.is_any(&["(", ".", "/"])),
        // `(commit@Commit)`, `[:CALL|USE]`, `(c:Call {id: 1})`.
        [next, ..] if in_pattern && next.is_any(&["@", "|", "&", "WHERE", "IS"]) => true,
        [brace, key, colon, ..] if in_pattern && brace.is("{") => is_plain(key) && colon.is(":"),
        // `RETURN commit`, `AS update ORDER BY update`.
        [next, ..] => is_item && next.is_any(&[";", "}", "AS", "ORDER", "LIMIT", "ASC", "DESC"]),
        [] => is_item,
    }
}

fn leads_on(word: &Token<'_>) -> bool {
    [READ_STARTS, PROLOGUE, SEPARATORS, JOINING]
        .iter()
        .any(|words| word.is_any(words))
}

/// Whether these tokens end in a complete value or name.
pub(super) fn ends_value(tokens: &[Token<'_>]) -> bool {
    let Some((last, before)) = tokens.split_last() else {
        return false;
    };
    match last.kind {
        Kind::Word => {
            // After a colon it could also start a field's value, as in `{a: NOT b}`.
            let is_marked_name = ends_in_mark(before) && !before[before.len() - 1].is(":");
            is_marked_name || last.is_any(CLOSING) || !leads_on(last)
        }
        Kind::Symbol => last.is_any(&[")", "]", "}"]),
        _ => true,
    }
}

/// Only a keyword can follow a complete value, so an unknown word there may start a statement of any kind.
pub(super) fn unknown_word<'a>(statement: &str, tokens: &[Token<'a>]) -> Option<&'a str> {
    // `SHOW`, `DESC` and `SESSION` go on with words that no list has, up to their first symbol.
    let mut in_phrase = false;
    let mut prose_end = 0;
    for (at, token) in tokens.iter().enumerate() {
        let before = &tokens[..at];
        // Where a likely comment is read as code, its words are not expected to be keywords.
        if token.start >= prose_end
            && let Some(rest) = statement[token.start..].strip_prefix("--")
            && rest.starts_with(|first: char| first.is_alphabetic() || " \t-".contains(first))
        {
            prose_end = token.start + 2 + rest.find(['\n', '\r']).unwrap_or(rest.len());
        }
        if token.kind != Kind::Word {
            in_phrase &= token.kind == Kind::Quoted || token.is_any(&["/", "#", "."]);
        } else if token.is_any(&["SHOW", "DESC", "DESCRIBE", "SESSION"]) && opens_part(before) {
            in_phrase = true;
        } else if token.is_any(SEPARATORS) || token.is("RETURN") {
            in_phrase = false;
        } else if !in_phrase
            && token.start >= prose_end
            && ends_value(before)
            && !is_read_keyword(before, token)
        {
            return Some(token.text);
        }
    }
    None
}

fn is_read_keyword(before: &[Token<'_>], word: &Token<'_>) -> bool {
    let follows_sample = matches!(before, [.., sample, _side] if sample.is("SAMPLE"));
    leads_on(word) || word.is_any(CLOSING) || follows_sample && word.is_any(SAMPLING_METHODS)
}

fn opens_part(before: &[Token<'_>]) -> bool {
    let Some(last) = before.last() else {
        return true;
    };
    if last.is_any(&[";", "{", "NEXT"]) || last.is_any(PROLOGUE) {
        return true;
    }
    // After `USE` and the name of a graph.
    let since_use = before
        .iter()
        .rev()
        .take(8)
        .position(|token| token.is("USE"));
    since_use.is_some_and(|len| name_len(&before[before.len() - len..]) == len)
}

/// The number of tokens in a name such as `g`, `#g`, `/schema/g` or `algo.rank`.
pub(super) fn name_len(tokens: &[Token<'_>]) -> usize {
    let is_joint = |token: &Token<'_>| token.is_any(&["/", ".", "#"]);
    let mut len = 0;
    while let Some(token) = tokens.get(len) {
        len += 1;
        if !is_joint(token) && !tokens.get(len).is_some_and(|next| next.is_any(&["/", "."])) {
            break;
        }
    }
    len
}

/// The number of tokens in what can only open a whole statement, such as `EXPLAIN FORMAT = "verbose" PARAMETERS`.
pub(super) fn prologue_len(tokens: &[Token<'_>]) -> usize {
    let mut len = 0;
    loop {
        len += match &tokens[len..] {
            [word, ..] if word.is_any(PROLOGUE) => 1,
            [format, equals, name, ..]
                if len > 0
                    && format.is("FORMAT")
                    && equals.is("=")
                    && name.kind == Kind::Quoted =>
            {
                3
            }
            _ => return len,
        };
    }
}

/// Skips `$a = 1, $b = [2]`: the statement starts at the first word that follows a complete value.
pub(super) fn after_parameters<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let mut depth = 0usize;
    for (at, token) in tokens.iter().enumerate() {
        if token.is_any(&["(", "[", "{"]) {
            depth += 1;
        } else if token.is_any(&[")", "]", "}"]) {
            depth = depth.saturating_sub(1);
        }
        // After a word, a bracket belongs to the value, as in `date("...")` and `SET{1}`.
        let takes_bracket = token.kind == Kind::Word && !token.is_any(&["TRUE", "FALSE", "NULL"]);
        let next = tokens.get(at + 1)?;
        if depth == 0
            && ends_value(&tokens[..=at])
            && (next.kind == Kind::Word || !takes_bracket && next.is_any(&["{", "("]))
        {
            return Some(&tokens[at + 1..]);
        }
    }
    None
}
