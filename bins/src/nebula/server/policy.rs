//! What a model may ask for. Its arguments can come from text that an attacker wrote, and nobody approves them.

use std::net::IpAddr;
use std::num::{NonZeroU16, NonZeroU64};

use anyhow::{anyhow, bail, ensure};
use nebula_client::TlsMode;
use nebula_client::gql::{self, Effect};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::credentials;
use crate::settings::Settings;

const MAX_NAME_BYTES: usize = 255;
const MAX_STATEMENT_BYTES: usize = 4 << 20;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConnectRequest {
    host: Option<String>,
    port: Option<NonZeroU16>,
    user: Option<String>,
    /// The name of a stored password, never the password itself.
    password_ref: Option<String>,
    /// It may only be stricter than the config.
    #[schemars(with = "Option<String>", extend("enum" = ["on", "auto", "off"]))]
    tls: Option<TlsMode>,
    /// For each statement.
    timeout_ms: Option<NonZeroU64>,
}

fn refusal(what: impl std::fmt::Display, config_line: impl std::fmt::Display) -> anyhow::Error {
    anyhow!(
        "refused: {what}. To allow it, the user must put this line in the config: `{config_line}`"
    )
}

/// One spelling for each host. Names are not resolved, since whoever owns a name chooses its address.
fn canonical(host: &str) -> String {
    let bare = host
        .strip_prefix('[')
        .and_then(|host| host.strip_suffix(']'))
        .unwrap_or(host);
    bare.parse::<IpAddr>()
        .map_or_else(|_| bare.to_ascii_lowercase(), |address| address.to_string())
}

fn is_loopback(host: &str) -> bool {
    let host = canonical(host);
    host == "localhost"
        || host
            .parse::<IpAddr>()
            .is_ok_and(|address| address.is_loopback())
}

/// `entry` is `host:port`, or a host alone, which allows any port.
fn allows(entry: &str, host: &str, port: NonZeroU16) -> bool {
    let with_port = entry
        .rsplit_once(':')
        .filter(|(host, _)| !host.contains(':') || host.ends_with(']'));
    match with_port {
        Some((allowed, allowed_port)) => {
            canonical(allowed) == canonical(host) && allowed_port.parse() == Ok(port)
        }
        None => canonical(entry) == canonical(host),
    }
}

/// The settings for a connection that the config allows.
pub fn admit_connection(config: &Settings, request: ConnectRequest) -> anyhow::Result<Settings> {
    let given = |text: Option<String>, default: &String| {
        text.filter(|text| !text.is_empty())
            .unwrap_or_else(|| default.clone())
    };
    let mut wanted = Settings {
        host: given(request.host, &config.host),
        port: request.port.unwrap_or(config.port),
        user: given(request.user, &config.user),
        password_ref: given(request.password_ref, &config.password_ref),
        timeout_ms: request.timeout_ms.unwrap_or(config.timeout_ms),
        ..config.clone()
    };
    let names = [&wanted.host, &wanted.user, &wanted.password_ref];
    ensure!(
        names.iter().all(|name| name.len() <= MAX_NAME_BYTES),
        "host, user and passwordRef take at most {MAX_NAME_BYTES} bytes"
    );
    let in_host = |part: char| part.is_ascii_alphanumeric() || ".-_:[]".contains(part);
    ensure!(
        wanted.host.chars().all(in_host) && wanted.host.matches(':').count() != 1,
        "`host` takes a name or an IP address alone. The port goes in `port`."
    );

    let means_configured = canonical(&wanted.host) == "localhost" && is_loopback(&config.host);
    if wanted.port == config.port
        && (means_configured || canonical(&wanted.host) == canonical(&config.host))
    {
        wanted.host = config.host.clone();
    } else if !config
        .allowed_hosts
        .iter()
        .any(|entry| allows(entry, &wanted.host, wanted.port))
    {
        let (address, configured) = (
            wanted.connect_options().address(),
            config.connect_options().address(),
        );
        let hosts: Vec<_> = config.allowed_hosts.iter().chain([&address]).collect();
        return Err(refusal(
            format_args!("{address} is not the configured server, {configured}"),
            format_args!("allowedHosts: {hosts:?}"),
        ));
    }

    let reference = &wanted.password_ref;
    if *reference != config.password_ref
        && !(credentials::is_name(reference) && reference.starts_with("NEBULA_"))
    {
        let shown = credentials::shown(reference).unwrap_or("<the name>");
        let what = format_args!(
            "passwordRef names a stored password, and must be {} or start with NEBULA_",
            credentials::shown(&config.password_ref).unwrap_or("left out")
        );
        return Err(refusal(what, format_args!("passwordRef: {shown}")));
    }

    wanted.tls = match (config.tls, request.tls) {
        (policy, None) => policy,
        (_, stricter @ Some(TlsMode::On)) | (Some(TlsMode::Off), stricter) => stricter,
        (Some(TlsMode::Auto), Some(TlsMode::Auto)) => config.tls,
        // There, `auto` is what unset does. It stays unset, so that the peer's real address decides.
        (None, Some(TlsMode::Auto)) if is_loopback(&wanted.host) => None,
        (_, Some(weaker)) => {
            let word = if weaker == TlsMode::Off {
                "off"
            } else {
                "auto"
            };
            return Err(refusal(
                format_args!("tls {word} is weaker than the config's policy; leave it out"),
                format_args!("tls: {word}"),
            ));
        }
    };
    Ok(wanted)
}

/// The one statement in `gql`, with its parameters, if the config allows it.
pub fn admit_statement(
    config: &Settings,
    gql: &str,
    parameters: &Map<String, Value>,
) -> anyhow::Result<String> {
    check_size(gql)?;
    let statements = gql::split_statements(gql);
    let text = if let [only] = statements[..] {
        only
    } else {
        gql
    };
    let statement = gql::with_parameters(
        text,
        parameters.iter().map(|(name, json)| (name, json.into())),
    )?;
    check_size(&statement)?;
    check_effect(config, &statement)?;
    match statements.len() {
        0 => bail!("`gql` holds no statement"),
        1 => Ok(statement),
        several => bail!("`gql` holds {several} statements. Send each in a call of its own."),
    }
}

fn check_size(statement: &str) -> anyhow::Result<()> {
    ensure!(
        statement.len() <= MAX_STATEMENT_BYTES,
        "a statement and its parameters take at most {} MiB. Send the data in several calls.",
        MAX_STATEMENT_BYTES >> 20
    );
    Ok(())
}

fn check_effect(config: &Settings, statement: &str) -> anyhow::Result<()> {
    match gql::classify(statement, &config.read_only_procedures) {
        Effect::MayWrite { reason } if !config.allow_writes => Err(refusal(
            format_args!(
                "{reason}. If that is a name, put it in backquotes and try again. Only ISO GQL reads and session \
                 settings may run; the user can list a procedure that only reads in `readOnlyProcedures`"
            ),
            "allowWrites: true",
        )),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The config line of the refusal, if there is one.
    fn refused(config: &Value, request: Value) -> Option<String> {
        let config = serde_json::from_value(config.clone()).unwrap();
        let error = admit_connection(&config, serde_json::from_value(request).unwrap())
            .err()?
            .to_string();
        Some(error.rsplit('`').nth(1).unwrap().into())
    }

    #[test]
    fn only_configured_targets_pass() {
        let config = json!({"allowedHosts": ["DB.example", "192.0.2.1:9000", "[2001:db8::1]:9669", "2001:db8::2"]});
        for (host, port) in [
            ("127.0.0.1", 9669),
            ("localhost", 9669),
            ("db.example", 1),
            ("192.0.2.1", 9000),
            ("2001:DB8:0::1", 9669),
            ("[2001:db8::2]", 5),
        ] {
            assert_eq!(
                refused(&config, json!({"host": host, "port": port})),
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
            assert!(
                refused(&config, json!({"host": host, "port": port}))
                    .unwrap()
                    .starts_with("allowedHosts: "),
                "{host}"
            );
        }
        assert_eq!(
            refused(&json!({}), json!({"host": "::1"})).unwrap(),
            r#"allowedHosts: ["[::1]:9669"]"#
        );
        assert!(refused(&config, json!({"host": "db.example@other.example"})).is_some());
    }

    #[test]
    fn only_our_own_secrets_can_be_named() {
        let config = json!({"passwordRef": "GRAPH_PW"});
        assert_eq!(refused(&config, json!({"passwordRef": "GRAPH_PW"})), None);
        assert_eq!(
            refused(&config, json!({"passwordRef": "NEBULA_OTHER"})),
            None
        );
        assert_eq!(
            refused(&config, json!({"passwordRef": "DEEPSEEK_API_KEY"})).unwrap(),
            "passwordRef: DEEPSEEK_API_KEY"
        );
        assert_eq!(
            refused(&config, json!({"passwordRef": "hunter2"})).unwrap(),
            "passwordRef: <the name>"
        );
    }

    #[test]
    fn tls_can_only_get_stricter() {
        let passing = |config: Value| -> Vec<_> {
            ["on", "auto", "off"]
                .into_iter()
                .filter(|tls| refused(&config, json!({"tls": tls})).is_none())
                .collect()
        };
        assert_eq!(passing(json!({"tls": "on"})), ["on"]);
        assert_eq!(passing(json!({"host": "db.example"})), ["on"]);
        assert_eq!(passing(json!({})), ["on", "auto"]);
        assert_eq!(
            passing(json!({"tls": "auto", "host": "db.example"})),
            ["on", "auto"]
        );
        assert_eq!(passing(json!({"tls": false})), ["on", "auto", "off"]);
    }
}
