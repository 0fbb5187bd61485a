//! The code graph as a page: `view` serves it, and `build` writes it to graph.html.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::response::{Html, IntoResponse};
use axum::routing::get;
use dsh_graphs::embed;
use dsh_graphs::web::{self, Failure, Page, Reply};
use graphify_core::{Confidence, Control, Error, Graph, Kind, Location, Project, Relation};
use serde::{Serialize, Serializer};

use super::projects::Projects;
use super::replies;

const PAGE: Page = Page {
    title: "Code graph",
    style: embed!["web/code/code.css"],
    entry: "code/main.js",
    has_api: false,
};

/// Serves the page until a signal. Each load checks the tree as a question would.
pub fn serve(
    projects: &'static Projects,
    project: Arc<Project>,
    port: u16,
    json: bool,
) -> anyhow::Result<()> {
    let load = move || web::blocking(move || page(projects, &project));
    web::serve(port, "/", json, Router::new().route("/", get(load)))
}

fn page(projects: &Projects, project: &Project) -> Reply {
    let current = projects
        .current(project, &Control::default())
        .map_err(|error| Failure::internal(replies::explain(error.into())))?;
    let notice = graphify_core::tools::stale_notice(&current);
    let data = data(
        &current.graph,
        project.location(),
        Origin::Served { notice },
    );
    Ok(Html(PAGE.render(&data)).into_response())
}

pub fn write_file(
    project: &Project,
    graph: &Graph,
    control: &Control<'_>,
) -> Result<PathBuf, Error> {
    project.write_picture(control, |out| {
        PAGE.write(out, &data(graph, project.location(), Origin::File))
    })
}

enum Origin {
    File,
    /// With the reason why the graph may be stale.
    Served {
        notice: Option<String>,
    },
}

/// What `code/model.js` reads. Rows are arrays, since a large project has a hundred thousand of them.
fn data<'a>(graph: &'a Graph, location: &'a Location, origin: Origin) -> impl Serialize + 'a {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Data<F, C, N, E> {
        project: String,
        is_snapshot: bool,
        notice: Option<String>,
        files: F,
        communities: C,
        nodes: N,
        edges: E,
    }

    let mut files = BTreeMap::new();
    let mut communities = BTreeMap::new();
    for (_, node) in graph.nodes() {
        if let Some(file) = node.file {
            files.entry(file).or_insert_with(|| graph.path(node.file));
        }
        if let Some(community) = node.community {
            communities
                .entry(community)
                .or_insert_with(|| graph.community_name(community));
        }
    }
    let nodes = Rows(|| {
        graph.nodes().map(|(_, node)| {
            let line = node.lines.name;
            let is_test = u8::from(node.is_test);
            (
                &node.qualified_name,
                node.kind,
                node.file,
                line,
                node.community,
                is_test,
                &node.signature,
                &node.doc,
            )
        })
    });
    let edges = Rows(|| {
        graph.edges().filter_map(|(source, target, edge)| {
            let relation = match edge.relation {
                Relation::Calls | Relation::CallsIndirectly
                    if edge.confidence == Confidence::Ambiguous =>
                {
                    1
                }
                _ if edge.confidence == Confidence::Ambiguous => return None,
                Relation::Documents if graph[source].kind == Kind::Rationale => return None,
                Relation::Calls | Relation::CallsIndirectly => 0,
                Relation::Inherits | Relation::Overrides => 2,
                // A node's own row says which file it is in.
                Relation::Contains if graph[source].kind == Kind::File => return None,
                Relation::Contains => 3,
                _ => 4,
            };
            Some([source.index(), target.index(), relation, edge.line as usize])
        })
    });
    let project = location
        .root
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into();
    let (is_snapshot, notice) = match origin {
        Origin::File => (true, None),
        Origin::Served { notice } => (false, notice),
    };
    Data {
        project,
        is_snapshot,
        notice,
        files,
        communities,
        nodes,
        edges,
    }
}

/// Serializes the items of an iterator without collecting them.
struct Rows<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Rows<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}
