//! Functions, types, traits and their implementations.

use super::{configuration, macros, modules, pattern};
use crate::graph::Kind;
use crate::index::facts::{DefId, ExprId, Form, Role};
use crate::index::reader::{Doc, Reader};
use crate::index::syntax::Node;

pub fn read(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    let is_excluded = attributes(n)
        .any(|attribute| configuration::excludes(attribute.first(), attribute.field("arguments")));
    if is_excluded {
        x.excluded(|x| item(x, n))
    } else {
        item(x, n)
    }
}

fn item(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    let (name, body) = (n.field("name"), n.field("body"));
    match n.kind() {
        "source_file" => {
            let comments = n
                .all_children()
                .filter(|comment| comment.is_comment() && comment.field("inner").exists());
            x.document(DefId::FILE, &Doc::new(comments.map(Node::text)));
            x.children(n);
        }
        "function_item" | "function_signature_item" => {
            x.function(Kind::Function, n, |x| {
                mark_if_test(x, n);
                generics(x, n);
                parameters(x, n);
            });
        }
        "struct_item" | "union_item" => _ = x.class(Kind::Struct, n, |x| fields(x, n)),
        "enum_item" => _ = x.class(Kind::Enum, n, |x| generics(x, n)),
        "enum_variant" => _ = x.class(Kind::Variant, n, |x| fields(x, n)),
        "field_declaration" => x.variable(Kind::Variable, name, n, n.field("type"), n.absent()),
        "trait_item" => {
            x.class(Kind::Trait, n, |x| {
                generics(x, n);
                bounds(n).for_each(|bound| x.base(bound));
            });
        }
        "impl_item" => {
            let target = n.field("type");
            let def = x.extension(type_label(target));
            x.within(def, n, |x| {
                generics(x, n);
                let extended = x.type_name(target);
                x.extend(extended);
                n.fields("trait")
                    .for_each(|implemented| x.base(implemented));
                x.children(body);
            });
        }
        "type_item" => {
            let def = if x.in_type() {
                x.hidden(Form::TypeAlias, name.text())
            } else {
                x.define(Kind::Type, name, n, body)
            };
            x.def(def).value = x.within(def, n, |x| {
                generics(x, n);
                x.ty(n.field("type"))
            });
        }
        "associated_type" => {
            let def = x.hidden(Form::TypeAlias, name.text());
            x.def(def).value = x.ty(bounds(n).next().unwrap_or(n.absent()));
        }
        "const_item" => x.variable(Kind::Constant, name, n, n.field("type"), n.field("value")),
        "static_item" => x.variable(Kind::Variable, name, n, n.field("type"), n.field("value")),
        "macro_definition" => {
            let def = x.define(Kind::Macro, name, n, n.child("macro_rule"));
            x.def(def).name = macros::symbol(name.text());
            x.def(def).is_global = true;
            if macros::excludes_its_input(n) {
                x.excluding_macro(macros::symbol(name.text()));
            }
        }
        "mod_item" if body.exists() => {
            let def = x.define(Kind::Module, name, n, body);
            x.within(def, n, |x| {
                mark_if_test(x, n);
                x.children(body);
            });
        }
        "mod_item" => modules::declare(
            x,
            n,
            attributes(n).find(|attribute| attribute.first().text() == "path"),
        ),
        "use_declaration" => modules::import(x, None, "", n.field("argument")),
        "extern_crate_declaration" if n.field("alias").exists() => {
            let target = x.lookup(name.text());
            x.alias(n.field("alias").text(), target);
        }
        _ => _ = x.children(n),
    }
    ExprId::UNKNOWN
}

fn attributes<'t>(item: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    let above = std::iter::successors(Some(item.previous()), |sibling| Some(sibling.previous()));
    above
        .take_while(|sibling| sibling.kind() == "attribute_item" || sibling.is_comment())
        .map(Node::first)
}

fn mark_if_test(x: &mut Reader<'_>, item: Node<'_>) {
    let is_test = |text: &str| {
        text == "test"
            || text.contains("::test")
            || text.replace("all(", "").starts_with("cfg(test")
    };
    if attributes(item)
        .any(|attribute| attribute.kind() == "attribute" && is_test(attribute.text()))
    {
        x.mark_test(x.scope());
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

fn bounds<'t>(n: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    n.field("bounds")
        .children()
        .filter(|bound| !matches!(bound.kind(), "lifetime" | "removed_trait_bound"))
}

fn generics(x: &mut Reader<'_>, n: Node<'_>) {
    for parameter in n
        .field("type_parameters")
        .children()
        .filter(|given| given.kind() != "lifetime_parameter")
    {
        x.type_parameter(parameter.field("name"), bounds(parameter));
    }
    for predicate in n.child("where_clause").children() {
        let subject = predicate.field("left");
        if subject.kind() == "type_identifier" && subject.text() != "Self" {
            x.type_parameter(subject, bounds(predicate));
        }
    }
}

fn fields(x: &mut Reader<'_>, n: Node<'_>) {
    generics(x, n);
    for (position, ty) in n.field("body").fields("type").enumerate() {
        let ty = x.ty_as(Role::FieldType, ty);
        x.store(x.scope(), &position.to_string(), ty, ty);
    }
}

pub fn parameters(x: &mut Reader<'_>, n: Node<'_>) {
    let is_type = n.kind() == "function_type";
    let listed = n.field("parameters").all_children();
    for parameter in
        listed.filter(|given| !given.is_comment() && !matches!(given.kind(), "(" | ")" | "|" | ","))
    {
        let (target, ty) = match parameter.kind() {
            "self_parameter" | "attribute_item" => continue,
            "parameter" if parameter.field("pattern").kind() == "self" => continue,
            "parameter" => (parameter.field("pattern"), parameter.field("type")),
            _ if is_type => (n.absent(), parameter),
            _ => (parameter, n.absent()),
        };
        let value = x.parameter(ty, false);
        pattern(x, target, value);
    }
    x.result(n.field("return_type"));
}
