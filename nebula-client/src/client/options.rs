//! Where and how to connect, as a struct or as a URL.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use super::error::Error;

/// No other crate can name this type, so it can only make options from their defaults, and a new field breaks
/// nobody. `#[non_exhaustive]` would also forbid `..Default::default()`.
#[derive(Debug, Clone, Default)]
pub struct MoreFields(());

/// Where and how to connect. Start from the default, or from a URL.
///
/// ```
/// use nebula_client::{ConnectOptions, TlsMode};
///
/// let options: ConnectOptions = "nebula://ada@a,b:9779/movie?tls=on".parse()?;
/// assert_eq!(options.address(), "a:9669,b:9779");
/// assert_eq!((options.graph.as_deref(), options.tls.mode), (Some("movie"), Some(TlsMode::On)));
///
/// let options = ConnectOptions { host: "db.example".into(), ..Default::default() };
/// assert_eq!(options.address(), "db.example:9669");
/// # Ok::<(), nebula_client::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct ConnectOptions {
    /// A name or an address, or those of a cluster's servers with commas between them. Each may have a port of its
    /// own, before which an IPv6 address needs brackets. `127.0.0.1` by default.
    pub host: String,
    /// For hosts that have none of their own. 9669 by default.
    pub port: u16,
    /// `root` by default.
    pub user: String,
    /// The working graph that a session starts with.
    pub graph: Option<String>,
    /// Transport security.
    pub tls: TlsOptions,
    /// For connecting and logging in to one server. 10 seconds by default.
    pub connect_timeout: Duration,
    /// For each statement, with its wait for earlier ones. 30 seconds by default.
    pub timeout: Duration,
    /// How long a server that has failed gets no logins, unless all the others fail too. 10 seconds by default.
    pub pause: Duration,
    /// See [`Table::set_huge_pages`](crate::Table::set_huge_pages). Off by default.
    pub huge_pages: bool,
    #[doc(hidden)]
    pub _more: MoreFields,
}

impl Default for ConnectOptions {
    fn default() -> Self {
        Self {
            host: "127.0.0.1".into(),
            port: 9669,
            user: "root".into(),
            graph: None,
            tls: TlsOptions::default(),
            connect_timeout: Duration::from_secs(10),
            timeout: Duration::from_secs(30),
            pause: Duration::from_secs(10),
            huge_pages: false,
            _more: MoreFields(()),
        }
    }
}

impl ConnectOptions {
    /// The servers that `host` and `port` name.
    pub fn addresses(&self) -> Result<Vec<Address>, Error> {
        self.host
            .split(',')
            .map(|entry| Address::parse(entry, self.port))
            .collect()
    }

    /// `host:port` for each server, with commas between them.
    pub fn address(&self) -> String {
        match self.addresses() {
            Ok(addresses) => addresses
                .iter()
                .map(Address::to_string)
                .collect::<Vec<_>>()
                .join(","),
            Err(_) => self.host.clone(),
        }
    }
}

/// Reads `nebula://[user@]host[:port][,host[:port]...][/graph][?tls=on|auto|off]`.
impl FromStr for ConnectOptions {
    type Err = Error;

    fn from_str(url: &str) -> Result<Self, Error> {
        // No message quotes the URL, in case it holds a password.
        let invalid = |why: &str| Error::Options(why.into());
        let decode = |part| match percent_decode_str(part).decode_utf8() {
            Ok(text) => Ok(text.into_owned()),
            Err(_) => Err(invalid("a percent escape in the URL is not UTF-8")),
        };
        let rest = url
            .strip_prefix("nebula://")
            .ok_or_else(|| invalid("the URL must start with nebula://"))?;
        let (user, rest) = rest.rsplit_once('@').unwrap_or(("", rest));
        if user.contains(':') {
            return Err(invalid(
                "the URL cannot hold a password; pass it separately",
            ));
        }
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (hosts, graph) = rest.split_once('/').unwrap_or((rest, ""));

        let mut options = Self {
            host: hosts.into(),
            ..Self::default()
        };
        if !user.is_empty() {
            options.user = decode(user)?;
        }
        if !graph.is_empty() {
            options.graph = Some(decode(graph)?);
        }
        options.tls.mode = match query {
            "" => None,
            "tls=on" => Some(TlsMode::On),
            "tls=auto" => Some(TlsMode::Auto),
            "tls=off" => Some(TlsMode::Off),
            _ => {
                return Err(invalid(
                    "after its `?`, the URL takes only tls=on, tls=auto or tls=off",
                ));
            }
        };
        options.addresses()?;
        Ok(options)
    }
}

impl TryFrom<&str> for ConnectOptions {
    type Error = Error;

    fn try_from(url: &str) -> Result<Self, Error> {
        url.parse()
    }
}

/// One server. `Display` gives `host:port`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Address {
    /// A name or an IP address, without brackets.
    pub host: String,
    /// Its port.
    pub port: u16,
}

impl Address {
    pub(crate) fn parse(entry: &str, default_port: u16) -> Result<Self, Error> {
        let entry = entry.trim();
        let invalid = || {
            Error::Options(format!(
                "{entry:?} is not a host name or an IP address, with or without a port"
            ))
        };
        let (host, port) = match entry.rsplit_once(':') {
            // The colons of a bare IPv6 address set off no port.
            Some((host, port)) if !host.contains(':') || host.ends_with(']') => {
                (host, port.parse().map_err(|_| invalid())?)
            }
            _ => (entry, default_port),
        };
        let in_brackets = host
            .strip_prefix('[')
            .and_then(|host| host.strip_suffix(']'));
        let host = in_brackets.unwrap_or(host);
        let is_in_host = |part: char| part.is_ascii_alphanumeric() || ".-_:".contains(part);
        if host.is_empty() || !host.chars().all(is_in_host) {
            return Err(invalid());
        }
        Ok(Self {
            host: host.into(),
            port,
        })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.host.contains(':') {
            write!(f, "[{}]:{}", self.host, self.port)
        } else {
            write!(f, "{}:{}", self.host, self.port)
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
    #[doc(hidden)]
    pub _more: MoreFields,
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hosts_are_read_with_or_without_ports() {
        let options: ConnectOptions = "nebula://a%40b@x, 192.0.2.1:1,::1,[::2],[::3]:4/%23tmp"
            .parse()
            .unwrap();
        assert_eq!(
            options.address(),
            "x:9669,192.0.2.1:1,[::1]:9669,[::2]:9669,[::3]:4"
        );
        assert_eq!(
            (&*options.user, options.graph.as_deref()),
            ("a@b", Some("#tmp"))
        );
    }

    #[test]
    fn a_bad_url_is_refused_without_quoting_a_password() {
        for url in [
            "nebula://root:s3cr3t@a",
            "nebula://root:s3/cr3t?@a",
            "http://root:s3cr3t@a",
            "nebula://a?password=s3cr3t",
            "nebula://a,,b",
            "nebula://a:port",
        ] {
            let error = url.parse::<ConnectOptions>().unwrap_err().to_string();
            assert!(!error.contains("cr3t"), "{error}");
        }
    }
}
