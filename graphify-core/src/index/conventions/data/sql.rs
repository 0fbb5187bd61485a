//! The tables that SQL text reads, writes and creates, found by the keywords before them. No dialect is parsed.

use super::models::model_named;
use crate::graph::EdgeLabel;
use crate::index::conventions::Convention;
use crate::index::conventions::scan::syntax::{Call, ancestors};
use crate::index::conventions::scan::{Scan, is_concatenation};
use crate::index::facts::{Claim, Claims, DefId, Evidence, Piece, Space};
use crate::index::syntax::Node;

pub static SQL_STRINGS: Convention = Convention {
    families: &[
        "javascript",
        "python",
        "go",
        "jvm",
        "ruby",
        "php",
        "csharp",
        "rust",
    ],
    on_string: Some(string),
    ..Convention::NONE
};

/// Words that may follow `FROM` or a table, and that are neither a table nor its alias.
const KEYWORDS: &str = "select where set values join left right inner outer cross full natural on using group order having \
    limit union lateral dual unnest only as the a an for offset returning window except intersect with if not exists ignore into";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Access {
    Reads,
    Writes,
    Creates,
}

/// A table that a statement names.
pub struct Mention<'s> {
    pub name: &'s str,
    pub access: Access,
    /// Where the name starts.
    pub offset: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Token<'s> {
    pub text: &'s str,
    pub offset: usize,
}

impl Token<'_> {
    pub fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    pub fn is_any(&self, words: &str) -> bool {
        words.split_ascii_whitespace().any(|word| self.is(word))
    }
}

/// Words, with their quotes and dots, and signs. Comments and strings are left out.
pub fn tokens(sql: &str) -> Vec<Token<'_>> {
    let is_in_word = |c: char| c.is_alphanumeric() || "_.$#{}%@`\"[]\\\u{1}".contains(c);
    let mut tokens = Vec::new();
    let mut offset = 0;
    while let Some(first) = sql[offset..].chars().next() {
        let rest = &sql[offset..];
        let up_to = |end: &str| {
            rest[1..]
                .find(end)
                .map_or(rest.len(), |found| 1 + found + end.len())
        };
        offset += match first {
            '\'' => up_to("'"),
            '-' if rest.starts_with("--") => up_to("\n"),
            '/' if rest.starts_with("/*") => up_to("*/"),
            _ if first.is_whitespace() => first.len_utf8(),
            _ => {
                let word = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
                let text = &rest[..word.max(first.len_utf8())];
                tokens.push(Token { text, offset });
                text.len()
            }
        };
    }
    tokens
}

/// The name of a table without its schema and its quotes, unless it is computed.
pub fn table_name<'s>(token: Token<'s>) -> Option<&'s str> {
    let name = token
        .text
        .rsplit('.')
        .next()?
        .trim_matches(['`', '"', '[', ']', '\\']);
    let is_plain = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let whole = token.text.to_lowercase();
    let is_catalog = ["information_schema.", "pg_", "sqlite_", "sys."]
        .iter()
        .any(|start| whole.starts_with(start));
    (is_plain && !is_catalog && !token.is_any(KEYWORDS)).then_some(name)
}

pub fn mentions(sql: &str) -> Vec<Mention<'_>> {
    let tokens = tokens(sql);
    let at = |position: usize| tokens.get(position).copied().unwrap_or_default();
    let mut mentions = Vec::new();
    // What `WITH name AS (..)` defines is no table.
    let mut own_names = rustc_hash::FxHashSet::default();
    // For each open bracket, whether it is a function's whose arguments have a `FROM`.
    let mut brackets = Vec::new();
    for (position, token) in tokens.iter().enumerate() {
        let before = at(position.wrapping_sub(1));
        let mut next = position + 1;
        let access = match token.text {
            "(" => {
                brackets.push(before.is_any("extract substring trim overlay"));
                if before.is("as") {
                    own_names.insert(at(position.wrapping_sub(2)).text);
                }
                continue;
            }
            ")" => {
                brackets.pop();
                continue;
            }
            _ if token.is("from") && before.is("delete") => Access::Writes,
            _ if token.is("from") && !before.is("distinct") && brackets.last() != Some(&true) => {
                Access::Reads
            }
            _ if token.is("join") => Access::Reads,
            _ if token.is("into") && before.is_any("insert replace merge ignore") => Access::Writes,
            _ if token.is("update") && !before.is_any("key for do on") => Access::Writes,
            _ if token.is("truncate") && !at(next).is("table") => Access::Writes,
            _ if token.is("table") && before.is("truncate") => Access::Writes,
            _ if token.is("table") && before.is_any("create unlogged virtual foreign") => {
                Access::Creates
            }
            _ => continue,
        };
        while at(next).is_any("if not exists only ignore") {
            next += 1;
        }
        // A dump writes joins as `FROM ((a JOIN b ON ..) JOIN c ON ..)`.
        while access == Access::Reads && at(next).text == "(" {
            next += 1;
        }
        // `FROM a, b x, c AS y` is a list.
        while let Some(name) = table_name(at(next)) {
            let is_function = access == Access::Reads && at(next + 1).text == "(";
            if !is_function && !own_names.contains(name) {
                let offset = at(next).offset;
                mentions.push(Mention {
                    name,
                    access,
                    offset,
                });
            }
            next += 1 + usize::from(at(next + 1).is("as"));
            next += usize::from(table_name(at(next)).is_some());
            if at(next).text != "," || !token.is("from") {
                break;
            }
            next += 1;
        }
    }
    mentions
}

/// The functions and procedures that may be called, in lower case, each with its offset. Most are built in.
pub fn routines(tokens: &[Token<'_>]) -> Vec<(String, usize)> {
    let mut routines = Vec::new();
    for (position, &token) in tokens.iter().enumerate().skip(1) {
        let before = tokens[position - 1];
        let has_arguments = tokens
            .get(position + 1)
            .is_some_and(|next| next.text == "(");
        let is_called = before.is_any("call {call exec")
            || has_arguments && !before.is_any("into table references");
        if is_called && let Some(name) = table_name(token) {
            routines.push((name.to_lowercase(), token.offset));
        }
    }
    routines
}

/// Whether a string does nothing but call a routine.
fn is_call(text: &str) -> bool {
    let tokens = tokens(text);
    let [verb, _, rest @ ..] = &tokens[..] else {
        return false;
    };
    verb.text == "EXEC"
        || verb.is_any("call {call select") && rest.first().is_some_and(|next| next.text == "(")
}

/// Whether a string is a statement, and no sentence that starts with the same word.
fn is_statement(text: &str) -> bool {
    let tokens = tokens(text);
    let at = |position: usize| tokens.get(position).copied().unwrap_or_default();
    let has = |words: &str| tokens.iter().any(|token| token.is_any(words));
    let verb = at(0).text;
    let is_shouted = !verb.contains(char::is_lowercase);
    if !is_shouted && verb.contains(char::is_uppercase) {
        return false;
    }
    match &*verb.to_ascii_lowercase() {
        "select" => {
            has("from")
                && (is_shouted
                    || has("* ( = ,") && !text.trim_end().ends_with('.')
                    || at(2).is("from") && tokens.len() == 4)
        }
        "insert" | "replace" | "merge" => has("into") && has("values select set using"),
        "update" => has("set") && has("="),
        "delete" => at(1).is("from") && (is_shouted || has("where") || tokens.len() == 3),
        "with" => at(2).is("as") && at(3).text == "(" || at(1).is("recursive"),
        "create" => at(1).is("table") && has("("),
        "truncate" => at(1).is("table"),
        _ => false,
    }
}

/// Claims what `from` does to a table. `table` is a placeholder for its node.
pub fn claim(claims: &mut Claims, line: u32, from: DefId, table: DefId, mention: &Mention<'_>) {
    let (evidence, label) = match mention.access {
        Access::Creates => (Evidence::Schema, None),
        Access::Reads => (Evidence::Statement, Some(EdgeLabel::READS_TABLE)),
        Access::Writes => (Evidence::Statement, Some(EdgeLabel::WRITES_TABLE)),
    };
    let claim = Claim::Table {
        def: table,
        name: mention.name.into(),
        evidence,
    };
    claims.add(line, claim);
    if let Some(label) = label {
        claims.uses(line, from, label, Space::Table, mention.name);
    }
}

/// Claims that `from` runs the routines that a statement calls.
pub fn claim_routines(claims: &mut Claims, line: u32, from: DefId, statement: &str) {
    for (routine, _) in routines(&tokens(statement)) {
        claims.uses(line, from, EdgeLabel::ROUTINE, Space::Routine, routine);
    }
}

/// What JPQL joins is a path from an entity, as in `order.lines`, and no entity itself.
fn claim_entities<'t>(scan: &mut Scan<'_, '_, 't>, string: Node<'t>, query: &str) {
    for mention in mentions(query) {
        let label = match mention.access {
            Access::Reads => EdgeLabel::READS_TABLE,
            Access::Writes | Access::Creates => EdgeLabel::WRITES_TABLE,
        };
        if mention.name.starts_with(char::is_uppercase) {
            scan.uses(string, label, Space::Table, model_named(mention.name));
        }
    }
}

fn string<'t>(scan: &mut Scan<'_, '_, 't>, string: Node<'t>) {
    let start = string
        .text()
        .bytes()
        .take(200)
        .skip_while(|byte| byte.is_ascii_alphabetic());
    let start: smallvec::SmallVec<[u8; 6]> = start
        .skip_while(|byte| !byte.is_ascii_alphabetic())
        .take(4)
        .map(|byte| byte.to_ascii_lowercase())
        .collect();
    let may_be_sql = matches!(
        &start[..],
        b"sele"
            | b"inse"
            | b"upda"
            | b"dele"
            | b"with"
            | b"crea"
            | b"repl"
            | b"merg"
            | b"trun"
            | b"call"
            | b"exec"
            | b"from"
    );
    if scan.is_test || !may_be_sql {
        return;
    }
    let whole = ancestors(string)
        .take_while(|outer| is_concatenation(*outer) && outer.start() == string.start())
        .last();
    let whole = whole.unwrap_or(string);
    // JPQL names entities, not tables.
    let annotation = ancestors(whole)
        .take(4)
        .find_map(Call::annotation)
        .map(|(call, _)| call);
    let is_jpql = annotation.is_some_and(|call| {
        call.name == "NamedQuery"
            || call.name == "Query"
                && scan.is_imported_from("org.springframework.data.jpa")
                && call.option("nativeQuery").text() != "true"
    }) || Call::given(whole).is_some_and(|call| call.name == "createQuery");
    let pieces = scan.text(whole).0;
    let sql: String = pieces
        .iter()
        .map(|piece| match piece {
            Piece::Literal(text) => text.as_str(),
            _ => "\u{1}",
        })
        .collect();
    if is_jpql {
        return claim_entities(scan, string, &sql);
    }
    if !is_statement(&sql) && !is_call(&sql) {
        return;
    }
    let from = scan.enclosing(string);
    claim_routines(&mut scan.claims, string.line(), from, &sql);
    for mention in mentions(&sql) {
        let table = scan.reader.placeholder();
        claim(&mut scan.claims, string.line(), from, table, &mention);
    }
}
