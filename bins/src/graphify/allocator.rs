//! How the process takes memory from the system, and returns it.

/// On Linux it also replaces the C allocator, in which tree-sitter spends much of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// By default freed pages are kept for a second, which doubles a server's peak memory during an update.
#[expect(unsafe_code, reason = "the allocator's options have no safe interface")]
fn return_memory_at_once() {
    // SAFETY: it stores a number in a table of options, and no other thread has been started yet.
    unsafe { libmimalloc_sys::mi_option_set(libmimalloc_sys::mi_option_purge_delay, 0) }
}

/// With huge pages each thread that has ever worked holds megabytes, and an update is no faster.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "std has no interface for this")]
fn use_small_pages() {
    let (on, unused): (libc::c_ulong, libc::c_ulong) = (1, 0);
    // SAFETY: it sets a flag of this process, and takes no pointer. A refusal only costs memory.
    unsafe { libc::prctl(libc::PR_SET_THP_DISABLE, on, unused, unused, unused) };
}

pub fn save_memory() {
    return_memory_at_once();
    #[cfg(target_os = "linux")]
    use_small_pages();
}
