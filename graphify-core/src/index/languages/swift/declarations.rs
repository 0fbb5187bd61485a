//! What Swift declares: types, extensions, functions and properties.

use super::{bind, labelled};
use crate::graph::Kind;
use crate::index::facts::{DefId, Form, Role};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

pub fn read(x: &mut Reader<'_>, n: Node<'_>) {
    let name = n.field("name");
    match n.kind() {
        "import_declaration" => {
            let module = x.module(n.last().text());
            x.import(module, n.last().first().text(), n);
        }
        "class_declaration" | "protocol_declaration" => nominal(x, n),
        "typealias_declaration" => {
            let def = x.define(Kind::Type, name, n, n.absent());
            x.def(def).value = x.within(def, n, |x| {
                type_parameters(x, n);
                x.ty(n.last())
            });
        }
        "associatedtype_declaration" => x.type_parameter(name, n.fields("must_inherit")),
        "enum_entry" => {
            n.fields("name")
                .for_each(|name| _ = x.define(Kind::Variant, name, n, n.field("raw_value")));
            x.types(
                n.fields("data_contents")
                    .flat_map(|data| data.fields("name")),
            );
        }
        "function_declaration" | "protocol_function_declaration" => {
            function(x, Kind::Function, name.text(), n)
        }
        "init_declaration" => function(x, Kind::Constructor, "init", n),
        "deinit_declaration" => function(x, Kind::Method, "deinit", n),
        "subscript_declaration" => function(x, Kind::Method, "subscript", n),
        "property_declaration" | "protocol_property_declaration" => {
            n.fields("name").for_each(|pattern| property(x, n, pattern))
        }
        _ => _ = x.children(n),
    }
}

fn is_type(n: &Node<'_>) -> bool {
    n.kind().ends_with("_type")
}

fn type_parameters(x: &mut Reader<'_>, n: Node<'_>) {
    for parameter in n.child("type_parameters").children() {
        x.type_parameter(parameter.first(), parameter.children().filter(is_type));
    }
}

fn is_private(x: &Reader<'_>, n: Node<'_>) -> bool {
    x.scope() == DefId::FILE
        && n.child("modifiers")
            .children()
            .any(|word| word.text().ends_with("private"))
}

fn nominal(x: &mut Reader<'_>, n: Node<'_>) {
    let (name, body) = (n.field("name"), n.field("body"));
    let def = match n.field("declaration_kind").text() {
        "extension" => x.extension(name.text()),
        "protocol" => x.define(Kind::Interface, name, n, body),
        "struct" => x.define(Kind::Struct, name, n, body),
        "enum" => x.define(Kind::Enum, name, n, body),
        _ => x.define(Kind::Class, name, n, body),
    };
    x.def(def).is_private = is_private(x, n);
    x.within(def, n, |x| {
        if x.def(def).form == Form::Extension {
            let target = x.in_header(|x| x.type_name(name));
            x.extend(target);
        }
        type_parameters(x, n);
        n.children()
            .filter(|child| child.kind() == "inheritance_specifier")
            .for_each(|base| x.base(base.last()));
        x.children(body);
    });
}

fn function(x: &mut Reader<'_>, kind: Kind, name: &str, n: Node<'_>) {
    let body = n.field("body").or(n.child("computed_property"));
    let def = x.define_as(kind, name, n.field("name").or(n).line(), n, body);
    (x.def(def).is_abstract, x.def(def).is_private) = (!body.exists(), is_private(x, n));
    x.function_body(def, n, |x| {
        type_parameters(x, n);
        for parameter in n.children().filter(|child| child.kind() == "parameter") {
            let (name, ty) = (
                parameter.field("name"),
                x.ty_as(Role::ParameterType, parameter.last()),
            );
            let operand = labelled(x, parameter.field("external_name").or(name).text(), ty);
            if parameter.has("...") {
                x.rest_parameter(name, operand);
            } else {
                x.parameter_of(operand, parameter.next().field_name() == "default_value");
                x.local(name.text(), ty, ty);
            }
        }
        x.result(n.children().find(is_type).unwrap_or(n.absent()));
        x.values(n.fields("default_value"));
        x.returns(body.child("statements").or(body));
    });
}

fn property(x: &mut Reader<'_>, n: Node<'_>, pattern: Node<'_>) {
    let (name, ty) = (pattern.child("simple_identifier"), pattern.next());
    let (ty, value) = if ty.kind() == "type_annotation" {
        (ty, ty.next())
    } else {
        (n.absent(), ty)
    };
    let value = if value.kind() == "pattern" {
        n.absent()
    } else {
        value
    };
    if matches!(
        value.kind(),
        "computed_property" | "protocol_property_requirements" | "willset_didset_block"
    ) {
        let def = x.define(Kind::Property, name, n, value);
        x.function_body(def, n, |x| {
            x.result(ty);
            x.returns(value.child("statements").or(value));
        });
    } else if pattern.has("pattern") {
        let value = x.read(value);
        bind(x, pattern, value);
    } else {
        let is_shared = !x.in_type() || n.child("modifiers").text().contains("static");
        let kind = if is_shared && n.child("value_binding_pattern").text() == "let" {
            Kind::Constant
        } else {
            Kind::Variable
        };
        x.variable(
            kind,
            name,
            if pattern == n.field("name") {
                n
            } else {
                pattern
            },
            ty,
            value,
        );
        x.read(n.child("willset_didset_block"));
    }
}
