//! Chooses between functions of one name by the arguments of a call.

use smallvec::SmallVec;

use super::Resolver;
use super::value::{DefRef, Named, Value};
use crate::graph::FileId;
use crate::index::facts::{DefKind, Expr, ExprId};
use crate::index::rules::Overloading;

/// The score of an argument that cannot be of its parameter's type.
const MISMATCH: i32 = -100;

impl Resolver<'_> {
    /// The definitions that fit the arguments best, in order of preference. Never empty.
    pub fn overloads(
        &mut self,
        file: FileId,
        function: &Named,
        arguments: &[ExprId],
    ) -> SmallVec<[DefRef; 2]> {
        if function.defs.len() == 1 || self.table.rules(file).overloading == Overloading::None {
            return function.defs.clone();
        }
        let given: Vec<_> = arguments
            .iter()
            .map(|&argument| self.value(file, argument))
            .collect();
        let score = |&candidate: &DefRef| {
            (
                self.labels_fit(file, candidate, arguments),
                self.score(candidate, &given),
            )
        };
        let scores: Vec<_> = function.defs.iter().map(score).collect();
        let best = scores.iter().max();
        function
            .defs
            .iter()
            .zip(&scores)
            .filter(|(_, score)| Some(*score) == best)
            .map(|(def, _)| *def)
            .collect()
    }

    /// Whether `function` has the labels of these arguments, in their order. A trailing lambda needs none.
    pub fn labels_fit(&self, file: FileId, function: DefRef, arguments: &[ExprId]) -> bool {
        let label = |file, expr| match *self.table.facts(file).expr(expr) {
            Expr::Keyword { name, .. } => Some(name),
            _ => None,
        };
        let def = self.def(function);
        let mut declared = def
            .operands
            .iter()
            .map(|&parameter| label(function.file, parameter));
        let is_lambda = |argument| matches!(self.table.facts(file).expr(argument), Expr::Def(_));
        let fits = |&argument: &ExprId| {
            is_lambda(argument) || declared.any(|own| own == label(file, argument))
        };
        self.table.rules(file).overloading != Overloading::ByLabel
            || def.is_variadic
            || def.accepts(arguments.len()) && arguments.iter().all(fits)
    }

    fn score(&mut self, candidate: DefRef, given: &[Value]) -> i32 {
        let def = self.def(candidate);
        if !def.accepts(given.len()) {
            // Defaults may be written in a prototype only, so too few arguments beat too many.
            let missing = usize::from(def.required).checked_sub(given.len());
            return missing.map_or(i32::MIN, |missing| i32::MIN / 2 - missing as i32);
        }
        let parameters = def
            .operands
            .iter()
            .chain(def.operands.last().into_iter().cycle());
        let fits = parameters.zip(given).map(|(&parameter, actual)| {
            let declared = self.value(candidate.file, parameter);
            self.fit(&declared, &actual.alternatives()[0])
        });
        2 * fits.sum::<i32>() - i32::from(def.is_variadic)
    }

    fn fit(&mut self, declared: &Value, actual: &Value) -> i32 {
        let is_parameter = |value: &Value| matches!(value, Value::Instance { def, .. } if self.def(*def).kind == DefKind::TypeParam);
        if is_parameter(declared) || is_parameter(actual) {
            return 0;
        }
        let is_builtin = |value: &Value| matches!(value, Value::Builtin { .. });
        match (declared, actual) {
            (
                Value::Instance { .. } | Value::Builtin { .. },
                Value::Instance { .. } | Value::Builtin { .. },
            ) => {
                let lineage = self.lineage_of(actual);
                match lineage
                    .iter()
                    .position(|ancestor| ancestor.is_like(declared))
                {
                    Some(steps) => 10 - steps.min(8) as i32,
                    // A library's hierarchy is not known, so one of its types may be another.
                    None if is_builtin(declared) && lineage.iter().any(is_builtin) => 0,
                    None if is_builtin(declared) => -1,
                    None => MISMATCH,
                }
            }
            _ => 0,
        }
    }
}
