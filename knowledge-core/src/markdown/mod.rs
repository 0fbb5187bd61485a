//! Reads Markdown with pulldown-cmark, and edits it by byte range so that nothing else moves.

mod anchors;
mod blocks;
mod comments;
pub(crate) mod front_matter;
mod html;
mod links;
mod plain;
mod sections;
pub(crate) mod tags;

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

pub(crate) use anchors::anchored;
pub(crate) use blocks::{
    Block, BlockKind, blocks, code_ranges, code_spans, fenced, insert_step, without_blocks,
};
pub(crate) use comments::without_comments;
pub(crate) use links::{Link, Syntax, links};
pub use plain::is_code_emphasis;
pub(crate) use plain::{inert, inert_opening, plain, plain_line, prose, prose_with_code};
pub(crate) use sections::{
    Heading, Section, corrected_mark, headings, layout_language, retitle, searchable,
};

/// How deep links within links are followed.
pub(crate) const MAX_NESTING: usize = 8;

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
    let html =
        events(text).filter(|(event, _)| matches!(event, Event::Html(_) | Event::InlineHtml(_)));
    html.flat_map(|(_, range)| {
        text[range.clone()]
            .match_indices('<')
            .map(move |(at, _)| range.start + at)
    })
}

/// The whole lines of each list item at any depth, an item before those nested in it.
pub(crate) fn list_items(text: &str) -> Vec<Range<usize>> {
    let items = events(text).filter(|(event, _)| matches!(event, Event::Start(Tag::Item)));
    let whole_lines = |(_, range): (_, Range<usize>)| {
        let item = &text[range.clone()];
        let first = range.end - item.trim_start().len();
        let last = range.start + item.trim_end().len();
        line_start(text, first)..line_end(text, last)
    };
    items.map(whole_lines).collect()
}

/// The innermost of [`list_items`] that holds this byte.
pub(crate) fn item_at(items: &[Range<usize>], at: usize) -> Option<Range<usize>> {
    items.iter().rfind(|item| item.contains(&at)).cloned()
}

/// Where the line that holds this byte starts.
pub(crate) fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(
        text.len() - text.trim_start_matches('\u{FEFF}').len(),
        |end| end + 1,
    )
}

/// Where the line that holds this byte ends, after its line ending.
pub(crate) fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |end| at + end + 1)
}

/// The line ending that the text already uses.
pub(crate) fn line_ending(text: &str) -> &'static str {
    if text
        .split_once('\n')
        .is_some_and(|(line, _)| line.ends_with('\r'))
    {
        "\r\n"
    } else {
        "\n"
    }
}

/// The lines of a range, each with its own range, line ending included.
pub(crate) fn lines(
    text: &str,
    within: Range<usize>,
) -> impl Iterator<Item = (&str, Range<usize>)> {
    text[within.clone()]
        .split_inclusive('\n')
        .scan(within.start, |at, line| {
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
    let marks: &[&str] = if numbered.len() < line.len() {
        &[". ", ") "]
    } else {
        &["- ", "* ", "+ "]
    };
    marks
        .iter()
        .find_map(|mark| numbered.strip_prefix(mark))
        .unwrap_or(line)
        .trim_start()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_upsets_a_reader_or_an_edit() {
        let pieces: Vec<&str> = "[[ ]] [ ] ( ) ! | \\ # ^ ` ``` $ < > <!-- --- : \" * - 潮 a . 。 %20 &amp; [r]: [^1] \u{FEFF} \u{3000} \t \n \n \n\n \r\n \r title:"
            .split(' ')
            .chain([" ", "- ", "1. ", "2. ", "%%", "$$", "    ", "\n## 关联\n", "\n## 定义\n", "\n|-|\n"])
            .collect();
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..1500 {
            let text: String = (0..random.usize(..24))
                .map(|_| *random.choice(&pieces).unwrap())
                .collect();
            let exercise = || {
                prose_with_code(&text);
                without_blocks(&text);
                for block in blocks(&text) {
                    block.lead(&text, 0);
                    block.content();
                    insert_step(&block.text, 1, "x");
                }

                searchable(&text);
                splice(
                    &text,
                    links(&text)
                        .iter()
                        .map(|link| link.retarget(link.words()))
                        .collect(),
                );
                let mut page = text.clone();
                front_matter::set(&mut page, "title", "x");
                for section in Section::ALL {
                    section.append(&mut page, "item");
                    if let Some(range) = section.lines(&page).pop().map(|(_, range)| range) {
                        section.remove(&mut page, range);
                    }
                }
            };
            assert!(std::panic::catch_unwind(exercise).is_ok(), "{text:?}");
        }
    }
}
