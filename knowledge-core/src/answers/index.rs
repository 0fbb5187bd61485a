//! The list of pages, which in a large vault starts with a map.

use serde_json::json;

use super::{Answer, Budget};
use crate::category::Category;
use crate::entry::Entry;
use crate::error::Result;
use crate::index::Index;
use crate::language::Language;
use crate::overview::Overview;
use crate::text;
use crate::vault::Vault;

/// The most folders, tags and hubs that a map has, each.
const MAP_ITEMS: usize = 30;
const MAP_HUBS: usize = 15;
/// The first pages of a large vault tell little, so a map is followed by only a few.
const ENTRIES_AFTER_MAP: usize = 5;

/// Which stretch of the index [`index`] gives. The default is all of it but the raw notes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[must_use]
pub struct IndexOptions {
    category: Option<Category>,
    offset: usize,
    limit: Option<usize>,
}

impl IndexOptions {
    /// Only this category.
    pub fn category(mut self, category: impl Into<Option<Category>>) -> Self {
        self.category = category.into();
        self
    }

    /// How many entries to skip.
    pub fn offset(mut self, offset: usize) -> Self {
        self.offset = offset;
        self
    }

    /// The most entries to list.
    pub fn limit(mut self, limit: impl Into<Option<usize>>) -> Self {
        self.limit = limit.into();
        self
    }
}

/// A stretch of the index, in the form of index.md. If the whole index was asked for and does not fit,
/// it starts with a [`map`].
pub fn index(vault: &Vault, options: IndexOptions, mut budget: Budget) -> Result<Answer> {
    let catalog = vault.catalog()?;
    let language = vault.language_of(&catalog);
    let offset = options.offset;
    let limit = options.limit.unwrap_or(usize::MAX).min(budget.lines());
    let mut index = Index::of(
        &catalog,
        options.category,
        offset..offset.saturating_add(limit),
    );
    let total = index.total;
    let pages = index.counts.total();
    let mut text = match language {
        Language::Chinese => format!("# 知识索引\n\n> 共 {pages} 个页面\n"),
        Language::English => format!("# Knowledge index\n\n> {pages} pages\n"),
    };
    text.push_str(&format!("> {}\n", index.counts.display(language)));
    budget.charge(&text);

    let mut lines = budget.clone().take(entry_lines(&index.entries, language));
    let mut overview = None;
    if options == IndexOptions::default() && lines.len() < total {
        let map = map_text(
            overview.insert(Overview::of(&catalog, MAP_ITEMS)),
            language,
            budget,
        );
        budget.charge(&map);
        text.push_str(&map);
        // At least one entry is listed, so that paging advances.
        let fitting = budget
            .take(lines.iter().take(ENTRIES_AFTER_MAP).cloned())
            .len();
        lines.truncate(fitting.max(1));
    }
    text.extend(lines.iter().map(String::as_str));
    index.entries.truncate(lines.len());

    let end = offset.saturating_add(lines.len());
    let mut next = None;
    if end < total {
        next = Some(end);
        text.push_str(&format!(
            "\n[Entries {} to {end} of {total}. For more, pass offset {end} or a category. To find a subject, search is quicker.]",
            offset + 1
        ));
    } else if total == 0 {
        text.push_str(language.pick("\n_暂无_", "\n_None yet_"));
    } else if lines.is_empty() {
        text.push_str(&format!(
            "\n[There are only {total} entries; pass a smaller offset.]"
        ));
    }
    let mut facts = json!({
        "path": "index.md", "content": text.trim_end(), "counts": index.counts, "total": total,
        "offset": offset, "nextOffset": next, "entries": index.entries,
    });
    if let Some(overview) = overview {
        facts["map"] = json!(overview);
    }
    Ok(Answer::new(&text, facts))
}

/// The vault's largest folders, commonest tags and most linked notes.
pub fn map(vault: &Vault, budget: Budget) -> Result<Answer> {
    let catalog = vault.catalog()?;
    let overview = Overview::of(&catalog, MAP_ITEMS);
    let text = map_text(&overview, vault.language_of(&catalog), budget);
    Ok(Answer::new(text.trim_start(), json!(overview)))
}

/// Each entry's line, after its category's heading if it is the first of it.
fn entry_lines(entries: &[Entry], language: Language) -> impl Iterator<Item = String> {
    let mut heading = None;
    entries.iter().map(move |entry| {
        let mut line = String::new();
        if heading.replace(entry.category) != Some(entry.category) {
            line = format!("\n## {}\n\n", entry.category.name_in(language));
        }
        let summary = match entry.summary.as_str() {
            "" => language.pick("（无摘要）", "(no summary)"),
            summary => summary,
        };
        line + &format!("- {} — {summary}\n", entry.wikilink())
    })
}

fn map_text(overview: &Overview, language: Language, budget: Budget) -> String {
    let folders = overview.folders.iter();
    let folders = folders.map(|folder| format!("- {} ({})\n", folder.name, folder.notes));
    let tags = overview
        .tags
        .iter()
        .map(|tag| format!("#{} ({}) ", tag.name, tag.notes));
    let hubs = overview.hubs.iter().take(MAP_HUBS).map(|hub| {
        let summary = text::clip(&hub.entry.summary, 80);
        let dash = if summary.is_empty() { "" } else { " — " };
        format!("- {} ({}){dash}{summary}\n", hub.entry.path, hub.links)
    });
    let parts = [
        (
            language.pick("文件夹", "Folders"),
            budget.part(4).take(folders),
        ),
        (language.pick("标签", "Tags"), budget.part(8).take(tags)),
        (
            language.pick("被引用最多", "Most linked"),
            budget.part(3).take(hubs),
        ),
    ];
    let mut text = String::new();
    for (heading, items) in parts.iter().filter(|(_, items)| !items.is_empty()) {
        text.push_str(&format!(
            "\n## {heading}\n\n{}\n",
            items.concat().trim_end()
        ));
    }
    text + "\n[Search for path:\"FOLDER\" or tag:TAG to list its notes, and add words to search within it. sort:recent lists the newest.]\n"
}
