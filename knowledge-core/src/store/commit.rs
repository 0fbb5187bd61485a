//! Changes several files all together or not at all, whenever the process dies.
//!
//! New contents are first written and synced under `staging/`, so a full disk stops a commit before
//! it touches anything. A journal with the old contents follows, and then each file is renamed into
//! place. Whoever finds a journal keeps the commit if every rename happened, and otherwise rolls back.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{STATE_FOLDER, create_folders, locate, read_exact, read_record, state_file};
use crate::id::{self, RAW, WIKI};
use crate::ledger::Ledger;
use crate::{Error, Result, platform};

const STAGING: &str = "staging";
const JOURNAL: &str = "staging/journal";
const STAGED_INDEX: &str = "staging/index";

/// One file's text before and after. `None` means that the file does not exist.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Change {
    pub file: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Change {
    /// The last line of defence, which also covers records that came from elsewhere with a synced vault.
    fn target(&self, root: &Path) -> Result<PathBuf> {
        let is_record = self.file.starts_with(&state_file("")) && self.file.ends_with(".json");
        let is_page = self.file.starts_with(WIKI) && id::without_extension(&self.file).is_some();
        let ours =
            is_page || is_record || self.file == "log.md" && self.file == Ledger::Log.file(root);
        let new_raw_note = self.file.starts_with(RAW) && self.before.is_none();
        if ours || new_raw_note {
            locate(root, &self.file)
        } else {
            Err(Error::Protected(self.file.clone()))
        }
    }
}

fn staged(root: &Path, step: usize) -> PathBuf {
    root.join(state_file(&format!("{STAGING}/{step}")))
}

/// Applies the changes in order, and then replaces index.md if one is given.
pub(super) fn commit(root: &Path, changes: &[Change], index: Option<&[&str]>) -> Result<()> {
    let mut created = Vec::new();
    let outcome = stage(root, changes, index, &mut created).and_then(|()| apply(root, changes));
    if outcome.is_err() {
        // If this fails too, the journal stays and the next writer finishes the job.
        if roll_back(root, changes).is_ok() {
            _ = clear_staging(root);
        }
        created
            .iter()
            .rev()
            .for_each(|folder| _ = fs::remove_dir(folder));
        return outcome;
    }
    // The commit stands now, and whatever is left to do the next writer does.
    _ = finish(root);
    Ok(())
}

fn stage(
    root: &Path,
    changes: &[Change],
    index: Option<&[&str]>,
    created: &mut Vec<PathBuf>,
) -> Result<()> {
    let staging = locate(root, &state_file(STAGING))?;
    create_folders(&staging, created)?;
    for (step, change) in changes.iter().enumerate() {
        let target = change.target(root)?;
        if let Some(text) = &change.after {
            create_folders(target.parent().unwrap_or(root), created)?;
            let read_only = change.file.starts_with(RAW);
            write_synced(&staged(root, step), &[text], &target, read_only)
                .map_err(Error::io("write", &target))?;
        }
    }
    if let Some(pieces) = index {
        let target = locate(root, &Ledger::Index.file(root))?;
        write_synced(&root.join(state_file(STAGED_INDEX)), pieces, &target, false)
            .map_err(Error::io("write", &target))?;
    }
    let journal = root.join(state_file(JOURNAL));
    (serde_json::to_string(changes).map_err(io::Error::from))
        .and_then(|json| write_synced(&journal, &[&json], &journal, false))
        .and_then(|()| platform::sync_folder(&staging))
        .map_err(Error::io("write", &journal))
}

/// Writes a new file that has the permissions of the one it will replace.
fn write_synced(path: &Path, pieces: &[&str], replaces: &Path, read_only: bool) -> io::Result<()> {
    let file = File::create_new(path)?;
    if let Ok(metadata) = replaces.metadata() {
        file.set_permissions(metadata.permissions())?;
    } else if read_only {
        let mut permissions = file.metadata()?.permissions();
        permissions.set_readonly(true);
        file.set_permissions(permissions)?;
    }
    let mut buffered = BufWriter::with_capacity(128 << 10, &file);
    pieces
        .iter()
        .try_for_each(|piece| buffered.write_all(piece.as_bytes()))?;
    buffered.flush()?;
    file.sync_all()
}

fn apply(root: &Path, changes: &[Change]) -> Result<()> {
    for (step, change) in changes.iter().enumerate() {
        // Editors take no lock, so look again at the last moment.
        if read_exact(root, &change.file)? != change.before {
            return Err(Error::Edited(change.file.clone()));
        }
        let target = root.join(&change.file);
        match change.after {
            Some(_) => {
                fs::rename(staged(root, step), &target).map_err(Error::io("write", &target))?
            }
            None => fs::remove_file(&target).map_err(Error::io("remove", &target))?,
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
    !if change.after.is_some() {
        staged(root, step)
    } else {
        root.join(&change.file)
    }
    .exists()
}

/// Restores each file that still holds what the commit put there. One that was edited since is the user's.
fn roll_back(root: &Path, changes: &[Change]) -> Result<()> {
    if !is_interrupted(root) {
        return Ok(());
    }
    for (step, change) in changes.iter().enumerate().rev() {
        let untouched = || read_exact(root, &change.file).is_ok_and(|text| text == change.after);
        if change.file.starts_with(RAW) || !was_applied(root, step, change) || !untouched() {
            continue;
        }
        let target = change.target(root)?;
        let restored = root.join(state_file(&format!("{STAGING}/restored")));
        _ = fs::remove_file(&restored);
        match &change.before {
            Some(text) => write_synced(&restored, &[text], &target, false)
                .and_then(|()| fs::rename(&restored, &target)),
            None => fs::remove_file(&target),
        }
        .map_err(Error::io("restore", &target))?;
    }
    sync_folders(root, changes)
}

fn finish(root: &Path) -> Result<()> {
    let index = root.join(state_file(STAGED_INDEX));
    if index.exists() {
        // The pages are the truth, and the next commit writes the index again.
        _ = fs::rename(&index, locate(root, &Ledger::Index.file(root))?);
    }
    clear_staging(root)
}

/// The journal goes first: without their staged files, its steps would all look applied.
fn clear_staging(root: &Path) -> Result<()> {
    let staging = locate(root, &state_file(STAGING))?;
    let journal = root.join(state_file(JOURNAL));
    super::if_present(fs::remove_file(&journal)).map_err(Error::io("remove", &journal))?;
    let Ok(leftovers) = fs::read_dir(&staging) else {
        return Ok(());
    };
    leftovers
        .flatten()
        .try_for_each(|left| fs::remove_file(left.path()).map_err(Error::io("clear", &staging)))
}

pub(super) fn is_interrupted(root: &Path) -> bool {
    root.join(STATE_FOLDER).join(JOURNAL).exists()
}

/// Settles a commit that was cut short. The caller holds the write lock.
pub(super) fn recover(root: &Path) -> Result<()> {
    let changes: Vec<Change> = match read_record(root, &state_file(JOURNAL)) {
        Ok(Some(changes)) => changes,
        // Nothing is renamed until the journal is whole.
        Ok(None) | Err(Error::Damaged(_)) => return clear_staging(root),
        Err(error) => return Err(error),
    };
    if changes.iter().any(|change| change.target(root).is_err()) {
        return Err(Error::Damaged(state_file(JOURNAL)));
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
        stage(vault.path(), &changes(), Some(&["index"]), &mut Vec::new()).unwrap();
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
            commit(vault.path(), &changes(), None),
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
