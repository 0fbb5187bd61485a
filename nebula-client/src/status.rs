//! The server's status codes, and what to do about the common ones.

use std::fmt;

use crate::proto::{common, text};

/// The outcome of a statement or a login, as the server reports it.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Status {
    /// Five characters, of which the first two are the class. Only `00000` is success.
    pub code: String,
    /// The server's explanation.
    pub message: String,
}

/// The status codes that callers commonly act on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum StatusKind {
    /// `00000`.
    Success,
    /// `NH001`, `NH007`: wrong user or password.
    BadCredentials,
    /// `NH004`, `NH005`, `NH009`: the user is disabled or locked, or must change the password.
    AccountBlocked,
    /// `NE002`: the server refused the protocol version.
    ProtocolRefused,
    /// `NR405`: the session expired or was killed.
    SessionNotFound,
    /// `NR406`: the session's previous statement is still running.
    SessionBusy,
    /// `NS209`: the query names no graph, and the session has none.
    NoWorkingGraph,
    /// `01G03`.
    GraphNotFound,
    /// `01G04`.
    GraphTypeNotFound,
    /// `42001`.
    Syntax,
    /// `42N18`.
    UndefinedVariable,
    /// `NS003`.
    UndefinedParameter,
    /// `NB101`: the user lacks a privilege.
    PermissionDenied,
    /// `NR301`.
    OutOfMemory,
    /// `NR302`.
    Cancelled,
    /// `ND005`: a storage leader changed.
    LeaderChanged,
    /// `NC308`, `ND001`, `ND009`, `ND012`, `ND013`: the catalog or a storage partition is not ready, as just after
    /// `CREATE GRAPH`.
    NotReady,
    /// Class `22`, `NS208`, and the codes of broken keys and constraints: a value of the statement is at fault.
    BadData,
    /// Any other failure.
    Other,
}

impl Status {
    pub(crate) fn from_proto(status: &common::Status) -> Self {
        Self {
            code: text(&status.code),
            message: text(&status.message),
        }
    }

    /// Whether the code is `00000`. Class `01` is a warning in ISO GQL, but here it is a failure.
    pub fn is_success(&self) -> bool {
        self.kind() == StatusKind::Success
    }

    /// The meaning of the code.
    pub fn kind(&self) -> StatusKind {
        match self.code.as_str() {
            "00000" => StatusKind::Success,
            "NH001" | "NH007" => StatusKind::BadCredentials,
            "NH004" | "NH005" | "NH009" => StatusKind::AccountBlocked,
            "NE002" => StatusKind::ProtocolRefused,
            "NR405" => StatusKind::SessionNotFound,
            "NR406" => StatusKind::SessionBusy,
            "NS209" => StatusKind::NoWorkingGraph,
            "01G03" => StatusKind::GraphNotFound,
            "01G04" => StatusKind::GraphTypeNotFound,
            "42001" => StatusKind::Syntax,
            "42N18" => StatusKind::UndefinedVariable,
            "NS003" => StatusKind::UndefinedParameter,
            "NB101" => StatusKind::PermissionDenied,
            "NR301" => StatusKind::OutOfMemory,
            "NR302" => StatusKind::Cancelled,
            "ND005" => StatusKind::LeaderChanged,
            "NC308" | "ND001" | "ND009" | "ND012" | "ND013" => StatusKind::NotReady,
            "NS208" | "ND002" | "ND003" | "ND008" | "ND014" | "NR202" | "NR203" | "NR205"
            | "NR206" | "NR207" => StatusKind::BadData,
            code if code.starts_with("22") => StatusKind::BadData,
            _ => StatusKind::Other,
        }
    }

    /// What to try next, for the common codes.
    pub fn hint(&self) -> Option<&'static str> {
        Some(match self.kind() {
            StatusKind::BadCredentials => {
                "Check the user and the password. Repeated failures can lock the account."
            }
            StatusKind::AccountBlocked => {
                "An administrator must enable or unlock the user, or reset its password."
            }
            StatusKind::ProtocolRefused => {
                "This client speaks the protocol of NebulaGraph 5.0 to 5.3."
            }
            StatusKind::SessionNotFound => "The session expired or was killed. Connect again.",
            StatusKind::SessionBusy => {
                "The previous statement is still running. Wait for it, or connect again."
            }
            StatusKind::NoWorkingGraph => {
                "Start the query with `USE <graph>`, or first run `SESSION SET GRAPH <graph>`."
            }
            StatusKind::GraphNotFound => "`SHOW GRAPHS` lists the graphs.",
            StatusKind::GraphTypeNotFound => {
                "The graph_type column of `SHOW GRAPHS` has each graph's type."
            }
            StatusKind::Syntax => {
                "The server takes ISO GQL, not nGQL or Cypher: compare with `=`, write `-[]->{1,3}` for hops and \
                 `RETURN ... NEXT` for WITH, and put reserved words in backquotes."
            }
            StatusKind::UndefinedVariable => {
                "Check the name. After NEXT, only the columns just returned exist."
            }
            StatusKind::UndefinedParameter => "Pass a value for each `$name` in the statement.",
            StatusKind::PermissionDenied => "An administrator must grant this user the privilege.",
            StatusKind::OutOfMemory | StatusKind::Cancelled => {
                "Narrow the query: filter sooner, bound the hops, add a LIMIT."
            }
            StatusKind::LeaderChanged => {
                "The cluster is changing leaders. A read can be run again."
            }
            StatusKind::NotReady => {
                "A new graph takes a moment to become ready. Run it again shortly."
            }
            StatusKind::Success => return None,
            StatusKind::BadData | StatusKind::Other => match self.code.as_str() {
                "42N47" => "A CALL must go on to `RETURN` or `FINISH`.",
                "42N57" | "42N48" => "Send session settings and DDL alone, one for each request.",
                "NS208" => {
                    "Properties are strictly typed. Pass the right type, or use `CAST(x AS <type>)`."
                }
                "NS248" => "After DISTINCT or grouping, sort by the returned aliases.",
                "G1000" => "The node still has edges. `DETACH DELETE` removes them too.",
                _ => return None,
            },
        })
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {}", self.code, self.message)
    }
}

impl std::error::Error for Status {}
