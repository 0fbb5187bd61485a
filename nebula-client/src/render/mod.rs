//! Values as text, tables, JSON and drawable graphs.

mod json;
pub(crate) mod payload;
mod plan;
pub(crate) mod subgraph;
pub(crate) mod table;
mod temporal;
pub(crate) mod text;
