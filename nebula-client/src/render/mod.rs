//! Values as text, tables, JSON and drawable graphs.

pub(crate) mod graph;
mod json;
mod plan;
pub(crate) mod table;
mod temporal;
pub(crate) mod text;
