//! The way to a server: its proxy, and the authorities that vouch for it.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use ureq::Proxy;
use ureq::config::ConfigBuilder;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use url::{Host, Url};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

pub(crate) struct Route {
    pub config: ConfigBuilder<AgentScope>,
    /// The server, and the variable that names its proxy. The proxy's address may hold a password.
    pub description: String,
}

impl Route {
    /// The error says what is wrong with the environment.
    pub fn to(url: &Url) -> Result<Self, String> {
        let mut description = url.origin().ascii_serialization();
        let mut proxy = None;
        if let Some((variable, address)) = proxy_for(url, |name| std::env::var(name).ok()) {
            // Going direct instead would send the note by a way that the user has ruled out.
            let unusable = |_| format!("{variable} is not the address of a proxy");
            proxy = Some(Proxy::new(&address).map_err(unusable)?);
            description = format!("{description} through the proxy in {variable}");
        }
        #[allow(
            deprecated,
            reason = "the other provider needs cmake on some platforms"
        )]
        let ring = rustls::crypto::ring::default_provider();
        let mut tls = TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(ring));
        if url.scheme() == "https" || proxy.is_some() {
            tls = tls.root_certs(authorities());
        }
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .proxy(proxy);
        Ok(Self {
            config,
            description,
        })
    }
}

/// The system's authorities, or those of `SSL_CERT_FILE`. A system that has none gets Mozilla's.
fn authorities() -> RootCerts {
    let found = rustls_native_certs::load_native_certs().certs;
    if found.is_empty() {
        return RootCerts::WebPki;
    }
    let certificates = found
        .iter()
        .map(|der| Certificate::from_der(der).to_owned());
    RootCerts::Specific(Arc::new(certificates.collect()))
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// The variable that names the proxy for an address, and its value, by curl's rules. ureq's own choice takes
/// no notice of the scheme, and its `NO_PROXY` knows neither subdomains nor address ranges.
fn proxy_for(url: &Url, environment: impl Fn(&str) -> Option<String>) -> Option<(String, String)> {
    let variable = |name: &str| {
        [name.to_owned(), name.to_uppercase()]
            .into_iter()
            .find_map(|name| {
                let value = environment(&name)?.trim().to_owned();
                (!value.is_empty()).then_some((name, value))
            })
    };
    let (_, exempt) = variable("no_proxy").unwrap_or_default();
    if is_loopback(url)
        || exempt
            .split([',', ' '])
            .any(|pattern| is_exempt(url, pattern))
    {
        return None;
    }
    variable(&format!("{}_proxy", url.scheme())).or_else(|| variable("all_proxy"))
}

fn is_exempt(url: &Url, pattern: &str) -> bool {
    let port = format!(":{}", url.port_or_known_default().unwrap_or_default());
    let pattern = pattern
        .strip_suffix(&port)
        .unwrap_or(pattern)
        .to_lowercase();
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    if pattern == "*" {
        return true;
    }
    if let Ok(address) = host.parse() {
        return is_in_range(address, &pattern).unwrap_or(false);
    }
    let domain = pattern.trim_start_matches(['*', '.']);
    !domain.is_empty() && (host == domain || host.ends_with(&format!(".{domain}")))
}

/// Whether an address is `range`, or lies in one such as `192.168.0.0/16`.
fn is_in_range(address: IpAddr, range: &str) -> Option<bool> {
    let (network, prefix) = range.split_once('/').unwrap_or((range, "128"));
    let same_bits = match (address, network.trim_matches(['[', ']']).parse().ok()?) {
        (address, network) if address == network => return Some(true),
        (IpAddr::V4(a), IpAddr::V4(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros(),
        (IpAddr::V6(a), IpAddr::V6(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros(),
        _ => return None,
    };
    Some(same_bits >= prefix.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_proxy_goes_by_the_scheme_and_no_proxy() {
        let both = "ALL_PROXY=all HTTPS_PROXY=secure";
        for (url, environment, expected) in [
            ("https://api.example.com", both, Some("secure")),
            ("http://api.example.com", both, Some("all")),
            ("http://192.168.1.9:11434", "HTTPS_PROXY=secure", None),
            ("http://127.0.0.1:8080", both, None),
            (
                "https://api.example.com",
                "https_proxy=p no_proxy=a,example.com",
                None,
            ),
            (
                "https://badexample.com",
                "https_proxy=p no_proxy=example.com",
                Some("p"),
            ),
            (
                "http://192.168.1.9",
                "http_proxy=p NO_PROXY=192.168.0.0/16",
                None,
            ),
            (
                "http://192.169.1.9",
                "http_proxy=p NO_PROXY=192.168.0.0/16",
                Some("p"),
            ),
            ("http://box:81", "http_proxy=p NO_PROXY=box:81", None),
        ] {
            let lookup = |name: &str| {
                let mut pairs = environment
                    .split(' ')
                    .filter_map(|pair| pair.split_once('='));
                pairs
                    .find(|(key, _)| *key == name)
                    .map(|(_, value)| value.to_owned())
            };
            let proxy = proxy_for(&Url::parse(url).unwrap(), lookup).map(|(_, value)| value);
            assert_eq!(proxy.as_deref(), expected, "{url} with {environment}");
        }
    }
}
