//! Source in an answer: the whole of a definition if it fits, and otherwise its shape.
//!
//! The shape is the lines that matter most, as many as fit: the header and the lines around a match, then code
//! from the outermost level inwards, and comments last.

use super::answer::{Section, SourceLine};
use super::row::{Symbol, counted, shortened};
use crate::query::Source;
use crate::text::files::prose_lines;

/// Bytes of one line that are shown.
const MAX_LINE: usize = 200;
/// Lines on each side of a match that are kept with it.
const CONTEXT: u32 = 2;
/// With less room than this, source says too little.
const LEAST_ROOM: usize = 160;
/// Room for the note that says how to get the rest.
const NOTE_BYTES: usize = 100;

/// A section with as much of `source` as fits in `room` bytes.
pub fn source_section(
    title: String,
    subject: Symbol,
    source: &Source,
    focus: u32,
    room: usize,
) -> Option<Section> {
    let room = room.checked_sub(title.len() + 1)?;
    let name_line = subject.line;
    let mut section = Section::new("source", title).about(subject);
    let lines = dedented(source);
    let cost = |line: &SourceLine| line.to_string().len();
    if lines.iter().map(cost).sum::<usize>() <= room {
        section.source = lines;
        return Some(section);
    }
    if room < LEAST_ROOM + NOTE_BYTES {
        return None;
    }

    let priorities = priorities(&lines, name_line, focus);
    let mut ranked: Vec<_> = priorities.into_iter().zip(lines).collect();
    ranked.sort_by_key(|(priority, line)| (*priority, line.line));
    let total = ranked.len();
    let mut spent = NOTE_BYTES;
    for (_, line) in ranked {
        spent += cost(&line);
        if spent > room {
            break;
        }
        section.source.push(line);
    }
    section.source.sort_by_key(|line| line.line);
    let missing = counted(total - section.source.len(), "line");
    Some(section.with_note(format!(
        "Its shape; {missing} left out. Raise the token budget, or read the file."
    )))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}

/// The lines that are not blank, without the indentation that they share.
fn dedented(source: &Source) -> Vec<SourceLine> {
    let lines = source.lines.iter().zip(source.first_line..);
    let lines = lines.filter(|(text, _)| !text.trim().is_empty());
    let shared = lines
        .clone()
        .map(|(text, _)| indent(text))
        .min()
        .unwrap_or(0);
    let dedent = |(text, line): (&String, u32)| {
        let text = shortened(text[shared..].trim_end(), MAX_LINE);
        let text = text.replace(|letter: char| letter.is_control() && letter != '\t', " ");
        SourceLine { line, text }
    };
    lines.map(dedent).collect()
}

/// The lowest is kept first.
fn priorities(lines: &[SourceLine], name_line: u32, focus: u32) -> Vec<(u8, usize)> {
    let prose = prose_lines(lines.iter().map(|line| &*line.text));
    let priority = |(SourceLine { line, text }, is_prose): (&SourceLine, bool)| {
        let is_bracket = !text.contains(char::is_alphanumeric);
        if *line == name_line || *line == focus {
            (0, 0)
        } else if *line < name_line || focus > name_line && line.abs_diff(focus) <= CONTEXT {
            (1, 0)
        } else if is_prose || is_bracket {
            (3, 0)
        } else {
            (2, indent(text))
        }
    };
    lines.iter().zip(prose).map(priority).collect()
}
