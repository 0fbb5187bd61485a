//! The private folder that holds an index and the stamps of its last scan.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::atomic::{self, Durability};
use crate::bounded;
use crate::freshness::{Digest, ScanState, Status};

const LABEL_FILE: &str = "label";
const STAMPS_FILE: &str = "stamps";
const MAX_STAMPS_BYTES: u64 = 1 << 30;

pub struct Folder(PathBuf);

impl Folder {
    /// Makes sure that the folder exists and that it was made here. Anything else in it is deleted:
    /// an index that came with a clone or a copy could hide a mention.
    ///
    /// The folder three levels up, which holds the graph, is never made.
    pub fn claim(path: &Path) -> io::Result<Self> {
        if path.ancestors().take(4).any(Path::is_symlink) {
            return Err(io::Error::other("it is a symbolic link"));
        }
        let folder = Self(path.into());
        if !folder.is_ours() {
            folder.clear()?;
        }
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    fn label(&self) -> io::Result<String> {
        Ok(Status::of(&self.0)?.identity())
    }

    fn is_ours(&self) -> bool {
        let found = bounded::read(&self.0.join(LABEL_FILE), 1024);
        matches!((found, self.label()), (Ok(found), Ok(label)) if found == label.as_bytes())
    }

    /// Leaves the folder empty but for its label.
    pub fn clear(&self) -> io::Result<()> {
        if self.0.exists() {
            std::fs::remove_dir_all(&self.0)?;
        }
        let parents: Vec<_> = self.0.ancestors().skip(1).take(2).collect();
        for parent in parents.into_iter().rev().filter(|parent| !parent.exists()) {
            std::fs::create_dir(parent)?;
        }
        let mut builder = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(false).create(&self.0)?;
        std::fs::write(self.0.join(".gitignore"), "*\n")?;
        std::fs::write(self.0.join(LABEL_FILE), self.label()?)
    }

    pub fn stamps(&self) -> Option<ScanState> {
        let bytes = bounded::read(&self.0.join(STAMPS_FILE), MAX_STAMPS_BYTES).ok()?;
        let (digest, stamps) = postcard::take_from_bytes::<Digest>(&bytes).ok()?;
        if digest != Digest::of(stamps) {
            return None;
        }
        postcard::from_bytes(stamps).ok()
    }

    /// Stamps only save time, so those that cannot be written are done without.
    pub fn keep_stamps(&self, memory: &ScanState) {
        let path = self.0.join(STAMPS_FILE);
        let _ = atomic::write(&path, Durability::Disposable, |file| {
            let stamps = postcard::to_stdvec(memory).map_err(io::Error::other)?;
            let digest = postcard::to_stdvec(&Digest::of(&stamps)).map_err(io::Error::other)?;
            file.write_all(&digest)?;
            file.write_all(&stamps)
        });
    }
}
