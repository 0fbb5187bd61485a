//! Locks that hold across threads and processes, and that the system releases when a process dies.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use super::{commit, create_state_folder, if_present, locate, read_exact, state_file};
use crate::{Error, Result};

/// The version of everything in the state folder except the caches.
const FORMAT: u32 = 1;
const WRITE_LOCK: &str = "write.lock";
const ORGANIZER_LOCK: &str = "organizer.lock";

/// Keeps writers out, so that a reader sees all of a commit or none of it.
pub(crate) struct ReadLock {
    _file: Option<File>,
}

/// The right to change the vault. Whoever takes it first settles what a killed writer left behind.
pub(crate) struct WriteLock {
    file: File,
}

/// The right to run jobs.
pub(crate) struct OrganizerLock {
    _file: File,
}

impl ReadLock {
    /// Creates nothing: a vault that was never written to needs no lock.
    pub fn acquire(root: &Path) -> Result<Self> {
        let Some(file) = locate(root, &state_file(WRITE_LOCK))
            .ok()
            .and_then(|path| File::open(path).ok())
        else {
            return check_format(root).map(|_| Self { _file: None });
        };
        file.lock_shared().map_err(Error::io("lock", root))?;
        check_format(root)?;
        if !commit::is_interrupted(root) {
            return Ok(Self { _file: Some(file) });
        }
        drop(file);
        // A vault that cannot be repaired, such as a read-only one, can still be read.
        Ok(Self {
            _file: WriteLock::acquire(root).ok().map(|lock| lock.file),
        })
    }

    pub fn organizer_is_running(&self, root: &Path) -> Result<bool> {
        OrganizerLock::is_held(root)
    }
}

impl WriteLock {
    pub fn acquire(root: &Path) -> Result<Self> {
        check_format(root)?;
        create_state_folder(root)?;
        let file = open_lock(root, WRITE_LOCK)?;
        file.lock().map_err(Error::io("lock", root))?;
        if !check_format(root)? {
            let path = locate(root, &state_file("format"))?;
            fs::write(&path, format!("{FORMAT}\n")).map_err(Error::io("write", &path))?;
        }
        commit::recover(root)?;
        Ok(Self { file })
    }

    /// Probes of the organizer's lock happen under this one, so a refusal means a real organizer.
    pub fn become_organizer(&self, root: &Path) -> Result<Option<OrganizerLock>> {
        let file = open_lock(root, ORGANIZER_LOCK)?;
        Ok(was_granted(file.try_lock(), root)?.then_some(OrganizerLock { _file: file }))
    }
}

impl OrganizerLock {
    fn is_held(root: &Path) -> Result<bool> {
        let path = locate(root, &state_file(ORGANIZER_LOCK))?;
        match if_present(File::open(&path)).map_err(Error::io("open", &path))? {
            Some(file) => Ok(!was_granted(file.try_lock_shared(), root)?),
            None => Ok(false),
        }
    }
}

fn was_granted(attempt: Result<(), TryLockError>, root: &Path) -> Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(Error::io("lock", root)(error)),
    }
}

fn open_lock(root: &Path, name: &str) -> Result<File> {
    let path = locate(root, &state_file(name))?;
    File::options()
        .write(true)
        .create(true)
        .truncate(false)
        .open(&path)
        .map_err(Error::io("write", &path))
}

/// Refuses a newer format, and tells whether the format is on record.
fn check_format(root: &Path) -> Result<bool> {
    let file = state_file("format");
    let written = read_exact(root, &file).ok().flatten().unwrap_or_default();
    match written.trim() {
        "" => Ok(false),
        number if number.parse().is_ok_and(|format: u32| format <= FORMAT) => Ok(true),
        _ => Err(Error::NewerFormat(root.join(file))),
    }
}
