//! What the wire layer makes of a stream, in public types.

use std::io::Read;

use bytes::Buf;
use serde_json::Value;
use tokio::io::AsyncRead;

use crate::Json;
use crate::wire::{Frame, Line, LineReader, Message, Piece, reply_id, request_id, salvage};

/// The members of a message by name, as JSON text.
pub type Members = Vec<(&'static str, String)>;

#[derive(Debug, PartialEq)]
pub struct Reading {
    /// The line, or the two ends of one past the limit.
    pub bytes: Vec<u8>,
    pub message: Option<Members>,
    /// A reply as it is written to a host, with the default `"added": 0`.
    pub relayed: Option<String>,
    pub salvaged: Vec<Members>,
    pub reply_id: Option<u32>,
    pub request_id: Option<String>,
}

pub async fn read(source: impl AsyncRead + Unpin, limit: usize) -> Vec<Reading> {
    let mut lines = LineReader::with_limit(source, limit);
    let mut readings = Vec::new();
    while let Ok(Some(line)) = lines.next().await {
        let (message, pieces) = match &line {
            Line::Whole(line) => (Message::parse(line).ok(), salvage(line)),
            Line::Oversized(_) => (None, Vec::new()),
        };
        let (Line::Whole(bytes) | Line::Oversized(bytes)) = line;
        let found = |piece| {
            if let Piece::Message(message) = piece {
                Some(members(message))
            } else {
                None
            }
        };
        readings.push(Reading {
            relayed: message.as_ref().and_then(relayed),
            message: message.map(members),
            salvaged: pieces.into_iter().filter_map(found).collect(),
            reply_id: reply_id(&bytes),
            request_id: request_id(&bytes).map(|id| id.to_string()),
            bytes: bytes.into(),
        });
    }
    readings
}

fn members(message: Message) -> Members {
    let name = |method: String| Some(Json::from(Value::from(method)));
    let members = match message {
        Message::Request { id, method, params } => {
            vec![
                ("id", Some(id)),
                ("method", name(method)),
                ("params", params),
            ]
        }
        Message::Notification { method, params } => {
            vec![("method", name(method)), ("params", params)]
        }
        Message::Response {
            id,
            outcome: Ok(result),
        } => vec![("id", Some(id)), ("result", Some(result))],
        Message::Response {
            id,
            outcome: Err(error),
        } => vec![("id", Some(id)), ("error", Some(error))],
    };
    members
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?.to_string())))
        .collect()
}

fn relayed(message: &Message) -> Option<String> {
    let Message::Response {
        id,
        outcome: Ok(result),
    } = message
    else {
        return None;
    };
    let mut text = String::new();
    Frame::result_with(id, result.clone(), &[("added", "0")])
        .bytes()
        .reader()
        .read_to_string(&mut text)
        .ok()?;
    Some(text)
}
