//! Makes the rows and lists of sheets, and decides what their reader may see.

use graphify_core::{Codebase, Edge, Graph, Kind, Neighbour, NodeId, Source};

use super::atlas::Atlas;
use super::place::file_node;
use super::sheet::{AboutList, Catalog, Detail, Excerpt, ItemId, ItemKind, List, Row};

const MAX_SOURCE_LINES: usize = 5000;
const MAX_LINE_BYTES: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    /// Whoever has the server's token, and so could read the files.
    Owner,
    /// Whoever is sent graph.html. They get names, paths and numbers: no source, signature, comment or heading.
    Anyone,
}

pub struct Writer<'a> {
    pub graph: &'a Graph,
    pub atlas: &'a Atlas,
    /// Rows of one list.
    pub max_rows: usize,
    /// Of those, the tests in a list of users.
    pub max_tests: usize,
    pub catalog: Catalog,
    codebase: Codebase<'a>,
    audience: Audience,
}

impl<'a> Writer<'a> {
    pub fn new(
        codebase: Codebase<'a>,
        atlas: &'a Atlas,
        audience: Audience,
        max_rows: usize,
    ) -> Self {
        Self {
            graph: codebase.graph(),
            atlas,
            max_rows,
            max_tests: max_rows,
            catalog: Catalog::default(),
            codebase,
            audience,
        }
    }

    /// The project's text, if the reader may see it.
    pub fn text(&self) -> Option<Codebase<'a>> {
        (self.audience == Audience::Owner).then_some(self.codebase)
    }

    /// The project's text, for an answer that quotes none of it.
    pub fn unquoted(&self) -> Codebase<'a> {
        self.codebase
    }

    /// Whether the reader may see a node's name. A heading's is prose, and an import may be a URL with a login.
    pub fn may_name(&self, node: NodeId) -> bool {
        let node = &self.graph[node];
        let is_text = matches!(node.kind, Kind::Section | Kind::Rationale | Kind::Concept)
            || node.file.is_none() && node.qualified_name.contains("://");
        !is_text || self.audience == Audience::Owner
    }

    /// A node, or what it is in if it may not be named.
    pub fn node(&mut self, node: NodeId) -> ItemId {
        if self.may_name(node) {
            return self.catalog.node(self.graph, node);
        }
        match self.graph.path(self.graph[node].file) {
            "" => self.catalog.other(ItemKind::Label, "…", "", false),
            path => self.file(path),
        }
    }

    /// A file, whether or not the graph holds it.
    pub fn file(&mut self, path: &str) -> ItemId {
        if let Some(node) = file_node(self.graph, path) {
            return self.catalog.node(self.graph, node);
        }
        let name = path.rsplit('/').next().unwrap_or(path);
        let kind = ItemKind::Node(Kind::File);
        self.catalog.other(kind, name, path, false)
    }

    pub fn page(&mut self, name: &str) -> ItemId {
        self.catalog.other(ItemKind::Page, name, name, false)
    }

    pub fn list<T>(
        &mut self,
        kind: &'static str,
        items: impl IntoIterator<Item = T>,
        mut row: impl FnMut(&mut Self, T) -> Row,
    ) -> List {
        let mut items = items.into_iter();
        let listed = items.by_ref().take(self.max_rows);
        let rows = listed.map(|item| row(self, item)).collect();
        let about = AboutList {
            omitted: items.count(),
            ..AboutList::default()
        };
        List { kind, rows, about }
    }

    pub fn nodes(&mut self, kind: &'static str, nodes: impl IntoIterator<Item = NodeId>) -> List {
        self.list(kind, nodes, |writer, node| Row::of(writer.node(node)))
    }

    /// Those that call or use the subject, with product code before tests.
    pub fn users(&mut self, kind: &'static str, users: &[Neighbour<'_>]) -> List {
        let product = users.partition_point(|user| !self.graph[user.node].is_test);
        let listed = users.len().min(product.saturating_add(self.max_tests));
        let edges = users[..listed].iter().map(|user| (user.node, &*user.edges));
        let mut list = self.list(kind, by_file(edges), |writer, (user, edges)| {
            writer.edge_row(user, user, edges)
        });
        list.about.omitted += users.len() - listed;
        list
    }

    /// Those that `subject` calls or uses.
    pub fn targets<'e>(
        &mut self,
        kind: &'static str,
        subject: NodeId,
        targets: impl Iterator<Item = (NodeId, &'e [Edge])>,
    ) -> List {
        self.list(kind, by_file(targets), |writer, (target, edges)| {
            writer.edge_row(target, subject, edges)
        })
    }

    fn edge_row(&mut self, node: NodeId, user: NodeId, edges: &[Edge]) -> Row {
        let graph = self.graph;
        let mut row = Row::of(self.node(node));
        row.sites = edges.iter().map(|edge| edge.line).collect();
        row.sites.retain(|&line| line > 0);
        row.sites.dedup();
        if edges[0].file != graph[user].file {
            let path = self.catalog.path(graph.path(edges[0].file));
            row.details.push(Detail::SitesIn(path));
        }
        let mut labels: Vec<_> = edges.iter().filter_map(|edge| how(graph, edge)).collect();
        labels.sort_unstable();
        labels.dedup();
        row.with((!labels.is_empty()).then(|| Detail::How(labels.join(", "))))
    }
}

/// A row's sites are in one file, but a type's methods may be in several.
fn by_file<'e>(
    ends: impl Iterator<Item = (NodeId, &'e [Edge])>,
) -> impl Iterator<Item = (NodeId, &'e [Edge])> {
    ends.flat_map(|(node, edges)| {
        let runs = edges.chunk_by(|a, b| a.file == b.file);
        runs.map(move |edges| (node, edges))
    })
}

/// An edge's label, unless the title of any list that has it says as much.
fn how(graph: &Graph, edge: &Edge) -> Option<String> {
    const PLAIN: [&str; 4] = ["calls", "references", "imports", "imports_from"];
    let label = graph.label(edge);
    (!PLAIN.contains(&&*label)).then_some(label)
}

/// As much of `source` as a page can show, around the line `focus`.
pub fn excerpt(source: Source, focus: u32) -> Excerpt {
    let omitted = source.lines.len().saturating_sub(MAX_SOURCE_LINES);
    let before_focus = focus.saturating_sub(source.first_line) as usize;
    let skipped = before_focus.saturating_sub(MAX_SOURCE_LINES / 2);
    let indent = |line: &String| line.find(|letter| letter != ' ' && letter != '\t');
    let shared = source.lines.iter().filter_map(indent).min().unwrap_or(0);
    let shorten = |(number, line): (u32, String)| {
        let line = line.get(shared..).unwrap_or_default();
        let kept = &line[..line.floor_char_boundary(MAX_LINE_BYTES)];
        let ending = if kept.len() < line.len() { "…" } else { "" };
        (number, format!("{kept}{ending}"))
    };
    let numbered = (source.first_line..).zip(source.lines);
    let shown = numbered.skip(skipped.min(omitted)).take(MAX_SOURCE_LINES);
    Excerpt {
        title: None,
        lines: shown.map(shorten).collect(),
        omitted,
    }
}
