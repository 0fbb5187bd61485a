//! Fields: their nodes, the code that writes to them, and the accessors that are generated for them.
//!
//! A field's node is a leaf. What its type names and its initial value calls is its class's.

use super::Reader;
use crate::graph::Kind;
use crate::index::facts::{DefId, DefKind, Expr, ExprId, Role};
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

impl Reader<'_> {
    /// Declares a field of the type around the reader, whose own type has been read already.
    pub fn declare_field(&mut self, name: Node<'_>, whole: Node<'_>, ty: ExprId, value: ExprId) {
        if let Some(owner) = self.context.owner {
            self.field_def(owner, name.text(), name, whole, whole.child("="));
            self.store(owner, name.text(), ty, value);
        }
    }

    /// Reads `self.name = value`, which also makes the field if its type declares none.
    ///
    /// The receiver may be an instance of a function or a table. `site` is the field's name as written.
    pub fn assign_field(&mut self, name: &str, site: Node<'_>, ty: ExprId, value: ExprId) {
        let this = self.this();
        let owner = match *self.expr(this) {
            Expr::Instance(own) if let Expr::Def(owner) = *self.expr(own) => Some(owner),
            _ => self.context.owner,
        };
        if let Some(owner) = owner {
            if !self.variables.contains_key(&(owner, Symbol::of(name))) {
                let def = self.field_def(owner, name, site, site, site.absent());
                self.def(def).is_prototype = self.def(def).info.is_some();
            }
            self.store(owner, name, ty, value);
        }
        let field = self.member_named(this, name);
        self.refer(field, site, Role::Write);
    }

    /// The field that has been read under `name` in `owner`, if it is a node.
    pub fn field_named(&self, owner: DefId, name: &str) -> Option<DefId> {
        let &(def, _) = self.variables.get(&(owner, Symbol::of(name)))?;
        self.facts.def(def).is_node().then_some(def)
    }

    /// Records that the code at `name` sets that member of `object`, as a struct's literal does.
    pub fn write_member(&mut self, object: ExprId, name: Node<'_>) {
        let member = self.member_named(object, name.text());
        self.write_value(member, name);
    }

    /// Records that the code at `site` sets `target`.
    pub fn write_value(&mut self, target: ExprId, site: Node<'_>) {
        self.refer(target, site, Role::Write);
    }

    /// Adds a method that no source spells out, and that returns `field`. A call of it is a use of the field.
    pub fn getter(&mut self, name: &str, field: ExprId) {
        let getter = self.hidden(DefKind::Function, name);
        self.def(getter).is_accessor = true;
        self.def(getter).value = field;
    }

    /// As [`Self::getter`], for a method that sets `field` and returns `result`.
    pub fn setter(&mut self, name: &str, field: ExprId, result: ExprId) {
        let setter = self.hidden(DefKind::Function, name);
        let setter = self.def(setter);
        setter.is_accessor = true;
        setter.operands = vec![field];
        setter.required = 1;
        setter.value = result;
    }

    /// The field `name` of `owner`. Its signature is the text of `whole` before `value`.
    pub(super) fn field_def(
        &mut self,
        owner: DefId,
        name: &str,
        site: Node<'_>,
        whole: Node<'_>,
        value: Node<'_>,
    ) -> DefId {
        let key = (owner, Symbol::of(name));
        let def = match self.variables.get(&key) {
            Some(&(def, _)) if !self.facts.def(def).is_prototype => return def,
            // A declaration takes the place of an assignment that came before it.
            Some(&(def, _)) => def,
            None => {
                let def = self.hidden(DefKind::Variable, "");
                self.variables.insert(key, (def, false));
                def
            }
        };
        let is_special = name.starts_with("__") && name.ends_with("__");
        let info = self
            .node_for_members(owner)
            .filter(|_| !is_special && !name.is_empty())
            .map(|enclosing| {
                let context = super::Context {
                    enclosing,
                    ..self.context
                };
                // People write a PHP property without its `$`.
                let shown = name
                    .strip_prefix('$')
                    .filter(|_| self.path.ends_with("php"));
                self.at(context, |reader| {
                    reader.info(
                        Kind::Field,
                        shown.unwrap_or(name),
                        site.line(),
                        whole,
                        value,
                    )
                })
            });
        let field = self.def(def);
        field.name = key.1;
        field.parent = owner;
        field.is_prototype = false;
        field.info = info;
        def
    }

    /// The node that the members of `owner` are named after. A type without a name has none, unless it
    /// is what an alias stands for.
    fn node_for_members(&self, owner: DefId) -> Option<DefId> {
        let def = self.facts.def(owner);
        if def.info.is_some() {
            return Some(owner);
        }
        let is_aliased = self.facts.def(def.parent).kind == DefKind::TypeAlias;
        is_aliased.then_some(def.parent)
    }
}

/// Whether the code assigns to the variable or the member that `name` ends.
pub(super) fn is_assigned(name: Node<'_>) -> bool {
    let mut target = name;
    loop {
        let parent = target.parent();
        match parent.kind() {
            "assignment"
            | "assignment_expression"
            | "assignment_statement"
            | "augmented_assignment"
            | "augmented_assignment_expression"
            | "compound_assignment_expr"
            | "operator_assignment" => return parent.first() == target,
            // Zig's grammar reads an assignment as a declaration without a keyword.
            "variable_declaration" => return !target.previous().exists() && parent.nth(1).exists(),
            "update_expression" | "inc_statement" | "dec_statement" => return true,
            "unary_expression"
            | "postfix_expression"
            | "postfix_unary_expression"
            | "prefix_unary_expression" => return parent.has("++") || parent.has("--"),
            "assignable_expression" if parent.last() != target => return false,
            "expression_list"
            | "pattern_list"
            | "variable_list"
            | "navigation_suffix"
            | "assignable_expression"
            | "directly_assignable_expression" => {}
            _ if target.kind() == "navigation_suffix" => {}
            _ if parent.end() == target.end()
                && matches!(target.previous().kind(), "." | "->" | "::" | "?.") => {}
            _ => return false,
        }
        target = parent;
    }
}
