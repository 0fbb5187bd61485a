//! Results and schemas as text: whole, in one of several formats, or cut to a budget for a language model.
//!
//! `text` and `json` print one owned value. A [`Printer`] prints a whole result a chunk at a time, through `table` or,
//! for JSON and CSV, through `writer`, which reads the received bytes directly. [`brief`] keeps to a budget.

mod allowance;
mod brief;
pub(crate) mod csv;
mod json;
mod plan;
mod printer;
mod schema;
mod summary;
pub(crate) mod table;
mod temporal;
pub(crate) mod text;
mod writer;

pub use brief::{brief, brief_schema};
pub use printer::{Format, Printer};
pub use summary::{ResultJson, counted, summary};
