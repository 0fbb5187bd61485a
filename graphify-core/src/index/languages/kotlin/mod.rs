//! Kotlin. It shares its packages with Java, so each can call the other.

mod calls;
mod declarations;
mod prepare;

use std::sync::LazyLock;

use super::jvm;
use crate::index::facts::{Expr, ExprId, Part};
use crate::index::language::{
    Effect, Extensions, FileScope, Language, Meaning, MemberNames, MemberScope, Overloading, Rules,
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
        prepare: prepare::prepare,
        repair: prepare::repair,
        extensions: Extensions::Functions,
        label_of: calls::label_of,
        library: &[
            (Meaning::Top, "Any"),
            (Meaning::Scalar, "String Boolean Char"),
            (Meaning::Number, "Byte Short Int Long Float Double"),
            (Meaning::Transparent, "Lazy"),
            (Meaning::Tuple, "Pair Triple"),
            (
                Meaning::Map,
                "Map MutableMap HashMap LinkedHashMap ConcurrentHashMap TreeMap WeakHashMap EnumMap \
                 mapOf mutableMapOf hashMapOf linkedMapOf emptyMap",
            ),
            (
                Meaning::Method(Effect::Same),
                "filter filterNot filterNotNull filterKeys sorted sortedBy sortedByDescending sortedWith \
                 forEach onEach any all none count reversed asReversed take takeLast takeWhile drop \
                 dropLast dropWhile distinct distinctBy plus minus orEmpty subList toMap toMutableMap \
                 sumOf indexOfFirst indexOfLast removeAll removeIf retainAll sortBy joinToString collect \
                 also apply takeIf takeUnless",
            ),
            (
                Meaning::Method(Effect::Items),
                "toList toMutableList toSet toMutableSet toTypedArray asSequence asIterable asList iterator \
                 entries",
            ),
            (
                Meaning::Method(Effect::Item),
                "first firstOrNull last lastOrNull single singleOrNull find findLast next maxBy minBy \
                 maxByOrNull minByOrNull random poll peek pop removeFirst removeLast removeAt await",
            ),
            (
                Meaning::Method(Effect::Stored),
                "get getOrNull getOrElse getOrDefault getOrThrow getValue getOrPut getAndSet remove",
            ),
            (Meaning::Method(Effect::First), "key"),
            (Meaning::Method(Effect::Second), "second value"),
            (Meaning::Method(Effect::Keys), "keys"),
            (Meaning::Method(Effect::Values), "values"),
            (Meaning::Method(Effect::Enumerate), "withIndex"),
            (Meaning::Method(Effect::Zip), "zip"),
            (Meaning::Method(Effect::Map), "map mapNotNull mapValues"),
            (Meaning::Method(Effect::FlatMap), "flatMap"),
            (Meaning::Method(Effect::Flatten), "flatten"),
            (
                Meaning::Function(Effect::Same),
                "requireNotNull checkNotNull",
            ),
            (
                Meaning::Function(Effect::Wrap),
                "listOf mutableListOf arrayListOf listOfNotNull setOf mutableSetOf arrayOf sequenceOf \
                 WeakReference SoftReference AtomicReference MutableStateFlow",
            ),
            (
                Meaning::Everyday,
                "add addAll append cancel clear close contains containsKey equals hashCode invoke isEmpty \
                 length put putAll read resume run set size toString write",
            ),
            (Meaning::Advances, "next"),
            (Meaning::Iterates, "iterator"),
            (Meaning::Indexes, "get"),
        ],
        ..Rules::PLAIN
    },
};

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "identifier" if matches!(node.text(), "true" | "false") => {
            return reader.literal("Boolean");
        }
        "identifier" if node.text() == "null" => {}
        "number_literal" if node.text().ends_with('L') => return reader.literal("Long"),
        "number_literal" => return reader.literal("Int"),
        "float_literal" if node.text().ends_with(['f', 'F']) => return reader.literal("Float"),
        "float_literal" => return reader.literal("Double"),
        "character_literal" => return reader.literal("Char"),
        "identifier" => return reader.name(node),
        "this_expression" if node.first().exists() => {
            // A label names a class, or else the function or the lambda that has the receiver.
            if !node.first().text().starts_with(char::is_uppercase) {
                let receiver = reader.lookup_local(&format!("@{}", node.first().text()));
                let this = reader.this();
                return reader.or_else(receiver, this);
            }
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
            let mut names = node
                .children()
                .filter(|name| name.kind() == "identifier" && name.text() != "suspend");
            let first = reader.free_name(names.next().unwrap_or(node.first()));
            let base = names.fold(first, |outer, name| reader.path(outer, name));
            let arguments = reader.types(node.child("type_arguments").children());
            return if arguments.is_empty() {
                base
            } else {
                reader.intern(Expr::Generic { base, arguments })
            };
        }
        "value_argument" if node.last().text() == "null" => return reader.intern(Expr::Null),
        "nullable_type" | "type_projection" | "parenthesized_type" | "value_argument"
        | "annotated_lambda" => return reader.read(node.last()),
        "function_type" => {
            return reader.lambda(node, |reader| {
                if node.first().kind() != "function_type_parameters"
                    && node.first().kind() != "type_modifiers"
                {
                    let receiver = reader.ty(node.first());
                    reader.store(reader.scope(), "<this>", receiver, receiver);
                }
                for ty in node.child("function_type_parameters").children() {
                    reader.parameter(ty.child("user_type").or(ty), false);
                }
                reader.result(node.last());
            });
        }
        "navigation_expression" if node.last().text() == "class" => {
            let class = reader.ty(node.first());
            return reader.builtin(Symbol::of("KClass"), &[class]);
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
        "call_expression" => return calls::call(reader, node),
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
            let subject = node.field("left").or(subject);
            if subject.kind() == "this_expression" {
                let this = reader.this();
                let narrowed = reader.either(ty, this);
                reader.set_this(narrowed);
            }
            reader.smart_cast(
                if subject.kind() == "variable_declaration" {
                    subject.first()
                } else {
                    subject
                },
                ty,
            );
        }
        // The grammar binds a prefix tighter than a member, so `!a.b()` needs the value of `a`.
        "unary_expression" | "parenthesized_expression" | "property_delegate" => {
            return reader.last_child(node);
        }
        "binary_expression" if node.has("?:") => return reader.any_of(node.children()),
        "lambda_literal" => return calls::lambda(reader, node, calls::Lent::Declared),
        "anonymous_function" => {
            return reader.lambda(node, |reader| {
                declarations::signature_and_body(reader, node);
            });
        }
        "binary_expression" => {
            let left = reader.read(node.first());
            reader.read(node.last());
            return match node.field("operator").text() {
                "+" | "-" | "*" | "/" | "%" => left,
                _ => reader.literal("Boolean"),
            };
        }
        "block" | "when_entry" => return reader.block(|reader| reader.last_child(node)),
        "when_expression" => return reader.block(|reader| branches(reader, node)),
        // After `if (x !is T) return`, the cast holds for the rest of the block.
        "if_expression" if node.first().text().contains("!is ") => return branches(reader, node),
        "if_expression" | "try_expression" => return reader.block(|reader| branches(reader, node)),
        "spread_expression" => return reader.part_of(node.last(), Part::Item),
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

/// Reads a conditional or a `try`, and returns the value of any of its branches.
fn branches(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let mut value = ExprId::UNKNOWN;
    for part in node.children() {
        let own = reader.read(part);
        let is_condition = part.field_name() == "condition" || part.kind() == "when_subject";
        if !is_condition && part.kind() != "finally_block" {
            value = reader.either(value, own);
        }
    }
    value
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
