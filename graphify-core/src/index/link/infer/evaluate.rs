//! Evaluates each form of expression, and goes from definitions to what they hold.

use std::rc::Rc;

use super::Inference;
use super::generics::substitute;
use super::memo::Question;
use super::value::{Candidates, Found, Origin, Value};
use crate::graph::FileId;
use crate::index::facts::{DefId, DefKind, DefRef, Expr, ExprId};
use crate::index::layout::Target;
use crate::index::link::lookup::{self, Usage};
use crate::index::rules::TypeBodies;
use crate::index::symbol::Symbol;

impl Inference<'_> {
    /// What an expression of `file` denotes. A name gives its definitions, not what they hold.
    pub fn evaluate(&mut self, file: FileId, expr: ExprId, usage: Usage) -> Value {
        let facts = self.table.facts(file);
        let usage = match *facts.expr(expr) {
            // These are quicker to work out than to remember.
            Expr::Unknown => return Value::Unknown,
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
            | Expr::Else(..)
            | Expr::Specialized { .. }
            | Expr::MethodOrFunction { .. } => usage,
            // The rest mean the same however they are used, so one answer serves.
            _ => Usage::Any,
        };
        self.remember(Question::Expr(file, expr, usage), |inference| {
            inference.evaluate_anew(file, expr, usage)
        })
    }

    /// What an expression of `file` holds.
    pub fn value(&mut self, file: FileId, expr: ExprId) -> Value {
        let denoted = self.evaluate(file, expr, Usage::Value);
        self.type_of(denoted)
    }

    pub(super) fn values(&mut self, file: FileId, exprs: &[ExprId]) -> Rc<[Value]> {
        exprs.iter().map(|&expr| self.value(file, expr)).collect()
    }

    fn evaluate_anew(&mut self, file: FileId, expr: ExprId, usage: Usage) -> Value {
        match *self.table.expr(file, expr) {
            Expr::Unknown | Expr::Null => Value::Unknown,
            Expr::Def(id) => Value::named(DefRef { file, id }),
            Expr::Name { name, scope } => {
                self.resolve_name(DefRef { file, id: scope }, name, usage)
            }
            Expr::Member { object, name } => {
                let receiver = self.value(file, object);
                // A bare name from outside the project is a type more often than a value.
                let is_bare = matches!(self.table.expr(file, object), Expr::Name { .. });
                if is_bare && let Value::External { .. } = receiver {
                    return self.member(file, &receiver, name, usage);
                }
                self.member_or_extension(file, &receiver, name, usage)
            }
            Expr::Path { object, name } => {
                let object = self.evaluate(file, object, Usage::Type);
                let object = self.type_of(object);
                // `Type::method` is a value even where `object.method` would be a field.
                let usage = match usage {
                    Usage::Value => Usage::Any,
                    other => other,
                };
                self.member(file, &object, name, usage)
            }
            Expr::Root => Value::Namespace(self.table.root_space(file)),
            Expr::Outer(module) => {
                let outer = self.outer_module(file, module);
                outer.map(Value::named).unwrap_or_default()
            }
            Expr::Module(ref specifier) => match self.table.module(file, expr) {
                Some(Target::File(module)) => Value::named(DefRef::file(module)),
                Some(Target::Namespace(space)) => Value::Namespace(space),
                None => Value::External {
                    name: Symbol::of(specifier),
                    owner: Symbol::of(specifier),
                    origin: self.origin_of(file, specifier),
                },
            },
            Expr::Mention(ref name) => match lookup::mentioned(self.table, name) {
                Some(def) => Candidates::one(def, Found::ByType).into(),
                None => Value::Unknown,
            },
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
            Expr::ClassOf(of) => class_of(&self.value(file, of)),
            Expr::Builtin {
                name,
                ref arguments,
            } => Value::builtin(name, self.values(file, arguments)),
            Expr::Call {
                callee,
                ref arguments,
            } => self.call(file, callee, arguments),
            Expr::Specialized { function, .. } => {
                let function = self.evaluate(file, function, usage);
                self.specialized(file, expr, function)
            }
            Expr::Receiver(function) => {
                let function = self.value(file, function);
                self.lambda_receiver(&function)
            }
            Expr::Super(this) => Value::Super(Rc::new(self.value(file, this))),
            Expr::Either(first, second)
            | Expr::MethodOrFunction {
                method: first,
                function: second,
            } => Value::union([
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
            Expr::Keyword { value, .. } | Expr::ByReference(value) | Expr::Constant(value) => {
                self.value(file, value)
            }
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
                label,
            } => {
                let callee = self.callee_by_count(file, callee, count.into());
                self.expected_argument(file, callee, first, index.into(), count.into(), label)
            }
            Expr::Parameter { function, index } => {
                let function = self.value(file, function);
                self.parameter(file, &function, index.into())
            }
        }
    }

    /// Where an import of `file` comes from that is not in the project.
    pub(super) fn origin_of(&self, file: FileId, specifier: &str) -> Origin {
        if self.table.is_dependency(file, specifier) {
            Origin::Dependency
        } else {
            Origin::Missing
        }
    }

    fn outer_module(&mut self, file: FileId, module: ExprId) -> Option<DefRef> {
        let inner = self.evaluate(file, module, Usage::Type).best()?;
        match inner.id {
            DefId::FILE => self.table.outer_module(inner.file),
            _ => Some(self.table.parent(inner)),
        }
    }

    /// Goes from definitions to what they hold. Functions and modules hold themselves.
    pub fn type_of(&mut self, value: Value) -> Value {
        match &value {
            Value::Named(named) => self.deeper(|inference| inference.type_of_named(named)),
            Value::Union(alternatives) => {
                Value::union(alternatives.iter().map(|one| self.type_of(one.clone())))
            }
            // A library's property, such as the first of a list.
            Value::Method { receiver, name } => {
                self.library_method(self.origin, receiver, *name, &[])
            }
            _ => value,
        }
    }

    fn type_of_named(&mut self, named: &Rc<Candidates>) -> Value {
        let best = named.best();
        match self.def(best).kind {
            DefKind::Variable if self.table.has_members(best) => Value::instance(best),
            DefKind::Variable | DefKind::Property => {
                let mut types = named.all().iter().map(|&def| self.type_of_def(def));
                let held = types.find(Value::is_known).unwrap_or_default();
                substitute(&held, &named.bindings)
            }
            DefKind::Variant => Value::instance(self.table.parent(best)),
            DefKind::Type | DefKind::TypeAlias | DefKind::TypeParam => {
                let instance = self.instance_of(best.file, Value::Named(named.clone()), &[]);
                Value::Class(Rc::new(instance))
            }
            _ => Value::Named(named.clone()),
        }
    }

    /// What a variable holds or a function returns, in terms of its own type parameters.
    pub(super) fn type_of_def(&mut self, def: DefRef) -> Value {
        // `type_of` remembers nothing, so variables that hold each other would go round in circles.
        self.remember(Question::TypeOf(def), |inference| {
            inference.value(def.file, inference.def(def).value)
        })
    }

    /// A value of the type that `named` denotes, with these type arguments.
    pub fn instance_of(&mut self, file: FileId, named: Value, arguments: &[Value]) -> Value {
        match &named {
            Value::Named(candidates) => self.instance_of_named(file, candidates, arguments),
            Value::External { name, origin, .. } => {
                let instance = self.library_instance(file, *name, arguments);
                instance.with_origin(*origin)
            }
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

    fn instance_of_named(
        &mut self,
        file: FileId,
        named: &Rc<Candidates>,
        arguments: &[Value],
    ) -> Value {
        let best = self.with_arity(named, arguments.len());
        let def = self.def(best);
        let itself = || Value::Named(named.clone());
        match def.kind {
            DefKind::TypeAlias => {
                let aliased = self.type_of_def(best);
                let mut bindings = self.bind(best, arguments);
                bindings.extend_from_slice(&named.bindings);
                substitute(&aliased, &bindings)
            }
            DefKind::Variable | DefKind::Property if !self.table.has_members(best) => {
                match self.type_of(itself()) {
                    // A variable that holds a type is an alias of it.
                    held @ (Value::Class(_) | Value::External { .. }) => {
                        self.instance_of(file, held, arguments)
                    }
                    _ => Value::Unknown,
                }
            }
            DefKind::Module => match self.default_export(best) {
                Some(exported) => {
                    self.deeper(|inference| inference.instance_of(file, exported, arguments))
                }
                None => itself(),
            },
            // A function type stands for its values.
            DefKind::Function if !def.is_node() => itself(),
            _ => Value::Instance {
                def: best,
                arguments: arguments.into(),
            },
        }
    }

    /// Of types that differ only in how many type parameters they have, the one with `count`.
    pub fn with_arity(&self, named: &Candidates, count: usize) -> DefRef {
        let best = named.best();
        if named.all().len() == 1 || self.table.rules(best.file).type_bodies == TypeBodies::Closed {
            return best;
        }
        let mut all = named.all().iter().copied();
        all.find(|&def| self.table.type_parameters(def).len() == count)
            .unwrap_or(best)
    }

    /// An instance of a type, or of what an extension extends, with its parameters left open.
    pub fn own_instance(&mut self, owner: DefRef) -> Value {
        let def = self.def(owner);
        if def.kind != DefKind::Extension {
            return Value::instance(owner);
        }
        let extended = self.evaluate(owner.file, def.value, Usage::Type);
        self.instance_of(owner.file, extended, &[])
    }

    /// What `all` may be once a test has shown that it is a `ty`, or that it is not.
    fn narrowed(&mut self, all: Value, ty: Value, is_one: bool) -> Value {
        let mut left = Vec::new();
        for alternative in all.alternatives() {
            let mut tested = ty.alternatives().iter();
            if tested.any(|ty| self.is_subtype(alternative, ty)) == is_one {
                left.push(alternative.clone());
            }
        }
        let left = Value::union(left);
        if is_one {
            left.known().or(ty.known()).unwrap_or(all)
        } else {
            left
        }
    }
}

fn class_of(value: &Value) -> Value {
    Value::union(value.alternatives().iter().map(|one| match one {
        Value::Instance { .. } => Value::Class(Rc::new(one.clone())),
        other => other.clone(),
    }))
}
