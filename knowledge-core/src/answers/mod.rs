//! The four questions that agents and the command line ask, answered as text within a budget.
//!
//! This is the only part of the library that knows of wording and budgets. An answer that had to be cut
//! says how much was left out and how to get it.
//!
//! ```
//! use knowledge_core::Vault;
//! use knowledge_core::answers::{self, Budget};
//!
//! # let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("Ferry.md"), "Bicycles travel free.")?;
//! let vault = Vault::open(folder.path())?;
//!
//! let answer = answers::search(&vault, "can I take my bicycle free?", 8, Budget::AGENT)?;
//! assert_eq!(answer.text, "- Ferry · Ferry — Bicycles travel free.");
//! assert_eq!(answer.facts["results"][0]["path"], "Ferry");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod budget;
mod graph;
mod index;
mod read;
mod search;

pub use budget::Budget;
pub use graph::graph;
pub use index::{IndexOptions, index, map};
pub use read::read;
pub use search::search;

/// The same facts in two forms.
#[derive(Debug, Clone)]
pub struct Answer {
    /// For a model or a person.
    pub text: String,
    /// For a program.
    pub facts: serde_json::Value,
}

impl Answer {
    fn new(text: &str, facts: serde_json::Value) -> Self {
        Self {
            text: text.trim_end().to_owned(),
            facts,
        }
    }
}
