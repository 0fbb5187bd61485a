//! Types, functions and variables.

use crate::graph::Kind;
use crate::index::facts::Role;
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

pub fn read(reader: &mut Reader<'_>, node: Node<'_>) {
    match node.kind() {
        "class_declaration" if node.has("interface") => class(reader, Kind::Interface, node),
        "class_declaration" | "extension_type_declaration" => class(reader, Kind::Class, node),
        "mixin_declaration" => class(reader, Kind::Trait, node),
        "enum_declaration" => class(reader, Kind::Enum, node),
        "enum_entry" => {
            let arguments = node.child("arguments");
            reader.define(Kind::Variant, node.field("name"), node, arguments);
            reader.children(arguments);
        }
        "extension_declaration" => extension(reader, node),
        "type_alias" => {
            let name = node.child("type_identifier");
            let def = reader.define(Kind::Type, name, node, node.absent());
            if node.has("=") {
                reader.def(def).value = reader.within(def, node, |reader| {
                    type_parameters(reader, node);
                    reader.ty(node.last())
                });
            }
        }
        "initialized_variable_declaration" => {
            variable(reader, Kind::Variable, node, node);
            for more in node.children() {
                if more.kind() == "initialized_identifier" {
                    variable(reader, Kind::Variable, node, more);
                }
            }
        }
        "initialized_identifier" | "static_final_declaration" => {
            let declaration = node.parent().parent();
            let kind = if declaration.has("const") {
                Kind::Constant
            } else {
                Kind::Variable
            };
            variable(reader, kind, declaration, node);
        }
        "declaration" | "top_level_variable_declaration"
            if node.last().kind().ends_with("_list") =>
        {
            reader.read(node.last());
        }
        "field_initializer" => {
            let this = reader.this();
            reader.write_member(this, node.field("name"));
            reader.read(node.field("value"));
        }
        "initializer_list_entry" | "redirection" if node.has("arguments") => {
            let object = reader.read(node.child("super").or(node.child("this")));
            let name = match node.child("identifier").text() {
                "" => "<init>",
                name => name,
            };
            let constructor = reader.member_named(object, name);
            reader.invoke(constructor, node.first(), node.last().children());
        }
        _ if signature_of(node).exists() => function(reader, node),
        _ => {
            reader.children(node);
        }
    }
}

fn signature_of(declaration: Node<'_>) -> Node<'_> {
    if !declaration.kind().ends_with("declaration") {
        return declaration.absent();
    }
    let mut parts = declaration.children();
    match parts.find(|part| part.kind().ends_with("_signature")) {
        Some(outer) if outer.kind() == "method_signature" => outer.first(),
        found => found.unwrap_or(declaration.absent()),
    }
}

fn variable(reader: &mut Reader<'_>, kind: Kind, declaration: Node<'_>, declarator: Node<'_>) {
    // The signature ends where the first value begins.
    let whole = if declarator.previous().kind() == "," {
        declarator
    } else {
        declaration
    };
    let ty = declaration.child("type");
    let value = declarator.field("value");
    reader.variable(kind, declarator.field("name"), whole, ty, value);
}

fn type_parameters(reader: &mut Reader<'_>, node: Node<'_>) {
    for parameter in node.child("type_parameters").children() {
        reader.type_parameter(parameter.field("name"), parameter.fields("bound"));
    }
}

fn class(reader: &mut Reader<'_>, kind: Kind, node: Node<'_>) {
    // `class A = B with M;`
    let application = node.child("mixin_application_class");
    let name = node.field("name").or(application.first());
    let body = node.field("body");
    let def = reader.define(kind, name.child("identifier").or(name), node, body);
    reader.within(def, node, |reader| {
        type_parameters(reader, node);
        let parent = node
            .field("superclass")
            .or(application.child("mixin_application"))
            .or(node);
        // A later mixin wins over an earlier one, and all of them over the superclass.
        let mut bases: Vec<_> = parent
            .children()
            .filter(|own| own.kind() == "type")
            .collect();
        bases.extend(parent.child("mixins").children());
        bases.reverse();
        bases.extend(node.child("interfaces").children());
        for base in bases {
            reader.base(base);
        }
        // Flutter's `State<Page>` has the page as its `widget`.
        let superclass = parent.child("type");
        if superclass.first().text().ends_with("State") && superclass.has("type_arguments") {
            let widget = reader.ty(superclass.last().first());
            reader.store(def, "widget", widget, widget);
        }
        reader.children(body);
    });
}

fn extension(reader: &mut Reader<'_>, node: Node<'_>) {
    let extended = node.field("class");
    let def = reader.extension(node.field("name").or(extended.first()).text());
    reader.within(def, node, |reader| {
        type_parameters(reader, node);
        let target = reader.in_header(|reader| reader.type_name(extended));
        reader.extend(target);
        reader.children(node.field("body"));
    });
}

fn function(reader: &mut Reader<'_>, node: Node<'_>) {
    let signature = signature_of(node);
    // The grammar takes a method without a result type for a constructor.
    let owner = reader.def(reader.scope()).name;
    let is_named_as_class = Symbol::of(signature.field("name").text()) == owner;
    let kind = match signature.kind() {
        "getter_signature" | "setter_signature" => Kind::Property,
        other if other.contains("constructor") && is_named_as_class => Kind::Constructor,
        _ => Kind::Function,
    };
    let mut name = signature.fields("name").last().unwrap_or(node.absent());
    let mut text = name.text();
    if signature.kind() == "operator_signature" {
        name = signature.field("operator");
        text = signature.text_before(signature.last());
        text = text.rsplit("operator").next().unwrap_or(text).trim();
    }
    let body = node.child("function_body");
    let initializers = signature.next();
    let rest = match initializers.kind() {
        "initializers" | "redirection" => initializers,
        _ => node.absent(),
    };
    let def = reader.define_as(kind, text, name.or(node).line(), node, rest.or(body));
    if signature.fields("name").nth(1).is_some() {
        // A named constructor is called as a static method is.
        reader.def(def).name = Symbol::of(text);
    }
    reader.def(def).is_abstract = !body.exists() && kind != Kind::Constructor;
    reader.function_body(def, node, |reader| {
        type_parameters(reader, signature);
        parameters(reader, signature.child("formal_parameter_list"));
        if kind == Kind::Constructor {
            let this = reader.this();
            reader.result_of(this);
        } else {
            reader.result(signature.field("return_type"));
        }
        for annotation in node.children().filter(|own| own.kind() == "annotation") {
            reader.read(annotation);
        }
        reader.ty(signature.field("target"));
        reader.read(rest);
        reader.read(body);
    });
}

pub fn parameters(reader: &mut Reader<'_>, list: Node<'_>) {
    let is_optional = list.kind() == "optional_formal_parameters";
    for parameter in list.children() {
        let inner = parameter.last();
        match parameter.kind() {
            "optional_formal_parameters" => parameters(reader, parameter),
            "formal_parameter" if inner.kind().ends_with("_formal_parameter") => {
                // `this.size` and `super.key` set the field of that name.
                let this = reader.this();
                let name = inner.field("name");
                reader.write_member(this, name);
                let field = reader.member_named(this, name.text());
                reader.parameter_of(field, is_optional);
            }
            "formal_parameter" if inner.kind() == "formal_parameter_list" => {
                reader.named_parameter(parameter.field("name"), list.absent(), is_optional);
            }
            "formal_parameter" => {
                let name = parameter.child("identifier");
                reader.named_parameter(name, parameter.child("type"), is_optional);
            }
            // A default value.
            _ => {
                reader.read(parameter);
            }
        }
    }
}

/// Reads `Result Function(A a, B)`.
pub fn function_type(reader: &mut Reader<'_>, node: Node<'_>) {
    reader.result(node.child("type"));
    for parameter in node.child("parameter_type_list").children() {
        if parameter.kind() == "normal_parameter_type" {
            let declared = parameter.last();
            let ty = reader.ty_as(Role::ParameterType, declared.field("type").or(declared));
            reader.parameter_of(ty, false);
        }
    }
}
