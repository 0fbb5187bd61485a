//! One file or section, under a short header.

use serde_json::json;

use super::{Answer, Budget};
use crate::category::Category;
use crate::error::Result;
use crate::id::PageId;
use crate::text;
use crate::vault::Vault;

const SUMMARY_CHARS: usize = 300;
const LISTED_PATHS: usize = 20;

/// A file, or the section that `Note#Heading` names, from its character `offset` on. The header of the
/// first stretch lists the notes that link here, and the others that the name could mean.
pub fn read(vault: &Vault, name: &str, offset: usize, mut budget: Budget) -> Result<Answer> {
    let catalog = vault.catalog()?;
    let language = vault.language_of(&catalog);
    let page = vault.read_in(&catalog, name)?;
    let entry = &page.entry;
    let mut backlinks = Vec::new();
    if entry.category != Category::Index && offset == 0 {
        let sources = catalog.backlinks(vault.find(&catalog, &entry.path)?[0]);
        backlinks.extend(sources.into_iter().map(|source| catalog[source].page_id()));
    }

    let mut header = format!("# {}\n\n", entry.title);
    let mut field = |chinese: &str, english: &str, value: &str| {
        header.extend([
            language.pick(chinese, english),
            language.pick("：", ": "),
            value,
            "\n",
        ]);
    };
    field("分类", "Category", entry.category.name_in(language));
    field(
        "摘要",
        "Summary",
        &text::clip(&entry.summary, SUMMARY_CHARS),
    );
    field("路径", "Path", &entry.path);
    if !backlinks.is_empty() {
        field("被引用", "Linked from", &listed(&backlinks, budget.part(8)));
    }
    if !page.namesakes.is_empty() && offset == 0 {
        let others = listed(&page.namesakes, budget.part(8));
        header.push_str(&format!(
            "[Other notes have this name too. To read one, pass its path: {others}]\n"
        ));
    }
    header.push('\n');
    budget.charge(&header);

    let whole = page.text();
    let rest = &whole[byte_at(whole, offset)..];
    let content = whole_lines(rest, budget.chars().max(1));
    let total = whole.chars().count();
    let mut next = None;
    let mut footer = String::new();
    if content.len() < rest.len() {
        let end = offset + content.chars().count();
        next = Some(end);
        footer = format!(
            "\n[{} of {total} characters remain. To read on, pass offset {end}. For one section, add #Heading to the path.]",
            total - end
        );
    } else if offset > total {
        footer = format!("[There are only {total} characters; pass a smaller offset.]");
    }
    let facts = json!({
        "path": entry.path, "title": entry.title, "category": entry.category, "summary": entry.summary,
        "content": content, "nextOffset": next, "backlinks": backlinks, "namesakes": page.namesakes,
    });
    Ok(Answer {
        text: [&header, content, &footer].concat(),
        facts,
    })
}

fn listed(paths: &[PageId], mut budget: Budget) -> String {
    let mut items = budget.take(paths.iter().take(LISTED_PATHS).map(PageId::to_string));
    if items.len() < paths.len() {
        items.push(format!("… {} more", paths.len() - items.len()));
    }
    items.join(" · ")
}

fn byte_at(text: &str, chars: usize) -> usize {
    text.char_indices()
        .nth(chars)
        .map_or(text.len(), |(at, _)| at)
}

/// At most `chars` characters, ending with a line if that keeps half of them.
fn whole_lines(text: &str, chars: usize) -> &str {
    let head = &text[..byte_at(text, chars)];
    match head.rfind('\n') {
        Some(end) if head.len() < text.len() && end * 2 > head.len() => &head[..=end],
        _ => head,
    }
}
