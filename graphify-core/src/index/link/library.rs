//! Follows the project's types through a standard library's containers, by each language's table.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Resolver;
use super::value::{Usage, Value};
use crate::graph::FileId;
use crate::index::facts::{ExprId, Part};
use crate::index::rules::{Effect, MapItems, Meaning, Rules};
use crate::index::symbol::Symbol;

/// A language's table of meanings, by name.
pub struct Library {
    pub rules: &'static Rules,
    types: FxHashMap<Symbol, Meaning>,
    methods: FxHashMap<Symbol, Effect>,
    functions: FxHashMap<Symbol, Effect>,
    /// The method that yields an item, and then those that yield an iterator.
    iterates: Vec<Symbol>,
    indexes: Vec<Symbol>,
    pub forwards: Vec<Symbol>,
    pub everyday: FxHashSet<Symbol>,
}

impl Library {
    pub fn new(rules: &'static Rules) -> Self {
        let (types, methods, functions, iterates, indexes, forwards, everyday) = Default::default();
        let mut library = Self {
            rules,
            types,
            methods,
            functions,
            iterates,
            indexes,
            forwards,
            everyday,
        };
        for &(meaning, names) in rules.library {
            let names = names.split_whitespace().map(Symbol::of);
            match meaning {
                Meaning::Method(effect) => library.methods.extend(names.map(|name| (name, effect))),
                Meaning::Function(effect) => {
                    library.functions.extend(names.map(|name| (name, effect)))
                }
                Meaning::Advances | Meaning::Iterates => library.iterates.extend(names),
                Meaning::Indexes => library.indexes.extend(names),
                Meaning::Forwards => library.forwards.extend(names),
                Meaning::Everyday => library.everyday.extend(names),
                _ => library.types.extend(names.map(|name| (name, meaning))),
            }
        }
        library
    }

    pub fn method(&self, name: Symbol) -> Option<Effect> {
        self.methods.get(&name).copied()
    }

    /// A value of the library type `name`.
    pub fn instance(&self, name: Symbol, arguments: &[Value]) -> Value {
        match self.types.get(&name) {
            Some(Meaning::Untyped) => Value::Unknown,
            Some(Meaning::Transparent) => arguments.first().cloned().unwrap_or_default(),
            Some(Meaning::Optional) => Value::holding(Symbol::OPTIONAL, arguments),
            Some(Meaning::Map) => Value::holding(Symbol::MAP, arguments),
            _ => Value::holding(name, arguments),
        }
    }
}

fn sequence(item: Value) -> Value {
    Value::holding(Symbol::SEQUENCE, [item])
}

fn optional(held: Value) -> Value {
    Value::holding(Symbol::OPTIONAL, [held])
}

fn pair(first: Value, second: Value) -> Value {
    Value::holding(Symbol::TUPLE, [first, second])
}

impl Resolver<'_> {
    /// What `whole` holds, by the rules of `file`.
    pub fn part(&mut self, file: FileId, whole: &Value, part: Part) -> Value {
        let library = self.table.library(file);
        match (whole, part) {
            (Value::Union(alternatives), _) => {
                Value::union(alternatives.iter().map(|one| self.part(file, one, part)))
            }
            (
                Value::Builtin {
                    name: Symbol::OPTIONAL,
                    ..
                },
                Part::Unwrapped,
            ) => whole.argument(0),
            (
                Value::Builtin {
                    name: Symbol::OPTIONAL,
                    ..
                },
                Part::Nth(1),
            ) => whole.argument(1),
            (_, Part::Unwrapped) => whole.clone(),
            (
                Value::Builtin {
                    name: Symbol::PREDICATE,
                    ..
                },
                Part::Tested,
            ) => {
                let tested = whole.argument(0);
                // A shape adds to what is known of a value, where a named type replaces it.
                let is_named = |one: &&Value| matches!(one, Value::Instance { def, .. } if self.def(*def).info.is_some());
                Value::union(tested.alternatives().iter().filter(is_named).cloned())
            }
            (_, Part::Tested) => Value::Unknown,
            (
                Value::Builtin {
                    name: Symbol::MAP, ..
                },
                _,
            ) => match part {
                Part::Item if library.rules.map_items != MapItems::Keys => {
                    pair(whole.argument(0), whole.argument(1))
                }
                Part::Stored => whole.argument(1),
                _ => whole.argument(0),
            },
            (Value::Builtin { .. }, Part::Key) => Value::Unknown,
            (
                Value::Builtin {
                    name: Symbol::TUPLE,
                    arguments,
                },
                _,
            ) if arguments.len() > 1 => match part {
                Part::Nth(position) => whole.argument(position.into()),
                Part::Item => Value::union(arguments.iter().cloned()),
                _ => Value::Unknown,
            },
            (Value::Builtin { .. }, _) => whole.argument(0),
            (Value::Instance { .. }, _) => self
                .deeper(|resolver| resolver.part_of_instance(file, whole, part))
                .unwrap_or_default(),
            _ => Value::Unknown,
        }
    }

    fn part_of_instance(&mut self, file: FileId, instance: &Value, part: Part) -> Option<Value> {
        let library = self.table.library(file);
        let own = match part {
            Part::Nth(position) => {
                let field = self.in_instance(
                    file,
                    instance,
                    Symbol::of(&position.to_string()),
                    Usage::Value,
                    true,
                );
                return field.map(|field| self.type_of(field));
            }
            Part::Stored => self
                .by_protocol(file, instance, &library.indexes)
                .map(|(_, stored)| stored),
            Part::Item => match self.by_protocol(file, instance, &library.iterates) {
                Some((0, next)) => Some(self.part(file, &next, Part::Unwrapped)),
                Some((_, iterator)) if !iterator.is_like(instance) => {
                    Some(self.part(file, &iterator, part))
                }
                _ => None,
            },
            _ => None,
        };
        own.and_then(Value::known).or_else(|| {
            let lineage = self.lineage_of(instance);
            let containers = lineage
                .iter()
                .filter(|ancestor| matches!(ancestor, Value::Builtin { .. }));
            containers
                .map(|container| self.part(file, container, part))
                .find(Value::is_known)
        })
    }

    pub fn library_method(
        &mut self,
        file: FileId,
        receiver: &Value,
        name: Symbol,
        arguments: &[ExprId],
    ) -> Value {
        let effect = self.table.library(file).method(name);
        effect
            .map(|effect| self.apply(file, effect, receiver, arguments))
            .unwrap_or_default()
    }

    pub fn library_function(
        &mut self,
        file: FileId,
        name: Symbol,
        owner: Symbol,
        arguments: &[ExprId],
    ) -> Value {
        let library = self.table.library(file);
        // `Box::new(x)` is `x`.
        let is_wrapper = matches!(library.types.get(&owner), Some(Meaning::Transparent));
        let Some(effect) = is_wrapper
            .then_some(Effect::Same)
            .or(library.functions.get(&name).copied())
        else {
            return Value::Unknown;
        };
        let (first, rest) = arguments.split_first().unwrap_or((&ExprId::UNKNOWN, &[]));
        let first = if effect == Effect::Opaque {
            Value::Unknown
        } else {
            self.value(file, *first)
        };
        self.apply(file, effect, &first, rest)
    }

    /// The type of a lambda that is given to a library's method.
    pub fn library_callback(&mut self, file: FileId, receiver: &Value, name: Symbol) -> Value {
        match self.table.library(file).method(name) {
            None | Some(Effect::Opaque) => Value::Unknown,
            Some(Effect::Unwrap | Effect::Recover) => {
                Value::Callback(Rc::new(receiver.argument(1)))
            }
            Some(Effect::Lend) => Value::Callback(Rc::new(receiver.clone())),
            Some(_) => Value::Callback(Rc::new(self.part(file, receiver, Part::Item))),
        }
    }

    fn apply(
        &mut self,
        file: FileId,
        effect: Effect,
        receiver: &Value,
        arguments: &[ExprId],
    ) -> Value {
        let last = arguments.last().copied().unwrap_or(ExprId::UNKNOWN);
        let part = |resolver: &mut Self, part| resolver.part(file, receiver, part);
        let produced = |resolver: &mut Self| {
            let function = resolver.evaluate(file, last, Usage::Call);
            resolver.result(file, function, &[])
        };
        let is_optional = matches!(
            receiver,
            Value::Builtin {
                name: Symbol::OPTIONAL,
                ..
            }
        );
        let alike = if is_optional { optional } else { sequence };
        match effect {
            Effect::Same | Effect::Recover => receiver.clone(),
            Effect::Unwrap => part(self, Part::Unwrapped),
            Effect::Wrap => optional(receiver.clone()),
            Effect::Item => part(self, Part::Item),
            Effect::MaybeItem => optional(part(self, Part::Item)),
            Effect::Items => sequence(part(self, Part::Item)),
            Effect::Stored => part(self, Part::Stored),
            // What is no container is in a cell, which stands for it.
            Effect::MaybeStored if matches!(receiver, Value::Instance { .. }) => {
                part(self, Part::Stored)
                    .known()
                    .map_or_else(|| receiver.clone(), optional)
            }
            Effect::MaybeStored => optional(part(self, Part::Stored)),
            Effect::Key => part(self, Part::Key),
            Effect::Keys => sequence(part(self, Part::Key)),
            Effect::Values => sequence(part(self, Part::Stored)),
            Effect::Pairs => sequence(pair(part(self, Part::Key), part(self, Part::Stored))),
            Effect::Enumerate => sequence(pair(Value::Unknown, part(self, Part::Item))),
            Effect::Zip => {
                let other = self.value(file, last);
                sequence(pair(
                    part(self, Part::Item),
                    self.part(file, &other, Part::Item),
                ))
            }
            Effect::Map => alike(produced(self)),
            Effect::FlatMap | Effect::MaybeFlatMap | Effect::Flatten => {
                let inner = if effect == Effect::Flatten {
                    part(self, Part::Item)
                } else {
                    produced(self)
                };
                let item = self.part(file, &inner, Part::Item);
                if effect == Effect::MaybeFlatMap {
                    optional(item)
                } else {
                    alike(item)
                }
            }
            Effect::Apply | Effect::Lend => produced(self),
            Effect::Opaque => Value::holding(Symbol::ANONYMOUS, []),
        }
    }
}
