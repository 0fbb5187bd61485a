//! A first page for a note, made without a model.

use crate::authorship::Authored;
use crate::category::Category;
use crate::language::Language;
use crate::markdown::front_matter::{self, FrontMatter};
use crate::markdown::{self, Section};
use crate::names::{MAX_NAME_CHARS, UNTITLED};
use crate::{skeleton, statements, text};

/// Only the opening of a note shapes its draft.
const OPENING_CHARS: usize = 4000;

/// Openings of chat replies, which name no subject.
const PLEASANTRIES: [&str; 24] = [
    "好的",
    "好",
    "当然",
    "当然可以",
    "可以",
    "没问题",
    "是的",
    "对",
    "明白",
    "明白了",
    "收到",
    "你好",
    "好问题",
    "sure",
    "ok",
    "okay",
    "yes",
    "certainly",
    "ofcourse",
    "absolutely",
    "greatquestion",
    "goodquestion",
    "hello",
    "hi",
];
const PRONOUNS: &str = "这 那 它 他 她 我 你 以下 下面 this that it there here he she they we you i what which who how why";

pub(crate) struct Draft {
    /// The raw note's title.
    pub note_title: String,
    /// The page's title: the subject of the first sentence, where that can be told.
    pub title: String,
    /// Those of the two titles that are whole enough to identify an existing page.
    pub names: Vec<String>,
    pub category: Category,
    pub authored: Authored,
}

impl Draft {
    pub fn of(note: &str) -> Self {
        let note = text::with_lf(note);
        let body = markdown::without_comments(&note[front_matter::body_start(&note)..]);
        let opening = text::nfc(text::head(body.trim_start(), OPENING_CHARS));
        let words = markdown::plain(&opening);
        let first = match FrontMatter::of(&note).text("title") {
            Some(title) => Some(text::one_line(&title)),
            None => text::sentences(&words).find_map(without_pleasantry),
        };
        let sentence = first
            .as_deref()
            .map(|first| first.trim_end_matches(['。', '！', '？', '!', '?', '.', '：', ':']));
        let subject = sentence.and_then(subject);
        let mut names = Vec::new();
        if let Some(whole) = sentence
            && !text::longer_than(whole, MAX_NAME_CHARS)
        {
            names.push(whole.to_owned());
        }
        names.extend(subject.map(str::to_owned));
        let note_title = text::head(sentence.unwrap_or(UNTITLED), MAX_NAME_CHARS).to_owned();

        // Blocks wait for the organizer, and are found in the raw note meanwhile.
        let prose = markdown::prose_with_code(&markdown::without_blocks(&format!("\n{opening}")));
        let sentences: Vec<String> = statements::passages(&prose)
            .into_iter()
            .filter_map(without_pleasantry)
            .take(6)
            .collect();
        let long_enough = sentences
            .iter()
            .filter(|sentence| text::longer_than(sentence, 3));
        let mut points: Vec<String> = long_enough
            .map(|sentence| clip(sentence, 300))
            .take(3)
            .collect();
        points.dedup();
        Self {
            title: subject.unwrap_or(&note_title).to_owned(),
            names,
            category: Category::guess(&format!(
                "{} {}",
                sentence.unwrap_or_default(),
                joined(&sentences, 1)
            )),
            authored: Authored {
                summary: clip(&joined(&sentences, 6), 160),
                definition: clip(&joined(&sentences, 2), 600),
                points,
                blocks: Vec::new(),
            },
            note_title,
        }
    }

    pub fn page(&self, language: Language) -> String {
        let mut page = skeleton::blank_page(&self.title, self.category, language);
        front_matter::set(&mut page, "summary", &self.authored.summary);
        if !self.authored.definition.is_empty() {
            Section::Definition.append(&mut page, &self.authored.definition);
        }
        for point in &self.authored.points {
            Section::KeyPoints.append(&mut page, point);
        }
        page
    }
}

/// Takes a draft's words off its page, where the owner has not edited them.
pub(crate) fn clear(page: &mut String, draft: &Authored) {
    if skeleton::summary(page) == draft.summary.trim() {
        front_matter::set(page, "summary", "");
    }
    if let Some(range) = Section::Definition.find(page, &draft.definition) {
        Section::Definition.remove(page, range);
    }
    for point in &draft.points {
        if let Some(range) = Section::KeyPoints.find(page, &format!("- {point}"))
            && markdown::item_at(&markdown::list_items(page), range.start) == Some(range.clone())
        {
            Section::KeyPoints.remove(page, range);
        }
    }
}

/// Up to `count` sentences on one line. It stops at a line that has no closing mark, since two commands
/// that are joined make a third.
fn joined(sentences: &[String], count: usize) -> String {
    let mut line = String::new();
    for sentence in sentences.iter().take(count) {
        line.push_str(sentence);
        if sentence.ends_with(['.', '!', '?', ',']) {
            line.push(' ');
        } else if !sentence.ends_with(['。', '！', '？', '，']) {
            break;
        }
    }
    line.trim_end().to_owned()
}

/// A line cut to length, but never inside code.
fn clip(line: &str, chars: usize) -> String {
    let mut end = text::head(line, chars).len();
    if let Some(code) = markdown::code_ranges(line)
        .iter()
        .find(|code| code.contains(&end))
    {
        end = code.start;
    }
    let mark = if end < line.len() { "…" } else { "" };
    markdown::inert_opening(&format!("{}{mark}", &line[..end]))
}

/// A sentence less its opening pleasantry, if it has more to say.
fn without_pleasantry(sentence: &str) -> Option<String> {
    let is_pleasantry = |words: &str| {
        let mut letters = words.to_lowercase();
        letters.retain(char::is_alphanumeric);
        letters.is_empty() || PLEASANTRIES.contains(&letters.as_str())
    };
    let rest = match sentence.split_once(['，', ',']) {
        Some((opening, rest)) if is_pleasantry(opening) && !opening.contains('`') => rest,
        _ => sentence,
    };
    if is_pleasantry(rest) {
        return None;
    }
    Some(rest.trim().replace(|c: char| c.is_control(), " "))
}

/// The X of "X is a …" or "X 是…".
fn subject(sentence: &str) -> Option<&str> {
    let verbs = [
        "指的是",
        "是",
        "属于",
        "位于",
        "成立于",
        "发布于",
        " is a ",
        " is an ",
        " is the ",
    ];
    let (at, verb) = verbs
        .into_iter()
        .filter_map(|verb| Some((sentence.find(verb)?, verb)))
        .min()?;
    let subject = sentence[..at].trim();
    // In 但是, 总是, 是否 and the like, 是 is part of another word.
    let is_compound = verb == "是"
        && (subject.ends_with([
            '但', '于', '总', '可', '还', '就', '不', '只', '而', '要', '也', '都', '的', '凡',
            '或',
        ]) || sentence[at..].starts_with("是否"));
    let first_word = subject.split(' ').next().unwrap_or_default().to_lowercase();
    let is_pronoun = PRONOUNS
        .split(' ')
        .any(|word| first_word == word || !word.is_ascii() && subject.starts_with(word));
    let is_name =
        (2..=32).contains(&subject.chars().count()) && !subject.contains(['，', ',', '：', ':']);
    (is_name && !is_compound && !is_pronoun).then_some(subject)
}

#[cfg(test)]
mod tests {
    use super::Draft;

    #[test]
    fn titles_name_the_subject() {
        for (note, title) in [
            ("好的！潮汐缓存是一种缓存策略。", "潮汐缓存"),
            ("好的，Lanternfish 是一个工具。", "Lanternfish"),
            ("消费者自由选择权是一项权利。", "消费者自由选择权"),
            ("这个问题是端口冲突。", "这个问题是端口冲突"),
            ("部署总是失败。", "部署总是失败"),
            (
                "Sure! The Marrow Street ferry timetable changes twice a year.",
                "The Marrow Street ferry timetable",
            ),
            ("This is a test. More.", "This is a test"),
            (
                "\u{FEFF}## Release *checklist*\r\n\r\n- one",
                "Release checklist",
            ),
            ("---\ntitle: Mine\n---\ntext", "Mine"),
            ("```\n!!!\n```", "未命名资料"),
        ] {
            assert_eq!(Draft::of(note).title, title);
        }
    }

    #[test]
    fn a_cut_or_missing_title_joins_no_page() {
        assert!(Draft::of("好的！").names.is_empty());
        assert!(Draft::of(&"word ".repeat(20)).names.is_empty());
    }
}
