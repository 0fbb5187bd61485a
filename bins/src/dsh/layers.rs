//! The places from which DSH composes its plugins, and what each holds of one plugin.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use serde::Serialize;
use serde_yaml::Value;

use super::package::{self, PATCH_FILE};
use super::patch::Patch;
use super::{Plugin, stock};
use crate::yaml::is_expression;

/// DSH makes these at their first use. Any other profile must exist already.
const BUILT_IN_PROFILES: [&str; 2] = ["web", "headless"];

/// The DSH home, which all profiles share, or one profile.
#[derive(Clone, PartialEq)]
pub struct Layer {
    pub profile: Option<String>,
    folder: PathBuf,
}

/// One way in which a layer loads the plugin's tools.
#[derive(Serialize)]
pub struct Mount {
    pub kind: Kind,
    pub profile: Option<String>,
    pub file: PathBuf,
    pub binary: Option<PathBuf>,
    pub disabled: bool,
    /// The keys of our row that reach the binary only under DSH.
    pub settings: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    /// The row that `install` writes.
    Row,
    /// The package that `install --bundle` writes.
    Bundle,
    /// A row for the stock MCP bridge.
    StockRow,
    /// The TypeScript plugin, by a row.
    ReplacedRow,
    /// The TypeScript plugin, by `dsh plugin add`.
    ReplacedBundle,
}

/// Where `install` puts a package. Node looks there from every profile.
pub fn packages(home: &Path) -> PathBuf {
    home.join("profiles").join("node_modules")
}

impl Layer {
    pub fn new(home: &Path, profile: Option<&str>) -> anyhow::Result<Self> {
        let Some(name) = profile else {
            return Ok(Self {
                profile: None,
                folder: home.into(),
            });
        };
        let layer = Self {
            profile: Some(name.into()),
            folder: home.join("profiles").join(name),
        };
        ensure!(
            BUILT_IN_PROFILES.contains(&name) || Self::all(home).contains(&layer),
            "there is no profile `{name}` in {}",
            home.join("profiles").display()
        );
        Ok(layer)
    }

    /// The home, then each profile.
    pub fn all(home: &Path) -> Vec<Self> {
        let entries = std::fs::read_dir(home.join("profiles"))
            .into_iter()
            .flatten()
            .flatten();
        let folders =
            entries.filter(|entry| entry.path().is_dir() && entry.path() != packages(home));
        let mut layers: Vec<_> = folders
            .map(|entry| Self {
                profile: Some(entry.file_name().to_string_lossy().into()),
                folder: entry.path(),
            })
            .chain([Self {
                profile: None,
                folder: home.into(),
            }])
            .collect();
        layers.sort_by(|a, b| a.profile.cmp(&b.profile));
        layers
    }

    /// Whether some profile boots with both.
    pub fn meets(&self, other: &Self) -> bool {
        self.profile.is_none() || other.profile.is_none() || self == other
    }

    pub fn patch_file(&self) -> PathBuf {
        self.folder.join(PATCH_FILE)
    }

    pub fn patch(&self) -> anyhow::Result<Patch> {
        let read = || match std::fs::read_to_string(self.patch_file()) {
            Err(error) if error.kind() == ErrorKind::NotFound => Patch::parse(String::new()),
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                bail!("it is not UTF-8; save it as UTF-8")
            }
            text => Patch::parse(text?),
        };
        read().with_context(|| format!("cannot use {}", self.patch_file().display()))
    }

    pub fn mounts(&self, plugin: &Plugin, home: &Path) -> anyhow::Result<Vec<Mount>> {
        let (name, patch) = (plugin.package(), self.patch()?);
        let mount = |kind, file, binary| Mount {
            kind,
            profile: self.profile.clone(),
            file,
            binary,
            disabled: false,
            settings: Vec::new(),
        };
        let path = |value: &Value| value.as_str().map(PathBuf::from);
        let rows = patch.inserted().into_iter().filter_map(|row| {
            let config = &row["config"];
            let (kind, binary) = match row["name"].as_str()? {
                found if found == name => (
                    Kind::Row,
                    path(&config["binary"])
                        .filter(|_| !is_expression(&config["binary"]))
                        .or_else(|| package::binary(&packages(home).join(&name))),
                ),
                found if found == plugin.replaces => (Kind::ReplacedRow, None),
                stock::BRIDGE if stock::serves(plugin, config) => {
                    (Kind::StockRow, path(&config["command"]))
                }
                _ => return None,
            };
            let settings = if kind == Kind::Row {
                hosted_keys(config)
            } else {
                Vec::new()
            };
            Some(Mount {
                disabled: row["disabled"] == true,
                settings,
                ..mount(kind, self.patch_file(), binary)
            })
        });

        let manifest = package::manifest(&self.folder);
        let bundles = manifest["dsh"]["profile"]["bundles"]
            .as_array()
            .into_iter()
            .flatten();
        let bundles = bundles.filter_map(|bundle| {
            let (kind, binary) = match bundle.as_str()? {
                found if found == name => (
                    Kind::Bundle,
                    package::binary(&self.folder.join("node_modules").join(&name)),
                ),
                found if found == plugin.replaces => (Kind::ReplacedBundle, None),
                _ => return None,
            };
            Some(mount(kind, self.folder.join("package.json"), binary))
        });
        Ok(rows.chain(bundles).collect())
    }
}

fn hosted_keys(config: &Value) -> Vec<String> {
    let is_path = |key: &Value| key == "binary" || key == "configFile";
    let settings = config.as_mapping().into_iter().flatten();
    let hosted = settings.filter(|(key, value)| !is_path(key) || is_expression(value));
    hosted
        .filter_map(|(key, _)| key.as_str().map(String::from))
        .collect()
}

impl Mount {
    /// What it is and where.
    pub fn describe(&self, plugin: &Plugin) -> String {
        let what = match self.kind {
            Kind::Row => "registered".into(),
            Kind::Bundle => "added as a bundle".into(),
            Kind::StockRow => "served by the stock MCP bridge".into(),
            Kind::ReplacedRow | Kind::ReplacedBundle => {
                format!("the TypeScript plugin {} is", plugin.replaces)
            }
        };
        format!(
            "{what} in {}{}",
            self.file.display(),
            if self.disabled { " (disabled)" } else { "" }
        )
    }

    /// How the user takes it out.
    pub fn removal(&self, plugin: &Plugin) -> String {
        let profile = self
            .profile
            .as_ref()
            .map(|name| format!(" --profile {name}"))
            .unwrap_or_default();
        match self.kind {
            Kind::Row => format!("run `{} uninstall{profile}`", plugin.program()),
            Kind::Bundle => format!("run `dsh plugin{profile} remove {}`", plugin.package()),
            Kind::ReplacedBundle => format!("run `dsh plugin{profile} remove {}`", plugin.replaces),
            Kind::StockRow | Kind::ReplacedRow => "delete that row".into(),
        }
    }
}
