//! Lists of definitions by key, from which what one file put in can be taken out again.
//!
//! Entries are put in by *stages*: first what the files declare, then what each pass finds. A reader sees only
//! the stages before its own, as it would while the table was being built for the first time.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::declared::Declared;
use super::key::{Hashed, Key};
use super::reads::Changes;
use crate::index::facts::DefRef;
use crate::index::link::limits::Limit;

pub type Stage = u8;
/// The stage of what the files say outright.
pub const DECLARED: Stage = 0;

type List = SmallVec<[DefRef; 2]>;

/// One definition under one key.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Entry {
    pub(super) key: Hashed,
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

/// An entry, and how many more times it is listed than before.
pub type Difference = (Entry, i32);

pub fn differences(old: &[Entry], new: &[Entry]) -> Vec<Difference> {
    let mut balance = FxHashMap::<Entry, i32>::default();
    for (entries, sign) in [(old, -1), (new, 1)] {
        for &entry in entries {
            *balance.entry(entry).or_default() += sign;
        }
    }
    balance.retain(|_, count| *count != 0);
    balance.into_iter().collect()
}

/// What one later stage adds under a key.
struct Addition {
    stage: Stage,
    /// Never empty.
    own: List,
    /// With what the stages before it have.
    all: OnceLock<List>,
}

/// Each stage's share of a list is in the order of the definitions.
#[derive(Default)]
pub struct Lists {
    pub declared: Declared,
    /// In the order of the stages.
    added: FxHashMap<u64, SmallVec<[Addition; 1]>>,
}

impl Lists {
    /// What the stages before `stage` list under a key.
    #[inline]
    pub fn get(&self, key: Hashed, stage: Stage) -> &[DefRef] {
        if let Some(additions) = self.added.get(&key.bits)
            && let Some(last) = additions.iter().rposition(|own| own.stage < stage)
        {
            let merge = || self.merged(key, &additions[..=last]);
            return additions[last].all.get_or_init(merge);
        }
        self.declared.get(key)
    }

    fn merged(&self, key: Hashed, additions: &[Addition]) -> List {
        let mut all = List::from_slice(self.declared.get(key));
        for addition in additions {
            all.extend_from_slice(&addition.own);
        }
        // Additions come last in a list, but `nearest` searches a long one by file.
        if all.len() > Limit::Candidates.value() {
            all.sort_unstable();
        }
        all
    }

    /// Flags are set before any pass.
    pub fn is_set(&self, flag: Hashed) -> bool {
        !self.declared.get(flag).is_empty() || self.added.contains_key(&flag.bits)
    }

    /// Takes in new declarations, which differ from the old as `differences` say.
    pub fn declare(&mut self, new: Declared, differences: &[Difference], changes: &mut Changes) {
        self.change(differences, changes, |lists| {
            let earlier = std::mem::replace(&mut lists.declared, new);
            let changed = differences.iter().map(|(entry, _)| entry.key.bits);
            lists.declared.inherit(earlier, changed);
        });
    }

    /// Replaces what one source put in at a later stage, and notes what differs.
    pub fn replace(&mut self, stage: Stage, old: &[Entry], new: &[Entry], changes: &mut Changes) {
        if let Changes::Everything = changes {
            for &entry in new {
                self.insert(stage, entry);
            }
            return;
        }
        let differences = differences(old, new);
        self.change(&differences, changes, |lists| {
            for &(entry, count) in &differences {
                for _ in 0..count {
                    lists.insert(stage, entry);
                }
                for _ in count..0 {
                    lists.remove(stage, entry);
                }
            }
        });
    }

    /// Has `apply` make some differences, and notes what they change for a reader.
    fn change(
        &mut self,
        differences: &[Difference],
        changes: &mut Changes,
        apply: impl FnOnce(&mut Self),
    ) {
        let mut growth = FxHashMap::<Hashed, (bool, i32)>::default();
        for &(Entry { key, .. }, count) in differences {
            let before = || (key.is_flag && self.is_set(key), 0);
            growth.entry(key).or_insert_with(before).1 += count;
        }
        apply(self);
        for (key, (was_set, growth)) in growth {
            for addition in self.added.get_mut(&key.bits).into_iter().flatten() {
                addition.all.take();
            }
            if !key.is_flag || was_set != self.is_set(key) {
                changes.note(key.content);
            }
            if !key.is_flag && growth != 0 {
                changes.note(key.length());
            }
        }
    }

    fn insert(&mut self, stage: Stage, entry: Entry) {
        let additions = self.added.entry(entry.key.bits).or_default();
        let position = additions.partition_point(|own| own.stage < stage);
        if additions.get(position).is_none_or(|own| own.stage != stage) {
            let empty = Addition {
                stage,
                own: List::new(),
                all: OnceLock::new(),
            };
            additions.insert(position, empty);
        }
        let list = &mut additions[position].own;
        list.insert(list.partition_point(|&def| def <= entry.def), entry.def);
    }

    fn remove(&mut self, stage: Stage, entry: Entry) {
        let additions = self.added.entry(entry.key.bits).or_default();
        let position = additions.partition_point(|own| own.stage < stage);
        let list = &mut additions[position].own;
        let place = list.binary_search(&entry.def);
        list.remove(place.expect("only what was put in is taken out"));
        if list.is_empty() {
            additions.remove(position);
        }
        if additions.is_empty() {
            self.added.remove(&entry.key.bits);
        }
    }
}
