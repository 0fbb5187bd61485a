//! Keeps codebase-memory-mcp working behind an MCP host.

fn main() -> std::process::ExitCode {
    dsh_graphs::cbm::main()
}
