//! What an untrusted caller, such as a language model, may ask for. Its arguments can come from text that an attacker
//! wrote, and nobody approves them. Each refusal gives the line of `dsh-nebula`'s config that would allow the request.
//!
//! ```
//! use nebula_client::ConnectOptions;
//! use nebula_client::policy::{ConnectRequest, Policy};
//!
//! let policy = Policy::new(ConnectOptions::default(), "NEBULA_PASSWORD");
//! assert!(policy.admit_statement("MATCH (n) RETURN n", [("limit", 5.into())]).is_ok());
//!
//! let mut request = ConnectRequest::default();
//! request.host = Some("db.example".into());
//! let refusal = policy.admit_connection(request).unwrap_err();
//! assert_eq!(refusal.config_line(), Some(r#"allowedHosts: ["db.example:9669"]"#));
//! ```

use std::net::IpAddr;
use std::num::{NonZeroU16, NonZeroU64};
use std::time::Duration;

use serde::Deserialize;

use crate::client::{Address, ConnectOptions, TlsMode};
use crate::credentials;
use crate::gql::session::only_ends_transaction;
use crate::gql::{self, Effect, LiteralError};
use crate::value::Value;

const MAX_NAME_BYTES: usize = 255;
const MAX_STATEMENT_BYTES: usize = 4 << 20;

/// The servers, secrets and statements that a caller may use. It starts with one server, one secret, and reads.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Policy {
    /// The server or cluster that a caller gets by default. Its TLS mode is the weakest allowed.
    pub options: ConnectOptions,
    /// The name of its password. A caller may also name one that starts with `NEBULA_`.
    pub password_ref: String,
    /// Other servers that a caller may name: `host:port`, or `host` for any port.
    pub allowed_hosts: Vec<String>,
    /// Whether any statement may run.
    pub allow_writes: bool,
    /// More procedures that may be called without `allow_writes`.
    pub read_only_procedures: Vec<String>,
}

/// What a caller asks to connect to. What it leaves out is the policy's.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ConnectRequest {
    /// One name or IP address.
    pub host: Option<String>,
    /// Its port.
    pub port: Option<NonZeroU16>,
    /// Who logs in.
    pub user: Option<String>,
    /// The name of a stored password.
    pub password_ref: Option<String>,
    /// Whether to use TLS.
    pub tls: Option<TlsMode>,
    /// For each statement.
    pub timeout_ms: Option<NonZeroU64>,
}

/// A connection that the policy allows.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Admitted {
    /// What to connect with.
    pub options: ConnectOptions,
    /// The name to look the password up by.
    pub password_ref: String,
}

/// Why a request may not go ahead.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The policy forbids it.
    #[error(
        "refused: {what}. To allow it, the user must put this line in the config: `{config_line}`"
    )]
    Forbidden {
        /// What is forbidden.
        what: String,
        /// The setting that would allow it.
        config_line: String,
    },
    /// No policy would allow it.
    #[error("{0}")]
    Invalid(String),
    /// A parameter cannot be written as GQL.
    #[error(transparent)]
    Parameter(#[from] LiteralError),
}

impl Refusal {
    /// The setting that would allow the request, if there is one.
    pub fn config_line(&self) -> Option<&str> {
        match self {
            Self::Forbidden { config_line, .. } => Some(config_line),
            _ => None,
        }
    }
}

impl Policy {
    /// Allows reads on the server of `options`, with the password that `password_ref` names.
    pub fn new(options: ConnectOptions, password_ref: impl Into<String>) -> Self {
        Self {
            options,
            password_ref: password_ref.into(),
            allowed_hosts: Vec::new(),
            allow_writes: false,
            read_only_procedures: Vec::new(),
        }
    }

    /// The options for a connection that the policy allows.
    pub fn admit_connection(&self, request: ConnectRequest) -> Result<Admitted, Refusal> {
        let given = |text: Option<String>| match text {
            Some(text) if text.len() > MAX_NAME_BYTES => Err(Refusal::Invalid(format!(
                "host, user and passwordRef take at most {MAX_NAME_BYTES} bytes"
            ))),
            text => Ok(text.filter(|text| !text.is_empty())),
        };
        let mut options = self.options.clone();
        if let Some(address) = self.admit_server(given(request.host)?, request.port)? {
            options.host = address.host;
            options.port = address.port;
        }
        if let Some(user) = given(request.user)? {
            options.user = user;
        }
        if let Some(milliseconds) = request.timeout_ms {
            options.timeout = Duration::from_millis(milliseconds.get());
            options.connect_timeout = options
                .timeout
                .min(ConnectOptions::default().connect_timeout);
        }
        let password_ref = self.admit_secret(given(request.password_ref)?)?;
        options.tls.mode = self.admit_tls(request.tls, &options)?;
        Ok(Admitted {
            options,
            password_ref,
        })
    }

    /// `None` stands for the configured servers. Naming one of a cluster means all of it, so that failover works.
    fn admit_server(
        &self,
        host: Option<String>,
        port: Option<NonZeroU16>,
    ) -> Result<Option<Address>, Refusal> {
        let configured = self
            .options
            .addresses()
            .map_err(|error| Refusal::Invalid(error.to_string()))?;
        let port = port.map(NonZeroU16::get);
        let host = match host {
            Some(host) if host != self.options.host && host != self.options.address() => host,
            _ if port.is_none_or(|port| configured.iter().any(|server| server.port == port)) => {
                return Ok(None);
            }
            _ => configured[0].host.clone(),
        };
        // A port of 0 stands for none.
        let Ok(Address { host, port: 0, .. }) = Address::parse(&host, 0) else {
            return Err(Refusal::Invalid(
                "`host` takes a name or an IP address alone. The port goes in `port`.".into(),
            ));
        };
        let is_named = |server: &Address| {
            let means_loopback = canonical(&host) == "localhost" && is_loopback(&server.host);
            port.is_none_or(|port| port == server.port)
                && (means_loopback || canonical(&host) == canonical(&server.host))
        };
        if configured.iter().any(is_named) {
            return Ok(None);
        }
        let wanted = Address {
            host,
            port: port.unwrap_or(self.options.port),
        };
        if self
            .allowed_hosts
            .iter()
            .any(|entry| allows(entry, &wanted))
        {
            return Ok(Some(wanted));
        }
        let mut hosts = self.allowed_hosts.clone();
        hosts.push(wanted.to_string());
        Err(Refusal::Forbidden {
            what: format!(
                "{wanted} is not the configured server, {}",
                self.options.address()
            ),
            config_line: format!("allowedHosts: {hosts:?}"),
        })
    }

    fn admit_secret(&self, reference: Option<String>) -> Result<String, Refusal> {
        let reference = reference.unwrap_or_else(|| self.password_ref.clone());
        let is_ours = credentials::is_name(&reference) && reference.starts_with("NEBULA_");
        if is_ours || reference == self.password_ref {
            return Ok(reference);
        }
        let configured = credentials::shown(&self.password_ref).unwrap_or("left out");
        Err(Refusal::Forbidden {
            what: format!(
                "passwordRef names a stored password, and must be {configured} or start with NEBULA_"
            ),
            config_line: format!(
                "passwordRef: {}",
                credentials::shown(&reference).unwrap_or("<the name>")
            ),
        })
    }

    fn admit_tls(
        &self,
        wanted: Option<TlsMode>,
        options: &ConnectOptions,
    ) -> Result<Option<TlsMode>, Refusal> {
        let servers = options.addresses().unwrap_or_default();
        let on_loopback = servers.iter().all(|server| is_loopback(&server.host));
        match (self.options.tls.mode, wanted) {
            (configured, None) => Ok(configured),
            (_, Some(TlsMode::On))
            | (Some(TlsMode::Off), _)
            | (Some(TlsMode::Auto), Some(TlsMode::Auto)) => Ok(wanted),
            // There the config allows plaintext anyway. Its mode stays, so that the peer's real address decides.
            (configured @ (None | Some(TlsMode::Auto)), _) if on_loopback => Ok(configured),
            (_, Some(weaker)) => {
                let word = if weaker == TlsMode::Off {
                    "off"
                } else {
                    "auto"
                };
                Err(Refusal::Forbidden {
                    what: format!("tls {word} is weaker than the config's policy; leave it out"),
                    config_line: format!("tls: {word}"),
                })
            }
        }
    }

    /// The one statement in `gql`, with its parameters written in, if the policy allows it.
    pub fn admit_statement(
        &self,
        gql: &str,
        parameters: impl IntoIterator<Item = (impl AsRef<str>, Value)>,
    ) -> Result<String, Refusal> {
        check_size(gql)?;
        let statements = gql::split_statements(gql);
        let text = if let [only] = statements[..] {
            only
        } else {
            gql
        };
        let statement = gql::with_parameters(text, parameters)?;
        check_size(&statement)?;
        self.check_effect(&statement)?;
        match statements.len() {
            0 => Err(Refusal::Invalid("`gql` holds no statement".into())),
            1 => Ok(statement),
            several => Err(Refusal::Invalid(format!(
                "`gql` holds {several} statements. Send each in a call of its own."
            ))),
        }
    }

    fn check_effect(&self, statement: &str) -> Result<(), Refusal> {
        // A read-only transaction has to end, and there is no write for it to commit.
        if self.allow_writes || only_ends_transaction(statement) {
            return Ok(());
        }
        let Effect::MayWrite { reason } = gql::classify(statement, &self.read_only_procedures)
        else {
            return Ok(());
        };
        Err(Refusal::Forbidden {
            what: format!(
                "{reason}. If that is a name, put it in backquotes and try again. Only ISO GQL reads and session \
                 settings may run; the user can list a procedure that only reads in `readOnlyProcedures`"
            ),
            config_line: "allowWrites: true".into(),
        })
    }
}

fn check_size(statement: &str) -> Result<(), Refusal> {
    if statement.len() <= MAX_STATEMENT_BYTES {
        return Ok(());
    }
    let mebibytes = MAX_STATEMENT_BYTES >> 20;
    Err(Refusal::Invalid(format!(
        "a statement and its parameters take at most {mebibytes} MiB. Send the data in several calls."
    )))
}

/// One spelling for each host. Names are not resolved, since whoever owns a name chooses its address.
fn canonical(host: &str) -> String {
    match host.parse::<IpAddr>() {
        Ok(address) => address.to_string(),
        Err(_) => host.to_ascii_lowercase(),
    }
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host
            .parse::<IpAddr>()
            .is_ok_and(|address| address.is_loopback())
}

/// `entry` is `host:port`, or a host alone, which allows any port.
fn allows(entry: &str, wanted: &Address) -> bool {
    Address::parse(entry, wanted.port).is_ok_and(|allowed| {
        allowed.port == wanted.port && canonical(&allowed.host) == canonical(&wanted.host)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn policy(url: &str) -> Policy {
        Policy::new(url.parse().unwrap(), "GRAPH_PW")
    }

    fn admit(policy: &Policy, request: serde_json::Value) -> Result<Admitted, Refusal> {
        policy.admit_connection(serde_json::from_value(request).unwrap())
    }

    /// The config line of the refusal, if there is one.
    fn refused(policy: &Policy, request: serde_json::Value) -> Option<String> {
        Some(admit(policy, request).err()?.config_line().unwrap().into())
    }

    #[test]
    fn only_configured_targets_pass() {
        let mut policy = policy("nebula://127.0.0.1");
        assert_eq!(
            refused(&policy, json!({"host": "::1"})).unwrap(),
            r#"allowedHosts: ["[::1]:9669"]"#
        );
        policy.allowed_hosts = [
            "DB.example",
            "192.0.2.1:9000",
            "[2001:db8::1]:9669",
            "2001:db8::2",
        ]
        .map(Into::into)
        .into();
        for (host, port) in [
            ("127.0.0.1", 9669),
            ("localhost", 9669),
            ("db.example", 1),
            ("192.0.2.1", 9000),
            ("2001:DB8:0::1", 9669),
            ("[2001:db8::2]", 5),
        ] {
            assert_eq!(
                refused(&policy, json!({"host": host, "port": port})),
                None,
                "{host}"
            );
        }
        for (host, port) in [
            ("127.0.0.1", 9670),
            ("localhost", 9670),
            ("127.0.0.2", 9669),
            ("db.example.org", 9669),
            ("192.0.2.1", 9669),
            ("2001:db8::1", 1),
        ] {
            let line = refused(&policy, json!({"host": host, "port": port})).unwrap();
            assert!(line.starts_with("allowedHosts: "), "{host}");
        }
        for host in [
            "db.example@other.example",
            "db.example,other.example",
            "db.example:1",
        ] {
            assert!(
                matches!(
                    admit(&policy, json!({"host": host})),
                    Err(Refusal::Invalid(_))
                ),
                "{host}"
            );
        }
    }

    #[test]
    fn one_server_of_a_cluster_stands_for_all() {
        let policy = policy("nebula://a:1,b:2");
        for request in [
            json!({}),
            json!({"host": "B"}),
            json!({"host": "b", "port": 2}),
            json!({"host": "a:1,b:2"}),
        ] {
            assert_eq!(
                admit(&policy, request).unwrap().options.address(),
                "a:1,b:2"
            );
        }
        assert_eq!(
            refused(&policy, json!({"host": "a", "port": 2})).unwrap(),
            r#"allowedHosts: ["a:2"]"#
        );
    }

    #[test]
    fn only_our_own_secrets_can_be_named() {
        let line = |name| refused(&policy("nebula://a"), json!({"passwordRef": name}));
        assert_eq!((line("GRAPH_PW"), line("NEBULA_OTHER")), (None, None));
        assert_eq!(
            line("DEEPSEEK_API_KEY").unwrap(),
            "passwordRef: DEEPSEEK_API_KEY"
        );
        assert_eq!(line("hunter2").unwrap(), "passwordRef: <the name>");
    }

    #[test]
    fn tls_never_gets_weaker_than_the_config() {
        let passing = |url| -> Vec<_> {
            let modes = ["on", "auto", "off"].into_iter();
            modes
                .filter(|tls| refused(&policy(url), json!({"tls": tls})).is_none())
                .collect()
        };
        assert_eq!(passing("nebula://127.0.0.1?tls=on"), ["on"]);
        assert_eq!(passing("nebula://db.example"), ["on"]);
        assert_eq!(passing("nebula://localhost,db.example"), ["on"]);
        assert_eq!(passing("nebula://127.0.0.1"), ["on", "auto", "off"]);
        assert_eq!(passing("nebula://db.example?tls=auto"), ["on", "auto"]);
        assert_eq!(
            passing("nebula://db.example?tls=off"),
            ["on", "auto", "off"]
        );
        let admitted = admit(&policy("nebula://localhost"), json!({"tls": "off"}));
        assert_eq!(admitted.unwrap().options.tls.mode, None);
    }

    #[test]
    fn a_read_only_transaction_can_end() {
        let admits = |gql| {
            policy("nebula://a")
                .admit_statement(gql, [("a", Value::Null)])
                .is_ok()
        };
        assert!(
            ["START TRANSACTION READ ONLY", "commit;", "ROLLBACK"]
                .into_iter()
                .all(admits)
        );
        assert!(
            ![
                "START TRANSACTION",
                "COMMIT; DROP GRAPH g",
                "INSERT (n) COMMIT"
            ]
            .into_iter()
            .any(admits)
        );
    }
}
