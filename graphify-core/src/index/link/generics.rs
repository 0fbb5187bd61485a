//! Type parameters: finds what they stand for, and puts that in their place.

use std::rc::Rc;

use super::Resolver;
use super::value::{Bindings, DefRef, Named, Value};
use crate::index::facts::DefKind;

/// Types nested deeper than this are not looked into, which bounds the work on ones that double.
const MAX_NESTING: u32 = 5;

impl Resolver<'_> {
    pub fn bind(&self, generic: DefRef, arguments: &[Value]) -> Bindings {
        let pairs = self
            .table
            .type_parameters(generic)
            .iter()
            .copied()
            .zip(arguments.iter().cloned());
        pairs.filter(|(_, argument)| argument.is_known()).collect()
    }

    /// What the type parameters around `members` stand for when they are reached through `owner`.
    pub fn bindings_for(&mut self, owner: &Value, members: &[DefRef]) -> Bindings {
        let mut bindings = match owner {
            Value::Instance { def, arguments } => self.bind(*def, arguments),
            _ => Vec::new(),
        };
        for &member in members.iter().filter(|_| !owner.arguments().is_empty()) {
            bindings.extend(self.bindings_of_extension(self.table.parent(member), owner));
        }
        bindings
    }

    /// An extension names its type's parameters anew.
    pub fn bindings_of_extension(&mut self, extension: DefRef, instance: &Value) -> Bindings {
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
    pub fn unify(
        &mut self,
        declared: &Value,
        actual: &Value,
        bindings: &mut Bindings,
        nesting: u32,
    ) {
        if nesting == MAX_NESTING || !actual.is_known() {
            return;
        }
        let mut descend = |resolver: &mut Self, declared: &Value, actual: &Value| {
            resolver.unify(declared, actual, bindings, nesting + 1);
        };
        match (declared, actual) {
            (Value::Instance { def, .. }, _) if self.def(*def).kind == DefKind::TypeParam => {
                // A bound such as `F: Fn() -> R` has parameters of its own.
                for bound in self.declared_bases(*def) {
                    descend(self, &bound, actual);
                }
                bindings.push((*def, actual.clone()));
            }
            (Value::Union(alternatives), _) => alternatives
                .iter()
                .for_each(|one| descend(self, one, actual)),
            (Value::Class(declared), Value::Class(actual)) => descend(self, declared, actual),
            (Value::Named(_), Value::Named(_) | Value::Class(_)) => {
                let promised = self.result(self.file, declared.clone(), &[]);
                let returned = self.result(self.file, actual.clone(), &[]);
                descend(self, &promised, &returned);
            }
            _ if !declared.arguments().is_empty() => {
                let lineage = self.lineage_of(actual);
                let is_builtin = |value: &Value| matches!(value, Value::Builtin { .. });
                let same = lineage.iter().find(|ancestor| ancestor.is_like(declared));
                let alike = same.or_else(|| {
                    lineage
                        .iter()
                        .find(|actual| is_builtin(actual) && is_builtin(declared))
                });
                for (declared, actual) in declared
                    .arguments()
                    .iter()
                    .zip(alike.map_or(&[][..], Value::arguments))
                {
                    descend(self, declared, actual);
                }
            }
            _ => {}
        }
    }

    pub fn substitute(&self, value: &Value, bindings: &[(DefRef, Value)]) -> Value {
        if bindings.is_empty() {
            value.clone()
        } else {
            replace(value, bindings, 0)
        }
    }
}

fn replace(value: &Value, bindings: &[(DefRef, Value)], nesting: u32) -> Value {
    if nesting == MAX_NESTING {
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
        Value::Builtin { name, arguments } => {
            Value::holding(*name, arguments.iter().map(inner).collect::<Rc<_>>())
        }
        Value::Class(instance) => Value::Class(Rc::new(inner(instance))),
        Value::Union(alternatives) => Value::union(alternatives.iter().map(inner)),
        // A function type is a definition, so it takes the bindings along.
        Value::Named(function) => {
            let own = function
                .bindings
                .iter()
                .map(|(parameter, bound)| (*parameter, inner(bound)));
            let bindings = own.chain(bindings.iter().cloned()).take(32).collect();
            Value::Named(Rc::new(Named {
                bindings,
                defs: function.defs.clone(),
                ..**function
            }))
        }
        _ => value.clone(),
    }
}
