//! Lists the files in scope, and everything whose change could alter that list.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use git2::Repository;
use ignore::{DirEntry, WalkBuilder, WalkState};
use rustc_hash::FxHashSet;

use super::Scope;

const OWN_RULES: &str = ".graphifyignore";
const IGNORE_FILES: [&str; 2] = [".gitignore", OWN_RULES];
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

pub fn walk(root: &Path, scope: &dyn Scope) -> Listing {
    let repository = Repository::discover(root).ok();
    let mut walker = WalkBuilder::new(root);
    walker
        .hidden(false)
        .ignore(false)
        .add_custom_ignore_filename(OWN_RULES);
    // Outside a repository a .gitignore still counts, but not one above the root.
    walker
        .require_git(repository.is_some())
        .parents(repository.is_some());
    let mut listing = run(&walker, root, scope);
    listing.files.extend_from_slice(scope.pinned());
    listing.sort();

    // Git's rules do not hide what git tracks. A second walk goes only to those files, by our rules alone.
    let nested = std::mem::take(&mut listing.nested);
    let (mut hidden, judged) = (
        FxHashSet::default(),
        FxHashSet::from_iter(listing.witnesses.clone()),
    );
    for repository in repository
        .into_iter()
        .chain(nested.iter().flat_map(Repository::open))
    {
        listing.witnesses.extend([
            repository.commondir().join("info/exclude"),
            repository.path().join("index"),
        ]);
        // Whether content could make a file matter follows from its path, so none is opened here.
        let may_matter = |path: &str| {
            scope.includes(path) || scope.includes_by_content(path, "".as_ref()).is_some()
        };
        let is_hidden = |path: &String| {
            listing.files.binary_search(path).is_err()
                && may_matter(path)
                && !judged.contains(Path::new(path))
        };
        for path in tracked(&repository, root)
            .into_iter()
            .flatten()
            .filter(is_hidden)
        {
            hidden.extend(root.join(path).ancestors().map(PathBuf::from));
        }
    }
    if !hidden.is_empty() {
        walker
            .git_ignore(false)
            .git_exclude(false)
            .git_global(false);
        listing.append(run(
            walker.filter_entry(move |entry| hidden.contains(entry.path())),
            root,
            scope,
        ));
        listing.sort();
    }

    for above in root.ancestors().skip(1) {
        listing.witnesses.extend(
            IGNORE_FILES
                .iter()
                .chain(&[".git/info/exclude"])
                .map(|name| above.join(name)),
        );
    }
    listing.witnesses.extend(global_rules());
    listing
}

fn run(walker: &WalkBuilder, root: &Path, scope: &dyn Scope) -> Listing {
    let (sender, received) = mpsc::channel();
    walker.build_parallel().run(|| {
        let mut part = Part {
            listing: Listing::default(),
            sender: sender.clone(),
        };
        Box::new(move |entry| match entry {
            Ok(entry) => visit(root, scope, &entry, &mut part.listing),
            Err(error) => {
                note_failure(root, &error, &mut part.listing);
                WalkState::Continue
            }
        })
    });
    drop(sender);
    let mut listing = Listing::default();
    received.into_iter().for_each(|part| listing.append(part));
    listing
}

/// The paths from `root` of the files in a repository's index.
fn tracked(repository: &Repository, root: &Path) -> Option<Vec<String>> {
    let (work_tree, root) = (
        dunce::canonicalize(repository.workdir()?).ok()?,
        dunce::canonicalize(root).ok()?,
    );
    let [above, below] =
        [root.strip_prefix(&work_tree), work_tree.strip_prefix(&root)].map(|between| {
            between
                .into_iter()
                .flatten()
                .map(|name| format!("{}/", name.display()))
                .collect::<String>()
        });
    let path = |entry: git2::IndexEntry| {
        Some(
            [
                &below,
                str::from_utf8(&entry.path).ok()?.strip_prefix(&above)?,
            ]
            .concat(),
        )
    };
    Some(repository.index().ok()?.iter().filter_map(path).collect())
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
    relative
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

fn visit(root: &Path, scope: &dyn Scope, entry: &DirEntry, listing: &mut Listing) -> WalkState {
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
    if entry.depth() > 0 && (kind.is_dir() || kind.is_symlink()) && !scope.enters(entry.path()) {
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
        .map(std::io::Error::kind)
        .filter(|kind| *kind != std::io::ErrorKind::NotFound)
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
