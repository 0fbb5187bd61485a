//! The files that we keep beside a graph: the baseline, the lock and the disposable caches.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Location;
use crate::atomic::{self, Durability};
use crate::freshness::{Digest, identity};
use crate::{Control, Error};

const CACHE_FOLDER: &str = ".dsh-cache";
const LOCK_POLL: Duration = Duration::from_millis(5);

pub struct Store {
    folder: PathBuf,
}

/// Held by whoever is building. The system releases it if the process dies.
pub struct Lock {
    pub file: File,
}

impl Store {
    pub fn new(location: &Location) -> Self {
        Self {
            folder: location.folder().into(),
        }
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn baseline(&self) -> PathBuf {
        self.file(".dsh-baseline.json")
    }

    /// Waits until nobody else, in any process, is building this graph.
    pub fn lock(&self, control: &Control<'_>) -> Result<Lock, Error> {
        // The lock is not in the cache folder, which may be deleted while someone holds it.
        let path = self.file(".dsh-lock");
        let open = || {
            let is_new = !self.folder.exists();
            make_folder(&self.folder)?;
            refuse_link(&path)?;
            // A folder that holds someone else's graph may be meant to be committed.
            let rules = if is_new || !self.file("graph.json").exists() {
                "*\n"
            } else {
                ".gitignore\n.dsh-*\nbackup-*\n"
            };
            ignore(&self.folder, rules)?;
            File::options()
                .read(true)
                .append(true)
                .create(true)
                .open(&path)
        };
        let file = open().map_err(Error::writing(&self.folder))?;
        loop {
            match file.try_lock() {
                Ok(()) => break,
                Err(TryLockError::Error(error)) => return Err(Error::writing(&path)(error)),
                Err(TryLockError::WouldBlock) => {
                    control.check().map(|()| std::thread::sleep(LOCK_POLL))?
                }
            }
        }
        // A killed process leaves these. One that is writing a cache just now does without it.
        let folders = [self.folder.clone(), self.file(CACHE_FOLDER)]
            .into_iter()
            .filter(|folder| !folder.is_symlink());
        let entries = folders.flat_map(std::fs::read_dir).flatten().flatten();
        for partial in entries.filter(|entry| {
            entry
                .file_name()
                .to_string_lossy()
                .starts_with(atomic::PREFIX)
        }) {
            remove(&partial.path())?;
        }
        Ok(Lock { file })
    }

    /// The bytes of a cache that was written by this release, under this key, and is whole.
    pub fn read_bytes(&self, name: &str, key: &str) -> Option<Vec<u8>> {
        let path = self.file(CACHE_FOLDER).join(name);
        path.symlink_metadata()
            .ok()
            .filter(std::fs::Metadata::is_file)?;
        let (mut file, mut header, mut bytes) = (File::open(path).ok()?, [0; 128], Vec::new());
        file.read_exact(&mut header).ok()?;
        header
            .starts_with(self.label(key)?.as_bytes())
            .then(|| file.read_to_end(&mut bytes).ok())??;
        header
            .ends_with(Digest::of(&bytes).to_string().as_bytes())
            .then_some(bytes)
    }

    pub fn read<T: DeserializeOwned>(&self, name: &str, key: &str) -> Option<T> {
        postcard::from_bytes(&self.read_bytes(name, key)?).ok()
    }

    /// A cache only saves time, so one that cannot be written is done without.
    pub fn write_bytes(&self, name: &str, key: &str, parts: &[&[u8]]) {
        let folder = self.file(CACHE_FOLDER);
        if refuse_link(&self.folder)
            .and_then(|()| make_folder(&folder))
            .and_then(|()| ignore(&folder, "*\n"))
            .is_ok()
            && let Some(label) = self.label(key)
        {
            let mut hasher = blake3::Hasher::new();
            parts.iter().for_each(|part| _ = hasher.update(part));
            let _ = atomic::write(&folder.join(name), Durability::Disposable, |file| {
                file.write_all(format!("{label}{}", Digest::finish(&hasher)).as_bytes())?;
                parts.iter().try_for_each(|part| file.write_all(part))
            });
        }
    }

    pub fn write(&self, name: &str, key: &str, value: &impl Serialize) {
        if let Ok(bytes) = postcard::to_stdvec(value) {
            self.write_bytes(name, key, &[&bytes]);
        }
    }

    /// A cache says which files to read and what the graph holds, so one that came with a clone or a copy is not used.
    fn label(&self, key: &str) -> Option<String> {
        let folder = identity(&self.file(CACHE_FOLDER).symlink_metadata().ok()?);
        Some(Digest::of(format!("{} {folder} {key}", crate::index::VERSION).as_bytes()).to_string())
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

/// Keeps `git status` clean, unless the user has put rules of their own here.
fn ignore(folder: &Path, rules: &str) -> io::Result<()> {
    match File::create_new(folder.join(".gitignore")) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        file => file?.write_all(rules.as_bytes()),
    }
}

pub fn remove(path: &Path) -> Result<(), Error> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::writing(path)(error)),
        _ => Ok(()),
    }
}
