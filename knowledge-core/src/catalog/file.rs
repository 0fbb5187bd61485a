//! Lists and reads the files of a vault.

use std::fs::{self, DirEntry, File};
use std::io::{self, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::MAX_FILE_MEGABYTES;
use crate::error::{Error, Result};
use crate::format::{Format, canvas_to_markdown};
use crate::text;

/// Why a note cannot be read whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Flaw {
    /// Bytes that do not decode read as U+FFFD.
    NotUtf8,
    /// It reads as empty.
    TooLarge,
    /// A PDF or a canvas that gives no text. It reads as empty.
    NoText,
}

impl Flaw {
    pub fn error(self, file: &str) -> Error {
        match self {
            Self::NotUtf8 => Error::NotUtf8(file.to_owned()),
            Self::TooLarge => Error::TooLarge(file.to_owned()),
            Self::NoText => Error::NoText(file.to_owned()),
        }
    }
}

/// What can be made of a catalogued file's text, for reading only.
pub(crate) fn read_note(root: &Path, file: &str) -> Result<(String, Option<Flaw>)> {
    let path = root.join(file);
    let format = Format::of(file);
    let read = || {
        let opened = File::open(&path)?;
        let metadata = opened.metadata()?;
        let most = MAX_FILE_MEGABYTES << 20;
        if metadata.len() > most {
            return Ok((String::new(), Some(Flaw::TooLarge)));
        }
        let read_bytes = || {
            let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
            opened.take(most).read_to_end(&mut bytes).map(|_| bytes)
        };
        #[cfg(feature = "pdf")]
        if format == Some(Format::Pdf) {
            return super::pdf_cache::text(root, file, &metadata, read_bytes).map(or_no_text);
        }
        let bytes = read_bytes()?;
        let (text, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
        if format == Some(Format::Canvas) {
            return Ok(or_no_text(canvas_to_markdown(&text)));
        }
        Ok((
            text::with_lf(&text).into_owned(),
            is_garbled.then_some(Flaw::NotUtf8),
        ))
    };
    read().map_err(Error::io("read", &path))
}

fn or_no_text(text: Option<String>) -> (String, Option<Flaw>) {
    match text {
        Some(text) => (text, None),
        None => (String::new(), Some(Flaw::NoText)),
    }
}

/// [`read_note`], but a flaw is an error.
pub(crate) fn read_legible(root: &Path, file: &str) -> Result<String> {
    let (text, flaw) = read_note(root, file)?;
    flaw.map_or(Ok(text), |flaw| Err(flaw.error(file)))
}

/// The files that are not read as notes.
pub(crate) fn attachments(root: &Path) -> Result<Vec<String>> {
    let mut files = files_in(root)?;
    files.retain(|file| Format::of(file).is_none());
    Ok(files)
}

/// The paths from a folder of all that [`walk`] visits.
pub(crate) fn files_in(folder: &Path) -> Result<Vec<String>> {
    let mut files = Vec::new();
    walk(folder, |_, _| {}, |file, _| files.push(file))?;
    Ok(files)
}

/// Visits every regular file that is neither hidden nor in `node_modules`. Symbolic links are not followed.
pub(super) fn walk(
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
            let Some(name) = name.to_str().filter(|name| !name.starts_with('.')) else {
                continue;
            };
            match entry.file_type() {
                Ok(kind) if kind.is_dir() && name != "node_modules" => {
                    folders.push([&folder, name, "/"].concat())
                }
                Ok(kind) if kind.is_file() => visit([&folder, name].concat(), &entry),
                _ => {}
            }
        }
    }
    Ok(())
}
