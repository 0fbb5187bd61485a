//! Opens the index, and brings it up to date in one commit.

use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHasher};
use tantivy::directory::RamDirectory;
use tantivy::directory::error::LockError;
use tantivy::indexer::{IndexWriterOptions, LogMergePolicy};
use tantivy::{Index, IndexSettings, IndexWriter, TantivyError, Term};

use super::directory::DiskDirectory;
use super::files;
use super::reader::Reader;
use super::root::Root;
use super::schema::{self, VERSION, Version};
use super::segment::Draft;
use crate::freshness::{Content, Digest, Snapshot};
use crate::graph::Graph;
use crate::{Control, Error};

const FILES_PER_RUN: usize = 64;
const FILES_PER_THREAD: usize = 200;
const MAX_THREADS: usize = 4;
const LOCK_POLL: Duration = Duration::from_millis(5);

/// The index in `folder`, which is made if it is missing; or else one in memory.
pub fn open(folder: Option<&Path>) -> tantivy::Result<Index> {
    let settings = IndexSettings {
        docstore_compress_dedicated_thread: false,
        ..IndexSettings::default()
    };
    let builder = Index::builder().schema(schema::schema()).settings(settings);
    match folder {
        Some(folder) => builder.open_or_create(DiskDirectory::open(folder)?),
        None => builder.open_or_create(RamDirectory::create()),
    }
}

/// For each file of a graph, a hash of what its passages take from the graph.
pub struct Layouts(FxHashMap<Box<str>, u64>);

impl Layouts {
    pub fn of(graph: &Graph) -> Self {
        let layout = |(file, path): (_, &str)| {
            let mut hasher = FxHasher::default();
            let nodes = graph.nodes_in(file);
            if let Some(digest) = graph.file_digest(file) {
                // The definitions follow from the bytes that were parsed, so the nodes need not be read.
                (digest, nodes.count()).hash(&mut hasher);
                return (path.into(), hasher.finish());
            }
            for node in nodes {
                let node = &graph[node];
                (&node.qualified_name, &node.doc, node.kind, node.is_test).hash(&mut hasher);
                (node.lines.first, node.lines.last).hash(&mut hasher);
            }
            (path.into(), hasher.finish())
        };
        Self(graph.files().map(layout).collect())
    }
}

/// A short hash of what is at a path, which is 0 unless it is a regular file.
pub fn content_hash(content: Option<&Content>) -> u64 {
    match content {
        Some(Content::File(digest)) => short_hash(digest),
        _ => 0,
    }
}

fn short_hash(digest: &Digest) -> u64 {
    let mut hasher = FxHasher::default();
    digest.hash(&mut hasher);
    hasher.finish()
}

/// What the index should hold.
pub struct Wanted<'a> {
    pub root: Option<&'a Root>,
    pub snapshot: &'a Snapshot,
    pub graph: &'a Graph,
    pub layouts: &'a Layouts,
}

/// The files to index, and the terms of the versions to delete.
struct Changes<'a> {
    added: Vec<&'a str>,
    removed: Vec<String>,
}

impl<'a> Wanted<'a> {
    fn layout(&self, path: &str) -> u64 {
        self.layouts.0.get(path).copied().unwrap_or(0)
    }

    fn changes(&self, reader: &Reader) -> Changes<'a> {
        let on_disk = self.snapshot.iter().map(|(path, _)| path);
        let in_graph = self.layouts.0.keys().map(|path| &**path);
        let only_in_graph = in_graph.filter(|path| self.snapshot.get(path).is_none());
        let mut is_kept = vec![false; reader.files().len()];
        let mut added = Vec::new();
        for path in on_disk.chain(only_in_graph) {
            let content = content_hash(self.snapshot.get(path));
            match reader.file(path) {
                Some((position, version))
                    if version.content == content && version.layout == self.layout(path) =>
                {
                    is_kept[position] = true;
                }
                _ => added.push(path),
            }
        }
        let gone = reader.files().zip(is_kept).filter(|(_, is_kept)| !is_kept);
        let removed = gone
            .map(|((path, version), _)| version.term(path))
            .collect();
        Changes { added, removed }
    }

    pub fn is_held_by(&self, reader: &Reader) -> bool {
        let changes = self.changes(reader);
        changes.added.is_empty() && changes.removed.is_empty()
    }

    /// Indexes what differs, and returns a view of the result.
    pub fn commit(&self, index: &Index, control: &Control<'_>) -> Result<Reader, Error> {
        let mut writer = lock(index, control)?;
        // Another process may have committed while this one waited for the lock.
        let reader = Reader::open(index).map_err(Error::text_index)?;
        let mut changes = self.changes(&reader);
        if changes.added.is_empty() && changes.removed.is_empty() {
            return Ok(reader);
        }
        let threads = rayon::current_num_threads().min(MAX_THREADS);
        let threads = (changes.added.len() / FILES_PER_THREAD).clamp(1, threads);
        let next = AtomicUsize::new(0);
        // Neighbours share their words, so a thread takes a run of files at a time.
        let runs: Vec<_> = changes.added.chunks(FILES_PER_RUN).collect();
        let unchanged = (0..threads).into_par_iter().map(|_| {
            let taken = std::iter::from_fn(|| runs.get(next.fetch_add(1, Ordering::Relaxed)));
            self.add(taken.copied().flatten().copied(), &writer, &reader, control)
        });
        let unchanged: Vec<_> = unchanged.collect::<Result<_, _>>()?;
        for term in unchanged.iter().flatten() {
            changes.removed.retain(|removed| removed != term);
        }
        for term in &changes.removed {
            writer.delete_term(Term::from_field_text(VERSION, term));
        }
        writer.commit().map_err(Error::text_index)?;
        writer.wait_merging_threads().map_err(Error::text_index)?;
        Reader::open(index).map_err(Error::text_index)
    }

    /// Writes files into new segments. Returns the versions of those that have changed back since the scan.
    fn add<'p>(
        &self,
        paths: impl Iterator<Item = &'p str>,
        writer: &IndexWriter,
        reader: &Reader,
        control: &Control<'_>,
    ) -> Result<Vec<String>, Error> {
        let mut unchanged = Vec::new();
        let mut draft = Draft::default();
        for path in paths {
            control.check()?;
            let (version, text) = self.read(path);
            if reader.file(path).is_some_and(|(_, held)| held == version) {
                unchanged.push(version.term(path));
                continue;
            }
            schema::documents(self.graph, path, &text, |document| draft.add(&document));
            draft.close_file(version.term(path));
            if draft.is_full() {
                let full = std::mem::take(&mut draft);
                full.write(writer).map_err(Error::text_index)?;
            }
        }
        draft.write(writer).map_err(Error::text_index)?;
        Ok(unchanged)
    }

    /// The text of a file, which is empty if it is not to be indexed.
    fn read(&self, path: &str) -> (Version, String) {
        let mut version = Version {
            content: content_hash(self.snapshot.get(path)),
            layout: self.layout(path),
            has_text: false,
        };
        let is_readable = version.content != 0
            && !files::is_never_indexed(path)
            && !files::is_secret(self.graph, path);
        if is_readable
            && let Some(root) = self.root
            && let Ok(bytes) = root.read(path)
        {
            // The version is that of the bytes that were read, whatever has happened since the scan.
            version.content = short_hash(&Digest::of(&bytes));
            let text = root.decode(path, &bytes);
            let file = self.graph.file_id(path);
            let has_definitions =
                file.is_some_and(|file| self.graph.nodes_in(file).nth(1).is_some());
            if files::is_worth_indexing(path, &text, has_definitions) {
                version.has_text = true;
                return (version, text.into_owned());
            }
        }
        (version, String::new())
    }
}

/// Waits until no other process is writing the index.
fn lock(index: &Index, control: &Control<'_>) -> Result<IndexWriter, Error> {
    // Its worker gets no documents. The writer only deletes, merges and commits.
    let options = IndexWriterOptions::builder()
        .num_worker_threads(1)
        .num_merge_threads(1)
        .build();
    let writer: IndexWriter = loop {
        match index.writer_with_options(options.clone()) {
            Ok(writer) => break writer,
            Err(TantivyError::LockFailure(LockError::LockBusy, _)) => {
                control.check()?;
                std::thread::sleep(LOCK_POLL);
            }
            Err(error) => return Err(Error::text_index(error)),
        }
    };
    // By default any segment under 10,000 documents counts as small, and a few saves would rewrite them all.
    let mut policy = LogMergePolicy::default();
    policy.set_min_layer_size(200);
    policy.set_del_docs_ratio_before_merge(0.3);
    writer.set_merge_policy(Box::new(policy));
    Ok(writer)
}
