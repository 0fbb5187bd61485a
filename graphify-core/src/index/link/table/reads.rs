//! Who read what, and what has changed.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::key::Dependency;
use crate::graph::FileId;

/// What one file's work has read so far.
pub struct Reads {
    /// The latest in each slot. Most reads repeat one of these, and end here.
    recent: [Cell<Dependency>; 256],
    all: RefCell<Vec<Dependency>>,
}

impl Reads {
    /// A file always depends on itself, so that need not be noted.
    pub fn new(file: FileId) -> Self {
        Self {
            recent: std::array::from_fn(|_| Cell::new(Dependency::file(file))),
            all: RefCell::default(),
        }
    }

    #[inline]
    pub fn note(&self, read: Dependency) {
        if self.recent[usize::from(read.slot())].replace(read) != read {
            self.all.borrow_mut().push(read);
        }
    }

    pub fn finish(self) -> Vec<Dependency> {
        let mut all = self.all.into_inner();
        all.sort_unstable();
        all.dedup();
        all.shrink_to_fit();
        all
    }
}

/// What has changed so far in one update.
pub enum Changes {
    /// There was nothing before.
    Everything,
    Some(FxHashSet<Dependency>),
}

impl Changes {
    pub fn note(&mut self, changed: Dependency) {
        if let Self::Some(all) = self {
            all.insert(changed);
        }
    }
}

/// The files that have read each dependency in one stage. A read is never forgotten, which can only cost time.
#[derive(Default)]
pub struct Readers {
    /// Sorted.
    many: Vec<(Dependency, FileId)>,
    /// Those that came a few at a time since.
    few: BTreeSet<(Dependency, FileId)>,
}

impl Readers {
    pub fn add(&mut self, reads: Vec<(FileId, Vec<Dependency>)>) {
        let count: usize = reads.iter().map(|(_, all)| all.len()).sum();
        let pairs = reads
            .into_iter()
            .flat_map(|(file, all)| all.into_iter().map(move |read| (read, file)));
        if count * 4 > self.many.len() {
            self.many.reserve_exact(count);
            self.many.extend(pairs);
            self.many.par_sort_unstable();
            self.many.dedup();
        } else {
            self.few
                .extend(pairs.filter(|pair| self.many.binary_search(pair).is_err()));
        }
    }

    /// The files that read any of `changed`, or are among them, in order. Some may be gone.
    pub fn of(&self, changed: &FxHashSet<Dependency>) -> Vec<FileId> {
        let mut files = Vec::new();
        for &dependency in changed {
            files.extend(dependency.as_file());
            let rest = &self.many[self.many.partition_point(|pair| pair.0 < dependency)..];
            let many = rest.iter().take_while(|pair| pair.0 == dependency);
            let few = self
                .few
                .range((dependency, FileId(0))..=(dependency, FileId(u32::MAX)));
            files.extend(many.chain(few).map(|pair| pair.1));
        }
        files.sort_unstable();
        files.dedup();
        files
    }
}
