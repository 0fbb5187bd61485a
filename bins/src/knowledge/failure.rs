//! What a failed call to a model means for its job, whoever serves the model.

use std::time::Duration;

use knowledge_core::ModelError;

pub fn cut_off(written: String, max_tokens: u32) -> ModelError {
    let reason = format!("the model's reply was cut off at {max_tokens} tokens; raise maxTokens");
    ModelError::CutOff { written, reason }
}

pub fn timed_out(timeout_ms: u64) -> ModelError {
    let limit = Duration::from_millis(timeout_ms);
    ModelError::Transient(format!(
        "the model did not answer within {limit:?}; raise timeoutMs"
    ))
}

pub fn of_status(status: u16, message: String) -> ModelError {
    match status {
        // A wrong key, no credit, an unknown model or one that is still loading would fail every job alike.
        401 | 402 | 404 | 503 => ModelError::Unavailable(message),
        408 | 429 => ModelError::Transient(message),
        200..500 => ModelError::Rejected(message),
        _ => ModelError::Transient(message),
    }
}
