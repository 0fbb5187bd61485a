//! The results of `SHOW GRAPHS` and of describing a graph type, a node type or an edge type, as typed values.

use serde::{Deserialize, Serialize};

use crate::decode::Result;
use crate::decode::rows::{Row, Rows};
use crate::value::Value;

/// A row of `SHOW GRAPHS`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GraphInfo {
    /// A temporary graph's name begins with `#`.
    pub name: String,
    /// The name of the graph type that it follows.
    pub graph_type: String,
    /// The catalog folder that it is in, such as `/default_schema`.
    pub schema: String,
    /// The user who owns it.
    pub owner: String,
    /// Empty, except for a temporary graph.
    pub extra: String,
}

/// The value of the first of these columns that the row has. Server 5.0 used other names.
fn text_of(row: Row<'_>, names: &[&str]) -> Result<String> {
    let name = names
        .iter()
        .find(|&&name| row.columns.iter().any(|column| column.name() == name));
    Ok(row
        .try_get::<Option<String>>(*name.unwrap_or(&names[0]))?
        .unwrap_or_default())
}

impl GraphInfo {
    /// Reads the result of `SHOW GRAPHS`.
    pub fn from_rows(rows: &Rows) -> Result<Vec<Self>> {
        let read = |row| {
            let optional = |name| text_of(row, &[name]).unwrap_or_default();
            Ok(Self {
                name: text_of(row, &["name", "graph_name"])?,
                graph_type: text_of(row, &["graph_type", "graph_type_name"])?,
                schema: optional("schema"),
                owner: optional("owner"),
                extra: optional("extra"),
            })
        };
        rows.iter().map(read).collect()
    }
}

/// The node and edge types of a graph.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GraphSchema {
    /// The graph.
    pub graph: GraphInfo,
    /// Its node types.
    pub nodes: Vec<NodeType>,
    /// Its edge types.
    pub edges: Vec<EdgeType>,
    /// Why the server refused to give some types' [`Property`]s, if it did.
    #[serde(rename = "typesMissing", skip_serializing_if = "Option::is_none")]
    pub types_missing: Option<String>,
}

/// The graphs of a server, and the types of one of them. `Display` gives a line for each type.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SchemaReport {
    /// All that the server lists.
    pub graphs: Vec<GraphInfo>,
    /// `None` if no graph was named, and none is the obvious one.
    #[serde(flatten)]
    pub schema: Option<GraphSchema>,
}

/// A property of a node or edge type.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Property {
    /// Its name.
    pub name: String,
    /// Its type as the server writes it, such as `INT64` or `LIST<STRING>`.
    #[serde(rename = "type")]
    pub data_type: String,
    /// Whether it may be null.
    pub nullable: bool,
    /// The expression that gives its value when a write leaves it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
}

impl Property {
    /// Reads the result of `DESCRIBE NODE TYPE` or `DESCRIBE EDGE TYPE`.
    pub fn from_rows(rows: &Rows) -> Result<Vec<Self>> {
        let mut properties = Vec::new();
        for row in rows {
            let default = row
                .try_get::<&Value>("default")
                .map(Value::to_string)
                .unwrap_or_default();
            let has_default = !default.is_empty() && !default.eq_ignore_ascii_case("null");
            properties.push(Self {
                name: row.try_get("property_name")?,
                data_type: row.try_get("data_type")?,
                nullable: row.try_get("nullable")?,
                default: if has_default { Some(default) } else { None },
            });
        }
        Ok(properties)
    }
}

/// A node type.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct NodeType {
    /// What a pattern matches with `@Name`.
    pub name: String,
    /// What a pattern matches with `:Label`.
    pub labels: Vec<String>,
    /// The properties that identify a node.
    pub primary_key: Vec<String>,
    /// The names of its properties.
    pub properties: Vec<String>,
    /// Its properties with their types. Empty unless the type itself was described.
    pub property_types: Vec<Property>,
}

/// An edge type.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct EdgeType {
    /// What a pattern matches with `@Name`.
    pub name: String,
    /// The server's description, such as `(Actor)-[Act]->(Movie)`.
    pub pattern: String,
    /// The node type that it leaves. Empty if the pattern has a form that is not known.
    pub source: String,
    /// The node type that it enters. Empty if the pattern has a form that is not known.
    pub target: String,
    /// If false, the order of the ends means nothing.
    pub directed: bool,
    /// What a pattern matches with `:Label`.
    pub labels: Vec<String>,
    /// What tells parallel edges apart.
    pub multiedge_key: MultiedgeKey,
    /// The names of its properties.
    pub properties: Vec<String>,
    /// Its properties with their types. Empty unless the type itself was described.
    pub property_types: Vec<Property>,
}

/// What tells apart edges of one type between the same two nodes. In JSON, `"Unique"`, `"Auto"` or an array.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum MultiedgeKey {
    /// There can be only one such edge.
    Unique,
    /// The server numbers them.
    Auto,
    /// The values of these properties.
    #[serde(untagged)]
    Properties(Vec<String>),
}

impl MultiedgeKey {
    /// The key's properties, if it has any.
    pub fn properties(&self) -> &[String] {
        if let Self::Properties(names) = self {
            names
        } else {
            &[]
        }
    }
}

impl GraphSchema {
    /// Reads the result of `DESC GRAPH TYPE` for the type of `graph`.
    pub fn from_rows(graph: GraphInfo, rows: &Rows) -> Result<Self> {
        const KEY: &str = "primary_key/multiedge_key";
        let mut schema = Self {
            graph,
            nodes: Vec::new(),
            edges: Vec::new(),
            types_missing: None,
        };
        for row in rows {
            let list = |column| {
                row.try_get::<Option<Vec<String>>>(column)
                    .map(Option::unwrap_or_default)
            };
            let name: String = row.try_get("type_name")?;
            let labels = list("labels")?;
            let properties = list("properties")?;
            let entity: &str = row.try_get("entity_type")?;
            if entity.eq_ignore_ascii_case("node") {
                schema.nodes.push(NodeType {
                    name,
                    labels,
                    primary_key: list(KEY)?,
                    properties,
                    property_types: Vec::new(),
                });
                continue;
            }
            let multiedge_key = match row.try_get::<&Value>(KEY)? {
                Value::String(word) if word.eq_ignore_ascii_case("auto") => MultiedgeKey::Auto,
                Value::String(_) | Value::Null => MultiedgeKey::Unique,
                Value::List(names) if names.is_empty() => MultiedgeKey::Auto,
                _ => MultiedgeKey::Properties(list(KEY)?),
            };
            let pattern: String = row.try_get("type_pattern")?;
            let (source, target, directed) = ends(&pattern, &name).unwrap_or(("", "", true));
            let source = source.into();
            let target = target.into();
            schema.edges.push(EdgeType {
                name,
                pattern,
                source,
                target,
                directed,
                labels,
                multiedge_key,
                properties,
                property_types: Vec::new(),
            });
        }
        Ok(schema)
    }

    /// The node type of this name.
    pub fn node_type(&self, name: &str) -> Option<&NodeType> {
        self.nodes.iter().find(|node| node.name == name)
    }

    /// The edge type of this name.
    pub fn edge_type(&self, name: &str) -> Option<&EdgeType> {
        self.edges.iter().find(|edge| edge.name == name)
    }
}

/// The source, the target and whether the edge is directed. Names can hold brackets, so the pattern is
/// split at the edge's own name.
fn ends<'a>(pattern: &'a str, edge: &str) -> Option<(&'a str, &'a str, bool)> {
    let inner = pattern.trim().strip_prefix('(')?.strip_suffix(')')?;
    let split = |open: &str, close: &str| {
        let (left, right) = ["", "`"].iter().find_map(|quote| {
            inner.split_once(&format!("){open}[{quote}{edge}{quote}]{close}("))
        })?;
        Some((left.trim_matches('`'), right.trim_matches('`')))
    };
    if let Some((source, target)) = split("-", "->") {
        return Some((source, target, true));
    }
    if let Some((target, source)) = split("<-", "-") {
        return Some((source, target, true));
    }
    let (one, other) = split("~", "~")?;
    Some((one, other, false))
}

#[cfg(test)]
mod tests {
    use super::ends;

    #[test]
    fn patterns_give_their_ends() {
        assert_eq!(ends("(A)-[E]->(B)", "E"), Some(("A", "B", true)));
        assert_eq!(ends("(A)<-[E]-(B)", "E"), Some(("B", "A", true)));
        assert_eq!(ends("(A)~[E]~(A)", "E"), Some(("A", "A", false)));
        assert_eq!(
            ends("(人 (x))-[`a]b`]->(`B c`)", "a]b"),
            Some(("人 (x)", "B c", true))
        );
        assert_eq!(ends("A to B", "E"), None);
    }
}
