//! `dsh-cbm`: the command line of the supervisor.

mod plugin;
mod saved;
mod serve;
mod source;
mod status;
mod verbatim;
mod watcher;

use std::path::PathBuf;
use std::process::ExitCode;

use cbm_bridge::{Bridge, BridgeOptions};
use clap::{Args, Parser, Subcommand};
use dsh_graphs::{cli, dsh};
use etcetera::BaseStrategy;
use tracing::level_filters::LevelFilter;

use self::source::Source;

const EXAMPLES: &str = "\
Examples:
  dsh-cbm status                        Try to start the server, and say what is wrong
  dsh-cbm serve                         Serve codebase-memory-mcp to an MCP host
  dsh-cbm serve --config cbm.yaml       The same, relaunching it when the file changes
  dsh-cbm serve -- graphify-mcp g.json  Supervise another stdio MCP server";

/// Keeps codebase-memory-mcp, or any stdio MCP server, working, and says why when it cannot.
#[derive(Parser)]
#[command(name = "dsh-cbm", version, after_help = EXAMPLES)]
struct Arguments {
    /// YAML settings, alone or as the `codebase-memory-mcp:` section of DSH's settings document
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve MCP on stdin and stdout
    Serve(Child),
    /// Try to start the server and print the diagnosis; exits with 1 if it does not start
    Status {
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        child: Child,
    },
    #[command(flatten)]
    Dsh(dsh::Command),
}

#[derive(Args)]
struct Child {
    /// The server and its arguments, in place of exePath and extraArgs
    #[arg(last = true, value_name = "COMMAND")]
    command_line: Vec<String>,
}

fn main() -> ExitCode {
    let Arguments { config, command } = Arguments::parse();
    match command {
        Command::Serve(child) => cli::run_logging(LevelFilter::INFO, || {
            cli::block_on(serve::run(Source::new(config, child.command_line)))
        }),
        Command::Dsh(command) => {
            cli::run(|| dsh::run::<Arguments>(&plugin::PLUGIN, command, config.as_deref()))
        }
        // The report says all that the log would.
        Command::Status { json, child } => cli::run_logging(LevelFilter::ERROR, || {
            let config = dsh::share_settings(&plugin::PLUGIN, config);
            cli::block_on(status::run(Source::new(config, child.command_line), json))
        }),
    }
}

fn bridge(source: Source) -> Bridge {
    let cache = etcetera::choose_base_strategy()
        .ok()
        .map(|folders| folders.cache_dir());
    let options = BridgeOptions::default().cache_dir(cache.map(|cache| cache.join("dsh-cbm")));
    let options = if dsh::is_hosted() {
        plugin::offer(options)
    } else {
        options
    };
    Bridge::new(move || source.load(), options)
}
