//! Whether a word is a name, a keyword of a read, or neither.

use super::keywords::{CLOSING, JOINING, PROLOGUE, READ_STARTS, SEPARATORS};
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
            ends_in_mark(before) && !before[before.len() - 1].is(":")
                || last.is_any(CLOSING)
                || !leads_on(last)
        }
        Kind::Symbol => last.is_any(&[")", "]", "}"]),
        _ => true,
    }
}

/// Only a keyword can follow a complete value, so an unknown word there may start a statement of any kind.
pub(super) fn unknown_word<'a>(statement: &str, tokens: &[Token<'a>]) -> Option<&'a str> {
    // `SHOW`, `DESC` and `SESSION` go on with words that no list has, up to their first symbol.
    let (mut in_phrase, mut prose_end) = (false, 0);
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
            && !(leads_on(token) || token.is_any(CLOSING))
        {
            return Some(token.text);
        }
    }
    None
}

fn opens_part(before: &[Token<'_>]) -> bool {
    let mut recent = before.iter().rev().take(8);
    before
        .last()
        .is_none_or(|last| last.is_any(&[";", "{", "NEXT"]) || last.is_any(PROLOGUE))
        || recent
            .position(|token| token.is("USE"))
            .is_some_and(|len| name_len(&before[before.len() - len..]) == len)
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
