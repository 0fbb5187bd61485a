//! `query`, and the running of one statement, which the console shares.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, ensure};
use dsh_graphs::{cli, mcp};
use nebula_client::render::counted;
use nebula_client::{Response, Session, Statement, Value, gql};

use super::{html, login, output, read_input};
use crate::arguments::{Format, Query};
use crate::failure::explain;
use crate::payload::Payload;
use crate::settings::Settings;

pub fn run(settings: &Settings, query: &Query, format: Format) -> anyhow::Result<()> {
    let script = match &query.file {
        Some(path) => {
            let bytes = read_input(path)?;
            let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
            ensure!(
                !malformed && !text.contains('\0'),
                "{} is not UTF-8; save it as UTF-8",
                path.display()
            );
            text.into_owned()
        }
        None => query.gql.clone().unwrap_or_default(),
    };
    let statements = gql::statements_with_lines(&script);
    ensure!(!statements.is_empty(), "there is no statement to run");
    login::with_session(settings, query.graph.as_deref(), async |session| {
        let mut drawing = None;
        let mut caption = String::new();
        for (number, &(line, statement)) in (1..).zip(&statements) {
            let outcome =
                login::interruptible(run_statement(session, statement, &query.parameters, format))
                    .await;
            let response = match statements.len() {
                1 if query.file.is_none() => outcome?,
                total => outcome.with_context(|| {
                    format!("stopped at statement {number} of {total}, on line {line}")
                })?,
            };
            if query.html.is_none() {
                continue;
            }
            if let Some(payload) = login::interruptible(Payload::of_result(
                &response,
                Some(session),
                html::VALUE_BYTES,
            ))
            .await?
            {
                drawing = Some(payload);
                // A page gets passed around, and a parameter can be a secret.
                caption = gql::without_parameters(statement);
            }
        }
        match &query.html {
            Some(file) => html::result(file, drawing, &caption),
            None => Ok(()),
        }
    })
}

/// Prints the result, then for a table its timing. After `CREATE GRAPH` it waits until the graph can be used.
pub async fn run_statement(
    session: &Session,
    text: &str,
    parameters: &[(String, Value)],
    format: Format,
) -> anyhow::Result<Arc<Response>> {
    let started = Instant::now();
    let statement = Statement::new(text).with_all(parameters.iter().cloned());
    let response = Arc::new(session.run(statement).await.map_err(explain)?);
    let elapsed = started.elapsed();
    let ready = session.wait_until_created(text).await;
    ready
        .map_err(explain)
        .context("it was created, but has not become ready")?;
    let printed = response.clone();
    // On another thread, so that Ctrl-C is heard while a long result prints.
    mcp::blocking(move || output::result(&printed, format)).await?;
    if matches!(format, Format::Table | Format::Vertical) {
        let outcome = match &response.table {
            Some(table) => counted(table.len(), "row"),
            None => "OK".into(),
        };
        let server_time = response.summary.server_time;
        cli::note(format_args!(
            "{outcome} in {elapsed:.1?} (server {server_time:.1?})"
        ));
    }
    Ok(response)
}
