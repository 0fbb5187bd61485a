//! `view`: serves the page, and each sheet when the page asks for it. The tree is checked before every one.

use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::State;
use axum::response::Html;
use axum::routing::{get, post};
use axum::{Json, Router};
use dsh_graphs::embed;
use dsh_graphs::web::{self, Failure, Page, Reply};
use graphify_core::{Codebase, Control, Graph, Project, tools};
use serde::Deserialize;
use serde_json::json;

use super::atlas::Atlas;
use super::place::{Place, overloads, split_symbol};
use super::sheet::Sheet;
use super::writer::{Audience, Writer};
use super::{definition, project, search};
use crate::projects::Projects;
use crate::replies;

const PAGE: Page = Page {
    title: "Code graph",
    style: embed!["web/code/code.css"],
    entry: "code/served.js",
    has_api: true,
};

/// Rows of one list that a picture can choose from.
const DRAWN_ROWS: usize = 48;

struct Site {
    projects: &'static Projects,
    project: Arc<Project>,
    /// That of the graph which was last asked.
    atlas: Mutex<Option<(Arc<Graph>, Arc<Atlas>)>>,
}

/// Serves until a signal.
pub fn serve(
    projects: &'static Projects,
    project: Arc<Project>,
    port: u16,
    json: bool,
) -> anyhow::Result<()> {
    let folder = project.location().root.file_name().unwrap_or_default();
    let page = PAGE.render(&json!({"project": folder.to_string_lossy()}));
    let site = Site {
        projects,
        project,
        atlas: Mutex::default(),
    };
    let routes = Router::new()
        .route("/", get(Html(page)))
        .route("/api/sheet", post(sheet))
        .route("/api/neighbours", post(neighbours))
        .with_state(Arc::new(site));
    web::serve(port, "/", json, routes)
}

#[derive(Deserialize)]
struct Wanted {
    place: Place,
    /// The most rows of one list.
    rows: usize,
    /// The line that a long source must include.
    #[serde(default)]
    line: u32,
}

async fn sheet(State(site): State<Arc<Site>>, Json(wanted): Json<Wanted>) -> Reply {
    let write = move |writer: &mut Writer<'_>| {
        vec![match &wanted.place {
            Place::Page(listing) => project::listing(writer, *listing),
            Place::Folder(path) => project::folder(writer, path),
            Place::Community(number) => project::community(writer, number),
            Place::File(path) => definition::file(writer, path, wanted.line),
            Place::Symbol(symbol) => definition::symbol(writer, symbol, wanted.line),
            Place::Ask(question) => search::search(writer, writer.unquoted(), question),
        }]
    };
    let rows = wanted.rows;
    web::blocking(move || site.answer(rows, write)).await
}

/// The next layer of a picture.
#[derive(Deserialize)]
struct Layer {
    symbols: Vec<String>,
    side: Side,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Side {
    Users,
    Used,
}

async fn neighbours(State(site): State<Arc<Site>>, Json(layer): Json<Layer>) -> Reply {
    let write = move |writer: &mut Writer<'_>| {
        let sheet_of = |symbol: &String| {
            let (path, name) = split_symbol(writer.graph, symbol);
            let nodes = overloads(writer.graph, path, name);
            let mut sheet = Sheet::of(writer.node(*nodes.first()?));
            match layer.side {
                Side::Users => _ = definition::add_users(writer, &mut sheet, &nodes),
                Side::Used => definition::add_used(writer, &mut sheet, &nodes),
            }
            Some(sheet)
        };
        layer.symbols.iter().filter_map(sheet_of).collect()
    };
    web::blocking(move || site.answer(DRAWN_ROWS, write)).await
}

impl Site {
    fn answer(&self, rows: usize, write: impl FnOnce(&mut Writer<'_>) -> Vec<Sheet>) -> Reply {
        let current = self.projects.current(&self.project, &Control::default());
        let current = current.map_err(|error| Failure::internal(replies::explain(error.into())))?;
        let graph = &current.graph;
        let atlas = self.atlas_of(graph);
        let codebase = Codebase::new(graph, self.project.text());
        let mut writer = Writer::new(codebase, &atlas, Audience::Owner, rows);
        let sheets = write(&mut writer);
        Ok(web::ok(&json!({
            "notice": tools::stale_notice(&current),
            "files": atlas.file_count(),
            "problems": graph.problems().len(),
            "catalog": writer.catalog,
            "sheets": sheets,
        })))
    }

    fn atlas_of(&self, graph: &Arc<Graph>) -> Arc<Atlas> {
        let mut last = self.atlas.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|(known, _)| !Arc::ptr_eq(known, graph));
        let (_, atlas) = last.get_or_insert_with(|| (graph.clone(), Arc::new(Atlas::of(graph))));
        atlas.clone()
    }
}
