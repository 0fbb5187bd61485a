//! How a caller watches and stops long work.

use std::time::Instant;

use crate::Error;

/// Progress, cancellation and a deadline. The default runs to the end in silence.
#[derive(Default, Clone, Copy)]
pub struct Control<'a> {
    /// Told how many files are parsed, and of how many.
    pub progress: Option<&'a (dyn Fn(usize, usize) + Sync)>,
    /// Asked now and then whether to stop.
    pub is_cancelled: Option<&'a (dyn Fn() -> bool + Sync)>,
    /// When to give up.
    pub deadline: Option<Instant>,
}

impl Control<'_> {
    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.is_cancelled.is_some_and(|is_cancelled| is_cancelled()) {
            Err(Error::Cancelled)
        } else if self
            .deadline
            .is_some_and(|deadline| Instant::now() >= deadline)
        {
            Err(Error::TimedOut)
        } else {
            Ok(())
        }
    }

    pub(crate) fn report(&self, done: usize, total: usize) {
        if let Some(progress) = self.progress {
            progress(done, total);
        }
    }
}
