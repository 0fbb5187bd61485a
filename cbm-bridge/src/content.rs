//! A server's answers as types, for programs that use them instead of relaying them.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::Error;
use crate::listing::Listing;
use crate::wire::Json;

/// A tool that a server offers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Tool {
    /// The name to call it by.
    pub name: String,
    /// What it does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The JSON Schema of its arguments.
    #[serde(default)]
    pub input_schema: Value,
    /// Its other members.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

/// What a tool returned.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolResult {
    /// Its content blocks.
    #[serde(default)]
    pub content: Vec<Value>,
    /// The same answer for programs, if the tool gives one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub structured_content: Option<Value>,
    /// Whether the tool reports a failure.
    #[serde(default)]
    pub is_error: bool,
    /// Its other members.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

impl ToolResult {
    /// The text blocks, joined by newlines.
    pub fn text(&self) -> String {
        self.content
            .iter()
            .filter_map(|block| block["text"].as_str())
            .collect::<Vec<_>>()
            .join("\n")
    }
}

/// A resource that a server lists, or a part of one that was read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Resource {
    /// The address to read it by.
    pub uri: String,
    /// Its name, in a list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// What it holds, in a list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Its media type.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mime_type: Option<String>,
    /// Its content, once read, unless that is binary and in `other["blob"]`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Its other members.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

pub(crate) fn decode<T: DeserializeOwned>(reply: &Json) -> Result<T, Error> {
    reply
        .parse()
        .map_err(|error| Error::WrongShape(error.into()))
}

pub(crate) fn decode_items<T: DeserializeOwned>(listing: &Listing) -> Result<Vec<T>, Error> {
    listing.items.iter().map(|(_, item)| decode(item)).collect()
}
