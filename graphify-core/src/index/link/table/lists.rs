//! Lists of definitions by key, from which what one file put in can be taken out again.
//!
//! Entries are put in by *stages*: first what the files declare, then what each pass finds. A reader sees only
//! the stages before its own, as it would while the table was being built for the first time.

use std::collections::hash_map::Entry as MapEntry;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::key::{Hashed, Key};
use super::reads::Changes;
use crate::index::facts::DefRef;
use crate::index::link::limits::Limit;

pub type Stage = u8;
/// The stage of what the files say outright.
pub const DECLARED: Stage = 0;

type List = SmallVec<[DefRef; 2]>;

/// One definition under one key.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    key: Hashed,
    pub def: DefRef,
}

impl Entry {
    pub fn new(key: Key, def: DefRef) -> Self {
        Self {
            key: key.hashed(),
            def,
        }
    }
}

/// What one later stage adds under a key.
struct Addition {
    stage: Stage,
    own: List,
    /// With what the stages before it have.
    all: List,
}

/// Each stage's share of a list is in the order of the definitions.
#[derive(Default)]
pub struct Lists {
    declared: FxHashMap<u64, List>,
    /// In the order of the stages.
    added: FxHashMap<u64, SmallVec<[Addition; 1]>>,
    /// How many entries each flag has. Flags are set before any pass.
    flags: FxHashMap<u64, u32>,
    /// The keys of `added` whose whole lists are out of date.
    unmerged: FxHashSet<u64>,
}

impl Lists {
    pub fn reserve(&mut self, def_count: usize) {
        self.declared.reserve(def_count);
    }

    /// What the stages before `stage` list under a key.
    #[inline]
    pub fn get(&self, key: Hashed, stage: Stage) -> &[DefRef] {
        if let Some(additions) = self.added.get(&key.bits)
            && let Some(last) = additions.iter().rfind(|addition| addition.stage < stage)
        {
            return &last.all;
        }
        self.declared.get(&key.bits).map_or(&[], |list| list)
    }

    pub fn is_set(&self, flag: Hashed) -> bool {
        self.flags.contains_key(&flag.bits)
    }

    /// Replaces what one source put in at a stage, and notes what differs. [`Self::merge`] must follow.
    pub fn replace(&mut self, stage: Stage, old: &[Entry], new: &[Entry], changes: &mut Changes) {
        let mut balance = FxHashMap::<(u64, DefRef), (Entry, i32)>::default();
        if let Changes::Everything = changes {
            for &entry in new {
                self.insert(stage, entry);
            }
            return;
        }
        for (entries, sign) in [(old, -1), (new, 1)] {
            for &entry in entries {
                balance
                    .entry((entry.key.bits, entry.def))
                    .or_insert((entry, 0))
                    .1 += sign;
            }
        }
        let mut growth = FxHashMap::<u64, (Hashed, bool, i32)>::default();
        for (entry, count) in balance.into_values().filter(|&(_, count)| count != 0) {
            let key = entry.key;
            growth
                .entry(key.bits)
                .or_insert((key, self.is_set(key), 0))
                .2 += count;
            for _ in 0..count {
                self.insert(stage, entry);
            }
            for _ in count..0 {
                self.remove(stage, entry);
            }
        }
        for (key, was_set, growth) in growth.into_values() {
            if !key.is_flag || was_set != self.is_set(key) {
                changes.note(key.content);
            }
            if !key.is_flag && growth != 0 {
                changes.note(key.length());
            }
        }
    }

    fn insert(&mut self, stage: Stage, entry: Entry) {
        if entry.key.is_flag {
            *self.flags.entry(entry.key.bits).or_default() += 1;
            return;
        }
        let list = self.share(stage, entry.key.bits);
        if list.last().is_none_or(|&last| last <= entry.def) {
            list.push(entry.def);
        } else {
            list.insert(list.partition_point(|&def| def < entry.def), entry.def);
        }
    }

    fn remove(&mut self, stage: Stage, entry: Entry) {
        let bits = entry.key.bits;
        if let MapEntry::Occupied(mut count) = self.flags.entry(bits) {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
            return;
        }
        let list = self.share(stage, bits);
        let position = list.binary_search(&entry.def);
        list.remove(position.expect("only what was put in is taken out"));
        if list.is_empty() && stage == DECLARED {
            self.declared.remove(&bits);
        }
    }

    /// One stage's share of a list, to be changed.
    fn share(&mut self, stage: Stage, bits: u64) -> &mut List {
        if stage != DECLARED || self.added.contains_key(&bits) {
            self.unmerged.insert(bits);
        }
        if stage == DECLARED {
            return self.declared.entry(bits).or_default();
        }
        let additions = self.added.entry(bits).or_default();
        let position = additions.partition_point(|addition| addition.stage < stage);
        if additions
            .get(position)
            .is_none_or(|addition| addition.stage != stage)
        {
            let empty = Addition {
                stage,
                own: List::new(),
                all: List::new(),
            };
            additions.insert(position, empty);
        }
        &mut additions[position].own
    }

    /// Brings the lists that several stages add to up to date.
    pub fn merge(&mut self) {
        for bits in std::mem::take(&mut self.unmerged) {
            let MapEntry::Occupied(mut additions) = self.added.entry(bits) else {
                continue;
            };
            additions
                .get_mut()
                .retain(|addition| !addition.own.is_empty());
            let mut all = self.declared.get(&bits).cloned().unwrap_or_default();
            for addition in additions.get_mut() {
                all.extend_from_slice(&addition.own);
                // Additions come last in a list, but `nearest` searches a long one by file.
                if all.len() > Limit::Candidates.value() {
                    all.sort_unstable();
                }
                addition.all = all.clone();
            }
            if additions.get().is_empty() {
                additions.remove();
            }
        }
    }
}
