//! Queries that a `.sql` file names in a comment, as sqlc, goyesql and aiosql have it: `-- name: create-list`.

use super::sql;
use crate::graph::{EdgeLabel, Kind, Lines};
use crate::index::conventions::Convention;
use crate::index::conventions::lines::LineIndex;
use crate::index::conventions::scan::Scan;
use crate::index::facts::{Facts, NodeInfo, Space, Target};
use crate::index::paths::name_of;
use crate::index::syntax::Node;

pub static NAMED_QUERIES: Convention = Convention {
    families: &["go"],
    on_string: Some(string),
    ..Convention::NONE
};

const MARK: &str = "-- name:";

fn key(name: &str) -> String {
    format!("sql#{name}")
}

/// The name in the comment that `text` starts with.
fn name(text: &str) -> Option<&str> {
    text.strip_prefix(MARK)?.split_whitespace().next()
}

/// Where the first named query of a file starts. Each goes on to the next, and the last to the end of the file.
pub fn start_of_queries(source: &str) -> usize {
    source.find(MARK).unwrap_or(source.len())
}

/// Makes a node of each named query of a file.
pub fn add_queries(facts: &mut Facts, path: &str, source: &str, lines: &LineIndex) {
    let starts: Vec<_> = source.match_indices(MARK).map(|(start, _)| start).collect();
    let ends = starts.iter().skip(1).copied().chain([source.len()]);
    for (&start, end) in starts.iter().zip(ends) {
        let text = source[start..end].trim_end();
        let Some(name) = name(text) else { continue };
        let line = lines.at(start);
        let own_lines = Lines {
            first: line,
            name: line,
            last: lines.at(start + text.len()),
        };
        let title = format!("{}#{name}", name_of(path));
        let mut info = NodeInfo::new(Kind::Statement, "", &title, own_lines);
        info.signature = format!("{MARK} {name}").into();
        let def = facts.placeholder();
        facts.defs[def.0 as usize].info = Some(info);
        facts
            .claims
            .provides(line, Target::Def(def), Space::Statement, key(name));
        for mention in sql::mentions(text) {
            let table = facts.placeholder();
            let line = lines.at(start + mention.offset);
            sql::claim(&mut facts.claims, line, def, table, &mention);
        }
    }
}

/// sqlc copies a query into a constant with its comment, and goyesql fills the field whose tag names it.
fn string<'t>(scan: &mut Scan<'_, '_, 't>, string: Node<'t>) {
    let text = string.text().trim_matches('`');
    let in_tag = || text.strip_prefix("query:\"")?.split('"').next();
    if let Some(name) = name(text).or_else(in_tag) {
        let around = scan.enclosing(string);
        let field = string.parent().field("name").text();
        let from = scan.reader.field_named(around, field).unwrap_or(around);
        let label = EdgeLabel::NAMED_QUERY;
        scan.claims
            .uses(string.line(), from, label, Space::Statement, key(name));
    }
}
