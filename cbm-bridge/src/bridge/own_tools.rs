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
}

/// What the two tools are called, and how they answer.
pub(super) struct OwnTools {
    status: String,
    pub restart: String,
    /// The server's name in their descriptions.
    server: String,
    structured_content: bool,
}

impl OwnTools {
    pub fn new(prefix: &str, structured_content: bool) -> Self {
        Self {
            status: format!("{prefix}_status"),
            restart: format!("{prefix}_restart"),
            server: prefix.replace('_', "-"),
            structured_content,
        }
    }

    pub fn named(&self, name: &str) -> Option<OwnTool> {
        OwnTool::ALL
            .into_iter()
            .find(|tool| self.name(*tool) == name)
    }

    fn name(&self, tool: OwnTool) -> &str {
        match tool {
            OwnTool::Status => &self.status,
            OwnTool::Restart => &self.restart,
        }
    }

    fn definition(&self, tool: OwnTool) -> Json {
        let server = &self.server;
        let (title, description) = match tool {
            OwnTool::Status => (
                format!("Status of {server}"),
                format!(
                    "Show whether the {server} server is ready, how many tools it offers, its last error and \
                 what to do next. Call this when its tools are missing or failing. Works while it is down."
                ),
            ),
            OwnTool::Restart => (
                format!("Restart {server}"),
                format!(
                    "Stop the {server} server and start it with the current settings, then show its status. \
                 Calls in progress, such as indexing, are lost. A crashed server restarts by itself."
                ),
            ),
        };
        let is_read_only = tool == OwnTool::Status;
        Json::from(json!({
            "name": self.name(tool),
            "title": title,
            "description": description,
            "inputSchema": { "type": "object", "properties": {} },
            "annotations": { "readOnlyHint": is_read_only, "destructiveHint": false, "openWorldHint": false },
        }))
    }

    /// The server's tools, then ours. Ours win a clash, since a repeated name makes hosts drop all tools.
    pub fn after(&self, tools: &Listing) -> Listing {
        let mut all = tools.clone();
        all.items.retain(|(name, _)| self.named(name).is_none());
        for tool in OwnTool::ALL {
            all.items
                .push((self.name(tool).to_owned(), self.definition(tool)));
        }
        all
    }

    pub fn result(&self, tool: OwnTool, report: &Report) -> Json {
        let mut result = json!({
            "content": [{ "type": "text", "text": report.to_string() }],
            "isError": tool == OwnTool::Restart && report.state == State::Error,
        });
        if self.structured_content || report.config.structured_content {
            result["structuredContent"] = json!(report);
        }
        result.into()
    }

    /// The result of a tool call that the server did not answer.
    pub fn failure(&self, error: &Error, report: &Report) -> Json {
        let advice = match error {
            Error::Crashed(_) | Error::Interrupted => {
                "The call may have run, and was not repeated. The server is starting again; call again if that is safe."
            }
            Error::Timeout(_) => &format!(
                "The call was cancelled, and may have run. Try a narrower one; if that hangs too, call \
             {}. For a tool that needs longer, raise callTimeoutMs or add it to longRunningTools.",
                self.restart
            ),
            Error::TooLarge { .. } => "Send less in one call.",
            Error::BadReply(_) | Error::WrongShape(_) => {
                "The call has run. Ask for a smaller or different result."
            }
            Error::Unavailable(failure)
                if matches!(failure.cause, Cause::NoSuchFolder(_))
                    && report.state == State::Idle =>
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
}
