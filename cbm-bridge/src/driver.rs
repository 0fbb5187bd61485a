//! The task that owns a server's process and moves it between states.
//!
//! It is the only writer of [`Status`] and runs one process at a time, so an old server has always
//! gone before the next one starts, whatever callers do or abandon.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use crate::backoff::{Backoff, Reached};
use crate::child::{Connection, Launch, Process, Request, handshake};
use crate::listing::{ListKind, Listing};
use crate::supervisor::{Event, Listener};
use crate::{Cause, Error, Failure, Settings, State, Status};

/// How often the disk is checked for an executable that is missing or broken.
const LOOKUP_INTERVAL: Duration = Duration::from_secs(1);
/// The least time between two fetches of the tools, for servers that announce a change at each one.
const REFRESH_INTERVAL: Duration = Duration::from_millis(100);

/// What the supervisor's owner wants. Every change ends the current process.
#[derive(Clone)]
pub(crate) struct Goal {
    pub settings: Arc<Settings>,
    pub run: bool,
    pub epoch: u64,
}

pub(crate) struct Driver {
    goals: watch::Receiver<Goal>,
    board: Board,
    has_started: bool,
}

/// The goal changed, or its owner has gone.
struct Superseded;

impl Driver {
    pub fn new(
        goals: watch::Receiver<Goal>,
        status: watch::Sender<Status>,
        listener: Listener,
    ) -> Self {
        Self {
            goals,
            board: Board {
                status,
                listener,
                epoch: 0,
            },
            has_started: false,
        }
    }

    pub async fn run(mut self) {
        while self.goals.has_changed().is_ok() {
            let goal = self.goals.borrow_and_update().clone();
            self.board.epoch = goal.epoch;
            if goal.run && goal.settings.enabled {
                self.board
                    .status
                    .send_modify(|status| status.last_failure = None);
                let Err(Superseded) = self.keep_running(&goal.settings).await;
            } else {
                self.board.enter(
                    if goal.settings.enabled {
                        State::Idle
                    } else {
                        State::Disabled
                    },
                    |_| {},
                );
                let _ = self.goals.changed().await;
            }
        }
    }

    async fn keep_running(&mut self, settings: &Arc<Settings>) -> Result<Infallible, Superseded> {
        let mut backoff = Backoff::default();
        loop {
            let found = Launch::resolve(settings);
            let retry_at = match &found {
                Ok(launch) => Some(self.attempt(launch, settings, &mut backoff).await?),
                Err(cause) => {
                    self.board.enter(State::Error, |status| {
                        status.last_failure = Some(cause.clone().into());
                        (status.executable, status.connection) = (None, None);
                    });
                    None
                }
            };
            let due = async {
                match retry_at {
                    Some(instant) => tokio::time::sleep_until(instant.into()).await,
                    None => std::future::pending().await,
                }
            };
            let changed_on_disk = async {
                sleep(LOOKUP_INTERVAL).await;
                while Launch::resolve(settings) == found {
                    sleep(LOOKUP_INTERVAL).await;
                }
            };
            tokio::select! {
                biased;
                _ = self.goals.changed() => return Err(Superseded),
                () = due => {}
                () = changed_on_disk => {}
            }
        }
    }

    /// Runs the server until it fails, and returns when to try again.
    async fn attempt(
        &mut self,
        launch: &Launch,
        settings: &Arc<Settings>,
        backoff: &mut Backoff,
    ) -> Result<Instant, Superseded> {
        let began = Instant::now();
        let is_restart = std::mem::replace(&mut self.has_started, true);
        let spawned = Process::spawn(launch, settings, Arc::clone(&self.board.listener));
        self.board.enter(State::Connecting, |status| {
            status.restarts += u32::from(is_restart);
            status.executable = Some(launch.executable.clone());
            status.pid = spawned.as_ref().ok().and_then(|process| process.id);
            status.connection = spawned
                .as_ref()
                .ok()
                .map(|process| Arc::clone(&process.connection));
        });
        let mut process = match spawned {
            Ok(process) => process,
            Err(cause) => {
                return Ok(self
                    .board
                    .fail(cause.into(), backoff, Reached::Nothing, began));
            }
        };

        let connection = Arc::clone(&process.connection);
        let is_ready = || self.board.status.borrow().state == State::Ready;
        let cause = tokio::select! {
            biased;
            _ = self.goals.changed() => None,
            exit = process.ended() => Some(match exit {
                Some(exit) if is_ready() => Cause::Exited(exit),
                Some(exit) => Cause::ExitedAtStart(exit),
                None => Cause::ClosedPipe,
            }),
            () = connection.hung.notified() => Some(Cause::Hung),
            Err(cause) = self.board.serve(&connection, settings) => Some(cause),
        };
        let outcome = if let Some(cause) = cause {
            let reached = match (is_ready(), connection.has_served_tool()) {
                (false, _) => Reached::Nothing,
                (true, false) => Reached::Ready,
                (true, true) => Reached::Serving,
            };
            let failure = Failure {
                cause,
                stderr: connection.stderr(),
            };
            let retry_at = self.board.fail(failure.clone(), backoff, reached, began);
            connection.close(&Error::Crashed(failure));
            Ok(retry_at)
        } else {
            let restarting = self.goals.has_changed().is_ok() && self.goals.borrow().run;
            self.board.enter(
                if restarting {
                    State::Connecting
                } else {
                    State::Idle
                },
                |_| {},
            );
            connection.close(&Error::Interrupted);
            Err(Superseded)
        };
        process.stop().await;
        outcome
    }
}

/// Publishes and logs the state.
struct Board {
    status: watch::Sender<Status>,
    listener: Listener,
    epoch: u64,
}

impl Board {
    /// Gets the server ready and then keeps its tool list current. Returns only if the start fails.
    async fn serve(
        &self,
        connection: &Connection,
        settings: &Settings,
    ) -> Result<Infallible, Cause> {
        let limit = Some(settings.startup_timeout)
            .filter(|limit| !limit.is_zero())
            .unwrap_or(Duration::MAX);
        let greeted = timeout(limit, handshake(connection))
            .await
            .map_err(|_| Cause::StartTimeout(limit))?;
        if greeted.is_err() && connection.is_closed() {
            // The process is ending, and its exit status will be the better explanation.
            return std::future::pending().await;
        }
        let (server, tools) = greeted?;
        self.enter(State::Ready, |status| {
            (status.server, status.tools) = (Some(server.into()), tools.into())
        });

        let ask = |request: Request| async move { connection.send(&request)?.reply().await };
        loop {
            connection.tools_changed.notified().await;
            match Listing::fetch(ListKind::Tools, ask).await {
                Ok(tools) if tools == *self.status.borrow().tools => {}
                Ok(tools) => self.enter(State::Ready, |status| status.tools = tools.into()),
                Err(error) => {
                    tracing::warn!("keeping the old tool list: {}", connection.quote(&error))
                }
            }
            sleep(REFRESH_INTERVAL).await;
        }
    }

    fn fail(
        &self,
        failure: Failure,
        backoff: &mut Backoff,
        reached: Reached,
        began: Instant,
    ) -> Instant {
        let retry = backoff.after_failure(reached, began.elapsed());
        let retry_at = Instant::now() + retry.delay;
        self.enter(State::Error, |status| {
            status.last_failure = Some(failure);
            (status.retry_at, status.recovering) = (Some(retry_at), retry.worth_waiting_for);
        });
        retry_at
    }

    fn enter(&self, state: State, details: impl FnOnce(&mut Status)) {
        let before = self.status.borrow().state;
        self.status.send_modify(|status| {
            if state != State::Ready {
                (status.pid, status.server, status.tools) = (None, None, Arc::default());
            }
            (
                status.state,
                status.epoch,
                status.retry_at,
                status.recovering,
            ) = (state, self.epoch, None, false);
            details(status);
        });
        let status = self.status.borrow().clone();
        match (state, &status.last_failure) {
            (State::Ready, _) => {
                tracing::info!("status: ready — {} tool(s)", status.tool_names().len())
            }
            (State::Error, Some(failure)) => match failure.stderr.lines().next_back() {
                Some(last_words) => {
                    tracing::warn!("status: error — {}: {last_words}", failure.cause)
                }
                None => tracing::warn!("status: error — {}", failure.cause),
            },
            _ if state != before => tracing::info!("status: {state}"),
            _ => {}
        }
        (self.listener)(Event::Status(Box::new(status)));
    }
}
