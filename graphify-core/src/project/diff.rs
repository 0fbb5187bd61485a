//! From what has changed since a commit to the definitions that it touches, and to what used those that are gone.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::Project;
use super::hunks::{self, Side, WHOLE_FILE};
use super::location::OUTPUT_FOLDER;
use super::options::Current;
use crate::git::{Checkout, Difference, Head};
use crate::graph::{Engine, Graph, NodeId};
use crate::index::{self, Imports, MAX_SOURCE_BYTES, SourceOptions};
use crate::query::{ChangeSet, ChangedLines};
use crate::{Control, Error};

/// The state of the repository around a project.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct GitState {
    /// The commit that is checked out; none before the first.
    pub commit: Option<String>,
    /// The branch; none if the head is detached.
    pub branch: Option<String>,
    /// Whether the project's files are as they are committed.
    pub is_clean: bool,
}

type Differences = BTreeMap<String, Difference>;

impl Project {
    /// The work tree around the project, and the project's path in it.
    pub(super) fn checkout(&self) -> Result<(Checkout, String), Error> {
        let root = &self.location().root;
        if let Some(checkout) = Checkout::around(root)
            && let Some(prefix) = checkout.prefix(root)
        {
            return Ok((checkout, prefix));
        }
        Err(Error::git(format!(
            "{} is not in a git work tree",
            root.display()
        )))
    }

    /// What is checked out, and the files that differ from it or from where its history left `base`.
    fn differences(&self, base: Option<&str>) -> Result<(Head, Differences), Error> {
        let (checkout, prefix) = self.checkout()?;
        let head = checkout.head().map_err(Error::git)?;
        let commit = match base {
            Some(base) => Some(
                checkout
                    .fork_point(base, head.commit.as_deref())
                    .map_err(Error::git)?,
            ),
            None => head.commit.clone(),
        };
        let differences = checkout.differences(commit.as_deref(), &prefix, MAX_SOURCE_BYTES);
        let mut differences = differences.map_err(Error::git)?;
        differences.retain(|path, _| !path.split('/').any(|folder| folder == OUTPUT_FOLDER));
        Ok((head, differences))
    }

    /// The commit and branch, if the project is in a git work tree that can be read.
    pub fn git_state(&self) -> Option<GitState> {
        let (head, differences) = self.differences(None).ok()?;
        Some(GitState {
            commit: head.commit,
            branch: head.branch,
            is_clean: differences.is_empty(),
        })
    }

    /// The change that is not committed yet, or all since the working tree's history left `base`.
    ///
    /// A file that the graph is behind on counts as changed in whole.
    pub fn change_since(
        &self,
        current: &Current,
        base: Option<&str>,
        control: &Control<'_>,
    ) -> Result<ChangeSet, Error> {
        let graph = &*current.graph;
        let is_embedded = graph.engine() == Engine::Embedded;
        let (_, differences) = self.differences(base)?;
        let mut old_lines = ChangedLines::new();
        let mut new_lines = ChangedLines::new();
        for (path, difference) in &differences {
            let old = hunks::normalized(difference.old.as_deref().unwrap_or_default());
            let new = hunks::normalized(difference.new.as_deref().unwrap_or_default());
            if old == new && !old.is_empty() {
                continue;
            }
            let patch = hunks::between(&old, &new).map_err(Error::git)?;
            let lines =
                |side, has_both| hunks::changed_lines(&patch, side, has_both).map_err(Error::git);
            old_lines.insert(path.clone(), lines(Side::Old, true)?);
            new_lines.insert(path.clone(), lines(Side::New, is_embedded)?);
        }
        for behind in current
            .freshness
            .iter()
            .flat_map(|freshness| &freshness.changes)
        {
            if let Some(lines) = new_lines.get_mut(&behind.path) {
                *lines = vec![WHOLE_FILE];
            }
        }
        let mut impact = graph.change_at(&new_lines);
        if !is_embedded {
            return Ok(impact);
        }

        // A deleted line belongs to whatever held it in the old version.
        let scope = self.workspace.scope(graph.attributes.is_code_only);
        let mut old_versions = Vec::new();
        for path in old_lines.keys() {
            if let Some(bytes) = &differences[path].old
                && scope.includes_version(path, bytes)
            {
                old_versions.push((path.clone(), bytes.clone()));
            }
        }
        let old_files = index::parse_files(&old_versions, &self.workspace.sources)?;
        let mut imports: Vec<_> = old_files
            .iter()
            .map(|old| (old.path.clone(), Imports::of(old)))
            .collect();
        control.check()?;
        let old = index::link_files(old_files)?;
        let held = old.change_at(&old_lines).changed;
        impact
            .changed
            .extend(held.iter().filter_map(|&node| successor(&old, node, graph)));

        // An import inside a function counts only there, so most changed files need not be parsed again.
        let changed = impact.changed.iter().map(|&node| &graph[node]);
        let outside_functions = changed.filter(|node| !node.kind.is_callable());
        let suspects: FxHashSet<_> = outside_functions
            .map(|node| graph.path(node.file))
            .collect();
        imports.retain(|(path, _)| suspects.contains(&**path));
        let users = users_of_changed_imports(imports, &differences, &self.workspace.sources)?;
        impact.changed.extend(graph.change_at(&users).changed);
        impact.changed.sort_unstable();
        impact.changed.dedup();

        impact.removed = graph.missing_names(&old);
        let is_gone =
            |&node: &NodeId| old[node].kind.is_code() && successor(&old, node, graph).is_none();
        let gone: Vec<_> = old.node_ids().filter(is_gone).collect();
        let shrunk: FxHashSet<_> = gone.iter().map(|&node| old.path(old[node].file)).collect();
        if !shrunk.is_empty() {
            // A deleted file may have defined nothing itself, and passed on the names of another.
            old_versions
                .retain(|(path, _)| shrunk.contains(&**path) || differences[path].new.is_none());
            impact.orphaned = self.orphans(graph, &old_versions, control)?;
        }
        Ok(impact)
    }

    /// The users of what the old versions of some files defined and the new ones do not.
    ///
    /// Their edges went with the definitions, so the graph is updated in memory with those put back.
    fn orphans(
        &self,
        graph: &Graph,
        old_versions: &[(String, Vec<u8>)],
        control: &Control<'_>,
    ) -> Result<Vec<(NodeId, String)>, Error> {
        let is_code_only = graph.attributes.is_code_only;
        let old_files = index::parse_files(old_versions, &self.workspace.sources)?;
        let restored = self.embedded.restored(old_files, is_code_only, control)?;
        let files = old_versions
            .iter()
            .filter_map(|(path, _)| restored.file_id(path));
        let mut orphans = Vec::new();
        for gone in files.flat_map(|file| restored.nodes_in(file)) {
            if successor(&restored, gone, graph).is_some() {
                continue;
            }
            for (user, edge) in restored.incoming(gone) {
                if edge.is_use()
                    && let Some(user) = successor(&restored, user, graph)
                {
                    orphans.push((user, restored[gone].qualified_name.to_string()));
                }
            }
        }
        orphans.sort_unstable();
        orphans.dedup();
        Ok(orphans)
    }
}

/// The node of `new` that a node of `old` has become. An overload's id changes with its signature.
fn successor(old: &Graph, node: NodeId, new: &Graph) -> Option<NodeId> {
    let node = &old[node];
    new.node_with_id(&node.id).or_else(|| {
        let mut in_file = new.nodes_in(new.file_id(old.path(node.file))?);
        in_file.find(|&other| {
            new[other].qualified_name == node.qualified_name
                && old.node_with_id(&new[other].id).is_none()
        })
    })
}

/// The lines of these files that use a name which their old versions imported otherwise.
fn users_of_changed_imports(
    before: Vec<(Box<str>, Imports)>,
    differences: &Differences,
    options: &SourceOptions,
) -> Result<ChangedLines, Error> {
    let mut versions = Vec::new();
    let mut imports = Vec::new();
    for (path, old) in before {
        if let Some(bytes) = &differences[&*path].new {
            versions.push((path.into(), bytes.clone()));
            imports.push(old);
        }
    }
    let mut users = ChangedLines::new();
    for (now, before) in index::parse_files(&versions, options)?
        .into_iter()
        .zip(imports)
    {
        let lines = before.users_of_changes(&now).map(|line| line..=line);
        users.insert(now.path.to_string(), lines.collect());
    }
    Ok(users)
}
