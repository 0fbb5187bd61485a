//! Object literals, whose entries are members.

use super::functions::{define, function};
use super::syntax::{bare, has_methods, is_function, takes_setter};
use super::values::add_supertype;
use super::wrappers;
use crate::graph::Kind;
use crate::index::facts::{DefKind, Expr, ExprId, Part};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

/// Defines a variable whose members are the entries of `literal`.
pub fn named_object(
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
    for own in literal.children() {
        entry(reader, own, this, ty);
    }
}

pub fn entry(reader: &mut Reader<'_>, entry: Node<'_>, this: ExprId, ty: ExprId) {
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
        "pair" if wrappers::function_in(value, key.text()).exists() => reader.block(|reader| {
            reader.set_this(this);
            wrappers::define_function(reader, key, entry, value);
        }),
        "pair" if has_methods(value) => {
            let expected = entry_type(reader, ty, key);
            named_object(reader, Kind::Variable, key, entry, value, expected);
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

/// As [`entries`], for the state of a store or a component, whose plain values are fields.
pub fn state(reader: &mut Reader<'_>, literal: Node<'_>, this: ExprId) {
    for own in literal.children() {
        let key = own.field("key");
        let value = own.field("value");
        let is_field = own.kind() == "pair"
            && !is_function(bare(value))
            && bare(value).kind() != "identifier"
            && !wrappers::function_in(value, key.text()).exists();
        if is_field {
            let field = define(reader, Kind::Field, key, own, value);
            // Callbacks in the value, such as a form's validators, are no members.
            reader.def(field).value = reader.on_behalf_of(field, own, |reader| {
                reader.block(|reader| reader.read(value))
            });
        } else if own.kind() == "spread_element" {
            let spread = reader.read(own.first());
            add_supertype(reader, reader.scope(), spread);
        } else {
            entry(reader, own, this, ExprId::UNKNOWN);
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
    let this = reader.intern(Expr::Def(def));
    // At the top of a file, an object that is given to a call describes something lasting, such as a
    // model or a page. In a function it holds that call's callbacks.
    if !reader.in_code() && node.parent().kind() == "arguments" && has_methods(node) {
        reader.def(def).value = ty;
        reader.within(def, node, |reader| entries(reader, node, this, ty));
        return this;
    }
    // A slice of a store: `(set, get) => ({..})`.
    if node.parent().kind() == "parenthesized_expression" && takes_setter(node.parent().parent()) {
        reader.within(def, node, |reader| state(reader, node, this));
        return this;
    }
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
    this
}
