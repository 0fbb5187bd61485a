//! The DSH plugin, and its `/graphify` command.

use std::path::Path;

use anyhow::anyhow;
use clap::Parser;
use dsh_graphs::dsh::{self, Plugin, SlashCommand, Stock, Wiring};
use dsh_graphs::mcp::Reply;
use graphify_core::Control;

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
            hint: "[build|update] [path] [--code-only] [--force] [--no-viz]",
        }),
        ..Wiring::TOOLS
    },
    files: Vec::new,
    stock: Stock {
        server_name: "graphify",
        variables: &["GH_TOKEN", "GITHUB_TOKEN"],
        secret_key: None,
        call_timeout_ms: 300_000,
    },
};

#[derive(Parser)]
#[command(name = "/graphify", bin_name = "/graphify", no_binary_name = true)]
struct Typed {
    #[command(subcommand)]
    command: Command,
}

/// Runs what the user typed after `/graphify`. The user chose the path, so it may lie anywhere.
pub fn slash(
    projects: &Projects,
    workspace: &Path,
    input: &str,
    control: &Control<'_>,
) -> anyhow::Result<Reply> {
    let mut words =
        cbm_bridge::split_arguments(input).map_err(|_| anyhow!("a quote is never closed"))?;
    if !matches!(words.first().map(String::as_str), Some("build" | "update")) {
        words.insert(0, "build".into());
    }
    let (job, mut options) = match Typed::try_parse_from(words).map(|typed| typed.command) {
        Ok(Command::Build { options, engine }) => (Job::Build(engine.map(Into::into)), options),
        Ok(Command::Update(options)) => (Job::Update, options),
        Ok(_) => unreachable!("the first word is one of the two"),
        Err(usage) => {
            return Ok(Reply {
                is_error: usage.use_stderr(),
                ..Reply::text(usage.to_string().trim_end())
            });
        }
    };
    options.path = options.path.as_deref().map(dsh::expand_home);
    building::run(projects, workspace, job, &options, control)
}
