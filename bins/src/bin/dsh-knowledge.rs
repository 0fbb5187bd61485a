//! A Markdown wiki for coding agents.

fn main() -> std::process::ExitCode {
    dsh_graphs::cli::run(dsh_graphs::knowledge::main)
}
