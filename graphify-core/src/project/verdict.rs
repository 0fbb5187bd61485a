//! Whether a graph matches its working tree, on what evidence, and whether an update may run unasked.

use serde::Serialize;

use crate::freshness::{Change, ChangeKind};

/// Changed files that a notice names.
const NAMED: usize = 5;

/// Whether a graph describes the files as they are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Every file has the bytes that were indexed.
    Fresh,
    /// Some file has not, or cannot be read.
    Stale,
    /// Nothing records what was indexed.
    Unknown,
}

/// A record of what was indexed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Evidence {
    /// The embedded indexer's store, which has the hash of each file that it read.
    #[serde(rename = ".dsh-cache")]
    Store,
    /// Our own blake3 baseline.
    #[serde(rename = ".dsh-baseline.json")]
    Baseline,
    /// Version 3 of the TypeScript plugin's index.
    #[serde(rename = ".dsh-graphify-index.json")]
    PluginIndex,
    /// Graphify's manifest.
    #[serde(rename = "manifest.json")]
    Manifest,
}

impl std::fmt::Display for Evidence {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// The result of a check.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Freshness {
    /// The verdict.
    pub state: State,
    /// Why, in a sentence that names changed files.
    pub reason: String,
    /// What the tree was compared with.
    pub evidence: Vec<Evidence>,
    /// What differs.
    #[serde(skip)]
    pub changes: Vec<Change>,
    /// When the graph was last known to match.
    pub last_indexed_time: Option<jiff::Timestamp>,
    /// Why an update may not run unasked, if it may not.
    pub auto_update_block_reason: Option<String>,
}

impl Freshness {
    pub(super) fn unknown(reason: impl Into<String>) -> Self {
        Self {
            state: State::Unknown,
            reason: reason.into(),
            evidence: Vec::new(),
            changes: Vec::new(),
            last_indexed_time: None,
            auto_update_block_reason: None,
        }
    }

    /// Whether an update is needed and may run unasked.
    pub(super) fn is_due(&self) -> bool {
        self.state != State::Fresh && self.auto_update_block_reason.is_none()
    }

    pub(super) fn from_changes(
        changes: Vec<Change>,
        evidence: Vec<Evidence>,
        indexed: Option<jiff::Timestamp>,
    ) -> Self {
        let named: Vec<_> = changes
            .iter()
            .take(NAMED)
            .map(ToString::to_string)
            .collect();
        let (state, reason) = match changes.len() {
            0 => (State::Fresh, "every file is as it was indexed".into()),
            1..=NAMED => (State::Stale, named.join(", ")),
            count => (
                State::Stale,
                format!("{} and {} more", named.join(", "), count - NAMED),
            ),
        };
        let unreadable = changes
            .iter()
            .find(|change| matches!(change.kind, ChangeKind::Unreadable(_)));
        let auto_update_block_reason =
            unreadable.map(|change| format!("{change} could not be captured"));
        Self {
            state,
            reason,
            evidence,
            changes,
            last_indexed_time: indexed,
            auto_update_block_reason,
        }
    }

    pub(super) fn blocked(mut self, reason: Option<impl Into<String>>) -> Self {
        self.auto_update_block_reason = self.auto_update_block_reason.or(reason.map(Into::into));
        self
    }
}
