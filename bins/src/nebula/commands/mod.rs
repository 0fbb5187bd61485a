//! One module for each subcommand that needs one.

mod console;
mod login;
mod output;
mod query;
mod status;

use std::io::Read;
use std::path::Path;

use anyhow::Context;
use nebula_client::{Error, Response};

use super::arguments::{Arguments, Command, Format};
use super::failure::explain;
use super::report::SchemaReport;
use super::server::Server;
use super::settings::Settings;
use crate::config::Loaded;
use crate::{cli, mcp};

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let format = arguments.format();
    let loaded = Settings::load(arguments.config.as_deref());
    let loaded =
        loaded.map(|loaded| Loaded { settings: arguments.connection.apply(loaded.settings), ..loaded });
    match arguments.command {
        Command::Serve => mcp::serve(Server::new(loaded.map(|loaded| loaded.settings))),
        Command::Status => status::run(&loaded?, format),
        Command::Console { graph } => console::run(&loaded?.settings, graph.as_deref(), format),
        Command::Query(query) => query::run(&loaded?.settings, &query, format),
        Command::Schema { graph } => login::with_session(&loaded?.settings, None, async |session| {
            output::schema(&login::interruptible(SchemaReport::fetch(session, graph)).await?, format)
        }),
        Command::Decode { file } => decode(&file, format),
    }
}

fn read_input(path: &Path) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = if path == "-" {
        std::io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        std::fs::read(path)
    };
    read.with_context(|| format!("cannot read {}", path.display()))
}

fn decode(path: &Path, format: Format) -> anyhow::Result<()> {
    let mut bytes = read_input(path)?;
    // A capture keeps gRPC's frame header. No protobuf message starts with a zero.
    if let Some(([0, length @ ..], message)) = bytes.split_first_chunk::<5>()
        && u32::from_be_bytes(*length) as usize == message.len()
    {
        bytes.drain(..5);
    }
    let response = Response::decode(bytes).with_context(|| format!("cannot decode {}", path.display()))?;
    if !response.status.is_success() {
        return Err(explain(Error::Status(response.status)));
    }
    if format == Format::Table && response.table.is_none() {
        cli::note("The statement succeeded and returned no table.");
    }
    output::result(&response, format)
}
