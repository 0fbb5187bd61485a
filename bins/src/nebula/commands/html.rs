//! `--html`.

use std::path::Path;

use anyhow::Context;
use dsh_graphs::cli;
use nebula_client::{GraphPayload, GraphSchema};

use crate::page;
use crate::report::count;
use crate::schema::SchemaReport;

pub fn result(file: &Path, payload: Option<GraphPayload>, caption: &str) -> anyhow::Result<()> {
    let hint = "return whole nodes, edges or paths, as in `MATCH p = (a)-[e]->(b) RETURN p`";
    let payload = payload.with_context(|| {
        format!(
            "nothing to draw, so {} was not written; {hint}",
            file.display()
        )
    })?;
    std::fs::write(file, page::html(&payload, caption))
        .with_context(|| format!("cannot write {}", file.display()))?;
    let (nodes, edges) = (
        count(payload.nodes.len(), "node"),
        count(payload.edges.len(), "edge"),
    );
    cli::note(format_args!(
        "Drew {nodes} and {edges} in {}",
        file.display()
    ));
    Ok(())
}

pub fn schema(file: &Path, report: &SchemaReport) -> anyhow::Result<()> {
    let schema: &GraphSchema = report
        .schema
        .as_ref()
        .context("name the graph whose schema to draw")?;
    result(file, Some(schema.to_payload()), &schema.graph.name)
}
