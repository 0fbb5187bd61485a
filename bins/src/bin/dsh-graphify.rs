//! A code graph for coding agents.

/// It also replaces the C allocator, in which tree-sitter spends much of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    dsh_graphs::cli::run(dsh_graphs::graphify::main)
}
