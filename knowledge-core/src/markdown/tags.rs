//! Finds a note's tags, by Obsidian's rules.

use pulldown_cmark::{Event, Tag, TagEnd};

use super::events;
use super::front_matter::FrontMatter;
use crate::text;

/// The tag that a text starts with, after its `#`. It has no spaces and is not only digits.
pub(crate) fn at_start(text: &str) -> Option<&str> {
    let is_punctuation = |c: char| match c {
        '_' | '-' | '/' => false,
        '\u{2000}'..='\u{206F}' | '\u{3000}'..='\u{303F}' | '\u{FF00}'..='\u{FF65}' => {
            !c.is_alphanumeric()
        }
        _ => c.is_ascii_punctuation() || c.is_whitespace() || c.is_control(),
    };
    let tag = text[..text.find(is_punctuation).unwrap_or(text.len())].trim_end_matches('/');
    tag.contains(|c: char| !c.is_ascii_digit()).then_some(tag)
}

/// Those in the front matter and those in the text, folded, sorted and each once.
pub(crate) fn of_note(content: &str, front: &FrontMatter) -> Vec<String> {
    let mut tags = Vec::new();
    for listed in ["tags", "tag"].into_iter().flat_map(|key| front.list(key)) {
        let words = listed
            .split([',', ' '])
            .map(|word| word.trim_start_matches('#'));
        tags.extend(words.filter_map(at_start).map(text::fold));
    }
    let marks = content.match_indices('#').map(|(at, _)| at);
    let opens_word = |&at: &usize| at == 0 || content[..at].ends_with(char::is_whitespace);
    let mut candidates = marks
        .filter(opens_word)
        .filter_map(|at| Some((at, at_start(&content[at + 1..])?)))
        .peekable();
    // Most notes have no candidate, and are not parsed at all.
    let mut events = None;
    let mut in_code = false;
    while candidates.peek().is_some()
        && let Some((event, range)) = events.get_or_insert_with(|| self::events(content)).next()
    {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(_) if !in_code => {
                while let Some((at, tag)) = candidates.next_if(|&(at, _)| at < range.end) {
                    if at >= range.start {
                        tags.push(text::fold(tag));
                    }
                }
            }
            _ => {}
        }
    }
    tags.sort_unstable();
    tags.dedup();
    tags
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_are_in_front_matter_and_prose_but_not_in_code() {
        let note = "---\ntags: [A/b, '#c d']\n---\n# Head #e\n#f_g, C# x#no #12 ` #no` [[n#no]] #中文。\n\n```\n#no\n```\n- #h/";
        let tags = of_note(note, &FrontMatter::of(note));
        assert_eq!(tags, ["a/b", "c", "d", "e", "f_g", "h", "中文"]);
    }
}
