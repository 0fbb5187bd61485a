//! What a statement does to its session.

use super::tokens::{Kind, Token, tokenize};
use super::words::name_len;

/// What a successful statement did to its session.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum SessionChange {
    /// The working graph is now this one, or none.
    Graph(Option<String>),
    /// Names now resolve elsewhere. `SESSION RESET` also clears the graph.
    Schema {
        clears_graph: bool,
    },
    InTransaction(bool),
    Closed,
}

pub(crate) fn session_change(statement: &str) -> Option<SessionChange> {
    let tokens = tokenize(statement).take_while(|token| !token.is(";"));
    let tokens: Vec<_> = tokens
        .filter(|token| !token.is_any(&["PROPERTY", "ALL"]))
        .take(32)
        .collect();
    Some(match &tokens[..] {
        [start, transaction, ..] if start.is("START") && transaction.is("TRANSACTION") => {
            SessionChange::InTransaction(true)
        }
        [end, ..] if end.is_any(&["COMMIT", "ROLLBACK"]) => SessionChange::InTransaction(false),
        [session, verb, rest @ ..] if session.is("SESSION") => match rest {
            _ if verb.is("CLOSE") => SessionChange::Closed,
            [] => SessionChange::Schema { clears_graph: true },
            [what, ..] if what.is("CHARACTERISTICS") => {
                SessionChange::Schema { clears_graph: true }
            }
            [what, ..] if what.is("SCHEMA") => SessionChange::Schema {
                clears_graph: false,
            },
            [what] if what.is("GRAPH") => SessionChange::Graph(None),
            // With `=`, it defines a graph parameter.
            [what, name @ ..] if what.is("GRAPH") && !name.iter().any(|token| token.is("=")) => {
                let last_part = name
                    .rsplit(|token| token.is("/"))
                    .next()
                    .unwrap_or_default();
                SessionChange::Graph(Some(last_part.iter().map(unquoted).collect()))
            }
            _ => return None,
        },
        _ => return None,
    })
}

/// Whether the statement, however it ends, may leave something in its session that a later user would notice.
pub(crate) fn may_leave_state(statement: &str) -> bool {
    const WORDS: [&str; 4] = ["SESSION", "TRANSACTION", "TEMP", "TEMPORARY"];
    let mut is_name = false;
    for token in tokenize(statement) {
        if !is_name && token.kind == Kind::Word && token.is_any(&WORDS) {
            return true;
        }
        is_name = token.is_any(&[".", ":", "@"]);
    }
    false
}

/// Whether it is `COMMIT` or `ROLLBACK`, and nothing else.
#[cfg(feature = "policy")]
pub(crate) fn only_ends_transaction(statement: &str) -> bool {
    let word = statement.trim().trim_end_matches(';').trim_end();
    word.eq_ignore_ascii_case("COMMIT") || word.eq_ignore_ascii_case("ROLLBACK")
}

/// If the statement creates a graph or a graph type, a read that succeeds once that is ready to use.
pub(crate) fn readiness_probe(statement: &str) -> Option<String> {
    let tokens: Vec<_> = tokenize(statement).take(32).collect();
    if !tokens.first()?.is("CREATE") {
        return None;
    }
    let modifiers = ["CREATE", "OR", "REPLACE", "PROPERTY"];
    let mut rest = skip(&tokens, &modifiers);
    if !rest.first()?.is("GRAPH") {
        return None;
    }
    let is_type = rest.get(1)?.is("TYPE");
    rest = skip(&rest[1 + usize::from(is_type)..], &["IF", "NOT", "EXISTS"]);
    let name: String = rest[..name_len(rest)]
        .iter()
        .map(|token| token.text)
        .collect();
    if is_type {
        Some(format!("DESC GRAPH TYPE {name}"))
    } else {
        Some(format!("USE {name} MATCH (n) RETURN 1 LIMIT 1"))
    }
}

fn skip<'t, 'a>(tokens: &'t [Token<'a>], words: &[&str]) -> &'t [Token<'a>] {
    &tokens[tokens
        .iter()
        .take_while(|token| token.is_any(words))
        .count()..]
}

/// The name that a word or a quoted token stands for.
fn unquoted(token: &Token<'_>) -> String {
    if token.kind != Kind::Quoted {
        return token.text.into();
    }
    let quote = char::from(token.text.as_bytes()[0]);
    let mut name = String::new();
    let mut characters = token.text[1..token.text.len() - 1].chars();
    while let Some(character) = characters.next() {
        let is_escape = character == '\\' || character == quote;
        name.extend(if is_escape {
            characters.next()
        } else {
            Some(character)
        });
    }
    name
}

/// A part of a session's state that one setting replaces whole.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    Graph,
    TimeZone,
    Parameter(String),
}

/// The slot that a setting fills, if its outcome depends on no slot.
pub(crate) fn constant_slot(setting: &str) -> Option<Slot> {
    let tokens: Vec<_> = tokenize(setting)
        .filter(|token| !token.is_any(&["PROPERTY", ";"]))
        .collect();
    let is_literal = |token: &Token<'_>| match token.kind {
        Kind::Word => token.is_any(&["TRUE", "FALSE", "NULL"]),
        kind => kind != Kind::Parameter,
    };
    let is_in_name = |token: &Token<'_>| {
        token.kind != Kind::Parameter
            && !token.is_any(&["=", "CURRENT_GRAPH", "CURRENT_PROPERTY_GRAPH"])
    };
    match tokens.get(2..)? {
        [graph, name @ ..] if graph.is("GRAPH") && name.iter().all(is_in_name) => Some(Slot::Graph),
        [_, zone, value @ ..] if zone.is("ZONE") && value.iter().all(is_literal) => {
            Some(Slot::TimeZone)
        }
        [word, name, value @ ..] if word.is("VALUE") && value.iter().all(is_literal) => {
            Some(Slot::Parameter(name.text.into()))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_graph_or_type_has_a_probe() {
        let graph = readiness_probe("// New.\ncreate graph if not exists /s/`my g` TYPED t");
        assert_eq!(graph.unwrap(), "USE /s/`my g` MATCH (n) RETURN 1 LIMIT 1");
        assert_eq!(
            readiness_probe("CREATE GRAPH TYPE t AS {}").unwrap(),
            "DESC GRAPH TYPE t"
        );
        assert_eq!(readiness_probe("CREATE USER graph"), None);
    }

    #[test]
    fn session_changes_are_recognized() {
        let graph = |name: &str| Some(SessionChange::Graph(Some(name.into())));
        assert_eq!(session_change("session set graph movie;"), graph("movie"));
        assert_eq!(
            session_change("/* x */ SESSION SET PROPERTY GRAPH /s/`my ``g`"),
            graph("my `g")
        );
        assert_eq!(session_change("SESSION SET GRAPH #tmp"), graph("#tmp"));
        assert_eq!(
            session_change("SESSION RESET GRAPH"),
            Some(SessionChange::Graph(None))
        );
        assert_eq!(
            session_change("SESSION RESET"),
            Some(SessionChange::Schema { clears_graph: true })
        );
        assert_eq!(session_change("SESSION RESET ALL PARAMETERS"), None);
        assert_eq!(session_change("USE movie RETURN 1"), None);
    }
}
