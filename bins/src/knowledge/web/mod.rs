//! The knowledge page and its API, free of any transport.

mod markdown;

use std::path::Path;
use std::time::UNIX_EPOCH;

use dsh_graphs::embed;
use dsh_graphs::web::{self, MAX_BODY_BYTES, Request, Response};
use knowledge_core::{Category, Edge, Entry, Error, Node, Page, PageId, Source, Vault};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::server::Server;
use super::worker::Worker;

/// Where the page is. It calls `api/...` relative to this, and passes on any `token` of its own query.
pub const PAGE_PATH: &str = "/knowledge-graph/";

const PAGE: web::Page = web::Page {
    title: "Knowledge graph",
    style: embed!["web/knowledge/knowledge.css"],
    modules: embed![
        "web/knowledge/api.js",
        "web/knowledge/categories.js",
        "web/knowledge/reader.js",
        "web/knowledge/queue.js",
        "web/knowledge/composer.js",
        "web/knowledge/main.js",
    ],
    has_api: true,
};

const SEARCH_HITS: usize = 20;

type Outcome = Result<Response, Refusal>;
type Route = fn(&Site<'_>, &Request) -> Outcome;

struct Site<'a> {
    vault: &'a Vault,
    worker: Option<&'a Worker>,
}

/// Answers a request for the page or its API. It waits for the disk but never for an event: the page
/// follows changes by polling `status`, whose `revision` moves with the vault.
pub fn respond(server: &Server, request: &Request) -> Response {
    let (method, route): (_, Route) = match request.path.strip_prefix(PAGE_PATH) {
        // Even without a vault, so that the page can say what is wrong.
        Some("") if request.method == "GET" => return Response::html(PAGE.render(&())),
        Some("api/status") => ("GET", status),
        Some("api/graph") => ("GET", graph),
        Some("api/page") => ("GET", page),
        Some("api/search") => ("GET", search),
        Some("api/save") => ("POST", save),
        Some("api/delete") => ("POST", delete),
        Some("api/undo") => ("POST", undo),
        Some("api/retry") => ("POST", retry),
        _ => {
            return Response::error(
                404,
                format_args!("there is no such route; the page is at {PAGE_PATH}"),
            );
        }
    };
    if request.method != method {
        return Response::error(405, format_args!("use {method}"));
    }
    match server.vault() {
        Ok(vault) => route(
            &Site {
                vault,
                worker: server.worker(),
            },
            request,
        )
        .unwrap_or_else(|Refusal(refusal)| refusal),
        Err(error) => Response::error(500, error),
    }
}

struct Refusal(Response);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::NotFound { .. } => 404,
            Error::OrganizerRunning | Error::Edited(_) | Error::NothingToUndo | Error::NotLast => {
                409
            }
            Error::Io { .. } | Error::NewerFormat(_) | Error::Damaged { .. } | Error::Search(_) => {
                500
            }
            _ => 400,
        };
        Self(Response::error(status, anyhow::Error::from(error)))
    }
}

fn body<T: DeserializeOwned>(request: &Request) -> Result<T, Refusal> {
    if request.body.len() > MAX_BODY_BYTES {
        return Err(Refusal(Response::too_large()));
    }
    serde_json::from_str(&request.body)
        .map_err(|error| Refusal(Response::error(400, format_args!("bad body: {error}"))))
}

fn status(site: &Site<'_>, _: &Request) -> Outcome {
    let status = site.vault.status()?;
    let mut facts =
        serde_json::to_value(&status).map_err(|error| Refusal(Response::error(500, error)))?;
    facts["model"] = json!(site.worker.map(Worker::model));
    facts["queue"]["startedAt"] = json!(status.queue.running.map(|job| job.started_at));
    Ok(Response::ok(&facts))
}

fn graph(site: &Site<'_>, _: &Request) -> Outcome {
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
    Ok(Response::ok(&Facts {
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

fn page(site: &Site<'_>, request: &Request) -> Outcome {
    #[derive(Serialize)]
    struct Facts<'a> {
        #[serde(flatten)]
        page: &'a Page,
        html: String,
        backlinks: Vec<Entry>,
    }

    let page = site
        .vault
        .read(&request.parameter("path").unwrap_or_default())
        .map_err(|error| match error {
            Error::Outside(_) => Refusal(Response::error(404, error)),
            other => other.into(),
        })?;
    let backlinks = match page.entry.category {
        Category::Index => Vec::new(),
        _ => site.vault.backlinks(&page.entry.path)?,
    };
    Ok(Response::ok(&Facts {
        html: markdown::to_html(&page),
        page: &page,
        backlinks,
    }))
}

fn search(site: &Site<'_>, request: &Request) -> Outcome {
    let hits = site
        .vault
        .search(&request.parameter("q").unwrap_or_default(), SEARCH_HITS)?;
    Ok(Response::ok(&json!({"hits": hits})))
}

fn save(site: &Site<'_>, request: &Request) -> Outcome {
    #[derive(Deserialize)]
    struct Note {
        text: String,
        source: Option<Source>,
    }

    let Note { text, source } = body(request)?;
    let mut facts = json!(site.vault.save(&text, source.unwrap_or_default())?);
    site.worker.inspect(|worker| worker.wake());
    facts["queued"] = true.into();
    Ok(Response::ok(&facts))
}

fn delete(site: &Site<'_>, request: &Request) -> Outcome {
    #[derive(Deserialize)]
    struct Target {
        path: String,
    }

    Ok(Response::ok(
        &site.vault.delete(&body::<Target>(request)?.path)?,
    ))
}

fn undo(site: &Site<'_>, request: &Request) -> Outcome {
    #[derive(Deserialize)]
    struct Expected {
        id: Option<String>,
    }

    // A job may have landed since the button was drawn.
    let undone = body::<Expected>(request)?
        .id
        .map_or_else(|| site.vault.undo(), |id| site.vault.undo_if(&id));
    Ok(Response::ok(&undone?))
}

fn retry(site: &Site<'_>, _: &Request) -> Outcome {
    let queued = site.vault.retry()?;
    site.worker.inspect(|worker| worker.wake());
    Ok(Response::ok(&json!({"queued": queued})))
}
