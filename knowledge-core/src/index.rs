//! The list of pages, a stretch at a time.

use std::fmt;

use serde::Serialize;

use crate::catalog::Catalog;
use crate::{Category, PageId, Result, Vault};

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

    pub(crate) fn of(catalog: &Catalog) -> Self {
        Self::from_array(Category::LISTED.map(|category| catalog.in_category(category).count()))
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "概念 {} · 人物 {} · 事物 {} · 事件 {}",
            self.concepts, self.people, self.things, self.events
        )?;
        if self.notes > 0 {
            write!(f, " · 笔记 {}", self.notes)
        } else {
            Ok(())
        }
    }
}

/// A stretch of the index.
#[derive(Debug, Clone, Serialize)]
pub struct Index {
    /// Of the whole vault.
    pub counts: Counts,
    /// How many entries the chosen category, or the whole index, has.
    pub total: usize,
    /// How many of them come before these.
    pub offset: usize,
    /// By category and then by path.
    pub entries: Vec<Entry>,
}

impl Vault {
    /// Up to `limit` entries of one category, or of all but the raw notes.
    pub fn index(&self, category: Option<Category>, offset: usize, limit: usize) -> Result<Index> {
        let catalog = self.catalog()?;
        let chosen = if category.is_some() {
            category.as_slice()
        } else {
            &Category::LISTED
        };
        let notes = || {
            chosen
                .iter()
                .flat_map(|&category| catalog.in_category(category))
        };
        let entries = notes()
            .skip(offset)
            .take(limit)
            .map(|note| note.entry())
            .collect();
        Ok(Index {
            counts: Counts::of(&catalog),
            total: notes().count(),
            offset,
            entries,
        })
    }
}
