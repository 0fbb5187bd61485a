//! One question to the model, repeated while that may help.

use std::cell::Cell;
use std::time::Duration;

use super::options::OrganizeOptions;
use super::reply;
use crate::error::Error;
use crate::model::{Cancellation, Model, ModelError, Prompt};

/// A longer pause is not slept through: the queue waits instead, and says until when.
pub(super) const LONGEST_PAUSE: Duration = Duration::from_secs(20);

/// Why a job did not land.
pub(super) enum JobError {
    /// The trouble is this job's own.
    Failed(String),
    /// The model gave no answer, which may be the note's doing or the server's.
    Unanswered(String),
    /// Any job would fail alike.
    Wait {
        reason: String,
        retry_after: Option<Duration>,
    },
    /// The prompt must be shorter.
    TooLong {
        reason: String,
        context_tokens: Option<usize>,
    },
    Cancelled,
    Vault(Error),
}

impl From<Error> for JobError {
    fn from(error: Error) -> Self {
        Self::Vault(error)
    }
}

impl From<ModelError> for JobError {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::Transient(reason) | ModelError::TimedOut(reason) => {
                Self::Unanswered(reason)
            }
            ModelError::Throttled {
                reason,
                retry_after,
            } => Self::Wait {
                reason,
                retry_after,
            },
            ModelError::Unavailable(reason) => Self::Wait {
                reason,
                retry_after: None,
            },
            ModelError::Rejected(reason) | ModelError::CutOff { reason, .. } => {
                Self::Failed(reason)
            }
            ModelError::ContextExceeded {
                reason,
                context_tokens,
            } => Self::TooLong {
                reason,
                context_tokens,
            },
            ModelError::Cancelled => Self::Cancelled,
        }
    }
}

/// The model, as one job calls it.
pub(super) struct Caller<'a> {
    pub model: &'a dyn Model,
    pub options: &'a OrganizeOptions,
    pub cancellation: Cancellation,
    /// The size of the model's context, as far as it is known.
    pub context_tokens: &'a Cell<Option<usize>>,
}

impl Caller<'_> {
    pub fn ask(&self, mut prompt: Prompt) -> Result<String, JobError> {
        prompt.cancellation = self.cancellation.clone();
        let mut pauses = self.options.retry_pauses.iter().copied();
        loop {
            if self.cancellation.is_cancelled() {
                return Err(JobError::Cancelled);
            }
            let error = match self.model.complete(&prompt) {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            let pause = match &error {
                ModelError::CutOff { written, .. } => {
                    return reply::before_repeating(written).ok_or_else(|| error.into());
                }
                ModelError::Throttled {
                    retry_after: Some(asked),
                    ..
                } if *asked > LONGEST_PAUSE => None,
                ModelError::Throttled { retry_after, .. } => pauses
                    .next()
                    .map(|pause| pause.max(retry_after.unwrap_or_default())),
                ModelError::Transient(_) => pauses.next(),
                _ => None,
            };
            self.cancellation.sleep(pause.ok_or(error)?)?;
        }
    }
}
