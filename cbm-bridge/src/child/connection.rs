//! JSON-RPC with one running server: our own ids, replies, progress, cancellation and timeouts.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use serde::Serialize;
use serde_json::json;
use tokio::io::AsyncRead;
use tokio::sync::{Notify, oneshot};
use tokio::time::{Instant, timeout};

use super::client::Client;
use super::ledger::{Entry, Ledger};
use super::tail::Tail;
use crate::question::Question;
use crate::request::Request;
use crate::wire::{
    Frame, Line, LineReader, MAX_LINE_BYTES, Message, Object, Outbox, Piece, reply_id, salvage,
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
    pub(super) client: Arc<dyn Client>,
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
    pub(super) fn new(outbox: Outbox, settings: Arc<Settings>, client: Arc<dyn Client>) -> Self {
        Self {
            outbox,
            tail: Mutex::new(Tail::new(&settings)),
            settings,
            client,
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
            is_long: request.is_long(&self.settings),
            sent: now,
            quiet_since: now,
            progress: request.progress.clone(),
            questions: request.questions.clone(),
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
        let mut exchange = lock(&self.exchange);
        exchange.ledger.questions.clear();
        let open = std::mem::take(&mut exchange.ledger.open);
        drop(exchange);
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
                    Err(_) => self.receive_pieces(&line),
                },
                Line::Oversized(ends) => {
                    self.skip(&ends, &format!("is longer than {MAX_LINE_BYTES} bytes"))
                }
            }
            // One read can hold thousands of lines, and a flood must not starve other tasks.
            tokio::task::coop::consume_budget().await;
        }
    }

    fn receive_pieces(&self, line: &bytes::Bytes) {
        for piece in salvage(line) {
            match piece {
                Piece::Message(message) => self.receive(message),
                Piece::Junk(text) => self.skip(&text, "is not valid JSON"),
            }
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
            Message::Request { id, method, .. } if method == "ping" => {
                self.outbox
                    .offer(Frame::response(&id, Ok(json!({}).into())));
            }
            Message::Request { id, method, params } => self.ask(id, method, params),
            Message::Notification { method, params } => match (method.as_str(), params) {
                ("notifications/progress", Some(params)) => self.progress(params),
                ("notifications/tools/list_changed", _) => self.tools_changed.notify_one(),
                ("notifications/cancelled", params) => self.withdraw(&Object::of(params.as_ref())),
                (_, params) => self.client.notify(method, params),
            },
        }
    }

    /// Hands on a request of the server. It does not say which call it belongs to, so the oldest is taken.
    fn ask(&self, id: Json, method: String, params: Option<Json>) {
        let (question, pending) = Question::new(id.clone(), method, params, self.outbox.clone());
        let mut exchange = lock(&self.exchange);
        exchange.ledger.forget_answered_questions();
        exchange.ledger.questions.push((id, pending));
        let caller = exchange
            .ledger
            .open
            .values()
            .find_map(|entry| entry.questions.clone());
        drop(exchange);
        match caller {
            Some(caller) => drop(caller.send(question)),
            None => self.client.ask(question),
        }
    }

    fn withdraw(&self, notice: &Object) {
        if let Some(id) = notice.get("requestId") {
            let questions = &mut lock(&self.exchange).ledger.questions;
            questions.retain(|(asked, _)| !asked.same_value(id));
        }
    }

    fn answer(&self, id: u32, outcome: Result<Json, Error>) {
        let mut exchange = lock(&self.exchange);
        exchange.ignored = 0;
        if let Some(entry) = exchange.ledger.answer(id) {
            exchange.has_served_tool |=
                !matches!(entry.name.as_str(), "initialize" | "tools/list" | "ping");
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
        let listener = exchange.ledger.open.values_mut().find_map(|entry| {
            let progress = entry.progress.as_ref()?;
            if !progress.token.same_value(token) {
                return None;
            }
            entry.quiet_since = Instant::now();
            Some(Arc::clone(&progress.listener))
        });
        drop(exchange);
        if let Some(listener) = listener {
            listener(params);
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
            let ledger = &mut lock(&self.connection.exchange).ledger;
            ledger.forget_answered_questions();
            left = match ledger.quiet_since(self.id) {
                Some(since) => limit.saturating_sub(since.elapsed()),
                None => limit,
            };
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
