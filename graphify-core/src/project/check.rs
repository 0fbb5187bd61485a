//! Checks the graph on disk against the working tree.

use std::sync::Arc;

use super::stored::{Look, Stored};
use super::{Evidence, Freshness, Project, graphify, lock};
use crate::Error;
use crate::freshness::{Baseline, Digest, Scope, Snapshot, Stamp};
use crate::graph::Engine;
use crate::index::Sources;

/// All that a verdict follows from.
pub struct Grounds {
    pub graph: Digest,
    pub baseline: Option<Arc<Baseline>>,
    pub now: Arc<Snapshot>,
    /// The stamps of the records that others left, or none if one of them cannot be relied on.
    pub records: Option<Vec<Option<Stamp>>>,
}

impl Grounds {
    /// A snapshot or a baseline is made anew whenever a file of it is touched, so comparing addresses is enough.
    fn are(&self, other: &Self) -> bool {
        self.graph == other.graph
            && self.baseline.as_ref().map(Arc::as_ptr) == other.baseline.as_ref().map(Arc::as_ptr)
            && Arc::ptr_eq(&self.now, &other.now)
            && self.records.is_some()
            && self.records == other.records
    }
}

impl Project {
    /// The graph on disk and its freshness. Any failure of the check makes that unknown, never fresh.
    pub(super) fn look(&self, look: Look) -> Result<(Stored, Freshness), Error> {
        let stored = std::thread::scope(|threads| {
            if lock(&self.loaded).is_none() {
                threads.spawn(|| self.scan_ahead(look));
            }
            self.stored(look)
        })?;
        let freshness = self
            .check(&stored, look)
            .unwrap_or_else(|error| {
                Freshness::unknown(error.explain()).blocked(Some("the check failed"))
            })
            .blocked(
                (!self.location.is_standard())
                    .then_some("the graph is not at graphify-out/graph.json"),
            );
        Ok((stored, freshness))
    }

    /// While the graph loads, the baseline tells what to scan, if it is an embedded graph's.
    fn scan_ahead(&self, look: Look) -> Option<Arc<Snapshot>> {
        let baseline = self.any_baseline(look).ok()??;
        let mut scopes = [false, true]
            .map(|is_code_only| Sources { is_code_only })
            .into_iter();
        self.scan_sources(
            scopes
                .find(|scope| scope.name() == baseline.scope)?
                .is_code_only,
            look,
        )
        .ok()
    }

    /// The files that the embedded indexer reads, as they are now.
    pub(super) fn scan_sources(
        &self,
        is_code_only: bool,
        look: Look,
    ) -> Result<Arc<Snapshot>, Error> {
        let scope = Sources { is_code_only };
        self.scan(&scope.name(), || scope, look)
    }

    fn check(&self, stored: &Stored, look: Look) -> Result<Freshness, Error> {
        let (graph, baseline) = (&stored.graph, self.baseline(stored.digest, look)?);
        let (now, records) = match graph.engine() {
            Engine::Embedded => (
                self.scan_sources(graph.is_code_only, look)?,
                Some(Vec::new()),
            ),
            Engine::Graphify => (
                graphify::capture(self, Some(stored), look)?,
                graphify::record_stamps(self),
            ),
        };
        let grounds = Grounds {
            graph: stored.digest,
            baseline,
            now,
            records,
        };
        let mut last = lock(&self.verdict);
        if let Some((_, freshness)) = last.as_ref().filter(|(known, _)| known.are(&grounds)) {
            return Ok(freshness.clone());
        }
        let freshness = match graph.engine() {
            Engine::Embedded => judge(
                &grounds,
                &Sources {
                    is_code_only: graph.is_code_only,
                },
            ),
            Engine::Graphify => graphify::judge(self, graph, &grounds),
        };
        Ok(last.insert((grounds, freshness)).1.clone())
    }
}

fn judge(Grounds { baseline, now, .. }: &Grounds, scope: &Sources) -> Freshness {
    let reason = match baseline {
        Some(baseline) if baseline.scope == scope.name() => {
            let changes = baseline.files.changes_to(now);
            return Freshness::from_changes(
                changes,
                vec![Evidence::Baseline],
                Some(baseline.made_at),
            );
        }
        Some(_) => "another release of the indexer built it",
        None => "its baseline is missing or belongs to another graph",
    };
    let capture = Freshness::from_changes(now.changes_to(now), Vec::new(), None);
    Freshness::unknown(reason).blocked(capture.auto_update_block_reason)
}
