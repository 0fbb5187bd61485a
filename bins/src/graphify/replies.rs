//! Turns the library's replies and errors into those of a server or a command.

use dsh_graphs::mcp;
use graphify_core::tools;

pub fn to_mcp(reply: tools::Reply) -> mcp::Reply {
    mcp::Reply {
        structured: Some(reply.facts),
        is_error: reply.is_error,
        text: reply.text,
    }
}

/// Puts the next step after an error's message.
pub fn explain(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref().and_then(tools::remedy) {
        Some(remedy) => anyhow::anyhow!("{error:#}. {remedy}"),
        None => error,
    }
}
