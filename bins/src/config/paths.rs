//! Shell variables in the paths of a config, which no shell has seen.

use anyhow::{Context, bail};
use serde_yaml::Value;

/// How the keys that hold a path end, in lower case.
const PATH_KEYS: [&str; 5] = ["dir", "path", "file", "cwd", "command"];

/// Puts `~` in place of a leading `$HOME`, and refuses any other variable. Left
/// alone, one would silently name a folder called `$NAME`.
pub fn replace_variables(settings: &mut Value) -> anyhow::Result<()> {
    for (key, value) in settings.as_mapping_mut().into_iter().flatten() {
        let (Some(key), Value::String(text)) = (key.as_str(), value) else {
            continue;
        };
        let lower_key = key.to_ascii_lowercase();
        if PATH_KEYS.iter().any(|end| lower_key.ends_with(end)) {
            *text = without_variables(text).with_context(|| format!("`{key}`"))?;
        }
    }
    Ok(())
}

fn without_variables(path: &str) -> anyhow::Result<String> {
    const SEPARATORS: [char; 2] = ['/', '\\'];
    let (first, rest) = path.split_at(path.find(SEPARATORS).unwrap_or(path.len()));
    let is_home = matches!(variable(first), Some("HOME" | "USERPROFILE"));
    let checked = if is_home { rest } else { path };
    if let Some(name) = checked.split(SEPARATORS).find_map(variable) {
        bail!("the variable {name} is not expanded; write the path out, or start it with `~`");
    }
    let start = if is_home { "~" } else { first };
    Ok(format!("{start}{rest}"))
}

/// The name in `$NAME`, `${NAME}`, `$env:NAME` or `%NAME%`.
fn variable(part: &str) -> Option<&str> {
    let spellings = [("${", "}"), ("$env:", ""), ("$", ""), ("%", "%")];
    let name = spellings
        .into_iter()
        .find_map(|(start, end)| part.strip_prefix(start)?.strip_suffix(end))?;
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    if name.is_empty() || !name.chars().all(is_in_name) {
        return None;
    }
    Some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_home_folder_is_expanded_in_each_shells_spelling() {
        for start in ["~", "$HOME", "${HOME}", "%USERPROFILE%", "$env:USERPROFILE"] {
            assert_eq!(without_variables(&format!("{start}/x")).unwrap(), "~/x");
        }
        for plain in ["notes", "~notes/x", "a$b/100%", r"C:\$Recycle.Bin", "$"] {
            assert_eq!(without_variables(plain).unwrap(), plain);
        }
    }

    #[test]
    fn other_variables_are_refused() {
        for path in ["$VAULT", "/home/$USER/x", r"%APPDATA%\x", "~/${PROJECT}"] {
            let message = without_variables(path).unwrap_err().to_string();
            assert!(message.contains("is not expanded"), "{message}");
        }
    }
}
