//! The task that owns a server's process and moves it between states.
//!
//! ```text
//! idle ──start──▶ connecting ──handshake──▶ ready
//!                   ▲    │ fails              │ exits or hangs
//!          backoff  └── error ◀───────────────┘
//! ```
//!
//! The supervisor only states a [`Goal`]. The driver is the only writer of the [`Run`] and has one
//! process at a time, so an old server has always gone before the next one starts, whatever callers do
//! or abandon.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tracing::Instrument;

use crate::backoff::{Backoff, Reached};
use crate::child::{Client, Connection, Launch, Process, ServerInfo, handshake};
use crate::codebase_memory;
use crate::error::{Cause, Error, Failure};
use crate::listing::{ListKind, Listing};
use crate::request::Request;
use crate::run::Run;
use crate::settings::Settings;
use crate::status::{State, Status};

/// How often the disk is checked for an executable that is missing or broken.
const LOOKUP_INTERVAL: Duration = Duration::from_secs(1);
/// The least time between two fetches of the tools, for servers that announce a change at each one.
const REFRESH_INTERVAL: Duration = Duration::from_millis(100);

/// What the supervisor's owner wants. Every change ends the current process.
#[derive(Clone)]
pub(crate) struct Goal {
    pub settings: Arc<Settings>,
    pub should_run: bool,
    pub epoch: u64,
}

pub(crate) type StatusListener = Box<dyn Fn(Status) + Send + Sync>;

pub(crate) struct Driver {
    goals: watch::Receiver<Goal>,
    publisher: Publisher,
    client: Arc<dyn Client>,
    has_started: bool,
}

/// The goal changed, or its owner has gone.
struct Superseded;

impl Driver {
    pub fn new(
        goals: watch::Receiver<Goal>,
        run: watch::Sender<Arc<Run>>,
        client: Arc<dyn Client>,
        listener: StatusListener,
    ) -> Self {
        Self {
            goals,
            publisher: Publisher {
                run,
                listener,
                epoch: 0,
            },
            client,
            has_started: false,
        }
    }

    pub async fn run(mut self) {
        while self.goals.has_changed().is_ok() {
            let goal = self.goals.borrow_and_update().clone();
            let workspace = Launch::folder(&goal.settings);
            // At this level the span is there whichever lines are logged.
            let span = tracing::error_span!("server", workspace = %workspace.display());
            self.pursue(goal).instrument(span).await;
        }
    }

    /// Works toward `goal` until there is another.
    async fn pursue(&mut self, goal: Goal) {
        self.publisher.epoch = goal.epoch;
        if !goal.settings.enabled {
            self.publisher.enter(State::Disabled, |_| {});
        } else if !goal.should_run {
            self.publisher.enter(State::Idle, |_| {});
        } else {
            self.publisher.edit(|run| run.status.last_failure = None);
            let Err(Superseded) = self.keep_running(&goal.settings).await;
            return;
        }
        let _ = self.goals.changed().await;
    }

    async fn keep_running(&mut self, settings: &Arc<Settings>) -> Result<Infallible, Superseded> {
        let mut backoff = Backoff::default();
        loop {
            let found = Launch::resolve(settings);
            let retry_at = match &found {
                Ok(launch) => Some(self.attempt(launch, settings, &mut backoff).await?),
                Err(cause) => {
                    self.publisher.enter(State::Error, |run| {
                        run.status.last_failure = Some(cause.clone().into());
                        run.status.executable = None;
                        run.connection = None;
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
        self.publisher.enter(State::Connecting, |run| {
            run.status.restarts += u32::from(is_restart);
            run.status.executable = Some(launch.executable.clone());
            run.launch = Some(launch.clone());
            run.connection = None;
        });
        let daemon_starter = self.start_daemon(launch, settings).await?;
        let mut process = match self.spawn(launch, settings) {
            Ok(process) => process,
            Err(failure) => {
                stop(daemon_starter).await;
                return Ok(self
                    .publisher
                    .fail(failure, backoff, Reached::Nothing, began));
            }
        };

        let connection = Arc::clone(&process.connection);
        let (greeted, was_greeted) = tokio::sync::oneshot::channel();
        let supervision = async {
            let cause = self.supervise(&mut process, settings, greeted).await;
            let outcome = self.record_end(cause, &connection, backoff, began);
            process.stop().await;
            outcome
        };
        let release_daemon = async {
            let _ = was_greeted.await;
            stop(daemon_starter).await;
        };
        let (outcome, ()) = tokio::join!(supervision, release_daemon);
        outcome
    }

    fn spawn(&self, launch: &Launch, settings: &Arc<Settings>) -> Result<Process, Failure> {
        let process = Process::spawn(launch, settings, Arc::clone(&self.client))?;
        self.publisher.enter(State::Connecting, |run| {
            run.status.pid = process.id;
            run.connection = Some(Arc::clone(&process.connection));
        });
        Ok(process)
    }

    /// Runs a server that shares a daemon in a folder that lasts, so that the daemon starts there. The
    /// process must stay until the real one has joined the daemon.
    async fn start_daemon(
        &mut self,
        launch: &Launch,
        settings: &Arc<Settings>,
    ) -> Result<Option<Process>, Superseded> {
        let folder = codebase_memory::daemon_folder(&settings.exe_path, &settings.extra_args);
        let Some(folder) = folder.filter(|folder| *folder != launch.cwd) else {
            return Ok(None);
        };
        // Whatever goes wrong here, the real start will meet it too and report it.
        let Ok(mut process) = self.spawn(&launch.in_folder(folder), settings) else {
            return Ok(None);
        };
        let connection = Arc::clone(&process.connection);
        let is_superseded = tokio::select! {
            biased;
            _ = self.goals.changed() => true,
            _ = process.ended() => false,
            _ = greet(&connection, settings) => false,
        };
        if is_superseded {
            stop(Some(process)).await;
            return Err(Superseded);
        }
        Ok(Some(process))
    }

    /// Serves until the server fails, and gives the cause, or until the goal changes.
    async fn supervise(
        &mut self,
        process: &mut Process,
        settings: &Settings,
        greeted: tokio::sync::oneshot::Sender<()>,
    ) -> Option<Cause> {
        let connection = Arc::clone(&process.connection);
        let publisher = &self.publisher;
        let serve = async {
            let (server, tools) = greet(&connection, settings).await?;
            drop(greeted);
            publisher.enter(State::Ready, |run| {
                run.status.server = Some(server.into());
                run.status.tools = tools.into();
                run.ready_since = Some(tokio::time::Instant::now());
            });
            Ok(follow_tools(&connection, publisher).await)
        };
        tokio::select! {
            biased;
            _ = self.goals.changed() => None,
            exit = process.ended() => Some(match exit {
                Some(exit) if publisher.is_ready() => Cause::Exited(exit),
                Some(exit) => Cause::ExitedAtStart(exit),
                None => Cause::ClosedPipe,
            }),
            () = connection.hung.notified() => Some(Cause::Hung),
            Err(cause) = serve => Some(cause),
        }
    }

    /// Publishes why a process is ending, and fails its calls.
    fn record_end(
        &self,
        cause: Option<Cause>,
        connection: &Connection,
        backoff: &mut Backoff,
        began: Instant,
    ) -> Result<Instant, Superseded> {
        let Some(cause) = cause else {
            let is_restarting = self.goals.has_changed().is_ok() && self.goals.borrow().should_run;
            let state = if is_restarting {
                State::Connecting
            } else {
                State::Idle
            };
            self.publisher.enter(state, |_| {});
            connection.close(&Error::Interrupted);
            return Err(Superseded);
        };
        let reached = if !self.publisher.is_ready() {
            Reached::Nothing
        } else if connection.has_served_tool() {
            Reached::Serving
        } else {
            Reached::Ready
        };
        let mut failure = Failure::from(cause);
        failure.stderr = connection.stderr();
        let retry_at = self
            .publisher
            .fail(failure.clone(), backoff, reached, began);
        connection.close(&Error::Crashed(failure));
        Ok(retry_at)
    }
}

async fn stop(process: Option<Process>) {
    if let Some(process) = process {
        process.connection.close(&Error::Interrupted);
        process.stop().await;
    }
}

async fn greet(
    connection: &Connection,
    settings: &Settings,
) -> Result<(ServerInfo, Listing), Cause> {
    let limit = match settings.startup_timeout {
        Duration::ZERO => Duration::MAX,
        limit => limit,
    };
    let greeted = timeout(limit, handshake(connection)).await;
    let greeted = greeted.map_err(|_| Cause::StartTimeout(limit))?;
    if greeted.is_err() && connection.is_closed() {
        // The process is ending, and its exit status will be the better explanation.
        return std::future::pending().await;
    }
    greeted
}

/// Keeps the published tool list current.
async fn follow_tools(connection: &Connection, publisher: &Publisher) -> Infallible {
    let ask = |request: Request| async move { connection.send(&request)?.reply().await };
    loop {
        connection.tools_changed.notified().await;
        match Listing::fetch(ListKind::Tools, ask).await {
            Ok(tools) if tools == *publisher.run.borrow().status.tools => {}
            Ok(tools) => publisher.enter(State::Ready, |run| run.status.tools = tools.into()),
            Err(error) => tracing::warn!("keeping the old tool list: {}", connection.quote(&error)),
        }
        sleep(REFRESH_INTERVAL).await;
    }
}

/// Publishes and logs the state.
struct Publisher {
    run: watch::Sender<Arc<Run>>,
    listener: StatusListener,
    epoch: u64,
}

impl Publisher {
    fn is_ready(&self) -> bool {
        self.run.borrow().status.state == State::Ready
    }

    /// Enters the error state, and returns when to try again.
    fn fail(
        &self,
        failure: Failure,
        backoff: &mut Backoff,
        reached: Reached,
        began: Instant,
    ) -> Instant {
        let retry = backoff.after_failure(reached, began.elapsed());
        let retry_at = Instant::now() + retry.delay;
        self.enter(State::Error, |run| {
            run.status.last_failure = Some(failure);
            run.status.retry_at = Some(retry_at);
            run.is_recovering = retry.worth_waiting_for;
        });
        retry_at
    }

    fn edit(&self, change: impl FnOnce(&mut Run)) {
        self.run.send_modify(|run| change(Arc::make_mut(run)));
    }

    fn enter(&self, state: State, details: impl FnOnce(&mut Run)) {
        let before = self.run.borrow().status.state;
        self.edit(|run| {
            if state != State::Ready {
                run.status.pid = None;
                run.status.server = None;
                run.status.tools = Arc::default();
                run.ready_since = None;
            }
            run.status.state = state;
            run.status.retry_at = None;
            run.epoch = self.epoch;
            run.is_recovering = false;
            details(run);
        });
        let status = self.run.borrow().snapshot();
        log(&status, before);
        (self.listener)(status);
    }
}

/// The last line that is not part of a stack trace.
fn last_words(stderr: &str) -> Option<&str> {
    let mut lines = stderr.lines();
    lines.rfind(|line| line.starts_with(|first: char| !first.is_whitespace()))
}

fn log(status: &Status, before: State) {
    match (status.state, &status.last_failure) {
        (State::Ready, _) => {
            tracing::info!("status: ready — {} tool(s)", status.tool_names().len())
        }
        (State::Error, Some(failure)) => match last_words(&failure.stderr) {
            Some(last_words) => tracing::warn!("status: error — {}: {last_words}", failure.cause),
            None => tracing::warn!("status: error — {}", failure.cause),
        },
        (state, _) if state != before => tracing::info!("status: {state}"),
        _ => {}
    }
}
