//! What to run, and how patient to be with it.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::arguments::split_arguments;
use crate::codebase_memory;
use crate::secrets::Secrets;

/// The settings of a supervised server.
///
/// They serialize with camel-case keys and times in milliseconds (`callTimeoutMs`). A key that is
/// absent, null or an empty string has its default. `Debug` hides the values of `env`, and
/// credentials in the arguments.
///
/// ```
/// use std::time::Duration;
///
/// let mut settings = cbm_bridge::Settings::command("my-server", ["--stdio"]);
/// settings.call_timeout = Duration::from_secs(30);
///
/// let written = r#"{"exePath": "my-server", "extraArgs": "--stdio", "callTimeoutMs": 30000}"#;
/// assert_eq!(settings, serde_json::from_str(written)?);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// A path, or a name to look up on `PATH` and then in the usual user folders. A relative path
    /// starts at this process's folder, never at a caller's workspace.
    pub exe_path: PathBuf,
    /// The server's working directory. Unset, it is this process's or, under a
    /// [`Bridge`](crate::Bridge), each caller's workspace.
    pub cwd: Option<PathBuf>,
    /// The server's arguments.
    pub extra_args: Vec<String>,
    /// Variables to set on top of this process's environment, which is scrubbed of secrets first.
    pub env: BTreeMap<String, String>,
    /// Whether the server may run at all.
    pub enabled: bool,
    /// How long the server may take from spawn to its tool list. Zero waits for ever.
    pub startup_timeout: Duration,
    /// How long a call may go without a reply or progress. Zero waits for ever.
    pub call_timeout: Duration,
    /// Tools with no timeout. While one runs, the calls behind it have none either.
    pub long_running_tools: Vec<String>,
    /// How many workspaces of a [`Bridge`](crate::Bridge) have a server at once.
    pub max_children: NonZeroUsize,
    /// How long an unused workspace of a [`Bridge`](crate::Bridge) keeps its server. Zero is for ever.
    pub idle_timeout: Duration,
    /// Whether a [`Bridge`](crate::Bridge)'s own tools also answer with structured content. Some hosts
    /// give that to the model in place of the text.
    pub structured_content: bool,
}

impl Settings {
    /// The default settings for another server.
    pub fn command(
        program: impl Into<PathBuf>,
        arguments: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let extra_args = arguments.into_iter().map(Into::into).collect();
        Self {
            exe_path: program.into(),
            extra_args,
            ..Self::default()
        }
    }

    pub(crate) fn secrets(&self) -> Secrets {
        Secrets::of(&self.env, &self.extra_args)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            exe_path: codebase_memory::NAME.into(),
            cwd: None,
            extra_args: Vec::new(),
            env: BTreeMap::new(),
            enabled: true,
            // codebase-memory-mcp tries its daemon for 30 s, and only then says what is wrong.
            startup_timeout: Duration::from_secs(60),
            call_timeout: Duration::from_secs(300),
            long_running_tools: vec![codebase_memory::INDEX_TOOL.to_owned()],
            max_children: const { NonZeroUsize::new(4).unwrap() },
            idle_timeout: Duration::from_secs(900),
            structured_content: false,
        }
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let secrets = self.secrets();
        let arguments: Vec<_> = self
            .extra_args
            .iter()
            .map(|argument| secrets.hide(argument))
            .collect();
        formatter
            .debug_struct("Settings")
            .field("exe_path", &self.exe_path)
            .field("cwd", &self.cwd)
            .field("extra_args", &arguments)
            .field("env", &self.env.keys())
            .field("enabled", &self.enabled)
            .finish_non_exhaustive()
    }
}

/// The settings as people write them.
#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping of settings")]
struct Written {
    exe_path: Option<String>,
    cwd: Option<String>,
    extra_args: Value,
    env: Value,
    enabled: Value,
    startup_timeout_ms: Value,
    call_timeout_ms: Value,
    long_running_tools: Value,
    max_children: Value,
    idle_timeout_ms: Value,
    structured_content: Value,
}

impl<'de> Deserialize<'de> for Settings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Written::deserialize(deserializer)?
            .check()
            .map_err(serde::de::Error::custom)
    }
}

impl Serialize for Settings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = |path: &PathBuf| path.display().to_string();
        let milliseconds =
            |time: Duration| u64::try_from(time.as_millis()).unwrap_or(u64::MAX).into();
        let written = Written {
            exe_path: Some(text(&self.exe_path)),
            cwd: self.cwd.as_ref().map(text),
            extra_args: self.extra_args.clone().into(),
            env: self.env.clone().into_iter().collect(),
            enabled: self.enabled.into(),
            startup_timeout_ms: milliseconds(self.startup_timeout),
            call_timeout_ms: milliseconds(self.call_timeout),
            long_running_tools: self.long_running_tools.clone().into(),
            max_children: self.max_children.get().into(),
            idle_timeout_ms: milliseconds(self.idle_timeout),
            structured_content: self.structured_content.into(),
        };
        written.serialize(serializer)
    }
}

impl Written {
    fn check(self) -> Result<Settings, String> {
        let mut settings = Settings::default();
        settings.exe_path = path(self.exe_path).unwrap_or(settings.exe_path);
        settings.cwd = path(self.cwd);
        set(
            &mut settings.extra_args,
            "extraArgs",
            self.extra_args,
            words,
        )?;
        set(&mut settings.env, "env", self.env, variables)?;
        set(&mut settings.enabled, "enabled", self.enabled, switch)?;
        set(
            &mut settings.startup_timeout,
            "startupTimeoutMs",
            self.startup_timeout_ms,
            time,
        )?;
        set(
            &mut settings.call_timeout,
            "callTimeoutMs",
            self.call_timeout_ms,
            time,
        )?;
        set(
            &mut settings.long_running_tools,
            "longRunningTools",
            self.long_running_tools,
            words,
        )?;
        set(
            &mut settings.max_children,
            "maxChildren",
            self.max_children,
            count,
        )?;
        set(
            &mut settings.idle_timeout,
            "idleTimeoutMs",
            self.idle_timeout_ms,
            time,
        )?;
        set(
            &mut settings.structured_content,
            "structuredContent",
            self.structured_content,
            switch,
        )?;
        Ok(settings)
    }
}

/// Replaces a default with what was written, unless that is blank.
fn set<T>(
    slot: &mut T,
    key: &str,
    value: Value,
    read: fn(Value) -> Result<T, String>,
) -> Result<(), String> {
    if !value.is_null() && value != "" {
        *slot = read(value).map_err(|problem| format!("{key}: {problem}"))?;
    }
    Ok(())
}

fn path(text: Option<String>) -> Option<PathBuf> {
    let text = text?;
    // "Copy as path" on Windows adds the quotes.
    match text.trim().trim_matches('"') {
        "" => None,
        path => Some(path.into()),
    }
}

/// A fraction is not taken for text, because the parser has already turned `3.10` into 3.1.
fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) if !value.is_f64() => Some(value.to_string()),
        _ => None,
    }
}

fn switch(value: Value) -> Result<bool, String> {
    match scalar(&value)
        .unwrap_or_default()
        .to_ascii_lowercase()
        .as_str()
    {
        "true" | "yes" | "on" => Ok(true),
        "false" | "no" | "off" => Ok(false),
        _ => Err("expected true or false".to_owned()),
    }
}

fn time(value: Value) -> Result<Duration, String> {
    let milliseconds = scalar(&value).and_then(|text| text.parse().ok());
    Ok(Duration::from_millis(
        milliseconds.ok_or("expected a whole number of milliseconds")?,
    ))
}

fn count(value: Value) -> Result<NonZeroUsize, String> {
    Ok(scalar(&value)
        .and_then(|text| text.parse().ok())
        .ok_or("expected a whole number above 0")?)
}

fn words(value: Value) -> Result<Vec<String>, String> {
    let expected =
        || "expected a string, or a list of strings; put anything else in quotes".to_owned();
    match value {
        Value::Array(items) => items
            .iter()
            .map(|item| scalar(item).ok_or_else(expected))
            .collect(),
        _ => split_arguments(&scalar(&value).ok_or_else(expected)?)
            .map_err(|error| error.to_string()),
    }
}

/// No message here quotes what was written, because it may be a secret and ends up in the status.
fn variables(value: Value) -> Result<BTreeMap<String, String>, String> {
    let expected = || "expected a mapping with one `NAME: value` for each variable".to_owned();
    let variable = |(name, value): (String, Value)| {
        if name.is_empty() || name.contains(['=', ':', '\0']) {
            return Err(expected());
        }
        let value = if value.is_null() {
            Some(String::new())
        } else {
            scalar(&value)
        };
        let value =
            value.ok_or_else(|| format!("the value of {name} must be text; put it in quotes"))?;
        Ok((name, value))
    };
    match value {
        Value::Object(variables) => variables.into_iter().map(variable).collect(),
        _ => Err(expected()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(value: Value) -> Result<Settings, String> {
        serde_json::from_value(value).map_err(|error| error.to_string())
    }

    #[test]
    fn an_emptied_form_is_the_defaults() {
        let blank = json!({"exePath": " ", "cwd": "", "extraArgs": "", "env": "", "enabled": "", "maxChildren": ""});
        let nulls = serde_json::to_value(Written::default()).unwrap();
        assert_eq!(read(blank), Ok(Settings::default()));
        assert_eq!(read(nulls), Ok(Settings::default()));
    }

    #[test]
    fn a_number_that_may_have_lost_digits_is_refused() {
        assert!(
            read(json!({"extraArgs": ["--python", 3.10]}))
                .unwrap_err()
                .ends_with("in quotes")
        );
    }

    #[test]
    fn values_are_taken_as_people_write_them() {
        let written = json!({
            "exePath": "\"C:\\My Tools\\server.exe\"",
            "extraArgs": ["--port", 9749],
            "env": {"CBM_WORKERS": 2, "DEBUG": true},
            "enabled": "No",
            "callTimeoutMs": "1500",
        });
        let expected = Settings {
            env: [
                ("CBM_WORKERS".into(), "2".into()),
                ("DEBUG".into(), "true".into()),
            ]
            .into(),
            enabled: false,
            call_timeout: Duration::from_millis(1500),
            ..Settings::command("C:\\My Tools\\server.exe", ["--port", "9749"])
        };
        assert_eq!(read(written), Ok(expected.clone()));
        assert_eq!(read(serde_json::to_value(&expected).unwrap()), Ok(expected));
    }

    #[test]
    fn env_values_appear_in_no_error_and_no_debug_output() {
        for env in [
            json!("A=hunter2"),
            json!(["A=hunter2"]),
            json!({"A=hunter2": null}),
            json!({"A": ["hunter2"]}),
        ] {
            let error = read(json!({ "env": env })).unwrap_err();
            assert!(
                error.starts_with("env: ") && !error.contains("hunter2"),
                "{error}"
            );
        }
        assert!(
            !format!("{:?}", read(json!({"env": {"A": "hunter2"}})).unwrap()).contains("hunter2")
        );
    }
}
