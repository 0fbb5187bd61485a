//! Follows the project's types through a standard library's containers, by each language's meanings.

use std::rc::Rc;

use super::Inference;
use super::value::{Found, Value};
use crate::graph::FileId;
use crate::index::facts::{ExprId, Part};
use crate::index::link::lookup::Usage;
use crate::index::rules::{Effect, MapItems, Meaning};
use crate::index::symbol::Symbol;

impl Inference<'_> {
    /// A value of the library type `name`.
    pub(super) fn library_instance(
        &self,
        file: FileId,
        name: Symbol,
        arguments: &[Value],
    ) -> Value {
        match self.table.library(file).type_meaning(name) {
            Some(Meaning::Untyped) => Value::Unknown,
            Some(Meaning::Transparent) => arguments.first().cloned().unwrap_or_default(),
            Some(Meaning::Optional) => Value::builtin(Symbol::OPTIONAL, arguments),
            Some(Meaning::Tuple) => Value::builtin(Symbol::TUPLE, arguments),
            Some(Meaning::Map) => Value::builtin(Symbol::MAP, arguments),
            _ => Value::builtin(name, arguments),
        }
    }

    /// What `whole` holds, by the rules of `file`.
    pub(super) fn part(&mut self, file: FileId, whole: &Value, part: Part) -> Value {
        match whole {
            Value::Union(alternatives) => {
                Value::union(alternatives.iter().map(|one| self.part(file, one, part)))
            }
            Value::Builtin { name, .. } => self.part_of_builtin(file, *name, whole, part),
            _ if part == Part::Unwrapped => whole.clone(),
            Value::Instance { .. } if part != Part::Tested => self
                .deeper(|inference| inference.part_of_instance(file, whole, part))
                .unwrap_or_default(),
            _ => Value::Unknown,
        }
    }

    fn part_of_builtin(&self, file: FileId, name: Symbol, whole: &Value, part: Part) -> Value {
        let yields_pairs = self.table.rules(file).map_items == MapItems::Pairs;
        let has_positions = whole.arguments().len() > 1;
        match (name, part) {
            (Symbol::OPTIONAL, Part::Unwrapped) => whole.argument(0),
            // The second argument of a result is its error.
            (Symbol::OPTIONAL, Part::Nth(1)) => whole.argument(1),
            (_, Part::Unwrapped) => whole.clone(),
            (Symbol::PREDICATE, Part::Tested) => {
                // A shape adds to what is known of a value, where a named type replaces it.
                let is_named = |one: &&Value| {
                    let def = one.instance_def();
                    def.is_some_and(|def| self.def(def).is_node())
                };
                let tested = whole.argument(0);
                Value::union(tested.alternatives().iter().filter(is_named).cloned())
            }
            (_, Part::Tested) => Value::Unknown,
            (Symbol::MAP, Part::Item) if yields_pairs => pair(whole.argument(0), whole.argument(1)),
            (Symbol::MAP, Part::Stored) => whole.argument(1),
            (Symbol::MAP, _) => whole.argument(0),
            (_, Part::Key) => Value::Unknown,
            (Symbol::TUPLE, Part::Nth(position)) if has_positions => {
                whole.argument(position.into())
            }
            (Symbol::TUPLE, Part::Item) if has_positions => {
                Value::union(whole.arguments().iter().cloned())
            }
            (Symbol::TUPLE, _) if has_positions => Value::Unknown,
            _ => whole.argument(0),
        }
    }

    fn part_of_instance(&mut self, file: FileId, instance: &Value, part: Part) -> Option<Value> {
        let own = match part {
            Part::Nth(position) => {
                let name = Symbol::of(&position.to_string());
                let field = self.in_instance(file, instance, name, Usage::Value, Found::ByType)?;
                return Some(self.type_of(field));
            }
            Part::Stored => self.call_protocol(file, instance, &self.table.library(file).indexes),
            Part::Item => self.iterated(file, instance),
            _ => None,
        };
        if let Some(own) = own.and_then(Value::known) {
            return Some(own);
        }
        // It may inherit from a library's container.
        let ancestors = self.ancestors_of(instance);
        let containers = ancestors.iter().filter(|ancestor| ancestor.is_builtin());
        containers
            .map(|container| self.part(file, container, part))
            .find(Value::is_known)
    }

    /// What a loop over an instance yields, by the methods that the project gives it.
    fn iterated(&mut self, file: FileId, instance: &Value) -> Option<Value> {
        let library = self.table.library(file);
        for &name in &library.iterates {
            if let Some(items) = self.base_member(file, instance, name) {
                return Some(items.argument(0));
            }
        }
        if let Some(next) = self.call_protocol(file, instance, &library.advances) {
            return Some(self.part(file, &next, Part::Unwrapped));
        }
        let iterator = self.call_protocol(file, instance, &library.iterates)?;
        if iterator.is_like(instance) {
            return None;
        }
        Some(self.part(file, &iterator, Part::Item))
    }

    pub(super) fn library_method(
        &mut self,
        file: FileId,
        receiver: &Value,
        name: Symbol,
        arguments: &[ExprId],
    ) -> Value {
        if let Some(result) = self.base_member(file, receiver, name) {
            return result;
        }
        match self.table.library(file).method(name) {
            Some(effect) => self.apply(file, effect, receiver, arguments),
            None => Value::Unknown,
        }
    }

    pub(super) fn library_function(
        &mut self,
        file: FileId,
        name: Symbol,
        owner: Symbol,
        arguments: &[ExprId],
    ) -> Value {
        let library = self.table.library(file);
        let effect = match (library.type_meaning(owner), library.function(name)) {
            // `Box::new(x)` is `x`.
            (Some(Meaning::Transparent), _) => Effect::Same,
            (_, Some(effect)) => effect,
            (_, None) => return Value::Unknown,
        };
        let (&first, rest) = arguments.split_first().unwrap_or((&ExprId::UNKNOWN, &[]));
        let first = match effect {
            Effect::Opaque => Value::Unknown,
            _ => self.value(file, first),
        };
        self.apply(file, effect, &first, rest)
    }

    /// The type of a lambda that is given to a library's method.
    pub(super) fn library_callback(
        &mut self,
        file: FileId,
        receiver: &Value,
        name: Symbol,
    ) -> Value {
        let given = match self.table.library(file).method(name) {
            None | Some(Effect::Opaque) => return Value::Unknown,
            Some(Effect::Unwrap | Effect::Recover) => receiver.argument(1),
            Some(Effect::Lend) => receiver.clone(),
            Some(_) => self.part(file, receiver, Part::Item),
        };
        Value::Callback(Rc::new(given))
    }

    fn apply(
        &mut self,
        file: FileId,
        effect: Effect,
        receiver: &Value,
        arguments: &[ExprId],
    ) -> Value {
        let last = arguments.last().copied().unwrap_or(ExprId::UNKNOWN);
        let same_container = match receiver {
            Value::Builtin {
                name: Symbol::OPTIONAL,
                ..
            } => optional,
            _ => sequence,
        };
        let mut part = |part| self.part(file, receiver, part);
        match effect {
            Effect::Same | Effect::Recover => receiver.clone(),
            Effect::Unwrap => part(Part::Unwrapped),
            Effect::Instantiate => match receiver {
                Value::Class(instance) => Value::clone(instance),
                _ => part(Part::Item),
            },
            Effect::Wrap => optional(receiver.clone()),
            Effect::Item => part(Part::Item),
            Effect::MaybeItem => optional(part(Part::Item)),
            Effect::Items => sequence(part(Part::Item)),
            Effect::Stored => part(Part::Stored),
            Effect::MaybeStored => match part(Part::Stored) {
                // What is no container is in a cell, which stands for it.
                Value::Unknown if receiver.instance_def().is_some() => receiver.clone(),
                stored => optional(stored),
            },
            Effect::Key => part(Part::Key),
            Effect::First => receiver.argument(0),
            Effect::Second => match receiver {
                Value::Builtin { arguments, .. } => arguments.last().unwrap_or(receiver).clone(),
                _ => receiver.clone(),
            },
            Effect::Keys => sequence(part(Part::Key)),
            Effect::Values => sequence(part(Part::Stored)),
            Effect::Pairs => sequence(pair(part(Part::Key), part(Part::Stored))),
            Effect::Enumerate => sequence(pair(Value::Unknown, part(Part::Item))),
            Effect::Zip => {
                let ours = part(Part::Item);
                let other = self.value(file, last);
                sequence(pair(ours, self.part(file, &other, Part::Item)))
            }
            Effect::Flatten => {
                let inner = part(Part::Item);
                same_container(self.part(file, &inner, Part::Item))
            }
            Effect::Map => same_container(self.lambda_result(file, last)),
            Effect::FlatMap => {
                let inner = self.lambda_result(file, last);
                same_container(self.part(file, &inner, Part::Item))
            }
            Effect::MaybeFlatMap => {
                let inner = self.lambda_result(file, last);
                optional(self.part(file, &inner, Part::Item))
            }
            Effect::Apply | Effect::Lend => self.lambda_result(file, last),
            Effect::Opaque => Value::builtin(Symbol::ANONYMOUS, []),
        }
    }

    fn lambda_result(&mut self, file: FileId, lambda: ExprId) -> Value {
        let function = self.evaluate(file, lambda, Usage::Call);
        self.result(file, function, &[])
    }
}

fn sequence(item: Value) -> Value {
    Value::builtin(Symbol::SEQUENCE, [item])
}

fn optional(held: Value) -> Value {
    Value::builtin(Symbol::OPTIONAL, [held])
}

fn pair(first: Value, second: Value) -> Value {
    Value::builtin(Symbol::TUPLE, [first, second])
}
