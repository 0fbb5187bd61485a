//! The files that are being linked. Their facts are read from the store on first use, and let go when room is short.
//!
//! So an update reads only the files that its links lead to, and a build needs memory for only a part of a project.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::damage::intact;
use super::order::FileOrder;
use super::outline::Outline;
use super::parses::{MAX_WEIGHT, Parses, Revision};
use super::source::SourceFile;
use crate::graph::FileId;
use crate::graph::shard::NodeKey;

/// The facts of the files that are worked on at once, without those that they lead to.
const BATCH_WEIGHT: usize = MAX_WEIGHT / 4;
/// How many bytes of facts may stay in memory between updates, however small the project is.
const IDLE_WEIGHT: usize = 24 << 20;

#[derive(Default)]
pub struct Files {
    parses: Parses,
    order: FileOrder,
    loaded: Vec<OnceLock<Box<Loaded>>>,
    /// Of all that are loaded.
    weight: AtomicUsize,
}

/// A file's facts, and what has been worked out from them alone.
pub struct Loaded {
    pub source: SourceFile,
    /// By definition, the key of its node if it has one.
    pub keys: OnceLock<Box<[Option<NodeKey>]>>,
    /// By definition, whether anything with a name is written in it.
    pub is_parent: OnceLock<Vec<bool>>,
}

/// How the files differ from those before them. A file whose id has changed counts as removed and added.
#[derive(Default)]
pub struct Edit {
    pub before: Files,
    /// The files that are changed or gone, in order.
    pub old: Vec<FileId>,
    /// The files that are changed or new, in order.
    pub new: Vec<FileId>,
    /// The paths that are gone, in order.
    pub gone: Vec<Box<str>>,
    /// Whether any file came or went.
    pub has_new_order: bool,
}

impl Files {
    pub fn new(parses: Parses, order: FileOrder) -> Self {
        Self {
            loaded: order.ids().iter().map(|_| OnceLock::new()).collect(),
            weight: AtomicUsize::new(0),
            parses,
            order,
        }
    }

    pub fn parses(&self) -> &Parses {
        &self.parses
    }

    pub fn order(&self) -> &FileOrder {
        &self.order
    }

    /// In the order of the paths.
    pub fn iter(&self) -> impl Iterator<Item = (FileId, &str, &Outline)> {
        let all = self.order.ids().iter().zip(self.parses.0.iter());
        all.map(|(&file, (path, outline))| (file, path, outline))
    }

    pub fn id_of(&self, path: &str) -> Option<FileId> {
        Some(self.order.ids()[self.parses.0.position(path)?])
    }

    pub fn path(&self, file: FileId) -> &str {
        self.parses.0.at(self.order.position(file)).0
    }

    pub fn outline(&self, file: FileId) -> &Outline {
        self.parses.0.at(self.order.position(file)).1
    }

    #[inline]
    pub fn loaded(&self, file: FileId) -> &Loaded {
        let position = self.order.position(file);
        self.loaded[position]
            .get_or_init(|| self.keep(position, intact(self.parses.read(position))))
    }

    #[cold]
    fn keep(&self, position: usize, source: SourceFile) -> Box<Loaded> {
        let weight = self.parses.0.at(position).1.weight;
        self.weight.fetch_add(weight, Ordering::Relaxed);
        Box::new(Loaded {
            source,
            keys: OnceLock::new(),
            is_parent: OnceLock::new(),
        })
    }

    /// Looks at a file's facts, and does not keep them for that.
    pub fn glance<T>(&self, file: FileId, look: impl FnOnce(&SourceFile) -> T) -> T {
        let position = self.order.position(file);
        match self.loaded[position].get() {
            Some(loaded) => look(&loaded.source),
            None => look(&intact(self.parses.read(position))),
        }
    }

    /// Lets go of all facts, unless they are few enough to keep for the next update, which often needs the same.
    pub fn rest(&mut self) {
        let all: usize = self.iter().map(|(.., outline)| outline.weight).sum();
        self.shrink_to((all / 4).clamp(IDLE_WEIGHT, MAX_WEIGHT / 2));
    }

    /// Lets go of all facts, if they take more than so many bytes.
    fn shrink_to(&mut self, max_weight: usize) {
        if *self.weight.get_mut() > max_weight {
            self.loaded.par_iter_mut().for_each(|own| drop(own.take()));
            *self.weight.get_mut() = 0;
        }
    }

    /// Does `work` for each of `wanted` on all cores, and makes room between batches.
    pub fn map<T: Send>(
        &mut self,
        wanted: &[FileId],
        work: impl Fn(&Self, FileId) -> T + Sync,
    ) -> Vec<T> {
        let mut results = Vec::with_capacity(wanted.len());
        while results.len() < wanted.len() {
            let rest = &wanted[results.len()..];
            let mut weight = 0;
            let is_full = |&file: &FileId| {
                weight += self.outline(file).weight;
                weight > BATCH_WEIGHT
            };
            let count = rest
                .iter()
                .position(is_full)
                .map_or(rest.len(), |last| last + 1);
            results.par_extend(rest[..count].par_iter().map(|&file| work(self, file)));
            self.shrink_to(MAX_WEIGHT + BATCH_WEIGHT);
        }
        results
    }

    /// Becomes the files of `revision`. Those that it has already keep their ids wherever there is room.
    pub fn revise(&mut self, revision: Revision) -> Edit {
        let mut edit = Edit::default();
        let mut kept = Vec::with_capacity(revision.parses.0.len());
        {
            let mut held = self.iter().peekable();
            for (path, _) in revision.parses.0.iter() {
                while let Some((_, own, _)) = held.next_if(|&(_, own, _)| own < path) {
                    edit.gone.push(own.into());
                }
                let own = held.next_if(|&(_, own, _)| own == path);
                kept.push(own.map(|(file, ..)| file));
            }
            edit.gone.extend(held.map(|(_, path, _)| path.into()));
        }
        edit.has_new_order = !edit.gone.is_empty() || kept.contains(&None);
        let order = if edit.has_new_order {
            FileOrder::filled(&kept)
        } else {
            self.order.clone()
        };
        let mut before = std::mem::replace(self, Self::new(revision.parses, order));

        let mut is_same = vec![false; before.loaded.len()];
        for (position, (&file, kept)) in self.order.ids().iter().zip(kept).enumerate() {
            let outline = self.parses.0.at(position).1;
            if kept != Some(file) || before.outline(file).content != outline.content {
                edit.new.push(file);
                continue;
            }
            let earlier = before.order.position(file);
            is_same[earlier] = true;
            if let Some(loaded) = before.loaded[earlier].take() {
                *self.weight.get_mut() += outline.weight;
                self.loaded[position] = OnceLock::from(loaded);
            }
        }
        let earlier = before.order.ids().iter().zip(is_same);
        edit.old = earlier
            .filter(|(_, is_same)| !is_same)
            .map(|(&file, _)| file)
            .collect();
        for source in revision.at_hand {
            if let Some(position) = self.parses.0.position(&source.path) {
                self.loaded[position].get_or_init(|| self.keep(position, source));
            }
        }
        edit.before = before;
        edit
    }

    /// Spaces the ids out anew, and returns the edit that leads here from no files at all.
    pub fn start_over(&mut self) -> Edit {
        self.order = FileOrder::filled(&vec![None; self.loaded.len()]);
        Edit {
            new: self.order.ids().to_vec(),
            has_new_order: true,
            ..Edit::default()
        }
    }
}
