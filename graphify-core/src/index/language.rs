//! The types in which a language is described: [`Language`] for its syntax, [`Rules`] for its names.

pub use super::reader::Language;
pub use super::rules::*;
