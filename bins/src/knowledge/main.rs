//! `dsh-knowledge`: the wiki's command line, its MCP server and its background organizer.

mod allocator;
mod arguments;
mod commands;

mod embeddings;
mod plugin;
mod server;
mod settings;
mod web;
mod wiki;

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    allocator::return_large_blocks();
    dsh_graphs::cli::run(|| commands::run(arguments::Arguments::from_command_line()))
}
