//! MyBatis: each statement in a mapper's XML is a node, which the method of the same name executes.

use roxmltree::{Document, ParsingOptions};

use super::sql;
use crate::graph::{EdgeLabel, Kind, Lines, Problem};
use crate::index::conventions::Convention;
use crate::index::conventions::lines::LineIndex;
use crate::index::conventions::scan::Scan;
use crate::index::conventions::scan::syntax::{
    Call, annotation, body, class_around, methods, name_of,
};
use crate::index::facts::{Claim, DefId, Facts, Key, NodeInfo, Space, Step, Target};
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

pub static MAPPERS: Convention = Convention {
    families: &["jvm"],
    on_call: Some(call),
    on_class: Some(mapper),
    ..Convention::NONE
};

fn mapper<'t>(scan: &mut Scan<'_, '_, 't>, class: Node<'t>) {
    let name = name_of(class);
    let is_mapper = ["Mapper", "Dao", "DAO", "Repository"]
        .iter()
        .any(|word| name.contains(word))
        || ["/mapper/", "/dao/"]
            .iter()
            .any(|folder| scan.path.contains(folder))
        || annotation(class, &["Mapper"]).is_some();
    if !is_mapper {
        return;
    }
    let header = scan
        .root
        .child("package_declaration")
        .or(scan.root.child("package_header"));
    let package = header.last().text();
    for method in methods(class).filter(|method| !body(*method).exists()) {
        let id = format!("{package}.{name}.{}", name_of(method));
        scan.uses(
            method.field("name"),
            EdgeLabel::STATEMENT,
            Space::Statement,
            id.trim_start_matches('.'),
        );
    }
}

fn call<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    by_id(scan, call);
    inherited(scan, call);
}

/// A method that mappers share has a statement in each one's XML, so the type of the field says which is run.
fn inherited<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    /// How many members of a class are searched for the field.
    const MAX_MEMBERS: usize = 100;

    let name = call.receiver_name();
    if !["apper", "Dao", "DAO", "dao"]
        .iter()
        .any(|end| name.ends_with(end))
    {
        return;
    }
    let mut members = body(class_around(call.node)).children().take(MAX_MEMBERS);
    if let Some(field) = members.find(|member| name_of(member.field("declarator")) == name) {
        let key = short_key(field.field("type").text(), call.name);
        let key = scan.if_inherited(call, key.into());
        scan.uses(call.site, EdgeLabel::STATEMENT, Space::Statement, key);
    }
}

/// The name of a statement's node, which is also its key for code that does not spell out the mapper's package.
fn short_key(mapper: &str, id: &str) -> String {
    let mapper = mapper.rsplit('.').next().unwrap_or(mapper);
    format!("{mapper}.xml#{id}")
}

/// `session.selectList("inn.GuestMapper.all")`.
fn by_id<'t>(scan: &mut Scan<'_, '_, 't>, call: Call<'t>) {
    let is_statement = matches!(
        call.name,
        "selectOne" | "selectList" | "selectMap" | "insert" | "update" | "delete"
    );
    if is_statement && call.receiver_name().to_lowercase().contains("session") {
        scan.uses(
            call.site,
            EdgeLabel::STATEMENT,
            Space::Statement,
            scan.text(call.argument(0)),
        );
    }
}

/// Any other XML says nothing.
pub fn read(path: &str, source: &str) -> Facts {
    if !source.contains("<mapper") || !source.contains("namespace") {
        return Facts::default();
    }
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    let document = match Document::parse_with_options(source, options) {
        Ok(document) => document,
        Err(error) => return Facts::skipped(Problem::SyntaxError(error.pos().row)),
    };
    let root = document.root_element();
    let Some(namespace) = root
        .attribute("namespace")
        .filter(|_| root.has_tag_name("mapper"))
    else {
        return Facts::default();
    };
    let lines = LineIndex::new(source);
    let mut mapper = Mapper {
        facts: Facts::of_file(path, lines.last()),
        root,
        namespace,
        lines,
    };
    for element in root.children() {
        mapper.statement(element);
    }
    mapper.facts
}

fn class_named(name: &str) -> Target {
    Target::Named {
        family: Symbol::of("jvm"),
        owner: None,
        name: Symbol::of(name.rsplit('.').next().unwrap_or(name)),
    }
}

type Element<'x> = roxmltree::Node<'x, 'x>;

struct Mapper<'x> {
    facts: Facts,
    root: Element<'x>,
    namespace: &'x str,
    lines: LineIndex,
}

impl<'x> Mapper<'x> {
    fn line(&self, element: Element<'_>) -> u32 {
        self.lines.at(element.range().start)
    }

    /// A statement, a fragment of SQL or a result map.
    fn statement(&mut self, element: Element<'x>) {
        let Some(id) = element.attribute("id") else {
            return;
        };
        let tag = element.tag_name().name();
        let line = self.line(element);
        let lines = Lines {
            first: line,
            name: line,
            last: self.lines.at(element.range().end),
        };
        // The method has the statement's name, and a question by that name is about the method.
        let name = short_key(self.namespace, id);
        let mut info = NodeInfo::new(Kind::Statement, "", &name, lines);
        info.signature = format!("<{tag} id=\"{id}\">").into();
        let def = self.facts.placeholder();
        self.facts.defs[def.0 as usize].info = Some(info);
        for key in [format!("{}.{id}", self.namespace), name] {
            let claims = &mut self.facts.claims;
            claims.provides(line, Target::Def(def), Space::Statement, key);
        }
        for inner in element.descendants() {
            self.references(def, inner);
        }
        if !matches!(tag, "sql" | "resultMap") {
            let mut text = String::new();
            self.write_sql(element, &mut text, 0);
            sql::claim_routines(&mut self.facts.claims, line, def, &text);
            for mention in sql::mentions(&text) {
                let table = self.facts.placeholder();
                sql::claim(&mut self.facts.claims, line, def, table, &mention);
                if tag == "insert" && mention.access == sql::Access::Writes {
                    self.stores(element, mention.name);
                }
            }
        }
    }

    /// The class that a statement inserts is the table's model.
    fn stores(&mut self, insert: Element<'_>, table: &str) {
        if let Some(class) = insert.attribute("parameterType") {
            let claim = Claim::Means {
                space: Space::Table,
                key: Key::Definition(class_named(class)),
                other: table.into(),
            };
            self.facts.claims.add(self.line(insert), claim);
        }
    }

    fn references(&mut self, from: DefId, element: Element<'_>) {
        let line = self.line(element);
        for attribute in element.attributes() {
            let value = attribute.value();
            let claims = &mut self.facts.claims;
            match attribute.name() {
                "refid" | "resultMap" | "extends" | "select" => {
                    let key = if value.contains('.') {
                        value.into()
                    } else {
                        format!("{}.{value}", self.namespace)
                    };
                    claims.uses(line, from, EdgeLabel::STATEMENT_PART, Space::Statement, key);
                }
                "type" | "resultType" | "parameterType" | "ofType" | "javaType"
                    if !value.starts_with("java.") =>
                {
                    claims.links(line, from, EdgeLabel::STATEMENT_PART, class_named(value));
                }
                "property" => self.maps_field(from, element, value),
                _ => {}
            }
        }
    }

    /// A result map writes the fields that it names, of the type of the element around them.
    fn maps_field(&mut self, from: DefId, element: Element<'_>, field: &str) {
        let class = element.parent().and_then(|outer| {
            let mut attributes = ["type", "ofType", "javaType"].into_iter();
            attributes.find_map(|name| outer.attribute(name))
        });
        if let Some(class) = class.and_then(|class| class.rsplit('.').next()) {
            let field = Target::Member {
                family: Symbol::of("jvm"),
                class: Symbol::of(class),
                steps: vec![Step::Member(Symbol::of(field))],
            };
            let line = self.line(element);
            let claims = &mut self.facts.claims;
            claims.links(line, from, EdgeLabel::WRITES_FIELD, field);
        }
    }

    /// The text of a statement with every branch taken, and with the fragments of this file that it includes.
    fn write_sql(&self, element: Element<'x>, sql: &mut String, depth: u32) {
        const MAX_DEPTH: u32 = 3;
        const MAX_BYTES: usize = 1 << 16;

        for node in element.descendants() {
            match node.tag_name().name() {
                _ if sql.len() > MAX_BYTES => return,
                "include" if depth < MAX_DEPTH => {
                    let id = node.attribute("refid").and_then(|id| id.rsplit('.').next());
                    let mut fragments = self
                        .root
                        .children()
                        .filter(|other| other.has_tag_name("sql"));
                    if let Some(fragment) = fragments.find(|other| other.attribute("id") == id) {
                        self.write_sql(fragment, sql, depth + 1);
                    }
                }
                tag @ ("where" | "set") => sql.extend([" ", tag, " "]),
                _ if node.is_text() => sql.extend([node.text().unwrap_or_default(), "\n"]),
                _ => {}
            }
        }
    }
}
