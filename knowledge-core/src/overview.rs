//! A map of a vault that is too large to list: its folders, tags and hubs.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::catalog::{Catalog, Slot};
use crate::entry::Entry;
use crate::error::Result;
use crate::vault::Vault;

/// Folders deeper than this count toward their parents only.
const FOLDER_DEPTH: usize = 3;

/// The answer of [`Vault::overview`]. Raw notes are left out.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Overview {
    /// The largest folders, by path. Each has its closing `/`, and counts the notes in its subfolders too.
    pub folders: Vec<Group>,
    /// The commonest tags, without `#`, the commonest first.
    pub tags: Vec<Group>,
    /// The notes that most links lead to.
    pub hubs: Vec<Hub>,
}

/// A folder or a tag.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Group {
    /// As `path:` or `tag:` takes it.
    pub name: String,
    /// How many notes it has.
    pub notes: usize,
}

/// A note that many others link to.
#[derive(Debug, Clone, Serialize)]
pub struct Hub {
    /// The note.
    #[serde(flatten)]
    pub entry: Entry,
    /// How many written links lead to it.
    pub links: usize,
}

impl Vault {
    /// Up to `limit` each of the vault's folders, tags and hubs.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// std::fs::create_dir(folder.path().join("trips"))?;
    /// std::fs::write(folder.path().join("trips/Oslo.md"), "By [[Ferry]]. #travel")?;
    /// std::fs::write(folder.path().join("Ferry.md"), "Twice a day.")?;
    ///
    /// let overview = knowledge_core::Vault::open(folder.path())?.overview(10)?;
    /// assert_eq!(overview.folders[0].name, "trips/");
    /// assert_eq!(overview.tags[0].name, "travel");
    /// assert_eq!(overview.hubs[0].entry.path, "Ferry");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn overview(&self, limit: usize) -> Result<Overview> {
        Ok(Overview::of(&*self.catalog()?, limit))
    }
}

impl Overview {
    pub(crate) fn of(catalog: &Catalog, limit: usize) -> Self {
        let mut folders: FxHashMap<&str, usize> = FxHashMap::default();
        let mut tags: FxHashMap<&str, usize> = FxHashMap::default();
        for note in catalog.nodes().map(|slot| &catalog[slot]) {
            for (slash, _) in note.file.match_indices('/').take(FOLDER_DEPTH) {
                *folders.entry(&note.file[..=slash]).or_default() += 1;
            }
            for tag in &note.tags {
                *tags.entry(tag).or_default() += 1;
            }
        }
        // A small folder at the top says more about a vault than a large one deep inside another.
        let mut folders = largest(folders, limit, |name| {
            8_usize.pow(name.matches('/').count() as u32)
        });
        folders.sort_by(|a, b| a.name.cmp(&b.name));
        Self {
            folders,
            tags: largest(tags, limit, |_| 1),
            hubs: hubs(catalog, limit),
        }
    }
}

/// The groups with the most notes, after dividing by their `handicap`.
fn largest(
    counts: FxHashMap<&str, usize>,
    limit: usize,
    handicap: fn(&str) -> usize,
) -> Vec<Group> {
    let mut counts: Vec<(&str, usize)> = counts.into_iter().collect();
    counts.sort_by_cached_key(|&(name, notes)| (Reverse(notes * 512 / handicap(name)), name));
    let group = |(name, notes): (&str, usize)| Group {
        name: name.to_owned(),
        notes,
    };
    counts.into_iter().take(limit).map(group).collect()
}

fn hubs(catalog: &Catalog, limit: usize) -> Vec<Hub> {
    let mut linked: Vec<Slot> = catalog
        .nodes()
        .filter(|&slot| catalog.links_in(slot) > 0)
        .collect();
    let order = |&slot: &Slot| (Reverse(catalog.links_in(slot)), catalog.rank(slot));
    if linked.len() > limit {
        linked.select_nth_unstable_by_key(limit, order);
        linked.truncate(limit);
    }
    linked.sort_unstable_by_key(order);
    let hub = |slot| Hub {
        entry: catalog[slot].entry(),
        links: catalog.links_in(slot),
    };
    linked.into_iter().map(hub).collect()
}
