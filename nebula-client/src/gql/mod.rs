//! Just enough GQL to quote values and to tell what a statement does. Nothing here does I/O.
//!
//! One tokenizer, `tokens`, serves the read-only guard, the splitting of scripts, completion, and what a session must
//! know of its statements. A keyword that the guard should accept in a read goes in `keywords`.

mod completion;
mod effect;
mod keywords;
pub(crate) mod literal;
mod script;
#[cfg(feature = "client")]
pub(crate) mod session;
mod tokens;
mod words;

pub use completion::{Completion, Expected};
pub use effect::{Effect, classify};
pub use literal::{
    LiteralError, quote_graph, quote_name, quote_string, with_parameters, without_parameters,
};
pub use script::{is_unfinished, split_statements, statements_with_lines};
