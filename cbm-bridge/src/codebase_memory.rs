//! What is particular to codebase-memory-mcp, the default server. No other server is treated so.
//!
//! Each process that we start is a front end. It relays to a daemon, which all of a user's clients
//! share, and which the first of them starts. The daemon watches a project only while a front end runs
//! in its root, and does not look at what changed before that. `bridge::catch_up` acts on these facts.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

/// Its executable, and its name in the handshake.
pub const NAME: &str = "codebase-memory-mcp";
/// How the names of the bridge's own tools start by default.
pub const TOOL_PREFIX: &str = "codebase_memory";
pub const INSTALL_HINT: &str = "Install it with `pip install codebase-memory-mcp` or `npm install -g \
    codebase-memory-mcp`, or from https://github.com/DeusData/codebase-memory-mcp/releases. If it is \
    installed, set exePath to its full path. A running bridge finds it without a restart.";

pub const INDEX_TOOL: &str = "index_repository";
pub const LIST_TOOL: &str = "list_projects";
const DELETE_TOOL: &str = "delete_project";
/// The tools that only read. Its annotations cannot tell, since they call most of these destructive.
const QUERIES: [&str; 11] = [
    "check_index_coverage",
    "detect_changes",
    "get_architecture",
    "get_code_snippet",
    "get_graph_schema",
    "index_status",
    LIST_TOOL,
    "query_graph",
    "search_code",
    "search_graph",
    "trace_path",
];
/// The names under which a tool takes its project.
pub const PROJECT_ARGUMENTS: [&str; 4] = ["project", "project_name", "project_id", "projectName"];

/// How often the daemon looks at the projects that it watches.
pub const WATCH_INTERVAL: Duration = Duration::from_secs(5);
/// The daemon takes its first look at a project within this time, and misses any commit before it.
pub const WATCH_DELAY: Duration = Duration::from_secs(10);

/// Whether a call of `tool` may be made twice.
pub fn is_query(tool: &str) -> bool {
    QUERIES.contains(&tool)
}

/// Whether `tool` may add or remove a project.
pub fn changes_projects(tool: &str) -> bool {
    tool == INDEX_TOOL || tool == DELETE_TOOL
}

/// A folder to start the daemon in, if this command line runs codebase-memory-mcp.
///
/// The daemon keeps its first client's folder, and cannot run git once that has been deleted. The home
/// folder lasts, and is the one folder that `auto_index` leaves alone.
pub fn daemon_folder(program: &Path, arguments: &[String]) -> Option<PathBuf> {
    // The name is an argument under `npx` or `uvx`, where a version may follow it.
    let is_named = program.file_stem().is_some_and(|stem| stem == NAME)
        || arguments.iter().any(|argument| argument.starts_with(NAME));
    if is_named { std::env::home_dir() } else { None }
}

/// A page of the answer of `list_projects`.
#[derive(Deserialize)]
pub struct ProjectPage {
    pub projects: Vec<Project>,
    #[serde(default)]
    pub has_more: bool,
}

/// The arguments that ask `list_projects` for a page.
pub fn page_arguments(page: usize) -> Value {
    const PAGE_SIZE: usize = 100;
    json!({ "offset": page * PAGE_SIZE, "limit": PAGE_SIZE })
}

/// A project that has been indexed.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Project {
    pub name: String,
    #[serde(rename = "root_path")]
    pub root: PathBuf,
}

impl Project {
    /// The project that the server takes `typed` for: by its name, its path or the end of its name.
    pub fn find<'a>(projects: &'a [Self], typed: &str) -> Option<&'a Self> {
        let is_exact = |project: &&Self| project.name == typed || project.root == Path::new(typed);
        if let Some(project) = projects.iter().find(is_exact) {
            return Some(project);
        }
        let tail = format!("-{typed}");
        let mut matches = projects
            .iter()
            .filter(|project| project.name.ends_with(&tail));
        match (matches.next(), matches.next()) {
            (Some(only), None) => Some(only),
            _ => None,
        }
    }

    /// Whether the daemon watches it while a front end runs in its root. It asks git what changed, and
    /// knows the project only by the name that follows from its path.
    pub fn can_be_watched(&self) -> bool {
        let letters = |text: &str| text.replace(|part: char| !part.is_alphanumeric(), "");
        let has_default_name = letters(&self.name) == letters(&self.root.to_string_lossy());
        has_default_name && self.root.join(".git").exists()
    }

    /// The arguments that have `index_repository` update it, as the daemon's watcher would.
    pub fn index_arguments(&self) -> Value {
        let root = self.root.to_string_lossy();
        let mut arguments = json!({ "repo_path": root });
        // Only with the watcher's very arguments does a call join the watcher's index.
        if self.name != root.trim_start_matches('/').replace('/', "-") {
            arguments["name"] = json!(self.name);
        }
        arguments
    }
}

/// Whether `index_repository` failed only because another client is indexing the project.
pub fn is_busy(failure: &str) -> bool {
    failure.contains("another index operation")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_is_found_as_the_server_finds_it() {
        let projects = ["/a/shop", "/a/api", "/b/api"].map(|root| Project {
            name: root[1..].replace('/', "-"),
            root: root.into(),
        });
        let found = |typed| Project::find(&projects, typed).map(|project| project.name.as_str());
        for typed in ["a-shop", "shop", "/a/shop/"] {
            assert_eq!(found(typed), Some("a-shop"));
        }
        assert_eq!(found("api"), None);
        assert_eq!(found("hop"), None);
    }
}
