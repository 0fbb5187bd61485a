//! Zig. A file is a struct, and a type is a value that a constant holds.

use std::sync::LazyLock;

use crate::graph::Kind;
use crate::index::facts::{DefKind, Expr, ExprId, Part, Role};
use crate::index::language::{Effect, Language, Meaning, MemberScope, Rules};
use crate::index::paths::{folder_of, join};
use crate::index::reader::Reader;
use crate::index::syntax::{Grammar, Node};

pub static ZIG: Language = Language {
    extensions: &["zig"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_zig::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "zig",
        is_dependency: |_, name| matches!(name, "std" | "builtin"),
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
        member_scope: MemberScope::ImplicitSelf,
        library: &[
            (Meaning::Method(Effect::Items), "items"),
            (Meaning::Method(Effect::Stored), "pop getLast"),
        ],
        ..Rules::PLAIN
    },
};

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "identifier" => return reader.name(node),
        "field_expression" if node.field("object").exists() => {
            return reader.access(node, "object", "member");
        }
        "field_expression"
            if node.parent().kind() == "call_expression" && node.field_name() == "function" =>
        {
            // `.init()` is a member of the type that is expected here.
            let expected = reader.expected_of(node.parent()).unwrap_or(ExprId::UNKNOWN);
            return reader.member(expected, node.field("member"));
        }
        "field_expression" => {}
        "call_expression" => return reader.call(node.field("function"), node.children().skip(1)),
        "builtin_function" => return builtin(reader, node),
        "struct_initializer" => {
            reader.read(node.last());
            return reader.ty(node.first());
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
            return reader.last_child(node);
        }
        "catch_expression" => {
            let value = reader.read(node.first());
            reader.block(|reader| reader.other_children(node, &[node.first()]));
            return value;
        }
        "binary_expression" if node.has("orelse") => return reader.any_of(node.children()),
        "slice_type" | "array_type" => return reader.array_of(node.last()),
        "index_expression" => return reader.index(node, node.field("object")),
        "if_statement" | "if_expression" | "while_statement" | "while_expression"
        | "for_statement" | "for_expression" => {
            return reader.block(|reader| captures(reader, node));
        }
        "payload" => {
            for name in node.children() {
                reader.local(name.text(), ExprId::UNKNOWN, ExprId::UNKNOWN);
            }
        }
        "block" | "switch_case" => {
            reader.block(|reader| reader.children(node));
        }
        "return_expression" => {
            reader.returns(node.first());
        }
        "struct_declaration"
        | "enum_declaration"
        | "union_declaration"
        | "opaque_declaration"
        | "error_set_declaration" => {
            return container(reader, node.absent(), node, node);
        }
        "container_field" if node.parent().kind() == "enum_declaration" => {
            reader.define(Kind::Variant, node.field("name"), node, node.nth(1));
        }
        "container_field" if node.parent().kind() == "union_declaration" => {
            let def = reader.define(Kind::Variant, node.field("name"), node, node.child("="));
            // Unlike an enum's, it holds a value of its own type.
            reader.def(def).kind = DefKind::Variable;
            reader.def(def).value = reader.on_behalf_of(def, node, |reader| {
                reader.ty_as(Role::FieldType, node.field("type"))
            });
        }
        "container_field" => {
            let ty = reader.ty_as(Role::FieldType, node.field("type"));
            reader.declare_field(node.field("name"), node, ty, ty);
        }
        "variable_declaration" if node.has("const") || node.has("var") => variable(reader, node),
        "function_declaration" => function(reader, node),
        "test_declaration" => {
            let name = format!("test {}", node.first().text_before(node.last()).trim());
            let def = reader.define_as(
                Kind::Function,
                name.trim_end(),
                node.line(),
                node,
                node.last(),
            );
            reader.mark_test(def);
            reader.function_body(def, node, |reader| {
                reader.read(node.last());
            });
        }
        "using_namespace_declaration" => {
            let source = reader.read(node.first());
            if reader.in_type() {
                reader.inherit(source, node)
            } else {
                reader.wildcard(source)
            }
        }
        _ => {
            reader.children(node);
        }
    }
    ExprId::UNKNOWN
}

/// Reads an `if` or a loop, whose `|names|` are given what comes before them.
fn captures(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let mut values = Vec::new();
    for child in node.children() {
        if child.kind() != "payload" {
            values.push(reader.read(child));
            continue;
        }
        for (name, value) in child.children().zip(values.drain(..)) {
            let value = if node.has("for") {
                reader.part(value, Part::Item)
            } else {
                value
            };
            reader.local(name.text(), ExprId::UNKNOWN, value);
        }
    }
    values.pop().unwrap_or(ExprId::UNKNOWN)
}

fn builtin(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let arguments = node.last();
    match node.first().text() {
        "@import" => {
            let name = arguments.first().first().text();
            let module = reader.module(name);
            reader.import(module, if name.ends_with(".zig") { "" } else { name }, node);
            module
        }
        "@This" if reader.own_type() == ExprId::UNKNOWN => reader.own_module(),
        "@This" => reader.own_type(),
        "@as" => {
            let ty = reader.ty(arguments.first());
            reader.read_as(ty, arguments.nth(1));
            ty
        }
        _ => reader.children(arguments),
    }
}

fn container(reader: &mut Reader<'_>, name: Node<'_>, whole: Node<'_>, node: Node<'_>) -> ExprId {
    let is_errors = node.kind() == "error_set_declaration";
    let kind = if is_errors || node.kind() == "enum_declaration" {
        Kind::Enum
    } else {
        Kind::Struct
    };
    let def = reader.define(kind, name, whole, node.child("{"));
    reader.within(def, whole, |reader| {
        for member in node.children() {
            if is_errors {
                reader.define(Kind::Variant, member, member, node.absent());
            } else {
                reader.read(member);
            }
        }
    });
    reader.intern(Expr::Def(def))
}

fn is_path(mut node: Node<'_>) -> bool {
    while node.field("member").exists() {
        node = node.field("object");
    }
    node.kind() == "identifier" || matches!(node.first().text(), "@import" | "@This")
}

fn variable(reader: &mut Reader<'_>, node: Node<'_>) {
    let name = node.first();
    let ty = node.field("type");
    let value = if node.has("=") {
        node.last()
    } else {
        node.absent()
    };
    let is_type =
        name.text().starts_with(char::is_uppercase) && name.text().contains(char::is_lowercase);
    if value.kind().ends_with("_declaration") {
        container(reader, name, node, value);
    } else if node.has("const") && !ty.exists() && is_path(value) && (is_type || !reader.in_code())
    {
        let target = reader.read(value);
        reader.alias(name.text(), target);
    } else if is_type && !ty.exists() {
        let def = reader.define(Kind::Type, name, node, value);
        reader.def(def).value = reader.on_behalf_of(def, node, |reader| reader.ty(value));
    } else {
        reader.variable(
            if node.has("const") {
                Kind::Constant
            } else {
                Kind::Variable
            },
            name,
            node,
            ty,
            value,
        );
    }
}

fn function(reader: &mut Reader<'_>, node: Node<'_>) {
    reader.function(Kind::Function, node, |reader| {
        for (position, parameter) in node.child("parameters").children().enumerate() {
            // The first may be given as the receiver.
            reader.named_parameter(
                parameter.field("name"),
                parameter.field("type"),
                position == 0,
            );
        }
        reader.result(node.field("type"));
    });
}
