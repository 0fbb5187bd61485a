//! What git knows of a folder.
//!
//! libgit2 is asked first. It cannot read every repository: a split or sparse index, a partial clone and newer
//! formats are beyond it. The `git` program is then asked the same question. If that fails too, so does the
//! question: a repository that cannot be read is never taken for none, or for one with no changes.

#![cfg_attr(not(feature = "indexer"), allow(dead_code, unused_imports))]

mod checkout;
mod excludes;
mod history;
mod program;
mod worktrees;

pub(crate) use checkout::Checkout;
pub(crate) use excludes::Excludes;
pub(crate) use history::{Difference, Head};
pub(crate) use worktrees::{is_second_checkout, same_folder_elsewhere};
