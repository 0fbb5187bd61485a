//! Results and schemas, cut to what a model and a host can take.

use std::collections::BinaryHeap;

use dsh_graphs::mcp::Reply;
use nebula_client::{GraphPayload, Response, Rows, TextTable};
use serde_json::{Value, json};

use crate::report::{ResultFacts, count, summary_text};
use crate::schema::SchemaReport;

pub const DEFAULT_ROWS: usize = 100;
pub const MAX_ROWS: usize = 10_000;

/// With the summary and the notes, a text stays under 24,000 bytes.
const TABLE_BYTES: usize = 16_000;
const SUMMARY_BYTES: usize = 7_000;
const SCHEMA_BYTES: usize = TABLE_BYTES + SUMMARY_BYTES;
/// Cells get at least this much, unless one row would then be too long.
const CELL_BYTES: usize = 600;
const STRUCTURED_ROW_BYTES: usize = 2 << 20;
/// DSH drops a connection that sends a line of 10 MiB.
const STRUCTURED_BYTES: usize = 8 << 20;

pub fn result(
    response: &Response,
    max_rows: Option<usize>,
    graph: Option<GraphPayload>,
    working_graph: Option<String>,
) -> anyhow::Result<Reply> {
    let max_rows = max_rows.unwrap_or(DEFAULT_ROWS).min(MAX_ROWS);
    let rows = response
        .table
        .as_ref()
        .map(|table| table.first_rows(max_rows))
        .transpose()?
        .unwrap_or_default();
    let mut text = match &response.table {
        Some(table) if !table.columns().is_empty() => table_text(&rows, table.len()),
        _ => "OK\n".into(),
    };
    text += &cut(summary_text(response), SUMMARY_BYTES, "");
    if let Some(graph) = &graph {
        let (nodes, edges) = (
            count(graph.nodes.len(), "node"),
            count(graph.edges.len(), "edge"),
        );
        text += &format!(
            "Graph: {nodes}, {edges}{}\n",
            if graph.truncated {
                " (a part of the result)"
            } else {
                ""
            }
        );
    }
    if let (Some(name), None) = (&working_graph, &response.table) {
        text += &format!("Working graph: {name:.200}\n");
    }

    let fitting = fitting_rows(&rows)?;
    let mut facts = serde_json::to_value(ResultFacts::new(response, (), fitting.len()))?;
    facts["rows"] = fitting.into();
    facts["workingGraph"] = json!(working_graph);
    if let Some(graph) = graph {
        facts["graphPayload"] = json!(graph);
    }
    within_limit(text, facts)
}

fn fitting_rows(rows: &Rows) -> anyhow::Result<Vec<Value>> {
    let (mut fitting, mut bytes) = (Vec::new(), 0);
    for row in rows {
        let json = serde_json::to_vec(row.values())?;
        bytes += json.len() + 1;
        if bytes > STRUCTURED_ROW_BYTES {
            break;
        }
        // Through its text, because `to_value` widens the FLOAT32 0.1 to 0.10000000149011612.
        fitting.push(serde_json::from_slice(&json)?);
    }
    Ok(fitting)
}

/// Leaves out the largest facts until the rest fit.
fn within_limit(mut text: String, mut facts: Value) -> anyhow::Result<Reply> {
    let fields = facts.as_object_mut().expect("the facts are a struct");
    let sizes = fields
        .iter()
        .map(|(key, value)| Ok((serde_json::to_vec(value)?.len(), key.clone())));
    let mut sizes = sizes.collect::<anyhow::Result<BinaryHeap<_>>>()?;
    while sizes.iter().map(|(size, _)| size).sum::<usize>() > STRUCTURED_BYTES
        && let Some((_, key)) = sizes.pop()
    {
        fields.remove(&key);
        text += &format!("The structured result lacks `{key}`, which is too large.\n");
    }
    Ok(Reply {
        structured: Some(facts),
        ..Reply::text(text.trim_end())
    })
}

fn table_text(rows: &Rows, total: usize) -> String {
    // A few cells may share most of the budget, so that one long value can be read.
    let mut cell_bytes =
        (TABLE_BYTES / 2 / (rows.len() * rows.columns().len()).max(1)).max(CELL_BYTES);
    let (table, shown) = loop {
        let mut table = TextTable::new(rows.columns()).cut_cells_at(cell_bytes);
        let shown = rows
            .iter()
            .take_while(|&row| table.push_within(row, TABLE_BYTES))
            .count();
        if shown > 0 || rows.is_empty() || cell_bytes < 16 {
            break (table, shown);
        }
        cell_bytes /= 2;
    };
    let mut text = cut(
        table.to_string(),
        TABLE_BYTES,
        " Return fewer columns, with short aliases.",
    );
    text += &match shown {
        _ if shown == total => format!("{}\n", count(total, "row")),
        _ if shown == rows.len() => format!(
            "Showing {shown} of {total} rows. For more, raise maxRows, or page with ORDER BY ... OFFSET {shown} LIMIT n.\n"
        ),
        _ => format!(
            "Showing {shown} of {total} rows, which is all that fits. For more, return fewer properties, or page with \
             ORDER BY ... OFFSET {shown} LIMIT n.\n"
        ),
    };
    if table.cut_cells() > 0 {
        text += &format!(
            "{} cut at `…`. Return fewer rows and columns to see more of each.\n",
            count(table.cut_cells(), "long cell")
        );
    }
    text
}

pub fn schema(report: &SchemaReport) -> anyhow::Result<Reply> {
    let advice = " For the rest, run SHOW GRAPHS, DESC GRAPH TYPE <graph type> or DESC NODE TYPE <name> OF <graph type>.";
    let mut facts = serde_json::to_value(report)?;
    if let Some(schema) = &report.schema {
        facts["graphPayload"] = json!(schema.to_payload());
    }
    within_limit(cut(report.to_string(), SCHEMA_BYTES, advice), facts)
}

/// Keeps the whole lines that fit, and says how many did not.
fn cut(text: String, max_bytes: usize, advice: &str) -> String {
    if text.len() <= max_bytes {
        return text;
    }
    let (kept, rest) = text.split_at(
        text[..text.floor_char_boundary(max_bytes)]
            .rfind('\n')
            .map_or(0, |end| end + 1),
    );
    format!(
        "{kept}({} left out.{advice})\n",
        count(rest.lines().count(), "line")
    )
}
