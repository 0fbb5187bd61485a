//! Every question that a tool or a command can ask, with its arguments.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::Traversal;

/// Named as the tool that asks it, with that tool's arguments. The model reads these comments.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Question {
    /// Find code, with its source. Give words ("where is the cookie signed"), an error message, a config key, or a
    /// whole issue. Or ask "who calls X", "who imports X", "subclasses of X", "overview", "unused code",
    /// "import cycles".
    QueryGraph {
        /// A question, a message, a name or an issue's whole text
        question: String,
        /// Order of what is near the matches
        #[schemars(with = "Option<String>", extend("enum" = ["bfs", "dfs"]))]
        mode: Option<Traversal>,
        /// How many edges around the matches to list, up to 6
        depth: Option<usize>,
        /// Follow only these edges, such as call or import
        context_filter: Option<Vec<String>>,
        /// Rank tests, docs and examples below product code (default true)
        demote_docs: Option<bool>,
    },
    /// The source of one function, or the outline of a class or a file, and a few of its edges.
    GetNode {
        /// A symbol or file: f, Class.method, module.f, path::f, path:line or an id
        label: Option<String>,
        /// An id from an earlier answer, instead of label
        node_id: Option<String>,
    },
    /// All that is one edge from a symbol: callers, callees, members, subtypes, imports, and mentions in text.
    GetNeighbors {
        /// A symbol or file: f, Class.method, module.f, path::f, path:line or an id
        label: Option<String>,
        /// An id from an earlier answer, instead of label
        node_id: Option<String>,
        /// Only relations containing this, such as call
        relation_filter: Option<String>,
    },
    /// The command line's `callers`, which is no tool.
    #[serde(skip)]
    Callers(String),
    /// The command line's `callees`, which is no tool.
    #[serde(skip)]
    Callees(String),
    /// The chain of calls from one symbol to another, or else of other edges.
    ShortestPath {
        /// A symbol or file: f, Class.method, module.f, path::f, path:line or an id
        source: String,
        /// Where the chain should end
        target: String,
        /// Default 8
        max_hops: Option<usize>,
        /// Also follow edges backwards
        undirected: Option<bool>,
    },
    /// An overview of the whole project: its folders in layers, entry points and tests.
    GraphifyProjectResource {
        /// report: start here; wiki: each group; stats: counts
        #[schemars(with = "String", extend("enum" = ["report", "wiki", "stats"]))]
        resource: Page,
    },
    /// What a change may break, and which tests to run. With no arguments: your uncommitted edits.
    GetImpact {
        /// Symbols or files that will change
        targets: Option<Vec<String>>,
        /// Instead, everything changed since this git ref
        base: Option<String>,
        /// How many edges to follow; all by default
        depth: Option<usize>,
    },
    /// The most connected definitions: the core of the project.
    GodNodes {
        /// Default 10
        top_n: Option<usize>,
        /// Leave out those above this percentile of connections
        exclude_hubs_percentile: Option<f64>,
    },
    /// The members of one group of closely linked code.
    GetCommunity {
        /// From get_node or the report
        community_id: u32,
    },
    /// Counts of files, nodes, edges and communities.
    GraphStats {},
    /// Open pull requests with their CI and review state. Needs gh.
    ListPrs(Selection),
    /// What depends on a pull request's changes, and which tests to run. Needs gh.
    GetPrImpact {
        /// The pull request
        pr_number: u64,
        /// owner/name; the project's own by default
        repo: Option<String>,
    },
    /// Pull requests that need action, with how much each affects. Needs gh.
    TriagePrs(Selection),
}

/// Which pull requests to look at.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Selection {
    /// The base branch; the repository's default otherwise
    pub base: Option<String>,
    /// owner/name; the project's own by default
    pub repo: Option<String>,
}

/// A text about the whole graph.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
#[expect(
    missing_docs,
    reason = "each is the resource `graphify://` and its name"
)]
pub enum Page {
    Report,
    Wiki,
    Stats,
    GodNodes,
    Audit,
    Surprises,
    Questions,
}

/// The slowest thing that answering a question reads. A server may keep a queue for each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reads {
    /// The graph and the project's files.
    Graph,
    /// Git's files.
    Git,
    /// GitHub, through `gh`.
    GitHub,
}

impl Question {
    /// What answering it reads.
    pub fn reads(&self) -> Reads {
        match self {
            Self::GetImpact { targets, .. } if targets.as_ref().is_none_or(Vec::is_empty) => {
                Reads::Git
            }
            Self::ListPrs(_) | Self::TriagePrs(_) | Self::GetPrImpact { .. } => Reads::GitHub,
            _ => Reads::Graph,
        }
    }
}

/// Models send an empty string for an argument that they mean to leave out.
pub(super) fn given(argument: Option<&str>) -> Option<&str> {
    argument.filter(|argument| !argument.is_empty())
}
