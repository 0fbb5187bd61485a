//! The vault's own state, and the only code that changes files.

pub(crate) mod cache;
mod commit;
mod lock;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use serde::de::DeserializeOwned;

pub(crate) use commit::{Change, LedgerText, commit};
pub(crate) use lock::{OrganizerLock, ReadLock, WriteLock};

use crate::{Error, Result, platform};

/// The one folder in a vault that is not Markdown.
pub(crate) const STATE_FOLDER: &str = ".dsh-knowledge";

/// A path in the state folder, from the vault's root.
pub(crate) fn state_file(name: &str) -> String {
    format!("{STATE_FOLDER}/{name}")
}

/// Where a file of the vault is, provided that the way there stays inside.
pub(crate) fn locate(root: &Path, file: &str) -> Result<PathBuf> {
    let mut path = root.to_owned();
    for component in Path::new(file).components() {
        path.push(component);
        if !matches!(component, Component::Normal(_)) || path.is_symlink() {
            return Err(Error::Outside(file.to_owned()));
        }
    }
    Ok(path)
}

/// Turns "no such file" into `None`.
fn if_present<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// A file's bytes, or `None` if there is no such file.
pub(crate) fn read_bytes(root: &Path, file: &str) -> Result<Option<Vec<u8>>> {
    let path = locate(root, file)?;
    if_present(fs::read(&path)).map_err(Error::io("read", &path))
}

/// A file's exact text, or `None` if there is no such file.
pub(crate) fn read_exact(root: &Path, file: &str) -> Result<Option<String>> {
    match read_bytes(root, file)?.map(String::from_utf8) {
        Some(Ok(text)) => Ok(Some(text)),
        Some(Err(_)) => Err(Error::NotUtf8(file.to_owned())),
        None => Ok(None),
    }
}

pub(crate) fn read_record<T: DeserializeOwned>(root: &Path, file: &str) -> Result<Option<T>> {
    match read_exact(root, file) {
        Err(Error::NotUtf8(file)) => Err(Error::damaged(&file, "it is not UTF-8")),
        text => text?.map(|json| parse_record(file, &json)).transpose(),
    }
}

pub(crate) fn parse_record<T: DeserializeOwned>(file: &str, json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|source| Error::damaged(file, source))
}

/// The records in a folder of the state, in the order of their names.
pub(crate) fn list_records(root: &Path, folder: &str) -> Result<Vec<String>> {
    let folder = state_file(folder);
    let path = locate(root, &folder)?;
    let entries = if_present(fs::read_dir(&path)).map_err(Error::io("list", &path))?;
    let names = entries
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok());
    let mut files: Vec<String> = names
        .filter(|name| name.ends_with(".json"))
        .map(|name| format!("{folder}/{name}"))
        .collect();
    files.sort_unstable();
    Ok(files)
}

/// Creates a folder and those above it, durably, and adds the new ones to `created`.
fn create_folders(folder: &Path, created: &mut Vec<PathBuf>) -> Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    let Some(parent) = folder.parent() else {
        return Ok(());
    };
    create_folders(parent, created)?;
    match fs::create_dir(folder) {
        Err(_) if folder.is_dir() => return Ok(()),
        outcome => outcome.map_err(Error::io("create", folder))?,
    }
    created.push(folder.to_owned());
    platform::sync_folder(parent).map_err(Error::io("sync", parent))
}

/// Creates the state folder, hidden from git because its contents belong to one machine.
fn create_state_folder(root: &Path) -> Result<()> {
    let mut created = Vec::new();
    create_folders(&locate(root, STATE_FOLDER)?, &mut created)?;
    let ignore = root.join(state_file(".gitignore"));
    if created.is_empty() {
        Ok(())
    } else {
        fs::write(&ignore, "*\n").map_err(Error::io("write", &ignore))
    }
}

/// Writes one record outside any commit, for its owner's eyes only.
pub(crate) fn replace_record(root: &Path, file: &str, json: &str, _lock: &WriteLock) -> Result<()> {
    let path = locate(root, file)?;
    let folder = path.parent().unwrap_or(root);
    let staging = locate(root, &state_file("staging"))?;
    for needed in [folder, &staging] {
        create_folders(needed, &mut Vec::new())?;
    }
    let write = || {
        // The next writer clears the staging folder, so a kill leaves no copy behind.
        let mut staged = tempfile::NamedTempFile::new_in(&staging)?;
        io::Write::write_all(&mut staged, json.as_bytes())?;
        platform::persist(staged, &path)
    };
    write().map_err(Error::io("write", &path))
}
