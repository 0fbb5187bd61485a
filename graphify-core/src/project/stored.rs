//! Loads what is on disk, from the cheapest source that is sure to be right.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use super::{Project, lock};
use crate::Error;
use crate::freshness::{Baseline, Digest, Memory, Scope, Snapshot, Stamp, Tree};
use crate::graph::Graph;

const GRAPH_CACHE: &str = "graph.bin";
const STAMP_CACHE: &str = "graph-stamp.bin";
const TREE_CACHE: &str = "tree.bin";

/// A graph and the hash of the file that it came from.
#[derive(Clone)]
pub struct Stored {
    pub graph: Arc<Graph>,
    pub digest: Digest,
}

/// One look at a project. Whatever has been read since it began is as good as what it would read itself,
/// so its steps, and callers who arrive together, share their work.
#[derive(Clone, Copy)]
pub struct Look {
    began: Instant,
    writes_caches: bool,
}

impl Look {
    pub fn caching() -> Self {
        Self {
            began: Instant::now(),
            writes_caches: true,
        }
    }

    /// One that leaves no stamps behind.
    pub fn read_only() -> Self {
        Self {
            began: Instant::now(),
            writes_caches: false,
        }
    }

    pub fn keeping_stamps(self) -> Self {
        Self {
            writes_caches: true,
            ..self
        }
    }
}

/// A value made from a file, good while the file's stamp stays the same.
pub struct Stamped<T>(Option<(Option<Stamp>, Instant, T)>);

impl<T> Default for Stamped<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Clone> Stamped<T> {
    fn get(
        &mut self,
        stamp: Option<Stamp>,
        look: Look,
        make: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let now = Instant::now();
        match &self.0 {
            Some((known, made, value))
                if stamp.is_some() && *known == stamp || *made > look.began =>
            {
                Ok(value.clone())
            }
            _ => make().inspect(|value| self.0 = Some((stamp, now, value.clone()))),
        }
    }
}

/// The tree of one scope, and its last scan.
pub struct Scanned {
    key: String,
    tree: Tree,
    last: Option<(Instant, Arc<Snapshot>)>,
}

fn stamp(path: &Path) -> Result<Option<Stamp>, std::io::Error> {
    let now = SystemTime::now();
    Ok(Stamp::settled(&path.metadata()?, now))
}

impl Project {
    /// The hash of the graph's file as it is now.
    pub(super) fn graph_digest(&self, look: Look) -> Result<Digest, Error> {
        let path = &self.location.graph;
        let stamp = stamp(path).map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::NoGraph { path: path.clone() },
            _ => Error::reading(path)(error),
        })?;
        lock(&self.digest).get(stamp, look, || {
            if let Some((_, digest)) = self
                .store
                .read::<(Stamp, Digest)>(STAMP_CACHE, "")
                .filter(|(known, _)| Some(*known) == stamp)
            {
                return Ok(digest);
            }
            Graph::check_size(path)?;
            let digest = Digest::of_file(path).map_err(Error::reading(path))?;
            if let Some(stamp) = stamp.filter(|_| look.writes_caches) {
                self.store.write(STAMP_CACHE, "", &(stamp, digest));
            }
            Ok(digest)
        })
    }

    /// The graph that is on disk now.
    pub(super) fn stored(&self, look: Look) -> Result<Stored, Error> {
        // Taken first, so that a graph which another thread has just stored is not dropped for an older hash.
        let mut loaded = lock(&self.loaded);
        let (path, digest) = (&self.location.graph, self.graph_digest(look)?);
        // The old graph goes before the new one is read, so that both are not in memory at once.
        let kept = loaded.take().filter(|known| known.digest == digest);
        let cached = || {
            Some(Stored {
                graph: Arc::new(self.store.read(GRAPH_CACHE, &digest.to_string())?),
                digest,
            })
        };
        let stored = match kept.or_else(cached) {
            Some(stored) => stored,
            None => {
                // The file may have been replaced since it was hashed, so what is read is hashed again.
                let bytes = Graph::read_bytes(path)?;
                let stored = Stored {
                    graph: Arc::new(Graph::from_json(&bytes, path)?),
                    digest: Digest::of(&bytes),
                };
                drop(bytes);
                self.cache_graph(&stored);
                stored
            }
        };
        Ok(loaded.insert(stored).clone())
    }

    /// Keeps a graph that was just written. A hash of the file before it must not push it out.
    pub(super) fn keep(&self, stored: Stored) {
        let mut loaded = lock(&self.loaded);
        *lock(&self.digest) = Stamped::default();
        *loaded = Some(stored);
    }

    pub(super) fn cache_graph(&self, stored: &Stored) {
        self.store
            .write(GRAPH_CACHE, &stored.digest.to_string(), &*stored.graph);
    }

    /// Our baseline, whichever graph it is for.
    pub(super) fn any_baseline(&self, look: Look) -> Result<Option<Arc<Baseline>>, Error> {
        let path = self.store.baseline();
        lock(&self.baseline).get(stamp(&path).ok().flatten(), look, || {
            Ok(Baseline::read(&path)?.map(Arc::new))
        })
    }

    /// Our baseline, if it is the one of this very graph.
    pub(super) fn baseline(
        &self,
        graph: Digest,
        look: Look,
    ) -> Result<Option<Arc<Baseline>>, Error> {
        Ok(self
            .any_baseline(look)?
            .filter(|baseline| baseline.artifact == graph))
    }

    /// The files of a scope as they are now. `key` differs whenever the scope may.
    pub(super) fn scan<S: Scope + 'static>(
        &self,
        key: &str,
        scope: impl FnOnce() -> S,
        look: Look,
    ) -> Result<Arc<Snapshot>, Error> {
        let mut known = lock(&self.tree);
        let Scanned { tree, last, .. } = match known.take_if(|known| known.key == key) {
            Some(same) => known.insert(same),
            None => {
                let memory: Memory = self.store.read(TREE_CACHE, "").unwrap_or_default();
                let tree = Tree::new(&self.location.root, scope()).remembering(memory);
                known.insert(Scanned {
                    key: key.into(),
                    tree,
                    last: None,
                })
            }
        };
        let snapshot = match last {
            Some((began, snapshot)) if *began > look.began => snapshot.clone(),
            _ => last.insert((Instant::now(), tree.scan()?)).1.clone(),
        };
        if let Some(memory) = look.writes_caches.then(|| tree.news()).flatten() {
            self.store.write(TREE_CACHE, "", memory);
        }
        Ok(snapshot)
    }
}
