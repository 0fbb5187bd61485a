//! Pull requests, through the `gh` program run in the project's folder.

use std::process::Command;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::hunks::{Side, WHOLE_FILE, changed_lines};
use super::location::OUTPUT_FOLDER;
use super::{Project, process};
use crate::{ChangeSet, Control, Error, Graph};

const TIMEOUT: Duration = Duration::from_secs(30);
const FIELDS: &str = "number,title,headRefName,headRefOid,baseRefName,author,isDraft,reviewDecision,statusCheckRollup,updatedAt";
const STALE_AFTER: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// A project's pull requests on GitHub.
pub struct GitHub<'a> {
    project: &'a Project,
    repository: Option<&'a str>,
    control: Control<'a>,
}

/// An open pull request.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are GitHub's")]
pub struct Pull {
    pub number: u64,
    pub title: String,
    pub author: String,
    pub head: String,
    pub base: String,
    pub checks: Checks,
    pub review: String,
    pub status: PullStatus,
    #[serde(skip)]
    head_commit: String,
}

/// What a pull request's checks come to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "UPPERCASE")]
#[expect(missing_docs, reason = "the worst of the checks, in this order")]
pub enum Checks {
    None,
    Success,
    Pending,
    Failure,
}

/// What a pull request needs next. Lists are in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "SCREAMING-KEBAB-CASE")]
#[expect(missing_docs, reason = "the names are Graphify's")]
pub enum PullStatus {
    WrongBase,
    CiFail,
    ChangesReq,
    Draft,
    /// Idle for two weeks.
    Stale,
    Pending,
    Approved,
    Ready,
}

impl std::fmt::Display for Pull {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "#{} [", self.number)?;
        self.status.serialize(&mut *f)?;
        write!(
            f,
            "] {} (by {}, {} into {}, CI ",
            self.title, self.author, self.head, self.base
        )?;
        self.checks.serialize(&mut *f)?;
        if self.review.is_empty() {
            write!(f, ")")
        } else {
            write!(f, ", {})", self.review)
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Listed {
    number: u64,
    title: String,
    head_ref_name: String,
    head_ref_oid: String,
    base_ref_name: String,
    author: Value,
    is_draft: bool,
    review_decision: Option<String>,
    status_check_rollup: Option<Vec<Value>>,
    updated_at: Option<jiff::Timestamp>,
}

impl Listed {
    fn judge(self, base: &str) -> Pull {
        // A check run has a status and a conclusion, and a commit status has a state.
        let outcome = |word: &Value| match word.as_str().unwrap_or_default() {
            "FAILURE" | "ERROR" | "CANCELLED" | "TIMED_OUT" | "ACTION_REQUIRED"
            | "STARTUP_FAILURE" => Checks::Failure,
            "QUEUED" | "IN_PROGRESS" | "PENDING" | "EXPECTED" | "WAITING" | "REQUESTED" => {
                Checks::Pending
            }
            "SUCCESS" => Checks::Success,
            _ => Checks::None,
        };
        let words = self
            .status_check_rollup
            .iter()
            .flatten()
            .flat_map(|check| ["status", "conclusion", "state"].map(|key| &check[key]));
        let checks = words.map(outcome).max().unwrap_or(Checks::None);
        let review = self.review_decision.unwrap_or_default();
        let status = match (checks, &*review) {
            _ if self.base_ref_name != base => PullStatus::WrongBase,
            (Checks::Failure, _) => PullStatus::CiFail,
            (_, "CHANGES_REQUESTED") => PullStatus::ChangesReq,
            _ if self.is_draft => PullStatus::Draft,
            _ if self
                .updated_at
                .is_some_and(|updated| updated < jiff::Timestamp::now() - STALE_AFTER) =>
            {
                PullStatus::Stale
            }
            (_, "APPROVED") => PullStatus::Approved,
            (Checks::Pending, _) => PullStatus::Pending,
            _ => PullStatus::Ready,
        };
        let title = self.title.replace(char::is_control, " ");
        let author = self.author["login"].as_str().unwrap_or("unknown").into();
        Pull {
            number: self.number,
            title,
            author,
            head: self.head_ref_name,
            base: self.base_ref_name,
            checks,
            review,
            status,
            head_commit: self.head_ref_oid,
        }
    }
}

impl Project {
    /// The pull requests of `repository`, given as `owner/name`, or else of the project's own remote.
    pub fn github<'a>(
        &'a self,
        repository: Option<&'a str>,
        control: &Control<'a>,
    ) -> Result<GitHub<'a>, Error> {
        // With a host in front, gh would send the user's token there.
        let is_name = |name: &str| {
            name.starts_with(|first| first != '-')
                && name
                    .chars()
                    .all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
        };
        match repository {
            Some(given)
                if !given
                    .split_once('/')
                    .is_some_and(|(owner, name)| is_name(owner) && is_name(name)) =>
            {
                Err(failed(format!("{given:?} is not of the form owner/name")))
            }
            _ => Ok(GitHub {
                project: self,
                repository,
                control: *control,
            }),
        }
    }
}

fn failed(cause: String) -> Error {
    Error::Command {
        command: "gh".into(),
        source: cause.into(),
    }
}

impl GitHub<'_> {
    /// How many pull requests [`Self::list`] gives at most.
    pub const MAX_LISTED: usize = 50;

    fn run(&self, arguments: &[&str]) -> Result<Vec<u8>, Error> {
        let missing = || failed("it is not installed; see https://cli.github.com".into());
        let mut command = Command::new(process::find("gh").ok_or_else(missing)?);
        command
            .args(arguments)
            .current_dir(&self.project.location().root)
            .env("GH_PROMPT_DISABLED", "1")
            .env("NO_COLOR", "1");
        if let Some(repository) = self.repository {
            command
                .args((arguments[0] == "pr").then_some("--repo"))
                .arg(repository);
        }
        // Either would have it colour its output and page it.
        command
            .env_remove("GH_FORCE_TTY")
            .env_remove("CLICOLOR_FORCE");
        match process::run(
            command,
            None,
            &Control {
                deadline: Some(Instant::now() + TIMEOUT),
                ..self.control
            },
        ) {
            Ok(output) if output.is_cut => Err(failed(format!(
                "it printed over {} MiB",
                process::MAX_OUTPUT >> 20
            ))),
            Ok(output) => Ok(output.stdout),
            Err(Error::TimedOut) => Err(failed(format!(
                "it gave no answer in {} s",
                TIMEOUT.as_secs()
            ))),
            Err(error) => Err(error),
        }
    }

    fn json<T: DeserializeOwned>(&self, arguments: &[&str]) -> Result<T, Error> {
        let unexpected = |error| Error::Command {
            command: format!("gh {}", arguments[..2].join(" ")),
            source: format!("unexpected output: {error}").into(),
        };
        serde_json::from_slice(&self.run(arguments)?).map_err(unexpected)
    }

    /// The branch that pull requests are meant for: GitHub's default, or the remote's head, or `main`.
    pub fn default_base(&self) -> String {
        let on_github = self
            .json::<Value>(&["repo", "view", "--json", "defaultBranchRef"])
            .ok();
        let on_github =
            on_github.and_then(|view| view["defaultBranchRef"]["name"].as_str().map(String::from));
        let remote_head = || {
            let (checkout, _) = self.project.checkout().ok()?;
            let repository = git2::Repository::open(checkout.work_tree).ok()?;
            let head = repository.find_reference("refs/remotes/origin/HEAD").ok()?;
            String::from_utf8_lossy(head.symbolic_target_bytes()?)
                .strip_prefix("refs/remotes/origin/")
                .map(String::from)
        };
        on_github
            .or_else(remote_head)
            .unwrap_or_else(|| "main".into())
    }

    /// The newest open pull requests, by status.
    pub fn list(&self, base: &str) -> Result<Vec<Pull>, Error> {
        let listed: Vec<Listed> = self.json(&[
            "pr",
            "list",
            "--state",
            "open",
            "--limit",
            &Self::MAX_LISTED.to_string(),
            "--json",
            FIELDS,
        ])?;
        let mut pulls: Vec<_> = listed
            .into_iter()
            .map(|listed| listed.judge(base))
            .collect();
        pulls.sort_by_key(|pull| pull.status);
        Ok(pulls)
    }

    /// One pull request.
    pub fn pull(&self, number: u64, base: &str) -> Result<Pull, Error> {
        Ok(Listed {
            number,
            ..self.json(&["pr", "view", &number.to_string(), "--json", FIELDS])?
        }
        .judge(base))
    }

    /// What a pull request changes in `graph`, which describes its head if that is checked out and else its base.
    pub fn change(&self, pull: &Pull, graph: &Graph) -> Result<ChangeSet, Error> {
        let patch = self.run(&["pr", "diff", &pull.number.to_string()])?;
        let repository = self.project.checkout().ok();
        let head = repository
            .as_ref()
            .and_then(|(checkout, _)| checkout.head().ok()?.commit);
        let side = if head.is_some_and(|head| head == pull.head_commit) {
            Side::New
        } else {
            Side::Old
        };
        let prefix = repository.map(|(_, prefix)| prefix).unwrap_or_default();
        if patch.trim_ascii().is_empty() {
            return Ok(ChangeSet::default());
        }
        let patch: String = String::from_utf8_lossy(&patch)
            .split_terminator('\n')
            .map(for_libgit2)
            .collect();
        let diff = git2::Diff::from_buffer(patch.as_bytes()).map_err(Error::git)?;
        Ok(graph.change_at(&lines_of(&diff, &prefix, side).map_err(Error::git)?))
    }
}

/// The lines that a diff changes, on one of its sides, in the files below `prefix`.
fn lines_of(
    diff: &git2::Diff<'_>,
    prefix: &str,
    side: Side,
) -> Result<crate::ChangedLines, git2::Error> {
    let mut changed = crate::ChangedLines::new();
    for (number, delta) in diff.deltas().enumerate() {
        let file = match side {
            Side::Old => delta.old_file(),
            Side::New => delta.new_file(),
        };
        let path = String::from_utf8_lossy(file.path_bytes().unwrap_or_default());
        let Some(path) = path.strip_prefix(prefix) else {
            continue;
        };
        if path.split('/').any(|folder| folder == OUTPUT_FOLDER) {
            continue;
        }
        let lines = match git2::Patch::from_diff(diff, number)? {
            // All of a file that is renamed has a new address, though no line of it may differ.
            _ if delta.status() == git2::Delta::Renamed => vec![WHOLE_FILE],
            Some(patch) => changed_lines(&patch, side, false)?,
            None => Vec::new(),
        };
        changed.insert(path.into(), lines);
    }
    Ok(changed)
}

/// A line of a diff, with its line end. Git leaves a name with a space unquoted, and libgit2 then refuses it.
fn for_libgit2(line: &str) -> String {
    let quoted = |name: &str| {
        if name.starts_with('"') {
            name.into()
        } else {
            format!("\"{name}\"")
        }
    };
    let moved = ["rename from ", "rename to ", "copy from ", "copy to "];
    if let Some((key, name)) = moved
        .iter()
        .find_map(|key| Some((key, line.strip_prefix(key)?)))
    {
        return format!("{key}{}\n", quoted(name));
    }
    if let Some(names) = line.strip_prefix("diff --git ") {
        // Both names may hold what stands between them.
        let gaps: Vec<_> = names
            .match_indices(" b/")
            .chain(names.match_indices(" \"b/"))
            .collect();
        if let Some(&(gap, _)) = gaps.get(gaps.len() / 2) {
            return format!(
                "diff --git {} {}\n",
                quoted(&names[..gap]),
                quoted(&names[gap + 1..])
            );
        }
    }
    // This repeats the names, and says no more than that there are no hunks.
    if line.starts_with("Binary files ") {
        String::new()
    } else {
        format!("{line}\n")
    }
}
