//! Object literals, whose entries are members.

use super::declarations::{bare, function, is_function};
use crate::graph::Kind;
use crate::index::facts::{DefKind, Expr, ExprId, Part};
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
    reader: &mut Reader<'_>,
    kind: Kind,
    name: Node<'_>,
    whole: Node<'_>,
    literal: Node<'_>,
    ty: ExprId,
) {
    let def = reader.define(kind, name, whole, literal);
    reader.def(def).value = ty;
    reader.within(def, whole, |reader| {
        let this = reader.intern(Expr::Def(def));
        entries(reader, literal, this, ty);
    });
}

/// The type that the entry `key` must have in an object of the type `ty`.
fn entry_type(reader: &mut Reader<'_>, ty: ExprId, key: Node<'_>) -> ExprId {
    if ty == ExprId::UNKNOWN {
        return ty;
    }
    let member = reader.member_named(ty, key.text());
    let stored = reader.part(ty, Part::Stored);
    reader.or_else(member, stored)
}

/// Makes the entries of `this`, a literal of the type `ty`, members of the definition that the reader is in.
pub fn entries(reader: &mut Reader<'_>, literal: Node<'_>, this: ExprId, ty: ExprId) {
    for entry in literal.children() {
        let key = entry.field("key").or(entry.field("name"));
        let value = bare(entry.field("value"));
        match entry.kind() {
            _ if is_function(value.or(entry)) => reader.block(|reader| {
                if value.kind() != "arrow_function" {
                    reader.set_this(this);
                }
                let expected = entry_type(reader, ty, key);
                reader.expect(expected, value.or(entry));
                function(reader, key, entry, value.or(entry));
            }),
            "pair" if has_methods(value) => {
                let expected = entry_type(reader, ty, key);
                holder(reader, Kind::Variable, key, entry, value, expected);
            }
            "pair" | "shorthand_property_identifier" => {
                let held = reader.read(entry.field("value").or(entry));
                reader.alias(key.or(entry).text(), held);
            }
            _ => {
                reader.read(entry);
            }
        }
    }
}

/// Reads an object literal that no name is given to.
pub fn object(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let def = reader.hidden(DefKind::Variable, "");
    let ty = has_methods(node)
        .then(|| reader.expected_of(node))
        .flatten()
        .unwrap_or(ExprId::UNKNOWN);
    for entry in node.children() {
        let key = entry.field("key").or(entry.field("name")).or(entry);
        let expected = entry_type(reader, ty, key);
        let value = reader.read_as(expected, entry.field("value").or(entry));
        if value != ExprId::UNKNOWN
            && !matches!(reader.expr(value), Expr::Builtin { arguments, .. } if arguments.is_empty())
        {
            reader.store(def, key.text(), ExprId::UNKNOWN, value);
        }
    }
    reader.intern(Expr::Def(def))
}
