//! The resolver: links the facts of all files into edges, whatever their languages.
//!
//! It has three parts over one table, and each calls only those below it:
//!
//! | Part | Question | Example |
//! |---|---|---|
//! | [`edges`] | What does this reference link to, and how sure is that? | `store.save()` calls `Store.save` |
//! | [`infer`] | What does this expression denote or hold? | `store` holds a `Store` |
//! | [`lookup`] | Which definitions can this name mean here? | `Store` is the import on line 1 |
//! | [`table`] | What do the files define? | `store.py` has a member `Store` |
//!
//! A [`Resolver`] builds the table from the facts, lets [`passes`] add what takes some resolving to know
//! (such as which type an `impl` block extends), and then links each file by itself. After an edit it
//! repeats only the work that read something that changed.
//!
//! Invariants:
//!
//! - Whatever one file's linking learns of another file, it learns through a method of the table.
//! - Each file is linked with a memo of its own, so the result does not depend on the threads.
//! - No language is named here. Differences come from [`Rules`](super::rules::Rules).
//! - Every search is bounded by a [`Limit`](limits::Limit), and says so when it reaches one.

mod edges;
mod explain;
mod infer;
mod limits;
mod lookup;
mod passes;
mod resolver;
mod table;

pub use edges::{End, Linked};
pub use explain::{CallTarget, ExplainedCall, Explanation, Names, Resolution};
pub use resolver::Resolver;
pub use table::Edit;

use super::order::FileOrder;
use super::source::SourceFile;
use crate::graph::FileId;

/// How the calls on one line of the file at a position are resolved.
pub fn explain(files: &[SourceFile], names: &Names, file: FileId, line: u32) -> Explanation {
    let order = FileOrder::dense(files.len());
    let edit = Edit {
        old: Vec::new(),
        new: order.ids().to_vec(),
        order: Some(order),
    };
    let mut resolver = Resolver::new(false);
    resolver.update(files, edit);
    explain::explain(&resolver.table(files), names, file, line)
}
