//! Which files a scan is about.

use std::path::Path;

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

    /// The same for a folder in which git tracks files that matter. Only those files are then looked at.
    fn enters_tracked(&self, folder: &Path) -> bool {
        self.enters(folder)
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
