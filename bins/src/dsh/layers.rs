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
    /// The keys that our row sets.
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

    /// Where the settings of a row wait between `uninstall` and the next `install`.
    pub fn removed_settings_file(&self, plugin: &Plugin) -> PathBuf {
        self.folder
            .join(format!("{}.removed.yml", plugin.package()))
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
        let patch = self.patch()?;
        let mut mounts = Vec::new();
        for row in patch.inserted() {
            mounts.extend(self.mount_of_row(plugin, home, row));
        }
        let manifest = package::manifest(&self.folder);
        let bundles = manifest["dsh"]["profile"]["bundles"].as_array();
        for bundle in bundles.into_iter().flatten() {
            mounts.extend(self.mount_of_bundle(plugin, bundle));
        }
        Ok(mounts)
    }

    fn mount_of_row(&self, plugin: &Plugin, home: &Path, row: &Value) -> Option<Mount> {
        let name = row["name"].as_str()?;
        let config = &row["config"];
        let file = self.patch_file();
        let mut mount = if name == plugin.package() {
            let binary = match &config["binary"] {
                Value::String(path) => Some(path.into()),
                _ => package::binary(&packages(home).join(name)),
            };
            Mount {
                settings: setting_keys(config),
                ..self.mount(Kind::Row, file, binary)
            }
        } else if name == plugin.replaces {
            self.mount(Kind::ReplacedRow, file, None)
        } else if name == stock::BRIDGE && stock::serves(plugin, config) {
            let command = config["command"].as_str().map(PathBuf::from);
            self.mount(Kind::StockRow, file, command)
        } else {
            return None;
        };
        mount.disabled = row["disabled"] == true;
        Some(mount)
    }

    fn mount_of_bundle(&self, plugin: &Plugin, bundle: &serde_json::Value) -> Option<Mount> {
        let name = bundle.as_str()?;
        let file = self.folder.join("package.json");
        if name == plugin.package() {
            let binary = package::binary(&self.folder.join("node_modules").join(name));
            Some(self.mount(Kind::Bundle, file, binary))
        } else if name == plugin.replaces {
            Some(self.mount(Kind::ReplacedBundle, file, None))
        } else {
            None
        }
    }

    fn mount(&self, kind: Kind, file: PathBuf, binary: Option<PathBuf>) -> Mount {
        Mount {
            kind,
            profile: self.profile.clone(),
            file,
            binary,
            disabled: false,
            settings: Vec::new(),
        }
    }
}

/// The keys of a row's `config`, but for the paths that `install` wrote.
fn setting_keys(config: &Value) -> Vec<String> {
    let mut keys = Vec::new();
    for (key, value) in config.as_mapping().into_iter().flatten() {
        let is_installed_path = (key == "binary" || key == "configFile") && !is_expression(value);
        if !is_installed_path {
            keys.extend(key.as_str().map(String::from));
        }
    }
    keys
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
