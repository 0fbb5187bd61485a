//! Prints results and schemas in the chosen format.

use dsh_graphs::cli;
use nebula_client::render::{self, Printer};
use nebula_client::{Response, SchemaReport};

use crate::arguments::Format;

pub fn result(response: &Response, format: Format) -> anyhow::Result<()> {
    let printer = Printer::new(match format {
        Format::Table => render::Format::Table,
        Format::Vertical => render::Format::Vertical,
        Format::Json => render::Format::Json,
        Format::Jsonl => render::Format::JsonLines,
        Format::Csv | Format::Excel => render::Format::Csv,
    });
    cli::write(|out| {
        if format == Format::Excel && response.table.is_some() {
            out.write_all("\u{FEFF}".as_bytes())?;
        }
        printer.parallel().print(response, out)
    })?;
    // These have no place for anything but rows.
    if matches!(format, Format::Jsonl | Format::Csv | Format::Excel) {
        render::summary(response).lines().for_each(cli::note);
    }
    Ok(())
}

pub fn schema(report: &SchemaReport, format: Format) -> anyhow::Result<()> {
    facts(report, report.to_string().trim_end(), format)
}

/// Prints something that is no table: as JSON if that was asked for, and otherwise as `text`.
pub fn facts(facts: &impl serde::Serialize, text: &str, format: Format) -> anyhow::Result<()> {
    match format {
        Format::Json => cli::print_json(facts),
        Format::Jsonl => cli::print(serde_json::to_string(facts)?),
        _ => cli::print(text),
    }
}
