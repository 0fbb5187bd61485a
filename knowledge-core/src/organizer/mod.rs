//! Drains the queue: asks a model about each note, and lands what it proposes.

mod merge;
mod model;
mod prompt;
mod reply;
mod session;
mod statements;
mod vet;

use std::io::ErrorKind;
use std::ops::ControlFlow;
use std::time::Duration;

pub use model::{Model, ModelError, ModelName, Prompt};
pub(crate) use session::authored_file;

use crate::history::{self, Action, Operation};
use crate::queue::{self, Job, Shelf};
use crate::search::Scope;
use crate::store::{self, OrganizerLock, Plan, ReadLock, WriteLock};
use crate::{
    Error, JobStatus, Outcome, PageChange, Result, Running, TouchedPage, Vault, catalog, clock, markdown,
    save, text,
};
use prompt::Part;
use reply::Reply;
use session::{Exchange, Session};

/// How the organizer treats a model.
#[derive(Debug, Clone)]
pub struct OrganizeOptions {
    /// A longer note is taken in parts of at most this many characters, one call each.
    pub part_chars: usize,
    /// The pause before each repeat of a call, unless it was [`ModelError::Rejected`].
    pub retry_pauses: Vec<Duration>,
}

impl Default for OrganizeOptions {
    fn default() -> Self {
        Self { part_chars: 6000, retry_pauses: vec![Duration::from_secs(1), Duration::from_secs(4)] }
    }
}

/// Why [`Vault::organize`] returned.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Drained {
    /// The queue is empty.
    Empty,
    /// Another thread or process is draining it, and will take the waiting jobs too.
    Busy,
    /// The caller asked to stop.
    Stopped,
    /// The model gave [`ModelError::Unavailable`] with this reason. The jobs wait.
    NoModel(String),
}

/// Why a job did not land.
enum Setback {
    Failed(String),
    NoModel(String),
    Vault(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Vault(error)
    }
}

impl Vault {
    /// Runs the queued jobs one at a time, oldest first, and reports each result as it comes.
    ///
    /// A job's pages land together or not at all, and a job that is cut short runs again. One that
    /// fails is logged and held, and the next starts. An error means that the vault cannot be written.
    pub fn organize(
        &self,
        model: &dyn Model,
        options: &OrganizeOptions,
        mut report: impl FnMut(&Outcome) -> ControlFlow<()>,
    ) -> Result<Drained> {
        // Reading first puts back a job that a killed process was half way through landing.
        drop(ReadLock::acquire(self.root())?);
        if self.queued()? == 0 {
            return Ok(Drained::Empty);
        }
        let mut organizer = WriteLock::acquire(self.root())?.become_organizer(self.root())?;
        if organizer.is_none() {
            return Ok(Drained::Busy);
        }
        while let Some(job) = self.next_job(&mut organizer)? {
            let outcome = match self.run(&job, model, options) {
                Ok(outcome) => outcome,
                Err(Setback::NoModel(reason)) => return Ok(Drained::NoModel(reason)),
                Err(Setback::Vault(error)) if is_out_of_space(&error) => return Err(error),
                Err(Setback::Vault(error)) => self.fail(&job, model, &error.describe(self.root()))?,
                Err(Setback::Failed(reason)) => self.fail(&job, model, &reason)?,
            };
            if report(&outcome).is_break() {
                return Ok(Drained::Stopped);
            }
        }
        Ok(Drained::Empty)
    }

    /// The organizer's lock is given up before the write lock, so a save either is seen here or finds it free.
    fn next_job(&self, organizer: &mut Option<OrganizerLock>) -> Result<Option<Job>> {
        let lock = WriteLock::acquire(self.root())?;
        let Some(file) = Shelf::Queue.files(self.root())?.into_iter().next() else {
            *organizer = None;
            return Ok(None);
        };
        let job = store::read_record::<Job>(self.root(), &file)?.filter(|job| job.file(Shelf::Queue) == file);
        let job = job.ok_or(Error::Damaged(file))?;
        Running::announce(self.root(), &job, &lock);
        Ok(Some(job))
    }

    fn run(&self, job: &Job, model: &dyn Model, options: &OrganizeOptions) -> Result<Outcome, Setback> {
        let catalog = self.catalog()?;
        let raw = catalog.note(&job.raw).ok_or_else(|| Setback::Failed(format!("{} is gone", job.raw)))?;
        let raw = catalog::read_note(self.root(), &raw.file)?;
        let note = save::saved_text(&raw);

        // Each part is asked about on top of what the earlier ones proposed, in a plan that is thrown away.
        let mut session = Session::new(job, note, &catalog);
        let mut rehearsal = Plan::new(self.root(), catalog);
        let mut exchanges = Vec::new();
        let parts = text::parts(note, options.part_chars);
        for (at, &text) in parts.iter().enumerate().filter(|(_, text)| !text.trim().is_empty()) {
            let (view, ranking) = self.rank(text, Scope::WikiPages, prompt::LISTED)?;
            let found: Vec<String> =
                ranking.notes.iter().map(|&(slot, _)| view.catalog[slot].file.clone()).collect();
            let part = Part { text, number: at + 1, of: parts.len() };
            let (prompt, shown) = prompt::compose(&mut rehearsal, &session, &part, &found)?;
            let reply = Reply::parse(&ask(model, &prompt, options)?).map_err(Setback::Failed)?;
            let exchange = Exchange { shown, reply };
            if part.number < part.of {
                session.apply(&mut rehearsal, &exchange)?;
            }
            exchanges.push(exchange);
        }
        if exchanges.iter().all(|exchange| exchange.reply.pages.is_empty()) {
            return Err(Setback::Failed("the model proposed no page".into()));
        }
        let name = model.name();
        Ok(self.write(|plan, _| land(plan, job, note, &exchanges, &name))?)
    }

    fn fail(&self, job: &Job, model: &dyn Model, reason: &str) -> Result<Outcome> {
        let reason = text::clip(&text::one_line(reason), 180);
        let outcome = Outcome {
            status: JobStatus::Failed,
            error: Some(reason.clone()),
            ..outcome(job, model.name(), Vec::new())
        };
        self.write(|plan, _| {
            plan.put_record(&job.file(Shelf::Held), &Job { held: Some(reason.clone()), ..job.clone() })?;
            close(plan, job, &outcome, &markdown::inert(&format!("整理失败《{}》：{reason}", job.title)))
        })?;
        Ok(outcome)
    }
}

fn is_out_of_space(error: &Error) -> bool {
    matches!(error, Error::Io { source, .. } if matches!(source.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded))
}

fn ask(model: &dyn Model, prompt: &Prompt, options: &OrganizeOptions) -> Result<String, Setback> {
    let mut pauses = options.retry_pauses.iter();
    loop {
        match (model.complete(prompt), pauses.next()) {
            (Ok(reply), _) => return Ok(reply),
            (Err(ModelError::Passing(_) | ModelError::Unavailable(_)), Some(pause)) => {
                std::thread::sleep(*pause)
            }
            (Err(ModelError::Passing(reason) | ModelError::Rejected(reason)), _) => {
                return Err(Setback::Failed(reason));
            }
            (Err(ModelError::Unavailable(reason)), _) => return Err(Setback::NoModel(reason)),
        }
    }
}

/// Applies the replies to the pages as they are now, so an edit made during the calls is merged with, not over.
fn land(
    plan: &mut Plan<'_>,
    job: &Job,
    note: &str,
    exchanges: &[Exchange],
    model: &ModelName,
) -> Result<Outcome> {
    let mut session = Session::new(job, note, &plan.catalog());
    exchanges.iter().try_for_each(|exchange| session.apply(plan, exchange))?;
    session.retire_draft(plan)?;
    let outcome = outcome(job, model.clone(), session.touched_pages(plan));
    let operation = Operation {
        action: Action::Organize,
        id: job.id.clone(),
        title: job.title.clone(),
        pages: Vec::new(),
    };
    history::record(plan, operation, Some(job.clone()))?;

    let said = exchanges.iter().map(|exchange| &exchange.reply.log).find(|log| !log.is_empty()).cloned();
    let said =
        said.unwrap_or_else(|| format!("整理《{}》，更新 {} 个页面", job.title, session.written().count()));
    let pages: Vec<String> = outcome.pages.iter().map(log_entry).collect();
    let pages = if pages.is_empty() { "（无改动）".to_owned() } else { pages.join("、") };
    close(plan, job, &outcome, &format!("{} → {pages}", markdown::inert(&said)))?;
    Ok(outcome)
}

fn log_entry(page: &TouchedPage) -> String {
    match page.change {
        PageChange::Created => format!("[[{}]]（新建）", page.path),
        PageChange::Changed => format!("[[{}]]（更新）", page.path),
        PageChange::Linked => format!("[[{}]]（更新链接）", page.path),
        PageChange::Removed => format!("{}（草稿已并入）", page.path),
    }
}

fn outcome(job: &Job, model: ModelName, pages: Vec<TouchedPage>) -> Outcome {
    let (id, title) = (job.id.clone(), job.title.clone());
    Outcome { id, title, status: JobStatus::Done, pages, at: clock::epoch_millis(), model, error: None }
}

/// Takes the job off the queue in the same commit that records how it ended.
fn close(plan: &mut Plan<'_>, job: &Job, outcome: &Outcome, log_line: &str) -> Result<()> {
    plan.put(&job.file(Shelf::Queue), None)?;
    queue::edit_recent(plan, |recent| recent.insert(0, outcome.clone()))?;
    plan.log(Some(log_line))
}
