//! The one resolver: links the facts of all files into edges, whatever their languages.
//!
//! A [`Table`] says which names each scope has. A [`Resolver`] evaluates expressions against it on
//! demand. Each file gets a resolver of its own, so the result does not depend on the threads.

mod callees;
mod callers;
mod calls;
mod edges;
mod evaluate;
mod exclusions;
mod extensions;
mod generics;
mod interfaces;
mod library;
mod lookup;
mod members;
mod memo;
mod mentions;
mod mixins;
mod overloads;
mod prototypes;
mod table;
mod traits;
mod value;
mod wildcards;

use std::rc::Rc;

pub use super::facts::DefRef;
use super::layout::{self, Target};
use super::paths;
pub use edges::{End, link};
use memo::Memo;
use rustc_hash::FxHashMap;
use table::Table;
use value::Value;

use super::facts::Def;
use crate::graph::FileId;

struct Resolver<'a> {
    table: &'a Table<'a>,
    /// The file being linked. Of rival definitions, the one nearest to it wins.
    file: FileId,
    memo: Memo,
    /// An entry is made before it is worked out, so that a type that inherits from itself ends there.
    lineages: FxHashMap<DefRef, Rc<[Value]>>,
    /// How many searches of a function's callers are under way.
    searches: u32,
}

impl<'a> Resolver<'a> {
    fn new(table: &'a Table<'a>, file: FileId) -> Self {
        Self {
            table,
            file,
            memo: Memo::default(),
            lineages: FxHashMap::default(),
            searches: 0,
        }
    }

    fn def(&self, def: DefRef) -> &'a Def {
        self.table.def(def)
    }
}
