//! The DSH plugin, and the page for its graph card.

use dsh_graphs::dsh::{Plugin, Stock, Wiring};
use dsh_graphs::embed;
use dsh_graphs::web::{Request, Response};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{page, skill};

const ROUTE: &str = "/dsh-nebula";

pub const PLUGIN: Plugin = Plugin {
    product: "nebula",
    replaces: "dsh-nebula",
    wiring: Wiring {
        prompt_order: 120,
        route: Some(ROUTE),
        skill: Some(skill::NAME),
        ..Wiring::TOOLS
    },
    browser: embed!["dsh/browser/nebula.js"],
    files: || {
        skill::PAGES
            .iter()
            .map(|page| (format!("{}/{}", skill::NAME, page.path), page.text))
            .collect()
    },
    stock: Stock {
        server_name: "nebula",
        variables: &["NEBULA_PASSWORD"],
        secret_key: Some("passwordRef"),
        call_timeout_ms: 300_000,
    },
};

/// The card sends the payload that DSH has stored with the session, so an old turn needs no database.
pub fn respond(request: &Request) -> Response {
    #[derive(Deserialize)]
    struct Card {
        payload: Value,
        caption: String,
    }

    if request.method != "POST" || request.path.strip_prefix(ROUTE) != Some("/api/page") {
        return Response::error(404, "there is no such route");
    }
    match serde_json::from_str(&request.body) {
        Ok(Card { payload, caption }) => {
            Response::ok(&json!({"html": page::html(&payload, &caption)}))
        }
        Err(error) => Response::error(400, format_args!("bad body: {error}")),
    }
}
