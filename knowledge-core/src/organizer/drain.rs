//! Takes the jobs in turn, and decides whether trouble fails one job or makes the whole queue wait.
//!
//! A bad key or an empty account is plainly every job's trouble. A time-out or a server error may be one
//! note's doing or an outage, so that job is passed over and the next one decides: if the model answers it,
//! the first job fails; if several in a row go unanswered, none fails and the queue waits.

use std::cell::Cell;
use std::io::ErrorKind;
use std::ops::ControlFlow;
use std::time::Duration;

use super::call::{Caller, JobError, LONGEST_PAUSE};
use super::landing;
use super::options::OrganizeOptions;
use crate::error::{Error, Result};
use crate::id::JobId;
use crate::job::{self, Job, JobFolder, Outcome, Running, Waiting};
use crate::model::{Cancellation, Model};
use crate::store::{OrganizerLock, ReadLock, WriteLock};
use crate::vault::Vault;
use crate::{clock, markdown, text};

/// This many unanswered jobs in a row are taken for an outage.
const OUTAGE: usize = 3;
/// A server's `Retry-After` counts for no longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 60 * 60);

/// Why [`Vault::organize`] returned.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Drained {
    /// The queue is empty.
    Empty,
    /// Another thread or process is draining it, and will take the waiting jobs too.
    Busy,
    /// The caller asked to stop.
    Stopped,
    /// The model cannot be used for now, for this reason. The jobs wait, and the status and the log say why.
    NoModel(String),
}

impl Vault {
    /// Runs the queued jobs one at a time, oldest first, and reports each result as it comes.
    ///
    /// A job's pages land together or not at all, and a job that is cut short runs again with the replies
    /// that it already has. One that fails is logged and held, and the next starts. An error means that the
    /// vault cannot be written.
    pub fn organize(
        &self,
        model: &dyn Model,
        options: &OrganizeOptions,
        report: impl FnMut(&Outcome) -> ControlFlow<()>,
    ) -> Result<Drained> {
        // Reading first puts back a job that a killed process was half way through landing.
        drop(ReadLock::acquire(self.root())?);
        if self.queued()? == 0 {
            return Ok(Drained::Empty);
        }
        let organizer = WriteLock::acquire(self.root())?.become_organizer(self.root())?;
        if organizer.is_none() {
            return Ok(Drained::Busy);
        }
        let mut drain = Drain {
            vault: self,
            model,
            options,
            report,
            organizer,
            unanswered: Vec::new(),
            start_after: None,
            context_tokens: Cell::new(model.context_tokens()),
        };
        if let Some(waiting) = job::waiting(self.root())
            && waiting.model == model.name()
        {
            match waiting.time_left() {
                Some(left) if left > LONGEST_PAUSE => return Ok(Drained::NoModel(waiting.reason)),
                Some(left) => std::thread::sleep(left),
                None => {}
            }
            drain.start_after = waiting.last_tried;
        }
        drain.run()
    }
}

struct Drain<'a, F> {
    vault: &'a Vault,
    model: &'a dyn Model,
    options: &'a OrganizeOptions,
    report: F,
    organizer: Option<OrganizerLock>,
    /// The jobs that were passed over since the model last answered, each with its reason.
    unanswered: Vec<(Job, String)>,
    start_after: Option<JobId>,
    context_tokens: Cell<Option<usize>>,
}

impl<F: FnMut(&Outcome) -> ControlFlow<()>> Drain<'_, F> {
    fn run(&mut self) -> Result<Drained> {
        loop {
            let Some(job) = self.next_job()? else {
                match self.unanswered.len() {
                    0 => return Ok(Drained::Empty),
                    // With no other job to compare, it is held, so that it is not paid for again and again.
                    1 if self.report_with_unanswered(None)?.is_break() => {
                        return Ok(Drained::Stopped);
                    }
                    1 => continue,
                    _ => return self.wait_out_outage(),
                }
            };
            let job_file = Some(self.vault.root().join(JobFolder::Queue.file(&job.id)));
            let caller = Caller {
                model: self.model,
                options: self.options,
                cancellation: Cancellation { job_file },
                context_tokens: &self.context_tokens,
            };
            let outcome = match self.vault.run(&job, &caller) {
                Ok(outcome) => Some(outcome),
                Err(JobError::Cancelled) => continue,
                Err(JobError::Wait {
                    reason,
                    retry_after,
                }) => return self.wait(reason, retry_after, None),
                Err(JobError::Unanswered(reason)) => {
                    self.unanswered.push((job, reason));
                    if self.unanswered.len() == OUTAGE {
                        return self.wait_out_outage();
                    }
                    continue;
                }
                Err(JobError::Vault(error)) if is_out_of_space(&error) => return Err(error),
                Err(JobError::Vault(error)) => {
                    self.fail(&job, &error.describe(self.vault.root()))?
                }
                Err(JobError::Failed(reason) | JobError::TooLong { reason, .. }) => {
                    self.fail(&job, &reason)?
                }
            };
            if self.report_with_unanswered(outcome)?.is_break() {
                return Ok(Drained::Stopped);
            }
        }
    }

    /// The organizer's lock is given up before the write lock, so a save either is seen here or finds it free.
    fn next_job(&mut self) -> Result<Option<Job>> {
        let root = self.vault.root();
        let lock = WriteLock::acquire(root)?;
        let mut files = JobFolder::Queue.files(root)?;
        if let Some(id) = &self.start_after {
            let last_tried = JobFolder::Queue.file(id);
            let tried = files.partition_point(|file| *file <= last_tried);
            files.rotate_left(tried);
        }
        for file in files {
            let Some(job) = JobFolder::Queue.read(root, &file) else {
                job::set_aside(root, &file, &lock)?;
                continue;
            };
            if self
                .unanswered
                .iter()
                .all(|(passed_over, _)| passed_over.id != job.id)
            {
                Running::announce(root, &job, &lock);
                return Ok(Some(job));
            }
        }
        if self.unanswered.is_empty() {
            self.organizer = None;
        }
        Ok(None)
    }

    /// Fails the jobs that were passed over, and reports them and then `outcome`.
    fn report_with_unanswered(&mut self, outcome: Option<Outcome>) -> Result<ControlFlow<()>> {
        self.start_after = None;
        let mut outcomes = Vec::new();
        for (job, reason) in std::mem::take(&mut self.unanswered) {
            outcomes.extend(self.fail(&job, &reason)?);
        }
        outcomes.extend(outcome);
        Ok(outcomes.iter().try_for_each(&mut self.report))
    }

    /// `None` if the job has been cancelled meanwhile.
    fn fail(&self, job: &Job, reason: &str) -> Result<Option<Outcome>> {
        let name = self.model.name();
        self.vault.write(|plan, _| {
            if plan.read(&JobFolder::Queue.file(&job.id))?.is_none() {
                return Ok(None);
            }
            landing::fail(plan, job, &name, reason).map(Some)
        })
    }

    fn wait_out_outage(&mut self) -> Result<Drained> {
        match self.unanswered.pop() {
            Some((job, reason)) => self.wait(reason, None, Some(job.id)),
            None => Ok(Drained::Empty),
        }
    }

    /// Records why the queue waits. The log gets a line only when the reason is a new one.
    fn wait(
        &self,
        reason: String,
        retry_after: Option<Duration>,
        last_tried: Option<JobId>,
    ) -> Result<Drained> {
        let now = clock::epoch_millis();
        let model = self.model.name();
        self.vault.write(|plan, _| {
            // The end of a reason often has a request's id or a count of seconds.
            let is_alike =
                |known: &Waiting| text::head(&known.reason, 48) == text::head(&reason, 48);
            let since = job::waiting(plan.root)
                .filter(is_alike)
                .map(|known| known.since);
            if since.is_none() {
                let lead = plan.language.pick("整理暂停：", "The queue waits: ");
                plan.log(&markdown::inert(&format!("{lead}{reason}")));
            }
            let waiting = Waiting {
                reason: reason.clone(),
                since: since.unwrap_or(now),
                until: retry_after.map(|pause| now + pause.min(LONGEST_WAIT).as_millis() as i64),
                model: model.clone(),
                last_tried: last_tried.clone(),
            };
            plan.discard(&job::waiting_file())?;
            plan.put_record(&job::waiting_file(), &waiting)
        })?;
        Ok(Drained::NoModel(reason))
    }
}

fn is_out_of_space(error: &Error) -> bool {
    let Error::Io { source, .. } = error else {
        return false;
    };
    matches!(
        source.kind(),
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded
    )
}
