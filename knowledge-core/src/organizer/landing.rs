//! The one commit that ends a job, whether it worked or failed.

use super::session::{Exchange, Session};
use crate::history::{self, Action, Operation};
use crate::job::{self, Job};
use crate::plan::Plan;
use crate::{
    JobStatus, ModelName, Outcome, PageChange, Result, TouchedPage, clock, markdown, text,
};

/// Applies the replies to the pages as they are now, so an edit made during the calls is merged with, not over.
pub(super) fn land(
    plan: &mut Plan<'_>,
    job: &Job,
    note: &str,
    exchanges: &[Exchange],
    model: &ModelName,
) -> Result<Outcome> {
    let mut session = Session::new(job, note, &plan.catalog());
    exchanges
        .iter()
        .try_for_each(|exchange| session.apply(plan, exchange))?;
    session.retire_draft(plan)?;
    let outcome = outcome(job, model.clone(), session.touched_pages(plan));
    let operation = Operation {
        action: Action::Organize,
        id: job.id.to_string(),
        title: job.title.clone(),
        pages: Vec::new(),
    };
    history::record(plan, operation, Some(job.clone()))?;

    job.remove(plan)?;
    let said = exchanges
        .iter()
        .map(|exchange| &exchange.reply.log)
        .find(|log| !log.is_empty())
        .cloned();
    let said = said.unwrap_or_else(|| {
        format!(
            "整理《{}》，更新 {} 个页面",
            job.title,
            session.written().count()
        )
    });
    let pages: Vec<String> = outcome.pages.iter().map(log_entry).collect();
    let pages = if pages.is_empty() {
        "（无改动）".to_owned()
    } else {
        pages.join("、")
    };
    close(
        plan,
        &outcome,
        &format!("{} → {pages}", markdown::inert(&said)),
    )?;
    Ok(outcome)
}

/// Holds the job, and leaves its draft.
pub(super) fn fail(
    plan: &mut Plan<'_>,
    job: &Job,
    model: &ModelName,
    reason: &str,
) -> Result<Outcome> {
    let reason = text::clip(&text::one_line(reason), 180);
    let line = markdown::inert(&format!("整理失败《{}》：{reason}", job.title));
    job.hold(plan, &reason)?;
    let outcome = Outcome {
        status: JobStatus::Failed,
        error: Some(reason),
        ..outcome(job, model.clone(), Vec::new())
    };
    close(plan, &outcome, &line)?;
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
    Outcome {
        id,
        title,
        status: JobStatus::Done,
        pages,
        at: clock::epoch_millis(),
        model,
        error: None,
        remarks: Vec::new(),
    }
}

/// Takes the job off the queue in the same commit that records how it ended.
fn close(plan: &mut Plan<'_>, outcome: &Outcome, log_line: &str) -> Result<()> {
    plan.discard(&job::waiting_file())?;
    job::edit_recent(plan, |recent| recent.insert(0, outcome.clone()))?;
    plan.log(log_line);
    Ok(())
}
