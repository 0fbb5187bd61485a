//! What C# declares: namespaces, imports, types and their members.

use crate::graph::Kind;
use crate::index::facts::{DefKind, Expr, Role, Visibility};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

pub fn read(reader: &mut Reader<'_>, node: Node<'_>) {
    let name = node.field("name");
    match node.kind() {
        "class_declaration" | "record_declaration" => class(reader, Kind::Class, node),
        "struct_declaration" => class(reader, Kind::Struct, node),
        "interface_declaration" => class(reader, Kind::Interface, node),
        "enum_declaration" => class(reader, Kind::Enum, node),
        "enum_member_declaration" => {
            reader.define(Kind::Variant, name, node, node.field("value"));
        }
        "delegate_declaration" => {
            let def = reader.define(Kind::Type, name, node, node.absent());
            reader.def(def).value = reader.within(def, node, |reader| {
                reader.lambda(node, |reader| header(reader, node))
            });
        }
        "method_declaration" | "local_function_statement" => {
            function(reader, Kind::Function, name.text(), node)
        }
        "constructor_declaration" => function(reader, Kind::Constructor, name.text(), node),
        "destructor_declaration" => {
            function(reader, Kind::Method, &format!("~{}", name.text()), node)
        }
        "operator_declaration" | "conversion_operator_declaration" => {
            function(
                reader,
                Kind::Method,
                &format!(
                    "operator {}",
                    node.field("operator").or(node.field("type")).text()
                ),
                node,
            );
        }
        "indexer_declaration" => function(reader, Kind::Method, "this[]", node),
        "property_declaration" | "event_declaration" => {
            function(reader, Kind::Property, name.text(), node)
        }
        "accessor_declaration" => {
            reader.read(node.field("body"));
        }
        "variable_declaration" => {
            let is_constant = node.parent().children().any(|word| word.text() == "const");
            for declarator in node
                .children()
                .filter(|child| child.kind() == "variable_declarator")
            {
                let whole = if declarator == node.nth(1) {
                    node.parent()
                } else {
                    declarator
                };
                let kind = if is_constant {
                    Kind::Constant
                } else {
                    Kind::Variable
                };
                reader.variable(
                    kind,
                    declarator.field("name"),
                    whole,
                    node.field("type"),
                    declarator.nth(1),
                );
            }
        }
        "namespace_declaration" | "file_scoped_namespace_declaration" => {
            reader.within(reader.scope(), node, |reader| {
                reader.enter_namespace(name.text().split('.'), DefKind::Namespace);
                reader.other_children(node, &[name]);
            })
        }
        "using_directive" if reader.is_excluded(node) => {
            reader.inactive(|reader| using(reader, node))
        }
        "using_directive" => using(reader, node),
        _ => {
            reader.children(node);
        }
    }
}

fn using(reader: &mut Reader<'_>, node: Node<'_>) {
    let written = node.last().text().trim_start_matches("global::");
    let path = written.split('<').next().unwrap_or(written);
    let targets = reader.below_namespaces(&path.split('.').collect::<Vec<_>>());
    let alias = node.field("name");
    for &target in &targets {
        if alias.exists() {
            reader.alias(alias.text(), target);
        } else {
            let wildcard = reader.hidden(DefKind::Wildcard, "");
            reader.def(wildcard).value = target;
            reader.def(wildcard).is_global = node.has("global");
        }
    }
    if let Some(&absolute) = targets.last() {
        reader.import(absolute, path, node);
    }
}

fn type_parameters(reader: &mut Reader<'_>, node: Node<'_>) {
    reader.read(node.child("attribute_list"));
    for parameter in node.child("type_parameter_list").children() {
        reader.type_parameter(parameter.field("name"), std::iter::empty());
    }
    for clause in node
        .children()
        .filter(|child| child.kind() == "type_parameter_constraints_clause")
    {
        reader.type_parameter(
            clause.first(),
            clause.children().skip(1).flat_map(Node::children),
        );
    }
}

fn class(reader: &mut Reader<'_>, kind: Kind, node: Node<'_>) {
    reader.class(kind, node, |reader| {
        type_parameters(reader, node);
        for base in node
            .child("base_list")
            .children()
            .filter(|base| base.kind() != "argument_list")
        {
            reader.base(base.field("type").or(base));
            reader.read(base.child("argument_list"));
        }
        for parameter in node.child("parameter_list").children() {
            let ty = reader.ty_as(Role::FieldType, parameter.field("type"));
            reader.declare_field(parameter.field("name"), parameter, ty, ty);
        }
    });
}

fn header(reader: &mut Reader<'_>, node: Node<'_>) {
    type_parameters(reader, node);
    parameters(reader, node.field("parameters"));
    reader.result(node.field("returns").or(node.field("type")));
}

fn function(reader: &mut Reader<'_>, kind: Kind, name: &str, node: Node<'_>) {
    let parts = [
        node.child("constructor_initializer"),
        node.field("body"),
        node.field("accessors"),
        node.field("value"),
    ];
    let body = parts.into_iter().fold(node.absent(), Node::or);
    let def = reader.define_as(kind, name, node.field("name").or(node).line(), node, body);
    reader.def(def).is_abstract = !body.exists();
    reader.function_body(def, node, |reader| {
        header(reader, node);
        if kind == Kind::Property {
            let ty = reader.def(def).value;
            reader.local("value", ty, ty);
        }
        for part in parts.into_iter() {
            reader.returns(part);
        }
    });
    // No code calls these by their name.
    if node.has("explicit_interface_specifier") && kind == Kind::Function
        || kind == Kind::Constructor && has_modifier(node, "static")
    {
        reader.def(def).visibility = Visibility::ExportOnly;
    }
}

fn has_modifier(node: Node<'_>, word: &str) -> bool {
    node.children()
        .any(|part| part.kind() == "modifier" && part.text() == word)
}

pub fn parameters(reader: &mut Reader<'_>, list: Node<'_>) {
    if list.kind() == "implicit_parameter" {
        reader.named_parameter(list, list.absent(), false);
    }
    for parameter in list
        .children()
        .filter(|parameter| parameter.kind() == "parameter")
    {
        if has_modifier(parameter, "this") {
            let ty = reader.ty_as(Role::ParameterType, parameter.field("type"));
            reader.local(parameter.field("name").text(), ty, ty);
            let function = reader.scope();
            reader.def(function).takes_receiver = true;
            reader.extension_function(function, ty);
        } else {
            reader.named_parameter(
                parameter.field("name"),
                parameter.field("type"),
                parameter.has("="),
            );
            // `ref readonly` may be given a plain value.
            if has_modifier(parameter, "out")
                || has_modifier(parameter, "ref") && !has_modifier(parameter, "readonly")
            {
                reader.wrap_parameter(Expr::ByReference);
            }
            reader.label_parameter(parameter.field("name"));
        }
    }
    if list.field("name").exists() {
        let element = reader.ty_as(Role::ParameterType, list.field("type").field("type"));
        reader.rest_parameter(list.field("name"), element);
    }
}
