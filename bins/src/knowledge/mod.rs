//! `dsh-knowledge`: the wiki's command line, its MCP server and its background organizer.

pub mod answers;
mod arguments;
mod commands;
mod endpoint;
mod plugin;
pub mod server;
pub mod settings;
pub mod web;
pub mod worker;

use clap::Parser;

/// Runs the command that the process was started with.
pub fn main() -> anyhow::Result<()> {
    commands::run(arguments::Arguments::parse())
}
