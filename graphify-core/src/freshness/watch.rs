//! Learns from the kernel which files were touched, so that a check need not look at all of them.
//!
//! inotify queues an event before the call that caused it returns, so an empty queue proves that nothing has
//! changed. Watchers that deliver on a thread of their own prove no such thing, and other systems have none.
//!
//! Each file is watched as well as each folder, since a write through a hard link tells only the file.

use std::collections::BTreeSet;

/// What is watched, by its path from the root.
#[derive(Clone, PartialEq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub enum Subject {
    /// A listed file.
    File(String),
    /// With a closing slash, unless it is the root.
    Folder(String),
    /// A file that has a say in which files are listed.
    Witness,
}

/// What has happened since the queue was last drained.
#[derive(Default)]
pub struct Events {
    /// Files that were written, replaced or removed, or whose names appeared or went.
    pub touched: BTreeSet<String>,
    /// Those of them that did not exist before.
    pub created: BTreeSet<String>,
}

pub use system::Watch;

#[cfg(target_os = "linux")]
mod system {
    use std::io;
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;
    use std::os::unix::fs::MetadataExt;
    use std::path::Path;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use rustc_hash::FxHashMap;
    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
    use smallvec::SmallVec;

    use super::{Events, Subject};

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
    /// How many watches this process has set aside. It leaves half of the user's to editors and other tools.
    static RESERVED: AtomicUsize = AtomicUsize::new(0);

    pub struct Watch {
        inotify: OwnedFd,
        subjects: FxHashMap<i32, SmallVec<[Subject; 1]>>,
        root: Option<(u64, u64)>,
        reserved: usize,
    }

    fn inode(path: &Path) -> Option<(u64, u64)> {
        let metadata = path.metadata().ok()?;
        Some((metadata.dev(), metadata.ino()))
    }

    impl Watch {
        pub fn new() -> Option<Self> {
            Some(Self {
                inotify: inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).ok()?,
                subjects: FxHashMap::default(),
                root: None,
                reserved: 0,
            })
        }

        /// Forgets what it watched, to be told of `count` subjects anew. Fails if those are too many.
        pub fn restart(&mut self, root: &Path, count: usize) -> io::Result<()> {
            let limit = std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches")?;
            let limit: usize = limit.trim().parse().map_err(io::Error::other)?;
            let more = count.saturating_sub(self.reserved);
            self.reserved += more;
            if RESERVED.fetch_add(more, Ordering::Relaxed) + more > limit / 2 {
                return Err(io::ErrorKind::QuotaExceeded.into());
            }
            self.subjects.clear();
            self.root = inode(root);
            Ok(())
        }

        pub fn add(&mut self, path: &Path, subject: Subject) -> io::Result<()> {
            let itself = WatchFlags::ATTRIB | WatchFlags::MOVE_SELF | WatchFlags::DELETE_SELF;
            let writes = WatchFlags::MODIFY | WatchFlags::CLOSE_WRITE;
            let flags = match subject {
                Subject::File(_) => itself | writes | WatchFlags::DONT_FOLLOW,
                Subject::Witness => itself | writes,
                Subject::Folder(_) => {
                    if !LOCAL_FILE_SYSTEMS.contains(&(rustix::fs::statfs(path)?.f_type as u32)) {
                        return Err(io::ErrorKind::Unsupported.into());
                    }
                    itself | WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE
                }
            };
            let descriptor = inotify::add_watch(&self.inotify, path, flags)?;
            let subjects = self.subjects.entry(descriptor).or_default();
            if !subjects.contains(&subject) {
                subjects.push(subject);
            }
            Ok(())
        }

        /// Empties the queue. `None` means that only a scan can tell what happened.
        pub fn drain(&mut self, root: &Path) -> Option<Events> {
            let mut is_sure = inode(root) == self.root;
            let mut events = Events::default();
            let mut buffer = [MaybeUninit::uninit(); 8192];
            let mut reader = inotify::Reader::new(&self.inotify, &mut buffer);
            loop {
                let event = match reader.next() {
                    Err(rustix::io::Errno::AGAIN) => return is_sure.then_some(events),
                    other => other.ok()?,
                };
                let flags = event.events();
                is_sure &= !flags
                    .intersects(ReadFlags::QUEUE_OVERFLOW | ReadFlags::UNMOUNT | ReadFlags::ISDIR);
                let name = event.file_name().and_then(|name| name.to_str().ok());
                for subject in self.subjects.get(&event.wd()).into_iter().flatten() {
                    match (subject, name) {
                        (Subject::File(path), _) => {
                            events.touched.insert(path.clone());
                        }
                        // A file that matters hears of this itself.
                        (Subject::Folder(_), Some(_)) if flags.contains(ReadFlags::ATTRIB) => {}
                        (Subject::Folder(folder), Some(name)) => {
                            let path = format!("{folder}{name}");
                            if events.touched.insert(path.clone())
                                && flags.contains(ReadFlags::CREATE)
                            {
                                events.created.insert(path);
                            }
                        }
                        _ => is_sure = false,
                    }
                }
                if flags.contains(ReadFlags::IGNORED) {
                    self.subjects.remove(&event.wd());
                }
            }
        }
    }

    impl Drop for Watch {
        fn drop(&mut self) {
            RESERVED.fetch_sub(self.reserved, Ordering::Relaxed);
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::io;
    use std::path::Path;

    use super::{Events, Subject};

    pub enum Watch {}

    impl Watch {
        pub fn new() -> Option<Self> {
            None
        }

        pub fn restart(&mut self, _: &Path, _: usize) -> io::Result<()> {
            match *self {}
        }

        pub fn add(&mut self, _: &Path, _: Subject) -> io::Result<()> {
            match *self {}
        }

        pub fn drain(&mut self, _: &Path) -> Option<Events> {
            match *self {}
        }
    }
}
