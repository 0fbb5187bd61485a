//! One host's connection: reads its messages, and runs and cancels its requests.

use std::collections::HashMap;
use std::io;
use std::pin::pin;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::Notify;
use tokio::task::AbortHandle;
use tokio::time::timeout;

use super::Bridge;
use super::era::Era;
use super::host::Host;
use super::incoming::Incoming;
use super::notices::Filter;
use super::relay::Relay;
use crate::lock;
use crate::request::Request;
use crate::wire::{
    Frame, Json, Line, LineReader, MAX_LINE_BYTES, Message, Object, Outbox, Rejection, code,
    request_id,
};

/// How long calls may still finish after the host has closed its side, as a shell pipeline does at once.
const DRAIN_GRACE: Duration = Duration::from_secs(1);

pub(super) struct Session {
    host: Arc<Host>,
    relay: Arc<Relay>,
    calls: Arc<Calls>,
}

/// The host's requests that have no answer yet.
#[derive(Default)]
struct Calls {
    running: Mutex<HashMap<String, Running>>,
    all_answered: Notify,
}

struct Running {
    task: AbortHandle,
    cancellation: Arc<OnceLock<Object>>,
}

/// Ends a session's tasks however `serve` ends. They hold the host, and would otherwise keep it alive.
impl Drop for Session {
    fn drop(&mut self) {
        self.host.abort_tasks();
        self.relay.rounds.clear();
    }
}

impl Session {
    pub async fn serve(
        bridge: Bridge,
        input: impl AsyncRead + Unpin,
        output: impl AsyncWrite + Unpin,
    ) -> io::Result<()> {
        let (outbox, writing) = Outbox::new(output);
        let host = Host::new(outbox);
        bridge.0.host.set(&host);
        let session = Self {
            relay: Relay::new(bridge, Arc::clone(&host)),
            host,
            calls: Arc::default(),
        };
        let relay = Arc::clone(&session.relay);
        session.host.spawn(async move {
            loop {
                relay.host.status_changed.notified().await;
                relay.synchronize();
            }
        });

        let mut writing = pin!(writing);
        tokio::select! {
            read = session.read(input) => read?,
            written = &mut writing => return written,
        }
        session.host.outbox.close();
        timeout(DRAIN_GRACE, writing).await.unwrap_or(Ok(()))
    }

    async fn read(&self, input: impl AsyncRead + Unpin) -> io::Result<()> {
        let mut lines = LineReader::new(input);
        while let Some(line) = lines.next().await? {
            self.read_line(line);
            tokio::task::coop::consume_budget().await;
        }
        let drained = async {
            while !lock(&self.calls.running).is_empty() {
                self.calls.all_answered.notified().await;
            }
        };
        let _ = timeout(DRAIN_GRACE, drained).await;
        Ok(())
    }

    fn read_line(&self, line: Line) {
        match line {
            Line::Whole(line) if line.trim_ascii().is_empty() => {}
            Line::Whole(line) => match Message::parse(&line) {
                Ok(message) => self.receive(message),
                Err(Rejection::NotJson) => {
                    self.refuse(
                        request_id(&line),
                        code::PARSE_ERROR,
                        "The line is not valid JSON",
                    );
                }
                Err(Rejection::NotMessage { id }) => {
                    let message = "Expected one JSON-RPC message on each line";
                    self.refuse(id, code::INVALID_REQUEST, message);
                }
            },
            Line::Oversized(ends) => {
                let message = format!("The message is longer than {MAX_LINE_BYTES} bytes");
                self.refuse(request_id(&ends), code::INVALID_REQUEST, &message);
            }
        }
    }

    fn refuse(&self, id: Option<Json>, code: i64, message: &str) {
        let id = id.unwrap_or_else(|| Value::Null.into());
        self.host.outbox.send(Frame::error(&id, code, message));
    }

    fn receive(&self, message: Message) {
        match message {
            Message::Request { id, method, params } => match Incoming::new(method, params) {
                Ok(incoming) => self.request(id, incoming),
                Err(error) => self.host.outbox.send(Frame::response(&id, Err(error))),
            },
            Message::Notification { method, params } => self.notification(&method, params),
            Message::Response { id, outcome } => self.host.take_answer(&id, outcome),
        }
    }

    fn notification(&self, method: &str, params: Option<Json>) {
        match method {
            "notifications/cancelled" => self.cancel(Object::of(params.as_ref())),
            "notifications/initialized" => self.relay.roots.ask(),
            "notifications/roots/list_changed" => {
                self.relay.roots.ask();
                self.relay.pool.notify_all(method);
            }
            _ => {
                if let Some(run) = self.relay.pool.listing_run()
                    && let Some(connection) = &run.connection
                {
                    connection.notify(method, params);
                }
            }
        }
    }

    /// Answers what concerns the connection itself at once, and gives anything else a task.
    fn request(&self, id: Json, incoming: Incoming) {
        if let Some(capabilities) = &incoming.capabilities {
            self.host.declare(capabilities);
        }
        let method = incoming.request.method.as_str();
        match method {
            // Hosts probe with this and then end the process, so it must not start a server.
            "server/discover" => self.greet(Era::Modern, &id, &incoming),
            "initialize" => {
                self.greet(Era::Legacy, &id, &incoming);
                lock(&self.host.notices).is_legacy_host = true;
                self.host
                    .declare(&Object::of(incoming.params.get("capabilities")));
                self.relay.roots.expect();
                self.relay.start_server();
            }
            "ping" => {
                let pong = incoming.era.reply(&id, method, Ok(json!({}).into()));
                self.host.outbox.send(pong);
            }
            "subscriptions/listen" => match incoming.params.read("notifications") {
                Some(filter) => self.listen(id, filter),
                None => self.refuse(
                    Some(id),
                    code::INVALID_PARAMS,
                    "`notifications` is not a filter",
                ),
            },
            _ => self.run(id, incoming),
        }
    }

    fn greet(&self, era: Era, id: &Json, incoming: &Incoming) {
        let bridge = &self.relay.bridge.0;
        let remembered = bridge.memory.recall(&bridge.pool.settings());
        let requested = incoming.params.read::<String>("protocolVersion");
        let greeting = era.greeting(&bridge.name, requested.as_deref(), remembered.as_deref());
        self.host
            .outbox
            .send(era.reply(id, &incoming.request.method, Ok(greeting)));
    }

    fn run(&self, id: Json, incoming: Incoming) {
        let key = call_key(&id);
        let mut running = lock(&self.calls.running);
        if running.contains_key(&key) {
            return self.refuse(Some(id), code::INVALID_REQUEST, "This id is still in use");
        }
        let cancellation = Arc::clone(&incoming.request.cancellation);
        let relay = Arc::clone(&self.relay);
        let calls = Arc::clone(&self.calls);
        let own_key = key.clone();
        let task = self.host.spawn(async move {
            let era = incoming.era;
            let method = incoming.request.method.clone();
            let outcome = Arc::clone(&relay).answer(incoming).await;
            let mut running = lock(&calls.running);
            if running.remove(&own_key).is_some() {
                relay.host.outbox.send(era.reply(&id, &method, outcome));
            }
            if running.is_empty() {
                calls.all_answered.notify_one();
            }
        });
        running.insert(key, Running { task, cancellation });
    }

    fn cancel(&self, notice: Object) {
        let Some(id) = notice.get("requestId").cloned() else {
            return;
        };
        lock(&self.host.notices).unsubscribe(&id);
        if let Some(running) = lock(&self.calls.running).remove(&call_key(&id)) {
            let _ = running.cancellation.set(notice);
            running.task.abort();
        }
    }

    fn listen(&self, id: Json, filter: Filter) {
        for uri in &filter.resource_subscriptions {
            let params = json!({ "uri": uri });
            self.relay.keep_in_force(
                uri,
                Request::new("resources/subscribe", Some(params.into())),
            );
        }
        lock(&self.host.notices).subscribe(id, filter);
        self.relay.start_server();
    }
}

/// The same for every spelling of a string id, and exact for a number of any size.
fn call_key(id: &Json) -> String {
    match id.as_bytes() {
        [b'"', ..] => id
            .parse::<Value>()
            .map_or_else(|_| id.to_string(), |text| text.to_string()),
        _ => id.to_string(),
    }
}
