//! Variables: which become nodes, and what they hold.

use super::Reader;
use crate::graph::Kind;
use crate::index::facts::{Def, DefId, DefKind, ExprId, Role, Visibility};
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
        let is_field = kind == Kind::Variable && self.in_type();
        let user = match def {
            Some(def) if !is_field => def,
            _ => self.context.enclosing,
        };
        let (ty, value) = self.on_behalf_of(user, whole, |reader| {
            let role = if reader.in_type() {
                Role::FieldType
            } else {
                Role::Type
            };
            let ty = reader.ty_as(role, ty);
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
        // Other variables' values may come first, and a value that did not parse has no node.
        let value = whole.child("=").or(value).or(whole.child("ERROR"));
        if kind == Kind::Variable && self.in_type() {
            return Some(self.field_def(self.context.scope, name.text(), name, whole, value));
        }
        let key = (self.context.scope, Symbol::of(name.text()));
        if let Some(&(def, _)) = self.variables.get(&key) {
            if self.facts.def(def).visibility != self.context.visibility {
                self.def(def).visibility = Visibility::Everywhere;
            }
            return Some(def);
        }
        let def = self.define(kind, name, whole, value);
        self.variables.insert(key, (def, false));
        Some(def)
    }

    fn hold(&mut self, def: Option<DefId>, name: Node<'_>, ty: ExprId, value: ExprId) {
        match def {
            Some(_) => self.store(self.context.scope, name.text(), ty, value),
            None => self.local(name.text(), ty, value),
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
