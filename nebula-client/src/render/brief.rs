//! Results and schemas, cut to what a language model can take. A cut text says what is missing and how to get it.

use super::summary::{counted, summary};
use super::table::TextTable;
use crate::decode::Result;
use crate::decode::response::Response;
use crate::decode::rows::Rows;
use crate::schema::SchemaReport;

/// Room for the sentences that say what was cut.
const NOTE_BYTES: usize = 500;
/// Cells get at least this much, unless one row would then be too long.
const CELL_BYTES: usize = 600;

/// A table of at most `max_rows` rows and the result's summary, in at most `max_bytes` (of 500 or more).
///
/// ```
/// # let bytes = &include_bytes!("../../tests/vectors/45_show_graphs.bin")[..];
/// # let response = nebula_client::Response::decode(bytes)?;
/// let text = nebula_client::render::brief(&response, 1, 4000)?;
/// assert!(text.contains("| movie |") && text.contains("Showing 1 of 2 rows."));
/// # Ok::<(), nebula_client::DecodeError>(())
/// ```
pub fn brief(response: &Response, max_rows: usize, max_bytes: usize) -> Result<String> {
    let room = max_bytes.saturating_sub(NOTE_BYTES);
    let summary_bytes = room / 23 * 7;
    let mut text = match &response.table {
        Some(table) if !table.columns().is_empty() => table_text(
            &table.first_rows(max_rows)?,
            table.len(),
            room - summary_bytes,
        ),
        _ => "OK\n".into(),
    };
    text += &cut(summary(response), summary_bytes, "");
    Ok(text)
}

/// The text of a schema, in at most `max_bytes` (of 500 or more).
pub fn brief_schema(report: &SchemaReport, max_bytes: usize) -> String {
    let advice = " For the rest, run SHOW GRAPHS, DESC GRAPH TYPE <graph type> or DESC NODE TYPE <name> OF <graph type>.";
    cut(
        report.to_string(),
        max_bytes.saturating_sub(NOTE_BYTES),
        advice,
    )
}

fn table_text(rows: &Rows, total: usize, max_bytes: usize) -> String {
    // A few cells may share most of the budget, so that one long value can be read.
    let cells = rows.len() * rows.columns().len();
    let mut cell_bytes = (max_bytes / 2 / cells.max(1)).max(CELL_BYTES);
    let (table, shown) = loop {
        let mut table = TextTable::new(rows.columns()).cut_cells_at(cell_bytes);
        let shown = rows
            .iter()
            .take_while(|&row| table.push_within(row, max_bytes))
            .count();
        if shown > 0 || rows.is_empty() || cell_bytes < 16 {
            break (table, shown);
        }
        cell_bytes /= 2;
    };
    let mut text = cut(
        table.to_string(),
        max_bytes,
        " Return fewer columns, with short aliases.",
    );
    let paging = format!("page with ORDER BY ... OFFSET {shown} LIMIT n");
    text += &if shown == total {
        format!("{}\n", counted(total, "row"))
    } else if shown == rows.len() {
        format!("Showing {shown} of {total} rows. For more, raise maxRows, or {paging}.\n")
    } else {
        format!(
            "Showing {shown} of {total} rows, which is all that fits. For more, return fewer properties, or {paging}.\n"
        )
    };
    if table.cut_cells() > 0 {
        let cells = counted(table.cut_cells(), "long cell");
        text +=
            &format!("{cells} cut at `…`. Return fewer rows and columns to see more of each.\n");
    }
    text
}

/// Keeps the whole lines that fit, and says how many did not.
fn cut(text: String, max_bytes: usize, advice: &str) -> String {
    if text.len() <= max_bytes {
        return text;
    }
    let fitting = &text[..text.floor_char_boundary(max_bytes)];
    let (kept, rest) = text.split_at(fitting.rfind('\n').map_or(0, |end| end + 1));
    let lines = counted(rest.lines().count(), "line");
    format!("{kept}({lines} left out.{advice})\n")
}
