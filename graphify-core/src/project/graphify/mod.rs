//! Graphify as the engine: running it, and judging the graphs that it built.

mod evidence;
mod hashes;
mod run;
mod runtime;
mod scope;

use std::sync::Arc;

use evidence::Record;
pub(super) use evidence::record_stamps;
pub use hashes::Hashes;
pub(super) use run::{build, update};
pub(super) use runtime::find;
pub use runtime::{Graphify, Launch};
use scope::GraphifyScope;

use super::Project;
use super::check::Grounds;
use super::stored::{Look, Stored};
use super::verdict::{Evidence, Freshness};
use crate::Error;
use crate::freshness::{ChangeKind, Content, Snapshot};
use crate::graph::Graph;

/// The files that Graphify reads. It follows links, so one that leaves the project cannot be captured.
pub(super) fn capture(
    project: &Project,
    stored: Option<&Stored>,
    look: Look,
) -> Result<Arc<Snapshot>, Error> {
    let key = format!("graphify {:?}", stored.map(|stored| stored.digest));
    let scope = || GraphifyScope::new(&project.location, stored.map(|stored| &*stored.graph));
    let (root, now) = (&project.location.root, project.scan(&key, scope, look)?);
    let leaves_root = |(path, content): (&str, &Content)| {
        matches!(content, Content::Link(_))
            && dunce::canonicalize(root.join(path)).is_ok_and(|target| !target.starts_with(root))
    };
    if !now.iter().any(leaves_root) {
        return Ok(now);
    }
    let captured = |file: (&str, &Content)| match leaves_root(file) {
        true => (
            file.0.into(),
            Content::Unreadable("a link that leaves the project".into()),
        ),
        false => (file.0.into(), file.1.clone()),
    };
    Ok(Arc::new(now.iter().map(captured).collect()))
}

pub(super) fn judge(
    project: &Project,
    graph: &Graph,
    Grounds { baseline, now, .. }: &Grounds,
) -> Freshness {
    let freshness = match baseline {
        Some(baseline) => {
            let mut changes = baseline.files.changes_to(now);
            // A file that Graphify failed on will fail again, until it is edited.
            for change in changes
                .iter_mut()
                .filter(|change| change.kind == ChangeKind::Modified)
            {
                if let Some(Content::Unreadable(cause)) = baseline.files.get(&change.path)
                    && !evidence::is_newer(
                        &project.location.root.join(&change.path),
                        baseline.made_at.into(),
                    )
                {
                    change.kind = ChangeKind::Unreadable(cause.clone());
                }
            }
            Freshness::from_changes(changes, vec![Evidence::Baseline], Some(baseline.made_at))
        }
        None => project
            .hashes
            .cached_in(&project.store, || by_others(project, graph, now)),
    };
    let other = freshness
        .changes
        .iter()
        .find(|change| !scope::is_code(&change.path));
    let reason = match other {
        _ if !has_full_baseline(&freshness) => Some("no full build has left a baseline".into()),
        Some(change) => Some(format!("{change} is not code, so it takes a full build")),
        None => None,
    };
    freshness.blocked(reason)
}

/// A manifest alone may come from a build that read no documents.
fn has_full_baseline(freshness: &Freshness) -> bool {
    freshness
        .evidence
        .iter()
        .any(|&evidence| evidence != Evidence::Manifest)
}

/// Every usable record must agree, since the plugin's alone can be wrong.
fn by_others(project: &Project, graph: &Graph, now: &Snapshot) -> Freshness {
    let scope = GraphifyScope::new(&project.location, Some(graph));
    let manifest = Record::manifest(project, graph);
    if manifest.is_none() && project.store.file(evidence::MANIFEST).exists() {
        return Freshness::unknown("manifest.json is damaged, or was not written with this graph");
    }
    let records = [
        (Evidence::PluginIndex, Record::plugin_index(project, &scope)),
        (Evidence::Manifest, manifest),
    ];
    let (evidence, records): (Vec<_>, Vec<_>) = records
        .into_iter()
        .filter_map(|(evidence, record)| Some((evidence, record?)))
        .unzip();
    let Some(written) = records.iter().map(|record| record.written).max() else {
        return Freshness::unknown("nothing records which files it was built from");
    };
    let mut changes: Vec<_> = records
        .iter()
        .flat_map(|record| record.changes_to(project, &scope, now))
        .collect();
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    changes.dedup_by(|a, b| a.path == b.path);
    Freshness::from_changes(changes, evidence, written.try_into().ok())
}
