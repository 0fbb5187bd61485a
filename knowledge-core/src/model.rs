//! What the organizer needs of a language model, and what each kind of failure means for the queue.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

/// A language model. The organizer makes one call at a time and holds no lock on pages meanwhile.
///
/// ```
/// use knowledge_core::{Model, ModelError, ModelName, Prompt};
///
/// struct Fixed;
///
/// impl Model for Fixed {
///     fn name(&self) -> ModelName {
///         ModelName { provider: "example".into(), model: "fixed".into() }
///     }
///
///     fn complete(&self, _prompt: &Prompt) -> Result<String, ModelError> {
///         Ok(r#"{"pages": [{"title": "Lanternfish", "keyPoints": ["Runs overnight"]}]}"#.into())
///     }
/// }
/// ```
pub trait Model {
    /// What to call it in the recent results.
    fn name(&self) -> ModelName;

    /// The model's whole reply. Time limits are the implementation's to enforce, and
    /// [`Cancellation::run`] makes a blocking call one that can be cancelled.
    fn complete(&self, prompt: &Prompt) -> Result<String, ModelError>;

    /// How many tokens the prompt and the reply may have together, if that is known and small.
    fn context_tokens(&self) -> Option<usize> {
        None
    }
}

/// Which model.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelName {
    /// Who serves it.
    pub provider: String,
    /// Its name there.
    pub model: String,
}

/// One request. Its size does not grow with the vault.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Prompt {
    /// The standing instructions.
    pub system: String,
    /// The related pages and the note, or one part of it.
    pub user: String,
    /// The JSON schema of the reply, for a server that can hold a model to one. It is text, since a model
    /// writes the fields in the order in which they stand.
    pub schema: Option<String>,
    /// The room that a small context has left for the reply.
    pub reply_tokens: Option<usize>,
    /// Tells whether the reply is still wanted.
    #[serde(skip)]
    pub cancellation: Cancellation,
}

impl Prompt {
    /// A prompt with no schema, which is never cancelled.
    pub fn new(system: impl Into<String>, user: impl Into<String>) -> Self {
        Self {
            system: system.into(),
            user: user.into(),
            ..Self::default()
        }
    }
}

/// Whether a job has been cancelled, by any process.
#[derive(Debug, Clone, Default)]
pub struct Cancellation {
    /// Cancelling takes this file out of the queue.
    pub(crate) job_file: Option<PathBuf>,
}

impl Cancellation {
    const POLL: Duration = Duration::from_millis(100);

    /// Whether the job has left the queue.
    pub fn is_cancelled(&self) -> bool {
        self.job_file
            .as_ref()
            .is_some_and(|file| matches!(file.try_exists(), Ok(false)))
    }

    /// Makes a blocking call on a thread of its own, and stops waiting for it once the job is cancelled.
    pub fn run<T: Send + 'static>(
        &self,
        call: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ModelError> {
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || sender.send(call()).is_ok());
        loop {
            match receiver.recv_timeout(Self::POLL) {
                Ok(value) => return Ok(value),
                Err(RecvTimeoutError::Timeout) if self.is_cancelled() => {
                    return Err(ModelError::Cancelled);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(ModelError::Rejected(
                        "the call to the model panicked".into(),
                    ));
                }
            }
        }
    }

    pub(crate) fn sleep(&self, pause: Duration) -> Result<(), ModelError> {
        let start = Instant::now();
        while let Some(left) = pause.checked_sub(start.elapsed()) {
            if self.is_cancelled() {
                return Err(ModelError::Cancelled);
            }
            std::thread::sleep(left.min(Self::POLL));
        }
        Ok(())
    }
}

/// Why there is no reply, by what the organizer should do about it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// A server error or a broken connection. The call is repeated. If it keeps failing, the next job shows
    /// whether the trouble is this note's, which then fails, or every note's, and then the queue waits.
    #[error("{0}")]
    Transient(String),
    /// Like [`ModelError::Transient`], but the call is not repeated.
    #[error("{0}")]
    TimedOut(String),
    /// A rate limit, or a server that is overloaded or still loading. The call is repeated, and then the queue waits.
    #[error("{reason}")]
    Throttled {
        /// What to tell the user.
        reason: String,
        /// How long the server asks to be left alone.
        retry_after: Option<Duration>,
    },
    /// Every job would fail alike: no model, a bad key, no credit, no connection. The queue waits.
    #[error("{0}")]
    Unavailable(String),
    /// This request will not succeed. The job fails and the next one starts.
    #[error("{0}")]
    Rejected(String),
    /// The prompt is too long for the model. The organizer makes a shorter one.
    #[error("{reason}")]
    ContextExceeded {
        /// What to tell the user.
        reason: String,
        /// The size of the context, if the server gave it.
        context_tokens: Option<usize>,
    },
    /// The reply reached its limit of length. The job fails, unless the model was only repeating a page by then.
    #[error("{reason}")]
    CutOff {
        /// What it had written.
        written: String,
        /// What to tell the user.
        reason: String,
    },
    /// The job was cancelled during the call.
    #[error("the job was cancelled")]
    Cancelled,
}

/// Phrases in servers' refusals. A status alone says too little: a bad key can be a 400, and an empty account a 429.
const CONTEXT_PHRASES: [&str; 7] = [
    "context length",
    "context size",
    "context window",
    "context_length",
    "prompt is too long",
    "too many tokens",
    "input length",
];
const ACCOUNT_PHRASES: [&str; 17] = [
    "api key",
    "api_key",
    "apikey",
    "api-key",
    "authenticat",
    "unauthorized",
    "sign in",
    "quota",
    "balance",
    "billing",
    "credit",
    "arrear",
    "suspended",
    "location is not supported",
    "余额",
    "欠费",
    "令牌",
];
const UNKNOWN_MODEL_PHRASES: [&str; 13] = [
    "not exist",
    "not found",
    "not_found",
    "unknown",
    "invalid model",
    "not a valid model",
    "no such",
    "model names",
    "deprecated",
    "retired",
    "decommissioned",
    "no longer",
    "不存在",
];
const RATE_PHRASES: [&str; 5] = [
    "rate limit",
    "rate_limit",
    "rate-limit",
    "per minute",
    "overloaded",
];
const CONTENT_PHRASES: [&str; 4] = ["moderation", "flagged", "content policy", "content_filter"];

impl ModelError {
    /// What a server's refusal means, from its HTTP status and its words. A status of 0 is an unknown one.
    ///
    /// ```
    /// use knowledge_core::ModelError;
    ///
    /// let error = ModelError::of_refusal(400, "Model Not Exist".into(), None);
    /// assert!(matches!(error, ModelError::Unavailable(_)));
    /// ```
    pub fn of_refusal(status: u16, reason: String, retry_after: Option<Duration>) -> Self {
        // Our own lead speaks of "the model's server", which says nothing of the model's name.
        let said = reason.to_lowercase().replace("model's", "");
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| said.contains(phrase));
        let is_unknown_model = says(&["model", "模型"]) && says(&UNKNOWN_MODEL_PHRASES);
        if says(&CONTENT_PHRASES) {
            return Self::Rejected(reason);
        }
        if retry_after.is_some() || says(&RATE_PHRASES) {
            return Self::Throttled {
                reason,
                retry_after,
            };
        }
        if status == 413 || status != 429 && says(&CONTEXT_PHRASES) {
            let context_tokens = stated_context(&said);
            return Self::ContextExceeded {
                reason,
                context_tokens,
            };
        }
        if says(&ACCOUNT_PHRASES) || is_unknown_model {
            return Self::Unavailable(reason);
        }
        match status {
            429 | 503 | 529 => Self::Throttled {
                reason,
                retry_after,
            },
            300..400 | 401..=407 | 410 | 451 | 511 => Self::Unavailable(reason),
            400 | 409..500 => Self::Rejected(reason),
            _ => Self::Transient(reason),
        }
    }

    /// [`ModelError::CutOff`] at this limit.
    pub fn cut_off(written: String, max_tokens: usize) -> Self {
        let reason =
            format!("the model's reply was cut off at {max_tokens} tokens; raise maxTokens");
        Self::CutOff { written, reason }
    }

    /// [`ModelError::TimedOut`] after this long.
    pub fn timed_out(limit: Duration) -> Self {
        Self::TimedOut(format!(
            "the model did not answer within {limit:?}; raise timeoutMs"
        ))
    }
}

/// The number in "maximum context length is 4096 tokens" or "context size (4096 tokens)".
fn stated_context(said: &str) -> Option<usize> {
    let (_, after) = said.split_once("context")?;
    let mut numbers = after
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(|digits| digits.parse().ok());
    numbers.find(|&number| number >= 256)
}

#[cfg(test)]
mod tests {
    use super::ModelError;

    #[test]
    fn a_refusal_is_read_by_its_words_before_its_status() {
        for (status, said, kind) in [
            (
                400,
                "API key not valid. Please pass a valid API key.",
                "Unavailable",
            ),
            (400, "Model Not Exist", "Unavailable"),
            (429, "You exceeded your current quota", "Unavailable"),
            (403, "Forbidden", "Unavailable"),
            (407, "", "Unavailable"),
            (302, "", "Unavailable"),
            (429, "Slow down", "Throttled"),
            (503, "Loading model", "Throttled"),
            (403, "Your input was flagged by moderation", "Rejected"),
            (
                400,
                "the model's server answered 400: unknown character",
                "Rejected",
            ),
            (
                400,
                "This model's maximum context length is 8192 tokens",
                "ContextExceeded",
            ),
            (200, "upstream error", "Transient"),
            (502, "Bad Gateway", "Transient"),
        ] {
            let error = format!("{:?}", ModelError::of_refusal(status, said.into(), None));
            assert!(error.starts_with(kind), "{error}");
        }
        let said = "request (5000 tokens) exceeds the available context size (2048 tokens)";
        assert_eq!(super::stated_context(said), Some(2048));
    }
}
