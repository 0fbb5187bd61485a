//! The routes that only read.

use std::path::Path;
use std::time::UNIX_EPOCH;

use axum::http::StatusCode;
use base64::prelude::{BASE64_STANDARD, Engine};
use dsh_graphs::web::{self, Failure};
use knowledge_core::{Category, Edge, Entry, Error, Node, Page, PageId, Worker};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::markdown;
use super::site::{NoInput, Outcome, Refusal, Site, Target};

const SEARCH_HITS: usize = 20;
const LISTED_JOBS: usize = 100;

pub fn status(site: &Site<'_>, _: NoInput) -> Outcome {
    let status = site.vault.status()?;
    let mut facts =
        serde_json::to_value(&status).map_err(|error| Refusal(Failure::internal(error)))?;
    facts["model"] = json!(site.worker.map(Worker::model));
    facts["queue"]["startedAt"] = json!(status.queue.running.map(|job| job.started_at));
    Ok(web::ok(&facts))
}

/// The jobs and the history. They are read whole, so the page asks only when `status` has changed.
pub fn queue(site: &Site<'_>, _: NoInput) -> Outcome {
    let mut jobs = site.vault.jobs()?;
    // A held job needs a decision, so a long queue must not hide it.
    jobs.sort_by_key(|job| job.held.is_none());
    jobs.truncate(LISTED_JOBS);
    Ok(web::ok(
        &json!({"jobs": jobs, "history": site.vault.history()?}),
    ))
}

pub fn graph(site: &Site<'_>, _: NoInput) -> Outcome {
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
    let nodes = graph.nodes.iter().map(|node| PathAndNode {
        path: &node.id,
        node,
    });
    Ok(web::ok(&Facts {
        nodes: nodes.collect(),
        edges: &graph.edges,
        generated_at: UNIX_EPOCH.elapsed().unwrap_or_default().as_millis(),
        root: site.vault.root(),
    }))
}

pub fn page(site: &Site<'_>, target: Target) -> Outcome {
    #[derive(Serialize)]
    struct Facts<'a> {
        #[serde(flatten)]
        page: &'a Page,
        html: String,
        /// What is shown in place of `html`, exactly.
        verbatim: Option<&'a str>,
        /// The raw notes that it cites.
        sources: Vec<Entry>,
        backlinks: Vec<Entry>,
    }

    let page = site.vault.read(&target.path).map_err(|error| match error {
        Error::Outside(_) => Refusal(Failure::new(StatusCode::NOT_FOUND, error)),
        other => other.into(),
    })?;
    let mut facts = Facts {
        page: &page,
        html: markdown::to_html(site.vault, &site.vault.preview(&page.entry.path)?),
        verbatim: page.verbatim(),
        sources: Vec::new(),
        backlinks: Vec::new(),
    };
    if page.entry.category != Category::Index {
        facts.sources = site.vault.sources(&page.entry.path)?;
        facts.backlinks = site.vault.backlinks(&page.entry.path)?;
    }
    Ok(web::ok(&facts))
}

#[derive(Deserialize)]
pub struct Embed {
    from: String,
    target: String,
}

/// An image as a `data:` URL. The page may load no other kind, and an SVG in one runs nothing.
pub fn image(site: &Site<'_>, embed: Embed) -> Outcome {
    let not_an_image = || {
        Refusal(Failure::new(
            StatusCode::BAD_REQUEST,
            "that is not an image",
        ))
    };
    let media_type = markdown::image_type(&embed.target).ok_or_else(not_an_image)?;
    let bytes = site.vault.attachment(&embed.from, &embed.target)?;
    let url = format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes));
    Ok(web::ok(&json!({"url": url})))
}

#[derive(Deserialize)]
pub struct Words {
    q: String,
}

pub fn search(site: &Site<'_>, words: Words) -> Outcome {
    Ok(web::ok(&site.vault.search_results(&words.q, SEARCH_HITS)?))
}

/// What forgetting a raw note would do.
pub fn forgetting(site: &Site<'_>, target: Target) -> Outcome {
    Ok(web::ok(&site.vault.preview_forget(&target.path)?))
}
