//! What of a note is indexed: its words, which are scored, and its labels, which are only looked up.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use serde_json::Value;
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::{Document, TantivyDocument, Term, doc};

use super::terms::unit_terms;
use crate::catalog::{self, Catalog, Note, Slot};
use crate::markdown::front_matter::{self, FrontMatter};
use crate::{id, markdown, text};

pub(super) const SPLITTER: &str = "knowledge";
pub(super) const VERSION_NAME: &str = "version";
pub(super) const VERSION: Field = Field::from_field_id(0);
pub(super) const TEXT: Field = Field::from_field_id(1);
pub(super) const LABELS: Field = Field::from_field_id(2);

/// Front matter that says nothing of the subject, or is indexed apart.
const BOOKKEEPING: [&str; 7] = [
    "title", "summary", "aliases", "category", "updated", "saved", "source",
];

/// A fact about a note that a query can ask for.
pub(super) enum Label<'a> {
    /// A title, file name or alias: its [`unit_terms`], run together.
    Name(&'a str),
    /// A folded tag, or one that has it nested within.
    Tag(&'a str),
    /// A folded key with one term of its value, or with nothing.
    Property(&'a str, &'a str),
    /// A link to a note with this folded file name. Counting these needs no graph of links.
    LinkTo(&'a str),
    /// Some of its text is in a script without spaces.
    Unspaced,
    WikiPage,
}

impl Label<'_> {
    fn text(&self) -> String {
        match self {
            Self::Name(name) => ["=", name].concat(),
            Self::Tag(tag) => ["#", tag].concat(),
            Self::Property(key, term) => ["[", key, "\n", term].concat(),
            Self::LinkTo(name) => [">", name].concat(),
            Self::Unspaced => "unspaced".into(),
            Self::WikiPage => "page".into(),
        }
    }

    pub fn term(&self) -> Term {
        Term::from_field_text(LABELS, &self.text())
    }
}

pub(super) fn word_term(word: &str) -> Term {
    Term::from_field_text(TEXT, word)
}

pub(super) fn schema() -> Schema {
    let words = TextFieldIndexing::default()
        .set_tokenizer(SPLITTER)
        .set_index_option(IndexRecordOption::WithFreqs);
    let labels = TextFieldIndexing::default()
        .set_tokenizer("raw")
        .set_fieldnorms(false);
    let mut schema = Schema::builder();
    schema.add_u64_field(VERSION_NAME, FAST | INDEXED);
    schema.add_text_field("text", TextOptions::default().set_indexing_options(words));
    schema.add_text_field(
        "labels",
        TextOptions::default().set_indexing_options(labels),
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
        let document = self.read.get_or_init(|| {
            let note = &self.batch.catalog[self.slot];
            let (content, _) = catalog::read_note(&self.batch.root, &note.file).unwrap_or_default();
            if !note.has_content(&content) {
                self.batch.outdated().push(note.version);
            }
            Box::new(document(note, &content))
        });
        document.iter_fields_and_values()
    }
}

/// One field holds all the words, and the title is in it twice. That weighs it as BM25F would, with
/// one list of postings to walk for each term.
fn document(note: &Note, content: &str) -> TantivyDocument {
    let mut names = vec![text::nfc(&note.title)];
    if note.keys.title != note.keys.stem {
        names.push(text::nfc(id::last_segment(note.id())));
    }
    names.extend(note.aliases.iter().map(|alias| text::nfc(alias)));

    let front = FrontMatter::of(content);
    let words = searchable_words(content, &front);
    let summary = front.text("summary").unwrap_or_default();
    let summary = text::nfc(&summary);
    let mut lines = vec![&*names[0]];
    lines.extend(names.iter().map(|name| &**name));
    // A summary that only repeats the opening would count those words twice.
    if !words.contains(&*summary) {
        lines.push(&summary);
    }
    lines.push(&words);
    let text = lines.join("\n");

    let mut document = doc!(VERSION => note.version, TEXT => text.as_str());
    let mut label = |label: Label<'_>| document.add_text(LABELS, label.text());
    if !note.is_raw() {
        for name in &names {
            label(Label::Name(&unit_terms(name).collect::<String>()));
        }
    }
    for tag in &note.tags {
        tags_above(tag).for_each(|tag| label(Label::Tag(tag)));
    }
    for (key, value) in &front.0 {
        let key = text::fold(key);
        label(Label::Property(&key, ""));
        // Every page has a summary, whose words would double the labels and are searched anyway.
        if key != "summary" {
            for_each_value_term(value, &mut |term| label(Label::Property(&key, term)));
        }
    }
    for target in note.targets() {
        let path = target.split('#').next().unwrap_or_default();
        let path = id::without_extension(path).unwrap_or(path);
        label(Label::LinkTo(&text::fold(id::last_segment(path))));
    }
    if text.contains(text::is_unspaced) {
        label(Label::Unspaced);
    }
    if note.category.is_page() {
        label(Label::WikiPage);
    }
    document
}

/// `a`, `a/b` and `a/b/c` for `a/b/c`.
fn tags_above(tag: &str) -> impl Iterator<Item = &str> {
    let parents = tag.match_indices('/').map(|(end, _)| &tag[..end]);
    parents.chain([tag])
}

fn for_each_value_term(value: &Value, visit: &mut dyn FnMut(&str)) {
    match value {
        Value::Null => {}
        Value::String(text) => unit_terms(text).for_each(|term| visit(&term)),
        Value::Array(items) => items
            .iter()
            .for_each(|item| for_each_value_term(item, visit)),
        other => unit_terms(&other.to_string()).for_each(|term| visit(&term)),
    }
}

/// The body as plain text, then the user's own properties, one to a line.
fn searchable_words(content: &str, front: &FrontMatter) -> String {
    let mut words = markdown::searchable(&content[front_matter::body_start(content)..]);
    for key in front.0.keys() {
        if !BOOKKEEPING.iter().any(|own| own.eq_ignore_ascii_case(key)) {
            words.push_str(&markdown::plain_line(&front.list(key).join(", ")));
            words.push('\n');
        }
    }
    text::nfc(&words).into_owned()
}

/// The searchable words of a note's content, less a heading that repeats its title.
pub(super) fn words_below_title(note: &Note, content: &str) -> String {
    let words = searchable_words(content, &FrontMatter::of(content));
    let below = words.strip_prefix(&note.title);
    match below.and_then(|rest| rest.strip_prefix('\n')) {
        Some(below) => below.to_owned(),
        None => words,
    }
}
