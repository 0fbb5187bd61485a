//! A session: statements in turn, and what happens when the server or the connection fails under one.
//!
//! The rule is that a statement that may write is sent at most once. A failure is one of three kinds:
//!
//! - The statement was not sent, because no connection could be made. In a cluster it goes to another server.
//! - It was sent and got no answer. A read is sent again, and anything else fails.
//! - The server has lost the session. The next login repeats the session's settings, and a read runs there.
//!
//! A transaction never moves to another session, so whatever loses the session also fails the statement in it.

use std::fmt;
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use tokio::sync::{Mutex, MutexGuard};
use tokio_util::sync::CancellationToken;

use super::cache::Cache;
use super::cluster::Cluster;
use super::error::Error;
use super::login::Login;
use super::options::{Address, ConnectOptions};
use super::password::Password;
use super::settings::Settings;
use super::statement::{Prepared, Statement};
use super::transport::{Deadline, Transport};
use crate::decode::response::Response;
use crate::gql::session::{SessionChange, session_change};
use crate::gql::{Effect, quote_graph};
use crate::status::StatusKind;
use crate::value::Value;

/// A logged-in session. It needs a Tokio runtime.
///
/// The server runs one statement at a time in a session, so calls from several tasks wait their turn, in
/// order; a [`Pool`](crate::Pool) runs them at once. Dropping a call's future gives up its turn, or cancels its request.
///
/// If the server has lost the session, or a server of a cluster fails, the session logs in again, repeats its
/// `SESSION SET` and `SESSION RESET` statements, and runs a read once more. It never sends a write twice. A setting
/// that gets no answer is undone in the same way, by starting a new session.
///
/// ```no_run
/// # async fn example(password: String) -> Result<(), nebula_client::Error> {
/// let session = nebula_client::Session::connect("nebula://root@db.example/movie", password).await?;
/// let response = session.execute_with("MATCH (a WHERE a.age > $age) RETURN a.name", [("age", 30.into())]).await?;
/// print!("{}", response.rows()?);
/// session.close().await;
/// # Ok(()) }
/// ```
pub struct Session(Arc<Shared>);

struct Shared {
    cluster: Arc<Cluster>,
    server_version: String,
    /// That of the latest login.
    transport: std::sync::Mutex<Transport>,
    turn: Mutex<State>,
    cache: std::sync::Mutex<Cache>,
    closing: CancellationToken,
}

/// Each field is right at every await, so that a cancelled call leaves the rest to the next one.
pub(super) struct State {
    /// `None` from the loss of a session to the next login, and after closing.
    login: Option<Login>,
    settings: Settings,
    /// A setting was sent and not answered, so the server's session may differ from `settings`.
    setting_in_doubt: bool,
    /// The last statement got no answer.
    unanswered: bool,
    /// A statement may have left something in the session that a new one would not have.
    pub is_changed: bool,
    pub transaction: TransactionState,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TransactionState {
    None,
    Open,
    /// It may be open, but nobody will commit it. It is rolled back before anything else runs.
    Abandoned,
}

impl State {
    /// The login, which rolls back and closes when it is dropped.
    fn take_login(&mut self) -> Option<Login> {
        let transaction = std::mem::replace(&mut self.transaction, TransactionState::None);
        let mut login = self.login.take()?;
        login.in_transaction = transaction != TransactionState::None;
        Some(login)
    }

    /// For a session that the server no longer has, or that is out of reach.
    fn forget_login(&mut self) {
        if let Some(login) = self.take_login() {
            login.forget();
        }
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.take_login();
    }
}

impl Session {
    /// Connects and logs in. `options` can be a URL, as [`ConnectOptions`] describes.
    pub async fn connect(
        options: impl TryInto<ConnectOptions, Error: Into<Error>>,
        password: impl Into<Password>,
    ) -> Result<Self, Error> {
        let options = options.try_into().map_err(Into::into)?;
        Self::open(Arc::new(Cluster::new(options, password.into())?)).await
    }

    pub(super) async fn open(cluster: Arc<Cluster>) -> Result<Self, Error> {
        let login = cluster.log_in().await?;
        let session = Self(Arc::new(Shared {
            cluster,
            server_version: login.server_version.clone(),
            transport: login.transport.clone().into(),
            turn: Mutex::new(State {
                login: Some(login),
                settings: Settings::new(),
                setting_in_doubt: false,
                unanswered: false,
                is_changed: false,
                transaction: TransactionState::None,
            }),
            cache: Default::default(),
            closing: CancellationToken::new(),
        }));
        if let Some(graph) = &session.options().graph {
            let setting = format!("SESSION SET GRAPH {}", quote_graph(graph));
            if let Err(error) = session.execute(&setting).await {
                session.close().await;
                return Err(error);
            }
            session.0.turn.lock().await.is_changed = false;
        }
        Ok(session)
    }

    /// The options that it was opened with.
    pub fn options(&self) -> &ConnectOptions {
        &self.0.cluster.options
    }

    /// The server of its latest login.
    pub fn address(&self) -> Address {
        self.transport().dialer.address.clone()
    }

    /// The version that the server gave at the first login.
    pub fn server_version(&self) -> &str {
        &self.0.server_version
    }

    /// Whether the connection uses TLS.
    pub fn is_encrypted(&self) -> bool {
        self.transport().dialer.is_encrypted()
    }

    /// Whether TLS was tried, and the connection is plaintext because the server does not speak it.
    pub fn tls_fallback(&self) -> bool {
        self.transport().dialer.fell_back()
    }

    /// Whether [`close`](Self::close) was called, or `SESSION CLOSE` was run.
    pub fn is_closed(&self) -> bool {
        self.0.closing.is_cancelled()
    }

    /// The graph that `SESSION SET GRAPH` last chose.
    pub fn working_graph(&self) -> Option<String> {
        self.cache().working_graph.clone()
    }

    pub(super) fn cache(&self) -> std::sync::MutexGuard<'_, Cache> {
        self.0.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn transport(&self) -> std::sync::MutexGuard<'_, Transport> {
        self.0
            .transport
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether nothing is running in it, and no user could tell it from a new session.
    pub(super) fn is_as_new(&self) -> bool {
        let Ok(state) = self.0.turn.try_lock() else {
            return false;
        };
        let is_idle = !state.unanswered && state.transaction == TransactionState::None;
        is_idle && !state.is_changed && !self.is_closed()
    }

    /// Runs one statement. One that the server refuses is an [`Error::Status`].
    pub async fn execute(&self, statement: &str) -> Result<Response, Error> {
        self.run(Statement::new(statement)).await
    }

    /// Runs one statement, with a value for each `$name` in it. See [`Statement`].
    pub async fn execute_with(
        &self,
        statement: &str,
        parameters: impl IntoIterator<Item = (impl AsRef<str>, Value)>,
    ) -> Result<Response, Error> {
        self.run(Statement::new(statement).with_all(parameters))
            .await
    }

    /// Runs one statement, with a timeout of its own. The wait for earlier statements counts.
    pub async fn execute_within(
        &self,
        statement: &str,
        timeout: Duration,
    ) -> Result<Response, Error> {
        self.run(Statement::new(statement).within(timeout)).await
    }

    /// Runs one statement, with its parameters and its timeout.
    pub async fn run(&self, statement: Statement<'_>) -> Result<Response, Error> {
        let statement = statement.prepare()?;
        let deadline = self.deadline(statement.timeout);
        let mut state = self.wait_for_turn(deadline).await?;
        self.run_in_turn(&mut state, &statement, deadline).await
    }

    pub(super) fn deadline(&self, timeout: Option<Duration>) -> Deadline {
        Deadline::after(timeout.unwrap_or(self.options().timeout))
    }

    pub(super) async fn wait_for_turn(
        &self,
        deadline: Deadline,
    ) -> Result<MutexGuard<'_, State>, Error> {
        self.until(deadline, async { Ok(self.0.turn.lock().await) })
            .await
    }

    async fn until<T>(
        &self,
        deadline: Deadline,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let outcome = self.0.closing.run_until_cancelled(deadline.run(work)).await;
        outcome.unwrap_or(Err(Error::Closed))
    }

    pub(super) async fn run_in_turn(
        &self,
        state: &mut State,
        statement: &Prepared<'_>,
        deadline: Deadline,
    ) -> Result<Response, Error> {
        // Boxed, so that a caller's future does not hold all the state of a login and a retry.
        let work = Box::pin(self.run_with_retries(state, statement, deadline));
        let outcome = self.until(deadline, work).await;
        // A peer that has vanished, as after a sleep or behind a firewall, looks like a slow one.
        if let Err(Error::Timeout(_)) = outcome {
            self.transport().renew();
            self.0.cluster.pause(&self.address());
        }
        outcome
    }

    fn can_restore(&self, state: &State) -> bool {
        self.0.cluster.password.is_reusable() && state.settings.are_complete()
    }

    async fn run_with_retries(
        &self,
        state: &mut State,
        statement: &Prepared<'_>,
        deadline: Deadline,
    ) -> Result<Response, Error> {
        let cluster = &self.0.cluster;
        let change = session_change(&statement.text);
        let starts_transaction = change == Some(SessionChange::InTransaction(true));
        let may_write = matches!(statement.effect, Effect::MayWrite { .. }) && !starts_transaction;
        if may_write {
            self.cache().forget();
        }
        state.is_changed |= statement.may_leave_state;
        // A server's restart shows first as a broken connection and then as a lost session.
        let mut reconnections = cluster.size();
        let mut may_log_in = true;
        loop {
            roll_back_if_abandoned(state, deadline).await;
            let in_transaction = state.transaction == TransactionState::Open;
            let error = match self
                .attempt(state, statement, starts_transaction, deadline)
                .await
            {
                Ok(response) => {
                    self.note_success(state, statement, change);
                    return Ok(response);
                }
                Err(error) => error,
            };
            let is_unreachable = matches!(error, Error::Unreachable { .. });
            let is_broken = is_unreachable || matches!(error, Error::Transport { .. });
            let is_lost = error
                .status()
                .is_some_and(|status| status.kind() == StatusKind::SessionNotFound);
            if is_broken {
                cluster.pause(&self.address());
            }

            if is_lost && self.can_restore(state) {
                state.forget_login();
                if in_transaction || may_write || !may_log_in {
                    return Err(Error::NotReplayed);
                }
                may_log_in = false;
            } else if !is_broken || reconnections == 0 {
                return Err(error);
            } else if is_unreachable && cluster.size() > 1 && self.can_restore(state) {
                state.forget_login();
                if in_transaction {
                    return Err(Error::NotReplayed);
                }
                reconnections -= 1;
            } else if may_write {
                return Err(error);
            } else {
                reconnections -= 1;
            }
        }
    }

    async fn attempt(
        &self,
        state: &mut State,
        statement: &Prepared<'_>,
        starts_transaction: bool,
        deadline: Deadline,
    ) -> Result<Response, Error> {
        self.restore(state, deadline).await?;
        let login = state.login.as_ref().ok_or(Error::Closed)?;
        let setting_was_in_doubt = state.setting_in_doubt;
        let transaction_before = state.transaction;

        // This is how things stand if no answer comes.
        state.unanswered = true;
        state.setting_in_doubt |= statement.effect == Effect::Setting;
        if starts_transaction && transaction_before == TransactionState::None {
            state.transaction = TransactionState::Abandoned;
        }
        let mut response = login.execute(&statement.text, deadline).await?;
        state.unanswered = response.status.kind() == StatusKind::SessionBusy;
        state.setting_in_doubt = setting_was_in_doubt;
        state.transaction = transaction_before;

        if !response.status.is_success() {
            return Err(Error::Status(response.status));
        }
        if let Some(table) = &mut response.table {
            table.set_huge_pages(self.options().huge_pages);
        }
        Ok(response)
    }

    /// Makes sure of a login that has had all the session's settings and no others.
    async fn restore(&self, state: &mut State, deadline: Deadline) -> Result<(), Error> {
        let cluster = &self.0.cluster;
        let has_better_server = state.unanswered && cluster.size() > 1;
        let may_move = state.transaction == TransactionState::None && self.can_restore(state);
        if may_move && (state.setting_in_doubt || has_better_server) {
            state.take_login();
        }
        let login = match &state.login {
            Some(login) => login,
            None if self.is_closed() || !self.can_restore(state) => return Err(Error::Closed),
            None => {
                let login = cluster.log_in().await?;
                *self.transport() = login.transport.clone();
                state.settings.start_over();
                state.setting_in_doubt = false;
                state.unanswered = false;
                state.login.insert(login)
            }
        };
        while let Some(setting) = state.settings.first_unapplied() {
            state.setting_in_doubt = true;
            let status = login.execute(setting, deadline).await?.status;
            state.setting_in_doubt = false;
            match status.kind() {
                StatusKind::Success => state.settings.note_applied(),
                StatusKind::SessionNotFound => return Err(Error::Status(status)),
                _ => {
                    return Err(Error::NotRestored {
                        statement: setting.into(),
                        status,
                    });
                }
            }
        }
        Ok(())
    }

    fn note_success(
        &self,
        state: &mut State,
        statement: &Prepared<'_>,
        change: Option<SessionChange>,
    ) {
        if statement.effect == Effect::Setting && self.0.cluster.password.is_reusable() {
            state.settings.record(&statement.text);
        }
        match change {
            Some(SessionChange::Graph(graph)) => self.cache().working_graph = graph,
            Some(SessionChange::Schema { clears_graph }) => {
                let mut cache = self.cache();
                cache.forget();
                if clears_graph {
                    cache.working_graph = None;
                }
            }
            Some(SessionChange::InTransaction(true)) => state.transaction = TransactionState::Open,
            Some(SessionChange::InTransaction(false)) => state.transaction = TransactionState::None,
            Some(SessionChange::Closed) => {
                state.forget_login();
                self.0.closing.cancel();
            }
            None => {}
        }
    }

    /// Rolls back an abandoned transaction now, so that its locks do not wait for the next statement.
    pub(super) fn roll_back_soon(&self) {
        let Ok(runtime) = tokio::runtime::Handle::try_current() else {
            return;
        };
        let shared = self.0.clone();
        let deadline = self.deadline(None);
        runtime.spawn(async move {
            let mut state = shared.turn.lock().await;
            if shared.closing.is_cancelled() {
                state.take_login();
            }
            roll_back_if_abandoned(&mut state, deadline).await;
        });
    }

    /// Cancels the calls that are running or waiting, rolls back any transaction, and ends the session on the server
    /// with `SESSION CLOSE`. Each of those gets a second, and its outcome is ignored.
    ///
    /// Dropping the session does the same in the background, if the runtime lives long enough.
    pub async fn close(&self) {
        self.0.closing.cancel();
        // A live `Transaction` keeps the turn. The session is then closed when that is dropped.
        let Ok(mut state) = tokio::time::timeout(Duration::from_secs(1), self.0.turn.lock()).await
        else {
            return;
        };
        if let Some(login) = state.take_login() {
            login.close().await;
        }
    }
}

/// Unless the server confirms that no transaction is open, the login is given up, which ends it too.
async fn roll_back_if_abandoned(state: &mut State, deadline: Deadline) {
    if state.transaction != TransactionState::Abandoned {
        return;
    }
    if let Some(login) = &state.login
        && let Ok(response) = deadline.run(login.execute("ROLLBACK", deadline)).await
        && (response.status.is_success() || response.status.code == "2D000")
    {
        state.transaction = TransactionState::None;
        state.unanswered = false;
    } else {
        state.transaction = TransactionState::None;
        state.take_login();
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("options", self.options())
            .finish_non_exhaustive()
    }
}
