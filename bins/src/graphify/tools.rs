//! The tools, resources and instructions as a host sees them.

use dsh_graphs::mcp::{Param, Resource, Tool};
use graphify_core::Budget;

/// The first this many of [`all`] are the compact set.
pub const COMPACT: usize = 6;
/// Keeps an answer below the size at which hosts cut it themselves.
pub const MAX_TOKENS: usize = 16_000;

pub const INSTRUCTIONS: &str = "\
This project has a code graph. Use it to find code before you grep or read files.
- Do not know where something is: query_graph with a few words or a plain question.
- Know the name: ask query_graph \"who calls NAME\", \"what does NAME call\" or \"what breaks if NAME changes\". \
Write NAME as f, Class.method or path::f.
- How A leads to B: shortest_path.
- Then read the file:line that the answer gives. One or two graph calls are enough.
- A missing edge proves nothing, and AMBIGUOUS edges are guesses. If calls stayed unresolved, grep too.
- Call graphify_status only after an error or a notice that the graph is stale.";

const NAME: &str = "A symbol or file: f, Class.method, module.f, path::f, path:line or an id";

pub fn all() -> Vec<Tool> {
    let project = || {
        Param::string(
            "project_path",
            "Another project inside the workspace. Usually left out",
        )
    };
    let budget = || {
        Param::integer(
            "token_budget",
            format!(
                "Most tokens in the answer (default {})",
                Budget::DEFAULT_TOKENS
            ),
        )
    };
    let graph_tool = |name: &str, description: &str, mut params: Vec<Param>| {
        params.extend([budget(), project()]);
        Tool::new(name, description, params)
    };
    let label = || {
        [
            Param::string("label", NAME),
            Param::string("node_id", "An id from an earlier answer, instead of label"),
        ]
    };
    let repo = || Param::string("repo", "owner/name; the project's own by default");
    let pulls = || {
        vec![
            Param::string(
                "base",
                "The base branch; the repository's default otherwise",
            ),
            repo(),
        ]
    };
    vec![
        graph_tool(
            "query_graph",
            "Ask about the code: \"where is the cookie signed\", \"who calls X\", \"what breaks if X changes\", \
             \"subclasses of X\", or just a name. Answers with file:line.",
            vec![
                Param::string("question", "A question, keywords or a name").required(),
                Param::choice("mode", "Order of what is near the matches", &["bfs", "dfs"]),
                Param::integer(
                    "depth",
                    "How many edges around the matches to list, up to 6",
                ),
                Param::strings(
                    "context_filter",
                    "Follow only these edges, such as call or import",
                ),
                Param::boolean(
                    "demote_docs",
                    "Rank tests, docs and examples below product code (default true)",
                ),
            ],
        ),
        graph_tool(
            "get_node",
            "What one symbol is: kind, file and lines, signature, doc, and a few of its edges.",
            label().into(),
        ),
        graph_tool(
            "get_neighbors",
            "Everything one edge from a symbol: callers, callees, members, subtypes, imports.",
            label()
                .into_iter()
                .chain([Param::string(
                    "relation_filter",
                    "Only relations containing this, such as call",
                )])
                .collect(),
        ),
        graph_tool(
            "shortest_path",
            "The chain of calls from one symbol to another, or else of other edges.",
            vec![
                Param::string("source", NAME).required(),
                Param::string("target", "Where the chain should end").required(),
                Param::integer("max_hops", "Default 8"),
                Param::boolean("undirected", "Also follow edges backwards"),
            ],
        ),
        graph_tool(
            "graphify_project_resource",
            "An overview of the whole project.",
            vec![
                Param::choice(
                    "resource",
                    "report: hubs and groups; wiki: each group; stats: counts",
                    &["report", "wiki", "stats"],
                )
                .required(),
            ],
        ),
        Tool::new(
            "graphify_status",
            "Whether the graph exists and is fresh, with a remedy for each problem.",
            [
                project(),
                Param::boolean(
                    "probe",
                    "Also try Graphify's own server, if this graph is Graphify's (default true)",
                ),
            ],
        ),
        graph_tool(
            "get_impact",
            "What depends on a change, and which tests to run. With no arguments: the uncommitted changes.",
            vec![
                Param::strings("targets", "Symbols or files that will change"),
                Param::string("base", "Instead, everything changed since this git ref"),
                Param::integer("depth", "How many edges to follow; all by default"),
            ],
        ),
        graph_tool(
            "god_nodes",
            "The most connected definitions: the core of the project.",
            vec![
                Param::integer("top_n", "Default 10"),
                Param::number(
                    "exclude_hubs_percentile",
                    "Leave out those above this percentile of connections",
                ),
            ],
        ),
        graph_tool(
            "get_community",
            "The members of one group of closely linked code.",
            vec![Param::integer("community_id", "From get_node or the report").required()],
        ),
        Tool::new(
            "graph_stats",
            "Counts of files, nodes, edges and communities.",
            [project()],
        ),
        graph_tool(
            "list_prs",
            "Open pull requests with their CI and review state. Needs gh.",
            pulls(),
        ),
        graph_tool(
            "get_pr_impact",
            "What depends on a pull request's changes, and which tests to run. Needs gh.",
            vec![
                Param::integer("pr_number", "The pull request").required(),
                repo(),
            ],
        ),
        graph_tool(
            "triage_prs",
            "Pull requests that need action, with how much each affects. Needs gh.",
            pulls(),
        ),
        Tool::new(
            "graphify_capabilities",
            "Lists every tool and resource, with any more that an installed Graphify has.",
            [project()],
        ),
        Tool::new(
            "graphify_call",
            "Calls a tool that graphify_capabilities lists.",
            [
                Param::string("name", "The tool").required(),
                Param::object("arguments", "Its arguments"),
            ],
        ),
        graph_tool(
            "graphify_resource",
            "Reads a resource that graphify_capabilities lists.",
            vec![Param::string("uri", "Such as graphify://surprises").required()],
        ),
    ]
}

pub fn resources() -> Vec<Resource> {
    let pages = [
        (
            "report",
            "Counts, hubs, communities and files that were not indexed whole",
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
