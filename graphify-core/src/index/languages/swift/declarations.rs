//! What Swift declares: types, extensions, functions and properties.

use super::{bind, labelled};
use crate::graph::Kind;
use crate::index::facts::{DefId, DefKind, Role};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

pub fn read(reader: &mut Reader<'_>, node: Node<'_>) {
    let name = node.field("name");
    match node.kind() {
        "import_declaration" => {
            let module = reader.module(node.last().text());
            reader.import(module, node.last().first().text(), node);
        }
        "class_declaration" | "protocol_declaration" => nominal(reader, node),
        "typealias_declaration" => {
            let def = reader.define(Kind::Type, name, node, node.absent());
            reader.def(def).value = reader.within(def, node, |reader| {
                type_parameters(reader, node);
                reader.ty(node.last())
            });
        }
        "associatedtype_declaration" => reader.type_parameter(name, node.fields("must_inherit")),
        "enum_entry" => {
            for name in node.fields("name") {
                reader.define(Kind::Variant, name, node, node.field("raw_value"));
            }
            reader.types(
                node.fields("data_contents")
                    .flat_map(|data| data.fields("name")),
            );
        }
        "function_declaration" | "protocol_function_declaration" => {
            function(reader, Kind::Function, name.text(), node)
        }
        "init_declaration" => function(reader, Kind::Constructor, "init", node),
        "deinit_declaration" => function(reader, Kind::Method, "deinit", node),
        "subscript_declaration" => function(reader, Kind::Method, "subscript", node),
        "property_declaration" | "protocol_property_declaration" => {
            for pattern in node.fields("name") {
                property(reader, node, pattern);
            }
        }
        _ => {
            reader.children(node);
        }
    }
}

fn is_type(node: &Node<'_>) -> bool {
    node.kind().ends_with("_type")
}

fn type_parameters(reader: &mut Reader<'_>, node: Node<'_>) {
    for parameter in node.child("type_parameters").children() {
        reader.type_parameter(parameter.first(), parameter.children().filter(is_type));
    }
}

fn is_private(reader: &Reader<'_>, node: Node<'_>) -> bool {
    reader.scope() == DefId::FILE
        && node
            .child("modifiers")
            .children()
            .any(|word| word.text().ends_with("private"))
}

fn nominal(reader: &mut Reader<'_>, node: Node<'_>) {
    let name = node.field("name");
    let body = node.field("body");
    let def = match node.field("declaration_kind").text() {
        "extension" => reader.extension(name.text()),
        "protocol" => reader.define(Kind::Interface, name, node, body),
        "struct" => reader.define(Kind::Struct, name, node, body),
        "enum" => reader.define(Kind::Enum, name, node, body),
        _ => reader.define(Kind::Class, name, node, body),
    };
    reader.def(def).is_private = is_private(reader, node);
    reader.within(def, node, |reader| {
        if reader.def(def).kind == DefKind::Extension {
            let target = reader.in_header(|reader| reader.type_name(name));
            reader.extend(target);
        }
        type_parameters(reader, node);
        for base in node
            .children()
            .filter(|child| child.kind() == "inheritance_specifier")
        {
            reader.base(base.last());
        }
        reader.children(body);
    });
}

fn function(reader: &mut Reader<'_>, kind: Kind, name: &str, node: Node<'_>) {
    let body = node.field("body").or(node.child("computed_property"));
    let def = reader.define_as(kind, name, node.field("name").or(node).line(), node, body);
    reader.def(def).is_abstract = !body.exists();
    reader.def(def).is_private = is_private(reader, node);
    reader.function_body(def, node, |reader| {
        type_parameters(reader, node);
        for parameter in node.children().filter(|child| child.kind() == "parameter") {
            let name = parameter.field("name");
            let ty = reader.ty_as(Role::ParameterType, parameter.last());
            let operand = labelled(reader, parameter.field("external_name").or(name).text(), ty);
            if parameter.has("...") {
                reader.rest_parameter(name, operand);
            } else {
                reader.parameter_of(operand, parameter.next().field_name() == "default_value");
                reader.local(name.text(), ty, ty);
            }
        }
        reader.result(node.children().find(is_type).unwrap_or(node.absent()));
        reader.values(node.fields("default_value"));
        reader.returns(body.child("statements").or(body));
    });
}

fn property(reader: &mut Reader<'_>, node: Node<'_>, pattern: Node<'_>) {
    let name = pattern.child("simple_identifier");
    let ty = pattern.next();
    let (ty, value) = if ty.kind() == "type_annotation" {
        (ty, ty.next())
    } else {
        (node.absent(), ty)
    };
    let value = if value.kind() == "pattern" {
        node.absent()
    } else {
        value
    };
    if matches!(
        value.kind(),
        "computed_property" | "protocol_property_requirements" | "willset_didset_block"
    ) {
        let def = reader.define(Kind::Property, name, node, value);
        reader.function_body(def, node, |reader| {
            reader.result(ty);
            reader.returns(value.child("statements").or(value));
        });
    } else if pattern.has("pattern") {
        let value = reader.read(value);
        bind(reader, pattern, value);
    } else {
        let is_shared = !reader.in_type() || node.child("modifiers").text().contains("static");
        let kind = if is_shared && node.child("value_binding_pattern").text() == "let" {
            Kind::Constant
        } else {
            Kind::Variable
        };
        reader.variable(
            kind,
            name,
            if pattern == node.field("name") {
                node
            } else {
                pattern
            },
            ty,
            value,
        );
        reader.read(node.child("willset_didset_block"));
    }
}
