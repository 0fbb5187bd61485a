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
//! A call of something from outside the project makes no link. Where a language has no `implements`,
//! [`interfaces`] finds the types that have an interface's methods.

mod calls;
mod definitions;
mod fields;
mod interfaces;
mod linker;
mod references;

pub use interfaces::implementations;
use linker::Linker;
pub use linker::{End, Linked};

use super::table::Table;
use crate::graph::FileId;

/// The links whose site is in `file`.
pub fn link_file<'a>(table: &Table<'a>, file: FileId) -> Linked<'a> {
    let mut linker = Linker::new(table, file);
    for (this, _) in table.defs(file).skip(1) {
        definitions::link(&mut linker, this);
    }
    for reference in &table.facts(file).references {
        references::link(&mut linker, reference);
    }
    linker.linked
}
