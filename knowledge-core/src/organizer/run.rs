//! One job, from its note to its commit. Each reply is kept on disk as it comes, so none is paid for twice.

use std::sync::PoisonError;

use serde::{Deserialize, Serialize};

use super::call::{Caller, JobError};
use super::corrections::{self, Doubt, Verdict};
use super::material::{Material, Part};
use super::prompt::{self, Budget};
use super::proposal::Exchange;
use super::reply::Reply;
use super::session::Session;
use super::{landing, placement};
use crate::error::Result;
use crate::job::{Job, JobFolder, Outcome};
use crate::model::Prompt;
use crate::plan::Plan;
use crate::vault::Vault;
use crate::{catalog, save, store, text};

/// How many pairs of like statements the model is asked about, for each part of a note.
const MAX_DOUBTS: usize = 6;

/// The replies that a job has had so far.
#[derive(Default, Serialize, Deserialize)]
struct Kept {
    /// The fingerprint of the note that they are about.
    note: u64,
    exchanges: Vec<Exchange>,
}

impl Vault {
    pub(super) fn run(&self, job: &Job, caller: &Caller<'_>) -> Result<Outcome, JobError> {
        let catalog = self.catalog()?;
        let gone = || JobError::Failed(format!("{} is gone", job.raw));
        let raw = catalog
            .note(&job.raw)
            .filter(|note| note.is_raw())
            .ok_or_else(gone)?;
        let material = Material::new(save::saved_text(&catalog::read_legible(
            self.root(),
            &raw.file,
        )?));
        let mut kept = self.kept_replies(job, text::fingerprint(&[&material.text]));

        // Each part is asked about on top of what the earlier ones proposed, in a plan that is thrown away.
        let language = self.language_of(&catalog);
        let mut rehearsal = Plan::new(self.root(), catalog, language);
        let mut session = Session::new(job, &material.text, &mut rehearsal)?;
        let mut rehearsed = 0;
        loop {
            let start = kept.exchanges.last().map_or(0, |last| last.end);
            if material
                .text
                .get(start..)
                .is_none_or(|rest| rest.trim().is_empty())
            {
                break;
            }
            for exchange in &kept.exchanges[rehearsed..] {
                session.apply(&mut rehearsal, exchange)?;
            }
            rehearsed = kept.exchanges.len();
            let (exchange, part) =
                self.ask_about_part(&mut rehearsal, &session, &material, start, caller)?;
            kept.exchanges.push(exchange);
            if kept
                .exchanges
                .iter()
                .all(|exchange| exchange.pages.is_empty())
            {
                continue;
            }
            self.keep_replies(job, &kept);
            if ask_about_doubts(&mut kept.exchanges[rehearsed], &part.text, caller)? {
                self.keep_replies(job, &kept);
            }
        }
        if kept
            .exchanges
            .iter()
            .all(|exchange| exchange.pages.is_empty())
        {
            return Err(JobError::Failed(
                "the model proposed no page with anything on it".into(),
            ));
        }
        drop(rehearsal);

        let name = caller.model.name();
        let outcome = self.write(|plan, _| {
            if plan.read(&JobFolder::Queue.file(&job.id))?.is_none() {
                return Ok(Err(JobError::Cancelled));
            }
            // As after `git stash`. The job is held with its replies, and lands when it is retried.
            if plan.catalog().note(&job.raw).is_none() {
                return Ok(Err(gone()));
            }
            landing::land(plan, job, &material.text, &kept.exchanges, &name).map(Ok)
        })?;
        self.unwritten_replies
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .remove(&job.id);
        outcome
    }

    /// Asks about the part that starts at byte `start`, with a shorter prompt each time the model finds one too long.
    fn ask_about_part(
        &self,
        rehearsal: &mut Plan<'_>,
        session: &Session<'_>,
        material: &Material,
        start: usize,
        caller: &Caller<'_>,
    ) -> Result<(Exchange, Part), JobError> {
        loop {
            let context = caller.context_tokens.get();
            let budget = Budget::new(caller.options, context).ok_or_else(|| JobError::Wait {
                reason: format!(
                    "a context of {} tokens is too small for the organizer; give the model at least 2,048, and set contextTokens to its size",
                    context.unwrap_or_default()
                ),
                retry_after: None,
            })?;
            let part = budget.part(material, start);
            let found = self.related_pages(&part.text, prompt::LISTED)?;
            let (prompt, shown) = prompt::compose(rehearsal, session, &part, &found, &budget)?;
            let sent = text::tokens(&prompt.system) + text::tokens(&prompt.user);
            match caller.ask(prompt) {
                Ok(written) => {
                    let reply = Reply::parse(&written).map_err(JobError::Failed)?;
                    let exchange =
                        placement::resolve(reply, material, &part, shown, &rehearsal.catalog());
                    return Ok((exchange.map_err(JobError::Failed)?, part));
                }
                Err(JobError::TooLong { context_tokens, .. }) => {
                    let tried = context.unwrap_or(sent * 2);
                    let stated =
                        context_tokens.filter(|&stated| context.is_none_or(|tried| stated < tried));
                    caller
                        .context_tokens
                        .set(Some(stated.unwrap_or(tried / 5 * 4)));
                }
                Err(other) => return Err(other),
            }
        }
    }

    fn kept_replies(&self, job: &Job, note: u64) -> Kept {
        let unwritten = self
            .unwritten_replies
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&job.id)
            .cloned();
        let json =
            unwritten.or_else(|| store::read_exact(self.root(), &job.replies_file()).ok()?);
        match json.map(|json| serde_json::from_str::<Kept>(&json)) {
            Some(Ok(kept)) if kept.note == note => kept,
            _ => Kept {
                note,
                exchanges: Vec::new(),
            },
        }
    }

    /// On a full disk they stay in memory, for the next try of this process.
    fn keep_replies(&self, job: &Job, kept: &Kept) {
        let Ok(json) = serde_json::to_string(kept) else {
            return;
        };
        let written = store::WriteLock::acquire(self.root()).and_then(|lock| {
            // Nothing of a note may be written once it has been forgotten.
            if JobFolder::LIVE
                .iter()
                .any(|folder| self.root().join(folder.file(&job.id)).exists())
            {
                store::replace_record(self.root(), &job.replies_file(), &json, &lock)?;
            }
            Ok(())
        });
        if written.is_err() {
            self.unwritten_replies
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(job.id.clone(), json);
        }
    }
}

/// Asks whether new statements replace the old ones that they resemble, and tells whether any does. A question that
/// the model fails to answer leaves both statements, and the job goes on.
fn ask_about_doubts(
    exchange: &mut Exchange,
    note: &str,
    caller: &Caller<'_>,
) -> Result<bool, JobError> {
    let verdict = |prompt: Prompt| match caller.ask(prompt) {
        Ok(answer) => Ok(Verdict::parse(&answer)),
        Err(JobError::Cancelled) => Err(JobError::Cancelled),
        Err(_) => Ok(None),
    };
    let mut asked = 0;
    let mut has_changed = false;
    for proposal in exchange
        .pages
        .iter_mut()
        .filter(|proposal| proposal.conflicts.is_empty())
    {
        let Some(seen) = exchange.shown.values().find(|seen| proposal.is_for(seen)) else {
            continue;
        };
        for doubt in corrections::doubts(proposal, seen) {
            asked += 1;
            if asked <= MAX_DOUBTS
                && verdict(doubt.prompt(note))? == Some(Verdict::Replaces)
                && (doubt.is_evident(note) || verdict(Doubt::control())? == Some(Verdict::Adds))
            {
                proposal.outdated.push(doubt.old);
                has_changed = true;
            }
        }
    }
    if asked > MAX_DOUBTS {
        exchange.remarks.push(format!(
            "asked about only {MAX_DOUBTS} of {asked} statements that may be corrections"
        ));
    }
    Ok(has_changed)
}

/// A job of one part, with no search and no model.
#[cfg(feature = "fuzzing")]
pub(crate) fn land_reply(plan: &mut Plan<'_>, job: &Job, note: &str, written: &str) -> Result<()> {
    let material = Material::new(note);
    let (Ok(reply), Some(budget)) = (
        Reply::parse(written),
        Budget::new(&Default::default(), None),
    ) else {
        return Ok(());
    };
    let part = budget.part(&material, 0);
    let session = Session::new(job, &material.text, plan)?;
    let (_, shown) = prompt::compose(plan, &session, &part, &[], &budget)?;
    let Ok(exchange) = placement::resolve(reply, &material, &part, shown, &plan.catalog()) else {
        return Ok(());
    };
    landing::land(plan, job, &material.text, &[exchange], &Default::default()).map(drop)
}
