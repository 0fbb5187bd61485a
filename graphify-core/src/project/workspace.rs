//! What both engines read of a project: its working tree, its `graph.json` and that file's baseline.
//!
//! Each is remembered, and read again only if it may have changed. No lock here is held while another is taken,
//! except that `loaded` comes before `graph_file`.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Instant, SystemTime};

use serde::{Deserialize, Serialize};

use super::location::Location;
use super::store::Store;
use crate::Error;
use crate::freshness::{Baseline, Digest, ScanState, Scope, Snapshot, Stamp, Status, Tree};
use crate::graph::{Graph, Provenance};
use crate::index::{SourceOptions, Sources};

const GRAPH_CACHE: &str = "graph.bin";
const GRAPH_FILE_CACHE: &str = "graph-file.bin";
const TREE_CACHE: &str = "tree.bin";

pub struct Workspace {
    pub location: Location,
    pub sources: SourceOptions,
    pub store: Store,
    graph_file: Mutex<Stamped<GraphFile>>,
    loaded: Mutex<Option<JsonGraph>>,
    baseline: Mutex<Stamped<Option<Arc<Baseline>>>>,
    tree: Mutex<Option<ScannedTree>>,
}

/// What `graph.json` is.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct GraphFile {
    pub digest: Digest,
    pub provenance: Provenance,
    pub is_code_only: bool,
}

impl GraphFile {
    pub fn of(graph: &Graph, digest: Digest) -> Self {
        Self {
            digest,
            provenance: graph.attributes.provenance,
            is_code_only: graph.attributes.is_code_only,
        }
    }
}

/// The graph of a `graph.json`, and the hash of that file.
#[derive(Clone)]
pub struct JsonGraph {
    pub graph: Arc<Graph>,
    pub digest: Digest,
}

/// The moment at which a check began. Whatever has been read since is as good as what the check would read
/// itself, so its steps, and callers who arrive together, share their work.
#[derive(Clone, Copy)]
pub struct Epoch {
    began: Instant,
    writes_caches: bool,
}

impl Epoch {
    pub fn caching() -> Self {
        Self::read_only().keeping_stamps()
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

/// Every critical section leaves its data whole, so a panic in one call need not fail all later ones.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A value made from a file, good while the file's stamp stays the same.
struct Stamped<T>(Option<(Option<Stamp>, Instant, T)>);

impl<T: Clone> Stamped<T> {
    fn get(&self, stamp: Option<Stamp>, epoch: Epoch) -> Option<T> {
        let (known, read_at, value) = self.0.as_ref()?;
        if stamp.is_some() && *known == stamp || *read_at > epoch.began {
            return Some(value.clone());
        }
        None
    }
}

/// The tree of one scope, and its last scan.
struct ScannedTree {
    key: String,
    tree: Tree,
    last: Option<(Instant, Arc<Snapshot>)>,
}

fn stamp(path: &Path) -> io::Result<Option<Stamp>> {
    let now = SystemTime::now();
    Ok(Status::of(path)?.settled_stamp(now))
}

impl Workspace {
    pub fn new(location: Location, sources: SourceOptions) -> Self {
        Self {
            store: Store::new(&location, &sources),
            sources,
            location,
            graph_file: Mutex::new(Stamped(None)),
            loaded: Mutex::default(),
            baseline: Mutex::new(Stamped(None)),
            tree: Mutex::default(),
        }
    }

    /// The files that the embedded indexer reads.
    pub fn scope(&self, is_code_only: bool) -> Sources {
        Sources {
            is_code_only,
            options: self.sources.clone(),
        }
    }

    /// What `graph.json` is now, if there is one. It is hashed only if its stamp is new, and parsed only if its hash is.
    pub fn graph_file(&self, epoch: Epoch) -> Result<Option<GraphFile>, Error> {
        let path = &self.location.graph;
        let began = Instant::now();
        let stamp = match stamp(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            stamp => stamp.map_err(Error::reading(path))?,
        };
        if let Some(known) = lock(&self.graph_file).get(stamp, epoch) {
            return Ok(Some(known));
        }
        let cached: Option<(Option<Stamp>, GraphFile)> = self.store.read(GRAPH_FILE_CACHE, "");
        let file = match cached {
            Some((known, file)) if stamp.is_some() && known == stamp => file,
            _ => {
                Graph::check_size(path)?;
                let digest = Digest::of_file(path).map_err(Error::reading(path))?;
                let file = match cached {
                    Some((_, file)) if file.digest == digest => file,
                    _ => {
                        let read = self.load(digest)?;
                        GraphFile::of(&read.graph, read.digest)
                    }
                };
                if epoch.writes_caches && cached != Some((stamp, file)) {
                    self.store.write(GRAPH_FILE_CACHE, "", &(stamp, file));
                }
                file
            }
        };
        *lock(&self.graph_file) = Stamped(Some((stamp, began, file)));
        Ok(Some(file))
    }

    /// Notes a `graph.json` that we have just written, so that nobody parses it to learn whose it is.
    pub fn note_export(&self, file: GraphFile) {
        self.store
            .write(GRAPH_FILE_CACHE, "", &(None::<Stamp>, file));
        *lock(&self.graph_file) = Stamped(None);
    }

    /// The graph of `graph.json` as it is now.
    pub fn json_graph(&self, epoch: Epoch) -> Result<JsonGraph, Error> {
        match self.graph_file(epoch)? {
            Some(file) => self.load(file.digest),
            None => Err(Error::NoGraph {
                path: self.location.graph.clone(),
            }),
        }
    }

    /// Frees the graph of `graph.json`, once the store has taken its place.
    pub fn unload(&self) {
        lock(&self.loaded).take();
    }

    fn load(&self, digest: Digest) -> Result<JsonGraph, Error> {
        let mut loaded = lock(&self.loaded);
        // The old graph goes before the new one is read, so that both are not in memory at once.
        let kept = loaded.take().filter(|known| known.digest == digest);
        let cached = || {
            let bytes = self.store.read_bytes(GRAPH_CACHE, &digest.to_string())?;
            let graph = Arc::new(Graph::from_cache(&bytes)?);
            Some(JsonGraph { graph, digest })
        };
        let read = match kept.or_else(cached) {
            Some(read) => read,
            None => self.parse()?,
        };
        Ok(loaded.insert(read).clone())
    }

    fn parse(&self) -> Result<JsonGraph, Error> {
        let path = &self.location.graph;
        let bytes = Graph::read_bytes(path)?;
        let graph = Arc::new(Graph::from_json(&bytes, path)?);
        // The file may have been replaced since it was hashed, so what is read is hashed again.
        let digest = Digest::of(&bytes);
        drop(bytes);
        // Our own export is about to be replaced by a store, which is quicker still.
        let is_kept =
            graph.attributes.provenance != Provenance::Ours || !self.location.is_standard();
        if is_kept && let Some(cache) = graph.to_cache() {
            let _ = self
                .store
                .write_bytes(GRAPH_CACHE, &digest.to_string(), &cache);
        }
        Ok(JsonGraph { graph, digest })
    }

    /// Our baseline, whichever graph it is for.
    pub fn any_baseline(&self, epoch: Epoch) -> Result<Option<Arc<Baseline>>, Error> {
        let path = self.store.baseline();
        let mut known = lock(&self.baseline);
        let began = Instant::now();
        let stamp = stamp(&path).ok().flatten();
        if let Some(baseline) = known.get(stamp, epoch) {
            return Ok(baseline);
        }
        let baseline = Baseline::read(&path)?.map(Arc::new);
        *known = Stamped(Some((stamp, began, baseline.clone())));
        Ok(baseline)
    }

    /// Our baseline, if it is the one of the `graph.json` with this hash.
    pub fn baseline(&self, graph: Digest, epoch: Epoch) -> Result<Option<Arc<Baseline>>, Error> {
        let baseline = self.any_baseline(epoch)?;
        Ok(baseline.filter(|baseline| baseline.artifact == graph))
    }

    /// The files of a scope as they are now. `key` differs whenever the scope may.
    pub fn scan<S: Scope + 'static>(
        &self,
        key: &str,
        scope: impl FnOnce() -> S,
        epoch: Epoch,
    ) -> Result<Arc<Snapshot>, Error> {
        let mut known = lock(&self.tree);
        known.take_if(|known| known.key != key);
        let ScannedTree { tree, last, .. } = known.get_or_insert_with(|| {
            let state: ScanState = self.store.read(TREE_CACHE, "").unwrap_or_default();
            ScannedTree {
                key: key.into(),
                tree: Tree::new(&self.location.root, scope()).with_state(state),
                last: None,
            }
        });
        let snapshot = match last.take() {
            Some((began, snapshot)) if began > epoch.began => {
                last.insert((began, snapshot)).1.clone()
            }
            earlier => {
                // A snapshot that nobody else holds can be changed in place.
                drop(earlier);
                last.insert((Instant::now(), tree.scan()?)).1.clone()
            }
        };
        if epoch.writes_caches
            && let Some(state) = tree.unsaved_state()
        {
            self.store.write(TREE_CACHE, "", state);
        }
        Ok(snapshot)
    }
}
