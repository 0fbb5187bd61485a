//! A client for [NebulaGraph](https://www.nebula-graph.io) v5, and a decoder for its columnar results.
//!
//! - A `Session` logs in to a server or a cluster over gRPC, and runs GQL statements. A `Pool` lends sessions to many
//!   tasks, a `Transaction` rolls back unless it is committed, and a `Scan` streams a whole node or edge type.
//! - A [`Response`] is the answer to one statement. [`Response::decode`] makes one from bytes, with no I/O.
//! - Its [`Table`] reads as owned [`Rows`], as borrowed [`columns`] that copy nothing, or as Arrow batches.
//!   [`render`] prints it as a table, JSON or CSV.
//!
//! ```
//! use nebula_client::Response;
//!
//! # let bytes = &include_bytes!("../tests/vectors/45_show_graphs.bin")[..];
//! let table = Response::decode(bytes)?.table.expect("SHOW GRAPHS returns rows");
//!
//! // Owned rows, with typed access or serde.
//! let rows = table.rows()?;
//! let names: Vec<&str> = rows.iter().map(|row| row.get("name")).collect();
//! assert_eq!(names, ["movie", "#movie"]);
//!
//! // Borrowed columns, a batch at a time.
//! for batch in table.batches() {
//!     for owner in batch.column("owner")?.strings()? {
//!         assert_eq!(owner?, Some("root"));
//!     }
//! }
//! # Ok::<(), nebula_client::DecodeError>(())
//! ```
//!
//! Any bytes give values or a [`DecodeError`] that names the column, within the
//! [output budget](Table::set_output_budget).
//!
//! | Feature | Adds |
//! |---|---|
//! | `client` (default) | `Session`, `Pool`, `Transaction` and `Scan`, on Tokio, tonic and rustls |
//! | `arrow` | `Table::to_arrow` |
//! | `import` | Loading CSV and JSON Lines over a pool, in the `import` module |
//! | `credentials` | Passwords by name, in the `credentials` module |
//! | `policy` | Limits on what an untrusted caller may ask for, in the `policy` module |
//! | `parallel` | `Printer::parallel`, on rayon |
//! | `testing` | An encoder of results and a fake server, in the `testing` module |

#![deny(missing_docs)]

#[cfg(feature = "arrow")]
mod arrow;
#[cfg(feature = "client")]
mod client;
#[cfg(feature = "credentials")]
pub mod credentials;
mod decode;
pub mod gql;
#[cfg(feature = "import")]
pub mod import;
#[cfg(feature = "policy")]
pub mod policy;
mod proto;
pub mod render;
mod schema;
mod status;
mod subgraph;
#[cfg(feature = "testing")]
pub mod testing;
mod value;

/// Columns and values that point into the received bytes, from [`Table::batches`].
pub mod columns {
    pub use crate::decode::column::{Column, Values};
    pub use crate::decode::fixed::Scalar;
    pub use crate::decode::geography::GeographyRef;
    pub use crate::decode::table::Batch;
    pub use crate::decode::types::{ElementTypes, Fields};
    pub use crate::decode::vector::elements::{EdgeRef, NodeRef};
    pub use crate::decode::vector::list::{ListRef, MapRef};
    pub use crate::decode::vector::path::{PathElementRef, PathRef};
    pub use crate::decode::vector::record::RecordRef;
    pub use crate::decode::vector::{ValueRef, VectorRef};
}

#[cfg(feature = "client")]
pub use client::{
    Address, ConnectOptions, Error, Password, Pool, PoolOptions, PoolStatus, PooledSession, Scan,
    ScanOptions, Session, Statement, TlsMode, TlsOptions, Transaction,
};
pub use decode::error::{DecodeError, DecodeErrorKind};
pub use decode::info::{ColumnIndex, ColumnInfo};
pub use decode::response::{ExplainType, Plan, Response, Summary};
pub use decode::rows::{Row, RowIter, Rows};
pub use decode::table::Table;
pub use decode::types::DataType;
pub use jiff;
pub use render::table::TextTable;
pub use schema::{
    EdgeType, GraphInfo, GraphSchema, MultiedgeKey, NodeType, Property, SchemaReport,
};
#[cfg(any(feature = "client", feature = "credentials"))]
pub use secrecy::SecretString;
pub use status::{Status, StatusKind};
pub use subgraph::{Subgraph, SubgraphNode};
pub use value::{
    Date, DateTime, Edge, ElementType, FromValue, Geography, Interval, Node, PathElement, Point,
    Record, Shape, Text, Time, Value, ZonedDateTime, ZonedTime,
};
#[cfg(feature = "arrow")]
pub use {arrow_array, arrow_schema};

#[cfg(all(doctest, feature = "client"))]
#[doc = include_str!("../README.md")]
struct Readme;
