//! The code graph as tools for an agent: all that `dsh-graphify` answers, with no server around it.
//!
//! A [`Question`] is a tool's name and arguments. It deserializes from them, and derives their JSON schema.
//! [`answer`] gives its [`Reply`], with a notice if the graph is not known to be fresh. [`Status`] is the doctor.
//!
//! ```
//! # #[cfg(feature = "lang-python")] {
//! use graphify_core::tools::{self, Context, Question};
//! use graphify_core::{Control, Project};
//!
//! # let folder = tempfile::tempdir()?;
//! # let root = folder.path();
//! std::fs::write(root.join("app.py"), "def load(): ...\ndef main(): load()\n")?;
//! let project = Project::open(root)?;
//! let current = project.current(None, &Control::default())?;
//! let question: Question = serde_json::from_str(r#"{"query_graph": {"question": "who calls load"}}"#)?;
//! let reply = tools::answer(question, &Context::new(&project, &current))?;
//! assert!(reply.text.starts_with("1 caller of load"));
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod dispatch;
mod pulls;
mod question;
mod remedies;
mod reply;
mod status;

pub use pulls::{Reach, triage};
pub use question::{Page, Question, Reads, Selection};
pub use remedies::{remedy, stale_notice};
pub use reply::{Context, Framing, Reply};
pub use status::{Finding, Overall, Setup, Status, gaps};

use crate::Error;

/// What to tell a model about when to use which tool.
pub const INSTRUCTIONS: &str = "\
This project has a code graph with a text index. Ask it before you grep or read files.
- A task, an issue, an error message or a config key: query_graph with that text. It ends with the source of the best hits.
- Callers: query_graph \"who calls NAME\". It also lists every other line that has the name, so you need not grep. \
Write NAME as f, Class.method or path::f.
- Source of a function, or the outline of a class or file: get_node.
- How A leads to B: shortest_path.
- Before you change NAME: get_impact with targets. After you edit: get_impact with no arguments, for the tests to run.
- New to the project: query_graph \"overview\".
- AMBIGUOUS edges are guesses, and a mention may be a use. Code is unused only if the answer says \"Nothing uses this\".
- Call graphify_status only after an error or a notice that the graph is stale.";

/// Answers a question. A wrong argument or an unknown name gives a reply that [is an error](Reply::is_error).
pub fn answer(question: Question, context: &Context<'_>) -> Result<Reply, Error> {
    context.framed(|budget| dispatch::dispatch(question, &context.with_budget(budget)))
}
