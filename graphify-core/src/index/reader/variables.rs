//! Variables and fields: which become nodes, and what they hold.

use super::Reader;
use crate::graph::Kind;
use crate::index::facts::{Def, DefId, DefKind, Expr, ExprId, Role, Visibility};
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

impl Reader<'_> {
    /// Declares a variable and reads its type and value: a local, a field or a node, by where it stands.
    ///
    /// The signature stops before the value, which may be a secret.
    pub fn variable(
        &mut self,
        kind: Kind,
        name: Node<'_>,
        whole: Node<'_>,
        ty: Node<'_>,
        value: Node<'_>,
    ) {
        let def = self.variable_def(kind, name, whole, value);
        let (ty, value) =
            self.on_behalf_of(def.unwrap_or(self.context.enclosing), whole, |reader| {
                let ty = reader.ty_as(
                    if reader.in_type() {
                        Role::FieldType
                    } else {
                        Role::Type
                    },
                    ty,
                );
                (ty, reader.read_as(ty, value))
            });
        self.hold(def, name, ty, value);
    }

    /// As [`Self::variable`], with a type and a value that have been read already.
    pub fn bind(&mut self, kind: Kind, name: Node<'_>, ty: ExprId, value: ExprId) {
        let def = self.variable_def(kind, name, name, name.absent());
        self.hold(def, name, ty, value);
    }

    fn variable_def(
        &mut self,
        kind: Kind,
        name: Node<'_>,
        whole: Node<'_>,
        value: Node<'_>,
    ) -> Option<DefId> {
        if self.context.is_local || matches!(name.text(), "" | "_") {
            return None;
        }
        let key = (self.context.scope, Symbol::of(name.text()));
        if let Some(&(def, _)) = self.variables.get(&key) {
            if self.facts.def(def).visibility != self.context.visibility {
                self.def(def).visibility = Visibility::Everywhere;
            }
            return Some(def);
        }
        let def = match kind {
            Kind::Variable if self.in_type() => self.hidden(DefKind::Variable, name.text()),
            // Other variables' values may come first, and a value that did not parse has no node.
            _ => self.define(
                kind,
                name,
                whole,
                whole.child("=").or(value).or(whole.child("ERROR")),
            ),
        };
        self.variables.insert(key, (def, false));
        Some(def)
    }

    fn hold(&mut self, def: Option<DefId>, name: Node<'_>, ty: ExprId, value: ExprId) {
        match def {
            Some(_) => self.store(self.context.scope, name.text(), ty, value),
            None => self.local(name.text(), ty, value),
        }
    }

    /// Records a field of the type whose method is being read, as `self.name = value` does.
    pub fn field(&mut self, name: &str, ty: ExprId, value: ExprId) {
        if let Some(owner) = self.context.owner {
            self.store(owner, name, ty, value);
        }
    }

    /// As [`Self::field`], where the receiver may be an instance of a function or a table.
    pub fn field_of_this(&mut self, name: &str, ty: ExprId, value: ExprId) {
        let this = self.this();
        match *self.expr(this) {
            Expr::Instance(own) if let Expr::Def(owner) = *self.expr(own) => {
                self.store(owner, name, ty, value)
            }
            _ => self.field(name, ty, value),
        }
    }

    /// Records that the member `name` of `owner` is a `ty`, or may hold `value`.
    pub fn store(&mut self, owner: DefId, name: &str, ty: ExprId, value: ExprId) {
        let name = Symbol::of(name);
        let defs = &mut self.facts.defs;
        let (def, is_typed) = self.variables.entry((owner, name)).or_insert_with(|| {
            defs.push(Def::new(name, DefKind::Variable, owner));
            (DefId(defs.len() as u32 - 1), false)
        });
        if !*is_typed {
            *is_typed = ty != ExprId::UNKNOWN;
            let def = *def;
            let is_typed = *is_typed;
            self.def(def).value = if is_typed {
                ty
            } else {
                self.either(self.facts.def(def).value, value)
            };
        }
    }
}
