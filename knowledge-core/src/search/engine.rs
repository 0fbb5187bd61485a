//! A tantivy index that lives in memory and is cached as one file.
//!
//! Each process has its own copy, so an update takes no lock on the vault and no fsync, works on a
//! read-only vault, and does not mind the cache being deleted.

use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::sync::{Arc, Weak};

use tantivy::directory::{Directory, RamDirectory};
use tantivy::indexer::{IndexWriterOptions, LogMergePolicy};
use tantivy::schema::{FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{Index, IndexWriter, ReloadPolicy, Searcher, TantivyDocument, Term, doc};

use super::rank::View;
use super::terms::Splitter;
use crate::catalog::{self, Catalog, Note};
use crate::markdown::front_matter::{self, FrontMatter};
use crate::store::cache;
use crate::{id, markdown, text};

const CACHE: &str = "search";
const SPLITTER: &str = "knowledge";
pub(super) const VERSION_NAME: &str = "version";
const VERSION: Field = Field::from_field_id(0);
pub(super) const TEXT: Field = Field::from_field_id(1);

/// A word that only wiki pages are indexed with.
pub(super) const PAGE_MARK: &str = "0wiki0page";
/// Front matter that says nothing of the subject, or is indexed apart.
const BOOKKEEPING: [&str; 7] = ["title", "summary", "aliases", "category", "updated", "saved", "source"];

/// A word that stands for a whole title, so that a query which is a title finds its page first.
pub(super) fn title_mark(key: u64) -> String {
    format!("0title{key:x}")
}

pub(crate) struct Engine {
    index: Index,
    directory: RamDirectory,
    searcher: Searcher,
    /// The [`Note::version`] of every document.
    versions: HashSet<u64>,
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
        let indexing = TextFieldIndexing::default()
            .set_tokenizer(SPLITTER)
            .set_index_option(IndexRecordOption::WithFreqs);
        let mut schema = Schema::builder();
        schema.add_u64_field(VERSION_NAME, FAST | INDEXED);
        schema.add_text_field("text", TextOptions::default().set_indexing_options(indexing));
        let directory = RamDirectory::create();
        let settings =
            tantivy::IndexSettings { docstore_compress_dedicated_thread: false, ..Default::default() };
        Index::create(directory.clone(), schema.build(), settings)?;
        Self::over(directory)
    }

    fn over(directory: RamDirectory) -> tantivy::Result<Self> {
        let index = Index::open(directory.clone())?;
        index.tokenizers().register(SPLITTER, Splitter::default());
        let searcher = searcher(&index)?;
        let mut versions = HashSet::new();
        for segment in searcher.segment_readers() {
            let column = segment.fast_fields().u64(VERSION_NAME)?;
            versions.extend(segment.doc_ids_alive().filter_map(|doc| column.first(doc)));
        }
        Ok(Self {
            index,
            directory,
            searcher,
            versions,
            synced_with: Weak::new(),
            backlog: Default::default(),
        })
    }

    /// Indexes what changed, and gives a view that later updates leave alone.
    pub fn sync(&mut self, root: &Path, catalog: &Arc<Catalog>) -> tantivy::Result<View> {
        if !Weak::ptr_eq(&self.synced_with, &Arc::downgrade(catalog)) {
            let gone: Vec<u64> = self
                .versions
                .iter()
                .copied()
                .filter(|version| !catalog.versions().contains_key(version))
                .collect();
            let new: Vec<&Note> =
                catalog.notes().filter(|note| !self.versions.contains(&note.version)).collect();
            if !gone.is_empty() || !new.is_empty() {
                self.update(root, &gone, &new)?;
                if self.backlog.take_if_due(catalog) {
                    self.save(root);
                }
            }
            if self.versions.len() == catalog.versions().len() {
                self.synced_with = Arc::downgrade(catalog);
            }
        }
        Ok(View { searcher: self.searcher.clone(), catalog: catalog.clone() })
    }

    fn update(&mut self, root: &Path, gone: &[u64], new: &[&Note]) -> tantivy::Result<()> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = (new.iter().map(|note| note.size).sum::<usize>() >> 20).clamp(1, cores.min(4));
        let options = IndexWriterOptions::builder().num_worker_threads(threads).num_merge_threads(1);
        let mut writer: IndexWriter =
            self.index.writer_with_options(options.memory_budget_per_thread(32 << 20).build())?;
        let mut policy = LogMergePolicy::default();
        // By default any segment under 10,000 documents counts as small, and a few edits would merge the whole vault.
        policy.set_min_layer_size(8);
        policy.set_del_docs_ratio_before_merge(0.25);
        writer.set_merge_policy(Box::new(policy));
        for version in gone {
            writer.delete_term(Term::from_field_u64(VERSION, *version));
            self.versions.remove(version);
            self.backlog.add(0);
        }
        for note in new {
            // A file that changed after it was catalogued is indexed when the catalog has caught up.
            let content = catalog::read_note(root, &note.file).ok();
            if let Some(content) =
                content.filter(|content| text::fingerprint(&[&note.file, content]) == note.version)
            {
                writer.add_document(document(note, &content))?;
                self.versions.insert(note.version);
                self.backlog.add(note.size);
            }
        }
        writer.commit()?;
        writer.wait_merging_threads()?;
        self.searcher = searcher(&self.index)?;
        Ok(())
    }

    fn save(&self, root: &Path) {
        let mut files = self.index.directory().list_managed_files();
        files.extend(["meta.json".into(), ".managed.json".into()]);
        let blocks = files.iter().filter(|file| self.directory.exists(file).unwrap_or(false)).map(|file| {
            let mut block = postcard::to_stdvec(&file.to_string_lossy()).map_err(io::Error::other)?;
            block.extend_from_slice(&self.directory.open_read(file).map_err(io::Error::other)?.read_bytes()?);
            Ok(block)
        });
        cache::save(root, CACHE, blocks);
    }
}

fn searcher(index: &Index) -> tantivy::Result<Searcher> {
    Ok(index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?.searcher())
}

/// One field holds everything, and names are repeated in it. That weighs them as BM25F would, with
/// one list of postings to walk for each term.
fn document(note: &Note, content: &str) -> TantivyDocument {
    let stem = (note.keys[0] != note.keys[1]).then(|| id::last_segment(note.id()));
    let names =
        [note.title.as_str(); 2].into_iter().chain(stem).chain(note.aliases.iter().map(String::as_str));
    let mut lines: Vec<String> = names.map(|name| text::nfc(name).into_owned()).collect();
    lines.push(searchable_words(content));
    if !note.is_raw() {
        let keys = note.keys.into_iter().chain(note.aliases.iter().map(|alias| catalog::key_of(alias)));
        lines.extend(keys.map(title_mark));
    }
    lines.extend(note.category.is_page().then(|| PAGE_MARK.to_owned()));
    doc!(VERSION => note.version, TEXT => lines.join("\n"))
}

/// The body as plain text, then the summary and the user's own properties, one to a line.
pub(super) fn searchable_words(content: &str) -> String {
    let front = FrontMatter::of(content);
    let mut words = markdown::searchable(&content[front_matter::body_start(content)..]);
    // A summary that only repeats the opening would count those words twice.
    if let Some(summary) = front.text("summary").filter(|summary| !words.contains(summary.as_str())) {
        words.extend([&summary, "\n"]);
    }
    for key in front.0.keys().filter(|key| !BOOKKEEPING.contains(&key.as_str())) {
        words.extend([&markdown::plain_line(&front.list(key).join(", ")), "\n"]);
    }
    text::nfc(&words).into_owned()
}
