//! Library errors, with what to do next.

use dsh_graphs::cli::printable;
use nebula_client::{Error, TlsMode};

/// A server's message can quote a whole statement.
const MAX_MESSAGE_BYTES: usize = 2000;

/// For an error from connecting with the TLS setting `tls`.
pub fn explain_connect(error: Error, tls: Option<TlsMode>) -> anyhow::Error {
    let hint = connect_hint(&error, tls);
    with_hint(error, hint)
}

fn connect_hint(error: &Error, tls: Option<TlsMode>) -> Option<&'static str> {
    Some(match error {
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
        // A server that answered at all says more than one that is down.
        Error::NoServer(failures) => {
            let telling = failures
                .iter()
                .min_by_key(|failure| matches!(failure, Error::Unreachable { .. }));
            connect_hint(telling?, tls)?
        }
        _ => error.hint()?,
    })
}

/// For an error from a statement.
pub fn explain(error: Error) -> anyhow::Error {
    let hint = error.hint();
    with_hint(error, hint)
}

fn with_hint(error: Error, hint: Option<&str>) -> anyhow::Error {
    let full = match error {
        // Its message already has the one cause that says anything.
        Error::Transport { .. } => error.to_string(),
        _ => format!("{:#}", anyhow::Error::new(error)),
    };
    let mut message = printable(&full[..full.floor_char_boundary(MAX_MESSAGE_BYTES)]);
    if full.len() > MAX_MESSAGE_BYTES {
        message.push('…');
    }
    match hint {
        Some(hint) => anyhow::anyhow!("{message}\n{hint}"),
        None => anyhow::anyhow!("{message}"),
    }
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
