//! A model behind an OpenAI-compatible `chat/completions` endpoint.
//!
//! Servers differ in what they take. The first request asks for everything that helps, and [`Dialect`] gives up
//! whatever the server complains of, for this call and the later ones.

mod dialect;
mod network;

use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use serde_json::Value;
use url::Url;

use crate::error::{Error, Result};
use crate::model::{Model, ModelError, ModelName, Prompt};
use crate::text;
use dialect::Dialect;
use network::{Network, Response};

const OLLAMA_PORT: u16 = 11434;
/// Ollama's default, which its OpenAI-compatible endpoint cannot raise.
const OLLAMA_CONTEXT_TOKENS: usize = 4096;

/// A [`Model`] served by DeepSeek, OpenAI, Ollama, llama.cpp or anything else with their protocol.
///
/// It trusts the system's certificate authorities, and follows `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and
/// `NO_PROXY`. It follows no redirect, so notes go to the given address and nowhere else.
///
/// ```
/// use std::time::Duration;
///
/// use knowledge_core::{Model, OpenAi};
///
/// let model = OpenAi::new("http://localhost:8080", "qwen3-8b")?
///     .with_context_tokens(8192)
///     .with_timeout(Duration::from_secs(600));
/// assert_eq!(model.name().provider, "localhost");
/// # Ok::<(), knowledge_core::Error>(())
/// ```
pub struct OpenAi {
    url: Url,
    key: Option<String>,
    name: ModelName,
    max_tokens: usize,
    context_tokens: Option<usize>,
    timeout: Duration,
    /// Set up by the first call, since loading the system's certificates takes a while.
    network: OnceLock<Result<Network, ModelError>>,
    dialect: Mutex<Dialect>,
}

impl OpenAi {
    /// `/v1` is assumed if `base_url` has no path.
    pub fn new(base_url: &str, model: impl Into<String>) -> Result<Self> {
        let mut url =
            Url::parse(base_url.trim()).map_err(|error| Error::BaseUrl(Some(error.into())))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Error::BaseUrl(None));
        }
        let base = url
            .path()
            .trim_end_matches('/')
            .trim_end_matches("/chat/completions");
        // Ollama serves only under /v1, and the other servers there too.
        let path = format!(
            "{}/chat/completions",
            if base.is_empty() { "/v1" } else { base }
        );
        url.set_path(&path);
        Ok(Self {
            key: None,
            name: ModelName {
                provider: url.host_str().unwrap_or_default().to_owned(),
                model: model.into(),
            },
            max_tokens: 4000,
            context_tokens: (url.port() == Some(OLLAMA_PORT)).then_some(OLLAMA_CONTEXT_TOKENS),
            timeout: Duration::from_secs(120),
            network: OnceLock::new(),
            dialect: Mutex::new(Dialect::new(crate::http::is_loopback(&url))),
            url,
        })
    }

    /// The bearer token. It never appears in an error.
    #[must_use]
    pub fn with_key(mut self, key: impl Into<String>) -> Self {
        self.key = Some(key.into());
        self
    }

    /// What to call the provider in results. The default is the host's name.
    #[must_use]
    pub fn with_provider(mut self, provider: impl Into<String>) -> Self {
        self.name.provider = provider.into();
        self
    }

    /// The longest reply. The default is 4,000 tokens.
    #[must_use]
    pub fn with_max_tokens(mut self, tokens: usize) -> Self {
        self.max_tokens = tokens;
        self
    }

    /// The size of the model's context. Without it, 4,096 is assumed on Ollama's port, and elsewhere the size
    /// is learnt from the first prompt that is too long.
    #[must_use]
    pub fn with_context_tokens(mut self, tokens: usize) -> Self {
        self.context_tokens = Some(tokens);
        self
    }

    /// How long one call may take. The default is two minutes.
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    fn post(&self, prompt: &Prompt, max_tokens: usize) -> Result<Response, ModelError> {
        let network = self
            .network
            .get_or_init(|| Network::new(&self.url, self.timeout))
            .clone()?;
        let known_dialect = || self.dialect.lock().unwrap_or_else(PoisonError::into_inner);
        let mut dialect = *known_dialect();
        loop {
            let body = dialect.request(&self.name.model, prompt, max_tokens);
            let network = network.clone();
            let key = self.key.clone();
            let response = prompt
                .cancellation
                .run(move || network.post(key.as_deref(), body))??;
            if response.status == 200 {
                *known_dialect() = dialect;
            }
            let is_unexplained = || matches!(self.refusal(&response), ModelError::Rejected(_));
            if !matches!(response.status, 400 | 422)
                || !dialect.give_up(&response.body, is_unexplained())
            {
                return Ok(response);
            }
        }
    }

    fn refusal(&self, response: &Response) -> ModelError {
        let parsed: Value = serde_json::from_str(&response.body).unwrap_or_default();
        let places = [
            &parsed["error"],
            &parsed[0]["error"],
            &parsed["choices"][0]["error"],
        ];
        let error = places
            .into_iter()
            .find(|error| !error.is_null())
            .unwrap_or(&parsed);
        let message = [&error["message"], &error["detail"], error]
            .into_iter()
            .find_map(Value::as_str);
        let mut said = message.unwrap_or(&response.body).to_owned();
        if let Some(code) = error["code"].as_str() {
            said = format!("{said} ({code})");
        }
        // Some servers quote the key, and this goes into log.md.
        if let Some(key) = &self.key {
            said = said.replace(key, "[key]");
        }
        let said = text::clip(&text::one_line(&said), 400);
        let reason = format!("the model's server answered {}: {said}", response.status);
        if response.status == 200 && parsed.is_null() {
            // A network's sign-in page, or the address of a web site.
            return ModelError::Unavailable(format!(
                "{reason}, which is no completion; check baseUrl"
            ));
        }
        // A gateway answers 200 and gives the status of the server behind it.
        let inner_status = error["code"]
            .as_u64()
            .and_then(|code| u16::try_from(code).ok());
        let status = match inner_status {
            Some(inner @ 400..600) if response.status == 200 => inner,
            _ => response.status,
        };
        ModelError::of_refusal(status, reason, response.retry_after)
    }
}

impl Model for OpenAi {
    fn name(&self) -> ModelName {
        self.name.clone()
    }

    fn context_tokens(&self) -> Option<usize> {
        self.context_tokens
    }

    fn complete(&self, prompt: &Prompt) -> Result<String, ModelError> {
        let max_tokens = prompt
            .reply_tokens
            .map_or(self.max_tokens, |room| room.min(self.max_tokens));
        let response = self.post(prompt, max_tokens)?;
        let completion: Value = serde_json::from_str(&response.body).unwrap_or_default();
        let choice = &completion["choices"][0];
        let has_error = !completion["error"].is_null() || !choice["error"].is_null();
        if !(200..300).contains(&response.status) || choice.is_null() || has_error {
            return Err(self.refusal(&response));
        }
        if let Some(tokens) = silent_cut(prompt, &completion) {
            return Err(ModelError::ContextExceeded {
                reason: format!("the model's server cut the prompt to {tokens} tokens"),
                context_tokens: Some(tokens),
            });
        }
        let written = written_text(&choice["message"]["content"]);
        match choice["finish_reason"].as_str() {
            Some("length") if max_tokens < self.max_tokens => Err(ModelError::CutOff {
                written,
                reason: format!(
                    "the model's context left only {max_tokens} tokens for the reply; give it a larger one and set contextTokens"
                ),
            }),
            Some("length") => Err(ModelError::cut_off(written, max_tokens)),
            Some("content_filter") => Err(ModelError::Rejected(
                "the model's provider filtered the reply".into(),
            )),
            Some("insufficient_system_resource") => Err(ModelError::Throttled {
                reason: "the model's provider is overloaded".into(),
                retry_after: None,
            }),
            _ => Ok(written),
        }
    }
}

impl std::fmt::Debug for OpenAi {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("OpenAi")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

/// A message's content is a text, or parts of which some are thoughts.
fn written_text(content: &Value) -> String {
    let Some(parts) = content.as_array() else {
        return content.as_str().unwrap_or_default().to_owned();
    };
    let answer = parts
        .iter()
        .filter(|part| !matches!(part["type"].as_str(), Some("thinking" | "reasoning")));
    answer
        .filter_map(|part| part["text"].as_str().or(part.as_str()))
        .collect()
}

/// Ollama cuts a prompt to its context and says nothing. The sign is a count of tokens that is a power of two,
/// or just under one, and less than the prompt has.
fn silent_cut(prompt: &Prompt, completion: &Value) -> Option<usize> {
    let counted = usize::try_from(completion["usage"]["prompt_tokens"].as_u64()?).ok()?;
    let context = counted.checked_next_power_of_two()?;
    let sent = text::tokens(&prompt.system) + text::tokens(&prompt.user);
    (context >= 1024 && context - counted <= 4 && sent > counted).then_some(context)
}
