//! A NebulaGraph v5 console and MCP server.

// With the system's allocator, up to half the time of a large query goes to page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    dsh_graphs::cli::run(dsh_graphs::nebula::main)
}
