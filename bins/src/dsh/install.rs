//! Puts a plugin into DSH.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use serde_yaml::Mapping;

use super::layers::{self, Kind, Layer};
use super::patch::Row;
use super::{Plugin, files, package};
use crate::{cli, config, yaml};

/// Writes the package to `folder`, and says how to add it.
pub fn as_bundle(plugin: &Plugin, row: Row<'_>, folder: &Path) -> anyhow::Result<String> {
    let is_empty = std::fs::read_dir(folder).map_or(true, |mut entries| entries.next().is_none());
    let is_ours = package::manifest(folder)["name"] == row.package;
    ensure!(
        is_empty || is_ours,
        "{} holds other files; name a new folder",
        folder.display()
    );
    package::write(plugin, row, folder)?;
    let folder = folder.display();
    Ok(format!(
        "Wrote {folder}. Add it with:\n  dsh plugin --profile web add \"link:{folder}\""
    ))
}

/// Adds the row for one profile or for all, and says what happened.
pub fn in_dsh(plugin: &Plugin, row: Row<'_>, profile: Option<&str>) -> anyhow::Result<String> {
    let home = super::home()?;
    let target = Layer::new(&home, profile)?;
    let _lock = files::lock(&layers::packages(&home))?;
    let patch = target.patch()?;
    for layer in Layer::all(&home) {
        if layer.meets(&target) {
            refuse_duplicates(plugin, &home, &layer, &target)?;
        }
    }

    let file = target.patch_file();
    let before = patch.text().to_owned();
    let aside = target.removed_settings_file(plugin);
    let is_restoring = aside.exists() && !patch.has_row(row.package);
    let patch = if is_restoring {
        patch.with_new(row, read_settings(&aside)?)
    } else {
        patch.with(row)
    };
    let patch = patch.with_context(|| format!("cannot edit {}", file.display()))?;
    // The package comes first, since DSH does not boot from a row without one.
    package::write(plugin, row, &layers::packages(&home).join(row.package))?;

    let program = plugin.program();
    let place = match profile {
        Some(name) => format!("the profile {name} in {}", file.display()),
        None => format!("every profile in {}", file.display()),
    };
    let mut report = if patch.text() == before {
        format!("{program} is already registered for {place}.")
    } else {
        let backup = files::save_with_backup(&file, patch.text())?;
        format!("Registered {program} for {place}.{backup}")
    };
    if is_restoring {
        std::fs::remove_file(&aside)?;
        report += "\nThe row has the settings that it had before it was uninstalled.";
    }
    Ok(report + "\nIts settings go under that row's `config`. If DSH is running, restart it.")
}

fn read_settings(file: &Path) -> anyhow::Result<Mapping> {
    let read = || {
        let settings = yaml::parse_with_expressions(&config::read_text(file)?)?;
        settings
            .as_mapping()
            .cloned()
            .context("it is not a mapping")
    };
    read().with_context(|| format!("cannot use {}; correct or remove it", file.display()))
}

fn refuse_duplicates(
    plugin: &Plugin,
    home: &Path,
    layer: &Layer,
    target: &Layer,
) -> anyhow::Result<()> {
    let patch = layer.patch()?;
    let name = plugin.package();
    for mount in layer.mounts(plugin, home)? {
        // Even a disabled row of ours holds the id.
        let is_harmless = if mount.kind == Kind::Row {
            layer == target
        } else {
            mount.disabled
        };
        if !is_harmless {
            let subject = if mount.binary.is_some() {
                "it is already "
            } else {
                ""
            };
            let found = mount.describe(plugin);
            let removal = mount.removal(plugin);
            bail!(
                "{subject}{found}, and DSH cannot load the tools twice. First {removal}; your data stays"
            );
        }
    }
    let file = layer.patch_file();
    let is_id_taken = patch
        .inserted()
        .iter()
        .any(|row| row["id"] == *name && row["name"] != *name);
    ensure!(
        !is_id_taken,
        "another row in {} has the id {name}; give it another",
        file.display()
    );
    if patch
        .overrides()
        .any(|entry| entry["name"] == plugin.replaces && !entry["config"].is_null())
    {
        cli::note(format_args!(
            "warning: {} has settings for {}. To keep them, copy them into the `config` of the row {name}.",
            file.display(),
            plugin.replaces
        ));
    }
    Ok(())
}
