//! Type inference: what an expression denotes, and what that holds.
//!
//! There is no solver. An expression is evaluated on demand, from its operands, and the answer is
//! remembered. Two operations alternate:
//!
//! - [`Inference::evaluate`] gives what an expression *denotes*. For a name, its definitions.
//! - [`Inference::type_of`] goes from definitions to what they *hold*. For a variable, its type.
//!
//! ```text
//! def open_store() -> Store[Order]: ...
//! store = open_store()
//! store.first().total()                   # what is `total`?
//! ```
//!
//! 1. The reader has replaced the local variable, so this is `open_store().first().total`.
//! 2. `open_store` is looked up ([`names`]) and called ([`calls`]): an instance of `Store[Order]`.
//! 3. `first` is found in `Store` or one of its [`ancestors`] ([`members`]), with `T` bound to `Order`.
//! 4. It returns `T`, for which `Order` is substituted ([`generics`]).
//! 5. `total` is found in `Order`.
//!
//! Dependencies are not read. A library's container is followed by its language's list of
//! meanings ([`library`]), and a framework's by its list of generic [`bases`]. Anything else from
//! outside is only known to be outside. What cannot be worked out is [`Value::Unknown`], as is an
//! answer that depends on itself ([`memo`]).

mod ancestors;
mod bases;
mod callees;
mod callers;
mod calls;
mod evaluate;
mod extensions;
mod generics;
mod library;
mod members;
mod memo;
mod names;
mod overloads;
mod steps;
mod traits;
mod value;

use std::rc::Rc;

use memo::{Memo, Question};
use rustc_hash::{FxHashMap, FxHashSet};
pub use value::{Candidates, Found, Origin, Value};

use super::table::Table;
use crate::graph::FileId;
use crate::index::facts::{Def, DefRef};
use crate::index::symbol::Symbol;

/// Answers questions on behalf of one file.
///
/// Methods take the `file` that an expression is written in, which may be any file that the
/// question leads through.
pub struct Inference<'t> {
    table: &'t Table<'t>,
    /// The file being linked. Of several definitions of a name, the one nearest to it wins.
    origin: FileId,
    memo: Memo,
    ancestors: FxHashMap<DefRef, Rc<[Value]>>,
    /// The spaces whose extension functions each file sees.
    visible_spaces: FxHashMap<FileId, Vec<Symbol>>,
    /// The files that `origin` includes, once that has mattered.
    included: Option<FxHashSet<FileId>>,
    /// How many searches of a function's callers are under way.
    caller_depth: usize,
}

impl<'t> Inference<'t> {
    pub fn new(table: &'t Table<'t>, origin: FileId) -> Self {
        Self {
            table,
            origin,
            memo: Memo::default(),
            ancestors: FxHashMap::default(),
            visible_spaces: FxHashMap::default(),
            included: None,
            caller_depth: 0,
        }
    }

    /// Makes room for the answers to all of the file's expressions.
    pub fn reserve(&mut self) {
        self.memo.reserve(self.table.facts(self.origin).exprs.len());
    }

    fn def(&self, def: DefRef) -> &'t Def {
        self.table.def(def)
    }

    /// The answer to `question`, which `work` gives if it has not been asked before.
    fn remember(&mut self, question: Question, work: impl FnOnce(&mut Self) -> Value) -> Value {
        if let Some(answer) = self.memo.recall(question) {
            return answer;
        }
        self.deeper(|inference| {
            inference.memo.begin(question);
            let answer = work(inference);
            inference.memo.finish(question, answer.clone());
            answer
        })
    }

    /// Takes a step that may recurse, unless the limits have been reached.
    fn deeper<T: Default>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        if !self.memo.enter() {
            return T::default();
        }
        let result = step(self);
        self.memo.leave();
        result
    }
}
