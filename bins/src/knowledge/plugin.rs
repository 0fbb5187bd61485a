//! The DSH plugin, and DSH's model as the organizer's.

use std::time::Duration;

use dsh_graphs::dsh::{Plugin, Stock, Wiring};
use dsh_graphs::mcp::Host;
use knowledge_core::{Model, ModelError, ModelName, Prompt};
use serde::Deserialize;
use serde_json::json;

use super::settings::Settings;

pub const PLUGIN: Plugin = Plugin {
    product: "knowledge",
    replaces: "dsh-knowledge-graph",
    wiring: Wiring {
        prompt_order: 160,
        route: Some("/knowledge-graph"),
        ..Wiring::TOOLS
    },
    check_config: dsh_graphs::config::check::<Settings>,
    files: Vec::new,
    stock: Stock {
        server_name: "knowledge",
        variables: &["DSH_KNOWLEDGE_DIR"],
        secret_key: Some("apiKeyRef"),
        call_timeout_ms: 60_000,
        advice: "\nThe agent can only read the wiki. To let it save notes, put `allowSave: true` in a file, and install with `--config FILE`.",
    },
};

/// DSH's errors with which every job would fail alike until the user acts, besides those of the account.
const SET_UP_CODES: [&str; 7] = [
    "AUTH",
    "INVALID_CREDENTIAL",
    "MISSING_CREDENTIAL",
    "NO_ADAPTER",
    "QUOTA",
    "TRANSPORT",
    "UNKNOWN_MODEL",
];

/// The configured provider and model, each defaulting to what is selected in DSH at the time of the call.
pub struct HostModel {
    pub host: Host,
    pub settings: Settings,
}

/// How a call to the model ended, in DSH's terms.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Completion {
    text: String,
    finish: String,
    code: String,
    status: u16,
    problem: String,
}

impl HostModel {
    fn selection(&self) -> anyhow::Result<ModelName> {
        let Settings {
            provider, model, ..
        } = &self.settings;
        self.host
            .ask("dsh/model", json!({"provider": provider, "model": model}))
    }
}

impl Model for HostModel {
    fn name(&self) -> ModelName {
        self.selection().unwrap_or_default()
    }

    fn context_tokens(&self) -> Option<usize> {
        self.settings.context_tokens
    }

    fn complete(&self, prompt: &Prompt) -> Result<String, ModelError> {
        let unavailable = |error| ModelError::Unavailable(format!("{error:#}"));
        let ModelName { provider, model } = self.selection().map_err(unavailable)?;
        let max_tokens = self
            .settings
            .max_tokens
            .min(prompt.reply_tokens.unwrap_or(usize::MAX));
        let timeout_ms = self.settings.timeout_ms;
        let call = json!({
            "provider": provider, "model": model, "system": prompt.system, "user": prompt.user,
            "maxTokens": max_tokens, "timeoutMs": timeout_ms,
        });
        let host = self.host;
        let asked = prompt
            .cancellation
            .run(move || host.ask("dsh/complete", call))?;
        let Completion {
            text,
            finish,
            code,
            status,
            problem,
        } = asked.map_err(unavailable)?;
        match finish.as_str() {
            "stop" => Ok(text),
            "max-tokens" => Err(ModelError::cut_off(text, max_tokens)),
            "timeout" => Err(ModelError::timed_out(Duration::from_millis(timeout_ms))),
            _ if code.starts_with("ACCOUNT_") || SET_UP_CODES.contains(&code.as_str()) => {
                Err(ModelError::Unavailable(problem))
            }
            _ if code == "RATE_LIMIT" => Err(ModelError::of_refusal(429, problem, None)),
            _ => Err(ModelError::of_refusal(status, problem, None)),
        }
    }
}
