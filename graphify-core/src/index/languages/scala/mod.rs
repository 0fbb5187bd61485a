//! Scala 2 and 3.
//!
//! A method may be called without parentheses, so every name in lower case that is no local variable is
//! read as a call. Where it turns out to be a field, the linker makes that a read.

mod declarations;
mod patterns;

use std::sync::LazyLock;

use crate::index::facts::{Expr, ExprId, Part};
use crate::index::language::{
    Effect, FileScope, Language, Meaning, MemberScope, Overloading, Rules, TypeBodies,
};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::{Grammar, Node};

pub static SCALA: Language = Language {
    extensions: &["scala", "sc"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_scala::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "jvm",
        file_scope: FileScope::Global,
        member_scope: MemberScope::ImplicitSelf,
        overloading: Overloading::ByTypeAndCount,
        // A class and its companion object share their members.
        type_bodies: TypeBodies::Open,
        library: &[
            (Meaning::Untyped, "Any AnyRef"),
            (Meaning::Optional, "Option Some Try Future"),
            (Meaning::Map, "Map HashMap TreeMap ListMap"),
            (
                Meaning::Method(Effect::Same),
                "filter filterNot withFilter foreach exists forall count sortBy sorted reverse distinct take drop tail orElse",
            ),
            (
                Meaning::Method(Effect::Items),
                "toList toSeq toVector toSet toArray iterator",
            ),
            (Meaning::Method(Effect::Item), "head last minBy maxBy"),
            (
                Meaning::Method(Effect::MaybeItem),
                "find headOption lastOption",
            ),
            (Meaning::Method(Effect::Stored), "getOrElse"),
            (Meaning::Method(Effect::Unwrap), "get"),
            (Meaning::Method(Effect::Keys), "keys keySet"),
            (Meaning::Method(Effect::Values), "values"),
            (Meaning::Method(Effect::Map), "map collect"),
            (Meaning::Method(Effect::FlatMap), "flatMap"),
            (Meaning::Method(Effect::Flatten), "flatten"),
            (
                Meaning::Everyday,
                "apply close contains copy filter flatMap foreach get isEmpty length map name size toString value",
            ),
        ],
        ..Rules::PLAIN
    },
};

/// The local variable that stands for the `_` of `_.name`.
const PLACEHOLDER: &str = "_";

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    if node.parent().kind() == "arguments" {
        if node.text().starts_with("_.") {
            return reader.lambda(node, |reader| {
                let value = reader.parameter_of(ExprId::UNKNOWN, false);
                reader.local(PLACEHOLDER, ExprId::UNKNOWN, value);
                let result = expression(reader, node);
                reader.returns_value(result);
            });
        }
        if node.kind() == "assignment_expression" {
            // An argument with a name.
            return reader.read_as(ExprId::UNKNOWN, node.field("right"));
        }
    }
    expression(reader, node)
}

fn expression(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "identifier" | "field_expression" => {
            let named = name(reader, node);
            let last = node.field("field").or(node);
            let may_be_method = !last.text().starts_with(char::is_uppercase)
                && !matches!(node.text(), "this" | "super")
                && !reader.is_local(node.text())
                && !reader.in_annotation();
            if !may_be_method {
                return named;
            }
            let result = reader.invoke(named, last, [].into_iter());
            // In `map(parse)` a method is passed on, whatever arguments it takes.
            if node.kind() == "identifier" && node.parent().kind() == "arguments" {
                reader.use_value(named, node);
            }
            return reader.or_else(result, named);
        }
        "wildcard" if starts_argument(node) => return reader.lookup_local(PLACEHOLDER),
        "type_identifier" => return reader.free_name(node),
        "stable_identifier" | "stable_type_identifier" => {
            let object = reader.type_name(node.first());
            return reader.path(object, node.last());
        }
        "generic_type" => {
            return reader.generic(node.field("type"), node.field("type_arguments").children());
        }
        "compound_type" => return reader.any_of(node.children()),
        "infix_type" if matches!(node.field("operator").text(), "&" | "|") => {
            return reader.any_of([node.field("left"), node.field("right")]);
        }
        "annotated_type" | "lazy_parameter_type" | "repeated_parameter_type" => {
            return reader.ty(node.first());
        }
        "tuple_type" | "tuple_expression" => return reader.tuple(node.children()),
        "function_type" => {
            return reader.lambda(node, |reader| {
                for ty in node.field("parameter_types").children() {
                    reader.parameter(ty, false);
                }
                reader.result(node.field("return_type"));
            });
        }
        "call_expression" => return call(reader, node),
        "generic_function" => {
            let function = node.field("function");
            let value = reader.read(function);
            let types = reader.types(node.field("type_arguments").children());
            return match (function.field("field").or(function).text(), &*types) {
                ("asInstanceOf" | "implicitly" | "summon" | "mock", &[ty]) => ty,
                // Such as Slick's `TableQuery[Orders]`, whose items are its type argument.
                (name, _) if name.starts_with(char::is_uppercase) => reader.intern(Expr::Generic {
                    base: value,
                    arguments: types,
                }),
                _ => value,
            };
        }
        "infix_expression" => return infix(reader, node),
        "instance_expression" => return declarations::instance(reader, node),
        "assignment_expression" => {
            name(reader, node.field("left"));
            reader.read(node.field("right"));
        }
        "ascription_expression" => {
            let value = reader.read(node.first());
            let ty = reader.ty(node.field("type"));
            return reader.or_else(ty, value);
        }
        "parenthesized_expression" => return reader.last_child(node),
        "block" | "indented_block" => return reader.block(|reader| reader.last_child(node)),
        "if_expression" => {
            reader.read(node.field("condition"));
            return reader.any_of([node.field("consequence"), node.field("alternative")]);
        }
        "match_expression" => {
            let subject = reader.read(node.field("value"));
            return patterns::cases(reader, node.field("body"), subject);
        }
        "case_block" | "indented_cases" => {
            return reader.lambda(node, |reader| {
                let subject = reader.parameter_of(ExprId::UNKNOWN, false);
                let result = patterns::cases(reader, node, subject);
                reader.returns_value(result);
            });
        }
        "lambda_expression" => return reader.lambda(node, |reader| lambda(reader, node)),
        "for_expression" => return reader.block(|reader| comprehension(reader, node)),
        "return_expression" => {
            reader.returns(node.first());
        }
        "string" => return reader.literal("String"),
        "interpolated_string_expression" => {
            reader.read(node.last());
            return reader.literal("String");
        }
        "integer_literal" => return reader.literal("Int"),
        _ => declarations::read(reader, node),
    }
    ExprId::UNKNOWN
}

/// Whether `wildcard` is the start of an argument such as `_.name`. Any other `_` is some other lambda's.
fn starts_argument(wildcard: Node<'_>) -> bool {
    let mut outer = wildcard;
    while outer.parent().exists() && outer.parent().start() == wildcard.start() {
        outer = outer.parent();
    }
    outer.parent().kind() == "arguments" && outer.text().starts_with("_.")
}

/// Reads a name or a selection as what it names, without calling it.
fn name(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "identifier" if node.text() == "this" => reader.this(),
        "identifier" if node.text() == "super" => reader.parent_instance(),
        "identifier" => reader.name(node),
        "field_expression" => reader.access(node, "value", "field"),
        _ => reader.read(node),
    }
}

/// The arguments in `(a, b)`, or the one in `{ x => .. }`.
fn arguments_in(list: Node<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    let is_lambda = list.first().kind() == "lambda_expression" && !list.nth(1).exists();
    let is_list = list.kind() == "arguments" || list.kind() == "block" && is_lambda;
    let inside = if is_list { list } else { list.absent() };
    inside.children().chain((!is_list).then_some(list))
}

fn call(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let mut callee = node.field("function");
    let list = node.field("arguments");
    if callee.kind() == "generic_function" {
        reader.types(callee.field("type_arguments").children());
        callee = callee.field("function");
    }
    if callee.kind() == "call_expression" {
        // The declared result of a curried method is what it gives after its last list.
        let result = reader.read(callee);
        if matches!(callee.field("function").text(), "Using" | "Using.resource") {
            return lend(reader, result, list);
        }
        reader.read(list);
        let is_function = |argument: Node<'_>| argument.kind() == "lambda_expression";
        if list.kind() != "arguments" || list.children().any(is_function) {
            return result;
        }
        // In `items()(0)` the second list is an index instead.
        let stored = reader.part(result, Part::Stored);
        return reader.or_else(stored, result);
    }
    let last = callee.field("field").or(callee);
    match last.text() {
        "Some" | "Option" | "Try" | "Future" => {
            let held = reader.read(arguments_in(list).next().unwrap_or(list));
            return reader.builtin(Symbol::OPTIONAL, &[held]);
        }
        "List" | "Seq" | "Vector" | "Set" | "Array" => return reader.list(list),
        _ if reader.is_local(callee.text()) => return reader.call(callee, arguments_in(list)),
        _ => {}
    }
    let mut function = name(reader, callee);
    if callee.text() == "this" {
        function = reader.member_named(function, "<init>");
    }
    let result = reader.invoke(function, last, arguments_in(list));
    if !last.text().starts_with(char::is_uppercase) {
        return result;
    }
    // `Name(x)` makes an instance, through the companion's `apply` if one takes these arguments.
    let apply = reader.member_named(function, "apply");
    let applied = reader.invoke_again(result, apply, last);
    reader.or_else(applied, result)
}

/// Reads the block of `Using(resource) { .. }`, whose first list was the call `using`.
fn lend(reader: &mut Reader<'_>, using: ExprId, block: Node<'_>) -> ExprId {
    let call = match *reader.expr(using) {
        Expr::Else(_, call) => call,
        _ => using,
    };
    let resource = match reader.expr(call) {
        Expr::Call { arguments, .. } => arguments.first().copied(),
        _ => None,
    };
    let function_type =
        resource.map(|resource| reader.builtin(Symbol::of("Function1"), &[resource]));
    for function in arguments_in(block) {
        reader.read_as(function_type.unwrap_or(ExprId::UNKNOWN), function);
    }
    ExprId::UNKNOWN
}

/// `a max b` is `a.max(b)`. Operators are not followed.
fn infix(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let operator = node.field("operator");
    if operator.kind() != "identifier" {
        return reader.children(node);
    }
    let object = reader.read(node.field("left"));
    let method = reader.member(object, operator);
    reader.invoke(method, operator, arguments_in(node.field("right")))
}

fn lambda(reader: &mut Reader<'_>, node: Node<'_>) {
    let parameters = node.field("parameters");
    if parameters.kind() == "bindings" {
        for binding in parameters.children() {
            reader.named_parameter(binding.field("name"), binding.field("type"), false);
        }
    } else {
        let name = node.child("identifier").or(parameters);
        reader.named_parameter(name, node.absent(), false);
    }
    let mut result = ExprId::UNKNOWN;
    for statement in node.children().skip(1) {
        result = reader.read(statement);
    }
    reader.returns_value(result);
}

fn comprehension(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    for enumerator in node.child("enumerators").children() {
        if !enumerator.has("<-") && !enumerator.has("=") {
            reader.children(enumerator);
            continue;
        }
        let mut value = reader.read(enumerator.nth(1));
        if enumerator.has("<-") {
            value = reader.part(value, Part::Item);
        }
        patterns::bind(reader, enumerator.first(), value);
        reader.other_children(enumerator, &[enumerator.first(), enumerator.nth(1)]);
    }
    let item = reader.read(node.last());
    reader.builtin(Symbol::SEQUENCE, &[item])
}
