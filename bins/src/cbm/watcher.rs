//! Notices a save of the config.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use dsh_graphs::config;
use tokio::time::sleep;

const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// A file is taken as saved once it has not changed for this long. Halfway it can be empty or missing.
const DEBOUNCE: Duration = Duration::from_millis(100);

/// Compares what is behind the path. Unlike change events, that needs no special case for a save by
/// rename, a symlink into a dotfiles folder, a folder that is made later or a network drive.
pub struct Watcher {
    files: Vec<PathBuf>,
    seen: Vec<Option<Snapshot>>,
}

#[derive(PartialEq)]
struct Snapshot {
    /// A save of the same text counts too, since a restart may have read the file halfway through it.
    modified: Option<SystemTime>,
    text: Option<String>,
}

impl Snapshot {
    fn of(file: &Path) -> Option<Self> {
        let metadata = file.metadata().ok().filter(|metadata| metadata.is_file())?;
        Some(Self {
            modified: metadata.modified().ok(),
            text: config::read_text(file).ok(),
        })
    }
}

impl Watcher {
    pub fn new(files: Vec<PathBuf>) -> Self {
        Self {
            seen: snapshots(&files),
            files,
        }
    }

    /// Waits until a file has been saved or removed.
    pub async fn changed(&mut self) {
        if self.files.is_empty() {
            return std::future::pending().await;
        }
        loop {
            sleep(POLL_INTERVAL).await;
            let found = snapshots(&self.files);
            if found != self.seen {
                sleep(DEBOUNCE).await;
                if found == snapshots(&self.files) {
                    self.seen = found;
                    return;
                }
            }
        }
    }
}

fn snapshots(files: &[PathBuf]) -> Vec<Option<Snapshot>> {
    files.iter().map(|file| Snapshot::of(file)).collect()
}
