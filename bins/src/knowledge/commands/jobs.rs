//! `jobs`, `cancel`, `retry` and `dismiss`.

use anyhow::{Context, ensure};
use knowledge_core::{JobId, JobState, Vault, WaitingNote};
use serde_json::json;

use super::Output;

pub fn list(vault: &Vault, output: Output) -> anyhow::Result<()> {
    let jobs = vault.jobs()?;
    let mut text = String::from(if jobs.is_empty() {
        "Nothing is waiting."
    } else {
        ""
    });
    for job in &jobs {
        let state = match job.state {
            JobState::Queued => "queued".to_owned(),
            JobState::Running => "running".to_owned(),
            JobState::Failed => format!("failed: {}", job.held.as_deref().unwrap_or_default()),
            JobState::Cancelled => "cancelled".to_owned(),
            JobState::Undone => "undone".to_owned(),
        };
        text += &format!("{}  {}  {state}\n", job.id, job.note);
    }
    output.print(&text, &json!({"jobs": jobs}))
}

/// Does something to the job that has this id, raw note or title.
pub fn steer(
    vault: &Vault,
    name: &str,
    action: fn(&Vault, &JobId) -> knowledge_core::Result<()>,
    verb: &str,
    output: Output,
) -> anyhow::Result<()> {
    let is_named = |job: &WaitingNote| {
        job.id.as_str() == name || job.note == name || job.note.file() == name || job.title == name
    };
    let mut jobs = vault.jobs()?.into_iter().filter(is_named);
    let job = jobs
        .next()
        .with_context(|| format!("there is no job `{name}`; `dsh-knowledge jobs` lists them"))?;
    ensure!(
        jobs.next().is_none(),
        "`{name}` names several jobs; take an id from `dsh-knowledge jobs`"
    );
    action(vault, &job.id)?;
    output.print(&format!("{verb} \"{}\"", job.title), &json!({"id": job.id}))
}

pub fn retry_failed(vault: &Vault, output: Output) -> anyhow::Result<()> {
    let queued = vault.retry()?;
    output.print(
        &format!("Failed jobs queued again: {queued}"),
        &json!({"queued": queued}),
    )
}
