//! Variables, constants, functions and types.

use crate::graph::Kind;
use crate::index::facts::{DefKind, ExprId, Part, Role};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

pub fn declare<'t>(
    reader: &mut Reader<'_>,
    kind: Kind,
    node: Node<'t>,
    names: impl Iterator<Item = Node<'t>>,
    values: Node<'t>,
) {
    let names: Vec<_> = names.collect();
    let first = if values.kind() == "expression_list" {
        values.first()
    } else {
        values
    };
    if names.len() > 1 && first.exists() && values.children().count() <= 1
        || values == first && first.exists()
    {
        let ty = reader.ty(node.field("type"));
        let all = reader.read(first);
        for (name, position) in names.into_iter().zip(0..u16::MAX) {
            // Anything but a call gives its value and then whether it had one.
            let value = match first.kind() {
                "call_expression" => reader.part(all, Part::Nth(position)),
                _ if position == 0 => all,
                _ => ExprId::UNKNOWN,
            };
            reader.bind(kind, name, ty, value);
        }
        return;
    }
    let ty = node.field("type");
    let mut values = values.children();
    for name in names {
        reader.variable(kind, name, node, ty, values.next().unwrap_or(node.absent()));
    }
}

/// A constant without a value repeats the one before it, type and all.
pub fn constants(reader: &mut Reader<'_>, node: Node<'_>) {
    let mut repeated = node.absent();
    for spec in node.children() {
        if spec.field("value").exists() {
            let first = spec.field("value").first();
            repeated = spec.field("type").or(first.field("function"));
            declare(
                reader,
                Kind::Constant,
                spec,
                spec.fields("name"),
                spec.field("value"),
            );
        } else {
            for name in spec.fields("name") {
                reader.variable(Kind::Constant, name, spec, repeated, node.absent())
            }
        }
    }
}

fn type_parameters(reader: &mut Reader<'_>, node: Node<'_>) {
    for declaration in node.field("type_parameters").children() {
        for name in declaration.fields("name") {
            reader.type_parameter(name, declaration.fields("type"));
        }
    }
}

/// The names that a declaration gives one type, or one absent name.
fn names<'t>(declaration: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    [declaration.field("name")]
        .into_iter()
        .chain(declaration.fields("name").skip(1))
}

pub fn signature(reader: &mut Reader<'_>, node: Node<'_>) {
    type_parameters(reader, node);
    for declaration in node.field("parameters").children() {
        let ty = declaration.field("type");
        if declaration.kind() == "variadic_parameter_declaration" {
            let element = reader.ty_as(Role::ParameterType, ty);
            reader.rest_parameter(declaration.field("name"), element);
        } else {
            for name in names(declaration) {
                reader.named_parameter(name, ty, false);
            }
        }
    }
    let result = node.field("result");
    if result.kind() != "parameter_list" {
        return reader.result(result);
    }
    let mut results = Vec::new();
    for declaration in result.children() {
        let ty = reader.ty_as(Role::ReturnType, declaration.field("type"));
        for name in names(declaration) {
            reader.local(name.text(), ty, ty);
            results.push(ty);
        }
    }
    let all = if let [only] = *results {
        only
    } else {
        reader.builtin(Symbol::TUPLE, &results)
    };
    reader.result_of(all);
}

/// `T` of `*p.T[A]`.
fn type_name(mut ty: Node<'_>) -> Node<'_> {
    while matches!(
        ty.kind(),
        "pointer_type" | "generic_type" | "parenthesized_type" | "type_elem"
    ) {
        ty = ty.first();
    }
    ty.field("name").or(ty)
}

pub fn method(reader: &mut Reader<'_>, node: Node<'_>) {
    let receiver = node.field("receiver").first();
    let ty = receiver.field("type");
    let def = reader.extension(type_name(ty).text());
    reader.within(def, node.absent(), |reader| {
        for parameter in type_name(ty).parent().field("type_arguments").children() {
            reader.type_parameter(parameter, [].into_iter());
        }
        let this = reader.ty(ty);
        reader.extend(this);
        reader.function(Kind::Method, node, |reader| {
            reader.local(receiver.field("name").text(), this, this);
            signature(reader, node);
        });
    });
}

pub fn type_spec(reader: &mut Reader<'_>, node: Node<'_>) {
    let ty = node.field("type");
    let (kind, body) = match ty.kind() {
        "struct_type" => (Kind::Struct, ty.first()),
        "interface_type" => (Kind::Interface, ty.child("{")),
        _ => (Kind::Type, node.absent()),
    };
    let def = reader.define(kind, node.field("name"), node, body);
    if node.kind() == "type_spec" {
        reader.def(def).kind = DefKind::Type;
    }
    reader.within(def, node, |reader| {
        type_parameters(reader, node);
        if kind != Kind::Type {
            return members(reader, ty);
        }
        // A new type can be indexed, ranged over or called as its underlying one can.
        let underlying = reader.ty(ty);
        reader.def(def).value = underlying;
        reader.def(def).operands.push(underlying);
    });
}

pub fn members(reader: &mut Reader<'_>, node: Node<'_>) {
    for member in node.child("field_declaration_list").or(node).children() {
        let ty = member.field("type");
        if member.kind() == "method_elem" {
            reader.function(Kind::Method, member, |reader| signature(reader, member));
        } else if member.field("name").exists() {
            for name in member.fields("name") {
                reader.variable(Kind::Variable, name, member, ty, node.absent());
            }
        } else {
            reader.base(ty.or(member));
            let owner = reader.scope();
            let embedded = reader
                .def(owner)
                .operands
                .last()
                .copied()
                .unwrap_or(ExprId::UNKNOWN);
            reader.store(owner, type_name(ty).text(), embedded, embedded);
        }
    }
}
