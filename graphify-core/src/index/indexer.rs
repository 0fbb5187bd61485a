//! Works out which shards differ from those of an earlier graph, and stores what the next update will need.
//!
//! After an edit, a file's shard is made again if the [`Resolver`] says that its links may differ, or if what the
//! joined keys add to it does. Of those shards, only the ones that come out differently are written.
//!
//! An indexer is opened from the [`Checkpoint`] of a graph, and reads from it only what an update leads to. What it
//! holds in memory between updates is a cache of that.

use std::io;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::assemble::{self, Assembler};
use super::damage::catching_damage;
use super::files::{Edit, Files};
use super::keys::{self, Claimant, Wiring};
use super::link::{Linked, Resolver, ResolverSegments};
use super::parses::{Parses, Revision};
use crate::graph::shard::{NodeKey, OUTSIDE, PackedShard};
use crate::graph::{Delta, FileId, Sharded};
use crate::segments::SegmentFile;

pub struct Indexer {
    pub is_code_only: bool,
    files: Files,
    resolver: Resolver,
    own_packages: FxHashMap<Box<str>, NodeKey>,
}

/// The segments that hold all that an indexer knew after an update.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    parses: Vec<SegmentFile>,
    resolver: ResolverSegments,
}

impl Checkpoint {
    pub fn segments(&self) -> impl Iterator<Item = &SegmentFile> {
        self.parses.iter().chain(self.resolver.iter())
    }
}

/// Which of the things that concern all files an update has changed so far.
#[derive(Default)]
struct News {
    claims: bool,
    packages: bool,
}

impl Indexer {
    /// One that knows no files.
    pub fn new(is_code_only: bool) -> Self {
        Self {
            is_code_only,
            files: Files::default(),
            resolver: Resolver::default(),
            own_packages: FxHashMap::default(),
        }
    }

    /// Goes on from a checkpoint in `folder`. `parses` spares opening those segments again.
    pub fn open(
        folder: &Path,
        checkpoint: &Checkpoint,
        parses: &Parses,
        is_code_only: bool,
    ) -> io::Result<Self> {
        let parses = Parses::open(folder, &checkpoint.parses, parses)?;
        let open = || Resolver::open(folder, &checkpoint.resolver, parses);
        let (resolver, files) = catching_damage(open)?;
        Ok(Self {
            is_code_only,
            own_packages: assemble::own_packages(&files, is_code_only),
            files,
            resolver,
        })
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            parses: self.parses().segments(),
            resolver: self.resolver.segments(),
        }
    }

    pub fn parses(&self) -> &Parses {
        self.files.parses()
    }

    /// Takes in `revision`, and returns how the graph then differs from `previous` and how many files were linked.
    ///
    /// `previous` is the graph that its last update led to, or any graph if it knows no files. It writes the segments
    /// of its next checkpoint to `folder`, and can take no further update without one, or after a failure.
    pub fn update(
        &mut self,
        revision: Revision,
        previous: Option<&Sharded>,
        folder: Option<&Path>,
    ) -> io::Result<(Delta, usize)> {
        catching_damage(|| {
            let mut edit = self.files.revise(revision);
            let held = edit.before.order().ids().len();
            let is_sweeping = edit.old.len().max(edit.new.len()) * 2 > held.max(64);
            let is_first = held == 0 || is_sweeping;
            if is_first {
                self.resolver = Resolver::default();
                edit = self.files.start_over();
            }
            let (mut shards, linked) = self.make_shards(&edit, folder)?;
            self.files.rest();
            self.resolver.finish(&self.files, &edit.gone, folder)?;

            shards.retain(|shard| {
                let old = previous.and_then(|previous| previous.layers.summary(&shard.path));
                old.is_none_or(|old| old.fingerprint != shard.fingerprint)
            });
            shards.sort_by(|a, b| a.path.cmp(&b.path));
            let mut removed = edit.gone;
            if let Some(previous) = previous.filter(|_| is_first) {
                let is_gone = |path: &&str| *path != OUTSIDE && self.files.id_of(path).is_none();
                let stored = previous.layers.iter().map(|(path, _)| path);
                removed = stored.filter(is_gone).map(Box::from).collect();
            }
            Ok((Delta { shards, removed }, linked))
        })
    }

    /// The shards that `edit` may have changed, and how many files were linked for them.
    fn make_shards(
        &mut self,
        edit: &Edit,
        folder: Option<&Path>,
    ) -> io::Result<(Vec<PackedShard>, usize)> {
        let outdated = self.resolver.update(&mut self.files, edit, folder)?;
        let mut wanted = outdated.files;
        if outdated.has_new_layout {
            let own_packages = assemble::own_packages(&self.files, self.is_code_only);
            if own_packages != self.own_packages {
                self.own_packages = own_packages;
                wanted = self.files.order().ids().to_vec();
            }
        }
        let mut news = News::default();
        let mut shards = self.link(&wanted, &mut news);

        let mut rewired = self.wired_to(&edit.new);
        if news.claims || outdated.has_new_layout {
            rewired.extend(self.join());
        }
        rewired.retain(|file| wanted.binary_search(file).is_err());
        rewired.sort_unstable();
        rewired.dedup();
        shards.extend(self.link(&rewired, &mut news));
        wanted.extend(rewired);
        self.wire(&wanted, &mut shards);

        if news.packages || edit.has_new_order {
            let all = self.files.order().ids().iter();
            let named = all.flat_map(|&file| &self.resolver.notebook.get(file).packages);
            let names: FxHashSet<_> = named.map(|name| &**name).collect();
            let mut names = Vec::from_iter(names);
            names.sort_unstable();
            shards.push(assemble::outside_shard(&names).pack());
        }
        Ok((shards, wanted.len()))
    }

    /// The shards of `wanted`, without what the joined keys add.
    fn link(&mut self, wanted: &[FileId], news: &mut News) -> Vec<PackedShard> {
        let assemble = |files: &Files, file, linked: Linked<'_>| {
            let assembler = Assembler {
                files,
                is_code_only: self.is_code_only,
                own_packages: &self.own_packages,
            };
            let (shard, packages) = assembler.shard(file, &linked);
            (shard.pack(), packages, linked.claims)
        };
        let made = self.resolver.link(&mut self.files, wanted, assemble);
        let mut shards = Vec::with_capacity(wanted.len());
        for (&file, (shard, packages, claims)) in wanted.iter().zip(made) {
            let notes = self.resolver.notebook.edit(file);
            news.claims |= notes.claims != claims;
            news.packages |= notes.packages != packages;
            notes.claims = claims;
            notes.packages = packages;
            shards.push(shard);
        }
        shards
    }

    /// The files with a wired link to or from one of `edited`, where the same place may now hold another node.
    fn wired_to(&self, edited: &[FileId]) -> Vec<FileId> {
        let is_edited = |file| edited.binary_search(&file).is_ok();
        let touches = |link: &keys::WiredLink| is_edited(link.from.file) || is_edited(link.to.file);
        let is_wired = |&file: &FileId| {
            let wiring = &self.resolver.notebook.get(file).wiring;
            wiring.links.iter().any(touches)
        };
        let all = self.files.order().ids().iter();
        all.copied().filter(is_wired).collect()
    }

    /// Joins all claims again, and returns the files whose wiring differs.
    fn join(&mut self) -> Vec<FileId> {
        let notebook = &mut self.resolver.notebook;
        let claimants = self.files.iter().map(|(file, path, outline)| Claimant {
            path,
            is_test: outline.is_test,
            claims: &notebook.get(file).claims,
        });
        let order = self.files.order();
        let wirings = keys::join(&claimants.collect::<Vec<_>>(), order);
        let mut rewired = Vec::new();
        for (&file, wiring) in order.ids().iter().zip(wirings) {
            if notebook.get(file).wiring != wiring {
                notebook.edit(file).wiring = wiring;
                rewired.push(file);
            }
        }
        rewired
    }

    /// Adds to the shard of each of `wanted` what the joined keys give it.
    fn wire(&mut self, wanted: &[FileId], shards: &mut [PackedShard]) {
        let wiring = |file| &self.resolver.notebook.get(file).wiring;
        let wired: FxHashMap<_, _> = (wanted.par_iter().zip(&*shards))
            .filter(|&(&file, _)| *wiring(file) != Wiring::default())
            .collect();
        let mut files: Vec<_> = wired.keys().map(|&&file| file).collect();
        files.sort_unstable();
        let made = self.files.map(&files, |files, file| {
            let assembler = Assembler {
                files,
                is_code_only: self.is_code_only,
                own_packages: &self.own_packages,
            };
            let shard = assembler.wire(file, wired[&file].unpack(), wiring(file));
            (file, shard.pack())
        });
        let mut made = FxHashMap::from_iter(made);
        for (file, shard) in wanted.iter().zip(shards) {
            if let Some(wired) = made.remove(file) {
                *shard = wired;
            }
        }
    }
}
