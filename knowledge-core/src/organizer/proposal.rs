//! What a model proposes for one page.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::excerpt::Excerpt;
use crate::category::Category;
use crate::id::PageId;
use crate::{statements, text};

/// The reply to one part of a note, with what the model saw when it gave it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Exchange {
    pub pages: Vec<Proposal>,
    pub log: String,
    /// What was left out of the reply, for the log.
    pub remarks: Vec<String>,
    /// Excerpts by file.
    pub shown: BTreeMap<String, Excerpt>,
    /// The byte of the note at which the part ends.
    pub end: usize,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Proposal {
    pub path: String,
    pub title: String,
    pub aliases: Vec<String>,
    pub category: Option<Category>,
    pub summary: String,
    pub definition: String,
    pub points: Vec<String>,
    pub outdated: Vec<String>,
    pub supplements: Vec<String>,
    pub relations: Vec<String>,
    pub conflicts: String,
    /// Blocks to add.
    pub blocks: Vec<Captioned>,
    /// Changes to the page's blocks.
    pub revisions: Vec<Revision>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Captioned {
    pub caption: String,
    pub text: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Revision {
    /// The block as the model saw it.
    pub old: String,
    /// What takes its place, if anything. An empty caption leaves the one that is there.
    pub new: Option<Captioned>,
}

impl Proposal {
    /// Whether it has facts of its own, which take the place of a draft's.
    pub fn has_facts(&self) -> bool {
        !self.definition.is_empty() || !self.points.is_empty() || !self.blocks.is_empty()
    }

    /// Whether it has anything to put on a page.
    pub fn has_text(&self) -> bool {
        self.has_facts()
            || !self.summary.is_empty()
            || !self.conflicts.is_empty()
            || !self.supplements.is_empty()
    }

    /// Whether it would change a page that exists.
    pub fn is_usable(&self) -> bool {
        let lists = [&self.outdated, &self.relations, &self.aliases];
        self.has_text() || !self.revisions.is_empty() || lists.iter().any(|list| !list.is_empty())
    }

    /// Its key points, and the sentences of its definition.
    pub fn statements(&self) -> impl Iterator<Item = &str> {
        let points = self.points.iter().map(String::as_str);
        points
            .chain(statements::passages(&self.definition))
            .map(str::trim)
    }

    /// All that it says, for the note's provenance.
    pub fn said(&self) -> Vec<String> {
        let mut said: Vec<&str> = self.statements().collect();
        said.push(&self.summary);
        said.extend(
            statements::passages(&self.conflicts)
                .into_iter()
                .map(str::trim),
        );
        said.extend(
            self.supplements
                .iter()
                .chain(&self.aliases)
                .map(String::as_str),
        );
        said.extend(
            self.blocks
                .iter()
                .flat_map(|block| [block.caption.as_str(), &block.text]),
        );
        for Revision { old, new } in &self.revisions {
            let lines = new
                .iter()
                .flat_map(|new| new.text.lines())
                .map(crate::markdown::without_bullet);
            said.extend(lines.filter(|line| !old.contains(line) && !line.starts_with(['`', '~'])));
        }
        said.into_iter().map(str::to_owned).collect()
    }

    pub fn is_for(&self, page: &Excerpt) -> bool {
        page.path == PageId::of_file(bare(&self.path))
            || text::title_key(&page.title) == text::title_key(&self.title)
    }
}

/// A target that a model may have written as a whole link.
pub(super) fn bare(target: &str) -> &str {
    let inner = target
        .trim()
        .trim_start_matches("[[")
        .trim_end_matches("]]");
    inner.split('|').next().unwrap_or(inner).trim()
}
