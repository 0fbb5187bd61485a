//! The config, and the vault and model that follow from it.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use std::time::Duration;

use anyhow::ensure;
use dsh_graphs::dsh;
use knowledge_core::{
    Language, Model, ModelError, ModelName, OpenAi, OrganizeOptions, Prompt, SharedModel,
};
use serde::{Deserialize, Serialize};

use super::embeddings::EmbeddingModel;

/// The keys of the config.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// The vault: absolute, or from the DSH home.
    pub root_dir: Option<PathBuf>,
    /// The language of a new vault's folders, headings and messages.
    pub language: Language,
    /// Which of the host's providers to use. With `baseUrl` it is only a label.
    pub provider: Option<String>,
    /// The model's name.
    pub model: Option<String>,
    /// An OpenAI-compatible endpoint, which is then used instead of the host's model.
    pub base_url: Option<String>,
    /// The environment variable that holds the endpoint's key.
    pub api_key_ref: Option<String>,
    /// The longest reply.
    pub max_tokens: usize,
    /// The size of the model's context, if it is small.
    pub context_tokens: Option<usize>,
    /// How long one call may take.
    pub timeout_ms: u64,
    /// A longer note goes to the model in parts.
    pub part_chars: usize,
    /// A sentence-transformers model, by its name on Hugging Face or its folder, for search by meaning.
    pub embeddings: Option<String>,
    /// Whether an agent gets the tool `knowledge_save`.
    pub allow_save: bool,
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
            context_tokens: None,
            language: Language::default(),
            timeout_ms: 120_000,
            part_chars: OrganizeOptions::default().part_chars,
            embeddings: None,
            allow_save: false,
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
        let base_url = self.base_url.as_deref().unwrap_or_default().trim();
        if base_url.is_empty() {
            return Ok(host);
        }
        let name = self.model.as_deref().unwrap_or_default();
        ensure!(
            self.max_tokens > 0 && self.timeout_ms > 0,
            "`maxTokens` and `timeoutMs` must be above 0"
        );
        let mut model = OpenAi::new(base_url, name)?
            .with_max_tokens(self.max_tokens)
            .with_timeout(Duration::from_millis(self.timeout_ms));
        ensure!(!name.is_empty(), "`baseUrl` is set, so `model` must be too");
        if let Some(variable) = &self.api_key_ref {
            model = model.with_key(read_key(variable)?);
        }
        if let Some(provider) = &self.provider {
            model = model.with_provider(provider);
        }
        if let Some(tokens) = self.context_tokens {
            model = model.with_context_tokens(tokens);
        }
        Ok(Some(Arc::new(model)))
    }

    /// The model for search by meaning, if one is set.
    pub fn embedding_model(&self) -> anyhow::Result<Option<EmbeddingModel>> {
        self.embeddings().map(EmbeddingModel::named).transpose()
    }

    /// The `embeddings` setting, unless it is blank.
    pub fn embeddings(&self) -> Option<&str> {
        self.embeddings
            .as_deref()
            .map(str::trim)
            .filter(|setting| !setting.is_empty())
    }

    /// [`Settings::model`] for a server. A fault in the settings becomes the reason why the queue waits.
    pub fn background_model(&self, host: Option<SharedModel>) -> Option<SharedModel> {
        self.model(host).unwrap_or_else(|error| {
            let reason = format!("{error:#}");
            tracing::warn!("jobs will wait: {reason}");
            Some(Arc::new(Unusable(reason)))
        })
    }

    /// How the organizer is to run.
    pub fn organize_options(&self) -> OrganizeOptions {
        OrganizeOptions::default().with_part_chars(self.part_chars)
    }
}

struct Unusable(String);

impl Model for Unusable {
    fn name(&self) -> ModelName {
        ModelName::default()
    }

    fn complete(&self, _: &Prompt) -> Result<String, ModelError> {
        Err(ModelError::Unavailable(self.0.clone()))
    }
}

fn read_key(variable: &str) -> anyhow::Result<String> {
    // A key that was pasted here by mistake must not be repeated in a message.
    let is_name = variable
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || c == '_');
    ensure!(
        is_name,
        "`apiKeyRef` must be the name of an environment variable, not the key itself"
    );
    let may_be_key = variable.contains(|c: char| c.is_ascii_lowercase());
    let shown = if may_be_key { "a variable" } else { variable };
    let key = env::var(variable).unwrap_or_default().trim().to_owned();
    ensure!(
        !key.is_empty(),
        "`apiKeyRef` names {shown}, which is not set"
    );
    Ok(key)
}
