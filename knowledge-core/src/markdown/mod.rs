//! Reads Markdown with pulldown-cmark, and edits it by byte range so that nothing else moves.

pub(crate) mod front_matter;
mod links;
mod plain;
mod sections;

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser};

pub(crate) use links::{Link, Syntax, links};
pub(crate) use plain::{inert, plain, plain_line, prose, searchable};
pub(crate) use sections::{Section, headings, retitle};

fn parser(body: &str) -> Parser<'_> {
    let options = Options::ENABLE_WIKILINKS
        | Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_MATH;
    Parser::new_ext(body, options)
}

/// The events of what follows the front matter, with ranges into the whole text.
fn events(text: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    let start = front_matter::body_start(text);
    let events = parser(&text[start..]).into_offset_iter();
    events.map(move |(event, range)| (event, range.start + start..range.end + start))
}

/// Where each `<` of a text's HTML is.
pub(crate) fn tag_starts(text: &str) -> impl Iterator<Item = usize> {
    let html = events(text).filter(|(event, _)| matches!(event, Event::Html(_) | Event::InlineHtml(_)));
    html.flat_map(|(_, range)| text[range.clone()].match_indices('<').map(move |(at, _)| range.start + at))
}

/// The line ending that the text already uses.
fn line_ending(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) { "\r\n" } else { "\n" }
}

/// The lines of a range, each with its own range, line ending included.
fn lines(text: &str, within: Range<usize>) -> impl Iterator<Item = (&str, Range<usize>)> {
    text[within.clone()].split_inclusive('\n').scan(within.start, |at, line| {
        *at += line.len();
        Some((line.trim_end(), *at - line.len()..*at))
    })
}

/// Replaces ranges. One that overlaps an earlier one is skipped.
pub(crate) fn splice(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(range, _)| range.start);
    let mut edited = String::with_capacity(text.len());
    let mut done = 0;
    for (range, replacement) in edits {
        if range.start >= done {
            edited.extend([&text[done..range.start], &replacement]);
            done = range.end;
        }
    }
    edited + &text[done..]
}

/// A line less its bullet or number.
pub(crate) fn without_bullet(line: &str) -> &str {
    let line = line.trim();
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[&str] = if numbered.len() < line.len() { &[". ", ") "] } else { &["- ", "* ", "+ "] };
    marks.iter().find_map(|mark| numbered.strip_prefix(mark)).unwrap_or(line).trim_start()
}
