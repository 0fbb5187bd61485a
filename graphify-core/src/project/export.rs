//! The files that are written from the store for people and other tools: `graph.json`, its baseline, the report
//! and the picture. No question waits for them.

use std::io::{self, Write};
use std::path::PathBuf;

use super::generation::Generation;
use super::store::{self, Lock, Store};
use super::workspace::{Epoch, GraphFile, Workspace};
use crate::atomic::{self, Durability};
use crate::freshness::{Baseline, Digest};
use crate::graph::{MAX_GRAPH_BYTES, Provenance};
use crate::index::MAX_SOURCE_BYTES;
use crate::{Error, bounded};

pub const REPORT: &str = "GRAPH_REPORT.md";
pub const PICTURE: &str = "graph.html";
/// What comes before the hash that ends a report of ours.
const REPORT_SEAL: &str = "\n<!-- dsh-graphify ";
/// No record of `graph.json` is shorter than these.
const NODE_BYTES: u64 = 200;
const EDGE_BYTES: u64 = 140;

/// What an export did.
#[derive(Default)]
pub struct Exported {
    pub is_rewritten: bool,
    /// The copy of another engine's graph that it replaced.
    pub backup: Option<PathBuf>,
    /// What the user should know.
    pub notes: Vec<String>,
}

/// Brings the exports up to `generation`. Another's graph is replaced only if `replaces_foreign`.
///
/// None is written if `graph.json` would have over `max_bytes`.
pub fn write(
    workspace: &Workspace,
    generation: &Generation,
    replaces_foreign: bool,
    max_bytes: u64,
    _: &Lock,
) -> Result<Exported, Error> {
    let store = &workspace.store;
    let epoch = Epoch::read_only();
    // A baseline from a newer release is an error, and so is never overwritten.
    let baseline = workspace.any_baseline(epoch)?;
    let mut exported = Exported::default();
    // Another tool may have written the file while the graph was being built.
    match workspace.graph_file(epoch) {
        Ok(None) => {}
        Ok(Some(file)) if file.provenance == Provenance::Ours => {
            let is_of_generation = |baseline: &Baseline| {
                baseline.artifact == file.digest && baseline.made_at == generation.made_at()
            };
            if baseline.as_deref().is_some_and(is_of_generation) && store.file(REPORT).exists() {
                return Ok(exported);
            }
        }
        Ok(Some(_)) | Err(Error::InvalidGraph { .. }) if replaces_foreign => {
            exported.backup = Some(set_aside(store, "graph.json")?);
        }
        Ok(Some(_)) => {
            return Err(Error::ForeignGraph {
                path: workspace.location.graph.clone(),
            });
        }
        Err(error) => return Err(error),
    }
    workspace.unload();
    if store.file(REPORT).symlink_metadata().is_ok() && !has_own_report(store) {
        let copy = set_aside(store, REPORT)?;
        exported.notes.push(format!(
            "The report that was there is kept as {}",
            copy.display()
        ));
    }
    // It shows an earlier graph. Whoever wants one draws it again.
    store::remove(&store.file(PICTURE))?;

    let Some(digest) = write_json(workspace, generation, max_bytes)? else {
        for outdated in [
            &workspace.location.graph,
            &store.baseline(),
            &store.file(REPORT),
        ] {
            store::remove(outdated)?;
        }
        exported.notes.push(format!(
            "graph.json was not written: it would be over {} GiB, which is too large to read back. Questions do not need it.",
            MAX_GRAPH_BYTES >> 30
        ));
        return Ok(exported);
    };
    workspace.note_export(GraphFile::of(&generation.graph, digest));
    let report = generation.graph.report();
    atomic::write(&store.file(REPORT), Durability::Synced, |file| {
        file.write_all(sealed_report(&report).as_bytes())
    })?;
    let scope = workspace.scope(generation.is_code_only());
    let files = generation
        .files()
        .map(|(path, content)| (path.into(), content.clone()));
    let mut baseline = Baseline::new(digest, &scope, &files.collect());
    baseline.made_at = generation.made_at();
    baseline.write(&store.baseline())?;
    exported.is_rewritten = true;
    Ok(exported)
}

/// Returns the file's hash, or `None` if it would be too large to read back.
fn write_json(
    workspace: &Workspace,
    generation: &Generation,
    max_bytes: u64,
) -> Result<Option<Digest>, Error> {
    let shards = generation.sharded().layers.iter();
    let least_size: u64 = shards
        .map(|(_, shard)| {
            u64::from(shard.node_count) * NODE_BYTES + u64::from(shard.link_count) * EDGE_BYTES
        })
        .sum();
    if least_size > max_bytes {
        return Ok(None);
    }
    let mut is_too_large = false;
    let written = atomic::write(&workspace.location.graph, Durability::Synced, |file| {
        let digest = generation.graph.write(&mut *file)?;
        is_too_large = file.metadata()?.len() > max_bytes;
        if is_too_large {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        Ok(digest)
    });
    if is_too_large {
        return Ok(None);
    }
    written.map(Some)
}

/// Gives a file that is not ours a name under which it stays.
fn set_aside(store: &Store, name: &str) -> Result<PathBuf, Error> {
    let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ");
    let backup = store.file(&format!("backup-{time}-{name}"));
    atomic::rename(&store.file(name), &backup).map_err(Error::writing(&backup))?;
    Ok(backup)
}

/// A report of ours ends with its own hash, so any edit disowns it.
fn sealed_report(report: &str) -> String {
    format!(
        "{report}{REPORT_SEAL}{} -->\n",
        Digest::of(report.as_bytes())
    )
}

fn has_own_report(store: &Store) -> bool {
    let text = bounded::text(&store.file(REPORT), MAX_SOURCE_BYTES).unwrap_or_default();
    text.rsplit_once(REPORT_SEAL)
        .is_some_and(|(report, _)| text == sealed_report(report))
}

pub fn has_pages(store: &Store) -> bool {
    store.file(PICTURE).exists() || store.file(REPORT).exists()
}

/// Removes our picture and our report, which must not outlive the source that they show.
pub fn remove_pages(workspace: &Workspace) -> Result<(), Error> {
    let store = &workspace.store;
    if has_own_report(store) {
        store::remove(&store.file(REPORT))?;
    }
    match workspace.graph_file(Epoch::read_only()) {
        Ok(Some(file)) if file.provenance == Provenance::Ours => {
            store::remove(&store.file(PICTURE))
        }
        _ => Ok(()),
    }
}
