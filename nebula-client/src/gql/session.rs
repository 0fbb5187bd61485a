//! What a statement does to its session.

use super::tokens::{Kind, Token, tokenize};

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

/// The name that a word or a quoted token stands for.
fn unquoted(token: &Token<'_>) -> String {
    if token.kind != Kind::Quoted {
        return token.text.into();
    }
    let (quote, mut name) = (char::from(token.text.as_bytes()[0]), String::new());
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
