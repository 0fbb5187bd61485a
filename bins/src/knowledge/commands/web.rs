//! `web`.

use std::path::Path;

use dsh_graphs::web;

use super::Output;
use crate::settings::Settings;
use crate::web::{PAGE_PATH, site};
use crate::wiki::Wiki;

pub fn run(
    settings: Settings,
    root: Option<&Path>,
    port: u16,
    output: Output,
) -> anyhow::Result<()> {
    let wiki = Wiki::start(Ok(settings), root, None);
    let vault = wiki.vault()?.clone();
    if vault.root().exists() {
        // Any trouble shows at the first search.
        std::thread::spawn(move || vault.warm_up());
    }
    web::serve(port, PAGE_PATH, output.json, site(wiki.into()))
}
