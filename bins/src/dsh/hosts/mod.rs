//! Registers a binary as an MCP server of a host other than DSH.
//!
//! Each host keeps its servers in a table of a JSON or TOML file. Only our own entry is edited, and in
//! it only the keys that we write, so the user's comments and settings stay.

mod json;
mod servers;
mod toml;

use std::env;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::ValueEnum;
use etcetera::BaseStrategy;
use serde::Serialize;
use serde_json::{Map, Value, json};

use self::json::JsonServers;
use self::servers::Servers;
use self::toml::TomlServers;
use super::patch::Row;
use super::{Plugin, files, stock};

/// A program that runs MCP servers.
#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Host {
    Claude,
    Codex,
    Cursor,
    Gemini,
    Opencode,
    Vscode,
}

/// One of a host's two files: the user's own, or that of the repository in the current folder.
#[derive(Serialize)]
pub struct HostConfig {
    pub host: Host,
    pub file: PathBuf,
}

impl Host {
    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Cursor => "Cursor",
            Self::Gemini => "Gemini CLI",
            Self::Opencode => "opencode",
            Self::Vscode => "VS Code",
        }
    }

    /// The file that holds the user's servers.
    pub fn user_config(self) -> anyhow::Result<HostConfig> {
        let home = env::home_dir().context("there is no home folder")?;
        let folder = |variable: &str, default: PathBuf| match env::var_os(variable) {
            Some(folder) if !folder.is_empty() => folder.into(),
            _ => default,
        };
        let file = match self {
            Self::Claude => folder("CLAUDE_CONFIG_DIR", home).join(".claude.json"),
            Self::Codex => folder("CODEX_HOME", home.join(".codex")).join("config.toml"),
            Self::Cursor => home.join(".cursor/mcp.json"),
            Self::Gemini => folder("GEMINI_CLI_HOME", home).join(".gemini/settings.json"),
            Self::Opencode => {
                opencode_file(&folder("XDG_CONFIG_HOME", home.join(".config")).join("opencode"))
            }
            Self::Vscode => {
                let folders = etcetera::base_strategy::choose_native_strategy()?;
                let base = if cfg!(target_os = "macos") {
                    folders.data_dir()
                } else {
                    folders.config_dir()
                };
                base.join("Code/User/mcp.json")
            }
        };
        Ok(HostConfig { host: self, file })
    }

    /// The file that holds the servers of the repository around the current folder, or else of that folder.
    pub fn project_config(self) -> anyhow::Result<HostConfig> {
        let here = env::current_dir()?;
        let repository = here.ancestors().find(|folder| folder.join(".git").exists());
        let root = repository.unwrap_or(&here);
        let file = match self {
            Self::Claude => root.join(".mcp.json"),
            Self::Codex => root.join(".codex/config.toml"),
            Self::Cursor => root.join(".cursor/mcp.json"),
            Self::Gemini => root.join(".gemini/settings.json"),
            Self::Opencode => opencode_file(root),
            Self::Vscode => root.join(".vscode/mcp.json"),
        };
        Ok(HostConfig { host: self, file })
    }

    /// The keys that we write in our entry. Claude Code and opencode pass on their whole environment.
    fn entry(self, plugin: &Plugin, row: Row<'_>) -> anyhow::Result<Map<String, Value>> {
        let command = row.binary;
        let args = stock::arguments(row);
        let timeout_ms = plugin.stock.call_timeout_ms;
        let mut variables = stock::variables(plugin, row)?;
        variables.push("DSH_HOME".to_owned());
        let references = |prefix: &str| -> Value {
            let reference = |name: &String| (name.clone(), format!("${{{prefix}{name}}}"));
            variables.iter().map(reference).collect()
        };
        let entry = match self {
            Self::Claude => json!({"type": "stdio", "command": command, "args": args}),
            Self::Codex => json!({
                "command": command, "args": args, "env_vars": variables, "tool_timeout_sec": timeout_ms / 1000,
            }),
            Self::Cursor | Self::Vscode => json!({
                "type": "stdio", "command": command, "args": args, "env": references("env:"),
            }),
            Self::Gemini => {
                json!({"command": command, "args": args, "env": references(""), "timeout": timeout_ms})
            }
            Self::Opencode => json!({"type": "local", "command": ([vec![command], args].concat())}),
        };
        Ok(serde_json::from_value(entry)?)
    }
}

fn opencode_file(folder: &Path) -> PathBuf {
    let with_comments = folder.join("opencode.jsonc");
    if with_comments.exists() {
        with_comments
    } else {
        folder.join("opencode.json")
    }
}

impl HostConfig {
    /// The files that have this product, for the user or for the current repository.
    pub fn all_with(plugin: &Plugin) -> Vec<Self> {
        let mut found: Vec<Self> = Vec::new();
        for host in Host::value_variants() {
            for config in [host.user_config(), host.project_config()]
                .into_iter()
                .flatten()
            {
                // In the home folder, a host's two files may be one.
                let is_new = found.iter().all(|known| known.file != config.file);
                if is_new
                    && config
                        .read()
                        .is_ok_and(|servers| has_ours(&*servers, plugin))
                {
                    found.push(config);
                }
            }
        }
        found
    }

    /// Adds our entry or brings it up to date, and says what happened.
    pub fn install(&self, plugin: &Plugin, row: Row<'_>) -> anyhow::Result<String> {
        let name = plugin.stock.server_name;
        let program = plugin.program();
        let _lock = self.lock()?;
        let mut servers = self.read()?;
        let before = servers.text();
        let existing = servers.get(name);
        ensure!(
            existing.is_none() || has_ours(&*servers, plugin),
            "{} has another server named `{name}`; rename or remove it first",
            self.file.display()
        );
        for (key, ours) in self.host.entry(plugin, row)? {
            let theirs = existing.as_ref().and_then(|entry| entry.get(&key));
            let value = merged(&key, ours, theirs);
            if theirs != Some(&value) {
                servers
                    .set(name, &key, &value)
                    .with_context(|| self.failure())?;
            }
        }

        let title = self.host.title();
        let file = self.file.display();
        if servers.text() == before {
            return Ok(format!(
                "{program} is already registered for {title} in {file}."
            ));
        }
        let backup = files::save_with_backup(&self.file, &servers.text())?;
        Ok(format!(
            "Registered {program} for {title} in {file}.{backup}\nIf {title} is running, restart it."
        ))
    }

    /// Takes our entry out, and says what happened.
    pub fn uninstall(&self, plugin: &Plugin) -> anyhow::Result<String> {
        let program = plugin.program();
        let file = self.file.display();
        if !has_ours(&*self.read()?, plugin) {
            return Ok(format!("{program} is not registered in {file}."));
        }
        let _lock = self.lock()?;
        let mut servers = self.read()?;
        servers.remove(plugin.stock.server_name);
        let backup = files::save_with_backup(&self.file, &servers.text())?;
        Ok(format!("Removed {program} from {file}.{backup}"))
    }

    /// The lock is not beside the file, where it would litter a repository.
    fn lock(&self) -> anyhow::Result<std::fs::File> {
        files::lock(
            &etcetera::choose_base_strategy()?
                .cache_dir()
                .join("dsh-graphs"),
        )
    }

    fn read(&self) -> anyhow::Result<Box<dyn Servers>> {
        let parse = || -> anyhow::Result<Box<dyn Servers>> {
            let text = match std::fs::read_to_string(&self.file) {
                Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
                text => text?,
            };
            Ok(match self.host {
                Host::Codex => Box::new(TomlServers::parse(&text, "mcp_servers")?),
                Host::Opencode => Box::new(JsonServers::parse(&text, "mcp")?),
                Host::Vscode => Box::new(JsonServers::parse(&text, "servers")?),
                Host::Claude | Host::Cursor | Host::Gemini => {
                    Box::new(JsonServers::parse(&text, "mcpServers")?)
                }
            })
        };
        parse().with_context(|| self.failure())
    }

    fn failure(&self) -> String {
        format!("cannot edit {}", self.file.display())
    }
}

/// Whether the entry under our name runs this product, from any folder.
fn has_ours(servers: &dyn Servers, plugin: &Plugin) -> bool {
    let Some(entry) = servers.get(plugin.stock.server_name) else {
        return false;
    };
    // opencode puts the program and its arguments in one list.
    let command = entry["command"].get(0).unwrap_or(&entry["command"]);
    let program = Path::new(command.as_str().unwrap_or_default()).file_stem();
    program.is_some_and(|name| *name == *plugin.program())
}

/// The value for `key` in our entry. What the user has added or tuned wins, but the command is ours.
fn merged(key: &str, ours: Value, theirs: Option<&Value>) -> Value {
    match (key, ours, theirs) {
        ("env", Value::Object(mut ours), Some(Value::Object(theirs))) => {
            ours.extend(theirs.clone());
            ours.into()
        }
        ("env_vars", Value::Array(ours), Some(Value::Array(theirs))) => {
            let added = ours.into_iter().filter(|name| !theirs.contains(name));
            theirs.iter().cloned().chain(added).collect()
        }
        ("timeout" | "tool_timeout_sec", _, Some(theirs)) => theirs.clone(),
        (_, ours, _) => ours,
    }
}
