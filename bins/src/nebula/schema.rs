//! Schemas as text and JSON, for the command line and the tools alike.

use std::fmt::Write;
use std::sync::Arc;

use dsh_graphs::cli::printable;
use nebula_client::{GraphInfo, GraphSchema, MultiedgeKey, Session, TextTable};
use serde::Serialize;

use super::failure::explain;
use super::report::count;

/// The graphs, and the types of one of them.
#[derive(Serialize)]
pub struct SchemaReport {
    /// All that the server lists.
    pub graphs: Vec<GraphInfo>,
    /// `None` if no graph was named, and none is the obvious one.
    #[serde(flatten)]
    pub schema: Option<GraphSchema>,
}

impl SchemaReport {
    /// Whether it takes about a millisecond at most to format.
    pub fn is_small(&self) -> bool {
        let types = self
            .schema
            .as_ref()
            .map_or(0, |schema| schema.nodes.len() + schema.edges.len());
        self.graphs.len() + types <= 50
    }

    /// Describes `graph`, or else the working graph, or else the only one.
    pub async fn fetch(session: &Session, graph: Option<String>) -> anyhow::Result<Self> {
        let graph = match graph.filter(|name| !name.is_empty()) {
            None => session.default_graph().await.map_err(explain)?,
            named => named,
        };
        let schema = match graph {
            Some(graph) => Some(Arc::unwrap_or_clone(
                session.schema(&graph).await.map_err(explain)?,
            )),
            None => None,
        };
        Ok(Self {
            graphs: session.graphs().await.map_err(explain)?,
            schema,
        })
    }
}

impl std::fmt::Display for SchemaReport {
    /// One line for each type, written as the pattern that matches it.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Some(GraphSchema {
            graph,
            nodes,
            edges,
            ..
        }) = &self.schema
        else {
            if self.graphs.is_empty() {
                return writeln!(f, "The server has no graphs.");
            }
            let mut table = TextTable::with_headers(["graph", "graph type", "schema"]);
            self.graphs
                .iter()
                .for_each(|graph| table.push_text([&graph.name, &graph.graph_type, &graph.schema]));
            return writeln!(f, "{table}Name one of these graphs to see its types.");
        };
        let mut text = format!(
            "Graph {} of type {}\n{}:\n",
            graph.name,
            graph.graph_type,
            count(nodes.len(), "node type")
        );
        let describe = |labels: &[String], key: String, properties: &[String]| {
            let parts = [
                ("labels", labels.join(", ")),
                ("key", key),
                ("properties", properties.join(", ")),
            ];
            let given = parts.iter().filter(|(_, list)| !list.is_empty());
            given
                .map(|(name, list)| format!("{name}: {list}"))
                .collect::<Vec<_>>()
                .join("; ")
        };
        for node in nodes {
            writeln!(
                text,
                "  (@{})  {}",
                node.name,
                describe(&node.labels, node.primary_key.join(", "), &node.properties)
            )?;
        }
        writeln!(text, "{}:", count(edges.len(), "edge type"))?;
        for edge in edges {
            let (open, close) = if edge.directed {
                ("-", "->")
            } else {
                ("~", "~")
            };
            let pattern = match edge.source.as_str() {
                "" => edge.pattern.clone(),
                source => format!("(@{source}){open}[@{}]{close}(@{})", edge.name, edge.target),
            };
            let key = match &edge.multiedge_key {
                MultiedgeKey::Properties(names) => names.join(", "),
                word => format!("({word:?})"),
            };
            writeln!(
                text,
                "  {pattern}  {}",
                describe(&edge.labels, key, &edge.properties)
            )?;
        }
        let others: Vec<_> = self
            .graphs
            .iter()
            .map(|other| other.name.as_str())
            .filter(|name| *name != graph.name)
            .collect();
        if !others.is_empty() {
            writeln!(text, "Other graphs: {}", others.join(", "))?;
        }
        f.write_str(&printable(&text))
    }
}
