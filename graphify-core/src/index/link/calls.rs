//! Calls: what one returns, and what it gives to a lambda.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Resolver;
use super::value::{Bindings, DefRef, Named, Usage, Value};
use crate::graph::{FileId, Kind};
use crate::index::facts::{DefKind, Expr, ExprId};
use crate::index::rules::MemberScope;
use crate::index::symbol::Symbol;

impl Resolver<'_> {
    /// What the expression `callee` denotes when it is called with `count` arguments.
    pub fn callee(&mut self, file: FileId, callee: ExprId, count: usize) -> Value {
        let found = self.evaluate(file, callee, Usage::Call);
        let rules = self.table.rules(file);
        let is_static = matches!(&found, Value::Named(named) if !named.is_inferred);
        let is_unfit = |def: &DefRef| {
            let def = self.def(*def);
            def.kind == DefKind::Function
                && !def.accepts(count)
                && !(is_static && def.takes_receiver)
        };
        match (&found, self.table.facts(file).expr(callee)) {
            // The method is then one of a library's base class, or of a smart pointer around the receiver.
            (Value::Named(named), &Expr::Member { object, name })
                if rules.overloading.counts_arguments() && named.defs.iter().all(is_unfit) =>
            {
                Value::Method {
                    receiver: Rc::new(self.value(file, object)),
                    name,
                }
            }
            (Value::Named(named), &Expr::Name { name, .. })
                if rules.overloading.counts_arguments()
                    && rules.member_scope == MemberScope::ImplicitSelf
                    && named.defs.iter().all(is_unfit) =>
            {
                Value::Method {
                    receiver: Rc::default(),
                    name,
                }
            }
            _ => found,
        }
    }

    /// The result of a method that returns its receiver's type, which may be a subtype of the method's own.
    pub fn own_result(&mut self, file: FileId, callee: ExprId, function: &Value) -> Option<Value> {
        let (Value::Named(named), &(Expr::Member { object, .. } | Expr::Path { object, .. })) =
            (function, self.table.facts(file).expr(callee))
        else {
            return None;
        };
        let def = self.def(named.defs[0]);
        let facts = self.table.facts(named.defs[0].file);
        let (&Expr::Instance(class) | &Expr::Call { callee: class, .. }) = facts.expr(def.value)
        else {
            return None;
        };
        if def.kind != DefKind::Function
            || *facts.expr(class) != Expr::Def(def.parent)
            || named.defs.len() > 1
        {
            return None;
        }
        match self.value(file, object) {
            Value::Class(instance) | Value::Super(instance) => Some(Value::clone(&instance)),
            instance @ Value::Instance { .. } => Some(instance),
            _ => None,
        }
    }

    /// What calling `callee` with these expressions of `file` returns.
    pub fn result(&mut self, file: FileId, callee: Value, arguments: &[ExprId]) -> Value {
        let callee = if matches!(callee, Value::Method { .. }) {
            callee
        } else {
            self.type_of(callee)
        };
        self.deeper(|resolver| match &callee {
            Value::Method { receiver, name } => {
                resolver.library_method(file, receiver, *name, arguments)
            }
            Value::External { name, owner } => {
                resolver.library_function(file, *name, *owner, arguments)
            }
            Value::Class(instance) => resolver.constructed(file, instance, arguments),
            Value::Union(alternatives) => Value::union(
                alternatives
                    .iter()
                    .map(|one| resolver.result(file, one.clone(), arguments)),
            ),
            _ => match resolver.as_function(file, &callee) {
                Some(function) => resolver.returned(file, &function, arguments),
                None => match &callee {
                    Value::Named(module) => {
                        let exported = resolver.default_export(module.defs[0]);
                        exported
                            .map(|exported| resolver.result(file, exported, arguments))
                            .unwrap_or_default()
                    }
                    // A variant settles into its enum, and calling it makes one.
                    Value::Instance { def, .. } if resolver.is_enum(*def) => callee.clone(),
                    _ => Value::Unknown,
                },
            },
        })
    }

    fn is_enum(&self, def: DefRef) -> bool {
        self.def(def)
            .info
            .as_ref()
            .is_some_and(|info| info.kind == Kind::Enum)
    }

    fn returned(&mut self, file: FileId, function: &Named, arguments: &[ExprId]) -> Value {
        let chosen = self.overloads(file, function, arguments)[0];
        let returned = self.type_of_def(chosen);
        let learnt = if self.is_open(&returned) {
            self.learn(file, chosen, arguments)
        } else {
            Vec::new()
        };
        // A receiver knows its type's arguments. A type that is only named, as in `Cell::new(x)`, does not.
        let given = function.bindings.clone();
        let bindings = if function.is_inferred {
            [given, learnt]
        } else {
            [learnt, given]
        };
        self.substitute(&returned, &bindings.concat())
    }

    /// What the arguments of a call say about type parameters.
    fn learn(&mut self, file: FileId, function: DefRef, arguments: &[ExprId]) -> Bindings {
        let mut bindings = Vec::new();
        for (&parameter, &argument) in self.def(function).operands.iter().zip(arguments) {
            let declared = self.value(function.file, parameter);
            if declared.is_known() {
                let actual = self.value(file, argument);
                self.unify(&declared, &actual, &mut bindings, 0);
            }
        }
        bindings
    }

    /// A new instance, with the type arguments that its constructor's arguments imply.
    fn constructed(&mut self, file: FileId, instance: &Rc<Value>, arguments: &[ExprId]) -> Value {
        if let Value::Instance { def, .. } = **instance
            && let parameters @ [_, ..] = self.table.type_parameters(def)
            && instance.arguments().is_empty()
            && let Some(constructors) = self.as_function(file, &Value::Class(instance.clone()))
        {
            let chosen = self.overloads(file, &constructors, arguments)[0];
            let learnt = self.learn(file, chosen, arguments);
            let bound = |parameter: &DefRef| {
                learnt
                    .iter()
                    .find(|(bound, _)| bound == parameter)
                    .map(|(_, value)| value.clone())
            };
            return Value::Instance {
                def,
                arguments: parameters
                    .iter()
                    .map(|one| bound(one).unwrap_or_default())
                    .collect(),
            };
        }
        Value::clone(instance)
    }

    /// Whether a type parameter may be in `value`.
    fn is_open(&self, value: &Value) -> bool {
        match value {
            Value::Instance { def, arguments } => {
                self.def(*def).kind == DefKind::TypeParam || !arguments.is_empty()
            }
            Value::Builtin { arguments, .. } => !arguments.is_empty(),
            other => other.is_known(),
        }
    }

    /// The functions that run when a settled value is called. For a class, its constructors.
    pub fn as_function(&mut self, file: FileId, value: &Value) -> Option<Rc<Named>> {
        let function = match value {
            Value::Named(_) => value.clone(),
            Value::Class(instance) => match self.table.rules(file).constructor {
                Some(name) => {
                    self.in_instance(file, instance, Symbol::of(name), Usage::Call, false)?
                }
                None => {
                    let Value::Instance { def, .. } = **instance else {
                        return None;
                    };
                    let defs = self.table.members_near(
                        self.table.space(def),
                        Symbol::CONSTRUCTOR,
                        def.file,
                    );
                    self.choose(defs.iter().copied(), Usage::Call)?
                }
            },
            Value::Instance { .. } => self
                .in_instance(file, value, Symbol::CALL, Usage::Call, true)
                .or_else(|| {
                    self.lineage_of(value)
                        .iter()
                        .find(|ancestor| matches!(ancestor, Value::Named(_)))
                        .cloned()
                })?,
            Value::Union(alternatives) => {
                return alternatives
                    .iter()
                    .find_map(|one| self.as_function(file, one));
            }
            _ => return None,
        };
        match function {
            Value::Named(named) if self.def(named.defs[0]).kind == DefKind::Function => Some(named),
            _ => None,
        }
    }

    /// The type that `callee` expects at `index` when it is given `count` arguments.
    pub fn expected_argument(
        &mut self,
        file: FileId,
        callee: Value,
        first: ExprId,
        index: usize,
        count: usize,
    ) -> Value {
        if let Value::Method { receiver, name } = &callee {
            return self.library_callback(file, receiver, *name);
        }
        let callee = self.type_of(callee);
        let Some(function) = self.as_function(file, &callee) else {
            return Value::Unknown;
        };
        let fitting = function
            .defs
            .iter()
            .filter(|&&def| function.defs.len() == 1 || self.def(def).accepts(count));
        let fitting: SmallVec<[_; 2]> = fitting.copied().collect();
        let table = self.table;
        let mut function = Rc::unwrap_or_clone(function);
        // In `each(items, item => ..)` the first argument says what the lambda is given.
        for &def in fitting
            .iter()
            .filter(|def| !table.type_parameters(**def).is_empty())
        {
            let declared = self.declared_parameter(def, &function, 0);
            let actual = self.value(file, first);
            self.unify(&declared, &actual, &mut function.bindings, 0);
        }
        Value::union(
            fitting
                .into_iter()
                .map(|def| self.declared_parameter(def, &function, index)),
        )
    }

    fn declared_parameter(&mut self, this: DefRef, function: &Named, index: usize) -> Value {
        let def = self.def(this);
        let Some(&parameter) = def
            .operands
            .get(index)
            .or(def.operands.last().filter(|_| def.is_variadic))
        else {
            return Value::Unknown;
        };
        let declared = self.value(this.file, parameter);
        self.substitute(&declared, &function.bindings)
    }

    /// What a lambda of the type `expected` is given at `index`.
    pub fn parameter(&mut self, file: FileId, expected: &Value, index: usize) -> Value {
        let given = expected
            .alternatives()
            .iter()
            .find_map(|expected| match expected {
                Value::Callback(item) => Some(Value::clone(item)),
                // A library's function type, such as `Consumer<T>`, or an optional one of the project's.
                Value::Builtin { .. } => match expected.argument(0) {
                    held @ Value::Named(_) => self
                        .deeper(|resolver| resolver.parameter(file, &held, index))
                        .known(),
                    _ => expected.argument(index).known(),
                },
                _ => {
                    let function = self
                        .as_function(file, expected)
                        .or_else(|| self.sole_method(file, expected))?;
                    self.declared_parameter(function.defs[0], &function, index)
                        .known()
                }
            });
        given.unwrap_or_default()
    }

    /// The abstract method of an interface that a lambda can implement.
    fn sole_method(&mut self, file: FileId, interface: &Value) -> Option<Rc<Named>> {
        let Value::Instance { def: owner, .. } = *interface else {
            return None;
        };
        let method = self
            .table
            .methods(owner)
            .map(|method| self.def(method))
            .find(|method| method.is_abstract)?;
        let method = self.in_instance(file, interface, method.name, Usage::Call, true)?;
        self.as_function(file, &method)
    }
}
