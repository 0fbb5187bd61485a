//! Finds the password that a reference names: through DSH's service under its plugin, else in the
//! environment and then in DSH's credentials file.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use dsh_graphs::dsh;
use dsh_graphs::mcp::Host;
use secrecy::SecretString;
use secrecy::zeroize::Zeroizing;
use serde::Deserialize;

type Secrets = HashMap<String, Option<SecretString>>;

/// DSH 0.1.1 nests the names under `refs`. Before that they were the whole file.
#[derive(Deserialize)]
struct Nested {
    version: Option<String>,
    refs: Option<Secrets>,
}

fn file() -> Option<PathBuf> {
    dsh::home().ok().map(|home| home.join(".credentials.yaml"))
}

/// DSH's answer, which is empty if it has no such secret or no such service.
#[derive(Deserialize)]
struct Resolved {
    secret: Option<SecretString>,
}

/// Whether `text` could name a variable.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text
            .chars()
            .all(|part| part.is_ascii_alphanumeric() || part == '_')
}

/// The reference, if it plainly is a variable's name. Anything else may be the password itself.
pub fn shown(reference: &str) -> Option<&str> {
    let is_plain = reference.contains('_') && !reference.contains(char::is_lowercase);
    (is_name(reference) && (is_plain || reference.starts_with("NEBULA_"))).then_some(reference)
}

/// The password, if any of those places has it.
pub fn find(reference: &str) -> anyhow::Result<Option<SecretString>> {
    let resolved =
        Host::get().map(|host| host.ask("dsh/secret", serde_json::json!({"name": reference})));
    if let Some(Resolved {
        secret: Some(password),
    }) = resolved.transpose()?
    {
        return Ok(Some(password));
    }
    // A host that forwards a variable that it lacks passes an empty one.
    if let Some(password) = std::env::var(reference)
        .ok()
        .filter(|password| !password.is_empty())
    {
        return Ok(Some(password.into()));
    }
    let Some(path) = file() else { return Ok(None) };
    let mut secrets = read(&path).with_context(|| format!("cannot use {}", path.display()))?;
    Ok(secrets.remove(reference).flatten())
}

/// The password, or an error that says where to put it.
pub fn require(reference: &str) -> anyhow::Result<SecretString> {
    find(reference)?.with_context(|| {
        let file = file().unwrap_or("~/.dsh/.credentials.yaml".into());
        let name = shown(reference).unwrap_or(
            "`passwordRef` takes a variable's name, never the password, and the variable that it names",
        );
        format!("{name} is not set. The user must set it in the environment or in {}", file.display())
    })
}

fn read(path: &Path) -> anyhow::Result<Secrets> {
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Secrets::new()),
        bytes => Zeroizing::new(bytes?),
    };
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    let text = Zeroizing::new(text.into_owned());
    ensure!(!malformed, "it is not UTF-8; save it as UTF-8");
    // The parser's own message could quote a secret.
    let invalid = |error: serde_yaml::Error| {
        anyhow!(
            "line {} is not `NAME: value` in YAML",
            error.location().map_or(1, |location| location.line())
        )
    };
    // Read as strings, so that a password such as 0123 keeps its digits.
    match serde_yaml::from_str::<Option<Nested>>(&text).map_err(invalid)? {
        None => Ok(Secrets::new()),
        Some(Nested {
            version: None,
            refs: None,
        }) => serde_yaml::from_str(&text).map_err(invalid),
        Some(Nested { version, refs }) => {
            ensure!(
                version.is_none_or(|version| version == "1"),
                "only its format version 1 is known"
            );
            Ok(refs.unwrap_or_default())
        }
    }
}
