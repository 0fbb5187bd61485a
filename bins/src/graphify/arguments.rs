//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use graphify_core::Engine;

const EXAMPLES: &str = "\
Examples:
  dsh-graphify query \"where is the cookie signed\"
  dsh-graphify query \"$(cat issue.txt)\"
  dsh-graphify query overview
  dsh-graphify callers Flask.ensure_sync
  dsh-graphify path wsgi_app open_session
  dsh-graphify impact                       what the uncommitted changes affect
  dsh-graphify -C ~/src/django build
  dsh-graphify explain src/flask/app.py:880 why a call has an edge, or has none
  dsh-graphify view
  dsh-graphify export --format gql > graph.gql

A NAME is f, Class.method, module.f, path::f, path:line, a file or an id.";

/// A code graph that is never silently stale. In a git work tree, the first question builds it.
#[derive(Parser)]
#[command(name = "dsh-graphify", version, after_help = EXAMPLES)]
pub struct Arguments {
    /// Work on the project that holds this folder
    #[arg(short = 'C', global = true, value_name = "DIR")]
    pub folder: Option<PathBuf>,
    /// A YAML file with engine, freshness, toolMode and so on
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Ask(Ask),
    /// Index a project from nothing
    Build {
        #[command(flatten)]
        options: BuildArguments,
        /// Build with this engine. `embedded` also replaces another tool's graph, and keeps a copy
        #[arg(long, value_enum)]
        engine: Option<EngineName>,
    },
    /// Take in what has changed
    Update(BuildArguments),
    /// Serve the graph to a browser on this machine: communities, files, symbols and calls
    View {
        /// The port on 127.0.0.1 [default: any free one]
        #[arg(long, default_value_t = 0, hide_default_value = true)]
        port: u16,
    },
    /// Print the graph for another system
    Export {
        /// gql: a script for NebulaGraph v5, which `dsh-nebula query --file` runs. json: graph.json, which is
        /// also brought up to date in graphify-out/
        #[arg(long, value_enum, default_value_t = Format::Gql)]
        format: Format,
        /// The name that keys this project's nodes [default: its folder's]
        #[arg(long)]
        repository: Option<String>,
        /// The graph to write to
        #[arg(long, default_value = "code_graph")]
        graph: String,
    },
    /// Say how each call on a line was resolved, or where that stopped
    Explain {
        #[arg(value_name = "FILE:LINE", value_parser = place)]
        place: (String, u32),
    },
    /// Say whether the graph exists and is fresh, and what to do if not
    Status,
    /// Serve MCP on stdio
    Serve,
    #[command(flatten)]
    Dsh(dsh_graphs::dsh::Command),
}

#[derive(Subcommand)]
pub enum Ask {
    /// Ask in words, or give an error message, a config key or a whole issue
    Query {
        #[arg(required = true)]
        question: Vec<String>,
        /// How many edges around the matches to list
        #[arg(long)]
        depth: Option<usize>,
        #[command(flatten)]
        size: Size,
    },
    /// Show a function's source, or the outline of a class or a file
    Node(Named),
    /// List who calls or uses a symbol, and where else its name stands
    Callers(Named),
    /// List what a symbol calls
    Callees(Named),
    /// Find the chain of calls from one symbol to another
    Path {
        from: String,
        to: String,
        /// The most edges in the path [default: 8]
        #[arg(long)]
        max_hops: Option<usize>,
        /// Also follow edges backwards
        #[arg(long)]
        undirected: bool,
        #[command(flatten)]
        size: Size,
    },
    /// List what depends on symbols or files, or on the uncommitted changes, and the tests to run
    Impact {
        #[arg(value_name = "NAME")]
        names: Vec<String>,
        /// Take everything changed since this git ref
        #[arg(long, value_name = "REF", conflicts_with = "names")]
        base: Option<String>,
        /// How many edges to follow [default: all]
        #[arg(long)]
        depth: Option<usize>,
        #[command(flatten)]
        size: Size,
    },
}

fn place(text: &str) -> Result<(String, u32), &'static str> {
    match text
        .rsplit_once(':')
        .map(|(file, line)| (file, line.parse()))
    {
        Some((file, Ok(line @ 1..))) => Ok((file.into(), line)),
        _ => Err("give a file and a line, such as src/app.py:12"),
    }
}

impl Ask {
    /// Replaces each NAME for which `change` has another.
    pub fn map_names(mut self, change: impl Fn(&str) -> Option<String>) -> Self {
        let names = match &mut self {
            Self::Query { .. } => Vec::new(),
            Self::Node(named) | Self::Callers(named) | Self::Callees(named) => {
                vec![&mut named.name]
            }
            Self::Path { from, to, .. } => vec![from, to],
            Self::Impact { names, .. } => names.iter_mut().collect(),
        };
        for name in names {
            change(name).into_iter().for_each(|changed| *name = changed);
        }
        self
    }
}

#[derive(Args)]
pub struct Named {
    pub name: String,
    #[command(flatten)]
    pub size: Size,
}

#[derive(Args)]
pub struct Size {
    /// The most tokens in the answer, at three bytes each [default: 800, and no limit with --json]
    #[arg(long, visible_alias = "budget", value_parser = clap::value_parser!(u64).range(1..))]
    pub token_budget: Option<u64>,
}

#[derive(Args)]
pub struct BuildArguments {
    /// The project's folder [default: the project that holds the current one]
    pub path: Option<PathBuf>,
    /// Leave out documents and manifests
    #[arg(long)]
    pub code_only: bool,
    /// Accept a graph that has lost most of its nodes
    #[arg(long)]
    pub force: bool,
    /// Write no graph.html
    #[arg(long)]
    pub no_viz: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum EngineName {
    Embedded,
    Graphify,
}

impl From<EngineName> for Engine {
    fn from(name: EngineName) -> Self {
        match name {
            EngineName::Embedded => Self::Embedded,
            EngineName::Graphify => Self::Graphify,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Gql,
    Json,
}
