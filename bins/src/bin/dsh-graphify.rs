//! A code graph for coding agents.

/// It also replaces the C allocator, in which tree-sitter spends much of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// By default freed pages are kept for a second, which doubles a server's peak memory during an update.
#[expect(unsafe_code, reason = "the allocator's options have no safe interface")]
fn return_memory_at_once() {
    // SAFETY: it stores a number in a table of options, and no other thread has been started yet.
    unsafe { libmimalloc_sys::mi_option_set(libmimalloc_sys::mi_option_purge_delay, 0) }
}

fn main() -> std::process::ExitCode {
    dsh_graphs::cli::run(|| dsh_graphs::graphify::main(return_memory_at_once))
}
