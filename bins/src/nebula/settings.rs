//! The config file.

use std::num::{NonZeroU16, NonZeroU64};
use std::path::{Path, PathBuf};
use std::time::Duration;

use dsh_graphs::config::{self, Loaded};
use dsh_graphs::dsh;
use nebula_client::policy::Policy;
use nebula_client::{ConnectOptions, TlsMode, TlsOptions, credentials};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const DEFAULT_REFERENCE: &str = "NEBULA_PASSWORD";
const PASSWORD_KEY_WARNING: &str = "config key `password` is ignored, because the config holds no secrets; remove it, \
    and set NEBULA_PASSWORD in the environment or in DSH's .credentials.yaml";

/// Connection defaults, and the limits on what a model may ask for.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// The server, or those of a cluster with commas between them. The config can also have them as a list.
    #[serde(deserialize_with = "hosts")]
    pub host: String,
    /// For hosts that have none of their own.
    pub port: NonZeroU16,
    /// Who logs in.
    pub user: String,
    /// The name under which the environment or DSH keeps the password.
    #[serde(deserialize_with = "reference", serialize_with = "shown_reference")]
    pub password_ref: String,
    /// Whether the config has a password in it. The value is not kept.
    #[serde(
        rename = "password",
        alias = "Password",
        alias = "passwd",
        alias = "pass",
        alias = "pwd"
    )]
    #[serde(deserialize_with = "is_present", skip_serializing)]
    pub has_password: bool,
    /// Unset allows plaintext only to a server on loopback that has no TLS.
    #[serde(deserialize_with = "tls_mode")]
    pub tls: Option<TlsMode>,
    /// The authorities to trust, in place of the system's.
    pub ca_file: Option<PathBuf>,
    /// The client's certificate.
    pub cert_file: Option<PathBuf>,
    /// The client's key.
    pub key_file: Option<PathBuf>,
    /// The name that the server's certificate must have.
    pub server_name: Option<String>,
    /// For each statement.
    pub timeout_ms: NonZeroU64,
    /// How many sessions the MCP server keeps open at once.
    pub max_connections: NonZeroU16,
    /// Other servers that a tool call may name, as `host` or `host:port`.
    pub allowed_hosts: Vec<String>,
    /// Whether a tool call may run any statement.
    pub allow_writes: bool,
    /// More procedures that a tool call may run without `allowWrites`.
    pub read_only_procedures: Vec<String>,
    /// Whether tools also answer with structured content outside DSH.
    pub structured_content: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let ConnectOptions { host, user, .. } = ConnectOptions::default();
        Self {
            host,
            port: const { NonZeroU16::new(9669).unwrap() },
            user,
            password_ref: DEFAULT_REFERENCE.into(),
            has_password: false,
            tls: None,
            ca_file: None,
            cert_file: None,
            key_file: None,
            server_name: None,
            timeout_ms: const { NonZeroU64::new(30_000).unwrap() },
            max_connections: const { NonZeroU16::new(5).unwrap() },
            allowed_hosts: Vec::new(),
            allow_writes: false,
            read_only_procedures: Vec::new(),
            structured_content: false,
        }
    }
}

fn hosts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    #[derive(Deserialize)]
    #[serde(
        untagged,
        expecting = "expected a host, or a list of hosts such as [a:9669, b:9669]"
    )]
    enum Hosts {
        One(String),
        Several(Vec<String>),
    }
    Ok(match Hosts::deserialize(deserializer)? {
        Hosts::One(host) => host,
        Hosts::Several(hosts) => hosts.join(","),
    })
}

/// The error does not quote the value, which may be the password.
fn reference<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    match String::deserialize(deserializer) {
        Ok(name) if name.is_empty() => Ok(DEFAULT_REFERENCE.into()),
        Ok(name) if credentials::is_name(&name) => Ok(name),
        _ => Err(serde::de::Error::custom(
            "expected the name of a variable, such as NEBULA_PASSWORD, never the password itself",
        )),
    }
}

fn shown_reference<S: Serializer>(reference: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(credentials::shown(reference).unwrap_or("[hidden]"))
}

fn is_present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    serde_yaml::Value::deserialize(deserializer).map(|_| true)
}

/// Older YAML readers take `on` and `off` as booleans, and write them back that way.
fn tls_mode<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<TlsMode>, D::Error> {
    match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::Bool(on) => Ok(Some(if on { TlsMode::On } else { TlsMode::Off })),
        word => serde_json::from_value(word).map_err(serde::de::Error::custom),
    }
}

impl Settings {
    /// Reads the config, if there is one. Files that it names are relative to it.
    pub fn load(path: Option<&Path>) -> anyhow::Result<Loaded<Self>> {
        let mut loaded = config::load::<Self>(path)?;
        if loaded.settings.has_password {
            tracing::warn!("{PASSWORD_KEY_WARNING}");
            loaded.warnings.push(PASSWORD_KEY_WARNING.into());
        }
        let folder = path.and_then(Path::parent).unwrap_or(Path::new(""));
        let Self {
            ca_file,
            cert_file,
            key_file,
            server_name,
            ..
        } = &mut loaded.settings;
        server_name.take_if(|name| name.is_empty());
        for file in [ca_file, cert_file, key_file] {
            *file = file
                .take()
                .filter(|file| !file.as_os_str().is_empty())
                .map(|file| folder.join(dsh::expand_home(&file)));
        }
        Ok(loaded)
    }

    /// The library's options for these settings.
    pub fn connect_options(&self) -> ConnectOptions {
        let timeout = Duration::from_millis(self.timeout_ms.get());
        ConnectOptions {
            host: self.host.clone(),
            port: self.port.get(),
            user: self.user.clone(),
            tls: TlsOptions {
                mode: self.tls,
                ca_file: self.ca_file.clone(),
                cert_file: self.cert_file.clone(),
                key_file: self.key_file.clone(),
                server_name: self.server_name.clone(),
                ..TlsOptions::default()
            },
            connect_timeout: timeout.min(ConnectOptions::default().connect_timeout),
            timeout,
            huge_pages: true,
            ..ConnectOptions::default()
        }
    }

    /// What a tool call may ask for.
    pub fn policy(&self) -> Policy {
        let mut policy = Policy::new(self.connect_options(), &self.password_ref);
        policy.allowed_hosts = self.allowed_hosts.clone();
        policy.allow_writes = self.allow_writes;
        policy.read_only_procedures = self.read_only_procedures.clone();
        policy
    }
}
