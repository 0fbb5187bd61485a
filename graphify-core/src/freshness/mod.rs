//! Tells whether something derived from a working tree still matches it. This needs no grammar.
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
mod scope;
mod snapshot;
mod stamp;
mod tree;
mod walk;
mod watch;

pub use baseline::Baseline;
pub use scope::Scope;
pub(crate) use scope::is_plain;
#[cfg(feature = "indexer")]
pub(crate) use snapshot::SnapshotId;
pub use snapshot::{Change, ChangeKind, Content, Digest, Snapshot};
#[cfg(feature = "graphify")]
pub(crate) use stamp::witness_state;
pub(crate) use stamp::{Stamp, Status};
pub use tree::{ScanState, Tree};
