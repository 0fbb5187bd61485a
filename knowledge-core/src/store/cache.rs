//! Files that only save time. One that is missing, torn or from another release is rebuilt, and one
//! that cannot be written is done without.
//!
//! A cache is a header, blocks that each start with their length and checksum, and an empty block.
//! A checksum covers the blocks before it too, so none can go missing unseen.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

use super::{create_state_folder, locate, state_file};
use crate::platform;

/// Raise the number whenever notes are parsed or split into terms differently.
const HEADER: &str = concat!("dsh-knowledge cache 7 ", env!("CARGO_PKG_VERSION"), "\n");

/// How much work the next process would have to repeat, in bytes of notes.
#[derive(Default)]
pub(crate) struct Backlog(usize);

impl Backlog {
    const COST_OF_OPENING: usize = 512;
    const NEGLIGIBLE: usize = 64 << 10;

    pub fn add(&mut self, note_size: usize) {
        self.0 += note_size + Self::COST_OF_OPENING;
    }

    /// Whether rewriting the cache now costs less than it saves. If so, the count starts over.
    pub fn take_if_due(&mut self, note_sizes: impl Iterator<Item = usize>) -> bool {
        let vault_size = || note_sizes.fold(0, usize::saturating_add);
        let due = self.0 > Self::NEGLIGIBLE && self.0 > vault_size() / 300;
        if due {
            self.0 = 0;
        }
        due
    }
}

/// Loads a cache on a thread of its own while `work` looks at the disk.
pub(crate) fn load_during<W, L: Send>(
    work: impl FnOnce() -> W,
    load: impl FnOnce() -> L + Send,
) -> (W, L) {
    std::thread::scope(|scope| {
        let loading = scope.spawn(load);
        (
            work(),
            loading
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        )
    })
}

/// Hands each block to `take`. `None` means that what it was given must be thrown away.
pub(crate) fn load(
    root: &Path,
    name: &str,
    mut take: impl FnMut(&[u8]) -> Option<()>,
) -> Option<()> {
    let mut file = File::open(locate(root, &state_file(&format!("cache/{name}"))).ok()?).ok()?;
    let file_size = file.metadata().ok()?.len();
    let mut header = [0; HEADER.len()];
    file.read_exact(&mut header).ok()?;
    if header != HEADER.as_bytes() {
        return None;
    }
    let mut block = Vec::new();
    let mut hasher = blake3::Hasher::new();
    loop {
        let mut length = [0; 8];
        let mut checksum = [0; blake3::OUT_LEN];
        file.read_exact(&mut length).ok()?;
        file.read_exact(&mut checksum).ok()?;
        let length = u64::from_le_bytes(length);
        if length >= file_size {
            return None;
        }
        block.resize(usize::try_from(length).ok()?, 0);
        file.read_exact(&mut block).ok()?;
        if hasher.update(&block).finalize() != checksum {
            return None;
        }
        if block.is_empty() {
            return Some(());
        }
        take(&block)?;
    }
}

pub(crate) fn save(root: &Path, name: &str, blocks: impl IntoIterator<Item = io::Result<Vec<u8>>>) {
    let write = || -> Result<(), Box<dyn std::error::Error>> {
        create_state_folder(root)?;
        let folder = locate(root, &state_file("cache"))?;
        fs::create_dir_all(&folder)?;
        remove_abandoned(&folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        file.write_all(HEADER.as_bytes())?;
        let mut hasher = blake3::Hasher::new();
        for block in blocks.into_iter().chain([Ok(Vec::new())]) {
            let block = block?;
            file.write_all(&(block.len() as u64).to_le_bytes())?;
            file.write_all(hasher.update(&block).finalize().as_bytes())?;
            file.write_all(&block)?;
        }
        platform::persist(file, &folder.join(name))?;
        Ok(())
    };
    _ = write();
}

#[cfg(feature = "pdf")]
pub(crate) fn remove(root: &Path, name: &str) {
    _ = locate(root, &state_file(&format!("cache/{name}"))).map(fs::remove_file);
}

/// Removes the half-written caches of killed processes.
fn remove_abandoned(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)?
        .flatten()
        .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"."))
    {
        let age = entry
            .metadata()
            .and_then(|metadata| metadata.modified())
            .ok()
            .and_then(|at| at.elapsed().ok());
        if age > Some(Duration::from_secs(60)) {
            _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}

/// Removes every cache.
pub(crate) fn clear(root: &Path) -> crate::error::Result<()> {
    let folder = locate(root, &state_file("cache"))?;
    super::if_present(fs::remove_dir_all(&folder))
        .map_err(crate::error::Error::io("remove", &folder))?;
    Ok(())
}
