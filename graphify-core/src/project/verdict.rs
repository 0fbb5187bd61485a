//! Whether a graph matches its working tree, on what evidence, and whether an update may run unasked.

use serde::Serialize;

use super::stored::{Caching, Stored};
use super::{Project, graphify, lock};
use crate::Error;
use crate::freshness::{Baseline, Change, ChangeKind, Scope, Snapshot};
use crate::graph::Engine;
use crate::index::Sources;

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
pub enum Evidence {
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
        let (evidence, changes, last_indexed_time, auto_update_block_reason) = Default::default();
        Self {
            state: State::Unknown,
            reason: reason.into(),
            evidence,
            changes,
            last_indexed_time,
            auto_update_block_reason,
        }
    }

    pub(super) fn from_changes(
        changes: Vec<Change>,
        evidence: Vec<Evidence>,
        indexed: Option<jiff::Timestamp>,
    ) -> Self {
        let named: Vec<_> = changes.iter().take(NAMED).map(ToString::to_string).collect();
        let (state, reason) = match changes.len() {
            0 => (State::Fresh, "every file is as it was indexed".into()),
            1..=NAMED => (State::Stale, named.join(", ")),
            count => (State::Stale, format!("{} and {} more", named.join(", "), count - NAMED)),
        };
        let unreadable = changes.iter().find(|change| matches!(change.kind, ChangeKind::Unreadable(_)));
        let auto_update_block_reason = unreadable.map(|change| format!("{change} could not be captured"));
        Self { state, reason, evidence, changes, last_indexed_time: indexed, auto_update_block_reason }
    }

    pub(super) fn blocked(mut self, reason: Option<impl Into<String>>) -> Self {
        self.auto_update_block_reason = self.auto_update_block_reason.or(reason.map(Into::into));
        self
    }
}

fn compare(baseline: &Baseline, now: &Snapshot) -> Freshness {
    Freshness::from_changes(baseline.files.changes_to(now), vec![Evidence::Baseline], Some(baseline.made_at))
}

impl Project {
    /// The graph on disk and its freshness.
    pub(super) fn look(&self, caching: Caching) -> Result<(Stored, Freshness), Error> {
        if lock(&self.loaded).is_none() {
            // While the graph loads, the baseline tells what to scan, if it is an embedded graph's.
            let early = || {
                let baseline = self.any_baseline().ok()??;
                let scope = [false, true]
                    .map(|is_code_only| Sources { is_code_only })
                    .into_iter()
                    .find(|scope| scope.name() == baseline.scope)?;
                let now = self.scan(&baseline.scope, || scope, caching).ok()?;
                Some((baseline.artifact, compare(&baseline, &now)))
            };
            let (stored, early) = std::thread::scope(|threads| {
                let early = threads.spawn(early);
                (self.stored(caching), early.join().ok().flatten())
            });
            let stored = stored?;
            if let Some((_, freshness)) =
                early.filter(|(graph, _)| *graph == stored.digest && self.location.is_standard())
            {
                return Ok((stored, freshness));
            }
        }
        let stored = self.stored(caching)?;
        let freshness = self.check(&stored, caching);
        Ok((stored, freshness))
    }

    /// Looks at the tree. Any failure makes the state unknown, never fresh.
    fn check(&self, stored: &Stored, caching: Caching) -> Freshness {
        let checked = match stored.graph.engine() {
            Engine::Embedded => self.check_embedded(stored, caching),
            Engine::Graphify => graphify::check(self, stored, caching),
        };
        let freshness = checked
            .unwrap_or_else(|error| Freshness::unknown(error.explain()).blocked(Some("the check failed")));
        freshness
            .blocked((!self.location.is_standard()).then_some("the graph is not at graphify-out/graph.json"))
    }

    fn check_embedded(&self, stored: &Stored, caching: Caching) -> Result<Freshness, Error> {
        let scope = Sources { is_code_only: stored.graph.is_code_only };
        let name = scope.name();
        let (baseline, now) = (self.baseline(stored.digest)?, self.scan(&name, || scope, caching)?);
        let reason = match baseline {
            Some(baseline) if baseline.scope == name => return Ok(compare(&baseline, &now)),
            Some(_) => "another release of the indexer built it",
            None => "its baseline is missing or belongs to another graph",
        };
        let capture = Freshness::from_changes(now.changes_to(&now), Vec::new(), None);
        Ok(Freshness::unknown(reason).blocked(capture.auto_update_block_reason))
    }
}
