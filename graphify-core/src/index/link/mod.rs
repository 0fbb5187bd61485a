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
mod notebook;
mod passes;
mod resolver;
mod table;

pub use edges::{End, Linked};
pub use explain::{CallTarget, ExplainedCall, Explanation, Names, Resolution};
pub use resolver::{Resolver, ResolverSegments};

use super::files::Files;
use super::parses::Revision;

/// How the calls on one line of the file at a position are resolved.
pub fn explain(revision: Revision, names: &Names, position: usize, line: u32) -> Explanation {
    let mut files = Files::default();
    let edit = files.revise(revision);
    let mut resolver = Resolver::default();
    let updated = resolver.update(&mut files, &edit, None);
    updated.expect("memory can be written");
    let file = files.order().ids()[position];
    explain::explain(&resolver.table(&files), names, file, line)
}
