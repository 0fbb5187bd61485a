use std::fmt;
use std::sync::{MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::catalog::Catalog;
use super::login::Login;
use super::options::{PasswordSource, Supply};
use super::settings::Settings;
use super::transport::{Deadline, Transport};
use super::{ConnectOptions, Error, Password};
use crate::gql::session::{SessionChange, session_change};
use crate::gql::{self, Effect};
use crate::{Response, StatusKind, Value};

/// A logged-in session. It needs a Tokio runtime.
///
/// The server runs one statement at a time in a session, so calls from several tasks wait their turn, in
/// order. Dropping a call's future gives up its turn, or cancels its request.
///
/// If the server has lost the session and the password came from [`Password::from_fn`], the session logs in
/// again, repeats its `SESSION SET` and `SESSION RESET` statements, and runs a read once more. It never
/// sends a write twice. A setting that gets no answer is undone in the same way, by starting a new session.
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
struct State {
    /// `None` from the loss of a session to the next login, and after closing.
    login: Option<Login>,
    settings: Settings,
    /// A setting was sent and not answered, so the server's session may differ from `settings`.
    in_doubt: bool,
    in_transaction: bool,
}

impl State {
    fn note_session_gone(&mut self) {
        if let Some(login) = self.login.take() {
            login.forget();
        }
    }
}

impl Session {
    /// Connects and logs in.
    pub async fn connect(
        options: ConnectOptions,
        password: impl Into<Password>,
    ) -> Result<Self, Error> {
        let (secret, password) = match password.into().0 {
            Supply::Once(secret) => (secret, None),
            Supply::OnDemand(fetch) => (fetch().await.map_err(Error::Password)?, Some(fetch)),
        };
        let deadline = Deadline::after(options.connect_timeout);
        let transport = deadline.run(Transport::connect(&options)).await?;
        let login = Login::new(&transport, &options.user, secret, deadline).await?;
        Ok(Self {
            transport,
            options,
            password,
            server_version: login.server_version.clone(),
            turn: Mutex::new(State {
                login: Some(login),
                settings: Settings::new(),
                in_doubt: false,
                in_transaction: false,
            }),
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
        self.execute(&gql::with_parameters(statement, parameters)?)
            .await
    }

    /// Runs one statement, with a timeout of its own. The wait for earlier statements counts.
    pub async fn execute_within(
        &self,
        statement: &str,
        timeout: Duration,
    ) -> Result<Response, Error> {
        let deadline = Deadline::after(timeout);
        let work = async {
            self.run(&mut *self.turn.lock().await, statement, deadline)
                .await
        };
        let outcome = self
            .closing
            .run_until_cancelled(deadline.run(work))
            .await
            .unwrap_or(Err(Error::Closed));
        // A peer that has vanished, as after a sleep or behind a firewall, looks like a slow one.
        if let Err(Error::Timeout(_)) = outcome {
            self.transport.renew();
        }
        outcome
    }

    fn can_restore(&self, state: &State) -> bool {
        self.password.is_some() && state.settings.are_complete()
    }

    async fn run(
        &self,
        state: &mut State,
        statement: &str,
        deadline: Deadline,
    ) -> Result<Response, Error> {
        let effect = gql::classify(statement, &[]);
        let may_write = matches!(effect, Effect::MayWrite { .. });
        if may_write {
            self.catalog().forget();
        }
        // A server restart shows first as a broken connection and then as a lost session.
        let (mut may_reconnect, mut may_log_in) = (!may_write, true);
        loop {
            match self.attempt(state, statement, &effect, deadline).await {
                Err(Error::Transport { .. } | Error::Unreachable { .. })
                    if std::mem::take(&mut may_reconnect) => {}
                Err(Error::Status(status))
                    if status.kind() == StatusKind::SessionNotFound && self.can_restore(state) =>
                {
                    state.note_session_gone();
                    if std::mem::take(&mut state.in_transaction)
                        || may_write
                        || !std::mem::take(&mut may_log_in)
                    {
                        return Err(Error::NotReplayed);
                    }
                }
                outcome => return outcome,
            }
        }
    }

    async fn attempt(
        &self,
        state: &mut State,
        statement: &str,
        effect: &Effect,
        deadline: Deadline,
    ) -> Result<Response, Error> {
        if state.in_doubt && !state.in_transaction && self.can_restore(state) {
            state.login = None;
        }
        let login = match (&state.login, &self.password) {
            (Some(login), _) => login,
            (None, Some(fetch)) if !self.is_closed() => {
                let secret = fetch().await.map_err(Error::Password)?;
                let login =
                    Login::new(&self.transport, &self.options.user, secret, deadline).await?;
                state.settings.start_over();
                state.in_doubt = false;
                state.login.insert(login)
            }
            (None, _) => return Err(Error::Closed),
        };
        let was_in_doubt = state.in_doubt;
        while let Some(setting) = state.settings.first_unapplied() {
            state.in_doubt = true;
            let status = login.execute(setting, deadline).await?.status;
            state.in_doubt = was_in_doubt;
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
        state.in_doubt |= *effect == Effect::Setting;
        let response = login.execute(statement, deadline).await?;
        state.in_doubt = was_in_doubt;
        if !response.status.is_success() {
            return Err(Error::Status(response.status));
        }
        self.note_success(state, statement, effect);
        Ok(response)
    }

    fn note_success(&self, state: &mut State, statement: &str, effect: &Effect) {
        if *effect == Effect::Setting && self.password.is_some() {
            state.settings.record(statement);
        }
        match session_change(statement) {
            Some(SessionChange::Graph(graph)) => self.catalog().working_graph = graph,
            Some(SessionChange::Schema { clears_graph }) => {
                let mut catalog = self.catalog();
                catalog.forget();
                catalog.working_graph.take_if(|_| clears_graph);
            }
            Some(SessionChange::InTransaction(open)) => state.in_transaction = open,
            Some(SessionChange::Closed) => {
                state.note_session_gone();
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
        let login = self.turn.lock().await.login.take();
        if let Some(login) = login {
            login.close().await;
        }
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
