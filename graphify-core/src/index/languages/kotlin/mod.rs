//! Kotlin. It shares its packages with Java, so each can call the other.

mod declarations;

use std::sync::LazyLock;

use super::jvm;
use super::tokens::{Blanked, tokens};
use crate::index::facts::{Expr, ExprId, Part};
use crate::index::language::{
    Effect, FileScope, Language, Meaning, MemberNames, MemberScope, Overloading, Rules,
};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::{Grammar, Node};

pub static KOTLIN: Language = Language {
    extensions: &["kt", "kts"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_kotlin_ng::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "jvm",
        is_dependency: jvm::is_dependency,
        generic_bases: jvm::BASES,
        file_scope: FileScope::Global,
        member_scope: MemberScope::ImplicitSelf,
        member_names: MemberNames::Separate,
        overloading: Overloading::ByType,
        prepare,
        repair,
        library: &[
            (Meaning::Transparent, "Lazy"),
            (
                Meaning::Map,
                "Map MutableMap HashMap LinkedHashMap ConcurrentHashMap",
            ),
            (
                Meaning::Method(Effect::Same),
                "filter filterNot filterNotNull sortedBy forEach onEach any all none count reversed",
            ),
            (
                Meaning::Method(Effect::Items),
                "toList toMutableList toSet toTypedArray asSequence iterator",
            ),
            (
                Meaning::Method(Effect::Item),
                "first firstOrNull last lastOrNull single singleOrNull find next",
            ),
            (
                Meaning::Method(Effect::Stored),
                "get getOrNull getValue getOrPut remove",
            ),
            (Meaning::Method(Effect::Values), "values"),
            (Meaning::Method(Effect::Map), "map mapNotNull"),
            (Meaning::Method(Effect::FlatMap), "flatMap"),
            (
                Meaning::Function(Effect::Same),
                "requireNotNull checkNotNull",
            ),
            (Meaning::Advances, "next"),
            (Meaning::Iterates, "iterator"),
            (Meaning::Indexes, "get"),
        ],
        ..Rules::PLAIN
    },
};

/// Ends the last member of a class written on one line, without which the grammar loses the rest of the file.
fn prepare(source: &str) -> Option<String> {
    let mut mended = String::new();
    let mut copied = 0;
    let mut bodies = Vec::new();
    let mut in_header = false;
    for pair in tokens(source).windows(2) {
        let before = pair[0];
        let token = pair[1];
        let is_same_line = !source[before.end()..token.start].contains('\n');
        in_header =
            is_same_line && (in_header || matches!(before.text, "class" | "interface" | "object"));
        if token.text == "{" {
            bodies.push(std::mem::take(&mut in_header));
        } else if token.text == "}"
            && bodies.pop()?
            && is_same_line
            && !matches!(before.text, "{" | ";")
        {
            mended.extend([&source[copied..token.start], ";"]);
            copied = token.start;
        }
    }
    (copied > 0).then(|| mended + &source[copied..])
}

/// The grammar fails on a primary constructor's visibility if that starts a line after an annotation.
fn repair(source: &str) -> Option<String> {
    let mut text = None;
    for pair in tokens(source).windows(2) {
        if matches!(
            pair[0].text,
            "public" | "internal" | "protected" | "private"
        ) && pair[1].text == "constructor"
        {
            text.get_or_insert_with(|| Blanked::new(source))
                .blank(pair[0].start, pair[0].end());
        }
    }
    text?.finish()
}

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "identifier" if matches!(node.text(), "true" | "false") => {
            return reader.literal("Boolean");
        }
        "identifier" => return reader.name(node),
        "this_expression" if node.first().exists() => {
            let labelled = reader.lookup(node.first().text());
            return reader.instance(labelled);
        }
        "this_expression" => return reader.this(),
        "super_expression" => return reader.parent_instance(),
        "string_literal" | "multiline_string_literal" => {
            reader.children(node);
            return reader.literal("String");
        }
        "user_type" => {
            let first = reader.free_name(node.first());
            let names = node
                .children()
                .skip(1)
                .filter(|name| name.kind() == "identifier");
            let base = names.fold(first, |outer, name| reader.path(outer, name));
            let arguments = reader.types(node.child("type_arguments").children());
            return if arguments.is_empty() {
                base
            } else {
                reader.intern(Expr::Generic { base, arguments })
            };
        }
        "nullable_type" | "type_projection" | "parenthesized_type" | "value_argument"
        | "annotated_lambda" => return reader.read(node.last()),
        "function_type" => {
            return reader.lambda(node, |reader| {
                node.child("function_type_parameters")
                    .children()
                    .for_each(|ty| {
                        reader.parameter(ty.child("user_type").or(ty), false);
                    });
                reader.result(node.last());
            });
        }
        "navigation_expression" => {
            let object = reader.read(node.first());
            return if node.has("::") {
                reader.path(object, node.last())
            } else {
                reader.member(object, node.last())
            };
        }
        "callable_reference" => {
            let name = reader.lookup(node.last().text());
            let object = if node.nth(1).exists() {
                reader.read(node.first())
            } else {
                return name;
            };
            return reader.path(object, node.last());
        }
        "call_expression" => return call(reader, node),
        "infix_expression" => {
            let object = reader.read(node.first());
            let callee = reader.member(object, node.nth(1));
            return reader.invoke(callee, node.nth(1), [node.last()].into_iter());
        }
        "index_expression" => return reader.index(node, node.first()),
        "as_expression" => {
            reader.read(node.field("left"));
            return reader.ty(node.field("right"));
        }
        "is_expression" | "type_test" => {
            reader.read(node.field("left"));
            let subject = node
                .parent_if("when_entry")
                .parent()
                .child("when_subject")
                .first();
            let ty = reader.ty(node.last());
            reader.narrow(node.field("left").or(subject), ty);
        }
        // The grammar binds a prefix tighter than a member, so `!a.b()` needs the value of `a`.
        "unary_expression" | "parenthesized_expression" | "property_delegate" => {
            return reader.last_child(node);
        }
        "binary_expression" if node.has("?:") => return reader.any_of(node.children()),
        "lambda_literal" => return lambda(reader, node, None),
        "anonymous_function" => {
            return reader.lambda(node, |reader| {
                declarations::signature_and_body(reader, node)
            });
        }
        "block" | "when_expression" => {
            reader.block(|reader| reader.children(node));
        }
        "for_statement" | "when_subject"
            if node.first().kind().ends_with("variable_declaration") =>
        {
            let value = reader.read(node.nth(1));
            let value = if node.kind() == "for_statement" {
                reader.part(value, Part::Item)
            } else {
                value
            };
            bind(reader, node.first(), value);
            reader.other_children(node, &[node.first(), node.nth(1)]);
        }
        "catch_block" => reader.block(|reader| {
            let ty = reader.ty(node.nth(1));
            reader.local(node.first().text(), ty, ty);
            reader.read(node.last());
        }),
        "return_expression" => {
            reader.returns(node.last());
        }
        _ => return declarations::read(reader, node),
    }
    ExprId::UNKNOWN
}

fn bind(reader: &mut Reader<'_>, target: Node<'_>, value: ExprId) {
    if target.kind() == "variable_declaration" {
        let ty = reader.ty(target.nth(1));
        return reader.local(target.first().text(), ty, value);
    }
    for (element, position) in target.children().zip(0..u16::MAX) {
        let part = reader.part(value, Part::Nth(position));
        bind(reader, element, part);
    }
}

/// What a scope function hands to its lambda.
#[derive(Clone, Copy)]
enum Lent {
    It(ExprId),
    This(ExprId),
}

fn lambda(reader: &mut Reader<'_>, node: Node<'_>, lent: Option<Lent>) -> ExprId {
    reader.lambda(node, |reader| {
        let list = node.child("lambda_parameters");
        for parameter in std::iter::once(list.first()).chain(list.children().skip(1)) {
            let given = reader.parameter_of(ExprId::UNKNOWN, false);
            match lent {
                Some(Lent::This(receiver)) => {
                    let value = reader.part(receiver, Part::Unwrapped);
                    reader.wildcard(value);
                    reader.set_this(receiver);
                }
                Some(Lent::It(value)) if parameter.exists() => bind(reader, parameter, value),
                Some(Lent::It(value)) => reader.local("it", ExprId::UNKNOWN, value),
                None if parameter.exists() => bind(reader, parameter, given),
                None => reader.local("it", ExprId::UNKNOWN, given),
            }
        }
        reader.other_children(node, &[list, node.last()]);
        reader.returns(if node.last() == list {
            node.absent()
        } else {
            node.last()
        });
    })
}

fn call(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    // `f(a) { }` is parsed as a call of `f(a)`.
    let trailing = node.child("annotated_lambda").last();
    let head =
        if trailing.exists() && node.first().has("value_arguments") && !node.has("value_arguments")
        {
            node.first()
        } else {
            node
        };
    let callee = head.first();
    let arguments = head.child("value_arguments");
    let (name, receiver) = if callee.kind() == "navigation_expression" {
        (callee.last(), callee.first())
    } else {
        (callee, arguments.first())
    };
    let types = reader.types(head.child("type_arguments").children());
    let returned = match name.text() {
        scope @ ("let" | "also" | "takeIf" | "use" | "apply" | "run" | "with" | "lazy")
            if trailing.exists() =>
        {
            let value = reader.read(receiver);
            let lent = if matches!(scope, "apply" | "run" | "with") {
                Lent::This(value)
            } else {
                Lent::It(value)
            };
            let callee = lambda(reader, trailing, Some(lent).filter(|_| receiver.exists()));
            if matches!(scope, "also" | "takeIf" | "apply") {
                value
            } else {
                reader.intern(Expr::Call {
                    callee,
                    arguments: [].into(),
                })
            }
        }
        _ => {
            let given = arguments
                .children()
                .chain(trailing.exists().then_some(trailing));
            // After `val size = size()`, the variable cannot be called and does not hide the function.
            let held = if callee.kind() == "identifier" {
                reader.lookup_local(callee.text())
            } else {
                ExprId::UNKNOWN
            };
            if matches!(*reader.expr(held), Expr::Call { callee: made_by, .. } if reader.expr(made_by).name() == Some(Symbol::of(callee.text())))
            {
                let function = reader.lookup(callee.text());
                reader.invoke(function, callee, given)
            } else {
                reader.call(callee, given)
            }
        }
    };
    match name.text() {
        "mutableListOf" | "listOf" | "emptyList" | "mutableSetOf" | "ArrayList" => {
            reader.builtin(Symbol::SEQUENCE, &types)
        }
        "mutableMapOf" | "mapOf" | "HashMap" => reader.builtin(Symbol::MAP, &types),
        _ => returned,
    }
}
