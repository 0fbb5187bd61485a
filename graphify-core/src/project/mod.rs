//! A project on disk: its graph, whether that is fresh, and how to make it so.

mod check;
mod diff;
mod embedded;
mod facts_cache;
mod graphify;
mod location;
mod pages;
mod process;
mod pulls;
mod store;
mod stored;
mod verdict;

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use diff::GitState;
use embedded::{Plan, Update};
pub use graphify::{Graphify, Launch};
pub use location::{Location, Locator};
pub use pulls::{Checks, GitHub, Pull, PullStatus};
use store::Store;
use stored::{Look, Scanned, Stamped, Stored};
pub use verdict::{Evidence, Freshness, State};

use crate::freshness::{Baseline, Digest};
use crate::graph::{Engine, Graph};
use crate::{Control, Error};

/// A project's graph, kept in memory and in step with its file. Threads and processes may share a project.
pub struct Project {
    location: Location,
    graphify: Graphify,
    first_build: FirstBuild,
    store: Store,
    digest: Mutex<Stamped<Digest>>,
    loaded: Mutex<Option<Stored>>,
    baseline: Mutex<Stamped<Option<Arc<Baseline>>>>,
    tree: Mutex<Option<Scanned>>,
    verdict: Mutex<Option<(check::Grounds, Freshness)>>,
    update: Mutex<Update>,
    hashes: graphify::Hashes,
    /// Callers of [`Project::current`] who need the update that is running.
    waiting: AtomicUsize,
}

/// What to do before answering.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Check, and update a graph that is not fresh.
    Auto,
    /// Only check.
    Warn,
    /// Do not check.
    Off,
}

impl Mode {
    /// An embedded update is quick enough to run unasked, and Graphify's is not.
    pub fn default_for(engine: Engine) -> Self {
        if engine == Engine::Embedded {
            Self::Auto
        } else {
            Self::Warn
        }
    }
}

/// Options of a build or an update.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct BuildOptions {
    /// The engine to build with. Unset, a graph stays with the one that built it, and a first is embedded.
    ///
    /// Naming the embedded engine permits replacing another's graph, of which a copy is then kept.
    pub engine: Option<Engine>,
    /// Leave documents and manifests out. An update never puts them back; a build does.
    pub code_only: bool,
    /// Accept a graph that has collapsed.
    pub force: bool,
    /// Have Graphify write no picture.
    pub no_viz: bool,
}

impl BuildOptions {
    /// Sets [`Self::engine`].
    #[must_use]
    pub fn with_engine(mut self, engine: impl Into<Option<Engine>>) -> Self {
        self.engine = engine.into();
        self
    }

    /// Sets [`Self::code_only`].
    #[must_use]
    pub fn with_code_only(mut self, code_only: bool) -> Self {
        self.code_only = code_only;
        self
    }

    /// Sets [`Self::force`].
    #[must_use]
    pub fn with_force(mut self, force: bool) -> Self {
        self.force = force;
        self
    }

    /// Sets [`Self::no_viz`].
    #[must_use]
    pub fn with_no_viz(mut self, no_viz: bool) -> Self {
        self.no_viz = no_viz;
        self
    }
}

/// Whether a question about a project that has no graph builds one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum FirstBuild {
    /// It fails with [`Error::NoGraph`].
    Never,
    /// Only in a git work tree that is not the home folder, for a folder that nobody chose with care.
    InWorkTree,
    /// Wherever the project is.
    Always,
}

/// What a build or an update did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The graph now.
    pub graph: Arc<Graph>,
    /// False if it was fresh already.
    pub is_rewritten: bool,
    /// How many files the embedded indexer parsed, and of how many.
    pub files: Option<(usize, usize)>,
    /// The copy of another engine's graph that this one replaced.
    pub backup: Option<PathBuf>,
    /// The end of what Graphify printed, and what we have to add.
    pub log: String,
}

/// A graph to answer from, and what a reader must know about it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Current {
    /// The graph.
    pub graph: Arc<Graph>,
    /// Its freshness; none if checking is off.
    pub freshness: Option<Freshness>,
}

/// Every critical section leaves its data whole, so a panic in one call need not fail all later ones.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Project {
    /// Touches no file yet. `graphify` is used only for graphs that Graphify builds.
    pub fn new(location: Location, graphify: Graphify) -> Self {
        let (digest, loaded, baseline, tree, verdict, update, hashes, waiting) = Default::default();
        let store = Store::new(&location);
        Self {
            location,
            graphify,
            first_build: FirstBuild::Never,
            store,
            digest,
            loaded,
            baseline,
            tree,
            verdict,
            update,
            hashes,
            waiting,
        }
    }

    /// The project that `path` is in, as [`Locator::locate`] finds it. Its first question builds its graph.
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self, Error> {
        let location = Locator::default().locate(path.as_ref())?;
        Ok(Self::new(location, Graphify::default()).with_first_build(FirstBuild::Always))
    }

    /// Sets whether a question builds the first graph.
    #[must_use]
    pub fn with_first_build(mut self, first_build: FirstBuild) -> Self {
        self.first_build = first_build;
        self
    }

    /// Whether a question is enough to have a first graph built.
    pub fn builds_unasked(&self) -> bool {
        match self.first_build {
            FirstBuild::Never => false,
            FirstBuild::InWorkTree => Locator::default().may_build_unasked(&self.location),
            FirstBuild::Always => self.location.is_standard(),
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
    pub fn changes_since(&self, base: &str) -> Result<crate::Impact, Error> {
        self.change_since(&self.fresh()?, Some(base), &Control::default())
    }

    /// Where it is.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// The graph to answer from. Unless `mode` is off, the tree is checked every time.
    ///
    /// An update that may not run, fails or times out leaves the old graph, with the cause in its freshness.
    /// Callers share one update, and it is cancelled only when the last of them is.
    pub fn current(&self, mode: Option<Mode>, control: &Control<'_>) -> Result<Current, Error> {
        self.current_with_preview(mode, control, &mut drop)
    }

    /// As [`Self::current`]. If that takes an embedded update, `preview` is given the new graph before it is written.
    ///
    /// A server can answer from the preview while this call goes on to store it.
    pub fn current_with_preview(
        &self,
        mode: Option<Mode>,
        control: &Control<'_>,
        preview: &mut dyn FnMut(Current),
    ) -> Result<Current, Error> {
        match self.existing(mode, control, preview) {
            Err(Error::NoGraph { .. }) if self.builds_unasked() => {
                self.build_if_missing(control)?;
                self.existing(mode, control, preview)
            }
            current => current,
        }
    }

    /// The graph that is there and its freshness. Nothing is built or updated.
    pub fn inspect(&self) -> Result<Current, Error> {
        self.existing(Some(Mode::Warn), &Control::default(), &mut drop)
    }

    fn existing(
        &self,
        mode: Option<Mode>,
        control: &Control<'_>,
        preview: &mut dyn FnMut(Current),
    ) -> Result<Current, Error> {
        if mode == Some(Mode::Off) {
            return Ok(Current {
                graph: self.stored(Look::caching())?.graph,
                freshness: None,
            });
        }
        let is_due = |freshness: &Freshness| {
            freshness.state != State::Fresh && freshness.auto_update_block_reason.is_none()
        };
        let update = if mode == Some(Mode::Warn) {
            Update::None
        } else {
            lock(&self.update).clone()
        };
        match update {
            Update::None => {
                let (Stored { graph, .. }, freshness) = self.look(Look::caching())?;
                if mode.unwrap_or(Mode::default_for(graph.engine())) != Mode::Auto
                    || !is_due(&freshness)
                {
                    return Ok(Current {
                        graph,
                        freshness: Some(freshness),
                    });
                }
            }
            Update::Writing(unwritten) => {
                let current = self.check_unwritten(&unwritten)?;
                if current
                    .freshness
                    .as_ref()
                    .is_some_and(|freshness| !is_due(freshness))
                {
                    return Ok(current);
                }
            }
            // The graph on disk is about to be replaced, so it is not loaded again.
            Update::Indexing => {}
        }
        let updated = self.shared(control, |lock, control| {
            let look = Look::read_only();
            let looked = self.look(look)?;
            if !is_due(&looked.1) {
                return Ok(looked);
            }
            self.refresh(
                looked,
                look,
                BuildOptions::default(),
                Some(preview),
                lock,
                control,
            )?;
            self.look(Look::caching())
        });
        let (Stored { graph, .. }, freshness) = updated.or_else(|error| {
            let (stored, freshness) = self.look(Look::caching())?;
            let failure = (freshness.state != State::Fresh)
                .then(|| format!("the update failed: {}", error.explain()));
            Ok::<_, Error>((stored, freshness.blocked(failure)))
        })?;
        Ok(Current {
            graph,
            freshness: Some(freshness),
        })
    }

    /// Builds a first graph with the embedded engine, unless another caller just has.
    pub fn build_if_missing(&self, control: &Control<'_>) -> Result<(), Error> {
        self.shared(control, |_, control| match self.stored(Look::caching()) {
            Err(Error::NoGraph { .. }) => self.index(Plan::default(), control).map(drop),
            other => other.map(drop),
        })
    }

    /// Runs `work` under the lock. Once it has begun, it goes on for as long as anyone waits for it.
    fn shared<T>(
        &self,
        control: &Control<'_>,
        work: impl FnOnce(&store::Lock, &Control<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.waiting.fetch_add(1, Ordering::SeqCst);
        let locked = self.lock_for_writing(control);
        self.waiting.fetch_sub(1, Ordering::SeqCst);
        let is_unwanted = || {
            control
                .is_cancelled
                .is_some_and(|is_cancelled| is_cancelled())
                && self.waiting.load(Ordering::SeqCst) == 0
        };
        work(
            &locked?,
            &Control {
                is_cancelled: Some(&is_unwanted),
                ..*control
            },
        )
    }

    fn lock_for_writing(&self, control: &Control<'_>) -> Result<store::Lock, Error> {
        if self.location.is_standard() {
            self.store.lock(control)
        } else {
            Err(Error::CustomGraph {
                path: self.location.graph.clone(),
            })
        }
    }

    /// Builds the graph from nothing.
    pub fn build(&self, options: BuildOptions, control: &Control<'_>) -> Result<Outcome, Error> {
        self.build_locked(options, &self.lock_for_writing(control)?, control)
    }

    fn build_locked(
        &self,
        options: BuildOptions,
        lock: &store::Lock,
        control: &Control<'_>,
    ) -> Result<Outcome, Error> {
        let (built_by, existing) = match self.stored(Look::read_only()) {
            // Someone edited our graph. That is no wish to have Graphify send the project to a model.
            Ok(Stored { graph, .. })
                if graph.was_ours
                    && graph.engine() == Engine::Graphify
                    && options.engine.is_none() =>
            {
                return Err(Error::ForeignGraph {
                    path: self.location.graph.clone(),
                });
            }
            Ok(stored) => (
                Some(stored.graph.engine()),
                Some(stored).filter(|stored| stored.graph.engine() == Engine::Embedded),
            ),
            Err(Error::NoGraph { .. }) => (None, None),
            Err(Error::InvalidGraph { .. }) if options.engine.is_some() => {
                (Some(Engine::Graphify), None)
            }
            Err(error) => return Err(error),
        };
        match options.engine.or(built_by).unwrap_or_default() {
            Engine::Embedded => {
                let (is_code_only, replaces_foreign) =
                    (options.code_only, options.engine.is_some());
                self.index(
                    Plan {
                        existing,
                        is_code_only,
                        replaces_foreign,
                        ..Plan::default()
                    },
                    control,
                )
            }
            Engine::Graphify if options.engine.is_none() && self.graphify.cli().is_none() => {
                Err(Error::ForeignGraph {
                    path: self.location.graph.clone(),
                })
            }
            Engine::Graphify => graphify::build(self, options, built_by, lock, control),
        }
    }

    /// Takes in what has changed, with the engine that built the graph. With no graph it builds one.
    pub fn update(&self, options: BuildOptions, control: &Control<'_>) -> Result<Outcome, Error> {
        let lock = self.lock_for_writing(control)?;
        let look = Look::read_only();
        let (stored, freshness) = match self.look(look) {
            // An update never runs a language model.
            Err(Error::NoGraph { .. }) => {
                let code_only = options.code_only || options.engine == Some(Engine::Graphify);
                return self.build_locked(
                    BuildOptions {
                        code_only,
                        ..options
                    },
                    &lock,
                    control,
                );
            }
            looked => looked?,
        };
        let narrows = options.code_only
            && stored.graph.engine() == Engine::Embedded
            && !stored.graph.is_code_only;
        if freshness.state == State::Fresh && !narrows {
            return Ok(Outcome {
                graph: stored.graph,
                is_rewritten: false,
                files: None,
                backup: None,
                log: String::new(),
            });
        }
        self.refresh((stored, freshness), look, options, None, &lock, control)
    }

    fn refresh(
        &self,
        (stored, freshness): (Stored, Freshness),
        look: Look,
        options: BuildOptions,
        preview: Option<&mut dyn FnMut(Current)>,
        lock: &store::Lock,
        control: &Control<'_>,
    ) -> Result<Outcome, Error> {
        if stored.graph.engine() == Engine::Graphify {
            return graphify::update(self, &stored, &freshness, options, lock, control);
        }
        let (is_code_only, is_forced) = (
            options.code_only || stored.graph.is_code_only,
            options.force,
        );
        self.index(
            Plan {
                existing: Some(stored),
                updates: Some(look),
                is_code_only,
                is_forced,
                replaces_foreign: false,
                preview,
            },
            control,
        )
    }
}
