//! Reads the JSON-RPC message on a line. No I/O.

use bytes::Bytes;

use super::{Json, Object};

#[derive(Debug, PartialEq)]
pub(crate) enum Message {
    Request {
        id: Json,
        method: String,
        params: Option<Json>,
    },
    Notification {
        method: String,
        params: Option<Json>,
    },
    Response {
        id: Json,
        outcome: Result<Json, Json>,
    },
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
            Ok((object, length)) if text[length..].trim_ascii().is_empty() => {
                Self::from_object(&object).ok_or_else(|| Rejection::NotMessage {
                    id: object.get("id").cloned(),
                })
            }
            Err(error) if error.is_data() => Err(Rejection::NotMessage { id: None }),
            _ => Err(Rejection::NotJson),
        }
    }

    pub(super) fn from_object(object: &Object) -> Option<Self> {
        let present = |key| {
            object
                .get(key)
                .filter(|value| value.as_bytes() != b"null")
                .cloned()
        };
        if let Some(method) = object.get("method") {
            let method = method.parse().ok()?;
            let params = present("params");
            return Some(match present("id") {
                Some(id) => Self::Request { id, method, params },
                None => Self::Notification { method, params },
            });
        }
        let outcome = match present("error") {
            Some(error) => Err(error),
            None => Ok(object.get("result")?.clone()),
        };
        Some(Self::Response {
            id: object.get("id")?.clone(),
            outcome,
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_null_error_beside_a_result_is_a_success() {
        let parsed = Message::parse(&r#"{"id":1,"result":{},"error":null}"#.into());
        assert_eq!(
            parsed,
            Ok(Message::Response {
                id: json!(1).into(),
                outcome: Ok(json!({}).into())
            })
        );
    }
}
