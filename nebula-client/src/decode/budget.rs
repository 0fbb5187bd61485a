use super::error::DecodeErrorKind;
use super::{Context, Result};

/// Counts the bytes that one read may still produce.
///
/// A few bytes can legally stand for a huge result: const vectors, overlapping lists, shared strings
/// and path links that loop. Every allocation is charged before it is made, which bounds time too.
pub(crate) struct Budget {
    total: usize,
    left: usize,
}

impl Budget {
    /// 256 MiB, plus 128 bytes for each byte received.
    pub fn default_for(message_len: usize) -> usize {
        message_len.saturating_mul(128).saturating_add(256 << 20)
    }

    pub fn new(total: usize) -> Self {
        // No allocation can be larger, and asking for one would panic.
        Self { total, left: total.min(isize::MAX as usize) }
    }

    #[inline]
    pub fn charge(&mut self, bytes: usize, cx: &Context) -> Result<()> {
        match self.left.checked_sub(bytes) {
            Some(left) => {
                self.left = left;
                Ok(())
            }
            None => Err(cx.error(DecodeErrorKind::OverBudget(self.total))),
        }
    }

    /// An empty vector with room for `count` items, once they are paid for.
    #[inline]
    pub fn vec<T>(&mut self, count: usize, cx: &Context) -> Result<Vec<T>> {
        self.charge(count.saturating_mul(size_of::<T>()), cx)?;
        Ok(Vec::with_capacity(count))
    }
}
