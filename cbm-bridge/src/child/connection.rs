//! JSON-RPC with one running server: our own ids, replies, progress, cancellation and timeouts.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use serde::Serialize;
use serde_json::json;
use tokio::io::AsyncRead;
use tokio::sync::{Notify, oneshot};
use tokio::time::{Instant, timeout};

use super::Request;
use super::ledger::{Entry, Ledger};
use super::tail::Tail;
use crate::supervisor::{Event, Listener};
use crate::wire::{
    Frame, Line, LineReader, MAX_LINE_BYTES, Message, Object, Outbox, Piece, code, reply_id,
    salvage,
};
use crate::{Error, Json, Settings, lock};

/// How long a full queue of cancelled calls is given to be answered.
const LATE_REPLY_GRACE: Duration = Duration::from_secs(2);
/// A call that its caller gives up after this long counts as ignored, as one that times out does.
const IGNORED_AFTER: Duration = Duration::from_secs(30);
/// A server is hung once it has ignored this many calls with no message in between.
const IGNORED_LIMIT: u32 = 2;

/// A call that the server has been sent and has not answered.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Activity {
    /// The tool, or else the method.
    pub name: String,
    /// How long ago it was sent.
    pub seconds: u64,
}

pub(crate) struct Connection {
    outbox: Outbox,
    settings: Arc<Settings>,
    listener: Listener,
    exchange: Mutex<Exchange>,
    tail: Mutex<Tail>,
    room: Notify,
    pub tools_changed: Notify,
    pub hung: Notify,
}

#[derive(Default)]
struct Exchange {
    ledger: Ledger,
    closed: bool,
    ignored: u32,
    has_served_tool: bool,
}

impl Connection {
    pub(super) fn new(outbox: Outbox, settings: Arc<Settings>, listener: Listener) -> Self {
        Self {
            outbox,
            tail: Mutex::new(Tail::new(&settings)),
            settings,
            listener,
            exchange: Mutex::default(),
            room: Notify::new(),
            tools_changed: Notify::new(),
            hung: Notify::new(),
        }
    }

    /// Waits until the server can take another call or has gone. For one waiter at a time.
    pub async fn wait_for_room(&self) {
        let may_go = |exchange: &Exchange| exchange.closed || exchange.ledger.has_room();
        while !may_go(&lock(&self.exchange)) {
            if timeout(LATE_REPLY_GRACE, self.room.notified())
                .await
                .is_err()
            {
                lock(&self.exchange).ledger.forget_cancelled();
            }
        }
    }

    /// Sends a request now. Fails with [`Error::NotSent`] if the server has gone.
    pub fn send(&self, request: &Request) -> Result<Call<'_>, Error> {
        let mut exchange = lock(&self.exchange);
        if exchange.closed {
            return Err(Error::NotSent);
        }
        let id = exchange.ledger.next_id();
        let frame = Frame::request(id, &request.method, request.params.clone());
        let (sender, reply) = oneshot::channel();
        let now = Instant::now();
        let entry = Entry {
            name: request.name().to_owned(),
            is_long: request
                .tool
                .as_ref()
                .is_some_and(|tool| self.settings.long_running_tools.contains(tool)),
            sent: now,
            quiet_since: now,
            progress: request.progress.clone(),
            reply: sender,
        };
        exchange.ledger.open.insert(id, entry);
        self.outbox.send(frame);
        Ok(Call {
            connection: self,
            id,
            reply,
            cancellation: Arc::clone(&request.cancellation),
        })
    }

    pub fn notify(&self, method: &str, params: Option<Json>) {
        self.outbox.send(Frame::notification(method, params));
    }

    /// Refuses further requests. Those already sent can still be answered.
    pub fn seal(&self) {
        lock(&self.exchange).closed = true;
        self.room.notify_one();
    }

    /// Fails the outstanding calls with `error` and closes the server's stdin.
    pub fn close(&self, error: &Error) {
        self.seal();
        let open = std::mem::take(&mut lock(&self.exchange).ledger.open);
        for (id, entry) in open {
            // Left running, an index delays the exit of codebase-memory-mcp by 15 s.
            self.send_cancellation(id, &entry, None);
            let _ = entry.reply.send(Err(error.clone()));
        }
        self.outbox.close();
    }

    pub fn is_closed(&self) -> bool {
        lock(&self.exchange).closed
    }

    pub fn has_served_tool(&self) -> bool {
        lock(&self.exchange).has_served_tool
    }

    pub fn activity(&self) -> Vec<Activity> {
        let describe = |entry: &Entry| Activity {
            name: entry.name.clone(),
            seconds: entry.sent.elapsed().as_secs(),
        };
        lock(&self.exchange)
            .ledger
            .open
            .values()
            .map(describe)
            .collect()
    }

    pub fn stderr(&self) -> String {
        self.tail().text()
    }

    /// The text of an error, which may hold the server's words, made fit to show.
    pub fn quote(&self, error: &Error) -> String {
        self.tail().quote(&error.to_string())
    }

    pub(super) fn tail(&self) -> MutexGuard<'_, Tail> {
        lock(&self.tail)
    }

    /// Handles everything that the server writes to `stdout`, until that ends.
    pub(super) async fn read(&self, stdout: impl AsyncRead + Unpin) {
        let mut lines = LineReader::new(stdout);
        while let Ok(Some(line)) = lines.next().await {
            match line {
                Line::Whole(line) => match Message::parse(&line) {
                    Ok(message) => self.receive(message),
                    // The server died while it wrote this reply, and its exit is the better explanation.
                    Err(_) if lines.has_ended() && reply_id(&line).is_some() => {}
                    Err(_) => salvage(&line).into_iter().for_each(|piece| match piece {
                        Piece::Message(message) => self.receive(message),
                        Piece::Junk(text) => self.skip(&text, "is not valid JSON"),
                    }),
                },
                Line::Oversized(ends) => {
                    self.skip(&ends, &format!("is longer than {MAX_LINE_BYTES} bytes"))
                }
            }
            // One read can hold thousands of lines, and a flood must not starve other tasks.
            tokio::task::coop::consume_budget().await;
        }
    }

    fn skip(&self, text: &[u8], problem: &str) {
        self.tail().push_stdout(text);
        if let Some(id) = reply_id(text) {
            self.answer(id, Err(Error::BadReply(problem.to_owned())));
        }
    }

    fn receive(&self, message: Message) {
        match message {
            Message::Response { id, outcome } => match (id.parse(), outcome) {
                (Ok(id @ 1..), outcome) => {
                    self.answer(id, outcome.map_err(|error| Error::Rpc(error.into())))
                }
                // An error that belongs to no request is how some start-up failures are reported.
                (_, Err(error)) => self.tail().push_stdout(error.as_bytes()),
                (_, Ok(_)) => {}
            },
            Message::Request { id, method, .. } => self.outbox.offer(match method.as_str() {
                "ping" => Frame::response(&id, Ok(json!({}).into())),
                _ => Frame::error(&id, code::METHOD_NOT_FOUND, "Method not found"),
            }),
            Message::Notification { method, params } => match (method.as_str(), params) {
                ("notifications/progress", Some(params)) => self.progress(params),
                ("notifications/tools/list_changed", _) => self.tools_changed.notify_one(),
                // It names one of the server's own requests, and those are answered at once.
                ("notifications/cancelled", _) => {}
                (_, params) => (self.listener)(Event::Notification { method, params }),
            },
        }
    }

    fn answer(&self, id: u32, outcome: Result<Json, Error>) {
        let mut exchange = lock(&self.exchange);
        exchange.ignored = 0;
        if let Some(entry) = exchange.ledger.answer(id) {
            exchange.has_served_tool |= !matches!(entry.name.as_str(), "initialize" | "tools/list");
            let _ = entry.reply.send(outcome);
        }
        self.room.notify_one();
    }

    fn progress(&self, params: Json) {
        let members = Object::of(Some(&params));
        let Some(token) = members.get("progressToken") else {
            return;
        };
        let mut exchange = lock(&self.exchange);
        exchange.ignored = 0;
        let on_progress = exchange.ledger.open.values_mut().find_map(|entry| {
            let (_, on_progress) = entry
                .progress
                .as_ref()
                .filter(|(own, _)| own.same_value(token))?;
            entry.quiet_since = Instant::now();
            Some(Arc::clone(on_progress))
        });
        drop(exchange);
        if let Some(on_progress) = on_progress {
            on_progress(params);
        }
    }

    fn cancel(&self, id: u32, notice: Option<&Object>) {
        let mut exchange = lock(&self.exchange);
        let quiet = exchange.ledger.quiet_since(id).map(|since| since.elapsed());
        let Some(entry) = exchange.ledger.cancel(id) else {
            return;
        };
        self.send_cancellation(id, &entry, notice);
        self.room.notify_one();

        let patience = self.settings.call_timeout.min(IGNORED_AFTER);
        if !patience.is_zero() && quiet.is_some_and(|quiet| quiet >= patience) {
            exchange.ignored += 1;
            if exchange.ignored >= IGNORED_LIMIT && exchange.ledger.open.is_empty() {
                exchange.closed = true;
                self.hung.notify_one();
            }
        }
    }

    fn send_cancellation(&self, id: u32, entry: &Entry, notice: Option<&Object>) {
        // The protocol forbids cancelling the handshake.
        if entry.name != "initialize" {
            let mut params = notice.cloned().unwrap_or_default();
            params.set("requestId", json!(id));
            self.notify("notifications/cancelled", Some(params.into()));
        }
    }
}

/// A request that was sent. Dropping it before the reply cancels it at the server.
pub(crate) struct Call<'a> {
    connection: &'a Connection,
    id: u32,
    reply: oneshot::Receiver<Result<Json, Error>>,
    cancellation: Arc<OnceLock<Object>>,
}

impl Call<'_> {
    /// Waits for the reply, for as long as the call timeout allows.
    pub async fn reply(mut self) -> Result<Json, Error> {
        let limit = self.connection.settings.call_timeout;
        if limit.is_zero() {
            return self.reply_whenever().await;
        }
        let mut left = limit;
        loop {
            if let Ok(reply) = timeout(left, &mut self.reply).await {
                return reply.unwrap_or(Err(Error::Interrupted));
            }
            let quiet_since = lock(&self.connection.exchange).ledger.quiet_since(self.id);
            left =
                limit.saturating_sub(quiet_since.map_or(Duration::ZERO, |since| since.elapsed()));
            if left.is_zero() {
                return Err(Error::Timeout(limit));
            }
        }
    }

    pub async fn reply_whenever(mut self) -> Result<Json, Error> {
        (&mut self.reply).await.unwrap_or(Err(Error::Interrupted))
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        self.connection.cancel(self.id, self.cancellation.get());
    }
}
