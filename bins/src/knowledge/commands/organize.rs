//! `organize`.

use std::ops::ControlFlow;

use anyhow::{bail, ensure};
use knowledge_core::{Drained, JobStatus, Outcome, PageChange, Vault};
use serde_json::json;

use super::Output;
use crate::settings::Settings;

const NO_MODEL: &str =
    "no model is configured; pass --config with `baseUrl` and `model`, or leave the jobs to DSH";

pub fn run(
    vault: &Vault,
    settings: &Settings,
    notes: &[String],
    retry: bool,
    output: Output,
) -> anyhow::Result<()> {
    let model = settings.model(None)?;
    vault.enqueue(notes)?;
    if retry {
        vault.retry()?;
    }
    let mut results = Vec::new();
    let drained = match model {
        Some(model) => vault.organize(model.as_ref(), &settings.organize_options(), |outcome| {
            if !output.json {
                // The work goes on even if nobody reads about it.
                _ = output.print(&describe(outcome), outcome);
            }
            results.push(outcome.clone());
            ControlFlow::Continue(())
        })?,
        None if vault.queued()? == 0 => Drained::Empty,
        None => Drained::NoModel(NO_MODEL.to_owned()),
    };

    let pending = vault.queued()?;
    let closing = match drained {
        Drained::Busy => {
            "Another process is organizing this vault, and will take the waiting jobs."
        }
        Drained::Empty if results.is_empty() => "Nothing is waiting.",
        _ => "",
    };
    if output.json || !closing.is_empty() {
        output.print(
            closing,
            &json!({"results": results, "pending": pending, "busy": drained == Drained::Busy}),
        )?;
    }
    if let Drained::NoModel(reason) = drained {
        bail!("{reason}. Jobs waiting: {pending}");
    }
    let failed = results
        .iter()
        .filter(|outcome| outcome.status == JobStatus::Failed)
        .count();
    ensure!(
        failed == 0,
        "{failed} of {} jobs failed. Their drafts stay, and `organize --retry` runs them again",
        results.len()
    );
    Ok(())
}

/// A job's result, and below it a line for each page.
pub fn describe(outcome: &Outcome) -> String {
    let head = match outcome.status {
        JobStatus::Done => format!("Organized \"{}\"", outcome.title),
        JobStatus::Undone => format!("Undid \"{}\"", outcome.title),
        JobStatus::Failed => {
            format!(
                "Failed \"{}\": {}",
                outcome.title,
                outcome.error.as_deref().unwrap_or_default()
            )
        }
    };
    let pages = outcome.pages.iter().map(|page| {
        let change = match page.change {
            PageChange::Created => "created",
            PageChange::Changed => "changed",
            PageChange::Linked => "linked ",
            PageChange::Removed => "removed",
        };
        format!("\n  {change} {}", page.path)
    });
    let remarks = outcome
        .remarks
        .iter()
        .map(|remark| format!("\n  note: {remark}"));
    head + &pages.chain(remarks).collect::<String>()
}
