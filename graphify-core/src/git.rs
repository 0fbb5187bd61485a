//! What git knows of a folder.

use std::path::{Path, PathBuf};

use git2::Repository;

/// The folder that corresponds to `root` in each other worktree of its repository, the main one first.
pub fn same_folder_elsewhere(root: &Path) -> Vec<PathBuf> {
    let find = || {
        let own = Repository::discover(root).ok()?;
        let inside = root
            .strip_prefix(dunce::canonicalize(own.workdir()?).ok()?)
            .ok()?;
        let main = Repository::open(own.commondir()).ok()?;
        let mut folders = Vec::from_iter(main.workdir().map(|folder| folder.join(inside)));
        for name in main.worktrees().ok()?.iter_bytes() {
            if let Ok(linked) = main.find_worktree(&String::from_utf8_lossy(name)) {
                folders.push(linked.path().join(inside));
            }
        }
        Some(folders)
    };
    find().unwrap_or_default()
}
