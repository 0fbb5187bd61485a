//! What the index holds for a passage, and for a file.

use tantivy::schema::{FAST, Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};

use super::files::{self, TextKind};
use super::locales;
use super::passages::passages;
use crate::graph::{Graph, Kind, is_test_path};

pub const NAME: Field = Field::from_field_id(0);
pub const OWNER: Field = Field::from_field_id(1);
pub const PATH: Field = Field::from_field_id(2);
pub const SUMMARY: Field = Field::from_field_id(3);
pub const BODY: Field = Field::from_field_id(4);
/// Holds one term, the [`Version`] of the passage's file.
pub const VERSION: Field = Field::from_field_id(5);
/// Holds the packed [`Traits`].
pub const TRAITS_COLUMN: &str = "traits";

/// Segments are [written whole](super::segment), so tantivy tokenizes nothing.
pub fn schema() -> Schema {
    let words = TextFieldIndexing::default()
        .set_tokenizer("raw")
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

/// Why a passage is in the project.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Product,
    Test,
    /// An example, or code that is vendored or generated.
    Auxiliary,
    /// The project's messages in another language.
    Translation,
}

/// What ranking needs to know of a passage besides its words.
#[derive(Debug, Clone, Copy)]
pub struct Traits {
    /// Its place among the passages of its file.
    pub position: u32,
    pub class: Class,
    pub role: Role,
    /// How many of its lines are neither blank nor comments.
    pub code_lines: u8,
}

impl Traits {
    pub fn pack(self) -> u64 {
        u64::from(self.position) << 16
            | u64::from(self.code_lines) << 8
            | (self.class as u64) << 2
            | self.role as u64
    }

    pub fn unpack(bits: u64) -> Self {
        let class = match bits >> 2 & 7 {
            0 => Class::Function,
            1 => Class::Type,
            2 => Class::OtherCode,
            3 => Class::Config,
            _ => Class::Prose,
        };
        let role = match bits & 3 {
            0 => Role::Product,
            1 => Role::Test,
            2 => Role::Auxiliary,
            _ => Role::Translation,
        };
        Self {
            position: (bits >> 16) as u32,
            class,
            role,
            code_lines: (bits >> 8) as u8,
        }
    }
}

/// A passage as the index takes it.
pub struct Document<'a> {
    /// The text of each field before the body.
    pub heads: [&'a str; BODY.field_id() as usize],
    /// The lines of the body.
    pub body: &'a [&'a str],
    pub traits: Traits,
}

/// Calls `each` with the documents of a file.
pub fn documents(graph: &Graph, path: &str, text: &str, mut each: impl FnMut(Document<'_>)) {
    let lines = files::lines(text);
    let text_kind = TextKind::of(path);
    let is_test_file = is_test_path(path);
    let is_auxiliary = files::is_auxiliary(path) || files::is_generated(text);
    let is_translation = locales::is_translation(path);
    let module = files::without_extension(path);
    let mut body = Vec::new();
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
        body.clear();
        let trimmed = passage.lines(&lines).map(|(_, line)| line.trim_ascii());
        body.extend(trimmed.filter(|line| !line.is_empty()));
        let code = files::prose_lines(body.iter().copied()).filter(|is_prose| !is_prose);
        let role = if node.map_or(is_test_file, |node| node.is_test) {
            Role::Test
        } else if is_translation && class != Class::Function {
            Role::Translation
        } else if is_auxiliary {
            Role::Auxiliary
        } else {
            Role::Product
        };
        let traits = Traits {
            position,
            class,
            role,
            code_lines: code.take(255).count() as u8,
        };
        let mut heads = ["", "", module, ""];
        if let Some(node) = node {
            let name = match node.kind {
                Kind::File => files::without_extension(node.name()),
                _ => node.name(),
            };
            let owner = node.qualified_name.strip_suffix(node.name());
            heads = [name, owner.unwrap_or_default(), module, &node.doc];
            // Without the file, the graph still knows a little of what it says.
            if body.is_empty() {
                body.extend([&*node.signature, &*node.keywords]);
            }
        }
        each(Document {
            heads,
            body: &body,
            traits,
        });
    }
}
