//! JSON-RPC over lines. A payload is checked once and then moved as bytes, never rebuilt.

mod json;
mod lines;
mod message;
mod outbox;
mod salvage;

pub use json::Json;
pub(crate) use json::Object;
pub(crate) use lines::{Line, LineReader, MAX_LINE_BYTES};
pub(crate) use message::{Message, Rejection};
pub(crate) use outbox::{Frame, Outbox, error_object};
pub(crate) use salvage::{Piece, reply_id, request_id, salvage};

/// JSON-RPC and MCP error codes.
pub(crate) mod code {
    pub const PARSE_ERROR: i64 = -32700;
    pub const INVALID_REQUEST: i64 = -32600;
    pub const METHOD_NOT_FOUND: i64 = -32601;
    pub const INVALID_PARAMS: i64 = -32602;
    pub const INTERNAL_ERROR: i64 = -32603;
    pub const UNSUPPORTED_VERSION: i64 = -32022;
}
