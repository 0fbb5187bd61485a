use std::fmt;

use unicode_width::UnicodeWidthStr;

use super::text::{Quoting, push_escaped, push_value};
use crate::{ColumnInfo, Row, Rows};

/// Other rows are not padded to match a cell wider than this. One huge cell would otherwise multiply
/// the size of the table by its number of rows.
const MAX_PADDED_WIDTH: usize = 1000;

/// An ASCII table, as the `ngql` console draws it. `Display` prints it.
///
/// Widths are those of a terminal, so a CJK character counts as two. A line break in a cell continues the
/// row on the next line. Other control characters are escaped, so a value cannot drive the terminal.
#[derive(Debug, Clone)]
pub struct TextTable {
    /// Every cell's text, end to end.
    text: String,
    /// One for each column of each printed line.
    cells: Vec<Cell>,
    widths: Vec<usize>,
    header_cells: usize,
    /// Bytes that the cells take beyond their padded widths.
    surplus: usize,
    max_cell_bytes: usize,
    cut_cells: usize,
}

#[derive(Debug, Clone, Copy, Default)]
struct Cell {
    start: usize,
    end: usize,
    width: usize,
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
            text: String::new(),
            cells: Vec::new(),
            widths: vec![0; headers.len()],
            header_cells: 0,
            surplus: 0,
            max_cell_bytes: usize::MAX,
            cut_cells: 0,
        };
        table.push_text(headers);
        table.header_cells = table.cells.len();
        table
    }

    /// Cuts later cells to about this many bytes, ending them with `…`.
    #[must_use]
    pub fn cut_cells_at(self, max_cell_bytes: usize) -> Self {
        Self { max_cell_bytes, ..self }
    }

    /// How many cells were cut.
    pub fn cut_cells(&self) -> usize {
        self.cut_cells
    }

    /// Adds a row.
    pub fn push(&mut self, row: Row<'_>) {
        self.push_cells(row.values(), |out, value| push_value(out, value, Quoting::WhenNested));
    }

    /// Adds a row of plain text.
    pub fn push_text(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.push_cells(cells, |out, cell| out.push_str(cell.as_ref()));
    }

    /// Adds a row, unless the table would then print as more than `max_bytes`. Says whether it did.
    pub fn push_within(&mut self, row: Row<'_>, max_bytes: usize) -> bool {
        let before = (self.text.len(), self.cells.len(), self.widths.clone(), self.surplus, self.cut_cells);
        self.push(row);
        let fits = self.printed_len() <= max_bytes;
        if !fits {
            self.text.truncate(before.0);
            self.cells.truncate(before.1);
            (self.widths, self.surplus, self.cut_cells) = (before.2, before.3, before.4);
        }
        fits
    }

    /// An upper bound on the bytes that it prints as.
    pub fn printed_len(&self) -> usize {
        let line: usize = self.widths.iter().map(|width| width + 3).sum();
        (line + 2) * (self.cells.len() / self.widths.len().max(1) + 3) + self.surplus
    }

    fn push_cells<T>(&mut self, cells: impl IntoIterator<Item = T>, push: impl Fn(&mut String, T)) {
        let (first, columns) = (self.cells.len(), self.widths.len());
        self.cells.resize(first + columns, Cell::default());
        for (column, cell) in cells.into_iter().take(columns).enumerate() {
            let start = self.text.len();
            push(&mut self.text, cell);
            if self.text.len() - start > self.max_cell_bytes {
                self.text.truncate(self.text.floor_char_boundary(start + self.max_cell_bytes));
                self.text.push('…');
                self.cut_cells += 1;
            }
            // Without an early exit this is one vectorized pass.
            let printable = self.text.as_bytes()[start..]
                .iter()
                .fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
            if printable {
                self.place(first, column, start, self.text.len() - start);
            } else if !self.text[start..].contains(char::is_control) {
                self.place(first, column, start, self.text[start..].width());
            } else {
                self.place_lines(first, column, start);
            }
        }
    }

    /// Makes the text from `start` on a cell of the line that begins at cell `line`.
    #[inline]
    fn place(&mut self, line: usize, column: usize, start: usize, width: usize) {
        let padded = width.min(MAX_PADDED_WIDTH);
        self.cells[line + column] = Cell { start, end: self.text.len(), width };
        self.widths[column] = self.widths[column].max(padded);
        self.surplus += (self.text.len() - start).saturating_sub(padded);
    }

    #[cold]
    fn place_lines(&mut self, first: usize, column: usize, start: usize) {
        /// Each further line pads every column, so after these the breaks are escaped.
        const MAX_LINES: usize = 200;
        let (raw, columns) = (self.text.split_off(start), self.widths.len());
        for (number, text) in raw.splitn(MAX_LINES, '\n').enumerate() {
            let (line, start) = (first + number * columns, self.text.len());
            self.cells.resize(self.cells.len().max(line + columns), Cell::default());
            for character in text.chars() {
                if character.is_control() {
                    push_escaped(&mut self.text, character)
                } else {
                    self.text.push(character)
                }
            }
            self.place(line, column, start, self.text[start..].width());
        }
    }

    fn write_lines(&self, cells: &[Cell], f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spaces = " ".repeat(MAX_PADDED_WIDTH + 1);
        let mut out = String::new();
        for line in cells.chunks(self.widths.len()) {
            for (cell, width) in line.iter().zip(&self.widths) {
                out.push_str("| ");
                out.push_str(&self.text[cell.start..cell.end]);
                out.push_str(&spaces[..=width.saturating_sub(cell.width)]);
            }
            out.push_str("|\n");
            if out.len() >= 1 << 16 {
                f.write_str(&out)?;
                out.clear();
            }
        }
        f.write_str(&out)
    }
}

impl fmt::Display for TextTable {
    /// Ends with a newline. A table without columns prints nothing.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.widths.is_empty() {
            return Ok(());
        }
        let rule =
            self.widths.iter().fold(String::from("+"), |rule, width| rule + &"-".repeat(width + 2) + "+")
                + "\n";
        let (header, body) = self.cells.split_at(self.header_cells);
        f.write_str(&rule)?;
        self.write_lines(header, f)?;
        f.write_str(&rule)?;
        self.write_lines(body, f)?;
        f.write_str(if body.is_empty() { "" } else { &rule })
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
    fn one_huge_cell_does_not_widen_every_row() {
        let huge = "x".repeat(100_000);
        let mut rows = vec![["a", "1"]; 100];
        rows.push([&huge, "2"]);
        let printed = table(&rows).to_string();
        assert!(printed.contains(&huge) && printed.len() < 250_000);
    }
}
