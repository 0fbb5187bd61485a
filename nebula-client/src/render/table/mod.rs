//! The cells of a table, and their widths. `print` lays them out.

mod print;

use std::fmt;

use unicode_width::UnicodeWidthStr;

use crate::decode::Result;
use crate::decode::budget::Budget;
use crate::decode::info::ColumnInfo;
use crate::decode::rows::{Row, Rows};
use crate::decode::table::Batch;
use crate::decode::vector::Vector;
use crate::render::allowance::Allowance;
use crate::render::text::{Quoting, push_escaped, push_value};
use crate::value::Value;

/// Other rows are not padded to match a cell wider than this. One huge cell would otherwise multiply
/// the size of the table by its number of rows.
const MAX_PADDED_WIDTH: usize = 1000;
/// Each line of a cell pads every other column, so after these its breaks are escaped.
const MAX_CELL_LINES: usize = 200;
/// So that its length fits 32 bits, even if every character is escaped.
const MAX_CELL_BYTES: usize = 512 << 20;

/// An ASCII table, as the `ngql` console draws it. `Display` prints it.
///
/// Widths are those of a terminal, so a CJK character counts as two. A line break in a cell continues the
/// row on the next line. Other control characters are escaped, so a value cannot drive the terminal.
///
/// ```
/// let mut table = nebula_client::TextTable::with_headers(["name"]);
/// table.push_text(["林小满"]);
/// assert_eq!(table.to_string(), "+--------+\n| name   |\n+--------+\n| 林小满 |\n+--------+\n");
/// ```
#[derive(Debug, Clone)]
pub struct TextTable {
    header: Block,
    /// The rows that came before the last `append`. Joining them would copy the whole table.
    earlier: Vec<Block>,
    latest: Block,
    widths: Vec<usize>,
    /// The lines that the rows print as.
    lines: usize,
    /// Bytes that the cells take beyond their padded widths.
    surplus: usize,
    max_cell_bytes: usize,
    cut_cells: usize,
}

/// Some rows.
#[derive(Debug, Clone, Default)]
struct Block {
    /// Every cell's text, end to end.
    text: String,
    /// Row after row.
    cells: Vec<Cell>,
}

#[derive(Debug, Clone, Copy)]
struct Cell {
    len: u32,
    width: u16,
    has_breaks: bool,
}

/// The cell of a constant column, which is printed and measured once.
struct Constant {
    text: String,
    cell: Cell,
    lines: usize,
    surplus: usize,
}

/// Writes a value as a cell, and says whether it is sure to be printable ASCII.
fn push_cell_text(out: &mut String, value: &Value) -> bool {
    push_value(out, value, Quoting::WhenNested);
    value.has_fixed_size() || matches!(value, Value::Null | Value::Vector(_))
}

impl TextTable {
    /// A table with these columns and no rows yet.
    pub fn new(columns: &[ColumnInfo]) -> Self {
        Self::with_headers(columns.iter().map(ColumnInfo::name))
    }

    /// A table for rows of plain text.
    pub fn with_headers<'a>(headers: impl IntoIterator<Item = &'a str>) -> Self {
        let headers: Vec<_> = headers.into_iter().collect();
        let mut table = Self {
            header: Block::default(),
            earlier: Vec::new(),
            latest: Block::default(),
            widths: vec![0; headers.len()],
            lines: 0,
            surplus: 0,
            max_cell_bytes: MAX_CELL_BYTES,
            cut_cells: 0,
        };
        table.push_text(headers);
        table.header = std::mem::take(&mut table.latest);
        table
    }

    /// Cuts later cells to about this many bytes, ending them with `…`.
    #[must_use]
    pub fn cut_cells_at(self, max_cell_bytes: usize) -> Self {
        Self {
            max_cell_bytes: max_cell_bytes.min(MAX_CELL_BYTES),
            ..self
        }
    }

    /// How many cells were cut.
    pub fn cut_cells(&self) -> usize {
        self.cut_cells
    }

    /// Adds a row.
    pub fn push(&mut self, row: Row<'_>) {
        self.push_cells(row.values(), push_cell_text);
    }

    /// Adds the rows of a batch, without making owned rows of it.
    pub(crate) fn push_batch(
        &mut self,
        batch: &Batch<'_>,
        budget: &mut Budget,
        allowance: &mut Allowance<'_>,
    ) -> Result<()> {
        let mut columns = Vec::with_capacity(self.widths.len());
        for position in 0..self.widths.len() {
            columns.push((batch.prepare(position, budget)?.vector, None::<Constant>));
        }
        for row in 0..batch.len() {
            let mut row_lines = 1;
            for (position, (vector, constant)) in columns.iter_mut().enumerate() {
                let lines = match constant {
                    Some(constant) => self.repeat(constant),
                    None => self.push_borrowed(position, vector, row, budget, constant)?,
                };
                row_lines = row_lines.max(lines);
            }
            self.lines += row_lines;
            let used = self.latest.text.len() + size_of_val(&self.latest.cells[..]);
            allowance.cover(used, columns[0].0.cx)?;
        }
        Ok(())
    }

    /// Gives the cell's number of lines. If every row has this value, it is kept in `constant`.
    #[inline]
    fn push_borrowed(
        &mut self,
        position: usize,
        vector: &Vector<'_>,
        row: usize,
        budget: &mut Budget,
        constant: &mut Option<Constant>,
    ) -> Result<usize> {
        let mut value = Value::Null;
        budget.fill(&mut value, vector, row)?;
        let start = self.latest.text.len();
        let surplus = self.surplus;
        let is_ascii = push_cell_text(&mut self.latest.text, &value);
        let lines = self.end_cell(position, start, is_ascii);
        if vector.is_const() {
            *constant = Some(Constant {
                text: self.latest.text[start..].into(),
                cell: self.latest.cells[self.latest.cells.len() - 1],
                lines,
                surplus: self.surplus - surplus,
            });
        }
        Ok(lines)
    }

    fn repeat(&mut self, constant: &Constant) -> usize {
        self.latest.text.push_str(&constant.text);
        self.latest.cells.push(constant.cell);
        self.surplus += constant.surplus;
        constant.lines
    }

    /// Adds a row of plain text.
    pub fn push_text(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.push_cells(cells, |out, cell| {
            out.push_str(cell.as_ref());
            false
        });
    }

    /// Adds the rows of `other`, which has the same columns. This lets several threads format one table.
    pub fn append(&mut self, other: Self) {
        assert_eq!(
            self.widths.len(),
            other.widths.len(),
            "the tables have different columns"
        );
        self.earlier
            .push(std::mem::replace(&mut self.latest, other.latest));
        self.earlier.extend(other.earlier);
        self.lines += other.lines - 1;
        for (width, other) in self.widths.iter_mut().zip(other.widths) {
            *width = other.max(*width);
        }
        self.surplus += other.surplus;
        self.cut_cells += other.cut_cells;
    }

    /// Adds a row, unless the table would then print as more than `max_bytes`. Says whether it did.
    pub fn push_within(&mut self, row: Row<'_>, max_bytes: usize) -> bool {
        let text_len = self.latest.text.len();
        let cell_count = self.latest.cells.len();
        let widths = self.widths.clone();
        let counts = (self.lines, self.surplus, self.cut_cells);
        self.push(row);
        let fits = self.printed_len() <= max_bytes;
        if !fits {
            self.latest.text.truncate(text_len);
            self.latest.cells.truncate(cell_count);
            self.widths = widths;
            (self.lines, self.surplus, self.cut_cells) = counts;
        }
        fits
    }

    /// An upper bound on the bytes that it prints as.
    fn printed_len(&self) -> usize {
        self.line_len() * (self.lines + 3) + self.surplus
    }

    /// The bytes of a line whose cells are empty.
    fn line_len(&self) -> usize {
        self.widths.iter().map(|width| width + 3).sum::<usize>() + 2
    }

    /// `push` says whether it is sure to have written only printable ASCII.
    fn push_cells<T>(
        &mut self,
        cells: impl IntoIterator<Item = T>,
        push: impl Fn(&mut String, T) -> bool,
    ) {
        let mut cells = cells.into_iter();
        let mut row_lines = 1;
        for column in 0..self.widths.len() {
            let start = self.latest.text.len();
            let is_ascii = cells
                .next()
                .is_none_or(|cell| push(&mut self.latest.text, cell));
            row_lines = row_lines.max(self.end_cell(column, start, is_ascii));
        }
        self.lines += row_lines;
    }

    /// Cuts, escapes and measures the text from `start` on, as one cell. Gives its number of lines.
    #[inline(always)]
    fn end_cell(&mut self, column: usize, start: usize, mut is_ascii: bool) -> usize {
        let all = &mut self.latest.text;
        if all.len() - start > self.max_cell_bytes {
            all.truncate(all.floor_char_boundary(start + self.max_cell_bytes));
            all.push('…');
            is_ascii = false;
            self.cut_cells += 1;
        }
        let text = &all[start..];
        let len = text.len();
        let (width, lines) = if !is_ascii && may_hold_controls(text) {
            self.escape_controls(start)
        } else {
            let width = if is_ascii { len } else { width_of(text) };
            (self.measure(len, width), 1)
        };
        self.latest.cells.push(Cell {
            len: (self.latest.text.len() - start) as u32,
            width: width as u16,
            has_breaks: lines > 1,
        });
        self.widths[column] = self.widths[column].max(width);
        lines
    }

    /// The width that one line of a cell asks of its column.
    #[inline]
    fn measure(&mut self, bytes: usize, width: usize) -> usize {
        let padded = width.min(MAX_PADDED_WIDTH);
        self.surplus += bytes.saturating_sub(padded);
        padded
    }

    /// Rewrites the text from `start` on, and gives its width and its number of lines.
    fn escape_controls(&mut self, start: usize) -> (usize, usize) {
        let raw = self.latest.text.split_off(start);
        let mut widest = 0;
        let mut lines = 0;
        for line in raw.splitn(MAX_CELL_LINES, '\n') {
            let all = &mut self.latest.text;
            if lines > 0 {
                all.push('\n');
            }
            let start = all.len();
            if may_hold_controls(line) {
                for part in line.chars() {
                    if part.is_control() {
                        push_escaped(all, part);
                    } else {
                        all.push(part);
                    }
                }
            } else {
                all.push_str(line);
            }
            let len = all.len() - start;
            let width = width_of(&all[start..]);
            widest = widest.max(self.measure(len, width));
            lines += 1;
        }
        (widest, lines)
    }
}

// Without an early exit, each of these is one vectorized pass.

fn is_printable_ascii(text: &str) -> bool {
    text.bytes()
        .fold(true, |all, byte| all & matches!(byte, b' '..=b'~'))
}

/// The control characters beyond ASCII start with 0xC2.
fn may_hold_controls(text: &str) -> bool {
    text.bytes().fold(false, |any, byte| {
        any | matches!(byte, ..b' ' | 0x7F | 0xC2)
    })
}

fn width_of(text: &str) -> usize {
    if is_printable_ascii(text) {
        text.len()
    } else {
        text.width()
    }
}

impl<'a> Extend<Row<'a>> for TextTable {
    fn extend<I: IntoIterator<Item = Row<'a>>>(&mut self, rows: I) {
        rows.into_iter().for_each(|row| self.push(row));
    }
}

/// The rows as a [`TextTable`].
impl fmt::Display for Rows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = TextTable::new(self.columns());
        table.extend(self);
        table.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(rows: &[[&str; 2]]) -> TextTable {
        let mut table = TextTable::with_headers(["name", "n"]);
        rows.iter().for_each(|row| table.push_text(row));
        assert!(table.printed_len() >= table.to_string().len());
        table
    }

    #[test]
    fn wide_characters_count_twice() {
        let expected = "\
+--------+----+
| name   | n  |
+--------+----+
| 林小满 | 1  |
| é      | 22 |
+--------+----+
";
        assert_eq!(table(&[["林小满", "1"], ["é", "22"]]).to_string(), expected);
    }

    #[test]
    fn control_characters_stay_inside_their_cell() {
        let expected = r"+-----------+---+
| name      | n |
+-----------+---+
| one       | 1 |
| \x1b[2J\t |   |
+-----------+---+
";
        assert_eq!(table(&[["one\n\x1b[2J\t", "1"]]).to_string(), expected);
    }

    #[test]
    fn appending_gives_the_table_of_all_rows() {
        let rows = [["a", "1"], ["two\nlines", "22"], ["林小满", "3"]];
        let mut joined = table(&rows[..1]);
        joined.append(table(&rows[1..2]));
        joined.push_text(rows[2]);
        assert_eq!(joined.to_string(), table(&rows).to_string());
    }

    #[test]
    fn one_huge_cell_does_not_widen_every_row() {
        let huge = "x".repeat(100_000);
        let mut rows = vec![["a", "1"]; 100];
        rows.push([&huge, "2"]);
        let printed = table(&rows).to_string();
        assert!(printed.contains(&huge) && printed.len() < 250_000);
    }
}
