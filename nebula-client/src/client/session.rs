use std::fmt;
use std::sync::{MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::catalog::Catalog;
use super::options::{PasswordSource, Supply};
use super::transport::{Deadline, Transport};
use super::{ConnectOptions, Error, Password};
use crate::gql::{self, Effect, SessionChange};
use crate::{Response, StatusKind, Value};

const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// A logged-in session. It needs a Tokio runtime.
///
/// The server runs one statement at a time in a session, so calls from several tasks wait their turn, in
/// order. Dropping a call's future gives up its turn, or cancels its request.
///
/// If the server has lost the session and the password came from [`Password::from_fn`], the session logs in
/// again, repeats its `SESSION SET` and `SESSION RESET` statements, and runs a read once more. It never
/// sends a write twice.
pub struct Session {
    transport: Transport,
    options: ConnectOptions,
    password: Option<PasswordSource>,
    server_version: String,
    turn: Mutex<State>,
    catalog: std::sync::Mutex<Catalog>,
    closing: CancellationToken,
}

/// Each field is right at every await, so that a cancelled call leaves the rest to the next one.
#[derive(Default)]
struct State {
    /// `None` from the loss of a session to the next login, and after closing.
    id: Option<i64>,
    settings: Vec<Setting>,
    /// How many of the settings the server's current session has had.
    applied: usize,
    in_transaction: bool,
}

struct Setting {
    statement: String,
    sets_graph: bool,
}

impl Session {
    /// Connects and logs in.
    pub async fn connect(options: ConnectOptions, password: impl Into<Password>) -> Result<Self, Error> {
        let (secret, password) = match password.into().0 {
            Supply::Once(secret) => (secret, None),
            Supply::OnDemand(fetch) => (fetch().await.map_err(Error::Password)?, Some(fetch)),
        };
        let deadline = Deadline::after(options.connect_timeout);
        let transport = deadline.run(Transport::connect(&options)).await?;
        let login = deadline.run(transport.authenticate(&options.user, secret, deadline)).await?;
        Ok(Self {
            transport,
            options,
            password,
            server_version: login.server_version,
            turn: Mutex::new(State { id: Some(login.session_id), ..State::default() }),
            catalog: Default::default(),
            closing: CancellationToken::new(),
        })
    }

    /// The options that it was opened with.
    pub fn options(&self) -> &ConnectOptions {
        &self.options
    }

    /// The version that the server gave at the first login.
    pub fn server_version(&self) -> &str {
        &self.server_version
    }

    /// Whether the connection uses TLS.
    pub fn is_encrypted(&self) -> bool {
        self.transport.dialer.is_encrypted()
    }

    /// Whether TLS was tried, and the connection is plaintext because the server does not speak it.
    pub fn tls_fallback(&self) -> bool {
        self.transport.dialer.fell_back()
    }

    /// Whether [`close`](Self::close) was called, or `SESSION CLOSE` was run.
    pub fn is_closed(&self) -> bool {
        self.closing.is_cancelled()
    }

    /// The graph that `SESSION SET GRAPH` last chose.
    pub fn working_graph(&self) -> Option<String> {
        self.catalog().working_graph.clone()
    }

    pub(super) fn catalog(&self) -> MutexGuard<'_, Catalog> {
        self.catalog.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs one statement. One that the server refuses is an [`Error::Status`].
    pub async fn execute(&self, statement: &str) -> Result<Response, Error> {
        self.execute_within(statement, self.options.timeout).await
    }

    /// Runs one statement, with a value for each `$name` in it. See [`gql::with_parameters`].
    pub async fn execute_with(
        &self,
        statement: &str,
        parameters: impl IntoIterator<Item = (impl AsRef<str>, Value)>,
    ) -> Result<Response, Error> {
        self.execute(&gql::with_parameters(statement, parameters)?).await
    }

    /// Runs one statement, with a timeout of its own. The wait for earlier statements counts.
    pub async fn execute_within(&self, statement: &str, timeout: Duration) -> Result<Response, Error> {
        let deadline = Deadline::after(timeout);
        let work = async { self.run(&mut *self.turn.lock().await, statement, deadline).await };
        self.closing.run_until_cancelled(deadline.run(work)).await.unwrap_or(Err(Error::Closed))
    }

    async fn run(&self, state: &mut State, statement: &str, deadline: Deadline) -> Result<Response, Error> {
        let effect = gql::classify(statement, &[]);
        let may_write = matches!(effect, Effect::MayWrite { .. });
        if may_write {
            self.catalog().forget();
        }
        // A server restart shows first as a broken connection and then as a lost session.
        let (mut may_reconnect, mut may_log_in) = (!may_write, true);
        loop {
            let id = self.ensure_logged_in(state, deadline).await?;
            let response = match send(&self.transport, id, statement, deadline).await {
                Err(Error::Transport { .. }) if std::mem::take(&mut may_reconnect) => continue,
                response => response?,
            };
            match response.status.kind() {
                StatusKind::Success => {
                    self.note_success(state, statement, &effect);
                    return Ok(response);
                }
                StatusKind::SessionNotFound if self.password.is_some() && std::mem::take(&mut may_log_in) => {
                    state.id = None;
                    if std::mem::take(&mut state.in_transaction) || may_write {
                        return Err(Error::NotReplayed);
                    }
                }
                _ => return Err(Error::Status(response.status)),
            }
        }
    }

    async fn ensure_logged_in(&self, state: &mut State, deadline: Deadline) -> Result<i64, Error> {
        let id = match (state.id, &self.password) {
            (Some(id), _) => id,
            (None, Some(fetch)) if !self.is_closed() => {
                let secret = fetch().await.map_err(Error::Password)?;
                let id = self.transport.authenticate(&self.options.user, secret, deadline).await?.session_id;
                (state.id, state.applied) = (Some(id), 0);
                id
            }
            (None, _) => return Err(Error::Closed),
        };
        while let Some(Setting { statement, .. }) = state.settings.get(state.applied) {
            let status = send(&self.transport, id, statement, deadline).await?.status;
            if !status.is_success() {
                state.id.take_if(|_| status.kind() == StatusKind::SessionNotFound);
                return Err(Error::NotRestored { statement: statement.clone(), status });
            }
            state.applied += 1;
        }
        Ok(id)
    }

    fn note_success(&self, state: &mut State, statement: &str, effect: &Effect) {
        let change = gql::session_change(statement);
        if *effect == Effect::Setting {
            let sets_graph = matches!(change, Some(SessionChange::Graph(_)));
            // Nothing was set under the graph that this replaces, and it may be gone by the next login.
            state.settings.pop_if(|last| sets_graph && last.sets_graph);
            state.settings.push(Setting { statement: statement.into(), sets_graph });
            state.applied = state.settings.len();
        }
        match change {
            Some(SessionChange::Graph(graph)) => self.catalog().working_graph = graph,
            Some(SessionChange::Schema { clears_graph }) => {
                let mut catalog = self.catalog();
                catalog.forget();
                catalog.working_graph.take_if(|_| clears_graph);
            }
            Some(SessionChange::InTransaction(open)) => state.in_transaction = open,
            Some(SessionChange::Closed) => {
                state.id = None;
                self.closing.cancel();
            }
            None => {}
        }
    }

    /// Cancels the calls that are running or waiting, and ends the session on the server with
    /// `SESSION CLOSE`. That gets a second, and its outcome is ignored.
    ///
    /// Dropping the session does the same in the background, if the runtime lives long enough.
    pub async fn close(&self) {
        self.closing.cancel();
        let id = self.turn.lock().await.id.take();
        if let Some(id) = id {
            end_session(self.transport.clone(), id).await;
        }
    }
}

/// A statement that timed out or was cancelled can keep its session busy. The server refuses the next one
/// without running it, so that one can be sent again whatever it does.
async fn send(
    transport: &Transport,
    id: i64,
    statement: &str,
    deadline: Deadline,
) -> Result<Response, Error> {
    let mut pause = Duration::from_millis(10);
    loop {
        let response = transport.execute(id, statement, deadline).await?;
        if response.status.kind() != StatusKind::SessionBusy || !deadline.allows(pause * 2) {
            return Ok(response);
        }
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(Duration::from_millis(250));
    }
}

async fn end_session(transport: Transport, id: i64) {
    let deadline = Deadline::after(CLOSE_TIMEOUT);
    // The server expires a session that this does not reach.
    let _ = deadline.run(send(&transport, id, "SESSION CLOSE", deadline)).await;
}

impl Drop for Session {
    fn drop(&mut self) {
        if let (Some(id), Ok(runtime)) = (self.turn.get_mut().id, tokio::runtime::Handle::try_current()) {
            runtime.spawn(end_session(self.transport.clone(), id));
        }
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("options", &self.options).finish_non_exhaustive()
    }
}
