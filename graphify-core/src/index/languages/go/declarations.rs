//! Variables, constants, functions and types.

use crate::graph::Kind;
use crate::index::facts::{ExprId, Form, Part, Role};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

pub fn declare<'t>(
    x: &mut Reader<'_>,
    kind: Kind,
    n: Node<'t>,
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
        let (ty, all) = (x.ty(n.field("type")), x.read(first));
        for (name, position) in names.into_iter().zip(0..u16::MAX) {
            // Anything but a call gives its value and then whether it had one.
            let value = match first.kind() {
                "call_expression" => x.part(all, Part::Nth(position)),
                _ if position == 0 => all,
                _ => ExprId::UNKNOWN,
            };
            x.bind(kind, name, ty, value);
        }
        return;
    }
    let (ty, mut values) = (n.field("type"), values.children());
    for name in names {
        x.variable(kind, name, n, ty, values.next().unwrap_or(n.absent()));
    }
}

/// A constant without a value repeats the one before it, type and all.
pub fn constants(x: &mut Reader<'_>, n: Node<'_>) {
    let mut repeated = n.absent();
    for spec in n.children() {
        if spec.field("value").exists() {
            let first = spec.field("value").first();
            repeated = spec.field("type").or(first.field("function"));
            declare(
                x,
                Kind::Constant,
                spec,
                spec.fields("name"),
                spec.field("value"),
            );
        } else {
            spec.fields("name")
                .for_each(|name| x.variable(Kind::Constant, name, spec, repeated, n.absent()));
        }
    }
}

fn type_parameters(x: &mut Reader<'_>, n: Node<'_>) {
    for declaration in n.field("type_parameters").children() {
        declaration
            .fields("name")
            .for_each(|name| x.type_parameter(name, declaration.fields("type")));
    }
}

/// The names that a declaration gives one type, or one absent name.
fn names<'t>(declaration: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    [declaration.field("name")]
        .into_iter()
        .chain(declaration.fields("name").skip(1))
}

pub fn signature(x: &mut Reader<'_>, n: Node<'_>) {
    type_parameters(x, n);
    for declaration in n.field("parameters").children() {
        let ty = declaration.field("type");
        if declaration.kind() == "variadic_parameter_declaration" {
            let element = x.ty_as(Role::ParameterType, ty);
            x.rest_parameter(declaration.field("name"), element);
        } else {
            names(declaration).for_each(|name| _ = x.named_parameter(name, ty, false));
        }
    }
    let result = n.field("result");
    if result.kind() != "parameter_list" {
        return x.result(result);
    }
    let mut results = Vec::new();
    for declaration in result.children() {
        let ty = x.ty_as(Role::ReturnType, declaration.field("type"));
        for name in names(declaration) {
            x.local(name.text(), ty, ty);
            results.push(ty);
        }
    }
    let all = if let [only] = *results {
        only
    } else {
        x.builtin(Symbol::TUPLE, &results)
    };
    x.result_of(all);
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

pub fn method(x: &mut Reader<'_>, n: Node<'_>) {
    let receiver = n.field("receiver").first();
    let ty = receiver.field("type");
    let def = x.extension(type_name(ty).text());
    x.within(def, n.absent(), |x| {
        for parameter in type_name(ty).parent().field("type_arguments").children() {
            x.type_parameter(parameter, [].into_iter());
        }
        let this = x.ty(ty);
        x.extend(this);
        x.function(Kind::Method, n, |x| {
            x.local(receiver.field("name").text(), this, this);
            signature(x, n);
        });
    });
}

pub fn type_spec(x: &mut Reader<'_>, n: Node<'_>) {
    let ty = n.field("type");
    let (kind, body) = match ty.kind() {
        "struct_type" => (Kind::Struct, ty.first()),
        "interface_type" => (Kind::Interface, ty.child("{")),
        _ => (Kind::Type, n.absent()),
    };
    let def = x.define(kind, n.field("name"), n, body);
    if n.kind() == "type_spec" {
        x.def(def).form = Form::Type;
    }
    x.within(def, n, |x| {
        type_parameters(x, n);
        if kind != Kind::Type {
            return members(x, ty);
        }
        // A new type can be indexed, ranged over or called as its underlying one can.
        let underlying = x.ty(ty);
        x.def(def).value = underlying;
        x.def(def).operands.push(underlying);
    });
}

pub fn members(x: &mut Reader<'_>, n: Node<'_>) {
    for member in n.child("field_declaration_list").or(n).children() {
        let ty = member.field("type");
        if member.kind() == "method_elem" {
            x.function(Kind::Method, member, |x| signature(x, member));
        } else if member.field("name").exists() {
            member
                .fields("name")
                .for_each(|name| x.variable(Kind::Variable, name, member, ty, n.absent()));
        } else {
            x.base(ty.or(member));
            let owner = x.scope();
            let embedded = x
                .def(owner)
                .operands
                .last()
                .copied()
                .unwrap_or(ExprId::UNKNOWN);
            x.store(owner, type_name(ty).text(), embedded, embedded);
        }
    }
}
