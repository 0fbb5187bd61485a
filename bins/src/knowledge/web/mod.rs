//! The knowledge page and its API, free of any transport.

mod markdown;

use std::path::Path;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::{Html, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router};
use dsh_graphs::embed;
use dsh_graphs::web::{self, Failure, Reply};
use knowledge_core::{Category, Edge, Entry, Error, Node, Page, PageId, Source, Vault, Worker};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::server::Server;

/// Where the page is. It calls `api/...` relative to this, and passes on any `token` of its own query.
pub const PAGE_PATH: &str = "/knowledge-graph/";

const PAGE: web::Page = web::Page {
    title: "Knowledge graph",
    style: embed!["web/knowledge/knowledge.css"],
    entry: "knowledge/main.js",
    has_api: true,
};

const SEARCH_HITS: usize = 20;

type Outcome = Result<Response, Refusal>;
type Handler<Input> = fn(&Site<'_>, Input) -> Outcome;

struct Site<'a> {
    vault: &'a Vault,
    worker: Option<&'a Worker>,
}

/// The page and its API. A route waits for the disk but never for an event: the page follows changes
/// by polling `status`, whose `revision` moves with the vault.
pub fn site(server: Arc<Server>) -> Router {
    let api = Router::new()
        .route("/status", reading(&server, status))
        .route("/graph", reading(&server, graph))
        .route("/page", reading(&server, page))
        .route("/search", reading(&server, search))
        .route("/save", writing(&server, save))
        .route("/delete", writing(&server, delete))
        .route("/undo", writing(&server, undo))
        .route("/retry", writing(&server, retry));
    // The page is served even without a vault, so that it can say what is wrong.
    Router::new()
        .route(PAGE_PATH, get(async || Html(PAGE.render(&()))))
        .nest(&format!("{PAGE_PATH}api"), api)
}

/// A `GET` route, whose input is the URL's query.
fn reading<Input>(server: &Arc<Server>, handler: Handler<Input>) -> MethodRouter
where
    Input: DeserializeOwned + Send + 'static,
{
    let server = server.clone();
    get(move |Query(input)| run(server, handler, input))
}

/// A `POST` route, whose input is the body.
fn writing<Input>(server: &Arc<Server>, handler: Handler<Input>) -> MethodRouter
where
    Input: DeserializeOwned + Send + 'static,
{
    let server = server.clone();
    post(move |Json(input)| run(server, handler, input))
}

async fn run<Input: Send + 'static>(
    server: Arc<Server>,
    handler: Handler<Input>,
    input: Input,
) -> Reply {
    web::blocking(move || {
        let site = Site {
            vault: server.vault().map_err(Failure::internal)?,
            worker: server.worker(),
        };
        handler(&site, input).map_err(|Refusal(failure)| failure)
    })
    .await
}

/// Lets `?` give the vault's errors their HTTP status.
struct Refusal(Failure);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::NotFound { .. } => StatusCode::NOT_FOUND,
            Error::Edited(_)
            | Error::NothingToUndo
            | Error::NoSuchOperation(_)
            | Error::Conflict { .. } => StatusCode::CONFLICT,
            Error::Io { .. } | Error::NewerFormat(_) | Error::Damaged { .. } | Error::Search(_) => {
                StatusCode::INTERNAL_SERVER_ERROR
            }
            _ => StatusCode::BAD_REQUEST,
        };
        Self(Failure::new(status, anyhow::Error::from(error)))
    }
}

#[derive(Deserialize)]
struct NoInput {}

#[derive(Deserialize)]
struct Target {
    path: String,
}

#[derive(Deserialize)]
struct Words {
    q: String,
}

#[derive(Deserialize)]
struct Note {
    text: String,
    source: Option<Source>,
}

#[derive(Deserialize)]
struct Expected {
    id: Option<String>,
}

fn status(site: &Site<'_>, _: NoInput) -> Outcome {
    let status = site.vault.status()?;
    let mut facts =
        serde_json::to_value(&status).map_err(|error| Refusal(Failure::internal(error)))?;
    facts["model"] = json!(site.worker.map(Worker::model));
    facts["queue"]["startedAt"] = json!(status.queue.running.map(|job| job.started_at));
    Ok(web::ok(&facts))
}

fn graph(site: &Site<'_>, _: NoInput) -> Outcome {
    #[derive(Serialize)]
    struct PathAndNode<'a> {
        path: &'a PageId,
        #[serde(flatten)]
        node: &'a Node,
    }
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Facts<'a> {
        nodes: Vec<PathAndNode<'a>>,
        edges: &'a [Edge],
        generated_at: u128,
        root: &'a Path,
    }

    let graph = site.vault.graph()?;
    Ok(web::ok(&Facts {
        nodes: graph
            .nodes
            .iter()
            .map(|node| PathAndNode {
                path: &node.id,
                node,
            })
            .collect(),
        edges: &graph.edges,
        generated_at: UNIX_EPOCH.elapsed().unwrap_or_default().as_millis(),
        root: site.vault.root(),
    }))
}

fn page(site: &Site<'_>, target: Target) -> Outcome {
    #[derive(Serialize)]
    struct Facts<'a> {
        #[serde(flatten)]
        page: &'a Page,
        html: String,
        backlinks: Vec<Entry>,
    }

    let page = site.vault.read(&target.path).map_err(|error| match error {
        Error::Outside(_) => Refusal(Failure::new(StatusCode::NOT_FOUND, error)),
        other => other.into(),
    })?;
    let backlinks = match page.entry.category {
        Category::Index => Vec::new(),
        _ => site.vault.backlinks(&page.entry.path)?,
    };
    Ok(web::ok(&Facts {
        html: markdown::to_html(&page),
        page: &page,
        backlinks,
    }))
}

fn search(site: &Site<'_>, words: Words) -> Outcome {
    let hits = site.vault.search(&words.q, SEARCH_HITS)?;
    Ok(web::ok(&json!({"hits": hits})))
}

fn save(site: &Site<'_>, note: Note) -> Outcome {
    let saved = site
        .vault
        .save(&note.text, note.source.unwrap_or_default())?;
    site.worker.inspect(|worker| worker.wake());
    let mut facts = json!(saved);
    facts["queued"] = true.into();
    Ok(web::ok(&facts))
}

fn delete(site: &Site<'_>, target: Target) -> Outcome {
    Ok(web::ok(&site.vault.delete(&target.path)?))
}

fn undo(site: &Site<'_>, expected: Expected) -> Outcome {
    // A job may have landed since the button was drawn.
    let undone = match expected.id {
        Some(id) => site.vault.undo_if(&id)?,
        None => site.vault.undo()?,
    };
    Ok(web::ok(&undone))
}

fn retry(site: &Site<'_>, _: NoInput) -> Outcome {
    let queued = site.vault.retry()?;
    site.worker.inspect(|worker| worker.wake());
    Ok(web::ok(&json!({"queued": queued})))
}
