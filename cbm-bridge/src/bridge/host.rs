//! The host as the rest of the bridge reaches it: what it can do, and how to tell and ask it things.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, Weak};

use serde_json::{Map, Value, json};
use tokio::sync::{Notify, oneshot};
use tokio::task::{AbortHandle, JoinSet};

use super::notices::Notices;
use crate::child::Client;
use crate::lock;
use crate::question::{Question, RELAYED};
use crate::wire::{Frame, Json, Object, Outbox};

type Outcome = Result<Json, Json>;

pub(super) struct Host {
    pub outbox: Outbox,
    pub notices: Mutex<Notices>,
    /// A server has changed its state or its tools.
    pub status_changed: Notify,
    /// Those of its capabilities that servers are offered.
    capabilities: Mutex<Map<String, Value>>,
    last_id: AtomicU32,
    /// Our requests that it has not answered.
    asked: Mutex<HashMap<u32, oneshot::Sender<Outcome>>>,
    /// Holds every task of the session, so that none outlives it.
    tasks: Mutex<JoinSet<()>>,
}

impl Host {
    pub fn new(outbox: Outbox) -> Arc<Self> {
        Arc::new(Self {
            notices: Mutex::new(Notices::new(outbox.clone())),
            outbox,
            status_changed: Notify::new(),
            capabilities: Mutex::default(),
            last_id: AtomicU32::new(0),
            asked: Mutex::default(),
            tasks: Mutex::default(),
        })
    }

    /// Notes what the host says that it can do.
    pub fn declare(&self, capabilities: &Object) {
        let mut known = lock(&self.capabilities);
        known.clear();
        for (name, _) in RELAYED {
            if let Some(capability) = capabilities.read(name) {
                known.insert(name.to_owned(), capability);
            }
        }
    }

    /// Whether it can answer any question of a server.
    pub fn answers_questions(&self) -> bool {
        !lock(&self.capabilities).is_empty()
    }

    /// Whether it has declared that it answers `method`.
    pub fn answers(&self, method: &str) -> bool {
        let known = lock(&self.capabilities);
        RELAYED
            .iter()
            .any(|(name, allowed)| *allowed == method && known.contains_key(*name))
    }

    /// Sends a request now, and returns its id and where its answer will arrive.
    pub fn ask(&self, method: &str, params: Option<Json>) -> (u32, oneshot::Receiver<Outcome>) {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let (sender, answer) = oneshot::channel();
        lock(&self.asked).insert(id, sender);
        self.outbox.send(Frame::request(id, method, params));
        (id, answer)
    }

    /// Takes in the host's response to one of our requests.
    pub fn take_answer(&self, id: &Json, outcome: Outcome) {
        if let Ok(id) = id.parse()
            && let Some(asker) = lock(&self.asked).remove(&id)
        {
            let _ = asker.send(outcome);
        }
    }

    /// Puts a server's question to a host of the legacy era.
    fn relay(self: Arc<Self>, mut question: Question) {
        if !lock(&self.notices).is_legacy_host || !self.answers(&question.method) {
            return;
        }
        let (id, answer) = self.ask(&question.method, question.params.take());
        let host = Arc::clone(&self);
        self.spawn(async move {
            tokio::select! {
                Ok(outcome) = answer => question.answer(outcome),
                () = question.withdrawn() => {
                    lock(&host.asked).remove(&id);
                    let params = Some(json!({ "requestId": id }).into());
                    host.outbox.send(Frame::notification("notifications/cancelled", params));
                }
            }
        });
    }

    pub fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) -> AbortHandle {
        let mut tasks = lock(&self.tasks);
        while tasks.try_join_next().is_some() {}
        tasks.spawn(task)
    }

    pub fn abort_tasks(&self) {
        lock(&self.tasks).abort_all();
    }
}

/// The host that is being served, if there is one. Servers outlast it.
#[derive(Default)]
pub(super) struct CurrentHost(Mutex<Weak<Host>>);

impl CurrentHost {
    pub fn set(&self, host: &Arc<Host>) {
        *lock(&self.0) = Arc::downgrade(host);
    }

    pub fn get(&self) -> Option<Arc<Host>> {
        lock(&self.0).upgrade()
    }
}

impl Client for CurrentHost {
    fn capabilities(&self) -> Map<String, Value> {
        let capabilities = self.get().map(|host| lock(&host.capabilities).clone());
        capabilities.unwrap_or_default()
    }

    fn notify(&self, method: String, params: Option<Json>) {
        if let Some(host) = self.get() {
            lock(&host.notices).announce(&method, params);
        }
    }

    fn ask(&self, question: Question) {
        if let Some(host) = self.get() {
            host.relay(question);
        }
    }
}
