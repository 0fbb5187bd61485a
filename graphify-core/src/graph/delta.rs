//! The shards in which one graph differs from another, and how they are put on top of it.

use std::io;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::communities;
use super::shard::{NodeKey, Shard, ShardNode};
use super::sharded::Sharded;
use crate::freshness::Digest;
use crate::segments::{Layers, Record};

/// Shards that are encoded at once, by all cores.
const BATCH: usize = 512;

/// Both lists are in the order of the paths.
pub struct Delta {
    /// Each with its fingerprint.
    pub shards: Vec<(Shard, Digest)>,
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

        let loses_text = |(shard, _): &(Shard, Digest)| {
            let Some(old) = previous.layers.position(&shard.path) else {
                return false;
            };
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
        let (mut shards, fingerprints): (Vec<_>, Vec<_>) = self.shards.into_iter().unzip();
        let empty = Layers::default();
        let (below, community_count) = match communities {
            Communities::None => (&empty, 0),
            Communities::Detected => (&empty, communities::detect(&mut shards)),
            Communities::CarriedOver(previous) => (
                &previous.layers,
                communities::carry_over(&mut shards, previous),
            ),
        };
        let mut pending = shards.into_iter().zip(fingerprints).peekable();
        let mut removed = self.removed.iter().peekable();
        let batches = std::iter::from_fn(|| {
            let batch: Vec<_> = pending.by_ref().take(BATCH).collect();
            let encode = |(shard, fingerprint)| Shard::into_record(shard, fingerprint);
            let mut records: Vec<_> = batch.into_par_iter().map(encode).collect();
            let next = pending.peek().map(|(shard, _)| &shard.path);
            while let Some(path) = removed.next_if(|&path| next.is_none_or(|next| path < next)) {
                records.push(Record::removal(path));
            }
            records.sort_by(|a, b| a.path.cmp(&b.path));
            if records.is_empty() {
                None
            } else {
                Some(records)
            }
        });
        let layers = below.with(batches.flatten(), place)?;
        Ok(Sharded::new(layers, community_count))
    }
}
