//! Replaces a file in one step, so that a reader or a crash sees the old bytes or the new.

use std::fs::File;
use std::io;
use std::path::Path;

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
            partial.as_file().sync_data()?;
        }
        partial.persist(path)?;
        Ok(result)
    };
    attempt().map_err(Error::writing(path))
}
