//! What git knows: the commit, the branch, and which symbols a diff touches. No git process is started.

use std::ops::RangeInclusive;
use std::path::Path;

use git2::{Delta, Diff, DiffOptions, Repository};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::location::OUTPUT_FOLDER;
use super::{Current, Project};
use crate::graph::{Communities, Engine, Graph, NodeId};
use crate::index::{self, Imports, SourceFile};
use crate::query::{ChangedLines, Impact};
use crate::{Control, Error, MAX_SOURCE_BYTES, bounded};

const ATTEMPTS: usize = 5;
const WHOLE_FILE: RangeInclusive<u32> = 1..=u32::MAX;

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

/// Which version of the files a graph describes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Old,
    New,
}

/// The project's path in its repository, with a closing slash unless it is empty.
pub(super) fn prefix(repository: &Repository, root: &Path) -> Option<String> {
    let inside = root
        .strip_prefix(dunce::canonicalize(repository.workdir()?).ok()?)
        .ok()?;
    inside
        .iter()
        .map(|name| Some(format!("{}/", name.to_str()?)))
        .collect()
}

/// The lines that a diff changes, on one of its sides, in the files below `prefix`.
///
/// With `has_both`, the other side is read too, so lines that only it has are left out.
pub(super) fn changed_lines(
    diff: &Diff<'_>,
    prefix: &str,
    side: Side,
    has_both: bool,
) -> Result<ChangedLines, Error> {
    let path_of = |delta: &git2::DiffDelta<'_>| {
        let file = if side == Side::Old {
            delta.old_file()
        } else {
            delta.new_file()
        };
        let path = String::from_utf8_lossy(file.path_bytes()?)
            .strip_prefix(prefix)?
            .to_owned();
        (!path.split('/').any(|folder| folder == OUTPUT_FOLDER)).then_some(path)
    };
    // All of a file that is renamed has a new address, though no line of it may differ.
    let at_first = |delta: &git2::DiffDelta<'_>| {
        Vec::from_iter((delta.status() == Delta::Renamed).then_some(WHOLE_FILE))
    };
    let mut changed: ChangedLines = diff
        .deltas()
        .filter_map(|delta| Some((path_of(&delta)?, at_first(&delta))))
        .collect();
    let (mut hunk_start, mut position) = (None, 0);
    let mut note =
        |delta: git2::DiffDelta<'_>, hunk: Option<git2::DiffHunk<'_>>, line: git2::DiffLine<'_>| {
            let (Some(path), Some(hunk)) = (path_of(&delta), hunk) else {
                return true;
            };
            let (start, own) = match side {
                Side::Old => (hunk.old_start(), line.old_lineno()),
                Side::New => (hunk.new_start(), line.new_lineno()),
            };
            if hunk_start.replace((path.clone(), start)) != Some((path.clone(), start)) {
                position = start;
            }
            // A line that only the other side has counts as a change of the one before it.
            position = own.unwrap_or(position);
            if matches!(line.origin(), '+' | '-')
                && (own.is_some() || !has_both)
                && !line.content().trim_ascii().is_empty()
            {
                let lines = changed.entry(path).or_default();
                match lines.last_mut() {
                    Some(last) if last.end().saturating_add(1) >= position => {
                        *last = *last.start()..=position.max(*last.end())
                    }
                    _ => lines.push(position.max(1)..=position.max(1)),
                }
            }
            true
        };
    diff.foreach(&mut |_, _| true, None, None, Some(&mut note))
        .map_err(Error::git)?;
    Ok(changed)
}

impl Project {
    pub(super) fn repository(&self) -> Result<(Repository, String), Error> {
        let root = &self.location().root;
        let repository = Repository::discover(root).ok();
        let found = repository
            .and_then(|repository| prefix(&repository, root).map(|prefix| (repository, prefix)));
        found.ok_or_else(|| Error::git(format!("{} is not in a git work tree", root.display())))
    }

    /// The commit and branch, if the project is in a git work tree.
    pub fn git_state(&self) -> Option<GitState> {
        let (repository, prefix) = self.repository().ok()?;
        let head = repository.head().ok();
        let tree = head.as_ref().and_then(|head| head.peel_to_tree().ok());
        let diff = repository
            .diff_tree_to_workdir_with_index(tree.as_ref(), Some(&mut options(&prefix).ok()?))
            .ok()?;
        Some(GitState {
            commit: head
                .as_ref()
                .and_then(git2::Reference::target)
                .map(|commit| commit.to_string()),
            branch: head
                .filter(git2::Reference::is_branch)
                .map(|head| String::from_utf8_lossy(head.shorthand_bytes()).into()),
            is_clean: diff.deltas().len() == 0,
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
    ) -> Result<Impact, Error> {
        let mut attempts = 1..ATTEMPTS;
        loop {
            match self.diff_once(current, base, control) {
                // libgit2 gives up if a file is saved between its listing and its reading it.
                Err(Error::Git(_)) if attempts.next().is_some() => {}
                result => return result,
            }
        }
    }

    fn diff_once(
        &self,
        Current { graph, freshness }: &Current,
        base: Option<&str>,
        control: &Control<'_>,
    ) -> Result<Impact, Error> {
        let (repository, prefix) = self.repository()?;
        let head = repository
            .head()
            .and_then(|head| head.peel_to_commit())
            .ok();
        let fork_point = |base| {
            let base = repository.revparse_single(base)?.peel_to_commit()?;
            let shared = head
                .as_ref()
                .and_then(|head| repository.merge_base(base.id(), head.id()).ok());
            repository.find_commit(shared.unwrap_or(base.id()))
        };
        let from = base
            .map(fork_point)
            .transpose()
            .map_err(Error::git)?
            .or(head);
        let tree = from
            .map(|commit| commit.tree())
            .transpose()
            .map_err(Error::git)?;
        let diff = repository
            .diff_tree_to_workdir_with_index(tree.as_ref(), Some(&mut options(&prefix)?))
            .map_err(Error::git)?;
        let is_embedded = graph.engine() == Engine::Embedded;
        let mut lines = changed_lines(&diff, &prefix, Side::New, is_embedded)?;
        for behind in freshness.iter().flat_map(|freshness| &freshness.changes) {
            lines
                .entry(behind.path.clone())
                .and_modify(|lines| *lines = vec![WHOLE_FILE]);
        }

        let scope = self.workspace.scope(graph.attributes.is_code_only);
        let old_version = |delta: git2::DiffDelta<'_>| {
            let path = std::str::from_utf8(delta.old_file().path_bytes()?)
                .ok()?
                .strip_prefix(&prefix)?;
            let blob = matches!(delta.status(), Delta::Modified | Delta::Deleted)
                .then(|| repository.find_blob(delta.old_file().id()))?;
            blob.ok()
                .filter(|blob| {
                    blob.size() as u64 <= MAX_SOURCE_BYTES
                        && scope.includes_version(path, blob.content())
                })
                .map(|blob| (path.to_owned(), blob.content().to_vec()))
        };
        if !is_embedded {
            return Ok(graph.change_at(&lines));
        }
        // A deleted line belongs to whatever held it in the old version.
        let mut old_versions: Vec<_> = diff.deltas().filter_map(old_version).collect();
        let old_files = index::parse_files(&old_versions, &self.workspace.sources)?;
        let imports: Vec<_> = old_files
            .iter()
            .map(|old| (old.path.clone(), Imports::of(old)))
            .collect();
        control.check()?;
        let old = index::link_files(old_files, false, Communities::None)?;
        let now: FxHashMap<&str, NodeId> =
            graph.nodes().map(|(id, node)| (&*node.id, id)).collect();
        let held = old
            .change_at(&changed_lines(&diff, &prefix, Side::Old, true)?)
            .changed;
        let mut impact = graph.change_at(&lines);
        impact
            .changed
            .extend(held.iter().filter_map(|&node| now.get(&*old[node].id)));

        // An import inside a function counts only there, so most changed files need not be parsed again.
        let outside_functions = impact
            .changed
            .iter()
            .map(|&node| &graph[node])
            .filter(|node| !node.kind.is_callable());
        let suspects: FxHashSet<_> = outside_functions
            .map(|node| graph.path(node.file))
            .collect();
        let users = self.users_of_changed_imports(
            imports
                .into_iter()
                .filter(|(path, _)| suspects.contains(&**path)),
        )?;
        impact.changed.extend(graph.change_at(&users).changed);
        impact.changed.sort_unstable();
        impact.changed.dedup();
        let gone = old
            .nodes()
            .filter(|(_, node)| node.kind.is_code() && !now.contains_key(&*node.id));
        let shrunk: FxHashSet<_> = gone.map(|(_, node)| old.path(node.file)).collect();
        if !shrunk.is_empty() {
            // A deleted file may have defined nothing itself, and passed on the names of another.
            old_versions.retain(|(path, _)| {
                shrunk.contains(&**path) || !self.location().root.join(path).exists()
            });
            impact.orphaned = self.orphans(graph, &now, &old_versions, control)?;
        }
        Ok(impact)
    }

    /// The lines of these files that use a name which their old versions imported otherwise.
    fn users_of_changed_imports(
        &self,
        before: impl Iterator<Item = (Box<str>, Imports)>,
    ) -> Result<ChangedLines, Error> {
        let read = |(path, imports): (Box<str>, _)| {
            let file = Some(self.location().root.join(&*path)).filter(|file| !file.is_symlink())?;
            Some((
                (path.into(), bounded::read(&file, MAX_SOURCE_BYTES).ok()?),
                imports,
            ))
        };
        let (versions, before): (Vec<_>, Vec<Imports>) = before.filter_map(read).unzip();
        let users = |(now, before): (SourceFile, Imports)| {
            (
                now.path.to_string(),
                before
                    .users_of_changes(&now)
                    .map(|line| line..=line)
                    .collect(),
            )
        };
        Ok(index::parse_files(&versions, &self.workspace.sources)?
            .into_iter()
            .zip(before)
            .map(users)
            .collect())
    }

    /// The users of what the old versions of some files defined and the new ones do not.
    ///
    /// Their edges went with the definitions, so the graph is linked once more with those put back.
    fn orphans(
        &self,
        graph: &Graph,
        now: &FxHashMap<&str, NodeId>,
        old_versions: &[(String, Vec<u8>)],
        control: &Control<'_>,
    ) -> Result<Vec<(NodeId, String)>, Error> {
        let mut files = self
            .embedded
            .facts(graph.attributes.is_code_only, control)?;
        for old in index::parse_files(old_versions, &self.workspace.sources)? {
            match files.binary_search_by(|file: &SourceFile| file.path.cmp(&old.path)) {
                Ok(position) => files[position].restore_removed(old),
                Err(position) => files.insert(position, old),
            }
        }
        let restored = index::link_files(files, graph.attributes.is_code_only, Communities::None)?;
        let mut seen = FxHashSet::default();
        let orphan = |(source, target, edge): (NodeId, NodeId, &crate::Edge)| {
            let gone = Some(&restored[target]).filter(|gone| {
                gone.file.is_some() && !now.contains_key(&*gone.id) && edge.is_use()
            })?;
            let user = *now.get(&*restored[source].id)?;
            seen.insert((user, target))
                .then(|| (user, gone.qualified_name.to_string()))
        };
        Ok(restored.edges().filter_map(orphan).collect())
    }
}

fn options(prefix: &str) -> Result<DiffOptions, Error> {
    let mut options = DiffOptions::new();
    options
        .context_lines(0)
        .include_untracked(true)
        .recurse_untracked_dirs(true)
        .show_untracked_content(true);
    options
        .max_size(MAX_SOURCE_BYTES as i64)
        .ignore_submodules(true);
    if !prefix.is_empty() {
        options
            .disable_pathspec_match(true)
            .pathspec(prefix)
            .map_err(Error::git)?;
    }
    Ok(options)
}
