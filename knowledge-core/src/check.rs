//! What in a vault needs attention.

use std::collections::HashSet;

use serde::Serialize;

use crate::catalog::{self, Catalog, Flaw};
use crate::ledger::Ledger;
use crate::queue::WaitingNote;
use crate::{PageId, Result, Vault, id, text};

/// The findings of [`Vault::check`].
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// Links to notes or attachments that do not exist.
    pub broken_links: Vec<BrokenLink>,
    /// Notes with no link from or to another, raw notes aside.
    pub orphans: Vec<PageId>,
    /// Saved notes that have not been organized.
    pub waiting: Vec<WaitingNote>,
    /// Notes in an encoding that cannot be read, such as GBK. Search finds only their names and ASCII words.
    pub not_utf8: Vec<PageId>,
    /// Notes of more than 32 MB. Search finds only their names.
    pub too_large: Vec<PageId>,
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
            waiting,
            not_utf8: flawed(Flaw::NotUtf8),
            too_large: flawed(Flaw::TooLarge),
        })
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
