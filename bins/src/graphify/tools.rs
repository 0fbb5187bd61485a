//! The tools, resources and instructions as a host sees them.

use std::sync::LazyLock;

use dsh_graphs::mcp::{Resource, Tool};
use graphify_core::Budget;
use graphify_core::tools::Question;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

/// The tools of `toolMode: compact`.
pub const COMPACT: &[&str] = &[
    "query_graph",
    "get_node",
    "get_neighbors",
    "shortest_path",
    "graphify_project_resource",
    "get_impact",
    "graphify_status",
];
/// Keeps an answer below the size at which hosts cut it themselves.
pub const MAX_TOKENS: usize = 16_000;

/// The tools that are no question about the graph. The model reads these comments.
#[derive(Deserialize, JsonSchema)]
pub enum ServerTool {
    /// Whether the graph exists and is fresh, with a remedy for each problem.
    #[serde(rename = "graphify_status")]
    Status {
        /// Also try Graphify's own server, if this graph is Graphify's (default true)
        probe: Option<bool>,
    },
    /// Lists every tool and resource, with any more that an installed Graphify has.
    #[serde(rename = "graphify_capabilities")]
    Capabilities {},
    /// Calls a tool that graphify_capabilities lists.
    #[serde(rename = "graphify_call")]
    Call {
        /// The tool
        name: String,
        /// Its arguments
        #[serde(default)]
        arguments: Map<String, Value>,
    },
    /// Reads a resource that graphify_capabilities lists.
    #[serde(rename = "graphify_resource")]
    Resource {
        /// Such as graphify://surprises
        uri: String,
    },
}

/// What a tool has, unless it calls another.
#[derive(Default, Deserialize, JsonSchema)]
pub struct ProjectArgument {
    /// Another project inside the workspace. Usually left out
    #[serde(default)]
    pub project_path: String,
}

/// What a tool has if its answer can be long.
#[derive(Deserialize, JsonSchema)]
pub struct BudgetArgument {
    #[schemars(description = format!("Most tokens in the answer (default {})", Budget::DEFAULT_TOKENS))]
    pub token_budget: Option<i64>,
}

pub static ALL: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let tools = [Tool::all::<Question>(), Tool::all::<ServerTool>()].concat();
    let with_shared_arguments = |tool: Tool| match tool.name.as_str() {
        "graphify_call" => tool,
        "graphify_status" | "graphify_capabilities" | "graph_stats" => {
            tool.with::<ProjectArgument>()
        }
        _ => tool.with::<BudgetArgument>().with::<ProjectArgument>(),
    };
    let mut tools: Vec<_> = tools.into_iter().map(with_shared_arguments).collect();
    tools.sort_by_key(|tool| !COMPACT.contains(&tool.name.as_str()));
    tools
});

pub fn resources() -> Vec<Resource> {
    let pages = [
        (
            "report",
            "Folders in layers, entry points, tests, hubs and communities",
        ),
        ("wiki", "An article per community"),
        ("stats", "Counts of files, nodes, edges and communities"),
        ("god-nodes", "The ten most connected definitions"),
        ("audit", "Edges by how they were found"),
        ("surprises", "Edges between parts that are otherwise apart"),
        ("questions", "Questions worth asking of this graph"),
    ];
    let resource = |(name, description): (&str, &str)| Resource {
        uri: format!("graphify://{name}"),
        name: name.into(),
        description: description.into(),
        mime_type: "text/markdown",
    };
    pages.map(resource).into()
}
