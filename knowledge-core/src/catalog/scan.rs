//! Keeps a catalog in step with the disk, reading only the files that changed.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use foldhash::fast::RandomState;
use rayon::prelude::*;

use super::file::{read_note, walk};
use super::note::Stamp;
use super::{Catalog, Changes, Note};
use crate::platform::Watch;
use crate::store::cache;
use crate::{Category, Result, id, ledger};

const CACHE: &str = "catalog";

/// Every Markdown file, with its stamp if it could be had.
type Listing = Vec<(String, Option<Stamp>)>;

pub(crate) struct Scanner {
    catalog: Option<Arc<Catalog>>,
    wants_watch: bool,
    watch: Option<Watch>,
    backlog: cache::Backlog,
}

impl Scanner {
    pub fn new(wants_watch: bool) -> Self {
        Self {
            catalog: None,
            wants_watch,
            watch: None,
            backlog: cache::Backlog::default(),
        }
    }

    /// The catalog of the vault as it is now. It is the same allocation for as long as nothing changes.
    pub fn refresh(&mut self, root: &Path) -> Result<Arc<Catalog>> {
        let touched = self.watch.as_mut().and_then(|watch| watch.drain(root));
        let catalog = match (self.catalog.take(), touched) {
            (Some(known), Some(touched)) => reread(root, known, touched),
            (Some(known), None) => {
                let listing = self.list(root)?;
                self.reconcile(root, known, listing)
            }
            (None, _) => {
                let (listing, cached) = cache::load_during(|| self.list(root), || load(root));
                self.reconcile(root, Arc::new(cached), listing?)
            }
        };
        Ok(self.catalog.insert(catalog).clone())
    }

    fn list(&mut self, root: &Path) -> Result<Listing> {
        self.watch = None;
        let mut watch = self.wants_watch.then(|| Watch::new(root)).flatten();
        let mut listing = Vec::new();
        // A folder is watched before it is listed, so that no change falls between the two.
        let enter = |path: &Path, folder: &str| {
            watch = watch.take().and_then(|watch| watch.with(path, folder))
        };
        walk(root, enter, |file, entry| {
            if id::without_extension(&file).is_some() {
                listing.push((file, entry.metadata().ok().as_ref().map(Stamp::of)));
            }
        })?;
        self.watch = watch;
        Ok(listing)
    }

    fn reconcile(&mut self, root: &Path, known: Arc<Catalog>, listing: Listing) -> Arc<Catalog> {
        let mut unseen: HashMap<&str, Option<Stamp>, RandomState> = known
            .notes()
            .map(|note| (note.file.as_str(), note.stamp))
            .collect();
        let changed = listing.into_iter().filter_map(|(file, stamp)| {
            let remembered = unseen.remove(file.as_str()).flatten();
            (remembered.is_none() || remembered != stamp).then_some(file)
        });
        let mut changes = read_all(root, changed.collect());
        changes.retain(|(file, note)| note.is_some() || known.slot(file).is_some());
        changes.extend(unseen.into_keys().map(|gone| (gone.to_owned(), None)));
        if changes.is_empty() {
            return known;
        }
        changes
            .iter()
            .flat_map(|(_, note)| note)
            .for_each(|note| self.backlog.add(note.size));
        let catalog = known.with(changes);
        if self
            .backlog
            .take_if_due(catalog.notes().map(|note| note.size))
        {
            let notes: Vec<&Note> = catalog.notes().collect();
            let blocks = notes
                .chunks(512)
                .map(|notes| postcard::to_stdvec(notes).map_err(io::Error::other));
            cache::save(root, CACHE, blocks);
        }
        catalog
    }
}

fn load(root: &Path) -> Catalog {
    let mut notes = Vec::new();
    let loaded = cache::load(root, CACHE, |block| {
        let block: Vec<Note> = postcard::from_bytes(block).ok()?;
        block
            .iter()
            .all(|note| note.category != Category::Index)
            .then(|| notes.extend(block))
    });
    loaded.map_or_else(Catalog::default, |()| Catalog::new(notes))
}

fn reread(root: &Path, known: Arc<Catalog>, touched: BTreeSet<String>) -> Arc<Catalog> {
    let files = touched
        .into_iter()
        .filter(|file| id::without_extension(file).is_some())
        .collect();
    let mut changes = read_all(root, files);
    let content = |note: &Note| (note.version, note.flaw);
    changes.retain(|(file, note)| note.as_ref().map(content) != known.note(file).map(content));
    if changes.is_empty() {
        known
    } else {
        known.with(changes)
    }
}

/// Each file's note, or `None` if it is gone, unreadable or generated.
fn read_all(root: &Path, files: Vec<String>) -> Changes {
    let parse = |file: &str| {
        let metadata = root
            .join(file)
            .symlink_metadata()
            .ok()
            .filter(fs::Metadata::is_file);
        let stamp =
            Stamp::of(&metadata.filter(|_| !ledger::is_generated(root, file))?).if_settled();
        let (content, flaw) = read_note(root, file).ok()?;
        let mut note = Note::parse(file, &content);
        (note.stamp, note.flaw) = (stamp, flaw);
        Some(note)
    };
    let read = |file: String| {
        let note = parse(&file);
        (file, note)
    };
    // Starting the thread pool costs more than a few files do.
    if files.len() < 64 {
        files.into_iter().map(read).collect()
    } else {
        files.into_par_iter().map(read).collect()
    }
}
