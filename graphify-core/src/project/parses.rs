//! Keeps each file's facts, so that no bytes are parsed twice: not by an update, not by a build that was
//! interrupted, and not by a new worktree of a repository that is indexed.

use std::sync::Arc;

use rayon::prelude::*;

use super::location::Location;
use super::store::{Lock, Store};
use crate::freshness::{Content, Digest};
use crate::index::SourceFile;
use crate::index::SourceOptions;
use crate::segments::{Layers, Record, SegmentFile};

const HEAD: &str = "parses.head";
const SEGMENT_PREFIX: &str = "parses-";
/// Files that are encoded at once, by all cores.
const BATCH: usize = 512;

/// Each record's summary is the hash of the bytes that were parsed.
#[derive(Default, Clone)]
pub struct Parses(Arc<Layers<Digest>>);

impl Parses {
    /// What the store has, which is nothing if it is damaged. `earlier` spares opening it again.
    pub fn open(store: &Store, earlier: Option<&Self>) -> Self {
        let files: Vec<SegmentFile> = store.read(HEAD, "").unwrap_or_default();
        match earlier {
            Some(earlier) if earlier.0.files() == files && earlier.0.is_intact() => earlier.clone(),
            _ => {
                let earlier = earlier.map(|earlier| &*earlier.0);
                let layers = Layers::open(&store.private_folder(), &files, earlier);
                Self(Arc::new(layers.unwrap_or_default()))
            }
        }
    }

    /// Those of the same folder in the repository's other worktrees.
    pub fn of_other_worktrees(location: &Location, sources: &SourceOptions) -> Vec<Self> {
        let roots = crate::git::same_folder_elsewhere(&location.root).into_iter();
        let locations = roots.filter_map(|root| Location::at(&root).ok());
        let all = locations.map(|other| Self::open(&Store::new(&other, sources), None));
        all.filter(|parses| !parses.is_empty()).take(2).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.len() == 0
    }

    pub fn get(&self, path: &str, content: &Content) -> Option<SourceFile> {
        let position = self.0.position(path)?;
        if *content != Content::File(*self.0.get(position)?.1) {
            return None;
        }
        let file: SourceFile = postcard::from_bytes(&self.0.read(position).ok()?).ok()?;
        Some(file)
    }

    /// Adds those of `files` that it lacks, and drops the paths that `is_gone`. If that fails, it stays as it is.
    pub fn save(
        &mut self,
        store: &Store,
        files: &[SourceFile],
        is_gone: impl Fn(&str) -> bool,
        lock: &Lock,
    ) {
        let mut changes: Vec<(&str, Option<(&SourceFile, Digest)>)> = Vec::new();
        for file in files {
            if let Content::File(digest) = file.content
                && self.0.summary(&file.path) != Some(&digest)
            {
                changes.push((&file.path, Some((file, digest))));
            }
        }
        let paths = self.0.iter().map(|(path, _)| path);
        changes.extend(paths.filter(|path| is_gone(path)).map(|path| (path, None)));
        if changes.is_empty() {
            return;
        }
        changes.sort_by_key(|&(path, _)| path);
        let encode = |&(path, parsed): &(&str, Option<(&SourceFile, Digest)>)| {
            let mut record = Record::removal(path);
            if let Some((file, digest)) = parsed
                && let Ok(bytes) = postcard::to_stdvec(file)
            {
                record.summary = Some(digest);
                record.bytes = bytes;
            }
            record
        };
        let encode_batch = |batch: &[_]| batch.par_iter().map(encode).collect::<Vec<_>>();
        let records = changes.chunks(BATCH).flat_map(encode_batch);
        if let Ok(folder) = store.make_private_folder()
            && let Ok(layers) = self.0.with(records, Some((&folder, SEGMENT_PREFIX)))
            && store.try_write(HEAD, "", &layers.files()).is_ok()
        {
            store.sweep(SEGMENT_PREFIX, &layers.files(), lock);
            self.0 = Arc::new(layers);
        }
    }
}
