//! What a statement does, judged by its tokens.

use super::keywords::{CLOSING, JOINING, PROLOGUE, READ_STARTS, SEPARATORS, WRITES};
use super::tokens::{Kind, Reading, Token, tokenize};

/// The procedures that are known to change nothing.
pub const READ_ONLY_PROCEDURES: &[&str] = &["show_graphs", "cursor_node_scan", "cursor_edge_scan"];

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
        match judge(&tokens, also_read_only)
            .and_then(|judged| check_words(statement, &tokens).map(|()| judged))
        {
            Ok(judged) if number == 0 => effect = judged,
            Ok(_) => {}
            Err(reason) if number > 0 && statement.contains("--") => {
                let reason = format!("{reason}, unless `--` starts a comment there (`//` always does)");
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

fn judge(tokens: &[Token<'_>], also_read_only: &[String]) -> Result<Effect, String> {
    let setting = is_setting(tokens);
    if !setting {
        check_start(after_prologue(tokens)?)?;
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
            // It ends a definition, and a body follows.
            Kind::Number if next_is(&["{"]) => check_start(after)?,
            Kind::Word if is_name(&tokens[..at], token, after) => {}
            // A set's literal or type, and `SHOW CREATE`.
            Kind::Word if token.is("SET") && next_is(&["{", "<"]) => {}
            Kind::Word if token.is("CREATE") && previous.is_some_and(|before| before.is("SHOW")) => {}
            Kind::Word if token.is_any(WRITES) => {
                return Err(format!("it contains {}", token.text.to_uppercase()));
            }
            Kind::Word if token.is("SESSION") && next_is(&["CLOSE"]) => {
                return Err("it closes the session".into());
            }
            Kind::Word if token.is("CALL") => check_call(after, also_read_only)?,
            // It can also be a variable, as in `next IS NULL`.
            Kind::Word if token.is("NEXT") && next_is(&["YIELD", "AS", "IS", "IN", "AND", "OR", "WHERE"]) => {
            }
            Kind::Word if token.is_any(SEPARATORS) => match after {
                [quantifier, part @ ..] if quantifier.is_any(&["ALL", "DISTINCT"]) => check_start(part)?,
                [next, ..] if next.kind == Kind::Word || next.is_any(&["{", "("]) => check_start(after)?,
                _ => {}
            },
            _ => {}
        }
    }
    Ok(if setting { Effect::Setting } else { Effect::Read })
}

/// Whether the next word is the name of a property, a label, a type or a temporary graph.
fn ends_in_mark(before: &[Token<'_>]) -> bool {
    before.last().is_some_and(|last| last.is_any(&[".", ":", "@", "#"]))
}

/// Whether the tokens around `word` leave it no way to be a keyword.
fn is_name(before: &[Token<'_>], word: &Token<'_>, after: &[Token<'_>]) -> bool {
    let is_plain = |token: &Token<'_>| matches!(token.kind, Kind::Word | Kind::Quoted);
    let in_pattern = before.last().is_some_and(|last| last.is_any(&["(", "[", ":", "@", "|", "&", "!"]));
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
        [point, name, rest @ ..] if point.is(".") && is_plain(name) => {
            !rest.first().is_some_and(|next| next.is_any(&["(", ".", "/"]))
        }
        // `(commit@Commit)`, `[:CALL|USE]`, `(c:Call {id: 1})`.
        [next, ..] if in_pattern && next.is_any(&["@", "|", "&", "WHERE", "IS"]) => true,
        [brace, key, colon, ..] if in_pattern && brace.is("{") => is_plain(key) && colon.is(":"),
        // `RETURN commit`, `AS update ORDER BY update`.
        [next, ..] => is_item && next.is_any(&[";", "}", "AS", "ORDER", "LIMIT", "ASC", "DESC"]),
        [] => is_item,
    }
}

fn leads_on(word: &Token<'_>) -> bool {
    [READ_STARTS, PROLOGUE, SEPARATORS, JOINING].iter().any(|words| word.is_any(words))
}

/// Whether these tokens end in a complete value or name.
fn ends_value(tokens: &[Token<'_>]) -> bool {
    let Some((last, before)) = tokens.split_last() else { return false };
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
fn check_words(statement: &str, tokens: &[Token<'_>]) -> Result<(), String> {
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
            return Err(format!("{} is not part of a known read", shorten(token.text)));
        }
    }
    Ok(())
}

fn opens_part(before: &[Token<'_>]) -> bool {
    let mut recent = before.iter().rev().take(8);
    before.last().is_none_or(|last| last.is_any(&[";", "{", "NEXT"]) || last.is_any(PROLOGUE))
        || recent
            .position(|token| token.is("USE"))
            .is_some_and(|len| name_len(&before[before.len() - len..]) == len)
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
fn after_prologue<'t, 'a>(tokens: &'t [Token<'a>]) -> Result<&'t [Token<'a>], String> {
    match &tokens[tokens.iter().take_while(|token| token.is_any(PROLOGUE)).count()..] {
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
            [first, ..] => return Err(format!("{} does not start a known read", shorten(first.text))),
        };
    }
    Err("it nests too deeply".into())
}

/// Skips `$a = 1, $b = [2]`: the statement starts at the first word that follows a complete value.
fn after_parameters<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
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
            "MATCH (c:Call) RETURN c",
            "MATCH (a)-[e:CALL]->(b)-[f@Call]->()-[:CALL|Import|USE]->() RETURN b",
            "MATCH (c:Call {id: 1})-[:Call WHERE true]->(call {call: 1}) RETURN call.id, call",
            "MATCH (commit:Commit) RETURN commit.id",
            "MATCH (commit@Commit)-[]->(next {a: 1}) RETURN commit AS update ORDER BY update DESC",
            "--find all\nMATCH (n) RETURN n",
            "-- 1) don't drop anything\nUSE g\n--find the nodes\nMATCH (n) --every single one\nRETURN n",
            "RETURN 1 AS a NEXT { RETURN a } UNION ALL USE g MATCH (n) RETURN n.a AS a",
            "VALUE a INT = 1 TABLE t TYPED TABLE {b STRING} = ('x') FOR r IN t WITH ORDINALITY i RETURN r",
            "PARAMETERS $a = x, $b = SET{1}, $c = date('x', 'y') (RETURN $a)",
            "MATCH DIFFERENT EDGES p = ANY SHORTEST TRAIL (a IS A)-[]->{1,3}(b) WHERE a IS NOT SOURCE OF e \
             AND NOT EXISTS { (a)-[]->(b) } RETURN DISTINCT CASE WHEN a.x THEN y ELSE z END AS c, \
             CAST(s AS LOCAL DATETIME), trim(BOTH 'a' FROM s) GROUP BY c ORDER BY c DESC NULLS LAST APPROX LIMIT 1",
            "USE /s/g SHOW NODE INDEXES",
            "DESC NODE TYPE `Actor` OF movie_type",
            "(RETURN 1 AS a) UNION (RETURN 2 AS a)",
            "\u{FEFF}MATCH (人)\r\nRETURN 人",
        ] {
            assert_eq!(classify(read, &[]), Effect::Read, "{read}");
        }
        for setting in [
            "SESSION SET GRAPH g",
            "session reset all parameters;",
            "SESSION SET VALUE $a = 'DROP'",
            "SESSION SET TIME ZONE 'UTC'",
        ] {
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
            "RETURN 1 AS a NEXT { STOP JOB 1 }",
            "RETURN 1 AS a NEXT (COMPACT)",
            "VALUE a = 1 CHANGE PASSWORD",
            "VALUE a = 1 { COMPACT }",
            "VALUE a = 1 --1 CHANGE PASSWORD",
            "TABLE t {a} = (1) STOP JOB 1",
            "PARAMETERS $a = x STOP JOB 1",
            "PARAMETERS $a = 1 (COMPACT)",
            "PARAMETERS $a = x { COMPACT }",
            "RETURN 1 UNION STOP JOB 1",
            "RETURN 1 EXCEPT DISTINCT COMPACT",
            "RETURN 1 OTHERWISE { COMPACT }",
            "MATCH (n) STOP JOB 1",
            "MATCH (n) ORDER BY n.a DESC STOP JOB 1",
            "LET a = n.limit COMPACT",
            "RETURN EXISTS { STOP JOB 1 }",
            "SESSION SET VALUE $a = 1 STOP JOB 1",
            "RETURN {a: CALL kill_session(1)}",
            "MATCH (c:Call { STOP JOB 1 }) RETURN c",
            "CALL ./kill_session(1) FINISH",
            "CALL .kill_session(1) FINISH",
            "RETURN n.as COMMIT",
            "--find all\nMATCH (n) DELETE n",
            "MATCH (n) WHERE n.a = 1 --x DELETE n",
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
