//! The DSH plugin, and the page for its graph card.

use axum::extract::DefaultBodyLimit;
use axum::routing::post;
use axum::{Json, Router};
use dsh_graphs::dsh::{Plugin, Stock, Wiring};
use dsh_graphs::web::{self, Reply};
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
    check_config: dsh_graphs::config::check::<super::settings::Settings>,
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
        advice: "",
    },
};

/// The card sends the payload that DSH has stored with the session, so an old turn needs no database.
#[derive(Deserialize)]
struct Card {
    payload: Value,
    caption: String,
}

/// The one route, which draws a card. The plugin's module has already limited the body.
pub fn site() -> Router {
    Router::new()
        .route(&format!("{ROUTE}/api/page"), post(draw))
        .layer(DefaultBodyLimit::disable())
}

async fn draw(Json(card): Json<Card>) -> Reply {
    web::blocking(move || {
        let html = page::html(&card.payload, &card.caption);
        Ok(web::ok(&json!({"html": html})))
    })
    .await
}
