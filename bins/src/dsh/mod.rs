//! A binary as a plugin of DeepSeek Harness (DSH): its package, its row, and what the plugin hands it.

mod command;
mod executable;
mod files;
mod hosts;
mod install;
mod layers;
mod package;
mod patch;
mod registration;
mod shared_settings;
mod stock;
mod uninstall;

use std::path::{Path, PathBuf};

use anyhow::Context;
pub use command::{Command, run};
pub use files::replace_file;
pub use patch::{Patch, Row};
pub use registration::Registration;
use serde::Serialize;
pub use shared_settings::share_settings;

pub use crate::hosted::{is_hosted, row_config};
pub use crate::yaml::refuse_expressions;

/// What sets one binary's plugin apart from the other three.
pub struct Plugin {
    /// The binary's name without `dsh-`. Its browser half is the module of this name in `dsh/browser/`.
    pub product: &'static str,
    /// The npm package of the TypeScript plugin that this one replaces.
    pub replaces: &'static str,
    /// What the host half wires up.
    pub wiring: Wiring,
    /// More files for the package, as paths and texts.
    pub files: fn() -> Vec<(String, &'static str)>,
    /// Fails if the binary could not use this config.
    pub check_config: fn(Option<&Path>) -> anyhow::Result<()>,
    /// What DSH's stock MCP bridge and other hosts need.
    pub stock: Stock,
}

/// Read by the host half from `package.json`. `bins/dsh/host/types.js` says what each field does.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub struct Wiring {
    pub prompt_order: u32,
    pub route: Option<&'static str>,
    pub command: Option<SlashCommand>,
    pub skill: Option<&'static str>,
    pub settings: Option<&'static str>,
    pub relayed: Option<Relayed>,
}

impl Wiring {
    /// Tools and a prompt section, and nothing more.
    pub const TOOLS: Self = Self {
        prompt_order: 110,
        route: None,
        command: None,
        skill: None,
        settings: None,
        relayed: None,
    };
}

/// A command that the user types in a session. It runs as `dsh/command`.
#[derive(Serialize)]
pub struct SlashCommand {
    /// Without the slash.
    pub name: &'static str,
    /// For DSH's command menu.
    pub description: &'static str,
    /// Its arguments.
    pub hint: &'static str,
}

/// How the tools of a supervised server are named.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Relayed {
    /// They become `mcp__<server>__<tool>`.
    pub server: &'static str,
    /// These tools keep their bare names.
    pub own_tools: &'static [&'static str],
}

/// What a host that runs it as a plain MCP server must be told.
pub struct Stock {
    /// The middle of the tools' names.
    pub server_name: &'static str,
    /// Variables that the binary reads and the bridge would strip.
    pub variables: &'static [&'static str],
    /// A config key that names one more such variable.
    pub secret_key: Option<&'static str>,
    /// Longer than any of the binary's own limits.
    pub call_timeout_ms: u32,
    /// More lines for the user of such a host, each after a line break.
    pub advice: &'static str,
}

impl Plugin {
    /// The name of the package and the id of its row. Neither can clash with the replaced plugin's.
    fn package(&self) -> String {
        format!("dsh-graphs-{}", self.product)
    }

    fn program(&self) -> String {
        format!("dsh-{}", self.product)
    }
}

/// `$DSH_HOME`, or `~/.dsh`.
pub fn home() -> anyhow::Result<PathBuf> {
    let home = match std::env::var_os("DSH_HOME").filter(|home| !home.is_empty()) {
        Some(named) => expand_home(named.as_ref()),
        None => std::env::home_dir()
            .context("there is no home folder; set DSH_HOME")?
            .join(".dsh"),
    };
    Ok(std::path::absolute(home)?)
}

/// Resolves a leading `~`, for a path that no shell has seen.
pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}
