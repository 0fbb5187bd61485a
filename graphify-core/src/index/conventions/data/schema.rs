//! What a `.sql` file defines: tables, and the views, functions, procedures and triggers that use them.
//!
//! A definition starts at its `CREATE`, and ends at the first `;` outside its body. A body is between
//! dollar quotes, or between `BEGIN` and its `END`.

use rustc_hash::FxHashSet;

use super::named;
use super::sql::{self, Access, Token};
use crate::graph::{EdgeLabel, Kind, Lines, is_test_path};
use crate::index::conventions::lines::LineIndex;
use crate::index::facts::{Claim, DefId, Facts, NodeInfo, Space, Target};
use crate::index::reader::one_line;

/// How many words may stand between `CREATE` and what it makes, as in `OR REPLACE DEFINER = x`.
const MAX_MODIFIERS: usize = 14;
const MODIFIERS: &str = "or replace editionable noneditionable";
const MAX_SIGNATURE: usize = 200;

pub fn read(path: &str, source: &str) -> Facts {
    let lines = LineIndex::new(source);
    let mut facts = Facts::of_file(path, lines.last());
    if is_test_path(path) {
        return facts;
    }
    let tokens = sql::tokens(source);
    let definitions = definitions(&tokens);
    let mut seen = FxHashSet::default();
    for mention in sql::mentions(&source[..named::start_of_queries(source)]) {
        let line = lines.at(mention.offset);
        let earlier = definitions.partition_point(|own| own.tokens[0].offset <= mention.offset);
        let around = definitions[..earlier].last();
        let is_in_definition = around.is_some_and(|own| mention.offset <= own.last().offset);
        let label = table_label(mention.access);
        if mention.access == Access::Creates {
            let table = facts.placeholder();
            sql::claim(&mut facts.claims, line, DefId::FILE, table, &mention);
        } else if !is_in_definition && seen.insert((mention.name, label)) {
            // A statement that stands alone, as in a file of queries, is the file's own.
            let claims = &mut facts.claims;
            claims.uses(line, DefId::FILE, label, Space::Table, mention.name);
        }
    }
    add_foreign_keys(&mut facts, &tokens, &lines);
    named::add_queries(&mut facts, path, source, &lines);
    for definition in definitions {
        definition.add_to(&mut facts, source, &lines);
    }
    facts
}

/// Claims each `REFERENCES` in a `CREATE TABLE` or an `ALTER TABLE`.
fn add_foreign_keys(facts: &mut Facts, tokens: &[Token<'_>], lines: &LineIndex) {
    let mut table = None;
    for (position, token) in tokens.iter().enumerate() {
        let name_after = || {
            let mut rest = tokens[position + 1..].iter();
            sql::table_name(*rest.find(|next| !next.is_any("if not exists only"))?)
        };
        if token.text == ";" {
            table = None;
        } else if token.is("table") {
            table = name_after();
        } else if token.is("references")
            && let Some((from, to)) = table.zip(name_after())
        {
            let claim = Claim::ForeignKey {
                from: from.into(),
                to: to.into(),
            };
            facts.claims.add(lines.at(token.offset), claim);
        }
    }
}

fn table_label(access: Access) -> EdgeLabel {
    match access {
        Access::Reads => EdgeLabel::READS_TABLE,
        Access::Writes | Access::Creates => EdgeLabel::WRITES_TABLE,
    }
}

fn definitions<'t, 's>(mut rest: &'t [Token<'s>]) -> Vec<Definition<'t, 's>> {
    let mut found = Vec::new();
    while let Some(start) = rest.iter().position(|token| token.is("create")) {
        rest = &rest[start..];
        let mut length = 1;
        let header = rest.iter().take(MAX_MODIFIERS);
        let mut modifiers = header.skip(1).skip_while(|token| token.is_any(MODIFIERS));
        if modifiers.next().is_some_and(|token| token.is("package")) {
            length += rest[1..]
                .iter()
                .take_while(|token| !token.is("create"))
                .count();
            // A package's specification only declares what its body defines.
            if modifiers.next().is_some_and(|token| token.is("body")) {
                found.extend(packaged(&rest[..length]));
            }
        } else if let Some(definition) = Definition::starting(rest) {
            length = definition.tokens.len();
            found.push(definition);
        }
        rest = &rest[length..];
    }
    found
}

/// The routines in the body of an Oracle package. Each goes on to the next.
fn packaged<'t, 's>(body: &'t [Token<'s>]) -> impl Iterator<Item = Definition<'t, 's>> {
    let is_keyword = |token: &Token<'_>| token.is_any("function procedure");
    let routines = body.chunk_by(move |_, next| !is_keyword(next)).skip(1);
    routines.filter_map(|tokens| {
        Some(Definition {
            keyword: tokens[0],
            name: sql::table_name(*tokens.get(1)?)?,
            name_position: 1,
            tokens,
        })
    })
}

struct Definition<'t, 's> {
    /// `VIEW`, `FUNCTION` or the like.
    keyword: Token<'s>,
    name: &'s str,
    /// Where the name is among `tokens`.
    name_position: usize,
    tokens: &'t [Token<'s>],
}

impl<'t, 's> Definition<'t, 's> {
    fn starting(rest: &'t [Token<'s>]) -> Option<Self> {
        let header = rest.iter().take(MAX_MODIFIERS);
        let keyword = header
            .take_while(|token| !token.is_any("; table index type"))
            .position(|token| token.is_any("view function procedure proc trigger"))?;
        let mut name_position = keyword + 1;
        while rest.get(name_position)?.is_any("if not exists") {
            name_position += 1;
        }
        Some(Self {
            keyword: rest[keyword],
            name: sql::table_name(rest[name_position])?,
            name_position,
            tokens: &rest[..length(rest).max(name_position + 1)],
        })
    }

    fn last(&self) -> Token<'s> {
        self.tokens[self.tokens.len() - 1]
    }

    fn add_to(&self, facts: &mut Facts, source: &str, lines: &LineIndex) {
        let name = self.tokens[self.name_position];
        let last = self.last();
        let own_lines = Lines {
            first: lines.at(self.tokens[0].offset),
            name: lines.at(name.offset),
            last: lines.at(last.offset),
        };
        let (kind, space) = if self.keyword.is("view") {
            (Kind::Table, Space::Table)
        } else {
            (Kind::Function, Space::Routine)
        };
        let mut info = NodeInfo::new(kind, "", self.name, own_lines);
        let signature = format!("{} {}", self.keyword.text.to_lowercase(), self.name);
        info.signature = one_line(&signature, MAX_SIGNATURE).into();
        let def = facts.placeholder();
        facts.defs[def.0 as usize].info = Some(info);
        // Nothing calls a trigger, which often has the name of the function that it runs.
        if !self.keyword.is("trigger") {
            let key = self.name.to_lowercase();
            let claims = &mut facts.claims;
            claims.provides(own_lines.name, Target::Def(def), space, key);
        }

        let after_name = &self.tokens[self.name_position + 1..];
        let mut body = after_name;
        // In `AFTER UPDATE OF price ON items`, nothing is updated.
        if self.keyword.is("trigger")
            && let Some(on) = after_name.iter().position(|token| token.is("on"))
            && let Some(table) = after_name.get(on + 1).copied().and_then(sql::table_name)
        {
            let line = lines.at(after_name[on].offset);
            let label = EdgeLabel::READS_TABLE;
            facts.claims.uses(line, def, label, Space::Table, table);
            let events = after_name[on..].iter();
            let statement = events.take_while(|token| !token.is_any("begin as execute each"));
            body = &after_name[on + statement.count()..];
        }
        let Some(first) = body.first() else { return };
        let text = &source[first.offset..last.offset + last.text.len()];
        for mention in sql::mentions(text) {
            // A variable such as `cursor` may follow `FROM` too, so a body makes no table of its own.
            let label = table_label(mention.access);
            let line = lines.at(first.offset + mention.offset);
            facts
                .claims
                .uses(line, def, label, Space::Table, mention.name);
        }
        for (routine, offset) in sql::routines(body) {
            let line = lines.at(offset);
            facts
                .claims
                .uses(line, def, EdgeLabel::ROUTINE, Space::Routine, routine);
        }
    }
}

/// How many of `rest` belong to the `CREATE` that it starts with.
fn length(rest: &[Token<'_>]) -> usize {
    let mut quote = None;
    let mut depth = 0_usize;
    for (position, token) in rest.iter().enumerate().skip(1) {
        let before = rest[position - 1];
        let after = rest.get(position + 1).copied().unwrap_or_default();
        let is_quote =
            token.text.len() > 1 && token.text.starts_with('$') && token.text.ends_with('$');
        if let Some(open) = quote {
            if token.text.ends_with(open) {
                quote = None;
            }
        } else if is_quote && before.is("as") {
            quote = Some(token.text);
        } else if token.is("go") || token.is("delimiter") {
            return position;
        } else if token.is("case") && !before.is("end")
            || token.is("begin") && !after.is_any("tran transaction")
        {
            depth += 1;
        } else if token.is("end") && !after.is_any("if loop while repeat") {
            depth = depth.saturating_sub(1);
        } else if depth == 0 && token.text == ";" && !has_declarations(&rest[..position]) {
            return position + 1;
        } else if token.is("create") && !after.is_any("table temp temporary index") {
            return position;
        }
    }
    rest.len()
}

/// Whether a `;` after `header` is one of those before a routine's `BEGIN`, as Oracle and SQL Server have.
fn has_declarations(header: &[Token<'_>]) -> bool {
    let is_routine = header
        .iter()
        .take(MAX_MODIFIERS)
        .any(|token| token.is_any("procedure proc"));
    is_routine
        && !header[header.len() - 1].is("end")
        && !header
            .iter()
            .take(MAX_SIGNATURE)
            .any(|token| token.is_any("begin language"))
}
