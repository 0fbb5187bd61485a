//! The config file.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use dsh_graphs::dsh;
use graphify_core::tools::Setup;
use graphify_core::{Engine, Graphify, Locator, Mode, SourceOptions};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub tool_mode: ToolMode,
    pub tool_prefix: String,
    pub enable_prompt_section: bool,
    pub engine: Engine,
    pub freshness: FreshnessSettings,
    #[serde(deserialize_with = "path")]
    pub graph_path: Option<PathBuf>,
    #[serde(deserialize_with = "path")]
    pub cwd: Option<PathBuf>,
    pub auto_detect: bool,
    pub allow_external_projects: bool,
    /// The encoding of files that are not UTF-8.
    #[serde(deserialize_with = "encoding")]
    encoding: Option<String>,
    /// Further extensions, each with its language.
    #[serde(deserialize_with = "extensions")]
    extensions: BTreeMap<String, String>,
    command: String,
    args: Vec<String>,
    #[serde(deserialize_with = "path")]
    cli_command: Option<PathBuf>,
    cli_args: Vec<String>,
    graphify_version: Option<String>,
    timeout_ms: u64,
    /// Whether tools also answer with structured content outside DSH.
    pub structured_content: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ToolMode {
    Compact,
    Full,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FreshnessSettings {
    pub mode: Option<Mode>,
    update_timeout_ms: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            tool_mode: ToolMode::Full,
            tool_prefix: String::new(),
            enable_prompt_section: true,
            engine: Engine::Embedded,
            freshness: FreshnessSettings::default(),
            graph_path: None,
            cwd: None,
            auto_detect: true,
            allow_external_projects: false,
            encoding: None,
            extensions: BTreeMap::new(),
            command: "auto".into(),
            args: Vec::new(),
            cli_command: None,
            cli_args: Vec::new(),
            graphify_version: None,
            timeout_ms: 60_000,
            structured_content: false,
        }
    }
}

impl Default for FreshnessSettings {
    fn default() -> Self {
        Self {
            mode: None,
            update_timeout_ms: 120_000,
        }
    }
}

fn path<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<PathBuf>, D::Error> {
    let written = PathBuf::deserialize(deserializer)?;
    Ok(Some(dsh::expand_home(&written)))
}

fn encoding<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let label = Option::<String>::deserialize(deserializer)?;
    sources(label.as_deref(), &BTreeMap::new()).map_err(D::Error::custom)?;
    Ok(label)
}

fn extensions<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, String>, D::Error> {
    let extensions = BTreeMap::deserialize(deserializer)?;
    sources(None, &extensions).map_err(D::Error::custom)?;
    Ok(extensions)
}

fn sources(
    encoding: Option<&str>,
    extensions: &BTreeMap<String, String>,
) -> Result<SourceOptions, graphify_core::Error> {
    let mut options = SourceOptions::default();
    if let Some(label) = encoding {
        options = options.with_encoding(label)?;
    }
    for (extension, language) in extensions {
        options = options.with_extension(extension, language)?;
    }
    Ok(options)
}

impl Settings {
    pub fn sources(&self) -> SourceOptions {
        sources(self.encoding.as_deref(), &self.extensions)
            .expect("checked when the config was read")
    }

    pub fn locator(&self) -> Locator {
        Locator::default()
            .with_graph_path(self.graph_path.clone())
            .with_climbs(self.auto_detect)
    }

    pub fn graphify(&self) -> Graphify {
        Graphify::default()
            .with_command(
                (!matches!(&*self.command, "auto" | "")).then(|| self.command.clone().into()),
            )
            .with_args(self.args.clone())
            .with_cli_command(self.cli_command.clone())
            .with_cli_args(self.cli_args.clone())
            .with_version(self.graphify_version.clone())
    }

    /// What the doctor judges a project by.
    pub fn setup(&self, warnings: &[String]) -> Setup {
        let mut setup = Setup::default();
        setup.engine = self.engine;
        setup.mode = self.freshness.mode;
        setup.graphify = self.graphify();
        setup.warnings = warnings.to_vec();
        setup
    }

    /// When a question that is asked now stops waiting for an update.
    pub fn update_deadline(&self) -> Option<Instant> {
        Instant::now().checked_add(Duration::from_millis(self.freshness.update_timeout_ms))
    }

    /// How long a call to Graphify's own server may take.
    pub fn call_timeout(&self) -> Duration {
        Duration::from_millis(self.timeout_ms)
    }
}
