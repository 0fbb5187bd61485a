//! Finds and compares the statements on a page: its list items, and the sentences of its free text.

use std::collections::HashSet;
use std::ops::Range;

use crate::language::Language;
use crate::markdown::{self, BlockKind, Section};
use crate::text;

const NEGATIONS: &str = "not no never longer cannot without former formerly 不 非 没 未 无 曾";
/// A restatement opens with this many of the same words, so that it has the same subject.
const SAME_OPENING: usize = 3;
/// How many words a restatement may put between the old ones.
const MAX_INSERTED: usize = 2;

pub(crate) struct Statement {
    pub section: Section,
    pub words: String,
    pub range: Range<usize>,
}

/// The sentences of a section of free text.
pub(crate) fn sentences_in(section: Section, page: &str) -> Vec<Statement> {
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
        if !gist(words).is_empty() && !Section::is_placeholder(words) {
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

/// The statements that `is_meant` picks, in the page's order. Any part of a list item stands for the whole
/// item, with its wrapped lines and all that is nested under it.
pub(crate) fn matching(page: &str, is_meant: impl Fn(&str) -> bool) -> Vec<Statement> {
    let items = markdown::list_items(page);
    let mut found = sentences_in(Section::Definition, page);
    found.extend(sentences_in(Section::Conflicts, page));
    for section in [Section::KeyPoints, Section::Sources] {
        let within = section.range(page).unwrap_or_default();
        let lines = section.lines(page).into_iter().map(|(_, range)| range);
        let whole_items = items
            .iter()
            .filter(|item| within.contains(&item.start))
            .cloned();
        for range in lines.chain(whole_items) {
            found.push(Statement {
                section,
                words: item_words(&page[range.clone()]),
                range,
            });
        }
    }
    // A line of code is no statement, and neither is a citation.
    let code = markdown::blocks(page);
    let is_in_code = |old: &Statement| {
        code.iter()
            .any(|block| block.kind != BlockKind::Steps && block.range.contains(&old.range.start))
    };
    found.retain(|old| is_meant(&old.words) && !is_in_code(old) && !is_citation(&old.words));
    for old in &mut found {
        if let Some(item) = markdown::item_at(&items, old.range.start) {
            (old.words, old.range) = (item_words(&page[item.clone()]), item);
        }
    }
    found.sort_by_key(|old| (old.range.start, std::cmp::Reverse(old.range.end)));
    found.dedup_by(|inner, outer| inner.range.start < outer.range.end);
    found
}

/// Whether a list item is the line with which a page cites a raw note.
pub(crate) fn is_citation(item: &str) -> bool {
    let item = markdown::without_bullet(item);
    item.starts_with("资料：[[") || item.starts_with("Source: [[")
}

/// The ids of the raw notes whose citations have that mark.
pub(crate) fn corrected_sources(page: &str) -> Vec<String> {
    let mut ids = Vec::new();
    for mark in Language::ALL.map(markdown::corrected_mark) {
        for (at, _) in page.match_indices(mark) {
            let line = &page[markdown::line_start(page, at)..at];
            if is_citation(line) {
                ids.extend(
                    markdown::links(line)
                        .into_iter()
                        .take(1)
                        .map(|link| link.target),
                );
            }
        }
    }
    ids
}

/// A list item less its bullet and the indentation that the bullet called for.
pub(crate) fn item_words(item: &str) -> String {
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

/// Splits into sentences, but never inside code. The pieces add up to the text.
pub(crate) fn passages(written: &str) -> Vec<&str> {
    let code = markdown::code_ranges(written);
    let mut passages = Vec::new();
    let mut start = 0;
    let mut end = 0;
    for sentence in text::sentences(written) {
        end += sentence.len();
        if !code.iter().any(|code| code.start < end && end < code.end) {
            passages.push(&written[start..end]);
            start = end;
        }
    }
    passages
}

/// The form in which statements are compared: without markup, case, spaces or a closing mark. Code counts as
/// it is written, since `rm -r` is not `rm -R`.
pub(crate) fn gist(statement: &str) -> String {
    let mut gist = loose_gist(statement);
    for (code, _) in markdown::code_spans(statement) {
        if text::title_key(&code) != code.replace(' ', "") {
            gist.push_str(&code);
        }
    }
    gist
}

/// [`gist`] with code compared like any other words, for finding a statement that a model has quoted.
pub(crate) fn loose_gist(statement: &str) -> String {
    let key = text::title_key(&markdown::plain_line(statement));
    key.trim_end_matches(['。', '.', '！', '!', '；', ';'])
        .to_owned()
}

/// Whether `new` is `old` with a little added: every word and number, in order, and no denial.
pub(crate) fn restates(new: &str, old: &str) -> bool {
    if new.contains('\n') || old.contains('\n') {
        return false;
    }
    let new = words(new);
    let old = words(old);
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
pub(crate) fn likeness(new: &str, old: &str) -> Option<usize> {
    let [new, old] =
        [new, old].map(|statement| words(statement).into_iter().collect::<HashSet<_>>());
    let shared = new.intersection(&old).count();
    (shared > 1 && shared * 2 > new.len().min(old.len())).then_some(shared)
}

/// Whether the words of `old` that `new` lacks stand together, as one value does.
pub(crate) fn differs_in_one_place(new: &str, old: &str) -> bool {
    let new = words(new);
    words(old)
        .split(|word| new.contains(word))
        .filter(|lacking| !lacking.is_empty())
        .count()
        == 1
}

/// Words as they stand between spaces, so that 5 is not 5.5, and single characters where there are no spaces.
pub(crate) fn words(sentence: &str) -> Vec<String> {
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
pub(crate) fn new_sentences(proposed: &str, present: &str) -> String {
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
