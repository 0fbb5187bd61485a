//! Prints results a batch at a time, so that a large one is never all in memory as values.

use std::io::{self, BufWriter, Write};

use nebula_client::{Response, Table, TextTable};
use serde::ser::{Error, SerializeSeq};
use serde::{Serialize, Serializer};

use crate::cli;
use crate::nebula::arguments::Format;
use crate::nebula::report::{ResultFacts, SchemaReport, summary_text};

pub fn result(response: &Response, format: Format) -> anyhow::Result<()> {
    let no_table = Table::default();
    let table = response.table.as_ref().unwrap_or(&no_table);
    match format {
        Format::Table => {
            let mut text = TextTable::new(table.columns());
            for rows in table.row_batches() {
                text.extend(&rows?);
            }
            cli::write(|out| write!(out, "{text}{}", summary_text(response)))
        }
        Format::Json => write_json(|out| line(out, &ResultFacts::new(response, AllRows(table), table.len()))),
        Format::Jsonl => {
            write_json(|out| {
                table.row_batches().try_for_each(|rows| {
                    rows.map_err(io::Error::other)?.iter().try_for_each(|row| line(out, &row))
                })
            })?;
            summary_text(response).lines().for_each(cli::note);
            Ok(())
        }
    }
}

pub fn schema(report: &SchemaReport, format: Format) -> anyhow::Result<()> {
    match format {
        Format::Table => cli::write(|out| write!(out, "{report}")),
        Format::Json => cli::print_json(report),
        Format::Jsonl => write_json(|out| line(out, report)),
    }
}

/// JSON is written a few bytes at a time, which a writer of a known type takes without a call.
fn write_json(body: impl FnOnce(&mut BufWriter<&mut dyn Write>) -> io::Result<()>) -> anyhow::Result<()> {
    cli::write(|out| {
        let mut out = BufWriter::with_capacity(1 << 17, out);
        body(&mut out).and_then(|()| out.flush())
    })
}

fn line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}

struct AllRows<'a>(&'a Table);

impl Serialize for AllRows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut array = serializer.serialize_seq(Some(self.0.len()))?;
        for rows in self.0.row_batches() {
            rows.map_err(S::Error::custom)?
                .iter()
                .try_for_each(|row| array.serialize_element(row.values()))?;
        }
        array.end()
    }
}
