//! The config, and the vault and model that follow from it.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::ensure;
use dsh_graphs::dsh;
use knowledge_core::{Model, OrganizeOptions};
use serde::{Deserialize, Serialize};

use super::endpoint::Endpoint;

/// A model that a background thread can use.
pub type SharedModel = Arc<dyn Model + Send + Sync>;

/// The keys of the config.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// The vault: absolute, or from the DSH home.
    pub root_dir: Option<PathBuf>,
    /// Which of the host's providers to use. With `baseUrl` it is only a label.
    pub provider: Option<String>,
    /// The model's name.
    pub model: Option<String>,
    /// An OpenAI-compatible endpoint, which is then used instead of the host's model.
    pub base_url: Option<String>,
    /// The environment variable that holds the endpoint's key.
    pub api_key_ref: Option<String>,
    /// The longest reply.
    pub max_tokens: u32,
    /// How long one call may take.
    pub timeout_ms: u64,
    /// A longer note goes to the model in parts.
    pub part_chars: usize,
    /// Whether tools also answer with structured content outside DSH.
    pub structured_content: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            root_dir: None,
            provider: None,
            model: None,
            base_url: None,
            api_key_ref: None,
            max_tokens: 4000,
            timeout_ms: 120_000,
            part_chars: OrganizeOptions::default().part_chars,
            structured_content: false,
        }
    }
}

impl Settings {
    /// The vault: `--root`, `rootDir`, `$DSH_KNOWLEDGE_DIR`, or `knowledge` in the DSH home.
    pub fn root(&self, flag: Option<&Path>) -> anyhow::Result<PathBuf> {
        let expand = |path: &Path| {
            let path = dsh::expand_home(path);
            ensure!(
                !path.starts_with("~"),
                "there is no home folder for the `~` in {}",
                path.display()
            );
            Ok(path)
        };
        let in_dsh_home = |path: PathBuf| {
            Ok(if path.is_absolute() {
                path
            } else {
                dsh::home()?.join(path)
            })
        };
        let configured = self
            .root_dir
            .as_deref()
            .filter(|path| !path.as_os_str().is_empty());
        match (
            flag,
            configured,
            env::var_os("DSH_KNOWLEDGE_DIR").filter(|path| !path.is_empty()),
        ) {
            (Some(flag), ..) => expand(flag),
            (_, Some(configured), _) => in_dsh_home(expand(configured)?),
            (.., Some(variable)) => expand(variable.as_ref()),
            _ => in_dsh_home("knowledge".into()),
        }
    }

    /// The configured endpoint, or else the model that the host offers.
    pub fn model(&self, host: Option<SharedModel>) -> anyhow::Result<Option<SharedModel>> {
        Ok(
            match self
                .base_url
                .as_deref()
                .map(str::trim)
                .filter(|url| !url.is_empty())
            {
                Some(base_url) => Some(Arc::new(Endpoint::new(base_url, self)?)),
                None => host,
            },
        )
    }

    /// How the organizer is to run.
    pub fn organize_options(&self) -> OrganizeOptions {
        OrganizeOptions {
            part_chars: self.part_chars.max(200),
            ..OrganizeOptions::default()
        }
    }
}
