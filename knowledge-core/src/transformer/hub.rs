//! Downloads a model from Hugging Face, or from a mirror of it.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use url::Url;

use super::error::LoadError;
use crate::{http, platform};

const HUGGING_FACE: &str = "https://huggingface.co";
/// A download that takes longer than this has stalled.
const TIMEOUT: Duration = Duration::from_secs(2 * 3600);
const MAX_REDIRECTS: u32 = 5;

/// The weights come last, so a folder that has them is complete.
const WEIGHTS: &str = "model.safetensors";
const OPTIONAL_FILES: [&str; 4] = [
    "modules.json",
    "1_Pooling/config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
];

/// How far the download of one file has come.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Download<'a> {
    /// Its name.
    pub file: &'a str,
    /// The bytes so far.
    pub received: u64,
    /// Its size, if the server says.
    pub total: Option<u64>,
}

/// A model on the hub, and the folder that its copy is kept in.
///
/// ```no_run
/// use knowledge_core::{HubModel, SentenceTransformer};
///
/// let model = HubModel::new("sentence-transformers/all-MiniLM-L6-v2", "models")?;
/// model.download(None, |_| {})?;
/// let embedder = SentenceTransformer::open(model.folder())?;
/// # Ok::<(), knowledge_core::LoadError>(())
/// ```
#[derive(Debug, Clone)]
pub struct HubModel {
    name: String,
    folder: PathBuf,
}

impl HubModel {
    /// `name` is `owner/model`, or just the model's if it is by `sentence-transformers`. Its copy is a
    /// folder within `models`.
    pub fn new(name: &str, models: impl AsRef<Path>) -> Result<Self, LoadError> {
        let (owner, model) = name
            .split_once('/')
            .unwrap_or(("sentence-transformers", name));
        let is_name = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        if !is_name(owner) || !is_name(model) {
            return Err(LoadError::BadName(name.to_owned()));
        }
        Ok(Self {
            name: format!("{owner}/{model}"),
            folder: models.as_ref().join(format!("{owner}--{model}")),
        })
    }

    /// Where its copy is, or will be.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Whether the copy is complete.
    pub fn is_downloaded(&self) -> bool {
        self.folder.join(WEIGHTS).exists()
    }

    /// Makes the copy, unless there is one. `mirror` is an address to use in place of Hugging Face's.
    pub fn download(
        &self,
        mirror: Option<&str>,
        mut report: impl FnMut(Download<'_>),
    ) -> Result<(), LoadError> {
        if self.is_downloaded() {
            return Ok(());
        }
        let hub = mirror.unwrap_or(HUGGING_FACE).trim().trim_end_matches('/');
        self.fetch(hub, "config.json", &mut report)?;
        for file in OPTIONAL_FILES {
            match self.fetch(hub, file, &mut report) {
                Err(LoadError::Download { source, .. })
                    if matches!(source.downcast_ref(), Some(ureq::Error::StatusCode(404))) => {}
                other => other?,
            }
        }
        // A model that cannot run is refused before its weights are fetched.
        super::Description::read(&self.folder)?;
        self.fetch(hub, "tokenizer.json", &mut report)?;
        self.fetch(hub, WEIGHTS, &mut report)
    }

    fn fetch(
        &self,
        hub: &str,
        file: &str,
        report: &mut impl FnMut(Download<'_>),
    ) -> Result<(), LoadError> {
        let url = format!("{hub}/{}/resolve/main/{file}", self.name);
        let bad_mirror = |reason: String| LoadError::Download {
            file: file.to_owned(),
            from: "the mirror".into(),
            source: reason.into(),
        };
        let path = self.folder.join(file);
        let unwritable = |error: io::Error| LoadError::file(&path, error);

        let address = Url::parse(&url).map_err(|error| bad_mirror(error.to_string()))?;
        let route = http::Route::to(&address).map_err(bad_mirror)?;
        let failed = |source: Box<dyn std::error::Error + Send + Sync>| LoadError::Download {
            file: format!("{}/{file}", self.name),
            from: route.description.clone(),
            source,
        };
        let config = route
            .config
            .timeout_global(Some(TIMEOUT))
            .max_redirects(MAX_REDIRECTS);
        let response = ureq::Agent::from(config.build()).get(&url).call();
        let body = response.map_err(|error| failed(error.into()))?.into_body();
        let mut download = Download {
            file,
            received: 0,
            total: body.content_length(),
        };

        let folder = path.parent().unwrap_or(&self.folder);
        fs::create_dir_all(folder).map_err(unwritable)?;
        // One name, so that a process which is killed leaves one stray file however often that happens.
        let part_path = folder.join("download.part");
        let part = fs::File::options()
            .append(true)
            .create(true)
            .open(&part_path);
        let mut part = part.map_err(unwritable)?;
        part.lock().map_err(unwritable)?;
        if !part_path.exists() {
            // Another process had the lock, and has given the file its name.
            drop(part);
            return if path.exists() {
                Ok(())
            } else {
                self.fetch(hub, file, report)
            };
        }
        part.set_len(0).map_err(unwritable)?;

        let mut body = body.into_reader();
        let mut buffer = vec![0; 1 << 16];
        loop {
            let count = body
                .read(&mut buffer)
                .map_err(|error| failed(error.into()))?;
            if count == 0 {
                break;
            }
            part.write_all(&buffer[..count]).map_err(unwritable)?;
            download.received += count as u64;
            report(download);
        }
        platform::sync(&part)
            .and_then(|()| platform::rename(&part_path, &path))
            .map_err(unwritable)
    }
}
