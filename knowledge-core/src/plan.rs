//! Changes that are worked out in memory, on top of the vault, and then committed together.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::catalog::{Catalog, Changes, Flaw, Note};
use crate::category::Category;
use crate::error::{Error, Result};
use crate::index_file::{self, OwnLines};
use crate::language::Language;
use crate::ledger::{self, Ledger};
use crate::store::{self, Change, LedgerText, STATE_FOLDER, WriteLock};
use crate::{clock, id, layout, names, platform, text};

pub(crate) struct Plan<'a> {
    pub root: &'a Path,
    /// The vault's layout.
    pub language: Language,
    catalog: Arc<Catalog>,
    /// Notes that `catalog` does not reflect yet.
    stale: BTreeSet<String>,
    /// Every file read so far.
    files: BTreeMap<String, Change>,
    /// Lines to add to the log.
    log: String,
    /// Log entries that hold any of these texts are taken out.
    unlogged: Vec<String>,
}

impl<'a> Plan<'a> {
    pub fn new(root: &'a Path, catalog: Arc<Catalog>, language: Language) -> Self {
        Self {
            root,
            language,
            catalog,
            stale: BTreeSet::new(),
            files: BTreeMap::new(),
            log: String::new(),
            unlogged: Vec::new(),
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
                .map(|text| Note::parse(&file, &text::with_lf(text)));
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
                let text = store::read_exact(self.root, file)?;
                unread.insert(Change {
                    file: file.to_owned(),
                    before: text.clone(),
                    after: text,
                    mode: platform::mode(&self.root.join(file)),
                })
            }
        })
    }

    /// A file's text as planned so far. The commit fails if a file that it changes was edited after this.
    pub fn read(&mut self, file: &str) -> Result<Option<String>> {
        let change = self.change(file)?;
        if has_cr_line_ends(change) {
            return Ok(change.after.as_ref().map(|text| text.replace('\r', "\n")));
        }
        Ok(change.after.clone())
    }

    /// The text of a page that need not be edited, or `None` if it cannot be.
    pub fn read_if_editable(&mut self, file: &str) -> Result<Option<String>> {
        match self.read(file) {
            Err(Error::NotUtf8(_) | Error::TooLarge(_)) => Ok(None),
            other => other,
        }
    }

    /// Sets a file's text, or removes it.
    pub fn put(&mut self, file: &str, mut text: Option<String>) -> Result<()> {
        let change = self.change(file)?;
        if has_cr_line_ends(change) {
            text = text.map(|text| text.replace('\n', "\r"));
        }
        if change.after != text {
            change.after = text;
            if !file.starts_with(STATE_FOLDER) {
                self.stale.insert(file.to_owned());
            }
        }
        Ok(())
    }

    /// Removes a record that is only for display or to save time. One that is not even text goes at once,
    /// since no commit could journal it, and it must hold up none.
    pub fn discard(&mut self, file: &str) -> Result<()> {
        if let Err(Error::NotUtf8(_)) = self.change(file) {
            let path = self.root.join(file);
            std::fs::remove_file(&path).map_err(Error::io("remove", &path))?;
        }
        self.put(file, None)
    }

    /// The Unix permissions that a file has, or will be created with.
    pub fn mode(&mut self, file: &str) -> Result<Option<u32>> {
        Ok(self.change(file)?.mode)
    }

    /// Sets the permissions of a file that the plan creates.
    pub fn set_mode(&mut self, file: &str, mode: Option<u32>) -> Result<()> {
        self.change(file)?.mode = mode;
        Ok(())
    }

    /// Moves a file, with its permissions.
    pub fn rename(&mut self, from: &str, to: &str) -> Result<()> {
        let text = self.read(from)?;
        let mode = self.mode(from)?;
        self.put(from, None)?;
        self.put(to, text)?;
        self.set_mode(to, mode)
    }

    pub fn read_record<T: DeserializeOwned>(&mut self, file: &str) -> Result<Option<T>> {
        self.read(file)?
            .map(|json| store::parse_record(file, &json))
            .transpose()
    }

    pub fn put_record(&mut self, file: &str, record: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string(record).map_err(|source| Error::damaged(file, source))?;
        self.put(file, Some(json))
    }

    /// A path for a new page or raw note, which takes no link from any note that is there.
    ///
    /// A link by name goes to the shortest path that has the name, so the only safe name is one that no
    /// other note has. `replaces` is a file that goes away in the same commit.
    pub fn free_file(&self, category: Category, title: &str, replaces: Option<&str>) -> String {
        let folder = layout::folder(category, self.language);
        let mut stem = names::file_stem(title);
        if self
            .namesakes(&stem)
            .any(|note| note.category == Category::Note)
        {
            let mark = if category.is_page() {
                "wiki"
            } else {
                category.name_in(self.language)
            };
            stem = format!("{stem} ({mark})");
        }
        let mut name = stem.clone();
        for number in 2_u64.. {
            if self.is_free(&folder, &name, category, replaces) {
                break;
            }
            name = format!("{stem}-{number}");
        }
        format!("{folder}{name}.md")
    }

    fn is_free(
        &self,
        folder: &str,
        name: &str,
        category: Category,
        replaces: Option<&str>,
    ) -> bool {
        let file = format!("{folder}{name}.md");
        if replaces == Some(&file) {
            return true;
        }
        let is_planned = self
            .stale
            .iter()
            .any(|planned| text::fold(planned) == text::fold(&file));
        if is_planned
            || !ledger::is_vacant(self.root, &file)
            || Ledger::named(&format!("{}.md", text::fold(name))).is_some()
        {
            return false;
        }
        let others: Vec<&Note> = self
            .namesakes(name)
            .filter(|note| Some(&*note.file) != replaces)
            .collect();
        if category.is_page() {
            // A page may share its name with a raw note, for as long as nothing links by that name.
            others.is_empty() || others.iter().all(|note| note.is_raw()) && !self.is_linked(name)
        } else {
            let folded = text::fold(name);
            let is_twin = self.stale.iter().any(|planned| stem_of(planned) == folded);
            others.is_empty()
                && self.catalog.page_titled(name).is_none()
                && !(is_twin && self.is_linked(name))
        }
    }

    /// The notes with this file name, in any letter case or Unicode form.
    fn namesakes(&self, name: &str) -> impl Iterator<Item = &Note> + use<'_> {
        let folded = text::fold(name);
        let named = self
            .catalog
            .with_name(name)
            .into_iter()
            .map(|slot| &self.catalog[slot]);
        named.filter(move |note| stem_of(&note.file) == folded)
    }

    /// Whether any note has a link that is just this name.
    fn is_linked(&self, name: &str) -> bool {
        let folded = text::fold(name);
        let targets = self.catalog.notes().flat_map(Note::targets);
        let mut bare = targets.filter(|target| !target.contains('/'));
        bare.any(|target| stem_of(target.split('#').next().unwrap_or(target)) == folded)
    }

    /// Adds a line to log.md.
    pub fn log(&mut self, line: &str) {
        self.log += &format!("- {} · {}\n", clock::stamp(), text::one_line(line));
    }

    /// Takes the entries that hold any of these texts out of log.md.
    pub fn unlog(&mut self, texts: impl IntoIterator<Item = String>) {
        self.unlogged.extend(texts);
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.files
            .values()
            .filter(|change| change.before != change.after)
    }

    /// Where a ledger is, or else the first place where it would replace no file and take no link.
    fn ledger_file(&self, ledger: Ledger) -> Result<String> {
        if let Some((file, _)) = ledger.find(self.root) {
            return Ok(file);
        }
        let is_safe = |file: &String| {
            let namesakes: Vec<&Note> = self.namesakes(&stem_of(file)).collect();
            // The owner's note at the root wins its links wherever else the name occurs.
            let yields =
                file.contains('/') && namesakes.iter().any(|note| !note.file.contains('/'));
            ledger::is_vacant(self.root, file) && (namesakes.is_empty() || yields)
        };
        ledger
            .places()
            .find(is_safe)
            .ok_or_else(|| Error::Protected(format!("{}.md", ledger.stem())))
    }

    /// The log's file and new content, if it changes. It is handled as bytes, so no line can hold up a commit.
    fn new_log(&self, pages_changed: bool) -> Result<Option<(String, Vec<u8>)>> {
        let is_edited = !self.log.is_empty() || !self.unlogged.is_empty();
        let is_missing = || pages_changed && Ledger::Log.find(self.root).is_none();
        if !is_edited && !is_missing() {
            return Ok(None);
        }
        let file = self.ledger_file(Ledger::Log)?;
        let heading = format!("# {}\n", Ledger::Log.title(self.language));
        let mut log = store::read_bytes(self.root, &file)?.unwrap_or(heading.into_bytes());
        if !self.unlogged.is_empty() {
            let is_kept = |line: &&[u8]| {
                let line = String::from_utf8_lossy(line);
                !ledger::is_log_entry(&line)
                    || !self.unlogged.iter().any(|text| line.contains(text))
            };
            let kept: Vec<&[u8]> = log
                .split_inclusive(|&byte| byte == b'\n')
                .filter(is_kept)
                .collect();
            log = kept.concat();
        }
        if !log.ends_with(b"\n") {
            log.push(b'\n');
        }
        log.extend(self.log.as_bytes());
        Ok(Some((file, log)))
    }

    /// Lands every change, with a new index.md if a note is among them.
    pub fn commit(mut self, _lock: &WriteLock) -> Result<()> {
        let pages_changed = self.changes().any(|change| !change.is_record());
        let log = self.new_log(pages_changed)?;
        let mut ledgers = Vec::new();
        if let Some((file, content)) = &log {
            ledgers.push(LedgerText {
                file: file.clone(),
                pieces: vec![content],
            });
        }
        let stale = self.take_stale();
        let mut changes: Vec<Change> = std::mem::take(&mut self.files).into_values().collect();
        changes.retain(|change| change.before != change.after);
        // A rollback never removes a raw note, so a new one comes last.
        changes.sort_by_cached_key(|change| change.is_raw_note() && change.before.is_none());
        if !pages_changed {
            if changes.is_empty() && ledgers.is_empty() {
                return Ok(());
            }
            return store::commit(self.root, &changes, &ledgers);
        }
        let file = self.ledger_file(Ledger::Index)?;
        let mut own = OwnLines::default();
        if !index_file::is_untouched(self.root, &file) {
            own = OwnLines::of(
                &store::read_bytes(self.root, &file)?.unwrap_or_default(),
                &self.catalog,
            );
        }
        let notes = self.catalog.notes_with(&stale);
        index_file::with_pieces(notes.into_iter(), &own, self.language, |pieces| {
            let size = pieces.iter().map(|piece| piece.len()).sum();
            let mut ledgers: Vec<LedgerText<'_>> = ledgers;
            ledgers.push(LedgerText {
                file: file.clone(),
                pieces,
            });
            store::commit(self.root, &changes, &ledgers)?;
            if own.is_empty() {
                index_file::remember_untouched(self.root, &file, size);
            }
            Ok(())
        })
    }
}

/// A path's file name as links compare it.
fn stem_of(path: &str) -> String {
    let name = id::last_segment(path);
    text::fold(id::without_extension(name).unwrap_or(name))
}

/// Such a page is edited with LF, and written back with CR.
fn has_cr_line_ends(change: &Change) -> bool {
    change
        .before
        .as_ref()
        .is_some_and(|text| text.contains('\r') && !text.contains('\n'))
}
