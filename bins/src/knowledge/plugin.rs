//! The DSH plugin, and DSH's model as the organizer's.

use dsh_graphs::dsh::{Plugin, Stock, Wiring};
use dsh_graphs::mcp::Host;
use knowledge_core::{Model, ModelError, ModelName, Prompt};
use serde::Deserialize;
use serde_json::json;

use super::failure;
use super::settings::Settings;

pub const PLUGIN: Plugin = Plugin {
    product: "knowledge",
    replaces: "dsh-knowledge-graph",
    wiring: Wiring {
        prompt_order: 160,
        route: Some("/knowledge-graph"),
        ..Wiring::TOOLS
    },
    files: Vec::new,
    stock: Stock {
        server_name: "knowledge",
        variables: &["DSH_KNOWLEDGE_DIR"],
        secret_key: Some("apiKeyRef"),
        call_timeout_ms: 60_000,
    },
};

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

    fn complete(&self, Prompt { system, user }: &Prompt) -> Result<String, ModelError> {
        let Settings {
            max_tokens,
            timeout_ms,
            ..
        } = self.settings;
        let asked = self.selection().and_then(|ModelName { provider, model }| {
            let call = json!({
                "provider": provider, "model": model, "system": system, "user": user,
                "maxTokens": max_tokens, "timeoutMs": timeout_ms,
            });
            self.host.ask("dsh/complete", call)
        });
        let Completion {
            text,
            finish,
            code,
            status,
            problem,
        } = asked.map_err(|error| ModelError::Unavailable(format!("{error:#}")))?;
        Err(match (&*finish, &*code, status) {
            ("stop", ..) => return Ok(text),
            ("max-tokens", ..) => failure::cut_off(text, max_tokens),
            ("timeout", ..) => failure::timed_out(timeout_ms),
            // Every job would fail alike until the user sets DSH up, so they wait.
            (_, "MISSING_CREDENTIAL" | "AUTH" | "NO_ADAPTER" | "TRANSPORT", _) => {
                ModelError::Unavailable(problem)
            }
            _ => failure::of_status(status, problem),
        })
    }
}
