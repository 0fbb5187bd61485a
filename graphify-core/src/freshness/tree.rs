//! Scans a working tree.
//!
//! A full scan looks at every file, and reads those whose stamps have changed. It lists the files anew only if
//! a *witness* has changed: a folder, a file of ignore rules, or git's index.
//!
//! A tree that is scanned again and again also has the kernel watch all of these. Once a full scan has found
//! nothing that was not watched before it began, later scans look only at the files that the kernel names. On
//! any other event, such as a new file or folder, the scan is a full one again.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::scope::{Scope, is_plain};
use super::snapshot::{Content, Digest, Snapshot};
use super::stamp::{Stamp, Status, is_absent, witness_state};
use super::walk::walk;
use super::watch::{Subject, Watch};
use crate::Error;
use crate::git::Excludes;

/// A command that updates a graph scans this often, and would only lose by setting watches up.
const SCANS_BEFORE_WATCHING: u32 = 3;
/// While the kernel is watching, the state is worth saving again once this many files have new stamps.
const UNSAVED_FILES: usize = 64;

/// A folder and what the last scan learned of it.
pub struct Tree {
    root: PathBuf,
    scope: Box<dyn Scope>,
    state: ScanState,
    snapshot: Option<Arc<Snapshot>>,
    /// How many files have new stamps since the state was last saved.
    unsaved: usize,
    scans: u32,
    watch: Option<Watch>,
    /// The witnesses that the watch does not cover, if it covers all else.
    polled: Option<Vec<Witness>>,
}

/// A path, and its stamp unless it is absent.
type Witness = (PathBuf, Option<Stamp>);

/// The stamps of the last scan. Keeping it between processes makes a first scan fast; losing it costs only time.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ScanState {
    root: PathBuf,
    scope: String,
    user_rules: Option<PathBuf>,
    /// While these are as they were, a walk would list the same files. Empty if that cannot be relied on.
    witnesses: Vec<Witness>,
    /// In the order of the paths.
    files: Vec<ScannedFile>,
}

#[derive(Debug, Serialize, Deserialize)]
struct ScannedFile {
    path: String,
    stamp: Option<Stamp>,
    /// None if no file or link is there.
    content: Option<Content>,
}

impl Tree {
    /// A tree that has not been scanned yet.
    pub fn new(root: impl Into<PathBuf>, scope: impl Scope + 'static) -> Self {
        Self {
            root: root.into(),
            scope: Box::new(scope),
            state: ScanState::default(),
            snapshot: None,
            unsaved: 0,
            scans: 0,
            watch: None,
            polled: None,
        }
    }

    /// Starts from an earlier [`Self::unsaved_state`]. One of another folder or scope is ignored.
    pub fn with_state(mut self, state: ScanState) -> Self {
        if state.root == self.root
            && state.scope == self.scope.name()
            && state.files.iter().all(|file| is_plain(&file.path))
        {
            self.state = state;
        }
        self
    }

    /// The state, if scans have added enough to it since this last gave it.
    pub fn unsaved_state(&mut self) -> Option<&ScanState> {
        if self.unsaved < UNSAVED_FILES {
            return None;
        }
        self.unsaved = 0;
        Some(&self.state)
    }

    /// Whether the kernel is watching every file, so that the next scan looks only at those that were touched.
    pub fn is_watched(&self) -> bool {
        self.polled.is_some()
    }

    /// The files in scope as they are now. One that cannot be read is [`Content::Unreadable`].
    pub fn scan(&mut self) -> Result<Arc<Snapshot>, Error> {
        if self.scans == SCANS_BEFORE_WATCHING {
            self.watch = Watch::new();
        }
        self.scans = self.scans.saturating_add(1);
        if self.scan_touched().is_none() {
            self.polled = None;
            self.scan_all()?;
        }
        let files = self.state.files.iter();
        let files = files.filter_map(|file| Some((file.path.clone(), file.content.clone()?)));
        Ok(self
            .snapshot
            .get_or_insert_with(|| Arc::new(files.collect()))
            .clone())
    }

    /// Looks at the files that the kernel names, or gives `None` if that is not enough.
    fn scan_touched(&mut self) -> Option<()> {
        let watch = self.watch.as_mut()?;
        let events = watch.drain(&self.root)?;
        let now = SystemTime::now();
        if !self
            .polled
            .as_ref()?
            .iter()
            .all(|witness| holds(witness, &self.root, now))
        {
            return None;
        }
        for path in events.touched {
            let place = self.root.join(&path);
            let Ok(position) = self
                .state
                .files
                .binary_search_by(|file| file.path.cmp(&path))
            else {
                // An editor's temporary file has come and gone.
                if events.created.contains(&path)
                    && place
                        .symlink_metadata()
                        .is_err_and(|error| is_absent(&error))
                {
                    continue;
                }
                return None;
            };
            // It may be a new file under the old name. That is watched before it is read.
            watch.add(&place, Subject::File(path.clone())).ok()?;
            let file = &mut self.state.files[position];
            let before = file.content.clone();
            file.refresh(&place, now);
            self.unsaved += 1;
            match (before, &file.content) {
                (Some(Content::File(old)), Some(Content::File(new))) if old == *new => {}
                (Some(Content::File(_)), Some(new @ Content::File(_))) => {
                    Arc::make_mut(self.snapshot.as_mut()?).replace(&path, new.clone());
                }
                _ => {
                    self.snapshot = None;
                    return None;
                }
            }
        }
        Some(())
    }

    fn scan_all(&mut self) -> Result<(), Error> {
        std::fs::read_dir(&self.root).map_err(Error::reading(&self.root))?;
        let polled = self.watch_all();
        let root = &self.root;
        let ScanState {
            witnesses,
            user_rules,
            files,
            ..
        } = &mut self.state;
        let now = SystemTime::now();
        let is_same_listing = || {
            !witnesses.is_empty()
                && *user_rules == Excludes::of_user()
                && witnesses
                    .par_iter()
                    .all(|witness| holds(witness, root, now))
        };
        let (is_same_listing, finding) = rayon::join(is_same_listing, || refresh(files, root, now));
        if !is_same_listing || finding != Finding::Same {
            self.snapshot = None;
            self.unsaved += UNSAVED_FILES;
        }
        if is_same_listing && finding != Finding::Gone {
            self.polled = polled;
            return Ok(());
        }
        self.state.witnesses.clear();
        self.list_again(now)
    }

    /// Watches all that the last scan listed. Returns the witnesses that are left to poll, if nothing else is left.
    fn watch_all(&mut self) -> Option<Vec<Witness>> {
        let watch = self.watch.as_mut()?;
        let ScanState {
            witnesses, files, ..
        } = &self.state;
        if witnesses.is_empty() {
            return None;
        }
        let mut polled = Vec::new();
        let mut add_all = || {
            watch.restart(&self.root, witnesses.len() + files.len())?;
            for witness @ (path, stamp) in witnesses {
                let place = self.root.join(path);
                if stamp.is_none() || path.is_absolute() || path.iter().any(|name| name == ".git") {
                    polled.push(witness.clone());
                } else if place.is_dir() {
                    let folder = path.iter().map(|name| format!("{}/", name.display()));
                    watch.add(&place, Subject::Folder(folder.collect()))?;
                } else {
                    watch.add(&place, Subject::Witness)?;
                }
            }
            for file in files {
                watch.add(
                    &self.root.join(&file.path),
                    Subject::File(file.path.clone()),
                )?;
            }
            io::Result::Ok(())
        };
        match add_all() {
            Ok(()) => Some(polled),
            Err(error) if is_absent(&error) => None,
            // There are too many files, or the file system would not tell of every change.
            Err(_) => {
                self.watch = None;
                None
            }
        }
    }

    /// Walks the tree. The files that are known have just been looked at, so only others are now.
    fn list_again(&mut self, now: SystemTime) -> Result<(), Error> {
        let root = &self.root;
        let listing = walk(root, &*self.scope)?;
        let known = self.state.files.drain(..);
        let mut known: FxHashMap<_, _> = known
            .map(|file| (file.path, (file.stamp, file.content)))
            .collect();
        let mut files = Vec::with_capacity(listing.files.len());
        let mut new = Vec::new();
        for path in listing.files {
            let (stamp, content) = known.remove(&path).unwrap_or_default();
            let list = if content.is_some() {
                &mut files
            } else {
                &mut new
            };
            list.push(ScannedFile {
                path,
                stamp,
                content,
            });
        }
        refresh(&mut new, root, now);
        // A pinned file that is missing may be in a folder that no walk looks at.
        let missing = new.extract_if(.., |file| file.content.is_none());
        let mut witnesses = listing.witnesses;
        witnesses.extend(missing.map(|file| file.path.into()));
        let stamped =
            |path: PathBuf| witness_state(&root.join(&path), now).map(|stamp| (path, stamp));
        let mut witnesses: Option<Vec<_>> = witnesses.into_par_iter().map(stamped).collect();
        if !listing.failures.is_empty() {
            witnesses = None;
        }
        files.append(&mut new);
        for (path, cause) in listing.failures {
            files.push(ScannedFile {
                path,
                stamp: None,
                content: Some(Content::Unreadable(cause)),
            });
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        self.state = ScanState {
            root: root.clone(),
            scope: self.scope.name(),
            user_rules: Excludes::of_user(),
            witnesses: witnesses.unwrap_or_default(),
            files,
        };
        Ok(())
    }
}

fn holds((path, stamp): &Witness, root: &Path, now: SystemTime) -> bool {
    witness_state(&root.join(path), now) == Some(*stamp)
}

/// What a look at some files comes to, the least surprising first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Finding {
    Same,
    Touched,
    Gone,
}

fn refresh(files: &mut [ScannedFile], root: &Path, now: SystemTime) -> Finding {
    let refresh = |place: &mut PathBuf, file: &mut ScannedFile| {
        root.clone_into(place);
        place.push(&file.path);
        file.refresh(place, now)
    };
    let findings = files.par_iter_mut().map_init(PathBuf::new, refresh);
    findings.max().unwrap_or(Finding::Same)
}

impl ScannedFile {
    fn refresh(&mut self, path: &Path, now: SystemTime) -> Finding {
        let read = match Status::of_link(path) {
            Ok(status) if self.stamp.is_some() && status.stamp == self.stamp => {
                return Finding::Same;
            }
            Ok(status) => {
                let content = content_of(path, &status.metadata);
                content.map(|content| (status.settled_stamp(now), content))
            }
            Err(error) => Err(error),
        };
        (self.stamp, self.content) = match read {
            Ok((stamp, content)) => (stamp, Some(content)),
            Err(error) if is_absent(&error) => (None, None),
            Err(error) => (None, Some(Content::unreadable(&error))),
        };
        if self.content.is_some() {
            Finding::Touched
        } else {
            Finding::Gone
        }
    }
}

fn content_of(path: &Path, metadata: &Metadata) -> io::Result<Content> {
    if metadata.is_symlink() {
        let target = path.read_link()?;
        Ok(Content::Link(Digest::of(
            target.as_os_str().as_encoded_bytes(),
        )))
    } else if metadata.is_file() {
        Digest::of_file(path).map(Content::File)
    } else {
        Err(io::ErrorKind::NotFound.into())
    }
}
