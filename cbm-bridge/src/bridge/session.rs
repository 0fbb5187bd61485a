//! One host's connection: reads its messages, and runs and cancels its requests.

use std::collections::HashMap;
use std::io;
use std::pin::pin;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{Notify, watch};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::timeout;

use super::Bridge;
use super::era::Era;
use super::notices::{Filter, Notices};
use super::pool::{Pool, Target};
use super::relay::Incoming;
use super::roots::Roots;
use crate::child::Request;
use crate::wire::{
    Frame, Line, LineReader, MAX_LINE_BYTES, Message, Object, Outbox, Rejection, code, request_id,
};
use crate::{Event, Json, lock};

/// How long calls may still finish after the host has closed its side, as a shell pipeline does at once.
const DRAIN_GRACE: Duration = Duration::from_secs(1);

pub(super) struct Session {
    pub bridge: Bridge,
    pub outbox: Outbox,
    pub notices: Mutex<Notices>,
    calls: Mutex<HashMap<String, Running>>,
    /// Holds every task of the session, so that none outlives it.
    tasks: Mutex<JoinSet<()>>,
    all_answered: Notify,
    status_changed: Notify,
    pub roots: watch::Sender<Roots>,
}

struct Running {
    task: AbortHandle,
    cancellation: Arc<OnceLock<Object>>,
}

/// Ends a session's tasks however `serve` ends. They hold the session, and would otherwise keep it alive.
struct Ending<'a>(&'a Session);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        lock(&self.0.tasks).abort_all();
    }
}

impl Session {
    pub async fn serve(
        bridge: Bridge,
        input: impl AsyncRead + Unpin,
        output: impl AsyncWrite + Unpin,
    ) -> io::Result<()> {
        let (outbox, writing) = Outbox::new(output);
        let session = Arc::new(Self {
            bridge,
            notices: Mutex::new(Notices::new(outbox.clone())),
            outbox,
            calls: Mutex::default(),
            tasks: Mutex::default(),
            all_answered: Notify::new(),
            status_changed: Notify::new(),
            roots: watch::Sender::default(),
        });
        *lock(&session.bridge.0.session) = Arc::downgrade(&session);
        let _ending = Ending(&session);
        session.spawn(Arc::clone(&session).follow_status());

        let mut writing = pin!(writing);
        tokio::select! {
            read = session.read(input) => read?,
            written = &mut writing => return written,
        }
        session.outbox.close();
        timeout(DRAIN_GRACE, writing).await.unwrap_or(Ok(()))
    }

    pub fn pool(&self) -> &Arc<Pool> {
        &self.bridge.0.pool
    }

    pub fn hear(&self, event: Event) {
        match event {
            Event::Status(_) => self.status_changed.notify_one(),
            Event::Notification { method, params } => lock(&self.notices).announce(&method, params),
        }
    }

    /// Sends a request whose answer nobody needs.
    pub fn tell_server(self: &Arc<Self>, request: Request) {
        let session = Arc::clone(self);
        self.spawn(async move {
            session.know_home().await;
            let request = &request;
            let _ = session
                .pool()
                .with(
                    &Target::Any,
                    |server| async move { server.send(request).await },
                )
                .await;
        });
    }

    async fn read(self: &Arc<Self>, input: impl AsyncRead + Unpin) -> io::Result<()> {
        let mut lines = LineReader::new(input);
        let refuse = |id: Option<Json>, code, message: &str| {
            self.outbox.send(Frame::error(
                &id.unwrap_or_else(|| Value::Null.into()),
                code,
                message,
            ));
        };
        while let Some(line) = lines.next().await? {
            match line {
                Line::Whole(line) if line.trim_ascii().is_empty() => {}
                Line::Whole(line) => match Message::parse(&line) {
                    Ok(message) => self.receive(message),
                    Err(Rejection::NotJson) => refuse(
                        request_id(&line),
                        code::PARSE_ERROR,
                        "The line is not valid JSON",
                    ),
                    Err(Rejection::NotMessage { id }) => {
                        refuse(
                            id,
                            code::INVALID_REQUEST,
                            "Expected one JSON-RPC message on each line",
                        );
                    }
                },
                Line::Oversized(ends) => {
                    refuse(
                        request_id(&ends),
                        code::INVALID_REQUEST,
                        &format!("The message is longer than {MAX_LINE_BYTES} bytes"),
                    );
                }
            }
            tokio::task::coop::consume_budget().await;
        }
        let drained = async {
            while !lock(&self.calls).is_empty() {
                self.all_answered.notified().await;
            }
        };
        let _ = timeout(DRAIN_GRACE, drained).await;
        Ok(())
    }

    fn receive(self: &Arc<Self>, message: Message) {
        match message {
            Message::Request { id, method, params } => match Incoming::new(method, params) {
                Ok(incoming) => self.request(id, incoming),
                Err(error) => self.outbox.send(Frame::response(&id, Err(error))),
            },
            Message::Notification { method, params } => match method.as_str() {
                "notifications/cancelled" => self.cancel(Object::of(params.as_ref())),
                "notifications/initialized" | "notifications/roots/list_changed" => {
                    self.ask_for_roots()
                }
                _ => {
                    if let Some(server) = self
                        .pool()
                        .lasting_status()
                        .and_then(|status| status.connection)
                    {
                        server.notify(&method, params);
                    }
                }
            },
            Message::Response { id, outcome } => self.take_roots(&id, outcome.ok()),
        }
    }

    /// Answers what concerns the connection itself at once, and gives anything else a task.
    fn request(self: &Arc<Self>, id: Json, incoming: Incoming) {
        let method = incoming.request.method.as_str();
        let greet = |era: Era| {
            let remembered = self.bridge.0.memory.recall(&self.pool().settings());
            let requested = incoming.params.read::<String>("protocolVersion");
            self.outbox.send(era.reply(
                &id,
                method,
                Ok(era.greeting(requested.as_deref(), remembered.as_deref())),
            ));
        };
        match method {
            // Hosts probe with this and then end the process, so it must not start a server.
            "server/discover" => greet(Era::Modern),
            "initialize" => {
                greet(Era::Legacy);
                lock(&self.notices).is_legacy_host = true;
                self.expect_roots(&Object::of(incoming.params.get("capabilities")));
                self.start_server();
            }
            "ping" => self
                .outbox
                .send(incoming.era.reply(&id, method, Ok(json!({}).into()))),
            "subscriptions/listen" => match incoming.params.read("notifications") {
                Some(filter) => self.listen(id, filter),
                None => self.outbox.send(Frame::error(
                    &id,
                    code::INVALID_PARAMS,
                    "`notifications` is not a filter",
                )),
            },
            _ => self.run(id, incoming),
        }
    }

    fn run(self: &Arc<Self>, id: Json, incoming: Incoming) {
        let key = call_key(&id);
        let mut calls = lock(&self.calls);
        if calls.contains_key(&key) {
            return self.outbox.send(Frame::error(
                &id,
                code::INVALID_REQUEST,
                "This id is still in use",
            ));
        }
        let cancellation = Arc::clone(&incoming.request.cancellation);
        let (session, own_key) = (Arc::clone(self), key.clone());
        let task = self.spawn(async move {
            let (era, method) = (incoming.era, incoming.request.method.clone());
            let outcome = session.answer(incoming).await;
            let mut calls = lock(&session.calls);
            if calls.remove(&own_key).is_some() {
                session.outbox.send(era.reply(&id, &method, outcome));
            }
            if calls.is_empty() {
                session.all_answered.notify_one();
            }
        });
        calls.insert(key, Running { task, cancellation });
    }

    fn cancel(&self, notice: Object) {
        let Some(id) = notice.get("requestId").cloned() else {
            return;
        };
        lock(&self.notices).unsubscribe(&id);
        if let Some(running) = lock(&self.calls).remove(&call_key(&id)) {
            let _ = running.cancellation.set(notice);
            running.task.abort();
        }
    }

    fn listen(self: &Arc<Self>, id: Json, filter: Filter) {
        for uri in &filter.resource_subscriptions {
            self.stand(
                uri,
                Request::new("resources/subscribe", Some(json!({ "uri": uri }).into())),
            );
        }
        lock(&self.notices).subscribe(id, filter);
        self.start_server();
    }

    /// Makes a request of the running server, and of each one that follows it.
    pub fn stand(self: &Arc<Self>, key: &str, request: Request) {
        self.catch_up();
        lock(&self.notices)
            .standing
            .insert(key.to_owned(), request.clone());
        if self.pool().lasting_status().is_some() {
            self.tell_server(request);
        }
    }

    fn start_server(self: &Arc<Self>) {
        let session = Arc::clone(self);
        self.spawn(async move {
            // Lets the reply to the handshake out first.
            tokio::task::yield_now().await;
            session.know_home().await;
            let _ = session
                .pool()
                .with(&Target::Any, |_| async { Ok(()) })
                .await;
        });
    }

    async fn follow_status(self: Arc<Self>) {
        loop {
            self.status_changed.notified().await;
            self.catch_up();
        }
    }

    /// Brings the host up to date with the server, and a new server with the host.
    pub fn catch_up(self: &Arc<Self>) {
        if let Some(status) = self.pool().lasting_status() {
            let standing = lock(&self.notices).catch_up(&status);
            standing
                .into_iter()
                .for_each(|request| self.tell_server(request));
        }
    }

    pub fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) -> AbortHandle {
        let mut tasks = lock(&self.tasks);
        while tasks.try_join_next().is_some() {}
        tasks.spawn(task)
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
