//! Results and schemas as replies, within what a model and a host can take.

use std::collections::BinaryHeap;

use dsh_graphs::mcp::Reply;
use nebula_client::render::{self, ResultJson, counted};
use nebula_client::{Response, SchemaReport};
use serde_json::{Value, json};

use crate::payload::Payload;

pub const DEFAULT_ROWS: usize = 100;
pub const MAX_ROWS: usize = 10_000;
/// For each of the structured rows and the whole values of a graph.
pub const DATA_BYTES: usize = 2 << 20;
/// With the notes that are added here, a text stays under 24,000 bytes.
const TEXT_BYTES: usize = 23_500;
/// DSH drops a connection that sends a line of 10 MiB.
const STRUCTURED_BYTES: usize = 8 << 20;

pub fn result(
    response: &Response,
    max_rows: Option<usize>,
    graph: Option<Payload>,
    working_graph: Option<String>,
) -> anyhow::Result<Reply> {
    let max_rows = max_rows.unwrap_or(DEFAULT_ROWS).min(MAX_ROWS);
    let mut text = render::brief(response, max_rows, TEXT_BYTES)?;
    if let Some(graph) = &graph {
        let nodes = counted(graph.nodes.len(), "node");
        let edges = counted(graph.edges.len(), "edge");
        let part = if graph.truncated {
            " (a part of the result)"
        } else {
            ""
        };
        text += &format!("Graph: {nodes}, {edges}{part}\n");
    }
    if let Some(name) = &working_graph
        && response.table.is_none()
    {
        text += &format!("Working graph: {name:.200}\n");
    }

    let rows = fitting_rows(response, max_rows)?;
    let mut facts = serde_json::to_value(ResultJson::new(response, (), rows.len()))?;
    facts["rows"] = rows.into();
    facts["workingGraph"] = json!(working_graph);
    if let Some(graph) = graph {
        facts["graphPayload"] = json!(graph);
    }
    within_limit(text, facts)
}

pub fn schema(report: &SchemaReport) -> anyhow::Result<Reply> {
    let mut facts = serde_json::to_value(report)?;
    if let Some(schema) = &report.schema {
        facts["graphPayload"] = json!(Payload::of_schema(schema));
    }
    within_limit(render::brief_schema(report, TEXT_BYTES), facts)
}

fn fitting_rows(response: &Response, max_rows: usize) -> anyhow::Result<Vec<Value>> {
    let mut fitting = Vec::new();
    let Some(table) = &response.table else {
        return Ok(fitting);
    };
    let mut bytes = 0;
    for row in &table.first_rows(max_rows)? {
        let json = serde_json::to_vec(row.values())?;
        bytes += json.len() + 1;
        if bytes > DATA_BYTES {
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
