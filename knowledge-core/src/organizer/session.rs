//! One job's replies, applied to a plan: which page each proposal is for, and what becomes of the draft.
//!
//! A page is a *draft* for as long as the organizer has not written on it and the job of the save that made it has
//! not landed. When a job ends, its draft has become a page or has been absorbed by one, unless the owner edited it.

use std::collections::{BTreeMap, HashMap};

use super::excerpt::Excerpt;
use super::merge::Merge;
use super::proposal::{Exchange, Proposal, bare};
use super::vet::{self, Evidence};
use crate::authorship::{Authored, Provenance};
use crate::catalog::{self, Catalog, Note, Slot};
use crate::category::Category;
use crate::error::{Error, Result};
use crate::job::{DraftRecord, Job, JobFolder, PageChange, TouchedPage};
use crate::markdown::{self, front_matter};
use crate::plan::Plan;
use crate::{clock, corrected, draft, moving, relink, skeleton, statements, text};

pub(super) struct Session<'a> {
    pub job: &'a Job,
    pub note: &'a str,
    /// The file of the page that the save created or joined.
    home: Option<String>,
    /// The files of the jobs that have not landed, by [`Job::id_ending`].
    waiting: HashMap<String, Vec<(JobFolder, String)>>,
    /// The files that proposals were merged into, in order.
    written: Vec<String>,
    created: Vec<String>,
    removed: Option<TouchedPage>,
    pub remarks: Vec<String>,
    /// What the proposals said, as it went on the pages.
    pub said: Vec<String>,
}

impl<'a> Session<'a> {
    pub fn new(job: &'a Job, note: &'a str, plan: &mut Plan<'_>) -> Result<Self> {
        let mut waiting: HashMap<_, Vec<_>> = HashMap::new();
        for folder in JobFolder::LIVE {
            for file in folder.files(plan.root)? {
                let ending = file
                    .rfind('-')
                    .map_or("", |at| file[at..].trim_end_matches(".json"));
                waiting
                    .entry(ending.to_owned())
                    .or_default()
                    .push((folder, file));
            }
        }
        Ok(Self {
            job,
            note,
            home: job.page(&plan.catalog()).map(|page| page.file.clone()),
            waiting,
            written: Vec::new(),
            created: Vec::new(),
            removed: None,
            remarks: Vec::new(),
            said: Vec::new(),
        })
    }

    pub fn home(&self) -> Option<&str> {
        self.home.as_deref()
    }

    pub fn written(&self) -> impl Iterator<Item = &str> {
        self.written.iter().map(String::as_str)
    }

    /// The record of a page's draft, if it is one, whichever note it was made from.
    pub fn draft_at(&self, plan: &mut Plan<'_>, page: &Note) -> Option<DraftRecord> {
        if Authored::read(plan, &page.file).is_some() {
            return None;
        }
        if self.home() == Some(&page.file) && self.job.draft.is_some() {
            return self.job.draft.clone();
        }
        let catalog = plan.catalog();
        relink::cited(&catalog, page).into_iter().find_map(|raw| {
            let files = self.waiting.get(&Job::id_ending(&raw.file))?;
            let jobs = files
                .iter()
                .filter_map(|(folder, file)| folder.read(plan.root, file));
            jobs.filter(|job| job.raw == raw.file && job.saved_to == page.file)
                .find_map(|job| job.draft)
        })
    }

    /// Every page gets its place first, so that the proposals can link to each other.
    pub fn apply(&mut self, plan: &mut Plan<'_>, exchange: &Exchange) -> Result<()> {
        self.remarks.extend(exchange.remarks.iter().cloned());
        let mut placed: Vec<(String, &Proposal, Option<&Excerpt>)> = Vec::new();
        for proposal in &exchange.pages {
            let catalog = plan.catalog();
            let Some(page) = self.existing_page(plan, &catalog, proposal) else {
                if exchange
                    .shown
                    .values()
                    .any(|seen| proposal.is_for(seen) && !seen.draft)
                {
                    self.remarks.push(format!(
                        "left out “{}”, which was removed during the call",
                        proposal.title
                    ));
                } else if proposal.has_text() {
                    placed.push((self.create_page(plan, proposal)?, proposal, None));
                }
                continue;
            };
            // Small models give a page twice, and the new facts may be in either.
            if let Some(&(_, _, seen)) = placed.iter().find(|(file, ..)| *file == page.file) {
                placed.push((page.file.clone(), proposal, seen));
            } else {
                placed.push((
                    self.refile_draft(plan, page, proposal)?,
                    proposal,
                    exchange.shown.get(&page.file),
                ));
            }
        }
        let catalog = plan.catalog();
        for (file, proposal, seen) in placed {
            self.merge_into(plan, &catalog, &file, proposal, seen)?;
        }
        Ok(())
    }

    /// A finished page wins over a draft. Among either, a path wins over a title, and a title over an alias.
    fn existing_page<'c>(
        &self,
        plan: &mut Plan<'_>,
        catalog: &'c Catalog,
        proposal: &Proposal,
    ) -> Option<&'c Note> {
        let mut candidates = Vec::new();
        if !proposal.path.is_empty() {
            candidates.extend(
                catalog
                    .resolve_by_path("", bare(&proposal.path))
                    .map(|slot| &catalog[slot]),
            );
        }
        if let Some(&page) = candidates.first()
            && page.category.is_page()
            && self.draft_at(plan, page).is_none()
        {
            return Some(page);
        }
        candidates.extend(relink::page_named(catalog, &proposal.title));
        // A person and a tool can share a nickname.
        let by_alias = proposal
            .aliases
            .iter()
            .filter_map(|alias| catalog.page_titled(alias));
        candidates.extend(by_alias.filter(|page| {
            proposal
                .category
                .is_none_or(|category| category == page.category)
        }));
        candidates.retain(|note| note.category.is_page() && note.flaw.is_none());
        let finished = candidates
            .iter()
            .find(|page| self.draft_at(plan, page).is_none());
        let titled = candidates
            .iter()
            .find(|page| text::title_key(&page.title) == text::title_key(&proposal.title));
        finished.or(titled).or(candidates.first()).copied()
    }

    fn category(&self, catalog: &Catalog, proposal: &Proposal) -> Category {
        let home = self.home().and_then(|file| catalog.note(file));
        let category = proposal
            .category
            .or(home.map(|page| page.category))
            .unwrap_or(Category::Concept);
        category.corrected(&proposal.title, &proposal.definition)
    }

    fn create_page(&mut self, plan: &mut Plan<'_>, proposal: &Proposal) -> Result<String> {
        let category = self.category(&plan.catalog(), proposal);
        let file = plan.free_file(category, &proposal.title, None);
        plan.put(
            &file,
            Some(skeleton::blank_page(
                &proposal.title,
                category,
                plan.language,
            )),
        )?;
        Authored::default().write(plan, &file)?;
        self.created.push(file.clone());
        Ok(file)
    }

    /// Makes a page of a draft: it gets the proposed title and category, and loses the words that stood in for the
    /// model's. Returns where the page is now.
    fn refile_draft(
        &mut self,
        plan: &mut Plan<'_>,
        note: &Note,
        proposal: &Proposal,
    ) -> Result<String> {
        let Some(record) = self.draft_at(plan, note) else {
            return Ok(note.file.clone());
        };
        let catalog = plan.catalog();
        let mut page = plan
            .read(&note.file)?
            .ok_or_else(|| Error::Edited(note.file.clone()))?;
        let mut cleared = page.clone();
        draft::clear(&mut cleared, &record.authored);
        let is_untouched = skeleton::is_bare(&cleared) && note.title == record.title;
        let is_home = self.home() == Some(&note.file);
        let was_moved = is_home && self.job.draft.is_some() && note.file != self.job.saved_to;

        // With nothing better, the draft's words stay, as the organizer's own.
        let mut authored = Authored::default();
        if proposal.has_facts() {
            page = cleared;
        } else {
            authored = record.authored;
            if !proposal.summary.is_empty() && skeleton::summary(&page) == authored.summary {
                front_matter::set(&mut page, "summary", "");
            }
        }
        let category = self.category(&catalog, proposal);
        if is_untouched && !was_moved {
            front_matter::set(&mut page, "category", category.name_in(plan.language));
        }
        plan.put(&note.file, Some(page))?;
        authored.write(plan, &note.file)?;

        let mut file = note.file.clone();
        if is_untouched
            && !was_moved
            && let Some(slot) = catalog.slot(&note.file)
        {
            let better = plan.free_file(category, &proposal.title, Some(&note.file));
            if text::fold(&better) != text::fold(&file)
                && moving::keeps_owners_links(&catalog, slot, &better)
            {
                file = better;
            }
            if file != note.file || note.title != proposal.title {
                moving::rename(plan, &note.file, &file, &proposal.title)?;
            }
        }
        if is_home {
            self.home = Some(file.clone());
        }
        self.created.push(file.clone());
        Ok(file)
    }

    fn merge_into(
        &mut self,
        plan: &mut Plan<'_>,
        catalog: &Catalog,
        file: &str,
        proposal: &Proposal,
        seen: Option<&Excerpt>,
    ) -> Result<()> {
        let gone = || Error::Edited(file.to_owned());
        let slot = catalog.slot(file).ok_or_else(gone)?;
        let original = plan.read(file)?.ok_or_else(gone)?;
        let mut page = original.clone();
        relink::cite(&mut page, &self.job.raw);
        let authored = Authored::read(plan, file).unwrap_or_default();
        // An undo can put a draft's words back on a page that other jobs have written on.
        if let Some(record) = &self.job.draft
            && self.home() == Some(file)
            && proposal.has_facts()
        {
            let mut leftover = record.authored.clone();
            leftover.retain(|words| !authored.has(words));
            if leftover.definition.lines().count()
                == statements::passages(&record.authored.definition).len()
            {
                leftover.definition.clone_from(&record.authored.definition);
            }
            if leftover.summary == authored.summary {
                leftover.summary.clear();
            }
            draft::clear(&mut page, &leftover);
        }

        let evidence = Evidence {
            catalog,
            file,
            page: &page,
            note: self.note,
        };
        let mut proposal = evidence.vet(proposal, &mut self.remarks);
        let untouched = Merge {
            page: page.clone(),
            authored,
            seen,
            corrected: Vec::new(),
            remarks: Vec::new(),
        };
        let mut merge = untouched.clone();
        merge.add_prose(&proposal);
        if !evidence.allows(&merge.page) {
            if !proposal.outdated.is_empty() {
                self.remarks.push(format!(
                    "removed nothing from “{}”, since the page would not have held together",
                    proposal.title
                ));
            }
            proposal = vet::literal(&proposal);
            merge = untouched;
            merge.add_prose(&proposal);
        }
        merge.add_blocks(&proposal, &markdown::inert(&self.job.title));
        merge.finish();
        self.mark_corrected_sources(plan, catalog, &catalog[slot], &mut merge)?;
        self.remarks.append(&mut merge.remarks);
        self.said.extend(proposal.said());
        merge.authored.write(plan, file)?;

        let mut page = merge.page;
        let title = &catalog[slot].title;
        let names: Vec<String> = [&proposal.title]
            .into_iter()
            .chain(&proposal.aliases)
            .cloned()
            .collect();
        // A name that another page goes by would draw that page's notes here.
        let mut aliases = proposal.aliases.clone();
        aliases.retain(|alias| {
            relink::page_named(catalog, alias)
                .is_none_or(|other| self.draft_at(plan, other).is_some())
        });
        skeleton::add_aliases(&mut page, title, &aliases);
        if self.created.iter().any(|created| created == file) {
            skeleton::drop_unwritten_sections(&mut page);
            relink::relate_to_own_notes(catalog, file, &mut page, &names);
        }
        let related = self.related(plan, catalog, slot, &proposal);
        for &other in &related {
            relink::relate(catalog, file, &mut page, other);
        }
        if page != original {
            front_matter::set(&mut page, "updated", &clock::stamp());
        }
        plan.put(file, Some(page))?;
        if !self.written().any(|written| written == file) {
            self.written.push(file.to_owned());
        }

        for other in related
            .into_iter()
            .map(|other| &catalog[other])
            .filter(|other| other.category.is_page())
        {
            if let Some(mut page) = plan.read_if_editable(&other.file)? {
                relink::relate(catalog, &other.file, &mut page, slot);
                plan.put(&other.file, Some(page))?;
            }
        }
        Ok(())
    }

    /// The notes that a proposal relates its page to.
    fn related(
        &self,
        plan: &mut Plan<'_>,
        catalog: &Catalog,
        page: Slot,
        proposal: &Proposal,
    ) -> Vec<Slot> {
        let mut related = Vec::new();
        for name in proposal.relations.iter().map(|name| bare(name)) {
            let named =
                relink::page_named(catalog, name).and_then(|other| catalog.slot(&other.file));
            let Some(other) = named.or_else(|| catalog.resolve(&catalog[page].file, name)) else {
                continue;
            };
            let is_own_draft = self.home() == Some(&catalog[other].file)
                && self.draft_at(plan, &catalog[other]).is_some();
            if other != page && !catalog[other].is_raw() && !is_own_draft {
                related.push(other);
            }
        }
        related
    }

    /// Marks the citations of the notes that said what has just been corrected, and tells the log.
    fn mark_corrected_sources(
        &mut self,
        plan: &mut Plan<'_>,
        catalog: &Catalog,
        page: &Note,
        merge: &mut Merge<'_>,
    ) -> Result<()> {
        if merge.corrected.is_empty() {
            return Ok(());
        }
        for source in relink::cited(catalog, page)
            .into_iter()
            .filter(|source| source.file != self.job.raw)
        {
            let (text, _) = catalog::read_note(plan.root, &source.file).unwrap_or_default();
            let said = Provenance::read(plan, &source.file).said;
            let text = crate::save::saved_text(&text);
            if merge
                .corrected
                .iter()
                .any(|correction| said.contains(&correction.old) || correction.is_repeated_in(text))
            {
                corrected::mark(&mut merge.page, &source.file);
            }
        }
        let is_private = plan.mode(&page.file)?.is_some_and(|mode| mode & 0o044 == 0);
        for correction in &merge.corrected {
            let words = if is_private {
                "…".to_owned()
            } else {
                text::clip(&correction.old.replace('\n', " ⏎ "), 80)
            };
            self.remarks.push(format!("replaced “{words}”"));
        }
        Ok(())
    }

    /// Lets the first page that the job wrote absorb a draft that no proposal wanted. Other notes that joined the
    /// draft while it waited go with it.
    pub fn retire_draft(&mut self, plan: &mut Plan<'_>) -> Result<()> {
        let catalog = plan.catalog();
        let home = self.home().and_then(|file| catalog.note(file));
        let (Some(home), Some(record), Some(heir)) = (home, &self.job.draft, self.written.first())
        else {
            return Ok(());
        };
        if self.draft_at(plan, home).is_none() {
            return Ok(());
        }
        let mut page = plan.read_if_editable(&home.file)?.unwrap_or_default();
        draft::clear(&mut page, &record.authored);
        if page.is_empty() || !skeleton::is_bare(&page) || home.title != record.title {
            return Ok(());
        }
        plan.put(&home.file, Some(page))?;
        moving::absorb(plan, &home.file, heir)?;
        self.removed = Some(touched(home, PageChange::Removed));
        Ok(())
    }

    /// The pages that the plan writes: those merged into, in order, then those whose links changed.
    pub fn touched_pages(&self, plan: &mut Plan<'_>) -> Vec<TouchedPage> {
        let catalog = plan.catalog();
        let mut changed: BTreeMap<&str, &Note> = BTreeMap::new();
        for note in plan
            .changes()
            .filter_map(|change| catalog.note(&change.file))
            .filter(|note| note.category.is_page())
        {
            changed.insert(&note.file, note);
        }
        let mut pages = Vec::new();
        for note in self.written().filter_map(|file| changed.remove(file)) {
            let is_new = self.created.contains(&note.file);
            pages.push(touched(
                note,
                if is_new {
                    PageChange::Created
                } else {
                    PageChange::Changed
                },
            ));
        }
        pages.extend(
            changed
                .into_values()
                .map(|note| touched(note, PageChange::Linked)),
        );
        pages.extend(self.removed.clone());
        pages
    }
}

fn touched(note: &Note, change: PageChange) -> TouchedPage {
    TouchedPage {
        path: note.page_id(),
        title: note.title.clone(),
        category: note.category,
        change,
    }
}
