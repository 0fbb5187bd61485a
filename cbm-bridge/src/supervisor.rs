//! The handle to one supervised server.

use std::fmt;
use std::sync::Arc;

use tokio::sync::{Mutex, watch};

use crate::child::{Connection, Launch, Request};
use crate::driver::{Driver, Goal};
use crate::{Error, Json, Settings, State, Status};

/// Something that happened to a supervised server.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Event {
    /// Its state or its tool list changed.
    Status(Box<Status>),
    /// It sent a notification, other than progress or a change of tools.
    Notification {
        /// The method, such as `notifications/message`.
        method: String,
        /// The params as they were sent.
        params: Option<Json>,
    },
}

pub(crate) type Listener = Arc<dyn Fn(Event) + Send + Sync>;

/// Keeps one stdio MCP server running, and makes calls to it.
///
/// The server starts with the first call. Calls are sent in the order they were made, a few at a
/// time; dropping a call's future cancels it, in the queue or at the server. A call that was sent is
/// never sent again. Clones share the server, which is stopped when the last of them is dropped.
#[derive(Clone)]
pub struct Supervisor {
    goal: watch::Sender<Goal>,
    status: watch::Receiver<Status>,
    /// Held by the call that is next to be sent. Tokio's mutex is fair, which makes it the queue.
    turn: Arc<Mutex<()>>,
}

impl Supervisor {
    /// Makes an idle supervisor.
    ///
    /// # Panics
    /// Outside a Tokio runtime. The runtime needs its I/O and time drivers.
    pub fn new(settings: Settings) -> Self {
        Self::with_listener(settings, |_| {})
    }

    /// Like [`new`](Self::new), and calls `listener` with every event in order. It must not block.
    pub fn with_listener(
        settings: Settings,
        listener: impl Fn(Event) + Send + Sync + 'static,
    ) -> Self {
        let state = if settings.enabled {
            State::Idle
        } else {
            State::Disabled
        };
        let (goal, goals) = watch::channel(Goal {
            settings: settings.into(),
            run: false,
            epoch: 0,
        });
        let (publisher, status) = watch::channel(Status {
            state,
            ..Status::default()
        });
        tokio::spawn(Driver::new(goals, publisher, Arc::new(listener)).run());
        Self {
            goal,
            status,
            turn: Arc::default(),
        }
    }

    /// The current settings.
    pub fn settings(&self) -> Arc<Settings> {
        Arc::clone(&self.goal.borrow().settings)
    }

    /// The state right now.
    pub fn status(&self) -> Status {
        self.status.borrow().clone()
    }

    /// A channel that always holds the latest state.
    pub fn watch(&self) -> watch::Receiver<Status> {
        self.status.clone()
    }

    /// Starts the server unless it is running, and returns without waiting for it.
    pub fn start(&self) {
        let is_missing = {
            let status = self.status.borrow();
            status.state == State::Error
                && status.retry_at.is_none()
                && status.epoch == self.goal.borrow().epoch
        };
        // A call made just after the install should not have to wait for the next periodic lookup.
        let has_appeared = is_missing && Launch::resolve(&self.settings()).is_ok();
        self.instruct(|goal| !std::mem::replace(&mut goal.run, true) || has_appeared);
    }

    /// Stops the server and starts it again without delay. Calls in flight fail; queued ones go on.
    pub fn restart(&self) {
        self.instruct(|goal| {
            goal.run = true;
            true
        });
    }

    /// Replaces the settings. If they differ and the server had been started, it is restarted.
    pub fn configure(&self, settings: Settings) {
        self.instruct(|goal| {
            let differs = *goal.settings != settings;
            goal.settings = settings.into();
            differs
        });
    }

    /// Stops the server at once. The future, which need not be awaited, ends when all its processes
    /// have gone. A later call starts it again.
    pub fn stop(&self) -> impl Future<Output = ()> + Send + use<> {
        self.instruct(|goal| std::mem::replace(&mut goal.run, false));
        let (epoch, mut status) = (self.goal.borrow().epoch, self.status.clone());
        async move {
            let _ = status.wait_for(|status| status.epoch >= epoch).await;
        }
    }

    /// Waits until the server is ready, or is down and not about to recover. Does not start it.
    pub(crate) async fn settled(&self) -> Status {
        let mut status = self.status.clone();
        let settled = status.wait_for(|status| self.is_settled(status)).await;
        settled.map(|status| status.clone()).unwrap_or_default()
    }

    /// Starts the server if need be, and waits until it is ready.
    ///
    /// # Errors
    /// If it is disabled, does not start, or is stopped meanwhile.
    pub async fn ready(&self) -> Result<Status, Error> {
        self.start();
        let status = self.settled().await;
        Self::connection(&status)?;
        Ok(status)
    }

    /// Whether `status` is the lasting outcome of the latest instruction.
    pub(crate) fn is_settled(&self, status: &Status) -> bool {
        status.epoch == self.goal.borrow().epoch && status.is_settled()
    }

    /// Queues a request for a server that has been started, and waits for the reply.
    pub(crate) async fn send(&self, request: &Request) -> Result<Json, Error> {
        request.check_size()?;
        let turn = self.turn.lock().await;
        loop {
            let status = self.settled().await;
            let connection = Self::connection(&status)?;
            connection.wait_for_room().await;
            if !self.is_settled(&status) {
                continue;
            }
            match connection.send(request) {
                Err(Error::NotSent) => {}
                call => {
                    drop(turn);
                    return call?.reply().await;
                }
            }
        }
    }

    fn connection(status: &Status) -> Result<&Connection, Error> {
        match (status.state, &status.connection, &status.last_failure) {
            (State::Ready, Some(connection), _) => Ok(connection),
            (State::Error, _, Some(failure)) => Err(Error::Unavailable(failure.clone())),
            (State::Disabled, ..) => Err(Error::Disabled),
            _ => Err(Error::NotSent),
        }
    }

    /// Edits the goal, and tells the driver if `edit` says that it changed.
    fn instruct(&self, edit: impl FnOnce(&mut Goal) -> bool) {
        self.goal.send_if_modified(|goal| {
            let changed = edit(goal);
            goal.epoch += u64::from(changed);
            changed
        });
    }
}

impl fmt::Debug for Supervisor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("Supervisor")
            .field(&self.settings())
            .field(&self.status())
            .finish()
    }
}
