//! Drains the queue: asks a model about each note, and lands what it proposes.

mod corrections;
mod landing;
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

use crate::plan::Plan;
use crate::queue::{self, Job, JobFolder};
use crate::store::{OrganizerLock, ReadLock, WriteLock};
use crate::{Error, Outcome, Result, Running, Vault, catalog, save, text};
use corrections::{Doubt, Verdict};
use prompt::Part;
use reply::Reply;
use session::{Exchange, Session};

/// How many pairs of like statements the model is asked about, for each part of a note.
const MAX_DOUBTS: usize = 6;

/// How the organizer treats a model.
#[derive(Debug, Clone)]
pub struct OrganizeOptions {
    /// A longer note is taken in parts of at most this many characters, one call each.
    pub part_chars: usize,
    /// The pause before each repeat of a call after [`ModelError::Transient`] or [`ModelError::Unavailable`].
    pub retry_pauses: Vec<Duration>,
}

impl Default for OrganizeOptions {
    fn default() -> Self {
        Self {
            part_chars: 6000,
            retry_pauses: vec![Duration::from_secs(1), Duration::from_secs(4)],
        }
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
enum JobError {
    Failed(String),
    NoModel(String),
    Vault(Error),
}

impl From<Error> for JobError {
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
                Err(JobError::NoModel(reason)) => return Ok(Drained::NoModel(reason)),
                Err(JobError::Vault(error)) if is_out_of_space(&error) => return Err(error),
                Err(JobError::Vault(error)) => {
                    self.fail(&job, model, &error.describe(self.root()))?
                }
                Err(JobError::Failed(reason)) => self.fail(&job, model, &reason)?,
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
        let Some(file) = JobFolder::Queue.files(self.root())?.into_iter().next() else {
            *organizer = None;
            return Ok(None);
        };
        let job = queue::job(self.root(), JobFolder::Queue, &file)?
            .ok_or(Error::damaged(&file, "it is gone"))?;
        Running::announce(self.root(), &job, &lock);
        Ok(Some(job))
    }

    fn run(
        &self,
        job: &Job,
        model: &dyn Model,
        options: &OrganizeOptions,
    ) -> Result<Outcome, JobError> {
        let catalog = self.catalog()?;
        let raw = catalog
            .note(&job.raw)
            .ok_or_else(|| JobError::Failed(format!("{} is gone", job.raw)))?;
        let raw = catalog::read_legible(self.root(), &raw.file)?;
        let note = save::saved_text(&raw);

        // Each part is asked about on top of what the earlier ones proposed, in a plan that is thrown away.
        let mut session = Session::new(job, note, &catalog);
        let language = self.language_of(&catalog);
        let mut rehearsal = Plan::new(self.root(), catalog, language);
        let mut exchanges = Vec::new();
        let parts = text::parts(note, options.part_chars);
        for (at, &text) in parts
            .iter()
            .enumerate()
            .filter(|(_, text)| !text.trim().is_empty())
        {
            let found = self.related_pages(text, prompt::LISTED)?;
            let part = Part {
                text,
                number: at + 1,
                of: parts.len(),
            };
            let (prompt, shown) = prompt::compose(&mut rehearsal, &session, &part, &found)?;
            let reply = Reply::parse(&ask(model, &prompt, options)?).map_err(JobError::Failed)?;
            let mut exchange = Exchange { shown, reply };
            settle_doubts(&mut exchange, text, model, options)?;
            if part.number < part.of {
                session.apply(&mut rehearsal, &exchange)?;
            }
            exchanges.push(exchange);
        }
        if exchanges
            .iter()
            .all(|exchange| exchange.reply.pages.is_empty())
        {
            return Err(JobError::Failed(
                "the model proposed no page with anything on it".into(),
            ));
        }
        let name = model.name();
        Ok(self.write(|plan, _| landing::land(plan, job, note, &exchanges, &name))?)
    }

    fn fail(&self, job: &Job, model: &dyn Model, reason: &str) -> Result<Outcome> {
        let name = model.name();
        self.write(|plan, _| landing::fail(plan, job, &name, reason))
    }
}

fn is_out_of_space(error: &Error) -> bool {
    matches!(error, Error::Io { source, .. } if matches!(source.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded))
}

/// A question that the model fails to answer leaves both statements, and the job goes on.
fn settle_doubts(
    exchange: &mut Exchange,
    note: &str,
    model: &dyn Model,
    options: &OrganizeOptions,
) -> Result<(), JobError> {
    let verdict = |prompt: Prompt| match ask(model, &prompt, options) {
        Ok(answer) => Ok(Verdict::parse(&answer)),
        Err(JobError::Failed(_)) => Ok(None),
        Err(other) => Err(other),
    };
    let mut questions = 0..MAX_DOUBTS;
    for proposal in exchange
        .reply
        .pages
        .iter_mut()
        .filter(|proposal| proposal.conflicts.is_empty())
    {
        let Some(seen) = exchange
            .shown
            .values()
            .find(|seen| seen.is_meant_by(proposal))
        else {
            continue;
        };
        for (doubt, _) in corrections::doubts(proposal, seen)
            .into_iter()
            .zip(&mut questions)
        {
            if verdict(doubt.prompt(note))? == Some(Verdict::Replaces)
                && (doubt.is_evident(note) || verdict(Doubt::control())? == Some(Verdict::Adds))
            {
                proposal.superseded.push(doubt.old);
            }
        }
    }
    Ok(())
}

fn ask(model: &dyn Model, prompt: &Prompt, options: &OrganizeOptions) -> Result<String, JobError> {
    let mut pauses = options.retry_pauses.iter();
    loop {
        match (model.complete(prompt), pauses.next()) {
            (Ok(reply), _) => return Ok(reply),
            (Err(ModelError::Transient(_) | ModelError::Unavailable(_)), Some(pause)) => {
                std::thread::sleep(*pause)
            }
            (Err(ModelError::Transient(reason) | ModelError::Rejected(reason)), _) => {
                return Err(JobError::Failed(reason));
            }
            (Err(ModelError::CutOff { written, reason }), _) => {
                return reply::before_repeating(&written).ok_or(JobError::Failed(reason));
            }
            (Err(ModelError::Unavailable(reason)), _) => return Err(JobError::NoModel(reason)),
        }
    }
}

/// A job of one part, with no search and no model.
#[cfg(feature = "fuzzing")]
pub(crate) fn land_reply(plan: &mut Plan<'_>, job: &Job, note: &str, written: &str) -> Result<()> {
    let Ok(mut reply) = Reply::parse(written) else {
        return Ok(());
    };
    let session = Session::new(job, note, &plan.catalog());
    let (_, shown) = prompt::compose(
        plan,
        &session,
        &Part {
            text: note,
            number: 1,
            of: 1,
        },
        &[],
    )?;
    for (proposal, seen) in reply.pages.iter_mut().zip(shown.values()) {
        proposal.superseded = corrections::doubts(proposal, seen)
            .into_iter()
            .map(|doubt| doubt.old)
            .collect();
    }
    landing::land(
        plan,
        job,
        note,
        &[Exchange { shown, reply }],
        &ModelName::default(),
    )
    .map(drop)
}
