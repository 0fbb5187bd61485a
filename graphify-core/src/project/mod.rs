//! A project on disk: its graph, whether that is fresh, and how to make it so.
//!
//! [`Project`] holds the policy: when to check, when to update, and who may replace what. The work is done by
//! one of two backends, and `graph.json` alone decides which. If another tool wrote or edited that file, it is
//! the graph. Otherwise the graph is the embedded indexer's store.
//!
//! There is one writer at a time across threads and processes: whoever holds the lock. Readers take no part
//! in it, since a graph never changes and a commit replaces one small file.

mod backend;
mod diff;
mod embedded;
mod export;
#[cfg(not(feature = "graphify"))]
mod foreign;
mod generation;
#[cfg(feature = "graphify")]
mod graphify;
mod hunks;
mod location;
mod options;
mod parses;
#[cfg(any(feature = "github", feature = "graphify"))]
mod process;
#[cfg(feature = "github")]
mod pulls;
mod store;
mod text;
mod verdict;
mod workspace;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use backend::{Backend, Job};
pub use diff::GitState;
use embedded::Embedded;
#[cfg(not(feature = "graphify"))]
use foreign::Foreign;
#[cfg(feature = "graphify")]
use graphify::GraphifyBackend as Foreign;
#[cfg(feature = "graphify")]
pub use graphify::{Graphify, Launch};
pub use location::{Location, Locator};
pub use options::{BuildOptions, Current, FirstBuild, Mode, Outcome};
#[cfg(feature = "github")]
pub use pulls::{Checks, GitHub, Pull, PullStatus};
use store::Lock;
pub use verdict::{Evidence, Freshness, State};
use workspace::{Epoch, Workspace};

use crate::atomic::{self, Durability};
use crate::graph::{Engine, Graph, MAX_GRAPH_BYTES, Provenance};
use crate::index::MAX_SOURCE_BYTES;
use crate::index::SourceOptions;
use crate::query::ChangeSet;
use crate::{Control, Error, bounded};

/// A folder of source and its graph, which is kept in step with it. Threads and processes may share a project.
///
/// ```
/// # #[cfg(feature = "lang-python")] {
/// # let folder = tempfile::tempdir()?;
/// # let root = folder.path();
/// std::fs::write(root.join("app.py"), "def load(): ...\n")?;
/// let project = graphify_core::Project::open(root)?;
/// assert_eq!(project.graph()?.named("main").count(), 0);
///
/// std::fs::write(root.join("app.py"), "def load(): ...\ndef main(): load()\n")?;
/// assert_eq!(project.graph()?.named("main").count(), 1);
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Project {
    workspace: Arc<Workspace>,
    embedded: Embedded,
    foreign: Foreign,
    first_build: FirstBuild,
    /// Callers of [`Project::current`] who need the update that is running.
    waiting: AtomicUsize,
    text: crate::TextIndex,
}

impl Project {
    /// The project that `path` is in, as [`Locator::locate`] finds it. Its first question builds its graph.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let location = Locator::default().locate(path.as_ref())?;
        Ok(Self::at(location).with_first_build(FirstBuild::Always))
    }

    /// The project at a location. It touches no file yet, and builds no first graph unasked.
    pub fn at(location: Location) -> Self {
        let workspace = Arc::new(Workspace::new(location, SourceOptions::default()));
        Self {
            text: text::open(&workspace),
            embedded: Embedded::new(workspace.clone()),
            foreign: Foreign::new(workspace.clone()),
            workspace,
            first_build: FirstBuild::Never,
            waiting: AtomicUsize::new(0),
        }
    }

    /// As [`Self::at`], with how to start Graphify for graphs that Graphify builds.
    #[cfg(feature = "graphify")]
    pub fn new(location: Location, graphify: Graphify) -> Self {
        let mut project = Self::at(location);
        project.foreign.runtime = graphify;
        project
    }

    /// Sets whether a question builds the first graph.
    #[must_use]
    pub fn with_first_build(mut self, first_build: FirstBuild) -> Self {
        self.first_build = first_build;
        self
    }

    /// Sets how its files are read. A graph that was made with other options is made anew.
    #[must_use]
    pub fn with_sources(mut self, sources: SourceOptions) -> Self {
        self.workspace = Arc::new(Workspace::new(self.location().clone(), sources));
        self.text = text::open(&self.workspace);
        self.embedded = Embedded::new(self.workspace.clone());
        let _earlier = std::mem::replace(&mut self.foreign, Foreign::new(self.workspace.clone()));
        #[cfg(feature = "graphify")]
        {
            self.foreign.runtime = _earlier.runtime;
        }
        self
    }

    /// Its text, which [`Codebase`](crate::Codebase) pairs with its graph.
    pub fn text(&self) -> &crate::TextIndex {
        &self.text
    }

    /// Where it is.
    pub fn location(&self) -> &Location {
        &self.workspace.location
    }

    /// Whether a question is enough to have a first graph built.
    pub fn builds_unasked(&self) -> bool {
        match self.first_build {
            FirstBuild::Never => false,
            FirstBuild::InWorkTree => Locator::default().may_build_unasked(self.location()),
            FirstBuild::Always => self.location().is_standard(),
        }
    }

    /// The graph of the files as they are now, or [`Error::NotFresh`] if there can be none.
    pub fn graph(&self) -> Result<Arc<Graph>, Error> {
        Ok(self.fresh()?.graph)
    }

    fn fresh(&self) -> Result<Current, Error> {
        let current = self.current(None, &Control::default())?;
        match &current.freshness {
            Some(freshness) if freshness.state != State::Fresh => Err(Error::NotFresh {
                reason: freshness.reason.clone(),
                obstacle: freshness.auto_update_block_reason.clone(),
            }),
            _ => Ok(current),
        }
    }

    /// What has changed since the history left `base`, uncommitted work included, as nodes of [`Self::graph`].
    ///
    /// ```no_run
    /// let project = graphify_core::Project::open(".")?;
    /// let graph = project.graph()?;
    /// for node in project.changes_since("main")?.changed {
    ///     println!("{}", graph[node].qualified_name);
    /// }
    /// # Ok::<(), graphify_core::Error>(())
    /// ```
    pub fn changes_since(&self, base: &str) -> Result<ChangeSet, Error> {
        self.change_since(&self.fresh()?, Some(base), &Control::default())
    }

    /// The graph to answer from. Unless `mode` is off, the tree is checked every time.
    ///
    /// An update that may not run, fails or times out leaves the old graph, with the cause in its freshness.
    /// Callers share one update, and it is cancelled only when the last of them is.
    ///
    /// ```
    /// use graphify_core::{Control, Mode, Project, State};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let root = folder.path();
    /// let project = Project::open(root)?;
    /// project.graph()?;
    /// std::fs::write(root.join("README.md"), "# New\n")?;
    ///
    /// let freshness = project.current(Some(Mode::Warn), &Control::default())?.freshness.unwrap();
    /// assert_eq!((freshness.state, &*freshness.reason), (State::Stale, "README.md (added)"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn current(&self, mode: Option<Mode>, control: &Control<'_>) -> Result<Current, Error> {
        match self.existing(mode, control) {
            Err(Error::NoGraph { .. }) if self.builds_unasked() => {
                self.build_if_missing(control)?;
                self.existing(mode, control)
            }
            current => current,
        }
    }

    /// The graph that is there and its freshness. Nothing is built or updated.
    pub fn inspect(&self) -> Result<Current, Error> {
        self.existing(Some(Mode::Warn), &Control::default())
    }

    fn existing(&self, mode: Option<Mode>, control: &Control<'_>) -> Result<Current, Error> {
        let epoch = Epoch::caching();
        if mode == Some(Mode::Off) {
            return Ok(Current {
                graph: self.backend(epoch)?.graph(epoch)?,
                freshness: None,
            });
        }
        let (graph, freshness) = self.check(epoch)?;
        if mode.unwrap_or(Mode::default_for(graph.engine())) != Mode::Auto || !freshness.is_due() {
            return Ok(Current::checked(graph, freshness));
        }
        drop(graph);
        let mut updated = self.update_if_due(control);
        for _ in 0..MAX_REPEATED_UPDATES {
            if !has_lost_store(&updated) {
                break;
            }
            updated = self.update_if_due(control);
        }
        let (graph, freshness) = match updated {
            Ok(updated) => updated,
            Err(error) => {
                let (graph, mut freshness) = self.check(Epoch::caching())?;
                if freshness.state != State::Fresh {
                    freshness =
                        freshness.blocked(Some(format!("the update failed: {}", error.explain())));
                }
                (graph, freshness)
            }
        };
        Ok(Current::checked(graph, freshness))
    }

    /// The graph and its freshness, after an update unless another caller has just made one.
    fn update_if_due(&self, control: &Control<'_>) -> Result<(Arc<Graph>, Freshness), Error> {
        self.shared(control, |job| {
            let (graph, freshness) = self.check(job.epoch)?;
            if !freshness.is_due() {
                return Ok((graph, freshness));
            }
            drop(graph);
            self.backend(job.epoch)?.update(&freshness, job)?;
            self.check(Epoch::caching())
        })
    }

    /// The engine whose graph is there. It is asked anew each time, since another tool may write one at any moment.
    fn backend(&self, epoch: Epoch) -> Result<&dyn Backend, Error> {
        Ok(match self.workspace.graph_file(epoch)? {
            Some(file) if file.provenance != Provenance::Ours => &self.foreign,
            _ => &self.embedded,
        })
    }

    /// The graph that is there and its freshness. Any failure of the check makes that unknown, never fresh.
    fn check(&self, epoch: Epoch) -> Result<(Arc<Graph>, Freshness), Error> {
        let (graph, freshness) = self.backend(epoch)?.check(epoch)?;
        let mut freshness = freshness.unwrap_or_else(|error| {
            Freshness::unknown(error.explain()).blocked(Some("the check failed"))
        });
        if !self.location().is_standard() {
            freshness = freshness.blocked(Some("the graph is not at graphify-out/graph.json"));
        }
        Ok((graph, freshness))
    }

    /// Builds a first graph with the embedded engine, unless another caller just has. It writes no export.
    ///
    /// If it passes the deadline, what it has parsed is kept, and the next call goes on from there.
    pub fn build_if_missing(&self, control: &Control<'_>) -> Result<(), Error> {
        let built = self.shared(control, |job| {
            match self.backend(job.epoch)?.graph(job.epoch) {
                Err(Error::NoGraph { .. }) => self.embedded.catch_up(job).map(drop),
                other => other.map(drop),
            }
        });
        // The time may have gone on waiting for another's build.
        if let Err(Error::TimedOut) = built
            && let Some((done, total)) = self.workspace.store.progress()
        {
            return Err(Error::Unfinished { done, total });
        }
        built
    }

    /// Runs `work` under the lock. Once it has begun, it goes on for as long as anyone waits for it.
    fn shared<T>(
        &self,
        control: &Control<'_>,
        work: impl FnOnce(&Job<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.waiting.fetch_add(1, Ordering::SeqCst);
        let locked = self.lock(control);
        self.waiting.fetch_sub(1, Ordering::SeqCst);
        let is_unwanted = || {
            let is_cancelled = control
                .is_cancelled
                .is_some_and(|is_cancelled| is_cancelled());
            is_cancelled && self.waiting.load(Ordering::SeqCst) == 0
        };
        work(&Job {
            options: BuildOptions::default(),
            lock: &locked?,
            epoch: Epoch::read_only(),
            control: &control.with_cancellation(&is_unwanted),
        })
    }

    fn lock(&self, control: &Control<'_>) -> Result<Lock, Error> {
        if !self.location().is_standard() {
            return Err(Error::CustomGraph {
                path: self.location().graph.clone(),
            });
        }
        self.workspace.store.lock(control)
    }

    /// Builds the graph from nothing, and writes `graph.json` and the report.
    ///
    /// ```
    /// use graphify_core::{BuildOptions, Control, Project};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let project = Project::open(folder.path())?;
    /// project.build(BuildOptions::default().with_code_only(true), &Control::default())?;
    /// assert!(project.location().graph.exists());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn build(&self, options: BuildOptions, control: &Control<'_>) -> Result<Outcome, Error> {
        self.build_locked(&Job {
            options,
            lock: &self.lock(control)?,
            epoch: Epoch::read_only(),
            control,
        })
    }

    fn build_locked(&self, job: &Job<'_>) -> Result<Outcome, Error> {
        let named = job.options.engine;
        let provenance = match self.workspace.graph_file(job.epoch) {
            Err(Error::InvalidGraph { .. }) if named.is_some() => Provenance::Foreign,
            file => file?.map_or(Provenance::Ours, |file| file.provenance),
        };
        let engine = match (named, provenance) {
            (Some(engine), _) => engine,
            (None, Provenance::Ours) => Engine::Embedded,
            (None, Provenance::Foreign) if self.foreign.can_run() => Engine::Graphify,
            // An edit of our graph is no wish to have Graphify send the project to a model.
            (None, _) => {
                return Err(Error::ForeignGraph {
                    path: self.location().graph.clone(),
                });
            }
        };
        match engine {
            Engine::Embedded => {
                self.with_exports(self.embedded.build(job)?, named.is_some(), job.lock)
            }
            Engine::Graphify => self.foreign.build(job),
        }
    }

    /// Takes in what has changed, with the engine that built the graph, and brings `graph.json` and the report
    /// up to date. With no graph it builds one.
    pub fn update(&self, options: BuildOptions, control: &Control<'_>) -> Result<Outcome, Error> {
        let mut job = Job {
            options,
            lock: &self.lock(control)?,
            epoch: Epoch::read_only(),
            control,
        };
        let outcome = match self.check(job.epoch) {
            Err(Error::NoGraph { .. }) if options.engine == Some(Engine::Graphify) => {
                // An update never runs a language model.
                job.options.code_only = true;
                self.foreign.build(&job)?
            }
            Err(Error::NoGraph { .. }) => self.embedded.catch_up(&job)?,
            checked => {
                let (graph, freshness) = checked?;
                let narrows = options.code_only
                    && graph.engine() == Engine::Embedded
                    && !graph.attributes.is_code_only;
                if freshness.state == State::Fresh && !narrows {
                    Outcome {
                        is_rewritten: false,
                        ..Outcome::rewritten(graph)
                    }
                } else {
                    drop(graph);
                    self.backend(job.epoch)?.update(&freshness, &job)?
                }
            }
        };
        match outcome.graph.engine() {
            Engine::Embedded => self.with_exports(outcome, false, job.lock),
            Engine::Graphify => Ok(outcome),
        }
    }

    /// Brings `graph.json` and the report up to the embedded graph as it is, for a tool that reads them.
    ///
    /// Another engine's graph is its `graph.json`, so for that it does nothing.
    pub fn export(&self, control: &Control<'_>) -> Result<Outcome, Error> {
        let epoch = Epoch::read_only();
        let unchanged = Outcome {
            is_rewritten: false,
            ..Outcome::rewritten(self.backend(epoch)?.graph(epoch)?)
        };
        if unchanged.graph.sharded().is_none() {
            return Ok(unchanged);
        }
        self.with_exports(unchanged, false, &self.lock(control)?)
    }

    fn with_exports(
        &self,
        mut outcome: Outcome,
        replaces_foreign: bool,
        lock: &Lock,
    ) -> Result<Outcome, Error> {
        let generation = self.embedded.generation().ok_or_else(|| Error::NoGraph {
            path: self.workspace.store.private_folder(),
        })?;
        let exported = export::write(
            &self.workspace,
            &generation,
            replaces_foreign,
            MAX_GRAPH_BYTES,
            lock,
        )?;
        outcome.is_rewritten |= exported.is_rewritten;
        outcome.backup = exported.backup;
        outcome.log = exported.notes.join("\n");
        Ok(outcome)
    }

    /// A page that Graphify left in the graph's folder, such as `GRAPH_REPORT.md` or `wiki/index.md`.
    ///
    /// Only a regular file that is really in that folder is read.
    pub fn page(&self, relative: &str) -> Option<String> {
        let folder = dunce::canonicalize(self.location().folder()).ok()?;
        let page = dunce::canonicalize(folder.join(relative)).ok()?;
        if !page.starts_with(folder) {
            return None;
        }
        bounded::text(&page, MAX_SOURCE_BYTES)
    }

    /// Where [`Self::write_picture`] writes.
    pub fn picture(&self) -> PathBuf {
        self.workspace.store.file(export::PICTURE)
    }

    /// Replaces `graph.html` in one step with what `draw` writes, and returns its path.
    ///
    /// It is removed again by the next export, and by an update that takes away anything that it shows.
    pub fn write_picture(
        &self,
        control: &Control<'_>,
        draw: impl FnOnce(&mut BufWriter<&mut std::fs::File>) -> io::Result<()>,
    ) -> Result<PathBuf, Error> {
        let _lock = self.lock(control)?;
        atomic::write(&self.picture(), Durability::Disposable, |file| {
            let mut out = BufWriter::with_capacity(1 << 17, file);
            draw(&mut out)?;
            out.flush()
        })?;
        Ok(self.picture())
    }
}

/// How often an update is made again because its store was deleted under it.
const MAX_REPEATED_UPDATES: usize = 3;

/// Whether the store was deleted during an update or just after it, as by `git clean`. The update then
/// misses its own files, or the check that follows finds only the older export.
fn has_lost_store(updated: &Result<(Arc<Graph>, Freshness), Error>) -> bool {
    match updated {
        Ok((graph, freshness)) => {
            graph.engine() == Engine::Embedded
                && freshness.is_due()
                && !freshness.evidence.contains(&Evidence::Store)
        }
        Err(Error::Write { source, .. }) => source.kind() == io::ErrorKind::NotFound,
        Err(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_export_that_could_not_be_read_back_is_not_written_and_the_old_one_goes() {
        let folder = tempfile::tempdir().unwrap();
        let project = Project::open(folder.path()).unwrap();
        let control = Control::default();
        let write = |text| std::fs::write(folder.path().join("README.md"), text).unwrap();
        let exports = || {
            let names = ["graph.json", export::REPORT, ".dsh-baseline.json"];
            names.map(|name| project.workspace.store.file(name).exists())
        };
        // The counts of nodes and edges alone pass the first limit, and only the written file passes the second.
        for max_bytes in [100, 600] {
            write("# Old\n");
            project.update(BuildOptions::default(), &control).unwrap();
            assert_eq!(exports(), [true; 3]);
            write("# New\n");
            project.graph().unwrap();
            let generation = project.embedded.generation().unwrap();
            let lock = project.lock(&control).unwrap();
            let exported = export::write(&project.workspace, &generation, false, max_bytes, &lock);
            drop(lock);
            assert!(exported.unwrap().notes[0].starts_with("graph.json was not written"));
            assert_eq!(exports(), [false; 3]);
            assert_eq!(project.graph().unwrap().named("new").count(), 1);
        }
    }
}
