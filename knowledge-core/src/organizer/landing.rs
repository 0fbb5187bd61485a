//! The one commit that ends a job, whether it worked or failed.

use std::collections::HashSet;

use super::proposal::Exchange;
use super::session::Session;
use crate::authorship::Provenance;
use crate::error::Result;
use crate::history::{self, Action, Operation};
use crate::job::{self, Job, JobStatus, Outcome, PageChange, TouchedPage};
use crate::language::Language;
use crate::model::ModelName;
use crate::plan::Plan;
use crate::{clock, markdown, text};

/// Applies the replies to the pages as they are now, so an edit made during the calls is merged with, not over.
pub(super) fn land(
    plan: &mut Plan<'_>,
    job: &Job,
    note: &str,
    exchanges: &[Exchange],
    model: &ModelName,
) -> Result<Outcome> {
    let mut session = Session::new(job, note, plan)?;
    for exchange in exchanges {
        session.apply(plan, exchange)?;
    }
    if session.written().next().is_none() {
        plan.discard(&job.replies_file())?;
        return fail(
            plan,
            job,
            model,
            "the model's reply is only about pages that are not there",
        );
    }
    session.retire_draft(plan)?;
    let mut outcome = outcome(job, model, JobStatus::Done);
    outcome.pages = session.touched_pages(plan);
    let mut seen = HashSet::new();
    outcome.remarks = session
        .remarks
        .iter()
        .filter(|remark| seen.insert(*remark))
        .cloned()
        .collect();
    history::record(
        plan,
        Operation::new(Action::Organize, job.id.as_str(), &job.title),
        Some(job.clone()),
        None,
    )?;
    job.remove(plan)?;

    let language = plan.language;
    let title = &job.title;
    let count = session.written().count();
    let said = match exchanges.iter().find(|exchange| !exchange.log.is_empty()) {
        Some(exchange) => exchange.log.clone(),
        None => language.pick(
            format!("整理《{title}》，更新 {count} 个页面"),
            format!("Organized “{title}”"),
        ),
    };
    let entries: Vec<String> = outcome
        .pages
        .iter()
        .map(|page| log_entry(page, language))
        .collect();
    let mut line = format!(
        "{} → {}",
        markdown::inert(&said),
        entries.join(language.pick("、", ", "))
    );
    if entries.is_empty() {
        line += language.pick("（无改动）", "(no change)");
    }
    if !outcome.remarks.is_empty() {
        line += &format!(" · {}", markdown::inert(&outcome.remarks.join("; ")));
    }
    Provenance::extend(plan, &job.raw, session.said, Some(&line))?;
    close(plan, outcome, &line)
}

/// Holds the job, and leaves its draft.
pub(super) fn fail(
    plan: &mut Plan<'_>,
    job: &Job,
    model: &ModelName,
    reason: &str,
) -> Result<Outcome> {
    let reason = text::clip(&text::one_line(reason), 180);
    let title = &job.title;
    let line = plan.language.pick(
        format!("整理失败《{title}》：{reason}"),
        format!("Could not organize “{title}”: {reason}"),
    );
    job.hold(plan, &reason)?;
    let mut outcome = outcome(job, model, JobStatus::Failed);
    outcome.error = Some(reason);
    close(plan, outcome, &markdown::inert(&line))
}

fn log_entry(page: &TouchedPage, language: Language) -> String {
    let path = &page.path;
    match page.change {
        PageChange::Created => format!("[[{path}]]{}", language.pick("（新建）", " (created)")),
        PageChange::Changed => format!("[[{path}]]{}", language.pick("（更新）", " (changed)")),
        PageChange::Linked => format!("[[{path}]]{}", language.pick("（更新链接）", " (linked)")),
        PageChange::Removed => format!(
            "{path}{}",
            language.pick("（草稿已并入）", " (draft absorbed)")
        ),
    }
}

fn outcome(job: &Job, model: &ModelName, status: JobStatus) -> Outcome {
    Outcome {
        id: job.id.clone(),
        title: job.title.clone(),
        status,
        pages: Vec::new(),
        at: clock::epoch_millis(),
        model: model.clone(),
        error: None,
        remarks: Vec::new(),
    }
}

/// Records how a job ended. That it ended shows that the queue waits no longer.
fn close(plan: &mut Plan<'_>, outcome: Outcome, log_line: &str) -> Result<Outcome> {
    plan.discard(&job::waiting_file())?;
    job::edit_recent(plan, |recent| recent.insert(0, outcome.clone()))?;
    plan.log(log_line);
    Ok(outcome)
}
