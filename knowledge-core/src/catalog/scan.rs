//! Keeps a catalog in step with the disk, reading only the files that changed.

use std::collections::BTreeSet;
use std::fs::Metadata;
use std::io;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::exclusions::Exclusions;
use super::file::{read_note, walk};
use super::note::Stamp;
use super::{Catalog, Changes, Note};
use crate::category::Category;
use crate::error::Result;
use crate::format::Format;
use crate::platform::{self, Watch};
use crate::store::cache;
use crate::{layout, ledger};

const CACHE: &str = "catalog";
/// Starting the thread pool costs more than reading fewer files than this.
const FILES_FOR_THREADS: usize = 64;

/// Every file that may be a note, with its stamp if it could be had.
type Listing = Vec<(String, Option<Stamp>)>;

pub(crate) struct Scanner {
    catalog: Option<Arc<Catalog>>,
    wants_watch: bool,
    watch: Option<Watch>,
    exclusions: Exclusions,
    backlog: cache::Backlog,
}

impl Scanner {
    pub fn new(wants_watch: bool) -> Self {
        Self {
            catalog: None,
            wants_watch,
            watch: None,
            exclusions: Exclusions::default(),
            backlog: cache::Backlog::default(),
        }
    }

    /// The catalog of the vault as it is now. It is the same allocation for as long as nothing changes.
    pub fn refresh(&mut self, root: &Path) -> Result<Arc<Catalog>> {
        if self.exclusions.refresh(root) {
            self.watch = None;
        }
        let touched = self.watch.as_mut().and_then(|watch| watch.drain(root));
        let catalog = match (self.catalog.take(), touched) {
            (Some(known), Some(touched)) => self.reread(root, known, touched),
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
        let mut watch = if self.wants_watch {
            Watch::new(root)
        } else {
            None
        };
        let mut listing = Vec::new();
        let mut hard_linked = Vec::new();
        // A folder is watched before it is listed, so that no change falls between the two.
        let enter = |path: &Path, folder: &str| {
            watch = watch.take().and_then(|watch| watch.with(path, folder));
        };
        walk(root, enter, |file, entry| {
            if Format::of(&file).is_some() {
                let metadata = entry.metadata().ok();
                if metadata.as_ref().is_some_and(platform::has_other_names) {
                    hard_linked.push(listing.len());
                }
                listing.push((file, metadata.as_ref().map(Stamp::of)));
            }
        })?;
        self.watch = watch;
        for place in hard_linked {
            let (file, stamp) = &mut listing[place];
            *stamp = self.watch_file(root, file).as_ref().map(Stamp::of);
        }
        Ok(listing)
    }

    /// A folder's watch misses what is written through a file's other names, so such a file gets a
    /// watch of its own. Gives its metadata from after that began.
    fn watch_file(&mut self, root: &Path, file: &str) -> Option<Metadata> {
        let path = root.join(file);
        self.watch = self.watch.take().and_then(|watch| watch.with(&path, file));
        path.symlink_metadata().ok()
    }

    fn reconcile(&mut self, root: &Path, known: Arc<Catalog>, listing: Listing) -> Arc<Catalog> {
        let mut unseen: FxHashMap<&str, &Note> =
            known.notes().map(|note| (&*note.file, note)).collect();
        let mut changed = Vec::new();
        for (file, stamp) in listing {
            let is_as_remembered = unseen.remove(&*file).is_some_and(|note| {
                stamp.is_some() && note.stamp == stamp && note.is_excluded == self.excludes(note)
            });
            if !is_as_remembered {
                changed.push(file);
            }
        }
        let mut changes = self.read_all(root, changed);
        changes.retain(|(file, note)| note.is_some() || known.slot(file).is_some());
        for gone in unseen.into_keys() {
            changes.push((gone.to_owned(), None));
        }
        if changes.is_empty() {
            return known;
        }
        for note in changes.iter().flat_map(|(_, note)| note) {
            self.backlog.add(note.size);
        }
        let catalog = apply(root, known, changes);
        if self
            .backlog
            .take_if_due(catalog.notes().map(|note| note.size))
        {
            save(root, &catalog);
        }
        catalog
    }

    fn reread(
        &mut self,
        root: &Path,
        known: Arc<Catalog>,
        touched: BTreeSet<String>,
    ) -> Arc<Catalog> {
        let files: Vec<String> = touched
            .into_iter()
            .filter(|file| Format::of(file).is_some())
            .collect();
        for file in &files {
            let metadata = root.join(file).symlink_metadata();
            if metadata.as_ref().is_ok_and(platform::has_other_names) {
                self.watch_file(root, file);
            }
        }
        let mut changes = self.read_all(root, files);
        let state = |note: &Note| (note.version, note.flaw, note.modified);
        changes.retain(|(file, note)| note.as_ref().map(state) != known.note(file).map(state));
        if changes.is_empty() {
            known
        } else {
            apply(root, known, changes)
        }
    }

    /// The wiki's own files are needed whatever Obsidian shows.
    fn excludes(&self, note: &Note) -> bool {
        note.category == Category::Note && self.exclusions.cover(&note.file)
    }

    fn read_all(&self, root: &Path, files: Vec<String>) -> Changes {
        let read = |file: String| {
            let note = self.read(root, &file);
            (file, note)
        };
        if files.len() < FILES_FOR_THREADS {
            files.into_iter().map(read).collect()
        } else {
            files.into_par_iter().map(read).collect()
        }
    }

    /// A file's note, or `None` if it is gone, unreadable or generated.
    fn read(&self, root: &Path, file: &str) -> Option<Note> {
        let metadata = root.join(file).symlink_metadata().ok()?;
        if !metadata.is_file() || ledger::is_generated(root, file) {
            return None;
        }
        let stamp = Stamp::of(&metadata).if_settled();
        let is_surely_excluded = self.exclusions.cover(file) && layout::folder_of(file).is_none();
        let (content, flaw) = if is_surely_excluded {
            Default::default()
        } else {
            read_note(root, file).ok()?
        };
        let mut note = Note::parse(file, &content);
        note.flaw = flaw;
        if self.excludes(&note) {
            note = Note::excluded(file);
        }
        note.stamp = stamp;
        let modified = metadata
            .modified()
            .ok()
            .and_then(|time| jiff::Timestamp::try_from(time).ok());
        note.modified = modified.unwrap_or_default().as_second();
        Some(note)
    }
}

#[cfg_attr(
    not(feature = "pdf"),
    expect(unused_variables, reason = "only PDFs have caches of their own")
)]
fn apply(root: &Path, known: Arc<Catalog>, changes: Changes) -> Arc<Catalog> {
    #[cfg(feature = "pdf")]
    for (file, _) in changes.iter().filter(|(_, note)| note.is_none()) {
        super::pdf_cache::forget(root, file);
    }
    known.with(changes)
}

fn load(root: &Path) -> Catalog {
    let mut notes = Vec::new();
    let loaded = cache::load(root, CACHE, |block| {
        let block: Vec<Note> = postcard::from_bytes(block).ok()?;
        if block.iter().any(|note| note.category == Category::Index) {
            return None;
        }
        notes.extend(block);
        Some(())
    });
    loaded.map_or_else(Catalog::default, |()| Catalog::new(notes))
}

fn save(root: &Path, catalog: &Catalog) {
    let notes: Vec<&Note> = catalog.notes().collect();
    let blocks = notes.chunks(512).map(postcard::to_stdvec);
    cache::save(
        root,
        CACHE,
        blocks.map(|block| block.map_err(io::Error::other)),
    );
}
