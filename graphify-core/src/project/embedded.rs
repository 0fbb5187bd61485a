//! The embedded indexer as a project's engine: the store is its graph, and `graph.json` only an export.
//!
//! An update parses the files that differ from the stored parses, has the [`Indexer`] link what they affect, and
//! commits the shards that came out differently together with the indexer's checkpoint. An indexer is only ever used
//! with the generation that it made, so any process can make the next.

use std::io::ErrorKind;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use rustc_hash::FxHashSet;

use super::backend::{Backend, Job};
use super::export;
use super::generation::Generation;
use super::options::Outcome;
use super::parses;
use super::store::PROGRESS_INTERVAL;
use super::verdict::{Evidence, Freshness, State};
use super::workspace::{Epoch, JsonGraph, Workspace, lock};
use crate::freshness::{Snapshot, SnapshotId};
use crate::graph::{Communities, Graph, Sharded};
use crate::index::{self, Indexer, Packer, Parses, Revision, SourceFile};
use crate::{Control, Error};

/// A graph smaller than this may halve for any reason.
const GUARDED_NODES: usize = 20;
const VERIFIED: &str = "verified.bin";

pub struct Embedded {
    workspace: Arc<Workspace>,
    /// The generation that was last opened or committed, and the last verdict on it.
    known: Mutex<Option<Known>>,
    /// Only the holder of the project's lock touches it.
    writer: Mutex<Option<Writer>>,
}

struct Known {
    generation: Generation,
    verdict: Option<(SnapshotId, Freshness)>,
}

/// What one update leaves in memory for the next, which spares opening it.
struct Writer {
    indexer: Indexer,
    /// The generation that it made.
    committed: Generation,
}

impl Embedded {
    pub fn new(workspace: Arc<Workspace>) -> Self {
        Self {
            workspace,
            known: Mutex::default(),
            writer: Mutex::default(),
        }
    }

    /// What the store holds now, unless it is missing or damaged.
    pub fn generation(&self) -> Option<Generation> {
        if !self.workspace.location.is_standard() {
            return None;
        }
        let mut known = lock(&self.known);
        let earlier = known.take();
        let store = &self.workspace.store;
        let generation = Generation::open(store, earlier.as_ref().map(|known| &known.generation))?;
        *known = match earlier {
            Some(earlier) if earlier.generation.is(&generation) => Some(Known {
                generation: generation.clone(),
                ..earlier
            }),
            _ => Some(Known {
                generation: generation.clone(),
                verdict: None,
            }),
        };
        Some(generation)
    }

    /// The files that the indexer reads, as they are now.
    pub fn scan(&self, is_code_only: bool, epoch: Epoch) -> Result<Arc<Snapshot>, Error> {
        let key = if is_code_only { "code" } else { "sources" };
        self.workspace
            .scan(key, || self.workspace.scope(is_code_only), epoch)
    }

    /// The graph of the files as they are now, but that they still define all that their `old_versions` did.
    ///
    /// It is made in memory, on top of the store if there is one.
    pub fn restored(
        &self,
        old_versions: Vec<SourceFile>,
        is_code_only: bool,
        control: &Control<'_>,
    ) -> Result<Graph, Error> {
        let store = &self.workspace.store;
        let now = self.scan(is_code_only, Epoch::read_only())?;
        let parses = parses::open(store, &Parses::default());
        let (mut wanted, mut gone) = parses.differences(&now);
        let restored: FxHashSet<_> = old_versions.iter().map(|old| &*old.path).collect();
        gone.retain(|path| !restored.contains(&**path));
        wanted.extend(now.iter().filter(|(path, _)| restored.contains(path)));
        wanted.sort_by_key(|&(path, _)| path);
        wanted.dedup();
        let root = &self.workspace.location.root;
        let known = std::slice::from_ref(&parses);
        let reading = index::read_files(
            root,
            &self.workspace.sources,
            wanted,
            known,
            |file| file,
            control,
        )?;
        if let Some(interruption) = reading.interruption {
            return Err(interruption);
        }
        let mut files = reading.files;
        for old in old_versions {
            match files.binary_search_by(|file| file.path.cmp(&old.path)) {
                Ok(position) => files[position].restore_removed(old),
                Err(position) => files.insert(position, old),
            }
        }
        let files = index::pack_files(files)?;

        let stored = self.generation();
        let stored = stored.filter(|stored| stored.is_code_only() == is_code_only);
        let sharded = index::in_pool(|| {
            let revision = parses.with(files, &gone, None)?;
            let indexer = stored
                .as_ref()
                .and_then(|stored| stored.indexer(store, &parses));
            let mut indexer = indexer.unwrap_or_else(|| Indexer::new(is_code_only));
            let below = stored.as_ref().map(Generation::sharded);
            let (delta, _) = indexer.update(revision, below, None)?;
            delta.apply(
                below.map_or(Communities::None, Communities::CarriedOver),
                None,
            )
        })?;
        let sharded = sharded.map_err(Error::reading(&store.private_folder()))?;
        Ok(Graph::of_shards(sharded, is_code_only))
    }

    fn judge(&self, generation: &Generation, epoch: Epoch) -> Result<Freshness, Error> {
        let now = self.scan(generation.is_code_only(), epoch)?;
        let mut known = lock(&self.known);
        let mut known = known
            .as_mut()
            .filter(|known| known.generation.is(generation));
        if let Some(Known {
            verdict: Some((judged, freshness)),
            ..
        }) = &known
            && *judged == now.id()
        {
            return Ok(freshness.clone());
        }
        let changes = now.changes_since(generation.files());
        let freshness =
            Freshness::from_changes(changes, vec![Evidence::Store], Some(generation.made_at()));
        if let Some(known) = &mut known {
            known.verdict = Some((now.id(), freshness.clone()));
        }
        Ok(freshness)
    }

    /// An export with no store may have come with a clone, baseline and all. So that can only show it to be stale.
    fn judge_export(&self, export: &JsonGraph, epoch: Epoch) -> Result<Freshness, Error> {
        let baseline = self.workspace.baseline(export.digest, epoch)?;
        let now = self.scan(export.graph.attributes.is_code_only, epoch)?;
        let indexed = baseline.as_ref().map_or(&*now, |baseline| &baseline.files);
        let made_at = baseline.as_ref().map(|baseline| baseline.made_at);
        let found =
            Freshness::from_changes(indexed.changes_to(&now), vec![Evidence::Baseline], made_at);
        // In the standard place an update makes a store, which costs the same as checking.
        let is_custom = !self.workspace.location.is_standard();
        if baseline.is_some()
            && (found.state == State::Stale || is_custom && self.verify(export, &now)?)
        {
            return Ok(found);
        }
        let reason = "it was built elsewhere or by another release, and is not known to match the source here";
        Ok(Freshness::unknown(reason).blocked(found.auto_update_block_reason))
    }

    /// Whether indexing the files gives the export's nodes and edges. That is worked out once for the same files.
    fn verify(&self, export: &JsonGraph, now: &Snapshot) -> Result<bool, Error> {
        let store = &self.workspace.store;
        let key = export.digest.to_string();
        if let Some((files, is_same)) = store.read::<(Snapshot, bool)>(VERIFIED, &key)
            && files == *now
        {
            return Ok(is_same);
        }
        let is_code_only = export.graph.attributes.is_code_only;
        let graph = self.restored(Vec::new(), is_code_only, &Control::default())?;
        let is_same = graph.says_the_same_as(&export.graph);
        store.write(VERIFIED, &key, &(now, is_same));
        Ok(is_same)
    }

    /// Parses every file anew, and groups the nodes anew.
    pub fn build(&self, job: &Job<'_>) -> Result<Outcome, Error> {
        lock(&self.writer).take();
        let indexer = Indexer::new(job.options.code_only);
        let (outcome, _) = self.index(indexer, &Parses::default(), &[], None, job)?;
        Ok(outcome)
    }

    /// Updates the store, or makes the first from the parses that can be found.
    pub fn catch_up(&self, job: &Job<'_>) -> Result<Outcome, Error> {
        let previous = self.generation();
        let was_code_only = match &previous {
            Some(previous) => previous.is_code_only(),
            None => self
                .workspace
                .graph_file(job.epoch)?
                .is_some_and(|file| file.is_code_only),
        };
        let is_code_only = was_code_only || job.options.code_only;
        let store = &self.workspace.store;
        // It is taken out meanwhile, so that a failure leaves none behind that is half updated.
        let kept = lock(&self.writer).take();
        let earlier = kept.as_ref().map(|kept| kept.indexer.parses().clone());
        let parses = parses::open(store, &earlier.unwrap_or_default());
        let indexer = match (kept, &previous) {
            _ if is_code_only != was_code_only => None,
            (Some(kept), Some(previous)) if previous.is(&kept.committed) => Some(kept.indexer),
            (_, Some(previous)) => index::in_pool(|| previous.indexer(store, &parses))?,
            (_, None) => None,
        };
        let indexer = indexer.unwrap_or_else(|| Indexer::new(is_code_only));
        let mut others = Vec::new();
        if parses.is_empty() {
            others = parses::of_other_worktrees(&self.workspace.location, &self.workspace.sources);
        }
        let (outcome, writer) = match self.index(indexer, &parses, &others, previous.as_ref(), job)
        {
            // A segment was whole when it was opened, and then failed a read.
            Err(Error::Write { source, .. }) if source.kind() == ErrorKind::InvalidData => {
                let indexer = Indexer::new(is_code_only);
                let previous = self.generation();
                self.index(indexer, &Parses::default(), &[], previous.as_ref(), job)?
            }
            indexed => indexed?,
        };
        *lock(&self.writer) = Some(writer);
        Ok(outcome)
    }

    /// Makes and commits the next generation. `parses` are the store's, and `other_parses` those of other folders.
    fn index(
        &self,
        mut indexer: Indexer,
        parses: &Parses,
        other_parses: &[Parses],
        previous: Option<&Generation>,
        job: &Job<'_>,
    ) -> Result<(Outcome, Writer), Error> {
        let store = &self.workspace.store;
        let is_code_only = indexer.is_code_only;
        self.workspace.unload();
        let now = self.scan(is_code_only, job.epoch)?;
        let old = previous.map(Generation::sharded);
        let mut outdates_pages = export::has_pages(store);
        let mut commit = || {
            let (revision, parsed) = self.parse(&now, parses, other_parses, old.is_none(), job)?;
            let folder = store.private_folder();
            let updated = index::in_pool(|| indexer.update(revision, old, Some(&folder)))?;
            let (delta, linked) = updated.map_err(Error::writing(&folder))?;
            outdates_pages = outdates_pages && old.is_none_or(|old| delta.removes_text_of(old));
            let generation = Generation::prepare(store, delta, previous, &indexer)?;
            if let Some(old) = old.filter(|_| !job.options.force) {
                guard_against_collapse(old, &generation)?;
            }
            generation.commit(store)?;
            Ok((generation, parsed, linked))
        };
        let committed: Result<_, Error> = commit();
        Generation::sweep(store, job.lock);
        store.set_progress(None, job.lock);
        let (committed, parsed, linked) = committed?;
        *lock(&self.known) = Some(Known {
            generation: committed.clone(),
            verdict: None,
        });
        if outdates_pages {
            export::remove_pages(&self.workspace)?;
        }
        // This scans nothing. It stores the stamps, so that the next process need not read every file.
        self.scan(is_code_only, job.epoch.keeping_stamps())?;
        let outcome = Outcome {
            files: Some((parsed, now.iter().len())),
            linked_files: Some(linked),
            ..Outcome::rewritten(committed.graph.clone())
        };
        Ok((outcome, Writer { indexer, committed }))
    }

    /// Brings the stored parses up to `now`, and says how many files that took parsing.
    ///
    /// A first build tells those who wait for the lock how far it is.
    fn parse(
        &self,
        now: &Snapshot,
        parses: &Parses,
        other_parses: &[Parses],
        is_first: bool,
        job: &Job<'_>,
    ) -> Result<(Revision, usize), Error> {
        let store = &self.workspace.store;
        let (wanted, gone) = parses.differences(now);
        let total = now.iter().len();
        let held = total - wanted.len();
        let publish = |done| store.set_progress(Some((done, total)), job.lock);
        if is_first {
            publish(held);
        }
        let published_at = Mutex::new(Instant::now());
        let report = |parsed, to_parse| {
            job.control.report(parsed, to_parse);
            let mut published_at = lock(&published_at);
            if is_first && (published_at.elapsed() > PROGRESS_INTERVAL || parsed == to_parse) {
                *published_at = Instant::now();
                publish(total - to_parse + parsed);
            }
        };
        let packer = Packer::default();
        let reading = index::read_files(
            &self.workspace.location.root,
            &self.workspace.sources,
            wanted,
            other_parses,
            |file| packer.pack(file),
            &job.control.with_progress(&report),
        )?;
        let done = held + reading.files.len();
        let revision = parses::save(store, parses, reading.files, &gone)?;
        match reading.interruption {
            Some(Error::TimedOut) if is_first => Err(Error::Unfinished { done, total }),
            Some(interruption) => Err(interruption),
            None => Ok((revision, reading.parsed)),
        }
    }
}

impl Backend for Embedded {
    fn graph(&self, epoch: Epoch) -> Result<Arc<Graph>, Error> {
        match self.generation() {
            Some(generation) => Ok(generation.graph),
            None => Ok(self.workspace.json_graph(epoch)?.graph),
        }
    }

    fn check(&self, epoch: Epoch) -> Result<(Arc<Graph>, Result<Freshness, Error>), Error> {
        if let Some(generation) = self.generation() {
            let freshness = self.judge(&generation, epoch);
            return Ok((generation.graph, freshness));
        }
        let export = self.workspace.json_graph(epoch)?;
        let freshness = self.judge_export(&export, epoch);
        Ok((export.graph, freshness))
    }

    fn update(&self, _: &Freshness, job: &Job<'_>) -> Result<Outcome, Error> {
        self.catch_up(job)
    }
}

/// Refuses a graph that lost most of its nodes to files that are still there but no longer parse.
fn guard_against_collapse(old: &Sharded, new: &Generation) -> Result<(), Error> {
    let before = old.node_count();
    let after = new.graph.node_count();
    if before < GUARDED_NODES || after * 2 >= before {
        return Ok(());
    }
    let size = |graph: &Sharded, path: &str| {
        graph
            .layers
            .summary(path)
            .map_or(0, |summary| summary.node_count as usize)
    };
    let lost = |path: &str| size(old, path).saturating_sub(size(new.sharded(), path));
    let problems = new.graph.problems();
    let unexplained: usize = problems.keys().map(|path| lost(path)).sum();
    match problems.iter().max_by_key(|(path, _)| lost(path)) {
        Some((path, problem)) if unexplained * 2 > before => Err(Error::Collapse {
            before,
            after,
            example: format!("{path} ({problem})"),
        }),
        _ => Ok(()),
    }
}
