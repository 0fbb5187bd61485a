//! Results as text and JSON, for the command line and the tools alike.

use std::sync::Arc;

use dsh_graphs::cli::printable;
use dsh_graphs::mcp::blocking;
use nebula_client::{ColumnInfo, GraphPayload, Plan, Response, Session, Subgraph};
use serde::Serialize;

/// A graph is drawn from this many rows at most.
const GRAPH_ROWS: usize = 10_000;

/// `3 rows`
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Whether it takes about a millisecond at most to read and format. Rows count too, since constants take no room.
pub fn is_small(response: &Response) -> bool {
    response.message_len <= 16 << 10
        && response
            .table
            .as_ref()
            .is_none_or(|table| table.len() <= 100)
}

/// Runs `work` on another thread unless it is small. In a burst of calls each would start a thread, which keeps 2 MB.
pub async fn render<T: Send + 'static>(
    is_small: bool,
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    if is_small {
        work()
    } else {
        blocking(work).await
    }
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
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    exported_paths: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    exported_records: Option<i64>,
    #[serde(skip_serializing_if = "str::is_empty")]
    log: &'a str,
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
            exported_paths: &summary.exported_paths,
            exported_records: Some(summary.exported_records).filter(|&records| records != 0),
            log: &summary.log,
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
        counts
            .iter()
            .filter(|(_, count)| *count != 0)
            .map(|(name, count)| format!("{name}: {count}\n")),
    );
    text.extend(
        summary
            .exported_paths
            .iter()
            .map(|path| format!("Exported to: {path:?}\n")),
    );
    text.extend(
        summary
            .log
            .lines()
            .map(|line| format!("Log: {}\n", printable(line))),
    );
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
    let drawable = |columns: &[ColumnInfo]| {
        columns
            .iter()
            .any(|column| column.data_type().may_hold_elements())
    };
    let Some(table) = response
        .table
        .as_ref()
        .filter(|table| drawable(table.columns()))
    else {
        return Ok(None);
    };
    let shared = response.clone();
    let rows = render(is_small(response), move || {
        Ok(shared
            .table
            .as_ref()
            .map(|table| table.first_rows(GRAPH_ROWS))
            .transpose()?)
    });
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
