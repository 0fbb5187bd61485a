//! Every question about a graph, asked in one way by the command line and by MCP.

use anyhow::ensure;
use dsh_graphs::mcp::Reply;
use graphify_core::{
    Answer, Budget, Control, Current, Engine, PathOptions, Project, Traversal, Walk,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{pulls, remedies};

const NAME: &str = "A symbol or file: f, Class.method, module.f, path::f, path:line or an id";

/// Named as the tool that asks it, with that tool's arguments. The model reads these comments.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    /// Ask about the code: "where is the cookie signed", "who calls X", "what breaks if X changes",
    /// "subclasses of X", or just a name. Answers with file:line.
    QueryGraph {
        /// A question, keywords or a name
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
    /// What one symbol is: kind, file and lines, signature, doc, and a few of its edges.
    GetNode {
        #[schemars(description = NAME)]
        label: Option<String>,
        /// An id from an earlier answer, instead of label
        node_id: Option<String>,
    },
    /// Everything one edge from a symbol: callers, callees, members, subtypes, imports.
    GetNeighbors {
        #[schemars(description = NAME)]
        label: Option<String>,
        /// An id from an earlier answer, instead of label
        node_id: Option<String>,
        /// Only relations containing this, such as call
        relation_filter: Option<String>,
    },
    #[serde(skip)]
    Callers(String),
    #[serde(skip)]
    Callees(String),
    /// The chain of calls from one symbol to another, or else of other edges.
    ShortestPath {
        #[schemars(description = NAME)]
        source: String,
        /// Where the chain should end
        target: String,
        /// Default 8
        max_hops: Option<usize>,
        /// Also follow edges backwards
        undirected: Option<bool>,
    },
    /// An overview of the whole project.
    GraphifyProjectResource {
        /// report: hubs and groups; wiki: each group; stats: counts
        #[schemars(with = "String", extend("enum" = ["report", "wiki", "stats"]))]
        resource: Page,
    },
    /// What depends on a change, and which tests to run. With no arguments: the uncommitted changes.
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
    ListPrs(pulls::Selection),
    /// What depends on a pull request's changes, and which tests to run. Needs gh.
    GetPrImpact {
        /// The pull request
        pr_number: u64,
        /// owner/name; the project's own by default
        repo: Option<String>,
    },
    /// Pull requests that need action, with how much each affects. Needs gh.
    TriagePrs(pulls::Selection),
}

/// A text about the whole graph.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Page {
    Report,
    Wiki,
    Stats,
    GodNodes,
    Audit,
    Surprises,
    Questions,
}

/// The slowest thing that answering a question reads.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Graph,
    Git,
    GitHub,
}

/// What a question is asked of.
pub struct Subject<'a> {
    pub project: &'a Project,
    pub current: &'a Current,
    pub budget: Budget,
    pub control: &'a Control<'a>,
}

/// Where the notice of staleness and the project's name go.
#[derive(Clone, Copy, PartialEq)]
pub enum Framing {
    /// In the text, and within its budget.
    Inline,
    /// Only in the facts.
    Apart,
}

/// Has `answer` fill what the framing leaves of the budget.
pub fn framed(
    project: &Project,
    current: &Current,
    budget: Budget,
    framing: Framing,
    answer: impl FnOnce(Budget) -> anyhow::Result<Reply>,
) -> anyhow::Result<Reply> {
    let notice = remedies::notice(current);
    let root = project.location().root.to_string_lossy();
    // A notice that would crowd out the answer keeps only its first part.
    let fitting = |notice: &String| match notice.split_once(". ") {
        Some((gist, _)) if budget.less(notice).less(notice) == Budget::tokens(0) => {
            format!("{gist}]\n")
        }
        _ => format!("{notice}\n"),
    };
    let (before, after) = match framing {
        Framing::Inline => (
            notice.as_ref().map(fitting).unwrap_or_default(),
            format!("\nProject: {root}"),
        ),
        Framing::Apart => Default::default(),
    };
    let mut reply = answer(budget.less(&before).less(&after))?;
    reply.text = budget.cut(&format!("{before}{}{after}", reply.text));
    let facts = reply.structured.get_or_insert_with(|| json!({}));
    facts["project"] = root.into();
    facts["freshness"] = json!(current.freshness);
    facts["notice"] = json!(notice);
    Ok(reply)
}

impl Question {
    pub fn source(&self) -> Source {
        match self {
            Self::GetImpact { targets, .. } if targets.as_ref().is_none_or(Vec::is_empty) => {
                Source::Git
            }
            Self::ListPrs(_) | Self::TriagePrs(_) | Self::GetPrImpact { .. } => Source::GitHub,
            _ => Source::Graph,
        }
    }

    pub fn answer(self, subject: &Subject<'_>) -> anyhow::Result<Reply> {
        let &Subject {
            project,
            current,
            budget,
            control,
        } = subject;
        let graph = &*current.graph;
        let name = |label: Option<String>, id: Option<String>| {
            id.filter(|id| !id.is_empty()).or(label).ok_or_else(|| {
                anyhow::anyhow!("`label` is required: the name of a symbol or a file")
            })
        };
        reply(match self {
            Self::QueryGraph {
                question,
                mode,
                depth,
                context_filter,
                demote_docs,
            } => {
                ensure!(
                    !question.trim().is_empty(),
                    "the question is empty; give a name or a few words"
                );
                let (mode, contexts) =
                    (mode.unwrap_or_default(), context_filter.unwrap_or_default());
                graph.ask(
                    &question,
                    &Walk {
                        mode,
                        depth,
                        contexts,
                        ranks_all_alike: demote_docs == Some(false),
                    },
                    budget,
                )
            }
            Self::GetNode { label, node_id } => graph.describe(&name(label, node_id)?, budget),
            Self::GetNeighbors {
                label,
                node_id,
                relation_filter,
            } => graph.neighbours(
                &name(label, node_id)?,
                &relation_filter.unwrap_or_default(),
                budget,
            ),
            Self::Callers(name) => graph.callers(&name, budget),
            Self::Callees(name) => graph.callees(&name, budget),
            Self::ShortestPath {
                source,
                target,
                max_hops,
                undirected,
            } => {
                let max_hops = max_hops.unwrap_or(PathOptions::default().max_hops);
                graph.shortest_path(
                    &source,
                    &target,
                    PathOptions {
                        max_hops,
                        undirected: undirected == Some(true),
                    },
                    budget,
                )
            }
            Self::GetImpact {
                targets: Some(targets),
                base,
                depth,
            } if !targets.is_empty() => {
                ensure!(
                    base.is_none_or(|base| base.is_empty()),
                    "give either targets or a base, not both"
                );
                graph.impact_of_names(&targets, depth, budget)
            }
            Self::GetImpact { base, depth, .. } => {
                let mut change = project.change_since(
                    current,
                    base.as_deref().filter(|base| !base.is_empty()),
                    control,
                )?;
                change.depth = depth;
                graph.impact(&change, budget)
            }
            Self::GodNodes {
                top_n,
                exclude_hubs_percentile,
            } => graph.hubs(top_n.unwrap_or(10), exclude_hubs_percentile, budget),
            Self::GetCommunity { community_id } => graph.community(community_id, budget),
            Self::GraphStats {} => return page(Page::Stats, subject),
            Self::GraphifyProjectResource { resource } => return page(resource, subject),
            Self::ListPrs(selection) => return pulls::list(&selection, subject),
            Self::TriagePrs(selection) => return pulls::triage(&selection, subject),
            Self::GetPrImpact { pr_number, repo } => {
                return pulls::impact(pr_number, repo.as_deref(), subject);
            }
        })
    }
}

pub fn reply(answer: Answer) -> anyhow::Result<Reply> {
    Ok(Reply {
        is_error: !answer.found,
        ..Reply::new(answer.to_string(), &answer)?
    })
}

fn page(
    page: Page,
    &Subject {
        project,
        current,
        budget,
        ..
    }: &Subject<'_>,
) -> anyhow::Result<Reply> {
    let graph = &*current.graph;
    // Graphify's own pages may have names and summaries that a model wrote.
    let graphifys = |name| {
        (graph.engine() == Engine::Graphify)
            .then(|| project.page(name))
            .flatten()
    };
    let (text, facts) = match page {
        Page::GodNodes => return reply(graph.hubs(10, None, budget)),
        Page::Stats | Page::Audit => {
            let stats = graph.stats();
            (stats.to_string(), json!(stats))
        }
        Page::Report => (
            graphifys("GRAPH_REPORT.md").unwrap_or_else(|| graph.report()),
            Value::Null,
        ),
        Page::Wiki => (
            graphifys("wiki/index.md").unwrap_or_else(|| graph.wiki()),
            Value::Null,
        ),
        Page::Surprises => (graph.surprises(), Value::Null),
        Page::Questions => (graph.questions(), Value::Null),
    };
    let text = budget.cut(text.trim_end());
    Reply::new(
        &text,
        &if facts.is_null() {
            json!({ "markdown": text })
        } else {
            facts
        },
    )
}
