//! Notes as lists show them, and how many there are.

use std::fmt;

use serde::Serialize;

use crate::category::Category;
use crate::id::PageId;
use crate::language::Language;

/// A note in a list.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Entry {
    /// Its id.
    pub path: PageId,
    /// From the front matter, else the first heading, else the file name.
    pub title: String,
    /// What it is.
    pub category: Category,
    /// One line of plain text, of at most 160 characters.
    pub summary: String,
}

impl Entry {
    /// A link to the note, with its title as the label.
    pub fn wikilink(&self) -> String {
        crate::names::wikilink(&self.path, &self.title)
    }
}

/// How many pages each category has. Displays as in index.md.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// 概念.
    #[serde(rename = "概念")]
    pub concepts: usize,
    /// 人物.
    #[serde(rename = "人物")]
    pub people: usize,
    /// 事物.
    #[serde(rename = "事物")]
    pub things: usize,
    /// 事件.
    #[serde(rename = "事件")]
    pub events: usize,
    /// The user's own notes.
    #[serde(rename = "笔记")]
    pub notes: usize,
}

impl Counts {
    /// All of them. Raw notes are not counted.
    pub fn total(&self) -> usize {
        self.concepts + self.people + self.things + self.events + self.notes
    }

    /// From numbers in the order of [`Category::LISTED`].
    pub(crate) fn from_array([concepts, people, things, events, notes]: [usize; 5]) -> Self {
        Self {
            concepts,
            people,
            things,
            events,
            notes,
        }
    }

    /// The counts on one line, as in index.md.
    pub fn display(&self, language: Language) -> String {
        let numbers = [
            self.concepts,
            self.people,
            self.things,
            self.events,
            self.notes,
        ];
        let mut parts = Vec::new();
        for (category, number) in Category::LISTED.into_iter().zip(numbers) {
            if category.is_page() || number > 0 {
                parts.push(format!("{} {number}", category.name_in(language)));
            }
        }
        parts.join(" · ")
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.display(Language::Chinese))
    }
}
