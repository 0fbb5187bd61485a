//! A schema as text: one line for each type, written as the pattern that matches it.

use std::fmt;

use super::summary::counted;
use super::table::TextTable;
use super::text::printable;
use crate::schema::{EdgeType, GraphSchema, MultiedgeKey, Property, SchemaReport};

impl fmt::Display for SchemaReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(schema) = &self.schema else {
            if self.graphs.is_empty() {
                return writeln!(f, "The server has no graphs.");
            }
            let mut table = TextTable::with_headers(["graph", "graph type", "schema"]);
            for graph in &self.graphs {
                table.push_text([&graph.name, &graph.graph_type, &graph.schema]);
            }
            return writeln!(f, "{table}Name one of these graphs to see its types.");
        };
        write!(f, "{schema}")?;
        let names = self.graphs.iter().map(|graph| graph.name.as_str());
        let others: Vec<_> = names.filter(|name| *name != schema.graph.name).collect();
        if !others.is_empty() {
            writeln!(f, "Other graphs: {}", printable(&others.join(", ")))?;
        }
        Ok(())
    }
}

impl fmt::Display for GraphSchema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = vec![format!(
            "Graph {} of type {}",
            self.graph.name, self.graph.graph_type
        )];
        if let Some(reason) = &self.types_missing {
            lines.push(format!("Some property types are unknown, because the server refused to describe them: {reason:.200}"));
        }
        lines.push(format!("{}:", counted(self.nodes.len(), "node type")));
        for node in &self.nodes {
            let key = node.primary_key.join(", ");
            let properties = properties(&node.properties, &node.property_types, &node.primary_key);
            lines.push(format!(
                "  (@{})  {}",
                node.name,
                describe(&node.labels, key, properties)
            ));
        }
        lines.push(format!("{}:", counted(self.edges.len(), "edge type")));
        for edge in &self.edges {
            let key = match &edge.multiedge_key {
                MultiedgeKey::Properties(names) => names.join(", "),
                word => format!("({word:?})"),
            };
            let properties = properties(
                &edge.properties,
                &edge.property_types,
                edge.multiedge_key.properties(),
            );
            lines.push(format!(
                "  {}  {}",
                pattern(edge),
                describe(&edge.labels, key, properties)
            ));
        }
        writeln!(f, "{}", printable(&lines.join("\n")))
    }
}

fn pattern(edge: &EdgeType) -> String {
    let EdgeType {
        source,
        name,
        target,
        ..
    } = edge;
    if source.is_empty() {
        edge.pattern.clone()
    } else if edge.directed {
        format!("(@{source})-[@{name}]->(@{target})")
    } else {
        format!("(@{source})~[@{name}]~(@{target})")
    }
}

/// `id INT64, name STRING NOT NULL`. That a key is never null goes without saying.
fn properties(names: &[String], types: &[Property], key: &[String]) -> String {
    if types.is_empty() {
        return names.join(", ");
    }
    let declare = |property: &Property| {
        let mut text = format!("{} {}", property.name, property.data_type);
        if !property.nullable && !key.contains(&property.name) {
            text += " NOT NULL";
        }
        if let Some(default) = &property.default {
            text += &format!(" DEFAULT {default}");
        }
        text
    };
    types.iter().map(declare).collect::<Vec<_>>().join(", ")
}

fn describe(labels: &[String], key: String, properties: String) -> String {
    let mut parts = Vec::new();
    for (name, list) in [
        ("labels", labels.join(", ")),
        ("key", key),
        ("properties", properties),
    ] {
        if !list.is_empty() {
            parts.push(format!("{name}: {list}"));
        }
    }
    parts.join("; ")
}
