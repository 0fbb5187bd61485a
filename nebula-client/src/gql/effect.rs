//! What a statement does, judged by its tokens.

use super::keywords::{READ_STARTS, SEPARATORS, WRITES};
use super::tokens::{Kind, Token, readings};
use super::words::{after_parameters, is_name, name_len, prologue_len, unknown_word};

/// The procedures that are known to change nothing.
const READ_ONLY_PROCEDURES: &[&str] = &[
    "show_graphs",
    "show_graph_types",
    "show_partitions",
    "describe_graph",
    "describe_graph_type",
    "describe_node_type",
    "describe_edge_type",
    "cursor_node_scan",
    "cursor_edge_scan",
    "cursor_edge_only_scan",
];

/// What running a statement would do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Effect {
    /// It only reads.
    Read,
    /// `SESSION SET` or `SESSION RESET`, which change only the session.
    Setting,
    /// It writes, or is not known not to.
    MayWrite {
        /// Why, as in "it contains DELETE".
        reason: String,
    },
}

/// Judges a statement. It is a [`Effect::Read`] only if every part of it is known to be one, and every
/// procedure that it calls is one of the server's own that list, describe or scan, or is in `also_read_only`.
///
/// Words in strings, comments and quoted names do not count, nor do the names of properties, labels and
/// types. Where the server might see a string or a comment end elsewhere, the statement must pass both ways.
///
/// ```
/// use nebula_client::gql::{Effect, classify};
///
/// assert_eq!(classify("MATCH (n {note: 'DELETE me'}) RETURN n.set", &[]), Effect::Read);
/// let reason = "it contains DELETE".into();
/// assert_eq!(classify("MATCH (n) DELETE n", &[]), Effect::MayWrite { reason });
/// ```
pub fn classify(statement: &str, also_read_only: &[String]) -> Effect {
    let mut effect = Effect::Read;
    for (number, mut tokens) in readings(statement).enumerate() {
        // The server would refuse the statement if it read it so, but what comes before still counts.
        if tokens.pop_if(|last| last.kind == Kind::Unclosed).is_some() && number == 0 {
            return Effect::MayWrite {
                reason: "it has a string or a comment that never ends".into(),
            };
        }
        match judge(statement, &tokens, also_read_only) {
            Ok(judged) if number == 0 => effect = judged,
            Ok(_) => {}
            Err(reason) if number > 0 && statement.contains("--") => {
                let reason =
                    format!("{reason}, unless `--` starts a comment there (`//` always does)");
                return Effect::MayWrite { reason };
            }
            Err(reason) => return Effect::MayWrite { reason },
        }
    }
    effect
}

fn is_setting(tokens: &[Token<'_>]) -> bool {
    matches!(tokens, [session, verb, ..] if session.is("SESSION") && verb.is_any(&["SET", "RESET"]))
}

fn starts_read_only_transaction(tokens: &[Token<'_>]) -> bool {
    const WORDS: [&str; 4] = ["START", "TRANSACTION", "READ", "ONLY"];
    let Some((words, rest)) = tokens.split_at_checked(WORDS.len()) else {
        return false;
    };
    words.iter().zip(WORDS).all(|(token, word)| token.is(word))
        && rest.iter().all(|token| token.is(";"))
}

fn judge(
    statement: &str,
    tokens: &[Token<'_>],
    also_read_only: &[String],
) -> Result<Effect, String> {
    if starts_read_only_transaction(tokens) {
        return Ok(Effect::Read);
    }
    let setting = is_setting(tokens);
    if !setting {
        check_start(after_prologue(tokens)?)?;
    }
    for (at, token) in tokens.iter().enumerate().skip(if setting { 2 } else { 0 }) {
        let previous = tokens[..at].last();
        let after = &tokens[at + 1..];
        let next_is = |texts: &[&str]| after.first().is_some_and(|next| next.is_any(texts));
        match token.kind {
            Kind::Symbol if token.is(";") && is_setting(after) => {
                return Err("a session setting must be sent alone".into());
            }
            Kind::Symbol if token.is(";") => check_start(after)?,
            // The server may end the number sooner than we do, as in `1DELETE`.
            Kind::Number if !is_number(token.text) => {
                return Err(format!("{} is not a number", shorten(token.text)));
            }
            // It ends a definition, and a body follows.
            Kind::Number if next_is(&["{"]) => check_start(after)?,
            Kind::Word if is_name(&tokens[..at], token, after) => {}
            // A set's literal or type, and `SHOW CREATE`.
            Kind::Word if token.is("SET") && next_is(&["{", "<"]) => {}
            Kind::Word
                if token.is("CREATE") && previous.is_some_and(|before| before.is("SHOW")) => {}
            Kind::Word if token.is_any(WRITES) => {
                return Err(format!("it contains {}", token.text.to_uppercase()));
            }
            Kind::Word if token.is("SESSION") && next_is(&["CLOSE"]) => {
                return Err("it closes the session".into());
            }
            Kind::Word if token.is("CALL") => check_call(after, also_read_only)?,
            // It can also be a variable, as in `next IS NULL`.
            Kind::Word
                if token.is("NEXT")
                    && next_is(&["YIELD", "AS", "IS", "IN", "AND", "OR", "WHERE"]) => {}
            Kind::Word if token.is_any(SEPARATORS) => match after {
                [quantifier, part @ ..] if quantifier.is_any(&["ALL", "DISTINCT"]) => {
                    check_start(part)?
                }
                [next, ..] if next.kind == Kind::Word || next.is_any(&["{", "("]) => {
                    check_start(after)?
                }
                _ => {}
            },
            _ => {}
        }
    }
    if let Some(word) = unknown_word(statement, &tokens[prologue_len(tokens)..]) {
        return Err(format!("{} is not part of a known read", shorten(word)));
    }
    Ok(if setting {
        Effect::Setting
    } else {
        Effect::Read
    })
}

fn is_number(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    match text.strip_prefix("0x") {
        Some(hex) => hex
            .chars()
            .all(|digit| digit.is_ascii_hexdigit() || digit == '_'),
        // Exponents, suffixes and the prefixes of other bases. They spell no keyword.
        None => text
            .chars()
            .all(|part| part.is_ascii_digit() || "._edfmlubo".contains(part)),
    }
}

/// Skips what can only open a whole statement.
fn after_prologue<'t, 'a>(tokens: &'t [Token<'a>]) -> Result<&'t [Token<'a>], String> {
    match &tokens[prologue_len(tokens)..] {
        rest @ [first, ..] if first.kind == Kind::Parameter => {
            after_parameters(rest).ok_or_else(|| "no known read follows its parameters".into())
        }
        rest => Ok(rest),
    }
}

/// Requires a known read after any `USE` and brackets. Nothing at all is harmless too.
fn check_start(mut tokens: &[Token<'_>]) -> Result<(), String> {
    // Bounded, because this runs at each NEXT.
    for _ in 0..64 {
        tokens = match tokens {
            [] => return Ok(()),
            [first, ..] if first.is_any(READ_STARTS) || first.is(";") => return Ok(()),
            // A comment, read as code. The server would refuse that.
            [first, second, ..] if first.is("-") && second.is("-") => return Ok(()),
            [first, rest @ ..] if first.is_any(&["{", "("]) => rest,
            [first, rest @ ..] if first.is("USE") => &rest[name_len(rest)..],
            [first, ..] if first.is_any(WRITES) => {
                return Err(format!("it contains {}", first.text.to_uppercase()));
            }
            [first, ..] => {
                return Err(format!(
                    "{} does not start a known read",
                    shorten(first.text)
                ));
            }
        };
    }
    Err("it nests too deeply".into())
}

fn check_call(tokens: &[Token<'_>], also_read_only: &[String]) -> Result<(), String> {
    // An inline subquery, perhaps after a list of variables. Its tokens are judged like all others.
    if tokens
        .first()
        .is_some_and(|first| first.is_any(&["{", "("]))
    {
        let body = tokens
            .iter()
            .take_while(|token| !token.is("CALL"))
            .position(|token| token.is("{"));
        return body.map_or_else(
            || Err("a CALL has no body".into()),
            |body| check_start(&tokens[body..]),
        );
    }
    let name: String = tokens[..name_len(tokens)]
        .iter()
        .map(|token| token.text.trim_matches('`'))
        .collect();
    let mut known = READ_ONLY_PROCEDURES
        .iter()
        .copied()
        .chain(also_read_only.iter().map(String::as_str));
    if known.any(|known| known.eq_ignore_ascii_case(&name)) {
        return Ok(());
    }
    Err(format!(
        "it calls {}, which is not listed as read-only",
        shorten(&name)
    ))
}

fn shorten(text: &str) -> String {
    format!("`{}`", &text[..text.floor_char_boundary(60)])
}
