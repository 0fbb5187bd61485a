//! Finds and compares the statements on a page: its key points and the sentences of its definition.

use std::collections::HashSet;
use std::ops::Range;

use crate::markdown::{self, Section};
use crate::text;

const NEGATIONS: &str = "not no never longer cannot without former formerly 不 非 没 未 无 曾";
/// A restatement opens with this many of the same words, so that it has the same subject.
const SAME_OPENING: usize = 3;
/// How many words a restatement may put between the old ones.
const MAX_INSERTED: usize = 2;

pub(super) struct Statement {
    pub section: Section,
    pub words: String,
    pub range: Range<usize>,
}

pub(super) fn of_definition(page: &str) -> Vec<Statement> {
    let section = Section::Definition;
    let mut found = Vec::new();
    let whole = section.range(page).unwrap_or_default();
    let past_spaces = |at: usize| page.len() - page[at..].trim_start_matches(' ').len();
    let mut start = whole.start;
    for passage in passages(&page[whole]) {
        let words = passage.trim();
        let from = start + passage.len() - passage.trim_start().len();
        let mut range = from..past_spaces(from + words.len());
        // One that fills its lines takes their ending with it.
        if page[..from].ends_with('\n') {
            let ending = ["\n", "\r\n"]
                .into_iter()
                .find(|ending| page[range.end..].starts_with(ending));
            range.end += ending.map_or(0, str::len);
        }
        if !gist(words).is_empty() {
            found.push(Statement {
                section,
                words: words.to_owned(),
                range,
            });
        }
        start += passage.len();
    }
    found
}

/// The statements with these gists, in the page's order. Any part of a list item stands for the whole
/// item, with its wrapped lines and all that is nested under it.
pub(super) fn named(page: &str, gists: &[String]) -> Vec<Statement> {
    let items = markdown::list_items(page);
    let section = Section::KeyPoints;
    let within = section.range(page).unwrap_or_default();
    let lines = section.lines(page).into_iter().map(|(_, range)| range);
    let points = lines.chain(
        items
            .iter()
            .filter(|item| within.contains(&item.start))
            .cloned(),
    );
    let points = points.map(|range| Statement {
        section,
        words: item_words(&page[range.clone()]),
        range,
    });
    let mut found: Vec<Statement> = points.chain(of_definition(page)).collect();
    found.retain(|old| {
        Some(gist(&old.words)).is_some_and(|gist| !gist.is_empty() && gists.contains(&gist))
    });
    for old in &mut found {
        if let Some(item) = markdown::item_at(&items, old.range.start) {
            (old.words, old.range) = (item_words(&page[item.clone()]), item);
        }
    }
    found.sort_by_key(|old| (old.range.start, std::cmp::Reverse(old.range.end)));
    found.dedup_by(|inner, outer| inner.range.start < outer.range.end);
    found
}

/// A list item less its bullet and the indentation that the bullet called for.
fn item_words(item: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let mut lines = item.trim_end().lines();
    let first = markdown::without_bullet(lines.next().unwrap_or_default());
    let shared = lines
        .clone()
        .filter(|line| !line.trim().is_empty())
        .map(indent)
        .filter(|&width| width > 0)
        .min();
    let rest = lines.map(|line| &line[indent(line).min(shared.unwrap_or(0))..]);
    [first]
        .into_iter()
        .chain(rest)
        .collect::<Vec<_>>()
        .join("\n")
}

/// Splits into sentences, but keeps a block of code whole. The pieces add up to the text.
pub(super) fn passages(written: &str) -> Vec<&str> {
    let mut passages = Vec::new();
    let mut done = 0;
    for code in markdown::code_blocks(written) {
        passages.extend(text::sentences(&written[done..code.start]));
        done = code.end;
        passages.push(&written[code]);
    }
    passages.extend(text::sentences(&written[done..]));
    passages
}

/// The form in which statements are compared: without markup, case, spaces or a closing mark.
pub(super) fn gist(statement: &str) -> String {
    text::title_key(&markdown::plain_line(statement))
        .trim_end_matches(['。', '.', '！', '!', '；', ';'])
        .to_owned()
}

/// Whether `new` is `old` with a little added: every word and number, in order, and no denial.
pub(super) fn restates(new: &str, old: &str) -> bool {
    if new.contains('\n') || old.contains('\n') {
        return false;
    }
    let (new, old) = (words(new), words(old));
    let denials = |words: &[String]| {
        let denies =
            |word: &&String| word.ends_with("n't") || NEGATIONS.split(' ').any(|no| no == *word);
        words.iter().filter(denies).count()
    };
    let mut ahead = new.iter().take(old.len() + MAX_INSERTED);
    !old.is_empty()
        && new.starts_with(&old[..old.len().min(SAME_OPENING)])
        && old.iter().all(|word| ahead.any(|found| found == word))
        && denials(&new) == denials(&old)
}

/// How many words two statements share, if that is most of the shorter one.
pub(super) fn likeness(new: &str, old: &str) -> Option<usize> {
    let [new, old] =
        [new, old].map(|statement| words(statement).into_iter().collect::<HashSet<_>>());
    Some(new.intersection(&old).count())
        .filter(|shared| *shared > 1 && shared * 2 > new.len().min(old.len()))
}

/// Whether the words of `old` that `new` lacks stand together, as one value does.
pub(super) fn differs_in_one_place(new: &str, old: &str) -> bool {
    let new = words(new);
    words(old)
        .split(|word| new.contains(word))
        .filter(|lacking| !lacking.is_empty())
        .count()
        == 1
}

/// Words as they stand between spaces, so that 5 is not 5.5, and single characters where there are no spaces.
fn words(sentence: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in text::fold(&markdown::plain_line(sentence)).chars() {
        if text::is_unspaced(c) {
            spaced.extend([' ', c, ' '])
        } else {
            spaced.push(c)
        }
    }
    let bare = spaced
        .split_whitespace()
        .map(|word| word.trim_end_matches(|c| ".,;!。，；！".contains(c)));
    bare.filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// `proposed` without the sentences and blocks of code that `present` already has.
pub(super) fn new_sentences(proposed: &str, present: &str) -> String {
    let known: HashSet<String> = passages(present)
        .into_iter()
        .map(gist)
        .filter(|gist| !gist.is_empty())
        .collect();
    let mut new = String::new();
    for passage in passages(proposed) {
        if !known.contains(&gist(passage)) {
            new.push_str(passage);
        } else if passage.ends_with('\n') && !new.ends_with('\n') {
            new.push('\n');
        }
    }
    if gist(&new).is_empty() {
        String::new()
    } else {
        new.trim().to_owned()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_restatement_loses_nothing() {
        for (new, old, expected) in [
            ("Wren is a fast queue, by Bo.", "Wren is a queue.", true),
            ("张三是资深后端工程师。", "张三是后端工程师。", true),
            ("张三的弟弟是后端工程师。", "张三是后端工程师。", false),
            ("It can hold 5.5 GB.", "It can hold 5 GB.", false),
            ("The job is not done.", "The job is done.", false),
            (
                "Wren is a tool that reads a queue.",
                "Wren is a queue.",
                false,
            ),
        ] {
            assert_eq!(super::restates(new, old), expected, "{new}");
        }
    }
}
