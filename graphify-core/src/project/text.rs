//! The project's text, with its index beside the graph's store.

use super::workspace::Workspace;
use crate::text::{Root, TextIndex};

/// Touches no file yet. Beside a graph that is only ever read, the index is kept in memory.
pub(super) fn open(workspace: &Workspace) -> TextIndex {
    let location = &workspace.location;
    let cache = location
        .is_standard()
        .then(|| workspace.store.private_folder().join("text"));
    let root = Root {
        path: location.root.clone(),
        options: workspace.sources.clone(),
    };
    TextIndex::new(Some(root), cache)
}
