//! Remembers answers, and bounds the work on questions that lead back to themselves.

use rustc_hash::FxHashMap;

use super::value::Value;
use crate::graph::FileId;
use crate::index::facts::{DefRef, ExprId};
use crate::index::link::limits::Limit;
use crate::index::link::lookup::Usage;
use crate::index::symbol::Symbol;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question {
    Expr(FileId, ExprId, Usage),
    /// What a variable holds or a function returns.
    TypeOf(DefRef),
    /// What the wildcards of a scope bring under a name.
    Imported(DefRef, Symbol, Usage),
    /// The trait, if the file imports it.
    InScope(FileId, DefRef),
}

enum Answer {
    /// It is being worked out, at this depth.
    Pending(usize),
    Known(Value),
}

#[derive(Default)]
pub struct Memo {
    answers: FxHashMap<Question, Answer>,
    /// The depth of the outermost pending question that has been asked again.
    cycle: Option<usize>,
    /// Answers that took that question's to be unknown. They hold only until it is known.
    provisional: Vec<Question>,
    depth: usize,
    /// The steps taken since the depth was last zero.
    steps: usize,
}

impl Memo {
    pub fn reserve(&mut self, questions: usize) {
        self.answers.reserve(questions);
    }

    /// The earlier answer, which is unknown if the question is still being worked out.
    pub fn recall(&mut self, question: Question) -> Option<Value> {
        match *self.answers.get(&question)? {
            Answer::Known(ref value) => Some(value.clone()),
            Answer::Pending(depth) => {
                self.cycle = Some(self.cycle.map_or(depth, |outer| outer.min(depth)));
                Some(Value::Unknown)
            }
        }
    }

    pub fn begin(&mut self, question: Question) {
        self.answers.insert(question, Answer::Pending(self.depth));
    }

    pub fn finish(&mut self, question: Question, answer: Value) {
        self.answers.insert(question, Answer::Known(answer));
        if self.cycle == Some(self.depth) {
            self.cycle = None;
            for doubtful in self.provisional.drain(..) {
                self.answers.remove(&doubtful);
            }
        } else if self.cycle.is_some() {
            self.provisional.push(question);
        }
    }

    /// Goes one level deeper, if the limits allow it.
    pub fn enter(&mut self) -> bool {
        self.steps = if self.depth == 0 { 0 } else { self.steps + 1 };
        let is_allowed = Limit::Depth.allows(self.depth + 1) && Limit::Steps.allows(self.steps);
        if is_allowed {
            self.depth += 1;
        }
        is_allowed
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }
}
