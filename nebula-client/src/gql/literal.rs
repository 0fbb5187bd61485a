//! Values as GQL literals. The protocol has no field for parameters, so they travel as statement text.

use std::collections::HashSet;

use super::tokens::{Kind, readings, tokenize};
use super::words::{after_parameters, prologue_len};
use crate::render::text::{non_finite_name, push_float};
use crate::value::Value;

/// A parameter that cannot be written as GQL.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LiteralError {
    /// A parameter's name is not an identifier.
    #[error(
        "{0:?} is not a parameter name: use letters, digits and `_`, and do not start with a digit"
    )]
    Name(String),
    /// The value has no literal.
    #[error("{0} cannot be a parameter")]
    Unsupported(&'static str),
}

fn quote(text: &str, quote: char) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    push_quoted(&mut out, text, quote);
    out
}

pub(crate) fn push_quoted(out: &mut String, text: &str, quote: char) {
    out.push(quote);
    let is_plain =
        |byte: u8| matches!(byte, b' '..=b'~') && byte != b'\\' && char::from(byte) != quote;
    let (plain, rest) = text.split_at(text.bytes().take_while(|&byte| is_plain(byte)).count());
    out.push_str(plain);
    for character in rest.chars() {
        match character {
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\\' => out.push_str("\\\\"),
            // A doubled backquote stays inside the name whether or not the server reads escapes there.
            '`' if quote == '`' => out.push_str("``"),
            _ if character == quote => out.extend(['\\', quote]),
            _ if character.is_control() => out.push_str(&format!("\\u{:04X}", character as u32)),
            _ => out.push(character),
        }
    }
    out.push(quote);
}

/// `text` as a string literal.
pub fn quote_string(text: &str) -> String {
    quote(text, '"')
}

/// `name` in backquotes, so that it is a name even if it is a reserved word or holds punctuation.
pub fn quote_name(name: &str) -> String {
    quote(name, '`')
}

/// The name of a graph or a graph type in backquotes. The `#` of a temporary graph and the slashes of a path stand
/// outside them, as in ``/`sales`/`orders` ``.
pub fn quote_graph(name: &str) -> String {
    if let Some(temporary) = name.strip_prefix('#') {
        return format!("#{}", quote_name(temporary));
    }
    match name.strip_prefix('/') {
        Some(path) => path
            .split('/')
            .map(|part| format!("/{}", quote_name(part)))
            .collect(),
        None => quote_name(name),
    }
}

/// `value` as a GQL expression. Nodes, edges and paths have none.
pub(crate) fn literal(value: &Value) -> Result<String, LiteralError> {
    let join = |items: Result<Vec<String>, LiteralError>| items.map(|items| items.join(", "));
    let list = |items: &[Value]| join(items.iter().map(literal).collect());
    let temporal = |function: &str, format: &str| format!("{function}(\"{value}\", \"{format}\")");
    Ok(match value {
        Value::Null => "NULL".into(),
        // Its digits alone, without the sign, would overflow.
        Value::Int64(i64::MIN) => format!("CAST(\"{value}\" AS INT64)"),
        Value::UInt64(number) if i64::try_from(*number).is_err() => {
            format!("CAST(\"{value}\" AS UINT64)")
        }
        Value::Float32(number) => float(*number, 'f', "FLOAT32"),
        Value::Float64(number) => float(*number, 'd', "FLOAT64"),
        Value::String(text) => quote_string(text),
        Value::Decimal(text) => format!("CAST({} AS DECIMAL)", quote_string(text)),
        Value::Date(_) => temporal("date", "%Y-%m-%d"),
        Value::LocalTime(_) => temporal("local_time", "%H:%M:%S"),
        Value::ZonedTime(_) => temporal("zoned_time", "%H:%M:%S %z"),
        Value::LocalDateTime(_) => temporal("local_datetime", "%Y-%m-%dT%H:%M:%S"),
        Value::ZonedDateTime(_) => temporal("zoned_datetime", "%Y-%m-%dT%H:%M:%S %z"),
        Value::Duration(_) => format!("DURATION \"{value}\""),
        Value::Geography(_) => format!("ST_GeogFromText(\"{value}\")"),
        Value::List(items) => format!("[{}]", list(items)?),
        Value::Set(items) => format!("SET{{{}}}", list(items)?),
        Value::Map(entries) => {
            let entries = entries
                .iter()
                .map(|(key, value)| Ok(format!("{}: {}", literal(key)?, literal(value)?)));
            format!("MAP{{{}}}", join(entries.collect())?)
        }
        Value::Record(record) => {
            let fields = record
                .iter()
                .map(|(name, value)| Ok(format!("{}: {}", quote_name(name), literal(value)?)));
            format!("RECORD{{{}}}", join(fields.collect())?)
        }
        Value::Vector(vector) => {
            let numbers: Vec<_> = vector
                .iter()
                .map(|&number| float(number, 'f', "FLOAT32"))
                .collect();
            format!("VECTOR({})", numbers.join(", "))
        }
        Value::Bytes(_) => return Err(LiteralError::Unsupported("a string that is not UTF-8")),
        Value::Node(_) | Value::Edge(_) | Value::Path(_) => {
            return Err(LiteralError::Unsupported("a node, an edge or a path"));
        }
        _bool_or_integer => value.to_string(),
    })
}

/// Without its suffix, `3.3` would be a DECIMAL.
fn float(number: impl zmij::Float + Into<f64> + Copy, suffix: char, type_name: &str) -> String {
    if let Some(name) = non_finite_name(number.into()) {
        return format!(
            "CAST(\"{}\" AS {type_name})",
            name.trim_start_matches('+').replace("Inf", "Infinity")
        );
    }
    let mut text = String::new();
    push_float(&mut text, number);
    text.push(suffix);
    text
}

/// `statement` with a `PARAMETERS` clause that defines each `$name` in it. The other parameters are left
/// out, since settings and DDL take none. Nodes, edges and paths cannot be parameters.
///
/// ```
/// # use nebula_client::gql::with_parameters;
/// let statement = with_parameters("RETURN $who", [("who", "Ada \"A\" Quill".into())])?;
/// assert_eq!(statement, r#"PARAMETERS $who = "Ada \"A\" Quill" RETURN $who"#);
/// # Ok::<(), nebula_client::gql::LiteralError>(())
/// ```
pub fn with_parameters(
    statement: &str,
    parameters: impl IntoIterator<Item = (impl AsRef<str>, Value)>,
) -> Result<String, LiteralError> {
    let mut parameters = parameters.into_iter().peekable();
    if parameters.peek().is_none() {
        return Ok(statement.into());
    }
    let mentions = readings(statement)
        .flatten()
        .filter(|token| token.kind == Kind::Parameter);
    let mentioned: HashSet<_> = mentions.map(|token| &token.text[1..]).collect();
    let mut definitions = Vec::new();
    for (name, value) in parameters {
        let name = name.as_ref();
        let bare = name.strip_prefix('$').unwrap_or(name);
        if !tokenize(bare)
            .next()
            .is_some_and(|word| word.kind == Kind::Word && word.text == bare)
        {
            return Err(LiteralError::Name(name.into()));
        }
        if mentioned.contains(bare) {
            definitions.push(format!("${bare} = {}", literal(&value)?));
        }
    }
    if definitions.is_empty() {
        return Ok(statement.into());
    }
    // The clause goes after hints and EXPLAIN, and joins one that is already there.
    let opening: Vec<_> = tokenize(statement).take(16).collect();
    let prologue = &opening[..prologue_len(&opening)];
    let own_clause = prologue.iter().find(|token| token.is("PARAMETERS"));
    let first = own_clause.or(opening.get(prologue.len()));
    let (before, after) = statement.split_at(first.map_or(0, |token| token.start));
    let (joint, after) = match first {
        Some(token) if token.is("PARAMETERS") => (",", &after[token.text.len()..]),
        Some(token) if token.kind == Kind::Parameter => (", ", after),
        _ => (" ", after),
    };
    Ok(format!(
        "{before}PARAMETERS {}{joint}{after}",
        definitions.join(", ")
    ))
}

/// `statement` without its `PARAMETERS` clause, to be shown where the values should not be.
pub fn without_parameters(statement: &str) -> String {
    let tokens: Vec<_> = tokenize(statement).collect();
    let (prologue, rest) = tokens.split_at(prologue_len(&tokens));
    let Some(first) = rest.first().filter(|first| first.kind == Kind::Parameter) else {
        return statement.into();
    };
    let keyword = prologue.iter().find(|token| token.is("PARAMETERS"));
    let start = keyword.unwrap_or(first).start;
    let end = after_parameters(rest).map_or(statement.len(), |body| body[0].start);
    format!("{}{}", &statement[..start], &statement[end..])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::{Date, Record};

    #[test]
    fn any_text_stays_one_token_under_every_reading() {
        let mut random = fastrand::Rng::with_seed(2);
        let pieces = [
            "\"",
            "'",
            "`",
            "\\",
            "\n",
            "\r",
            "\0",
            "//",
            "/*",
            "--",
            "#",
            "@",
            ";",
            " DELETE n ",
            "林",
        ];
        for _ in 0..3000 {
            let text: String = (0..random.usize(..6))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            for quoted in [quote_string(&text), quote_name(&text)] {
                for tokens in readings(&quoted) {
                    let tokens: Vec<_> = tokens
                        .iter()
                        .map(|token| (token.kind, token.text))
                        .collect();
                    assert_eq!(tokens, [(Kind::Quoted, &*quoted)]);
                }
            }
        }
    }

    #[test]
    fn values_keep_their_types() {
        for (value, expected) in [
            (Value::from(3.3), "3.3d"),
            (f32::NEG_INFINITY.into(), "CAST(\"-Infinity\" AS FLOAT32)"),
            (u64::MAX.into(), "CAST(\"18446744073709551615\" AS UINT64)"),
            (vec![Some(-1), None].into(), "[-1, NULL]"),
            (
                [("a b", true)].into_iter().collect::<Record>().into(),
                "RECORD{`a b`: true}",
            ),
            (Value::Vector([1.0, 0.5].into()), "VECTOR(1.0f, 0.5f)"),
            (
                Date {
                    year: 2024,
                    month: 5,
                    day: 14,
                }
                .into(),
                "date(\"2024-05-14\", \"%Y-%m-%d\")",
            ),
        ] {
            assert_eq!(literal(&value).unwrap(), expected);
        }
    }

    #[test]
    fn the_clause_goes_where_the_grammar_wants_it() {
        let bind = |statement| with_parameters(statement, [("$a", 1.into())]).unwrap();
        assert_eq!(
            bind("/*+ hint */ PROFILE RETURN $a"),
            "/*+ hint */ PROFILE PARAMETERS $a = 1 RETURN $a"
        );
        assert_eq!(
            bind("parameters $b = 2 RETURN $a"),
            "PARAMETERS $a = 1, $b = 2 RETURN $a"
        );
        assert_eq!(
            bind("$b = 2 RETURN $a"),
            "PARAMETERS $a = 1, $b = 2 RETURN $a"
        );
        assert_eq!(
            bind("MATCH (m)--(n {a: $a})"),
            "PARAMETERS $a = 1 MATCH (m)--(n {a: $a})"
        );
        let explained = bind(r#"EXPLAIN FORMAT="verbose" RETURN $a"#);
        assert_eq!(
            explained,
            r#"EXPLAIN FORMAT="verbose" PARAMETERS $a = 1 RETURN $a"#
        );
        assert_eq!(
            without_parameters(&explained),
            r#"EXPLAIN FORMAT="verbose" RETURN $a"#
        );
        for unmentioned in [
            "SESSION SET VALUE $ab = 1",
            "CREATE USER u WITH PASSWORD 'p$a' // $a",
        ] {
            assert_eq!(bind(unmentioned), unmentioned);
        }
        for name in ["", "1a", "a = 1 DROP", "a b"] {
            assert_eq!(
                with_parameters("RETURN 1", [(name, Value::Null)]),
                Err(LiteralError::Name(name.into()))
            );
        }
    }
}
