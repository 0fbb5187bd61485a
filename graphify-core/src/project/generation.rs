//! One committed state of the embedded graph: its segments, and the small file that names them.
//!
//! A commit writes a new segment and then replaces the head in one step. A reader reads the head and opens
//! what it names, so it sees one whole generation, and keeps that for as long as it likes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::parses;
use super::store::{Lock, Store};
use crate::Error;
use crate::freshness::Content;
use crate::graph::{Communities, Delta, Graph, Sharded};
use crate::index::{Checkpoint, Indexer, Parses};
use crate::segments::{Layers, SegmentFile};

const HEAD: &str = "graph.head";
const SEGMENT_PREFIX: &str = "graph-";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Head {
    segments: Vec<SegmentFile>,
    /// What the next update goes on from.
    checkpoint: Checkpoint,
    community_count: u32,
    is_code_only: bool,
    made_at: jiff::Timestamp,
}

#[derive(Clone)]
pub struct Generation {
    head: Head,
    pub graph: Arc<Graph>,
}

impl Generation {
    /// The one that is committed now, unless there is none or it is damaged. That may be `known`.
    pub fn open(store: &Store, known: Option<&Self>) -> Option<Self> {
        let mut head: Head = store.read(HEAD, "")?;
        let earlier = known.map(|known| &known.sharded().layers);
        if known.is_some_and(|known| known.head == head) && earlier.is_some_and(Layers::is_intact) {
            return known.cloned();
        }
        loop {
            if let Ok(layers) = Layers::open(&store.private_folder(), &head.segments, earlier) {
                let sharded = Sharded::new(layers, head.community_count);
                let graph = Arc::new(Graph::of_shards(sharded, head.is_code_only));
                return Some(Self { head, graph });
            }
            // A writer may have merged those segments away since the head was read.
            head = store.read(HEAD, "").filter(|newer| *newer != head)?;
        }
    }

    /// Writes the segment of a new generation, which nobody sees until it is committed.
    pub fn prepare(
        store: &Store,
        delta: Delta,
        previous: Option<&Self>,
        indexer: &Indexer,
    ) -> Result<Self, Error> {
        let is_code_only = indexer.is_code_only;
        let communities = match previous {
            Some(previous) => Communities::CarriedOver(previous.sharded()),
            None => Communities::Detected,
        };
        let write = || {
            delta.apply(
                communities,
                Some((&store.make_private_folder()?, SEGMENT_PREFIX)),
            )
        };
        let sharded = write().map_err(Error::writing(&store.private_folder()))?;
        Ok(Self {
            head: Head {
                segments: sharded.layers.files(),
                checkpoint: indexer.checkpoint(),
                community_count: sharded.community_count(),
                is_code_only,
                made_at: jiff::Timestamp::now(),
            },
            graph: Arc::new(Graph::of_shards(sharded, is_code_only)),
        })
    }

    pub fn commit(&self, store: &Store) -> Result<(), Error> {
        store.try_write(HEAD, "", &self.head)
    }

    /// Removes the segments that neither the committed generation nor the latest parses need.
    pub fn sweep(store: &Store, lock: &Lock) {
        let mut kept = parses::segments(store);
        if let Some(head) = store.read::<Head>(HEAD, "") {
            kept.extend(head.checkpoint.segments().cloned());
            kept.extend(head.segments);
        }
        store.sweep(&kept, lock);
    }

    /// The indexer as it was when it had made this, unless that is damaged. `parses` spares opening them again.
    pub fn indexer(&self, store: &Store, parses: &Parses) -> Option<Indexer> {
        let folder = store.private_folder();
        Indexer::open(&folder, &self.head.checkpoint, parses, self.is_code_only()).ok()
    }

    pub fn is(&self, other: &Self) -> bool {
        self.head == other.head
    }

    pub fn is_code_only(&self) -> bool {
        self.head.is_code_only
    }

    pub fn made_at(&self) -> jiff::Timestamp {
        self.head.made_at
    }

    pub fn sharded(&self) -> &Sharded {
        self.graph
            .sharded()
            .expect("a generation is made of shards")
    }

    /// What was read of each file, in the order of the paths. A hash is that of the very bytes that were parsed.
    pub fn files(&self) -> impl Iterator<Item = (&str, &Content)> {
        let shards = self.sharded().layers.iter();
        shards.filter_map(|(path, summary)| Some((path, summary.content.as_ref()?)))
    }
}
