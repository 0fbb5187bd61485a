//! The one platform-specific call.

use std::mem::MaybeUninit;

/// Asks Linux to back a large, fresh allocation with huge pages, as NumPy does.
#[cfg(target_os = "linux")]
pub(crate) fn prefer_huge_pages<T>(memory: &mut [MaybeUninit<T>]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = memory.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let len = size_of_val(memory).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if len > 0 {
        #[expect(unsafe_code)]
        // SAFETY: the range lies within `memory`, and this advice changes neither contents nor access.
        // A kernel without huge pages refuses it, which does no harm.
        unsafe {
            libc::madvise(start.add(skipped).cast(), len, libc::MADV_HUGEPAGE);
        }
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn prefer_huge_pages<T>(_: &mut [MaybeUninit<T>]) {}
