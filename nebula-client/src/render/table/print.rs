//! A measured table as lines of text.

use std::fmt;

use super::{Block, TextTable, width_of};

impl fmt::Display for TextTable {
    /// Ends with a newline. A table without columns prints nothing.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.widths.is_empty() {
            return Ok(());
        }
        let mut rule = String::from("+");
        for width in &self.widths {
            rule += &"-".repeat(width + 2);
            rule.push('+');
        }
        writeln!(f, "{rule}")?;
        self.write_block(&self.header, f)?;
        writeln!(f, "{rule}")?;
        let mut has_rows = false;
        for block in self.earlier.iter().chain([&self.latest]) {
            self.write_block(block, f)?;
            has_rows |= !block.cells.is_empty();
        }
        if has_rows {
            writeln!(f, "{rule}")?;
        }
        Ok(())
    }
}

impl TextTable {
    fn write_block(&self, block: &Block, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut flush = |out: &mut Vec<u8>| {
            f.write_str(simdutf8::basic::from_utf8(out).expect("whole cells were copied"))
                .map(|()| out.clear())
        };
        let mut out = Vec::new();
        let mut rest = block.text.as_bytes();
        let padding = self.line_len();
        for row in block.cells.chunks(self.widths.len()) {
            let room = padding + row.iter().map(|cell| cell.len as usize).sum::<usize>();
            let texts = row.iter().map(|cell| {
                (
                    rest.split_off(..cell.len as usize)
                        .expect("each cell has its text"),
                    usize::from(cell.width),
                )
            });
            if row.iter().any(|cell| cell.has_breaks) {
                self.push_lines(&mut out, texts.map(|(text, _)| text));
            } else {
                self.push_line(&mut out, room, texts);
            }
            if out.len() >= 1 << 16 {
                flush(&mut out)?;
            }
        }
        flush(&mut out)
    }

    /// A row in which some cells have line breaks.
    fn push_lines<'a>(&self, out: &mut Vec<u8>, texts: impl Iterator<Item = &'a [u8]>) {
        let lines = |text| {
            simdutf8::basic::from_utf8(text)
                .expect("a whole cell")
                .split('\n')
                .peekable()
        };
        let mut columns: Vec<_> = texts.map(lines).collect();
        while columns.iter_mut().any(|lines| lines.peek().is_some()) {
            let room = self.line_len()
                + columns
                    .iter_mut()
                    .filter_map(|lines| Some(lines.peek()?.len()))
                    .sum::<usize>();
            let line = columns
                .iter_mut()
                .map(|lines| lines.next().unwrap_or_default());
            self.push_line(
                out,
                room,
                line.map(|text| (text.as_bytes(), width_of(text))),
            );
        }
    }

    /// Lays texts of the given widths over `room` spaces, which takes one copy for each instead of three.
    fn push_line<'a>(
        &self,
        out: &mut Vec<u8>,
        room: usize,
        cells: impl Iterator<Item = (&'a [u8], usize)>,
    ) {
        let mut at = out.len();
        out.resize(at + room, b' ');
        for ((text, width), column_width) in cells.zip(&self.widths) {
            out[at] = b'|';
            out[at + 2..][..text.len()].copy_from_slice(text);
            at += text.len() + column_width.saturating_sub(width) + 3;
        }
        out.truncate(at);
        out.extend_from_slice(b"|\n");
    }
}
