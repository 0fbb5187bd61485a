//! Changes that are worked out in memory, on top of the vault, and then committed together.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Change, STATE_FOLDER, WriteLock, commit, parse_record, read_exact};
use crate::catalog::{Catalog, Changes, Flaw, Note};
use crate::ledger::{self, Ledger};
use crate::{Error, Result, clock, id, names, text};

pub(crate) struct Plan<'a> {
    pub root: &'a Path,
    catalog: Arc<Catalog>,
    /// Notes that `catalog` does not reflect yet.
    stale: BTreeSet<String>,
    /// Every file read so far. In this order a raw note comes last, so a rollback never meets one.
    files: BTreeMap<String, Change>,
}

impl<'a> Plan<'a> {
    pub fn new(root: &'a Path, catalog: Arc<Catalog>) -> Self {
        Self {
            root,
            catalog,
            stale: BTreeSet::new(),
            files: BTreeMap::new(),
        }
    }

    /// The catalog as it will be after the commit.
    pub fn catalog(&mut self) -> Arc<Catalog> {
        if !self.stale.is_empty() {
            let changes = self.take_stale();
            self.catalog = std::mem::take(&mut self.catalog).with(changes);
        }
        self.catalog.clone()
    }

    fn take_stale(&mut self) -> Changes {
        let parse = |file: String| {
            let note = self.files[&file]
                .after
                .as_deref()
                .map(|text| Note::parse(&file, text));
            (file, note)
        };
        std::mem::take(&mut self.stale)
            .into_iter()
            .map(parse)
            .collect()
    }

    fn change(&mut self, file: &str) -> Result<&mut Change> {
        use std::collections::btree_map::Entry;

        Ok(match self.files.entry(file.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unread) => {
                if let Some(flaw @ Flaw::TooLarge) =
                    self.catalog.note(file).and_then(|note| note.flaw)
                {
                    return Err(flaw.error(file));
                }
                let text = read_exact(self.root, file)?;
                unread.insert(Change {
                    file: file.to_owned(),
                    before: text.clone(),
                    after: text,
                })
            }
        })
    }

    /// A file's text as planned so far. The commit fails if a file that it changes was edited after this.
    pub fn read(&mut self, file: &str) -> Result<Option<String>> {
        Ok(self.change(file)?.after.clone())
    }

    /// The text of a page that need not be edited, or `None` if it cannot be.
    pub fn read_if_editable(&mut self, file: &str) -> Result<Option<String>> {
        match self.read(file) {
            Err(Error::NotUtf8(_) | Error::TooLarge(_)) => Ok(None),
            other => other,
        }
    }

    /// Sets a file's text, or removes it.
    pub fn put(&mut self, file: &str, text: Option<String>) -> Result<()> {
        let change = self.change(file)?;
        if change.after != text {
            change.after = text;
            if !file.starts_with(STATE_FOLDER) {
                self.stale.insert(file.to_owned());
            }
        }
        Ok(())
    }

    pub fn read_record<T: DeserializeOwned>(&mut self, file: &str) -> Result<Option<T>> {
        self.read(file)?
            .map(|json| parse_record(file, &json))
            .transpose()
    }

    pub fn put_record(&mut self, file: &str, record: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string(record).map_err(|_| Error::Damaged(file.to_owned()))?;
        self.put(file, Some(json))
    }

    /// A path in `folder` for this title that no file has, whatever its case or composition.
    pub fn free_file(&self, folder: &str, title: &str) -> String {
        let stem = names::file_stem(title);
        let planned: Vec<String> = self.stale.iter().map(|file| text::fold(file)).collect();
        let (mut id, mut number) = (format!("{folder}{stem}"), 1);
        loop {
            let file = format!("{id}.md");
            let exists = self.root.join(&file).symlink_metadata().is_ok();
            if !exists && !planned.contains(&text::fold(&file)) && !self.catalog.has_twin_of(&id) {
                return file;
            }
            number += 1;
            id = format!("{folder}{stem}-{number}");
        }
    }

    /// Adds a line to log.md. With no line, only makes sure that there is a log.
    pub fn log(&mut self, line: Option<&str>) -> Result<()> {
        let file = Ledger::Log.file(self.root);
        if line.is_some() || !self.root.join(&file).exists() {
            let log = self
                .change(&file)?
                .after
                .get_or_insert_with(|| format!("{}\n", ledger::LOG_HEADING));
            if let Some(line) = line {
                let unended = if log.ends_with('\n') { "" } else { "\n" };
                log.push_str(&format!(
                    "{unended}- {} · {}\n",
                    clock::stamp(),
                    text::one_line(line)
                ));
            }
        }
        Ok(())
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.files
            .values()
            .filter(|change| change.before != change.after)
    }

    /// Lands every change, with a new index.md if a page is among them.
    pub fn commit(mut self, _lock: &WriteLock) -> Result<()> {
        let log = Ledger::Log.file(self.root);
        let pages_changed = self
            .changes()
            .any(|change| change.file.starts_with(id::WIKI) && change.file != log);
        let stale = self.take_stale();
        let changes: Vec<Change> = self
            .files
            .into_values()
            .filter(|change| change.before != change.after)
            .collect();
        if pages_changed {
            ledger::with_index(self.catalog.notes_with(&stale).into_iter(), |index| {
                commit::commit(self.root, &changes, Some(index))
            })
        } else if changes.is_empty() {
            Ok(())
        } else {
            commit::commit(self.root, &changes, None)
        }
    }
}
