//! Outgoing messages: how each is framed, and the queue that writes them in order.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::{Buf, Bytes};
use serde_json::{Value, json};
use tokio::io::{AsyncWrite, AsyncWriteExt, BufWriter};
use tokio::sync::{Notify, mpsc};

use super::Json;

/// A peer with this much left to read gets no notifications, and no more calls are made for it.
const MAX_BACKLOG_BYTES: usize = 16 << 20;

/// The `error` of a response.
pub(crate) fn error_object(code: i64, message: &str) -> Json {
    json!({ "code": code, "message": message }).into()
}

/// A message as a short head and a payload that still lies in the buffer that it was read into.
pub(crate) struct Frame {
    head: String,
    payload: Bytes,
}

impl Frame {
    pub fn request(id: u32, method: &str, params: Option<Json>) -> Self {
        Self::with_params(
            format!(
                r#"{{"jsonrpc":"2.0","id":{id},"method":{}"#,
                Value::from(method)
            ),
            params,
        )
    }

    pub fn notification(method: &str, params: Option<Json>) -> Self {
        Self::with_params(
            format!(r#"{{"jsonrpc":"2.0","method":{}"#, Value::from(method)),
            params,
        )
    }

    pub fn response(id: &Json, outcome: Result<Json, Json>) -> Self {
        let (key, payload) = match outcome {
            Ok(result) => ("result", result),
            Err(error) => ("error", error),
        };
        Self {
            head: format!(r#"{{"jsonrpc":"2.0","id":{id},"{key}":"#),
            payload: payload.into_bytes(),
        }
    }

    pub fn error(id: &Json, code: i64, message: &str) -> Self {
        Self::response(id, Err(error_object(code, message)))
    }

    /// A result with `defaults` put in front of its members, except those that it has itself.
    pub fn result_with(id: &Json, result: Json, defaults: &[(&str, &str)]) -> Self {
        // Searching for the name is far cheaper than parsing, and almost always settles it.
        let has = |key: &str| {
            memchr::memmem::find(result.as_bytes(), key.as_bytes()).is_some()
                && result
                    .object()
                    .is_some_and(|object| object.get(key).is_some())
        };
        let missing = defaults.iter().filter(|(key, _)| !has(key));
        let added: Vec<String> = missing
            .map(|(key, value)| format!(r#""{key}":{value}"#))
            .collect();
        let mut frame = Self::response(id, Ok(result));
        if !added.is_empty() && frame.payload.starts_with(b"{") {
            frame.payload.advance(1);
            let comma = if frame.payload.trim_ascii_start().starts_with(b"}") {
                ""
            } else {
                ","
            };
            frame.head.extend(["{", &added.join(","), comma]);
        }
        frame
    }

    fn with_params(mut head: String, params: Option<Json>) -> Self {
        if params.is_some() {
            head.push_str(r#","params":"#);
        }
        Self {
            head,
            payload: params.map(Json::into_bytes).unwrap_or_default(),
        }
    }

    /// The length on the wire.
    pub fn len(&self) -> usize {
        self.bytes().remaining()
    }

    pub fn bytes(&self) -> impl Buf {
        Buf::chain(self.head.as_bytes(), &self.payload[..]).chain(&b"}\n"[..])
    }
}

/// Queues messages for one peer. Sending never waits, so a slow peer cannot stall a reader.
#[derive(Clone)]
pub(crate) struct Outbox {
    /// `None` ends the stream.
    queue: mpsc::UnboundedSender<Option<Frame>>,
    backlog: Arc<Backlog>,
}

#[derive(Default)]
struct Backlog {
    bytes: AtomicUsize,
    shrunk: Notify,
}

impl Outbox {
    /// The outbox, and the future that writes its messages to `sink` until it is closed.
    pub fn new<W: AsyncWrite + Unpin>(sink: W) -> (Self, impl Future<Output = io::Result<()>>) {
        let (queue, mut frames) = mpsc::unbounded_channel::<Option<Frame>>();
        let backlog = Arc::<Backlog>::default();
        let outbox = Self {
            queue,
            backlog: Arc::clone(&backlog),
        };
        let writing = async move {
            // Small messages that wait together leave in one write. Large ones bypass the buffer.
            let mut sink = BufWriter::new(sink);
            while let Some(Some(frame)) = frames.recv().await {
                sink.write_all_buf(&mut frame.bytes()).await?;
                if frames.is_empty() {
                    sink.flush().await?;
                }
                let before = backlog.bytes.fetch_sub(frame.len(), Ordering::Relaxed);
                if before >= MAX_BACKLOG_BYTES {
                    backlog.shrunk.notify_waiters();
                }
            }
            sink.flush().await
        };
        (outbox, writing)
    }

    pub fn send(&self, frame: Frame) {
        self.backlog.bytes.fetch_add(frame.len(), Ordering::Relaxed);
        // A peer that has gone is noticed by whoever awaits the writer.
        let _ = self.queue.send(Some(frame));
    }

    /// Sends a message that may be lost, unless the peer has fallen far behind.
    pub fn offer(&self, frame: Frame) {
        if !self.is_behind() {
            self.send(frame);
        }
    }

    /// Waits while the peer is far behind.
    pub async fn wait_for_room(&self) {
        while self.is_behind() {
            let shrunk = self.backlog.shrunk.notified();
            if self.is_behind() {
                shrunk.await;
            }
        }
    }

    fn is_behind(&self) -> bool {
        self.backlog.bytes.load(Ordering::Relaxed) >= MAX_BACKLOG_BYTES
    }

    /// Ends the stream after what is already queued.
    pub fn close(&self) {
        let _ = self.queue.send(None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_default(result: Value) -> Value {
        let frame = Frame::result_with(
            &json!(1).into(),
            result.into(),
            &[("resultType", "\"complete\"")],
        );
        serde_json::from_reader::<_, Value>(frame.bytes().reader()).unwrap()["result"].take()
    }

    #[test]
    fn defaults_are_added_only_where_the_top_level_lacks_them() {
        assert_eq!(with_default(json!({})), json!({"resultType": "complete"}));
        assert_eq!(
            with_default(json!({"resultType": "task"})),
            json!({"resultType": "task"})
        );
        assert_eq!(
            with_default(json!({"a": {"resultType": 1}})),
            json!({"resultType": "complete", "a": {"resultType": 1}})
        );
        assert_eq!(with_default(json!([1])), json!([1]));
    }
}
