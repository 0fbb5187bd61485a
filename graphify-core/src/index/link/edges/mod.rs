//! Edges: turns each definition and reference of a file into links, and says how sure each is.
//!
//! A definition is linked from what contains it and to what it overrides ([`definitions`]). A
//! reference is evaluated, and its role and its value decide the link ([`references`], [`calls`]).
//!
//! ```text
//! from store import Store                 # imports Store, and the file
//! def close(store: Store, log):           # has a parameter of the type Store
//!     flush()                             # calls flush: EXTRACTED, since scopes lead there
//!     store.save()                        # calls Store.save: INFERRED, by the receiver's type
//!     log.rotate()                        # unresolved; AMBIGUOUS links if few functions are so named
//! ```
//!
//! A call into a dependency or the standard library makes no link. Any other call that makes none is
//! counted as unresolved under its name. Where a language has no `implements`, [`interfaces`] finds
//! the types that have an interface's methods.

mod calls;
mod claims;
mod definitions;
mod fields;
mod interfaces;
mod linker;
mod references;

pub use interfaces::implementations;
use linker::Linker;
pub use linker::{End, Link, Linked};

use super::table::Table;
use crate::graph::FileId;
use crate::index::facts::Reference;
use crate::index::keys;

/// The links whose site is in `file`.
pub fn link_file<'a>(table: &Table<'a>, file: FileId) -> Linked<'a> {
    let mut linker = Linker::new(table, file);
    for (this, _) in table.defs(file).skip(1) {
        definitions::link(&mut linker, this);
    }
    for reference in &table.facts(file).references {
        references::link(&mut linker, reference);
    }
    for dropped in &table.facts(file).dropped_calls {
        linker.count_unresolved(dropped.name);
    }
    linker.linked.claims = keys::resolve(file, &mut linker);
    linker.linked
}

/// The links of one reference alone, worked out with nothing remembered.
pub fn link_reference<'a>(table: &Table<'a>, file: FileId, reference: &Reference) -> Linked<'a> {
    let mut linker = Linker::new(table, file);
    references::link(&mut linker, reference);
    linker.linked
}
