//! Typed calls to a supervised server, for programs that use its answers instead of relaying them.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::child::Request;
use crate::listing::{ListKind, Listing};
use crate::wire::Object;
use crate::{Error, Json, Supervisor};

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

/// Each of these starts the server if need be, and fails with the [`Error`] that says why it has no answer.
impl Supervisor {
    /// All tools. The list is kept current in the background, so this never waits behind a call.
    pub async fn tools(&self) -> Result<Vec<Tool>, Error> {
        decode_items(&self.ready().await?.tools)
    }

    /// Calls a tool. A failure that the tool itself reports is a result with `is_error` set.
    pub async fn call_tool(&self, name: &str, arguments: Value) -> Result<ToolResult, Error> {
        let arguments = if arguments.is_null() {
            json!({})
        } else {
            arguments
        };
        decode(
            &self
                .request(
                    "tools/call",
                    json!({ "name": name, "arguments": arguments }),
                )
                .await?,
        )
    }

    /// All resources, from every page. A server without resources has none.
    pub async fn resources(&self) -> Result<Vec<Resource>, Error> {
        self.start();
        decode_items(&self.list(ListKind::Resources).await?)
    }

    /// The contents of a resource.
    pub async fn read_resource(&self, uri: &str) -> Result<Vec<Resource>, Error> {
        #[derive(Deserialize)]
        struct Read {
            contents: Vec<Resource>,
        }
        Ok(decode::<Read>(
            &self
                .request("resources/read", json!({ "uri": uri }))
                .await?,
        )?
        .contents)
    }

    /// Makes any request, and returns the result as the server wrote it.
    pub async fn request(&self, method: &str, params: impl Into<Json>) -> Result<Json, Error> {
        self.request_with_progress(method, params, |_| {}).await
    }

    /// Like [`request`](Self::request), and calls `on_progress` with the params of each notification
    /// for the `_meta.progressToken` in `params`.
    pub async fn request_with_progress(
        &self,
        method: &str,
        params: impl Into<Json>,
        on_progress: impl Fn(Json) + Send + Sync + 'static,
    ) -> Result<Json, Error> {
        let params = params.into();
        let members = Object::of(Some(&params));
        let token = Object::of(members.get("_meta")).remove("progressToken");
        let request = Request {
            tool: members.read("name").filter(|_| method == "tools/call"),
            progress: token.map(|token| (token, Arc::new(on_progress) as _)),
            ..Request::new(method, Some(params))
        };
        self.start();
        self.send(&request).await
    }

    pub(crate) async fn list(&self, kind: ListKind) -> Result<Listing, Error> {
        Listing::fetch(kind, |request| async move { self.send(&request).await }).await
    }
}

fn decode<T: DeserializeOwned>(reply: &Json) -> Result<T, Error> {
    reply
        .parse()
        .map_err(|error| Error::BadReply(format!("has the wrong shape: {error}")))
}

fn decode_items<T: DeserializeOwned>(listing: &Listing) -> Result<Vec<T>, Error> {
    listing.items.iter().map(|(_, item)| decode(item)).collect()
}
