//! The `!!js` values in DSH's YAML.

use serde_yaml::Value;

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

/// For a config file, whose keys may have been copied from a row. Only DSH can compute an expression.
/// `part` picks what is ours in a document that others share.
pub fn refuse_expressions(text: &str, part: impl Fn(Value) -> Value) -> anyhow::Result<()> {
    fn key_of_expression(value: &Value) -> Option<&Value> {
        let holds_one = |value: &Value| {
            is_expression(value)
                || value
                    .as_sequence()
                    .is_some_and(|items| items.iter().any(is_expression))
        };
        value.as_mapping()?.iter().find_map(|(key, value)| {
            holds_one(value)
                .then_some(key)
                .or_else(|| key_of_expression(value))
        })
    }

    match key_of_expression(&part(parse_with_expressions(text)?)).and_then(Value::as_str) {
        Some(key) => {
            anyhow::bail!(
                "`{key}` has a tag such as `!!js`, which works only in DSH's row; write its value"
            )
        }
        None => Ok(()),
    }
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
