//! Chooses between functions of one name by the arguments of a call.

use std::cmp::Reverse;

use super::Inference;
use super::value::{Candidates, Value};
use crate::graph::FileId;
use crate::index::facts::{DefRef, Expr, ExprId};
use crate::index::rules::Overloading;

/// The points for an argument of exactly its parameter's type. Each step to a supertype costs one.
const EXACT: i32 = 10;
/// The points for an argument of a distant subtype.
const SUBTYPE: i32 = 2;
/// The points for an argument that could only fit by a library's hierarchy or a conversion.
const UNLIKELY: i32 = -1;
/// The points for an argument that cannot be of its parameter's type.
const MISMATCH: i32 = -100;

/// How well a function fits the arguments of a call. Later variants are better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Score {
    TooManyArguments,
    /// Defaults may be written in a prototype only, so too few arguments beat too many.
    MissingArguments(Reverse<usize>),
    Accepted {
        points: i32,
        is_fixed_arity: bool,
    },
}

impl Inference<'_> {
    /// The definitions that fit the arguments best, in order of preference.
    pub fn best_overloads(
        &mut self,
        file: FileId,
        functions: &Candidates,
        arguments: &[ExprId],
    ) -> Candidates {
        let mut best = Candidates::one(functions.best(), functions.found);
        if functions.all().len() == 1 {
            return best;
        }
        if self.table.rules(file).overloading == Overloading::None {
            return functions.clone();
        }
        let given: Vec<_> = arguments
            .iter()
            .map(|&argument| self.value(file, argument))
            .collect();
        let mut best_score = None;
        for &function in functions.all() {
            let labels_fit = self.labels_fit(file, function, arguments);
            let score = Some((labels_fit, self.score(function, &given)));
            if score > best_score {
                best = Candidates::one(function, functions.found);
                best_score = score;
            } else if score == best_score {
                best.push(function);
            }
        }
        best
    }

    /// Whether `function` has the labels of these arguments, in their order.
    pub fn labels_fit(&self, file: FileId, function: DefRef, arguments: &[ExprId]) -> bool {
        let table = self.table;
        let def = self.def(function);
        if table.rules(file).overloading != Overloading::ByLabel || def.is_variadic {
            return true;
        }
        let parameters = def.operands.iter();
        let mut declared = parameters.map(|&one| table.expr(function.file, one).label());
        let fits = |&argument: &ExprId| match table.expr(file, argument) {
            // A trailing lambda needs no label.
            Expr::Def(_) => true,
            argument => declared.any(|label| label == argument.label()),
        };
        def.accepts(arguments.len()) && arguments.iter().all(fits)
    }

    fn score(&mut self, function: DefRef, given: &[Value]) -> Score {
        let def = self.def(function);
        if !def.accepts(given.len()) {
            return match usize::from(def.required).checked_sub(given.len()) {
                Some(missing) => Score::MissingArguments(Reverse(missing)),
                None => Score::TooManyArguments,
            };
        }
        let mut points = 0;
        for (index, actual) in given.iter().enumerate() {
            if let Some(parameter) = def.parameter(index) {
                let declared = self.value(function.file, parameter);
                points += self.points(&declared, &actual.alternatives()[0]);
            }
        }
        Score::Accepted {
            points,
            is_fixed_arity: !def.is_variadic,
        }
    }

    /// How much it speaks for a function that it is given `actual` where it declares `declared`.
    fn points(&mut self, declared: &Value, actual: &Value) -> i32 {
        let is_concrete = |value: &Value| {
            matches!(value, Value::Instance { .. } | Value::Builtin { .. })
                && !self.is_type_parameter(value)
        };
        if !is_concrete(declared) || !is_concrete(actual) {
            return 0;
        }
        let ancestors = self.ancestors_of(actual);
        match ancestors.iter().position(|one| one.is_like(declared)) {
            Some(steps) => SUBTYPE.max(EXACT - steps as i32),
            // A library's hierarchy is not known, so one of its types may be another.
            None if declared.is_builtin() && ancestors.iter().any(Value::is_builtin) => 0,
            None if declared.is_builtin() => UNLIKELY,
            None => MISMATCH,
        }
    }
}
