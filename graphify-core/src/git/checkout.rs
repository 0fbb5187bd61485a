//! A work tree, found by the files that git keeps, and what its index lists.

use std::io;
use std::path::{Path, PathBuf};

use git2::{IndexEntryExtendedFlag, IndexEntryFlag};

use super::program;
use crate::bounded;

/// For a file that holds one path.
const MAX_POINTER_BYTES: u64 = 64 << 10;
/// The mode of an entry that stands for a submodule.
pub const GITLINK: u32 = 0o160000;

pub struct Checkout {
    /// The real path of its top folder.
    pub work_tree: PathBuf,
    /// Where its index and its head are.
    pub git_dir: PathBuf,
    /// Where its config and its objects are. Linked worktrees share that.
    pub common_dir: PathBuf,
}

/// An entry of the index.
pub struct Tracked {
    pub path: String,
    pub is_submodule: bool,
    /// Whether git was told not to look at the file. A sparse checkout leaves such files out.
    pub is_skipped: bool,
    /// Whether git was told to assume that it is unchanged.
    pub is_assumed: bool,
}

/// The folder that a file names after `prefix`.
fn pointed_at(folder: &Path, name: &str, prefix: &str) -> Option<PathBuf> {
    let bytes = bounded::read(&folder.join(name), MAX_POINTER_BYTES).ok()?;
    let target = str::from_utf8(&bytes).ok()?.strip_prefix(prefix)?.trim();
    dunce::canonicalize(folder.join(target)).ok()
}

impl Checkout {
    /// The one whose top folder is `folder`.
    pub fn at(folder: &Path) -> Option<Self> {
        let own = folder.join(".git");
        let git_dir = if own.metadata().ok()?.is_dir() {
            dunce::canonicalize(own).ok()?
        } else {
            pointed_at(folder, ".git", "gitdir:")?
        };
        if !git_dir.join("HEAD").exists() {
            return None;
        }
        Some(Self {
            work_tree: dunce::canonicalize(folder).ok()?,
            common_dir: pointed_at(&git_dir, "commondir", "").unwrap_or_else(|| git_dir.clone()),
            git_dir,
        })
    }

    /// The innermost one that `folder` is in.
    pub fn around(folder: &Path) -> Option<Self> {
        let folder = dunce::canonicalize(folder).ok()?;
        let checkout = folder.ancestors().find_map(Self::at)?;
        if folder.starts_with(&checkout.git_dir) {
            return None;
        }
        Some(checkout)
    }

    /// The path of a folder inside it, with a closing slash unless it is empty.
    pub fn prefix(&self, folder: &Path) -> Option<String> {
        let inside = folder.strip_prefix(&self.work_tree).ok()?;
        inside
            .iter()
            .map(|name| Some(format!("{}/", name.to_str()?)))
            .collect()
    }

    pub fn tracked(&self) -> io::Result<Vec<Tracked>> {
        program::either(|| self.tracked_by_library(), || self.tracked_by_program())
    }

    fn tracked_by_library(&self) -> Result<Vec<Tracked>, git2::Error> {
        let index = git2::Index::open(&self.git_dir.join("index"))?;
        let tracked = index.iter().map(|entry| Tracked {
            path: String::from_utf8_lossy(&entry.path).into(),
            is_submodule: entry.mode == GITLINK,
            is_skipped: entry.flags_extended & IndexEntryExtendedFlag::SKIP_WORKTREE.bits() != 0,
            is_assumed: entry.flags & IndexEntryFlag::VALID.bits() != 0,
        });
        Ok(tracked.collect())
    }

    /// A record is a tag, a mode, an object, a stage and, after a tab, the path.
    fn tracked_by_program(&self) -> io::Result<Vec<Tracked>> {
        let records = program::records(&self.work_tree, &["ls-files", "-z", "-v", "--stage"])?;
        let tracked = records.iter().filter_map(|record| {
            let (fields, path) = record.split_once('\t')?;
            Some(Tracked {
                path: path.into(),
                is_submodule: fields.split(' ').nth(1)? == "160000",
                is_skipped: fields.starts_with(['S', 's']),
                is_assumed: fields.starts_with(char::is_lowercase),
            })
        });
        Ok(tracked.collect())
    }
}
