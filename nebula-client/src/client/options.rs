use std::fmt;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use secrecy::SecretString;
use serde::{Deserialize, Serialize};

use super::BoxError;

/// Where and how to connect.
#[derive(Debug, Clone)]
pub struct ConnectOptions {
    /// A name or an address. An IPv6 address may have brackets. `127.0.0.1` by default.
    pub host: String,
    /// 9669 by default.
    pub port: u16,
    /// `root` by default.
    pub user: String,
    /// Transport security.
    pub tls: TlsOptions,
    /// For connecting and logging in. 10 seconds by default.
    pub connect_timeout: Duration,
    /// For each statement, with its wait for earlier ones. 30 seconds by default.
    pub timeout: Duration,
}

impl Default for ConnectOptions {
    fn default() -> Self {
        Self {
            host: "127.0.0.1".into(),
            port: 9669,
            user: "root".into(),
            tls: TlsOptions::default(),
            connect_timeout: Duration::from_secs(10),
            timeout: Duration::from_secs(30),
        }
    }
}

impl ConnectOptions {
    /// The host, without the brackets of an IPv6 address.
    pub(crate) fn bare_host(&self) -> &str {
        self.host
            .strip_prefix('[')
            .and_then(|host| host.strip_suffix(']'))
            .unwrap_or(&self.host)
    }

    /// `host:port`, with brackets around an IPv6 address.
    pub fn address(&self) -> String {
        match self.bare_host() {
            host if host.contains(':') => format!("[{host}]:{}", self.port),
            host => format!("{host}:{}", self.port),
        }
    }
}

/// Transport security. Files are PEM.
#[derive(Debug, Clone, Default)]
pub struct TlsOptions {
    /// `None` acts as [`TlsMode::Auto`] for a server on loopback, and as [`TlsMode::On`] for any other.
    pub mode: Option<TlsMode>,
    /// The authorities to trust, in place of the system's.
    pub ca_file: Option<PathBuf>,
    /// The client's certificate chain, for mutual TLS.
    pub cert_file: Option<PathBuf>,
    /// The key of the client's certificate.
    pub key_file: Option<PathBuf>,
    /// The name that the server's certificate must have, in place of the host.
    pub server_name: Option<String>,
}

/// Whether to use TLS.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TlsMode {
    /// Always.
    On,
    /// Unless the server does not speak it. A certificate error never leads to plaintext.
    Auto,
    /// Never.
    Off,
}

type Fetch =
    dyn Fn() -> Pin<Box<dyn Future<Output = Result<SecretString, BoxError>> + Send>> + Send + Sync;

/// A password, or a way to get one. It is zeroed once the login has been sent.
///
/// With a plain password a lost session stays lost. With [`Password::from_fn`] the session logs in again.
pub struct Password(pub(super) Supply);

pub(super) enum Supply {
    Once(SecretString),
    OnDemand(Arc<Fetch>),
}

impl Password {
    /// A password that `fetch` gets anew for each login.
    pub fn from_fn<F, E>(fetch: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<SecretString, E>> + Send + 'static,
        E: Into<BoxError>,
    {
        Self(Supply::OnDemand(Arc::new(move || {
            let fetching = fetch();
            Box::pin(async move { fetching.await.map_err(Into::into) })
        })))
    }
}

impl<T: Into<SecretString>> From<T> for Password {
    fn from(password: T) -> Self {
        Self(Supply::Once(password.into()))
    }
}

impl fmt::Debug for Password {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Password(..)")
    }
}

pub(super) type PasswordSource = Arc<Fetch>;
