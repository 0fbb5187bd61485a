//! The open sessions, by connection id.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::anyhow;
use nebula_client::Session;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinSet;

/// The right to have one session open. A login in progress holds one too.
pub type Place = OwnedSemaphorePermit;

type Open = BTreeMap<String, (Arc<Session>, Place)>;

pub struct Connections {
    open: Mutex<Open>,
    places: Arc<Semaphore>,
    limit: usize,
}

impl Connections {
    pub fn new(limit: usize) -> Self {
        Self {
            open: Mutex::default(),
            places: Arc::new(Semaphore::new(limit)),
            limit,
        }
    }

    fn open(&self) -> MutexGuard<'_, Open> {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        // A statement can close its own session.
        open.retain(|_, (session, _)| !session.is_closed());
        open
    }

    pub fn reserve(&self) -> anyhow::Result<Place> {
        let open = self.open();
        self.places.clone().try_acquire_owned().map_err(|_| {
            anyhow!(
                "the limit on open connections is reached. Use one of them, or close one with nebula_disconnect: {}. \
                 To allow another, the user must put this line in the config: `maxConnections: {}`",
                describe(&open),
                self.limit + 1,
            )
        })
    }

    pub fn add(&self, session: Session, place: Place) -> String {
        let mut open = self.open();
        loop {
            // Not a counter, so that an id from before a restart does not name someone else's session.
            let id = format!("c{:06x}", RandomState::new().hash_one(()) >> 40);
            if !open.contains_key(&id) {
                open.insert(id.clone(), (Arc::new(session), place));
                return id;
            }
        }
    }

    pub fn get(&self, id: &str) -> anyhow::Result<Arc<Session>> {
        let open = self.open();
        open.get(id)
            .map(|(session, _)| session.clone())
            .ok_or_else(|| match open.len() {
                0 => anyhow!("there is no open connection. Call nebula_connect first."),
                _ => anyhow!(
                    "there is no such connection. Call nebula_connect, or use one of: {}",
                    describe(&open)
                ),
            })
    }

    pub async fn close(&self, id: &str) -> anyhow::Result<()> {
        self.get(id)?.close().await;
        self.open().remove(id);
        Ok(())
    }

    /// All at once, since a host gives a server little time to stop.
    pub async fn close_all(&self) {
        let open = std::mem::take(&mut *self.open());
        open.into_values()
            .map(|(session, _)| async move { session.close().await })
            .collect::<JoinSet<_>>()
            .join_all()
            .await;
    }
}

fn describe(open: &Open) -> String {
    let each = open.iter().take(20).map(|(id, (session, _))| {
        format!(
            "{id} ({}@{})",
            session.options().user,
            session.options().address()
        )
    });
    each.collect::<Vec<_>>().join(", ")
}
