//! How the process takes memory from the system, and returns it.

/// glibc otherwise keeps the search engine's tables in the arena of every thread that has indexed an edit,
/// which more than doubles a server's memory.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "the allocator's options have no safe interface")]
pub fn return_large_blocks() {
    // SAFETY: it stores a number in the allocator's settings, and no other thread has been started yet.
    unsafe { libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20) };
}
