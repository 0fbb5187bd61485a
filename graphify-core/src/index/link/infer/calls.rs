//! Calls: what one returns, and what it gives to a lambda.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Inference;
use super::generics::substitute;
use super::value::{Bindings, Candidates, Found, Value};
use crate::graph::{FileId, Kind};
use crate::index::facts::{DefKind, DefRef, Expr, ExprId, Visibility};
use crate::index::link::lookup::Usage;
use crate::index::symbol::Symbol;

impl Inference<'_> {
    /// What a call returns.
    pub(super) fn call(&mut self, file: FileId, callee: ExprId, arguments: &[ExprId]) -> Value {
        let function = self.callee(file, callee, arguments);
        if let Some(method) = function.best()
            && self.is_listed_method(file, method)
            && let Expr::Member { object, name } = *self.table.expr(file, callee)
        {
            let receiver = self.value(file, object);
            if let Some(result) = self.base_member(file, &receiver, name) {
                return result;
            }
        }
        if let Value::Named(class) = &function
            && let Expr::Specialized { types, .. } = self.table.expr(file, callee)
            && self.def(class.best()).kind.is_type()
        {
            let types = self.values(file, types);
            return self.instance_of(file, function, &types);
        }
        match self.self_typed_result(file, callee, &function) {
            Some(receiver) => receiver,
            None => self.result(file, function, arguments),
        }
    }

    /// The result of a method that returns its receiver's type, which may be a subtype of its own.
    fn self_typed_result(
        &mut self,
        file: FileId,
        callee: ExprId,
        function: &Value,
    ) -> Option<Value> {
        let (Expr::Member { object, .. } | Expr::Path { object, .. }) =
            *self.table.expr(file, callee)
        else {
            return None;
        };
        let Value::Named(named) = function else {
            return None;
        };
        if named.all().len() > 1 || !self.returns_self(named.best()) {
            return None;
        }
        match self.value(file, object) {
            Value::Class(instance) | Value::Super(instance) => Some(Value::clone(&instance)),
            instance @ Value::Instance { .. } => Some(instance),
            _ => None,
        }
    }

    fn returns_self(&self, method: DefRef) -> bool {
        let def = self.def(method);
        let (Expr::Instance(class) | Expr::Call { callee: class, .. }) =
            *self.table.expr(method.file, def.value)
        else {
            return false;
        };
        def.kind == DefKind::Function
            && *self.table.expr(method.file, class) == Expr::Def(def.parent)
    }

    /// What calling `callee` with these expressions of `file` returns.
    pub(super) fn result(&mut self, file: FileId, callee: Value, arguments: &[ExprId]) -> Value {
        let callee = match callee {
            Value::Method { .. } => callee,
            _ => self.type_of(callee),
        };
        self.deeper(|inference| inference.result_of_value(file, &callee, arguments))
    }

    fn result_of_value(&mut self, file: FileId, callee: &Value, arguments: &[ExprId]) -> Value {
        match callee {
            Value::Method { receiver, name } => {
                self.library_method(file, receiver, *name, arguments)
            }
            Value::External { name, owner, .. } => {
                self.library_function(file, *name, *owner, arguments)
            }
            Value::Class(instance) => self.constructed(file, instance, arguments),
            Value::Union(alternatives) => Value::union(
                alternatives
                    .iter()
                    .map(|one| self.result(file, one.clone(), arguments)),
            ),
            _ if let Some(function) = self.as_function(file, callee) => {
                self.returned(file, &function, arguments)
            }
            Value::Named(module) => match self.default_export(module.best()) {
                Some(exported) => self.result(file, exported, arguments),
                None => Value::Unknown,
            },
            // A variant holds an instance of its enum, and calling it makes one.
            Value::Instance { def, .. } if self.def(*def).is_shown_as(Kind::Enum) => callee.clone(),
            _ => Value::Unknown,
        }
    }

    fn returned(&mut self, file: FileId, function: &Candidates, arguments: &[ExprId]) -> Value {
        let chosen = self.best_overloads(file, function, arguments).best();
        let returned = self.type_of_def(chosen);
        let learnt = if self.may_be_generic(&returned) {
            self.learn(file, chosen, arguments)
        } else {
            Vec::new()
        };
        // A receiver knows its type's arguments. A type that is only named, as in `Cell::new(x)`,
        // does not.
        let given = function.bindings.clone();
        let bindings = match function.found {
            Found::ByType => [given, learnt],
            Found::ByName => [learnt, given],
        };
        substitute(&returned, &bindings.concat())
    }

    /// What the arguments of a call say about type parameters.
    fn learn(&mut self, file: FileId, function: DefRef, arguments: &[ExprId]) -> Bindings {
        let mut bindings = Vec::new();
        for (index, &argument) in arguments.iter().enumerate() {
            let label = self.table.expr(file, argument).label();
            let by_position = self.def(function).operands.get(index).copied();
            let Some(parameter) = self.parameter_for(function, index, label).or(by_position) else {
                continue;
            };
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
        if let Some(def) = instance.instance_def()
            && let parameters @ [_, ..] = self.table.type_parameters(def)
            && instance.arguments().is_empty()
            && let Some(constructors) = self.as_function(file, &Value::Class(instance.clone()))
        {
            let chosen = self.best_overloads(file, &constructors, arguments).best();
            let learnt = self.learn(file, chosen, arguments);
            let argument_for = |parameter: &DefRef| {
                let binding = learnt.iter().find(|(bound, _)| bound == parameter);
                binding.map(|(_, value)| value.clone()).unwrap_or_default()
            };
            return Value::Instance {
                def,
                arguments: parameters.iter().map(argument_for).collect(),
            };
        }
        Value::clone(instance)
    }

    /// Whether a type parameter may be in `value`.
    fn may_be_generic(&self, value: &Value) -> bool {
        match value {
            Value::Instance { .. } | Value::Builtin { .. } => {
                self.is_type_parameter(value) || !value.arguments().is_empty()
            }
            other => other.is_known(),
        }
    }

    /// The functions that run when a value is called. For a class, its constructors.
    pub fn as_function(&mut self, file: FileId, value: &Value) -> Option<Rc<Candidates>> {
        let function = match value {
            Value::Named(_) => value.clone(),
            Value::Class(instance) => self.constructors(file, instance)?,
            Value::Instance { .. } => match self.method(file, value, Symbol::CALL) {
                Some(method) => method,
                None => {
                    // Its type may extend a function type.
                    let ancestors = self.ancestors_of(value);
                    let function_type = ancestors.iter().find(|one| one.best().is_some());
                    function_type?.clone()
                }
            },
            Value::Union(alternatives) => {
                return alternatives
                    .iter()
                    .find_map(|one| self.as_function(file, one));
            }
            _ => return None,
        };
        match function {
            Value::Named(named) if self.def(named.best()).kind == DefKind::Function => Some(named),
            _ => None,
        }
    }

    fn constructors(&mut self, file: FileId, instance: &Value) -> Option<Value> {
        let table = self.table;
        if let Some(name) = table.rules(file).constructor {
            return self.in_instance(file, instance, Symbol::of(name), Usage::Call, Found::ByName);
        }
        let class = instance.instance_def()?;
        let defs = table.members_near(table.space(class), Symbol::CONSTRUCTOR, class.file);
        // `List` and `List<T>` share their space, but not their constructors.
        let arity = |def| table.type_parameters(def).len();
        let is_own = |&def: &DefRef| {
            let owner = table.parent(def);
            self.def(def).visibility != Visibility::ExportOnly
                && (self.def(owner).kind != DefKind::Type || arity(owner) == arity(class))
        };
        let own: SmallVec<[DefRef; 4]> = defs.iter().copied().filter(is_own).collect();
        self.choose(own.into_iter(), Usage::Call)
    }

    /// The type that `callee` expects at `index` when it is given `count` arguments.
    pub(super) fn expected_argument(
        &mut self,
        file: FileId,
        callee: Value,
        first: ExprId,
        index: usize,
        count: usize,
        label: Option<Symbol>,
    ) -> Value {
        if let Value::Method { receiver, name } = &callee {
            return self.library_callback(file, receiver, *name);
        }
        let callee = self.type_of(callee);
        let Some(function) = self.as_function(file, &callee) else {
            return Value::Unknown;
        };
        let mut fitting = SmallVec::<[DefRef; 2]>::from_slice(function.all());
        if fitting.len() > 1 {
            fitting.retain(|def| self.def(*def).accepts(count));
        }
        // In `each(items, item => ..)` the first argument says what the lambda is given.
        let mut bindings = function.bindings.clone();
        for &def in &fitting {
            if !self.table.type_parameters(def).is_empty() {
                let declared = self.declared_parameter(def, &bindings, 0, None);
                let actual = self.value(file, first);
                self.unify(&declared, &actual, &mut bindings, 0);
            }
        }
        Value::union(
            fitting
                .into_iter()
                .map(|def| self.declared_parameter(def, &bindings, index, label)),
        )
    }

    fn declared_parameter(
        &mut self,
        function: DefRef,
        bindings: &Bindings,
        index: usize,
        label: Option<Symbol>,
    ) -> Value {
        let Some(parameter) = self.parameter_for(function, index, label) else {
            return Value::Unknown;
        };
        let declared = self.value(function.file, parameter);
        substitute(&declared, bindings)
    }

    /// What a lambda of the type `expected` is given at `index`.
    pub(super) fn parameter(&mut self, file: FileId, expected: &Value, index: usize) -> Value {
        for alternative in expected.alternatives() {
            let given = match alternative {
                Value::Callback(item) => return Value::clone(item),
                // A library's function type, such as `Consumer<T>`, or an optional one of the project's.
                Value::Builtin { .. } => match alternative.argument(0) {
                    held @ Value::Named(_) => {
                        self.deeper(|inference| inference.parameter(file, &held, index))
                    }
                    _ => alternative.argument(index),
                },
                _ => match self.lambda_signature(file, alternative) {
                    Some(function) => {
                        self.declared_parameter(function.best(), &function.bindings, index, None)
                    }
                    None => continue,
                },
            };
            if given.is_known() {
                return given;
            }
        }
        Value::Unknown
    }

    /// What `this` is in a lambda of the type `expected`.
    pub(super) fn lambda_receiver(&mut self, expected: &Value) -> Value {
        for alternative in expected.alternatives() {
            if let Value::Named(function) = alternative
                && let &[receiver] = self.table.nested(function.best(), Symbol::THIS)
            {
                return substitute(&self.type_of_def(receiver), &function.bindings);
            }
        }
        Value::Unknown
    }

    /// What a lambda of the type `expected` implements: a function type, or an interface's method.
    fn lambda_signature(&mut self, file: FileId, expected: &Value) -> Option<Rc<Candidates>> {
        if let Some(function) = self.as_function(file, expected) {
            return Some(function);
        }
        let methods = self.table.methods(expected.instance_def()?);
        let required = methods
            .map(|method| self.def(method))
            .find(|method| method.is_abstract)?;
        let method = self.method(file, expected, required.name)?;
        self.as_function(file, &method)
    }
}
