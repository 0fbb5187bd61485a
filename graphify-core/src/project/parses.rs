//! Keeps each file's facts, so that no bytes are parsed twice: not by an update, not by a build that was
//! interrupted, and not by a new worktree of a repository that is indexed.
//!
//! So they have a head of their own, which may be ahead of the graph's.

use super::location::Location;
use super::store::Store;
use crate::Error;
use crate::index::{Parsed, Parses, Revision, SourceOptions};
use crate::segments::SegmentFile;

const HEAD: &str = "parses.head";

pub fn segments(store: &Store) -> Vec<SegmentFile> {
    store.read(HEAD, "").unwrap_or_default()
}

/// What the store has, which is nothing if it is damaged. `earlier` spares opening it again.
pub fn open(store: &Store, earlier: &Parses) -> Parses {
    Parses::open(&store.private_folder(), &segments(store), earlier).unwrap_or_default()
}

/// Those of the same folder in the repository's other worktrees.
pub fn of_other_worktrees(location: &Location, sources: &SourceOptions) -> Vec<Parses> {
    let roots = crate::git::same_folder_elsewhere(&location.root).into_iter();
    let locations = roots.filter_map(|root| Location::at(&root).ok());
    let all = locations.map(|other| open(&Store::new(&other, sources), &Parses::default()));
    all.filter(|parses| !parses.is_empty()).take(2).collect()
}

/// Stores `parses` with `parsed` and without `gone`.
pub fn save(
    store: &Store,
    parses: &Parses,
    parsed: Vec<Parsed>,
    gone: &[Box<str>],
) -> Result<Revision, Error> {
    let write = || parses.with(parsed, gone, Some(&store.make_private_folder()?));
    let revision = write().map_err(Error::writing(&store.private_folder()))?;
    store.try_write(HEAD, "", &revision.parses.segments())?;
    Ok(revision)
}
