//! The DSH plugin, and the methods behind its settings card.

use anyhow::{Context, bail, ensure};
use cbm_bridge::{Bridge, BridgeOptions, Settings};
use dsh_graphs::dsh::{Plugin, Relayed, Stock, Wiring};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::saved::{self, SECTION};

const SERVER: &str = "codebase-memory";

pub const PLUGIN: Plugin = Plugin {
    product: "cbm",
    replaces: "dsh-codebase-memory-mcp",
    wiring: Wiring {
        prompt_order: 115,
        route: Some("/codebase-memory"),
        settings: Some(SECTION),
        relayed: Some(Relayed {
            server: SERVER,
            own_tools: &["codebase_memory_status", "codebase_memory_restart"],
        }),
        ..Wiring::TOOLS
    },
    check_config: super::source::check,
    files: Vec::new,
    // Indexing a large repository can take an hour.
    stock: Stock {
        server_name: SERVER,
        variables: &[],
        secret_key: None,
        call_timeout_ms: 14_400_000,
        advice: "",
    },
};

/// Stands in for each value of `env`, since values may be secrets and stay out of the browser.
const KEPT: &str = "••••••";
/// What is left of [`KEPT`] after an edit inside it.
const DOT: char = '•';

/// The card's fields, as typed.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Form {
    exe_path: String,
    cwd: String,
    extra_args: String,
    env: String,
    enabled: bool,
}

impl Form {
    fn of(settings: &Settings) -> Self {
        let lines: Vec<_> = settings
            .env
            .keys()
            .map(|name| format!("{name}={KEPT}"))
            .collect();
        Self {
            exe_path: settings.exe_path.display().to_string(),
            cwd: settings
                .cwd
                .as_ref()
                .map(|folder| folder.display().to_string())
                .unwrap_or_default(),
            extra_args: settings
                .extra_args
                .iter()
                .map(|word| quoted(word))
                .collect::<Vec<_>>()
                .join(" "),
            env: lines.join("\n"),
            enabled: settings.enabled,
        }
    }

    /// The variables to save. One that is unchanged and comes from the row stays there, as it may be a
    /// secret that an expression supplies.
    fn variables(&self, saved: &Value, current: &Settings) -> anyhow::Result<Value> {
        let mut variables = Map::new();
        let mut typed = Vec::new();
        for (line, number) in self
            .env
            .lines()
            .zip(1..)
            .filter(|(line, _)| !line.trim().is_empty())
        {
            let (name, value) = line
                .split_once('=')
                .with_context(|| format!("env: line {number} is not NAME=value"))?;
            let name = name.trim();
            let value = value.trim();
            typed.push(name);
            if value == KEPT && current.env.contains_key(name) {
                variables.extend(saved.get(name).map(|value| (name.into(), value.clone())));
            } else {
                ensure!(
                    !value.contains(DOT),
                    "env: line {number} needs its whole value typed again"
                );
                variables.insert(name.into(), value.into());
            }
        }
        for name in current.env.keys() {
            ensure!(
                typed.contains(&name.as_str()) || saved.get(name).is_some(),
                "env: {name} is set by the plugin's row in cordis.patch.yml or by its config file. \
                 Remove it there, or write `{name}=` here to make it empty"
            );
        }
        Ok(variables.into())
    }
}

/// A word that `split_arguments` reads back.
fn quoted(word: &str) -> String {
    if !word.is_empty()
        && !word.contains(|letter: char| letter.is_whitespace() || "'\"".contains(letter))
    {
        return word.into();
    }
    format!("'{}'", word.replace('\'', "'\"'\"'"))
}

/// The saved section with the fields that the user has changed. The others go on following the row.
fn edited(bridge: &Bridge, typed: Value) -> anyhow::Result<Value> {
    let form = Form::deserialize(&typed)?;
    let current = bridge.report().config;
    let mut section = saved::read_object()?;
    for (key, shown) in Map::deserialize(json!(Form::of(&current)))? {
        let value = match &*key {
            _ if typed[&key] == shown => continue,
            "env" => form.variables(section.get("env").unwrap_or(&Value::Null), &current)?,
            "extraArgs" if form.extra_args.contains("[hidden]") => {
                bail!("extraArgs: type the hidden value again")
            }
            _ => typed[&key].clone(),
        };
        section.insert(key, value);
    }
    Settings::deserialize(&section)?;
    Ok(section.into())
}

fn card(bridge: &Bridge) -> Value {
    let report = bridge.report();
    json!({"form": Form::of(&report.config), "report": report})
}

/// Adds the card's methods. Saving takes two, because in between the module hands the section to DSH.
pub fn offer(options: BridgeOptions) -> BridgeOptions {
    let message = |error: anyhow::Error| format!("{error:#}");
    options
        .structured_content(true)
        .method("dsh/card", |bridge, _| async move { Ok(card(&bridge)) })
        .method("dsh/edit", move |bridge, form| {
            std::future::ready(edited(&bridge, form).map_err(message))
        })
        .method("dsh/adopt", move |bridge, section| async move {
            saved::ensure(&section).map_err(message)?;
            bridge.reload().await;
            Ok(card(&bridge))
        })
        .method("dsh/restart", |bridge, _| async move {
            bridge.restart().await;
            Ok(card(&bridge))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_that_would_lose_a_secret_or_do_nothing_is_refused() {
        let current = Settings::deserialize(json!({"env": {"ROW": "a", "SAVED": "b"}})).unwrap();
        let save = |env: &str| {
            let form = Form {
                env: env.into(),
                ..Form::of(&current)
            };
            let saved = form.variables(&json!({"SAVED": "b"}), &current);
            saved.map_err(|error| error.to_string())
        };
        assert_eq!(save("ROW=••••••\nSAVED=••••••"), Ok(json!({"SAVED": "b"})));
        assert_eq!(save("ROW="), Ok(json!({"ROW": ""})));
        let refusal = |env| save(env).unwrap_err();
        assert!(refusal("ROW=••••••\nSAVED=•••••").contains("line 2 needs its whole value"));
        assert!(refusal("SAVED=••••••").contains("ROW is set by the plugin's row"));
    }

    #[test]
    fn arguments_come_back_from_the_form_unchanged() {
        let words = ["--plain", "", "a b", r"C:\My Tools\", r#"it's "so""#];
        assert_eq!(
            cbm_bridge::split_arguments(&words.map(quoted).join(" ")).unwrap(),
            words
        );
    }
}
