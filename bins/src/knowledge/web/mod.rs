//! The knowledge page and its API, free of any transport.

mod changing;
mod inline;
mod markdown;
mod reading;
mod site;

use std::sync::Arc;

use axum::extract::Query;
use axum::response::Html;
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router};
use dsh_graphs::embed;
use dsh_graphs::web::{self, Failure, Reply};
use serde::de::DeserializeOwned;

use self::site::{Outcome, Refusal, Site};
use super::wiki::Wiki;

/// Where the page is. It calls `api/...` relative to this, and passes on any `token` of its own query.
pub const PAGE_PATH: &str = "/knowledge-graph/";

const PAGE: web::Page = web::Page {
    title: "Knowledge graph",
    style: embed!["web/knowledge/knowledge.css"],
    entry: "knowledge/main.js",
    has_api: true,
};

type Handler<Input> = fn(&Site<'_>, Input) -> Outcome;

/// The page and its API. A route waits for the disk but never for an event: the page follows changes
/// by polling `status`, whose `revision` moves with the vault.
pub fn site(wiki: Arc<Wiki>) -> Router {
    let api = Router::new()
        .route("/status", query_route(&wiki, reading::status))
        .route("/queue", query_route(&wiki, reading::queue))
        .route("/graph", query_route(&wiki, reading::graph))
        .route("/page", query_route(&wiki, reading::page))
        .route("/image", query_route(&wiki, reading::image))
        .route("/search", query_route(&wiki, reading::search))
        .route("/forgetting", query_route(&wiki, reading::forgetting))
        .route("/save", body_route(&wiki, changing::save))
        .route("/delete", body_route(&wiki, changing::delete))
        .route("/forget", body_route(&wiki, changing::forget))
        .route("/rename", body_route(&wiki, changing::rename))
        .route("/merge", body_route(&wiki, changing::merge))
        .route("/undo", body_route(&wiki, changing::undo))
        .route("/retry", body_route(&wiki, changing::retry))
        .route("/wake", body_route(&wiki, changing::wake))
        .route("/job", body_route(&wiki, changing::job));
    // The page is served even without a vault, so that it can say what is wrong.
    Router::new()
        .route(PAGE_PATH, get(async || Html(PAGE.render(&()))))
        .nest(&format!("{PAGE_PATH}api"), api)
}

/// A `GET` route, whose input is the URL's query.
fn query_route<Input>(wiki: &Arc<Wiki>, handler: Handler<Input>) -> MethodRouter
where
    Input: DeserializeOwned + Send + 'static,
{
    let wiki = wiki.clone();
    get(move |Query(input)| run(wiki, handler, input))
}

/// A `POST` route, whose input is the body.
fn body_route<Input>(wiki: &Arc<Wiki>, handler: Handler<Input>) -> MethodRouter
where
    Input: DeserializeOwned + Send + 'static,
{
    let wiki = wiki.clone();
    post(move |Json(input)| run(wiki, handler, input))
}

async fn run<Input: Send + 'static>(
    wiki: Arc<Wiki>,
    handler: Handler<Input>,
    input: Input,
) -> Reply {
    web::blocking(move || {
        let site = Site {
            vault: wiki.vault().map_err(Failure::internal)?,
            worker: wiki.worker(),
        };
        handler(&site, input).map_err(|Refusal(failure)| failure)
    })
    .await
}
