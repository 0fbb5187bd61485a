//! What a statement does, judged by its tokens.

use super::tokens::{Kind, Reading, Token, tokenize};

/// The procedures that are known to change nothing.
pub const READ_ONLY_PROCEDURES: &[&str] = &["show_graphs", "cursor_node_scan", "cursor_edge_scan"];

/// The words that a reading statement can start with.
const READ_STARTS: &[&str] = &[
    "MATCH", "OPTIONAL", "RETURN", "FOR", "LET", "FILTER", "ORDER", "OFFSET", "SKIP", "LIMIT", "SELECT",
    "FINISH", "CALL", "SHOW", "DESC", "DESCRIBE", "VALUE", "TABLE", "BINDING",
];

/// Words that change something wherever they stand as keywords.
const WRITES: &[&str] = &[
    "INSERT", "SET", "REMOVE", "DELETE", "DETACH", "NODETACH", "UPDATE", "UPSERT", "MERGE", "CREATE",
    "ALTER", "DROP", "TRUNCATE", "RENAME", "GRANT", "REVOKE", "KILL", "SUBMIT", "IMPORT", "EXPORT", "COMMIT",
    "ROLLBACK",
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
/// procedure that it calls is in [`READ_ONLY_PROCEDURES`] or in `also_read_only`.
///
/// Words in strings, comments and quoted names do not count, nor do the names of properties, labels and
/// types. Where the server might see a string or a comment end elsewhere, the statement must pass both ways.
pub fn classify(statement: &str, also_read_only: &[String]) -> Effect {
    let mut effect = Effect::Read;
    for (number, reading) in Reading::all(statement).enumerate() {
        let mut tokens: Vec<_> = tokenize(statement, reading).collect();
        // The server would refuse the statement if it read it so, but what comes before still counts.
        if tokens.pop_if(|last| last.kind == Kind::Unclosed).is_some() && number == 0 {
            return Effect::MayWrite { reason: "it has a string or a comment that never ends".into() };
        }
        match judge(&tokens, also_read_only) {
            Ok(judged) if number == 0 => effect = judged,
            Ok(_) => {}
            Err(reason) => return Effect::MayWrite { reason },
        }
    }
    effect
}

fn is_setting(tokens: &[Token<'_>]) -> bool {
    matches!(tokens, [session, verb, ..] if session.is("SESSION") && verb.is_any(&["SET", "RESET"]))
}

fn judge(tokens: &[Token<'_>], also_read_only: &[String]) -> Result<Effect, String> {
    let setting = is_setting(tokens);
    if !setting {
        check_start(after_prologue(tokens))?;
    }
    for (at, token) in tokens.iter().enumerate().skip(if setting { 2 } else { 0 }) {
        let (previous, after) = (at.checked_sub(1).map(|before| &tokens[before]), &tokens[at + 1..]);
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
            // A name: `n.set`, `:Drop`, `@Create`, `#import`, `{delete: 1}`.
            Kind::Word
                if previous.is_some_and(|before| before.is_any(&[".", ":", "@", "#"]))
                    && !token.is("CALL") => {}
            Kind::Word if next_is(&[":"]) => {}
            // A set's literal or type, and `SHOW CREATE`.
            Kind::Word if token.is("SET") && next_is(&["{", "<"]) => {}
            Kind::Word if token.is("CREATE") && previous.is_some_and(|before| before.is("SHOW")) => {}
            // No clause ends at its keyword, so this is a variable or an alias.
            Kind::Word if token.is_any(WRITES) && next_is(&[",", ")", "]"]) => {}
            Kind::Word if token.is_any(WRITES) => {
                return Err(format!("it contains {}", token.text.to_uppercase()));
            }
            Kind::Word if token.is("SESSION") && next_is(&["CLOSE"]) => {
                return Err("it closes the session".into());
            }
            Kind::Word if token.is("CALL") && !previous.is_some_and(|before| before.is(".")) => {
                check_call(after, also_read_only)?
            }
            // It can also be a variable, as in `next IS NULL`.
            Kind::Word if token.is("NEXT") && next_is(&["YIELD", "AS", "IS", "IN", "AND", "OR", "WHERE"]) => {
            }
            Kind::Word if token.is("NEXT") && after.first().is_some_and(|next| next.kind == Kind::Word) => {
                check_start(after)?
            }
            _ => {}
        }
    }
    Ok(if setting { Effect::Setting } else { Effect::Read })
}

fn is_number(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    match text.strip_prefix("0x") {
        Some(hex) => hex.chars().all(|digit| digit.is_ascii_hexdigit() || digit == '_'),
        // Exponents, suffixes and the prefixes of other bases. They spell no keyword.
        None => text.chars().all(|part| part.is_ascii_digit() || "._edfmlubo".contains(part)),
    }
}

/// Skips what can only open a whole statement.
fn after_prologue<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let skipped = tokens
        .iter()
        .take_while(|token| token.is_any(&["EXPLAIN", "PROFILE", "VERBOSE", "PARAMETERS"]))
        .count();
    match &tokens[skipped..] {
        rest @ [first, ..] if first.kind == Kind::Parameter => after_parameters(rest),
        rest => rest,
    }
}

/// Requires a known read after any `USE` and brackets. Nothing at all is harmless too.
fn check_start(mut tokens: &[Token<'_>]) -> Result<(), String> {
    // Bounded, because this runs at each NEXT.
    for _ in 0..64 {
        tokens = match tokens {
            [] => return Ok(()),
            [first, ..] if first.is_any(READ_STARTS) || first.is(";") => return Ok(()),
            [first, rest @ ..] if first.is_any(&["{", "("]) => rest,
            [first, rest @ ..] if first.is("USE") => &rest[name_len(rest)..],
            [first, ..] if first.is_any(WRITES) => {
                return Err(format!("it contains {}", first.text.to_uppercase()));
            }
            [first, ..] => return Err(format!("{} does not start a known read", shorten(first.text))),
        };
    }
    Err("it nests too deeply".into())
}

/// Skips `$a = 1, $b = [2]`: the statement starts at the first word that follows a complete value.
fn after_parameters<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let mut depth = 0usize;
    for (at, token) in tokens.iter().enumerate() {
        if token.is_any(&["(", "[", "{"]) {
            depth += 1;
        } else if token.is_any(&[")", "]", "}"]) {
            depth = depth.saturating_sub(1);
        }
        let ends_value = matches!(token.kind, Kind::Number | Kind::Quoted | Kind::Parameter)
            || token.is_any(&[")", "]", "}", "TRUE", "FALSE", "NULL"]);
        if depth == 0
            && ends_value
            && tokens.get(at + 1).is_some_and(|next| next.kind == Kind::Word || next.is("{"))
        {
            return &tokens[at + 1..];
        }
    }
    &[]
}

/// The number of tokens in a name such as `g`, `#g`, `/schema/g` or `algo.rank`.
fn name_len(tokens: &[Token<'_>]) -> usize {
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

fn check_call(tokens: &[Token<'_>], also_read_only: &[String]) -> Result<(), String> {
    // An inline subquery, perhaps after a list of variables. Its tokens are judged like all others.
    if tokens.first().is_some_and(|first| first.is_any(&["{", "("])) {
        let body = tokens.iter().take_while(|token| !token.is("CALL")).position(|token| token.is("{"));
        return body.map_or_else(|| Err("a CALL has no body".into()), |body| check_start(&tokens[body..]));
    }
    let name: String = tokens[..name_len(tokens)].iter().map(|token| token.text.trim_matches('`')).collect();
    let mut known = READ_ONLY_PROCEDURES.iter().copied().chain(also_read_only.iter().map(String::as_str));
    if known.any(|known| known.eq_ignore_ascii_case(&name)) {
        return Ok(());
    }
    Err(format!("it calls {}, which is not listed as read-only", shorten(&name)))
}

fn shorten(text: &str) -> String {
    format!("`{}`", &text[..text.floor_char_boundary(60)])
}

/// What a successful statement did to its session.
#[cfg(feature = "client")]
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

#[cfg(feature = "client")]
pub(crate) fn session_change(statement: &str) -> Option<SessionChange> {
    let tokens = tokenize(statement, Reading::default()).take_while(|token| !token.is(";"));
    let tokens: Vec<_> = tokens.filter(|token| !token.is_any(&["PROPERTY", "ALL"])).take(32).collect();
    Some(match &tokens[..] {
        [start, transaction, ..] if start.is("START") && transaction.is("TRANSACTION") => {
            SessionChange::InTransaction(true)
        }
        [end, ..] if end.is_any(&["COMMIT", "ROLLBACK"]) => SessionChange::InTransaction(false),
        [session, verb, rest @ ..] if session.is("SESSION") => match rest {
            _ if verb.is("CLOSE") => SessionChange::Closed,
            [] => SessionChange::Schema { clears_graph: true },
            [what, ..] if what.is("CHARACTERISTICS") => SessionChange::Schema { clears_graph: true },
            [what, ..] if what.is("SCHEMA") => SessionChange::Schema { clears_graph: false },
            [what] if what.is("GRAPH") => SessionChange::Graph(None),
            // With `=`, it defines a graph parameter.
            [what, name @ ..] if what.is("GRAPH") && !name.iter().any(|token| token.is("=")) => {
                let last_part = name.rsplit(|token| token.is("/")).next().unwrap_or_default();
                SessionChange::Graph(Some(last_part.iter().map(Token::name).collect()))
            }
            _ => return None,
        },
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_are_recognized() {
        for read in [
            "MATCH (n) RETURN n LIMIT 5;",
            "use movie match (n:Create)-[e@Drop]->(m {delete: 1}) return n.set, e.`insert`, m.call",
            "RETURN 'DELETE n', \"it\\\"s; DROP GRAPH g\", 'it''s SET'",
            "// DELETE it\nRETURN 1 /* INSERT (n) */ -- then drop it, don't keep it",
            "USE #tmp { MATCH (n) RETURN n }",
            "USE /default_schema/`my graph` OPTIONAL MATCH (n) RETURN n",
            "SHOW GRAPHS",
            "SHOW CREATE GRAPH TYPE t",
            "DESC GRAPH TYPE t",
            "PROFILE VERBOSE MATCH (a) RETURN a NEXT FILTER a.x > 1.5e3d RETURN a ORDER BY a.x DESC",
            "/*+ SET_VAR(query_concurrency = 1) */ PARAMETERS $a = [1, 2], $d = DATE '2024-01-01' USE g MATCH (n) RETURN n",
            "$i = 1 RETURN $i, SET{1, 2}, CAST([] AS SET<INT>), 0xFF",
            "CALL show_graphs() RETURN *",
            "MATCH (a) CALL { MATCH (a)-[]->(b) RETURN b } RETURN b",
            "MATCH (start)-[update]->(next) WHERE next IS NOT NULL RETURN start, next AS n",
            "(RETURN 1 AS a) UNION (RETURN 2 AS a)",
            "\u{FEFF}MATCH (人)\r\nRETURN 人",
        ] {
            assert_eq!(classify(read, &[]), Effect::Read, "{read}");
        }
        for setting in
            ["SESSION SET GRAPH g", "session reset all parameters;", "SESSION SET VALUE $a = 'DROP'"]
        {
            assert_eq!(classify(setting, &[]), Effect::Setting, "{setting}");
        }
    }

    #[test]
    fn everything_else_may_write() {
        for write in [
            "INSERT (@T{id: 1})",
            "USE g MATCH (n) detach delete n",
            "MATCH (n) SET n.a = 1",
            "FOR i IN [1] INSERT OR UPDATE (@T{id: i})",
            "RETURN 1 AS a NEXT INSERT (@T{id: a})",
            "RETURN 1 AS a NEXT FROBNICATE a",
            "RETURN 1; DROP GRAPH g",
            "RETURN 1; BALANCE DATA",
            "USE g COMPACT",
            "USE g { STOP JOB 1 }",
            "PARAMETERS $a = 1 CHANGE PASSWORD",
            "PROFILE MATCH (n) DELETE n",
            "CALL kill_session(1) FINISH",
            "CALL evil.show_graphs() RETURN *",
            "CALL show_graphs.evil() RETURN *",
            "MATCH (n) OPTIONAL CALL `kill_session`(1) RETURN n",
            "CALL { LOAD x } RETURN 1",
            "SESSION CLOSE",
            "RETURN 1 SESSION CLOSE",
            "SESSION SET GRAPH g; DROP GRAPH g",
            "SESSION SET VALUE $a = VALUE { CALL kill_session(1) RETURN 1 }",
            "START TRANSACTION",
            "RETURN 'never ends",
            "MATCH (n)/**/DELETE/**/n",
            "MATCH (n) WHERE n.a = 1. DELETE n",
            "MATCH (n) WHERE n.a = 1DELETE n",
            "MATCH (n) WHERE n.a = '\\\\' DELETE n // '",
            // Each of these hides a write under one reading of the syntax.
            "MATCH (a)--(b) DELETE a",
            "MATCH (n) WHERE n.a = 1 -- 1 DELETE n",
            "MATCH (n) WHERE n.a = @'\\' DELETE n // '",
            "MATCH (`n\\`) DELETE n // `)",
            "MATCH (n) // \r DELETE n",
            "MATCH (n) // \r ' \n DELETE n // '",
            "MATCH (n) /* /* */ ' */ DELETE n // '",
            "MATCH (n) # '\n DELETE n // '",
        ] {
            assert!(matches!(classify(write, &[]), Effect::MayWrite { .. }), "{write}");
        }
    }

    #[test]
    fn callers_can_list_more_procedures() {
        let call = "CALL algo.page_rank('g') RETURN *";
        let reason = "it calls `algo.page_rank`, which is not listed as read-only".into();
        assert_eq!(classify(call, &[]), Effect::MayWrite { reason });
        assert_eq!(classify(call, &["algo.page_rank".into()]), Effect::Read);
    }

    #[cfg(feature = "client")]
    #[test]
    fn session_changes_are_recognized() {
        let graph = |name: &str| Some(SessionChange::Graph(Some(name.into())));
        assert_eq!(session_change("session set graph movie;"), graph("movie"));
        assert_eq!(session_change("/* x */ SESSION SET PROPERTY GRAPH /s/`my ``g`"), graph("my `g"));
        assert_eq!(session_change("SESSION SET GRAPH #tmp"), graph("#tmp"));
        assert_eq!(session_change("SESSION RESET GRAPH"), Some(SessionChange::Graph(None)));
        assert_eq!(session_change("SESSION RESET"), Some(SessionChange::Schema { clears_graph: true }));
        assert_eq!(session_change("SESSION RESET ALL PARAMETERS"), None);
        assert_eq!(session_change("USE movie RETURN 1"), None);
    }
}
