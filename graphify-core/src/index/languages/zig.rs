//! Zig. A file is a struct, and a type is a value that a constant holds.

use std::sync::LazyLock;

use crate::graph::Kind;
use crate::index::facts::{Expr, ExprId, Form, Part, Role};
use crate::index::language::{Effect, Language, Meaning, Rules};
use crate::index::link::{folder_of, join};
use crate::index::reader::Reader;
use crate::index::syntax::{Grammar, Node};

pub static ZIG: Language = Language {
    extensions: &["zig"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_zig::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "zig",
        find_module: |layout, file, name| {
            if name.ends_with(".zig") {
                return layout.first_file(&join(folder_of(layout.path(file)), name)?, &[""]);
            }
            // A module that the build names is by custom name/name.zig.
            layout
                .files_ending(&format!("{name}/{name}.zig"), file)
                .next()
                .map(|(_, found)| found)
        },
        implicit_self: true,
        library: &[
            (Meaning::Method(Effect::Items), "items"),
            (Meaning::Method(Effect::Stored), "pop getLast"),
        ],
        ..Rules::PLAIN
    },
};

fn read(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    match n.kind() {
        "identifier" => return x.name(n),
        "field_expression" if n.field("object").exists() => return x.access(n, "object", "member"),
        "field_expression"
            if n.parent().kind() == "call_expression" && n.field_name() == "function" =>
        {
            // `.init()` is a member of the type that is expected here.
            let expected = x.expected_of(n.parent()).unwrap_or(ExprId::UNKNOWN);
            return x.member(expected, n.field("member"));
        }
        "field_expression" => {}
        "call_expression" => return x.call(n.field("function"), n.children().skip(1)),
        "builtin_function" => return builtin(x, n),
        "struct_initializer" => {
            x.read(n.last());
            return x.ty(n.first());
        }
        "pointer_type"
        | "nullable_type"
        | "error_union_type"
        | "try_expression"
        | "unary_expression"
        | "dereference_expression"
        | "null_coercion_expression"
        | "parenthesized_expression"
        | "comptime_expression" => {
            return x.last_child(n);
        }
        "catch_expression" => {
            let value = x.read(n.first());
            x.block(|x| x.other_children(n, &[n.first()]));
            return value;
        }
        "binary_expression" if n.has("orelse") => return x.any_of(n.children()),
        "slice_type" | "array_type" => return x.array_of(n.last()),
        "index_expression" => return x.index(n, n.field("object")),
        "if_statement" | "if_expression" | "while_statement" | "while_expression"
        | "for_statement" | "for_expression" => {
            return x.block(|x| captures(x, n));
        }
        "payload" => n
            .children()
            .for_each(|name| x.local(name.text(), ExprId::UNKNOWN, ExprId::UNKNOWN)),
        "block" | "switch_case" => _ = x.block(|x| x.children(n)),
        "return_expression" => _ = x.returns(n.first()),
        "struct_declaration"
        | "enum_declaration"
        | "union_declaration"
        | "opaque_declaration"
        | "error_set_declaration" => {
            return container(x, n.absent(), n, n);
        }
        "container_field" if n.parent().kind() == "enum_declaration" => {
            x.define(Kind::Variant, n.field("name"), n, n.nth(1));
        }
        "container_field" if n.parent().kind() == "union_declaration" => {
            let def = x.define(Kind::Variant, n.field("name"), n, n.child("="));
            // Unlike an enum's, it holds a value of its own type.
            x.def(def).form = Form::Variable;
            x.def(def).value =
                x.on_behalf_of(def, n, |x| x.ty_as(Role::FieldType, n.field("type")));
        }
        "container_field" => {
            let ty = x.ty_as(Role::FieldType, n.field("type"));
            x.store(x.scope(), n.field("name").text(), ty, ty);
        }
        "variable_declaration" if n.has("const") || n.has("var") => variable(x, n),
        "function_declaration" => function(x, n),
        "test_declaration" => {
            let name = format!("test {}", n.first().text_before(n.last()).trim());
            let def = x.define_as(Kind::Function, name.trim_end(), n.line(), n, n.last());
            x.mark_test(def);
            x.function_body(def, n, |x| _ = x.read(n.last()));
        }
        "using_namespace_declaration" => {
            let source = x.read(n.first());
            if x.in_type() {
                x.inherit(source, n)
            } else {
                x.wildcard(source)
            }
        }
        _ => _ = x.children(n),
    }
    ExprId::UNKNOWN
}

/// Reads an `if` or a loop, whose `|names|` are given what comes before them.
fn captures(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    let mut values = Vec::new();
    for child in n.children() {
        if child.kind() != "payload" {
            values.push(x.read(child));
            continue;
        }
        for (name, value) in child.children().zip(values.drain(..)) {
            let value = if n.has("for") {
                x.part(value, Part::Item)
            } else {
                value
            };
            x.local(name.text(), ExprId::UNKNOWN, value);
        }
    }
    values.pop().unwrap_or(ExprId::UNKNOWN)
}

fn builtin(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    let arguments = n.last();
    match n.first().text() {
        "@import" => {
            let name = arguments.first().first().text();
            let module = x.module(name);
            x.import(module, if name.ends_with(".zig") { "" } else { name }, n);
            module
        }
        "@This" if x.own_type() == ExprId::UNKNOWN => x.own_module(),
        "@This" => x.own_type(),
        "@as" => {
            let ty = x.ty(arguments.first());
            x.read_as(ty, arguments.nth(1));
            ty
        }
        _ => x.children(arguments),
    }
}

fn container(x: &mut Reader<'_>, name: Node<'_>, whole: Node<'_>, n: Node<'_>) -> ExprId {
    let is_errors = n.kind() == "error_set_declaration";
    let kind = if is_errors || n.kind() == "enum_declaration" {
        Kind::Enum
    } else {
        Kind::Struct
    };
    let def = x.define(kind, name, whole, n.child("{"));
    x.within(def, whole, |x| {
        for member in n.children() {
            if is_errors {
                x.define(Kind::Variant, member, member, n.absent());
            } else {
                x.read(member);
            }
        }
    });
    x.intern(Expr::Def(def))
}

fn is_path(mut n: Node<'_>) -> bool {
    while n.field("member").exists() {
        n = n.field("object");
    }
    n.kind() == "identifier" || matches!(n.first().text(), "@import" | "@This")
}

fn variable(x: &mut Reader<'_>, n: Node<'_>) {
    let (name, ty) = (n.first(), n.field("type"));
    let value = if n.has("=") { n.last() } else { n.absent() };
    let is_type =
        name.text().starts_with(char::is_uppercase) && name.text().contains(char::is_lowercase);
    if value.kind().ends_with("_declaration") {
        container(x, name, n, value);
    } else if n.has("const") && !ty.exists() && is_path(value) && (is_type || !x.in_code()) {
        let target = x.read(value);
        x.alias(name.text(), target);
    } else if is_type && !ty.exists() {
        let def = x.define(Kind::Type, name, n, value);
        x.def(def).value = x.on_behalf_of(def, n, |x| x.ty(value));
    } else {
        x.variable(
            if n.has("const") {
                Kind::Constant
            } else {
                Kind::Variable
            },
            name,
            n,
            ty,
            value,
        );
    }
}

fn function(x: &mut Reader<'_>, n: Node<'_>) {
    x.function(Kind::Function, n, |x| {
        for (position, parameter) in n.child("parameters").children().enumerate() {
            // The first may be given as the receiver.
            x.named_parameter(
                parameter.field("name"),
                parameter.field("type"),
                position == 0,
            );
        }
        x.result(n.field("type"));
    });
}
