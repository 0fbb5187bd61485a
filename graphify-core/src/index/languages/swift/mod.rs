//! Swift.

mod declarations;

use std::sync::LazyLock;

use super::tokens::{Blanked, tokens};
use crate::index::facts::{Expr, ExprId, Part};
use crate::index::language::{Effect, FileScope, Language, Meaning, Rules};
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
        implicit_self: true,
        overloads: true,
        labelled_arguments: true,
        prepare,
        library: &[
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
    let mut text =
        (source.contains("#if") || source.contains("try?")).then(|| Blanked::new(source))?;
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

fn read(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    match n.kind() {
        "simple_identifier" | "type_identifier" if n.text() == "Self" => return x.own_type(),
        "simple_identifier" | "type_identifier" => return x.name(n),
        "self_expression" => return x.this(),
        "super_expression" => return x.parent_instance(),
        "line_string_literal" => {
            x.children(n);
            return x.literal("String");
        }
        "user_type" => {
            let first = x.read(n.first());
            let names = n
                .children()
                .skip(1)
                .filter(|name| name.kind() == "type_identifier");
            let base = names.fold(first, |outer, name| x.path(outer, name));
            let arguments = x.types(n.child("type_arguments").children());
            return if arguments.is_empty() {
                base
            } else {
                x.intern(Expr::Generic { base, arguments })
            };
        }
        "optional_type" | "opaque_type" | "existential_type" | "type_annotation"
        | "tuple_type_item" | "metatype" | "try_expression" | "await_expression" => {
            return x.read(n.last());
        }
        "protocol_composition_type" | "nil_coalescing_expression" => return x.any_of(n.children()),
        "array_type" => return x.array_of(n.first()),
        "array_literal" => return x.list(n),
        "dictionary_type" => {
            let parts = x.types(n.children());
            return x.builtin(Symbol::MAP, &parts);
        }
        "tuple_type" | "tuple_expression" if !n.nth(1).exists() => return x.read(n.first()),
        "tuple_type" | "tuple_expression" => return x.tuple(n.children()),
        "function_type" => {
            return x.lambda(n, |x| {
                n.field("params")
                    .children()
                    .for_each(|ty| _ = x.parameter(ty, false));
                x.result(n.last());
            });
        }
        "navigation_expression" => {
            let (object, name) = (x.read(n.first()), n.last().last());
            return if name.text() == "init" {
                x.member_named(object, "<init>")
            } else {
                x.member(object, name)
            };
        }
        "prefix_expression" if n.has(".") => {
            // `.name` is a member of the type that is expected here.
            let whole = if n.parent().kind() == "call_expression" {
                n.parent()
            } else {
                n
            };
            let expected = x.expected_of(whole).unwrap_or(ExprId::UNKNOWN);
            return if n.last().text() == "init" {
                x.intern(Expr::ClassOf(expected))
            } else {
                x.member(expected, n.last())
            };
        }
        "postfix_expression" => return x.read(n.first()),
        "call_expression" | "constructor_expression" => return call(x, n),
        "value_argument" => {
            let value = x.read(n.field("value"));
            return labelled(x, n.field("name").text(), value);
        }
        "as_expression" | "check_expression" => {
            x.read(n.first());
            return x.ty(n.last());
        }
        "lambda_literal" => return lambda(x, n),
        "statements" => return x.block(|x| x.last_child(n)),
        "if_statement" | "while_statement" | "switch_entry" | "catch_block" => {
            x.block(|x| conditions(x, n))
        }
        "guard_statement" => conditions(x, n),
        "for_statement" => x.block(|x| {
            let item = x.part_of(n.field("collection"), Part::Item);
            bind(x, n.field("item"), item);
            x.other_children(n, &[n.field("item"), n.field("collection")]);
        }),
        "pattern" => {
            let names = n
                .descendants()
                .filter(|name| name.field_name() == "bound_identifier");
            let ty = x.ty(n.child("user_type"));
            names.for_each(|name| x.local(name.text(), ty, ty));
        }
        "control_transfer_statement" if n.has("return") => _ = x.returns(n.field("result")),
        _ => declarations::read(x, n),
    }
    ExprId::UNKNOWN
}

fn labelled(x: &mut Reader<'_>, label: &str, value: ExprId) -> ExprId {
    if matches!(label, "" | "_") {
        value
    } else {
        x.intern(Expr::Keyword {
            name: Symbol::of(label),
            value,
        })
    }
}

fn bind(x: &mut Reader<'_>, pattern: Node<'_>, value: ExprId) {
    if !pattern.has("pattern") {
        return x.local(
            pattern.child("simple_identifier").text(),
            ExprId::UNKNOWN,
            value,
        );
    }
    for (element, position) in pattern.children().zip(0..u16::MAX) {
        let part = x.part(value, Part::Nth(position));
        bind(x, element, part);
    }
}

/// Reads a statement whose `let name = value` conditions the grammar lays side by side.
fn conditions(x: &mut Reader<'_>, n: Node<'_>) {
    let mut bound = n.absent();
    for child in n.children() {
        if child.field_name() == "bound_identifier" {
            bound = child;
            continue;
        }
        let value = x.read(child);
        if child.previous().kind() == "=" {
            x.local(bound.text(), ExprId::UNKNOWN, value);
        }
    }
}

fn lambda(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    x.lambda(n, |x| {
        let list = n.field("type").child("lambda_function_type_parameters");
        for parameter in list.children() {
            x.named_parameter(parameter.first(), parameter.nth(1), false);
        }
        for name in ["$0", "$1"].into_iter().filter(|_| !list.exists()) {
            let given = x.parameter_of(ExprId::UNKNOWN, true);
            x.local(name, ExprId::UNKNOWN, given);
        }
        x.returns(n.child("statements"));
    })
}

fn call(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    let (mut callee, suffix) = (n.first(), n.last());
    // The grammar reads `a + f(b)` and `!f(b)` as calls of `a + f` and `!f`.
    while callee.field("rhs").exists() || callee.kind() == "prefix_expression" && !callee.has(".") {
        x.other_children(callee, &[callee.last()]);
        callee = callee.last();
    }
    let arguments = suffix.child("value_arguments");
    if arguments.has("[") {
        x.read(arguments);
        return x.part_of(callee, Part::Stored);
    }
    let given = arguments.children().chain(
        suffix
            .children()
            .filter(|child| child.kind() == "lambda_literal"),
    );
    if callee.last().last().text() == "init" && !matches!(callee.first().text(), "self" | "super") {
        return x.call(callee.first(), given);
    } else if callee.kind() == "user_type" {
        x.types(callee.child("type_arguments").children());
        return x.call(callee.first(), given);
    }
    x.call(callee, given)
}
