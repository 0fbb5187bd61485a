//! What the YAML parser does not do for configs and patches: DSH's expressions, and hints at mistakes.

mod expressions;
mod mistakes;

pub use expressions::{
    holds_expression, is_expression, parse_with_expressions, refuse_expressions, to_text,
};
pub use mistakes::refuse_misread;
