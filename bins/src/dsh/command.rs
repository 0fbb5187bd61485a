//! The subcommands that every binary has: `install`, `uninstall` and `completions`.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use clap::builder::PossibleValuesParser;
use clap::{Args, CommandFactory, Subcommand, ValueEnum};

use super::hosts::{Host, HostConfig};
use super::patch::Row;
use super::{Plugin, executable, install, stock, uninstall};
use crate::cli;

/// The subcommands that every binary has.
#[derive(Subcommand)]
pub enum Command {
    /// Register this binary in DeepSeek Harness (DSH), or with --host in another MCP host
    Install(Install),
    /// Take it out again; your data stays
    Uninstall(Target),
    /// Print the completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Target {
    /// Only this profile of DSH [default: all]
    #[arg(long, value_name = "NAME", group = "way")]
    profile: Option<String>,
    /// This MCP host instead of DSH
    // Text, because it shares its value with dsh-nebula's global `--host`.
    #[arg(long, group = "way", value_parser = host_names())]
    host: Option<String>,
    /// With --host: only for the current repository
    #[arg(long, requires = "host")]
    project: bool,
}

#[derive(Args)]
pub struct Install {
    #[command(flatten)]
    target: Target,
    /// Write a package for `dsh plugin add link:DIR` instead
    #[arg(long, value_name = "DIR", group = "way")]
    bundle: Option<PathBuf>,
    /// Change nothing, and show how to run it as a plain MCP server
    #[arg(long, value_name = "FORM", group = "way", num_args = 0..=1, default_missing_value = "row")]
    print: Option<Form>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    /// The row for DSH's stock MCP bridge
    Row,
    /// The `mcpServers` entry for other hosts
    Json,
}

impl Target {
    fn host_config(&self) -> anyhow::Result<Option<HostConfig>> {
        let Some(name) = &self.host else {
            return Ok(None);
        };
        let host = Host::from_str(name, false)
            .map_err(|_| anyhow!("{name} is not an MCP host; see `install --help`"))?;
        if self.project {
            return host.project_config().map(Some);
        }
        host.user_config().map(Some)
    }
}

fn host_names() -> PossibleValuesParser {
    Host::value_variants()
        .iter()
        .filter_map(Host::to_possible_value)
        .into()
}

/// Runs the subcommand of a binary whose command line is `Arguments`.
/// A `config` file is named in what is written, so the server reads it at each start.
pub fn run<Arguments: CommandFactory>(
    plugin: &Plugin,
    command: Command,
    config: Option<&Path>,
) -> anyhow::Result<()> {
    let report = match command {
        Command::Install(options) => register(plugin, options, config)?,
        Command::Uninstall(target) => match target.host_config()? {
            Some(host) => host.uninstall(plugin)?,
            None => uninstall::from_dsh(plugin, target.profile.as_deref())?,
        },
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(
                shell,
                &mut Arguments::command(),
                plugin.program(),
                &mut script,
            );
            String::from_utf8(script)?
        }
    };
    cli::print(report)
}

fn register(plugin: &Plugin, options: Install, config: Option<&Path>) -> anyhow::Result<String> {
    if config.is_some() {
        (plugin.check_config)(config)?;
    }
    let binary = absolute(&executable::lasting_path(plugin)?)?;
    let config_file = config.map(absolute).transpose()?;
    let row = Row {
        package: &plugin.package(),
        binary: &binary,
        config_file: config_file.as_deref(),
    };
    if let Some(host) = options.target.host_config()? {
        let report = host.install(plugin, row)?;
        return Ok(format!("{report}{}", plugin.stock.advice));
    }
    match (options.print, options.bundle) {
        (Some(Form::Row), _) => stock::patch_entry(plugin, row),
        (Some(Form::Json), _) => Ok(format!("{:#}", stock::mcp_servers(plugin, row))),
        (None, Some(folder)) => install::as_bundle(plugin, row, absolute(&folder)?.as_ref()),
        (None, None) => install::in_dsh(plugin, row, options.target.profile.as_deref()),
    }
}

fn absolute(path: &Path) -> anyhow::Result<String> {
    let path = std::path::absolute(path)?;
    let text = path
        .to_str()
        .with_context(|| format!("the path {} is not Unicode", path.display()))?;
    Ok(text.to_owned())
}
