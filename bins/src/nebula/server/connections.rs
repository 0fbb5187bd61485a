//! The open sessions, by connection id. One process can serve many chats, and each hears only of its own.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{anyhow, bail};
use dsh_graphs::mcp::Context;
use nebula_client::Session;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinSet;

/// Nothing says when a chat ends. At the limit, a connection that has been idle this long gives way to another chat.
const ABANDONED_AFTER: Duration = Duration::from_mins(10);

/// Who makes a call.
#[derive(Clone, PartialEq)]
pub enum Caller {
    /// The one chat of a host that starts a process for each.
    Only,
    Chat(String),
    /// Any of several chats.
    Unknown,
}

impl Caller {
    pub fn of(context: &Context) -> Self {
        match context.chat() {
            Some(chat) => Self::Chat(chat.into()),
            None if context.mixes_chats() => Self::Unknown,
            None => Self::Only,
        }
    }

    fn owns(&self, connection: &Connection) -> bool {
        *self != Self::Unknown && *self == connection.owner
    }
}

struct Connection {
    session: Arc<Session>,
    owner: Caller,
    last_used: Instant,
    _permit: OwnedSemaphorePermit,
}

type Open = BTreeMap<String, Connection>;

pub struct Connections {
    open: Mutex<Open>,
    /// A login in progress holds a permit too.
    permits: Arc<Semaphore>,
    limit: usize,
}

impl Connections {
    pub fn new(limit: usize) -> Self {
        Self {
            open: Mutex::default(),
            permits: Arc::new(Semaphore::new(limit)),
            limit,
        }
    }

    fn open(&self) -> MutexGuard<'_, Open> {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        // A statement can close its own session.
        open.retain(|_, connection| !connection.session.is_closed());
        open
    }

    pub fn reserve(&self, caller: &Caller) -> anyhow::Result<OwnedSemaphorePermit> {
        let mut open = self.open();
        if self.permits.available_permits() == 0 {
            let idle = open.iter().filter(|(_, connection)| {
                let is_running = Arc::strong_count(&connection.session) > 1;
                !caller.owns(connection)
                    && !is_running
                    && connection.last_used.elapsed() > ABANDONED_AFTER
            });
            if let Some((id, _)) = idle.min_by_key(|(_, connection)| connection.last_used) {
                let id = id.clone();
                open.remove(&id);
            }
        }
        self.permits.clone().try_acquire_owned().map_err(|_| {
            let remedy = match describe(&open, caller) {
                Some(own) => {
                    format!("Use one of yours, or close one with nebula_disconnect: {own}")
                }
                None if *caller == Caller::Unknown => {
                    "If this chat has opened one, use its connectionId".into()
                }
                None => "Other chats have them all, and one that is idle for ten minutes is freed"
                    .into(),
            };
            anyhow!(
                "the limit on open connections is reached. {remedy}. \
                 To allow another, the user must put this line in the config: `maxConnections: {}`",
                self.limit + 1,
            )
        })
    }

    pub fn add(&self, session: Session, owner: Caller, permit: OwnedSemaphorePermit) -> String {
        let mut open = self.open();
        loop {
            // Not a counter, so that an id from before a restart does not name someone else's session.
            let id = format!("c{:06x}", RandomState::new().hash_one(()) >> 40);
            if !open.contains_key(&id) {
                open.insert(
                    id.clone(),
                    Connection {
                        session: Arc::new(session),
                        owner,
                        last_used: Instant::now(),
                        _permit: permit,
                    },
                );
                return id;
            }
        }
    }

    /// Whoever has the id may use it, since a chat can hand it to an agent that it starts.
    pub fn get(&self, id: &str, caller: &Caller) -> anyhow::Result<Arc<Session>> {
        let mut open = self.open();
        if let Some(connection) = open.get_mut(id) {
            connection.last_used = Instant::now();
            return Ok(connection.session.clone());
        }
        match describe(&open, caller) {
            Some(own) => {
                bail!("there is no such connection. Call nebula_connect, or use one of: {own}")
            }
            None => bail!("there is no such open connection. Call nebula_connect first."),
        }
    }

    pub async fn close(&self, id: &str, caller: &Caller) -> anyhow::Result<()> {
        self.get(id, caller)?.close().await;
        self.open().remove(id);
        Ok(())
    }

    /// All at once, since a host gives a server little time to stop.
    pub async fn close_all(&self) {
        let open = std::mem::take(&mut *self.open());
        let mut closing = JoinSet::new();
        for connection in open.into_values() {
            closing.spawn(async move { connection.session.close().await });
        }
        closing.join_all().await;
    }
}

/// The caller's own connections, if it has any.
fn describe(open: &Open, caller: &Caller) -> Option<String> {
    let own = open
        .iter()
        .filter(|(_, connection)| caller.owns(connection));
    let names: Vec<_> = own
        .take(20)
        .map(|(id, Connection { session, .. })| {
            format!("{id} ({}@{})", session.options().user, session.address())
        })
        .collect();
    if names.is_empty() {
        None
    } else {
        Some(names.join(", "))
    }
}
