//! One argument of a tool, in the few forms that every host and every small model understands.

use std::fmt;

use serde_json::{Value, json};

#[derive(Debug, Clone)]
pub struct Parameter {
    pub name: String,
    pub description: String,
    pub kind: Kind,
    pub is_required: bool,
}

#[derive(Debug, Clone)]
pub enum Kind {
    String,
    Integer,
    Number,
    Boolean,
    Strings,
    Object,
    Choice(Vec<String>),
}

impl Parameter {
    pub fn schema(&self) -> Value {
        let mut schema = match &self.kind {
            Kind::String => json!({"type": "string"}),
            Kind::Integer => json!({"type": "integer"}),
            Kind::Number => json!({"type": "number"}),
            Kind::Boolean => json!({"type": "boolean"}),
            Kind::Strings => json!({"type": "array", "items": {"type": "string"}}),
            Kind::Object => json!({"type": "object"}),
            Kind::Choice(words) => json!({"type": "string", "enum": words}),
        };
        schema["description"] = self.description.as_str().into();
        schema
    }
}

/// Reads a field's derived schema. Null, formats and ranges are left out, since some hosts refuse them.
impl From<&Value> for Kind {
    fn from(schema: &Value) -> Self {
        // An `Option` is its value or null, in either of two spellings.
        let schema = schema["anyOf"].get(0).unwrap_or(schema);
        let name = schema["type"].get(0).unwrap_or(&schema["type"]);
        let words = choices(schema);
        match name.as_str() {
            _ if !words.is_empty() => Self::Choice(words),
            Some("string") => Self::String,
            Some("integer") => Self::Integer,
            Some("number") => Self::Number,
            Some("boolean") => Self::Boolean,
            Some("array") => Self::Strings,
            Some("object") => Self::Object,
            _ => panic!("a tool's argument is not flat: {schema}"),
        }
    }
}

/// The words that an enum's schema allows.
fn choices(schema: &Value) -> Vec<String> {
    let listed = schema["enum"].as_array().into_iter().flatten();
    let listed = listed.chain([&schema["const"]]).filter_map(Value::as_str);
    let variants = schema["oneOf"].as_array().into_iter().flatten();
    listed
        .map(str::to_owned)
        .chain(variants.flat_map(choices))
        .collect()
}

impl Kind {
    /// The value as this kind. Small models quote numbers and unwrap lists; where that has one
    /// meaning, it is taken.
    pub fn coerce(&self, value: Value) -> Option<Value> {
        match (self, value) {
            (Self::String, text @ Value::String(_)) => Some(text),
            (Self::String, Value::Number(number)) => Some(number.to_string().into()),
            (Self::Choice(words), Value::String(text)) => {
                let word = words.iter().find(|word| word.eq_ignore_ascii_case(&text))?;
                Some(word.as_str().into())
            }
            (Self::Integer, Value::Number(number)) if number.is_f64() => {
                let whole = number.as_f64().filter(|float| float.fract() == 0.0)?;
                Some((whole as i64).into())
            }
            (Self::Integer | Self::Number, value @ Value::Number(_))
            | (Self::Boolean, value @ Value::Bool(_))
            | (Self::Object, value @ Value::Object(_)) => Some(value),
            (Self::Strings, Value::Array(items)) if items.iter().all(Value::is_string) => {
                Some(items.into())
            }
            (Self::Strings, Value::String(text)) => {
                let list = serde_json::from_str::<Vec<String>>(&text);
                Some(list.unwrap_or_else(|_| vec![text]).into())
            }
            (_, Value::String(text)) => match serde_json::from_str(&text).ok()? {
                Value::String(_) => None,
                unquoted => self.coerce(unquoted),
            },
            _ => None,
        }
    }
}

/// What a value must be, as it follows "must be" in an error.
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::String => f.write_str("a string"),
            Self::Integer => f.write_str("a whole number"),
            Self::Number => f.write_str("a number"),
            Self::Boolean => f.write_str("true or false"),
            Self::Strings => f.write_str("a list of strings"),
            Self::Object => f.write_str("an object"),
            Self::Choice(words) => write!(f, "one of {}", words.join(", ")),
        }
    }
}
