//! A tool as the host lists it. Its flat schema and the check of its arguments both follow from
//! the type that the arguments are parsed into.
//!
//! A server declares its tools as one enum. Each variant is a tool and each field an argument, and
//! their doc comments are what the model reads.

use anyhow::bail;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::parameter::Parameter;
use crate::spelling;

/// A tool as the host lists it.
#[derive(Debug, Clone)]
pub struct Tool {
    /// The name that calls use.
    pub name: String,
    /// What the model is told about it.
    pub description: String,
    /// Whether it changes none of the user's data.
    pub is_read_only: bool,
    parameters: Vec<Parameter>,
}

impl Tool {
    /// A read-only tool for each variant of the enum `T`, in order.
    ///
    /// # Panics
    /// If a variant has no fields in braces and holds no struct, or a field is not flat.
    pub fn all<T: JsonSchema>() -> Vec<Self> {
        let schema = schema_of::<T>();
        let variants = schema["oneOf"].as_array().expect("tools are an enum");
        variants.iter().map(Self::from_variant).collect()
    }

    fn from_variant(variant: &Value) -> Self {
        let name = variant["required"][0].as_str().expect("a tool has fields");
        Self {
            name: name.to_owned(),
            description: description_of(variant),
            is_read_only: true,
            parameters: parameters_of(&variant["properties"][name]),
        }
    }

    /// Adds the fields of the struct `T`, for arguments that several tools share.
    pub fn with<T: JsonSchema>(mut self) -> Self {
        self.parameters.extend(parameters_of(&schema_of::<T>()));
        self
    }

    /// Adds a sentence to an argument's description, such as a default that the config sets.
    pub fn explain(&mut self, argument: &str, sentence: &str) {
        for parameter in &mut self.parameters {
            if parameter.name == argument {
                let whole = format!("{} {sentence}", parameter.description);
                parameter.description = whole.trim_start().to_owned();
            }
        }
    }

    /// The entry in `tools/list`.
    pub fn definition(&self) -> Value {
        let mut properties = Map::new();
        let mut required = Vec::new();
        for parameter in &self.parameters {
            properties.insert(parameter.name.clone(), parameter.schema());
            if parameter.is_required {
                required.push(&parameter.name);
            }
        }
        json!({
            "name": self.name,
            "description": self.description,
            "inputSchema": {"type": "object", "properties": properties, "required": required},
            "annotations": {"readOnlyHint": self.is_read_only},
        })
    }

    /// Checks arguments against the declaration, because hosts do not.
    pub fn check(&self, given: Map<String, Value>) -> anyhow::Result<Map<String, Value>> {
        let mut checked = Map::new();
        for (name, value) in given {
            if value.is_null() {
                continue;
            }
            let parameter = self.parameter(&name)?;
            let Some(value) = parameter.kind.coerce(value) else {
                bail!("`{name}` must be {}. {}", parameter.kind, self.usage());
            };
            checked.insert(name, value);
        }
        for parameter in &self.parameters {
            if parameter.is_required && !checked.contains_key(&parameter.name) {
                bail!("`{}` is required. {}", parameter.name, self.usage());
            }
        }
        Ok(checked)
    }

    fn parameter(&self, name: &str) -> anyhow::Result<&Parameter> {
        if let Some(parameter) = self.parameters.iter().find(|known| known.name == name) {
            return Ok(parameter);
        }
        let name: String = name.chars().take(60).collect();
        let known = self.parameters.iter().map(|known| known.name.as_str());
        let usage = self.usage();
        match spelling::nearest(&name, known) {
            Some(meant) => bail!("unknown argument `{name}`; did you mean `{meant}`? {usage}"),
            None => bail!("unknown argument `{name}`. {usage}"),
        }
    }

    fn usage(&self) -> String {
        let mut names = Vec::new();
        for parameter in &self.parameters {
            let mark = if parameter.is_required { "" } else { "?" };
            names.push(format!("{}{mark}", parameter.name));
        }
        format!("Call {}({}).", self.name, names.join(", "))
    }
}

fn schema_of<T: JsonSchema>() -> Value {
    let mut settings = SchemaSettings::draft07();
    settings.inline_subschemas = true;
    let generator = settings.into_generator();
    generator.into_root_schema_for::<T>().to_value()
}

/// A doc comment as one line.
fn description_of(schema: &Value) -> String {
    let comment = schema["description"].as_str().unwrap_or_default();
    comment.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The fields of a struct's schema, the required ones first.
fn parameters_of(schema: &Value) -> Vec<Parameter> {
    let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
    let mut parameters = Vec::new();
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        parameters.push(Parameter {
            name: name.clone(),
            description: description_of(field),
            kind: field.into(),
            is_required: required.iter().any(|required| required == name),
        });
    }
    parameters.sort_by_key(|parameter| !parameter.is_required);
    parameters
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(JsonSchema)]
    #[serde(rename_all = "snake_case")]
    #[expect(dead_code, reason = "only its schema is used")]
    enum Request {
        /// Asks
        /// a question.
        Ask {
            /// The question.
            question: String,
            depth: Option<usize>,
            filter: Option<Vec<String>>,
            mode: Option<Mode>,
        },
        Count {},
    }

    #[derive(JsonSchema)]
    #[serde(rename_all = "lowercase")]
    #[expect(dead_code, reason = "only its schema is used")]
    enum Mode {
        /// With a comment, a variant gets a schema of its own.
        Bfs,
        /// Depth first.
        Dfs,
    }

    fn check(arguments: Value) -> Result<Value, String> {
        let Value::Object(arguments) = arguments else {
            unreachable!()
        };
        Tool::all::<Request>()[0]
            .check(arguments)
            .map(Value::from)
            .map_err(|error| error.to_string())
    }

    #[test]
    fn the_schema_is_flat() {
        let tools = Tool::all::<Request>();
        let ask = tools[0].definition();
        assert_eq!(ask["description"], "Asks a question.");
        assert_eq!(
            ask["inputSchema"],
            json!({"type": "object", "required": ["question"], "properties": {
                "question": {"type": "string", "description": "The question."},
                "depth": {"type": "integer", "description": ""},
                "filter": {"type": "array", "items": {"type": "string"}, "description": ""},
                "mode": {"type": "string", "enum": ["bfs", "dfs"], "description": ""},
            }})
        );
        assert_eq!(tools[1].usage(), "Call count().");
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
