//! What a caller asks of a project, and what it gets.

use std::path::PathBuf;
use std::sync::Arc;

use super::verdict::Freshness;
use crate::graph::{Engine, Graph};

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
    /// It fails with [`Error::NoGraph`](crate::Error::NoGraph).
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
    /// False if it and its exports were up to date already.
    pub is_rewritten: bool,
    /// How many files the embedded indexer parsed, and of how many.
    pub files: Option<(usize, usize)>,
    /// How many files it linked: those that changed, and those that depend on what did.
    pub linked_files: Option<usize>,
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

impl Outcome {
    pub(super) fn rewritten(graph: Arc<Graph>) -> Self {
        Self {
            graph,
            is_rewritten: true,
            files: None,
            linked_files: None,
            backup: None,
            log: String::new(),
        }
    }
}

impl Current {
    pub(super) fn checked(graph: Arc<Graph>, freshness: Freshness) -> Self {
        Self {
            graph,
            freshness: Some(freshness),
        }
    }
}
