//! The protobuf envelope of an answer: its status, its table and its summary.

use std::time::Duration;

use bytes::Bytes;
use prost::Message;
use serde::Serialize;

use super::Result;
use super::error::{DecodeError, DecodeErrorKind};
use super::rows::Rows;
use super::table::Table;
use crate::proto::{graph, text};
use crate::status::Status;

/// The server's answer to one statement.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Response {
    /// Whether the statement succeeded.
    pub status: Status,
    /// The rows. A write or a session setting has none.
    pub table: Option<Table>,
    /// Timing, counts and the plan.
    pub summary: Summary,
    /// Where a `cursor_node_scan` or `cursor_edge_scan` goes on. Empty at the end, and for all other statements.
    pub cursor: String,
    /// The size of the serialized message, in bytes.
    pub message_len: usize,
}

impl Response {
    /// Reads a serialized `ExecuteResponse`, without the five bytes of gRPC framing.
    ///
    /// The table keeps `bytes` and points into them; nothing is copied.
    pub fn decode(bytes: impl Into<Bytes>) -> Result<Self> {
        let bytes = bytes.into();
        let message_len = bytes.len();
        let not_a_response = || DecodeError::new(None, DecodeErrorKind::Protobuf);
        let message = graph::ExecuteResponse::decode(bytes)
            .map_err(|error| not_a_response().caused_by(error))?;
        let Some(status) = message.status else {
            return Err(not_a_response().caused_by("it has no status"));
        };
        let table = message
            .result
            .and_then(|result| Some(Table::new(result.meta?, result.batch, message_len)));
        Ok(Self {
            status: Status::from_proto(&status),
            table: table.transpose()?,
            summary: message.summary.map(Summary::new).unwrap_or_default(),
            cursor: text(&message.cursor),
            message_len,
        })
    }

    /// Every row, as owned values. A response without a table has no rows and no columns.
    pub fn rows(&self) -> Result<Rows> {
        self.table
            .as_ref()
            .map_or_else(|| Ok(Rows::default()), Table::rows)
    }
}

/// What the server reports beside the rows.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The time that the statement took on the server.
    pub server_time: Duration,
    /// Nodes inserted, changed or deleted.
    pub affected_nodes: i64,
    /// Edges inserted, changed or deleted.
    pub affected_edges: i64,
    /// The files that an export wrote.
    pub exported_paths: Vec<String>,
    /// The records that an export wrote.
    pub exported_records: i64,
    /// The number of warnings.
    pub warnings: i64,
    /// What a procedure logged.
    pub log: String,
    /// How the plan was asked for, if it was.
    pub explain_type: Option<ExplainType>,
    /// The root of the plan, after `EXPLAIN` or `PROFILE`.
    pub plan: Option<Plan>,
}

impl Summary {
    fn new(summary: graph::Summary) -> Self {
        let microseconds = summary
            .elapsed_time
            .unwrap_or_default()
            .total_server_time_us;
        let stats = summary.query_stats.unwrap_or_default();
        Self {
            server_time: Duration::from_micros(microseconds.try_into().unwrap_or(0)),
            affected_nodes: stats.num_affected_nodes,
            affected_edges: stats.num_affected_edges,
            exported_paths: stats.exported_paths.iter().map(|path| text(path)).collect(),
            exported_records: stats.num_exported_records,
            warnings: summary.num_warnings,
            log: text(&summary.log_stream),
            explain_type: ExplainType::new(&summary.explain_type),
            plan: summary
                .plan_info
                .filter(|plan| *plan != graph::PlanInfo::default())
                .map(Plan::new),
        }
    }
}

/// The prefix that made a statement return its plan.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ExplainType {
    /// `EXPLAIN`.
    Explain,
    /// `EXPLAIN VERBOSE`.
    ExplainVerbose,
    /// `PROFILE`, which also runs the statement and measures each operator.
    Profile,
    /// `PROFILE VERBOSE`.
    ProfileVerbose,
}

impl ExplainType {
    fn new(name: &[u8]) -> Option<Self> {
        match name {
            b"explain" => Some(Self::Explain),
            b"explain_verbose" => Some(Self::ExplainVerbose),
            b"profile" => Some(Self::Profile),
            b"profile_verbose" => Some(Self::ProfileVerbose),
            _ => None,
        }
    }
}

/// One operator of a plan. The measurements are zero unless the statement was profiled.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Plan {
    /// Its id within the plan.
    pub id: String,
    /// The operator, such as `Project`.
    pub name: String,
    /// Its arguments.
    pub details: String,
    /// The columns that it produces.
    pub columns: Vec<String>,
    /// The time that it ran.
    pub time_ms: f64,
    /// The rows that it produced.
    pub rows: i64,
    /// The memory that it used.
    pub memory_kib: f64,
    /// The time that it waited.
    pub blocked_ms: f64,
    /// The operators that feed it.
    pub children: Vec<Plan>,
}

impl Plan {
    // The protobuf parser's recursion limit bounds the depth.
    fn new(plan: graph::PlanInfo) -> Self {
        Self {
            id: text(&plan.id),
            name: text(&plan.name),
            details: text(&plan.details),
            columns: plan.columns.iter().map(|column| text(column)).collect(),
            time_ms: plan.time_ms,
            rows: plan.rows,
            memory_kib: plan.memory_kib,
            blocked_ms: plan.blocked_ms,
            children: plan.children.into_iter().map(Self::new).collect(),
        }
    }
}
