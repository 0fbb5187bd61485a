//! Swift.

mod declarations;

use std::sync::LazyLock;

use super::tokens::{Blanked, tokens};
use crate::index::facts::{Expr, ExprId, Part};
use crate::index::language::{
    Effect, FileScope, Language, Meaning, MemberScope, Overloading, Rules,
};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::{Grammar, Node};

pub static SWIFT: Language = Language {
    extensions: &["swift"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_swift::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "swift",
        file_scope: FileScope::Global,
        member_scope: MemberScope::ImplicitSelf,
        overloading: Overloading::ByLabel,
        prepare,
        library: &[
            (Meaning::Top, "Any AnyObject"),
            (Meaning::Scalar, "String Bool Character Data URL Date"),
            (
                Meaning::Number,
                "Int UInt Int32 UInt32 Int64 UInt64 Double Float CGFloat TimeInterval",
            ),
            (Meaning::Transparent, "Optional"),
            (Meaning::Map, "Dictionary"),
            (
                Meaning::Method(Effect::Same),
                "filter sorted reversed forEach contains allSatisfy dropFirst dropLast",
            ),
            (
                Meaning::Method(Effect::Item),
                "first last popLast removeFirst removeLast",
            ),
            (Meaning::Method(Effect::Values), "values"),
            (Meaning::Method(Effect::Enumerate), "enumerated"),
            (Meaning::Method(Effect::Map), "map compactMap"),
            (Meaning::Method(Effect::FlatMap), "flatMap"),
            (Meaning::Indexes, "subscript"),
        ],
        ..Rules::PLAIN
    },
};

fn prepare(source: &str) -> Option<String> {
    if !source.contains("#if") && !source.contains("try?") {
        return None;
    }
    let mut text = Blanked::new(source);
    for pair in text
        .flatten_conditionals(tokens(source), |_| true)
        .windows(2)
    {
        // The grammar loses the rest of the file after `if let a = try? b?.c {`.
        if (pair[0].text, pair[1].text) == ("try", "?") {
            text.blank(pair[0].start, pair[1].end());
        }
    }
    text.finish()
}

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "simple_identifier" | "type_identifier" if node.text() == "Self" => {
            return reader.own_type();
        }
        "simple_identifier" | "type_identifier" => return reader.name(node),
        "self_expression" => return reader.this(),
        "super_expression" => return reader.parent_instance(),
        "integer_literal" => return reader.literal("Int"),
        "real_literal" => return reader.literal("Double"),
        "boolean_literal" => return reader.literal("Bool"),
        "line_string_literal" => {
            reader.children(node);
            return reader.literal("String");
        }
        "user_type" => {
            let first = reader.read(node.first());
            let names = node
                .children()
                .skip(1)
                .filter(|name| name.kind() == "type_identifier");
            let base = names.fold(first, |outer, name| reader.path(outer, name));
            let arguments = reader.types(node.child("type_arguments").children());
            return if arguments.is_empty() {
                base
            } else {
                reader.intern(Expr::Generic { base, arguments })
            };
        }
        "optional_type" | "opaque_type" | "existential_type" | "type_annotation"
        | "tuple_type_item" | "metatype" | "try_expression" | "await_expression" => {
            return reader.read(node.last());
        }
        "protocol_composition_type" | "nil_coalescing_expression" => {
            return reader.any_of(node.children());
        }
        "array_type" => return reader.array_of(node.first()),
        "array_literal" => return reader.list(node),
        "dictionary_type" => {
            let parts = reader.types(node.children());
            return reader.builtin(Symbol::MAP, &parts);
        }
        "tuple_type" | "tuple_expression" if !node.nth(1).exists() => {
            return reader.read(node.first());
        }
        "tuple_type" | "tuple_expression" => return reader.tuple(node.children()),
        "function_type" => {
            return reader.lambda(node, |reader| {
                for ty in node.field("params").children() {
                    reader.parameter(ty, false);
                }
                reader.result(node.last());
            });
        }
        "navigation_expression" => {
            let object = reader.read(node.first());
            let name = node.last().last();
            return if name.text() == "init" {
                reader.member_named(object, "<init>")
            } else {
                reader.member(object, name)
            };
        }
        "prefix_expression" if node.has(".") => {
            // `.name` is a member of the type that is expected here.
            let whole = if node.parent().kind() == "call_expression" {
                node.parent()
            } else {
                node
            };
            let expected = reader.expected_of(whole).unwrap_or(ExprId::UNKNOWN);
            return if node.last().text() == "init" {
                reader.intern(Expr::ClassOf(expected))
            } else {
                reader.member(expected, node.last())
            };
        }
        "postfix_expression" => return reader.read(node.first()),
        "call_expression" | "constructor_expression" => return call(reader, node),
        "value_argument" => {
            let value = reader.read(node.field("value"));
            return labelled(reader, node.field("name").text(), value);
        }
        "as_expression" | "check_expression" => {
            reader.read(node.first());
            return reader.ty(node.last());
        }
        "lambda_literal" => return lambda(reader, node),
        "statements" => return reader.block(|reader| reader.last_child(node)),
        "if_statement" | "while_statement" | "switch_entry" | "catch_block" => {
            reader.block(|reader| conditions(reader, node))
        }
        "guard_statement" => conditions(reader, node),
        "for_statement" => reader.block(|reader| {
            let item = reader.part_of(node.field("collection"), Part::Item);
            bind(reader, node.field("item"), item);
            reader.other_children(node, &[node.field("item"), node.field("collection")]);
        }),
        "pattern" => {
            let names = node
                .descendants()
                .filter(|name| name.field_name() == "bound_identifier");
            let ty = reader.ty(node.child("user_type"));
            for name in names {
                reader.local(name.text(), ty, ty);
            }
        }
        "control_transfer_statement" if node.has("return") => {
            reader.returns(node.field("result"));
        }
        _ => declarations::read(reader, node),
    }
    ExprId::UNKNOWN
}

fn labelled(reader: &mut Reader<'_>, label: &str, value: ExprId) -> ExprId {
    if matches!(label, "" | "_") {
        value
    } else {
        reader.intern(Expr::Keyword {
            name: Symbol::of(label),
            value,
        })
    }
}

fn bind(reader: &mut Reader<'_>, pattern: Node<'_>, value: ExprId) {
    if !pattern.has("pattern") {
        return reader.local(
            pattern.child("simple_identifier").text(),
            ExprId::UNKNOWN,
            value,
        );
    }
    for (element, position) in pattern.children().zip(0..u16::MAX) {
        let part = reader.part(value, Part::Nth(position));
        bind(reader, element, part);
    }
}

/// Reads a statement whose `let name = value` conditions the grammar lays side by side.
fn conditions(reader: &mut Reader<'_>, node: Node<'_>) {
    let mut bound = node.absent();
    for child in node.children() {
        if child.field_name() == "bound_identifier" {
            bound = child;
            continue;
        }
        let value = reader.read(child);
        if child.previous().kind() == "=" {
            reader.local(bound.text(), ExprId::UNKNOWN, value);
        }
    }
}

fn lambda(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    reader.lambda(node, |reader| {
        let list = node.field("type").child("lambda_function_type_parameters");
        for parameter in list.children() {
            reader.named_parameter(parameter.first(), parameter.nth(1), false);
        }
        let implicit: &[&str] = if list.exists() { &[] } else { &["$0", "$1"] };
        for name in implicit {
            let given = reader.parameter_of(ExprId::UNKNOWN, true);
            reader.local(name, ExprId::UNKNOWN, given);
        }
        reader.returns(node.child("statements"));
    })
}

fn call(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let mut callee = node.first();
    let suffix = node.last();
    // The grammar reads `a + f(b)` and `!f(b)` as calls of `a + f` and `!f`.
    while callee.field("rhs").exists() || callee.kind() == "prefix_expression" && !callee.has(".") {
        reader.other_children(callee, &[callee.last()]);
        callee = callee.last();
    }
    let arguments = suffix.child("value_arguments");
    if arguments.has("[") {
        reader.read(arguments);
        return reader.part_of(callee, Part::Stored);
    }
    let given = arguments.children().chain(
        suffix
            .children()
            .filter(|child| child.kind() == "lambda_literal"),
    );
    if callee.last().last().text() == "init" && !matches!(callee.first().text(), "self" | "super") {
        return reader.call(callee.first(), given);
    } else if callee.kind() == "user_type" {
        reader.types(callee.child("type_arguments").children());
        return reader.call(callee.first(), given);
    }
    reader.call(callee, given)
}
