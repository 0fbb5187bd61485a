//! The one resolver: links the facts of all files into edges, whatever their languages.
//!
//! A [`Table`] says which names each scope has. A [`Resolver`] evaluates expressions against it on
//! demand. Each file gets a resolver of its own, so the result does not depend on the threads.

mod calls;
mod edges;
mod evaluate;
mod generics;
mod interfaces;
mod layout;
mod library;
mod lookup;
mod members;
mod table;
mod value;

use std::rc::Rc;

pub use edges::{End, Linked, link};
pub use layout::{Layout, Target, folder_of, join};
use rustc_hash::FxHashMap;
use table::Table;
pub use value::DefRef;
use value::{Value, Want};

use super::facts::{Def, ExprId};
use super::symbol::Symbol;

/// How deep evaluation may nest before it gives up with an unknown value.
const MAX_DEPTH: u32 = 120;

struct Resolver<'a> {
    table: &'a Table<'a>,
    /// The file being linked. Of rival definitions, the one nearest to it wins.
    file: u32,
    // An entry is made before it is worked out, so that a cycle finds nothing.
    values: FxHashMap<(u32, ExprId, Want), Value>,
    held: FxHashMap<DefRef, Value>,
    imported: FxHashMap<(DefRef, Symbol, Want), Option<Value>>,
    lineages: FxHashMap<DefRef, Rc<[Value]>>,
    depth: u32,
}

impl<'a> Resolver<'a> {
    fn new(table: &'a Table<'a>, file: u32) -> Self {
        let (values, held, imported, lineages) = Default::default();
        Self { table, file, values, held, imported, lineages, depth: 0 }
    }

    fn def(&self, def: DefRef) -> &'a Def {
        self.table.def(def)
    }

    fn deeper<T: Default>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == MAX_DEPTH {
            return T::default();
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }
}
