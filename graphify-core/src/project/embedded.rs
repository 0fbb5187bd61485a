//! Builds and updates a graph with the embedded indexer.

use std::io::Write;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::stored::{Caching, Stamped, Stored};
use super::{Outcome, Project, facts_cache, lock, store};
use crate::atomic::{self, Durability};
use crate::freshness::{Baseline, Scope, Snapshot};
use crate::graph::{Engine, Graph};
use crate::index::{self, Sources};
use crate::{Control, Error};

pub(super) const REPORT: &str = "GRAPH_REPORT.md";
/// A graph smaller than this may halve for any reason.
const GUARDED_NODES: usize = 20;

/// What to do about the graph that is there.
#[derive(Clone, Copy)]
pub(super) struct Plan<'a> {
    /// The graph to update. Without one, everything is parsed and grouped anew.
    pub previous: Option<&'a Graph>,
    pub is_code_only: bool,
    pub is_forced: bool,
    pub replaces_foreign: bool,
}

impl Project {
    /// The caller holds the lock.
    pub(super) fn index(&self, plan: Plan<'_>, control: &Control<'_>) -> Result<Outcome, Error> {
        let scope = || Sources { is_code_only: plan.is_code_only };
        // A baseline from a newer release is an error, and so is never overwritten.
        Baseline::read(&self.store.baseline())?;
        let cached = plan.previous.map(|_| facts_cache::read(&self.store)).unwrap_or_default();
        let snapshot = self.scan(&scope().name(), scope, Caching::ReadOnly)?;
        let (files, parsed) = index::read_files(&self.location.root, &snapshot, cached.files, control)?;
        control.check()?;
        let graph = index::link_files(&files, plan.is_code_only, plan.previous)?;
        if let Some(previous) = plan.previous.filter(|_| !plan.is_forced) {
            guard_collapse(previous, &graph)?;
        }
        control.check()?;
        let backup = self.make_room(plan.replaces_foreign)?;

        // Each file's hash is that of the bytes that were parsed, whatever has happened to it since.
        let indexed: Snapshot =
            files.iter().map(|file| (file.path.to_string(), file.content.clone())).collect();
        let count = files.len();
        let (digest, report) = rayon::join(
            || atomic::write(&self.location.graph, Durability::Synced, |file| graph.write(file)),
            || {
                facts_cache::write(&self.store, files, &cached.base);
                atomic::write(&self.store.file(REPORT), Durability::Synced, |file| {
                    file.write_all(graph.report().as_bytes())
                })
            },
        );
        let stored = Stored { graph: Arc::new(graph), digest: digest? };
        let baseline = Baseline::new(stored.digest, &scope(), &indexed);
        let (written, ()) =
            rayon::join(|| baseline.write(&self.store.baseline()), || self.cache_graph(&stored));
        written.and(report)?;
        *lock(&self.loaded) = Some(Stamped::unverified(stored.clone()));
        Ok(Outcome {
            graph: stored.graph,
            is_rewritten: true,
            files: Some((parsed, count)),
            backup,
            log: String::new(),
        })
    }

    /// Looks again at what is about to be replaced, since another tool may have written it meanwhile.
    fn make_room(&self, replaces_foreign: bool) -> Result<Option<std::path::PathBuf>, Error> {
        let path = &self.location.graph;
        match self.stored(Caching::ReadOnly) {
            Ok(stored) if stored.graph.engine() == Engine::Embedded => return Ok(None),
            Err(Error::NoGraph { .. }) => return Ok(None),
            Ok(_) | Err(Error::InvalidGraph { .. }) if replaces_foreign => {}
            Ok(_) => return Err(Error::ForeignGraph { path: path.clone() }),
            Err(error) => return Err(error),
        }
        let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ");
        let backup = |name: &str| self.store.file(&format!("backup-{time}-{name}"));
        for name in ["graph.json", REPORT].into_iter().filter(|name| self.store.file(name).is_file()) {
            atomic::write(&backup(name), Durability::Synced, |copy| {
                std::io::copy(&mut std::fs::File::open(self.store.file(name))?, copy)
            })?;
        }
        // Graphify's picture would show the graph that is gone.
        store::remove(&self.store.file("graph.html"))?;
        Ok(Some(backup("graph.json")))
    }
}

/// Refuses a graph that lost most of its nodes to files that are still there but no longer parse.
fn guard_collapse(before: &Graph, after: &Graph) -> Result<(), Error> {
    let (count_before, count_after) = (before.inner.node_count(), after.inner.node_count());
    if count_before < GUARDED_NODES || count_after * 2 >= count_before {
        return Ok(());
    }
    let mut lost: FxHashMap<&str, isize> = after.problems.keys().map(|path| (path.as_str(), 0)).collect();
    for (graph, sign) in [(before, 1), (after, -1)] {
        for node in graph.inner.node_weights() {
            lost.entry(graph.path(node.file)).and_modify(|lost| *lost += sign);
        }
    }
    match lost.iter().max_by_key(|&(path, lost)| (lost, path)) {
        Some((path, _)) if lost.values().sum::<isize>() * 2 > count_before as isize => Err(Error::Collapse {
            before: count_before,
            after: count_after,
            example: format!("{path} ({})", after.problems[*path]),
        }),
        _ => Ok(()),
    }
}
