//! What a question is asked of, and what comes back.

use serde_json::{Value, json};

use super::remedies::stale_notice;
use crate::{Answer, Budget, Codebase, Control, Current, Error, Project};

/// What a tool returns.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Reply {
    /// For a model or a person.
    pub text: String,
    /// The same for programs, as a JSON object.
    pub facts: Value,
    /// Whether the question was refused, or a name in it matched nothing.
    pub is_error: bool,
}

impl Reply {
    /// A reply that is only text.
    pub fn new(text: impl Into<String>, is_error: bool) -> Self {
        Self {
            text: text.into(),
            facts: json!({}),
            is_error,
        }
    }

    pub(super) fn with_facts(text: String, facts: Value) -> Self {
        Self {
            facts,
            ..Self::new(text, false)
        }
    }
}

impl From<Answer> for Reply {
    fn from(answer: Answer) -> Self {
        Self {
            text: answer.to_string(),
            is_error: !answer.found,
            facts: json!(answer),
        }
    }
}

/// Where the notice of staleness and the project's name go.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    /// In the text, and within its budget.
    Inline,
    /// Only in the facts.
    Apart,
}

/// A project with a graph that has just been checked, and how to answer from it.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub(super) project: &'a Project,
    pub(super) current: &'a Current,
    pub(super) budget: Budget,
    pub(super) control: Control<'a>,
    framing: Framing,
}

impl<'a> Context<'a> {
    /// With the default budget, and notices in the text.
    pub fn new(project: &'a Project, current: &'a Current) -> Self {
        Self {
            project,
            current,
            budget: Budget::default(),
            control: Control::default(),
            framing: Framing::Inline,
        }
    }

    /// Sets the most that a reply's text may take.
    #[must_use]
    pub fn with_budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Lets `control` stop the work.
    #[must_use]
    pub fn with_control(self, control: &Control<'a>) -> Self {
        let control = *control;
        Self { control, ..self }
    }

    /// Sets where the notices go.
    #[must_use]
    pub fn with_framing(self, framing: Framing) -> Self {
        Self { framing, ..self }
    }

    pub(super) fn codebase(&self) -> Codebase<'a> {
        Codebase::new(&self.current.graph, self.project.text()).with_control(&self.control)
    }

    /// Adds the notice of staleness and the project's name to a reply, which `answer` makes in the budget that they
    /// leave.
    pub fn framed(
        &self,
        answer: impl FnOnce(Budget) -> Result<Reply, Error>,
    ) -> Result<Reply, Error> {
        let notice = stale_notice(self.current);
        let root = self.project.location().root.to_string_lossy();
        let mut before = String::new();
        let mut after = String::new();
        if self.framing == Framing::Inline {
            before.extend(notice.as_deref().map(|notice| self.fitting(notice)));
            after = format!("\nProject: {root}");
        }
        let mut reply = answer(self.budget.less(&before).less(&after))?;
        reply.text = self.budget.cut(&format!("{before}{}{after}", reply.text));
        reply.facts["project"] = root.into();
        reply.facts["freshness"] = json!(self.current.freshness);
        reply.facts["notice"] = json!(notice);
        Ok(reply)
    }

    /// A notice that would take half of the budget keeps only its first sentence.
    fn fitting(&self, notice: &str) -> String {
        let is_crowding = self.budget.less(notice).less(notice) == Budget::tokens(0);
        match notice.split_once(". ") {
            Some((gist, _)) if is_crowding => format!("{gist}]\n"),
            _ => format!("{notice}\n"),
        }
    }
}
