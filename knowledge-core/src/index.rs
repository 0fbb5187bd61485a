//! The list of pages, a stretch at a time.

use std::ops::Range;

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
        Ok(Index::of(
            &*self.catalog()?,
            category,
            offset..offset.saturating_add(limit),
        ))
    }
}

impl Index {
    pub(crate) fn of(catalog: &Catalog, category: Option<Category>, stretch: Range<usize>) -> Self {
        let chosen = match &category {
            Some(category) => std::slice::from_ref(category),
            None => &Category::LISTED,
        };
        let notes = || {
            chosen
                .iter()
                .flat_map(|&category| catalog.in_category(category))
        };
        let listed = notes().skip(stretch.start).take(stretch.len());
        Self {
            counts: Counts::of(catalog),
            total: notes().count(),
            offset: stretch.start,
            entries: listed.map(|note| note.entry()).collect(),
        }
    }
}
