//! Remembers answers, and bounds the work on questions that lead back to themselves.

use rustc_hash::FxHashMap;

use super::Resolver;
use super::value::{DefRef, Usage, Value};
use crate::graph::FileId;
use crate::index::facts::ExprId;
use crate::index::symbol::Symbol;

/// How deep evaluation may nest before it gives up with an unknown value.
const MAX_DEPTH: u32 = 120;
/// How many steps one question may take. Cycles that fork would take exponentially many.
const MAX_STEPS: u32 = 20_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question {
    Expr(FileId, ExprId, Usage),
    Held(DefRef),
    /// What the wildcards of a scope bring under a name.
    Imported(DefRef, Symbol, Usage),
    /// The trait, if the file imports it.
    InScope(FileId, DefRef),
}

enum Answer {
    /// It is being worked out, at this depth.
    Pending(u32),
    Known(Value),
}

#[derive(Default)]
pub struct Memo {
    answers: FxHashMap<Question, Answer>,
    /// The depth of the outermost pending question that has been asked again.
    cycle: Option<u32>,
    /// Answers that took that question's to be unknown. They hold only until it is known.
    provisional: Vec<Question>,
    depth: u32,
    steps: u32,
}

impl Memo {
    pub fn reserve(&mut self, questions: usize) {
        self.answers.reserve(questions);
    }
}

impl Resolver<'_> {
    pub fn remember(&mut self, question: Question, work: impl FnOnce(&mut Self) -> Value) -> Value {
        match self.memo.answers.get(&question) {
            Some(Answer::Known(value)) => return value.clone(),
            Some(&Answer::Pending(depth)) => {
                self.memo.cycle = Some(self.memo.cycle.map_or(depth, |outer| outer.min(depth)));
                return Value::Unknown;
            }
            None => {}
        }
        self.deeper(|resolver| {
            let depth = resolver.memo.depth;
            resolver
                .memo
                .answers
                .insert(question, Answer::Pending(depth));
            let value = work(resolver);
            let memo = &mut resolver.memo;
            memo.answers.insert(question, Answer::Known(value.clone()));
            if memo.cycle == Some(depth) {
                memo.cycle = None;
                memo.provisional.drain(..).for_each(|doubtful| {
                    memo.answers.remove(&doubtful);
                });
            } else if memo.cycle.is_some() {
                memo.provisional.push(question);
            }
            value
        })
    }

    pub fn deeper<T: Default>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        self.memo.steps = if self.memo.depth == 0 {
            0
        } else {
            self.memo.steps + 1
        };
        if self.memo.depth == MAX_DEPTH || self.memo.steps > MAX_STEPS {
            return T::default();
        }
        self.memo.depth += 1;
        let result = step(self);
        self.memo.depth -= 1;
        result
    }
}
