//! A NebulaGraph v5 console and MCP server.

fn main() -> std::process::ExitCode {
    dsh_graphs::cli::run(dsh_graphs::nebula::main)
}
