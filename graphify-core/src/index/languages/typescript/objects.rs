//! Object literals, whose entries are members.

use super::declarations::{bare, function, is_function};
use crate::graph::Kind;
use crate::index::facts::{Expr, ExprId, Form, Part};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

/// Whether a value is an object literal with functions in it, which are then its members.
pub fn has_methods(value: Node<'_>) -> bool {
    let is_method = |entry: Node<'_>| {
        is_function(entry.field("value").or(entry)) || has_methods(entry.field("value"))
    };
    value.kind() == "object" && value.children().any(is_method)
}

pub fn holder(
    x: &mut Reader<'_>,
    kind: Kind,
    name: Node<'_>,
    whole: Node<'_>,
    literal: Node<'_>,
    ty: ExprId,
) {
    let def = x.define(kind, name, whole, literal);
    x.def(def).value = ty;
    x.within(def, whole, |x| {
        let this = x.intern(Expr::Def(def));
        entries(x, literal, this, ty);
    });
}

/// The type that the entry `key` must have in an object of the type `ty`.
fn entry_type(x: &mut Reader<'_>, ty: ExprId, key: Node<'_>) -> ExprId {
    if ty == ExprId::UNKNOWN {
        return ty;
    }
    let (member, stored) = (x.member_named(ty, key.text()), x.part(ty, Part::Stored));
    x.or_else(member, stored)
}

/// Makes the entries of `this`, a literal of the type `ty`, members of the definition that the reader is in.
pub fn entries(x: &mut Reader<'_>, literal: Node<'_>, this: ExprId, ty: ExprId) {
    for entry in literal.children() {
        let (key, value) = (
            entry.field("key").or(entry.field("name")),
            bare(entry.field("value")),
        );
        match entry.kind() {
            _ if is_function(value.or(entry)) => x.block(|x| {
                if value.kind() != "arrow_function" {
                    x.set_this(this);
                }
                let expected = entry_type(x, ty, key);
                x.expect(expected, value.or(entry));
                function(x, key, entry, value.or(entry));
            }),
            "pair" if has_methods(value) => {
                let expected = entry_type(x, ty, key);
                holder(x, Kind::Variable, key, entry, value, expected);
            }
            "pair" | "shorthand_property_identifier" => {
                let held = x.read(entry.field("value").or(entry));
                x.alias(key.or(entry).text(), held);
            }
            _ => _ = x.read(entry),
        }
    }
}

/// Reads an object literal that no name is given to.
pub fn object(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    let def = x.hidden(Form::Variable, "");
    let ty = has_methods(n)
        .then(|| x.expected_of(n))
        .flatten()
        .unwrap_or(ExprId::UNKNOWN);
    for entry in n.children() {
        let key = entry.field("key").or(entry.field("name")).or(entry);
        let expected = entry_type(x, ty, key);
        let value = x.read_as(expected, entry.field("value").or(entry));
        if value != ExprId::UNKNOWN
            && !matches!(x.expr(value), Expr::Builtin { arguments, .. } if arguments.is_empty())
        {
            x.store(def, key.text(), ExprId::UNKNOWN, value);
        }
    }
    x.intern(Expr::Def(def))
}
