//! Graphify as the engine: running it, and judging the graphs that it built.

mod evidence;
mod hashes;
mod run;
mod runtime;
mod scope;

use std::sync::{Arc, Mutex};

use evidence::Record;
use hashes::Hashes;
pub use runtime::{Graphify, Launch};
use scope::GraphifyScope;

use super::backend::{Backend, Job};
use super::options::Outcome;
use super::verdict::{Evidence, Freshness};
use super::workspace::{Epoch, JsonGraph, Workspace, lock};
use crate::Error;
use crate::freshness::{Baseline, ChangeKind, Content, Digest, Snapshot, SnapshotId, Stamp};
use crate::graph::Graph;

/// The engine of every `graph.json` that is not as the embedded indexer wrote it.
pub struct GraphifyBackend {
    workspace: Arc<Workspace>,
    pub runtime: Graphify,
    hashes: Hashes,
    verdict: Mutex<Option<(VerdictKey, Freshness)>>,
}

/// All that a verdict follows from.
#[derive(PartialEq)]
struct VerdictKey {
    graph: Digest,
    baseline: Option<SnapshotId>,
    now: SnapshotId,
    /// The stamps of the records that others left.
    records: Vec<Option<Stamp>>,
}

impl GraphifyBackend {
    pub fn new(workspace: Arc<Workspace>) -> Self {
        Self {
            workspace,
            runtime: Graphify::default(),
            hashes: Hashes::default(),
            verdict: Mutex::default(),
        }
    }

    pub fn can_run(&self) -> bool {
        self.runtime.cli().is_some()
    }

    pub fn build(&self, job: &Job<'_>) -> Result<Outcome, Error> {
        run::build(self, job)
    }

    fn freshness(&self, stored: &JsonGraph, epoch: Epoch) -> Result<Freshness, Error> {
        let baseline = self.workspace.baseline(stored.digest, epoch)?;
        let now = capture(self, Some(stored), epoch)?;
        let key = evidence::record_stamps(self).map(|records| VerdictKey {
            graph: stored.digest,
            baseline: baseline.as_ref().map(|baseline| baseline.files.id()),
            now: now.id(),
            records,
        });
        let mut last = lock(&self.verdict);
        if let Some((known, freshness)) = &*last
            && Some(known) == key.as_ref()
        {
            return Ok(freshness.clone());
        }
        let freshness = judge(self, &stored.graph, baseline.as_deref(), &now);
        *last = key.map(|key| (key, freshness.clone()));
        Ok(freshness)
    }
}

impl Backend for GraphifyBackend {
    fn graph(&self, epoch: Epoch) -> Result<Arc<Graph>, Error> {
        Ok(self.workspace.json_graph(epoch)?.graph)
    }

    fn check(&self, epoch: Epoch) -> Result<(Arc<Graph>, Result<Freshness, Error>), Error> {
        let stored = self.workspace.json_graph(epoch)?;
        let freshness = self.freshness(&stored, epoch);
        Ok((stored.graph, freshness))
    }

    fn update(&self, found: &Freshness, job: &Job<'_>) -> Result<Outcome, Error> {
        run::update(self, &self.workspace.json_graph(job.epoch)?, found, job)
    }
}

/// The files that Graphify reads. It follows links, so one that leaves the project cannot be captured.
fn capture(
    backend: &GraphifyBackend,
    stored: Option<&JsonGraph>,
    epoch: Epoch,
) -> Result<Arc<Snapshot>, Error> {
    let key = format!("graphify {:?}", stored.map(|stored| stored.digest));
    let scope = || {
        GraphifyScope::new(
            &backend.workspace.location,
            stored.map(|stored| &*stored.graph),
        )
    };
    let root = &backend.workspace.location.root;
    let now = backend.workspace.scan(&key, scope, epoch)?;
    let leaves_root = |(path, content): (&str, &Content)| {
        matches!(content, Content::Link(_))
            && dunce::canonicalize(root.join(path)).is_ok_and(|target| !target.starts_with(root))
    };
    if !now.iter().any(leaves_root) {
        return Ok(now);
    }
    let captured = |file: (&str, &Content)| match leaves_root(file) {
        true => (
            file.0.into(),
            Content::Unreadable("a link that leaves the project".into()),
        ),
        false => (file.0.into(), file.1.clone()),
    };
    Ok(Arc::new(now.iter().map(captured).collect()))
}

fn judge(
    backend: &GraphifyBackend,
    graph: &Graph,
    baseline: Option<&Baseline>,
    now: &Snapshot,
) -> Freshness {
    let freshness = match baseline {
        Some(baseline) => {
            let mut changes = baseline.files.changes_to(now);
            // A file that Graphify failed on will fail again, until it is edited.
            for change in changes
                .iter_mut()
                .filter(|change| change.kind == ChangeKind::Modified)
            {
                if let Some(Content::Unreadable(cause)) = baseline.files.get(&change.path)
                    && !evidence::is_newer(
                        &backend.workspace.location.root.join(&change.path),
                        baseline.made_at.into(),
                    )
                {
                    change.kind = ChangeKind::Unreadable(cause.clone());
                }
            }
            Freshness::from_changes(changes, vec![Evidence::Baseline], Some(baseline.made_at))
        }
        None => backend
            .hashes
            .cached_in(&backend.workspace.store, || by_others(backend, graph, now)),
    };
    let other = freshness
        .changes
        .iter()
        .find(|change| !scope::is_code(&change.path));
    let reason = match other {
        _ if !has_full_baseline(&freshness) => Some("no full build has left a baseline".into()),
        Some(change) => Some(format!("{change} is not code, so it takes a full build")),
        None => None,
    };
    freshness.blocked(reason)
}

/// A manifest alone may come from a build that read no documents.
fn has_full_baseline(freshness: &Freshness) -> bool {
    freshness
        .evidence
        .iter()
        .any(|&evidence| evidence != Evidence::Manifest)
}

/// Every usable record must agree, since the plugin's alone can be wrong.
fn by_others(backend: &GraphifyBackend, graph: &Graph, now: &Snapshot) -> Freshness {
    let scope = GraphifyScope::new(&backend.workspace.location, Some(graph));
    let manifest = Record::manifest(backend, graph);
    if manifest.is_none() && backend.workspace.store.file(evidence::MANIFEST).exists() {
        return Freshness::unknown("manifest.json is damaged, or was not written with this graph");
    }
    let records = [
        (Evidence::PluginIndex, Record::plugin_index(backend, &scope)),
        (Evidence::Manifest, manifest),
    ];
    let (evidence, records): (Vec<_>, Vec<_>) = records
        .into_iter()
        .filter_map(|(evidence, record)| Some((evidence, record?)))
        .unzip();
    let Some(written) = records.iter().map(|record| record.written).max() else {
        return Freshness::unknown("nothing records which files it was built from");
    };
    let mut changes: Vec<_> = records
        .iter()
        .flat_map(|record| record.changes_to(backend, &scope, now))
        .collect();
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    changes.dedup_by(|a, b| a.path == b.path);
    Freshness::from_changes(changes, evidence, written.try_into().ok())
}
