//! A first page for a note, made without a model.

use serde::{Deserialize, Serialize};

use crate::language::Language;
use crate::markdown::front_matter::{self, FrontMatter};
use crate::markdown::{self, Section};
use crate::names::{MAX_NAME_CHARS, UNTITLED};
use crate::{Category, clock, text};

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

/// The words that a program wrote on a page. Only these may later be replaced.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Authored {
    pub summary: String,
    pub definition: String,
    pub points: Vec<String>,
}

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
        let opening = text::nfc(text::head(
            note[front_matter::body_start(note)..].trim_start(),
            OPENING_CHARS,
        ));
        let (words, prose) = (markdown::plain(&opening), markdown::prose(&opening));
        let first = FrontMatter::of(note)
            .text("title")
            .map(|title| text::one_line(&title));
        let first = first.or_else(|| statements(&words).next());
        let sentence = first
            .as_deref()
            .map(|first| first.trim_end_matches(['。', '！', '？', '!', '?', '.', '：', ':']));
        let whole = sentence.filter(|sentence| !text::longer_than(sentence, MAX_NAME_CHARS));
        let subject = sentence.and_then(subject);
        let note_title = text::head(sentence.unwrap_or(UNTITLED), MAX_NAME_CHARS).to_owned();

        let running = if statements(&prose).next().is_some() {
            &prose
        } else {
            &words
        };
        let sentences: Vec<String> = statements(running).take(6).collect();
        let joined = |count| {
            let spaced = sentences.iter().take(count).flat_map(|s| {
                [
                    s.as_str(),
                    if s.ends_with(['。', '！', '？']) {
                        ""
                    } else {
                        " "
                    },
                ]
            });
            spaced.collect::<String>().trim_end().to_owned()
        };
        let mut points: Vec<String> = (sentences
            .iter()
            .filter(|sentence| text::longer_than(sentence, 3)))
        .map(|sentence| markdown::inert(&text::clip(sentence, 300)))
        .take(3)
        .collect();
        points.dedup();
        Self {
            title: subject.unwrap_or(&note_title).to_owned(),
            names: whole
                .into_iter()
                .chain(subject)
                .map(str::to_owned)
                .collect(),
            category: Category::guess(&format!("{} {}", sentence.unwrap_or_default(), joined(1))),
            authored: Authored {
                summary: text::clip(&joined(6), 160),
                definition: markdown::inert(&text::clip(&joined(2), 600)),
                points,
            },
            note_title,
        }
    }
}

/// The sentences that say something.
fn statements(words: &str) -> impl Iterator<Item = String> {
    text::sentences(words)
        .map(text::one_line)
        .filter_map(|sentence| {
            let is_pleasantry = |words: &str| {
                let letters: String = words
                    .to_lowercase()
                    .chars()
                    .filter(|c| c.is_alphanumeric())
                    .collect();
                letters.is_empty() || PLEASANTRIES.contains(&letters.as_str())
            };
            let rest = sentence
                .split_once(['，', ','])
                .filter(|(opening, _)| is_pleasantry(opening));
            let rest = rest.map_or(sentence.as_str(), |(_, rest)| rest.trim_start());
            (!is_pleasantry(rest)).then(|| rest.to_owned())
        })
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

/// A page with every section in place and nothing in them.
pub(crate) fn blank_page(title: &str, category: Category, language: Language) -> String {
    let mut page = front_matter::render(&[
        ("title", title),
        ("category", category.name_in(language)),
        ("summary", ""),
        ("updated", &clock::stamp()),
    ]);
    page += &format!("# {}\n", markdown::inert(title));
    for section in Section::ALL {
        if let Some(placeholder) = section.placeholder(language) {
            page += &format!("\n## {}\n\n{placeholder}\n", section.heading(language));
        }
    }
    page
}

impl Draft {
    pub fn page(&self, language: Language) -> String {
        let mut page = blank_page(&self.title, self.category, language);
        front_matter::set(&mut page, "summary", &self.authored.summary);
        if !self.authored.definition.is_empty() {
            Section::Definition.append(&mut page, &self.authored.definition);
        }
        self.authored
            .points
            .iter()
            .for_each(|point| Section::KeyPoints.append(&mut page, point));
        page
    }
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
