//! What the model is told.

use dsh_graphs::mcp::{Param, Tool};

use super::reply::{DEFAULT_ROWS, MAX_ROWS};
use crate::credentials;
use crate::settings::Settings;

pub const CONNECT: &str = "nebula_connect";
pub const EXECUTE: &str = "nebula_execute";
pub const SCHEMA: &str = "nebula_schema";
const DISCONNECT: &str = "nebula_disconnect";

pub const INSTRUCTIONS: &str = "\
To query NebulaGraph: call nebula_connect once, usually with no arguments, then nebula_schema to learn the types, \
then nebula_execute. The server takes ISO GQL, not nGQL or Cypher; the gql-query-generator skill explains it. \
Return whole nodes, edges or paths unless asked for properties, so that the result can be drawn. \
Never ask for a password or pass one.";

pub fn all(settings: &Settings) -> Vec<Tool> {
    let connection = || Param::string("connectionId", "From nebula_connect.").required();
    let connect = Tool::new(
        CONNECT,
        "Open a session on a NebulaGraph v5 server and return its connectionId. \
         Leave out every argument that the user did not give: the config supplies them.",
        [
            Param::string("host", format!("Default {}.", settings.host)),
            Param::integer("port", format!("Default {}.", settings.port)),
            Param::string("user", format!("Default {}.", settings.user)),
            Param::string(
                "passwordRef",
                format!(
                    "The name of a stored password, never the password itself. Default {}.",
                    credentials::shown(&settings.password_ref).unwrap_or("from the config")
                ),
            ),
            Param::choice(
                "tls",
                "It may only be stricter than the config.",
                &["on", "auto", "off"],
            ),
            Param::integer(
                "timeoutMs",
                format!("For each statement. Default {}.", settings.timeout_ms),
            ),
        ],
    );
    let scope = if settings.allow_writes {
        "Writes are allowed."
    } else {
        "Only reads and session settings are allowed."
    };
    let execute = Tool::new(
        EXECUTE,
        format!(
            "Run one ISO GQL statement (not nGQL or Cypher) and return a table. {scope} Name the graph with USE, \
             or once with SESSION SET GRAPH g. Example: USE g MATCH p = (a:Person WHERE a.name = $name)-[]->{{1,2}}(b) RETURN p LIMIT 20"
        ),
        [
            connection(),
            Param::string("gql", "The statement.").required(),
            Param::object(
                "parameters",
                "A value for each $name in the statement, such as {\"name\": \"Ada\"}.",
            ),
            Param::integer(
                "maxRows",
                format!("The most rows to return. Default {DEFAULT_ROWS}, at most {MAX_ROWS}."),
            ),
            Param::integer("timeoutMs", "Default: the connection's."),
        ],
    );
    let schema = Tool::new(
        SCHEMA,
        "List the graphs, and one graph's node and edge types with their labels, keys and properties. \
         Call it before writing a query. It does not change the working graph.",
        [
            connection(),
            Param::string("graph", "Default: the working graph, or the only graph."),
        ],
    );
    let disconnect = Tool::new(DISCONNECT, "Close a session.", [connection()]);
    vec![
        connect,
        if settings.allow_writes {
            execute.writing()
        } else {
            execute
        },
        schema,
        disconnect,
    ]
}
