//! What Graphify and the TypeScript plugin recorded of the files that they indexed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::{Duration, SystemTime};

use rayon::prelude::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::GraphifyBackend;
use super::hashes::Algorithm;
use super::scope::{self, GraphifyScope};
use crate::freshness::{
    Change, ChangeKind, Content, Scope, Snapshot, Stamp, Status, witness_state,
};
use crate::graph::Graph;
use crate::project::export::REPORT;
use crate::{MAX_GRAPH_BYTES, bounded};

pub const MANIFEST: &str = "manifest.json";
pub const PLUGIN_INDEX: &str = ".dsh-graphify-index.json";
pub const STAT_INDEX: &str = "cache/stat-index.json";
const BUILD_OPTIONS: &str = ".graphify_build.json";
/// Graphify writes one of these after every graph.
const COMPANIONS: [&str; 3] = [MANIFEST, REPORT, ".graphify_analysis.json"];
/// A copy or a checkout may write a companion just before the graph.
const WRITE_ORDER_SLACK: Duration = Duration::from_millis(50);
/// How long Graphify may take from its last look at a file to writing its manifest.
const WRITING_TIME: Duration = Duration::from_secs(2);
/// Others record times as floats.
const ROUNDING: Duration = Duration::from_millis(1);

/// While these stay the same, so does what the records say. `None` if one cannot be relied on.
pub fn record_stamps(backend: &GraphifyBackend) -> Option<Vec<Option<Stamp>>> {
    let names = COMPANIONS
        .iter()
        .chain(&[PLUGIN_INDEX, STAT_INDEX, BUILD_OPTIONS]);
    let paths = names.map(|name| backend.workspace.store.file(name));
    let now = SystemTime::now();
    paths
        .chain([backend.workspace.location.graph.clone()])
        .map(|path| witness_state(&path, now))
        .collect()
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_str(&bounded::text(path, MAX_GRAPH_BYTES)?).ok()
}

fn time_of(seconds: f64) -> Option<SystemTime> {
    SystemTime::UNIX_EPOCH.checked_add(Duration::try_from_secs_f64(seconds).ok()?)
}

fn are_near(a: Option<SystemTime>, b: Option<SystemTime>, within: Duration) -> bool {
    a.zip(b).is_some_and(|(a, b)| {
        a.duration_since(b)
            .unwrap_or_else(|before| before.duration())
            < within
    })
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata()
        .and_then(|metadata| metadata.modified())
        .ok()
}

/// The hash of each file that someone indexed.
pub struct Record {
    files: BTreeMap<String, (Algorithm, String)>,
    /// The keys under which Graphify cached its parses, and when it took them. A stale one outlives an edit
    /// that keeps size and time, while the manifest moves on.
    parsed: BTreeMap<String, (String, SystemTime)>,
    /// Documents that only the parser has seen in their present form.
    unread: BTreeSet<String>,
    is_code_only: bool,
    pub written: SystemTime,
}

/// What the times in a manifest say.
pub struct Times {
    newest_source: SystemTime,
    /// Whether the files have the times that Graphify left them with, and not those of a copy or a checkout.
    are_original: bool,
}

impl Record {
    /// Graphify's manifest, unless the graph is not the one that it was written with.
    pub fn manifest(backend: &GraphifyBackend, graph: &Graph) -> Option<Self> {
        let (
            mut record,
            Times {
                newest_source,
                are_original,
            },
        ) = Self::any_manifest(backend)?;
        // An update forgets what the model read of a changed document, but keeps the nodes that it made of it.
        for path in graph
            .attributes
            .modelled
            .iter()
            .map(|&file| graph.path(Some(file)))
        {
            if let Some((_, hash)) = record
                .files
                .get_mut(path)
                .filter(|_| record.unread.contains(path))
            {
                hash.clear();
            }
        }
        let graph = modified(&backend.workspace.location.graph)?;
        let newest_companion = COMPANIONS
            .iter()
            .filter_map(|name| modified(&backend.workspace.store.file(name)))
            .max()?;
        let graph_changed = Status::of(&backend.workspace.location.graph)
            .ok()?
            .last_change()?;
        // An update that changes no node leaves the graph alone. An older graph put back has been touched since.
        let was_put_back = graph < newest_source && graph_changed > graph + WRITE_ORDER_SLACK;
        let slack = if are_original {
            Duration::ZERO
        } else {
            WRITE_ORDER_SLACK
        };
        (graph <= newest_companion + slack && !was_put_back).then_some(record)
    }

    /// Graphify's manifest, whichever graph it is for.
    pub fn any_manifest(backend: &GraphifyBackend) -> Option<(Self, Times)> {
        #[derive(Deserialize)]
        struct Entry {
            #[serde(default)]
            mtime: f64,
            #[serde(default)]
            seen: f64,
            ast_hash: Option<String>,
            semantic_hash: Option<String>,
        }

        let path = backend.workspace.store.file(MANIFEST);
        let entries: BTreeMap<String, Entry> = read_json(&path)?;
        let newest =
            |time: fn(&Entry) -> f64| time_of(entries.values().map(time).fold(0.0, f64::max));
        let has_its_time = |(path, entry): (&String, &Entry)| {
            are_near(
                modified(&backend.workspace.location.root.join(path)),
                time_of(entry.mtime),
                ROUNDING,
            )
        };
        let times = Times {
            newest_source: newest(|entry| entry.mtime)?,
            are_original: are_near(modified(&path), newest(|entry| entry.seen), WRITING_TIME)
                && entries.iter().any(has_its_time),
        };
        let is_unread = |(path, entry): &(&String, &Entry)| {
            scope::is_document(path) && entry.semantic_hash.as_ref().is_none_or(String::is_empty)
        };
        let unread = entries
            .iter()
            .filter(is_unread)
            .map(|(path, _)| path.clone())
            .collect();
        let hash = |(path, entry): (String, Entry)| {
            // A document is in the graph as the model last read it, whatever the parser has seen since.
            let semantic = entry
                .semantic_hash
                .filter(|hash| !hash.is_empty() && scope::is_document(&path));
            let path = Path::new(&path)
                .strip_prefix(&backend.workspace.location.root)
                .map_or(path.clone(), |inside| inside.to_string_lossy().into());
            (
                path,
                (
                    Algorithm::Md5,
                    semantic.or(entry.ast_hash).unwrap_or_default(),
                ),
            )
        };
        let key = |(path, entry): (String, Value)| {
            let taken =
                SystemTime::UNIX_EPOCH + Duration::from_nanos(entry["indexed_at_ns"].as_u64()?);
            let has_same_time = modified(&backend.workspace.location.root.join(&path))?
                == SystemTime::UNIX_EPOCH + Duration::from_nanos(entry["mtime_ns"].as_u64()?);
            let key = entry["hashes"][path.to_lowercase()]
                .as_str()
                .filter(|_| has_same_time && scope::is_code(&path))?;
            Some((path, (key.to_owned(), taken)))
        };
        let parsed: BTreeMap<String, Value> =
            read_json(&backend.workspace.store.file(STAT_INDEX)).unwrap_or_default();
        let record = Self {
            files: entries.into_iter().map(hash).collect(),
            unread,
            parsed: parsed.into_iter().filter_map(key).collect(),
            is_code_only: read_json(&backend.workspace.store.file(BUILD_OPTIONS))
                .is_some_and(|build: Value| build["code_only"] == true),
            written: Status::of(&path).ok()?.last_change()?,
        };
        Some((record, times))
    }

    /// The plugin's index, if it is version 3, complete, and made for the graph that is there now.
    pub fn plugin_index(backend: &GraphifyBackend, scope: &GraphifyScope) -> Option<Self> {
        let path = backend.workspace.store.file(PLUGIN_INDEX);
        let index: Value = read_json(&path)?;
        let graph_time = time_of(index["graphMtimeMs"].as_f64()? / 1000.0);
        let is_usable = index["version"] == 3
            && index["git"]["baselineComplete"] == true
            && are_near(
                modified(&backend.workspace.location.graph),
                graph_time,
                ROUNDING,
            );
        let repository = git2::Repository::discover(&backend.workspace.location.root)
            .ok()
            .filter(|_| is_usable)?;
        let mut tree = repository
            .revparse_single(index["git"]["head"].as_str()?)
            .ok()?
            .peel_to_tree()
            .ok()?;
        let root = &backend.workspace.location.root;
        let prefix = crate::git::Checkout::around(root)?.prefix(root)?;
        if !prefix.is_empty() {
            tree = tree
                .get_path(Path::new(&prefix))
                .ok()?
                .to_object(&repository)
                .ok()?
                .peel_to_tree()
                .ok()?;
        }
        let mut files = BTreeMap::new();
        let visit = |folder: &str, entry: &git2::TreeEntry<'_>| {
            let path = format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes()));
            if entry.kind() == Some(git2::ObjectType::Blob) && !folder.contains("graphify-out/") {
                files.insert(path, (Algorithm::GitBlob, entry.id().to_string()));
            }
            git2::TreeWalkResult::Ok
        };
        tree.walk(git2::TreeWalkMode::PreOrder, visit).ok()?;
        for (path, entry) in index["git"]["indexedPaths"].as_object()? {
            match entry["hash"].as_str() {
                Some(hash) => files.insert(path.clone(), (Algorithm::Sha256, hash.into())),
                None => files.remove(path),
            };
        }
        let is_entered = |path: &str| {
            Path::new(path)
                .ancestors()
                .skip(1)
                .all(|folder| folder.as_os_str().is_empty() || scope.enters(folder))
        };
        files.retain(|path, _| {
            scope.includes(path) && is_entered(path) || scope.pinned().binary_search(path).is_ok()
        });
        Some(Self {
            files,
            parsed: BTreeMap::new(),
            unread: BTreeSet::new(),
            is_code_only: false,
            written: Status::of(&path).ok()?.last_change()?,
        })
    }

    pub fn has(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    /// Whether the recorded hash is that of `content`.
    pub fn matches(&self, backend: &GraphifyBackend, path: &str, content: &Content) -> bool {
        let root = &backend.workspace.location.root;
        let is = |algorithm, expected: &str| {
            backend
                .hashes
                .of(root, path, content, algorithm)
                .is_some_and(|hash| hash == expected)
        };
        let was_parsed_since = |(key, taken): &(String, SystemTime)| {
            !is_newer(&root.join(path), *taken) || is(Algorithm::SaltedSha256, key)
        };
        self.files
            .get(path)
            .is_some_and(|(algorithm, hash)| match (algorithm, content) {
                // Graphify hashes what a link leads to, and that file has an entry of its own.
                (Algorithm::Md5, Content::Link(_)) => !is_newer(&root.join(path), self.written),
                _ => {
                    is(*algorithm, hash)
                        || *algorithm == Algorithm::GitBlob && is(Algorithm::GitBlobWithLf, hash)
                }
            })
            && self.parsed.get(path).is_none_or(was_parsed_since)
    }

    pub fn changes_to(
        &self,
        backend: &GraphifyBackend,
        scope: &GraphifyScope,
        now: &Snapshot,
    ) -> Vec<Change> {
        let root = &backend.workspace.location.root;
        let change = |(path, content): (&str, &Content)| {
            let is_in_graph = scope
                .pinned()
                .binary_search_by(|pinned| pinned.as_str().cmp(path))
                .is_ok();
            let kind = match content {
                Content::Unreadable(cause) => ChangeKind::Unreadable(cause.clone()),
                _ if self.has(path) => {
                    (!self.matches(backend, path, content)).then_some(ChangeKind::Modified)?
                }
                _ if self.is_code_only && scope::is_document(path) && !is_in_graph => return None,
                Content::File(_) if scope::must_be_indexed(path) && !is_in_graph => {
                    ChangeKind::Added
                }
                // No record lists everything. What was there already when it was written is not new.
                _ => {
                    let mut moved_with = Path::new(path)
                        .ancestors()
                        .filter(|part| !part.as_os_str().is_empty());
                    let is_known_folder = |folder: &Path| {
                        self.files
                            .range(format!("{}/", folder.display())..)
                            .next()
                            .is_some_and(|(next, _)| Path::new(next).starts_with(folder))
                    };
                    moved_with
                        .any(|part| {
                            !is_known_folder(part) && is_newer(&root.join(part), self.written)
                        })
                        .then_some(ChangeKind::Added)?
                }
            };
            Some(Change {
                path: path.into(),
                kind,
            })
        };
        let present: Vec<_> = now.iter().collect();
        let mut changes: Vec<_> = present.into_par_iter().filter_map(change).collect();
        let is_gone =
            |path: &&String| now.get(path).is_none() && root.join(path).symlink_metadata().is_err();
        changes.extend(self.files.keys().filter(is_gone).map(|path| Change {
            path: path.clone(),
            kind: ChangeKind::Removed,
        }));
        changes
    }
}

pub fn is_newer(path: &Path, than: SystemTime) -> bool {
    Status::of_link(path)
        .ok()
        .and_then(|status| status.last_change())
        .is_none_or(|changed| changed > than)
}
