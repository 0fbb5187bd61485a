//! What the file system says of a file, as a stand-in for reading it again. All platform code is here.

use std::fs::Metadata;
use std::io::ErrorKind;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// Longer than a kernel's clock tick, in which two writes get the same time.
const FINE_TICK: Duration = Duration::from_millis(25);
/// The same for file systems that keep whole seconds, or on FAT pairs of them.
const COARSE_TICK: Duration = Duration::from_millis(2025);

/// Size, times and inode. While they stay the same, so do the bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    inode: u64,
    modified: (i64, i64),
    changed: (i64, i64),
}

impl Stamp {
    /// The stamp of a file that is read after `now`, if a later write is sure to change it.
    ///
    /// A file as new as `now` gets none: it could be written again within the same tick.
    pub fn settled(metadata: &Metadata, now: SystemTime) -> Option<Self> {
        let stamp = Self::of(metadata)?;
        let tick = if stamp.changed.1 == 0 {
            COARSE_TICK
        } else {
            FINE_TICK
        };
        (last_change(metadata)?.checked_add(tick)? < now).then_some(stamp)
    }

    #[cfg(unix)]
    pub fn of(metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;

        let modified = (metadata.mtime(), metadata.mtime_nsec());
        let changed = (metadata.ctime(), metadata.ctime_nsec());
        Some(Self {
            size: metadata.len(),
            inode: metadata.ino(),
            modified,
            changed,
        })
    }

    /// Without a change time, a write that restores the modification time would go unseen. So nothing is skipped.
    #[cfg(not(unix))]
    pub fn of(_: &Metadata) -> Option<Self> {
        None
    }
}

/// The later of when a file was written and when it was created, moved or had its times set.
pub fn last_change(metadata: &Metadata) -> Option<SystemTime> {
    let changed = Stamp::of(metadata).and_then(|stamp| {
        let since_epoch = Duration::new(
            stamp.changed.0.try_into().ok()?,
            stamp.changed.1.try_into().ok()?,
        );
        SystemTime::UNIX_EPOCH.checked_add(since_epoch)
    });
    metadata.modified().ok().max(changed)
}

/// The stamp of a file or a folder, or `Some(None)` if it is absent. `None` if it cannot be relied on.
pub fn witness_state(path: &Path, now: SystemTime) -> Option<Option<Stamp>> {
    match path.metadata() {
        Ok(metadata) => Stamp::settled(&metadata, now).map(Some),
        Err(error) => is_absent(&error).then_some(None),
    }
}

pub fn is_absent(error: &std::io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// What tells a file or a folder from any copy of it, and stays the same while its content changes.
pub fn identity(metadata: &Metadata) -> String {
    format!(
        "{:?} {:?}",
        Stamp::of(metadata).map(|stamp| stamp.inode),
        metadata.created().ok()
    )
}
