//! What in a vault needs attention.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use crate::catalog::{self, Catalog, Flaw};
use crate::category::Category;
use crate::job::JobFolder;
use crate::ledger::Ledger;
use crate::queue::WaitingNote;
use crate::{PageId, Result, Vault, id, text};

/// The findings of [`Vault::check`].
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Report {
    /// Links to notes or attachments that do not exist.
    pub broken_links: Vec<BrokenLink>,
    /// Notes with no link from or to another, raw notes aside.
    pub orphans: Vec<PageId>,
    /// Files of the wiki's that have taken links from the owner's notes.
    pub captures: Vec<Capture>,
    /// Files among the jobs that cannot be read or are copies. They hold up nothing.
    pub damaged_jobs: Vec<String>,
    /// Saved notes that have not been organized.
    pub waiting: Vec<WaitingNote>,
    /// Notes in an encoding that cannot be read, such as GBK. Search finds only their names and ASCII words.
    pub not_utf8: Vec<PageId>,
    /// Notes of more than 32 MB. Search finds only their names.
    pub too_large: Vec<PageId>,
}

/// A file of the wiki's that has the name of one of the owner's notes, and gets links that were meant for that.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Capture {
    /// The page, raw note, index or log. Another name for it gives the links back.
    pub by: PageId,
    /// The owner's note.
    pub note: PageId,
    /// How many links in the owner's notes go to the wrong one, here or in Obsidian.
    pub links: usize,
}

/// A link that leads nowhere.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct BrokenLink {
    /// The note that has it.
    pub page: PageId,
    /// Its target, as written.
    pub target: String,
}

impl Vault {
    /// Finds broken links, orphans, waiting drafts and notes that cannot be read. Changes nothing.
    pub fn check(&self) -> Result<Report> {
        let waiting = self.jobs()?;
        let catalog = self.catalog()?;
        // Nobody expects a PDF or a text file to be linked.
        let is_markdown =
            |slot: catalog::Slot| id::without_extension(&catalog[slot].file).is_some();
        let orphans = catalog
            .nodes()
            .filter(|&slot| catalog.degree(slot) == 0 && is_markdown(slot));
        let orphans = orphans.map(|slot| catalog[slot].page_id()).collect();
        let flawed = |flaw| {
            catalog
                .notes()
                .filter(|note| note.flaw == Some(flaw))
                .map(|note| note.page_id())
                .collect()
        };
        Ok(Report {
            broken_links: self.broken_links(&catalog)?,
            orphans,
            captures: self.captures(&catalog),
            damaged_jobs: self.damaged_jobs()?,
            waiting,
            not_utf8: flawed(Flaw::NotUtf8),
            too_large: flawed(Flaw::TooLarge),
        })
    }

    fn damaged_jobs(&self) -> Result<Vec<String>> {
        let mut damaged = JobFolder::Damaged.files(self.root())?;
        for folder in JobFolder::LIVE {
            let mut files = folder.files(self.root())?;
            files.retain(|file| {
                folder.read(self.root(), file).is_none() && self.root().join(file).exists()
            });
            damaged.append(&mut files);
        }
        Ok(damaged)
    }

    /// Obsidian gives a bare name to the note at the root, else to the one beside the link, else to the shortest path.
    fn captures(&self, catalog: &Catalog) -> Vec<Capture> {
        let name = |path: &str| text::fold(id::last_segment(&PageId::of_file(path)));
        let notes = catalog
            .notes()
            .filter(|note| note.category != Category::Note);
        let ledgers = Ledger::ALL
            .into_iter()
            .filter_map(|ledger| Some(ledger.find(self.root())?.0));
        let mut ours: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for file in notes.map(|note| note.file.clone()).chain(ledgers) {
            ours.entry(name(&file)).or_default().push(file);
        }
        let owners = || {
            catalog
                .notes()
                .filter(|note| note.category == Category::Note)
        };
        let namesakes = owners()
            .map(|note| note.file.as_str())
            .filter(|file| ours.contains_key(&name(file)));
        let theirs = shortest_by_name(namesakes);
        if theirs.is_empty() {
            return Vec::new();
        }

        let mut counts: BTreeMap<(&str, &str), usize> = BTreeMap::new();
        for source in owners() {
            for target in source.targets().filter(|target| !target.contains('/')) {
                let bare = target.split('#').next().unwrap_or(target);
                let (Some(captors), Some(&note)) = (ours.get(&name(bare)), theirs.get(&name(bare)))
                else {
                    continue;
                };
                let is_beside = catalog
                    .resolve_by_path(&source.file, &format!("./{bare}"))
                    .is_some_and(|slot| catalog[slot].category == Category::Note);
                for by in captors {
                    let wins = !by.contains('/')
                        || !is_beside && by.chars().count() <= note.chars().count();
                    if wins && note.contains('/') {
                        *counts.entry((by, note)).or_default() += 1;
                    }
                }
            }
        }
        let capture = |((by, note), links)| Capture {
            by: PageId::of_file(by),
            note: PageId::of_file(note),
            links,
        };
        counts.into_iter().map(capture).collect()
    }

    fn broken_links(&self, catalog: &Catalog) -> Result<Vec<BrokenLink>> {
        let ledgers = Ledger::ALL.map(|ledger| ledger.file(self.root()));
        let ledgers = ledgers
            .into_iter()
            .filter(|file| self.root().join(file).exists());
        let others = catalog::attachments(self.root())?
            .into_iter()
            .chain(ledgers.flat_map(|file| [PageId::of_file(&file).to_string(), file]));
        // Every ending of every path, since a link may give just the end of one.
        let mut endings = HashSet::new();
        for path in others.map(|file| text::fold(&file)) {
            endings.extend(
                path.match_indices('/')
                    .map(|(at, _)| path[at + 1..].to_owned()),
            );
            endings.insert(path);
        }
        let mut broken = Vec::new();
        for (note, unresolved) in catalog.unresolved() {
            let is_other_file = |target: &str| {
                let path = target.split('#').next().unwrap_or_default();
                let base = if path.starts_with("./") || path.starts_with("../") {
                    id::folder(&note.file)
                } else {
                    ""
                };
                id::join(base, path).is_some_and(|path| endings.contains(&text::fold(&path)))
            };
            let dead = unresolved
                .into_iter()
                .filter(|target| !is_other_file(target));
            broken.extend(dead.map(|target| BrokenLink {
                page: note.page_id(),
                target: target.to_owned(),
            }));
        }
        Ok(broken)
    }
}

/// For each folded file name, the file that wins it.
fn shortest_by_name<'a>(files: impl Iterator<Item = &'a str>) -> BTreeMap<String, &'a str> {
    let rank = |file: &str| (file.contains('/'), file.chars().count());
    let mut winners = BTreeMap::new();
    for file in files {
        let winner = winners
            .entry(text::fold(id::last_segment(&PageId::of_file(file))))
            .or_insert(file);
        if rank(file) < rank(winner) {
            *winner = file;
        }
    }
    winners
}
