//! What a file's work reads, and what has changed.

use std::cell::{Cell, RefCell};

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
