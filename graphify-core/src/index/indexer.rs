//! Holds the facts of a project's files, and works out which shards differ from those of an earlier graph.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::assemble::{self, Assembler};
use super::keys::{Claimant, join};
use super::link::link;
use super::source::SourceFile;
use crate::freshness::{Content, Digest, Snapshot};
use crate::graph::shard::{OUTSIDE, Shard};
use crate::graph::{Delta, FileId, Sharded};

pub struct Indexer {
    pub is_code_only: bool,
    /// In the order of the paths.
    files: Vec<SourceFile>,
}

impl Indexer {
    pub fn new(is_code_only: bool) -> Self {
        Self {
            is_code_only,
            files: Vec::new(),
        }
    }

    /// Another writer has changed the store, so any of its shards may differ from the last that this made.
    pub fn note_other_writer(&mut self) {}

    fn position(&self, path: &str) -> Result<usize, usize> {
        self.files.binary_search_by(|file| (*file.path).cmp(path))
    }

    /// The files of `now` whose facts it does not hold, and the paths that it holds and `now` lacks.
    pub fn differences<'s>(
        &self,
        now: &'s Snapshot,
    ) -> (Vec<(&'s str, &'s Content)>, Vec<Box<str>>) {
        let mut held = self.files.iter().peekable();
        let mut wanted = Vec::new();
        let mut gone = Vec::new();
        for (path, content) in now.iter() {
            while let Some(file) = held.next_if(|file| &*file.path < path) {
                gone.push(file.path.clone());
            }
            let own = held.next_if(|file| &*file.path == path);
            if own.is_none_or(|file| file.content != *content) {
                wanted.push((path, content));
            }
        }
        gone.extend(held.map(|file| file.path.clone()));
        (wanted, gone)
    }

    /// Takes in `changed`, forgets `gone`, and says how the graph then differs from `previous`.
    pub fn update(
        &mut self,
        changed: Vec<SourceFile>,
        gone: &[Box<str>],
        previous: Option<&Sharded>,
    ) -> Delta {
        let mut added = Vec::new();
        for file in changed {
            match self.position(&file.path) {
                Ok(position) => self.files[position] = file,
                Err(_) => added.push(file),
            }
        }
        self.files
            .retain(|file| gone.binary_search(&file.path).is_err());
        self.files.append(&mut added);
        self.files.sort_by(|a, b| a.path.cmp(&b.path));

        let files = &self.files;
        let keys: Vec<_> = files
            .par_iter()
            .map(|file| assemble::node_keys(file, self.is_code_only))
            .collect();
        let assembler = Assembler {
            files,
            keys: &keys,
            own_packages: &assemble::own_packages(files, &keys),
        };
        let linked = link(files);
        let claimants = files.iter().zip(&linked).map(|(file, linked)| Claimant {
            path: &file.path,
            is_test: file.is_test(),
            claims: &linked.claims,
        });
        let wirings = join(&claimants.collect::<Vec<_>>());
        let (shards, packages): (Vec<_>, Vec<_>) = linked
            .into_par_iter()
            .enumerate()
            .map(|(file, linked)| {
                let (shard, packages) =
                    assembler.shard(FileId(file as u32), &linked, &wirings[file]);
                (if_changed(shard, previous), packages)
            })
            .unzip();
        let packages: BTreeSet<&str> = packages.iter().flatten().map(|name| &**name).collect();
        let outside = if_changed(assemble::outside_shard(packages.into_iter()), previous);
        let old_paths = previous.iter().flat_map(|previous| previous.layers.iter());
        Delta {
            shards: shards.into_iter().flatten().chain(outside).collect(),
            removed: old_paths
                .filter(|&(path, _)| path != OUTSIDE && self.position(path).is_err())
                .map(|(path, _)| path.into())
                .collect(),
        }
    }
}

/// A shard and its fingerprint, unless `previous` has the same.
fn if_changed(shard: Shard, previous: Option<&Sharded>) -> Option<(Shard, Digest)> {
    let fingerprint = shard.fingerprint();
    let old = previous.and_then(|previous| previous.layers.summary(&shard.path));
    if old.is_some_and(|old| old.fingerprint == fingerprint) {
        return None;
    }
    Some((shard, fingerprint))
}
