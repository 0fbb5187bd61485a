//! Type annotations and aliases.

use super::classes::members;
use super::functions::{lambda, type_parameters};
use super::values::result_of;
use crate::graph::Kind;
use crate::index::facts::{DefKind, Expr, ExprId, Part};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

/// Reads a type, or else the children of syntax that means nothing to us.
pub fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "type_annotation"
        | "type_predicate_annotation"
        | "parenthesized_type"
        | "readonly_type"
        | "constraint"
        | "optional_type" => reader.ty(node.first()),
        "generic_type" if node.field("name").text() == "ReturnType" => {
            let callee = reader.ty(node.field("type_arguments").first());
            result_of(reader, callee)
        }
        "generic_type" => {
            reader.generic(node.field("name"), node.field("type_arguments").children())
        }
        "union_type" | "intersection_type" => reader.any_of(node.children()),
        "array_type" => reader.array_of(node.first()),
        "tuple_type" => reader.tuple(node.children()),
        "predefined_type" if matches!(node.text(), "string" | "number" | "boolean") => {
            reader.literal(node.text())
        }
        "function_type" | "constructor_type" => lambda(reader, node),
        "type_query" => {
            let named = reader.read(node.first());
            reader.intern(Expr::ClassOf(named))
        }
        "lookup_type" => {
            let object = reader.ty(node.first());
            let member = reader.member_named(object, node.last().text().trim_matches(['"', '\'']));
            reader.part(member, Part::Unwrapped)
        }
        "object_type" => {
            let def = reader.hidden(DefKind::Type, "");
            reader.within(def, node, |reader| members(reader, node));
            reader.intern(Expr::Def(def))
        }
        "type_alias_declaration" => {
            let value = node.field("value");
            let name = node.field("name");
            let body = node.child("object_type");
            let def = reader.define(Kind::Type, name, node, body);
            reader.def(def).is_abstract = true;
            reader.def(def).value = reader.within(def, node, |reader| {
                type_parameters(reader, node);
                reader.ty(value)
            });
            ExprId::UNKNOWN
        }
        "type_predicate" => {
            let tested = reader.ty(node.field("type"));
            reader.builtin(Symbol::PREDICATE, &[tested])
        }
        _ => reader.children(node),
    }
}
