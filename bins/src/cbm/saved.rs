//! The settings that the user has saved in DSH.
//!
//! They are a section of DSH's settings document. DSH 0.1.7 dropped that, so where a save does not show up
//! in it, they go into a file of our own, which then takes its place.

use std::path::{Path, PathBuf};

use anyhow::Context;
use dsh_graphs::dsh;
use serde_json::{Map, json};
use serde_yaml::Value;

use super::verbatim;

/// Our section in DSH's settings document.
pub const SECTION: &str = "codebase-memory-mcp";

const OWN_FILE: &str = "dsh-cbm.yaml";
/// Our own file, then DSH's. A later DSH renames its document at the first start, and imports only its own sections.
const FILES: [&str; 3] = [OWN_FILE, "settings.yaml", "settings.yaml.imported"];
/// The format of our own file. One that was written by hand need not name it.
const VERSION: u64 = 1;

/// The first of these that exists counts. None unless the plugin started us.
pub fn files() -> Vec<PathBuf> {
    let home = dsh::is_hosted().then(dsh::home).and_then(Result::ok);
    home.into_iter()
        .flat_map(|home| FILES.map(|name| home.join(name)))
        .collect()
}

/// The section, or null.
pub fn read() -> anyhow::Result<Value> {
    let Some(file) = files().into_iter().find(|file| file.is_file()) else {
        return Ok(Value::Null);
    };
    section_of(&file).with_context(|| format!("cannot use {}", file.display()))
}

/// The section as the card edits it; empty if there is none.
pub fn read_object() -> anyhow::Result<Map<String, serde_json::Value>> {
    let section: Option<_> =
        serde_yaml::from_value(read()?).context("cannot use the saved settings")?;
    Ok(section.unwrap_or_default())
}

/// Makes sure that [`read`] gives `section` from now on.
pub fn ensure(section: &serde_json::Value) -> anyhow::Result<()> {
    if section.as_object() != Some(&read_object()?) {
        let document = serde_yaml::to_string(&json!({"version": VERSION, SECTION: section}))?;
        dsh::replace_file(&dsh::home()?.join(OWN_FILE), &document)?;
    }
    Ok(())
}

fn section_of(file: &Path) -> anyhow::Result<Value> {
    let document = verbatim::read_yaml(file, |document| document[SECTION].clone())?;
    let is_known = !file.ends_with(OWN_FILE)
        || document
            .get("version")
            .is_none_or(|version| *version == VERSION);
    anyhow::ensure!(
        is_known,
        "it was written by a newer release; upgrade dsh-cbm, or remove the file"
    );
    Ok(document[SECTION].clone())
}
