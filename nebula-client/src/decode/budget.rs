//! The limit on what one read of a table may produce.

use super::error::DecodeErrorKind;
use super::{Context, Result};
use crate::value::Text;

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
        Self {
            total,
            left: total.min(isize::MAX as usize),
        }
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

    pub fn left(&self) -> usize {
        self.left
    }

    /// Runs `work`, which frees all that it allocates but for the bytes that `kept` counts. It still pays a
    /// sixteenth of the rest, so that time stays bounded.
    #[cfg(feature = "arrow")]
    pub fn with_scratch<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
        kept: impl Fn(&T) -> usize,
    ) -> Result<T> {
        let before = self.left;
        let output = work(self)?;
        self.left = before.saturating_sub(kept(&output).max((before - self.left) / 16));
        Ok(output)
    }

    /// Pays for one item of a vector that grows: while it doubles, its old and new buffers both exist.
    #[inline]
    pub fn charge_push<T>(&mut self, cx: &Context) -> Result<()> {
        self.charge(3 * size_of::<T>(), cx)
    }

    /// An owned copy of `text`, once it is paid for.
    #[inline(always)]
    pub fn text(&mut self, text: &str, cx: &Context) -> Result<Text> {
        // Its smallest allocation is this much larger than the shortest text that needs one.
        const SLACK: usize = 8;
        self.charge(text.len() + SLACK, cx)?;
        Ok(Text::new(text))
    }

    /// An empty vector with room for `count` items, once they are paid for.
    #[inline]
    pub fn vec<T>(&mut self, count: usize, cx: &Context) -> Result<Vec<T>> {
        self.charge(count.saturating_mul(size_of::<T>()), cx)?;
        Ok(Vec::with_capacity(count))
    }
}
