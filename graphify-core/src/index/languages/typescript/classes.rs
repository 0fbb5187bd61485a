//! Classes, interfaces, enums and their members.

use super::functions::{define, function, type_parameters};
use super::jsdoc::Comment;
use super::syntax::is_function;
use crate::graph::Kind;
use crate::index::facts::{Expr, ExprId};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

pub fn class(reader: &mut Reader<'_>, kind: Kind, name: Node<'_>, node: Node<'_>) -> ExprId {
    let def = define(reader, kind, name, node, node.field("body"));
    reader.within(def, node, |reader| {
        type_parameters(reader, node);
        let before_export = node.parent_if("export_statement").fields("decorator");
        for decorator in before_export.chain(node.fields("decorator")) {
            reader.read(decorator);
        }
        for clause in node.child("class_heritage").children() {
            supertypes(reader, clause);
        }
        if node.has("extends_type_clause") {
            supertypes(reader, node.child("extends_type_clause"));
        }
        members(reader, node.field("body"));
    });
    reader.intern(Expr::Def(def))
}

fn supertypes(reader: &mut Reader<'_>, clause: Node<'_>) {
    match clause.kind() {
        "extends_clause" if clause.has("type_arguments") => {
            let arguments = clause.field("type_arguments").children();
            let base = reader.generic(clause.field("value"), arguments);
            reader.inherit(base, clause);
        }
        "extends_clause" | "implements_clause" | "extends_type_clause" => {
            for base in clause.children() {
                reader.base(base);
            }
        }
        // JavaScript's grammar has no clause around the superclass.
        _ => reader.base(clause),
    }
}

pub fn enumeration(reader: &mut Reader<'_>, node: Node<'_>) {
    let body = node.field("body");
    let def = reader.define(Kind::Enum, node.field("name"), node, body);
    reader.within(def, node, |reader| {
        for member in body.children() {
            let name = member.field("name").or(member);
            let value = member.field("value");
            define(reader, Kind::Variant, name, member, value);
            reader.read(value);
        }
    });
}

pub fn members(reader: &mut Reader<'_>, body: Node<'_>) {
    for member in body.children() {
        let name = member.field("name").or(member.field("property"));
        let value = member.field("value");
        match member.kind() {
            "method_definition"
            | "method_signature"
            | "abstract_method_signature"
            | "call_signature"
            | "construct_signature" => {
                function(reader, name, member, member);
            }
            "public_field_definition" | "field_definition" | "property_signature"
                if is_function(value) =>
            {
                function(reader, name, member, value);
            }
            "public_field_definition" | "field_definition" | "property_signature" => {
                for decorator in member.fields("decorator") {
                    reader.read(decorator);
                }
                let documented = Comment::of(reader, member).ty(reader, "type");
                let kind = if member.has("static") && member.has("readonly") {
                    Kind::Constant
                } else {
                    Kind::Variable
                };
                reader.variable(kind, name, member, member.field("type"), value);
                reader.store(reader.scope(), name.text(), documented, ExprId::UNKNOWN);
            }
            "index_signature" => {
                let stored = reader.ty(member.field("type"));
                let map = reader.builtin(Symbol::MAP, &[ExprId::UNKNOWN, stored]);
                reader.inherit(map, member);
            }
            _ => {
                reader.read(member);
            }
        }
    }
}
