//! The DSH plugin, and its `/graphify` command.

use std::path::Path;

use anyhow::{anyhow, ensure};
use clap::Parser;
use dsh_graphs::dsh::{self, Plugin, SlashCommand, Stock, Wiring};
use dsh_graphs::mcp::Reply;
use graphify_core::Control;
use graphify_core::tools::Status;

use super::arguments::Command;
use super::building::{self, Job};
use super::projects::Projects;

pub const PLUGIN: Plugin = Plugin {
    product: "graphify",
    replaces: "dsh-graphify",
    wiring: Wiring {
        command: Some(SlashCommand {
            name: "graphify",
            description: "Build or update the code graph of this session's project",
            hint: "[build|update|status|help] [path] [--code-only] [--force] [--no-viz]",
        }),
        route: Some("/dsh-graphify"),
        ..Wiring::TOOLS
    },
    check_config: dsh_graphs::config::check::<super::settings::Settings>,
    files: Vec::new,
    stock: Stock {
        server_name: "graphify",
        variables: &["GH_TOKEN", "GITHUB_TOKEN"],
        secret_key: None,
        call_timeout_ms: 300_000,
        advice: "",
    },
};

const HELP: &str = "\
/graphify [build] [path]   Index a project from nothing
/graphify update [path]    Take in what has changed
/graphify status           Say whether this session's graph is fresh
A path starts at the session's workspace. `/graphify build --help` lists the options.";

#[derive(Parser)]
#[command(name = "/graphify", bin_name = "/graphify", no_binary_name = true)]
struct Typed {
    #[command(subcommand)]
    command: Command,
}

/// Runs what the user typed after `/graphify`. The user chose the path, so it may lie anywhere.
pub fn slash(
    projects: &Projects,
    warnings: &[String],
    workspace: &Path,
    input: &str,
    control: &Control<'_>,
) -> anyhow::Result<Reply> {
    let mut words =
        cbm_bridge::split_arguments(input).map_err(|_| anyhow!("a quote is never closed"))?;
    match words.first().map(String::as_str) {
        Some("help" | "--help" | "-h") => return Ok(Reply::text(HELP)),
        Some("build" | "update" | "status") => {}
        _ => words.insert(0, "build".into()),
    }
    let (job, mut options) = match Typed::try_parse_from(words).map(|typed| typed.command) {
        Ok(Command::Build { options, engine }) => (Job::Build(engine.map(Into::into)), options),
        Ok(Command::Update(options)) => (Job::Update, options),
        Ok(Command::Status) => {
            let project = projects.find(workspace, None)?;
            let status = Status::of(&project, &projects.settings.setup(warnings));
            return Ok(Reply::text(status.to_string().trim_end()));
        }
        Ok(_) => unreachable!("the first word is one of the three"),
        Err(usage) => {
            return Ok(Reply {
                is_error: usage.use_stderr(),
                ..Reply::text(usage.to_string().trim_end())
            });
        }
    };
    options.path = options.path.as_deref().map(dsh::expand_home);
    if let Some(path) = &options.path {
        ensure!(
            workspace.join(path).exists(),
            "`{}` is neither a folder nor a command.\n{HELP}",
            path.display()
        );
    }
    building::run(projects, workspace, job, &options, control)
}
