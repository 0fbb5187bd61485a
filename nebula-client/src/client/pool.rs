//! A pool of sessions, on deadpool.
//!
//! A session goes back into the pool only if nothing that ran in it can have left a trace. Any other is closed, since
//! no statement is known to reset everything, and a new login surely does.

use std::fmt;
use std::num::NonZeroUsize;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use deadpool::managed::{self, Metrics, Object, PoolError, RecycleError, RecycleResult};
use futures_util::future::join_all;

use super::cluster::Cluster;
use super::error::Error;
use super::options::ConnectOptions;
use super::password::Password;
use super::session::Session;
use super::statement::Statement;
use crate::decode::response::Response;
use crate::value::Value;

/// A session that has waited this long is tried before it is lent, since a write cannot be sent again if it is gone.
const TRUSTED_FOR: Duration = Duration::from_secs(1);
const PING_TIMEOUT: Duration = Duration::from_secs(2);

/// The size of a [`Pool`], and how long a caller waits for it.
#[derive(Debug, Clone)]
#[must_use]
pub struct PoolOptions {
    max_sessions: NonZeroUsize,
    wait_timeout: Duration,
}

impl Default for PoolOptions {
    fn default() -> Self {
        Self {
            max_sessions: const { NonZeroUsize::new(10).unwrap() },
            wait_timeout: Duration::from_secs(30),
        }
    }
}

impl PoolOptions {
    /// The most sessions that are open at once, which is at least 1. 10 by default.
    pub fn max_sessions(self, count: usize) -> Self {
        Self {
            max_sessions: NonZeroUsize::new(count).unwrap_or(NonZeroUsize::MIN),
            ..self
        }
    }

    /// How long [`Pool::get`] waits for a session, with any login. 30 seconds by default.
    pub fn wait_timeout(self, wait_timeout: Duration) -> Self {
        Self {
            wait_timeout,
            ..self
        }
    }
}

/// How full a [`Pool`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolStatus {
    /// The most sessions that it opens.
    pub max_sessions: usize,
    /// The sessions that are open.
    pub open: usize,
    /// Those of them that nobody has.
    pub idle: usize,
    /// The callers that are waiting for one.
    pub waiting: usize,
}

/// Sessions on one server or on a cluster, for many tasks at once. A clone shares them.
///
/// Each caller gets a session as it was at login: no working graph but that of the options, no parameter and no open
/// transaction of an earlier caller. Logins go to the servers in turn.
///
/// ```no_run
/// # async fn example(password: String) -> Result<(), nebula_client::Error> {
/// let pool = nebula_client::Pool::connect("nebula://root@a:9669,b:9669/movie", password).await?;
/// let count: i64 = pool.execute("MATCH (n) RETURN count(n)").await?.rows()?.get(0).unwrap().get(0);
///
/// // Several statements in one session.
/// let session = pool.get().await?;
/// session.execute("SESSION SET TIME ZONE 'Asia/Shanghai'").await?;
/// session.execute("RETURN zoned_datetime()").await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Pool {
    sessions: managed::Pool<Manager>,
    wait_timeout: Duration,
}

impl Pool {
    /// A pool of the default size, with one session open. `options` can be a URL, as [`ConnectOptions`] describes.
    pub async fn connect(
        options: impl TryInto<ConnectOptions, Error: Into<Error>>,
        password: impl Into<Password>,
    ) -> Result<Self, Error> {
        Self::connect_with(options, password, PoolOptions::default()).await
    }

    /// Like [`connect`](Self::connect), with another size or wait.
    pub async fn connect_with(
        options: impl TryInto<ConnectOptions, Error: Into<Error>>,
        password: impl Into<Password>,
        pool: PoolOptions,
    ) -> Result<Self, Error> {
        let options = options.try_into().map_err(Into::into)?;
        let manager = Manager(Arc::new(Cluster::new(options, password.into())?));
        let sessions = managed::Pool::builder(manager)
            .max_size(pool.max_sessions.get())
            .build();
        let pool = Self {
            sessions: sessions.expect("only timeouts need a runtime to be named"),
            wait_timeout: pool.wait_timeout,
        };
        pool.take().await?;
        Ok(pool)
    }

    /// Lends a session until the result is dropped.
    pub async fn get(&self) -> Result<PooledSession, Error> {
        let session = tokio::time::timeout(self.wait_timeout, self.take()).await;
        session.unwrap_or(Err(Error::PoolExhausted(self.wait_timeout)))
    }

    async fn take(&self) -> Result<PooledSession, Error> {
        match self.sessions.get().await {
            Ok(session) => Ok(PooledSession(Some(session))),
            Err(PoolError::Backend(error)) => Err(error),
            Err(_) => Err(Error::Closed),
        }
    }

    /// Runs one statement in any session.
    pub async fn execute(&self, statement: &str) -> Result<Response, Error> {
        self.run(Statement::new(statement)).await
    }

    /// Runs one statement in any session, with a value for each `$name` in it.
    pub async fn execute_with(
        &self,
        statement: &str,
        parameters: impl IntoIterator<Item = (impl AsRef<str>, Value)>,
    ) -> Result<Response, Error> {
        self.run(Statement::new(statement).with_all(parameters))
            .await
    }

    /// Runs one statement in any session. Its timeout starts once it has the session.
    pub async fn run(&self, statement: Statement<'_>) -> Result<Response, Error> {
        self.get().await?.run(statement).await
    }

    /// How full it is now.
    pub fn status(&self) -> PoolStatus {
        let status = self.sessions.status();
        PoolStatus {
            max_sessions: status.max_size,
            open: status.size,
            idle: status.available,
            waiting: status.waiting,
        }
    }

    /// Closes the idle sessions and lends no more. Those that are lent are closed as they come back.
    pub async fn close(&self) {
        let idle = self.sessions.retain(|_, _| false).removed;
        self.sessions.close();
        join_all(idle.iter().map(Session::close)).await;
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool")
            .field("options", &self.sessions.manager().0.options)
            .field("status", &self.status())
            .finish()
    }
}

/// A [`Session`] on loan from a [`Pool`].
pub struct PooledSession(Option<Object<Manager>>);

impl Deref for PooledSession {
    type Target = Session;

    fn deref(&self) -> &Session {
        self.0.as_ref().expect("only `drop` takes it")
    }
}

impl Drop for PooledSession {
    fn drop(&mut self) {
        if let Some(changed) = self.0.take_if(|session| !session.is_as_new()) {
            drop(Object::take(changed));
        }
    }
}

impl fmt::Debug for PooledSession {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Session::fmt(self, f)
    }
}

struct Manager(Arc<Cluster>);

impl managed::Manager for Manager {
    type Type = Session;
    type Error = Error;

    async fn create(&self) -> Result<Session, Error> {
        Session::open(self.0.clone()).await
    }

    async fn recycle(&self, session: &mut Session, metrics: &Metrics) -> RecycleResult<Error> {
        let has_failed_lately = self.0.paused_since(&session.address()).is_some();
        if has_failed_lately && self.0.size() > 1 {
            return Err(RecycleError::message("its server has failed"));
        }
        if has_failed_lately || metrics.last_used() > TRUSTED_FOR {
            session.execute_within("RETURN 1", PING_TIMEOUT).await?;
        }
        Ok(())
    }
}
