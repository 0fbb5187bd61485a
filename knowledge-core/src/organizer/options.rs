//! How the organizer treats a model.

use std::time::Duration;

/// The options of [`Vault::organize`](crate::Vault::organize).
///
/// ```
/// use knowledge_core::OrganizeOptions;
///
/// let options = OrganizeOptions::default()
///     .with_part_chars(3000)
///     .with_instructions("Keep product names in English.");
/// assert_eq!(options.part_chars, 3000);
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct OrganizeOptions {
    /// A longer note is taken in parts of at most this many characters, one call each.
    pub part_chars: usize,
    /// The pause before each repeat of a call that may yet succeed.
    pub retry_pauses: Vec<Duration>,
    /// Added to the standing instructions.
    pub instructions: String,
}

impl Default for OrganizeOptions {
    fn default() -> Self {
        Self {
            part_chars: 6000,
            retry_pauses: vec![Duration::from_secs(1), Duration::from_secs(4)],
            instructions: String::new(),
        }
    }
}

impl OrganizeOptions {
    /// Sets [`part_chars`](Self::part_chars), to at least 200.
    #[must_use]
    pub fn with_part_chars(mut self, chars: usize) -> Self {
        self.part_chars = chars.max(200);
        self
    }

    /// Sets [`retry_pauses`](Self::retry_pauses).
    #[must_use]
    pub fn with_retry_pauses(mut self, pauses: impl Into<Vec<Duration>>) -> Self {
        self.retry_pauses = pauses.into();
        self
    }

    /// Sets [`instructions`](Self::instructions).
    #[must_use]
    pub fn with_instructions(mut self, instructions: impl Into<String>) -> Self {
        self.instructions = instructions.into();
        self
    }
}
