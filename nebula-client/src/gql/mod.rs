//! Just enough GQL to quote values and to tell what a statement does. Nothing here does I/O.

mod effect;
mod keywords;
mod literal;
mod tokens;

pub use effect::{Effect, READ_ONLY_PROCEDURES, classify};
#[cfg(feature = "client")]
pub(crate) use effect::{SessionChange, session_change};
pub use literal::{LiteralError, literal, quote_name, quote_string, with_parameters};
pub use tokens::{is_unfinished, split_statements};
