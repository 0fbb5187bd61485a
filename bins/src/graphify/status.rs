//! The doctor: what state a project is in, and a remedy for each problem. It builds and updates nothing.

use std::fmt::{self, Display};
use std::path::PathBuf;

use graphify_core::{Engine, Error, Freshness, GitState, Launch, Mode, Project, State, Stats};
use serde::Serialize;

use super::projects::Projects;
use super::remedies;

/// Files with problems that the text lists.
const LISTED: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Overall {
    Error,
    Unavailable,
    Missing,
    Stale,
    Unknown,
    Healthy,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub overall: Overall,
    project_root: PathBuf,
    graph_path: PathBuf,
    graph_exists: bool,
    pub engine: Engine,
    stats: Option<Stats>,
    freshness: Option<Freshness>,
    freshness_mode: Mode,
    changed_files_count: usize,
    changed_files_sample: Vec<String>,
    git: Option<GitState>,
    /// Graphify's command line. Only its own builds and updates need it.
    runtime: Option<Launch>,
    /// The state of Graphify's own server, which only `graphify_call` needs.
    pub mcp_state: String,
    files_not_indexed_whole: Vec<String>,
    pub problems: Vec<Problem>,
}

#[derive(Serialize)]
pub struct Problem {
    pub problem: String,
    pub remedy: String,
}

impl Status {
    pub fn of(projects: &Projects, project: &Project, warnings: &[String]) -> Self {
        let (settings, location) = (&projects.settings, project.location());
        let current = project.inspect();
        let graph = current.as_ref().ok().map(|current| &*current.graph);
        let engine = graph.map_or(settings.engine, graphify_core::Graph::engine);
        let freshness = current
            .as_ref()
            .ok()
            .and_then(|current| current.freshness.clone());
        let (mode, runtime) = (
            settings.freshness.mode.unwrap_or(Mode::default_for(engine)),
            settings.graphify().cli(),
        );

        let mut problems = Vec::new();
        let mut note = |problem: String, remedy: String| problems.push(Problem { problem, remedy });
        warnings
            .iter()
            .for_each(|warning| note(warning.clone(), "Correct the config.".into()));
        if runtime.is_none() && [engine, settings.engine].contains(&Engine::Graphify) {
            note(
                "Graphify is not installed. Its graphs can be queried, but not built or updated"
                    .into(),
                remedies::install(&settings.graphify()),
            );
        }
        match (&current, &freshness) {
            (Err(Error::NoGraph { .. }), _) if project.builds_unasked() => note(
                "there is no graph yet".into(),
                "The first question builds it.".into(),
            ),
            (Err(error), _) => note(
                error.explain(),
                remedies::for_error(error)
                    .unwrap_or_else(|| "Check the file's permissions.".into()),
            ),
            (_, Some(freshness))
                if let Some(remedy) = remedies::for_freshness(freshness, engine) =>
            {
                let heals = mode == Mode::Auto && freshness.auto_update_block_reason.is_none();
                note(
                    "the graph may not match the files".into(),
                    if heals {
                        "The next question updates it.".into()
                    } else {
                        remedy
                    },
                );
            }
            _ => {}
        }
        let overall = match (
            &current,
            freshness.as_ref().map(|freshness| freshness.state),
        ) {
            (Ok(_) | Err(Error::NoGraph { .. }), _)
                if settings.engine == Engine::Graphify && runtime.is_none() =>
            {
                Overall::Unavailable
            }
            (Err(Error::NoGraph { .. }), _) => Overall::Missing,
            (Err(_), _) => Overall::Error,
            (_, Some(State::Fresh)) => Overall::Healthy,
            (_, Some(State::Stale)) => Overall::Stale,
            _ => Overall::Unknown,
        };
        let changes = freshness
            .as_ref()
            .map_or(&[][..], |freshness| &freshness.changes);
        let mut partial: Vec<_> = graph.iter().flat_map(|graph| graph.problems()).collect();
        // What is missing altogether matters more than a syntax error.
        partial.sort_by_key(|(_, problem)| !problem.to_string().starts_with("skipped"));
        Self {
            overall,
            project_root: location.root.clone(),
            graph_path: location.graph.clone(),
            graph_exists: location.graph.exists(),
            engine,
            stats: graph.map(graphify_core::Graph::stats),
            freshness_mode: mode,
            changed_files_count: changes.len(),
            changed_files_sample: changes
                .iter()
                .take(5)
                .map(|change| change.path.clone())
                .collect(),
            git: project.git_state(),
            runtime,
            mcp_state: "not needed".into(),
            files_not_indexed_whole: partial
                .iter()
                .map(|(path, problem)| format!("{}: {problem}", path.escape_debug()))
                .collect(),
            freshness,
            problems,
        }
    }
}

fn word(value: &impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().into()
}

impl Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Graphify Status: {}", word(&self.overall).to_uppercase())?;
        writeln!(f, "• Project Root: {}", self.project_root.display())?;
        write!(f, "• Knowledge Graph: {}", self.graph_path.display())?;
        match &self.stats {
            Some(stats) => writeln!(
                f,
                " ({} engine, {} files, {} nodes, {} edges)",
                self.engine, stats.files, stats.nodes, stats.edges
            )?,
            None => writeln!(
                f,
                " ({})",
                if self.graph_exists {
                    "unusable"
                } else {
                    "missing"
                }
            )?,
        }
        if let Some(freshness) = &self.freshness {
            freshness
                .last_indexed_time
                .iter()
                .try_for_each(|time| writeln!(f, "• Last Indexed: {time:.0}"))?;
            writeln!(
                f,
                "• Graph Freshness: {} - {}",
                word(&freshness.state).to_uppercase(),
                freshness.reason
            )?;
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
            )?;
        }
        match &self.git {
            Some(git) => {
                let commit = git
                    .commit
                    .as_ref()
                    .map_or("no commit".into(), |commit| format!("commit {commit:.7}"));
                let branch = git
                    .branch
                    .as_ref()
                    .map(|branch| format!(" ({branch})"))
                    .unwrap_or_default();
                writeln!(
                    f,
                    "• Git Repository: {commit}{branch}, {}",
                    if git.is_clean {
                        "clean"
                    } else {
                        "with changes"
                    }
                )?;
            }
            None => writeln!(f, "• Git Repository: none")?,
        }
        match &self.runtime {
            Some(runtime) => write!(
                f,
                "• Runtime: embedded indexer; Graphify at {runtime} (its server: {})",
                self.mcp_state
            )?,
            None => write!(f, "• Runtime: embedded indexer; Graphify is not installed")?,
        }
        for Problem { problem, remedy } in &self.problems {
            write!(f, "\nProblem: {problem}.\n  Remedy: {remedy}")?;
        }
        if let count @ 1.. = self.files_not_indexed_whole.len() {
            let which = if count > LISTED {
                format!(", of which {LISTED} (GRAPH_REPORT.md has all)")
            } else {
                String::new()
            };
            write!(f, "\nFiles not indexed whole: {count}{which}")?;
            self.files_not_indexed_whole
                .iter()
                .take(LISTED)
                .try_for_each(|file| write!(f, "\n  {file}"))?;
        }
        Ok(())
    }
}
