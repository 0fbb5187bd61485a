//! How the files of a work tree differ from a commit.
//!
//! Git is trusted only to say which paths *may* differ, and what the commit has there. The bytes are compared
//! here. So conflicts, attributes and what git takes for binary make no difference.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use git2::{DiffOptions, ErrorCode, ObjectType, Oid, Repository};

use super::checkout::Checkout;
use super::program::{self, either};
use crate::bounded;

const ATTEMPTS: usize = 5;

/// What is checked out.
pub struct Head {
    /// None before the first commit.
    pub commit: Option<String>,
    /// None if the head is detached.
    pub branch: Option<String>,
}

/// A file as a commit has it and as it is. A side is `None` if it has no such file, and empty if that is too large.
pub struct Difference {
    pub old: Option<Vec<u8>>,
    pub new: Option<Vec<u8>>,
}

/// What a commit has at a path.
enum Committed {
    Nothing,
    File(Vec<u8>),
    /// A submodule at this commit.
    Submodule(String),
}

impl Checkout {
    fn repository(&self) -> Result<Repository, git2::Error> {
        Repository::open(&self.work_tree)
    }

    pub fn head(&self) -> io::Result<Head> {
        let by_library = || {
            let repository = self.repository()?;
            let head = match repository.head() {
                Err(error) if error.code() == ErrorCode::UnbornBranch => None,
                head => Some(head?),
            };
            let branch = head.as_ref().filter(|head| head.is_branch());
            Ok(Head {
                branch: branch.map(|head| String::from_utf8_lossy(head.shorthand_bytes()).into()),
                commit: head
                    .and_then(|head| head.target())
                    .map(|commit| commit.to_string()),
            })
        };
        let by_program = || {
            Ok(Head {
                commit: program::line(&self.work_tree, &["rev-parse", "-q", "--verify", "HEAD"])?,
                branch: program::line(&self.work_tree, &["symbolic-ref", "-q", "--short", "HEAD"])?,
            })
        };
        either(by_library, by_program)
    }

    /// The commit at which the history of `head` left `base`, or `base` itself if they share none.
    pub fn fork_point(&self, base: &str, head: Option<&str>) -> io::Result<String> {
        let by_library = || {
            let repository = self.repository()?;
            let base = repository.revparse_single(base)?.peel_to_commit()?.id();
            let Some(head) = head else {
                return Ok(base.to_string());
            };
            match repository.merge_base(base, Oid::from_str(head)?) {
                Err(error) if error.code() == ErrorCode::NotFound => Ok(base.to_string()),
                shared => Ok(shared?.to_string()),
            }
        };
        let by_program = || {
            let commit = format!("{base}^{{commit}}");
            let arguments = ["rev-parse", "-q", "--verify", "--end-of-options", &commit];
            let base = program::line(&self.work_tree, &arguments)?;
            let base = base.ok_or_else(|| io::Error::other("there is no such commit"))?;
            let shared = program::line(
                &self.work_tree,
                &["merge-base", &base, head.unwrap_or(&base)],
            )?;
            Ok(shared.unwrap_or(base))
        };
        either(by_library, by_program)
    }

    /// The files below `prefix` that differ from `commit`, by their paths from there, those of submodules included.
    ///
    /// No more than `limit` bytes of a file are read.
    pub fn differences(
        &self,
        commit: Option<&str>,
        prefix: &str,
        limit: u64,
    ) -> io::Result<BTreeMap<String, Difference>> {
        let mut paths = self.suspects(commit, prefix)?;
        for tracked in self.tracked()? {
            let is_unwatched = tracked.is_submodule || tracked.is_skipped || tracked.is_assumed;
            if !is_unwatched {
                continue;
            }
            if tracked.is_skipped
                && self
                    .work_tree
                    .join(&tracked.path)
                    .symlink_metadata()
                    .is_err()
            {
                // A sparse checkout leaves it out, which is no removal.
                paths.remove(&tracked.path);
            } else {
                paths.insert(tracked.path);
            }
        }
        let paths: Vec<_> = paths
            .iter()
            .filter(|path| path.starts_with(prefix))
            .collect();
        let committed = match commit {
            Some(commit) => either(
                || self.committed_by_library(commit, &paths, limit),
                || self.committed_by_program(commit, &paths, limit),
            )?,
            None => paths.iter().map(|_| Committed::Nothing).collect(),
        };
        let mut differences = BTreeMap::new();
        for (path, committed) in paths.into_iter().zip(committed) {
            let place = self.work_tree.join(path);
            let path = &path[prefix.len()..];
            if !place.is_symlink()
                && let Some(inner) = Self::at(&place)
            {
                // A worktree of this repository is not indexed, and another repository has its own history.
                let commit = match committed {
                    _ if inner.common_dir == self.common_dir => continue,
                    Committed::Submodule(commit) => Some(commit),
                    _ => inner.head()?.commit,
                };
                for (inside, difference) in inner.differences(commit.as_deref(), "", limit)? {
                    differences.insert(format!("{path}/{inside}"), difference);
                }
                continue;
            }
            let old = match committed {
                Committed::File(bytes) => Some(bytes),
                _ => None,
            };
            let new = read(&place, limit)?;
            let is_too_large = place
                .metadata()
                .is_ok_and(|file| file.is_file() && file.len() > limit);
            if old != new || is_too_large {
                differences.insert(path.into(), Difference { old, new });
            }
        }
        Ok(differences)
    }

    /// The paths that git thinks may differ from `commit`, untracked ones included.
    fn suspects(&self, commit: Option<&str>, prefix: &str) -> io::Result<BTreeSet<String>> {
        let by_library = || {
            let repository = self.repository()?;
            let tree = commit.map(|commit| repository.find_commit(Oid::from_str(commit)?)?.tree());
            let mut options = DiffOptions::new();
            options
                .include_untracked(true)
                .recurse_untracked_dirs(true)
                .skip_binary_check(true)
                .ignore_submodules(true);
            if !prefix.is_empty() {
                options.disable_pathspec_match(true).pathspec(prefix)?;
            }
            let diff = repository
                .diff_tree_to_workdir_with_index(tree.transpose()?.as_ref(), Some(&mut options))?;
            let paths = diff
                .deltas()
                .filter_map(|delta| delta.new_file().path_bytes());
            Ok(paths
                .map(|path| String::from_utf8_lossy(path).into())
                .collect())
        };
        let by_program = || {
            let place = if prefix.is_empty() { "." } else { prefix };
            let others = [
                "ls-files",
                "-z",
                "--others",
                "--exclude-standard",
                "--",
                place,
            ];
            let mut paths = program::records(&self.work_tree, &others)?;
            let tracked = match commit {
                Some(commit) => vec![
                    "diff-index",
                    "-z",
                    "--name-only",
                    "--ignore-submodules",
                    commit,
                    "--",
                    place,
                ],
                None => vec!["ls-files", "-z", "--", place],
            };
            paths.extend(program::records(&self.work_tree, &tracked)?);
            Ok(paths)
        };
        // libgit2 gives up if a file is saved between its listing and its reading it.
        let with_retries =
            || (1..ATTEMPTS).fold(by_library(), |last, _| last.or_else(|_| by_library()));
        // A repository inside this one is listed as a folder.
        let paths = either(with_retries, by_program)?.into_iter();
        Ok(paths
            .map(|path: String| path.trim_end_matches('/').into())
            .collect())
    }

    fn committed_by_library(
        &self,
        commit: &str,
        paths: &[&String],
        limit: u64,
    ) -> Result<Vec<Committed>, git2::Error> {
        let repository = self.repository()?;
        let tree = repository.find_commit(Oid::from_str(commit)?)?.tree()?;
        let objects = repository.odb()?;
        let committed = |path: &&String| {
            let entry = match tree.get_path(Path::new(path)) {
                Err(error)
                    if error.code() == ErrorCode::NotFound
                        && error.class() == git2::ErrorClass::Tree =>
                {
                    return Ok(Committed::Nothing);
                }
                entry => entry?,
            };
            Ok(match entry.kind() {
                Some(ObjectType::Commit) => Committed::Submodule(entry.id().to_string()),
                Some(ObjectType::Blob) if objects.read_header(entry.id())?.0 as u64 > limit => {
                    Committed::File(Vec::new())
                }
                Some(ObjectType::Blob) => {
                    Committed::File(repository.find_blob(entry.id())?.content().into())
                }
                _ => Committed::Nothing,
            })
        };
        paths.iter().map(committed).collect()
    }

    fn committed_by_program(
        &self,
        commit: &str,
        paths: &[&String],
        limit: u64,
    ) -> io::Result<Vec<Committed>> {
        // A record is a mode, a type, an object and, after a tab, the path.
        let listing = program::records(&self.work_tree, &["ls-tree", "-z", "-r", commit])?;
        let entries: BTreeMap<_, _> = listing
            .iter()
            .filter_map(|record| {
                let (fields, path) = record.split_once('\t')?;
                Some((path, fields.split_once(' ')?.1.split_once(' ')?))
            })
            .collect();
        let entries: Vec<_> = paths
            .iter()
            .map(|path| entries.get(path.as_str()))
            .collect();
        let blobs = entries.iter().flatten().filter(|(kind, _)| *kind == "blob");
        let request: String = blobs.flat_map(|&&(_, object)| [object, "\n"]).collect();
        let arguments = ["cat-file", "--batch=%(objectsize)"];
        let output =
            program::ask(&self.work_tree, &arguments, request.as_bytes())?.unwrap_or_default();
        let mut rest = &output[..];
        let committed = |(entry, path): (Option<&(&str, &str)>, &&String)| match entry {
            Some(("commit", object)) => Ok(Committed::Submodule((*object).into())),
            Some(("blob", _)) => match take_blob(&mut rest) {
                Some(bytes) if bytes.len() as u64 > limit => Ok(Committed::File(Vec::new())),
                Some(bytes) => Ok(Committed::File(bytes.into())),
                None => Err(io::Error::other(format!(
                    "the clone lacks the old version of {path}"
                ))),
            },
            _ => Ok(Committed::Nothing),
        };
        entries.into_iter().zip(paths).map(committed).collect()
    }
}

/// The next blob that `cat-file` printed: a line with its size, its bytes and a line end.
fn take_blob<'a>(output: &mut &'a [u8]) -> Option<&'a [u8]> {
    let header = output.split_off(..=memchr::memchr(b'\n', output)?)?;
    let size: usize = str::from_utf8(header).ok()?.trim().parse().ok()?;
    Some(&output.split_off(..=size)?[..size])
}

/// A file's bytes as git would store them, or `None` if no file is there. One that cannot be read is empty.
fn read(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    Ok(match path.symlink_metadata() {
        Ok(metadata) if metadata.is_symlink() => {
            Some(path.read_link()?.into_os_string().into_encoded_bytes())
        }
        Ok(metadata) if metadata.is_file() => Some(bounded::read(path, limit).unwrap_or_default()),
        _ => None,
    })
}
