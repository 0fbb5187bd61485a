//! The model that the `embeddings` setting names.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::ensure;
use dsh_graphs::dsh;
use knowledge_core::{
    Download, EmbedWorker, Embedder, HubModel, LoadError, SentenceTransformer, Vault,
};

/// Keeps a server's vault embedded.
pub fn start_worker(vault: Arc<Vault>, setting: String) -> EmbedWorker {
    EmbedWorker::start(vault, move || {
        Ok(EmbeddingModel::named(&setting)?.load(|_| {})?)
    })
}

/// Where the model is to be had.
pub enum EmbeddingModel {
    Folder(PathBuf),
    Hub(HubModel),
}

impl EmbeddingModel {
    /// A folder, absolute or from the DSH home, or else a name on Hugging Face.
    pub fn named(setting: &str) -> anyhow::Result<Self> {
        let path = dsh::expand_home(Path::new(setting));
        let is_surely_a_path = path.is_absolute() || setting.starts_with('.');
        let folder = if path.is_absolute() {
            path
        } else {
            dsh::home()?.join(path)
        };
        if folder.is_dir() {
            return Ok(Self::Folder(folder));
        }
        ensure!(
            !is_surely_a_path,
            "`embeddings` names {}, which is not a folder",
            folder.display()
        );
        Ok(Self::Hub(HubModel::new(
            setting,
            dsh::home()?.join("models"),
        )?))
    }

    /// Whether loading it needs no download.
    pub fn is_here(&self) -> bool {
        match self {
            Self::Folder(_) => true,
            Self::Hub(model) => model.is_downloaded(),
        }
    }

    /// Downloads it if need be, from `HF_ENDPOINT` if that is set.
    pub fn load(&self, report: impl FnMut(Download<'_>)) -> Result<Arc<dyn Embedder>, LoadError> {
        let folder = match self {
            Self::Folder(folder) => folder,
            Self::Hub(model) => {
                let mirror = env::var("HF_ENDPOINT")
                    .ok()
                    .filter(|url| !url.trim().is_empty());
                model.download(mirror.as_deref(), report)?;
                model.folder()
            }
        };
        Ok(Arc::new(SentenceTransformer::open(folder)?))
    }
}
