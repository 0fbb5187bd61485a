//! Just enough GQL to quote values and to tell what a statement does. Nothing here does I/O.

mod effect;
mod keywords;
mod literal;
mod script;
#[cfg(feature = "client")]
pub(crate) mod session;
mod tokens;
mod words;

pub use effect::{Effect, classify};
pub use literal::{LiteralError, quote_name, quote_string, with_parameters};
pub use script::{is_unfinished, split_statements};
