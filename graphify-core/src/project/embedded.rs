//! Builds and updates a graph with the embedded indexer.

use std::io::Write;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::pages::{PICTURE, REPORT};
use super::stored::{Look, Stored};
use super::{Current, Evidence, Freshness, Outcome, Project, facts_cache, lock, store};
use crate::atomic::{self, Durability};
use crate::freshness::{Baseline, Digest, Snapshot};
use crate::graph::communities::Grouping;
use crate::graph::{Engine, Graph};
use crate::index::{self, Sources};
use crate::{Control, Error};

/// A graph smaller than this may halve for any reason.
const GUARDED_NODES: usize = 20;

/// What to do about the graph that is there.
#[derive(Default)]
pub(super) struct Plan<'a> {
    /// Our graph that is there now.
    pub existing: Option<Stored>,
    /// The look that found it behind, if its parses and its communities are to be reused.
    pub updates: Option<Look>,
    pub is_code_only: bool,
    pub is_forced: bool,
    pub replaces_foreign: bool,
    /// Is given the new graph before it is written.
    pub preview: Option<&'a mut dyn FnMut(Current)>,
}

/// How far this process is with an embedded update.
#[derive(Clone, Default)]
pub(super) enum Update {
    #[default]
    None,
    Indexing,
    Writing(Arc<Unwritten>),
}

/// A graph that can be answered from, though it is not on disk yet.
pub(super) struct Unwritten {
    graph: Arc<Graph>,
    indexed: Snapshot,
    made_at: jiff::Timestamp,
}

/// Ends an update, however that comes about.
struct Ending<'a>(&'a Mutex<Update>);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        *lock(self.0) = Update::None;
    }
}

impl Project {
    pub(super) fn check_unwritten(
        &self,
        Unwritten {
            graph,
            indexed,
            made_at,
        }: &Unwritten,
    ) -> Result<Current, Error> {
        let changes =
            indexed.changes_to(&*self.scan_sources(graph.is_code_only, Look::read_only())?);
        let freshness = Freshness::from_changes(changes, vec![Evidence::Baseline], Some(*made_at));
        Ok(Current {
            graph: graph.clone(),
            freshness: Some(freshness),
        })
    }

    /// The caller holds the lock.
    pub(super) fn index(&self, plan: Plan<'_>, control: &Control<'_>) -> Result<Outcome, Error> {
        let (is_update, look) = (
            plan.updates.is_some(),
            plan.updates.unwrap_or_else(Look::read_only),
        );
        // A baseline from a newer release is an error, and so is never overwritten.
        self.any_baseline(look)?;
        let _ending = Ending(&self.update);
        if is_update {
            *lock(&self.update) = Update::Indexing;
        }
        // Only this much of the old graph is kept, so that two are never in memory at once.
        let ours = plan.existing.as_ref().map(|existing| existing.digest);
        let previous = plan.existing.filter(|_| is_update);
        let (grouping, sizes) = previous
            .map(|old| (Grouping::of(&old.graph), Sizes::of(&old.graph)))
            .unzip();
        lock(&self.loaded).take();

        let cached = if is_update {
            facts_cache::read(&self.store)
        } else {
            Default::default()
        };
        let now = self.scan_sources(plan.is_code_only, look)?;
        let (files, parsed) = index::read_files(&self.location.root, &now, cached.files, control)?;
        control.check()?;
        // Each file's hash is that of the bytes that were parsed, whatever has happened to it since.
        let indexed: Snapshot = files
            .iter()
            .map(|file| (file.path.to_string(), file.content.clone()))
            .collect();
        let counts = (parsed, files.len());
        facts_cache::write(&self.store, &files, &cached.base);
        let graph = Arc::new(index::link_files(files, plan.is_code_only, grouping)?);
        sizes
            .filter(|_| !plan.is_forced)
            .map_or(Ok(()), |before| before.guard(&graph))?;
        control.check()?;
        let backup = self.make_room(ours, plan.replaces_foreign)?;
        let unwritten = Arc::new(Unwritten {
            graph: graph.clone(),
            indexed,
            made_at: jiff::Timestamp::now(),
        });
        *lock(&self.update) = Update::Writing(unwritten.clone());
        if let Some(preview) = plan.preview {
            preview(self.check_unwritten(&unwritten)?);
        }

        let (digest, report) = rayon::join(
            || {
                atomic::write(&self.location.graph, Durability::Synced, |file| {
                    graph.write(file)
                })
            },
            || {
                atomic::write(&self.store.file(REPORT), Durability::Synced, |file| {
                    file.write_all(graph.report().as_bytes())
                })
            },
        );
        let stored = Stored {
            graph,
            digest: digest?,
        };
        self.keep(stored.clone());
        let baseline = Baseline::new(
            stored.digest,
            &Sources {
                is_code_only: plan.is_code_only,
            },
            &unwritten.indexed,
        );
        let (written, ()) = rayon::join(
            || baseline.write(&self.store.baseline()),
            || self.cache_graph(&stored),
        );
        written.and(report)?;
        // This scans nothing. It stores the stamps, so that the next process need not read every file.
        self.scan_sources(plan.is_code_only, look.keeping_stamps())?;
        Ok(Outcome {
            graph: stored.graph,
            is_rewritten: true,
            files: Some(counts),
            backup,
            log: String::new(),
        })
    }

    /// Looks again at what is about to be replaced, since another tool may have written it meanwhile.
    fn make_room(
        &self,
        ours: Option<Digest>,
        replaces_foreign: bool,
    ) -> Result<Option<std::path::PathBuf>, Error> {
        let path = &self.location.graph;
        if ours.is_some() && self.graph_digest(Look::read_only()).ok() == ours {
            return Ok(None);
        }
        match self.stored(Look::read_only()) {
            Ok(stored) if stored.graph.engine() == Engine::Embedded => return Ok(None),
            Err(Error::NoGraph { .. }) => return Ok(None),
            Ok(_) | Err(Error::InvalidGraph { .. }) if replaces_foreign => {}
            Ok(_) => return Err(Error::ForeignGraph { path: path.clone() }),
            Err(error) => return Err(error),
        }
        let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ");
        let backup = |name: &str| self.store.file(&format!("backup-{time}-{name}"));
        for name in ["graph.json", REPORT]
            .into_iter()
            .filter(|name| self.store.file(name).is_file())
        {
            atomic::write(&backup(name), Durability::Synced, |copy| {
                std::io::copy(&mut std::fs::File::open(self.store.file(name))?, copy)
            })?;
        }
        // Graphify's picture would show the graph that is gone.
        store::remove(&self.store.file(PICTURE))?;
        Ok(Some(backup("graph.json")))
    }
}

/// How many nodes each file has.
struct Sizes(FxHashMap<Box<str>, usize>);

impl Sizes {
    fn of(graph: &Graph) -> Self {
        let mut sizes = FxHashMap::<_, usize>::default();
        graph
            .inner
            .node_weights()
            .for_each(|node| *sizes.entry(node.file).or_default() += 1);
        Self(
            sizes
                .into_iter()
                .map(|(file, size)| (graph.path(file).into(), size))
                .collect(),
        )
    }

    /// Refuses a graph that lost most of these nodes to files that are still there but no longer parse.
    fn guard(&self, graph: &Graph) -> Result<(), Error> {
        let (before, after) = (self.0.values().sum(), graph.inner.node_count());
        if before < GUARDED_NODES || after * 2 >= before {
            return Ok(());
        }
        let now = Self::of(graph);
        let lost = |path: &str| {
            let [then, now] = [self, &now].map(|sizes| sizes.0.get(path).copied().unwrap_or(0));
            then.saturating_sub(now)
        };
        let unexplained: usize = graph.problems.keys().map(|path| lost(path)).sum();
        match graph.problems.iter().max_by_key(|(path, _)| lost(path)) {
            Some((path, problem)) if unexplained * 2 > before => Err(Error::Collapse {
                before,
                after,
                example: format!("{path} ({problem})"),
            }),
            _ => Ok(()),
        }
    }
}
