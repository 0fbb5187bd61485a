//! The list of pages, a stretch at a time.

use serde::Serialize;

use crate::catalog::Catalog;
use crate::{Category, Counts, Entry, Result, Vault};

impl Counts {
    pub(crate) fn of(catalog: &Catalog) -> Self {
        Self::from_array(Category::LISTED.map(|category| catalog.in_category(category).count()))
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
