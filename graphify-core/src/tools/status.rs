//! The doctor: what state a project is in, and a remedy for each problem. It builds and updates no graph.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::PathBuf;

use serde::Serialize;

use super::remedies::{self, remedy};
use crate::{
    Codebase, Current, Engine, Error, Freshness, GitState, Graph, Graphify, Launch, Mode, Project,
    State, Stats,
};

/// Files with problems that the text lists.
const LISTED: usize = 10;
const SAMPLED_CHANGES: usize = 5;

/// A project's state in one word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Overall {
    /// The graph cannot be read.
    Error,
    /// Graphify is the configured engine, and is not installed.
    Unavailable,
    /// There is no graph.
    Missing,
    /// Files have changed since they were indexed.
    Stale,
    /// Nothing records what was indexed.
    Unknown,
    /// The graph matches the files that it is made from.
    Healthy,
}

/// Something that is wrong, and what to do about it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is a sentence")]
pub struct Finding {
    pub problem: String,
    pub remedy: String,
}

/// The settings that a project is judged by.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Setup {
    /// The engine that builds use.
    pub engine: Engine,
    /// What questions do about a stale graph; the engine's default if none.
    pub mode: Option<Mode>,
    /// Where to look for Graphify.
    pub graphify: Graphify,
    /// What is wrong with the config that these came from.
    pub warnings: Vec<String>,
}

/// The doctor's findings. Its [`Display`] is the text of `dsh-graphify status`.
///
/// ```
/// use graphify_core::tools::{Overall, Setup, Status};
///
/// # let folder = tempfile::tempdir()?;
/// let project = graphify_core::Project::open(folder.path())?;
/// let status = Status::of(&project, &Setup::default());
/// assert_eq!(status.overall, Overall::Missing);
/// assert_eq!(status.problems[0].remedy, "The first question builds it.");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[expect(
    missing_docs,
    reason = "the fields without a comment are what they are named"
)]
pub struct Status {
    pub overall: Overall,
    pub project_root: PathBuf,
    pub graph_path: PathBuf,
    pub graph_exists: bool,
    pub engine: Engine,
    pub stats: Option<Stats>,
    pub freshness: Option<Freshness>,
    pub freshness_mode: Mode,
    pub changed_files_count: usize,
    pub changed_files_sample: Vec<String>,
    pub git: Option<GitState>,
    /// Graphify's command line. Only its own builds and updates need it.
    pub runtime: Option<Launch>,
    /// The state of Graphify's own server, for a caller that starts one to fill in.
    pub mcp_state: String,
    /// How many source files of each language the graph does not hold.
    pub unread_source: BTreeMap<&'static str, usize>,
    /// Each with the reason.
    pub files_not_indexed_whole: Vec<String>,
    pub problems: Vec<Finding>,
}

impl Status {
    /// Examines a project.
    pub fn of(project: &Project, setup: &Setup) -> Self {
        let location = project.location();
        let current = project.inspect();
        let graph = current.as_ref().ok().map(|current| &*current.graph);
        let freshness = current
            .as_ref()
            .ok()
            .and_then(|current| current.freshness.clone());
        let engine = graph.map_or(setup.engine, Graph::engine);
        let runtime = setup.graphify.cli();
        let changes = freshness
            .as_ref()
            .map_or(&[][..], |freshness| &freshness.changes);
        let sample = changes
            .iter()
            .take(SAMPLED_CHANGES)
            .map(|change| change.path.clone());
        let mut status = Self {
            overall: overall(
                &current,
                setup.engine == Engine::Graphify && runtime.is_none(),
            ),
            project_root: location.root.clone(),
            graph_path: location.graph.clone(),
            graph_exists: graph.is_some() || location.graph.exists(),
            engine,
            stats: graph.map(Graph::stats),
            freshness_mode: setup.mode.unwrap_or(Mode::default_for(engine)),
            changed_files_count: changes.len(),
            changed_files_sample: sample.collect(),
            git: project.git_state(),
            runtime,
            mcp_state: "not needed".into(),
            unread_source: unread_source(project, graph, freshness.as_ref())
                .into_iter()
                .collect(),
            files_not_indexed_whole: graph.map(files_not_indexed_whole).unwrap_or_default(),
            freshness,
            problems: Vec::new(),
        };
        status.find_problems(project, setup, current.err());
        status
    }

    /// Adds a finding of the caller's.
    pub fn add_problem(&mut self, problem: impl Into<String>, remedy: impl Into<String>) {
        self.problems.push(Finding {
            problem: problem.into(),
            remedy: remedy.into(),
        });
    }

    fn find_problems(&mut self, project: &Project, setup: &Setup, error: Option<Error>) {
        for warning in &setup.warnings {
            self.add_problem(warning, "Correct the config.");
        }
        if self.runtime.is_none() && [self.engine, setup.engine].contains(&Engine::Graphify) {
            let problem =
                "Graphify is not installed. Its graphs can be queried, but not built or updated";
            self.add_problem(problem, remedies::install(&setup.graphify));
        }
        match error {
            Some(Error::NoGraph { .. }) if project.builds_unasked() => {
                self.add_problem("there is no graph yet", "The first question builds it.");
            }
            Some(error) => {
                let remedy =
                    remedy(&error).unwrap_or_else(|| "Check the file's permissions.".into());
                self.add_problem(error.explain(), remedy);
            }
            None => {}
        }
        if let Some(freshness) = &self.freshness
            && let Some(remedy) = remedies::for_freshness(freshness, self.engine)
        {
            let heals =
                self.freshness_mode == Mode::Auto && freshness.auto_update_block_reason.is_none();
            let remedy = if heals {
                "The next question updates it."
            } else {
                &remedy
            };
            self.add_problem("the graph may not match the files", remedy);
        }
    }

    fn write_graph(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "• Knowledge Graph: {}", self.graph_path.display())?;
        match &self.stats {
            Some(Stats {
                files,
                nodes,
                edges,
                ..
            }) => {
                writeln!(
                    f,
                    " ({} engine, {files} files, {nodes} nodes, {edges} edges)",
                    self.engine
                )?;
            }
            None if self.graph_exists => writeln!(f, " (unusable)")?,
            None => writeln!(f, " (missing)")?,
        }
        let Some(freshness) = &self.freshness else {
            return Ok(());
        };
        if let Some(time) = freshness.last_indexed_time {
            writeln!(f, "• Last Indexed: {time:.0}")?;
        }
        let state = word(&freshness.state).to_uppercase();
        writeln!(f, "• Graph Freshness: {state} - {}", freshness.reason)?;
        let evidence: Vec<_> = freshness.evidence.iter().map(ToString::to_string).collect();
        let evidence = if evidence.is_empty() {
            "none".into()
        } else {
            evidence.join(" and ")
        };
        writeln!(
            f,
            "  Evidence: {evidence}; mode: {}",
            word(&self.freshness_mode)
        )
    }

    fn write_git(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "• Git Repository: ")?;
        let Some(git) = &self.git else {
            return writeln!(f, "none");
        };
        match &git.commit {
            Some(commit) => write!(f, "commit {commit:.7}")?,
            None => write!(f, "no commit")?,
        }
        if let Some(branch) = &git.branch {
            write!(f, " ({branch})")?;
        }
        writeln!(
            f,
            ", {}",
            if git.is_clean {
                "clean"
            } else {
                "with changes"
            }
        )
    }
}

fn overall(current: &Result<Current, Error>, lacks_engine: bool) -> Overall {
    match current {
        Ok(_) | Err(Error::NoGraph { .. }) if lacks_engine => Overall::Unavailable,
        Err(Error::NoGraph { .. }) => Overall::Missing,
        Err(_) => Overall::Error,
        Ok(current) => match current.freshness.as_ref().map(|freshness| freshness.state) {
            Some(State::Fresh) => Overall::Healthy,
            Some(State::Stale) => Overall::Stale,
            _ => Overall::Unknown,
        },
    }
}

fn unread_source(
    project: &Project,
    graph: Option<&Graph>,
    freshness: Option<&Freshness>,
) -> Vec<(&'static str, usize)> {
    let is_fresh = freshness.is_some_and(|freshness| freshness.state == State::Fresh);
    let unread = match graph {
        Some(graph) if is_fresh => Codebase::new(graph, project.text()).unread_source(),
        // A stale graph lacks the files that were added since, so this goes by what the indexer reads.
        Some(graph) if graph.engine() == Engine::Embedded => project.text().unread_source(),
        None if project.builds_unasked() => project.text().unread_source(),
        // The folder may be no project at all, and huge.
        _ => Ok(Vec::new()),
    };
    unread.unwrap_or_default()
}

fn files_not_indexed_whole(graph: &Graph) -> Vec<String> {
    let mut problems: Vec<_> = graph
        .problems()
        .iter()
        .map(|(path, problem)| (path, problem.to_string()))
        .collect();
    // What is missing altogether matters more than a syntax error.
    problems.sort_by_key(|(_, problem)| !problem.starts_with("skipped"));
    problems
        .iter()
        .map(|(path, problem)| format!("{}: {problem}", path.escape_debug()))
        .collect()
}

fn word(value: &impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().into()
}

fn unread_line(unread: impl IntoIterator<Item = (&'static str, usize)>) -> Option<String> {
    let mut unread: Vec<_> = unread.into_iter().collect();
    unread.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let counts: Vec<_> = unread
        .iter()
        .map(|(language, count)| format!("{language} {count}"))
        .collect();
    if counts.is_empty() {
        return None;
    }
    Some(format!(
        "Source files that are not read: {}. They have no edges; searches and mentions cover their text.",
        counts.join(", ")
    ))
}

/// What someone who has just built a graph should know that it lacks, a sentence to a line.
pub fn gaps(codebase: Codebase<'_>) -> Vec<String> {
    let graph = codebase.graph();
    let unread = unread_line(codebase.unread_source().unwrap_or_default());
    let mut lines = Vec::new();
    if graph.files().next().is_none() {
        let has_files = codebase
            .text
            .and_then(|text| text.files().ok())
            .is_some_and(|files| files.iter().len() > 0);
        lines.push(if has_files {
            "No file was indexed: none is in a language that is read.".into()
        } else {
            "No file was indexed: the folder is empty, or .gitignore or .graphifyignore excludes all of it.".into()
        });
    }
    lines.extend(unread);
    if let count @ 1.. = graph.problems().len() {
        lines.push(format!(
            "Files not indexed whole: {count}. `dsh-graphify status` lists them."
        ));
    }
    lines
}

impl Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Graphify Status: {}", word(&self.overall).to_uppercase())?;
        writeln!(f, "• Project Root: {}", self.project_root.display())?;
        self.write_graph(f)?;
        self.write_git(f)?;
        write!(f, "• Runtime: embedded indexer; ")?;
        match &self.runtime {
            Some(runtime) => write!(f, "Graphify at {runtime} (its server: {})", self.mcp_state)?,
            None => write!(f, "Graphify is not installed")?,
        }
        for Finding { problem, remedy } in &self.problems {
            write!(f, "\nProblem: {problem}.\n  Remedy: {remedy}")?;
        }
        if let Some(line) = unread_line(self.unread_source.clone()) {
            write!(f, "\n{line}")?;
        }
        let partial = &self.files_not_indexed_whole;
        if !partial.is_empty() {
            write!(f, "\nFiles not indexed whole: {}", partial.len())?;
        }
        if partial.len() > LISTED {
            write!(f, ", of which {LISTED} (GRAPH_REPORT.md has all)")?;
        }
        for file in partial.iter().take(LISTED) {
            write!(f, "\n  {file}")?;
        }
        Ok(())
    }
}
