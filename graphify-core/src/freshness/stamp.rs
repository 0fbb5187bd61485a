//! What the file system says of a file, as a stand-in for reading it again. All platform code is here.

#[cfg(unix)]
use std::fs::File;
use std::fs::Metadata;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// Longer than a kernel's clock tick, in which two writes get the same time.
const FINE_TICK: Duration = Duration::from_millis(25);
/// The same for file systems that keep whole seconds, or on FAT pairs of them.
const COARSE_TICK: Duration = Duration::from_millis(2025);

/// Size, times and inode or file id. While they stay the same, so do the bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    inode: u64,
    modified: (i64, i64),
    changed: (i64, i64),
}

/// What the file system says of a file or a folder.
pub struct Status {
    pub metadata: Metadata,
    /// Without a change time, a write that restores the modification time would go unseen. So there is none then.
    pub stamp: Option<Stamp>,
}

#[cfg(unix)]
impl Status {
    pub fn of(path: &Path) -> io::Result<Self> {
        path.metadata().map(Self::new)
    }

    /// Of a link itself, if `path` is one.
    pub fn of_link(path: &Path) -> io::Result<Self> {
        path.symlink_metadata().map(Self::new)
    }

    pub fn of_open(file: &File) -> io::Result<Self> {
        file.metadata().map(Self::new)
    }

    fn new(metadata: Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;

        let stamp = Some(Stamp {
            size: metadata.len(),
            inode: metadata.ino(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        });
        Self { metadata, stamp }
    }
}

#[cfg(windows)]
mod windows {
    use std::fs::{File, Metadata};
    use std::io;
    use std::os::windows::fs::OpenOptionsExt;
    use std::os::windows::io::AsRawHandle;
    use std::path::Path;

    use windows_sys::Win32::Storage::FileSystem::{
        FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, FileBasicInfo,
        GetFileInformationByHandleEx,
    };

    use super::{Stamp, Status};

    /// Windows counts ticks of 100 ns from the year 1601.
    const TICKS_PER_SECOND: i64 = 10_000_000;
    const SECONDS_BEFORE_1970: i64 = 11_644_473_600;

    impl Status {
        pub fn of(path: &Path) -> io::Result<Self> {
            Self::of_open(&open(path, 0)?)
        }

        /// Of a link itself, if `path` is one.
        pub fn of_link(path: &Path) -> io::Result<Self> {
            Self::of_open(&open(path, FILE_FLAG_OPEN_REPARSE_POINT)?)
        }

        pub fn of_open(file: &File) -> io::Result<Self> {
            let metadata = file.metadata()?;
            let stamp = stamp(file, &metadata);
            Ok(Self { metadata, stamp })
        }
    }

    /// It asks for no access to the bytes, so it stands in no editor's way. Folders open too.
    fn open(path: &Path, flags: u32) -> io::Result<File> {
        let flags = flags | FILE_FLAG_BACKUP_SEMANTICS;
        File::options()
            .access_mode(0)
            .custom_flags(flags)
            .open(path)
    }

    fn stamp(file: &File, metadata: &Metadata) -> Option<Stamp> {
        // FAT keeps no change time, and gives 0.
        let times = times(file).filter(|times| times.ChangeTime != 0)?;
        Some(Stamp {
            size: metadata.len(),
            inode: winapi_util::file::information(file).ok()?.file_index(),
            modified: since_1970(times.LastWriteTime),
            changed: since_1970(times.ChangeTime),
        })
    }

    #[expect(
        unsafe_code,
        reason = "std has no stable interface for the change time"
    )]
    fn times(file: &File) -> Option<FILE_BASIC_INFO> {
        let mut times = FILE_BASIC_INFO::default();
        let size = size_of_val(&times) as u32;
        let buffer = (&raw mut times).cast();
        // SAFETY: the handle is open, and the buffer has the type and the size that this class of information fills.
        let done = unsafe {
            GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, buffer, size)
        };
        (done != 0).then_some(times)
    }

    /// In seconds and nanoseconds.
    fn since_1970(ticks: i64) -> (i64, i64) {
        let seconds = ticks / TICKS_PER_SECOND - SECONDS_BEFORE_1970;
        (seconds, ticks % TICKS_PER_SECOND * 100)
    }
}

impl Status {
    /// The stamp of a file that is read after `now`, if a later write is sure to change it.
    ///
    /// A file as new as `now` gets none: it could be written again within the same tick.
    pub fn settled_stamp(&self, now: SystemTime) -> Option<Stamp> {
        let stamp = self.stamp?;
        let tick = if stamp.changed.1 == 0 {
            COARSE_TICK
        } else {
            FINE_TICK
        };
        (self.last_change()?.checked_add(tick)? < now).then_some(stamp)
    }

    /// The later of when it was written and when it was created, moved or had its times set.
    pub fn last_change(&self) -> Option<SystemTime> {
        let changed = self.stamp.and_then(|stamp| {
            let since_epoch = Duration::new(
                stamp.changed.0.try_into().ok()?,
                stamp.changed.1.try_into().ok()?,
            );
            SystemTime::UNIX_EPOCH.checked_add(since_epoch)
        });
        self.metadata.modified().ok().max(changed)
    }

    /// What tells it from any copy of it, and stays the same while its content changes.
    pub fn identity(&self) -> String {
        let inode = self.stamp.map(|stamp| stamp.inode);
        // Unix reuses inodes. Windows does not reuse ids, and some of its shares give the time of the last change here.
        let needs_time = cfg!(unix) || inode.is_none();
        let created = self.metadata.created().ok().filter(|_| needs_time);
        format!("{inode:?} {created:?}")
    }
}

/// The stamp of a file or a folder, or `Some(None)` if it is absent. `None` if it cannot be relied on.
pub fn witness_state(path: &Path, now: SystemTime) -> Option<Option<Stamp>> {
    match Status::of(path) {
        Ok(status) => status.settled_stamp(now).map(Some),
        Err(error) => is_absent(&error).then_some(None),
    }
}

pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}
