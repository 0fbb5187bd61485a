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
mod turns;
mod upstream;
mod view;

use clap::Parser;

/// Runs the command that the process was started with. `before_serving` runs if that is a long-lived server.
pub fn main(before_serving: fn()) -> anyhow::Result<()> {
    let arguments = arguments::Arguments::parse();
    if matches!(arguments.command, arguments::Command::Serve | arguments::Command::View { .. }) {
        before_serving();
    }
    commands::run(arguments).map_err(remedies::explain)
}
