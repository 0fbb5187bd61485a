//! Dart.

mod declarations;
mod libraries;

use std::sync::LazyLock;

use crate::index::facts::{Expr, ExprId, Part};
use crate::index::language::{Effect, Language, Meaning, MemberScope, Rules};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::{Grammar, Node};

pub static DART: Language = Language {
    extensions: &["dart"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_dart::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "dart",
        find_module: libraries::find,
        is_dependency: libraries::is_dependency,
        member_scope: MemberScope::ImplicitSelf,
        library: &[
            (Meaning::Untyped, "dynamic Object Function"),
            (Meaning::Transparent, "Future FutureOr"),
            (Meaning::Map, "Map HashMap LinkedHashMap SplayTreeMap"),
            (
                Meaning::Method(Effect::Same),
                "where forEach any every sort take skip reversed sublist removeWhere indexWhere listen",
            ),
            (Meaning::Method(Effect::Items), "toList toSet"),
            (
                Meaning::Method(Effect::Item),
                "first last single firstOrNull lastOrNull firstWhere firstWhereOrNull lastWhere singleWhere",
            ),
            (
                Meaning::Method(Effect::Stored),
                "elementAt removeAt removeLast putIfAbsent",
            ),
            (Meaning::Method(Effect::Keys), "keys"),
            (Meaning::Method(Effect::Values), "values"),
            (Meaning::Method(Effect::Map), "map"),
            (Meaning::Method(Effect::FlatMap), "expand"),
            (Meaning::Method(Effect::Lend), "then"),
            (
                Meaning::Everyday,
                "add addAll call cancel clear close contains dispose map remove toList toString",
            ),
            (Meaning::Indexes, "[]"),
        ],
        ..Rules::PLAIN
    },
};

/// The local variable that holds the receiver of a cascade.
const CASCADE: &str = "..";

/// The functions of Flutter's service locators and providers that return their type argument.
const LOCATORS: [&str; 9] = [
    "I", "find", "get", "getIt", "locator", "of", "read", "sl", "watch",
];

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "source_file" => libraries::file(reader, node),
        "identifier" | "identifier_dollar_escaped" => return reader.name(node),
        "type_identifier" => return reader.free_name(node),
        "type" => return named_type(reader, node),
        "function_type" => {
            return reader.lambda(node, |reader| declarations::function_type(reader, node));
        }
        "this" => return reader.this(),
        "super" => return reader.parent_instance(),
        "member_expression"
        | "null_aware_member_expression"
        | "cascade_member_expression"
        | "cascade_null_aware_member_expression"
        | "assignable_expression"
            if node.field("property").exists() =>
        {
            return reader.access(node, "object", "property");
        }
        "index_expression" | "null_aware_index_expression" => {
            return reader.index(node, node.field("object"));
        }
        "call_expression" => return call(reader, node),
        "new_expression" | "const_object_expression" | "constructor_invocation" => {
            return construction(reader, node);
        }
        "annotation" => {
            reader.children(node.last());
            reader.ty(node.field("name"));
        }
        "instantiation_expression" => return reader.read(node.field("function")),
        // What the callee expects at this position says nothing about an argument with a name.
        "named_argument" => return reader.read_as(ExprId::UNKNOWN, last_operand(node)),
        "cascade" => return reader.block(|reader| cascade(reader, node)),
        "cascade_selector" | "cascade_call_expression" => return cascade_step(reader, node),
        "assignable_expression"
        | "await_expression"
        | "null_assertion_expression"
        | "parenthesized_expression"
        | "unary_expression" => {
            let operand = last_operand(node);
            reader.other_children(node, &[operand]);
            return reader.read(operand);
        }
        "type_cast_expression" => {
            reader.read(node.first());
            return reader.ty(node.last().last());
        }
        "type_test_expression" => {
            reader.read(node.first());
            let ty = reader.ty(node.last().last());
            if !node.last().first().text().ends_with('!') {
                reader.type_test(node, node.first(), ty);
            }
        }
        "if_null_expression" => return reader.any_of(node.children()),
        "conditional_expression" => {
            return reader.conditional(node.first(), node.field("consequence"), |reader| {
                reader.read(node.field("alternative"))
            });
        }
        "if_statement" if !node.has("case") => {
            reader.conditional(node.first(), node.field("consequence"), |reader| {
                reader.read(node.field("alternative"))
            });
        }
        "string_literal" => {
            reader.children(node);
            return reader.literal("String");
        }
        "decimal_integer_literal" => return reader.literal("int"),
        "decimal_floating_point_literal" => return reader.literal("double"),
        "list_literal" if node.has("type_arguments") => {
            reader.other_children(node, &[node.first()]);
            return reader.array_of(node.first().first());
        }
        "list_literal" => return reader.list(node),
        "set_or_map_literal" => {
            let types = reader.types(node.child("type_arguments").children());
            reader.other_children(node, &[node.child("type_arguments")]);
            let name = if types.len() == 1 {
                Symbol::SEQUENCE
            } else {
                Symbol::MAP
            };
            return reader.builtin(name, &types);
        }
        "function_expression" => {
            return reader.lambda(node, |reader| {
                declarations::parameters(reader, node.field("parameters"));
                reader.read(node.field("body"));
            });
        }
        "function_body" | "function_expression_body" if node.has("=>") => {
            reader.returns(last_operand(node));
        }
        "return_statement" => {
            reader.returns(last_operand(node));
        }
        "for_statement" | "for_element" if node.field("name").exists() => reader.block(|reader| {
            let ty = reader.ty(node.child("type"));
            let item = reader.part_of(node.field("value"), Part::Item);
            reader.local(node.field("name").text(), ty, item);
            reader.read(node.field("body"));
        }),
        "block"
        | "for_statement"
        | "for_element"
        | "if_statement"
        | "switch_statement_case"
        | "switch_expression_case" => {
            reader.block(|reader| reader.children(node));
        }
        "catch_clause" => {
            let before = node.previous();
            let caught = if before.kind() == "type" {
                reader.ty(before)
            } else {
                ExprId::UNKNOWN
            };
            reader.local(node.field("exception").text(), caught, caught);
            let trace = node.field("stack_trace").text();
            reader.local(trace, ExprId::UNKNOWN, ExprId::UNKNOWN);
        }
        "variable_pattern" => {
            let ty = reader.ty(node.child("type"));
            reader.local(node.field("name").text(), ty, ty);
        }
        "constant_pattern" if node.has(".") => {
            let owner = reader.read(node.first());
            reader.member(owner, node.last());
        }
        "label" | "static_member_shorthand" | "break_statement" | "continue_statement" => {}
        _ => declarations::read(reader, node),
    }
    ExprId::UNKNOWN
}

/// The last expression in `node`. To the grammar, `this` is a mere keyword.
fn last_operand(node: Node<'_>) -> Node<'_> {
    node.last().or(node.child("this"))
}

/// Reads `prefix.Name<Arguments>`, or a function type.
fn named_type(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    if node.first().kind() != "type_identifier" {
        return reader.last_child(node);
    }
    let mut named = reader.free_name(node.first());
    for segment in node.children().skip(1) {
        named = match segment.kind() {
            "type_identifier" => reader.member(named, segment),
            _ => {
                let arguments = reader.types(segment.children());
                reader.intern(Expr::Generic {
                    base: named,
                    arguments,
                })
            }
        };
    }
    named
}

fn call(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let mut callee = node.field("function");
    let types = reader.types(callee.field("type_arguments").children());
    if callee.kind() == "instantiation_expression" {
        callee = callee.field("function");
    }
    let arguments = node.field("arguments");
    let result = reader.call(callee, arguments.children());
    let name = callee.field("property").or(callee).text();
    if name.starts_with(char::is_uppercase) || name == "copyWith" {
        write_fields(reader, result, arguments);
    }
    match *types {
        [located] if LOCATORS.contains(&name) => reader.or_else(located, result),
        _ => result,
    }
}

/// The named arguments of a constructor are nearly always its fields.
fn write_fields(reader: &mut Reader<'_>, made: ExprId, arguments: Node<'_>) {
    for argument in arguments.children() {
        if argument.kind() == "named_argument" {
            reader.write_member(made, argument.first().first());
        }
    }
}

/// Reads `new A()`, `const A.named()` or `A<T>.named()`.
fn construction(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let ty = node.field("type");
    let mut callee = reader.read(ty);
    if let Expr::Generic { base, .. } = *reader.expr(callee) {
        callee = base;
    }
    let name = node.field("constructor");
    if name.exists() {
        callee = reader.member(callee, name);
    }
    let arguments = node.field("arguments");
    let made = reader.invoke(callee, name.or(ty), arguments.children());
    write_fields(reader, made, arguments);
    made
}

fn cascade(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let target = node.child("this").or(node.first());
    let receiver = reader.read(target);
    reader.local(CASCADE, ExprId::UNKNOWN, receiver);
    reader.other_children(node, &[target]);
    receiver
}

fn cascade_step(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let receiver = reader.lookup_local(CASCADE);
    let arguments = node.field("arguments").children();
    let name = node.field("property");
    if name.exists() {
        let method = reader.member(receiver, name);
        reader.invoke(method, name, arguments)
    } else if node.field("function").exists() {
        reader.call(node.field("function"), arguments)
    } else if node.has("[") {
        reader.children(node)
    } else if node.parent().has("=") {
        reader.write_member(receiver, node.first());
        ExprId::UNKNOWN
    } else {
        reader.member(receiver, node.first())
    }
}
