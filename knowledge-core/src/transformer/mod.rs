//! A sentence-transformers model that runs in this process: tokenize, encode, pool.
//!
//! It reads the folder that the Python library saves, whose weights are in `model.safetensors`.

mod encoder;
mod error;
mod hub;
mod weights;

use std::path::Path;
use std::{fmt, fs, io};

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use tokenizers::{EncodeOptions, Override, Tokenizer, TruncationParams};

use crate::embedder::{EmbedError, Embedder};
use encoder::Encoder;
pub use error::LoadError;
pub use hub::{Download, HubModel};
use weights::Weights;

/// Longer passages blur what they say, and attention's cost grows with the square of their length.
const MOST_TOKENS: usize = 512;
/// Enough rows for the matrix kernels to run at full speed, and few enough to stay in the processor's cache.
const TEXTS_PER_BATCH: usize = 4;

/// A BERT, XLM-RoBERTa or MPNet model in the form of sentence-transformers, such as
/// `sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2`.
///
/// ```no_run
/// use std::sync::Arc;
///
/// use knowledge_core::{SentenceTransformer, Vault};
///
/// let vault = Vault::open("notes")?;
/// vault.set_embedder(Arc::new(SentenceTransformer::open("models/multilingual")?));
/// vault.embed(|_| std::ops::ControlFlow::Continue(()))?;
/// let hits = vault.search("谁负责压缩日志？", 5)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct SentenceTransformer {
    id: String,
    tokenizer: Tokenizer,
    encoder: Encoder,
    max_tokens: usize,
    lowercase: bool,
    pooling: Pooling,
    prompts: Prompts,
    /// Passages have threads of their own, so that a question never queues behind them.
    pool: rayon::ThreadPool,
}

#[derive(Debug, Clone, Copy)]
enum Pooling {
    Mean,
    FirstToken,
}

/// What the model was trained to find before a text.
#[derive(Debug)]
struct Prompts {
    question: String,
    passage: String,
}

/// What the small files of a model say.
struct Description {
    shape: encoder::Config,
    pooling: Pooling,
    prompts: Prompts,
    sentence_config: Value,
}

impl Description {
    fn read(folder: &Path) -> Result<Self, LoadError> {
        let config_file = folder.join("config.json");
        let config = read_json(&config_file)?;
        if encoder::Architecture::deserialize(&config["model_type"]).is_err() {
            let name = config["model_type"].as_str().unwrap_or("unknown");
            let architecture = format!("the architecture {name}");
            return Err(LoadError::Unsupported(architecture));
        }
        Ok(Self {
            shape: encoder::Config::deserialize(&config)
                .map_err(|error| LoadError::file(&config_file, error))?,
            pooling: Pooling::of(folder)?,
            prompts: Prompts::of(folder, &config)?,
            sentence_config: read_optional_json(&folder.join("sentence_bert_config.json"))?,
        })
    }
}

impl SentenceTransformer {
    /// Loads the model in a folder.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, LoadError> {
        let folder = folder.as_ref();
        let Description {
            shape,
            pooling,
            prompts,
            sentence_config,
        } = Description::read(folder)?;
        let weights = Weights::open(&folder.join("model.safetensors"))?;
        let tokenizer_file = folder.join("tokenizer.json");
        let (encoder, tokenizer) = rayon::join(
            || Encoder::load(&shape, weights),
            || tokenizers::from_file(&tokenizer_file),
        );
        let encoder = encoder?;
        let tokenizer = tokenizer.map_err(|error| LoadError::file(&tokenizer_file, error))?;
        let trained_tokens = sentence_config["max_seq_length"].as_u64();
        let max_tokens = trained_tokens
            .map_or(MOST_TOKENS, |tokens| tokens as usize)
            .min(MOST_TOKENS)
            .min(encoder.max_tokens());

        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{pooling:?} {prompts:?} {max_tokens}").as_bytes());
        for number in encoder.signature() {
            hasher.update(&number.to_le_bytes());
        }
        let pool = rayon::ThreadPoolBuilder::new().build();
        Ok(Self {
            id: hasher.finalize().to_string(),
            tokenizer,
            encoder,
            max_tokens,
            lowercase: sentence_config["do_lower_case"] == true,
            pooling,
            prompts,
            pool: pool.map_err(|error| LoadError::file(folder, error))?,
        })
    }

    fn tokenize(&self, prompt: &str, text: &str) -> Result<Vec<u32>, EmbedError> {
        let mut text = format!("{prompt}{}", text.trim());
        if self.lowercase {
            text = text.to_lowercase();
        }
        let mut options = EncodeOptions::default();
        options.padding = Override::Off;
        options.truncation = TruncationParams::new(self.max_tokens).into();
        let encodings = self.tokenizer.encode(text.as_str(), &options).wait()?;
        match encodings.first() {
            Some(encoding) if !encoding.ids().is_empty() => Ok(encoding.ids().to_vec()),
            _ => Err("the tokenizer gave no tokens".into()),
        }
    }

    fn embed_batch(&self, prompt: &str, texts: &[&str]) -> Result<Vec<Vec<f32>>, EmbedError> {
        let tokenized = texts
            .iter()
            .map(|text| self.tokenize(prompt, text))
            .collect::<Result<Vec<_>, _>>()?;
        let states = self.encoder.run(&tokenized)?;
        let width = self.encoder.width();
        let mut rest = states.as_slice();
        let mut vectors = Vec::new();
        for tokens in &tokenized {
            let (own, after) = rest.split_at(tokens.len() * width);
            vectors.push(self.pooling.apply(own, width));
            rest = after;
        }
        Ok(vectors)
    }
}

impl Embedder for SentenceTransformer {
    fn id(&self) -> String {
        self.id.clone()
    }

    fn max_tokens(&self) -> usize {
        self.max_tokens
    }

    fn embed_passages(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, EmbedError> {
        let batches = texts
            .par_chunks(TEXTS_PER_BATCH)
            .map(|batch| self.embed_batch(&self.prompts.passage, batch));
        let batches = self
            .pool
            .install(|| batches.collect::<Result<Vec<_>, _>>())?;
        Ok(batches.into_iter().flatten().collect())
    }

    fn embed_question(&self, text: &str) -> Result<Vec<f32>, EmbedError> {
        Ok(self.embed_batch(&self.prompts.question, &[text])?.concat())
    }
}

impl fmt::Debug for SentenceTransformer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SentenceTransformer")
            .field("id", &self.id)
            .finish_non_exhaustive()
    }
}

impl Pooling {
    fn of(folder: &Path) -> Result<Self, LoadError> {
        let modules = read_optional_json(&folder.join("modules.json"))?;
        for module in modules.as_array().into_iter().flatten() {
            let class = module["type"].as_str().unwrap_or_default();
            let name = class.rsplit('.').next().unwrap_or_default();
            if !matches!(name, "Transformer" | "Pooling" | "Normalize") {
                return Err(LoadError::Unsupported(format!("a {name} module")));
            }
        }
        let config = read_optional_json(&folder.join("1_Pooling/config.json"))?;
        if config["pooling_mode_cls_token"] == true || config["pooling_mode"] == "cls" {
            Ok(Self::FirstToken)
        } else if config.is_null()
            || config["pooling_mode_mean_tokens"] == true
            || config["pooling_mode"] == "mean"
        {
            Ok(Self::Mean)
        } else {
            let pooling = "pooling other than by the mean or the first token";
            Err(LoadError::Unsupported(pooling.into()))
        }
    }

    fn apply(self, states: &[f32], width: usize) -> Vec<f32> {
        match self {
            Self::FirstToken => states[..width].to_vec(),
            Self::Mean => {
                let tokens = (states.len() / width) as f32;
                let mut mean = vec![0.0; width];
                for state in states.chunks(width) {
                    for (sum, number) in mean.iter_mut().zip(state) {
                        *sum += number / tokens;
                    }
                }
                mean
            }
        }
    }
}

impl Prompts {
    fn of(folder: &Path, config: &Value) -> Result<Self, LoadError> {
        let settings = read_optional_json(&folder.join("config_sentence_transformers.json"))?;
        // The E5 models need their prompts, but state them only in their descriptions.
        let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
        let names = format!("{folder_name} {}", config["_name_or_path"]);
        let is_e5 = names
            .split(|c: char| !c.is_alphanumeric())
            .any(|word| word == "e5");
        let prompt = |keys: &[&str], of_e5: &str| {
            let stated = keys
                .iter()
                .find_map(|key| settings["prompts"][key].as_str());
            stated.unwrap_or(if is_e5 { of_e5 } else { "" }).to_owned()
        };
        Ok(Self {
            question: prompt(&["query"], "query: "),
            passage: prompt(&["document", "passage"], "passage: "),
        })
    }
}

fn read_json(path: &Path) -> Result<Value, LoadError> {
    let read = || Ok::<_, io::Error>(serde_json::from_slice(&fs::read(path)?)?);
    read().map_err(|error| LoadError::file(path, error))
}

/// `null` if there is no such file.
fn read_optional_json(path: &Path) -> Result<Value, LoadError> {
    if path.exists() {
        read_json(path)
    } else {
        Ok(Value::Null)
    }
}
