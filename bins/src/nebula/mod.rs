//! `dsh-nebula`: a command line and an MCP server for NebulaGraph v5.

mod arguments;
mod commands;
pub mod credentials;
mod failure;
pub mod page;
mod plugin;
pub mod report;
pub mod server;
pub mod settings;
pub mod skill;

use clap::Parser;

/// Runs the command that the process was started with.
pub fn main() -> anyhow::Result<()> {
    commands::run(arguments::Arguments::parse())
}
