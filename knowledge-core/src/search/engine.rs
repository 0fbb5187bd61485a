//! A tantivy index that lives in memory and is cached as one file.
//!
//! Each process has its own copy, so an update takes no lock on the vault and no fsync, works on a
//! read-only vault, and does not mind the cache being deleted.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use rustc_hash::FxHashSet;
use tantivy::directory::{Directory, RamDirectory};
use tantivy::indexer::{IndexWriterOptions, LogMergePolicy};
use tantivy::{Index, IndexWriter, ReloadPolicy, Searcher, Term};

use super::document::{self, Batch, Pending, SPLITTER, VERSION, VERSION_NAME};
use super::terms::Splitter;
use super::view::View;
use crate::catalog::{Catalog, Slot};
use crate::store::cache;

const CACHE: &str = "search";
/// With half of this, Chinese text fills so many segments that a first index takes twice as long.
const MEMORY_PER_THREAD: usize = 32 << 20;

type Versions = FxHashSet<u64>;

pub(crate) struct Engine {
    index: Index,
    directory: RamDirectory,
    searcher: Searcher,
    /// The version of every document.
    versions: Versions,
    /// Those of raw notes. One goes only when it is forgotten, and its words must then leave the cache too.
    raw_versions: Vec<u64>,
    /// Those that must be indexed again.
    outdated: Vec<u64>,
    synced_with: Weak<Catalog>,
    backlog: cache::Backlog,
}

impl Engine {
    pub fn open(root: &Path) -> tantivy::Result<Self> {
        let directory = RamDirectory::create();
        let cached = cache::load(root, CACHE, |block| {
            let (name, bytes) = postcard::take_from_bytes::<&str>(block).ok()?;
            directory.atomic_write(Path::new(name), bytes).ok()
        });
        if let Some(engine) = cached.and_then(|()| Self::over(directory).ok()) {
            return Ok(engine);
        }
        let directory = RamDirectory::create();
        let settings = tantivy::IndexSettings {
            docstore_compress_dedicated_thread: false,
            ..Default::default()
        };
        Index::create(directory.clone(), document::schema(), settings)?;
        Self::over(directory)
    }

    fn over(directory: RamDirectory) -> tantivy::Result<Self> {
        let index = Index::open(directory.clone())?;
        index.tokenizers().register(SPLITTER, Splitter::default());
        let searcher = searcher(&index)?;
        let versions = versions(&searcher)?;
        Ok(Self {
            index,
            directory,
            searcher,
            versions,
            raw_versions: Vec::new(),
            outdated: Vec::new(),
            synced_with: Weak::new(),
            backlog: Default::default(),
        })
    }

    /// Indexes what changed, and gives a view that later updates leave alone.
    pub fn sync(&mut self, root: &Path, catalog: &Arc<Catalog>) -> tantivy::Result<View> {
        if !Weak::ptr_eq(&self.synced_with, &Arc::downgrade(catalog)) {
            let mut gone = self.versions.clone();
            let mut new = Vec::new();
            for (slot, version) in catalog.searchable() {
                let is_outdated = self.outdated.binary_search(&version).is_ok();
                if is_outdated || !gone.remove(&version) {
                    new.push(slot);
                }
            }
            if !gone.is_empty() || !new.is_empty() {
                self.update(root, catalog, &gone, &new)?;
                let sizes = catalog.notes().map(|note| note.size);
                if self.outdated.is_empty() && self.backlog.take_if_due(sizes) {
                    self.save(root);
                }
            }
            self.raw_versions = catalog.raw_versions().collect();
            if self.outdated.is_empty() {
                self.synced_with = Arc::downgrade(catalog);
            }
        }
        View::new(root.to_owned(), catalog.clone(), self.searcher.clone())
    }

    fn update(
        &mut self,
        root: &Path,
        catalog: &Arc<Catalog>,
        gone: &Versions,
        new: &[Slot],
    ) -> tantivy::Result<()> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let megabytes = new.iter().map(|&slot| catalog[slot].size).sum::<usize>() >> 20;
        let threads = megabytes.clamp(1, cores.min(4));
        let options = IndexWriterOptions::builder()
            .num_worker_threads(threads)
            .num_merge_threads(1);
        let mut writer: IndexWriter<Pending> = self
            .index
            .writer_with_options(options.memory_budget_per_thread(MEMORY_PER_THREAD).build())?;
        let mut policy = LogMergePolicy::default();
        // By default any segment under 10,000 documents counts as small, and a few edits would merge the whole vault.
        policy.set_min_layer_size(8);
        policy.set_min_num_segments(16);
        // The words of a deleted document stay in its segment until that is merged.
        let must_purge = self
            .raw_versions
            .iter()
            .any(|version| gone.contains(version));
        policy.set_del_docs_ratio_before_merge(if must_purge { f32::MIN_POSITIVE } else { 0.25 });
        writer.set_merge_policy(Box::new(policy));
        for version in gone {
            writer.delete_term(Term::from_field_u64(VERSION, *version));
            self.backlog.add(0);
        }
        let batch = Batch::new(root.to_owned(), catalog.clone());
        for &slot in new {
            writer.add_document(batch.pending(slot))?;
            self.backlog.add(catalog[slot].size);
        }
        writer.commit()?;
        writer.wait_merging_threads()?;
        self.searcher = searcher(&self.index)?;
        self.versions.retain(|version| !gone.contains(version));
        self.versions
            .extend(new.iter().map(|&slot| catalog[slot].version));
        self.outdated = std::mem::take(&mut batch.outdated());
        self.outdated.sort_unstable();
        Ok(())
    }

    fn save(&self, root: &Path) {
        let mut files = self.index.directory().list_managed_files();
        files.extend(["meta.json".into(), ".managed.json".into()]);
        let block = |file: &PathBuf| {
            let mut block =
                postcard::to_stdvec(&file.to_string_lossy()).map_err(io::Error::other)?;
            let content = self.directory.open_read(file).map_err(io::Error::other)?;
            block.extend_from_slice(&content.read_bytes()?);
            Ok(block)
        };
        files.retain(|file| self.directory.exists(file).unwrap_or(false));
        let blocks = files.iter().map(block);
        cache::save(root, CACHE, blocks);
    }
}

fn searcher(index: &Index) -> tantivy::Result<Searcher> {
    Ok(index
        .reader_builder()
        .reload_policy(ReloadPolicy::Manual)
        .try_into()?
        .searcher())
}

fn versions(searcher: &Searcher) -> tantivy::Result<Versions> {
    let mut versions = Versions::default();
    versions.reserve(searcher.num_docs() as usize);
    for segment in searcher.segment_readers() {
        let column = segment.fast_fields().u64(VERSION_NAME)?;
        versions.extend(segment.doc_ids_alive().filter_map(|doc| column.first(doc)));
    }
    Ok(versions)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::super::document::word_term;
    use super::Engine;
    use crate::catalog::Scanner;

    #[test]
    fn the_words_of_a_raw_note_that_is_gone_leave_the_index_at_once() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        fs::create_dir(root.join("资料")).unwrap();
        fs::write(
            root.join("资料/a.md"),
            "---\nsaved: a\nsource: b\n---\nhunter2",
        )
        .unwrap();
        for number in 0..30 {
            fs::write(root.join(format!("{number}.md")), "kelp").unwrap();
        }
        let mut engine = Engine::open(root).unwrap();
        let mut frequency = || {
            let catalog = Scanner::new(false).refresh(root).unwrap();
            let view = engine.sync(root, &catalog).unwrap();
            view.frequency(&word_term("hunter2")).unwrap()
        };
        assert_eq!(frequency(), 1);
        fs::remove_file(root.join("资料/a.md")).unwrap();
        assert_eq!(frequency(), 0);
    }
}
