//! Reads a YAML config into a binary's settings, and warns of keys that mean nothing.

mod paths;

use std::io::Read;
use std::path::Path;

use anyhow::Context;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;
use serde_yaml::Value;

use crate::{hosted, spelling, yaml};

/// A real config has a few lines. More is some other file, named by mistake.
const MAX_FILE_BYTES: u64 = 1 << 20;

/// Settings, and what the user should hear about the file they came from.
#[derive(Debug, Default)]
pub struct Loaded<T> {
    /// The settings.
    pub settings: T,
    /// One line per unknown key.
    pub warnings: Vec<String>,
}

/// A settings type. Its serialized default lists the real keys, so it must not skip any.
pub trait Settings: Default + Serialize + DeserializeOwned {}

impl<T: Default + Serialize + DeserializeOwned> Settings for T {}

/// Reads `path`, if there is one, and under DSH's plugin the row's keys on top. Warnings are also logged.
pub fn load<T: Settings>(path: Option<&Path>) -> anyhow::Result<Loaded<T>> {
    let read = || {
        from_yaml(overlay(
            path.map(read_yaml).transpose()?.unwrap_or_default(),
            hosted::row_config()?,
        ))
    };
    read().with_context(|| failure(path))
}

/// Fails if [`load`] would.
pub fn check<T: Settings>(path: Option<&Path>) -> anyhow::Result<()> {
    load::<T>(path).map(drop)
}

/// The start of the message for settings that cannot be used.
pub fn failure(path: Option<&Path>) -> String {
    let row = hosted::has_row().then(|| "in DSH".to_owned());
    let places: Vec<_> = path
        .map(|path| path.display().to_string())
        .into_iter()
        .chain(row)
        .collect();
    format!("cannot use the config {}", places.join(" or "))
}

/// `lower` with the keys of `upper` in place of its own, at any depth.
pub fn overlay(lower: Value, upper: Value) -> Value {
    match (lower, upper) {
        (Value::Mapping(mut lower), Value::Mapping(upper)) => {
            for (key, value) in upper {
                let slot = lower.entry(key).or_insert(Value::Null);
                *slot = overlay(std::mem::take(slot), value);
            }
            Value::Mapping(lower)
        }
        (lower, Value::Null) => lower,
        // A file that is no mapping stays what it is, to be refused later.
        (lower, Value::Mapping(_)) if !lower.is_null() => lower,
        (_, upper) => upper,
    }
}

/// Parses a YAML file in UTF-8, or in UTF-16 with a byte order mark.
pub fn read_yaml(path: &Path) -> anyhow::Result<Value> {
    let text = read_text(path)?;
    yaml::refuse_expressions(&text, |all| all)?;
    let mut document: Value = serde_yaml::from_str(&text)?;
    document.apply_merge()?;
    Ok(document)
}

/// Reads a file of settings in UTF-8, or in UTF-16 with a byte order mark.
pub fn read_text(path: &Path) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?
        .take(MAX_FILE_BYTES + 1)
        .read_to_end(&mut bytes)?;
    anyhow::ensure!(
        bytes.len() as u64 <= MAX_FILE_BYTES,
        "it is larger than {} MiB",
        MAX_FILE_BYTES >> 20
    );
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    anyhow::ensure!(!malformed, "it is not UTF-8; save it as UTF-8");
    Ok(text.into_owned())
}

/// Turns a parsed mapping into settings. A key with no value counts as absent.
pub fn from_yaml<T: Settings>(mut document: Value) -> anyhow::Result<Loaded<T>> {
    drop_empty_keys(&mut document);
    if document.is_null() {
        return Ok(Loaded::default());
    }
    // The parser's own message would quote the text, and a `.env` file given by mistake holds secrets.
    anyhow::ensure!(
        document.is_mapping(),
        "expected one `key: value` on each line"
    );
    yaml::refuse_misread(&document)?;
    paths::replace_variables(&mut document)?;
    let (settings, unknown) = deserialize(document)?;

    let mut known = Vec::new();
    collect_keys(&serde_yaml::to_value(T::default())?, "", &mut known);
    let warnings: Vec<String> = unknown
        .iter()
        .map(
            |key| match spelling::nearest(key, known.iter().map(String::as_str)) {
                Some(nearest) => {
                    format!("unknown config key `{key}` is ignored; the nearest is `{nearest}`")
                }
                None => format!("unknown config key `{key}` is ignored"),
            },
        )
        .collect();
    for warning in &warnings {
        tracing::warn!("{warning}");
    }
    Ok(Loaded { settings, warnings })
}

/// The settings and the unknown keys. A number or a switch in quotes is taken where text is not.
fn deserialize<T: Settings>(mut document: Value) -> anyhow::Result<(T, Vec<String>)> {
    loop {
        let mut unknown = Vec::new();
        let mut note_unknown =
            |key: serde_ignored::Path<'_>| unknown.push(key.to_string().replace("?.", ""));
        let reader = serde_ignored::Deserializer::new(document.clone(), &mut note_unknown);
        let error = match serde_path_to_error::deserialize(reader) {
            Ok(settings) => return Ok((settings, unknown)),
            Err(error) => error,
        };
        if unquote(&mut document, error.path()).is_none() {
            return Err(error.into());
        }
    }
}

/// Turns the text at `path` into the number or the switch that it spells, if it does.
fn unquote(document: &mut Value, path: &serde_path_to_error::Path) -> Option<()> {
    let mut value = document;
    for segment in path {
        value = match segment {
            Segment::Map { key } => value.get_mut(key)?,
            Segment::Seq { index } => value.get_mut(index)?,
            _ => return None,
        };
    }
    *value = match value.as_str()?.trim() {
        "true" => Value::Bool(true),
        "false" => Value::Bool(false),
        text => Value::Number(text.parse().ok()?),
    };
    Some(())
}

fn drop_empty_keys(value: &mut Value) {
    if let Value::Mapping(mapping) = value {
        mapping.retain(|_, value| !value.is_null());
        mapping.values_mut().for_each(drop_empty_keys);
    }
}

fn collect_keys(value: &Value, prefix: &str, keys: &mut Vec<String>) {
    for (key, child) in value.as_mapping().into_iter().flatten() {
        let key = format!("{prefix}{}", key.as_str().unwrap_or_default());
        collect_keys(child, &format!("{key}."), keys);
        keys.push(key);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Default, PartialEq, Serialize, serde::Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Sample {
        tool_mode: Option<String>,
        freshness: Freshness,
    }

    #[derive(Debug, Default, PartialEq, Serialize, serde::Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Freshness {
        update_timeout_ms: u32,
    }

    fn parse(text: &str) -> anyhow::Result<Loaded<Sample>> {
        from_yaml(serde_yaml::from_str(text)?)
    }

    #[test]
    fn unknown_keys_name_the_nearest_real_one() {
        let loaded = parse("toolmode: compact\nfreshness: {updateTimeout: 5}").unwrap();
        assert!(loaded.warnings[0].ends_with("the nearest is `toolMode`"));
        assert!(loaded.warnings[1].ends_with("the nearest is `freshness.updateTimeoutMs`"));
    }

    #[test]
    fn a_wrong_type_names_its_key() {
        let error = parse("freshness: {updateTimeoutMs: soon}")
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with("freshness.updateTimeoutMs: invalid type"),
            "{error}"
        );
    }

    #[test]
    fn a_quoted_number_is_a_number_only_where_one_is_wanted() {
        let loaded = parse("toolMode: '7'\nfreshness: {updateTimeoutMs: '500'}").unwrap();
        assert_eq!(loaded.settings.tool_mode.as_deref(), Some("7"));
        assert_eq!(loaded.settings.freshness.update_timeout_ms, 500);
    }

    #[test]
    fn a_huge_file_is_refused_unread() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(1 << 30).unwrap();
        assert_eq!(
            read_yaml(file.path()).unwrap_err().to_string(),
            "it is larger than 1 MiB"
        );
    }

    #[test]
    fn empty_files_and_keys_give_the_defaults() {
        for text in ["", "# nothing", "freshness:\n"] {
            assert_eq!(parse(text).unwrap().settings, Sample::default());
        }
    }
}
