//! Scans a working tree. Every scan looks at every file; stamps only spare it reading them.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::stamp::Stamp;
use super::walk::{global_rules, walk};
use super::{Content, Digest, Scope, Snapshot};
use crate::Error;

/// A folder and what the last scan learned of it.
pub struct Tree {
    root: PathBuf,
    scope: Box<dyn Scope>,
    memory: Memory,
    snapshot: Option<Arc<Snapshot>>,
    has_learned: bool,
}

/// The stamps of the last scan. Keeping it between processes makes a first scan fast; losing it costs only time.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Memory {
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
    content: Content,
}

impl Tree {
    /// A tree that has not been scanned yet.
    pub fn new(root: impl Into<PathBuf>, scope: impl Scope + 'static) -> Self {
        Self {
            root: root.into(),
            scope: Box::new(scope),
            memory: Memory::default(),
            snapshot: None,
            has_learned: false,
        }
    }

    /// Starts from an earlier [`Self::news`]. One of another folder or scope is ignored.
    pub fn remembering(mut self, memory: Memory) -> Self {
        if memory.root == self.root && memory.scope == self.scope.name() {
            self.memory = memory;
        }
        self
    }

    /// The memory, if scans have added to it since this was last called.
    pub fn news(&mut self) -> Option<&Memory> {
        std::mem::take(&mut self.has_learned).then_some(&self.memory)
    }

    /// The files in scope as they are now. One that cannot be read is [`Content::Unreadable`].
    pub fn scan(&mut self) -> Result<Arc<Snapshot>, Error> {
        std::fs::read_dir(&self.root).map_err(Error::reading(&self.root))?;
        let (root, memory, now) = (&self.root, &self.memory, SystemTime::now());
        let (is_same_listing, are_same_files) = rayon::join(
            || {
                let holds = |path: &mut PathBuf, (witness, stamp): &(PathBuf, _)| {
                    witness_state(below(path, root, witness), now) == Some(*stamp)
                };
                !memory.witnesses.is_empty()
                    && memory.global_rules == global_rules()
                    && memory.witnesses.par_iter().map_init(PathBuf::new, holds).all(|holds| holds)
            },
            || {
                let holds = |path: &mut PathBuf, seen: &Seen| {
                    let metadata = below(path, root, seen.path.as_ref()).symlink_metadata();
                    seen.stamp.is_some() && metadata.is_ok_and(|metadata| Stamp::of(&metadata) == seen.stamp)
                };
                memory.files.par_iter().map_init(PathBuf::new, holds).all(|holds| holds)
            },
        );
        if !(is_same_listing && are_same_files) {
            self.look_again(is_same_listing, now);
        }
        let files = self.memory.files.iter().map(|seen| (seen.path.clone(), seen.content.clone()));
        Ok(self.snapshot.get_or_insert_with(|| Arc::new(files.collect())).clone())
    }

    fn look_again(&mut self, is_same_listing: bool, now: SystemTime) {
        let (root, known) = (&self.root, std::mem::take(&mut self.memory.files));
        let (mut paths, mut failures): (Vec<_>, _) =
            (known.iter().map(|seen| seen.path.clone()).collect(), Vec::new());
        if !is_same_listing {
            let listing = walk(root, &*self.scope);
            // A pinned file that is missing may be in a folder that no walk looks at.
            let missing = self
                .scope
                .pinned()
                .iter()
                .map(PathBuf::from)
                .filter(|path| root.join(path).symlink_metadata().is_err());
            let witnesses = listing.witnesses.into_par_iter().chain(missing.collect::<Vec<_>>());
            let witnesses =
                witnesses.map(|path| witness_state(&root.join(&path), now).map(|stamp| (path, stamp)));
            self.memory = Memory {
                root: root.clone(),
                scope: self.scope.name(),
                global_rules: global_rules(),
                witnesses: witnesses
                    .collect::<Option<_>>()
                    .filter(|_| listing.failures.is_empty())
                    .unwrap_or_default(),
                files: Vec::new(),
            };
            (paths, failures) = (listing.files, listing.failures);
        }
        let listed = paths.len();
        let earlier = |path: &str| {
            known.binary_search_by(|seen| seen.path.as_str().cmp(path)).ok().map(|at| &known[at])
        };
        let mut files: Vec<_> =
            paths.into_par_iter().filter_map(|path| look_at(root, earlier(&path), path, now)).collect();
        if is_same_listing && files.len() < listed {
            self.memory.witnesses.clear();
        }
        files.extend(failures.into_iter().map(|(path, cause)| Seen {
            path,
            stamp: None,
            content: Content::Unreadable(cause),
        }));
        files.sort_by(|a, b| a.path.cmp(&b.path));
        (self.memory.files, self.snapshot, self.has_learned) = (files, None, true);
    }
}

fn below<'p>(buffer: &'p mut PathBuf, root: &Path, relative: &Path) -> &'p Path {
    root.clone_into(buffer);
    buffer.push(relative);
    buffer
}

/// A witness's stamp, or `Some(None)` if it is absent. `None` if it cannot be relied on.
fn witness_state(path: &Path, now: SystemTime) -> Option<Option<Stamp>> {
    match path.metadata() {
        Ok(metadata) => Stamp::settled(&metadata, now).map(Some),
        Err(error) => is_absent(&error).then_some(None),
    }
}

fn is_absent(error: &std::io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// What is at `path`; `None` if no file or link is.
fn look_at(root: &Path, earlier: Option<&Seen>, path: String, now: SystemTime) -> Option<Seen> {
    let full = root.join(&path);
    let looked = full.symlink_metadata().and_then(|metadata| {
        let stamp = Stamp::settled(&metadata, now);
        let content = match earlier {
            Some(earlier) if stamp.is_some() && stamp == earlier.stamp => earlier.content.clone(),
            _ if metadata.is_symlink() => {
                Content::Link(Digest::of(full.read_link()?.as_os_str().as_encoded_bytes()))
            }
            _ if metadata.is_file() => Content::File(Digest::of_file(&full)?),
            _ => return Err(ErrorKind::NotFound.into()),
        };
        Ok((stamp, content))
    });
    match looked {
        Ok((stamp, content)) => Some(Seen { path, stamp, content }),
        Err(error) if is_absent(&error) => None,
        Err(error) => Some(Seen { path, stamp: None, content: Content::unreadable(&error) }),
    }
}
