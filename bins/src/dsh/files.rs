//! Writes files that a running DSH may read at any moment.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;

/// DSH's file watcher drops a change that comes within 50 ms of the last one, as when a script installs two plugins.
const PAUSE_BETWEEN_EDITS: Duration = Duration::from_millis(200);

/// Replaces a file in one step, through any symlink and with its permissions. A new file is private.
pub fn replace_file(path: &Path, text: &str) -> anyhow::Result<()> {
    let write = || -> io::Result<()> {
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(text.as_bytes())?;
        if let Ok(old) = fs::metadata(&path) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        // Network shares refuse to sync in many ways. What matters is a write that they had put off, and that failed.
        match draft.as_file().sync_all() {
            Err(error) if is_failed_write(&error) => return Err(error),
            _ => {}
        }
        // Unlike `persist`, this works on Windows while a host has the old file open.
        let (_, draft) = draft.keep()?;
        fs::rename(&draft, path).inspect_err(|_| _ = fs::remove_file(&draft))
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

fn is_failed_write(error: &io::Error) -> bool {
    const EIO: i32 = 5;
    let is_full = matches!(
        error.kind(),
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded
    );
    is_full || (cfg!(unix) && error.raw_os_error() == Some(EIO))
}

/// Replaces a file after copying it, and returns a line that says where the copy is, if there is one.
pub fn save_with_backup(path: &Path, text: &str) -> anyhow::Result<String> {
    let mut notice = String::new();
    if let Ok(modified) = fs::metadata(path).and_then(|old| old.modified()) {
        let age = modified.elapsed().unwrap_or_default();
        std::thread::sleep(PAUSE_BETWEEN_EDITS.saturating_sub(age));
        let copy = free_backup_name(path);
        fs::copy(path, &copy).with_context(|| format!("cannot write {}", copy.display()))?;
        notice = format!("\nThe file as it was is kept as {}.", copy.display());
    }
    replace_file(path, text)?;
    Ok(notice)
}

/// `<file>.bak-N`, with the first free N.
fn free_backup_name(path: &Path) -> PathBuf {
    let mut names = (1..).map(|number| path.with_added_extension(format!("bak-{number}")));
    names
        .find(|name| !name.exists())
        .expect("the names do not end")
}

/// Keeps the other binaries from editing the same files until the result is dropped.
pub fn lock(folder: &Path) -> anyhow::Result<fs::File> {
    let take = || -> io::Result<fs::File> {
        fs::create_dir_all(folder)?;
        let file = fs::File::create(folder.join(".dsh-graphs.lock"))?;
        file.lock().map(|()| file)
    };
    take().with_context(|| format!("cannot write in {}", folder.display()))
}
