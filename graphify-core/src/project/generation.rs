//! One committed state of the embedded graph: its segments, and the small file that names them.
//!
//! A commit writes a new segment and then replaces the head in one step. A reader reads the head and opens
//! what it names, so it sees one whole generation, and keeps that for as long as it likes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::store::{Lock, Store};
use crate::Error;
use crate::freshness::Content;
use crate::graph::{Communities, Delta, Graph, Sharded};
use crate::segments::{Layers, SegmentFile};

const HEAD: &str = "graph.head";
const SEGMENT_PREFIX: &str = "graph-";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Head {
    segments: Vec<SegmentFile>,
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
        is_code_only: bool,
    ) -> Result<Self, Error> {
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

    /// Removes the segments that the committed generation does not need.
    pub fn sweep(store: &Store, lock: &Lock) {
        let head: Option<Head> = store.read(HEAD, "");
        let kept = head.map(|head| head.segments).unwrap_or_default();
        store.sweep(SEGMENT_PREFIX, &kept, lock);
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
