//! `web`.

use std::path::Path;

use dsh_graphs::web;

use super::Output;
use crate::server::Server;
use crate::settings::Settings;
use crate::web::{PAGE_PATH, site};

pub fn run(
    settings: Settings,
    root: Option<&Path>,
    port: u16,
    output: Output,
) -> anyhow::Result<()> {
    let server = Server::new(Ok(settings), root, None);
    let vault = server.vault()?.clone();
    if vault.root().exists() {
        // Any trouble shows at the first search.
        std::thread::spawn(move || vault.warm_up());
    }
    web::serve(port, PAGE_PATH, output.json, site(server.into()))
}
