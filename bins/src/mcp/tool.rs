//! A tool's declaration, from which both its flat schema and the check of its arguments follow.

use anyhow::bail;
use serde_json::{Map, Value, json};

use crate::spelling;

/// A tool as the host lists it.
#[derive(Debug, Clone)]
pub struct Tool {
    /// The name that calls use.
    pub name: String,
    description: String,
    params: Vec<Param>,
    read_only: bool,
}

/// One argument of a tool.
#[derive(Debug, Clone)]
pub struct Param {
    name: &'static str,
    description: String,
    kind: Kind,
    required: bool,
}

#[derive(Debug, Clone, Copy)]
enum Kind {
    String,
    Integer,
    Number,
    Boolean,
    Strings,
    Object,
    Choice(&'static [&'static str]),
}

impl Tool {
    /// A tool that changes none of the user's data.
    pub fn new(
        name: impl Into<String>,
        description: impl Into<String>,
        params: impl Into<Vec<Param>>,
    ) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            params: params.into(),
            read_only: true,
        }
    }

    /// Marks a tool that may change something.
    pub fn writing(self) -> Self {
        Self {
            read_only: false,
            ..self
        }
    }

    /// The entry in `tools/list`.
    pub fn definition(&self) -> Value {
        let properties: Map<_, _> = self
            .params
            .iter()
            .map(|p| (p.name.to_owned(), p.schema()))
            .collect();
        let required: Vec<_> = self
            .params
            .iter()
            .filter(|p| p.required)
            .map(|p| p.name)
            .collect();
        json!({
            "name": self.name,
            "description": self.description,
            "inputSchema": {"type": "object", "properties": properties, "required": required},
            "annotations": {"readOnlyHint": self.read_only},
        })
    }

    /// Checks arguments against the declaration, because hosts do not.
    pub fn check(&self, given: Map<String, Value>) -> anyhow::Result<Map<String, Value>> {
        let mut checked = Map::new();
        for (name, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
            let Some(param) = self.params.iter().find(|param| param.name == name) else {
                let name: String = name.chars().take(60).collect();
                match spelling::nearest(&name, self.params.iter().map(|param| param.name)) {
                    Some(meant) => {
                        bail!(
                            "unknown argument `{name}`; did you mean `{meant}`? {}",
                            self.usage()
                        )
                    }
                    None => bail!("unknown argument `{name}`. {}", self.usage()),
                }
            };
            let Some(value) = param.kind.admit(value) else {
                bail!(
                    "`{name}` must be {}. {}",
                    param.kind.expectation(),
                    self.usage()
                );
            };
            checked.insert(name, value);
        }
        if let Some(param) = self
            .params
            .iter()
            .find(|p| p.required && !checked.contains_key(p.name))
        {
            bail!("`{}` is required. {}", param.name, self.usage());
        }
        Ok(checked)
    }

    fn usage(&self) -> String {
        let params = self
            .params
            .iter()
            .map(|p| format!("{}{}", p.name, if p.required { "" } else { "?" }));
        format!(
            "Call {}({}).",
            self.name,
            params.collect::<Vec<_>>().join(", ")
        )
    }
}

impl Param {
    fn optional(name: &'static str, description: impl Into<String>, kind: Kind) -> Self {
        Self {
            name,
            description: description.into(),
            kind,
            required: false,
        }
    }

    /// A text.
    pub fn string(name: &'static str, description: impl Into<String>) -> Self {
        Self::optional(name, description, Kind::String)
    }

    /// A whole number.
    pub fn integer(name: &'static str, description: impl Into<String>) -> Self {
        Self::optional(name, description, Kind::Integer)
    }

    /// Any number.
    pub fn number(name: &'static str, description: impl Into<String>) -> Self {
        Self::optional(name, description, Kind::Number)
    }

    /// True or false.
    pub fn boolean(name: &'static str, description: impl Into<String>) -> Self {
        Self::optional(name, description, Kind::Boolean)
    }

    /// A list of texts.
    pub fn strings(name: &'static str, description: impl Into<String>) -> Self {
        Self::optional(name, description, Kind::Strings)
    }

    /// An object with any members.
    pub fn object(name: &'static str, description: impl Into<String>) -> Self {
        Self::optional(name, description, Kind::Object)
    }

    /// One of a few words.
    pub fn choice(
        name: &'static str,
        description: impl Into<String>,
        words: &'static [&'static str],
    ) -> Self {
        Self::optional(name, description, Kind::Choice(words))
    }

    /// Marks an argument that every call must give.
    pub fn required(self) -> Self {
        Self {
            required: true,
            ..self
        }
    }

    fn schema(&self) -> Value {
        let mut schema = match self.kind {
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

impl Kind {
    /// The value as this kind. Small models quote numbers and unwrap lists; where that has one meaning, it is taken.
    fn admit(self, value: Value) -> Option<Value> {
        match (self, value) {
            (Self::String, text @ Value::String(_)) => Some(text),
            (Self::String, Value::Number(number)) => Some(number.to_string().into()),
            (Self::Choice(words), Value::String(text)) => words
                .iter()
                .find(|word| word.eq_ignore_ascii_case(&text))
                .map(|&word| word.into()),
            (Self::Integer, Value::Number(number)) if number.is_f64() => number
                .as_f64()
                .filter(|float| float.fract() == 0.0)
                .map(|float| (float as i64).into()),
            (Self::Integer | Self::Number, value @ Value::Number(_))
            | (Self::Boolean, value @ Value::Bool(_))
            | (Self::Object, value @ Value::Object(_)) => Some(value),
            (Self::Strings, Value::Array(items)) => {
                items.iter().all(Value::is_string).then(|| items.into())
            }
            (Self::Strings, Value::String(text)) => Some(
                serde_json::from_str::<Vec<String>>(&text)
                    .unwrap_or_else(|_| vec![text])
                    .into(),
            ),
            (_, Value::String(text)) => self.admit(
                serde_json::from_str(&text)
                    .ok()
                    .filter(|parsed: &Value| !parsed.is_string())?,
            ),
            _ => None,
        }
    }

    fn expectation(self) -> String {
        match self {
            Self::String => "a string".into(),
            Self::Integer => "a whole number".into(),
            Self::Number => "a number".into(),
            Self::Boolean => "true or false".into(),
            Self::Strings => "a list of strings".into(),
            Self::Object => "an object".into(),
            Self::Choice(words) => format!("one of {}", words.join(", ")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(arguments: Value) -> Result<Value, String> {
        let params = [
            Param::string("question", "").required(),
            Param::integer("depth", ""),
            Param::strings("filter", ""),
            Param::choice("mode", "", &["bfs", "dfs"]),
        ];
        let Value::Object(arguments) = arguments else {
            unreachable!()
        };
        Tool::new("ask", "", params)
            .check(arguments)
            .map(Value::from)
            .map_err(|error| error.to_string())
    }

    #[test]
    fn slips_with_one_meaning_are_taken() {
        assert_eq!(
            check(
                json!({"question": 404, "depth": "2", "filter": "call", "mode": "DFS", "other": null})
            ),
            Ok(json!({"question": "404", "depth": 2, "filter": ["call"], "mode": "dfs"}))
        );
    }

    #[test]
    fn other_slips_say_how_to_call() {
        let usage = "Call ask(question, depth?, filter?, mode?).";
        assert_eq!(
            check(json!({})),
            Err(format!("`question` is required. {usage}"))
        );
        assert_eq!(
            check(json!({"depth": 1.5})),
            Err(format!("`depth` must be a whole number. {usage}"))
        );
        assert_eq!(
            check(json!({"questions": "x"})),
            Err(format!(
                "unknown argument `questions`; did you mean `question`? {usage}"
            ))
        );
    }
}
