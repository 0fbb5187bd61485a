//! `install` and `uninstall`.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::{Args, Subcommand, ValueEnum};

use super::layers::{self, Kind, Layer};
use super::patch::{Patch, Row};
use super::{Plugin, files, package, stock};
use crate::{cli, config};

/// The subcommands that every binary has for DSH.
#[derive(Subcommand)]
pub enum Command {
    /// Register this binary as a plugin of DeepSeek Harness (DSH)
    Install(Install),
    /// Take the plugin out of DSH again; your data stays
    Uninstall {
        /// Only from this profile [default: from wherever it is]
        #[arg(long, value_name = "NAME")]
        profile: Option<String>,
    },
}

#[derive(Args)]
pub struct Install {
    /// Only for this profile [default: for all]
    #[arg(long, value_name = "NAME", group = "way")]
    profile: Option<String>,
    /// Write a package for `dsh plugin add link:DIR` instead
    #[arg(long, value_name = "DIR", group = "way")]
    bundle: Option<PathBuf>,
    /// Change nothing, and show how to run it as a plain MCP server
    #[arg(long, value_name = "FORM", group = "way", num_args = 0..=1, default_missing_value = "row")]
    print: Option<Form>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    /// The row for DSH's stock MCP bridge
    Row,
    /// The `mcpServers` entry for other hosts
    Json,
}

/// Runs the subcommand. A `config` file is named in what is written, so the server reads it at each start.
pub fn run(plugin: &Plugin, command: Command, config: Option<&Path>) -> anyhow::Result<()> {
    let Install {
        profile,
        bundle,
        print,
    } = match command {
        Command::Install(install) => install,
        Command::Uninstall { profile } => return uninstall(plugin, profile.as_deref()),
    };
    if let Some(file) = config {
        config::read_yaml(file)
            .with_context(|| format!("cannot use the config {}", file.display()))?;
    }
    let (binary, config_file) = (
        absolute(&std::env::current_exe()?)?,
        config.map(absolute).transpose()?,
    );
    let row = Row {
        package: &plugin.package(),
        binary: &binary,
        config_file: config_file.as_deref(),
    };
    match (print, bundle) {
        (Some(Form::Row), _) => cli::print(stock::patch_entry(plugin, row)?),
        (Some(Form::Json), _) => cli::print_json(&stock::mcp_servers(plugin, row)),
        (None, Some(folder)) => write_bundle(plugin, row, absolute(&folder)?.as_ref()),
        (None, None) => install(plugin, row, profile.as_deref()),
    }
}

fn absolute(path: &Path) -> anyhow::Result<String> {
    let path = std::path::absolute(path)?;
    Ok(path
        .to_str()
        .with_context(|| format!("the path {} is not Unicode", path.display()))?
        .into())
}

fn write_bundle(plugin: &Plugin, row: Row<'_>, folder: &Path) -> anyhow::Result<()> {
    let is_empty = std::fs::read_dir(folder).map_or(true, |mut entries| entries.next().is_none());
    let is_ours = package::manifest(folder)["name"] == row.package;
    ensure!(
        is_empty || is_ours,
        "{} holds other files; name a new folder",
        folder.display()
    );
    package::write(plugin, row, folder)?;
    let folder = folder.display();
    cli::print(format_args!(
        "Wrote {folder}. Add it with:\n  dsh plugin --profile web add \"link:{folder}\""
    ))
}

fn install(plugin: &Plugin, row: Row<'_>, profile: Option<&str>) -> anyhow::Result<()> {
    let home = super::home()?;
    let target = Layer::new(&home, profile)?;
    let _lock = files::lock(&layers::packages(&home))?;
    let patch = target.patch()?;
    for layer in Layer::all(&home)
        .iter()
        .filter(|layer| layer.meets(&target))
    {
        refuse_duplicates(plugin, &home, layer, &target)?;
    }

    let (file, before) = (target.patch_file(), patch.text().to_owned());
    let patch = patch
        .with(row)
        .with_context(|| format!("cannot edit {}", file.display()))?;
    // The package comes first, since DSH does not boot from a row without one.
    package::write(plugin, row, &layers::packages(&home).join(row.package))?;
    let scope = profile.map_or("every profile".into(), |name| format!("the profile {name}"));
    let outcome = if patch.text() == before {
        format!(
            "{} is already registered for {scope} in {}.",
            plugin.program(),
            file.display()
        )
    } else {
        format!(
            "Registered {} for {scope} in {}.{}",
            plugin.program(),
            file.display(),
            save(&file, &patch)?
        )
    };
    cli::print(format_args!(
        "{outcome}\nIts settings go under that row's `config`. If DSH is running, restart it."
    ))
}

fn refuse_duplicates(
    plugin: &Plugin,
    home: &Path,
    layer: &Layer,
    target: &Layer,
) -> anyhow::Result<()> {
    let (patch, name) = (layer.patch()?, plugin.package());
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
            let (found, removal) = (mount.describe(plugin), mount.removal(plugin));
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

fn uninstall(plugin: &Plugin, profile: Option<&str>) -> anyhow::Result<()> {
    let (home, name) = (super::home()?, plugin.package());
    let target = Layer::new(&home, profile)?;
    let _lock = home
        .exists()
        .then(|| files::lock(&layers::packages(&home)))
        .transpose()?;
    let (mut lines, mut is_still_needed) = (Vec::new(), false);
    for layer in Layer::all(&home) {
        let (mut mounts, file) = (layer.mounts(plugin, &home)?, layer.patch_file());
        if (profile.is_none() || layer == target)
            && mounts.iter().any(|mount| mount.kind == Kind::Row)
        {
            let patch = layer
                .patch()?
                .without(&name)
                .with_context(|| format!("cannot edit {}", file.display()))?;
            lines.push(format!(
                "Removed {} from {}.{}",
                plugin.program(),
                file.display(),
                save(&file, &patch)?
            ));
            mounts.retain(|mount| mount.kind != Kind::Row);
        }
        for mount in mounts.iter().filter(|mount| mount.binary.is_some()) {
            is_still_needed |= mount.kind == Kind::Row;
            lines.push(format!(
                "It is still {}. To remove it, {}.",
                mount.describe(plugin),
                mount.removal(plugin)
            ));
        }
    }
    let folder = layers::packages(&home).join(&name);
    if !is_still_needed && folder.exists() {
        std::fs::remove_dir_all(&folder)
            .with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    if lines.is_empty() {
        lines.push(format!(
            "{} is not registered in {}.",
            plugin.program(),
            home.display()
        ));
    }
    cli::print(lines.join("\n"))
}

/// Writes the patch file, and says where the old one is.
fn save(file: &Path, patch: &Patch) -> anyhow::Result<String> {
    let backup = files::back_up(file)?;
    files::replace_file(file, patch.text())?;
    Ok(backup
        .map(|copy| format!("\nThe file as it was is kept as {}.", copy.display()))
        .unwrap_or_default())
}
