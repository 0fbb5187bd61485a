//! A table's output budget, shared by the threads that print it.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::decode::error::DecodeErrorKind;
use crate::decode::{Context, Result};

pub(crate) struct SharedBudget {
    total: usize,
    spent: AtomicUsize,
}

impl SharedBudget {
    pub fn new(total: usize) -> Self {
        Self {
            total,
            spent: AtomicUsize::new(0),
        }
    }

    pub fn allowance(&self) -> Allowance<'_> {
        Allowance {
            shared: self,
            granted: 0,
        }
    }
}

/// One thread's part of the budget. It is taken in steps, so that the threads seldom meet.
pub(crate) struct Allowance<'a> {
    shared: &'a SharedBudget,
    granted: usize,
}

impl Allowance<'_> {
    const STEP: usize = 4 << 10;

    /// Fails unless the budget covers `used` bytes, which is all that this thread has written.
    #[inline(always)]
    pub fn cover(&mut self, used: usize, cx: &Context) -> Result<()> {
        if used <= self.granted {
            return Ok(());
        }
        self.grow(used, cx)
    }

    #[cold]
    fn grow(&mut self, used: usize, cx: &Context) -> Result<()> {
        let needed = used - self.granted;
        let spent = self
            .shared
            .spent
            .fetch_add(needed + Self::STEP, Ordering::Relaxed);
        if spent + needed > self.shared.total {
            return Err(cx.error(DecodeErrorKind::OverBudget(self.shared.total)));
        }
        self.granted = used + Self::STEP;
        Ok(())
    }
}
