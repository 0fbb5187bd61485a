//! `dsh-nebula`: a command line and an MCP server for NebulaGraph v5.

mod arguments;
mod commands;
mod credentials;
mod failure;
mod page;
mod payload;
mod plugin;
mod server;
mod settings;
mod skill;

use clap::Parser;

// With the system's allocator, up to half the time of a large query goes to page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    dsh_graphs::cli::run(|| commands::run(arguments::Arguments::parse()))
}
