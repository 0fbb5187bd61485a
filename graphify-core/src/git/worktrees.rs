//! The several work trees that one repository can have.

use std::path::{Path, PathBuf};

use super::checkout::Checkout;

/// Whether `folder` is a linked worktree of the repository that it lies in, and so a second copy of its files.
pub fn is_second_checkout(folder: &Path) -> bool {
    let Some(inner) = Checkout::at(folder) else {
        return false;
    };
    let outer = folder.parent().and_then(Checkout::around);
    outer.is_some_and(|outer| outer.common_dir == inner.common_dir)
}

/// The folder that corresponds to `root` in each work tree of its repository, the main one first.
pub fn same_folder_elsewhere(root: &Path) -> Vec<PathBuf> {
    let Some(own) = Checkout::around(root) else {
        return Vec::new();
    };
    // Each linked worktree has a file that holds the path of its `.git`.
    let mut links = vec![own.common_dir.clone()];
    let linked = std::fs::read_dir(own.common_dir.join("worktrees"));
    for entry in linked.into_iter().flatten().flatten() {
        if let Ok(link) = crate::bounded::read(&entry.path().join("gitdir"), 64 << 10) {
            links.push(entry.path().join(String::from_utf8_lossy(&link).trim()));
        }
    }
    let inside = own.prefix(root).unwrap_or_default();
    let work_trees = links.iter().filter_map(|link| link.parent());
    work_trees
        .map(|work_tree| work_tree.join(&inside))
        .collect()
}
