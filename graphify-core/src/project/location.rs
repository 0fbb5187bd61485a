//! Finds the project that a folder belongs to, and keeps a path from leading out of a workspace.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::{Error, bounded};

pub(super) const OUTPUT_FOLDER: &str = "graphify-out";
pub(super) const CACHE_FOLDER: &str = ".dsh-cache";
const GRAPH_FILE: &str = "graph.json";
/// For a file that holds one path.
const MAX_POINTER_BYTES: u64 = 64 << 10;

/// A project's folder and its graph, which need not exist yet.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// The real path of the folder that the graph describes.
    pub root: PathBuf,
    /// The graph's file.
    pub graph: PathBuf,
}

/// How to get from a folder to its project.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Locator {
    /// A graph to use instead of searching: its file, its folder or its project. May be relative to the start.
    pub graph_path: Option<PathBuf>,
    /// Whether to look in the folders above the start.
    pub climbs: bool,
    /// The user's home folder, which is never taken for a project that has no graph.
    pub home: Option<PathBuf>,
}

impl Default for Locator {
    fn default() -> Self {
        Self {
            graph_path: None,
            climbs: true,
            home: std::env::home_dir(),
        }
    }
}

fn real_folder(path: &Path) -> Result<PathBuf, Error> {
    let real = dunce::canonicalize(path).map_err(Error::reading(path))?;
    Ok(if real.is_dir() {
        real
    } else {
        real.parent().unwrap_or(&real).into()
    })
}

fn is_submodule(folder: &Path) -> bool {
    bounded::text(&folder.join(".git"), MAX_POINTER_BYTES)
        .is_some_and(|link| link.contains("/modules/") && !link.contains("/worktrees/"))
}

impl Location {
    /// The project that is exactly this folder.
    pub fn at(root: &Path) -> Result<Self, Error> {
        std::fs::read_dir(root).map_err(Error::reading(root))?;
        real_folder(root).map(Self::standard)
    }

    fn standard(root: PathBuf) -> Self {
        Self {
            graph: root.join(OUTPUT_FOLDER).join(GRAPH_FILE),
            root,
        }
    }

    /// The folder that holds the graph.
    pub fn folder(&self) -> &Path {
        self.graph.parent().unwrap_or(&self.root)
    }

    /// Whether the graph is where a build puts it.
    pub fn is_standard(&self) -> bool {
        *self == Self::standard(self.root.clone())
    }

    /// Whether there is a `graph.json` or a store.
    fn has_graph(&self) -> bool {
        self.graph.symlink_metadata().is_ok() || self.folder().join(CACHE_FOLDER).is_dir()
    }

    /// The folder that Graphify says it scanned. Its `update .` writes just `.`, which says nothing.
    fn marked_root(&self) -> Option<PathBuf> {
        let marker = bounded::text(&self.folder().join(".graphify_root"), MAX_POINTER_BYTES)?;
        let marker = Path::new(marker.trim_matches(['\r', '\n']));
        dunce::canonicalize(self.folder().join(marker))
            .ok()
            .filter(|root| root.is_dir() && marker != Path::new("."))
    }
}

impl Locator {
    /// Sets [`Self::graph_path`].
    #[must_use]
    pub fn with_graph_path(mut self, graph_path: Option<PathBuf>) -> Self {
        self.graph_path = graph_path;
        self
    }

    /// Sets [`Self::climbs`].
    #[must_use]
    pub fn with_climbs(mut self, climbs: bool) -> Self {
        self.climbs = climbs;
        self
    }

    /// Sets [`Self::home`].
    #[must_use]
    pub fn with_home(mut self, home: Option<PathBuf>) -> Self {
        self.home = home;
        self
    }

    /// The nearest project with a graph, or else the git work tree around `start`, or else `start`.
    pub fn locate(&self, start: &Path) -> Result<Location, Error> {
        let start = real_folder(start)?;
        if let Some(configured) = &self.graph_path {
            return Ok(Self::configured(&start, &start.join(configured)));
        }
        let folders = || {
            start
                .ancestors()
                .take(if self.climbs { usize::MAX } else { 1 })
        };
        let work_tree = folders().find(|folder| folder.join(".git").exists());
        // A clone or a worktree is a project of its own, whatever it lies in. A submodule is part of its parent.
        let border = folders().find(|folder| folder.join(".git").exists() && !is_submodule(folder));
        let inside =
            folders().take_while(|folder| border.is_none_or(|border| folder.starts_with(border)));
        let is_too_far = |folder: &Path| folder != start && self.is_home(folder);
        let candidates = inside
            .take_while(|folder| !is_too_far(folder))
            .map(|folder| Location::standard(folder.into()));
        let Some(found) = candidates.into_iter().find(Location::has_graph) else {
            return Ok(Location::standard(
                work_tree
                    .filter(|tree| !self.is_home(tree))
                    .unwrap_or(&start)
                    .into(),
            ));
        };
        // The marker of a copied project still names the original, so it may only narrow the root.
        let narrowed = found
            .marked_root()
            .filter(|root| root.starts_with(&found.root) && !root.starts_with(found.folder()));
        Ok(Location {
            root: narrowed.unwrap_or(found.root),
            graph: found.graph,
        })
    }

    fn configured(start: &Path, path: &Path) -> Location {
        let path = dunce::canonicalize(path).unwrap_or_else(|_| path.into());
        let graph = match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("json") && !path.is_dir() => path,
            _ if path.join(GRAPH_FILE).exists() || path.ends_with(OUTPUT_FOLDER) => {
                path.join(GRAPH_FILE)
            }
            _ => Location::standard(path).graph,
        };
        let unrooted = Location {
            root: start.into(),
            graph,
        };
        let folder = unrooted.folder();
        let beside = folder.parent().filter(|_| folder.ends_with(OUTPUT_FOLDER));
        let implied = beside.unwrap_or(if folder.starts_with(start) {
            start
        } else {
            folder
        });
        Location {
            root: unrooted.marked_root().unwrap_or_else(|| implied.into()),
            graph: unrooted.graph.clone(),
        }
    }

    /// The project at `path`, which someone who is not trusted has named.
    ///
    /// Unless `allows_outside`, the path, the root and the graph must all really be in the
    /// workspace or in the workspace's own project.
    pub fn locate_from(
        &self,
        workspace: &Path,
        path: &Path,
        allows_outside: bool,
    ) -> Result<Location, Error> {
        let own = self.locate(workspace)?;
        let workspace = real_folder(workspace)?;
        let is_inside = |real: &Path| real.starts_with(&workspace) || real.starts_with(&own.root);
        let require_inside = |path: &Path| {
            // What does not exist is judged by the nearest folder that does, so a refusal reveals nothing.
            let real = path
                .ancestors()
                .find_map(|existing| dunce::canonicalize(existing).ok());
            match allows_outside || real.is_some_and(|real| is_inside(&real)) {
                true => Ok(()),
                false => Err(Error::OutsideWorkspace {
                    path: path.into(),
                    workspace: workspace.clone(),
                }),
            }
        };
        let asked = workspace.join(path);
        require_inside(&asked)?;
        if self.graph_path.is_some() && real_folder(&asked)?.starts_with(&own.root) {
            return Ok(own);
        }
        let found = Self {
            graph_path: None,
            ..self.clone()
        }
        .locate(&asked)?;
        if found != own {
            require_inside(&found.root)?;
        }
        // Even the workspace's own graph may be a link that its repository ships.
        if found != own || found.graph.is_symlink() || found.folder().is_symlink() {
            require_inside(&found.graph)?;
        }
        Ok(found)
    }

    /// Whether `folder` is the home folder, or holds it.
    pub(crate) fn is_home(&self, folder: &Path) -> bool {
        self.home
            .as_ref()
            .and_then(|home| dunce::canonicalize(home).ok())
            .is_some_and(|home| home.starts_with(folder))
    }

    /// Whether a graph may be built here without anyone asking: only in a git work tree, and never for home.
    pub fn may_build_unasked(&self, location: &Location) -> bool {
        let is_in_work_tree = crate::git::Checkout::around(&location.root).is_some();
        location.is_standard() && is_in_work_tree && !self.is_home(&location.root)
    }
}
