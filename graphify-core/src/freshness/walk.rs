//! Lists the files in scope, and everything whose change could alter that list.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::{DirEntry, WalkBuilder, WalkState};

use super::Scope;

const IGNORE_FILES: [&str; 2] = [".gitignore", ".graphifyignore"];
const NEVER_ENTERED: [&str; 6] = [".git", ".hg", ".svn", ".jj", "graphify-out", ".dsh-cache"];

#[derive(Default)]
pub struct Listing {
    pub files: Vec<String>,
    /// Folders, files of ignore rules whether present or not, and files that are judged by their content.
    /// Those in the tree are relative to its root.
    pub witnesses: Vec<PathBuf>,
    /// What could not be listed or named, and why.
    pub failures: Vec<(String, String)>,
}

pub fn walk(root: &Path, scope: &dyn Scope) -> Listing {
    let repository = git2::Repository::discover(root).ok();
    let (sender, received) = mpsc::channel();
    WalkBuilder::new(root)
        .hidden(false)
        .ignore(false)
        .add_custom_ignore_filename(IGNORE_FILES[1])
        // Outside a repository a .gitignore still counts, but not one above the root.
        .require_git(repository.is_some())
        .parents(repository.is_some())
        .build_parallel()
        .run(|| {
            let mut part = Part { listing: Listing::default(), sender: sender.clone() };
            Box::new(move |entry| match entry {
                Ok(entry) => visit(root, scope, &entry, &mut part.listing),
                Err(error) => {
                    note_failure(root, &error, &mut part.listing);
                    WalkState::Continue
                }
            })
        });
    drop(sender);

    let mut listing = Listing { files: scope.pinned().to_vec(), ..Listing::default() };
    for part in received {
        listing.files.extend(part.files);
        listing.witnesses.extend(part.witnesses);
        listing.failures.extend(part.failures);
    }
    listing.files.sort_unstable();
    listing.files.dedup();
    for above in root.ancestors().skip(1) {
        listing
            .witnesses
            .extend(IGNORE_FILES.iter().chain(&[".git/info/exclude"]).map(|name| above.join(name)));
    }
    listing.witnesses.extend(repository.map(|repository| repository.commondir().join("info/exclude")));
    listing.witnesses.extend(global_rules());
    listing
}

/// The user's own file of ignore rules.
pub fn global_rules() -> Option<PathBuf> {
    ignore::gitignore::gitconfig_excludes_path()
}

/// One thread's share, handed over when the thread is done.
struct Part {
    listing: Listing,
    sender: mpsc::Sender<Listing>,
}

impl Drop for Part {
    fn drop(&mut self) {
        // The receiver outlives the walk.
        let _ = self.sender.send(std::mem::take(&mut self.listing));
    }
}

fn portable(relative: &Path) -> String {
    relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn visit(root: &Path, scope: &dyn Scope, entry: &DirEntry, listing: &mut Listing) -> WalkState {
    let (Ok(relative), Some(kind)) = (entry.path().strip_prefix(root), entry.file_type()) else {
        return WalkState::Continue;
    };
    let is_excluded = entry.depth() > 0 && NEVER_ENTERED.iter().any(|name| entry.file_name() == *name);
    if is_excluded && entry.file_name() == ".git" {
        listing.witnesses.push(relative.join("info/exclude"));
    }
    if is_excluded {
        return WalkState::Skip;
    }
    if entry.depth() > 0 && (kind.is_dir() || kind.is_symlink()) && !scope.enters(entry.path()) {
        // What is directly in it may be why it is skipped.
        listing.witnesses.extend((kind.is_dir()).then(|| relative.into()));
        return WalkState::Skip;
    }
    if kind.is_dir() || entry.depth() == 0 {
        listing.witnesses.push(relative.into());
        for rules in IGNORE_FILES.map(|name| relative.join(name)) {
            // The walker passes over rules that it cannot read, and would then list what they hide.
            match std::fs::metadata(root.join(&rules)) {
                Ok(metadata) if metadata.is_file() => match std::fs::File::open(root.join(&rules)) {
                    Ok(_) => listing.witnesses.push(rules),
                    Err(error) => listing.failures.push((portable(&rules), error.kind().to_string())),
                },
                _ => {}
            }
        }
    } else if let path = portable(relative)
        && (kind.is_symlink() || kind.is_file() && is_included(scope, &path, entry, listing))
    {
        match relative.to_str() {
            Some(_) => listing.files.push(path),
            None => listing.failures.push((path, "its name is not UTF-8".into())),
        }
    }
    WalkState::Continue
}

fn is_included(scope: &dyn Scope, path: &str, entry: &DirEntry, listing: &mut Listing) -> bool {
    scope.includes(path)
        || scope.includes_by_content(path, entry.path()).is_some_and(|is_included| {
            listing.witnesses.push(path.into());
            is_included
        })
}

fn note_failure(root: &Path, error: &ignore::Error, listing: &mut Listing) {
    // A malformed ignore pattern is passed over, as git does. What has vanished needs no listing.
    let Some(cause) =
        error.io_error().map(std::io::Error::kind).filter(|kind| *kind != std::io::ErrorKind::NotFound)
    else {
        return;
    };
    let mut inner = error;
    let path = loop {
        match inner {
            ignore::Error::WithPath { path, .. } => break path.strip_prefix(root).unwrap_or(path),
            ignore::Error::WithDepth { err, .. } => inner = err,
            _ => break Path::new("."),
        }
    };
    listing.failures.push((portable(path), cause.to_string()));
}
