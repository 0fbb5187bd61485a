//! The optional fields of a request, which some servers refuse.

use serde_json::json;

use crate::model::Prompt;

/// How the form of the reply is asked for, the strictest first.
#[derive(Clone, Copy, PartialEq)]
enum Format {
    Schema,
    Object,
    Unasked,
}

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    format: Format,
    /// DeepSeek's switch. Its models think by default, and the thoughts count against the reply's length.
    thinking_switch: bool,
    /// The same switch in llama.cpp and vLLM.
    template_switch: bool,
    limit_field: &'static str,
}

impl Dialect {
    pub fn new(is_local: bool) -> Self {
        Self {
            format: Format::Schema,
            thinking_switch: true,
            template_switch: is_local,
            limit_field: "max_tokens",
        }
    }

    pub fn request(&self, model: &str, prompt: &Prompt, max_tokens: usize) -> String {
        let mut request = json!({
            "model": model,
            "messages": [
                {"role": "system", "content": prompt.system},
                {"role": "user", "content": prompt.user},
            ],
            self.limit_field: max_tokens,
            "stream": false,
        });
        match (self.format, &prompt.schema) {
            (Format::Schema, Some(_)) => {
                let named = json!({"name": "reply", "schema": null});
                request["response_format"] = json!({"type": "json_schema", "json_schema": named});
            }
            (Format::Schema | Format::Object, _) => {
                request["response_format"] = json!({"type": "json_object"})
            }
            (Format::Unasked, _) => {}
        }
        if self.thinking_switch {
            request["thinking"] = json!({"type": "disabled"});
        }
        if self.template_switch {
            request["chat_template_kwargs"] = json!({"enable_thinking": false});
        }
        // The schema goes in as text, which keeps the order of its fields. Inside a message these quotes are escaped.
        let schema = format!(r#""schema":{}"#, prompt.schema.as_deref().unwrap_or("null"));
        request.to_string().replacen(r#""schema":null"#, &schema, 1)
    }

    /// Drops what a complaint names, and tells whether there is anything new to try. A complaint that has no
    /// other explanation costs the schema, and then the switches.
    pub fn give_up(&mut self, complaint: &str, is_unexplained: bool) -> bool {
        let names_format = complaint.contains("response_format") || complaint.contains("schema");
        if complaint.contains("max_completion_tokens") && self.limit_field == "max_tokens" {
            self.limit_field = "max_completion_tokens";
        } else if complaint.contains("chat_template_kwargs") && self.template_switch {
            self.template_switch = false;
        } else if complaint.contains("thinking") && self.thinking_switch {
            self.thinking_switch = false;
        } else if (names_format || is_unexplained) && self.format == Format::Schema {
            self.format = Format::Object;
        } else if names_format && self.format == Format::Object {
            self.format = Format::Unasked;
        } else if is_unexplained && (self.thinking_switch || self.template_switch) {
            self.thinking_switch = false;
            self.template_switch = false;
        } else {
            return false;
        }
        true
    }
}
