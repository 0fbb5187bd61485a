//! A model behind an OpenAI-compatible `chat/completions` endpoint.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use knowledge_core::{Model, ModelError, ModelName, Prompt};
use serde_json::{Value, json};
use ureq::tls::TlsConfig;
use url::{Host, Url};

use super::failure;
use super::settings::Settings;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

pub struct Endpoint {
    agent: ureq::Agent,
    url: Url,
    key: Option<String>,
    name: ModelName,
    max_tokens: u32,
    timeout_ms: u64,
}

impl Endpoint {
    pub fn new(base_url: &str, settings: &Settings) -> anyhow::Result<Self> {
        let url = Url::parse(base_url)
            .ok()
            .filter(|url| ["http", "https"].contains(&url.scheme()));
        let mut url = url.context(
            "`baseUrl` must start with http:// or https://, as in http://localhost:11434/v1",
        )?;
        let base = url
            .path()
            .trim_end_matches('/')
            .trim_end_matches("/chat/completions")
            .to_owned();
        // Ollama serves only under /v1, and the other servers there too.
        url.set_path(&format!(
            "{}/chat/completions",
            if base.is_empty() { "/v1" } else { &base }
        ));
        let model = settings
            .model
            .clone()
            .context("`baseUrl` is set, so `model` must be too")?;
        let provider = settings
            .provider
            .clone()
            .unwrap_or_else(|| url.host_str().unwrap_or_default().to_owned());
        ensure!(
            settings.max_tokens > 0 && settings.timeout_ms > 0,
            "`maxTokens` and `timeoutMs` must be above 0"
        );

        let timeout = Duration::from_millis(settings.timeout_ms);
        #[allow(
            deprecated,
            reason = "the other provider needs cmake on some platforms"
        )]
        let ring = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(ring));
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .timeout_global(Some(timeout))
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .http_status_as_error(false)
            // Notes go to the configured address and nowhere else.
            .max_redirects(0)
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback(&url)));
        Ok(Self {
            agent: config.build().into(),
            url,
            key: settings.api_key_ref.as_deref().map(read_key).transpose()?,
            name: ModelName { provider, model },
            max_tokens: settings.max_tokens,
            timeout_ms: settings.timeout_ms,
        })
    }

    fn post(&self, body: &Value) -> Result<(u16, String), ModelError> {
        let mut request = self
            .agent
            .post(self.url.as_str())
            .content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let mut response = request
            .send(body.to_string())
            .map_err(|error| self.classify(error))?;
        let text = response
            .body_mut()
            .read_to_string()
            .map_err(|error| self.classify(error))?;
        Ok((response.status().as_u16(), text))
    }

    fn classify(&self, error: ureq::Error) -> ModelError {
        use std::io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};

        use ureq::{Error, Timeout};

        let origin = self.url.origin().ascii_serialization();
        let unreachable = || ModelError::Unavailable(format!("cannot reach {origin}: {error}"));
        match &error {
            Error::Timeout(Timeout::Connect | Timeout::Resolve) => unreachable(),
            Error::Timeout(_) => failure::timed_out(self.timeout_ms),
            Error::Io(io)
                if !matches!(
                    io.kind(),
                    BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof
                ) =>
            {
                unreachable()
            }
            Error::HostNotFound | Error::ConnectionFailed | Error::Rustls(_) | Error::Tls(_) => {
                unreachable()
            }
            _ => ModelError::Transient(format!("the call to {origin} broke off: {error}")),
        }
    }

    fn refusal(&self, status: u16, body: &str) -> ModelError {
        let parsed: Value = serde_json::from_str(body).unwrap_or_default();
        let said = parsed["error"]["message"]
            .as_str()
            .or(parsed["error"].as_str())
            .unwrap_or(body);
        // Some servers quote the key, and this goes into log.md.
        let said = self
            .key
            .as_ref()
            .map_or(said.to_owned(), |key| said.replace(key, "[key]"));
        failure::of_status(
            status,
            format!("the model's server answered {status}: {said}"),
        )
    }
}

impl Model for Endpoint {
    fn name(&self) -> ModelName {
        self.name.clone()
    }

    fn complete(&self, prompt: &Prompt) -> Result<String, ModelError> {
        let mut request = json!({
            "model": self.name.model,
            "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}],
            "max_tokens": self.max_tokens,
            "response_format": {"type": "json_object"},
            "stream": false,
        });
        let (status, body) = loop {
            let (status, body) = self.post(&request)?;
            if !matches!(status, 400 | 422) || !accommodate(&mut request, &body) {
                break (status, body);
            }
        };
        let response: Value = serde_json::from_str(&body).unwrap_or_default();
        let choice = &response["choices"][0];
        if !(200..300).contains(&status) || choice.is_null() {
            return Err(self.refusal(status, &body));
        }
        let written = choice["message"]["content"]
            .as_str()
            .unwrap_or_default()
            .to_owned();
        match choice["finish_reason"].as_str() {
            Some("length") => Err(failure::cut_off(written, self.max_tokens)),
            Some("content_filter") => Err(ModelError::Rejected(
                "the model's provider filtered the reply".into(),
            )),
            Some("insufficient_system_resource") => Err(ModelError::Transient(
                "the model's provider is overloaded".into(),
            )),
            _ => Ok(written),
        }
    }
}

/// Changes the field that a server complains of, where servers differ. Each can change only once.
fn accommodate(request: &mut Value, complaint: &str) -> bool {
    let Some(fields) = request.as_object_mut() else {
        return false;
    };
    if complaint.contains("max_completion_tokens")
        && let Some(limit) = fields.remove("max_tokens")
    {
        fields.insert("max_completion_tokens".into(), limit);
        return true;
    }
    complaint.contains("response_format") && fields.remove("response_format").is_some()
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
    let key = std::env::var(variable)
        .ok()
        .map(|key| key.trim().to_owned())
        .filter(|key| !key.is_empty());
    let shown = if variable.contains(|c: char| c.is_ascii_lowercase()) {
        "a variable"
    } else {
        variable
    };
    key.with_context(|| format!("`apiKeyRef` names {shown}, which is not set"))
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}
