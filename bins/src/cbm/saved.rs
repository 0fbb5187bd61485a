//! The settings that the user has saved in DSH.
//!
//! They are a section of DSH's settings document. DSH 0.1.7 dropped that, so where a save does not show up
//! in it, they go into a file of our own, which then takes its place.

use std::path::PathBuf;

use anyhow::Context;
use serde_json::json;
use serde_yaml::Value;

use super::verbatim;
use crate::dsh;

/// Our section in DSH's settings document.
pub const SECTION: &str = "codebase-memory-mcp";

/// Our own file, then DSH's. None unless the plugin started us.
pub fn files() -> Vec<PathBuf> {
    let home = dsh::is_hosted().then(dsh::home).and_then(Result::ok);
    home.into_iter().flat_map(|home| [home.join("dsh-cbm.yaml"), home.join("settings.yaml")]).collect()
}

/// The section, or null.
pub fn read() -> anyhow::Result<Value> {
    let Some(file) = files().into_iter().find(|file| file.is_file()) else { return Ok(Value::Null) };
    let document = verbatim::read_yaml(&file).with_context(|| format!("cannot use {}", file.display()))?;
    Ok(document[SECTION].clone())
}

/// Makes sure that [`read`] gives `section` from now on.
pub fn ensure(section: &serde_json::Value) -> anyhow::Result<()> {
    let stored = read()?;
    if *section != if stored.is_null() { json!({}) } else { json!(stored) } {
        dsh::replace_file(&files()[0], &serde_yaml::to_string(&json!({SECTION: section}))?)?;
    }
    Ok(())
}
