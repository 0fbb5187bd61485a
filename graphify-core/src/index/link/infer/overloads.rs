//! Chooses between functions of one name by the arguments of a call.
//!
//! Each argument is paired with its parameter and given a [`Fit`]. The function with the most points
//! wins. Types are often unknown, so a poor fit only loses to a better one, and excludes nothing.

use std::cmp::Reverse;

use super::Inference;
use super::value::{Candidates, Found, Value};
use crate::graph::FileId;
use crate::index::facts::{DefKind, DefRef, Expr, ExprId};
use crate::index::link::limits::Limit;
use crate::index::rules::{Imports, Meaning, Overloading};
use crate::index::symbol::Symbol;

/// How well a value fits a declared type. Later variants are better.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Mismatch,
    /// Only through a conversion, such as from one number to a narrower one.
    Converted,
    /// A type is not known, or both are a library's and how they are related is not.
    Unknown,
    /// The declared type takes anything.
    Top,
    /// The declared type is a type parameter.
    Generic,
    /// Of the declared type, or of a subtype that is so many steps from it.
    Subtype(Reverse<usize>),
}

impl Fit {
    const EXACT: Self = Self::Subtype(Reverse(0));

    fn points(self) -> i32 {
        match self {
            Self::Mismatch => -200,
            Self::Converted => -10,
            // A library's type that may well fit is more specific than one that takes anything.
            Self::Top => -1,
            Self::Unknown => 0,
            Self::Generic => 1,
            Self::Subtype(Reverse(steps)) => 20 - steps.min(16) as i32,
        }
    }
}

/// How well a function fits the arguments of a call. Later variants are better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Score {
    TooManyArguments,
    /// Defaults may be written in a prototype only, so too few arguments beat too many.
    MissingArguments(Reverse<usize>),
    Accepted {
        points: i32,
        is_fixed_arity: bool,
        defaults_used: Reverse<usize>,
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
        let mut best_score = None;
        for &function in functions.all() {
            let labels_fit = self.labels_fit(file, function, arguments);
            let score = Some((labels_fit, self.score(file, function, functions, arguments)));
            if score > best_score {
                best = Candidates::one(function, functions.found);
                best_score = score;
            } else if score == best_score {
                best.push(function);
            }
        }
        best
    }

    /// Whether any of `functions` takes so many arguments, and none that cannot be of its type.
    pub(super) fn any_fits(
        &mut self,
        file: FileId,
        functions: &Candidates,
        arguments: &[ExprId],
    ) -> bool {
        functions.all().iter().any(|&function| {
            self.def(function).kind != DefKind::Function
                || matches!(
                    self.score(file, function, functions, arguments),
                    Score::Accepted { points, .. } if points > Fit::Mismatch.points() / 2
                )
        })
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

    /// The type of the parameter that takes the argument at `index`, which may have a label.
    pub(super) fn parameter_for(
        &self,
        function: DefRef,
        index: usize,
        label: Option<Symbol>,
    ) -> Option<ExprId> {
        let def = self.def(function);
        let mut parameters = def.operands.iter().copied();
        match label {
            None => def.parameter(index),
            Some(Symbol::TRAILING) => parameters.next_back(),
            Some(_) => parameters.find(|&one| self.table.expr(function.file, one).label() == label),
        }
    }

    fn score(
        &mut self,
        file: FileId,
        function: DefRef,
        among: &Candidates,
        mut arguments: &[ExprId],
    ) -> Score {
        let def = self.def(function);
        if def.takes_receiver && among.found == Found::ByName {
            arguments = arguments.get(1..).unwrap_or_default();
        }
        if !def.accepts(arguments.len()) && !self.prototype_accepts(function, arguments.len()) {
            return match usize::from(def.required).checked_sub(arguments.len()) {
                Some(missing) => Score::MissingArguments(Reverse(missing)),
                None => Score::TooManyArguments,
            };
        }
        let mut points = 0;
        for (index, &argument) in arguments.iter().enumerate() {
            let label = self.table.expr(file, argument).label();
            let mut parameter = self.parameter_for(function, index, label);
            if parameter.is_none() {
                // An override may rename its parameters, so a wrong label does not rule it out.
                points += 2 * Fit::Converted.points();
                parameter = def.parameter(index);
            }
            let Some(parameter) = parameter else { continue };
            let mut declared = self.value(function.file, parameter);
            // What the receiver's type has bound is no longer generic.
            if let Some(ty) = declared.instance_def()
                && let Some((_, bound)) = among.bindings.iter().find(|(own, _)| *own == ty)
            {
                declared = bound.clone();
            }
            let given = self.table.facts(file).unlabelled(argument);
            let taken = self.table.facts(function.file).unlabelled(parameter);
            if let Some(fit) = self.fit_of_forms(file, taken, given, &declared) {
                points += fit.points();
                continue;
            }
            let mut actual = self.value(file, argument);
            if let Value::Builtin {
                name: Symbol::SEQUENCE,
                ..
            } = actual
                && def.is_variadic
                && index + 1 == def.operands.len()
            {
                // An array can stand for all the remaining arguments.
                actual = Value::union([actual.argument(0), actual.clone()]);
            }
            points += self.fit(file, &declared, &actual, 0).points();
        }
        Score::Accepted {
            points,
            is_fixed_arity: !def.is_variadic,
            defaults_used: Reverse(def.operands.len().saturating_sub(arguments.len())),
        }
    }

    /// Whether a prototype gives `function` the defaults with which it takes `count` arguments.
    fn prototype_accepts(&self, function: DefRef, count: usize) -> bool {
        let table = self.table;
        let def = self.def(function);
        if table.rules(function.file).imports != Imports::Textual || count > def.operands.len() {
            return false;
        }
        let space = table.space(table.parent(function));
        let namesakes = table.members_near(space, def.name, function.file).iter();
        namesakes.map(|&other| self.def(other)).any(|other| {
            other.is_function_prototype()
                && other.operands.len() == def.operands.len()
                && other.accepts(count)
        })
    }

    /// The fit of an argument to a parameter, if the way in which they are written settles it.
    fn fit_of_forms(
        &self,
        file: FileId,
        parameter: &Expr,
        argument: &Expr,
        declared: &Value,
    ) -> Option<Fit> {
        let is_by_reference = |expr| matches!(expr, &Expr::ByReference(_));
        if is_by_reference(parameter) != is_by_reference(argument) {
            return Some(Fit::Mismatch);
        }
        // A nullable number is read as a number, so this is no mismatch.
        let is_number = self.meaning(file, declared) == Some(Meaning::Number);
        (*argument == Expr::Null && is_number).then_some(Fit::Converted)
    }

    /// How well `actual` fits where `declared` is written, by the library of `file`.
    pub(super) fn fit(
        &mut self,
        file: FileId,
        declared: &Value,
        actual: &Value,
        nesting: usize,
    ) -> Fit {
        if !Limit::Nesting.allows(nesting + 1) {
            return Fit::Unknown;
        }
        if let Value::Union(alternatives) = actual {
            // The first is the likeliest, so a later one counts only if that cannot fit.
            let mut fits = alternatives
                .iter()
                .map(|one| self.fit(file, declared, one, nesting));
            return fits
                .find(|&fit| fit > Fit::Converted)
                .unwrap_or(Fit::Mismatch);
        }
        let is_top = |value| self.meaning(file, value) == Some(Meaning::Top);
        match (is_top(declared), is_top(actual)) {
            (true, true) => return Fit::EXACT,
            (true, false) => return Fit::Top,
            (false, true) if !self.is_type_parameter(declared) => return Fit::Converted,
            (false, _) => {}
        }
        match (declared, actual) {
            _ if self.meaning(file, declared) == Some(Meaning::Rare)
                && !declared.is_like(actual) =>
            {
                Fit::Converted
            }
            _ if self.is_type_parameter(declared) => {
                self.fit_of_bounds(file, declared, actual, nesting)
            }
            (Value::Named(declared), Value::Named(actual)) => {
                self.fit_of_functions(declared.best(), actual.best())
            }
            (Value::Named(_), other) | (other, Value::Named(_)) if self.is_scalar(file, other) => {
                Fit::Mismatch
            }
            // A type of the project's may be a function, or implement one, but seldom is.
            (Value::Named(_), Value::Instance { .. }) if !self.is_type_parameter(actual) => {
                Fit::Converted
            }
            (Value::Instance { def, .. }, Value::Named(_)) if !self.def(*def).is_abstract => {
                Fit::Converted
            }
            (
                Value::Instance { .. } | Value::Builtin { .. },
                Value::Instance { .. } | Value::Builtin { .. },
            ) => self.fit_of_instances(file, declared, actual, nesting),
            _ => Fit::Unknown,
        }
    }

    fn fit_of_bounds(
        &mut self,
        file: FileId,
        parameter: &Value,
        actual: &Value,
        nesting: usize,
    ) -> Fit {
        let Some(def) = parameter.instance_def() else {
            return Fit::Unknown;
        };
        let mut fit = Fit::Generic;
        // A bound may name the parameter itself, so its own arguments are not compared.
        for bound in self.declared_bases(def) {
            match self.fit(
                file,
                &bound,
                actual,
                nesting.max(Limit::Nesting.value() - 2) + 1,
            ) {
                Fit::Top | Fit::Generic | Fit::Subtype(_) => {}
                doubtful => fit = fit.min(doubtful),
            }
        }
        if parameter.is_like(actual) {
            Fit::EXACT
        } else {
            fit
        }
    }

    fn fit_of_functions(&self, declared: DefRef, actual: DefRef) -> Fit {
        // A function with a receiver also serves as one that takes it first.
        let receivers = |def| self.table.nested(def, Symbol::THIS).len();
        let count = self.def(declared).operands.len() + receivers(declared);
        let count = count.checked_sub(receivers(actual));
        let declared = self.def(declared);
        let actual = self.def(actual);
        if declared.kind != DefKind::Function || actual.kind != DefKind::Function {
            Fit::Unknown
        } else if actual.accepts(declared.operands.len())
            || count.is_some_and(|count| actual.accepts(count))
        {
            Fit::EXACT
        } else {
            Fit::Converted
        }
    }

    fn fit_of_instances(
        &mut self,
        file: FileId,
        declared: &Value,
        actual: &Value,
        nesting: usize,
    ) -> Fit {
        let ancestors = self.ancestors_of(actual);
        if let Some(steps) = ancestors.iter().position(|one| one.is_like(declared)) {
            return match self.fit_of_arguments(file, declared, &ancestors[steps], nesting) {
                Fit::Mismatch | Fit::Converted => Fit::Converted,
                Fit::Subtype(Reverse(inner)) => Fit::Subtype(Reverse(steps + inner.min(1))),
                _ => Fit::Subtype(Reverse(steps + 2)),
            };
        }
        let library = self.table.library(file);
        match (declared, actual) {
            (Value::Builtin { name: wide, .. }, Value::Builtin { name: narrow, .. })
                if let Some(wide) = library.number_width(*wide)
                    && let Some(narrow) = library.number_width(*narrow) =>
            {
                match wide.checked_sub(narrow) {
                    Some(steps) => Fit::Subtype(Reverse(steps + 1)),
                    None => Fit::Converted,
                }
            }
            _ if self.is_type_parameter(actual) && ancestors.len() == 1 => Fit::Unknown,
            (Value::Instance { .. }, _) => Fit::Mismatch,
            _ if self.is_scalar(file, declared) => {
                // Another of a library's types may be an alias of this one.
                let is_opaque = actual.is_builtin()
                    && actual.arguments().is_empty()
                    && !self.is_scalar(file, actual);
                if is_opaque {
                    Fit::Converted
                } else {
                    Fit::Mismatch
                }
            }
            _ if self.is_scalar(file, actual) && !declared.arguments().is_empty() => Fit::Converted,
            // A library's hierarchy is not known, so one of its types may be another.
            _ => {
                let bases = ancestors.iter().filter(|one| one.is_builtin());
                let fits =
                    bases.map(
                        |base| match self.fit_of_arguments(file, declared, base, nesting) {
                            _ if declared.arguments().is_empty() => Fit::Unknown,
                            Fit::Mismatch | Fit::Converted => Fit::Converted,
                            Fit::Subtype(Reverse(steps)) => Fit::Subtype(Reverse(steps + 8)),
                            _ => Fit::Unknown,
                        },
                    );
                fits.max().unwrap_or(Fit::Converted)
            }
        }
    }

    /// The worst fit among the type arguments.
    fn fit_of_arguments(
        &mut self,
        file: FileId,
        declared: &Value,
        actual: &Value,
        nesting: usize,
    ) -> Fit {
        if declared.arguments().is_empty() {
            return Fit::EXACT;
        }
        let pairs = declared.arguments().iter().zip(actual.arguments());
        let fits = pairs.map(|(declared, actual)| self.fit(file, declared, actual, nesting + 1));
        fits.min().unwrap_or(Fit::Unknown)
    }

    fn meaning(&self, file: FileId, value: &Value) -> Option<Meaning> {
        match *value {
            Value::Builtin { name, .. } => self.table.library(file).type_meaning(name),
            _ => None,
        }
    }

    /// Whether `value` is of a library's type that has no subtypes.
    pub(super) fn is_scalar(&self, file: FileId, value: &Value) -> bool {
        matches!(
            self.meaning(file, value),
            Some(Meaning::Scalar | Meaning::Number)
        )
    }
}
