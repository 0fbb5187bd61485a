//! Type parameters: finds what they stand for, and puts that in their place.

use std::rc::Rc;

use super::Inference;
use super::value::{Bindings, Candidates, Value};
use crate::index::facts::{DefKind, DefRef};
use crate::index::link::limits::Limit;

impl Inference<'_> {
    pub(super) fn is_type_parameter(&self, value: &Value) -> bool {
        let def = value.instance_def();
        def.is_some_and(|def| self.def(def).kind == DefKind::TypeParam)
    }

    /// Pairs the type parameters of `generic` with those of `arguments` that are known.
    pub(super) fn bind(&self, generic: DefRef, arguments: &[Value]) -> Bindings {
        let parameters = self.table.type_parameters(generic).iter().copied();
        let pairs = parameters.zip(arguments.iter().cloned());
        pairs.filter(|(_, argument)| argument.is_known()).collect()
    }

    /// What the type parameters around `members` stand for when they are reached through `owner`.
    pub(super) fn bindings_for(&mut self, owner: &Value, members: &[DefRef]) -> Bindings {
        if owner.arguments().is_empty() {
            return Vec::new();
        }
        let mut bindings = match owner {
            Value::Instance { def, arguments } => self.bind(*def, arguments),
            _ => Vec::new(),
        };
        for &member in members {
            bindings.extend(self.bindings_of_extension(self.table.parent(member), owner));
        }
        bindings
    }

    /// An extension names its type's parameters anew.
    pub(super) fn bindings_of_extension(
        &mut self,
        extension: DefRef,
        instance: &Value,
    ) -> Bindings {
        let mut bindings = Vec::new();
        if self.def(extension).kind == DefKind::Extension
            && !self.table.type_parameters(extension).is_empty()
        {
            let declared = self.own_instance(extension);
            self.unify(&declared, instance, &mut bindings, 0);
        }
        bindings
    }

    /// Learns from `actual` what the parameters in `declared` stand for.
    pub(super) fn unify(
        &mut self,
        declared: &Value,
        actual: &Value,
        bindings: &mut Bindings,
        nesting: usize,
    ) {
        let inner = nesting + 1;
        if !actual.is_known() || !Limit::Nesting.allows(inner) {
            return;
        }
        match (declared, actual) {
            (&Value::Instance { def, .. }, _) if self.is_type_parameter(declared) => {
                // A bound such as `F: Fn() -> R` has parameters of its own.
                for bound in self.declared_bases(def) {
                    self.unify(&bound, actual, bindings, inner);
                }
                bindings.push((def, actual.clone()));
            }
            (Value::Union(alternatives), _) => {
                for alternative in alternatives.iter() {
                    self.unify(alternative, actual, bindings, inner);
                }
            }
            (Value::Class(declared), Value::Class(actual)) => {
                self.unify(declared, actual, bindings, inner);
            }
            (Value::Named(_), Value::Named(_) | Value::Class(_)) => {
                let promised = self.result(self.origin, declared.clone(), &[]);
                let returned = self.result(self.origin, actual.clone(), &[]);
                self.unify(&promised, &returned, bindings, inner);
            }
            _ if !declared.arguments().is_empty() => {
                let ancestors = self.ancestors_of(actual);
                let mut alike = ancestors.iter().find(|one| one.is_like(declared));
                // A library's hierarchy is not known, so any of its types may be the one declared.
                if alike.is_none() && declared.is_builtin() {
                    alike = ancestors.iter().find(|one| one.is_builtin());
                }
                let Some(alike) = alike else { return };
                for (declared, actual) in declared.arguments().iter().zip(alike.arguments()) {
                    self.unify(declared, actual, bindings, inner);
                }
            }
            _ => {}
        }
    }
}

/// `value` with each type parameter replaced by the first thing that it is bound to.
pub fn substitute(value: &Value, bindings: &[(DefRef, Value)]) -> Value {
    if bindings.is_empty() {
        value.clone()
    } else {
        replace(value, bindings, 0)
    }
}

fn replace(value: &Value, bindings: &[(DefRef, Value)], nesting: usize) -> Value {
    if !Limit::Nesting.allows(nesting + 1) {
        return Value::Unknown;
    }
    let inner = |value: &Value| replace(value, bindings, nesting + 1);
    match value {
        Value::Instance { def, arguments } => {
            match bindings.iter().find(|(parameter, _)| parameter == def) {
                Some((_, bound)) => bound.clone(),
                None => Value::Instance {
                    def: *def,
                    arguments: arguments.iter().map(inner).collect(),
                },
            }
        }
        Value::Builtin {
            name,
            arguments,
            origin,
        } => Value::Builtin {
            origin: *origin,
            name: *name,
            arguments: arguments.iter().map(inner).collect(),
        },
        Value::Class(instance) => Value::Class(Rc::new(inner(instance))),
        Value::Union(alternatives) => Value::union(alternatives.iter().map(inner)),
        // A function type is a definition, so it takes the bindings along.
        Value::Named(function) => {
            let mut function = Candidates::clone(function);
            for (_, bound) in &mut function.bindings {
                *bound = inner(bound);
            }
            function.bindings.extend_from_slice(bindings);
            if !Limit::Bindings.allows(function.bindings.len()) {
                function.bindings.truncate(Limit::Bindings.value());
            }
            function.into()
        }
        _ => value.clone(),
    }
}
