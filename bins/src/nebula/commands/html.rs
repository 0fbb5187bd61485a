//! `--html`.

use std::path::Path;

use anyhow::Context;
use dsh_graphs::cli;
use nebula_client::render::counted;
use nebula_client::{GraphSchema, SchemaReport};

use crate::page;
use crate::payload::Payload;

/// For the whole values that a page's panel shows.
pub const VALUE_BYTES: usize = 64 << 20;

pub fn result(file: &Path, payload: Option<Payload>, caption: &str) -> anyhow::Result<()> {
    let hint = "return whole nodes, edges or paths, as in `MATCH p = (a)-[e]->(b) RETURN p`";
    let payload = payload.with_context(|| {
        format!(
            "nothing to draw, so {} was not written; {hint}",
            file.display()
        )
    })?;
    std::fs::write(file, page::html(&payload, caption))
        .with_context(|| format!("cannot write {}", file.display()))?;
    let nodes = counted(payload.nodes.len(), "node");
    let edges = counted(payload.edges.len(), "edge");
    let part = if payload.truncated {
        ", a part of the result,"
    } else {
        ""
    };
    cli::note(format_args!(
        "Drew {nodes} and {edges}{part} in {}",
        file.display()
    ));
    Ok(())
}

pub fn schema(file: &Path, report: &SchemaReport) -> anyhow::Result<()> {
    let schema: &GraphSchema = report
        .schema
        .as_ref()
        .context("name the graph whose schema to draw")?;
    result(file, Some(Payload::of_schema(schema)), &schema.graph.name)
}
