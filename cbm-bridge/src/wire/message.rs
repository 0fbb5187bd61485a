//! Finds the JSON-RPC messages in a line. No I/O.

use bytes::Bytes;
use memchr::memmem;

use super::{Json, Object};

#[derive(Debug, PartialEq)]
pub(crate) enum Message {
    Request { id: Json, method: String, params: Option<Json> },
    Notification { method: String, params: Option<Json> },
    Response { id: Json, outcome: Result<Json, Json> },
}

/// Why a line is not exactly one message.
#[derive(Debug, PartialEq)]
pub(crate) enum Rejection {
    NotJson,
    NotMessage { id: Option<Json> },
}

impl Message {
    /// Reads a line that must hold one message and nothing else.
    pub fn parse(line: &Bytes) -> Result<Self, Rejection> {
        let text = simdutf8::basic::from_utf8(line).map_err(|_| Rejection::NotJson)?;
        let text = text.trim_start_matches('\u{feff}');
        match Object::parse_prefix(line, text) {
            Ok((object, length)) if text[length..].trim_ascii().is_empty() => Self::from_object(&object)
                .ok_or_else(|| Rejection::NotMessage { id: object.get("id").cloned() }),
            Err(error) if error.is_data() => Err(Rejection::NotMessage { id: None }),
            _ => Err(Rejection::NotJson),
        }
    }

    fn from_object(object: &Object) -> Option<Self> {
        let present = |key| object.get(key).filter(|value| value.as_bytes() != b"null").cloned();
        if let Some(method) = object.get("method") {
            let (method, params) = (method.parse().ok()?, present("params"));
            return Some(match present("id") {
                Some(id) => Self::Request { id, method, params },
                None => Self::Notification { method, params },
            });
        }
        let outcome = match present("error") {
            Some(error) => Err(error),
            None => Ok(object.get("result")?.clone()),
        };
        Some(Self::Response { id: object.get("id")?.clone(), outcome })
    }
}

#[derive(Debug, PartialEq)]
pub(crate) enum Piece {
    Message(Message),
    Junk(Bytes),
}

/// Splits a line that [`Message::parse`] rejected into its messages and the text around them.
///
/// Servers print banners and progress dots with no newline, so a reply can start anywhere. Invalid
/// UTF-8 is replaced, since a reply with one odd character is better than a call that never ends.
pub(crate) fn salvage(line: &[u8]) -> Vec<Piece> {
    let buffer = Bytes::from(String::from_utf8_lossy(line).into_owned());
    // This borrows, as it must: the messages are slices of `buffer`.
    let text = String::from_utf8_lossy(&buffer);
    let mut pieces = Vec::new();
    let junk =
        |range| Some(buffer.slice(range)).filter(|junk| !junk.trim_ascii().is_empty()).map(Piece::Junk);
    // Failed attempts overlap, so without a budget nested openings would take quadratic time.
    let mut budget = 8 * text.len() + 1024;
    let (mut taken, mut from) = (0, 0);
    while let Some(start) = memchr::memchr(b'{', &buffer[from..]).map(|at| from + at) {
        match Object::parse_prefix(&buffer, &text[start..]) {
            Ok((object, length)) => {
                from = start + length;
                if let Some(message) = object.get("jsonrpc").and_then(|_| Message::from_object(&object)) {
                    pieces.extend(junk(taken..start));
                    pieces.push(Piece::Message(message));
                    taken = from;
                }
            }
            Err(error) => {
                let Some(left) = budget.checked_sub(error.column()) else { break };
                (budget, from) = (left, start + 1);
            }
        }
    }
    pieces.extend(junk(taken..text.len()));
    pieces
}

/// The id of a reply that is too long or too broken to parse, so that its call can fail at once.
/// Serializers put the id beside `jsonrpc`, either before or after the payload.
pub(crate) fn probable_reply_id(line: &[u8]) -> Option<u32> {
    let has = |text: &[u8], part: &str| memmem::find(text, part.as_bytes()).is_some();
    let (head, tail) = (&line[..line.len().min(64)], &line[line.len().saturating_sub(48)..]);
    let payload =
        ["\"result\"", "\"error\""].iter().filter_map(|key| memmem::find(head, key.as_bytes())).min()?;
    if !line.starts_with(b"{") || !(has(head, "\"jsonrpc\"") || has(tail, "\"jsonrpc\"")) {
        return None;
    }
    [&head[..payload], tail].into_iter().find_map(|part| {
        let rest = part[memmem::rfind(part, b"\"id\":")? + 5..].trim_ascii_start();
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        str::from_utf8(&rest[..digits]).ok()?.parse().ok()
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const REPLY: &str = r#"{"jsonrpc":"2.0","id":7,"result":{"text":"{\"jsonrpc\"}"}}"#;

    fn messages(line: &[u8]) -> Vec<Message> {
        let message = |piece| if let Piece::Message(message) = piece { Some(message) } else { None };
        salvage(line).into_iter().filter_map(message).collect()
    }

    #[test]
    fn a_reply_is_found_after_any_junk() {
        let parts: [&[u8]; 12] = [
            b"{",
            b"}",
            b"\"",
            b"[",
            b":",
            b"\\",
            b"\xff",
            b"\r",
            b"load ",
            b"{\"a\":",
            b"{\"a\":1}",
            b"\x1b[0m",
        ];
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..3000 {
            let mut line: Vec<u8> =
                (0..random.usize(..12)).flat_map(|_| parts[random.usize(..parts.len())]).copied().collect();
            line.extend(REPLY.as_bytes());
            let expected = [Message::parse(&REPLY.into()).unwrap()];
            assert_eq!(messages(&line), expected, "{}", line.escape_ascii());
        }
    }

    #[test]
    fn two_messages_and_the_text_around_them_are_told_apart() {
        let reply = || Piece::Message(Message::parse(&REPLY.into()).unwrap());
        assert_eq!(
            salvage(format!("a{REPLY} {REPLY}b").as_bytes()),
            [Piece::Junk("a".into()), reply(), reply(), Piece::Junk("b".into())]
        );
    }

    #[test]
    fn a_structured_log_line_is_not_a_message() {
        assert_eq!(messages(format!(r#"log {{"sent":{REPLY}}} {{"id":7,"result":1}}"#).as_bytes()), []);
    }

    #[test]
    fn a_megabyte_of_openings_is_only_junk() {
        assert_eq!(messages(r#"{"a":"#.repeat(200_000).as_bytes()), []);
    }

    #[test]
    fn a_null_error_beside_a_result_is_a_success() {
        let parsed = Message::parse(&r#"{"id":1,"result":{},"error":null}"#.into());
        assert_eq!(parsed, Ok(Message::Response { id: json!(1).into(), outcome: Ok(json!({}).into()) }));
    }

    #[test]
    fn the_id_of_a_broken_reply_is_read_from_either_end() {
        let id = |line: &str| probable_reply_id(line.as_bytes());
        assert_eq!(id(r#"{"jsonrpc": "2.0", "id": 12, "result": {"id":3,"x": NaN}}"#), Some(12));
        assert_eq!(id(r#"{"result":{"id":3,"x":NaN},"jsonrpc":"2.0","id":12}"#), Some(12));
        assert_eq!(id(r#"debug: {"jsonrpc":"2.0","id":12,"result":..."#), None);
        assert_eq!(id(r#"{"jsonrpc":"2.0","id":12,"method":NaN}"#), None);
    }
}
