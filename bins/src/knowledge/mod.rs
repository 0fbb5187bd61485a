//! `dsh-knowledge`: the wiki's command line, its MCP server and its background organizer.

mod answers;
mod arguments;
mod commands;
mod endpoint;
mod failure;
mod plugin;
mod server;
mod settings;
mod web;
mod worker;

use clap::Parser;

/// Runs the command that the process was started with.
pub fn main() -> anyhow::Result<()> {
    commands::run(arguments::Arguments::parse())
}
