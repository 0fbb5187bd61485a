//! Tells whether something derived from a working tree still matches it. This needs no grammar and no git.
//!
//! A [`Tree`] scans the files in a [`Scope`] into a [`Snapshot`] of their hashes. Store the snapshot that
//! you derived from as a [`Baseline`], and later [compare](Snapshot::changes_to) it with a new one.
//!
//! ```
//! use graphify_core::freshness::{Baseline, Digest, Scope, Tree};
//!
//! struct Notes;
//!
//! impl Scope for Notes {
//!     fn name(&self) -> String {
//!         "notes".into()
//!     }
//!     fn includes(&self, path: &str) -> bool {
//!         path.ends_with(".txt")
//!     }
//! }
//!
//! # let folder = tempfile::tempdir()?;
//! # let root = folder.path();
//! std::fs::write(root.join("a.txt"), "one")?;
//! let mut tree = Tree::new(root, Notes);
//! let baseline = Baseline::new(Digest::of(b"what was derived"), &Notes, &*tree.scan()?);
//!
//! std::fs::write(root.join("a.txt"), "two")?;
//! assert_eq!(baseline.files.changes_to(&*tree.scan()?)[0].to_string(), "a.txt (modified)");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod baseline;
mod snapshot;
mod stamp;
mod tree;
mod walk;

use std::path::Path;

pub use baseline::Baseline;
pub use snapshot::{Change, ChangeKind, Content, Digest, Snapshot};
pub(crate) use stamp::Stamp;
#[cfg(feature = "graphify")]
pub(crate) use stamp::{last_change, witness_state};
pub use tree::{ScanState, Tree};
#[cfg(feature = "indexer")]
pub(crate) use {snapshot::SnapshotId, stamp::identity};

/// Which files matter. Unless pinned, none does that `.graphifyignore` excludes or that git ignores.
pub trait Scope: Send + Sync {
    /// Differs whenever the other methods' answers may.
    fn name(&self) -> String;

    /// Whether a file matters, by its path from the root with `/` separators.
    fn includes(&self, path: &str) -> bool;

    /// For a file that [`Self::includes`] leaves out: whether what it holds makes it matter, or `None` if
    /// nothing could. It is asked again whenever `file` changes.
    fn includes_by_content(&self, _path: &str, _file: &Path) -> Option<bool> {
        None
    }

    /// Whether to look into a folder. The answer may depend on its name, and on the names in it and beside it.
    fn enters(&self, _folder: &Path) -> bool {
        true
    }

    /// Files that matter whatever the rules say.
    fn pinned(&self) -> &[String] {
        &[]
    }
}

/// Whether a path with `/` separators stays below the folder that it starts from.
pub(crate) fn is_plain(path: &str) -> bool {
    path.split('/').all(|name| !matches!(name, "" | "." | ".."))
}
