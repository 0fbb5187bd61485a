//! `web`.

use std::path::Path;

use super::Output;
use crate::knowledge::server::Server;
use crate::knowledge::settings::Settings;
use crate::knowledge::web::{PAGE_PATH, respond};
use crate::web;

pub fn run(settings: Settings, root: Option<&Path>, port: u16, output: Output) -> anyhow::Result<()> {
    let server = Server::new(Ok(settings), root, None);
    let vault = server.vault()?.clone();
    if vault.root().exists() {
        // Any trouble shows at the first search.
        std::thread::spawn(move || vault.warm_up());
    }
    web::serve(port, PAGE_PATH, output.json, move |request| respond(&server, request))
}
