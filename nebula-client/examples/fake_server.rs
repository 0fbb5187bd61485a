//! Serves the invented `movie` graph on loopback, to try a client without a database.
//!
//! `cargo run --features testing --example fake_server -- [PORT] [FOLDER]`
//!
//! It prints its address and takes the password `nebula`. A statement whose last word is `x` is answered with
//! `FOLDER/x.bin`, a saved `ExecuteResponse`, if there is one.
#![allow(clippy::print_stdout)]

use std::collections::HashMap;

use bytes::Bytes;
use nebula_client::testing::{FakeServer, ServerOptions, movies};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut options = ServerOptions {
        password: "nebula".into(),
        ..ServerOptions::default()
    };
    options.address.set_port(
        std::env::args()
            .nth(1)
            .map_or(Ok(9669), |port| port.parse())?,
    );
    let mut saved = HashMap::new();
    for entry in std::env::args()
        .nth(2)
        .map(std::fs::read_dir)
        .transpose()?
        .into_iter()
        .flatten()
    {
        let entry = entry?;
        if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".bin") {
            saved.insert(name.to_owned(), Bytes::from(std::fs::read(entry.path())?));
        }
    }
    let server = FakeServer::start(options, move |statement| {
        let last_word = statement
            .rsplit(' ')
            .next()
            .unwrap_or_default()
            .trim_matches('`');
        saved
            .get(last_word)
            .map_or_else(|| movies::answer(statement), |bytes| bytes.clone().into())
    });
    println!("{}", server.address());
    loop {
        std::thread::park();
    }
}
