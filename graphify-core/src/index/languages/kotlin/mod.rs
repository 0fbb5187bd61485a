//! Kotlin. It shares its packages with Java, so each can call the other.

mod declarations;

use std::sync::LazyLock;

use super::tokens::{Blanked, tokens};
use crate::index::facts::{Expr, ExprId, Part};
use crate::index::language::{Effect, FileScope, Language, Meaning, Rules};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::{Grammar, Node};

pub static KOTLIN: Language = Language {
    extensions: &["kt", "kts"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_kotlin_ng::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "jvm",
        file_scope: FileScope::Global,
        implicit_self: true,
        overloads: true,
        separate_members: true,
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
            (Meaning::Iterates, "next iterator"),
            (Meaning::Indexes, "get"),
        ],
        ..Rules::PLAIN
    },
};

/// Ends the last member of a class written on one line, without which the grammar loses the rest of the file.
fn prepare(source: &str) -> Option<String> {
    let (mut mended, mut copied, mut bodies, mut in_header) = (String::new(), 0, Vec::new(), false);
    for pair in tokens(source).windows(2) {
        let (before, token) = (pair[0], pair[1]);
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

fn read(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    match n.kind() {
        "identifier" if matches!(n.text(), "true" | "false") => return x.literal("Boolean"),
        "identifier" => return x.name(n),
        "this_expression" if n.first().exists() => {
            let labelled = x.lookup(n.first().text());
            return x.instance(labelled);
        }
        "this_expression" => return x.this(),
        "super_expression" => return x.parent_instance(),
        "string_literal" | "multiline_string_literal" => {
            x.children(n);
            return x.literal("String");
        }
        "user_type" => {
            let first = x.free_name(n.first());
            let names = n
                .children()
                .skip(1)
                .filter(|name| name.kind() == "identifier");
            let base = names.fold(first, |outer, name| x.path(outer, name));
            let arguments = x.types(n.child("type_arguments").children());
            return if arguments.is_empty() {
                base
            } else {
                x.intern(Expr::Generic { base, arguments })
            };
        }
        "nullable_type" | "type_projection" | "parenthesized_type" | "value_argument"
        | "annotated_lambda" => return x.read(n.last()),
        "function_type" => {
            return x.lambda(n, |x| {
                n.child("function_type_parameters")
                    .children()
                    .for_each(|ty| _ = x.parameter(ty.child("user_type").or(ty), false));
                x.result(n.last());
            });
        }
        "navigation_expression" => {
            let object = x.read(n.first());
            return if n.has("::") {
                x.path(object, n.last())
            } else {
                x.member(object, n.last())
            };
        }
        "callable_reference" => {
            let name = x.lookup(n.last().text());
            let object = if n.nth(1).exists() {
                x.read(n.first())
            } else {
                return name;
            };
            return x.path(object, n.last());
        }
        "call_expression" => return call(x, n),
        "infix_expression" => {
            let object = x.read(n.first());
            let callee = x.member(object, n.nth(1));
            return x.invoke(callee, n.nth(1), [n.last()].into_iter());
        }
        "index_expression" => return x.index(n, n.first()),
        "as_expression" => {
            x.read(n.field("left"));
            return x.ty(n.field("right"));
        }
        "is_expression" | "type_test" => {
            x.read(n.field("left"));
            let (subject, ty) = (
                n.parent_if("when_entry")
                    .parent()
                    .child("when_subject")
                    .first(),
                x.ty(n.last()),
            );
            x.narrow(n.field("left").or(subject), ty);
        }
        // The grammar binds a prefix tighter than a member, so `!a.b()` needs the value of `a`.
        "unary_expression" | "parenthesized_expression" | "property_delegate" => {
            return x.last_child(n);
        }
        "binary_expression" if n.has("?:") => return x.any_of(n.children()),
        "lambda_literal" => return lambda(x, n, None),
        "anonymous_function" => return x.lambda(n, |x| declarations::signature_and_body(x, n)),
        "block" | "when_expression" => _ = x.block(|x| x.children(n)),
        "for_statement" | "when_subject" if n.first().kind().ends_with("variable_declaration") => {
            let value = x.read(n.nth(1));
            let value = if n.kind() == "for_statement" {
                x.part(value, Part::Item)
            } else {
                value
            };
            bind(x, n.first(), value);
            x.other_children(n, &[n.first(), n.nth(1)]);
        }
        "catch_block" => x.block(|x| {
            let ty = x.ty(n.nth(1));
            x.local(n.first().text(), ty, ty);
            x.read(n.last());
        }),
        "return_expression" => _ = x.returns(n.last()),
        _ => return declarations::read(x, n),
    }
    ExprId::UNKNOWN
}

fn bind(x: &mut Reader<'_>, target: Node<'_>, value: ExprId) {
    if target.kind() == "variable_declaration" {
        let ty = x.ty(target.nth(1));
        return x.local(target.first().text(), ty, value);
    }
    for (element, position) in target.children().zip(0..u16::MAX) {
        let part = x.part(value, Part::Nth(position));
        bind(x, element, part);
    }
}

/// What a scope function hands to its lambda.
#[derive(Clone, Copy)]
enum Lent {
    It(ExprId),
    This(ExprId),
}

fn lambda(x: &mut Reader<'_>, n: Node<'_>, lent: Option<Lent>) -> ExprId {
    x.lambda(n, |x| {
        let list = n.child("lambda_parameters");
        for parameter in std::iter::once(list.first()).chain(list.children().skip(1)) {
            let given = x.parameter_of(ExprId::UNKNOWN, false);
            match lent {
                Some(Lent::This(receiver)) => {
                    let value = x.part(receiver, Part::Unwrapped);
                    x.wildcard(value);
                    x.set_this(receiver);
                }
                Some(Lent::It(value)) if parameter.exists() => bind(x, parameter, value),
                Some(Lent::It(value)) => x.local("it", ExprId::UNKNOWN, value),
                None if parameter.exists() => bind(x, parameter, given),
                None => x.local("it", ExprId::UNKNOWN, given),
            }
        }
        x.other_children(n, &[list, n.last()]);
        x.returns(if n.last() == list {
            n.absent()
        } else {
            n.last()
        });
    })
}

fn call(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    // `f(a) { }` is parsed as a call of `f(a)`.
    let trailing = n.child("annotated_lambda").last();
    let head = if trailing.exists() && n.first().has("value_arguments") && !n.has("value_arguments")
    {
        n.first()
    } else {
        n
    };
    let (callee, arguments) = (head.first(), head.child("value_arguments"));
    let (name, receiver) = if callee.kind() == "navigation_expression" {
        (callee.last(), callee.first())
    } else {
        (callee, arguments.first())
    };
    let types = x.types(head.child("type_arguments").children());
    let returned = match name.text() {
        scope @ ("let" | "also" | "takeIf" | "use" | "apply" | "run" | "with" | "lazy")
            if trailing.exists() =>
        {
            let value = x.read(receiver);
            let lent = if matches!(scope, "apply" | "run" | "with") {
                Lent::This(value)
            } else {
                Lent::It(value)
            };
            let callee = lambda(x, trailing, Some(lent).filter(|_| receiver.exists()));
            if matches!(scope, "also" | "takeIf" | "apply") {
                value
            } else {
                x.intern(Expr::Call {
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
                x.lookup_local(callee.text())
            } else {
                ExprId::UNKNOWN
            };
            if matches!(*x.expr(held), Expr::Call { callee: made_by, .. } if x.expr(made_by).name() == Some(Symbol::of(callee.text())))
            {
                let function = x.lookup(callee.text());
                x.invoke(function, callee, given)
            } else {
                x.call(callee, given)
            }
        }
    };
    match name.text() {
        "mutableListOf" | "listOf" | "emptyList" | "mutableSetOf" | "ArrayList" => {
            x.builtin(Symbol::SEQUENCE, &types)
        }
        "mutableMapOf" | "mapOf" | "HashMap" => x.builtin(Symbol::MAP, &types),
        _ => returned,
    }
}
