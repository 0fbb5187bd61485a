//! The node or edge type that is loaded: which columns it takes, and the statements that write its rows.
//!
//! Nodes are written as the official Python client writes them, as one `INSERT` of many patterns. An edge needs both
//! its ends matched, so a batch of edges is a binding table, which one `FOR` goes through.

use super::cell::PropertyType;
use super::options::{Import, OnConflict};
use crate::client::Error;
use crate::gql::{quote_graph, quote_name};
use crate::schema::{GraphSchema, MultiedgeKey, NodeType, Property};

/// What a column can stand for.
#[derive(Debug, Clone)]
pub(super) struct Field {
    /// `born`, or for a key of an edge's end `src.id`.
    pub name: String,
    /// The other headers that mean it.
    aliases: Vec<String>,
    /// The variable of the end that it finds, if it is no property of the element itself.
    end: Option<char>,
    pub property: Property,
    pub quoted_name: String,
    /// `None` if no cell can be read as its type.
    pub kind: Option<PropertyType>,
    pub is_key: bool,
}

impl Field {
    fn new(property: &Property, key: &[String]) -> Self {
        Self {
            name: property.name.clone(),
            aliases: Vec::new(),
            end: None,
            property: property.clone(),
            quoted_name: quote_name(&property.name),
            kind: PropertyType::parse(&property.data_type),
            is_key: key.contains(&property.name),
        }
    }

    pub fn is_end(&self) -> bool {
        self.end.is_some()
    }

    pub fn is_required(&self) -> bool {
        self.is_end() || self.property.default.is_none() && (self.is_key || !self.property.nullable)
    }
}

struct Ends {
    source: String,
    target: String,
    directed: bool,
}

pub(super) struct Target {
    graph: String,
    pub type_name: String,
    ends: Option<Ends>,
    /// The keys of an edge's ends come first.
    pub fields: Vec<Field>,
    /// Whether the server can tell that a row is already there.
    pub has_key: bool,
}

/// One row as GQL: a node's pattern, or the values of an edge, of which those of its ends come first.
#[derive(Default)]
pub(super) struct RowText {
    pub text: String,
    pub ends_len: usize,
}

/// Headers are compared without case, and with all separators alike.
fn loosely(header: &str) -> String {
    header.trim().to_lowercase().replace([' ', '-', '.'], "_")
}

fn node_type<'s>(schema: &'s GraphSchema, name: &str) -> Result<&'s NodeType, Error> {
    schema.node_type(name).ok_or_else(|| Error::UnknownType {
        kind: "node",
        name: name.into(),
        known: schema.nodes.iter().map(|node| node.name.clone()).collect(),
    })
}

fn check_described(
    schema: &GraphSchema,
    names: &[String],
    types: &[Property],
) -> Result<(), Error> {
    if types.is_empty() && !names.is_empty() {
        let why = schema.types_missing.as_deref().unwrap_or_default();
        return Err(Error::Options(format!(
            "the server did not give the types of the properties: {why}"
        )));
    }
    Ok(())
}

impl Target {
    pub fn new(schema: &GraphSchema, import: &Import) -> Result<Self, Error> {
        let mut target = Self {
            graph: quote_graph(&import.graph),
            type_name: import.type_name.clone(),
            ends: None,
            fields: Vec::new(),
            has_key: true,
        };
        if !import.are_edges {
            let node = node_type(schema, &import.type_name)?;
            check_described(schema, &node.properties, &node.property_types)?;
            target.add_properties(&node.property_types, &node.primary_key);
            return Ok(target);
        }
        let edge = schema
            .edge_type(&import.type_name)
            .ok_or_else(|| Error::UnknownType {
                kind: "edge",
                name: import.type_name.clone(),
                known: schema.edges.iter().map(|edge| edge.name.clone()).collect(),
            })?;
        for (end, name, words) in [
            ('a', &edge.source, ["src", "source", "from"]),
            ('b', &edge.target, ["dst", "target", "to"]),
        ] {
            let node = node_type(schema, name)?;
            check_described(schema, &node.properties, &node.property_types)?;
            target.add_end(end, node, words);
        }
        check_described(schema, &edge.properties, &edge.property_types)?;
        target.add_properties(&edge.property_types, edge.multiedge_key.properties());
        target.has_key = edge.multiedge_key != MultiedgeKey::Auto;
        target.ends = Some(Ends {
            source: edge.source.clone(),
            target: edge.target.clone(),
            directed: edge.directed,
        });
        Ok(target)
    }

    fn add_properties(&mut self, properties: &[Property], key: &[String]) {
        self.fields
            .extend(properties.iter().map(|property| Field::new(property, key)));
    }

    fn add_end(&mut self, end: char, node: &NodeType, words: [&str; 3]) {
        for property in &node.property_types {
            let field = Field::new(property, &node.primary_key);
            if !field.is_key {
                continue;
            }
            let mut aliases: Vec<_> = words.map(|word| format!("{word}.{}", property.name)).into();
            if node.primary_key.len() == 1 {
                aliases.extend(words.map(String::from));
            }
            self.fields.push(Field {
                name: aliases.remove(0),
                aliases,
                end: Some(end),
                ..field
            });
        }
    }

    pub fn is_edges(&self) -> bool {
        self.ends.is_some()
    }

    /// The field that a header names: exactly, or else in one way loosely, or else by an alias.
    pub fn field_named(&self, header: &str) -> Option<usize> {
        let only = |matches: &dyn Fn(&Field) -> bool| {
            let mut found = (0..self.fields.len()).filter(|&index| matches(&self.fields[index]));
            let first = found.next()?;
            if found.next().is_none() {
                Some(first)
            } else {
                None
            }
        };
        let loose = loosely(header);
        only(&|field| field.name == header.trim())
            .or_else(|| only(&|field| loosely(&field.name) == loose))
            .or_else(|| only(&|field| field.aliases.iter().any(|alias| loosely(alias) == loose)))
    }

    /// The statement that writes `rows`, which have values for the fields `given`.
    pub fn insert<'r>(
        &self,
        given: &[usize],
        rows: impl Iterator<Item = &'r RowText>,
        on_conflict: OnConflict,
    ) -> String {
        let insert = match on_conflict {
            OnConflict::Reject => "INSERT",
            OnConflict::Ignore => "INSERT OR IGNORE",
            OnConflict::Update => "INSERT OR UPDATE",
            OnConflict::Replace => "INSERT OR REPLACE",
        };
        let type_name = quote_name(&self.type_name);
        let Some(ends) = &self.ends else {
            let mut statement = format!("USE {} {insert} ", self.graph);
            for row in rows {
                statement.extend(["(@", &type_name, " {", &row.text, "}),\n"]);
            }
            statement.truncate(statement.len() - ",\n".len());
            return statement;
        };
        let mut statement = table_head(given.len(), "");
        for row in rows {
            statement.extend(["(", &row.text, "),\n"]);
        }
        statement.truncate(statement.len() - ",\n".len());
        let mut properties = Vec::new();
        for (column, &index) in given.iter().enumerate() {
            let field = &self.fields[index];
            if !field.is_end() {
                properties.push(format!("{}: r.c{column}", field.quoted_name));
            }
        }
        let properties = if properties.is_empty() {
            String::new()
        } else {
            format!(" {{{}}}", properties.join(", "))
        };
        let (open, close) = if ends.directed {
            ("-", "->")
        } else {
            ("~", "~")
        };
        format!(
            "{statement}\n{} {insert} (a){open}[@{type_name}{properties}]{close}(b)",
            self.match_ends(ends)
        )
    }

    /// For edges, a read that gives the positions of those `rows` whose ends both exist.
    pub fn find_ends<'r>(&self, rows: impl Iterator<Item = &'r RowText>) -> Option<String> {
        let ends = self.ends.as_ref()?;
        let head = table_head(
            self.fields.iter().filter(|field| field.is_end()).count(),
            ", i",
        );
        let values: Vec<_> = rows
            .enumerate()
            .map(|(position, row)| format!("({}, {position})", &row.text[..row.ends_len]))
            .collect();
        Some(format!(
            "{head}{}\n{} RETURN r.i AS i",
            values.join(",\n"),
            self.match_ends(ends)
        ))
    }

    fn match_ends(&self, ends: &Ends) -> String {
        let mut clauses = format!("USE {} FOR r IN t", self.graph);
        for (end, node_type) in [('a', &ends.source), ('b', &ends.target)] {
            let keys = self
                .fields
                .iter()
                .enumerate()
                .filter(|(_, field)| field.end == Some(end));
            let tests: Vec<_> = keys
                .map(|(column, field)| format!("{end}.{} = r.c{column}", field.quoted_name))
                .collect();
            clauses += &format!(
                " MATCH ({end}@{}) WHERE {}",
                quote_name(node_type),
                tests.join(" AND ")
            );
        }
        clauses
    }
}

fn table_head(columns: usize, more: &str) -> String {
    let names: Vec<_> = (0..columns).map(|column| format!("c{column}")).collect();
    format!("TABLE t {{{}{more}}} =\n", names.join(", "))
}
