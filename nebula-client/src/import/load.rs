//! Sends the rows. One thread reads them into batches, and each session of the pool writes one batch at a time.
//!
//! The server refuses a whole statement for one bad row, so a refused batch is halved until that row stands alone.
//! A batch that gets no answer is never sent again by the same run: it stays in doubt, and the others go on.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use futures_util::stream::{FuturesUnordered, StreamExt};
use serde::Serialize;
use tokio::sync::mpsc;

use super::error::ImportError;
use super::journal::{BatchState, Journal, Rejected};
use super::options::{Import, OnConflict};
use super::source::{Format, Raw, Source};
use super::target::{RowText, Target};
use crate::client::{Error, Pool, Session, Statement};
use crate::status::StatusKind;

const BATCH_BYTES: usize = 1 << 20;
/// The run stops after this many batches in a row have got no answer, beyond one for each session.
const MAX_UNANSWERED: usize = 8;
const MAX_EXAMPLES: usize = 5;

/// How far an import has come, with what earlier runs of it did.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// The rows in the file.
    pub total: u64,
    /// Those that the server took.
    pub imported: u64,
    /// Those that went to the file of rejected rows.
    pub rejected: u64,
}

/// What a finished import did.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Outcome {
    /// The counts.
    #[serde(flatten)]
    pub progress: Progress,
    /// The file of rejected rows, if there are any. Once mended, it can be imported as it is.
    pub rejects: Option<PathBuf>,
    /// The line and the reason for the first few that this run rejected.
    pub examples: Vec<(u64, String)>,
    /// The rows above the header, which were passed over.
    pub title_rows: usize,
}

struct Row {
    line: u64,
    raw: Raw,
    gql: RowText,
}

#[derive(Default)]
struct Batch {
    number: usize,
    rows: Vec<Row>,
    rejected: Vec<Rejected>,
}

impl Batch {
    /// Moves the rows at these positions to the rejected ones.
    fn reject(&mut self, mut reasons: Vec<(usize, String)>) {
        reasons.sort_unstable();
        for (position, reason) in reasons.into_iter().rev() {
            let Row { line, raw, .. } = self.rows.swap_remove(position);
            self.rejected.push(Rejected { line, raw, reason });
        }
        self.rejected.sort_by_key(|row| row.line);
    }
}

/// What the reader and the writers share.
struct Job {
    source: Source,
    target: Target,
}

struct Failure {
    error: Error,
    may_have_written: bool,
}

impl Import {
    /// Loads the file, with as many batches under way as `pool` may have sessions. `report` hears of each that ends.
    ///
    /// Dropping the future stops the import, and [`resume`](Self::resume) goes on with it.
    pub async fn run(
        self,
        pool: &Pool,
        mut report: impl FnMut(Progress),
    ) -> Result<Outcome, ImportError> {
        let schema = pool.get().await?.schema(&self.graph).await?;
        let target = Target::new(&schema, &self)?;
        let import = self.clone();
        let opening = tokio::task::spawn_blocking(move || {
            let source = Source::open(&import, &target)?;
            let journal = Journal::open(&import, &source)?;
            Ok::<_, ImportError>((Arc::new(Job { source, target }), journal))
        });
        let (job, journal) = opening.await.expect("reading the file does not panic")?;
        let mut run = Run::new(&job, journal);
        report(run.outcome.progress);

        let sessions = pool.status().max_sessions;
        let (sender, mut batches) = mpsc::channel(2);
        let reading = tokio::task::spawn_blocking({
            let job = job.clone();
            let done = run.done_batches();
            move || job.read(self.batch_rows, &done, &sender)
        });
        let mut writes = FuturesUnordered::new();
        loop {
            let wants_batch = writes.len() < sessions && !run.must_stop(sessions);
            tokio::select! {
                Some(batch) = batches.recv(), if wants_batch => {
                    let before = run.journal.state(batch.number);
                    run.journal.note(batch.number, BatchState::InDoubt)?;
                    writes.push(job.write(pool, batch, before, self.on_conflict));
                }
                Some((batch, before, written)) = writes.next() => {
                    run.record(batch, before, written)?;
                    report(run.outcome.progress);
                }
                else => break,
            }
        }
        drop(batches);
        reading.await.expect("reading the file does not panic")?;
        run.finish()
    }
}

/// The books of one run.
struct Run<'j> {
    job: &'j Job,
    journal: Journal,
    outcome: Outcome,
    last_error: Option<Error>,
    /// Since the last batch that was confirmed.
    unanswered: usize,
    is_refused: bool,
}

impl<'j> Run<'j> {
    fn new(job: &'j Job, journal: Journal) -> Self {
        let mut outcome = Outcome::default();
        outcome.progress.total = job.source.rows;
        if let Format::Csv(dialect) = &job.source.format {
            outcome.title_rows = dialect.title_rows;
        }
        for state in journal.batches.values() {
            if let BatchState::Done { imported, rejected } = state {
                outcome.progress.imported += imported;
                outcome.progress.rejected += rejected;
            }
        }
        Self {
            job,
            journal,
            outcome,
            last_error: None,
            unanswered: 0,
            is_refused: false,
        }
    }

    fn done_batches(&self) -> HashSet<usize> {
        let done = self
            .journal
            .batches
            .iter()
            .filter(|(_, state)| matches!(state, BatchState::Done { .. }));
        done.map(|(number, _)| *number).collect()
    }

    fn must_stop(&self, sessions: usize) -> bool {
        self.is_refused || self.unanswered >= sessions + MAX_UNANSWERED
    }

    fn record(
        &mut self,
        batch: Batch,
        before: BatchState,
        written: Result<(), Failure>,
    ) -> Result<(), ImportError> {
        if let Err(Failure {
            error,
            may_have_written,
        }) = written
        {
            if !may_have_written {
                self.journal.note(batch.number, before)?;
            }
            self.unanswered += 1;
            // A refusal, or a cluster with no server left, would meet every other batch too.
            self.is_refused |= !error.is_in_doubt() && !matches!(error, Error::NotReplayed);
            self.last_error = Some(error);
            return Ok(());
        }
        let imported = batch.rows.len() as u64;
        let rejected = batch.rejected.len() as u64;
        self.journal
            .reject(&self.job.source.format, &batch.rejected)?;
        self.journal
            .note(batch.number, BatchState::Done { imported, rejected })?;
        self.unanswered = 0;
        self.outcome.progress.imported += imported;
        self.outcome.progress.rejected += rejected;
        let examples = &mut self.outcome.examples;
        examples.extend(
            batch
                .rejected
                .into_iter()
                .take(MAX_EXAMPLES)
                .map(|row| (row.line, row.reason)),
        );
        examples.sort();
        examples.truncate(MAX_EXAMPLES);
        Ok(())
    }

    fn finish(mut self) -> Result<Outcome, ImportError> {
        let Progress {
            total,
            imported,
            rejected,
        } = self.outcome.progress;
        let has_begun = self
            .journal
            .batches
            .values()
            .any(|state| *state != BatchState::Unsent);
        if rejected > 0 {
            self.outcome.rejects = Some(self.journal.rejects.clone());
        }
        match self.last_error {
            Some(source) if has_begun => Err(ImportError::Interrupted {
                remaining: total.saturating_sub(imported + rejected),
                total,
                source,
            }),
            Some(error) => {
                self.journal.remove()?;
                Err(error.into())
            }
            None => {
                self.journal.remove()?;
                Ok(self.outcome)
            }
        }
    }
}

impl Job {
    /// Cuts the file into batches, the same ones in every run, and sends on those that are not `done`.
    fn read(
        &self,
        batch_rows: usize,
        done: &HashSet<usize>,
        sender: &mpsc::Sender<Batch>,
    ) -> Result<(), ImportError> {
        let mut batch = Batch::default();
        let mut rows = 0;
        let mut bytes = 0;
        let send =
            |batch: Batch| done.contains(&batch.number) || sender.blocking_send(batch).is_ok();
        self.source.each_row(|line, raw| {
            rows += 1;
            bytes += match &raw {
                Raw::Cells(cells) => cells.as_slice().len(),
                Raw::Json(text) => text.len(),
            };
            if !done.contains(&batch.number) {
                match self.source.convert(&raw, &self.target) {
                    Ok(gql) => batch.rows.push(Row { line, raw, gql }),
                    Err(reason) => batch.rejected.push(Rejected { line, raw, reason }),
                }
            }
            if rows < batch_rows && bytes < BATCH_BYTES {
                return true;
            }
            rows = 0;
            bytes = 0;
            let next = Batch {
                number: batch.number + 1,
                ..Batch::default()
            };
            send(std::mem::replace(&mut batch, next))
        })?;
        if rows > 0 {
            send(batch);
        }
        Ok(())
    }

    /// Gives the batch back with the rows that went in, unless the server failed.
    async fn write(
        &self,
        pool: &Pool,
        mut batch: Batch,
        before: BatchState,
        mut on_conflict: OnConflict,
    ) -> (Batch, BatchState, Result<(), Failure>) {
        if before == BatchState::InDoubt && !self.target.has_key {
            let reason = "the row was sent but never confirmed, and this type has no key to tell whether it was written";
            batch.reject(
                (0..batch.rows.len())
                    .map(|position| (position, reason.into()))
                    .collect(),
            );
        }
        if before == BatchState::InDoubt && on_conflict == OnConflict::Reject {
            on_conflict = OnConflict::Ignore;
        }
        let written = self.write_rows(pool, &batch.rows, on_conflict).await;
        let written = written.map(|reasons| batch.reject(reasons));
        (batch, before, written)
    }

    /// Gives the position of each row that the server refused, with the reason.
    async fn write_rows(
        &self,
        pool: &Pool,
        rows: &[Row],
        on_conflict: OnConflict,
    ) -> Result<Vec<(usize, String)>, Failure> {
        let mut reasons = Vec::new();
        if rows.is_empty() {
            return Ok(reasons);
        }
        let mut has_written = false;
        let failure = |error: Error, has_written: bool| Failure {
            may_have_written: has_written || error.is_in_doubt(),
            error,
        };
        let session = pool.get().await.map_err(|error| Failure {
            error,
            may_have_written: false,
        })?;
        let mut pending = vec![(0, rows)];
        while let Some((start, part)) = pending.pop() {
            let statement = self.target.insert(
                &self.source.given,
                part.iter().map(|row| &row.gql),
                on_conflict,
            );
            match session.run(Statement::plain_write(statement)).await {
                Ok(response) => {
                    has_written = true;
                    // An edge whose end is missing matches nothing, and the server says nothing of it.
                    if response.summary.affected_edges < part.len() as i64 {
                        let loose = self
                            .loose_edges(&session, part)
                            .await
                            .map_err(|error| failure(error, true))?;
                        let reason = "the node at one of its ends is not in the graph";
                        reasons.extend(
                            loose
                                .into_iter()
                                .map(|position| (start + position, reason.into())),
                        );
                    }
                }
                Err(Error::Status(status)) if status.kind() == StatusKind::BadData => {
                    if part.len() == 1 {
                        reasons.push((start, format!("{:.500}", status.to_string())));
                    } else {
                        let (first, second) = part.split_at(part.len() / 2);
                        pending.extend([(start + first.len(), second), (start, first)]);
                    }
                }
                // A failure of the storage can come after some partitions have written their rows.
                Err(Error::Status(status))
                    if !status.code.starts_with("42")
                        && status.kind() != StatusKind::PermissionDenied =>
                {
                    return Err(failure(Error::Status(status), true));
                }
                Err(error) => return Err(failure(error, has_written)),
            }
        }
        Ok(reasons)
    }

    /// The positions of the edges among `rows` that lack an end.
    async fn loose_edges(&self, session: &Session, rows: &[Row]) -> Result<Vec<usize>, Error> {
        let Some(statement) = self.target.find_ends(rows.iter().map(|row| &row.gql)) else {
            return Ok(Vec::new());
        };
        let mut joined = HashSet::new();
        for row in &session.execute(&statement).await?.rows()? {
            joined.insert(row.try_get::<usize>("i")?);
        }
        Ok((0..rows.len())
            .filter(|position| !joined.contains(position))
            .collect())
    }
}
