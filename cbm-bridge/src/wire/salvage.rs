//! What can still be learnt from a line that is not exactly one message. No I/O.

use bytes::Bytes;
use memchr::memmem;

use super::lines::KEPT_BYTES;
use super::{Json, Message, Object};

#[derive(Debug, PartialEq)]
pub(crate) enum Piece {
    Message(Message),
    Junk(Bytes),
}

/// Splits a server's line into its replies and notifications and the text around them.
///
/// Servers print banners and progress dots with no newline, so a reply can start anywhere. Invalid
/// UTF-8 is replaced, since a reply with one odd character is better than a call that never ends.
pub(crate) fn salvage(line: &[u8]) -> Vec<Piece> {
    let buffer = Bytes::from(String::from_utf8_lossy(line).into_owned());
    // This borrows, as it must: the messages are slices of `buffer`.
    let text = String::from_utf8_lossy(&buffer);
    let mut pieces = Vec::new();
    let junk = |range| {
        Some(buffer.slice(range))
            .filter(|junk| !junk.trim_ascii().is_empty())
            .map(Piece::Junk)
    };
    // Failed attempts overlap, so without a budget nested openings would take quadratic time.
    let mut budget = 8 * text.len() + 1024;
    let mut taken = 0;
    let mut from = 0;
    let mut follows_broken = false;
    while let Some(start) = memchr::memchr(b'{', &buffer[from..]).map(|at| from + at) {
        match Object::parse_prefix(&buffer, &text[start..]) {
            Ok((object, length)) => {
                from = start + length;
                // A broken reply can quote a message, which must not pass for the answer to another call.
                let is_quoted =
                    follows_broken && text[from..].trim_ascii_start().starts_with([',', '}', ']']);
                match object
                    .get("jsonrpc")
                    .and_then(|_| Message::from_object(&object))
                {
                    // A request among text is ours, as the server logs it. It would log our refusal too,
                    // and that has the id of our call.
                    None | Some(Message::Request { .. }) => {}
                    Some(_) if is_quoted => {}
                    Some(message) => {
                        pieces.extend(junk(taken..start));
                        pieces.push(Piece::Message(message));
                        taken = from;
                    }
                }
            }
            Err(error) => {
                let Some(left) = budget.checked_sub(error.column()) else {
                    break;
                };
                (budget, from, follows_broken) = (left, start + 1, true);
            }
        }
    }
    pieces.extend(junk(taken..text.len()));
    pieces
}

/// The id of a reply that is too long or too broken to parse, so that its call can fail at once.
pub(crate) fn reply_id(line: &[u8]) -> Option<u32> {
    envelope(line, &["\"result\"", "\"error\""])?.read("id")
}

/// The id of such a request, without which a host would wait for ever.
pub(crate) fn request_id(line: &[u8]) -> Option<Json> {
    envelope(line, &["\"params\""])?.remove("id")
}

/// The members beside the payload. Serializers put them before it, after it, or on both sides.
fn envelope(line: &[u8], payload_keys: &[&str]) -> Option<Object> {
    let head = &line[..line.len().min(KEPT_BYTES)];
    let tail = &line[line.len().saturating_sub(KEPT_BYTES)..];
    let payload = payload_keys
        .iter()
        .filter_map(|key| memmem::find(head, key.as_bytes()))
        .min()?;
    let mut members = Object::parse(&[&head[..payload], b"\"\":0}"].concat().into())?;
    // Only a member of the top level is followed by exactly the rest of one object.
    let after = |comma: usize| Object::parse(&[b"{", &tail[comma + 1..]].concat().into());
    let last = memchr::memchr_iter(b',', tail)
        .find_map(after)
        .unwrap_or_default();
    for key in ["jsonrpc", "id"] {
        if let (None, Some(value)) = (members.get(key), last.get(key)) {
            members.set(key, value.clone());
        }
    }
    members.get("jsonrpc").is_some().then_some(members)
}

#[cfg(test)]
mod tests {
    use super::*;

    const REPLY: &str = r#"{"jsonrpc":"2.0","id":7,"result":{"text":"{\"jsonrpc\"}"}}"#;

    fn messages(line: impl AsRef<[u8]>) -> Vec<Message> {
        let message = |piece| {
            if let Piece::Message(message) = piece {
                Some(message)
            } else {
                None
            }
        };
        salvage(line.as_ref())
            .into_iter()
            .filter_map(message)
            .collect()
    }

    #[test]
    fn a_reply_is_found_after_any_junk() {
        let parts: Vec<_> = b"{|}|\"|[|:|\\|\xff|\r|load |{\"a\":|{\"a\":1}|\x1b[0m"
            .split(|b| *b == b'|')
            .collect();
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..3000 {
            let mut line: Vec<u8> = (0..random.usize(..12))
                .flat_map(|_| parts[random.usize(..parts.len())])
                .copied()
                .collect();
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
            [
                Piece::Junk("a".into()),
                reply(),
                reply(),
                Piece::Junk("b".into())
            ]
        );
        assert_eq!(messages(format!("[{REPLY}, {REPLY}]")).len(), 2);
    }

    #[test]
    fn what_a_log_line_or_a_broken_reply_quotes_is_not_a_message() {
        for line in [
            format!(r#"log {{"sent":{REPLY}}} {{"id":7,"result":1}}"#),
            format!(
                r#"{{"jsonrpc":"2.0","id":6,"result":{{"seen":[{REPLY} ,{REPLY}],"x":NaN,"y":{REPLY}}}}}"#
            ),
            r#"received {"jsonrpc":"2.0","id":7,"method":"tools/list"}"#.to_owned(),
        ] {
            assert_eq!(messages(&line), [], "{line}");
        }
    }

    #[test]
    fn a_megabyte_of_openings_is_only_junk() {
        assert_eq!(messages(r#"{"a":"#.repeat(200_000)), []);
    }

    #[test]
    fn the_id_of_a_broken_reply_is_read_from_either_end() {
        let id = |line: &str| reply_id(line.as_bytes());
        assert_eq!(
            id(r#"{"jsonrpc": "2.0", "id": 12, "result": {"id":3,"x": NaN}}"#),
            Some(12)
        );
        assert_eq!(
            id(r#"{"result":{"id":3,"x":NaN},"jsonrpc":"2.0","id":12}"#),
            Some(12)
        );
        assert_eq!(
            id(r#"{"jsonrpc" : "2.0", "result" : NaN, "id" : 12}"#),
            Some(12)
        );
        assert_eq!(id(r#"{"jsonrpc":"2.0","result":{"x":NaN,"id":3}}"#), None);
        assert_eq!(id(r#"debug: {"jsonrpc":"2.0","id":12,"result":..."#), None);
        assert_eq!(id(r#"{"jsonrpc":"2.0","id":12,"method":NaN}"#), None);
    }
}
