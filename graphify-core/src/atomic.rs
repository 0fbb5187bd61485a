//! Replaces a file in one step, so that a reader or a crash sees the old bytes or the new.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Duration;

use crate::Error;

/// What the names of unfinished files start with.
pub const PREFIX: &str = ".dsh-partial-";

/// Whether the bytes must be on disk before they take the old file's place.
#[derive(Clone, Copy, PartialEq)]
pub enum Durability {
    Synced,
    /// For a file that is only made again if it is damaged.
    Disposable,
}

pub fn write<T>(
    path: &Path,
    durability: Durability,
    fill: impl FnOnce(&mut File) -> io::Result<T>,
) -> Result<T, Error> {
    let attempt = || {
        // Made by hand so that it gets the usual permissions, not a temporary file's.
        let create = |path: &Path| File::create_new(path);
        let mut partial = tempfile::Builder::new()
            .prefix(PREFIX)
            .make_in(path.parent().unwrap_or(path), create)?;
        let result = fill(partial.as_file_mut())?;
        if durability == Durability::Synced {
            sync(partial.as_file())?;
        }
        let mut partial = partial.into_temp_path();
        rename(&partial, path)?;
        partial.disable_cleanup(true);
        Ok(result)
    };
    attempt().map_err(Error::writing(path))
}

/// Renames a file, even over one that is open.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    when_free(|| std::fs::rename(from, to))
}

/// Repeats a change of a file that is in use. Windows refuses it while a reader, a virus scanner or a sync client
/// has the file open, which is seldom for long.
pub fn when_free(change: impl Fn() -> io::Result<()>) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let is_in_use = |error: &io::Error| {
        cfg!(windows)
            && matches!(
                error.raw_os_error(),
                Some(ACCESS_DENIED | SHARING_VIOLATION)
            )
    };
    // The pauses add up to two seconds.
    for doublings in 0..11 {
        match change() {
            Err(error) if is_in_use(&error) => {
                std::thread::sleep(Duration::from_millis(1 << doublings))
            }
            outcome => return outcome,
        }
    }
    change()
}

/// Waits until the file is on disk, as far as its file system can tell. Some network shares cannot.
pub fn sync(file: &File) -> io::Result<()> {
    let outcome = file.sync_data();
    // On macOS, std asks the drive to empty its cache too, which SMB refuses.
    #[cfg(target_os = "macos")]
    let outcome = match outcome {
        Err(error) if is_refusal(&error) => rustix::fs::fsync(file).map_err(io::Error::from),
        other => other,
    };
    match outcome {
        Err(error) if is_refusal(&error) => Ok(()),
        other => other,
    }
}

/// Whether the file system has no such operation, rather than having failed at it.
#[cfg(unix)]
fn is_refusal(error: &io::Error) -> bool {
    use rustix::io::Errno;

    let refusals = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::INVAL, Errno::NOTTY];
    Errno::from_io_error(error).is_some_and(|errno| refusals.contains(&errno))
}

#[cfg(not(unix))]
fn is_refusal(error: &io::Error) -> bool {
    const INVALID_FUNCTION: i32 = 1;
    const NOT_SUPPORTED: i32 = 50;
    matches!(error.raw_os_error(), Some(INVALID_FUNCTION | NOT_SUPPORTED))
}
