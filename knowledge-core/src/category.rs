//! The four categories of wiki pages, and the other kinds of file in a vault.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::language::Language;
use crate::text;

/// What a file is. The first four are wiki pages, in the order of index.md.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Category {
    /// `wiki/概念`.
    #[serde(rename = "概念")]
    Concept,
    /// `wiki/人物`.
    #[serde(rename = "人物")]
    Person,
    /// `wiki/事物`.
    #[serde(rename = "事物")]
    Thing,
    /// `wiki/事件`.
    #[serde(rename = "事件")]
    Event,
    /// One of the user's own notes: any file that is not a page or a raw note.
    #[serde(rename = "笔记")]
    Note,
    /// A raw note in `资料/`.
    #[serde(rename = "资料")]
    Raw,
    /// The generated index.md or log.md.
    #[serde(rename = "索引")]
    Index,
}

const PERSON_WORDS: &str = "出生 生于 逝世 作家 作者 教授 博士 先生 女士 总统 创始人 研究员 工程师 科学家 \
    ceo born professor founder author researcher engineer scientist president";
const EVENT_WORDS: &str = "会议 发布 发生 事故 比赛 战争 签署 召开 大会 上线 推出 去世 当选 成立 举行 \
    conference meeting incident outage war election summit happened held released launched";
const ARTEFACT_WORDS: &str = "插件 产品 工具 模型 软件 公司 机构 项目 系统 框架 装置 作品 电影 平台 协议 算法 运行时 \
    plugin product tool software company project framework platform protocol algorithm library runtime";
const CONCEPT_PREFIXES: [&str; 7] = ["概念", "理论", "方法", "思想", "原理", "定义", "术语"];

impl Category {
    /// The categories of wiki pages.
    pub const PAGES: [Self; 4] = [Self::Concept, Self::Person, Self::Thing, Self::Event];

    /// Those that the index lists.
    pub(crate) const LISTED: [Self; 5] = [
        Self::Concept,
        Self::Person,
        Self::Thing,
        Self::Event,
        Self::Note,
    ];

    /// The Chinese name, which JSON uses.
    pub fn name(self) -> &'static str {
        self.name_in(Language::Chinese)
    }

    /// The name in a vault of this language, which is also the folder's.
    pub fn name_in(self, language: Language) -> &'static str {
        match self {
            Self::Concept => language.pick("概念", "concept"),
            Self::Person => language.pick("人物", "person"),
            Self::Thing => language.pick("事物", "thing"),
            Self::Event => language.pick("事件", "event"),
            Self::Note => language.pick("笔记", "note"),
            Self::Raw => language.pick("资料", "raw"),
            Self::Index => language.pick("索引", "index"),
        }
    }

    /// Reads a Chinese or English name, or a word that models use for one.
    pub fn from_name(name: &str) -> Option<Self> {
        Some(match name.trim().to_lowercase().as_str() {
            "概念" | "concept" | "idea" | "method" | "theory" | "理论" | "方法" => {
                Self::Concept
            }
            "人物" | "person" | "people" | "人" => Self::Person,
            "事物" | "thing" | "object" | "tool" | "product" | "organization" | "place"
            | "work" | "工具" | "产品" | "组织" | "地点" | "作品" => Self::Thing,
            "事件" | "event" | "事情" => Self::Event,
            "笔记" | "note" => Self::Note,
            "资料" | "raw" => Self::Raw,
            _ => return None,
        })
    }

    /// Whether this is a category of wiki pages.
    pub fn is_page(self) -> bool {
        self <= Self::Event
    }

    pub(crate) fn of_page(name: &str) -> Option<Self> {
        Self::from_name(name).filter(|category| category.is_page())
    }

    /// A first guess from a note's opening sentence, which the organizer may overrule.
    pub(crate) fn guess(opening: &str) -> Self {
        [
            (PERSON_WORDS, Self::Person),
            (EVENT_WORDS, Self::Event),
            (ARTEFACT_WORDS, Self::Thing),
        ]
        .into_iter()
        .find(|(words, _)| text::mentions(opening, words))
        .map_or(Self::Concept, |(_, category)| category)
    }

    /// Overrules a model only where its choice is plainly wrong.
    pub(crate) fn corrected(self, title: &str, definition: &str) -> Self {
        let is_artefact = is_defined_as_artefact(definition);
        let is_concept = CONCEPT_PREFIXES
            .iter()
            .any(|prefix| title.starts_with(prefix));
        match self {
            Self::Person | Self::Event if is_artefact => Self::Thing,
            Self::Thing if is_concept => Self::Concept,
            _ => self,
        }
    }
}

/// Whether a definition opens with "X is a … tool" or the like. A person who only works at a company is none.
fn is_defined_as_artefact(definition: &str) -> bool {
    let definition = definition.to_lowercase();
    let mut clause = definition
        .split(['，', '。', ',', '.'])
        .next()
        .unwrap_or_default();
    for joiner in [
        " that ", " which ", " who ", " for ", " of ", " in ", " at ", " on ", " from ", " with ",
    ] {
        clause = clause.split(joiner).next().unwrap_or(clause);
    }
    let defines = text::mentions(clause, "is 是 一个 一种 一款")
        || clause.starts_with("a ")
        || clause.starts_with("an ");
    defines
        && ARTEFACT_WORDS
            .split_whitespace()
            .any(|word| clause.ends_with(word))
}

impl fmt::Display for Category {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::Category::{self, *};

    #[test]
    fn guesses_match_whole_words() {
        assert_eq!(Category::guess("Rust 和其他语言不同"), Concept);
        assert_eq!(Category::guess("A stubborn warning"), Concept);
        assert_eq!(Category::guess("纸鸢协议是用于同步的协议"), Thing);
        assert_eq!(Category::guess("She was born in a harbour town"), Person);
    }

    #[test]
    fn only_plain_mistakes_are_corrected() {
        assert_eq!(
            Person.corrected("Lanternfish", "它是一个日志工具，很快"),
            Thing
        );
        assert_eq!(
            Event.corrected("Wren", "Wren is a small tool for logs."),
            Thing
        );
        assert_eq!(
            Person.corrected("Bo", "Bo is an engineer at a payments company."),
            Person
        );
        assert_eq!(
            Person.corrected("林望舒", "林望舒是搜索组的技术负责人"),
            Person
        );
        assert_eq!(Person.corrected("林望舒", "她写了这个工具"), Person);
        assert_eq!(Event.corrected("工具大会", ""), Event);
        assert_eq!(Thing.corrected("方法论", ""), Concept);
    }
}
