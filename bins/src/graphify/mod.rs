//! `dsh-graphify`: the code graph's command line and its MCP server.

mod arguments;
mod building;
mod commands;
mod export;
mod plugin;
mod projects;
mod pulls;
mod questions;
mod remedies;
mod server;
mod settings;
mod status;
mod tools;
mod upstream;
mod view;

use clap::Parser;

/// Runs the command that the process was started with.
pub fn main() -> anyhow::Result<()> {
    commands::run(arguments::Arguments::parse()).map_err(remedies::explain)
}
