//! Reads a file that a repository may have shipped, which could be a link to a device or to anything huge.

use std::io;
use std::path::Path;

/// Fails unless `path` leads to a regular file of at most `limit` bytes.
pub fn check(path: &Path, limit: u64) -> io::Result<()> {
    match path.metadata()? {
        metadata if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
        metadata if metadata.len() > limit => Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("it is over the limit of {limit} bytes"),
        )),
        _ => Ok(()),
    }
}

pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    check(path, limit)?;
    std::fs::read(path)
}

/// The text of a file that can be done without.
#[cfg(feature = "indexer")]
pub fn text(path: &Path, limit: u64) -> Option<String> {
    Some(
        encoding_rs::UTF_8
            .decode(&read(path, limit).ok()?)
            .0
            .into_owned(),
    )
}
