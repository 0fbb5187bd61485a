//! Prints a result a chunk at a time, so that a large one is never all in memory as values.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::allowance::SharedBudget;
use super::csv::push_cell;
use super::summary::{ResultJson, summary};
use super::table::TextTable;
use super::text::printable;
use super::writer::{RowLayout, Writer};
use crate::decode::Result;
use crate::decode::response::Response;
use crate::decode::table::{Batch, Table};

/// A way to print a result.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The `ngql` console's table, then the [`summary`].
    #[default]
    Table,
    /// A line for each value, row after row, then the [`summary`].
    Vertical,
    /// One document on one line, with an array for each row.
    Json,
    /// One object for each row.
    JsonLines,
    /// A header and a line for each row. A null is an empty cell, and a container or a graph element is its JSON.
    /// Text that a spreadsheet would run as a formula gets an apostrophe before it.
    Csv,
}

/// Prints whole results.
///
/// ```
/// use nebula_client::render::{Format, Printer};
///
/// # let bytes = &include_bytes!("../../tests/vectors/45_show_graphs.bin")[..];
/// # let response = nebula_client::Response::decode(bytes)?;
/// let mut csv = Vec::new();
/// Printer::new(Format::Csv).print(&response, &mut csv)?;
/// assert!(csv.starts_with(b"name,graph_type,schema,owner,extra\nmovie,movie_type,"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, Default)]
pub struct Printer {
    format: Format,
    #[cfg(feature = "parallel")]
    is_parallel: bool,
}

impl Printer {
    /// A printer that works on the caller's thread.
    pub fn new(format: Format) -> Self {
        Self {
            format,
            #[cfg(feature = "parallel")]
            is_parallel: false,
        }
    }

    /// Prints a large result on rayon's threads.
    #[cfg(feature = "parallel")]
    #[must_use]
    pub fn parallel(self) -> Self {
        Self {
            is_parallel: true,
            ..self
        }
    }

    /// Writes `response` to `out`. If its table cannot be read, the error holds a [`DecodeError`](crate::DecodeError).
    pub fn print(&self, response: &Response, out: &mut dyn Write) -> io::Result<()> {
        let no_table = Table::default();
        let table = response.table.as_ref().unwrap_or(&no_table);
        match self.format {
            Format::Table => write!(out, "{}{}", self.text_table(table)?, summary(response)),
            Format::Vertical => {
                print_vertically(table, out)?;
                out.write_all(summary(response).as_bytes())
            }
            Format::Json => {
                const END: &str = "]}";
                let document =
                    serde_json::to_string(&ResultJson::new(response, [(); 0], table.len()))?;
                let before_rows = document.strip_suffix(END).expect("the rows come last");
                out.write_all(before_rows.as_bytes())?;
                self.print_rows::<false>(table, &RowLayout::arrays(table), ",".len(), out)?;
                writeln!(out, "{END}")
            }
            Format::JsonLines => {
                self.print_rows::<false>(table, &RowLayout::objects(table), 0, out)
            }
            Format::Csv => {
                out.write_all(&csv_header(table))?;
                self.print_rows::<true>(table, &RowLayout::cells(table), 0, out)
            }
        }
    }

    fn text_table(&self, table: &Table) -> io::Result<TextTable> {
        let budget = SharedBudget::new(table.output_budget());
        let mut whole = TextTable::new(table.columns());
        let print = |chunk: &[Batch<'_>], part: &mut Option<TextTable>| {
            let part = part.insert(TextTable::new(table.columns()));
            let mut values = table.budget();
            let mut text = budget.allowance();
            chunk
                .iter()
                .try_for_each(|batch| part.push_batch(batch, &mut values, &mut text))
        };
        self.each_chunk(table, print, |part| {
            whole.append(part.take().expect("it was printed"));
            Ok(())
        })?;
        Ok(whole)
    }

    /// The first `skipped` bytes are left out.
    fn print_rows<const CSV: bool>(
        &self,
        table: &Table,
        layout: &RowLayout,
        mut skipped: usize,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let budget = SharedBudget::new(table.output_budget());
        let print = |chunk: &[Batch<'_>], bytes: &mut Vec<u8>| {
            *bytes = Writer::<CSV>::write(
                table,
                chunk,
                layout,
                std::mem::take(bytes),
                budget.allowance(),
            )?;
            Ok(())
        };
        self.each_chunk(table, print, |bytes| {
            out.write_all(&bytes[std::mem::take(&mut skipped)..])
        })
    }

    /// Has `print` fill a buffer from each chunk, and `take` empty the buffers in order. They are used again.
    fn each_chunk<T: Default + Send>(
        &self,
        table: &Table,
        print: impl Fn(&[Batch<'_>], &mut T) -> Result<()> + Sync,
        mut take: impl FnMut(&mut T) -> io::Result<()>,
    ) -> io::Result<()> {
        let chunks: Vec<_> = table.chunks().collect();
        // A small result starts no threads.
        #[cfg(feature = "parallel")]
        if self.is_parallel && chunks.len() > 1 {
            use rayon::prelude::*;

            let mut buffers = Vec::new();
            buffers.resize_with(4 * rayon::current_num_threads(), T::default);
            for window in chunks.chunks(buffers.len()) {
                let jobs = window.par_iter().zip(&mut buffers);
                let outcomes: Vec<_> = jobs.map(|(chunk, buffer)| print(chunk, buffer)).collect();
                for (outcome, buffer) in outcomes.into_iter().zip(&mut buffers) {
                    outcome.map_err(io::Error::other)?;
                    take(buffer)?;
                }
            }
            return Ok(());
        }
        let mut buffer = T::default();
        for chunk in chunks {
            print(&chunk, &mut buffer).map_err(io::Error::other)?;
            take(&mut buffer)?;
        }
        Ok(())
    }
}

fn csv_header(table: &Table) -> Vec<u8> {
    let mut header = Vec::new();
    for column in table.columns() {
        push_cell(&mut header, column.name());
        header.push(b',');
    }
    if let Some(last) = header.last_mut() {
        *last = b'\n';
    }
    header
}

fn print_vertically(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    /// An unaliased column is named by its whole expression, which should not push every value aside.
    const MAX_INDENT: usize = 40;
    let names: Vec<_> = table
        .columns()
        .iter()
        .map(|column| printable(column.name()))
        .collect();
    let widest = names.iter().map(|name| name.width()).max();
    let indent = widest.unwrap_or(0).min(MAX_INDENT);
    let line_break = format!("\n{:indent$} | ", "");
    let mut number = 0;
    for rows in table.row_batches() {
        for row in &rows.map_err(io::Error::other)? {
            number += 1;
            writeln!(out, "-[ row {number} ]-")?;
            for (name, value) in names.iter().zip(row.values()) {
                let padding = indent.saturating_sub(name.width());
                let text = printable(&value.to_console_string()).replace('\n', &line_break);
                writeln!(out, "{name}{:padding$} | {text}", "")?;
            }
        }
    }
    Ok(())
}
