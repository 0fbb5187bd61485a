//! Finds what a call calls, where the name alone does not settle that.
//!
//! The nearest definition of a name may take other arguments. What is then tried instead differs
//! between languages: an extension function, a scope further out, or the namespace of an argument.

use std::rc::Rc;

use super::Inference;
use super::value::{Candidates, Found, Origin, Value};
use crate::graph::FileId;
use crate::index::facts::{DefKind, DefRef, Expr, ExprId};
use crate::index::link::lookup::{self, Usage};
use crate::index::rules::{Extensions, Imports, MemberScope};
use crate::index::symbol::Symbol;

impl Inference<'_> {
    /// What the expression `callee` denotes when it is called with these arguments.
    pub fn callee(&mut self, file: FileId, callee: ExprId, arguments: &[ExprId]) -> Value {
        let table = self.table;
        let found = self.callee_by_count(file, callee, arguments.len());
        match (&found, table.facts(file).plain_callee(callee)) {
            (Value::Named(members), &Expr::Member { object, name })
                if table.rules(file).extensions == Extensions::Functions
                    && !table
                        .members(table.root_space(file), name.as_extension())
                        .is_empty()
                    && !self.any_fits(file, members, arguments) =>
            {
                let receiver = self.value(file, object);
                match self.extension(file, &receiver, name, Usage::Call) {
                    Some(Value::Named(functions)) if self.any_fits(file, &functions, arguments) => {
                        self.specialized(file, callee, Value::Named(functions))
                    }
                    _ => found,
                }
            }
            (
                Value::External {
                    origin: Origin::Global,
                    ..
                },
                &Expr::Name { name, .. },
            ) if table.rules(file).imports == Imports::Textual && table.has_name(name) => {
                self.by_arguments(file, name, arguments).unwrap_or(found)
            }
            (Value::Named(named), Expr::Name { .. })
                if table.rules(file).imports == Imports::Textual
                    && self.def(table.parent(named.best())).kind == DefKind::Module =>
            {
                self.renaming_macro(named.best()).unwrap_or(found)
            }
            _ => found,
        }
    }

    /// As [`Self::callee`], where only the number of the arguments is known.
    pub(super) fn callee_by_count(&mut self, file: FileId, callee: ExprId, count: usize) -> Value {
        let rules = self.table.rules(file);
        let found = self.evaluate(file, callee, Usage::Call);
        let syntax = self.table.facts(file).plain_callee(callee);
        let is_miscounted = match &found {
            Value::Named(named) => !self.any_accepts(named, count),
            Value::Unknown | Value::External { .. } | Value::Method { .. } => {
                return self.callable_variable(file, callee).unwrap_or(found);
            }
            _ => false,
        };
        if !is_miscounted {
            return found;
        }
        if rules.extensions == Extensions::Functions
            && let Some(other) = self.accepting(file, syntax, count)
        {
            return self.specialized(file, callee, other);
        }
        if !rules.overloading.counts_arguments() {
            return found;
        }
        // The method is then one of a library's base class, or of a smart pointer around the receiver.
        let (receiver, name) = match *syntax {
            Expr::Member { object, name } => (self.value(file, object), name),
            Expr::Name { name, .. } if rules.member_scope == MemberScope::ImplicitSelf => {
                (Value::Unknown, name)
            }
            _ => return found,
        };
        Value::Method {
            receiver: Rc::new(receiver),
            name,
        }
    }

    /// An extension function, or a function in a scope further out, that takes `count` arguments.
    fn accepting(&mut self, file: FileId, syntax: &Expr, count: usize) -> Option<Value> {
        let found = match *syntax {
            Expr::Member { object, name } => {
                let receiver = self.value(file, object);
                self.extension(file, &receiver, name, Usage::Call)?
            }
            Expr::Name { name, scope } => {
                self.search_scopes(DefRef { file, id: scope }, name, Usage::Call, Some(count))
            }
            _ => return None,
        };
        match &found {
            Value::Named(named) if self.any_accepts(named, count) => Some(found),
            _ => None,
        }
    }

    pub(super) fn any_accepts(&self, functions: &Candidates, count: usize) -> bool {
        functions.all().iter().any(|&function| {
            let def = self.def(function);
            let is_given_receiver = def.takes_receiver && functions.found == Found::ByName;
            def.kind != DefKind::Function
                || def.accepts(count.saturating_sub(usize::from(is_given_receiver)))
        })
    }

    /// A field that is called like a function, in a language where that is the last resort.
    fn callable_variable(&mut self, file: FileId, callee: ExprId) -> Option<Value> {
        let rules = self.table.rules(file);
        let is_name = self.table.expr(file, callee).name().is_some();
        if rules.extensions != Extensions::Functions || !is_name {
            return None;
        }
        let variable = self.evaluate(file, callee, Usage::Value);
        variable.best()?;
        let held = self.type_of(variable.clone());
        self.as_function(file, &held).and(Some(variable))
    }

    /// A function in the namespace of an argument's type.
    fn by_arguments(&mut self, file: FileId, name: Symbol, arguments: &[ExprId]) -> Option<Value> {
        let table = self.table;
        arguments.iter().find_map(|&argument| {
            let ty = self.value(file, argument).instance_def()?;
            let namespace = lookup::enclosing_module(table, ty);
            self.in_space(table.space(namespace), name, Usage::Call)
        })
    }

    /// `function` with the type arguments that are written in `callee`, as in `parse<Order>`.
    pub(super) fn specialized(&mut self, file: FileId, callee: ExprId, function: Value) -> Value {
        let (Expr::Specialized { types, .. }, Value::Named(named)) =
            (self.table.expr(file, callee), &function)
        else {
            return function;
        };
        let types = self.values(file, types);
        let all = named.all().iter().copied();
        let fitting = all.filter(|&def| self.table.type_parameters(def).len() == types.len());
        let Some(mut fitting) = Candidates::of(fitting, named.found) else {
            return function;
        };
        let written = fitting.all().iter().flat_map(|&def| self.bind(def, &types));
        fitting.bindings = written.chain(named.bindings.iter().cloned()).collect();
        fitting.into()
    }
}
