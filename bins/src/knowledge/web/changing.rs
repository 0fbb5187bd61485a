//! The routes that change the vault or its queue.

use dsh_graphs::web;
use knowledge_core::{JobId, OperationNumber, Source};
use serde::Deserialize;
use serde_json::json;

use super::site::{NoInput, Outcome, Site, Target};

#[derive(Deserialize)]
pub struct Note {
    text: String,
    source: Option<Source>,
    /// Whether this text was sent before and no reply came, so that it may be saved already.
    #[serde(default)]
    again: bool,
}

pub fn save(site: &Site<'_>, note: Note) -> Outcome {
    if note.again
        && let Some(raw) = site.vault.find_saved(&note.text)?
    {
        let page = site.vault.backlinks(&raw.path)?.into_iter().next();
        let wiki_path = page.map_or(raw.path.clone(), |page| page.path);
        let facts = json!({"title": raw.title, "rawPath": raw.path.file(), "wikiPath": wiki_path, "queued": false});
        return Ok(web::ok(&facts));
    }
    let saved = site
        .vault
        .save(&note.text, note.source.unwrap_or_default())?;
    site.wake_organizer();
    let mut facts = json!(saved);
    facts["queued"] = true.into();
    Ok(web::ok(&facts))
}

pub fn delete(site: &Site<'_>, target: Target) -> Outcome {
    Ok(web::ok(&site.vault.delete(&target.path)?))
}

pub fn forget(site: &Site<'_>, target: Target) -> Outcome {
    Ok(web::ok(&site.vault.forget(&target.path)?))
}

#[derive(Deserialize)]
pub struct Renaming {
    path: String,
    title: String,
}

pub fn rename(site: &Site<'_>, renaming: Renaming) -> Outcome {
    let path = site.vault.rename(&renaming.path, &renaming.title)?;
    Ok(web::ok(&json!({"path": path})))
}

#[derive(Deserialize)]
pub struct Merging {
    path: String,
    into: String,
}

pub fn merge(site: &Site<'_>, merging: Merging) -> Outcome {
    let path = site.vault.merge(&merging.path, &merging.into)?;
    Ok(web::ok(&json!({"path": path})))
}

/// Which operation to undo. With neither, it is the last.
#[derive(Deserialize)]
pub struct Chosen {
    number: Option<OperationNumber>,
    id: Option<String>,
}

pub fn undo(site: &Site<'_>, chosen: Chosen) -> Outcome {
    let undone = match (chosen.number, chosen.id) {
        (Some(number), _) => site.vault.undo_operation(number)?,
        (None, Some(id)) => site.vault.undo_if(&id)?,
        (None, None) => site.vault.undo()?,
    };
    Ok(web::ok(&undone))
}

/// Queues every job that failed.
pub fn retry(site: &Site<'_>, _: NoInput) -> Outcome {
    let queued = site.vault.retry()?;
    site.wake_organizer();
    Ok(web::ok(&json!({"queued": queued})))
}

/// Has a waiting organizer try now.
pub fn wake(site: &Site<'_>, _: NoInput) -> Outcome {
    site.wake_organizer();
    Ok(web::ok(&json!({})))
}

#[derive(Deserialize)]
pub struct JobOrder {
    id: JobId,
    action: JobAction,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum JobAction {
    Cancel,
    Retry,
    Dismiss,
}

pub fn job(site: &Site<'_>, order: JobOrder) -> Outcome {
    match order.action {
        JobAction::Cancel => site.vault.cancel(&order.id)?,
        JobAction::Retry => site.vault.retry_job(&order.id)?,
        JobAction::Dismiss => site.vault.dismiss(&order.id)?,
    }
    site.wake_organizer();
    Ok(web::ok(&json!({})))
}
