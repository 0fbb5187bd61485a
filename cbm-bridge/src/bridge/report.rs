//! The diagnosis that the status tool and the command line show. No I/O.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Serialize;

use super::Loaded;
use super::pool::View;
use crate::secrets::{HIDDEN, Secrets};
use crate::settings::DEFAULT_COMMAND;
use crate::{Activity, Cause, Settings, State, Status};

/// A call that has been out for this many seconds is worth a mention in the next step.
const SLOW_CALL_SECONDS: u64 = 30;
/// The text shows this much of any one value. The structured form has all of it.
const SHOWN_BYTES: usize = 600;

/// How a [`Bridge`](crate::Bridge) is doing, and what to do about it. `Display` gives the text form.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Report {
    /// The state of the server.
    pub state: State,
    /// How many tools it offers, not counting the bridge's own.
    pub tool_count: usize,
    /// Its name and version, while it is ready.
    pub server: Option<String>,
    /// The file that `exePath` resolved to.
    pub executable: Option<String>,
    /// Its working directory.
    pub workspace: String,
    /// The id of its process.
    pub pid: Option<u32>,
    /// How many times it was started after the first.
    pub restarts: u32,
    /// Why it is down, or why it last was.
    pub error: Option<String>,
    /// The end of its stderr: that of the failed run if `error` is set, else that of the current one.
    pub stderr_tail: String,
    /// The time until the next attempt, if one is scheduled.
    pub retry_in_ms: Option<u64>,
    /// The calls that it is working on.
    pub calls: Vec<Activity>,
    /// The settings in force, with every value of `env` and any credential in the arguments replaced.
    pub config: Settings,
    /// Why the latest settings could not be used.
    pub config_error: Option<String>,
    /// Lesser problems with the settings.
    pub warnings: Vec<String>,
    /// The servers of all workspaces.
    pub children: Vec<ChildReport>,
    /// What to do now.
    pub next_step: String,
}

/// One workspace's server in a [`Report`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ChildReport {
    /// Its working directory.
    pub workspace: String,
    /// Its state.
    pub state: State,
    /// The id of its process.
    pub pid: Option<u32>,
}

impl Report {
    pub(super) fn new(loaded: &Loaded, view: View) -> Self {
        let View {
            settings: mut config,
            focus: (workspace, status),
            all,
        } = view;
        let secrets = Secrets::of(&config);
        config
            .extra_args
            .iter_mut()
            .for_each(|argument| *argument = secrets.hide(argument));
        config
            .env
            .values_mut()
            .for_each(|value| HIDDEN.clone_into(value));
        let is_unconfigured = loaded.settings.is_none();
        let failure = status.last_failure.as_ref();
        let text = |path: &Path| path.display().to_string();
        let child = |(workspace, status): &(PathBuf, Status)| ChildReport {
            workspace: text(workspace),
            state: status.state,
            pid: status.pid,
        };
        Self {
            state: if is_unconfigured {
                State::Error
            } else {
                status.state
            },
            tool_count: status.tool_names().len(),
            server: status
                .server
                .as_ref()
                .map(|server| format!("{} {}", server.name, server.version)),
            executable: status.executable.as_deref().map(text),
            workspace: text(&workspace),
            pid: status.pid,
            restarts: status.restarts,
            error: match failure {
                _ if is_unconfigured => {
                    Some("no server was started, because the config cannot be used".to_owned())
                }
                failure => failure.map(|failure| failure.cause.to_string()),
            },
            stderr_tail: failure.map_or_else(|| status.stderr(), |failure| failure.stderr.clone()),
            retry_in_ms: status.retry_at.and_then(|at| {
                at.saturating_duration_since(Instant::now())
                    .as_millis()
                    .try_into()
                    .ok()
            }),
            calls: status.activity(),
            config_error: loaded.problem.clone(),
            warnings: loaded.warnings.clone(),
            children: all.iter().filter(|_| config.enabled).map(child).collect(),
            next_step: match &loaded.problem {
                Some(_) if is_unconfigured => {
                    "Fix the config. It is read again when it is saved.".to_owned()
                }
                Some(_) => {
                    "Fix the config. Until it is saved again, the previous settings stay in force."
                        .to_owned()
                }
                None => next_step(&status, &config),
            },
            config,
        }
    }
}

fn next_step(status: &Status, settings: &Settings) -> String {
    let is_slow = |call: &Activity| call.seconds >= SLOW_CALL_SECONDS;
    match (
        status.state,
        &status.last_failure,
        status.activity().into_iter().find(is_slow),
    ) {
        (State::Disabled, ..) => "Set `enabled: true` in the config.".to_owned(),
        (State::Idle, ..) => "Nothing. The server starts with the first call.".to_owned(),
        (State::Ready, _, Some(call)) if settings.long_running_tools.contains(&call.name) => {
            format!(
                "Wait for {} to finish. Other calls may have to wait for it too.",
                call.name
            )
        }
        (State::Ready, _, Some(call)) => {
            format!(
                "If {} never returns, call codebase_memory_restart.",
                call.name
            )
        }
        (State::Ready, ..) => "Nothing. The tools are ready.".to_owned(),
        (_, Some(failure), _) => remedy(&failure.cause).to_owned(),
        (_, None, _) => "Wait a few seconds for the server to start, then ask again.".to_owned(),
    }
}

fn remedy(cause: &Cause) -> &'static str {
    match cause {
        Cause::NotOnPath(name) if name.as_os_str() == DEFAULT_COMMAND => {
            "Install it with `pip install codebase-memory-mcp` or `npm install -g codebase-memory-mcp`, or from \
             https://github.com/DeusData/codebase-memory-mcp/releases. If it is installed, set exePath to its full \
             path. A running bridge finds it without a restart."
        }
        Cause::NotOnPath(_) | Cause::NoSuchFile(_) => {
            "Install the server, or set exePath to its full path; arguments belong in extraArgs. A running bridge \
             finds it without a restart."
        }
        Cause::NotExecutable(_) => {
            "Set exePath to the program itself, and allow it to run (chmod +x)."
        }
        Cause::NoSuchFolder(_) => "Create that folder, or set cwd to one that exists.",
        Cause::Spawn { .. } => {
            "Check that the file was built for this system and that its interpreter is installed."
        }
        Cause::ExitedAtStart(_) => {
            "Fix what its stderr reports, or check exePath, extraArgs and env. A running bridge keeps trying; \
             codebase_memory_restart tries at once."
        }
        Cause::StartTimeout(_) | Cause::Handshake(_) | Cause::ClosedPipe => {
            "Check that exePath and extraArgs start an MCP server on stdio. For a slow one, raise startupTimeoutMs."
        }
        Cause::Exited(_) | Cause::Hung => {
            "It starts again by itself; codebase_memory_restart starts it at once."
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |label: &str, value: &str| {
            let shown = &value[..value.floor_char_boundary(SHOWN_BYTES)];
            match value.len() - shown.len() {
                _ if value.is_empty() => Ok(()),
                0 => writeln!(formatter, "{label}: {shown}"),
                cut => writeln!(
                    formatter,
                    "{label}: {shown}... ({cut} more bytes in the JSON form)"
                ),
            }
        };
        let list = |items: &mut dyn Iterator<Item = String>| items.collect::<Vec<_>>().join(", ");
        let config = &self.config;

        line("state", &self.state.to_string())?;
        line("tools", &self.tool_count.to_string())?;
        line("server", self.server.as_deref().unwrap_or_default().trim())?;
        line("pid", &list(&mut self.pid.iter().map(u32::to_string)))?;
        line("restarts", &self.restarts.to_string())?;
        line(
            if self.state == State::Error {
                "error"
            } else {
                "last error"
            },
            self.error.as_deref().unwrap_or_default(),
        )?;
        line(
            "next attempt",
            &list(
                &mut self
                    .retry_in_ms
                    .iter()
                    .map(|ms| format!("in {} s", ms.div_ceil(1000))),
            ),
        )?;
        line(
            "running",
            &list(
                &mut self
                    .calls
                    .iter()
                    .map(|call| format!("{} ({} s)", call.name, call.seconds)),
            ),
        )?;
        line(
            "config error",
            self.config_error.as_deref().unwrap_or_default(),
        )?;
        line("config warning", &self.warnings.join("; "))?;

        let named = config.exe_path.display().to_string();
        match self.executable.as_ref().filter(|found| **found != named) {
            Some(found) => line("exePath", &format!("{named} ({found})"))?,
            None => line("exePath", &named)?,
        }
        line(
            "extraArgs",
            &list(
                &mut config
                    .extra_args
                    .iter()
                    .map(|argument| format!("\"{argument}\"")),
            ),
        )?;
        let origin = if config.cwd.is_some() {
            "configured"
        } else {
            "the workspace"
        };
        line("cwd", &format!("{} ({origin})", self.workspace))?;
        line(
            "env",
            &list(
                &mut config
                    .env
                    .iter()
                    .map(|(name, value)| format!("{name}={value}")),
            ),
        )?;
        let others = self
            .children
            .iter()
            .filter(|child| child.workspace != self.workspace);
        line(
            "other workspaces",
            &list(&mut others.map(|child| format!("{} ({})", child.workspace, child.state))),
        )?;

        if !self.stderr_tail.is_empty() {
            writeln!(
                formatter,
                "stderr:\n  {}",
                self.stderr_tail.replace('\n', "\n  ")
            )?;
        }
        write!(formatter, "next: {}", self.next_step)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_default_server_comes_with_install_instructions() {
        let has_instructions =
            |name| remedy(&Cause::NotOnPath(name)).contains("pip install codebase-memory-mcp");
        assert!(has_instructions(Settings::default().exe_path));
        assert!(!has_instructions("graphify-mcp".into()));
    }
}
