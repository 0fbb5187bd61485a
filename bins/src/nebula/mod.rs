//! `dsh-nebula`: a command line and an MCP server for NebulaGraph v5.

mod arguments;
mod commands;
mod credentials;
mod failure;
mod page;
mod plugin;
mod report;
mod schema;
mod server;
mod settings;
mod skill;

use clap::Parser;

/// Runs the command that the process was started with.
pub fn main() -> anyhow::Result<()> {
    commands::run(arguments::Arguments::parse())
}
