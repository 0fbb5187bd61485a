//! The binary as a plain MCP server: under DSH's stock bridge, or under another host.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, ensure};
use serde_json::json;
use serde_yaml::Value;

use super::patch::Row;
use super::{Plugin, Stock};
use crate::config;

pub const BRIDGE: &str = "@deepseek-ai/dsh-mcp-client";

pub fn arguments(row: Row<'_>) -> Vec<&str> {
    match row.config_file {
        Some(file) => vec!["serve", "--config", file],
        None => vec!["serve"],
    }
}

/// The variables that the binary reads and a host may strip.
pub fn variables(plugin: &Plugin, row: Row<'_>) -> anyhow::Result<Vec<String>> {
    let mut names: Vec<_> = plugin
        .stock
        .variables
        .iter()
        .map(|&name| name.to_owned())
        .collect();
    if let (Some(key), Some(file)) = (plugin.stock.secret_key, row.config_file)
        && let Some(name) = secret_name(key, file)?
        && !names.contains(&name)
    {
        names.push(name);
    }
    Ok(names)
}

/// The entry for a host that reads `mcpServers`.
pub fn mcp_servers(plugin: &Plugin, row: Row<'_>) -> serde_json::Value {
    json!({"mcpServers": {plugin.stock.server_name: {"command": row.binary, "args": arguments(row)}}})
}

/// The entry for `cordis.patch.yml`.
pub fn patch_entry(plugin: &Plugin, row: Row<'_>) -> anyhow::Result<String> {
    let Stock {
        server_name,
        call_timeout_ms,
        ..
    } = plugin.stock;
    let mut text = format!(
        "- insert:\n    - id: mcp-{server_name}\n      name: '{BRIDGE}'\n      config:\n        \
         serverName: {server_name}\n        transport: stdio\n        command: {}\n        args: {}\n        \
         toolCallTimeoutMs: {call_timeout_ms}\n        env:\n          DSH_HOME: !!js dshHomePath()",
        json!(row.binary),
        json!(arguments(row)),
    );
    for name in variables(plugin, row)? {
        // DSH does not boot if an expression yields no string.
        write!(text, "\n          {name}: !!js process.env.{name} ?? ''")?;
    }
    Ok(text)
}

fn secret_name(key: &str, file: &str) -> anyhow::Result<Option<String>> {
    let config = config::read_yaml(file.as_ref())
        .with_context(|| format!("cannot use the config {file}"))?;
    let Some(name) = config[key].as_str().filter(|name| !name.is_empty()) else {
        return Ok(None);
    };
    let is_name = name
        .chars()
        .all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !name.starts_with(|letter: char| letter.is_ascii_digit());
    ensure!(
        is_name,
        "`{key}` in {file} must be the name of an environment variable"
    );
    Ok(Some(name.into()))
}

/// Whether a stock row runs this binary, or gives its tools the names that the plugin would.
pub fn serves(plugin: &Plugin, config: &Value) -> bool {
    let program = config["command"]
        .as_str()
        .and_then(|command| Path::new(command).file_stem());
    let has_our_names = plugin
        .wiring
        .relayed
        .as_ref()
        .is_some_and(|relayed| config["serverName"] == relayed.server);
    // dsh-cbm may supervise any number of other servers.
    has_our_names
        || (plugin.wiring.relayed.is_none()
            && program.is_some_and(|name| *name == *plugin.program()))
}
