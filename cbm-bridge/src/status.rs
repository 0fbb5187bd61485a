//! The state machine's states, and the snapshot that callers watch.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;

use crate::child::{Activity, ServerInfo};
use crate::error::Failure;
use crate::listing::Listing;

/// Where a supervised server is in its life.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Not started yet, or stopped on purpose.
    #[default]
    Idle,
    /// Starting, up to the moment when its tools are known.
    Connecting,
    /// Serving.
    Ready,
    /// Down, and waiting for the next attempt.
    Error,
    /// Switched off in the settings.
    Disabled,
}

impl fmt::Display for State {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// A snapshot of a supervised server.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Status {
    /// Its state.
    pub state: State,
    /// The latest failure. It stays after a recovery, until a start is asked for anew.
    pub last_failure: Option<Failure>,
    /// How many times it was started after the first.
    pub restarts: u32,
    /// The id of its process while there is one.
    pub pid: Option<u32>,
    /// The file that the command resolved to.
    pub executable: Option<PathBuf>,
    /// What it said about itself, while it is ready.
    pub server: Option<Arc<ServerInfo>>,
    /// When the next start is due. `None` in [`State::Error`] means as soon as what is missing appears.
    pub retry_at: Option<Instant>,
    pub(crate) tools: Arc<Listing>,
    pub(crate) stderr: String,
    pub(crate) activity: Vec<Activity>,
}

impl Status {
    pub(crate) fn unstarted(is_enabled: bool) -> Self {
        let state = if is_enabled {
            State::Idle
        } else {
            State::Disabled
        };
        Self {
            state,
            ..Self::default()
        }
    }

    /// The names of its tools; none unless it is ready.
    pub fn tool_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.tools.items.iter().map(|(name, _)| name.as_str())
    }

    /// The end of what the latest process had written to stderr, with secrets hidden.
    pub fn stderr(&self) -> String {
        self.stderr.clone()
    }

    /// The calls that it was working on, oldest first.
    pub fn activity(&self) -> Vec<Activity> {
        self.activity.clone()
    }
}

impl fmt::Debug for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Status")
            .field("state", &self.state)
            .field("tools", &self.tool_names().len())
            .field("last_failure", &self.last_failure)
            .field("restarts", &self.restarts)
            .field("pid", &self.pid)
            .finish_non_exhaustive()
    }
}
