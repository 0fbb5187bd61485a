//! What of a note is indexed.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::{Document, TantivyDocument, doc};

use crate::catalog::{self, Catalog, Note, Slot};
use crate::markdown::front_matter::{self, FrontMatter};
use crate::{id, markdown, text};

pub(super) const SPLITTER: &str = "knowledge";
pub(super) const VERSION_NAME: &str = "version";
pub(super) const VERSION: Field = Field::from_field_id(0);
pub(super) const TEXT: Field = Field::from_field_id(1);
/// A word that only wiki pages are indexed with.
pub(super) const PAGE_MARK: &str = "0wiki0page";
/// Front matter that says nothing of the subject, or is indexed apart.
const BOOKKEEPING: [&str; 7] = [
    "title", "summary", "aliases", "category", "updated", "saved", "source",
];

/// A word that stands for a whole title, so that a query which is a title finds its page first.
pub(super) fn title_mark(key: u64) -> String {
    format!("0title{key:x}")
}

pub(super) fn schema() -> Schema {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer(SPLITTER)
        .set_index_option(IndexRecordOption::WithFreqs);
    let mut schema = Schema::builder();
    schema.add_u64_field(VERSION_NAME, FAST | INDEXED);
    schema.add_text_field(
        "text",
        TextOptions::default().set_indexing_options(indexing),
    );
    schema.build()
}

/// What the notes of one update share.
pub(super) struct Batch {
    root: PathBuf,
    catalog: Arc<Catalog>,
    /// The versions whose files changed after they were catalogued, and so were indexed with other words.
    outdated: Mutex<Vec<u64>>,
}

impl Batch {
    pub fn new(root: PathBuf, catalog: Arc<Catalog>) -> Arc<Self> {
        Arc::new(Self {
            root,
            catalog,
            outdated: Mutex::default(),
        })
    }

    pub fn pending(self: &Arc<Self>, slot: Slot) -> Pending {
        Pending {
            batch: self.clone(),
            slot,
            read: OnceLock::new(),
        }
    }

    pub fn outdated(&self) -> MutexGuard<'_, Vec<u64>> {
        self.outdated.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A note that is read only when an indexing thread gets to it, so that tantivy's queue holds no text.
pub(super) struct Pending {
    batch: Arc<Batch>,
    slot: Slot,
    read: OnceLock<Box<TantivyDocument>>,
}

impl Document for Pending {
    type Value<'a> = <TantivyDocument as Document>::Value<'a>;
    type FieldsValuesIter<'a> = <TantivyDocument as Document>::FieldsValuesIter<'a>;

    fn iter_fields_and_values(&self) -> Self::FieldsValuesIter<'_> {
        let note = &self.batch.catalog[self.slot];
        let read = || {
            let (content, _) = catalog::read_note(&self.batch.root, &note.file).unwrap_or_default();
            if text::fingerprint(&[&note.file, &content]) != note.version {
                self.batch.outdated().push(note.version);
            }
            document(note, &content)
        };
        self.read
            .get_or_init(|| Box::new(read()))
            .iter_fields_and_values()
    }
}

/// One field holds everything, and names are repeated in it. That weighs them as BM25F would, with
/// one list of postings to walk for each term.
fn document(note: &Note, content: &str) -> TantivyDocument {
    let stem = (note.keys.title != note.keys.stem).then(|| id::last_segment(note.id()));
    let names = [note.title.as_str(); 2]
        .into_iter()
        .chain(stem)
        .chain(note.aliases.iter().map(String::as_str));
    let mut lines: Vec<String> = names.map(|name| text::nfc(name).into_owned()).collect();
    let front = FrontMatter::of(content);
    let words = searchable_words(content, &front);
    // A summary that only repeats the opening would count those words twice.
    let summary = front
        .text("summary")
        .map(|summary| text::nfc(&summary).into_owned());
    lines.extend(summary.filter(|summary| !words.contains(summary.as_str())));
    lines.push(words);
    if !note.is_raw() {
        let keys = [note.keys.title, note.keys.stem]
            .into_iter()
            .chain(note.aliases.iter().map(|alias| catalog::key_of(alias)));
        lines.extend(keys.map(title_mark));
    }
    lines.extend(note.category.is_page().then(|| PAGE_MARK.to_owned()));
    doc!(VERSION => note.version, TEXT => lines.join("\n"))
}

/// The body as plain text, then the user's own properties, one to a line.
pub(super) fn searchable_words(content: &str, front: &FrontMatter) -> String {
    let mut words = markdown::searchable(&content[front_matter::body_start(content)..]);
    for key in front
        .0
        .keys()
        .filter(|key| !BOOKKEEPING.contains(&&*key.to_ascii_lowercase()))
    {
        words.extend([&markdown::plain_line(&front.list(key).join(", ")), "\n"]);
    }
    text::nfc(&words).into_owned()
}
