//! The sections of a wiki page, under their Chinese or English headings.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Tag};

use super::{
    events, front_matter, inert, line_ending, line_start, lines, plain_line, without_bullet,
};

use crate::category::Category;
use crate::language::Language;

/// A heading that is not inside a list or quote.
pub(crate) struct Heading<'a> {
    pub level: HeadingLevel,
    /// As written, without the marks.
    pub words: &'a str,
    pub range: Range<usize>,
}

/// The blocks that are inside no other.
fn outermost(text: &str) -> impl Iterator<Item = (Tag<'_>, Range<usize>)> {
    let mut depth = 0_usize;
    events(text).filter_map(move |(event, range)| match event {
        Event::Start(tag) => {
            depth += 1;
            (depth == 1).then_some((tag, range))
        }
        Event::End(_) => {
            depth -= 1;
            None
        }
        _ => None,
    })
}

pub(crate) fn headings(text: &str) -> impl Iterator<Item = Heading<'_>> {
    outermost(text).filter_map(|(tag, range)| {
        let Tag::Heading { level, .. } = tag else {
            return None;
        };
        let words = text[range.clone()]
            .lines()
            .next()?
            .trim()
            .trim_start_matches('#')
            .trim_start();
        let unclosed = words.trim_end_matches('#');
        let words = if unclosed.ends_with(' ') {
            unclosed.trim_end()
        } else {
            words
        };
        Some(Heading {
            level,
            words,
            range,
        })
    })
}

/// The end of the text, or the start of a fence or comment that is never closed and would swallow what we add.
fn usable_end(text: &str) -> usize {
    let probe = format!("{text}\n\n# probe");
    match outermost(&probe).last() {
        Some((Tag::CodeBlock(_) | Tag::HtmlBlock, range)) => {
            line_start(text, range.start.min(text.len()))
        }
        _ => text.len(),
    }
}

/// Changes the title in the front matter, and in the first heading if that says the same.
pub(crate) fn retitle(text: &mut String, old: &str, new: &str) {
    let first = headings(text)
        .next()
        .filter(|heading| plain_line(heading.words) == old)
        .map(|heading| heading.range);
    if let Some(range) = first {
        let ending = line_ending(text);
        text.replace_range(range, &format!("# {}{ending}", inert(new)));
    }
    front_matter::set(text, "title", new);
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Section {
    Definition,
    KeyPoints,
    /// Code, tables, formulas and procedures, each under a caption.
    Details,
    Sources,
    Relations,
    Conflicts,
}

/// The language of a page's headings. In a Chinese page, a section called "Sources" is the owner's own.
pub(crate) fn layout_language(page: &str) -> Language {
    let has_chinese_heading = page.match_indices("## ").any(|(at, mark)| {
        let words = page[at + mark.len()..]
            .lines()
            .next()
            .unwrap_or_default()
            .trim();
        Section::ALL
            .iter()
            .any(|section| section.heading(Language::Chinese) == words)
    });
    if has_chinese_heading {
        return Language::Chinese;
    }
    let yaml = &page[..front_matter::body_start(page)];
    let category = yaml
        .lines()
        .find_map(|line| line.strip_prefix("category:"))
        .unwrap_or_default();
    let category = category.trim().trim_matches(['"', '\'']);
    if category.is_ascii() && Category::of_page(category).is_some() {
        Language::English
    } else {
        Language::Chinese
    }
}

/// What follows the citation of a note that a later one has corrected.
pub(crate) fn corrected_mark(language: Language) -> &'static str {
    language.pick("（此后有更正）", " (corrected since)")
}

/// What a search should find in a body: its words and addresses, less the lines that every page has.
pub(crate) fn searchable(body: &str) -> String {
    let words = super::plain::with_addresses(body);
    let lines = words.split_inclusive('\n');
    lines
        .filter(|line| !Section::is_boilerplate(line.trim_end()))
        .collect()
}

impl Section {
    pub const ALL: [Self; 6] = [
        Self::Definition,
        Self::KeyPoints,
        Self::Details,
        Self::Sources,
        Self::Relations,
        Self::Conflicts,
    ];

    pub fn heading(self, language: Language) -> &'static str {
        match self {
            Self::Definition => language.pick("定义", "Definition"),
            Self::KeyPoints => language.pick("关键点", "Key points"),
            Self::Details => language.pick("步骤与示例", "Steps and examples"),
            Self::Sources => language.pick("资料补充", "Sources"),
            Self::Relations => language.pick("关联", "Related"),
            Self::Conflicts => language.pick("矛盾与不同说法", "Conflicting accounts"),
        }
    }

    /// What an empty section holds. One that has no placeholder is left out instead.
    pub fn placeholder(self, language: Language) -> Option<&'static str> {
        match self {
            Self::Definition => Some(language.pick("（待补充）", "(to be written)")),
            Self::KeyPoints => Some(language.pick("- （待补充）", "- (to be written)")),
            Self::Sources | Self::Relations => Some(language.pick("- （暂无）", "- (none yet)")),
            Self::Details | Self::Conflicts => None,
        }
    }

    pub fn is_placeholder(line: &str) -> bool {
        matches!(
            without_bullet(line),
            "（待补充）" | "（暂无）" | "(to be written)" | "(none yet)"
        )
    }

    /// Whether these are the words of a section's heading, in either language.
    pub fn is_heading(words: &str) -> bool {
        Language::ALL.into_iter().any(|language| {
            Self::ALL
                .iter()
                .any(|section| section.heading(language) == words)
        })
    }

    fn is_boilerplate(line: &str) -> bool {
        // A corrected note's title may well be the old fact.
        let cites_corrected = Language::ALL
            .into_iter()
            .any(|language| line.ends_with(corrected_mark(language)));
        Self::is_placeholder(line) || Self::is_heading(line) || cites_corrected
    }

    pub fn of(heading: &Heading<'_>, language: Language) -> Option<Self> {
        if heading.level != HeadingLevel::H2 {
            return None;
        }
        Self::ALL
            .into_iter()
            .find(|section| section.heading(language) == heading.words)
    }

    /// From below the heading to the next heading of any level, so that the user's subsections stay theirs.
    pub fn range(self, text: &str) -> Option<Range<usize>> {
        let language = layout_language(text);
        let mut from_here =
            headings(text).skip_while(|heading| Self::of(heading, language) != Some(self));
        let start = from_here.next()?.range.end;
        let end = match from_here.next() {
            Some(next) => next.range.start,
            None => usable_end(text).max(start),
        };
        Some(start..end)
    }

    /// The lines that say something, each with its range, line ending included.
    pub fn lines(self, text: &str) -> Vec<(&str, Range<usize>)> {
        let all = lines(text, self.range(text).unwrap_or_default());
        all.filter(|(line, _)| !line.is_empty() && !Self::is_placeholder(line) && !is_comment(line))
            .collect()
    }

    /// The lines without their bullets.
    pub fn items(self, text: &str) -> Vec<String> {
        self.lines(text)
            .into_iter()
            .map(|(line, _)| without_bullet(line).to_owned())
            .collect()
    }

    /// The section as free text, with LF line endings.
    pub fn text(self, text: &str) -> String {
        let lines = self.lines(text);
        let span = lines
            .first()
            .zip(lines.last())
            .map(|((_, first), (_, last))| first.start..last.end);
        text[span.unwrap_or_default()]
            .trim_end()
            .replace("\r\n", "\n")
    }

    /// Adds a bullet, or a paragraph to a section of free text. The section is created if need be.
    pub fn append(self, text: &mut String, item: &str) {
        let ending = line_ending(text);
        let is_list = !matches!(self, Self::Definition | Self::Details | Self::Conflicts);
        let block = if is_list {
            format!("- {}\n", item.replace('\n', "\n  "))
        } else {
            format!("{item}\n")
        };
        let block = block.replace("\r\n", "\n").replace('\n', ending);
        let Some(range) = self.range(text) else {
            return self.create(text, &block);
        };
        let filled: Vec<_> = lines(text, range.clone())
            .filter(|(line, _)| !line.is_empty() && !is_comment(line))
            .collect();
        if let Some((_, placeholder)) = filled
            .first()
            .filter(|(line, _)| Self::is_placeholder(line))
        {
            let placeholder = placeholder.clone();
            return text.replace_range(placeholder, &block);
        }
        let continues_list = is_list
            && filled.last().is_some_and(|(line, _)| {
                without_bullet(line) != line.trim() || line.starts_with("  ")
            });
        let at = filled.last().map_or(range.start, |(_, last)| last.end);
        let unended = if text[..at].ends_with('\n') {
            ""
        } else {
            ending
        };
        let gap_before = if continues_list { "" } else { ending };
        let gap_after = if at == range.end && at < text.len() {
            ending
        } else {
            ""
        };
        text.insert_str(at, &[unended, gap_before, &block, gap_after].concat());
    }

    fn create(self, text: &mut String, block: &str) {
        let ending = line_ending(text);
        let language = layout_language(text);
        let section = format!("## {}{ending}{ending}{block}", self.heading(language));
        let later = headings(text)
            .find(|heading| Self::of(heading, language).is_some_and(|other| other > self));
        let end = usable_end(text);
        let open_block = (end < text.len()).then_some(end);
        match later
            .map(|heading| line_start(text, heading.range.start))
            .or(open_block)
        {
            Some(at) => text.insert_str(at, &(section + ending)),
            None => {
                while !text.is_empty() && !text.ends_with(&ending.repeat(2)) {
                    text.push_str(ending);
                }
                text.push_str(&section);
            }
        }
    }

    /// Removes a range of this section, and puts the placeholder back if nothing is left.
    pub fn remove(self, text: &mut String, mut range: Range<usize>) {
        let ending = line_ending(text);
        let section = self.range(text).unwrap_or_default();
        let is_blank =
            |outside: Range<usize>| text.get(outside).is_some_and(|rest| rest.trim().is_empty());
        let emptied = is_blank(section.start..range.start) && is_blank(range.end..section.end);
        let mut filler = None;
        if emptied && let Some(placeholder) = self.placeholder(layout_language(text)) {
            filler = Some(format!("{placeholder}{ending}"));
        }
        if filler.is_none()
            && text[..range.start].ends_with(&ending.repeat(2))
            && text[range.end..].starts_with(ending)
        {
            range.end += ending.len();
        }
        text.replace_range(range, &filler.unwrap_or_default());
    }

    /// Gives each empty section its placeholder, or removes it if it has none.
    pub fn tidy_all(text: &mut String) {
        let language = layout_language(text);
        let ending = line_ending(text);
        for section in Self::ALL {
            let Some(range) = section.range(text) else {
                continue;
            };
            let has_subsections = text[range.end..].starts_with("###");
            if has_subsections || !text[range.clone()].trim().is_empty() {
                continue;
            }
            let gap = if range.end < text.len() { ending } else { "" };
            match section.placeholder(language) {
                Some(placeholder) => {
                    text.replace_range(range, &[ending, placeholder, ending, gap].concat())
                }
                None => {
                    let heading = line_start(text, text[..range.start].trim_end().len());
                    text.replace_range(heading..range.end, "");
                    if gap.is_empty() {
                        text.truncate(text.trim_end().len());
                        text.push_str(ending);
                    }
                }
            }
        }
    }

    /// Where these lines stand in the section, whole and together.
    pub fn find(self, text: &str, block: &str) -> Option<Range<usize>> {
        let wanted: Vec<&str> = block
            .lines()
            .map(str::trim_end)
            .filter(|line| !line.is_empty())
            .collect();
        let present = self.lines(text);
        let found = present
            .windows(wanted.len().max(1))
            .find(|run| run.iter().map(|(line, _)| line).eq(&wanted))?;
        Some(found[0].1.start..found[found.len() - 1].1.end)
    }
}

/// Whether a line is one whole `%% comment %%`.
fn is_comment(line: &str) -> bool {
    let inner = line
        .strip_prefix("%%")
        .and_then(|rest| rest.strip_suffix("%%"));
    inner.is_some_and(|inner| !inner.contains("%%"))
}

#[cfg(test)]
mod tests {
    use super::Section::*;

    #[test]
    fn a_heading_must_match_whole_and_be_no_code() {
        let mut text =
            "## 关联分析\n\nmine\n\n```\n## 关联\n```\n\n## 关联\n\n- （暂无）\n\n## Mine\n"
                .to_owned();
        let expected = text.replace("- （暂无）\n", "- a\n- b\n");
        Relations.append(&mut text, "a");
        Relations.append(&mut text, "b");
        assert_eq!(text, expected);
    }

    #[test]
    fn missing_sections_are_created_in_order_with_the_file_s_line_endings() {
        let mut text = "# T\r\n\r\n## 关联\r\n\r\n- x".to_owned();
        KeyPoints.append(&mut text, "p");
        Relations.append(&mut text, "y");
        Conflicts.append(&mut text, "c");
        let expected = "# T\n\n## 关键点\n\n- p\n\n## 关联\n\n- x\n- y\n\n## 矛盾与不同说法\n\nc\n";
        assert_eq!(text, expected.replace('\n', "\r\n"));
    }

    #[test]
    fn nothing_is_added_inside_a_block_that_is_never_closed() {
        for open in ["```sh\nls\n", "<!-- to do"] {
            let mut text = format!("## 关键点\n\n- a\n\n{open}");
            KeyPoints.append(&mut text, "b");
            Relations.append(&mut text, "c");
            assert_eq!(
                text,
                format!("## 关键点\n\n- a\n- b\n\n## 关联\n\n- c\n\n{open}")
            );
        }
    }

    #[test]
    fn removing_the_last_line_restores_the_placeholder() {
        let mut text = "## 关键点\n\n- a\n- b\n\n## 关联\n".to_owned();
        for line in ["- a", "- b"] {
            let range = KeyPoints.find(&text, line).unwrap();
            KeyPoints.remove(&mut text, range);
        }
        assert_eq!(text, "## 关键点\n\n- （待补充）\n\n## 关联\n");
    }
}
