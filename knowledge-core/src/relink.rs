//! Adds links to a page, and mends the links to a page that moves or goes.

use std::collections::HashSet;
use std::ops::Range;

use crate::catalog::{Catalog, Note, Slot, key_of};
use crate::category::Category;
use crate::markdown::{self, Link, MAX_NESTING, Section, Syntax, front_matter};
use crate::plan::Plan;
use crate::{PageId, Result, id, layout, names};

/// The wiki page that has this title, file name or alias.
pub(crate) fn page_named<'a>(catalog: &'a Catalog, name: &str) -> Option<&'a Note> {
    let key = key_of(name);
    let named = catalog
        .with_name(name)
        .into_iter()
        .map(|slot| &catalog[slot]);
    let pages = named.filter(|note| note.category.is_page());
    pages.min_by_key(|page| (page.keys.title != key, page.keys.stem != key, &page.file))
}

/// The raw notes that a page links to.
pub(crate) fn cited<'a>(catalog: &'a Catalog, page: &Note) -> Vec<&'a Note> {
    let targets = page
        .targets()
        .filter(|target| layout::is_in_raw_folder(target));
    let linked = targets.filter_map(|target| catalog.resolve_by_path(&page.file, target));
    linked
        .map(|slot| &catalog[slot])
        .filter(|note| note.is_raw())
        .collect()
}

/// The line, less its ending, on which a page cites a raw note.
pub(crate) fn citation(page: &str, raw_file: &str) -> Option<Range<usize>> {
    let raw = PageId::of_file(raw_file);
    let cites =
        |line: &str| line.contains(&format!("[[{raw}|")) || line.contains(&format!("[[{raw}]]"));
    let (line, range) = Section::Sources
        .lines(page)
        .into_iter()
        .find(|(line, _)| cites(line))?;
    Some(range.start..range.start + line.len())
}

/// Adds a raw note to a page's sources, unless it is there.
pub(crate) fn cite(page: &mut String, raw_file: &str) {
    let raw = PageId::of_file(raw_file);
    let sources = Section::Sources.range(page).unwrap_or_default();
    if !markdown::links(page)
        .iter()
        .any(|link| sources.contains(&link.range.start) && link.target == *raw)
    {
        let lead = markdown::layout_language(page).pick("资料：", "Source: ");
        let link = names::wikilink(&raw, id::last_segment(&raw));
        Section::Sources.append(page, &format!("{lead}{link}"));
    }
}

/// Lists `target` under the relations of the page at `file`, unless it is there.
pub(crate) fn relate(catalog: &Catalog, file: &str, page: &mut String, target: Slot) {
    let relations = Section::Relations.range(page).unwrap_or_default();
    if !links_to(catalog, file, page, target)
        .iter()
        .any(|link| relations.contains(&link.range.start))
    {
        Section::Relations.append(page, &catalog[target].wikilink());
    }
}

/// Links a page to the owner's notes that go by one of its subject's names.
pub(crate) fn relate_to_own_notes(
    catalog: &Catalog,
    file: &str,
    page: &mut String,
    names: &[String],
) {
    const MOST: usize = 3;
    let named = names.iter().flat_map(|name| catalog.with_name(name));
    for slot in named
        .filter(|&slot| catalog[slot].category == Category::Note)
        .take(MOST)
    {
        relate(catalog, file, page, slot);
    }
}

fn links_to(catalog: &Catalog, file: &str, page: &str, target: Slot) -> Vec<Link> {
    let mut links = markdown::links(page);
    links.retain(|link| {
        link.syntax != Syntax::Url && catalog.resolve(file, &link.target) == Some(target)
    });
    links
}

/// Edits each wiki page that links to `target` in `before`, and returns those that changed.
fn edit_linking_pages(
    plan: &mut Plan<'_>,
    before: &Catalog,
    target: Slot,
    mut edit: impl FnMut(&Note, &str, Vec<Link>) -> String,
) -> Result<Vec<PageId>> {
    let mut changed = Vec::new();
    let sources = before
        .backlinks(target)
        .into_iter()
        .map(|slot| &before[slot]);
    for note in sources.filter(|note| note.category.is_page()) {
        let Some(page) = plan.read_if_editable(&note.file)? else {
            continue;
        };
        let edited = edit(note, &page, links_to(before, &note.file, &page, target));
        if edited != page {
            plan.put(&note.file, Some(edited))?;
            changed.push(note.page_id());
        }
    }
    Ok(changed)
}

/// Points the links that led to `old` at the page now in `new_file`. One that still arrives stays as it is.
pub(crate) fn follow(
    plan: &mut Plan<'_>,
    before: &Catalog,
    old: Slot,
    new_file: &str,
) -> Result<Vec<PageId>> {
    let after = plan.catalog();
    let new = PageId::of_file(new_file);
    let old_names = [
        before[old].title.as_str(),
        id::last_segment(before[old].id()),
    ];
    let new_label = match after.note(new_file) {
        Some(note) if !note.is_raw() => note.title.as_str(),
        _ => id::last_segment(&new),
    };
    edit_linking_pages(plan, before, old, |note, page, links| {
        let mut edits = Vec::new();
        for link in links {
            // A label that only repeats the old name is one of ours, and goes with it.
            let is_ours = old_names
                .iter()
                .any(|name| page[link.range.clone()] == names::wikilink(&link.target, name));
            if is_ours
                && !link.target.contains('#')
                && link.range.start >= front_matter::body_start(page)
            {
                edits.push((link.range.clone(), names::wikilink(&new, new_label)));
            } else if after.resolve_by_path(&note.file, &link.target) != after.slot(new_file) {
                edits.push(link.retarget(&new));
            }
        }
        markdown::splice(page, edits)
    })
}

/// Removes the relations that are only a link to `gone`, with nothing under them, and turns other links
/// to it into their words. The `spared` files stay as they are.
pub(crate) fn unlink(
    plan: &mut Plan<'_>,
    before: &Catalog,
    gone: Slot,
    spared: &[&str],
) -> Result<Vec<PageId>> {
    edit_linking_pages(plan, before, gone, |note, page, links| {
        if spared.contains(&note.file.as_str()) {
            return page.to_owned();
        }
        let written: HashSet<_> = links.into_iter().map(|link| link.range).collect();
        let mut bare = Section::Relations.lines(page);
        let items = markdown::list_items(page);
        bare.retain(|(line, range)| {
            let end = range.start + line.len();
            written.contains(&(end - markdown::without_bullet(line).len()..end))
                && markdown::item_at(&items, range.start).is_none_or(|item| item == *range)
        });
        // The first goes last, since its removal may be the one that empties the section.
        let mut ranges = bare.into_iter().map(|(_, range)| range);
        let first = ranges.next();
        let mut page = markdown::splice(page, ranges.map(|range| (range, String::new())).collect());
        if let Some(range) = first {
            Section::Relations.remove(&mut page, range);
        }
        // A label can hold another link, or make one with what stands around it.
        for _ in 0..MAX_NESTING {
            let remaining = links_to(before, &note.file, &page, gone);
            if remaining.is_empty() {
                break;
            }
            let body_start = front_matter::body_start(&page);
            let in_words = |link: &Link| match link.words() {
                "" if link.range.start >= body_start => markdown::inert(&before[gone].title),
                words => words.to_owned(),
            };
            page = markdown::splice(
                &page,
                remaining
                    .iter()
                    .map(|link| (link.range.clone(), in_words(link)))
                    .collect(),
            );
        }
        page
    })
}
