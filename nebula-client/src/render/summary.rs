//! What a result says beside its rows, as text and as JSON.

use serde::Serialize;

use super::text::printable;
use crate::decode::info::ColumnInfo;
use crate::decode::response::{Plan, Response};

/// A number and its noun, as in `1 row` and `3 rows`.
pub fn counted(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// What follows the rows: counts, the cursor and the plan. Each line ends with a newline.
pub fn summary(response: &Response) -> String {
    let summary = &response.summary;
    let mut text = String::new();
    for (name, count) in [
        ("Affected nodes", summary.affected_nodes),
        ("Affected edges", summary.affected_edges),
        ("Exported records", summary.exported_records),
        ("Warnings", summary.warnings),
    ] {
        if count != 0 {
            text += &format!("{name}: {count}\n");
        }
    }
    for path in &summary.exported_paths {
        text += &format!("Exported to: {path:?}\n");
    }
    for line in summary.log.lines() {
        text += &format!("Log: {}\n", printable(line));
    }
    if !response.cursor.is_empty() {
        text += &format!("Cursor: {:?}\n", response.cursor);
    }
    if let Some(plan) = summary.plan_table() {
        text += &plan.to_string();
    }
    text
}

/// Serializes as the document of [`Format::Json`](super::Format::Json), with rows of the caller's choice.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ResultJson<'a, R> {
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
    #[serde(skip_serializing_if = "is_zero")]
    exported_records: i64,
    #[serde(skip_serializing_if = "str::is_empty")]
    log: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<&'a Plan>,
    /// Last, so that a printer can stream them.
    rows: R,
}

fn is_zero(number: &i64) -> bool {
    *number == 0
}

impl<'a, R> ResultJson<'a, R> {
    /// `rows` serializes as the first `kept` rows of `response`.
    pub fn new(response: &'a Response, rows: R, kept: usize) -> Self {
        let table = response.table.as_ref();
        let summary = &response.summary;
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
            exported_records: summary.exported_records,
            log: &summary.log,
            plan: summary.plan.as_ref(),
            rows,
        }
    }
}
