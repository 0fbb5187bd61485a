//! Library errors, with what to do next.

use dsh_graphs::cli::printable;
use nebula_client::{Error, TlsMode};

/// A server's message can quote a whole statement.
const MAX_MESSAGE_BYTES: usize = 2000;

/// For an error from connecting with the TLS setting `tls`.
pub fn explain_connect(error: Error, tls: Option<TlsMode>) -> anyhow::Error {
    let hint = match &error {
        Error::NoTls { .. } if tls.is_none() => {
            "Plaintext is the fallback only on loopback. To send the password unencrypted to this host, \
             the user must add this line to the config: `tls: auto`"
        }
        Error::NoTls { .. } => {
            "`tls: on` forbids plaintext. The config line `tls: auto` allows it."
        }
        Error::Handshake { .. } => {
            "For a private authority, set `caFile`. If the certificate has another name, set `serverName`."
        }
        Error::Unreachable { .. } => "Check that graphd is running, and the host and port.",
        Error::Transport { .. } => {
            "Check that this is NebulaGraph v5, as 3.x has another protocol, and whether it requires TLS or a \
             client certificate (`certFile` and `keyFile`)."
        }
        Error::Timeout(_) => "The server did not answer the login. Check the host and port.",
        _ => return explain(error),
    };
    with_hint(error, hint)
}

/// For an error from a statement.
pub fn explain(error: Error) -> anyhow::Error {
    let hint = match &error {
        Error::Status(status) => status.hint().unwrap_or_default(),
        Error::Timeout(_) => {
            "It may still be running, and a write may still take effect. Narrow it, or raise the timeout."
        }
        Error::Transport { .. } => {
            "A read can be run again. A write may or may not have taken effect, so check first."
        }
        Error::Unreachable { .. } => {
            "Check that graphd is running, then run it again on the same connection."
        }
        Error::NotReplayed => {
            "Run it again, or the whole transaction; the session's settings will be restored."
        }
        Error::NotRestored { .. } | Error::Closed => "Connect again.",
        _ => "",
    };
    with_hint(error, hint)
}

fn with_hint(error: Error, hint: &str) -> anyhow::Error {
    let full = format!("{:#}", anyhow::Error::new(error));
    let kept = &full[..full.floor_char_boundary(MAX_MESSAGE_BYTES)];
    let message = printable(kept);
    let (cut, gap) = (
        if kept.len() < full.len() { "…" } else { "" },
        if hint.is_empty() { "" } else { "\n" },
    );
    anyhow::anyhow!("{message}{cut}{gap}{hint}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_fallback_names_the_config_line() {
        let error = explain_connect(
            Error::NoTls {
                address: "db:9669".into(),
            },
            None,
        )
        .to_string();
        assert!(
            error.starts_with("db:9669 does not speak TLS") && error.ends_with("`tls: auto`"),
            "{error}"
        );
    }
}
