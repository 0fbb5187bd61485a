//! How a caller watches and stops long work.

use std::time::Instant;

use crate::Error;

/// Progress, cancellation and a deadline. The default runs to the end in silence.
///
/// ```
/// use std::time::{Duration, Instant};
///
/// let show = |done, total| eprintln!("{done} of {total} files");
/// let control = graphify_core::Control::default()
///     .with_progress(&show)
///     .with_deadline(Instant::now() + Duration::from_secs(60));
/// ```
#[derive(Default, Clone, Copy)]
#[non_exhaustive]
pub struct Control<'a> {
    /// Told how many files are parsed, and of how many.
    pub progress: Option<&'a (dyn Fn(usize, usize) + Sync)>,
    /// Asked now and then whether to stop.
    pub is_cancelled: Option<&'a (dyn Fn() -> bool + Sync)>,
    /// When to give up.
    pub deadline: Option<Instant>,
}

impl<'a> Control<'a> {
    /// Sets [`Self::progress`].
    #[must_use]
    pub fn with_progress(mut self, progress: &'a (dyn Fn(usize, usize) + Sync)) -> Self {
        self.progress = Some(progress);
        self
    }

    /// Sets [`Self::is_cancelled`].
    #[must_use]
    pub fn with_cancellation(mut self, is_cancelled: &'a (dyn Fn() -> bool + Sync)) -> Self {
        self.is_cancelled = Some(is_cancelled);
        self
    }

    /// Sets [`Self::deadline`].
    #[must_use]
    pub fn with_deadline(mut self, deadline: impl Into<Option<Instant>>) -> Self {
        self.deadline = deadline.into();
        self
    }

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

    #[cfg(feature = "indexer")]
    pub(crate) fn report(&self, done: usize, total: usize) {
        if let Some(progress) = self.progress {
            progress(done, total);
        }
    }
}
