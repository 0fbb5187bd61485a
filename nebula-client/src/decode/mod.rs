//! From the bytes of an `ExecuteResponse` to values. Nothing here does I/O.
//!
//! Each wire layout is read in one place, into a borrowed [`ValueRef`]. Rows and Arrow arrays are
//! built from those readers.

pub(crate) mod borrowed;
pub(crate) mod budget;
pub(crate) mod column;
pub(crate) mod context;
pub(crate) mod elements;
pub(crate) mod error;
pub(crate) mod fields;
pub(crate) mod fixed;
pub(crate) mod geography;
pub(crate) mod list;
mod owned;
pub(crate) mod packed;
mod pages;
pub(crate) mod path;
pub(crate) mod reader;
pub(crate) mod response;
pub(crate) mod strings;
pub(crate) mod table;
pub(crate) mod types;
pub(crate) mod vector;

pub(crate) use borrowed::ValueRef;
pub(crate) use context::Context;
pub(crate) use error::Result;

/// How deeply a type, or a packed value, may nest.
pub(crate) const MAX_DEPTH: usize = 32;
