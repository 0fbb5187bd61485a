//! Undoing any operation in the history, whatever has happened since.

use crate::error::{Error, Result};
use crate::history::{self, Action, Operation, OperationNumber, Record};
use crate::job::{self, JobStatus, UNDONE};
use crate::markdown::front_matter;
use crate::plan::Plan;
use crate::store::{self, Change, ReadLock};
use crate::vault::Vault;
use crate::{markdown, relink, skeleton, statements, text, three_way};

impl Vault {
    /// The operations that can be undone, newest first: the last 100, and every delete.
    pub fn history(&self) -> Result<Vec<Operation>> {
        let _lock = ReadLock::acquire(self.root())?;
        Ok(history::operations(self.root())?
            .map(|(_, operation)| operation)
            .collect())
    }

    /// Undoes the last operation, and on the next call the one before.
    pub fn undo(&self) -> Result<Operation> {
        self.undo_where(|_| true, || Error::NothingToUndo)
    }

    /// Undoes the last operation that has this [`Operation::id`], such as the delete of a page.
    pub fn undo_if(&self, id: &str) -> Result<Operation> {
        self.undo_where(
            |operation| operation.id == id,
            || Error::NoSuchOperation(id.to_owned()),
        )
    }

    /// Undoes one operation of [`Vault::history`], and keeps what has been written since.
    ///
    /// It is refused only if words that it wrote have been reworded, and a deleted page always comes back. An
    /// undone job is held until [`Vault::retry_job`].
    ///
    /// ```
    /// use knowledge_core::Vault;
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let vault = Vault::open(folder.path())?;
    /// vault.write_page("Kelp", "A plant.")?;
    /// vault.delete("Kelp")?;
    /// vault.write_page("Reef", "A place.")?;
    /// vault.undo_operation(vault.history()?[1].number)?;
    /// assert!(vault.read("Kelp").is_ok() && vault.read("Reef").is_ok());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn undo_operation(&self, number: OperationNumber) -> Result<Operation> {
        self.undo_where(
            |operation| operation.number == number,
            || Error::NoSuchOperation(number.to_string()),
        )
    }

    fn undo_where(
        &self,
        is_meant: impl Fn(&Operation) -> bool,
        missing: impl Fn() -> Error,
    ) -> Result<Operation> {
        if !self.root().join(store::STATE_FOLDER).exists() {
            return Err(missing());
        }
        self.write(|plan, _| {
            let mut later_moves = Vec::new();
            for (file, operation) in history::operations(plan.root)? {
                if is_meant(&operation) {
                    let record = plan.read_record(&file)?.ok_or_else(&missing)?;
                    plan.put(&file, None)?;
                    Undo {
                        plan,
                        record: &record,
                        later_moves,
                    }
                    .run()?;
                    return Ok(operation);
                }
                if matches!(operation.action, Action::Rename | Action::Merge) {
                    let later: Option<Record> = plan.read_record(&file)?;
                    later_moves.splice(0..0, later.and_then(|later| later.moved));
                }
            }
            Err(missing())
        })
    }
}

struct Undo<'a, 'p> {
    plan: &'a mut Plan<'p>,
    record: &'a Record,
    /// The renames and merges since, oldest first.
    later_moves: Vec<(String, String)>,
}

impl Undo<'_, '_> {
    fn run(&mut self) -> Result<()> {
        let Record {
            operation,
            changes,
            job,
            moved,
        } = self.record;
        let before = self.plan.catalog();
        let renamed = moved
            .as_ref()
            .filter(|(from, to)| operation.action == Action::Rename && from != to);
        for change in changes {
            match renamed {
                Some((from, to)) if change.file == *from => self.move_back(change, to)?,
                Some((_, to)) if change.file == *to => {}
                _ if change.is_record() => self.revert_record(change)?,
                _ => self.revert_page(change)?,
            }
        }

        // Pages that were written since may link to a page that has now gone.
        let after = self.plan.catalog();
        let files: Vec<&str> = changes.iter().map(|change| change.file.as_str()).collect();
        let heir = renamed.map(|(from, _)| from.as_str());
        for file in files.iter().filter(|file| after.note(file).is_none()) {
            let Some(gone) = before.slot(file) else {
                continue;
            };
            match heir {
                Some(heir) => relink::follow(self.plan, &before, gone, heir)?,
                None => relink::unlink(self.plan, &before, gone, &files)?,
            };
        }

        if let Some(job) = job {
            job.hold(self.plan, UNDONE)?;
            job::edit_recent(self.plan, |recent| {
                if let Some(outcome) = recent.iter_mut().find(|outcome| outcome.id == job.id) {
                    outcome.status = JobStatus::Undone;
                }
            })?;
        }
        self.log();
        Ok(())
    }

    /// A record that has changed since belongs to the later change.
    fn revert_record(&mut self, change: &Change) -> Result<()> {
        if self.plan.read_if_editable(&change.file)? == change.after {
            self.plan.discard(&change.file)?;
            self.plan.put(&change.file, change.before.clone())?;
        }
        Ok(())
    }

    fn revert_page(&mut self, change: &Change) -> Result<()> {
        let is_delete = self.record.operation.action == Action::Delete;
        let Some(after) = &change.after else {
            return self.restore(change);
        };
        let file = self.present_file(&change.file);
        let now = if is_delete {
            self.plan.read_if_editable(&file)?
        } else {
            self.plan.read(&file)?
        };
        let Some(now) = now else {
            return Ok(());
        };
        let after = text::with_lf(after);
        let before = change.before.as_deref().map(text::with_lf);
        if now == after {
            return self.plan.put(&file, before.map(String::from));
        }
        let is_created = before.is_none();
        let before = before.map_or_else(|| emptied(&after), String::from);
        match three_way::revert(&before, &after, &now) {
            Ok(page)
                if is_created
                    && skeleton::is_bare(&page)
                    && !page.lines().any(statements::is_citation) =>
            {
                self.plan.put(&file, None)
            }
            Ok(page) => self.plan.put(&file, Some(page)),
            // A link that cannot be put back must not keep the page from coming back.
            Err(_) if is_delete => Ok(()),
            Err(words) => Err(conflict(&file, &words)),
        }
    }

    /// Brings back a file that the operation removed, under another name if its own has been taken.
    fn restore(&mut self, change: &Change) -> Result<()> {
        let mut file = change.file.clone();
        if self.plan.root.join(&file).exists() {
            if self.record.operation.action == Action::Organize {
                return Ok(());
            }
            let category = crate::layout::folder_of(&file)
                .map_or(crate::category::Category::Concept, |(category, _)| category);
            file = self
                .plan
                .free_file(category, &self.record.operation.title, None);
        }
        self.plan.put(&file, change.before.clone())?;
        self.plan.set_mode(&file, change.mode)
    }

    /// Undoes a rename. What has been written on the page since goes back with it.
    fn move_back(&mut self, old: &Change, new_file: &str) -> Result<()> {
        let new = self
            .record
            .changes
            .iter()
            .find(|change| change.file == new_file);
        let after = new
            .and_then(|change| change.after.as_deref())
            .unwrap_or_default();
        let before = old.before.as_deref().unwrap_or_default();
        let Some(now) = self.plan.read(new_file)? else {
            return Err(Error::Edited(new_file.to_owned()));
        };
        if self.plan.read(&old.file)? != old.after {
            return Err(Error::Edited(old.file.clone()));
        }
        let page = if now == after {
            before.to_owned()
        } else {
            three_way::revert(before, after, &now).map_err(|words| conflict(new_file, &words))?
        };
        self.plan.rename(new_file, &old.file)?;
        self.plan.put(&old.file, Some(page))
    }

    /// Where a page's words are now.
    fn present_file(&self, file: &str) -> String {
        let mut file = file;
        for (from, to) in &self.later_moves {
            if from == file {
                file = to;
            }
        }
        file.to_owned()
    }

    fn log(&mut self) {
        let Operation {
            action, id, title, ..
        } = &self.record.operation;
        let title = markdown::inert(title);
        let (chinese, english) = match action {
            Action::Organize => (
                format!("撤销整理《{title}》"),
                format!("Undid the organizing of “{title}”"),
            ),
            Action::Delete => (
                format!("撤销删除「{title}」：[[{id}]]"),
                format!("Restored [[{id}]]"),
            ),
            Action::Rename => (
                format!("撤销重命名：[[{id}]]"),
                format!("Undid the renaming of [[{id}]]"),
            ),
            Action::Merge => (
                format!("撤销合并：[[{id}]]"),
                format!("Undid the merging of [[{id}]]"),
            ),
            Action::Write => (
                format!("撤销写入「{title}」"),
                format!("Undid the writing of “{title}”"),
            ),
        };
        self.plan.log(&self.plan.language.pick(chinese, english));
    }
}

/// What a created page is taken to have been before: its title, with nothing under it.
fn emptied(page: &str) -> String {
    let (front, body) = page.split_at(front_matter::body_start(page));
    let mut emptied = front.to_owned();
    front_matter::set(&mut emptied, "summary", "");
    front_matter::set_list(&mut emptied, "aliases", &[]);
    emptied.extend(
        body.split_inclusive('\n')
            .take(1)
            .filter(|line| line.starts_with("# ")),
    );
    emptied
}

fn conflict(file: &str, words: &str) -> Error {
    Error::Conflict {
        file: file.to_owned(),
        words: text::clip(&text::one_line(markdown::without_bullet(words)), 80),
    }
}
