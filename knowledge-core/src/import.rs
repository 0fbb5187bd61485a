//! Saving many files at once.

use std::fs::{self, File};
use std::io::Read;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::category::Category;
use crate::draft::Draft;
use crate::entry::Entry;
use crate::error::{Error, MAX_FILE_MEGABYTES, Result};
use crate::format::Format;
use crate::organizer::OrganizeOptions;
use crate::save::{self, Saved, Source};
use crate::vault::Vault;
use crate::{catalog, text};

/// The files that are saved in one commit, each of which writes the whole of index.md.
const BATCH: usize = 50;

/// What an import has done so far.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Imported {
    /// How many files there are to import.
    pub files: usize,
    /// The new notes.
    pub saved: Vec<Saved>,
    /// The files that are empty, that lie in the vault, or whose text a raw note has already.
    pub skipped: Vec<PathBuf>,
    /// The files that could not be saved, and why.
    pub failed: Vec<(PathBuf, Error)>,
    /// The fewest calls to a model that organizing the new notes will take.
    pub model_calls: usize,
}

impl Imported {
    /// How many of the files have been dealt with.
    pub fn done(&self) -> usize {
        self.saved.len() + self.skipped.len() + self.failed.len()
    }
}

/// The text that saving a file stores: that of a PDF, or else the file's own. UTF-8 is kept byte for
/// byte, and UTF-16, as PowerShell writes it, becomes UTF-8.
pub fn text_of_file(path: impl AsRef<Path>) -> Result<String> {
    let path = path.as_ref();
    let file = File::open(path).map_err(Error::io("read", path))?;
    text_of_stream(file, path)
}

/// [`text_of_file`] for a stream, such as standard input. Errors call it by `name`.
pub fn text_of_stream(stream: impl Read, name: impl AsRef<Path>) -> Result<String> {
    let name = name.as_ref();
    let most = MAX_FILE_MEGABYTES << 20;
    let mut bytes = Vec::new();
    let read = stream.take(most + 1).read_to_end(&mut bytes);
    let size = read.map_err(Error::io("read", name))?;
    let name = name.display().to_string();
    if size as u64 > most {
        return Err(Error::TooLarge(name));
    }
    #[cfg(feature = "pdf")]
    if bytes.starts_with(b"%PDF-") {
        return crate::format::pdf_text(&bytes).ok_or(Error::NoText(name));
    }
    String::from_utf8(bytes).or_else(|not_utf8| {
        match encoding_rs::UTF_8.decode(not_utf8.as_bytes()) {
            (text, _, false) => Ok(text.into_owned()),
            (_, _, true) => Err(Error::NotUtf8(name)),
        }
    })
}

impl Vault {
    /// Saves each of these files, and the Markdown, text and PDF files in these folders, as
    /// [`Vault::save`] would. What is already there is skipped, so an import can be run again.
    ///
    /// `options` are those that the notes will be organized with, for counting the calls. `report` is
    /// called at the start and after each batch, and may stop the work.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    ///
    /// # let (folder, inbox) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// std::fs::write(inbox.path().join("kelp.txt"), "Kelp is a plant.")?;
    /// let vault = knowledge_core::Vault::open(folder.path())?;
    /// let import = || vault.import([inbox.path()], &Default::default(), |_| ControlFlow::Continue(()));
    /// assert_eq!(import()?.saved.len(), 1);
    /// assert_eq!(import()?.skipped.len(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn import(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: &OrganizeOptions,
        mut report: impl FnMut(&Imported) -> ControlFlow<()>,
    ) -> Result<Imported> {
        let mut files = Vec::new();
        for path in paths {
            files.extend(files_at(path.as_ref())?);
        }
        let mut imported = Imported {
            files: files.len(),
            ..Imported::default()
        };
        let mut known = self.saved_texts()?;
        let root = self.root().canonicalize().ok();
        let is_in_vault = |file: &Path| {
            let file = file.canonicalize().ok();
            file.zip(root.as_ref())
                .is_some_and(|(file, root)| file.starts_with(root))
        };
        let mut batches = files.chunks(BATCH);
        while report(&imported).is_continue()
            && let Some(batch) = batches.next()
        {
            let mut notes = Vec::new();
            for file in batch {
                if is_in_vault(file) {
                    imported.skipped.push(file.clone());
                    continue;
                }
                match text_of_file(file).and_then(|note| save::check_length(&note).map(|()| note)) {
                    Ok(note) if known.insert(fingerprint(&note)) => {
                        notes.push((Draft::of(&note), note))
                    }
                    Ok(_) | Err(Error::Empty(_)) => imported.skipped.push(file.clone()),
                    Err(error) => imported.failed.push((file.clone(), error)),
                }
            }
            if notes.is_empty() {
                continue;
            }
            imported.saved.extend(self.write(|plan, _| {
                let save = |(draft, note): &(Draft, String)| {
                    save::plan_save(plan, note, Source::User, draft)
                };
                notes.iter().map(save).collect::<Result<Vec<_>>>()
            })?);
            for (_, note) in &notes {
                imported.model_calls += text::parts(note, options.part_chars).len();
            }
        }
        Ok(imported)
    }

    /// A raw note that holds exactly this text. It reads those that are large enough.
    pub fn find_saved(&self, note: &str) -> Result<Option<Entry>> {
        let catalog = self.catalog()?;
        for raw in catalog
            .in_category(Category::Raw)
            .filter(|raw| raw.size > note.len())
        {
            let (content, _) = catalog::read_note(self.root(), &raw.file)?;
            if save::saved_text(&content) == note {
                return Ok(Some(raw.entry()));
            }
        }
        Ok(None)
    }

    /// The fingerprint of each raw note's text.
    fn saved_texts(&self) -> Result<FxHashSet<u64>> {
        let catalog = self.catalog()?;
        let mut known = FxHashSet::default();
        for raw in catalog.in_category(Category::Raw) {
            let (content, _) = catalog::read_note(self.root(), &raw.file)?;
            known.insert(fingerprint(save::saved_text(&content)));
        }
        Ok(known)
    }
}

/// The same for two saves of one text by different editors.
fn fingerprint(note: &str) -> u64 {
    let lines = note.trim_start_matches('\u{FEFF}').split(['\r', '\n']);
    text::fingerprint(&lines.filter(|line| !line.is_empty()).collect::<Vec<_>>())
}

/// The file itself, or those of a folder that can be notes, in the order of their paths.
fn files_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !fs::metadata(path)
        .map_err(Error::io("read", path))?
        .is_dir()
    {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = catalog::files_in(path)?;
    files.retain(|file| Format::of(file).is_some_and(|format| format != Format::Canvas));
    files.sort();
    Ok(files.into_iter().map(|file| path.join(file)).collect())
}
