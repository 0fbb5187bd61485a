//! A tantivy index that lives in memory and is cached as one file.
//!
//! Each process has its own copy, so an update takes no lock on the vault and no fsync, works on a
//! read-only vault, and does not mind the cache being deleted.

use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::sync::{Arc, Weak};

use foldhash::fast::RandomState;
use tantivy::directory::{Directory, RamDirectory};
use tantivy::indexer::{IndexWriterOptions, LogMergePolicy};
use tantivy::{Index, IndexWriter, ReloadPolicy, Searcher, Term};

use super::document::{self, Batch, Pending, SPLITTER, VERSION, VERSION_NAME};
use super::rank::View;
use super::terms::Splitter;
use crate::catalog::{Catalog, Slot};
use crate::store::cache;

const CACHE: &str = "search";
/// With half of this, Chinese text fills so many segments that a first index takes twice as long.
const MEMORY_PER_THREAD: usize = 32 << 20;

type Versions = HashSet<u64, RandomState>;

pub(crate) struct Engine {
    index: Index,
    directory: RamDirectory,
    searcher: Searcher,
    /// The version of every document.
    versions: Versions,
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
            outdated: Vec::new(),
            synced_with: Weak::new(),
            backlog: Default::default(),
        })
    }

    /// Indexes what changed, and gives a view that later updates leave alone.
    pub fn sync(&mut self, root: &Path, catalog: &Arc<Catalog>) -> tantivy::Result<View> {
        if !Weak::ptr_eq(&self.synced_with, &Arc::downgrade(catalog)) {
            let mut gone = self.versions.clone();
            let is_current =
                |version| self.outdated.binary_search(&version).is_err() && gone.remove(&version);
            let current = catalog.versions().map(is_current);
            let new: Vec<Slot> = catalog
                .slots()
                .zip(current)
                .filter_map(|(slot, current)| (!current).then_some(slot))
                .collect();
            if !gone.is_empty() || !new.is_empty() {
                self.update(root, catalog, &gone, &new)?;
                if self.outdated.is_empty()
                    && self
                        .backlog
                        .take_if_due(catalog.notes().map(|note| note.size))
                {
                    self.save(root);
                }
            }
            if self.outdated.is_empty() {
                self.synced_with = Arc::downgrade(catalog);
            }
        }
        Ok(View {
            searcher: self.searcher.clone(),
            catalog: catalog.clone(),
        })
    }

    fn update(
        &mut self,
        root: &Path,
        catalog: &Arc<Catalog>,
        gone: &Versions,
        new: &[Slot],
    ) -> tantivy::Result<()> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = (new.iter().map(|&slot| catalog[slot].size).sum::<usize>() >> 20)
            .clamp(1, cores.min(4));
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
        policy.set_del_docs_ratio_before_merge(0.25);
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
        let blocks = files
            .iter()
            .filter(|file| self.directory.exists(file).unwrap_or(false))
            .map(|file| {
                let mut block =
                    postcard::to_stdvec(&file.to_string_lossy()).map_err(io::Error::other)?;
                block.extend_from_slice(
                    &self
                        .directory
                        .open_read(file)
                        .map_err(io::Error::other)?
                        .read_bytes()?,
                );
                Ok(block)
            });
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
    let mut versions =
        Versions::with_capacity_and_hasher(searcher.num_docs() as usize, RandomState::default());
    for segment in searcher.segment_readers() {
        let column = segment.fast_fields().u64(VERSION_NAME)?;
        versions.extend(segment.doc_ids_alive().filter_map(|doc| column.first(doc)));
    }
    Ok(versions)
}
