//! Scans a working tree. Every scan looks at every file; stamps only spare it reading them.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::stamp::{Stamp, is_absent, witness_state};
use super::walk::{global_rules, walk};
use super::{Content, Digest, Scope, Snapshot, is_plain};
use crate::Error;

/// A folder and what the last scan learned of it.
pub struct Tree {
    root: PathBuf,
    scope: Box<dyn Scope>,
    state: ScanState,
    snapshot: Option<Arc<Snapshot>>,
    is_unsaved: bool,
}

/// The stamps of the last scan. Keeping it between processes makes a first scan fast; losing it costs only time.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ScanState {
    root: PathBuf,
    scope: String,
    global_rules: Option<PathBuf>,
    /// While these are as they were, a walk would list the same files. Empty if that cannot be relied on.
    witnesses: Vec<(PathBuf, Option<Stamp>)>,
    /// In the order of the paths.
    files: Vec<Seen>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Seen {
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
            is_unsaved: false,
        }
    }

    /// Starts from an earlier [`Self::unsaved_state`]. One of another folder or scope is ignored.
    pub fn with_state(mut self, state: ScanState) -> Self {
        if state.root == self.root
            && state.scope == self.scope.name()
            && state.files.iter().all(|seen| is_plain(&seen.path))
        {
            self.state = state;
        }
        self
    }

    /// The state, if scans have added to it since this was last called.
    pub fn unsaved_state(&mut self) -> Option<&ScanState> {
        std::mem::take(&mut self.is_unsaved).then_some(&self.state)
    }

    /// The files in scope as they are now. One that cannot be read is [`Content::Unreadable`].
    pub fn scan(&mut self) -> Result<Arc<Snapshot>, Error> {
        std::fs::read_dir(&self.root).map_err(Error::reading(&self.root))?;
        let (
            root,
            ScanState {
                witnesses,
                global_rules: rules,
                files,
                ..
            },
        ) = (&self.root, &mut self.state);
        let now = SystemTime::now();
        let (is_same_listing, findings) = rayon::join(
            || {
                let holds = |path: &mut PathBuf, (witness, stamp): &(PathBuf, _)| {
                    witness_state(below(path, root, witness), now) == Some(*stamp)
                };
                !witnesses.is_empty()
                    && *rules == global_rules()
                    && witnesses
                        .par_iter()
                        .map_init(PathBuf::new, holds)
                        .all(|holds| holds)
            },
            || refresh(files, root, now),
        );
        if !is_same_listing || findings == Finding::Gone {
            self.list_again(now);
        }
        if !is_same_listing || findings != Finding::Same {
            (self.snapshot, self.is_unsaved) = (None, true);
        }
        let files = self
            .state
            .files
            .iter()
            .filter_map(|seen| Some((seen.path.clone(), seen.content.clone()?)));
        Ok(self
            .snapshot
            .get_or_insert_with(|| Arc::new(files.collect()))
            .clone())
    }

    /// Walks the tree. The files that are known have just been looked at, so only others are now.
    fn list_again(&mut self, now: SystemTime) {
        let (root, listing) = (&self.root, walk(&self.root, &*self.scope));
        let mut known: FxHashMap<_, _> = self
            .state
            .files
            .drain(..)
            .map(|seen| (seen.path, (seen.stamp, seen.content)))
            .collect();
        let (mut files, mut new) = (Vec::with_capacity(listing.files.len()), Vec::new());
        for path in listing.files {
            match known.remove(&path) {
                Some((stamp, content @ Some(_))) => files.push(Seen {
                    path,
                    stamp,
                    content,
                }),
                _ => new.push(Seen {
                    path,
                    stamp: None,
                    content: None,
                }),
            }
        }
        refresh(&mut new, root, now);
        // A pinned file that is missing may be in a folder that no walk looks at.
        let missing: Vec<_> = new.extract_if(.., |seen| seen.content.is_none()).collect();
        let witnesses = listing
            .witnesses
            .into_par_iter()
            .chain(missing.into_par_iter().map(|seen| seen.path.into()));
        let witnesses =
            witnesses.map(|path| witness_state(&root.join(&path), now).map(|stamp| (path, stamp)));
        let witnesses = witnesses
            .collect::<Option<_>>()
            .filter(|_| listing.failures.is_empty());
        let failed = |(path, cause)| Seen {
            path,
            stamp: None,
            content: Some(Content::Unreadable(cause)),
        };
        files.extend(
            new.into_iter()
                .chain(listing.failures.into_iter().map(failed)),
        );
        files.sort_by(|a, b| a.path.cmp(&b.path));
        self.state = ScanState {
            root: root.clone(),
            scope: self.scope.name(),
            global_rules: global_rules(),
            witnesses: witnesses.unwrap_or_default(),
            files,
        };
    }
}

fn below<'p>(buffer: &'p mut PathBuf, root: &Path, relative: &Path) -> &'p Path {
    root.clone_into(buffer);
    buffer.push(relative);
    buffer
}

/// What a look at some files comes to, the least surprising first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Finding {
    Same,
    Touched,
    Gone,
}

fn refresh(files: &mut [Seen], root: &Path, now: SystemTime) -> Finding {
    let look = |path: &mut PathBuf, seen: &mut Seen| {
        seen.refresh(below(path, root, seen.path.as_ref()), now)
    };
    files
        .par_iter_mut()
        .map_init(PathBuf::new, look)
        .max()
        .unwrap_or(Finding::Same)
}

impl Seen {
    fn refresh(&mut self, path: &Path, now: SystemTime) -> Finding {
        let looked = match path.symlink_metadata() {
            Ok(metadata) if self.stamp.is_some() && Stamp::of(&metadata) == self.stamp => {
                return Finding::Same;
            }
            Ok(metadata) => {
                content_of(path, &metadata).map(|content| (Stamp::settled(&metadata, now), content))
            }
            Err(error) => Err(error),
        };
        (self.stamp, self.content) = match looked {
            Ok((stamp, content)) => (stamp, Some(content)),
            Err(error) => (
                None,
                (!is_absent(&error)).then(|| Content::unreadable(&error)),
            ),
        };
        if self.content.is_some() {
            Finding::Touched
        } else {
            Finding::Gone
        }
    }
}

fn content_of(path: &Path, metadata: &Metadata) -> io::Result<Content> {
    match metadata {
        _ if metadata.is_symlink() => Ok(Content::Link(Digest::of(
            path.read_link()?.as_os_str().as_encoded_bytes(),
        ))),
        _ if metadata.is_file() => Digest::of_file(path).map(Content::File),
        _ => Err(io::ErrorKind::NotFound.into()),
    }
}
