//! Lists the files in scope, and everything whose change could alter that list.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use ignore::{DirEntry, WalkBuilder, WalkState};
use rustc_hash::FxHashSet;

use super::scope::Scope;
use crate::git::{Checkout, Excludes};
use crate::{Error, bounded};

const OWN_RULES: &str = ".graphifyignore";
const IGNORE_FILES: [&str; 2] = [".gitignore", OWN_RULES];
const MAX_RULES_BYTES: u64 = 1 << 20;
const NEVER_ENTERED: [&str; 6] = [".git", ".hg", ".svn", ".jj", "graphify-out", ".dsh-cache"];

#[derive(Default)]
pub struct Listing {
    pub files: Vec<String>,
    /// Folders, files that are judged by their content, and ignore rules and git's indexes whether present or
    /// not. Most are relative to the root.
    pub witnesses: Vec<PathBuf>,
    /// What could not be listed or named, and why.
    pub failures: Vec<(String, String)>,
    /// The folders below the root that have a `.git`.
    nested: Vec<PathBuf>,
}

impl Listing {
    fn append(&mut self, mut other: Self) {
        self.files.append(&mut other.files);
        self.witnesses.append(&mut other.witnesses);
        self.failures.append(&mut other.failures);
        self.nested.append(&mut other.nested);
    }

    fn sort(&mut self) {
        fn sort<T: Ord>(items: &mut Vec<T>) {
            items.sort_unstable();
            items.dedup();
        }

        sort(&mut self.files);
        sort(&mut self.failures);
    }
}

/// Which files a walk goes to.
#[derive(Clone)]
enum Pass {
    /// Those that no rule ignores.
    Unignored,
    /// These files that git tracks, and their folders. Git's rules do not hide them, and ours do.
    Tracked(Arc<FxHashSet<PathBuf>>),
}

pub fn walk(root: &Path, scope: &dyn Scope) -> Result<Listing, Error> {
    let checkout = Checkout::around(root);
    let excludes = Excludes::of(checkout.as_ref());
    let mut outer_rules = Vec::from_iter(excludes.file.clone());
    for above in root.ancestors().skip(1) {
        outer_rules.extend(
            IGNORE_FILES
                .iter()
                .chain(&[".git/info/exclude"])
                .map(|name| above.join(name)),
        );
    }
    outer_rules.extend(
        checkout
            .iter()
            .map(|checkout| checkout.common_dir.join("info/exclude")),
    );
    // The walker reads whatever is there to its end, so that is looked at first.
    for path in &outer_rules {
        check_size(path, path.metadata()).map_err(Error::reading(path))?;
    }
    for path in IGNORE_FILES.map(|name| root.join(name)) {
        check_size(&path, path.symlink_metadata()).map_err(Error::reading(&path))?;
    }

    let walker = || {
        let mut walker = WalkBuilder::new(root);
        walker
            .hidden(false)
            .ignore(false)
            .git_global(false)
            .add_custom_ignore_filename(OWN_RULES);
        // Outside a repository a .gitignore still counts, but not one above the root.
        walker
            .require_git(checkout.is_some())
            .parents(checkout.is_some());
        walker
    };
    let mut unignored = walker();
    if let Some(file) = &excludes.file {
        // A file that is missing or malformed is passed over, as git does.
        unignored.current_dir(
            checkout
                .as_ref()
                .map_or(root, |checkout| &checkout.work_tree),
        );
        unignored.add_ignore(file);
    }
    let mut listing = run(unignored, Pass::Unignored, root, scope);
    listing.files.extend_from_slice(scope.pinned());
    listing.sort();

    let mut tracked = walker();
    tracked.git_ignore(false).git_exclude(false);
    let nested = std::mem::take(&mut listing.nested);
    let checkouts = checkout
        .into_iter()
        .chain(nested.iter().filter_map(|folder| Checkout::at(folder)));
    let unlisted = tracked_but_unlisted(checkouts, root, scope, &mut listing);
    if !unlisted.is_empty() {
        listing.append(run(tracked, Pass::Tracked(Arc::new(unlisted)), root, scope));
        listing.sort();
    }
    listing.witnesses.extend(outer_rules);
    listing.witnesses.extend(excludes.configs);
    Ok(listing)
}

/// The files that git tracks, that may matter and that the first walk did not reach, with the folders above them.
fn tracked_but_unlisted(
    checkouts: impl Iterator<Item = Checkout>,
    root: &Path,
    scope: &dyn Scope,
    listing: &mut Listing,
) -> FxHashSet<PathBuf> {
    let real_root = dunce::canonicalize(root).unwrap_or_else(|_| root.into());
    let judged = FxHashSet::from_iter(listing.witnesses.clone());
    let mut unlisted = FxHashSet::default();
    for checkout in checkouts {
        listing.witnesses.push(checkout.git_dir.join("index"));
        // The root is inside the work tree, or the work tree is inside the root.
        let above = checkout.prefix(&real_root).unwrap_or_default();
        let below = checkout
            .work_tree
            .strip_prefix(&real_root)
            .into_iter()
            .flatten();
        let below: String = below.map(|name| format!("{}/", name.display())).collect();
        let entries = checkout.tracked().unwrap_or_else(|error| {
            let cause = format!("git's index cannot be read: {error}");
            listing.failures.push((format!("{below}.git"), cause));
            Vec::new()
        });
        for inside in entries
            .iter()
            .filter_map(|entry| entry.path.strip_prefix(&above))
        {
            let path = format!("{below}{inside}");
            // Whether content could make a file matter follows from its path, so none is opened here.
            if listing.files.binary_search(&path).is_err()
                && (scope.includes(&path)
                    || scope.includes_by_content(&path, "".as_ref()).is_some())
                && !judged.contains(Path::new(&path))
            {
                unlisted.extend(root.join(path).ancestors().map(PathBuf::from));
            }
        }
    }
    unlisted
}

fn run(mut walker: WalkBuilder, pass: Pass, root: &Path, scope: &dyn Scope) -> Listing {
    let is_tracked = matches!(pass, Pass::Tracked(_));
    let (sender, received) = mpsc::channel();
    let refusals = sender.clone();
    let top = root.to_owned();
    // A folder's rules are read before it is visited, so this is the last moment to refuse them.
    walker.filter_entry(move |entry| {
        if matches!(&pass, Pass::Tracked(wanted) if !wanted.contains(entry.path())) {
            return false;
        }
        if !entry.file_type().is_some_and(|kind| kind.is_dir()) {
            return true;
        }
        let mut refused = Listing::default();
        for path in IGNORE_FILES.map(|name| entry.path().join(name)) {
            if let Err(error) = check_size(&path, path.symlink_metadata()) {
                let path = portable(path.strip_prefix(&top).unwrap_or(&path));
                refused.failures.push((path, error.to_string()));
            }
        }
        if refused.failures.is_empty() {
            return true;
        }
        let _ = refusals.send(refused);
        false
    });
    walker.build_parallel().run(|| {
        let mut part = Part {
            listing: Listing::default(),
            sender: sender.clone(),
        };
        Box::new(move |entry| match entry {
            Ok(entry) => visit(root, scope, is_tracked, &entry, &mut part.listing),
            Err(error) => {
                note_failure(root, &error, &mut part.listing);
                WalkState::Continue
            }
        })
    });
    let mut listing = Listing::default();
    received.try_iter().for_each(|part| listing.append(part));
    // Nothing is missing from a folder that would not have been entered anyway.
    listing.failures.retain(|(path, _)| {
        let folder = root.join(path).with_file_name("");
        folder == root || enters(scope, is_tracked, &folder)
    });
    listing
}

/// Refuses a file of ignore rules that could take any time or memory to read.
fn check_size(path: &Path, metadata: io::Result<Metadata>) -> io::Result<()> {
    match metadata {
        Ok(metadata) if metadata.is_symlink() => {
            Err(io::Error::other("ignore rules must not be a symbolic link"))
        }
        Ok(metadata) if metadata.is_dir() || path == Path::new("/dev/null") => Ok(()),
        Ok(_) => bounded::check(path, MAX_RULES_BYTES),
        Err(_) => Ok(()),
    }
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
    relative
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

fn visit(
    root: &Path,
    scope: &dyn Scope,
    is_tracked: bool,
    entry: &DirEntry,
    listing: &mut Listing,
) -> WalkState {
    let (Ok(relative), Some(kind)) = (entry.path().strip_prefix(root), entry.file_type()) else {
        return WalkState::Continue;
    };
    let is_excluded =
        entry.depth() > 0 && NEVER_ENTERED.iter().any(|name| entry.file_name() == *name);
    if is_excluded && entry.file_name() == ".git" {
        listing.witnesses.push(relative.join("info/exclude"));
        listing.nested.extend(
            entry
                .path()
                .parent()
                .filter(|_| entry.depth() > 1)
                .map(PathBuf::from),
        );
    }
    if is_excluded {
        return WalkState::Skip;
    }
    if entry.depth() > 0
        && (kind.is_dir() || kind.is_symlink())
        && !enters(scope, is_tracked, entry.path())
    {
        // What is directly in it may be why it is skipped.
        listing
            .witnesses
            .extend((kind.is_dir()).then(|| relative.into()));
        return WalkState::Skip;
    }
    if kind.is_dir() || entry.depth() == 0 {
        listing.witnesses.push(relative.into());
        for rules in IGNORE_FILES.map(|name| relative.join(name)) {
            let path = root.join(&rules);
            match path.is_file().then(|| check_rules(&path)) {
                Some(Ok(())) => listing.witnesses.push(rules),
                Some(Err(cause)) => listing.failures.push((portable(&rules), cause)),
                None => {}
            }
        }
    } else if let path = portable(relative)
        && (kind.is_symlink() || kind.is_file() && is_included(scope, &path, entry, listing))
    {
        match relative.to_str() {
            Some(_) => listing.files.push(path),
            None => listing
                .failures
                .push((path, "its name is not UTF-8".into())),
        }
    }
    WalkState::Continue
}

fn enters(scope: &dyn Scope, is_tracked: bool, folder: &Path) -> bool {
    if is_tracked {
        scope.enters_tracked(folder)
    } else {
        scope.enters(folder)
    }
}

fn is_included(scope: &dyn Scope, path: &str, entry: &DirEntry, listing: &mut Listing) -> bool {
    scope.includes(path)
        || scope
            .includes_by_content(path, entry.path())
            .is_some_and(|is_included| {
                listing.witnesses.push(path.into());
                is_included
            })
}

/// The walker passes over rules that it cannot read, and would then list what they hide.
fn check_rules(path: &Path) -> Result<(), String> {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(3).read_to_end(&mut start));
    read.map_err(|error| error.kind().to_string())?;
    // Git passes over its own rules in UTF-16 too, so those hide nothing.
    match encoding_rs::Encoding::for_bom(&start) {
        Some((encoding, _)) if encoding != encoding_rs::UTF_8 && path.ends_with(OWN_RULES) => {
            Err("it is UTF-16; save it as UTF-8".into())
        }
        _ => Ok(()),
    }
}

fn note_failure(root: &Path, error: &ignore::Error, listing: &mut Listing) {
    // A malformed ignore pattern is passed over, as git does. What has vanished needs no listing.
    let Some(cause) = error
        .io_error()
        .map(io::Error::kind)
        .filter(|kind| *kind != io::ErrorKind::NotFound)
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
