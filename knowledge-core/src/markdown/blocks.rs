//! The parts of a text whose every byte matters: code, tables, formulas and numbered steps.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use super::{events, line_end, line_start, lines, splice};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BlockKind {
    Code,
    Table,
    Formula,
    Steps,
}

#[derive(Debug, Clone)]
pub(crate) struct Block {
    pub kind: BlockKind,
    /// Its whole lines in the text.
    pub range: Range<usize>,
    /// The block as it can stand alone: out of the list or quote that it was in, with LF, and with code in a
    /// closed fence.
    pub text: String,
    /// What stands before it on its first line: a list's indentation, or a quote's mark.
    margin: String,
}

/// The blocks of a text, in order. Whatever is inside one is part of it.
pub(crate) fn blocks(text: &str) -> Vec<Block> {
    let mut found: Vec<Block> = Vec::new();
    let mut events = events(text);
    while let Some((event, range)) = events.next() {
        if found
            .last()
            .is_some_and(|last| range.start < last.range.end)
        {
            continue;
        }
        let written = text[range.clone()].trim_end();
        let kind = match &event {
            Event::Start(Tag::CodeBlock(_)) => BlockKind::Code,
            Event::Start(Tag::Table(_)) => BlockKind::Table,
            Event::Start(Tag::List(Some(_))) => BlockKind::Steps,
            Event::DisplayMath(_) if fills_its_lines(text, &range) => BlockKind::Formula,
            Event::Start(Tag::Paragraph)
                if written.starts_with("\\[") && written.ends_with("\\]") =>
            {
                BlockKind::Formula
            }
            _ => continue,
        };
        let mut block = Block::at(kind, text, range.start..range.start + written.len());
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => {
                let inside = events
                    .by_ref()
                    .take_while(|(event, _)| *event != Event::End(TagEnd::CodeBlock));
                let code: String = inside
                    .filter_map(|(event, _)| match event {
                        Event::Text(code) => Some(code.into_string()),
                        _ => None,
                    })
                    .collect();
                block.text = fenced(&code.replace("\r\n", "\n"));
                block.margin.truncate(block.margin.len().saturating_sub(4));
            }
            Event::Start(Tag::CodeBlock(_)) => close_fence(&mut block.text),
            Event::Start(Tag::List(Some(2..))) => block = rejoin_steps(text, &mut found, block),
            _ => {}
        }
        found.push(block);
    }
    found
}

/// A text with its blocks taken out.
pub(crate) fn without_blocks(text: &str) -> String {
    splice(
        text,
        blocks(text)
            .into_iter()
            .map(|block| (block.range, "\n".to_owned()))
            .collect(),
    )
}

fn fills_its_lines(text: &str, range: &Range<usize>) -> bool {
    let before = &text[line_start(text, range.start)..range.start];
    let after = &text[range.end..line_end(text, range.end)];
    before.trim_matches([' ', '\t', '>']).is_empty() && after.trim().is_empty()
}

/// Code that is not indented under its step ends the list, and the next step starts another. They are one procedure.
fn rejoin_steps(text: &str, found: &mut Vec<Block>, later: Block) -> Block {
    let mut start = later.range.start;
    for (at, earlier) in found.iter().enumerate().rev() {
        if !text[earlier.range.end.min(start)..start].trim().is_empty() {
            break;
        }
        start = earlier.range.start;
        if earlier.kind == BlockKind::Steps {
            let first = start + earlier.margin.len();
            let end = text[..later.range.end].trim_end().len();
            found.truncate(at);
            return Block::at(BlockKind::Steps, text, first..end);
        }
    }
    later
}

/// Code in a fence that is longer than any in it.
pub(crate) fn fenced(code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}", code.trim_end_matches('\n'))
}

fn close_fence(code: &mut String) {
    let mark = if code.starts_with('~') { '~' } else { '`' };
    let fence = code[..code.len() - code.trim_start_matches(mark).len()].to_owned();
    let last = code.rsplit_once('\n').map_or("", |(_, last)| last.trim());
    if !last.starts_with(&fence) || !last.trim_matches(mark).is_empty() {
        code.push('\n');
        code.push_str(&fence);
    }
}

impl Block {
    fn at(kind: BlockKind, text: &str, written: Range<usize>) -> Self {
        let first = written.end - text[written.clone()].trim_start().len();
        let start = line_start(text, first).min(first);
        let margin = &text[start..first];
        let quotes = margin.matches('>').count();
        let mut lines = text[first..written.end].lines();
        let mut standalone = lines.next().unwrap_or_default().to_owned();
        for line in lines {
            let is_margin = |byte: &u8| matches!(byte, b' ' | b'\t') || quotes > 0 && *byte == b'>';
            let width = line
                .bytes()
                .take(margin.len())
                .take_while(is_margin)
                .count();
            standalone.push('\n');
            standalone.push_str(&line[width..]);
        }
        Self {
            kind,
            range: start..line_end(text, written.end),
            text: standalone,
            margin: margin.to_owned(),
        }
    }

    /// Its text less the fence.
    pub fn exact_content(&self) -> String {
        if self.kind != BlockKind::Code {
            return self.text.clone();
        }
        let (_, opened) = self.text.split_once('\n').unwrap_or_default();
        let (code, _) = opened.rsplit_once('\n').unwrap_or_default();
        code.to_owned()
    }

    /// Its content, for recognizing a copy: without the fence, blank lines or trailing spaces.
    pub fn content(&self) -> String {
        let exact = self.exact_content();
        let lines: Vec<&str> = exact
            .lines()
            .map(str::trim_end)
            .filter(|line| !line.is_empty())
            .collect();
        lines.join("\n")
    }

    /// The lines that put `new` in this block's place, inside the same list or quote.
    pub fn replacement(&self, new: &str, ending: &str) -> String {
        let later_margin = self.margin.replace(|c: char| c != '>' && c != '\t', " ");
        let mut margin = self.margin.as_str();
        let mut written = String::new();
        for line in new.lines() {
            written.extend([
                if line.is_empty() {
                    margin.trim_end()
                } else {
                    margin
                },
                line,
                ending,
            ]);
            margin = &later_margin;
        }
        written
    }

    /// The line that leads up to the block, if it is after byte `since`.
    pub fn lead(&self, text: &str, since: usize) -> Range<usize> {
        let before = text[since.min(self.range.start)..self.range.start].trim_end();
        let end = since.min(self.range.start) + before.len();
        line_start(text, end).max(since).min(end)..end
    }
}

/// Where the code spans, formulas and blocks of code of a text are.
pub(crate) fn code_ranges(body: &str) -> Vec<Range<usize>> {
    let events = super::parser(body).into_offset_iter();
    let code = events.filter(|(event, _)| {
        matches!(
            event,
            Event::Code(_)
                | Event::InlineMath(_)
                | Event::DisplayMath(_)
                | Event::Start(Tag::CodeBlock(_))
        )
    });
    code.map(|(_, range)| range).collect()
}

/// Each code span's content and range.
pub(crate) fn code_spans(body: &str) -> Vec<(String, Range<usize>)> {
    if !body.contains('`') {
        return Vec::new();
    }
    let events = super::parser(body).into_offset_iter();
    let spans = events.filter_map(|(event, range)| match event {
        Event::Code(code) => Some((code.into_string(), range)),
        _ => None,
    });
    spans.collect()
}

/// A list of steps with one more after step number `after`, and the later ones renumbered. `None` if it has
/// no such step.
pub(crate) fn insert_step(list: &str, after: usize, step: &str) -> Option<String> {
    let code = code_ranges(list);
    let mut starts = Vec::new();
    for (line, range) in lines(list, 0..list.len()) {
        if step_number(line).is_some() && !code.iter().any(|code| code.contains(&range.start)) {
            starts.push(range.start);
        }
    }
    let ends = starts.iter().skip(1).copied().chain([list.len()]);
    let steps: Vec<&str> = starts
        .iter()
        .zip(ends)
        .map(|(&start, end)| &list[start..end])
        .collect();
    let (first, digits) = step_number(steps.first()?)?;
    let place = (after + 1)
        .checked_sub(first)
        .filter(|&place| place <= steps.len())?;
    let gap = if steps[0].ends_with("\n\n") {
        "\n\n"
    } else {
        "\n"
    };
    let new = format!(
        "1{} {}",
        &steps[0][digits..=digits],
        step.replace('\n', "\n   ").replace("\n   \n", "\n\n")
    );

    let mut written = Vec::new();
    let all = steps[..place]
        .iter()
        .copied()
        .chain([new.as_str()])
        .chain(steps[place..].iter().copied());
    for (step, number) in all.zip(first..) {
        let (_, digits) = step_number(step)?;
        let number = number.to_string();
        // What stands under step 10 needs one more space than what stands under step 9.
        let widening = " ".repeat(number.len().saturating_sub(digits));
        written.push(
            number
                + &step[digits..]
                    .trim_end()
                    .replace("\n ", &format!("\n {widening}")),
        );
    }
    Some(written.join(gap))
}

/// The number that a line opens with, and how many digits it has.
fn step_number(line: &str) -> Option<(usize, usize)> {
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let is_step = digits <= 9
        && [". ", ") "]
            .iter()
            .any(|mark| line[digits..].starts_with(mark));
    if is_step {
        Some((line[..digits].parse().ok()?, digits))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_stands_alone_with_its_bytes() {
        for (text, expected) in [
            (
                "a\r\n\r\n```yml\r\na:\r\n  b: 1\r\n```\r\n",
                "```yml\na:\n  b: 1\n```",
            ),
            (
                "- Run:\n  ```sh\n  if x; then\n    y\n  fi\n  ```\n- b",
                "```sh\nif x; then\n  y\nfi\n```",
            ),
            ("> ```\n> > x\n> ```", "```\n> x\n```"),
            ("a\n\n    x\n      y\n", "```\nx\n  y\n```"),
            ("~~~~\nopen\n~~~", "~~~~\nopen\n~~~\n~~~~"),
            (
                "So\n$$\na_1 * b_2\n$$\nholds, $$x$$ too",
                "$$\na_1 * b_2\n$$",
            ),
            ("t\n\n| a |\n|---|\n| 1 |\n\nend", "| a |\n|---|\n| 1 |"),
            ("1. a\n```\nx\n```\n2. b\n\nend", "1. a\n```\nx\n```\n2. b"),
        ] {
            let found: Vec<String> = blocks(text).into_iter().map(|block| block.text).collect();
            assert_eq!(found, [expected]);
        }
    }

    #[test]
    fn an_inserted_step_renumbers_the_rest() {
        let list = "8. a\n9. b\n   ```\n   1. x\n   ```";
        let expected = "8. a\n9. new\n10. b\n    ```\n    1. x\n    ```";
        assert_eq!(insert_step(list, 8, "new").as_deref(), Some(expected));
        assert_eq!(
            insert_step("1. a", 0, "new").as_deref(),
            Some("1. new\n2. a")
        );
        assert_eq!(insert_step("1. a", 2, "new"), None);
    }
}
