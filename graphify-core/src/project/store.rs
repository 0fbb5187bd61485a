//! The folder `graphify-out`: its lock, and the private store and caches that we keep in it.
//!
//! ```text
//! graphify-out/
//!   .dsh-lock                      held by the one writer
//!   .dsh-cache/store-VERSION/
//!     graph.head                   names the graph's segments; replacing it is the commit
//!     graph-*.segment              each file's nodes and edges
//!     declared-*, notes-*.segment  what linking found and read, for the next update
//!     parses.head, parses-*.segment
//!     *.bin                        stamps of files, and other small caches
//! ```
//!
//! Each build of this crate has a store of its own, so two that take turns on a project both stay incremental.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::location::{CACHE_FOLDER, Location};
use crate::atomic::{self, Durability};
use crate::freshness::{Digest, Status};
use crate::index::SourceOptions;
use crate::segments::{self, SegmentFile};
use crate::{Control, Error};

const STORE_PREFIX: &str = "store-";
/// How many stores of other builds are kept, the most recently written.
const OTHER_STORES: usize = 2;
const LOCK_POLL: Duration = Duration::from_millis(5);
/// How many files a first build has parsed, and of how many.
const PROGRESS: &str = "progress.bin";
/// How often that is written and read.
pub const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);
/// A cache starts with its label and the hash of the rest, both in hexadecimal.
const HEADER_BYTES: usize = 128;

pub struct Store {
    /// Keeps apart what was made with other options.
    version_suffix: String,
    folder: PathBuf,
}

/// Held by whoever is building. The system releases it if the process dies.
pub struct Lock {
    #[cfg_attr(
        not(feature = "graphify"),
        expect(dead_code, reason = "holding it is the lock")
    )]
    pub file: File,
}

impl Store {
    pub fn new(location: &Location, sources: &SourceOptions) -> Self {
        Self {
            version_suffix: sources.version_suffix(),
            folder: location.folder().into(),
        }
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn baseline(&self) -> PathBuf {
        self.file(".dsh-baseline.json")
    }

    /// The folder of this build's store and caches, which need not exist.
    pub fn private_folder(&self) -> PathBuf {
        let name = format!(
            "{STORE_PREFIX}{}{}",
            *crate::index::VERSION,
            self.version_suffix
        );
        self.file(CACHE_FOLDER).join(name)
    }

    /// Makes [`Self::private_folder`], if `graphify-out` is there.
    pub fn make_private_folder(&self) -> io::Result<PathBuf> {
        let caches = self.file(CACHE_FOLDER);
        refuse_link(&self.folder)?;
        make_folder(&caches)?;
        ignore(&caches, "*\n")?;
        let private = self.private_folder();
        if !private.exists() {
            evict(&caches);
        }
        make_folder(&private)?;
        Ok(private)
    }

    /// Waits until nobody else, in any process, is building this graph.
    pub fn lock(&self, control: &Control<'_>) -> Result<Lock, Error> {
        // The lock is not in the cache folder, which may be deleted while someone holds it.
        let path = self.file(".dsh-lock");
        let open = || {
            make_folder(&self.folder)?;
            refuse_link(&path)?;
            // A folder that holds someone else's graph may be meant to be committed.
            let is_shared = self.file("graph.json").exists() && !self.baseline().exists();
            let rules = if is_shared {
                ".gitignore\n.dsh-*\nbackup-*\n"
            } else {
                "*\n"
            };
            ignore(&self.folder, rules)?;
            File::options()
                .read(true)
                .append(true)
                .create(true)
                .open(&path)
        };
        let file = open().map_err(Error::writing(&self.folder))?;
        let mut reported_at = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => break,
                Err(TryLockError::Error(error)) => return Err(Error::writing(&path)(error)),
                Err(TryLockError::WouldBlock) => {
                    control.check()?;
                    if reported_at.elapsed() > PROGRESS_INTERVAL {
                        reported_at = Instant::now();
                        if let Some((done, total)) = self.progress() {
                            control.report(done, total);
                        }
                    }
                    std::thread::sleep(LOCK_POLL);
                }
            }
        }
        // A killed process leaves these. One that is writing a cache just now does without it.
        for folder in [
            self.folder.clone(),
            self.file(CACHE_FOLDER),
            self.private_folder(),
        ] {
            for (name, path) in entries(&folder) {
                if name.starts_with(atomic::PREFIX) || name == PROGRESS {
                    remove(&path)?;
                }
            }
        }
        Ok(Lock { file })
    }

    /// How many files the build that holds the lock has parsed, and of how many, if it starts from nothing.
    pub fn progress(&self) -> Option<(usize, usize)> {
        self.read(PROGRESS, "")
    }

    /// Sets [`Self::progress`], for those who wait for the lock.
    pub fn set_progress(&self, progress: Option<(usize, usize)>, _: &Lock) {
        match progress {
            Some(progress) => self.write(PROGRESS, "", &progress),
            None => drop(remove(&self.private_folder().join(PROGRESS))),
        }
    }

    /// Removes the segments that are not in `kept`: merged ones, and those of a commit that failed.
    pub fn sweep(&self, kept: &[SegmentFile], _: &Lock) {
        for (name, path) in entries(&self.private_folder()) {
            if name.ends_with(segments::EXTENSION) && kept.iter().all(|file| file.name != name) {
                // One that stays only takes room, until the next sweep.
                let _ = remove(&path);
            }
        }
    }

    /// The bytes of a cache that was written here, under this key, and is whole.
    pub fn read_bytes(&self, name: &str, key: &str) -> Option<Vec<u8>> {
        let path = self.private_folder().join(name);
        if !path.symlink_metadata().ok()?.is_file() {
            return None;
        }
        let mut file = File::open(path).ok()?;
        let mut header = [0; HEADER_BYTES];
        file.read_exact(&mut header).ok()?;
        if !header.starts_with(self.label(key).ok()?.as_bytes()) {
            return None;
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        if !header.ends_with(Digest::of(&bytes).to_string().as_bytes()) {
            return None;
        }
        Some(bytes)
    }

    pub fn read<T: DeserializeOwned>(&self, name: &str, key: &str) -> Option<T> {
        postcard::from_bytes(&self.read_bytes(name, key)?).ok()
    }

    /// Replaces a file of the private folder in one step. If a crash damages it, it is not read.
    pub fn write_bytes(&self, name: &str, key: &str, bytes: &[u8]) -> Result<(), Error> {
        let folder = self.make_private_folder();
        let folder = folder.map_err(Error::writing(&self.private_folder()))?;
        atomic::write(&folder.join(name), Durability::Disposable, |file| {
            let header = format!("{}{}", self.label(key)?, Digest::of(bytes));
            file.write_all(header.as_bytes())?;
            file.write_all(bytes)
        })
    }

    pub fn try_write(&self, name: &str, key: &str, value: &impl Serialize) -> Result<(), Error> {
        let bytes = postcard::to_stdvec(value).map_err(io::Error::other);
        self.write_bytes(name, key, &bytes.map_err(Error::writing(&self.folder))?)
    }

    /// A cache only saves time, so one that cannot be written is done without.
    pub fn write(&self, name: &str, key: &str, value: &impl Serialize) {
        let _ = self.try_write(name, key, value);
    }

    /// What came with a clone or a copy was never checked against the source here, so it must not be read.
    /// The label ties a file to the very folder that it was written in.
    fn label(&self, key: &str) -> io::Result<String> {
        let folder = Status::of_link(&self.private_folder())?.identity();
        let label = format!("{} {folder} {key}", *crate::index::VERSION);
        Ok(Digest::of(label.as_bytes()).to_string())
    }
}

/// The names and paths in a folder, unless it is a link.
fn entries(folder: &Path) -> Vec<(String, PathBuf)> {
    if folder.is_symlink() {
        return Vec::new();
    }
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .map(|entry| (entry.file_name().display().to_string(), entry.path()))
        .collect()
}

/// Makes room for a new store. What cannot be removed only takes room.
fn evict(caches: &Path) {
    let mut stores = Vec::new();
    for (name, path) in entries(caches) {
        if name.starts_with(STORE_PREFIX) {
            stores.push(path);
        } else if name.ends_with(".bin") {
            let _ = remove(&path);
        }
    }
    stores.sort_by_cached_key(|store| store.symlink_metadata().and_then(|own| own.modified()).ok());
    for store in stores.iter().rev().skip(OTHER_STORES) {
        let _ = std::fs::remove_dir_all(store);
    }
}

/// A repository could ship a link here, and so have us write anywhere.
fn refuse_link(path: &Path) -> io::Result<()> {
    if path.is_symlink() {
        Err(io::Error::other("it is a symbolic link"))
    } else {
        Ok(())
    }
}

fn make_folder(path: &Path) -> io::Result<()> {
    refuse_link(path)?;
    std::fs::create_dir(path).or_else(|error| if path.is_dir() { Ok(()) } else { Err(error) })
}

/// Keeps `git status` clean, unless the user has put rules of their own here. An empty file is what a full disk left.
fn ignore(folder: &Path, rules: &str) -> io::Result<()> {
    let path = folder.join(".gitignore");
    match path.symlink_metadata() {
        Ok(metadata) if !metadata.is_file() || metadata.len() > 0 => Ok(()),
        _ => std::fs::write(path, rules),
    }
}

pub fn remove(path: &Path) -> Result<(), Error> {
    match atomic::when_free(|| std::fs::remove_file(path)) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::writing(path)(error)),
        _ => Ok(()),
    }
}
