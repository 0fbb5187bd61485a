//! Functions, types, traits and their implementations.

use super::{configuration, macros, modules, pattern};
use crate::graph::Kind;
use crate::index::facts::{DefId, DefKind, ExprId, Role};
use crate::index::reader::{Doc, Reader};
use crate::index::syntax::Node;

pub fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let is_excluded = attributes(node)
        .any(|attribute| configuration::excludes(attribute.first(), attribute.field("arguments")));
    if is_excluded {
        reader.inactive(|reader| item(reader, node))
    } else {
        item(reader, node)
    }
}

fn item(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let name = node.field("name");
    let body = node.field("body");
    match node.kind() {
        "source_file" => {
            let comments = node
                .all_children()
                .filter(|comment| comment.is_comment() && comment.field("inner").exists());
            reader.document(DefId::FILE, &Doc::new(comments.map(Node::text)));
            reader.children(node);
        }
        "function_item" | "function_signature_item" => {
            reader.function(Kind::Function, node, |reader| {
                mark_if_test(reader, node);
                generics(reader, node);
                parameters(reader, node);
            });
        }
        "struct_item" | "union_item" => {
            reader.class(Kind::Struct, node, |reader| fields(reader, node));
        }
        "enum_item" => {
            reader.class(Kind::Enum, node, |reader| generics(reader, node));
        }
        "enum_variant" => {
            reader.class(Kind::Variant, node, |reader| fields(reader, node));
        }
        "field_declaration" => reader.variable(
            Kind::Variable,
            name,
            node,
            node.field("type"),
            node.absent(),
        ),
        "trait_item" => {
            reader.class(Kind::Trait, node, |reader| {
                generics(reader, node);
                for bound in bounds(node) {
                    reader.base(bound);
                }
            });
        }
        "impl_item" => {
            let target = node.field("type");
            let def = reader.extension(type_label(target));
            reader.within(def, node, |reader| {
                generics(reader, node);
                let extended = reader.type_name(target);
                reader.extend(extended);
                for implemented in node.fields("trait") {
                    reader.base(implemented);
                }
                reader.children(body);
            });
        }
        "type_item" => {
            let def = if reader.in_type() {
                reader.hidden(DefKind::TypeAlias, name.text())
            } else {
                reader.define(Kind::Type, name, node, body)
            };
            reader.def(def).value = reader.within(def, node, |reader| {
                generics(reader, node);
                reader.ty(node.field("type"))
            });
        }
        "associated_type" => {
            let def = reader.hidden(DefKind::TypeAlias, name.text());
            reader.def(def).value = reader.ty(bounds(node).next().unwrap_or(node.absent()));
        }
        "const_item" => reader.variable(
            Kind::Constant,
            name,
            node,
            node.field("type"),
            node.field("value"),
        ),
        "static_item" => reader.variable(
            Kind::Variable,
            name,
            node,
            node.field("type"),
            node.field("value"),
        ),
        "macro_definition" => {
            let def = reader.define(Kind::Macro, name, node, node.child("macro_rule"));
            reader.def(def).name = macros::symbol(name.text());
            // A module of tests may have its own `assert_eq!`, which nothing outside it means.
            let is_in_tests = reader.scope() != DefId::FILE
                && reader
                    .def(def)
                    .info
                    .as_ref()
                    .is_some_and(|info| info.is_test);
            reader.def(def).is_global = !is_in_tests && !reader.in_code();
            if macros::excludes_its_input(node) {
                reader.inactive_macro(macros::symbol(name.text()));
            }
        }
        "mod_item" if body.exists() => {
            let def = reader.define(Kind::Module, name, node, body);
            reader.within(def, node, |reader| {
                mark_if_test(reader, node);
                reader.children(body);
            });
        }
        "mod_item" => modules::declare(
            reader,
            node,
            attributes(node).find(|attribute| attribute.first().text() == "path"),
        ),
        "use_declaration" => modules::import(reader, None, "", node.field("argument")),
        "extern_crate_declaration" if node.field("alias").exists() => {
            let target = reader.lookup(name.text());
            reader.alias(node.field("alias").text(), target);
        }
        _ => {
            reader.children(node);
        }
    }
    ExprId::UNKNOWN
}

fn attributes<'t>(item: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    let above = std::iter::successors(Some(item.previous()), |sibling| Some(sibling.previous()));
    above
        .take_while(|sibling| sibling.kind() == "attribute_item" || sibling.is_comment())
        .map(Node::first)
}

fn mark_if_test(reader: &mut Reader<'_>, item: Node<'_>) {
    let is_test = |text: &str| {
        text == "test"
            || text.contains("::test")
            || text.replace("all(", "").starts_with("cfg(test")
    };
    if attributes(item)
        .any(|attribute| attribute.kind() == "attribute" && is_test(attribute.text()))
    {
        reader.mark_test(reader.scope());
    }
}

/// `Vec` of `&'a std::vec::Vec<T>`.
fn type_label<'t>(mut ty: Node<'t>) -> &'t str {
    while let inner = ty.field("type").or(ty.field("trait")).or(ty.field("name"))
        && inner.exists()
    {
        ty = inner;
    }
    ty.text()
}

fn bounds<'t>(node: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    node.field("bounds")
        .children()
        .filter(|bound| !matches!(bound.kind(), "lifetime" | "removed_trait_bound"))
}

fn generics(reader: &mut Reader<'_>, node: Node<'_>) {
    for parameter in node
        .field("type_parameters")
        .children()
        .filter(|given| given.kind() != "lifetime_parameter")
    {
        reader.type_parameter(parameter.field("name"), bounds(parameter));
    }
    for predicate in node.child("where_clause").children() {
        let subject = predicate.field("left");
        if subject.kind() == "type_identifier" && subject.text() != "Self" {
            reader.type_parameter(subject, bounds(predicate));
        }
    }
}

fn fields(reader: &mut Reader<'_>, node: Node<'_>) {
    generics(reader, node);
    for (position, ty) in node.field("body").fields("type").enumerate() {
        let ty = reader.ty_as(Role::FieldType, ty);
        reader.store(reader.scope(), &position.to_string(), ty, ty);
    }
}

pub fn parameters(reader: &mut Reader<'_>, node: Node<'_>) {
    let is_type = node.kind() == "function_type";
    let listed = node.field("parameters").all_children();
    for parameter in
        listed.filter(|given| !given.is_comment() && !matches!(given.kind(), "(" | ")" | "|" | ","))
    {
        let (target, ty) = match parameter.kind() {
            "self_parameter" | "attribute_item" => continue,
            "parameter" if parameter.field("pattern").kind() == "self" => continue,
            "parameter" => (parameter.field("pattern"), parameter.field("type")),
            _ if is_type => (node.absent(), parameter),
            _ => (parameter, node.absent()),
        };
        let value = reader.parameter(ty, false);
        pattern(reader, target, value);
    }
    reader.result(node.field("return_type"));
}
