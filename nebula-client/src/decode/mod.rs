//! From the bytes of an `ExecuteResponse` to values. Nothing here does I/O.
//!
//! `response` parses the protobuf envelope, which copies no data, and makes a `table` of column types and batches.
//! To read one column of one batch, `vector` prepares it and then gives a borrowed [`ValueRef`] for any row. Each
//! wire layout is read in that one place: `owned` copies those values into `rows`, and the Arrow and JSON writers
//! take them as they are. A new type of value starts in `types` and `vector`.

pub(crate) mod budget;
pub(crate) mod column;
pub(crate) mod context;
mod deserialize;
pub(crate) mod error;
pub(crate) mod fixed;
pub(crate) mod geography;
pub(crate) mod info;
mod owned;
mod pages;
pub(crate) mod reader;
pub(crate) mod response;
pub(crate) mod rows;
pub(crate) mod strings;
pub(crate) mod table;
pub(crate) mod types;
pub(crate) mod vector;

pub(crate) use context::Context;
pub(crate) use error::Result;
pub(crate) use vector::ValueRef;

/// How deeply a type, or a packed value, may nest.
pub(crate) const MAX_DEPTH: usize = 32;
