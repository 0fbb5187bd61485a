//! Keeps a catalog in step with the disk, reading only the files that changed.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, DirEntry};
use std::io;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::note::Stamp;
use super::{Catalog, Changes, Note};
use crate::platform::Watch;
use crate::store::cache;
use crate::{Error, Result, id, ledger};

const CACHE: &str = "catalog";

pub(crate) struct Scanner {
    catalog: Option<Arc<Catalog>>,
    wants_watch: bool,
    watch: Option<Watch>,
    backlog: cache::Backlog,
}

impl Scanner {
    pub fn new(wants_watch: bool) -> Self {
        Self { catalog: None, wants_watch, watch: None, backlog: cache::Backlog::default() }
    }

    /// The catalog of the vault as it is now. It is the same allocation for as long as nothing changes.
    pub fn refresh(&mut self, root: &Path) -> Result<Arc<Catalog>> {
        let touched = self.watch.as_mut().and_then(|watch| watch.drain(root));
        let catalog = match (self.catalog.take(), touched) {
            (Some(known), Some(touched)) => reread(root, known, touched),
            (known, _) => self.scan(root, known.unwrap_or_else(|| Arc::new(load(root))))?,
        };
        Ok(self.catalog.insert(catalog).clone())
    }

    fn scan(&mut self, root: &Path, known: Arc<Catalog>) -> Result<Arc<Catalog>> {
        self.watch = None;
        let mut watch = self.wants_watch.then(|| Watch::new(root)).flatten();
        let by_file: HashMap<&str, &Arc<Note>> =
            known.rows.iter().map(|row| (row.note.file.as_str(), &row.note)).collect();
        let (mut unchanged, mut changed) = (Vec::new(), Vec::new());
        // A folder is watched before it is listed, so that no change falls between the two.
        let enter =
            |path: &Path, folder: &str| watch = watch.take().and_then(|watch| watch.with(path, folder));
        walk(root, enter, |file, entry| {
            if id::without_extension(&file).is_some() {
                let is_current = |note: &&&Arc<Note>| {
                    entry.metadata().is_ok_and(|metadata| note.stamp == Some(Stamp::of(&metadata)))
                };
                match by_file.get(file.as_str()).filter(is_current) {
                    Some(note) => unchanged.push(Arc::clone(note)),
                    None => changed.push(file),
                }
            }
        })?;
        self.watch = watch;
        let fresh: Vec<Note> = read_all(root, changed).into_iter().filter_map(|(_, note)| note).collect();
        if fresh.is_empty() && unchanged.len() == known.rows.len() {
            return Ok(known);
        }
        fresh.iter().for_each(|note| self.backlog.add(note.size));
        let catalog = Catalog::new(unchanged.into_iter().chain(fresh.into_iter().map(Arc::new)).collect());
        if self.backlog.take_if_due(&catalog) {
            cache::save(
                root,
                CACHE,
                [postcard::to_stdvec(&catalog.notes().collect::<Vec<_>>()).map_err(io::Error::other)],
            );
        }
        Ok(Arc::new(catalog))
    }
}

fn load(root: &Path) -> Catalog {
    let mut notes = Vec::new();
    let loaded =
        cache::load(root, CACHE, |bytes| postcard::from_bytes(bytes).map(|parsed| notes = parsed).ok());
    Catalog::new(loaded.map_or(Vec::new(), |()| notes))
}

fn reread(root: &Path, known: Arc<Catalog>, touched: BTreeSet<String>) -> Arc<Catalog> {
    let files = touched.into_iter().filter(|file| id::without_extension(file).is_some()).collect();
    let mut changes = read_all(root, files);
    let version = |note: &Note| note.version;
    changes.retain(|(file, note)| note.as_ref().map(version) != known.note(file).map(version));
    if changes.is_empty() { known } else { known.with(changes) }
}

/// Each file's note, or `None` if it is gone, unreadable or generated.
fn read_all(root: &Path, files: Vec<String>) -> Changes {
    let read = |file: String| {
        let stamp = root.join(&file).symlink_metadata().ok().filter(fs::Metadata::is_file);
        let stamp =
            stamp.filter(|_| !ledger::is_generated(root, &file)).map(|found| Stamp::of(&found).if_settled());
        let note = stamp.and_then(|stamp| {
            let mut note = Note::parse(&file, &read_note(root, &file).ok()?);
            note.stamp = stamp;
            Some(note)
        });
        (file, note)
    };
    // Starting the thread pool costs more than a few files do.
    if files.len() < 64 {
        files.into_iter().map(read).collect()
    } else {
        files.into_par_iter().map(read).collect()
    }
}

/// A catalogued file's text, for reading only. Bytes that do not decode become U+FFFD.
pub(crate) fn read_note(root: &Path, file: &str) -> Result<String> {
    Ok(decode(root, file)?.0)
}

/// [`read_note`], but a file that does not decode is an error.
pub(crate) fn read_legible(root: &Path, file: &str) -> Result<String> {
    let (text, is_garbled) = decode(root, file)?;
    if is_garbled { Err(Error::NotUtf8(file.to_owned())) } else { Ok(text) }
}

fn decode(root: &Path, file: &str) -> Result<(String, bool)> {
    let path = root.join(file);
    let bytes = fs::read(&path).map_err(Error::io("read", &path))?;
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
    Ok((text.into_owned(), is_garbled))
}

/// The files that are not Markdown.
pub(crate) fn attachments(root: &Path) -> Result<Vec<String>> {
    let mut files = Vec::new();
    walk(root, |_, _| {}, |file, _| files.extend(id::without_extension(&file).is_none().then_some(file)))?;
    Ok(files)
}

/// Visits every regular file that is not hidden. Symbolic links are not followed.
fn walk(
    root: &Path,
    mut enter: impl FnMut(&Path, &str),
    mut visit: impl FnMut(String, &DirEntry),
) -> Result<()> {
    let mut folders = vec![String::new()];
    while let Some(folder) = folders.pop() {
        let path = root.join(&folder);
        enter(&path, &folder);
        let entries = match fs::read_dir(&path) {
            Ok(entries) => entries,
            Err(error) if !folder.is_empty() || error.kind() == io::ErrorKind::NotFound => continue,
            Err(error) => return Err(Error::io("list", root)(error)),
        };
        for entry in entries.flatten() {
            let name = entry.file_name();
            let Some(name) = name.to_str().filter(|name| !name.starts_with('.')) else { continue };
            match entry.file_type() {
                Ok(kind) if kind.is_dir() => folders.push([&folder, name, "/"].concat()),
                Ok(kind) if kind.is_file() => visit([&folder, name].concat(), &entry),
                _ => {}
            }
        }
    }
    Ok(())
}
