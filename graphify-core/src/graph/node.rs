//! A node: a file, a definition, a heading or a package.

use serde::{Deserialize, Serialize};

/// A file that some node or edge is in. [`Graph::path`](super::Graph::path) gives its path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FileId(pub(crate) u32);

/// A node's place in one [`Graph`](super::Graph). [`Node::id`] is what stays the same across updates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(u32);

impl NodeId {
    pub(crate) fn new(index: usize) -> Self {
        Self(index as u32)
    }

    /// A number below [`Graph::node_count`](super::Graph::node_count), for keeping a value per node in a `Vec`.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One thing in the code.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Node {
    /// Opaque, and unique in its graph.
    pub id: Box<str>,
    /// What it is.
    pub kind: Kind,
    /// Its name within its file, such as `Class.method`.
    pub qualified_name: Box<str>,
    pub(crate) name_start: u32,
    /// Its file; none for something outside the project.
    pub file: Option<FileId>,
    /// Where it is in that file.
    pub lines: Lines,
    /// Its source up to the body or value, on one line. May be empty.
    pub signature: Box<str>,
    /// The first line of its documentation. May be empty.
    pub doc: Box<str>,
    /// Words from the rest of its documentation, for search.
    pub(crate) keywords: Box<str>,
    /// The group of closely linked nodes that it belongs to.
    pub community: Option<u32>,
    /// How many calls of its name could not be traced to a definition.
    pub unresolved_calls: u32,
    /// Whether it is test code.
    pub is_test: bool,
}

impl Node {
    pub(crate) fn new(kind: Kind, name: &str) -> Self {
        Self {
            id: Box::default(),
            kind,
            qualified_name: name.into(),
            name_start: 0,
            file: None,
            lines: Lines::default(),
            signature: Box::default(),
            doc: Box::default(),
            keywords: Box::default(),
            community: None,
            unresolved_calls: 0,
            is_test: false,
        }
    }

    /// Its name without what it is defined in.
    pub fn name(&self) -> &str {
        self.qualified_name
            .get(self.name_start as usize..)
            .unwrap_or_default()
    }

    /// The label in Graphify's style: `Class`, `function()`, `.method()`, `macro!`.
    #[cfg(feature = "indexer")]
    pub(crate) fn label(&self) -> String {
        match self.kind {
            Kind::Function => format!("{}()", self.name()),
            Kind::Method | Kind::Constructor | Kind::Property => format!(".{}()", self.name()),
            Kind::Macro => format!("{}!", self.name()),
            _ => self.name().to_owned(),
        }
    }
}

/// Line numbers from 1. They are 0 where the graph does not say.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lines {
    /// The first line, decorators and attributes included.
    pub first: u32,
    /// The line of the name.
    pub name: u32,
    /// The last line.
    pub last: u32,
}

/// What a node is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[expect(
    missing_docs,
    reason = "most variants are the word that programmers use"
)]
pub enum Kind {
    File,
    Module,
    Class,
    Struct,
    Interface,
    Trait,
    Enum,
    Variant,
    /// A type alias, or a type defined by another.
    Type,
    Function,
    Method,
    Constructor,
    Property,
    Macro,
    Variable,
    Constant,
    /// A value that each instance of a type stores.
    Field,
    /// A Vue, Svelte or Astro component. Its template is its body.
    Component,
    /// A resource or a data source in Terraform.
    Resource,
    /// An HTTP route, named by its method and its whole path.
    Route,
    /// A statement in a MyBatis mapper.
    Statement,
    /// A table of a database.
    Table,
    /// A heading in a document.
    Section,
    /// A package that a manifest or an import names.
    Package,
    /// A docstring or comment, which Graphify makes a node of.
    Rationale,
    /// An idea that Graphify's language model found.
    Concept,
    /// Code of which Graphify records no kind.
    #[serde(other, rename = "symbol")]
    Other,
}

impl Kind {
    /// Whether it can have members and subtypes.
    pub fn is_type(self) -> bool {
        matches!(
            self,
            Self::Class | Self::Struct | Self::Interface | Self::Trait | Self::Enum | Self::Type
        )
    }

    /// Whether it has a body that runs.
    pub fn is_callable(self) -> bool {
        matches!(
            self,
            Self::Function | Self::Method | Self::Constructor | Self::Property | Self::Macro
        )
    }

    /// Whether it is a definition in source code.
    pub fn is_code(self) -> bool {
        !matches!(
            self,
            Self::File | Self::Section | Self::Package | Self::Rationale | Self::Concept
        )
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// Whether a path is one of those in which the usual conventions put tests.
pub(crate) fn is_test_path(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let mut outer = "";
    let in_test_folder = folders.split('/').any(|folder| {
        // `test` alone is also the name of shipped packages, such as django/test.
        let is_tests = matches!(
            folder,
            "tests"
                | "__tests__"
                | "__mocks__"
                | "test-utils"
                | "spec"
                | "testdata"
                | "Tests"
                | "e2e"
                | "tests_e2e"
        ) || folder == "test"
            && (matches!(outer, "" | "src") || !name.ends_with(".py"))
            || [".Tests", ".Test", "_tests"]
                .iter()
                .any(|suffix| folder.ends_with(suffix));
        outer = folder;
        is_tests
    });
    in_test_folder
        || matches!(stem, "conftest" | "tests")
        // Go runs only what ends in `_test`.
        || stem.starts_with("test_") && !name.ends_with(".go")
        || [
            "_test", "_tests", ".test", ".spec", "_spec", "Test", "Tests",
        ]
        .iter()
        .any(|suffix| stem.ends_with(suffix))
}

/// Whether a path is a Markdown document's.
#[cfg(feature = "indexer")]
pub(crate) fn is_document(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    ["md", "markdown", "mdx", "qmd"]
        .iter()
        .any(|known| known.eq_ignore_ascii_case(extension))
}
