//! One line of an answer, and the words for nodes and edges.

use std::fmt::{self, Display};

use serde::Serialize;

use crate::graph::{Confidence, Edge, FileId, Graph, Kind, NodeId, Relation};
use crate::query::Neighbour;

/// Lines of one file that a row's text lists.
const MAX_SITES: usize = 16;
/// Bytes of a signature or a doc line that a row shows.
const MAX_SUMMARY: usize = 90;

/// A node as an answer shows it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are those of `Node`")]
pub struct Symbol {
    /// Empty for a file that the graph does not hold.
    pub id: String,
    pub name: String,
    pub kind: Kind,
    pub file: String,
    pub line: u32,
    pub end_line: u32,
}

impl Symbol {
    pub(super) fn of(graph: &Graph, id: NodeId) -> Self {
        let node = &graph[id];
        Self {
            id: node.id.to_string(),
            name: node.qualified_name.to_string(),
            kind: node.kind,
            file: path_of(graph, node.file),
            line: node.lines.name,
            end_line: node.lines.last,
        }
    }

    /// Its place as `file:line`.
    pub fn place(&self) -> String {
        match (self.file.as_str(), self.line) {
            ("", _) => "external".into(),
            (file, 0) => file.into(),
            (file, line) => format!("{file}:{line}"),
        }
    }
}

impl Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}, {})", self.name, self.kind, self.place())
    }
}

/// One symbol in a list.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// The symbol.
    #[serde(flatten)]
    pub symbol: Symbol,
    /// How it relates to the section's subject or to the row before.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub relation: String,
    /// How sure that is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<Confidence>,
    /// The lines of the symbol's own file at which that happens.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sites: Vec<u32>,
    /// Its signature, its documentation, a line of its source or a remark.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub detail: String,
    /// Its edges to and from the rows above it, so a cut never separates an edge from its ends.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edges: Vec<String>,
    /// Further rows that the text only counts or names on this one's line. JSON lists them after it.
    #[serde(skip)]
    pub folded: Vec<Row>,
    #[serde(skip)]
    pub(super) priority: Priority,
    /// The text in place of the usual, as in an outline.
    #[serde(skip)]
    pub(super) text: Option<String>,
}

/// The order in which rows get room.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Product,
    Test,
    /// Prose and imports, which tell a reader least.
    Background,
}

impl Row {
    fn new(symbol: Symbol, priority: Priority) -> Self {
        Self {
            symbol,
            relation: String::new(),
            confidence: None,
            sites: Vec::new(),
            detail: String::new(),
            edges: Vec::new(),
            folded: Vec::new(),
            priority,
            text: None,
        }
    }

    /// A row that points at a definition.
    pub(super) fn of(graph: &Graph, node: NodeId) -> Self {
        let priority = if graph[node].is_test {
            Priority::Test
        } else {
            Priority::Product
        };
        Self::new(Symbol::of(graph, node), priority)
    }

    /// A row that points at a line, which a definition may hold.
    pub(super) fn at(graph: &Graph, node: Option<NodeId>, path: &str, line: u32) -> Self {
        let whole_file = || Symbol {
            id: String::new(),
            name: printable(path),
            kind: Kind::File,
            file: printable(path),
            line,
            end_line: 0,
        };
        let mut row = match node {
            Some(node) => Self::of(graph, node),
            None => Self::new(whole_file(), Priority::Product),
        };
        if line > 0 {
            row.sites.push(line);
        }
        row
    }

    /// A row with enough to tell what the definition is for.
    pub(super) fn summary(graph: &Graph, id: NodeId) -> Self {
        let node = &graph[id];
        let summary = if node.doc.is_empty() {
            &node.signature
        } else {
            &node.doc
        };
        Self::of(graph, id)
            .related(node.kind.to_string())
            .detailed(shortened(summary, MAX_SUMMARY))
    }

    /// A row that points at the neighbour's definition.
    pub(super) fn target(graph: &Graph, neighbour: &Neighbour<'_>) -> Self {
        let mut row = Self::of(graph, neighbour.node);
        row.confidence = Some(neighbour.confidence());
        row
    }

    /// A row that points at the sites in the neighbour's file.
    pub(super) fn sites(graph: &Graph, neighbour: &Neighbour<'_>) -> Self {
        let mut row = Self::target(graph, neighbour);
        let is_in_its_file =
            |edge: &&Edge| edge.line > 0 && edge.file == graph[neighbour.node].file;
        row.sites = neighbour
            .edges
            .iter()
            .filter(is_in_its_file)
            .map(|edge| edge.line)
            .collect();
        row.sites.dedup();
        row
    }

    pub(super) fn related(mut self, relation: impl Into<String>) -> Self {
        self.relation = relation.into();
        self
    }

    pub(super) fn detailed(mut self, detail: impl Into<String>) -> Self {
        self.detail = detail.into();
        self
    }

    /// Keeps its place in the order of the rows, even if it is a test.
    pub(super) fn primary(mut self) -> Self {
        self.priority = Priority::Product;
        self
    }

    /// How many rows it stands for.
    pub(super) fn count(&self) -> usize {
        1 + self.folded.len()
    }
}

impl Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("  ")?;
        if let Some(text) = &self.text {
            return writeln!(f, "{text}");
        }
        if !self.relation.is_empty() {
            write!(f, "{} ", self.relation)?;
        }
        // Code at the top of a file has no name but the file's.
        if self.symbol.kind != Kind::File {
            write!(f, "{} ", self.symbol.name)?;
        }
        let mut sites = self.sites.clone();
        sites.extend(self.folded.iter().flat_map(|row| &row.sites));
        if sites.is_empty() {
            f.write_str(&self.symbol.place())?;
        } else {
            let shown: Vec<_> = sites.iter().take(MAX_SITES).map(u32::to_string).collect();
            write!(f, "{}:{}", self.symbol.file, shown.join(","))?;
            if sites.len() > MAX_SITES {
                write!(f, " +{}", sites.len() - MAX_SITES)?;
            }
        }
        if !self.detail.is_empty() {
            write!(f, " - {}", self.detail)?;
        }
        if !self.edges.is_empty() {
            write!(f, " [{}]", self.edges.join("; "))?;
        }
        writeln!(f)
    }
}

/// A path on one line.
pub fn printable(path: &str) -> String {
    path.replace(char::is_control, "?")
}

pub fn path_of(graph: &Graph, file: Option<FileId>) -> String {
    printable(graph.path(file))
}

pub fn shortened(text: &str, bytes: usize) -> String {
    let kept = &text[..text.floor_char_boundary(bytes)];
    let ending = if kept.len() < text.len() { "…" } else { "" };
    format!("{kept}{ending}")
}

/// `1 caller`, `2 callers`.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{ending}")
}

/// An edge's relation as an answer names it. Graphify has several words for a plain call.
pub fn verb<'g>(graph: &'g Graph, edge: &Edge) -> &'g str {
    match graph.words(edge) {
        ("instantiates" | "contains" | "method", _) if edge.relation == Relation::Calls => "calls",
        (relation, _) => relation,
    }
}

/// What joined an edge, if that is not the language itself: a route, an event or a statement's id.
pub fn joined_by<'g>(graph: &'g Graph, edge: &Edge) -> Option<&'g str> {
    const OF_THE_LANGUAGE: [&str; 9] = [
        "",
        "call",
        "import",
        "value",
        "type",
        "parameter_type",
        "return_type",
        "field",
        "document",
    ];
    let (_, context) = graph.words(edge);
    (!OF_THE_LANGUAGE.contains(&context)).then_some(context)
}

/// The verb with what joined the edge, such as `triggers (event)`.
pub fn label(graph: &Graph, edge: &Edge) -> String {
    match joined_by(graph, edge) {
        Some(context) => format!("{} ({context})", verb(graph, edge)),
        None => verb(graph, edge).into(),
    }
}

/// The labels of some edges, without those in `implied`, which the section's title already says.
pub fn labels(graph: &Graph, edges: &[Edge], implied: &[&str]) -> String {
    let mut labels: Vec<_> = edges.iter().map(|edge| label(graph, edge)).collect();
    labels.sort_unstable();
    labels.dedup();
    if labels.iter().all(|label| implied.contains(&&**label)) {
        labels.clear();
    }
    labels.join(", ")
}
