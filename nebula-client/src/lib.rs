//! A client for [NebulaGraph](https://www.nebula-graph.io) v5, and a decoder for its columnar results.
//!
//! - A `Session` logs in over gRPC and runs GQL statements.
//! - A [`Response`] is the answer to one statement. [`Response::decode`] makes one from bytes, with no I/O.
//! - Its [`Table`] reads as owned [`Rows`], as borrowed [`Column`]s that copy nothing, or as Arrow batches.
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
//! | `client` (default) | `Session`, on Tokio, tonic and rustls |
//! | `arrow` | `Table::to_arrow` |
//! | `testing` | An encoder of results and a fake server, in the `testing` module |

#![deny(missing_docs)]

#[cfg(feature = "arrow")]
mod arrow;
#[cfg(feature = "client")]
mod client;
mod decode;
pub mod gql;
mod proto;
mod render;
mod schema;
mod status;
#[cfg(feature = "testing")]
pub mod testing;
mod value;

#[cfg(feature = "client")]
pub use client::{ConnectOptions, Error, Password, Session, TlsMode, TlsOptions};
pub use decode::borrowed::{ValueRef, VectorRef};
pub use decode::column::{Column, Values};
pub use decode::elements::{EdgeRef, NodeRef};
pub use decode::error::{DecodeError, DecodeErrorKind};
pub use decode::fields::RecordRef;
pub use decode::fixed::Scalar;
pub use decode::geography::GeographyRef;
pub use decode::list::{ListRef, MapRef};
pub use decode::path::{PathElementRef, PathRef};
pub use decode::response::{Plan, Response, Summary};
pub use decode::table::{Batch, ColumnIndex, ColumnInfo, Table};
pub use decode::types::{DataType, ElementTypes, Fields};
pub use render::payload::{
    GraphDetails, GraphEdge, GraphKind, GraphNode, GraphPayload, GraphProperty,
};
pub use render::subgraph::Subgraph;
pub use render::table::TextTable;
pub use schema::{EdgeType, GraphInfo, GraphSchema, MultiedgeKey, NodeType};
#[cfg(feature = "client")]
pub use secrecy::SecretString;
pub use status::{Status, StatusKind};
pub use value::convert::FromValue;
pub use value::element::{Edge, ElementType, Node, PathElement, Record};
pub use value::rows::{Row, RowIter, Rows};
pub use value::temporal::{Date, DateTime, Duration, Time, ZonedDateTime, ZonedTime};
pub use value::{Geography, Point, Shape, Text, Value};

#[cfg(all(doctest, feature = "client"))]
#[doc = include_str!("../README.md")]
struct Readme;
