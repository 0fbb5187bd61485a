//! Lets the command line use the settings of the plugin's row, so that both mean the same data.

use std::path::PathBuf;

use serde_yaml::Mapping;

use super::Plugin;
use super::layers::Layer;
use crate::{cli, hosted, yaml};

/// The config file for a command. If the user named none, it is the row's, and
/// [`config::load`](crate::config::load) will put the row's other keys on top. The user is told.
pub fn share_settings(plugin: &Plugin, named: Option<PathBuf>) -> Option<PathBuf> {
    if named.is_some() || hosted::is_hosted() {
        return named;
    }
    let (source, mut settings) = row_settings(plugin)?;
    let source = source.display();
    settings.retain(|key, value| {
        let is_computed = yaml::holds_expression(value);
        if is_computed {
            let key = key.as_str().unwrap_or_default();
            cli::note(format_args!(
                "warning: only DSH can compute `{key}` in {source}, so this command does without it."
            ));
        }
        !is_computed
    });
    if settings.is_empty() {
        return None;
    }
    cli::note(format_args!(
        "Using the settings of DSH's row in {source}. --config FILE takes their place."
    ));
    let file = settings.remove("configFile");
    hosted::adopt_row(settings.into());
    Some(file?.as_str()?.into())
}

/// The settings and the file that has them, unless DSH's profiles disagree.
fn row_settings(plugin: &Plugin) -> Option<(PathBuf, Mapping)> {
    let mut found = Vec::new();
    for layer in Layer::all(&super::home().ok()?) {
        // `status` reports a patch that cannot be read.
        let Ok(patch) = layer.patch() else { continue };
        let settings = patch.settings_of(&plugin.package());
        if !settings.is_empty() {
            found.push((layer.patch_file(), settings));
        }
    }
    let (file, settings) = found.pop()?;
    if let Some((other, _)) = found.iter().find(|(_, other)| *other != settings) {
        cli::note(format_args!(
            "warning: {} and {} have different settings, so neither is used. Choose with --config FILE.",
            file.display(),
            other.display()
        ));
        return None;
    }
    Some((file, settings))
}
