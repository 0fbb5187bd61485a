//! One job, from its note to its commit.

use super::call::{Caller, JobError};
use super::corrections::{self, Doubt, Verdict};
use super::landing;
use super::prompt::{self, Part};
use super::reply::Reply;
use super::session::{Exchange, Session};
use crate::job::Job;
use crate::plan::Plan;

use crate::{Outcome, Prompt, Result, Vault, catalog, save, text};

/// How many pairs of like statements the model is asked about, for each part of a note.
const MAX_DOUBTS: usize = 6;

impl Vault {
    pub(super) fn run(&self, job: &Job, caller: &Caller<'_>) -> Result<Outcome, JobError> {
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
        let parts = text::parts(note, caller.options.part_chars);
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
            let reply = Reply::parse(&caller.ask(prompt)?).map_err(JobError::Failed)?;
            let mut exchange = Exchange { shown, reply };
            ask_about_doubts(&mut exchange, text, caller)?;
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
        let name = caller.model.name();
        Ok(self.write(|plan, _| landing::land(plan, job, note, &exchanges, &name))?)
    }
}

/// A question that the model fails to answer leaves both statements, and the job goes on.
fn ask_about_doubts(
    exchange: &mut Exchange,
    note: &str,
    caller: &Caller<'_>,
) -> Result<(), JobError> {
    let verdict = |prompt: Prompt| match caller.ask(prompt) {
        Ok(answer) => Ok(Verdict::parse(&answer)),
        Err(JobError::Failed(_) | JobError::Unanswered(_)) => Ok(None),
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
        &crate::ModelName::default(),
    )
    .map(drop)
}
