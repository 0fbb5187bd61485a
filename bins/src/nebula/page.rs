//! A graph payload as a page.

use dsh_graphs::embed;
use dsh_graphs::web::Page;
use serde::Serialize;

const PAGE: Page = Page {
    title: "NebulaGraph",
    style: embed!["web/nebula/nebula.css"],
    entry: "nebula/main.js",
    has_api: false,
};

/// One self-contained page that draws a [`Payload`](crate::payload::Payload), or its JSON. It
/// runs in an iframe with `sandbox="allow-scripts"`. `caption` is plain text, such as the statement.
pub fn html(payload: &impl Serialize, caption: &str) -> String {
    #[derive(Serialize)]
    struct Data<'a, P> {
        payload: P,
        caption: &'a str,
    }

    PAGE.render(&Data { payload, caption })
}
