//! Results and schemas, cut to what a model and a host can take.

use nebula_client::{GraphPayload, Response, Rows, TextTable};
use serde_json::json;

use crate::mcp::Reply;
use crate::nebula::report::{ResultFacts, SchemaReport, count, summary_text};

pub const DEFAULT_ROWS: usize = 100;
pub const MAX_ROWS: usize = 10_000;

/// With the summary and the notes, a text stays under 24,000 bytes.
const TABLE_BYTES: usize = 16_000;
const SUMMARY_BYTES: usize = 7_000;
const SCHEMA_BYTES: usize = TABLE_BYTES + SUMMARY_BYTES;
/// Cells get at least this much, unless one row would then be too long.
const CELL_BYTES: usize = 600;
/// DSH drops a connection that sends a line of 10 MiB, and the graph needs room too.
const STRUCTURED_ROW_BYTES: usize = 2 << 20;

pub fn result(
    response: &Response,
    max_rows: Option<usize>,
    graph: Option<GraphPayload>,
    working_graph: Option<String>,
) -> anyhow::Result<Reply> {
    let max_rows = max_rows.unwrap_or(DEFAULT_ROWS).min(MAX_ROWS);
    let mut rows =
        response.table.as_ref().map(|table| table.first_rows(max_rows)).transpose()?.unwrap_or_default();
    let mut text = match &response.table {
        Some(table) if !table.columns().is_empty() => table_text(&rows, table.len()),
        _ => "OK\n".into(),
    };
    text += &cut(summary_text(response), SUMMARY_BYTES, "");
    if let Some(graph) = &graph {
        let (nodes, edges) = (count(graph.nodes.len(), "node"), count(graph.edges.len(), "edge"));
        text += &format!(
            "Graph: {nodes}, {edges}{}\n",
            if graph.truncated { " (a part of the result)" } else { "" }
        );
    }
    if let (Some(name), None) = (&working_graph, &response.table) {
        text += &format!("Working graph: {name:.200}\n");
    }

    let mut bytes = 0;
    let fitting = rows.iter().take_while(|row| {
        bytes += serde_json::to_vec(row.values()).map_or(0, |json| json.len());
        bytes <= STRUCTURED_ROW_BYTES
    });
    rows.truncate(fitting.count());
    let mut facts = serde_json::to_value(ResultFacts::new(response, &rows, rows.len()))?;
    facts["workingGraph"] = json!(working_graph);
    if let Some(graph) = graph {
        facts["graphPayload"] = json!(graph);
    }
    Ok(Reply { structured: Some(facts), ..Reply::text(text.trim_end()) })
}

fn table_text(rows: &Rows, total: usize) -> String {
    // A few cells may share most of the budget, so that one long value can be read.
    let mut cell_bytes = (TABLE_BYTES / 2 / (rows.len() * rows.columns().len()).max(1)).max(CELL_BYTES);
    let (table, shown) = loop {
        let mut table = TextTable::new(rows.columns()).cut_cells_at(cell_bytes);
        let shown = rows.iter().take_while(|&row| table.push_within(row, TABLE_BYTES)).count();
        if shown > 0 || rows.is_empty() || cell_bytes < 16 {
            break (table, shown);
        }
        cell_bytes /= 2;
    };
    let mut text = cut(table.to_string(), TABLE_BYTES, " Return fewer columns, with short aliases.");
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
    Ok(Reply {
        structured: Some(facts),
        ..Reply::text(cut(report.to_string(), SCHEMA_BYTES, advice).trim_end())
    })
}

/// Keeps the whole lines that fit, and says how many did not.
fn cut(text: String, max_bytes: usize, advice: &str) -> String {
    if text.len() <= max_bytes {
        return text;
    }
    let (kept, rest) =
        text.split_at(text[..text.floor_char_boundary(max_bytes)].rfind('\n').map_or(0, |end| end + 1));
    format!("{kept}({} left out.{advice})\n", count(rest.lines().count(), "line"))
}
