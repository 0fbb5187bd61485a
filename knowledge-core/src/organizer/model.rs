//! What the organizer needs of a language model.

use serde::{Deserialize, Serialize};

/// A language model. The organizer makes one call at a time and holds no lock on pages meanwhile.
pub trait Model {
    /// What to call it in the recent results.
    fn name(&self) -> ModelName;

    /// The model's whole reply. Time limits are the implementation's to enforce.
    fn complete(&self, prompt: &Prompt) -> Result<String, ModelError>;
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
#[derive(Debug, Clone, Serialize)]
pub struct Prompt {
    /// The standing instructions, the same for every call.
    pub system: &'static str,
    /// The related pages and the note, or one part of it.
    pub user: String,
}

/// Why there is no reply, by what the organizer should do about it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    /// A time-out, a rate limit or a server error. The call is repeated, and then the job fails.
    #[error("{0}")]
    Transient(String),
    /// This request will not succeed. The job fails and the next one starts.
    #[error("{0}")]
    Rejected(String),
    /// The reply reached its limit of length. The job fails, unless the model was only repeating a page by then.
    #[error("{reason}")]
    CutOff {
        /// What it had written.
        written: String,
        /// What to tell the user.
        reason: String,
    },
    /// The model cannot be reached or none is selected. If that lasts, the jobs stay in the queue.
    #[error("{0}")]
    Unavailable(String),
}
