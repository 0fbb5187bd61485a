//! What the model is told.

use std::num::{NonZeroU16, NonZeroU64};

use dsh_graphs::mcp::Tool;
use nebula_client::{TlsMode, credentials, policy};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::reply::{DEFAULT_ROWS, MAX_ROWS};
use crate::settings::Settings;

pub const INSTRUCTIONS: &str = "\
To query NebulaGraph: call nebula_connect once, usually with no arguments, then nebula_schema to learn the types, \
then nebula_execute. The server takes ISO GQL, not nGQL or Cypher; the gql-query-generator skill explains it. \
Return whole nodes, edges or paths unless asked for properties, so that the result can be drawn. \
Never ask for a password or pass one.";

/// The tools. The model reads these comments.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all_fields = "camelCase")]
pub enum Request {
    /// Open a session on a NebulaGraph v5 server and return its connectionId.
    /// Leave out every argument that the user did not give: the config supplies them.
    #[serde(rename = "nebula_connect")]
    Connect(ConnectRequest),
    #[serde(rename = "nebula_execute")]
    Execute(ExecuteRequest),
    /// List the graphs, and one graph's node and edge types with their labels, keys and typed properties.
    /// Call it before writing a query. It does not change the working graph.
    #[serde(rename = "nebula_schema")]
    Schema {
        /// From nebula_connect.
        connection_id: String,
        /// Default: the working graph, or the only graph.
        graph: Option<String>,
    },
    /// Close a session.
    #[serde(rename = "nebula_disconnect")]
    Disconnect {
        /// From nebula_connect.
        connection_id: String,
    },
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConnectRequest {
    host: Option<String>,
    port: Option<NonZeroU16>,
    user: Option<String>,
    /// The name of a stored password, never the password itself.
    password_ref: Option<String>,
    /// It cannot be weaker than the config.
    #[schemars(with = "Option<String>", extend("enum" = ["on", "auto", "off"]))]
    tls: Option<TlsMode>,
    /// For each statement.
    timeout_ms: Option<NonZeroU64>,
}

impl From<ConnectRequest> for policy::ConnectRequest {
    fn from(arguments: ConnectRequest) -> Self {
        let mut request = Self::default();
        request.host = arguments.host;
        request.port = arguments.port;
        request.user = arguments.user;
        request.password_ref = arguments.password_ref;
        request.tls = arguments.tls;
        request.timeout_ms = arguments.timeout_ms;
        request
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExecuteRequest {
    /// From nebula_connect.
    pub connection_id: String,
    /// The statement.
    pub gql: String,
    /// A value for each $name in the statement, such as {"name": "Ada"}.
    #[serde(default)]
    pub parameters: Map<String, Value>,
    #[schemars(description = format!("The most rows to return. Default {DEFAULT_ROWS}, at most {MAX_ROWS}."))]
    pub max_rows: Option<usize>,
    /// Default: the connection's.
    pub timeout_ms: Option<NonZeroU64>,
}

/// The tools, with what the config decides about them.
pub fn all(settings: &Settings) -> Vec<Tool> {
    let mut tools = Tool::all::<Request>();
    let [connect, execute, ..] = tools.as_mut_slice() else {
        unreachable!("there are four tools");
    };
    let password_ref = credentials::shown(&settings.password_ref).unwrap_or("from the config");
    connect.explain("host", &format!("Default {}.", settings.host));
    connect.explain("port", &format!("Default {}.", settings.port));
    connect.explain("user", &format!("Default {}.", settings.user));
    connect.explain("passwordRef", &format!("Default {password_ref}."));
    connect.explain("timeoutMs", &format!("Default {}.", settings.timeout_ms));

    let scope = if settings.allow_writes {
        "Writes are allowed."
    } else {
        "Only reads and session settings are allowed."
    };
    execute.is_read_only = !settings.allow_writes;
    execute.description = format!(
        "Run one ISO GQL statement (not nGQL or Cypher) and return a table. {scope} Name the graph with USE, \
         or once with SESSION SET GRAPH g. Example: USE g MATCH p = (a:Person WHERE a.name = $name)-[]->{{1,2}}(b) RETURN p LIMIT 20"
    );
    tools
}
