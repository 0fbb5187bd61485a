//! Everything that differs between operating systems.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

pub(crate) use watch::Watch;

/// Renames a file, even over one that is open.
pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    when_free(|| fs::rename(from, to))
}

/// Removes a file, even a read-only one.
pub(crate) fn remove_file(path: &Path) -> io::Result<()> {
    // On FAT and on shares, Windows refuses to remove such a file.
    #[cfg(windows)]
    if let Ok(metadata) = path.symlink_metadata()
        && metadata.is_file()
    {
        let mut permissions = metadata.permissions();
        #[expect(clippy::permissions_set_readonly_false, reason = "this is not Unix")]
        permissions.set_readonly(false);
        fs::set_permissions(path, permissions)?;
    }
    when_free(|| fs::remove_file(path))
}

/// Gives a temporary file its name. Its own `persist` fails on Windows while the old file is open.
pub(crate) fn persist(file: tempfile::NamedTempFile, path: &Path) -> io::Result<()> {
    let (_, draft) = file.keep()?;
    rename(&draft, path).inspect_err(|_| _ = fs::remove_file(&draft))
}

/// Repeats a change of a file that is in use. Windows refuses it while a reader, a virus scanner or a sync client
/// has the file open, which is seldom for long.
fn when_free(change: impl Fn() -> io::Result<()>) -> io::Result<()> {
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
pub(crate) fn sync(file: &File) -> io::Result<()> {
    let outcome = file.sync_all();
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

/// Makes a folder's entries durable. Windows cannot open a folder for this, and NTFS journals them.
pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) {
        sync(&File::open(folder)?)
    } else {
        Ok(())
    }
}

/// A file's Unix permissions.
#[cfg(unix)]
pub(crate) fn mode(path: &Path) -> Option<u32> {
    use std::os::unix::fs::PermissionsExt;

    Some(path.metadata().ok()?.permissions().mode() & 0o777)
}

#[cfg(not(unix))]
pub(crate) fn mode(_: &Path) -> Option<u32> {
    None
}

#[cfg(unix)]
pub(crate) fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    match file.set_permissions(PermissionsExt::from_mode(mode & 0o777)) {
        // FAT and some network shares have no permissions to set.
        Err(error)
            if matches!(
                error.kind(),
                io::ErrorKind::PermissionDenied | io::ErrorKind::Unsupported
            ) =>
        {
            Ok(())
        }
        outcome => outcome,
    }
}

#[cfg(not(unix))]
pub(crate) fn set_mode(_: &File, _: u32) -> io::Result<()> {
    Ok(())
}

/// When a file last changed in any way, and its inode. Unlike the modification time, a program cannot set these.
#[cfg(unix)]
pub(crate) fn identity(metadata: &Metadata) -> (SystemTime, u64) {
    use std::os::unix::fs::MetadataExt;

    let since_epoch = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
    (SystemTime::UNIX_EPOCH + since_epoch, metadata.ino())
}

#[cfg(not(unix))]
pub(crate) fn identity(metadata: &Metadata) -> (SystemTime, u64) {
    (metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH), 0)
}

/// Whether this is a file with several hard links.
#[cfg(unix)]
pub(crate) fn has_other_names(metadata: &Metadata) -> bool {
    metadata.is_file() && std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

#[cfg(not(unix))]
pub(crate) fn has_other_names(_: &Metadata) -> bool {
    false
}

/// inotify queues an event before the call that caused it returns, so an empty queue proves that
/// nothing has changed. Watchers that deliver on a thread of their own prove no such thing.
#[cfg(target_os = "linux")]
mod watch {
    use std::collections::{BTreeSet, HashMap};
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;
    use std::os::unix::fs::MetadataExt;
    use std::path::Path;

    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

    /// ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS, F2FS and bcachefs. Network and FUSE mounts change unannounced.
    const LOCAL_FILE_SYSTEMS: [u32; 8] = [
        0xEF53,
        0x5846_5342,
        0x9123_683E,
        0x0102_1994,
        0x794C_7630,
        0x2FC1_2FC1,
        0xF2F5_2010,
        0xCA45_1A4E,
    ];

    pub(crate) struct Watch {
        inotify: OwnedFd,
        folders: HashMap<i32, String>,
        root: (u64, u64),
    }

    fn inode(path: &Path) -> Option<(u64, u64)> {
        path.metadata()
            .ok()
            .map(|metadata| (metadata.dev(), metadata.ino()))
    }

    impl Watch {
        pub fn new(root: &Path) -> Option<Self> {
            let root = inode(root)?;
            let inotify = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).ok()?;
            Some(Self {
                inotify,
                folders: HashMap::new(),
                root,
            })
        }

        /// Watches one more folder or file, or gives up if its changes could be missed.
        pub fn with(mut self, path: &Path, folder: &str) -> Option<Self> {
            let file_system = rustix::fs::statfs(path).ok()?.f_type as u32;
            if !LOCAL_FILE_SYSTEMS.contains(&file_system) {
                return None;
            }
            let changes = WatchFlags::ALL_EVENTS
                - WatchFlags::ACCESS
                - WatchFlags::OPEN
                - WatchFlags::CLOSE_NOWRITE;
            self.folders.insert(
                inotify::add_watch(&self.inotify, path, changes).ok()?,
                folder.to_owned(),
            );
            Some(self)
        }

        /// The files touched since the last call, or `None` if only a new scan can tell.
        pub fn drain(&mut self, root: &Path) -> Option<BTreeSet<String>> {
            if inode(root)? != self.root {
                return None;
            }
            let mut buffer = [MaybeUninit::uninit(); 8192];
            let mut reader = inotify::Reader::new(&self.inotify, &mut buffer);
            let mut touched = BTreeSet::new();
            loop {
                let event = match reader.next() {
                    Err(rustix::io::Errno::AGAIN) => return Some(touched),
                    other => other.ok()?,
                };
                // An event without a name is an overflow, or concerns a watched folder or file itself.
                let Ok(name) = event.file_name()?.to_str() else {
                    continue;
                };
                if !name.starts_with('.') {
                    if event.events().contains(ReadFlags::ISDIR) {
                        return None;
                    }
                    touched.insert(format!("{}{name}", self.folders.get(&event.wd())?));
                }
            }
        }
    }
}

/// Elsewhere every answer starts with a scan.
#[cfg(not(target_os = "linux"))]
mod watch {
    use std::collections::BTreeSet;
    use std::path::Path;

    pub(crate) enum Watch {}

    impl Watch {
        pub fn new(_: &Path) -> Option<Self> {
            None
        }

        pub fn with(self, _: &Path, _: &str) -> Option<Self> {
            match self {}
        }

        pub fn drain(&mut self, _: &Path) -> Option<BTreeSet<String>> {
            match *self {}
        }
    }
}
