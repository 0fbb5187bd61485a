//! The shards in which one graph differs from another, and how they are put on top of it.

use std::io;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::communities::Grouping;
use super::shard::{NodeKey, PackedShard, ShardNode, batches};
use super::sharded::Sharded;
use crate::segments::Layers;

/// Both lists are in the order of the paths.
pub struct Delta {
    pub shards: Vec<PackedShard>,
    pub removed: Vec<Box<str>>,
}

/// What a delta is put on, which decides where its nodes' communities come from.
#[derive(Clone, Copy)]
pub enum Communities<'a> {
    /// It is a whole graph, of which nobody will ask for them.
    None,
    /// It is a whole graph.
    Detected,
    /// It changes this graph.
    CarriedOver(&'a Sharded),
}

impl Delta {
    /// Whether `previous` has a name, a signature or a summary that this takes away.
    pub fn removes_text_of(&self, previous: &Sharded) -> bool {
        fn text(own: &ShardNode) -> (NodeKey, &str, &str) {
            (own.key, &own.node.signature, &own.node.doc)
        }

        let loses_text = |shard: &PackedShard| {
            let Some(old) = previous.layers.position(&shard.path) else {
                return false;
            };
            let shard = shard.unpack();
            let now: FxHashSet<_> = shard.nodes.iter().map(text).collect();
            previous
                .stored_nodes(old)
                .iter()
                .any(|old| !now.contains(&text(old)))
        };
        !self.removed.is_empty() || self.shards.iter().any(loses_text)
    }

    /// The graph with these shards. `place` is as for [`Layers::with`].
    pub fn apply(
        self,
        communities: Communities<'_>,
        place: Option<(&Path, &str)>,
    ) -> io::Result<Sharded> {
        let empty = Layers::default();
        let (below, mut grouping) = match communities {
            Communities::None => (&empty, Grouping::None),
            Communities::Detected => (&empty, Grouping::detect(&self.shards)),
            Communities::CarriedOver(previous) => (&previous.layers, Grouping::after(previous)),
        };
        let lengths: Vec<_> = batches(&self.shards).map(<[_]>::len).collect();
        let mut pending = self.shards.into_iter();
        let encode_next = |length| {
            let batch: Vec<_> = pending.by_ref().take(length).collect();
            let unpack = |packed: PackedShard| (packed.unpack(), packed.fingerprint);
            let mut shards: Vec<_> = batch.into_par_iter().map(unpack).collect();
            for (shard, _) in &mut shards {
                grouping.assign(shard);
            }
            let shards = shards.into_par_iter();
            let records = shards.map(|(shard, fingerprint)| shard.into_record(fingerprint));
            records.collect::<Vec<_>>()
        };
        let records = lengths.into_iter().flat_map(encode_next);
        let layers = below.with(records, &self.removed, place)?;
        Ok(Sharded::new(layers, grouping.count()))
    }
}
