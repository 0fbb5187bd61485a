//! Changes several files all together or not at all, whenever the process dies.
//!
//! New contents are first written and synced under `staging/`, so a full disk stops a commit before
//! it touches anything. A journal with the old contents follows, and then each file is renamed into
//! place. Whoever finds a journal keeps the commit if every rename happened, and otherwise rolls back.
//!
//! The index and the log are staged with the rest, but take their places only once the commit stands, so the
//! journal needs no copy of them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{STATE_FOLDER, create_folders, locate, read_exact, read_record, state_file};
use crate::category::Category;
use crate::error::{Error, Result};
use crate::id::{self, WIKI};
use crate::markdown::front_matter::FrontMatter;
use crate::{layout, ledger, platform};

const STAGING: &str = "staging";
const JOURNAL: &str = "staging/journal";
/// A staged ledger is named for its place, as in `ledger+wiki+index.md`.
const STAGED_LEDGER: &str = "ledger+";
/// Records hold copies of pages, any of which may be private.
const RECORD_MODE: u32 = 0o600;

/// One file's text before and after. `None` means that the file does not exist.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Change {
    pub file: String,
    pub before: Option<String>,
    pub after: Option<String>,
    /// The Unix permissions that the file gets if it has to be created.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<u32>,
}

/// The new content of the index or the log.
pub(crate) struct LedgerText<'a> {
    pub file: String,
    pub pieces: Vec<&'a [u8]>,
}

impl Change {
    pub fn is_record(&self) -> bool {
        self.file.starts_with(STATE_FOLDER)
    }

    /// Whether it creates or removes a raw note. Nothing may edit one.
    pub fn is_raw_note(&self) -> bool {
        match (&self.before, &self.after) {
            (Some(text), None) | (None, Some(text)) if layout::is_in_raw_folder(&self.file) => {
                layout::category_of(&self.file, &FrontMatter::of(text)) == Category::Raw
            }
            _ => false,
        }
    }

    /// The last line of defence, which also covers records that came from elsewhere with a synced vault.
    fn target(&self, root: &Path) -> Result<PathBuf> {
        let is_record = self.file.starts_with(&state_file("")) && self.file.ends_with(".json");
        let is_page = self.file.starts_with(WIKI) && id::without_extension(&self.file).is_some();
        // A journal of format 1 may have the log among its changes.
        let is_log = self.file == "log.md" && is_free_for_ledger(root, &self.file);
        if is_record || is_page || is_log || self.is_raw_note() {
            locate(root, &self.file)
        } else {
            Err(Error::Protected(self.file.clone()))
        }
    }

    /// Gives a new file for this change the permissions that it should have at `target`.
    fn set_permissions(&self, file: &File, target: &Path) -> io::Result<()> {
        if self.is_record() {
            return platform::set_mode(file, RECORD_MODE);
        }
        if let Ok(metadata) = target.metadata() {
            return file.set_permissions(metadata.permissions());
        }
        if let Some(mode) = self.mode {
            platform::set_mode(file, mode)?;
        }
        if self.is_raw_note() {
            let mut permissions = file.metadata()?.permissions();
            permissions.set_readonly(true);
            file.set_permissions(permissions)?;
        }
        Ok(())
    }
}

fn is_free_for_ledger(root: &Path, file: &str) -> bool {
    let is_vacant = ledger::Ledger::named(file).is_some() && ledger::is_vacant(root, file);
    is_vacant || ledger::is_generated(root, file)
}

fn staged(root: &Path, step: usize) -> PathBuf {
    root.join(state_file(&format!("{STAGING}/{step}")))
}

/// Applies the changes in order, and then replaces the ledgers. The caller holds the write lock.
pub(crate) fn commit(root: &Path, changes: &[Change], ledgers: &[LedgerText<'_>]) -> Result<()> {
    let mut created = Vec::new();
    let outcome = stage(root, changes, ledgers, &mut created).and_then(|()| apply(root, changes));
    if outcome.is_err() {
        // If this fails too, the journal stays and the next writer finishes the job.
        if roll_back(root, changes).is_ok() {
            _ = clear_staging(root);
        }
        for folder in created.iter().rev() {
            _ = fs::remove_dir(folder);
        }
        return outcome;
    }
    // The commit stands now, and whatever is left to do the next writer does.
    _ = finish(root);
    Ok(())
}

fn stage(
    root: &Path,
    changes: &[Change],
    ledgers: &[LedgerText<'_>],
    created: &mut Vec<PathBuf>,
) -> Result<()> {
    let staging = locate(root, &state_file(STAGING))?;
    create_folders(&staging, created)?;
    for (step, change) in changes.iter().enumerate() {
        let target = change.target(root)?;
        if let Some(text) = &change.after {
            create_folders(target.parent().unwrap_or(root), created)?;
            let permit = |file: &File| change.set_permissions(file, &target);
            write_synced(&staged(root, step), &[text.as_bytes()], permit)
                .map_err(Error::io("write", &target))?;
        }
    }
    for ledger in ledgers {
        let target = locate(root, &ledger.file)?;
        create_folders(target.parent().unwrap_or(root), created)?;
        let name = format!("{STAGED_LEDGER}{}", ledger.file.replace('/', "+"));
        let permit = |file: &File| match target.metadata() {
            Ok(metadata) => file.set_permissions(metadata.permissions()),
            Err(_) => Ok(()),
        };
        write_synced(&staging.join(name), &ledger.pieces, permit)
            .map_err(Error::io("write", &target))?;
    }
    let journal = root.join(state_file(JOURNAL));
    let write_journal = || {
        let json = serde_json::to_vec(changes)?;
        write_synced(&journal, &[&json], |file| {
            platform::set_mode(file, RECORD_MODE)
        })?;
        platform::sync_folder(&staging)
    };
    write_journal().map_err(Error::io("write", &journal))
}

/// Writes a new file. `permit` sets its permissions before it has any content.
fn write_synced(
    path: &Path,
    pieces: &[&[u8]],
    permit: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    let file = File::create_new(path)?;
    permit(&file)?;
    let mut buffered = BufWriter::with_capacity(128 << 10, &file);
    for piece in pieces {
        buffered.write_all(piece)?;
    }
    buffered.flush()?;
    platform::sync(&file)
}

fn apply(root: &Path, changes: &[Change]) -> Result<()> {
    for (step, change) in changes.iter().enumerate() {
        // Editors take no lock, so look again at the last moment.
        if read_exact(root, &change.file)? != change.before {
            return Err(Error::Edited(change.file.clone()));
        }
        let target = root.join(&change.file);
        match change.after {
            Some(_) => platform::rename(&staged(root, step), &target)
                .map_err(Error::io("write", &target))?,
            None => platform::remove_file(&target).map_err(Error::io("remove", &target))?,
        }
    }
    sync_folders(root, changes)
}

fn sync_folders(root: &Path, changes: &[Change]) -> Result<()> {
    let folders: BTreeSet<PathBuf> = changes
        .iter()
        .map(|change| root.join(id::folder(&change.file)))
        .collect();
    let mut present = folders.iter().filter(|folder| folder.is_dir());
    present.try_for_each(|folder| platform::sync_folder(folder).map_err(Error::io("sync", folder)))
}

fn was_applied(root: &Path, step: usize, change: &Change) -> bool {
    let goes_away = match change.after {
        Some(_) => staged(root, step),
        None => root.join(&change.file),
    };
    !goes_away.exists()
}

/// Restores each file that still holds what the commit put there. One that was edited since is the user's.
fn roll_back(root: &Path, changes: &[Change]) -> Result<()> {
    if !is_interrupted(root) {
        return Ok(());
    }
    for (step, change) in changes.iter().enumerate().rev() {
        let untouched = || read_exact(root, &change.file).is_ok_and(|text| text == change.after);
        let is_new_raw_note = change.is_raw_note() && change.before.is_none();
        if is_new_raw_note || !was_applied(root, step, change) || !untouched() {
            continue;
        }
        let target = change.target(root)?;
        let restored = root.join(state_file(&format!("{STAGING}/restored")));
        _ = fs::remove_file(&restored);
        match &change.before {
            Some(text) => write_synced(&restored, &[text.as_bytes()], |file| {
                change.set_permissions(file, &target)
            })
            .and_then(|()| platform::rename(&restored, &target)),
            None => platform::remove_file(&target),
        }
        .map_err(Error::io("restore", &target))?;
    }
    sync_folders(root, changes)
}

/// Puts the staged ledgers in their places.
fn finish(root: &Path) -> Result<()> {
    let staging = locate(root, &state_file(STAGING))?;
    for entry in fs::read_dir(&staging)
        .map_err(Error::io("list", &staging))?
        .flatten()
    {
        let name = entry.file_name().to_string_lossy().into_owned();
        let Some(place) = name.strip_prefix(STAGED_LEDGER) else {
            continue;
        };
        let file = place.replace('+', "/");
        if is_free_for_ledger(root, &file) {
            // The pages are the truth, so a ledger that cannot be replaced does not fail the commit.
            _ = platform::rename(&entry.path(), &locate(root, &file)?);
        }
    }
    clear_staging(root)
}

/// The journal goes first: without their staged files, its steps would all look applied.
fn clear_staging(root: &Path) -> Result<()> {
    let staging = locate(root, &state_file(STAGING))?;
    let journal = root.join(state_file(JOURNAL));
    super::if_present(platform::remove_file(&journal)).map_err(Error::io("remove", &journal))?;
    let Ok(leftovers) = fs::read_dir(&staging) else {
        return Ok(());
    };
    leftovers.flatten().try_for_each(|left| {
        platform::remove_file(&left.path()).map_err(Error::io("clear", &staging))
    })
}

pub(super) fn is_interrupted(root: &Path) -> bool {
    root.join(STATE_FOLDER).join(JOURNAL).exists()
}

/// Completes or rolls back a commit that was cut short. The caller holds the write lock.
pub(super) fn recover(root: &Path) -> Result<()> {
    let changes: Vec<Change> = match read_record(root, &state_file(JOURNAL)) {
        Ok(Some(changes)) => changes,
        // Nothing is renamed until the journal is whole.
        Ok(None) | Err(Error::Damaged { .. }) => return clear_staging(root),
        Err(error) => return Err(error),
    };
    if changes.iter().any(|change| change.target(root).is_err()) {
        return Err(Error::damaged(
            &state_file(JOURNAL),
            "it names a file that is not the wiki's",
        ));
    }
    if changes
        .iter()
        .enumerate()
        .all(|(step, change)| was_applied(root, step, change))
    {
        sync_folders(root, &changes)?;
        return finish(root);
    }
    roll_back(root, &changes)?;
    clear_staging(root)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes() -> Vec<Change> {
        let change = |file: &str, before: Option<&str>, after: Option<&str>| Change {
            file: file.into(),
            before: before.map(Into::into),
            after: after.map(Into::into),
            mode: None,
        };
        vec![
            change("wiki/changed.md", Some("old"), Some("new")),
            change("wiki/removed.md", Some("old"), None),
            change("wiki/x/created.md", None, Some("new")),
        ]
    }

    /// A vault whose writer died after `steps` renames.
    fn interrupted(steps: usize) -> tempfile::TempDir {
        let vault = tempfile::tempdir().unwrap();
        fs::create_dir(vault.path().join("wiki")).unwrap();
        for change in changes().iter().filter(|change| change.before.is_some()) {
            fs::write(vault.path().join(&change.file), "old").unwrap();
        }
        let index = LedgerText {
            file: "index.md".into(),
            pieces: vec![b"index"],
        };
        stage(vault.path(), &changes(), &[index], &mut Vec::new()).unwrap();
        apply(vault.path(), &changes()[..steps]).unwrap();
        vault
    }

    #[test]
    fn a_commit_cut_at_any_step_is_all_or_nothing() {
        for steps in 0..=3 {
            let vault = interrupted(steps);
            recover(vault.path()).unwrap();
            for change in changes() {
                let expected = if steps == 3 {
                    change.after
                } else {
                    change.before
                };
                assert_eq!(
                    read_exact(vault.path(), &change.file).unwrap(),
                    expected,
                    "after {steps} steps"
                );
            }
            assert_eq!(vault.path().join("index.md").exists(), steps == 3);
            assert!(!is_interrupted(vault.path()));
        }
    }

    #[test]
    fn an_edit_made_after_the_crash_survives_the_rollback() {
        let vault = interrupted(2);
        fs::write(vault.path().join("wiki/changed.md"), "mine").unwrap();
        recover(vault.path()).unwrap();
        assert_eq!(
            fs::read_to_string(vault.path().join("wiki/changed.md")).unwrap(),
            "mine"
        );
        assert_eq!(
            fs::read_to_string(vault.path().join("wiki/removed.md")).unwrap(),
            "old"
        );
    }

    #[test]
    fn an_edit_made_during_a_commit_stops_it() {
        let vault = interrupted(0);
        recover(vault.path()).unwrap();
        fs::write(vault.path().join("wiki/removed.md"), "mine").unwrap();
        assert!(matches!(
            commit(vault.path(), &changes(), &[]),
            Err(Error::Edited(_))
        ));
        assert_eq!(
            fs::read_to_string(vault.path().join("wiki/changed.md")).unwrap(),
            "old"
        );
        assert_eq!(
            fs::read_to_string(vault.path().join("wiki/removed.md")).unwrap(),
            "mine"
        );
    }
}
