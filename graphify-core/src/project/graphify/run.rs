//! Runs Graphify's build and update, and records a baseline of what it really took in.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::Write;
use std::process::Command;
use std::sync::Arc;
use std::time::SystemTime;

use serde_json::Value;

use super::evidence::{self, MANIFEST, PLUGIN_INDEX, Record, STAT_INDEX};
use super::scope::{self, GraphifyScope};
use super::{GraphifyBackend, capture, has_full_baseline};
use crate::Error;
use crate::atomic::{self, Durability};
use crate::freshness::{Baseline, Content, Digest, Snapshot};
use crate::graph::Provenance;
use crate::project::backend::Job;
use crate::project::export::{PICTURE, REPORT};
use crate::project::options::Outcome;
use crate::project::process;
use crate::project::store;
use crate::project::verdict::Freshness;
use crate::project::workspace::{Epoch, JsonGraph};

pub fn build(backend: &GraphifyBackend, job: &Job<'_>) -> Result<Outcome, Error> {
    let options = job.options;
    let flags = [
        (options.code_only, "--code-only"),
        (options.force, "--force"),
        (options.no_viz, "--no-viz"),
    ];
    let flags = flags
        .into_iter()
        .filter(|(is_set, _)| *is_set)
        .map(|(_, flag)| OsStr::new(flag));
    let arguments: Vec<_> = [backend.workspace.location.root.as_os_str()]
        .into_iter()
        .chain(flags)
        .collect();

    // Graphify would merge our graph into its own, so ours steps aside, and comes back if the build fails.
    let graph = &backend.workspace.location.graph;
    let aside = backend.workspace.store.file(".dsh-embedded.json");
    let existing = backend.workspace.graph_file(job.epoch).ok().flatten();
    let is_switch = existing.is_some_and(|file| file.provenance == Provenance::Ours);
    backend.runtime.cli().ok_or(Error::GraphifyMissing)?;
    if is_switch {
        store::remove(&backend.workspace.store.file(MANIFEST))?;
        atomic::rename(graph, &aside).map_err(Error::writing(graph))?;
    }
    let ran = run(backend, &arguments, job);
    if is_switch && !graph.exists() {
        atomic::rename(&aside, graph).map_err(Error::writing(graph))?;
    } else if is_switch {
        [
            aside,
            backend.workspace.store.file(REPORT),
            backend.workspace.store.file(PICTURE),
        ]
        .iter()
        .try_for_each(|ours| store::remove(ours))?;
    }
    let mut ran = ran?;
    if options.code_only {
        [
            backend.workspace.store.baseline(),
            backend.workspace.store.file(PLUGIN_INDEX),
        ]
        .iter()
        .try_for_each(|record| store::remove(record))?;
        ran.log.push_str(
            "\nA --code-only build leaves no baseline, so automatic updates wait for a full build.",
        );
    } else {
        record(backend, &ran, [])?;
    }
    Ok(ran.outcome())
}

pub fn update(
    backend: &GraphifyBackend,
    stored: &JsonGraph,
    freshness: &Freshness,
    job: &Job<'_>,
) -> Result<Outcome, Error> {
    let earlier = backend
        .workspace
        .baseline(stored.digest, Epoch::read_only())?;
    // Its update reads only code anyway, and rejects both --code-only and --no-viz.
    let force = job.options.force.then_some(OsStr::new("--force"));
    let arguments: Vec<_> = [
        OsStr::new("update"),
        backend.workspace.location.root.as_os_str(),
    ]
    .into_iter()
    .chain(force)
    .collect();
    let mut ran = run(backend, &arguments, job)?;
    if has_full_baseline(freshness) {
        // What is not code stays as the last full build saw it.
        let seen_then = |path: &str| match &earlier {
            Some(earlier) => earlier.files.get(path).cloned(),
            None => Some(Content::File(Digest::of(
                b"whatever was there at the last full build",
            ))),
        };
        let untouched = freshness
            .changes
            .iter()
            .filter(|change| !scope::is_code(&change.path));
        let untouched: Vec<_> = untouched
            .map(|change| (change.path.clone(), seen_then(&change.path)))
            .collect();
        if let Some((path, _)) = untouched.first() {
            ran.log.push_str(&format!(
                "\nAn update reads only code. {path} takes a full build."
            ));
        }
        record(backend, &ran, untouched)?;
    }
    Ok(ran.outcome())
}

struct Ran {
    started: SystemTime,
    before: Arc<Snapshot>,
    stored: JsonGraph,
    log: String,
}

impl Ran {
    fn outcome(self) -> Outcome {
        Outcome {
            log: self.log.trim().into(),
            ..Outcome::rewritten(self.stored.graph)
        }
    }
}

fn run(backend: &GraphifyBackend, arguments: &[&OsStr], job: &Job<'_>) -> Result<Ran, Error> {
    let launch = backend.runtime.cli().ok_or(Error::GraphifyMissing)?;
    backend.workspace.any_baseline(Epoch::read_only())?;
    let started = SystemTime::now();
    let before = capture(
        backend,
        backend
            .workspace
            .json_graph(Epoch::read_only())
            .ok()
            .as_ref(),
        Epoch::read_only(),
    )?;
    expose_hidden_edits(backend, &before)?;

    let mut command = Command::new(&launch.program);
    command
        .args(&launch.args)
        .args(arguments)
        .current_dir(&backend.workspace.location.root)
        .env_remove("GRAPHIFY_OUT");
    let output = process::run(command, Some(&job.lock.file), job.control)?;
    if job.options.no_viz {
        store::remove(&backend.workspace.store.file(PICTURE))?;
    }
    Ok(Ran {
        started,
        before,
        stored: backend.workspace.json_graph(Epoch::caching())?,
        log: process::tail(&output.stdout),
    })
}

/// Graphify skips a file whose size and time are unchanged. Without the records of those, it reads it.
fn expose_hidden_edits(backend: &GraphifyBackend, now: &Snapshot) -> Result<(), Error> {
    let path = backend.workspace.store.file(MANIFEST);
    let (Some((record, _)), Some(mut entries)) = (
        Record::any_manifest(backend),
        evidence::read_json::<BTreeMap<String, Value>>(&path),
    ) else {
        return Ok(());
    };
    let mut has_edits = false;
    for (file, _) in now
        .iter()
        .filter(|(file, content)| !record.matches(backend, file, content))
    {
        if let Some(Value::Object(entry)) = entries.get_mut(file) {
            entry.insert("mtime".into(), 0.into());
            entry.extend(scope::is_code(file).then(|| ("ast_hash".into(), "".into())));
            has_edits = true;
        }
    }
    if has_edits {
        [STAT_INDEX, ".graphify_build_state.json"]
            .iter()
            .try_for_each(|cache| store::remove(&backend.workspace.store.file(cache)))?;
        atomic::write(&path, Durability::Synced, |file| {
            file.write_all(&serde_json::to_vec(&entries)?)
        })?;
    }
    Ok(())
}

/// Writes the baseline: the files as they were before the run, less any that Graphify may have seen otherwise.
fn record(
    backend: &GraphifyBackend,
    ran: &Ran,
    untouched: impl IntoIterator<Item = (String, Option<Content>)>,
) -> Result<(), Error> {
    let manifest = Record::any_manifest(backend).map(|(manifest, _)| manifest);
    let after = capture(backend, Some(&ran.stored), Epoch::read_only())?;
    let unsure = || Content::File(Digest::of(b"changed while it was being indexed"));
    let is_touched =
        |path: &str| evidence::is_newer(&backend.workspace.location.root.join(path), ran.started);
    let seen = |(path, content): (&str, &Content)| {
        let is_recorded = manifest
            .as_ref()
            .filter(|manifest| manifest.has(path) || scope::must_be_indexed(path));
        let is_missed = is_recorded.is_some_and(|manifest| {
            scope::is_code(path) && !manifest.matches(backend, path, content)
        });
        let content = match content {
            _ if is_touched(path)
                || ran.before.get(path).is_some_and(|before| before != content) =>
            {
                unsure()
            }
            Content::File(_) if is_missed => {
                Content::Unreadable("Graphify did not index it".into())
            }
            _ => content.clone(),
        };
        (path.to_owned(), content)
    };
    let vanished = ran.before.iter().filter(|(path, _)| {
        after.get(path).is_none()
            && backend
                .workspace
                .location
                .root
                .join(path)
                .symlink_metadata()
                .is_err()
    });
    let mut files: BTreeMap<_, _> = after
        .iter()
        .map(seen)
        .chain(vanished.map(|(path, _)| (path.into(), unsure())))
        .collect();
    for (path, content) in untouched {
        match content {
            Some(content) => files.insert(path, content),
            None => files.remove(&path),
        };
    }
    let scope = GraphifyScope::new(&backend.workspace.location, Some(&ran.stored.graph));
    Baseline::new(ran.stored.digest, &scope, &files.into_iter().collect())
        .write(&backend.workspace.store.baseline())
}
