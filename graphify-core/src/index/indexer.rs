//! Holds the facts of a project's files, and works out which shards differ from those of an earlier graph.
//!
//! After an edit, a file's shard is made again if the [`Resolver`] says that its links may differ, or if what the
//! joined keys add to it does. Of those shards, only the ones that come out differently are written.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::assemble::{self, Assembler, NodeKeys};
use super::keys::{self, Claimant, Wiring};
use super::link::{Edit, Linked, Resolver};
use super::order::FileOrder;
use super::source::SourceFile;
use crate::freshness::{Content, Digest, Snapshot};
use crate::graph::shard::{NodeKey, OUTSIDE, Shard};
use crate::graph::{Delta, FileId, Sharded};

pub struct Indexer {
    pub is_code_only: bool,
    is_incremental: bool,
    /// In the order of the paths.
    files: Vec<SourceFile>,
    resolver: Resolver,
    results: Results,
    /// Whether the graph that the next update is compared with is the one that the last led to.
    is_in_step: bool,
}

/// What is kept of the files' shards, and of the steps towards them.
#[derive(Default)]
struct Results {
    keys: FxHashMap<FileId, NodeKeys>,
    own_packages: FxHashMap<Box<str>, NodeKey>,
    /// This and `wirings` leave out the files that have none.
    claims: FxHashMap<FileId, keys::Resolved>,
    wirings: FxHashMap<FileId, Wiring>,
    /// Each shard's fingerprint, and the outside packages that it names.
    shards: FxHashMap<FileId, (Digest, Vec<Box<str>>)>,
    /// How many shards name each outside package.
    outside: BTreeMap<Box<str>, u32>,
}

impl Indexer {
    /// One that remembers what each file read, so that its later updates are quick.
    pub fn incremental(is_code_only: bool) -> Self {
        Self {
            is_incremental: true,
            resolver: Resolver::new(true),
            ..Self::once(is_code_only)
        }
    }

    /// One that forgets all after its first update.
    pub fn once(is_code_only: bool) -> Self {
        Self {
            is_code_only,
            is_incremental: false,
            files: Vec::new(),
            resolver: Resolver::new(false),
            results: Results::default(),
            is_in_step: false,
        }
    }

    /// Another writer has changed the store, so any of its shards may differ from the last that this made.
    pub fn note_other_writer(&mut self) {
        self.is_in_step = false;
    }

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

    /// Takes in `changed` and forgets `gone`, both in the order of the paths.
    ///
    /// Returns how the graph then differs from `previous`, and how many files were linked.
    pub fn update(
        &mut self,
        changed: Vec<SourceFile>,
        gone: &[Box<str>],
        previous: Option<&Sharded>,
    ) -> (Delta, usize) {
        let edit = self.take_in(changed, gone);
        let edited: FxHashSet<_> = edit.new.iter().copied().collect();
        let old: Vec<_> = edit.old.iter().map(|&(file, _)| file).collect();
        let outdated = self.resolver.update(&self.files, edit);
        let mut has_new_outside = !self.is_in_step;
        for file in old.into_iter().filter(|file| !edited.contains(file)) {
            has_new_outside |= self.results.forget(file);
        }
        let order = self.resolver.order();
        let keys_of = |&file: &FileId| {
            (
                file,
                assemble::node_keys(&self.files[order.position(file)], self.is_code_only),
            )
        };
        self.results.keys.par_extend(edited.par_iter().map(keys_of));

        let mut wanted = outdated.files;
        if outdated.has_new_layout {
            let keys = order.ids().iter().map(|file| &self.results.keys[file]);
            let own_packages = assemble::own_packages(self.files.iter().zip(keys));
            if std::mem::replace(&mut self.results.own_packages, own_packages)
                != self.results.own_packages
            {
                wanted = order.ids().to_vec();
            }
        }
        if !self.is_in_step {
            wanted.extend(self.unlike(previous));
            wanted.sort_unstable();
            wanted.dedup();
        }

        let (mut linked, mut reads) = self.resolver.link(&self.files, &wanted);
        let has_new_claims = self.results.take_claims(&wanted, &mut linked);
        let mut rewired = self.results.wired_to(&edited);
        if has_new_claims || outdated.has_new_layout {
            rewired.extend(self.results.join(&self.files, self.resolver.order()));
        }
        let is_left = |file: &FileId| {
            wanted.binary_search(file).is_err() && self.resolver.order().contains(*file)
        };
        let rewired: Vec<_> = rewired.into_iter().filter(is_left).collect();
        let (more_linked, more_reads) = self.resolver.link(&self.files, &rewired);
        linked.extend(more_linked);
        reads.extend(more_reads);
        wanted.extend(rewired);

        let assembler = Assembler {
            files: &self.files,
            order: self.resolver.order(),
            keys: &self.results.keys,
            own_packages: &self.results.own_packages,
        };
        let no_wiring = Wiring::default();
        let assemble = |(&file, linked): (&FileId, Linked<'_>)| {
            let wiring = self.results.wirings.get(&file).unwrap_or(&no_wiring);
            let (shard, packages) = assembler.shard(file, &linked, wiring);
            let fingerprint = shard.fingerprint();
            (
                if_changed(shard, fingerprint, previous),
                (file, fingerprint, packages),
            )
        };
        let (shards, made): (Vec<_>, Vec<_>) = wanted.par_iter().zip(linked).map(assemble).unzip();
        self.resolver.record(reads);
        for (file, fingerprint, packages) in made {
            has_new_outside |= self.results.note_shard(file, Some((fingerprint, packages)));
        }
        let mut shards: Vec<_> = shards.into_iter().flatten().collect();
        shards.sort_by(|a, b| a.0.path.cmp(&b.0.path));
        if has_new_outside {
            let shard = assemble::outside_shard(self.results.outside.keys().map(|name| &**name));
            let fingerprint = shard.fingerprint();
            shards.extend(if_changed(shard, fingerprint, previous));
        }

        let mut removed = gone.to_vec();
        if !std::mem::replace(&mut self.is_in_step, true) {
            let stored = previous.iter().flat_map(|previous| previous.layers.iter());
            let is_gone = |path: &&str| *path != OUTSIDE && self.position(path).is_err();
            removed = stored
                .map(|(path, _)| path)
                .filter(is_gone)
                .map(Box::from)
                .collect();
        }
        if !self.is_incremental {
            // The facts are freed before the shards are grouped and encoded.
            *self = Self::once(self.is_code_only);
        }
        (Delta { shards, removed }, wanted.len())
    }

    /// Puts the new versions in place of the old, and gives new files their ids.
    fn take_in(&mut self, changed: Vec<SourceFile>, gone: &[Box<str>]) -> Edit {
        let ids = self.resolver.order().ids();
        let is_sweeping = (changed.len() + gone.len()) * 2 > self.files.len().max(64);
        let mut edit = Edit {
            old: Vec::new(),
            new: Vec::new(),
            order: None,
        };
        let mut added = Vec::new();
        for file in changed {
            match self.position(&file.path) {
                Ok(position) => {
                    edit.old.push((
                        ids[position],
                        std::mem::replace(&mut self.files[position], file),
                    ));
                    edit.new.push(ids[position]);
                }
                Err(_) => added.push(file),
            }
        }
        let is_first = ids.is_empty();
        let mut has_room = true;
        if !added.is_empty() || !gone.is_empty() {
            let mut all = Vec::with_capacity(self.files.len() + added.len());
            for (file, &id) in self.files.drain(..).zip(ids) {
                if gone.binary_search(&file.path).is_ok() {
                    edit.old.push((id, file));
                } else {
                    all.push((Some(id), file));
                }
            }
            all.extend(added.into_iter().map(|file| (None, file)));
            all.sort_by(|a, b| a.1.path.cmp(&b.1.path));
            let kept: Vec<_>;
            (kept, self.files) = all.into_iter().unzip();
            edit.order = FileOrder::filled(&kept);
            has_room = edit.order.is_some();
            let new_ids = edit.order.iter().flat_map(FileOrder::ids).zip(kept);
            edit.new.extend(
                new_ids
                    .filter(|(_, kept)| kept.is_none())
                    .map(|(&id, _)| id),
            );
            edit.new.sort_unstable();
        }
        if is_first || is_sweeping || !has_room {
            return self.start_over();
        }
        edit
    }

    /// Forgets all but the facts.
    fn start_over(&mut self) -> Edit {
        self.resolver = Resolver::new(self.is_incremental);
        self.results = Results::default();
        self.is_in_step = false;
        let order = if self.is_incremental {
            FileOrder::spaced(self.files.len())
        } else {
            FileOrder::dense(self.files.len())
        };
        Edit {
            old: Vec::new(),
            new: order.ids().to_vec(),
            order: Some(order),
        }
    }

    /// The files whose shards in `graph` are not the last that this made.
    fn unlike(&self, graph: Option<&Sharded>) -> Vec<FileId> {
        let mut unlike = Vec::new();
        for (source, file) in self.files.iter().zip(self.resolver.order().ids()) {
            let stored = graph.and_then(|graph| graph.layers.summary(&source.path));
            let made = self.results.shards.get(file);
            if stored
                .zip(made)
                .is_none_or(|(stored, made)| stored.fingerprint != made.0)
            {
                unlike.push(*file);
            }
        }
        unlike
    }
}

impl Results {
    /// Says whether the outside packages changed.
    fn forget(&mut self, file: FileId) -> bool {
        self.keys.remove(&file);
        self.claims.remove(&file);
        self.note_shard(file, None)
    }

    /// Says whether the outside packages changed.
    fn note_shard(&mut self, file: FileId, shard: Option<(Digest, Vec<Box<str>>)>) -> bool {
        let mut has_changed = false;
        for name in shard.iter().flat_map(|(_, packages)| packages) {
            let count = self.outside.entry(name.clone()).or_default();
            has_changed |= *count == 0;
            *count += 1;
        }
        let old = match shard {
            Some(shard) => self.shards.insert(file, shard),
            None => self.shards.remove(&file),
        };
        for name in old.into_iter().flat_map(|(_, packages)| packages) {
            if let Some(count) = self.outside.get_mut(&name) {
                *count -= 1;
                if *count == 0 {
                    self.outside.remove(&name);
                    has_changed = true;
                }
            }
        }
        has_changed
    }

    /// Keeps the claims of files that were just linked, and says whether any differ.
    fn take_claims(&mut self, files: &[FileId], linked: &mut [Linked<'_>]) -> bool {
        let mut has_changed = false;
        for (&file, linked) in files.iter().zip(linked) {
            let claims = std::mem::take(&mut linked.claims);
            has_changed |= self.claims.remove(&file).unwrap_or_default() != claims;
            if claims != keys::Resolved::default() {
                self.claims.insert(file, claims);
            }
        }
        has_changed
    }

    /// The files with a wired link to or from one of `edited`, where the same place may now hold another node.
    fn wired_to(&self, edited: &FxHashSet<FileId>) -> FxHashSet<FileId> {
        let touches = |link: &keys::WiredLink| {
            edited.contains(&link.from.file) || edited.contains(&link.to.file)
        };
        let wirings = self
            .wirings
            .iter()
            .filter(|(_, wiring)| wiring.links.iter().any(touches));
        wirings.map(|(&file, _)| file).collect()
    }

    /// Joins all claims again, and returns the files whose wiring differs.
    fn join(&mut self, files: &[SourceFile], order: &FileOrder) -> Vec<FileId> {
        let no_claims = keys::Resolved::default();
        let claimants = files
            .iter()
            .zip(order.ids())
            .map(|(source, file)| Claimant {
                path: &source.path,
                is_test: source.is_test(),
                claims: self.claims.get(file).unwrap_or(&no_claims),
            });
        let wirings = keys::join(&claimants.collect::<Vec<_>>(), order);
        let mut before = std::mem::take(&mut self.wirings);
        let mut rewired = Vec::new();
        for (&file, wiring) in order.ids().iter().zip(wirings) {
            if before.remove(&file).unwrap_or_default() != wiring {
                rewired.push(file);
            }
            if wiring != Wiring::default() {
                self.wirings.insert(file, wiring);
            }
        }
        rewired
    }
}

/// A shard and its fingerprint, unless `previous` has the same.
fn if_changed(
    shard: Shard,
    fingerprint: Digest,
    previous: Option<&Sharded>,
) -> Option<(Shard, Digest)> {
    let old = previous.and_then(|previous| previous.layers.summary(&shard.path));
    if old.is_some_and(|old| old.fingerprint == fingerprint) {
        return None;
    }
    Some((shard, fingerprint))
}
