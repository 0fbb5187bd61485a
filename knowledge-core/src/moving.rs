//! Moves a page to another file, or into another page. Links in wiki pages follow.
//!
//! The owner's notes are never edited. If one of their links would break, the old file stays as a signpost.

use crate::authorship::Authored;
use crate::catalog::{Catalog, Note, Slot};
use crate::category::Category;
use crate::error::{Error, Result};
use crate::id::{self, PageId};
use crate::markdown::front_matter::{self, FrontMatter};
use crate::markdown::{self, Section, Syntax};
use crate::plan::Plan;
use crate::{relink, skeleton, statements};

/// Gives a page another title, and moves it to `to`, which may be where it is.
pub(crate) fn rename(plan: &mut Plan<'_>, from: &str, to: &str, title: &str) -> Result<()> {
    let before = plan.catalog();
    let (slot, mut page) = read(plan, &before, from)?;
    markdown::retitle(&mut page, &before[slot].title, title);
    if to != from {
        plan.rename(from, to)?;
        plan.discard(&Authored::file(to))?;
        plan.rename(&Authored::file(from), &Authored::file(to))?;
    }
    plan.put(to, Some(anchor_links(&page, from, to)))?;
    relink::follow(plan, &before, slot, to)?;
    if to != from {
        // A page can link to itself.
        let page = plan.read(to)?.unwrap_or_default();
        let mut own = markdown::links(&page);
        own.retain(|link| {
            !link.target.starts_with('#') && before.resolve(from, &link.target) == Some(slot)
        });
        let edits = own
            .iter()
            .map(|link| link.retarget(&PageId::of_file(to)))
            .collect();
        plan.put(to, Some(markdown::splice(&page, edits)))?;
        leave_signpost(plan, &before, slot, to)?;
    }
    Ok(())
}

/// Adds all that a page says to another, and removes it.
pub(crate) fn absorb(plan: &mut Plan<'_>, from: &str, into: &str) -> Result<()> {
    let before = plan.catalog();
    let (slot, source) = read(plan, &before, from)?;
    let (heir, mut page) = read(plan, &before, into)?;
    let mut source = anchor_links(&source, from, into).replace("\r\n", "\n");
    // The two need no links to each other now.
    drop_relations(&mut source, &before, from, |target| {
        target == heir || target == slot
    });
    drop_relations(&mut page, &before, into, |target| target == slot);

    front_matter::copy_missing(&mut page, &source);
    let theirs = FrontMatter::of(&source);
    let mut tags = FrontMatter::of(&page).list("tags");
    for tag in theirs.list("tags") {
        if !tags.contains(&tag) {
            tags.push(tag);
        }
    }
    front_matter::set_list(&mut page, "tags", &tags);
    skeleton::add_aliases(&mut page, &before[heir].title, &theirs.list("aliases"));
    if skeleton::summary(&page).is_empty() && !skeleton::summary(&source).is_empty() {
        front_matter::set(&mut page, "summary", &skeleton::summary(&source));
    }
    for section in Section::ALL {
        move_section(section, &mut source, &mut page);
    }
    // What is left is under headings of the owner's.
    let body = source[front_matter::body_start(&source)..].trim();
    let rest = match body.strip_prefix("# ") {
        Some(titled) => titled.split_once('\n').map_or("", |(_, rest)| rest.trim()),
        None => body,
    };
    if !rest.is_empty() {
        let ending = markdown::line_ending(&page);
        let heading = if rest.starts_with("## ") {
            String::new()
        } else {
            format!("## {}\n\n", markdown::inert(&before[slot].title))
        };
        page = page.trim_end().to_owned() + &format!("\n\n{heading}{rest}\n").replace('\n', ending);
    }

    if let Some(theirs) = Authored::read(plan, from) {
        let mut authored = Authored::read(plan, into).unwrap_or_default();
        authored.absorb(theirs);
        authored.write(plan, into)?;
    }
    plan.discard(&Authored::file(from))?;
    plan.put(from, None)?;
    plan.put(into, Some(page))?;
    for linking in relink::follow(plan, &before, slot, into)? {
        drop_repeated_relations(plan, &linking.file())?;
    }
    leave_signpost(plan, &before, slot, into)
}

/// Whether every link in the owner's notes would still arrive if a page were at `to`.
pub(crate) fn keeps_owners_links(catalog: &Catalog, slot: Slot, to: &str) -> bool {
    let name =
        |path: &str| crate::text::fold(&PageId::of_file(path.split('#').next().unwrap_or(path)));
    let new_name = name(id::last_segment(to));
    owners_links(catalog, slot).all(|(_, target)| name(target) == new_name)
}

/// The links in the owner's notes that lead to a page.
fn owners_links(catalog: &Catalog, slot: Slot) -> impl Iterator<Item = (&Note, &str)> {
    let sources = catalog
        .backlinks(slot)
        .into_iter()
        .map(|source| &catalog[source]);
    let links = sources
        .filter(|note| note.category == Category::Note)
        .flat_map(|note| note.targets().map(move |target| (note, target)));
    links.filter(move |(note, target)| catalog.resolve(&note.file, target) == Some(slot))
}

/// A link that now leads to another note of the owner's has gone back where it belongs, and needs no signpost.
fn leave_signpost(plan: &mut Plan<'_>, before: &Catalog, old: Slot, new_file: &str) -> Result<()> {
    let after = plan.catalog();
    let is_broken = |(note, target): (&Note, &str)| {
        before.resolve_by_path(&note.file, target).is_some()
            && after.resolve_by_path(&note.file, target).is_none()
    };
    let Some(new) = after.note(new_file) else {
        return Ok(());
    };
    if !owners_links(before, old).any(is_broken) {
        return Ok(());
    }
    let front = front_matter::render(&[("redirect", new.id())]);
    let lead = plan.language.pick("已移至 ", "Moved to ");
    plan.put(
        &before[old].file,
        Some(format!("{front}{lead}{}\n", new.wikilink())),
    )
}

fn read(plan: &mut Plan<'_>, catalog: &Catalog, file: &str) -> Result<(Slot, String)> {
    catalog
        .slot(file)
        .zip(plan.read(file)?)
        .ok_or_else(|| Error::Edited(file.to_owned()))
}

/// Rewrites the links that start from the page's folder, so that they arrive from another.
fn anchor_links(page: &str, from: &str, to: &str) -> String {
    let mut edits = Vec::new();
    for link in markdown::links(page) {
        let path = link.target.split('#').next().unwrap_or_default();
        let is_relative =
            link.syntax != Syntax::Url && (path.starts_with("./") || path.starts_with("../"));
        if is_relative
            && id::folder(from) != id::folder(to)
            && let Some(whole) = id::join(id::folder(from), path)
        {
            let (range, mut written) = link.retarget(&whole);
            // The path has its own ending, which may be an attachment's.
            if link.syntax == Syntax::Markdown && written.ends_with(".md") {
                written.truncate(written.len() - ".md".len());
            }
            edits.push((range, written));
        }
    }
    markdown::splice(page, edits)
}

fn drop_relations(
    page: &mut String,
    catalog: &Catalog,
    file: &str,
    is_dropped: impl Fn(Slot) -> bool,
) {
    let mut dropped = Vec::new();
    for (line, range) in Section::Relations.lines(page) {
        let target = markdown::links(line)
            .pop()
            .and_then(|link| catalog.resolve(file, &link.target));
        if skeleton::is_link_line(line) && target.is_some_and(&is_dropped) {
            dropped.push(range);
        }
    }
    for range in dropped.into_iter().rev() {
        Section::Relations.remove(page, range);
    }
}

/// A page that was related to both of two merged pages has the same line twice.
fn drop_repeated_relations(plan: &mut Plan<'_>, file: &str) -> Result<()> {
    let Some(page) = plan.read(file)? else {
        return Ok(());
    };
    let mut seen = std::collections::HashSet::new();
    let mut repeats = Section::Relations.lines(&page);
    repeats.retain(|(line, _)| skeleton::is_link_line(line) && !seen.insert(*line));
    let edits = repeats
        .into_iter()
        .map(|(_, range)| (range, String::new()))
        .collect();
    plan.put(file, Some(markdown::splice(&page, edits)))
}

/// Takes a section off `source`, heading and all, and adds to `page` what that lacks of it.
fn move_section(section: Section, source: &mut String, page: &mut String) {
    let Some(range) = section.range(source) else {
        return;
    };
    let mut content = source[range.clone()].to_owned();
    let heading = markdown::line_start(source, source[..range.start].trim_end().len());
    source.replace_range(heading..range.end, "");

    let present = section.text(page);
    let known: Vec<String> = section
        .items(page)
        .iter()
        .map(|item| statements::gist(item))
        .collect();
    let mut edits = Vec::new();
    if matches!(
        section,
        Section::KeyPoints | Section::Sources | Section::Relations
    ) {
        let mut done = 0;
        let blocks = markdown::blocks(&content);
        for item in markdown::list_items(&content) {
            let is_step = blocks.iter().any(|block| block.range.contains(&item.start));
            if item.start < done || is_step {
                continue;
            }
            done = item.end;
            let words = statements::item_words(&content[item.clone()]);
            let is_known = if words.contains("[[") {
                present.contains(&words)
            } else {
                known.contains(&statements::gist(&words))
            };
            if !is_known && !Section::is_placeholder(&words) {
                section.append(page, &words);
            }
            edits.push((item, String::new()));
        }
        content = markdown::splice(&content, edits);
    }
    let content = content.trim();
    if content.is_empty() || Section::is_placeholder(content) || present.contains(content) {
        return;
    }
    match section {
        Section::Definition | Section::Conflicts => section.append(page, content),
        _ => Section::Details.append(page, content),
    }
}
