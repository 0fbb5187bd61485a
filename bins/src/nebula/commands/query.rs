//! `query`, and the running of one statement, which the console shares.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, ensure};
use dsh_graphs::{cli, mcp};
use nebula_client::{Response, Session, gql};

use super::{html, login, output, read_input};
use crate::arguments::{Format, Query};
use crate::failure::explain;
use crate::report::{count, graph};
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
    let statements = gql::split_statements(&script);
    ensure!(!statements.is_empty(), "there is no statement to run");
    login::with_session(settings, query.graph.as_deref(), async |session| {
        let mut drawing = (None, String::new());
        for (number, statement) in (1..).zip(&statements) {
            let parameters = query
                .parameters
                .iter()
                .map(|(name, value)| (name, value.clone()));
            let statement = gql::with_parameters(statement, parameters)?;
            let outcome = login::interruptible(run_statement(session, &statement, format)).await;
            let response = match statements.len() {
                1 => outcome?,
                total => {
                    outcome.with_context(|| format!("stopped at statement {number} of {total}"))?
                }
            };
            if query.html.is_some()
                && let Some(payload) = login::interruptible(graph(&response, Some(session))).await?
            {
                drawing = (Some(payload), statement);
            }
        }
        query
            .html
            .as_ref()
            .map_or(Ok(()), |file| html::result(file, drawing.0, &drawing.1))
    })
}

/// Prints the result, then for a table its timing.
pub async fn run_statement(
    session: &Session,
    statement: &str,
    format: Format,
) -> anyhow::Result<Arc<Response>> {
    let started = Instant::now();
    let response = Arc::new(session.execute(statement).await.map_err(explain)?);
    let (elapsed, printed) = (started.elapsed(), response.clone());
    // On another thread, so that Ctrl-C is heard while a long result prints.
    mcp::blocking(move || output::result(&printed, format)).await?;
    if format == Format::Table {
        let outcome = response
            .table
            .as_ref()
            .map_or("OK".into(), |table| count(table.len(), "row"));
        cli::note(format_args!(
            "{outcome} in {elapsed:.1?} (server {:.1?})",
            response.summary.server_time
        ));
    }
    Ok(response)
}
