//! Prints results a few batches at a time, so that a large one is never all in memory as values.

use std::io;

use dsh_graphs::cli;
use nebula_client::{Response, Row, Rows, Table, TextTable};
use rayon::prelude::*;

use crate::arguments::Format;
use crate::report::{ResultFacts, summary_text};
use crate::schema::SchemaReport;

pub fn result(response: &Response, format: Format) -> anyhow::Result<()> {
    let no_table = Table::default();
    let table = response.table.as_ref().unwrap_or(&no_table);
    cli::write(|out| match format {
        Format::Table => {
            let mut text = TextTable::new(table.columns());
            let to_text = |rows: &Rows| {
                let mut part = TextTable::new(table.columns());
                part.extend(rows);
                Ok(part)
            };
            each_batch(table, to_text, |part| {
                text.append(part);
                Ok(())
            })?;
            write!(out, "{text}{}", summary_text(response))
        }
        Format::Json => {
            const END: &str = "]}";
            let without_rows =
                serde_json::to_string(&ResultFacts::new(response, [(); 0], table.len()))?;
            out.write_all(
                without_rows
                    .strip_suffix(END)
                    .expect("the rows come last")
                    .as_bytes(),
            )?;
            // Every row is written with a comma before it, which the first does without.
            let mut skipped = 1;
            let to_json = |rows: &Rows| {
                join(rows, b",", b"", |json, row| {
                    serde_json::to_writer(json, row.values())
                })
            };
            each_batch(table, to_json, |json| {
                out.write_all(&json[std::mem::take(&mut skipped)..])
            })?;
            writeln!(out, "{END}")
        }
        Format::Jsonl => {
            let to_lines = |rows: &Rows| {
                join(rows, b"", b"\n", |json, row| {
                    serde_json::to_writer(json, &row)
                })
            };
            each_batch(table, to_lines, |lines| out.write_all(&lines))
        }
    })?;
    if format == Format::Jsonl {
        summary_text(response).lines().for_each(cli::note);
    }
    Ok(())
}

/// Formatting costs ten times what decoding does, so it runs on every core. `take` gets the parts in order.
fn each_batch<T: Send>(
    table: &Table,
    format: impl Fn(&Rows) -> io::Result<T> + Sync,
    mut take: impl FnMut(T) -> io::Result<()>,
) -> io::Result<()> {
    let mut batches = table
        .row_batches()
        .map(|rows| rows.map_err(io::Error::other))
        .peekable();
    while let Some(first) = batches.next() {
        // A small result starts no threads.
        if batches.peek().is_none() {
            return take(format(&first?)?);
        }
        let others = batches.by_ref().take(2 * rayon::current_num_threads() - 1);
        let window: Vec<_> = [first].into_iter().chain(others).collect();
        let parts: Vec<_> = window.into_par_iter().map(|rows| format(&rows?)).collect();
        parts.into_iter().try_for_each(|part| take(part?))?;
    }
    Ok(())
}

fn join(
    rows: &Rows,
    before: &[u8],
    after: &[u8],
    write: impl Fn(&mut Vec<u8>, Row<'_>) -> serde_json::Result<()>,
) -> io::Result<Vec<u8>> {
    let mut json = Vec::new();
    for row in rows {
        json.extend_from_slice(before);
        write(&mut json, row)?;
        json.extend_from_slice(after);
    }
    Ok(json)
}

pub fn schema(report: &SchemaReport, format: Format) -> anyhow::Result<()> {
    match format {
        Format::Table => cli::write(|out| write!(out, "{report}")),
        Format::Json => cli::print_json(report),
        Format::Jsonl => cli::print(serde_json::to_string(report)?),
    }
}
