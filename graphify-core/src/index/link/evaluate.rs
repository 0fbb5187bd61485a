//! Works out what an expression is.

use std::rc::Rc;

use super::memo::Question;
use super::value::{DefRef, Named, Usage, Value};
use super::{Resolver, Target};
use crate::graph::FileId;
use crate::index::facts::{DefId, DefKind, Expr, ExprId};
use crate::index::symbol::Symbol;

impl Resolver<'_> {
    /// What an expression of `file` denotes. A name gives its definitions, not what they hold.
    pub fn evaluate(&mut self, file: FileId, expr: ExprId, usage: Usage) -> Value {
        let facts = self.table.facts(file);
        let usage = match *facts.expr(expr) {
            Expr::Unknown => return Value::Unknown,
            // These are quicker to work out than to remember.
            Expr::Def(id) => return Value::named(DefRef { file, id }),
            Expr::Instance(own)
                if let &Expr::Def(id) = facts.expr(own)
                    && facts.def(id).kind == DefKind::Type =>
            {
                return Value::instance(DefRef { file, id });
            }
            Expr::Name { .. }
            | Expr::Member { .. }
            | Expr::Path { .. }
            | Expr::Either(..)
            | Expr::Else(..) => usage,
            _ => Usage::Any,
        };
        self.remember(Question::Expr(file, expr, usage), |resolver| {
            resolver.work_out(file, expr, usage)
        })
    }

    /// What an expression of `file` holds.
    pub fn value(&mut self, file: FileId, expr: ExprId) -> Value {
        let denoted = self.evaluate(file, expr, Usage::Value);
        self.type_of(denoted)
    }

    fn values(&mut self, file: FileId, exprs: &[ExprId]) -> Rc<[Value]> {
        exprs.iter().map(|&expr| self.value(file, expr)).collect()
    }

    fn work_out(&mut self, file: FileId, expr: ExprId, usage: Usage) -> Value {
        match *self.table.facts(file).expr(expr) {
            Expr::Unknown => Value::Unknown,
            Expr::Name { name, scope } => self.lookup(DefRef { file, id: scope }, name, usage),
            Expr::Member { object, name } => {
                let object = self.value(file, object);
                self.member(file, &object, name, usage)
            }
            Expr::Path { object, name } => {
                let object = self.evaluate(file, object, Usage::Type);
                let object = self.type_of(object);
                self.member(
                    file,
                    &object,
                    name,
                    if usage == Usage::Value {
                        Usage::Any
                    } else {
                        usage
                    },
                )
            }
            Expr::Def(id) => Value::named(DefRef { file, id }),
            Expr::Root => Value::Namespace(Symbol::of(self.table.rules(file).family)),
            Expr::Outer(module) => match self.evaluate(file, module, Usage::Type) {
                Value::Named(inner) if inner.defs[0].id != DefId::FILE => {
                    Value::named(self.table.parent(inner.defs[0]))
                }
                Value::Named(inner) => self
                    .table
                    .layout
                    .outer_module(inner.defs[0].file)
                    .map(Value::named)
                    .unwrap_or_default(),
                _ => Value::Unknown,
            },
            Expr::Module(ref specifier) => match self.table.module(file, expr) {
                Some(Target::File(module)) => Value::named(DefRef::file(module)),
                Some(Target::Namespace(space)) => Value::Namespace(space),
                None => Value::External {
                    name: Symbol::of(specifier),
                    owner: Symbol::of(specifier),
                },
            },
            Expr::Mention(ref name) => self.mentioned(name),
            Expr::Instance(named) => {
                let named = self.evaluate(file, named, Usage::Type);
                self.instance_of(file, named, &[])
            }
            Expr::Generic {
                base,
                ref arguments,
            } => {
                let base = self.evaluate(file, base, Usage::Type);
                let arguments = self.values(file, arguments);
                self.instance_of(file, base, &arguments)
            }
            Expr::ClassOf(of) => Value::union(self.value(file, of).alternatives().iter().map(
                |value| match value {
                    Value::Instance { .. } => Value::Class(Rc::new(value.clone())),
                    other => other.clone(),
                },
            )),
            Expr::Builtin {
                name,
                ref arguments,
            } => Value::Builtin {
                name,
                arguments: self.values(file, arguments),
            },
            Expr::Call {
                callee,
                ref arguments,
            } => {
                let function = self.callee(file, callee, arguments.len());
                self.own_result(file, callee, &function)
                    .unwrap_or_else(|| self.result(file, function, arguments))
            }
            Expr::Super(this) => Value::Super(Rc::new(self.value(file, this))),
            Expr::Either(first, second) => Value::union([
                self.evaluate(file, first, usage),
                self.evaluate(file, second, usage),
            ]),
            Expr::Else(first, second) => {
                let first = self.evaluate(file, first, usage);
                if self.type_of(first.clone()).is_known() {
                    first
                } else {
                    self.evaluate(file, second, usage)
                }
            }
            Expr::Narrowed { of, ty, is_one } => {
                let all = self.value(file, of);
                let ty = self.value(file, ty);
                self.narrowed(all, ty, is_one)
            }
            Expr::Keyword { value, .. } => self.value(file, value),
            Expr::Passed {
                function,
                index,
                name,
            } => self.passed(DefRef { file, id: function }, index.into(), name),
            Expr::Part { of, part } => {
                let whole = self.value(file, of);
                self.part(file, &whole, part)
            }
            Expr::Argument {
                callee,
                first,
                index,
                count,
            } => {
                let callee = self.callee(file, callee, count.into());
                self.expected_argument(file, callee, first, index.into(), count.into())
            }
            Expr::Parameter { function, index } => {
                let function = self.value(file, function);
                self.parameter(file, &function, index.into())
            }
        }
    }

    /// Goes from definitions to what they hold. Functions and modules hold themselves.
    pub fn type_of(&mut self, value: Value) -> Value {
        match &value {
            Value::Named(named) => self.deeper(|resolver| resolver.held(named)),
            Value::Union(alternatives) => {
                Value::union(alternatives.iter().map(|one| self.type_of(one.clone())))
            }
            // A library's property, such as the first of a list.
            Value::Method { receiver, name } => {
                self.library_method(self.file, receiver, *name, &[])
            }
            _ => value,
        }
    }

    fn held(&mut self, named: &Rc<Named>) -> Value {
        let this = named.defs[0];
        let def = self.def(this);
        match def.kind {
            DefKind::Variable if self.table.has_members(this) => Value::instance(this),
            DefKind::Variable | DefKind::Property => {
                let mut held = named.defs.iter().map(|&def| self.type_of_def(def));
                let held = held.find(Value::is_known).unwrap_or_default();
                self.substitute(&held, &named.bindings)
            }
            DefKind::Variant => Value::instance(self.table.parent(this)),
            DefKind::Type | DefKind::TypeAlias | DefKind::TypeParam => Value::Class(Rc::new(
                self.instance_of(this.file, Value::Named(named.clone()), &[]),
            )),
            _ => Value::Named(named.clone()),
        }
    }

    /// What a variable holds or a function returns, in terms of its own type parameters.
    pub fn type_of_def(&mut self, def: DefRef) -> Value {
        // Settling has no memory of its own, so variables that hold each other would go round in circles.
        self.remember(Question::Held(def), |resolver| {
            resolver.value(def.file, resolver.def(def).value)
        })
    }

    /// A value of the type that `named` denotes.
    pub fn instance_of(&mut self, file: FileId, named: Value, arguments: &[Value]) -> Value {
        match &named {
            Value::Named(found) => {
                let this = found.defs[0];
                let def = self.def(this);
                match def.kind {
                    DefKind::TypeAlias => {
                        let aliased = self.type_of_def(this);
                        let mut bindings = self.bind(this, arguments);
                        bindings.extend(found.bindings.iter().cloned());
                        self.substitute(&aliased, &bindings)
                    }
                    DefKind::Variable | DefKind::Property if !self.table.has_members(this) => {
                        match self.type_of(named) {
                            // A variable that holds a type is an alias of it.
                            held @ (Value::Class(_) | Value::External { .. }) => {
                                self.instance_of(file, held, arguments)
                            }
                            _ => Value::Unknown,
                        }
                    }
                    DefKind::Module => match self.default_export(this) {
                        Some(exported) => {
                            self.deeper(|resolver| resolver.instance_of(file, exported, arguments))
                        }
                        None => named,
                    },
                    DefKind::Function if def.info.is_none() => named,
                    _ => Value::Instance {
                        def: this,
                        arguments: arguments.into(),
                    },
                }
            }
            Value::External { name, .. } => self.table.library(file).instance(*name, arguments),
            Value::Class(instance) => match **instance {
                Value::Instance { def, .. } if !arguments.is_empty() => Value::Instance {
                    def,
                    arguments: arguments.into(),
                },
                _ => Value::clone(instance),
            },
            Value::Union(alternatives) => Value::union(
                alternatives
                    .iter()
                    .map(|one| self.instance_of(file, one.clone(), arguments)),
            ),
            _ => named,
        }
    }
}
