//! One module for each subcommand that needs one.

mod console;
mod html;
mod import;
mod login;
mod output;
mod prompt;
mod query;
mod status;

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use dsh_graphs::config::Loaded;
use dsh_graphs::{cli, dsh, mcp};
use nebula_client::{Error, Response};
use serde_json::json;

use super::arguments::{Arguments, Command, Format};
use super::failure::explain;
use super::payload::Payload;
use super::plugin::PLUGIN;
use super::server::Server;
use super::settings::Settings;

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    if let Command::Dsh(command) = arguments.command {
        // Here `--host` names an MCP host.
        let mut connection = arguments.connection;
        connection.host = None;
        let has_flags = json!(connection.apply(Settings::default())) != json!(Settings::default());
        anyhow::ensure!(
            !has_flags,
            "the plugin takes its connection from the config, not from flags"
        );
        return dsh::run::<Arguments>(&PLUGIN, command, arguments.config.as_deref());
    }
    let format = arguments.format();
    let config = match arguments.command {
        Command::Serve => arguments.config.clone(),
        _ => dsh::share_settings(&PLUGIN, arguments.config.clone()),
    };
    let loaded = Settings::load(config.as_deref());
    let loaded = loaded.map(|loaded| Loaded {
        settings: arguments.connection.apply(loaded.settings),
        ..loaded
    });
    match arguments.command {
        Command::Serve => mcp::serve(Server::new(loaded.map(|loaded| loaded.settings))),
        Command::Dsh(_) => unreachable!("run above"),
        Command::Status => status::run(&loaded?, format),
        Command::Console { graph, parameters } => {
            console::run(&loaded?.settings, graph.as_deref(), parameters, format)
        }
        Command::Import(import) => import::run(&loaded?.settings, &import, format),
        Command::Query(query) => query::run(&loaded?.settings, &query, format),
        Command::Schema { graph, html } => {
            login::with_session(&loaded?.settings, None, async |session| {
                let fetching = async {
                    session
                        .schema_report(graph.as_deref())
                        .await
                        .map_err(explain)
                };
                let report = login::interruptible(fetching).await?;
                let drawn = html.map_or(Ok(()), |file| html::schema(&file, &report));
                drawn.and(output::schema(&report, format))
            })
        }
        Command::Decode { file, html } => decode(&file, html.as_deref(), format),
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

fn decode(path: &Path, html: Option<&Path>, format: Format) -> anyhow::Result<()> {
    let mut bytes = read_input(path)?;
    // A capture keeps gRPC's frame header. No protobuf message starts with a zero.
    if let Some(([0, length @ ..], message)) = bytes.split_first_chunk::<5>()
        && u32::from_be_bytes(*length) as usize == message.len()
    {
        bytes.drain(..5);
    }
    let response =
        Response::decode(bytes).with_context(|| format!("cannot decode {}", path.display()))?;
    if !response.status.is_success() {
        return Err(explain(Error::Status(response.status)));
    }
    if format == Format::Table && response.table.is_none() {
        cli::note("The statement succeeded and returned no table.");
    }
    let response = Arc::new(response);
    let drawn = html.map_or(Ok(()), |file| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let payload = cli::block_on(Payload::of_result(&response, None, html::VALUE_BYTES))?;
        html::result(file, payload, &name)
    });
    drawn.and(output::result(&response, format))
}
