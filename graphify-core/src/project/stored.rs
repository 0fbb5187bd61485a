//! Loads what is on disk, from the cheapest source that is sure to be right.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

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

/// A value made from a file, good while the file's stamp stays the same.
pub struct Stamped<T>(Option<(Stamp, T)>);

impl<T> Default for Stamped<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Clone> Stamped<T> {
    fn get(&mut self, stamp: Option<Stamp>, make: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        match &self.0 {
            Some((known, value)) if Some(*known) == stamp => Ok(value.clone()),
            _ => make().inspect(|value| self.0 = stamp.zip(Some(value.clone()))),
        }
    }
}

/// Whether a look at the project may leave caches behind.
#[derive(Clone, Copy, PartialEq)]
pub enum Caching {
    Write,
    ReadOnly,
}

fn stamp(path: &Path) -> Result<Option<Stamp>, std::io::Error> {
    let now = SystemTime::now();
    Ok(Stamp::settled(&path.metadata()?, now))
}

impl Project {
    /// The hash of the graph's file as it is now.
    pub(super) fn graph_digest(&self, caching: Caching) -> Result<Digest, Error> {
        let path = &self.location.graph;
        let stamp = stamp(path).map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::NoGraph { path: path.clone() },
            _ => Error::reading(path)(error),
        })?;
        lock(&self.digest).get(stamp, || {
            if let Some((_, digest)) =
                self.store.read::<(Stamp, Digest)>(STAMP_CACHE, "").filter(|(known, _)| Some(*known) == stamp)
            {
                return Ok(digest);
            }
            Graph::check_size(path)?;
            let digest = Digest::of_file(path).map_err(Error::reading(path))?;
            if let Some(stamp) = stamp.filter(|_| caching == Caching::Write) {
                self.store.write(STAMP_CACHE, "", &(stamp, digest));
            }
            Ok(digest)
        })
    }

    /// The graph that is on disk now.
    pub(super) fn stored(&self, caching: Caching) -> Result<Stored, Error> {
        let (path, digest) = (&self.location.graph, self.graph_digest(caching)?);
        let mut loaded = lock(&self.loaded);
        // The old graph goes before the new one is read, so that both are not in memory at once.
        let kept = loaded.take().filter(|known| known.digest == digest);
        let cached =
            || Some(Stored { graph: Arc::new(self.store.read(GRAPH_CACHE, &digest.to_string())?), digest });
        let stored = match kept.or_else(cached) {
            Some(stored) => stored,
            None => {
                // The file may have been replaced since it was hashed, so what is read is hashed again.
                let bytes = Graph::read_bytes(path)?;
                let stored =
                    Stored { graph: Arc::new(Graph::from_json(&bytes, path)?), digest: Digest::of(&bytes) };
                drop(bytes);
                self.cache_graph(&stored);
                stored
            }
        };
        Ok(loaded.insert(stored).clone())
    }

    pub(super) fn cache_graph(&self, stored: &Stored) {
        self.store.write(GRAPH_CACHE, &stored.digest.to_string(), &*stored.graph);
    }

    /// Our baseline, whichever graph it is for.
    pub(super) fn any_baseline(&self) -> Result<Option<Arc<Baseline>>, Error> {
        let path = self.store.baseline();
        lock(&self.baseline).get(stamp(&path).ok().flatten(), || Ok(Baseline::read(&path)?.map(Arc::new)))
    }

    /// Our baseline, if it is the one of this very graph.
    pub(super) fn baseline(&self, graph: Digest) -> Result<Option<Arc<Baseline>>, Error> {
        Ok(self.any_baseline()?.filter(|baseline| baseline.artifact == graph))
    }

    /// The files of a scope as they are now. `key` differs whenever the scope may.
    pub(super) fn scan<S: Scope + 'static>(
        &self,
        key: &str,
        scope: impl FnOnce() -> S,
        caching: Caching,
    ) -> Result<Arc<Snapshot>, Error> {
        let mut known = lock(&self.tree);
        let (_, tree) = match known.take_if(|(known, _)| known == key) {
            Some(same) => known.insert(same),
            None => {
                let memory: Memory = self.store.read(TREE_CACHE, "").unwrap_or_default();
                known.insert((key.into(), Tree::new(&self.location.root, scope()).remembering(memory)))
            }
        };
        let snapshot = tree.scan()?;
        if let Some(memory) = (caching == Caching::Write).then(|| tree.news()).flatten() {
            self.store.write(TREE_CACHE, "", memory);
        }
        Ok(snapshot)
    }
}
