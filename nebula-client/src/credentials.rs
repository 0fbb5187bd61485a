//! Passwords by name: from the environment, or from a YAML file of names and values such as DSH's `.credentials.yaml`.
//!
//! ```
//! use nebula_client::credentials;
//!
//! # let folder = tempfile::tempdir()?;
//! # let file = folder.path().join("credentials.yaml");
//! std::fs::write(&file, "GRAPH_PASSWORD: '!Qaz2wsx'")?;
//! assert!(credentials::find("GRAPH_PASSWORD", Some(&file))?.is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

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

/// A file of credentials that cannot be used. Neither it nor its source quotes the file.
#[derive(Debug, thiserror::Error)]
#[error("cannot use {}", path.display())]
pub struct CredentialsError {
    path: PathBuf,
    source: Problem,
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it is not UTF-8; save it as UTF-8")]
    Encoding,
    #[error(
        "line {0} is not `NAME: value` in YAML; put a password that has punctuation in single quotes"
    )]
    Syntax(usize),
    #[error(
        "the password on line {0} starts with a character that YAML reads as markup (!, & or #); put it in single quotes"
    )]
    Markup(usize),
    #[error("only its format version 1 is known")]
    Version,
}

/// Whether `text` could name a variable.
pub fn is_name(text: &str) -> bool {
    let is_in_name = |part: char| part.is_ascii_alphanumeric() || part == '_';
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_in_name)
}

/// The reference, if it plainly is a variable's name. Anything else may be a password that was typed in its place,
/// and should not be repeated.
pub fn shown(reference: &str) -> Option<&str> {
    let is_in_capitals = reference.contains('_') && !reference.contains(char::is_lowercase);
    if is_name(reference) && (is_in_capitals || reference.starts_with("NEBULA_")) {
        Some(reference)
    } else {
        None
    }
}

/// The value of the environment variable `name`, or else that of `name` in `file`, which need not exist.
pub fn find(name: &str, file: Option<&Path>) -> Result<Option<SecretString>, CredentialsError> {
    // A host that forwards a variable that it lacks passes an empty one.
    if let Ok(password) = std::env::var(name)
        && !password.is_empty()
    {
        return Ok(Some(password.into()));
    }
    let Some(path) = file else {
        return Ok(None);
    };
    read(path, name).map_err(|source| CredentialsError {
        path: path.into(),
        source,
    })
}

fn read(path: &Path, name: &str) -> Result<Option<SecretString>, Problem> {
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => Zeroizing::new(bytes?),
    };
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    let text = Zeroizing::new(text.into_owned());
    if malformed {
        return Err(Problem::Encoding);
    }
    parse(&text, name)
}

fn parse(text: &str, name: &str) -> Result<Option<SecretString>, Problem> {
    // YAML takes these for a tag, an anchor and a comment, and would give an empty password or a part of it.
    let is_misread =
        |line| as_typed(line, name).is_some_and(|value| value.starts_with(['!', '&', '#']));
    if let Some(index) = text.lines().position(is_misread) {
        return Err(Problem::Markup(index + 1));
    }
    // The parser's own message could quote a secret.
    let invalid =
        |error: serde_yaml::Error| Problem::Syntax(error.location().map_or(1, |at| at.line()));
    // Read as strings, so that a password such as 0123 keeps its digits.
    let mut secrets: Secrets =
        match serde_yaml::from_str::<Option<Nested>>(text).map_err(invalid)? {
            None => return Ok(None),
            Some(Nested {
                version: None,
                refs: None,
            }) => serde_yaml::from_str(text).map_err(invalid)?,
            Some(Nested {
                version: Some(version),
                ..
            }) if version != "1" => return Err(Problem::Version),
            Some(Nested { refs, .. }) => refs.unwrap_or_default(),
        };
    Ok(secrets.remove(name).flatten())
}

/// What follows the key `name` on this line.
fn as_typed<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    if line.trim_start().starts_with('#') {
        return None;
    }
    line.match_indices(name).find_map(|(at, _)| {
        let before = line[..at].trim_end_matches([' ', '\t', '"', '\'']);
        if !before.is_empty() && !before.ends_with(['{', ',']) {
            return None;
        }
        let after = line[at + name.len()..].trim_start_matches([' ', '"', '\'']);
        Some(after.strip_prefix(':')?.trim_start())
    })
}

#[cfg(test)]
mod tests {
    use secrecy::ExposeSecret;

    use super::*;

    #[test]
    fn a_password_is_read_as_typed_or_refused_with_the_cause() {
        for password in [
            "!Qaz2wsx", "&abc", "#abc", "!abc def", "&a b", "!!str", "*abc", "@abc", "%abc", "`abc",
        ] {
            for form in [
                "PW: _",
                "version: 1\nrefs:\n  \"PW\":  _\n",
                "refs: {A: b, PW: _ }",
            ] {
                let error = parse(&form.replace('_', password), "PW")
                    .unwrap_err()
                    .to_string();
                assert!(
                    error.contains("single quotes") && !error.contains(password),
                    "{error}"
                );
                let quoted = parse(&form.replace('_', &format!("'{password}'")), "PW");
                assert_eq!(quoted.unwrap().unwrap().expose_secret(), password);
            }
        }
        let others = "# PW: !old\nOTHER_PW: !x\nPW2: '#'\nPW: a!b#c # new";
        assert_eq!(
            parse(others, "PW").unwrap().unwrap().expose_secret(),
            "a!b#c"
        );
    }
}
