//! One job's replies, applied to a plan: which page each proposal is for, and what becomes of the draft.

use std::collections::BTreeMap;

use super::merge::{self, Merge};
use super::prompt::{Excerpt, Shown};
use super::reply::{Proposal, Reply};
use super::vet::{self, Evidence};
use crate::catalog::{Catalog, Note, Slot};
use crate::draft::{self, Authored};
use crate::id;
use crate::job::{DraftRecord, Job};
use crate::markdown::{self, front_matter};
use crate::plan::Plan;
use crate::store;
use crate::{Category, Error, PageChange, PageId, Result, TouchedPage, clock, names, relink, text};

/// The record of which words on a page the organizer wrote.
pub(crate) fn authored_file(page_file: &str) -> String {
    store::state_file(&format!(
        "authored/{:016x}.json",
        text::fingerprint(&[page_file])
    ))
}

/// A reply, with what the model saw when it gave it.
pub(super) struct Exchange {
    pub shown: Shown,
    pub reply: Reply,
}

pub(super) struct Session<'a> {
    pub job: &'a Job,
    note: &'a str,
    /// The file of the page that the save created or joined.
    home: Option<String>,
    /// Present until a proposal takes the draft over.
    draft: Option<&'a DraftRecord>,
    /// The files that proposals were merged into, in order.
    written: Vec<String>,
    created: Vec<String>,
    removed: Option<TouchedPage>,
}

impl<'a> Session<'a> {
    pub fn new(job: &'a Job, note: &'a str, catalog: &Catalog) -> Self {
        let home = job.page(catalog).map(|page| page.file.clone());
        let draft = job.draft.as_ref().filter(|_| home.is_some());
        Self {
            job,
            note,
            home,
            draft,
            written: Vec::new(),
            created: Vec::new(),
            removed: None,
        }
    }

    pub fn home(&self) -> Option<&str> {
        self.home.as_deref()
    }

    pub fn written(&self) -> impl Iterator<Item = &str> {
        self.written.iter().map(String::as_str)
    }

    pub fn draft_at(&self, file: &str) -> Option<&'a DraftRecord> {
        self.draft.filter(|_| self.home() == Some(file))
    }

    /// Every page gets its place first, so that the proposals can link to each other.
    pub fn apply(&mut self, plan: &mut Plan<'_>, exchange: &Exchange) -> Result<()> {
        let mut placed: Vec<(String, &Proposal, Option<&Excerpt>)> = Vec::new();
        for proposal in &exchange.reply.pages {
            let catalog = plan.catalog();
            let (file, seen) = match self.existing_page(&catalog, proposal) {
                // Small models give a page twice, and the news may be in either.
                Some(page)
                    if let Some(&(_, _, seen)) =
                        placed.iter().find(|(file, ..)| *file == page.file) =>
                {
                    (page.file.clone(), seen)
                }
                Some(page) => {
                    let seen = exchange.shown.get(&page.file);
                    (self.refile_draft(plan, page, proposal, seen)?, seen)
                }
                // The user deleted or renamed it during the call.
                None if exchange
                    .shown
                    .values()
                    .any(|seen| seen.is_meant_by(proposal)) =>
                {
                    continue;
                }
                None if !proposal.has_text() => continue,
                None => (self.create_page(plan, proposal)?, None),
            };
            placed.push((file, proposal, seen));
        }
        let catalog = plan.catalog();
        for (file, proposal, seen) in placed {
            self.merge_into(plan, &catalog, &file, Merge { proposal, seen })?;
        }
        Ok(())
    }

    /// A path wins, except that a draft which is given the title of another page yields to that page.
    fn existing_page<'c>(&self, catalog: &'c Catalog, proposal: &Proposal) -> Option<&'c Note> {
        let slot = (!proposal.path.is_empty())
            .then(|| catalog.resolve_by_path("", bare(&proposal.path)))
            .flatten();
        let by_path = slot
            .map(|slot| &catalog[slot])
            .filter(|note| note.category.is_page());
        match by_path {
            Some(page) if self.draft_at(&page.file).is_none() => Some(page),
            _ => catalog.page_titled(&proposal.title).or(by_path),
        }
    }

    fn category(&self, catalog: &Catalog, proposal: &Proposal) -> Category {
        let of_home = || {
            self.home()
                .and_then(|file| catalog.note(file))
                .map(|page| page.category)
        };
        let category = proposal
            .category
            .or_else(of_home)
            .unwrap_or(Category::Concept);
        category.corrected(&proposal.title, &proposal.definition)
    }

    fn create_page(&mut self, plan: &mut Plan<'_>, proposal: &Proposal) -> Result<String> {
        let category = self.category(&plan.catalog(), proposal);
        let file = plan.free_file(category, &proposal.title, None);
        plan.put(
            &file,
            Some(draft::blank_page(&proposal.title, category, plan.language)),
        )?;
        plan.put(&authored_file(&file), None)?;
        self.created.push(file.clone());
        Ok(file)
    }

    /// Gives the job's own draft the proposed title and category, and returns where the page is now.
    fn refile_draft(
        &mut self,
        plan: &mut Plan<'_>,
        note: &Note,
        proposal: &Proposal,
        seen: Option<&Excerpt>,
    ) -> Result<String> {
        let (Some(draft), Some(mut page)) = (self.draft_at(&note.file), plan.read(&note.file)?)
        else {
            return Ok(note.file.clone());
        };
        let before = plan.catalog();
        let user_has_filed_it = note.file != self.job.saved_to || note.title != draft.title;
        if user_has_filed_it || seen != Some(&Excerpt::of(self, note, &page)) {
            return Ok(note.file.clone());
        }
        let category = self.category(&before, proposal);
        markdown::retitle(&mut page, &draft.title, &proposal.title);
        front_matter::set(&mut page, "category", category.name_in(plan.language));

        let folder = crate::layout::folder(category, plan.language);
        let keeps_name = names::file_stem(&proposal.title) == names::file_stem(&draft.title);
        let is_home = text::fold(&format!("{folder}{}.md", names::file_stem(&proposal.title)))
            == text::fold(&note.file);
        let in_place = is_home || keeps_name && id::folder(&note.file) == folder;
        let file = plan.free_file(category, &proposal.title, Some(&note.file));
        let Some(old) = before
            .slot(&note.file)
            .filter(|&slot| !in_place && can_move(&before, slot, &file))
        else {
            plan.put(&note.file, Some(page))?;
            return Ok(note.file.clone());
        };
        let authored = plan.read(&authored_file(&note.file))?;
        plan.put(&authored_file(&note.file), None)?;
        plan.put(&authored_file(&file), authored)?;
        plan.put(&note.file, None)?;
        plan.put(&file, Some(page))?;
        relink::follow(plan, &before, old, &file)?;
        self.home = Some(file.clone());
        Ok(file)
    }

    fn merge_into(
        &mut self,
        plan: &mut Plan<'_>,
        catalog: &Catalog,
        file: &str,
        merge: Merge<'_>,
    ) -> Result<()> {
        let original = plan
            .read(file)?
            .ok_or_else(|| Error::Edited(file.to_owned()))?;
        let mut page = original.clone();
        relink::cite(&mut page, &self.job.raw);
        let evidence = Evidence {
            catalog,
            file,
            page: &page,
            note: self.note,
        };

        let draft = self.draft_at(file);
        // With no record, every word is taken to be the user's.
        let authored: Authored = plan
            .read_record(&authored_file(file))
            .ok()
            .flatten()
            .unwrap_or_default();
        let merged_with = |proposal: &Proposal| {
            let (mut page, mut authored) = (page.clone(), authored.clone());
            if let Some(draft) = draft {
                merge::clear_draft(&mut page, &draft.authored, Some(proposal));
            }
            Merge { proposal, ..merge }.apply(&mut page, &mut authored);
            (page, authored)
        };
        let proposal = evidence.vet(merge.proposal);
        let merged = Some(merged_with(&proposal)).filter(|(merged, _)| evidence.allows(merged));
        let (mut page, authored) = merged.unwrap_or_else(|| merged_with(&vet::literal(&proposal)));
        if draft.is_some() {
            self.draft = None;
            self.created.push(file.to_owned());
        }
        plan.put_record(&authored_file(file), &authored)?;

        let related = proposal
            .relations
            .iter()
            .filter_map(|name| catalog.resolve(file, bare(name)));
        let related: Vec<Slot> = related
            .filter(|&slot| !catalog[slot].is_raw() && catalog[slot].file != file)
            .collect();
        related
            .iter()
            .for_each(|&other| relink::relate(catalog, file, &mut page, other));
        if page != original {
            front_matter::set(&mut page, "updated", &clock::stamp());
        }
        plan.put(file, Some(page))?;
        if !self.written().any(|written| written == file) {
            self.written.push(file.to_owned());
        }

        for other in related
            .into_iter()
            .map(|slot| &catalog[slot])
            .filter(|other| other.category.is_page())
        {
            if let (Some(mut page), Some(this)) =
                (plan.read_if_editable(&other.file)?, catalog.slot(file))
            {
                relink::relate(catalog, &other.file, &mut page, this);
                plan.put(&other.file, Some(page))?;
            }
        }
        Ok(())
    }

    /// Removes a draft that no proposal wanted and nobody has touched, since other pages now hold its note.
    pub fn retire_draft(&mut self, plan: &mut Plan<'_>) -> Result<()> {
        let (Some(draft), Some(file), Some(heir)) = (self.draft, &self.home, self.written.first())
        else {
            return Ok(());
        };
        let before = plan.catalog();
        let is_pristine = plan
            .read_if_editable(file)?
            .is_some_and(|page| draft.is(&page));
        if let Some(slot) = before
            .slot(file)
            .filter(|&slot| is_pristine && can_move(&before, slot, heir))
        {
            plan.put(file, None)?;
            relink::follow(plan, &before, slot, heir)?;
            self.removed = Some(touched(&before[slot], PageChange::Removed));
        }
        Ok(())
    }

    /// The pages that the plan writes: those merged into, in order, then those whose links changed.
    pub fn touched_pages(&self, plan: &mut Plan<'_>) -> Vec<TouchedPage> {
        let catalog = plan.catalog();
        let mut changed: BTreeMap<&str, &Note> = plan
            .changes()
            .filter_map(|change| Some((change.file.as_str(), catalog.note(&change.file)?)))
            .collect();
        let kind = |note: &Note| {
            if self.created.contains(&note.file) {
                PageChange::Created
            } else {
                PageChange::Changed
            }
        };
        let mut pages: Vec<TouchedPage> = self
            .written()
            .filter_map(|file| changed.remove(file))
            .map(|note| touched(note, kind(note)))
            .collect();
        pages.extend(
            changed
                .into_values()
                .map(|note| touched(note, PageChange::Linked))
                .chain(self.removed.clone()),
        );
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

/// Links in the user's own notes cannot be edited to follow, and a page's relative links would not travel.
fn can_move(catalog: &Catalog, slot: Slot, to: &str) -> bool {
    let new_name = text::fold(id::last_segment(&PageId::of_file(to)));
    let still_arrives = |target: &str| {
        text::fold(&PageId::of_file(target.split('#').next().unwrap_or(target))) == new_name
    };
    let can_follow = |source: &Note| {
        let mut here = source
            .targets()
            .filter(|target| catalog.resolve(&source.file, target) == Some(slot));
        source.category.is_page() || here.all(still_arrives)
    };
    catalog
        .backlinks(slot)
        .into_iter()
        .all(|source| can_follow(&catalog[source]))
        && !catalog[slot]
            .targets()
            .any(|target| target.starts_with('.'))
}

/// A target that a model may have written as a whole link.
pub(super) fn bare(target: &str) -> &str {
    let inner = target
        .trim()
        .trim_start_matches("[[")
        .trim_end_matches("]]");
    inner.split('|').next().unwrap_or(inner).trim()
}
