//! The vault that a long-lived process serves, with the threads that work on it.

use std::path::Path;
use std::sync::Arc;

use anyhow::anyhow;
use knowledge_core::{EmbedState, EmbedWorker, SharedModel, Vault, Worker};

use super::embeddings;
use super::settings::Settings;

/// There is one whatever is wrong with the config, so that the tools and the page can say what.
pub struct Wiki {
    vault: Result<Arc<Vault>, String>,
    worker: Option<Worker>,
    embed_worker: Option<EmbedWorker>,
}

impl Wiki {
    /// Does not wait for the vault. With a model, from the settings or else the host, it also organizes,
    /// and with an embedding model it embeds.
    pub fn start(
        settings: anyhow::Result<Settings>,
        root: Option<&Path>,
        host_model: Option<SharedModel>,
    ) -> Self {
        let started = settings.and_then(|settings| {
            let vault = Vault::watched(settings.root(root)?)?;
            let vault = Arc::new(vault.with_language(settings.language));
            let model = settings.background_model(host_model);
            Ok(Self {
                worker: model
                    .map(|model| Worker::start(vault.clone(), model, settings.organize_options())),
                embed_worker: settings
                    .embeddings()
                    .map(|setting| embeddings::start_worker(vault.clone(), setting.to_owned())),
                vault: Ok(vault),
            })
        });
        started.unwrap_or_else(|error| {
            tracing::error!("{error:#}");
            Self {
                vault: Err(format!("{error:#}")),
                worker: None,
                embed_worker: None,
            }
        })
    }

    /// The vault, or why there is none.
    pub fn vault(&self) -> anyhow::Result<&Arc<Vault>> {
        self.vault
            .as_ref()
            .map_err(|error| anyhow!("{error}. Ask the user to fix it and restart the server"))
    }

    /// The background organizer, if there is a model.
    pub fn worker(&self) -> Option<&Worker> {
        self.worker.as_ref()
    }

    /// What the background embedding is doing, if a model is set.
    pub fn embed_state(&self) -> Option<EmbedState> {
        self.embed_worker.as_ref().map(EmbedWorker::state)
    }
}
