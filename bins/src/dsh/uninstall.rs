//! Takes a plugin out of DSH.

use anyhow::Context;

use super::layers::{self, Kind, Layer};
use super::{Plugin, files};

/// Removes the row from one profile or from wherever it is, and says what happened.
pub fn from_dsh(plugin: &Plugin, profile: Option<&str>) -> anyhow::Result<String> {
    let home = super::home()?;
    let target = Layer::new(&home, profile)?;
    let absent = format!(
        "{} is not registered in {}.",
        plugin.program(),
        home.display()
    );
    if !home.exists() {
        return Ok(absent);
    }
    let _lock = files::lock(&layers::packages(&home))?;

    let mut lines = Vec::new();
    let mut is_package_needed = false;
    for layer in Layer::all(&home) {
        let mut mounts = layer.mounts(plugin, &home)?;
        let is_chosen = profile.is_none() || layer == target;
        if is_chosen && mounts.iter().any(|mount| mount.kind == Kind::Row) {
            lines.push(remove_row(plugin, &layer)?);
            mounts.retain(|mount| mount.kind != Kind::Row);
        }
        for mount in mounts.iter().filter(|mount| mount.binary.is_some()) {
            is_package_needed |= mount.kind == Kind::Row;
            lines.push(format!(
                "It is still {}. To remove it, {}.",
                mount.describe(plugin),
                mount.removal(plugin)
            ));
        }
    }

    let package = layers::packages(&home).join(plugin.package());
    if !is_package_needed && package.exists() {
        std::fs::remove_dir_all(&package)
            .with_context(|| format!("cannot remove {}", package.display()))?;
    }
    if lines.is_empty() {
        return Ok(absent);
    }
    Ok(lines.join("\n"))
}

/// The row's settings are put aside first. Without them, the next install could open another vault.
fn remove_row(plugin: &Plugin, layer: &Layer) -> anyhow::Result<String> {
    let file = layer.patch_file();
    let patch = layer.patch()?;
    let settings = patch.settings_of(&plugin.package());
    let patch = patch.without(&plugin.package());
    let patch = patch.with_context(|| format!("cannot edit {}", file.display()))?;

    let mut kept = String::new();
    if !settings.is_empty() {
        let aside = layer.removed_settings_file(plugin);
        files::replace_file(&aside, &crate::yaml::to_text(&settings)?)?;
        kept = format!(
            "\nIts settings are kept in {}, and the next install brings them back.",
            aside.display()
        );
    }
    let backup = files::save_with_backup(&file, patch.text())?;
    Ok(format!(
        "Removed {} from {}.{backup}{kept}",
        plugin.program(),
        file.display()
    ))
}
