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
pub struct Stamped<T> {
    stamp: Option<Stamp>,
    pub value: T,
}

impl<T> Stamped<T> {
    pub fn unverified(value: T) -> Self {
        Self { stamp: None, value }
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
    /// The graph that is on disk now.
    pub(super) fn stored(&self, caching: Caching) -> Result<Stored, Error> {
        let path = &self.location.graph;
        let mut loaded = lock(&self.loaded);
        let stamp = stamp(path).map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::NoGraph { path: path.clone() },
            _ => Error::reading(path)(error),
        })?;
        if let Some(known) = loaded.as_ref().filter(|known| stamp.is_some() && known.stamp == stamp) {
            return Ok(known.value.clone());
        }
        let recorded = self
            .store
            .read::<(Stamp, Digest)>(STAMP_CACHE, "")
            .filter(|(recorded, _)| Some(*recorded) == stamp);
        let digest = match recorded {
            Some((_, digest)) => digest,
            None => {
                Graph::check_size(path).and_then(|()| Digest::of_file(path).map_err(Error::reading(path)))?
            }
        };
        // The old graph goes before the new one is read, so that both are not in memory at once.
        let kept = loaded.take().map(|known| known.value).filter(|known| known.digest == digest);
        let cached =
            || Some(Stored { graph: Arc::new(self.store.read(GRAPH_CACHE, &digest.to_string())?), digest });
        let stored = match kept.or_else(cached) {
            Some(stored) => stored,
            None => {
                let bytes = Graph::read_bytes(path)?;
                let stored =
                    Stored { graph: Arc::new(Graph::from_json(&bytes, path)?), digest: Digest::of(&bytes) };
                drop(bytes);
                self.cache_graph(&stored);
                stored
            }
        };
        // The file may have been replaced between the stamp and the read.
        let stamp = stamp.filter(|_| stored.digest == digest);
        if let Some(stamp) = stamp.filter(|_| recorded.is_none() && caching == Caching::Write) {
            self.store.write(STAMP_CACHE, "", &(stamp, digest));
        }
        Ok(loaded.insert(Stamped { stamp, value: stored }).value.clone())
    }

    pub(super) fn cache_graph(&self, stored: &Stored) {
        self.store.write(GRAPH_CACHE, &stored.digest.to_string(), &*stored.graph);
    }

    /// Our baseline, if it is the one of this very graph.
    pub(super) fn baseline(&self, graph: Digest) -> Result<Option<Arc<Baseline>>, Error> {
        let (path, mut known) = (self.store.baseline(), lock(&self.baseline));
        let stamp = stamp(&path).ok().flatten();
        if stamp.is_none() || known.stamp != stamp {
            *known = Stamped { stamp, value: Baseline::read(&path)?.map(Arc::new) };
        }
        Ok(known.value.clone().filter(|baseline| baseline.artifact == graph))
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
