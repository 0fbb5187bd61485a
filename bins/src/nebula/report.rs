//! Results and schemas as text and JSON, for the command line and the tools alike.

use std::fmt::Write;
use std::sync::Arc;

use nebula_client::{
    ColumnInfo, GraphInfo, GraphPayload, GraphSchema, MultiedgeKey, Plan, Response, Session, Subgraph,
    TextTable,
};
use serde::Serialize;

use super::failure::explain;
use crate::cli::printable;
use crate::mcp::blocking;

/// A graph is drawn from this many rows at most.
const GRAPH_ROWS: usize = 10_000;

/// `3 rows`
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A result as JSON.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ResultFacts<'a, R> {
    columns: &'a [ColumnInfo],
    /// Of the whole result.
    row_count: usize,
    truncated: bool,
    affected_nodes: i64,
    affected_edges: i64,
    warnings: i64,
    server_time_us: u128,
    #[serde(skip_serializing_if = "str::is_empty")]
    cursor: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<&'a Plan>,
    /// Last, so that a printer can stream them.
    rows: R,
}

impl<'a, R> ResultFacts<'a, R> {
    /// `rows` serializes as the first `kept` rows.
    pub fn new(response: &'a Response, rows: R, kept: usize) -> Self {
        let (table, summary) = (response.table.as_ref(), &response.summary);
        let row_count = table.map_or(0, |table| table.len());
        Self {
            columns: table.map_or(&[], |table| table.columns()),
            row_count,
            truncated: kept < row_count,
            affected_nodes: summary.affected_nodes,
            affected_edges: summary.affected_edges,
            warnings: summary.warnings,
            server_time_us: summary.server_time.as_micros(),
            cursor: &response.cursor,
            plan: summary.plan.as_ref(),
            rows,
        }
    }
}

/// What follows the table: counts, the cursor and the plan. Each line ends with a newline.
pub fn summary_text(response: &Response) -> String {
    let (summary, mut text) = (&response.summary, String::new());
    let counts = [
        ("Affected nodes", summary.affected_nodes),
        ("Affected edges", summary.affected_edges),
        ("Exported records", summary.exported_records),
        ("Warnings", summary.warnings),
    ];
    text.extend(
        counts.iter().filter(|(_, count)| *count != 0).map(|(name, count)| format!("{name}: {count}\n")),
    );
    text.extend(summary.exported_paths.iter().map(|path| format!("Exported to: {path:?}\n")));
    text.extend(summary.log.lines().map(|line| format!("Log: {}\n", line.replace(char::is_control, " "))));
    if !response.cursor.is_empty() {
        text += &format!("Cursor: {:?}\n", response.cursor);
    }
    text.extend(summary.plan_table().map(|plan| plan.to_string()));
    text
}

/// The result's nodes and edges as a graph to draw, if it has any. Without a session to ask for the
/// primary keys, nodes are labelled with their internal ids.
pub async fn graph(
    response: &Arc<Response>,
    session: Option<&Session>,
) -> anyhow::Result<Option<GraphPayload>> {
    let drawable =
        |columns: &[ColumnInfo]| columns.iter().any(|column| column.data_type().may_hold_elements());
    let Some(table) = response.table.as_ref().filter(|table| drawable(table.columns())) else {
        return Ok(None);
    };
    let shared = response.clone();
    let rows =
        blocking(move || Ok(shared.table.as_ref().map(|table| table.first_rows(GRAPH_ROWS)).transpose()?));
    let rows = rows.await?.unwrap_or_default();
    let mut payload = match session {
        Some(session) => session.graph_payload(&rows).await,
        None => Some(Subgraph::new(&rows))
            .filter(|found| !found.is_empty())
            .map(|found| found.to_payload(&[])),
    };
    if let Some(payload) = &mut payload {
        payload.truncated |= rows.len() < table.len();
    }
    Ok(payload)
}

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
    /// Describes `graph`, or else the working graph, or else the only one.
    pub async fn fetch(session: &Session, graph: Option<String>) -> anyhow::Result<Self> {
        let graph = match graph.filter(|name| !name.is_empty()) {
            None => session.default_graph().await.map_err(explain)?,
            named => named,
        };
        let schema = match graph {
            Some(graph) => Some(Arc::unwrap_or_clone(session.schema(&graph).await.map_err(explain)?)),
            None => None,
        };
        Ok(Self { graphs: session.graphs().await.map_err(explain)?, schema })
    }
}

impl std::fmt::Display for SchemaReport {
    /// One line for each type, written as the pattern that matches it.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Some(GraphSchema { graph, nodes, edges, .. }) = &self.schema else {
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
            let parts = [("labels", labels.join(", ")), ("key", key), ("properties", properties.join(", "))];
            let given = parts.iter().filter(|(_, list)| !list.is_empty());
            given.map(|(name, list)| format!("{name}: {list}")).collect::<Vec<_>>().join("; ")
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
            let (open, close) = if edge.directed { ("-", "->") } else { ("~", "~") };
            let pattern = match edge.source.as_str() {
                "" => edge.pattern.clone(),
                source => format!("(@{source}){open}[@{}]{close}(@{})", edge.name, edge.target),
            };
            let key = match &edge.multiedge_key {
                MultiedgeKey::Properties(names) => names.join(", "),
                word => format!("({word:?})"),
            };
            writeln!(text, "  {pattern}  {}", describe(&edge.labels, key, &edge.properties))?;
        }
        let others: Vec<_> =
            self.graphs.iter().map(|other| other.name.as_str()).filter(|name| *name != graph.name).collect();
        if !others.is_empty() {
            writeln!(text, "Other graphs: {}", others.join(", "))?;
        }
        f.write_str(&printable(&text))
    }
}
