//! graph.html: the page with its sheets inside, to be opened without a server and passed on.
//!
//! It must stay small enough to open. The sheets are written in the order of their worth until [`MAX_BYTES`] are
//! spent: the lists of the whole project, the folders from the top, and then the files and definitions, product
//! code first and the most used first. The page says of any other place that it was left out.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::PathBuf;

use dsh_graphs::embed;
use dsh_graphs::web::Page;
use graphify_core::{Codebase, Control, Error, Graph, Kind, NodeId, Project, Relation};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::atlas::Atlas;
use super::place::Listing;
use super::sheet::{Catalog, Sheet};
use super::writer::{Audience, Writer};
use super::{definition, project};

const PAGE: Page = Page {
    title: "Code graph",
    style: embed!["web/code/code.css"],
    entry: "code/saved.js",
    has_api: false,
};

const MAX_BYTES: usize = 8 << 20;
/// Rows of a list of the whole project.
const LISTING_ROWS: usize = 5000;
/// Rows of any other list.
const ROWS: usize = 200;
/// A graph of more nodes will not fit whole, so its lists leave room for others by naming few tests.
const ROOMY_NODES: usize = 25_000;
const FEW_TESTS: usize = 5;

/// What `web/code/saved.js` reads.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Snapshot {
    project: String,
    files: usize,
    problems: usize,
    /// Whether every place has its sheet.
    is_whole: bool,
    catalog: Catalog,
    sheets: Vec<Box<RawValue>>,
}

pub fn write_file(
    project: &Project,
    graph: &Graph,
    control: &Control<'_>,
) -> Result<PathBuf, Error> {
    let atlas = Atlas::of(graph);
    let codebase = Codebase::new(graph, project.text()).with_control(control);
    let mut book = Book {
        writer: Writer::new(codebase, &atlas, Audience::Anyone, LISTING_ROWS),
        sheets: Vec::new(),
        bytes: 0,
        is_whole: true,
    };
    book.write_all();
    let folder = project.location().root.file_name().unwrap_or_default();
    let snapshot = Snapshot {
        project: folder.to_string_lossy().into(),
        files: atlas.file_count(),
        problems: graph.problems().len(),
        is_whole: book.is_whole,
        catalog: book.writer.catalog,
        sheets: book.sheets,
    };
    project.write_picture(control, |out| PAGE.write(out, &snapshot))
}

struct Book<'a> {
    writer: Writer<'a>,
    sheets: Vec<Box<RawValue>>,
    /// Of the sheets.
    bytes: usize,
    is_whole: bool,
}

impl Book<'_> {
    fn write_all(&mut self) {
        let (graph, atlas) = (self.writer.graph, self.writer.atlas);
        let listings = [
            Listing::Overview,
            Listing::Routes,
            Listing::Tables,
            Listing::Problems,
            Listing::Communities,
        ];
        self.write(listings, MAX_BYTES, project::listing);
        self.writer.max_rows = ROWS;
        if graph.node_count() > ROOMY_NODES {
            self.writer.max_tests = FEW_TESTS;
        }
        self.write(folders(graph, atlas), MAX_BYTES / 3, project::folder);
        let communities = atlas.groups(graph).communities.keys();
        self.write(communities, MAX_BYTES / 2, |writer, number| {
            project::community(writer, &number.to_string())
        });
        let mut skipped: Vec<_> = graph.problems().keys().collect();
        skipped.retain(|path| super::place::file_node(graph, path).is_none());
        self.write(skipped, MAX_BYTES / 2, |writer, path| {
            definition::file(writer, path, 0)
        });

        let nodes = subjects(&self.writer);
        let overloads = nodes.chunk_by(|&a, &b| identity(graph, a) == identity(graph, b));
        let uses = use_counts(graph);
        let mut overloads: Vec<_> = overloads.collect();
        overloads.sort_by_cached_key(|nodes| {
            let node = &graph[nodes[0]];
            let count: u32 = nodes.iter().map(|node| uses[node.index()]).sum();
            // The lists of routes and tables lead to these.
            let is_listed = matches!(node.kind, Kind::Route | Kind::Table);
            (node.is_test, !is_listed, Reverse(count))
        });
        self.write(overloads, MAX_BYTES, |writer, nodes| {
            definition::definition(writer, nodes, 0)
        });
    }

    /// Writes the sheet of each place, until the whole is `limit` bytes long.
    fn write<T>(
        &mut self,
        places: impl IntoIterator<Item = T>,
        limit: usize,
        sheet_of: impl Fn(&mut Writer<'_>, T) -> Sheet,
    ) {
        for place in places {
            if self.bytes + self.writer.catalog.bytes() >= limit {
                self.is_whole = false;
                return;
            }
            let sheet = sheet_of(&mut self.writer, place);
            let sheet = to_raw_value(&sheet).expect("a sheet is plain JSON");
            self.bytes += sheet.get().len() + 1;
            self.sheets.push(sheet);
        }
    }
}

/// Every folder, the outermost first.
fn folders<'g>(graph: &'g Graph, atlas: &Atlas) -> impl Iterator<Item = &'g str> + use<'g> {
    let indexed = (0..atlas.file_count()).map(|position| graph.path(Some(atlas.file(position))));
    let mut folders = BTreeSet::from([(0, "")]);
    for path in indexed.chain(graph.problems().keys().map(String::as_str)) {
        let ends = path.match_indices('/').map(|(slash, _)| &path[..=slash]);
        folders.extend((1..).zip(ends));
    }
    folders.into_iter().map(|(_, folder)| folder)
}

/// What overloads have in common.
fn identity(graph: &Graph, id: NodeId) -> impl Ord {
    let node = &graph[id];
    (node.file, node.kind == Kind::File, &node.qualified_name)
}

/// The nodes that get a sheet, with overloads side by side.
fn subjects(writer: &Writer<'_>) -> Vec<NodeId> {
    let graph = writer.graph;
    let mut nodes: Vec<_> = graph.node_ids().collect();
    nodes.retain(|&node| writer.may_name(node));
    nodes.sort_by_cached_key(|&node| (identity(graph, node), graph[node].lines.name));
    nodes
}

/// For each node, how many edges from product code use it. A file also counts the uses of all that it defines.
fn use_counts(graph: &Graph) -> Vec<u32> {
    let mut counts = vec![0; graph.node_count()];
    let is_test: Vec<_> = graph.nodes().map(|(_, node)| node.is_test).collect();
    for (source, target, edge) in graph.edges() {
        if edge.is_use() && !is_test[source.index()] {
            counts[target.index()] += 1;
            // An override is called through its base, and has no edge for that.
            counts[source.index()] += u32::from(edge.relation == Relation::Overrides);
        }
    }
    for (file, _) in graph.files() {
        let total = graph.nodes_in(file).map(|node| counts[node.index()]).sum();
        if let Some(node) = graph
            .nodes_in(file)
            .find(|&node| graph[node].kind == Kind::File)
        {
            counts[node.index()] = total;
        }
    }
    counts
}
