//! Finds the type of a parameter that declares none, from what the function's callers give for it.

use super::Inference;
use super::value::{Found, Value};
use crate::graph::FileId;
use crate::index::facts::{DefRef, Expr, ExprId};
use crate::index::link::limits::Limit;
use crate::index::link::lookup::Usage;
use crate::index::rules::MemberScope;
use crate::index::symbol::Symbol;

impl Inference<'_> {
    /// The project's type that the callers of `function` agree on for one of its parameters.
    pub(super) fn passed(&mut self, function: DefRef, index: usize, name: Symbol) -> Value {
        let calls = self.table.calls_of(function);
        // A function with very many callers is taken to accept anything.
        if calls.is_empty() || !Limit::CallerDepth.allows(self.caller_depth + 1) {
            return Value::Unknown;
        }
        self.caller_depth += 1;
        let mut agreed = Value::Unknown;
        for (file, call) in calls {
            let Expr::Call { callee, arguments } = self.table.expr(file, call) else {
                continue;
            };
            let Some(argument) = self.argument(file, arguments, index, name) else {
                continue;
            };
            if argument == ExprId::UNKNOWN || !self.is_plain_call_of(function, file, *callee) {
                continue;
            }
            let Some(given) = self.value(file, argument).known() else {
                continue;
            };
            if agreed.is_known() && !given.is_like(&agreed) {
                agreed = Value::Unknown;
                break;
            }
            agreed = given;
        }
        self.caller_depth -= 1;
        match agreed {
            Value::Instance { .. } => agreed,
            _ => Value::Unknown,
        }
    }

    /// Whether `callee` is `function`, called so that arguments and parameters line up.
    fn is_plain_call_of(&mut self, function: DefRef, file: FileId, callee: ExprId) -> bool {
        let Value::Named(called) = self.evaluate(file, callee, Usage::Call) else {
            return false;
        };
        let owner = self.table.parent(function);
        let rules = self.table.rules(function.file);
        if rules.is_named_constructor(self.def(function).name) {
            return called.best() == owner;
        }
        // `Base.method(self, x)` gives the receiver as an argument.
        let is_shifted = called.found == Found::ByName
            && self.table.rules(file).member_scope != MemberScope::ImplicitSelf
            && self.def(owner).kind.is_type();
        called.best() == function && !is_shifted
    }

    /// The argument for the parameter at `index`, which may also be given by its `name`.
    fn argument(
        &self,
        file: FileId,
        arguments: &[ExprId],
        index: usize,
        name: Symbol,
    ) -> Option<ExprId> {
        let label = |argument: ExprId| self.table.expr(file, argument).label();
        if let Some(&named) = arguments.iter().find(|&&one| label(one) == Some(name)) {
            return Some(named);
        }
        let positional = arguments.get(index).copied();
        positional.filter(|&argument| label(argument).is_none())
    }
}
