//! The diagnosis that the status tool and the command line show. No I/O.

use std::fmt;
use std::path::Path;
use std::time::Instant;

use serde::Serialize;

use super::configuration::Loaded;
use super::pool::{View, WorkspaceStatus};
use crate::codebase_memory;
use crate::secrets::HIDDEN;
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
    /// `restart_tool` is the name of the bridge's tool that restarts the server.
    pub(super) fn new(loaded: &Loaded, view: View, restart_tool: &str) -> Self {
        let WorkspaceStatus { workspace, status } = view.focus;
        let config = without_secrets(view.settings);
        let failure = status.last_failure.as_ref();
        let server = status.server.as_ref();
        let retry_in = status
            .retry_at
            .map(|at| at.saturating_duration_since(Instant::now()));
        let mut report = Self {
            state: status.state,
            tool_count: status.tool_names().len(),
            server: server.map(|server| format!("{} {}", server.name, server.version)),
            executable: status
                .executable
                .as_ref()
                .map(|path| path.display().to_string()),
            workspace: workspace.display().to_string(),
            pid: status.pid,
            restarts: status.restarts,
            error: failure.map(|failure| failure.cause.to_string()),
            stderr_tail: failure.map_or_else(|| status.stderr(), |failure| failure.stderr.clone()),
            retry_in_ms: retry_in.and_then(|time| time.as_millis().try_into().ok()),
            calls: status.activity(),
            config_error: loaded.problem.clone(),
            warnings: loaded.warnings.clone(),
            children: Vec::new(),
            next_step: next_step(&status, &config, restart_tool),
            config,
        };
        if report.config.enabled {
            report.children = view.all.iter().map(ChildReport::of).collect();
        }
        if loaded.settings.is_none() {
            report.state = State::Error;
            report.error = Some("no server was started, because the config cannot be used".into());
            report.next_step = "Fix the config. It is read again when it is saved.".into();
        } else if loaded.problem.is_some() {
            report.next_step =
                "Fix the config. Until it is saved again, the previous settings stay in force."
                    .into();
        } else if view.is_outdated {
            report.next_step =
                "Nothing. The executable has been replaced, and the servers are relaunched \
                once their calls have ended."
                    .into();
        }
        report
    }

    /// The lines of the text form, as labels and values. An empty value has no line.
    fn lines(&self) -> Vec<(&'static str, String)> {
        let config = &self.config;
        let error_label = if self.state == State::Error {
            "error"
        } else {
            "last error"
        };
        let mut program = config.exe_path.display().to_string();
        if let Some(found) = &self.executable
            && *found != program
        {
            program = format!("{program} ({found})");
        }
        let origin = if config.cwd.is_some() {
            "configured"
        } else if is_home(self.workspace.as_ref()) {
            "the home folder; to name a project, set cwd or start the host in it"
        } else {
            "the workspace"
        };
        let others = self
            .children
            .iter()
            .filter(|child| child.workspace != self.workspace);
        vec![
            ("state", self.state.to_string()),
            ("tools", self.tool_count.to_string()),
            (
                "server",
                list(&self.server, |server| server.trim().to_owned()),
            ),
            ("pid", list(self.pid, |pid| pid.to_string())),
            ("restarts", self.restarts.to_string()),
            (error_label, self.error.clone().unwrap_or_default()),
            (
                "next attempt",
                list(self.retry_in_ms, |ms| format!("in {} s", ms.div_ceil(1000))),
            ),
            (
                "running",
                list(&self.calls, |call| {
                    format!("{} ({} s)", call.name, call.seconds)
                }),
            ),
            (
                "config error",
                self.config_error.clone().unwrap_or_default(),
            ),
            ("config warning", self.warnings.join("; ")),
            ("exePath", program),
            (
                "extraArgs",
                list(&config.extra_args, |argument| format!("\"{argument}\"")),
            ),
            ("cwd", format!("{} ({origin})", self.workspace)),
            (
                "env",
                list(&config.env, |(name, value)| format!("{name}={value}")),
            ),
            (
                "other workspaces",
                list(others, |child| {
                    format!("{} ({})", child.workspace, child.state)
                }),
            ),
        ]
    }
}

impl ChildReport {
    fn of(child: &WorkspaceStatus) -> Self {
        Self {
            workspace: child.workspace.display().to_string(),
            state: child.status.state,
            pid: child.status.pid,
        }
    }
}

/// Some hosts start a server there and name no workspace.
fn is_home(folder: &Path) -> bool {
    let home = std::env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
    home.is_some_and(|home| home == folder)
}

fn list<T>(items: impl IntoIterator<Item = T>, show: impl Fn(T) -> String) -> String {
    let shown: Vec<_> = items.into_iter().map(show).collect();
    shown.join(", ")
}

fn without_secrets(mut settings: Settings) -> Settings {
    let secrets = settings.secrets();
    for argument in &mut settings.extra_args {
        *argument = secrets.hide(argument);
    }
    for value in settings.env.values_mut() {
        *value = HIDDEN.to_owned();
    }
    settings
}

fn next_step(status: &Status, settings: &Settings, restart_tool: &str) -> String {
    match status.state {
        State::Disabled => "Set `enabled: true` in the config.".to_owned(),
        State::Idle => "Nothing. The server starts with the first call.".to_owned(),
        State::Ready => {
            let is_slow = |call: &&Activity| call.seconds >= SLOW_CALL_SECONDS;
            let Some(Activity { name, .. }) = status.activity.iter().find(is_slow) else {
                return "Nothing. The tools are ready.".to_owned();
            };
            if settings.long_running_tools.contains(name) {
                format!("Wait for {name} to finish. Other calls may have to wait for it too.")
            } else {
                format!("If {name} never returns, call {restart_tool}.")
            }
        }
        State::Connecting | State::Error => match &status.last_failure {
            Some(failure) => remedy(&failure.cause, restart_tool),
            None => "Wait a few seconds for the server to start, then ask again.".to_owned(),
        },
    }
}

fn remedy(cause: &Cause, restart_tool: &str) -> String {
    let advice = match cause {
        Cause::NotOnPath(name) if name.as_os_str() == codebase_memory::NAME => {
            codebase_memory::INSTALL_HINT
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
        Cause::ExitedAtStart(_) => &format!(
            "Fix what its stderr reports, or check exePath, extraArgs and env. A running bridge keeps trying; \
             {restart_tool} tries at once."
        ),
        Cause::StartTimeout(_) | Cause::Handshake(_) | Cause::ClosedPipe => {
            "Check that exePath and extraArgs start an MCP server on stdio. For a slow one, raise startupTimeoutMs."
        }
        Cause::Exited(_) | Cause::Hung => {
            &format!("It starts again by itself; {restart_tool} starts it at once.")
        }
    };
    advice.to_owned()
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (label, value) in self.lines() {
            if value.is_empty() {
                continue;
            }
            let (shown, cut) = value.split_at(value.floor_char_boundary(SHOWN_BYTES));
            write!(formatter, "{label}: {shown}")?;
            if !cut.is_empty() {
                write!(formatter, "... ({} more bytes in the JSON form)", cut.len())?;
            }
            writeln!(formatter)?;
        }
        if !self.stderr_tail.is_empty() {
            let indented = self.stderr_tail.replace('\n', "\n  ");
            writeln!(formatter, "stderr:\n  {indented}")?;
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
            |name| remedy(&Cause::NotOnPath(name), "").contains("pip install codebase-memory-mcp");
        assert!(has_instructions(Settings::default().exe_path));
        assert!(!has_instructions("graphify-mcp".into()));
    }
}
