//! What Kotlin declares: packages, classes, functions and properties.

use super::bind;
use crate::graph::Kind;
use crate::index::facts::{Expr, ExprId, Form, Role};
use crate::index::languages::jvm;
use crate::index::reader::Reader;
use crate::index::syntax::Node;

pub fn read(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    match n.kind() {
        "package_header" => package(x, n.first().text()),
        "import" => jvm::import(x, n, (!n.has("*")).then(|| n.nth(1).or(n.first().last()))),
        "class_declaration" | "object_declaration" | "object_literal" => return class(x, n),
        "companion_object" => {
            // Its members are called as the class's own.
            let (own, alias) = (x.own_type(), x.hidden(Form::Alias, "Companion"));
            x.def(alias).value = own;
            x.children(n.child("class_body"));
        }
        "enum_entry" => {
            let name = n.child("identifier");
            let def = x.define(Kind::Variant, name, n, name.next());
            x.within(def, n, |x| x.other_children(n, &[name]));
        }
        "type_alias" => {
            let def = x.define(Kind::Type, n.field("type"), n, n.absent());
            x.def(def).value = x.within(def, n, |x| {
                type_parameters(x, n);
                x.ty(n.last())
            });
        }
        "function_declaration" => on_receiver(x, n, n.field("name"), |x| {
            let def = x.define(Kind::Function, n.field("name"), n, n.child("function_body"));
            x.def(def).is_abstract = !n.has("function_body");
            x.def(def).is_private = has_modifier(n, "private") && !x.in_type();
            x.function_body(def, n, |x| signature_and_body(x, n));
        }),
        "secondary_constructor" => {
            let (delegation, class) = (
                n.child("constructor_delegation_call"),
                n.parent().parent().field("name"),
            );
            let def = x.define_as(
                Kind::Constructor,
                class.text(),
                n.line(),
                n,
                delegation.or(n.child("block")),
            );
            x.function_body(def, n, |x| {
                parameters(x, n.child("function_value_parameters"));
                if delegation.exists() {
                    let object = if delegation.has("super") {
                        x.parent_instance()
                    } else {
                        x.this()
                    };
                    let constructor = x.member_named(object, "<init>");
                    x.invoke(constructor, delegation, delegation.last().children());
                }
                x.read(n.child("block"));
            });
        }
        "property_declaration" => property(x, n),
        "constructor_invocation" => _ = x.call(n.first(), n.last().children()),
        _ => _ = x.children(n),
    }
    ExprId::UNKNOWN
}

fn package(x: &mut Reader<'_>, name: &str) {
    x.enter_namespace(name.split('.'), Form::Qualifier);
    // Java sees the functions of File.kt as those of a class FileKt.
    let stem = x.path.rsplit(['/', '.']).nth(1).unwrap_or_default();
    let (package, class) = (
        x.absolute(name.split('.')),
        x.hidden(Form::Alias, &format!("{stem}Kt")),
    );
    x.def(class).value = package;
}

fn has_modifier(n: Node<'_>, word: &str) -> bool {
    n.child("modifiers")
        .children()
        .any(|modifier| modifier.text() == word)
}

fn is_type(n: Node<'_>) -> bool {
    n.kind().ends_with("_type")
}

fn type_parameters(x: &mut Reader<'_>, n: Node<'_>) {
    x.read(n.child("modifiers"));
    for parameter in n.child("type_parameters").children() {
        x.type_parameter(
            parameter.child("identifier"),
            parameter.children().filter(|bound| is_type(*bound)),
        );
    }
}

/// Reads a declaration as a member of the type that is written before its name, if there is one.
fn on_receiver(
    x: &mut Reader<'_>,
    n: Node<'_>,
    name: Node<'_>,
    read: impl FnOnce(&mut Reader<'_>),
) {
    let Some(receiver) = n
        .children()
        .take_while(|child| *child != name)
        .find(|child| is_type(*child))
    else {
        return read(x);
    };
    let extension = x.extension(receiver.text().split(['<', '?']).next().unwrap_or_default());
    x.within(extension, n, |x| {
        let target = x.in_header(|x| x.type_name(receiver));
        x.extend(target);
        read(x);
    });
}

fn class(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    let kind = match n.has("interface") {
        true => Kind::Interface,
        false if has_modifier(n, "enum") => Kind::Enum,
        false => Kind::Class,
    };
    let (body, primary) = (
        n.child("class_body").or(n.child("enum_class_body")),
        n.child("primary_constructor"),
    );
    let def = x.define(kind, n.field("name"), n, body);
    x.within(def, n, |x| {
        type_parameters(x, n);
        let list = primary.child("class_parameters");
        // The class stands for its constructor unless there are others to tell it from.
        if primary.exists() && body.has("secondary_constructor") {
            let constructor = x.define(Kind::Constructor, n.field("name"), primary, n.absent());
            x.function_body(constructor, primary, |x| parameters(x, list));
        }
        for parameter in list.children() {
            let name = parameter.child("identifier");
            let ty = x.ty_as(Role::FieldType, name.next());
            x.field(name.text(), ty, ty);
            x.read(name.next().next());
        }
        for specifier in n.child("delegation_specifiers").children().map(Node::last) {
            x.base(if is_type(specifier) {
                specifier
            } else {
                specifier.first()
            });
            if specifier.kind() == "constructor_invocation" {
                let base = x.in_header(|x| x.lookup(specifier.first().first().text()));
                x.invoke(base, specifier.first(), specifier.last().children());
            }
        }
        x.children(body);
    });
    let defined = x.intern(Expr::Def(def));
    x.instance(defined)
}

fn property(x: &mut Reader<'_>, n: Node<'_>) {
    let declared = n.child("variable_declaration");
    if !declared.exists() {
        let value = x.read(n.last());
        return bind(x, n.child("multi_variable_declaration"), value);
    }
    let (name, ty, value) = (
        declared.child("identifier"),
        declared.child("identifier").next(),
        declared.next(),
    );
    on_receiver(x, n, declared, |x| {
        if n.has("getter") || n.child("setter").has("function_body") {
            let def = x.define(Kind::Property, name, n, value);
            x.function_body(def, n, |x| {
                x.result(ty);
                x.local(
                    n.child("setter").child("identifier").text(),
                    ExprId::UNKNOWN,
                    ExprId::UNKNOWN,
                );
                for part in n.children().skip_while(|part| *part != value) {
                    x.returns(part.child("function_body").first().or(part));
                }
            });
        } else {
            let kind = if has_modifier(n, "const") {
                Kind::Constant
            } else {
                Kind::Variable
            };
            x.variable(kind, name, n, ty, value);
        }
    });
}

pub fn signature_and_body(x: &mut Reader<'_>, n: Node<'_>) {
    let list = n.child("function_value_parameters");
    type_parameters(x, n);
    parameters(x, list);
    x.result(if is_type(list.next()) {
        list.next()
    } else {
        n.absent()
    });
    x.returns(n.child("function_body").first());
}

fn parameters(x: &mut Reader<'_>, list: Node<'_>) {
    for parameter in list.children() {
        let name = parameter.child("identifier");
        if !matches!(parameter.kind(), "parameter" | "class_parameter") {
            x.read(parameter);
        } else if parameter.previous().text().contains("vararg") {
            let element = x.ty_as(Role::ParameterType, name.next());
            x.rest_parameter(name, element);
        } else {
            x.named_parameter(
                name,
                name.next(),
                parameter.has("=") || parameter.next().previous().kind() == "=",
            );
        }
    }
}
