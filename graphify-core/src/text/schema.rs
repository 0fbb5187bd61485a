//! What the index holds for a passage, and for a file.

use tantivy::TantivyDocument;
use tantivy::schema::{FAST, Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};

use super::files::{self, TextKind};
use super::passages::{Passage, passages};
use crate::graph::{Graph, Kind, is_test_path};

pub const TOKENIZER: &str = "terms";

pub const NAME: Field = Field::from_field_id(0);
pub const OWNER: Field = Field::from_field_id(1);
pub const PATH: Field = Field::from_field_id(2);
pub const SUMMARY: Field = Field::from_field_id(3);
pub const BODY: Field = Field::from_field_id(4);
/// Holds one term, the [`Version`] of the passage's file.
pub const VERSION: Field = Field::from_field_id(5);
/// Holds the packed [`Traits`].
const TRAITS: Field = Field::from_field_id(6);
pub const TRAITS_COLUMN: &str = "traits";

pub fn schema() -> Schema {
    let words = TextFieldIndexing::default()
        .set_tokenizer(TOKENIZER)
        .set_index_option(IndexRecordOption::WithFreqs);
    let whole = TextFieldIndexing::default()
        .set_tokenizer("raw")
        .set_fieldnorms(false);
    let mut schema = Schema::builder();
    for name in ["name", "owner", "path", "summary", "body"] {
        let options = TextOptions::default().set_indexing_options(words.clone());
        schema.add_text_field(name, options);
    }
    schema.add_text_field(
        "version",
        TextOptions::default().set_indexing_options(whole),
    );
    schema.add_u64_field(TRAITS_COLUMN, FAST);
    schema.build()
}

/// Everything that a file's passages were made from. It is a term of each of them, so the list of what is
/// indexed is committed together with the index.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Version {
    /// A hash of its bytes.
    pub content: u64,
    /// A hash of where the graph has its definitions.
    pub layout: u64,
    /// False if its text was left out, so that a search for exact text has to read it.
    pub has_text: bool,
}

impl Version {
    pub fn term(self, path: &str) -> String {
        let has_text = u8::from(self.has_text);
        format!(
            "{path}\0{:016x}{:016x}{has_text}",
            self.content, self.layout
        )
    }

    pub fn parse(term: &[u8]) -> Option<(&str, Self)> {
        let (path, rest) = str::from_utf8(term).ok()?.rsplit_once('\0')?;
        let version = Self {
            content: u64::from_str_radix(rest.get(..16)?, 16).ok()?,
            layout: u64::from_str_radix(rest.get(16..32)?, 16).ok()?,
            has_text: rest.ends_with('1'),
        };
        Some((path, version))
    }
}

/// What a passage is, as far as ranking cares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Function,
    Type,
    /// A variable, a template, or what is at the top of a file.
    OtherCode,
    /// Settings, and fields, which are as short.
    Config,
    Prose,
}

/// What ranking needs to know of a passage besides its words.
#[derive(Debug, Clone, Copy)]
pub struct Traits {
    /// Its place among the passages of its file.
    pub position: u32,
    pub class: Class,
    pub is_test: bool,
    pub is_auxiliary: bool,
    /// How many of its lines are neither blank nor comments.
    pub code_lines: u8,
}

impl Traits {
    fn pack(self) -> u64 {
        u64::from(self.position) << 16
            | u64::from(self.code_lines) << 8
            | (self.class as u64) << 2
            | u64::from(self.is_test) << 1
            | u64::from(self.is_auxiliary)
    }

    pub fn unpack(bits: u64) -> Self {
        let class = match bits >> 2 & 7 {
            0 => Class::Function,
            1 => Class::Type,
            2 => Class::OtherCode,
            3 => Class::Config,
            _ => Class::Prose,
        };
        Self {
            position: (bits >> 16) as u32,
            class,
            is_test: bits & 2 != 0,
            is_auxiliary: bits & 1 != 0,
            code_lines: (bits >> 8) as u8,
        }
    }
}

/// The documents of a file. There is at least one, to carry its version.
pub fn documents(graph: &Graph, path: &str, text: &str, version: Version) -> Vec<TantivyDocument> {
    let lines: Vec<_> = text.lines().collect();
    let version = version.term(path);
    let text_kind = TextKind::of(path);
    let is_test_file = is_test_path(path);
    let is_auxiliary = files::is_auxiliary(path);
    let mut documents = Vec::new();
    for (passage, position) in passages(graph, path, &lines).iter().zip(0..) {
        let node = passage.node.map(|node| &graph[node]);
        let class = match (node.map(|node| node.kind), text_kind) {
            (Some(Kind::Rationale), _) => continue,
            (Some(kind), _) if kind.is_callable() => Class::Function,
            (Some(kind), _) if kind.is_type() || kind == Kind::Concept => Class::Type,
            (Some(Kind::Field | Kind::Variant), _) => Class::Config,
            (Some(kind), _) if kind.is_code() => Class::OtherCode,
            (_, TextKind::Code) => Class::OtherCode,
            (_, TextKind::Config) => Class::Config,
            (_, TextKind::Prose) => Class::Prose,
        };
        let is_code =
            |&(_, line): &(u32, &str)| !line.trim_ascii().is_empty() && !files::is_comment(line);
        let code_lines = passage.lines(&lines).filter(is_code).take(255).count();
        let traits = Traits {
            position,
            class,
            is_test: node.map_or(is_test_file, |node| node.is_test),
            is_auxiliary,
            code_lines: code_lines as u8,
        };
        let mut document = words_of(graph, path, passage, &lines);
        document.add_text(VERSION, &version);
        document.add_u64(TRAITS, traits.pack());
        documents.push(document);
    }
    if documents.is_empty() {
        let mut document = TantivyDocument::new();
        document.add_text(VERSION, &version);
        document.add_u64(TRAITS, 0);
        documents.push(document);
    }
    documents
}

fn words_of(graph: &Graph, path: &str, passage: &Passage, lines: &[&str]) -> TantivyDocument {
    let mut document = TantivyDocument::new();
    document.add_text(PATH, files::without_extension(path));
    let mut body = String::new();
    for (_, line) in passage.lines(lines) {
        body.push_str(line.trim_ascii_start());
        body.push('\n');
    }
    if let Some(node) = passage.node.map(|node| &graph[node]) {
        if node.kind == Kind::File {
            document.add_text(NAME, files::without_extension(node.name()));
        } else {
            document.add_text(NAME, node.name());
        }
        let owner = node.qualified_name.strip_suffix(node.name());
        document.add_text(OWNER, owner.unwrap_or_default());
        document.add_text(SUMMARY, &node.doc);
        // Without the file, the graph still knows a little of what it says.
        if body.is_empty() {
            body = format!("{} {}", node.signature, node.keywords);
        }
    }
    document.add_text(BODY, body);
    document
}
