use std::fmt;

use unicode_width::UnicodeWidthStr;

use super::text::{Quoting, push_escaped, push_value};
use crate::{ColumnInfo, Row, Rows};

/// Other rows are not padded to match a cell wider than this. One huge cell would otherwise multiply
/// the size of the table by its number of rows.
const MAX_PADDED_WIDTH: usize = 1000;
/// Each line of a cell pads every other column, so after these its breaks are escaped.
const MAX_CELL_LINES: usize = 200;

/// An ASCII table, as the `ngql` console draws it. `Display` prints it.
///
/// Widths are those of a terminal, so a CJK character counts as two. A line break in a cell continues the
/// row on the next line. Other control characters are escaped, so a value cannot drive the terminal.
#[derive(Debug, Clone)]
pub struct TextTable {
    /// Every cell's text, end to end.
    text: String,
    /// Row after row, the header first.
    cells: Vec<Cell>,
    widths: Vec<usize>,
    /// The lines that the rows print as.
    lines: usize,
    /// Bytes that the cells take beyond their padded widths.
    surplus: usize,
    max_cell_bytes: usize,
    cut_cells: usize,
}

#[derive(Debug, Clone, Copy)]
struct Cell {
    /// It starts where the cell before it ends.
    end: usize,
    width: u16,
    has_breaks: bool,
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
            lines: 0,
            surplus: 0,
            max_cell_bytes: usize::MAX,
            cut_cells: 0,
        };
        table.push_text(headers);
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

    /// Adds the rows of `other`, which has the same columns. This lets several threads format one table.
    pub fn append(&mut self, other: &Self) {
        assert_eq!(self.widths.len(), other.widths.len(), "the tables have different columns");
        let (header, body) = other.cells.split_at(other.widths.len());
        let (start, shift) = (header.last().map_or(0, |cell| cell.end), self.text.len());
        self.text.push_str(&other.text[start..]);
        self.cells.extend(body.iter().map(|cell| Cell { end: cell.end - start + shift, ..*cell }));
        self.lines += other.lines - 1;
        self.widths.iter_mut().zip(&other.widths).for_each(|(width, other)| *width = (*width).max(*other));
        self.surplus += other.surplus;
        self.cut_cells += other.cut_cells;
    }

    /// Adds a row, unless the table would then print as more than `max_bytes`. Says whether it did.
    pub fn push_within(&mut self, row: Row<'_>, max_bytes: usize) -> bool {
        let (text_len, cell_count, widths) = (self.text.len(), self.cells.len(), self.widths.clone());
        let counts = (self.lines, self.surplus, self.cut_cells);
        self.push(row);
        let fits = self.printed_len() <= max_bytes;
        if !fits {
            self.text.truncate(text_len);
            self.cells.truncate(cell_count);
            (self.widths, (self.lines, self.surplus, self.cut_cells)) = (widths, counts);
        }
        fits
    }

    /// An upper bound on the bytes that it prints as.
    fn printed_len(&self) -> usize {
        let line: usize = self.widths.iter().map(|width| width + 3).sum();
        (line + 2) * (self.lines + 3) + self.surplus
    }

    fn push_cells<T>(&mut self, cells: impl IntoIterator<Item = T>, push: impl Fn(&mut String, T)) {
        let (mut cells, mut row_lines) = (cells.into_iter(), 1);
        for column in 0..self.widths.len() {
            let start = self.text.len();
            if let Some(cell) = cells.next() {
                push(&mut self.text, cell);
            }
            if self.text.len() - start > self.max_cell_bytes {
                self.text.truncate(self.text.floor_char_boundary(start + self.max_cell_bytes));
                self.text.push('…');
                self.cut_cells += 1;
            }
            let text = &self.text[start..];
            // Without an early exit this is one vectorized pass.
            let (width, lines) = if text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~')) {
                (self.measure(text.len(), text.len()), 1)
            } else if !text.contains(char::is_control) {
                (self.measure(text.len(), text.width()), 1)
            } else {
                self.escape_controls(start)
            };
            self.cells.push(Cell { end: self.text.len(), width: width as u16, has_breaks: lines > 1 });
            self.widths[column] = self.widths[column].max(width);
            row_lines = row_lines.max(lines);
        }
        self.lines += row_lines;
    }

    /// The width that one line of a cell asks of its column.
    #[inline]
    fn measure(&mut self, bytes: usize, width: usize) -> usize {
        let padded = width.min(MAX_PADDED_WIDTH);
        self.surplus += bytes.saturating_sub(padded);
        padded
    }

    /// Rewrites the text from `start` on, and gives its width and its number of lines.
    #[cold]
    fn escape_controls(&mut self, start: usize) -> (usize, usize) {
        let (raw, mut widest, mut lines) = (self.text.split_off(start), 0, 0);
        for line in raw.splitn(MAX_CELL_LINES, '\n') {
            self.text.extend((lines > 0).then_some('\n'));
            let start = self.text.len();
            for character in line.chars() {
                if character.is_control() {
                    push_escaped(&mut self.text, character)
                } else {
                    self.text.push(character)
                }
            }
            widest = widest.max(self.measure(self.text.len() - start, self.text[start..].width()));
            lines += 1;
        }
        (widest, lines)
    }

    /// `start` is where the text of the first of `cells` starts.
    fn write_rows(&self, cells: &[Cell], mut start: usize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (spaces, mut out) = (" ".repeat(MAX_PADDED_WIDTH + 1), String::new());
        let mut write_line = |cells: &mut dyn Iterator<Item = (&str, usize)>| {
            for ((text, width), column_width) in cells.zip(&self.widths) {
                out.extend(["| ", text, &spaces[..=column_width.saturating_sub(width)]]);
            }
            out.push_str("|\n");
            if out.len() < 1 << 16 { Ok(()) } else { f.write_str(out.drain(..).as_str()) }
        };
        for row in cells.chunks(self.widths.len()) {
            let texts = row.iter().map(|cell| {
                (&self.text[std::mem::replace(&mut start, cell.end)..cell.end], cell.width.into())
            });
            if !row.iter().any(|cell| cell.has_breaks) {
                write_line(&mut { texts })?;
                continue;
            }
            let mut columns: Vec<_> = texts.map(|(text, _)| text.split('\n').peekable()).collect();
            while columns.iter_mut().any(|lines| lines.peek().is_some()) {
                write_line(
                    &mut columns
                        .iter_mut()
                        .map(|lines| lines.next().map_or(("", 0), |line| (line, line.width()))),
                )?;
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
        let (header, body) = self.cells.split_at(self.widths.len());
        f.write_str(&rule)?;
        self.write_rows(header, 0, f)?;
        f.write_str(&rule)?;
        self.write_rows(body, header[header.len() - 1].end, f)?;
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
    fn appending_gives_the_table_of_all_rows() {
        let rows = [["a", "1"], ["two\nlines", "22"], ["林小满", "3"]];
        let mut joined = table(&rows[..1]);
        joined.append(&table(&rows[1..]));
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
