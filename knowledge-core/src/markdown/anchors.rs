//! Finds the part of a note that the end of a link names: `#Heading`, `#Heading#Subheading` or `#^block`.

use std::ops::Range;

use pulldown_cmark::{Event, Tag};

use super::{Heading, events, headings, plain_line};
use crate::text;

/// `anchor` is what follows the first `#`.
pub(crate) fn anchored(content: &str, anchor: &str) -> Option<Range<usize>> {
    if let Some(id) = anchor.strip_prefix('^') {
        return block(content, id.trim());
    }
    let all: Vec<Heading<'_>> = headings(content).collect();
    let whole = 0..content.len();
    let mut steps = anchor.split('#').filter(|step| !step.trim().is_empty());
    section(&all, &whole, anchor)
        .or_else(|| steps.try_fold(whole.clone(), |within, step| section(&all, &within, step)))
}

/// From a heading up to the next of its level or a higher one.
fn section(all: &[Heading<'_>], within: &Range<usize>, name: &str) -> Option<Range<usize>> {
    let name = comparable(name);
    let mut inside = all
        .iter()
        .filter(|heading| within.contains(&heading.range.start));
    let heading = inside.find(|heading| comparable(heading.words) == name)?;
    let next = inside.find(|next| next.level <= heading.level);
    Some(heading.range.start..next.map_or(within.end, |next| next.range.start))
}

/// A link may leave out a heading's punctuation, or write it as a slug.
fn comparable(heading: &str) -> String {
    let mut name = text::fold(&plain_line(heading));
    if name.contains(char::is_alphanumeric) {
        name.retain(|c| c.is_alphanumeric() || matches!(c, '+' | '#'));
    }
    name
}

/// The paragraph or list item whose line ends in `^id`. An id that stands alone names the block before it.
fn block(content: &str, id: &str) -> Option<Range<usize>> {
    let mark = format!("^{id}");
    let ends_line = |after: &str| after.lines().next().unwrap_or_default().trim().is_empty();
    let mut marks = content.match_indices(&mark).map(|(at, _)| at);
    let at = marks.find(|at| ends_line(&content[at + mark.len()..]))?;

    let mut depth = 0;
    let mut previous = None;
    let mut innermost = None;
    for (event, range) in events(content)
        .take_while(|(event, range)| matches!(event, Event::End(_)) || range.start <= at)
    {
        match event {
            Event::Start(tag) => {
                if range.contains(&at) && (depth == 0 || tag == Tag::Item) {
                    innermost = Some(range);
                } else if depth == 0 {
                    previous = Some(range);
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    let innermost = innermost?;
    if content[innermost.clone()].trim() == mark {
        previous
    } else {
        Some(innermost)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn headings_and_blocks_are_found() {
        let note = "# T\n## A: b?\none\n### C\ntwo ^p\n## D\n### C\n- x\n- y ^i\n\n> q\n\n^q\n";
        for (anchor, expected) in [
            ("a-b", Some("## A: b?\none\n### C\ntwo ^p")),
            ("C", Some("### C\ntwo ^p")),
            ("D#c", Some("### C\n- x\n- y ^i\n\n> q\n\n^q")),
            ("^p", Some("two ^p")),
            ("^i", Some("- y ^i")),
            ("^q", Some("> q")),
            ("A#D", None),
            ("^none", None),
        ] {
            let found = super::anchored(note, anchor).map(|range| note[range].trim());
            assert_eq!(found, expected, "{anchor}");
        }
    }
}
