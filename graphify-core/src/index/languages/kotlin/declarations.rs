//! What Kotlin declares: packages, classes, functions and properties.

use super::bind;
use super::prepare::FILLER;
use crate::graph::Kind;
use crate::index::facts::{DefKind, Expr, ExprId, Role};
use crate::index::languages::jvm;
use crate::index::reader::Reader;
use crate::index::syntax::Node;

pub fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "package_header" => package(reader, node.first().text()),
        "import" => jvm::import(
            reader,
            node,
            (!node.has("*")).then(|| node.nth(1).or(node.first().last())),
        ),
        "class_declaration" | "object_declaration" | "object_literal" => {
            return class(reader, node);
        }
        "companion_object" => {
            // Its members are called as the class's own.
            let own = reader.own_type();
            let alias = reader.hidden(DefKind::Alias, "Companion");
            reader.def(alias).value = own;
            if node.field("name").exists() {
                reader.alias(node.field("name").text(), own);
            }
            reader.children(node.child("class_body"));
        }
        "enum_entry" => {
            let name = node.child("identifier");
            let def = reader.define(Kind::Variant, name, node, name.next());
            reader.within(def, node, |reader| reader.other_children(node, &[name]));
        }
        "type_alias" => {
            let def = reader.define(Kind::Type, node.field("type"), node, node.absent());
            reader.def(def).value = reader.within(def, node, |reader| {
                type_parameters(reader, node);
                reader.ty(node.last())
            });
        }
        "function_declaration" => function(reader, node),
        "secondary_constructor" => {
            let delegation = node.child("constructor_delegation_call");
            let class = node.parent().parent().field("name");
            let def = reader.define_as(
                Kind::Constructor,
                class.text(),
                node.line(),
                node,
                delegation.or(node.child("block")),
            );
            reader.function_body(def, node, |reader| {
                parameters(reader, node.child("function_value_parameters"));
                if delegation.exists() {
                    let object = if delegation.has("super") {
                        reader.parent_instance()
                    } else {
                        reader.this()
                    };
                    let constructor = reader.member_named(object, "<init>");
                    reader.invoke(constructor, delegation, delegation.last().children());
                }
                reader.read(node.child("block"));
            });
        }
        "property_declaration" => property(reader, node),
        "constructor_invocation" => {
            reader.call(node.first(), node.last().children());
        }
        _ => {
            reader.children(node);
        }
    }
    ExprId::UNKNOWN
}

fn package(reader: &mut Reader<'_>, name: &str) {
    reader.enter_namespace(name.split('.'), DefKind::Qualifier);
    // Java sees the functions of File.kt as those of a class FileKt.
    let stem = reader.path.rsplit(['/', '.']).nth(1).unwrap_or_default();
    let package = reader.absolute(name.split('.'));
    let class = reader.hidden(DefKind::Alias, &format!("{stem}Kt"));
    reader.def(class).value = package;
}

fn has_modifier(node: Node<'_>, word: &str) -> bool {
    node.child("modifiers")
        .children()
        .any(|modifier| modifier.text() == word)
}

fn is_type(node: Node<'_>) -> bool {
    node.kind().ends_with("_type")
}

fn type_parameters(reader: &mut Reader<'_>, node: Node<'_>) {
    reader.read(node.child("modifiers"));
    for parameter in node.child("type_parameters").children() {
        reader.type_parameter(
            parameter.child("identifier"),
            parameter.children().filter(|bound| is_type(*bound)),
        );
    }
}

/// The type that is written before the name of an extension.
fn receiver_of<'t>(declaration: Node<'t>, name: Node<'t>) -> Node<'t> {
    let mut before = declaration.children().take_while(|child| *child != name);
    before
        .find(|child| is_type(*child))
        .unwrap_or(declaration.absent())
}

/// Reads a declaration as a member of the type `receiver`, if there is one.
fn on_receiver(
    reader: &mut Reader<'_>,
    node: Node<'_>,
    receiver: Node<'_>,
    read: impl FnOnce(&mut Reader<'_>),
) {
    if !receiver.exists() {
        return read(reader);
    }
    let is_function_type = receiver.text().starts_with('(');
    let name = match receiver.text().split(['<', '?']).next() {
        Some(name) if !is_function_type => name,
        _ => "Function",
    };
    let extension = reader.extension(name);
    reader.within(extension, node, |reader| {
        if !is_function_type {
            let target = reader.in_header(|reader| reader.type_name(receiver));
            reader.extend(target);
        }
        read(reader);
    });
}

/// Offers the function being read as an extension of `receiver`, if there is one.
fn offer(reader: &mut Reader<'_>, node: Node<'_>, receiver: Node<'_>) {
    if !receiver.exists() {
        return;
    }
    let function = reader.scope();
    // Only here are the function's type parameters in scope, which the receiver may name.
    let ty = reader.ty(receiver);
    reader.set_this(ty);
    reader.wildcard(ty);
    reader.local(&format!("@{}", node.field("name").text()), ty, ty);
    // It is no member of that type, which would have it everywhere.
    reader.def(function).is_private = true;
    let entry = reader.extension_function(function, ty);
    reader.def(entry).is_private = has_modifier(node, "private");
}

fn function(reader: &mut Reader<'_>, node: Node<'_>) {
    let name = node.field("name");
    let receiver = receiver_of(node, name);
    on_receiver(reader, node, receiver, |reader| {
        let def = reader.define(Kind::Function, name, node, node.child("function_body"));
        reader.def(def).is_abstract = !node.has("function_body");
        reader.def(def).is_private = has_modifier(node, "private") && !reader.in_type();
        if name.text() == "invoke" && reader.in_type() {
            reader.call_operator(def);
        }
        reader.function_body(def, node, |reader| {
            type_parameters(reader, node);
            offer(reader, node, receiver);
            signature_and_body(reader, node);
        });
        if has_modifier(node, "override") {
            // It inherits its defaults, and may not repeat them.
            reader.def(def).required = 0;
        }
    });
}

fn class(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let kind = if node.has("interface") {
        Kind::Interface
    } else if has_modifier(node, "enum") {
        Kind::Enum
    } else {
        Kind::Class
    };
    let body = node.child("class_body").or(node.child("enum_class_body"));
    let primary = node.child("primary_constructor");
    let def = reader.define(kind, node.field("name"), node, body);
    if let Some(info) = &mut reader.def(def).info
        && let Some(written) = info.signature.strip_suffix(FILLER)
    {
        info.signature = written.into();
    }
    reader.within(def, node, |reader| {
        type_parameters(reader, node);
        let list = primary.child("class_parameters");
        // The class stands for its constructor unless there are others to tell it from.
        if primary.exists() {
            let constructor = if body.has("secondary_constructor") {
                reader.define(
                    Kind::Constructor,
                    node.field("name"),
                    primary,
                    node.absent(),
                )
            } else {
                reader.hidden(DefKind::Function, "<init>")
            };

            reader.function_body(constructor, primary, |reader| parameters(reader, list));
        }
        for parameter in list.children() {
            let name = parameter.child("identifier");
            let ty = reader.ty_as(Role::FieldType, name.next());
            if parameter.has("val") || parameter.has("var") {
                reader.declare_field(name, parameter, ty, ty);
            } else {
                reader.store(def, name.text(), ty, ty);
            }
            reader.read_as(ty, name.next().next());
        }
        for specifier in node
            .child("delegation_specifiers")
            .children()
            .map(Node::last)
            .filter(|specifier| specifier.text() != "Any")
        {
            reader.base(if is_type(specifier) {
                specifier
            } else {
                specifier.first()
            });
            if specifier.kind() == "constructor_invocation" {
                let base = reader.in_header(|reader| class_named(reader, specifier.first()));
                reader.invoke(base, specifier.first(), specifier.last().children());
            } else if specifier.kind() == "explicit_delegation" {
                reader.other_children(specifier, &[specifier.first()]);
            }
        }
        reader.children(body);
    });
    let defined = reader.intern(Expr::Def(def));
    reader.instance(defined)
}

/// The class that a supertype names, without its type arguments.
fn class_named(reader: &mut Reader<'_>, ty: Node<'_>) -> ExprId {
    let outermost = reader.lookup(ty.first().text());
    let inner = ty
        .children()
        .skip(1)
        .filter(|name| name.kind() == "identifier");
    inner.fold(outermost, |outer, name| {
        reader.path_named(outer, name.text())
    })
}

fn property(reader: &mut Reader<'_>, node: Node<'_>) {
    let declared = node.child("variable_declaration");
    if !declared.exists() {
        let value = reader.read(node.last());
        return bind(reader, node.child("multi_variable_declaration"), value);
    }
    let name = declared.child("identifier");
    let ty = declared.child("identifier").next();
    let value = declared.next();
    let receiver = receiver_of(node, declared);
    on_receiver(reader, node, receiver, |reader| {
        if node.has("getter") || node.child("setter").has("function_body") {
            let def = reader.define(Kind::Property, name, node, value);
            reader.function_body(def, node, |reader| {
                type_parameters(reader, node);
                offer(reader, node, receiver);
                reader.result(ty);
                reader.local(
                    node.child("setter").child("identifier").text(),
                    ExprId::UNKNOWN,
                    ExprId::UNKNOWN,
                );
                for part in node.children().skip_while(|part| *part != value) {
                    reader.returns(part.child("function_body").first().or(part));
                }
            });
        } else {
            let kind = if has_modifier(node, "const") {
                Kind::Constant
            } else {
                Kind::Variable
            };
            reader.variable(kind, name, node, ty, value);
        }
    });
}

pub fn signature_and_body(reader: &mut Reader<'_>, node: Node<'_>) {
    let list = node.child("function_value_parameters");
    parameters(reader, list);
    reader.result(if is_type(list.next()) {
        list.next()
    } else {
        node.absent()
    });
    reader.returns(node.child("function_body").first());
}

fn parameters(reader: &mut Reader<'_>, list: Node<'_>) {
    for parameter in list.children() {
        let name = parameter.child("identifier");
        if !matches!(parameter.kind(), "parameter" | "class_parameter") {
            reader.read(parameter);
        } else if parameter.previous().text().contains("vararg") {
            let element = reader.ty_as(Role::ParameterType, name.next());
            reader.rest_parameter(name, element);
        } else {
            reader.named_parameter(
                name,
                name.next(),
                parameter.has("=") || parameter.next().previous().kind() == "=",
            );
            reader.label_parameter(name);
        }
    }
}
