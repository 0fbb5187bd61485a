//! Functions and lambdas: their parameters and what they return.

use super::{Context, Reader};
use crate::graph::Kind;
use crate::index::facts::{DefId, DefKind, Expr, ExprId, Role};
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

impl Reader<'_> {
    /// Defines a function with a `name` and a `body` field, and reads its header and then its body.
    pub fn function(
        &mut self,
        kind: Kind,
        node: Node<'_>,
        header: impl FnOnce(&mut Self),
    ) -> DefId {
        let body = node.field("body");
        let def = self.define(kind, node.field("name"), node, body);
        self.def(def).is_abstract = !body.exists();
        self.function_body(def, node, |reader| {
            header(reader);
            reader.read(body);
        });
        def
    }

    /// Reads the parameters, result and body of a function that has been defined.
    pub fn function_body(&mut self, def: DefId, whole: Node<'_>, read: impl FnOnce(&mut Self)) {
        // Only the function that ends where the expected value does is that value.
        let expected = self.expected_of(whole);
        let expected_result = expected.map(|callee| {
            self.intern(Expr::Call {
                callee,
                arguments: [].into(),
            })
        });
        self.within(def, whole, |reader| {
            let context = Context {
                expected_function: expected,
                expected_result: expected_result.unwrap_or(ExprId::UNKNOWN),
                infers_result: true,
                ..reader.context
            };
            reader.at(context, read);
        });
    }

    /// Reads a function without a name, or a function type, and returns it as a value.
    pub fn lambda(&mut self, whole: Node<'_>, read: impl FnOnce(&mut Self)) -> ExprId {
        let def = self.hidden(DefKind::Function, "");
        self.function_body(def, whole, read);
        self.intern(Expr::Def(def))
    }

    /// Adds a parameter of the type `ty`, which may be absent, and returns its value.
    pub fn parameter(&mut self, ty: Node<'_>, is_optional: bool) -> ExprId {
        let ty = self.ty_as(Role::ParameterType, ty);
        self.parameter_of(ty, is_optional)
    }

    /// As [`Self::parameter`], with a type that has been read already.
    pub fn parameter_of(&mut self, ty: ExprId, is_optional: bool) -> ExprId {
        let scope = self.context.scope;
        let function = self.def(scope);
        let index = function.operands.len() as u16;
        function.operands.push(ty);
        function.required = function.required.saturating_add(u16::from(!is_optional));
        match self.context.expected_function {
            Some(function) if ty == ExprId::UNKNOWN => {
                self.intern(Expr::Parameter { function, index })
            }
            _ => ty,
        }
    }

    /// What callers give for the parameter just added, which has no type and is called `name`.
    pub fn passed(&mut self, name: Node<'_>) -> ExprId {
        let function = self.context.scope;
        let def = self.facts.def(function);
        // A function without a name has no callers that could be found.
        if def.info.is_none() || def.operands.is_empty() {
            return ExprId::UNKNOWN;
        }
        let index = (def.operands.len() - 1) as u16;
        let name = Symbol::of(name.text());
        self.intern(Expr::Passed {
            function,
            index,
            name,
        })
    }

    /// Adds a parameter that is a plain name, and declares it.
    pub fn named_parameter(&mut self, name: Node<'_>, ty: Node<'_>, is_optional: bool) -> ExprId {
        let value = self.parameter(ty, is_optional);
        self.local(
            name.text(),
            if ty.exists() { value } else { ExprId::UNKNOWN },
            value,
        );
        value
    }

    /// Lets the parameter just added be given by its name.
    pub fn label_parameter(&mut self, name: Node<'_>) {
        let name = Symbol::of(name.text());
        self.wrap_parameter(|value| Expr::Keyword { name, value });
    }

    /// Says how the parameter just added must be given.
    pub fn wrap_parameter(&mut self, wrap: impl FnOnce(ExprId) -> Expr) {
        let scope = self.context.scope;
        if let Some(value) = self.def(scope).operands.pop() {
            let wrapped = self.intern(wrap(value));
            self.def(scope).operands.push(wrapped);
        }
    }

    /// Offers `function` as an extension of any `receiver`, and returns the entry that lists it.
    pub fn extension_function(&mut self, function: DefId, receiver: ExprId) -> DefId {
        let name = self.def(function).name.as_extension();
        let entry = self.hidden(DefKind::Alias, "");
        let value = self.intern(Expr::Def(function));
        let def = self.def(entry);
        def.name = name;
        def.value = value;
        def.operands = vec![receiver];
        def.is_global = true;
        entry
    }

    /// Makes `method` what runs when an instance of the type that the reader is in is called.
    pub fn call_operator(&mut self, method: DefId) {
        let alias = self.hidden(DefKind::Alias, "");
        self.def(alias).name = Symbol::CALL;
        self.def(alias).value = self.intern(Expr::Def(method));
    }

    /// The receiver that the lambda being read is expected to have.
    pub fn expected_receiver(&mut self) -> Option<ExprId> {
        let function = self.context.expected_function?;
        Some(self.intern(Expr::Receiver(function)))
    }

    /// Adds a parameter that takes any number of `element`s, and declares it.
    pub fn rest_parameter(&mut self, name: Node<'_>, element: ExprId) {
        self.parameter_of(element, true);
        let scope = self.context.scope;
        self.def(scope).is_variadic = true;
        let all = self.builtin(Symbol::SEQUENCE, &[element]);
        self.local(name.text(), all, all);
    }

    /// Reads the declared type of the result, which may be absent.
    pub fn result(&mut self, ty: Node<'_>) {
        let ty = self.ty_as(Role::ReturnType, ty);
        self.result_of(ty);
    }

    /// As [`Self::result`], with a type that has been read already.
    pub fn result_of(&mut self, ty: ExprId) {
        if ty != ExprId::UNKNOWN {
            self.context = Context {
                expected_result: ty,
                infers_result: false,
                ..self.context
            };
            let scope = self.context.scope;
            self.def(scope).value = ty;
        }
    }

    /// Reads a value that the function returns.
    pub fn returns(&mut self, value: Node<'_>) -> ExprId {
        let value = self.read_as(self.context.expected_result, value);
        self.returns_value(value);
        ExprId::UNKNOWN
    }

    /// As [`Self::returns`], with a value that has been read already.
    pub fn returns_value(&mut self, value: ExprId) {
        let scope = self.context.scope;
        if self.context.infers_result
            && matches!(
                self.facts.def(scope).kind,
                DefKind::Function | DefKind::Property
            )
        {
            self.def(scope).value = self.either(self.facts.def(scope).value, value);
        }
    }
}
