//! Tantivy's directory of mapped files, but written as all our files are.
//!
//! Tantivy's own writes fail on a share that refuses to sync, and on Windows while another process reads `meta.json`.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    AntiCallToken, Directory, DirectoryLock, FileHandle, Lock, MmapDirectory, TerminatingWrite,
    WatchCallback, WatchHandle, WritePtr,
};

use crate::atomic::{self, Durability};

#[derive(Debug, Clone)]
pub struct DiskDirectory {
    folder: PathBuf,
    mapped: MmapDirectory,
}

impl DiskDirectory {
    pub fn open(folder: &Path) -> tantivy::Result<Self> {
        Ok(Self {
            folder: folder.into(),
            mapped: MmapDirectory::open(folder)?,
        })
    }
}

impl Directory for DiskDirectory {
    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        match File::create_new(self.folder.join(path)) {
            Ok(file) => Ok(BufWriter::new(Box::new(SyncedFile(file)))),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                Err(OpenWriteError::FileAlreadyExists(path.into()))
            }
            Err(error) => Err(OpenWriteError::wrap_io_error(error, path.into())),
        }
    }

    fn atomic_write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let path = self.folder.join(path);
        atomic::write(&path, Durability::Synced, |file| file.write_all(bytes))
            .map_err(io::Error::other)
    }

    fn sync_directory(&self) -> io::Result<()> {
        // Windows cannot open a folder for this, and NTFS journals its entries.
        if cfg!(unix) {
            atomic::sync(&File::open(&self.folder)?)?;
        }
        Ok(())
    }

    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        self.mapped.get_file_handle(path)
    }

    /// Windows refuses while the file is mapped. Tantivy then tries again after the next commit.
    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        self.mapped.delete(path)
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        self.mapped.exists(path)
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        self.mapped.atomic_read(path)
    }

    fn acquire_lock(&self, lock: &Lock) -> Result<DirectoryLock, LockError> {
        self.mapped.acquire_lock(lock)
    }

    fn watch(&self, callback: WatchCallback) -> tantivy::Result<WatchHandle> {
        self.mapped.watch(callback)
    }
}

/// A file that is on disk once it is complete.
struct SyncedFile(File);

impl Write for SyncedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl TerminatingWrite for SyncedFile {
    fn terminate_ref(&mut self, _: AntiCallToken) -> io::Result<()> {
        atomic::sync(&self.0)
    }
}
