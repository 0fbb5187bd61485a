//! The plugin as an npm package: the shared host half, a browser half, and a manifest that sets it apart.

use std::path::{Path, PathBuf};

use anyhow::Context;
use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

use super::Plugin;
use super::patch::Row;
use crate::{config, javascript};

/// What a package, a profile and the DSH home each call their patch.
pub const PATCH_FILE: &str = "cordis.patch.yml";

static HOST: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/dsh/host");
static BROWSER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/dsh/browser");

/// Every file but the manifest and the patch, which name the binary.
fn sources(plugin: &Plugin) -> Vec<(String, String)> {
    let mut files = vec![("client.js".to_owned(), client(plugin))];
    for file in HOST.files() {
        let text = String::from_utf8_lossy(file.contents());
        files.push((file.path().display().to_string(), text.into_owned()));
    }
    for (name, text) in (plugin.files)() {
        files.push((name, text.to_owned()));
    }
    files
}

/// DSH loads one classic script, and lends it React through `require`.
fn client(plugin: &Plugin) -> String {
    let entry = format!("{}.js", plugin.product);
    let script = javascript::link(&BROWSER, &entry);
    let id = json!(plugin.package());
    format!(
        "window.__ModuleLoader__.load({{ id: {id}, factory: (require) => {{\n'use strict';\n{script}\
         const apply = modules['shared.js'].guarded(modules['{entry}'].apply);\n\
         return {{ inject: ['slots'], apply }};\n}} }});\n"
    )
}

/// Writes the package. It declares no dependency, since a newer DSH enforces their ranges.
pub fn write(plugin: &Plugin, row: Row<'_>, folder: &Path) -> anyhow::Result<()> {
    let manifest = json!({
        "name": row.package,
        "version": env!("CARGO_PKG_VERSION"),
        "description": format!("Runs {} inside DeepSeek Harness", plugin.program()),
        "license": env!("CARGO_PKG_LICENSE"),
        "type": "module",
        "main": "index.js",
        "exports": {".": "./index.js", "./client": "./client.js", "./package.json": "./package.json"},
        "dsh": {"bundle": {"patch": format!("./{PATCH_FILE}")}, "client": {"platform": "web", "inject": []}},
        "dshGraphs": {"program": plugin.program(), "binary": row.binary, "wiring": plugin.wiring},
    });
    let named = [
        (PATCH_FILE.into(), row.block()),
        ("package.json".into(), format!("{manifest:#}\n")),
    ];
    for (name, text) in sources(plugin).into_iter().chain(named) {
        let path = folder.join(name);
        if !holds(&path, &text) {
            let written = std::fs::create_dir_all(path.with_file_name(""))
                .and_then(|()| std::fs::write(&path, text));
            written.with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    Ok(())
}

/// Whether the package's code is what this binary would write. The skill is the user's to edit.
pub fn is_current(plugin: &Plugin, folder: &Path) -> bool {
    sources(plugin)
        .iter()
        .all(|(name, text)| !name.ends_with(".js") || holds(&folder.join(name), text))
}

fn holds(path: &Path, text: &str) -> bool {
    std::fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes())
}

/// A folder's `package.json`, or null.
pub fn manifest(folder: &Path) -> Value {
    let text = config::read_text(&folder.join("package.json")).unwrap_or_default();
    serde_json::from_str(&text).unwrap_or_default()
}

/// The binary that the package starts when its row names none. For a package from npm, that binary's launcher.
pub fn binary(folder: &Path) -> Option<PathBuf> {
    let manifest = manifest(folder);
    let ours = &manifest["dshGraphs"];
    match ours["binary"].as_str() {
        Some(path) => Some(path.into()),
        None => Some(folder.join(manifest["bin"][ours["program"].as_str()?].as_str()?)),
    }
}

/// Whether the package was published with binaries of its own, and not written by `install`.
pub fn is_from_npm(folder: &Path) -> bool {
    manifest(folder)["optionalDependencies"].is_object()
}
