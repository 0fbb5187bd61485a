//! The `!!js` values in DSH's YAML.

use serde_yaml::{Mapping, Value};

use super::mistakes;

/// Parses YAML so that an expression does not pass for a string.
pub fn parse_with_expressions(text: &str) -> anyhow::Result<Value> {
    mistakes::refuse_deep_nesting(text)?;
    // The parser drops a `!!` tag and keeps a `!` tag.
    serde_yaml::from_str(&text.replace("!!js", "!js"))
        .map_err(|error| mistakes::explain(error, text))
}

pub fn is_expression(value: &Value) -> bool {
    matches!(value, Value::Tagged(_))
}

/// Whether `value` is an expression, or has one at any depth.
pub fn holds_expression(value: &Value) -> bool {
    match value {
        Value::Sequence(items) => items.iter().any(holds_expression),
        Value::Mapping(entries) => entries.values().any(holds_expression),
        _ => is_expression(value),
    }
}

/// The opposite of [`parse_with_expressions`].
pub fn to_text(settings: &Mapping) -> anyhow::Result<String> {
    let text = serde_yaml::to_string(settings)?;
    Ok(text
        .replace(": !js ", ": !!js ")
        .replace("- !js ", "- !!js "))
}

/// For a config file, whose keys may have been copied from a row. Only DSH can compute an expression.
/// `part` picks what is ours in a document that others share.
pub fn refuse_expressions(text: &str, part: impl Fn(Value) -> Value) -> anyhow::Result<()> {
    let ours = part(parse_with_expressions(text)?);
    if let Some(key) = key_of_expression(&ours).and_then(Value::as_str) {
        anyhow::bail!(
            "`{key}` has a tag such as `!!js`, which works only in DSH's row; write its value"
        );
    }
    Ok(())
}

/// The innermost key whose value has an expression.
fn key_of_expression(value: &Value) -> Option<&Value> {
    let mut entries = value.as_mapping()?.iter();
    let (key, value) = entries.find(|(_, value)| holds_expression(value))?;
    if is_expression(value) {
        return Some(key);
    }
    key_of_expression(value).or(Some(key))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_expression_does_not_pass_for_a_string() {
        for text in [
            "a: {root: !!js dshHomePath()}",
            "root: [x, !!js process.env.A]",
        ] {
            assert!(
                refuse_expressions(text, |all| all)
                    .unwrap_err()
                    .to_string()
                    .starts_with("`root` has a tag")
            );
        }
        refuse_expressions("root: '!!js' # !!js", |all| all).unwrap();
    }
}
