//! `dsh-graphify`: the code graph's command line and its MCP server.

mod allocator;
mod arguments;
mod building;
mod commands;
mod export;
mod plugin;
mod projects;
mod replies;
mod server;
mod settings;
mod tools;
mod turns;
mod upstream;
mod view;

use clap::Parser;

fn main() -> std::process::ExitCode {
    dsh_graphs::cli::run(|| {
        let arguments = arguments::Arguments::parse();
        if matches!(
            arguments.command,
            arguments::Command::Serve | arguments::Command::View { .. }
        ) {
            allocator::save_memory();
        }
        commands::run(arguments).map_err(replies::explain)
    })
}
