//! The two tools that the bridge adds, and what a model reads when a call could not be relayed.

use serde_json::json;

use super::Report;
use crate::listing::Listing;
use crate::{Cause, Error, Json, State};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum OwnTool {
    Status,
    Restart,
}

impl OwnTool {
    const ALL: [Self; 2] = [Self::Status, Self::Restart];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tool| tool.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Status => "codebase_memory_status",
            Self::Restart => "codebase_memory_restart",
        }
    }

    fn definition(self) -> Json {
        let (title, description) = match self {
            Self::Status => (
                "Codebase memory status",
                "Show whether the codebase-memory server is ready, how many tools it offers, its last error and \
                 what to do next. Call this when its tools are missing or failing. Works while it is down.",
            ),
            Self::Restart => (
                "Restart codebase memory",
                "Stop the codebase-memory server and start it with the current settings, then show its status. \
                 Calls in progress, such as indexing, are lost. A crashed server restarts by itself.",
            ),
        };
        let is_read_only = self == Self::Status;
        Json::from(json!({
            "name": self.name(),
            "title": title,
            "description": description,
            "inputSchema": { "type": "object", "properties": {} },
            "annotations": { "readOnlyHint": is_read_only, "destructiveHint": false, "openWorldHint": false },
        }))
    }

    pub fn result(self, report: &Report) -> Json {
        Json::from(json!({
            "content": [{ "type": "text", "text": report.to_string() }],
            "structuredContent": report,
            "isError": self == Self::Restart && report.state == State::Error,
        }))
    }
}

/// The server's tools, then ours. Ours win a clash, since a repeated name makes hosts drop all tools.
pub(super) fn join(tools: &Listing) -> Listing {
    let mut all = tools.clone();
    all.items.retain(|(name, _)| OwnTool::named(name).is_none());
    all.items
        .extend(OwnTool::ALL.map(|tool| (tool.name().to_owned(), tool.definition())));
    all
}

/// The result of a tool call that the server did not answer.
pub(super) fn failure(error: &Error, report: &Report) -> Json {
    let advice = match error {
        Error::Crashed(_) | Error::Interrupted => {
            "The call may have run, and was not repeated. The server is starting again; call again if that is safe."
        }
        Error::Timeout(_) => {
            "The call was cancelled, and may have run. Try a narrower one; if that hangs too, call \
             codebase_memory_restart. For a tool that needs longer, raise callTimeoutMs or add it to longRunningTools."
        }
        Error::TooLarge { .. } => "Send less in one call.",
        Error::BadReply(_) => "The call has run. Ask for a smaller or different result.",
        Error::Unavailable(failure)
            if matches!(failure.cause, Cause::NoSuchFolder(_)) && report.state == State::Idle =>
        {
            "Call from a workspace that exists."
        }
        _ => &report.next_step,
    };
    let what = match (error, &report.config_error) {
        (Error::Disabled, Some(problem)) if report.state == State::Error => problem.clone(),
        _ => error.to_string(),
    };
    json!({ "content": [{ "type": "text", "text": format!("{what}\nNext: {advice}") }], "isError": true })
        .into()
}
