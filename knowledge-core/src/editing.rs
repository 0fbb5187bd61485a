//! Changes that the owner asks for by name: write, rename and merge. Each can be undone.

use crate::catalog::{Catalog, Note};
use crate::category::Category;
use crate::error::{Error, Result};
use crate::history::{self, Action, Operation};
use crate::id::PageId;
use crate::markdown::front_matter::{self, FrontMatter};
use crate::plan::Plan;
use crate::save::MAX_NOTE_CHARS;
use crate::vault::Vault;
use crate::{authorship, clock, job, markdown, moving, relink, skeleton, text};

const MAX_TITLE_CHARS: usize = 200;

impl Vault {
    /// Creates the wiki page with this title, or replaces its text, with no model. The words count as the owner's.
    ///
    /// `text` is Markdown. It gets a heading and our keys of the front matter where it lacks them. A new page
    /// is a concept unless its front matter has a `category`.
    ///
    /// ```
    /// use knowledge_core::Vault;
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let vault = Vault::open(folder.path())?;
    /// let page = vault.write_page("Lanternfish", "It compacts logs overnight.")?;
    /// assert!(vault.read(&page)?.body.contains("overnight"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write_page(&self, title: &str, text: &str) -> Result<PageId> {
        let title = checked_title(title)?;
        if text::longer_than(text, MAX_NOTE_CHARS) {
            return Err(Error::TooLong {
                what: "page",
                limit: MAX_NOTE_CHARS,
            });
        }
        self.write(|plan, _| {
            let catalog = plan.catalog();
            let declared = FrontMatter::of(text)
                .text("category")
                .and_then(|name| Category::of_page(&name));
            let existing = catalog.page_titled(&title);
            let category = declared
                .or(existing.map(|page| page.category))
                .unwrap_or(Category::Concept);
            let file = match existing {
                Some(page) => page.file.clone(),
                None => plan.free_file(category, &title, None),
            };
            let (front, body) = text.split_at(front_matter::body_start(text));
            let mut page = if front.contains("---") {
                front.to_owned()
            } else {
                front_matter::render(&[])
            };
            if !body.trim_start().starts_with("# ") {
                page += &format!("# {}\n\n", markdown::inert(&title));
            }
            page += body;
            front_matter::set(&mut page, "title", &title);
            front_matter::set(&mut page, "category", category.name_in(plan.language));
            front_matter::set(&mut page, "updated", &clock::stamp());
            plan.put(&file, Some(page))?;
            plan.discard(&authorship::Authored::file(&file))?;

            let path = PageId::of_file(&file);
            history::record(
                plan,
                Operation::new(Action::Write, &path, &title),
                None,
                None,
            )?;
            plan.log(
                &plan
                    .language
                    .pick(format!("写入 [[{path}]]"), format!("Wrote [[{path}]]")),
            );
            Ok(path)
        })
    }

    /// Gives a wiki page another title and file name, or a raw note another file name, and returns its new id.
    ///
    /// Links in wiki pages follow. The owner's notes are never edited: if one of their links would break, the old
    /// file stays as a signpost to the new one. The old title becomes an alias.
    ///
    /// ```
    /// use knowledge_core::Vault;
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let vault = Vault::open(folder.path())?;
    /// vault.write_page("Kelp", "A plant.")?;
    /// vault.write_page("Sea", "Has [[Kelp]].")?;
    /// let renamed = vault.rename("Kelp", "Giant kelp")?;
    /// assert_eq!(vault.read("Sea")?.links[0].path, Some(renamed));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn rename(&self, page: &str, title: &str) -> Result<PageId> {
        let title = checked_title(title)?;
        let catalog = self.catalog()?;
        let note = &catalog[self.find_one(&catalog, page)?];
        if note.category == Category::Note {
            return Err(Error::Protected(note.file.clone()));
        }
        if let Some(other) = catalog.page_titled(&title)
            && other.file != note.file
            && !note.is_raw()
        {
            return Err(Error::TitleTaken(other.page_id()));
        }
        self.write(|plan, _| {
            let mut file = plan.free_file(note.category, &title, Some(&note.file));
            // On Windows and macOS, two spellings of a name are one file.
            if text::fold(&file) == text::fold(&note.file) {
                file.clone_from(&note.file);
            }
            if note.is_raw() {
                rename_raw(plan, &note.file, &file)?;
            } else {
                moving::rename(plan, &note.file, &file, &title)?;
                keep_old_name(plan, &file, &title, &note.title)?;
            }
            let path = PageId::of_file(&file);
            let moved = (note.file.clone(), file);
            history::record(
                plan,
                Operation::new(Action::Rename, note.id(), &note.title),
                None,
                Some(moved),
            )?;
            let old = markdown::inert(note.id());
            plan.log(&plan.language.pick(
                format!("重命名 {old} → [[{path}]]"),
                format!("Renamed {old} → [[{path}]]"),
            ));
            Ok(path)
        })
    }

    /// Adds all that one wiki page says to another, removes it, and returns the other's id. Links follow as for
    /// [`Vault::rename`].
    ///
    /// ```
    /// use knowledge_core::Vault;
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let vault = Vault::open(folder.path())?;
    /// vault.write_page("Postgres", "It listens on 5432.")?;
    /// vault.write_page("PostgreSQL", "A database.")?;
    /// vault.merge("Postgres", "PostgreSQL")?;
    /// let page = vault.read("Postgres")?;
    /// assert!(page.entry.title == "PostgreSQL" && page.body.contains("5432"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn merge(&self, page: &str, into: &str) -> Result<PageId> {
        let catalog = self.catalog()?;
        let source = self.find_page(&catalog, page)?;
        let heir = self.find_page(&catalog, into)?;
        if source.file == heir.file {
            return Err(Error::SamePage(source.page_id()));
        }
        self.write(|plan, _| {
            let is_private = |mode: Option<u32>| mode.is_some_and(|mode| mode & 0o044 == 0);
            if is_private(plan.mode(&source.file)?) && !is_private(plan.mode(&heir.file)?) {
                return Err(Error::Private(source.page_id()));
            }
            moving::absorb(plan, &source.file, &heir.file)?;
            keep_old_name(plan, &heir.file, &heir.title, &source.title)?;
            let moved = (source.file.clone(), heir.file.clone());
            history::record(
                plan,
                Operation::new(Action::Merge, source.id(), &source.title),
                None,
                Some(moved),
            )?;
            let old = markdown::inert(source.id());
            let new = heir.id();
            plan.log(&plan.language.pick(
                format!("合并 {old} → [[{new}]]"),
                format!("Merged {old} → [[{new}]]"),
            ));
            Ok(heir.page_id())
        })
    }

    /// The one wiki page that a typed name means.
    pub(crate) fn find_page<'a>(&self, catalog: &'a Catalog, name: &str) -> Result<&'a Note> {
        let note = &catalog[self.find_one(catalog, name)?];
        if note.category.is_page() {
            return Ok(note);
        }
        Err(Error::Protected(note.file.clone()))
    }
}

fn checked_title(title: &str) -> Result<String> {
    let title = text::one_line(&text::nfc(title));
    if title.is_empty() {
        return Err(Error::Empty("title"));
    }
    if text::longer_than(&title, MAX_TITLE_CHARS) {
        return Err(Error::TooLong {
            what: "title",
            limit: MAX_TITLE_CHARS,
        });
    }
    Ok(title)
}

/// Later notes that use the old name then find the page.
fn keep_old_name(plan: &mut Plan<'_>, file: &str, title: &str, old_title: &str) -> Result<()> {
    let mut page = plan.read(file)?.unwrap_or_default();
    skeleton::add_aliases(&mut page, title, &[old_title.to_owned()]);
    front_matter::set(&mut page, "updated", &clock::stamp());
    plan.put(file, Some(page))
}

fn rename_raw(plan: &mut Plan<'_>, from: &str, to: &str) -> Result<()> {
    let before = plan.catalog();
    let slot = before
        .slot(from)
        .ok_or_else(|| Error::Edited(from.to_owned()))?;
    if from == to {
        return Ok(());
    }
    plan.rename(from, to)?;
    plan.rename(
        &authorship::Provenance::file(from),
        &authorship::Provenance::file(to),
    )?;
    relink::follow(plan, &before, slot, to)?;
    for old in job::all(plan.root)?
        .into_iter()
        .filter(|job| job.raw == from)
    {
        old.remove(plan)?;
        let new = job::Job::new(&old.title, to, old.saved_to, old.draft);
        match old.held {
            Some(reason) => new.hold(plan, &reason)?,
            None => new.release(plan)?,
        }
    }
    Ok(())
}
