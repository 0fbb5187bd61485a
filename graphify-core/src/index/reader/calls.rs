//! Calls, and the types that the code around a value expects of it.

use super::{Context, Reader};
use crate::index::facts::{Expr, ExprId, Reference, Role};
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

impl Reader<'_> {
    /// Reads a callee and its arguments, and returns the call's result.
    pub fn call<'t>(
        &mut self,
        callee: Node<'_>,
        arguments: impl Iterator<Item = Node<'t>> + Clone,
    ) -> ExprId {
        let is_indirect = callee.text().len() < 100 && self.is_local(callee.text());
        if is_indirect {
            self.called_locals.insert(Symbol::of(callee.text()));
        }
        let function = self.read(callee);
        let is_choice =
            callee.text().starts_with('(') && matches!(self.expr(function), Expr::Either(..));
        let role = if is_indirect || is_choice {
            Role::IndirectCall
        } else {
            Role::Call
        };
        self.apply(function, callee, arguments, role)
    }

    /// As [`Self::call`], for a callee that has been read already and ends at `site`.
    pub fn invoke<'t>(
        &mut self,
        callee: ExprId,
        site: Node<'_>,
        arguments: impl Iterator<Item = Node<'t>> + Clone,
    ) -> ExprId {
        self.apply(callee, site, arguments, Role::Call)
    }

    /// Records that `call`, which has been read, also calls `callee` with the same arguments.
    pub fn invoke_again(&mut self, call: ExprId, callee: ExprId, site: Node<'_>) -> ExprId {
        let Expr::Call { arguments, .. } = self.expr(call).clone() else {
            return ExprId::UNKNOWN;
        };
        let again = self.intern(Expr::Call { callee, arguments });
        self.facts.references.push(Reference {
            expr: again,
            from: self.context.enclosing,
            line: site.line(),
            role: Role::Call,
        });
        again
    }

    /// Records that something else, such as a framework, calls `callee` on behalf of the code at `site`.
    pub fn invoke_indirectly(&mut self, callee: ExprId, site: Node<'_>) {
        self.apply(callee, site, [].into_iter(), Role::IndirectCall);
    }

    fn apply<'t>(
        &mut self,
        callee: ExprId,
        site: Node<'_>,
        arguments: impl Iterator<Item = Node<'t>> + Clone,
        role: Role,
    ) -> ExprId {
        match *self.expr(callee) {
            Expr::Specialized { function, .. } => self.retract(function),
            _ => self.retract(callee),
        }
        let context = Context {
            role: Role::Value,
            ..self.context
        };
        let arguments = self.at(context, |reader| reader.arguments(callee, arguments));
        if callee == ExprId::UNKNOWN {
            return callee;
        }
        let call = self.intern(Expr::Call { callee, arguments });
        self.facts.references.push(Reference {
            expr: call,
            from: self.context.enclosing,
            line: site.last_line(),
            role,
        });
        call
    }

    fn arguments<'t>(
        &mut self,
        callee: ExprId,
        arguments: impl Iterator<Item = Node<'t>> + Clone,
    ) -> Box<[ExprId]> {
        let count = arguments.clone().count() as u16;
        let mut values = Vec::new();
        for (argument, index) in arguments.zip(0..u16::MAX) {
            let label = (self.language.rules.label_of)(argument);
            let first = values.first().copied().unwrap_or(ExprId::UNKNOWN);
            let expected = Expr::Argument {
                callee,
                first,
                index,
                count,
                label,
            };
            let value = self.expecting(expected, argument);
            values.push(match label {
                Some(name) => self.intern(Expr::Keyword { name, value }),
                None => value,
            });
        }
        values.into()
    }

    /// `function` with the type arguments that a call gives it, if there are any.
    pub fn specialized(&mut self, function: ExprId, types: Box<[ExprId]>) -> ExprId {
        if types.is_empty() || function == ExprId::UNKNOWN {
            return function;
        }
        self.intern(Expr::Specialized { function, types })
    }

    /// Reads a value that must be a `ty`, which tells a lambda what its parameters are.
    pub fn read_as(&mut self, ty: ExprId, value: Node<'_>) -> ExprId {
        self.expecting(self.expr(ty).clone(), value)
    }

    /// Says that the function `value`, which is about to be defined, must be a `ty`.
    pub fn expect(&mut self, ty: ExprId, value: Node<'_>) {
        self.expected = Some((value.end(), self.expr(ty).clone()));
    }

    /// The type that `value` must have, if the code around it says.
    pub fn expected_of(&mut self, value: Node<'_>) -> Option<ExprId> {
        let (_, expected) = self
            .expected
            .clone()
            .filter(|(end, expr)| *end == value.end() && *expr != Expr::Unknown)?;
        Some(self.intern(expected))
    }

    fn expecting(&mut self, expected: Expr, value: Node<'_>) -> ExprId {
        let outer = self.expected.replace((value.end(), expected));
        let value = self.read(value);
        self.expected = outer;
        value
    }
}
