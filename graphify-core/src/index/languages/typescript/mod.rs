//! TypeScript and JavaScript, with JSX.

mod declarations;
mod jsdoc;
mod modules;
mod objects;
mod paths;
mod repair;

use std::sync::LazyLock;

use declarations::{assignment, class, declarator, function, is_function, lambda, pattern};
use jsdoc::Comment;

use crate::graph::Kind;
use crate::index::facts::{DefKind, Expr, ExprId, Part, Visibility};
use crate::index::language::{Effect, Globals, Language, Meaning, Rules, Typing};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::{Grammar, Node};

pub static TYPESCRIPT: Language = Language {
    extensions: &["ts", "mts", "cts"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into())),
    read,
    rules: &RULES,
};

pub static TSX: Language = Language {
    extensions: &["tsx"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TSX.into())),
    read,
    rules: &RULES,
};

pub static JAVASCRIPT: Language = Language {
    extensions: &["js", "jsx", "mjs", "cjs"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_javascript::LANGUAGE.into())),
    read,
    rules: &RULES,
};

static RULES: Rules = Rules {
    family: "javascript",
    find_module: paths::find,
    globals: Globals::InScripts,
    typing: Typing::Unions,
    repair: repair::repair,
    constructor: Some("constructor"),
    library: &[
        (
            Meaning::Transparent,
            "Readonly Partial Required NonNullable Pick Omit Awaited InstanceType",
        ),
        (Meaning::Transparent, "Promise PromiseLike"),
        (Meaning::Map, "Map WeakMap ReadonlyMap Record"),
        (
            Meaning::Method(Effect::Same),
            "filter slice splice concat sort reverse toSorted forEach some every",
        ),
        (Meaning::Method(Effect::Same), "findIndex bind"),
        (
            Meaning::Method(Effect::Stored),
            "get at pop shift find findLast deref",
        ),
        (Meaning::Method(Effect::Lend), "then"),
        (Meaning::Method(Effect::Keys), "keys"),
        (Meaning::Method(Effect::Values), "values"),
        (Meaning::Method(Effect::Pairs), "entries"),
        (Meaning::Method(Effect::Map), "map"),
        (Meaning::Method(Effect::FlatMap), "flatMap"),
        (Meaning::Method(Effect::Flatten), "flat"),
        (
            Meaning::Method(Effect::Opaque),
            "join split trim replace toString toLowerCase toUpperCase",
        ),
        (
            Meaning::Function(Effect::Same),
            "assign freeze create resolve",
        ),
        (Meaning::Function(Effect::Items), "from"),
        (Meaning::Function(Effect::Values), "values"),
        (Meaning::Function(Effect::Pairs), "entries"),
        (Meaning::Function(Effect::Opaque), "keys stringify String"),
    ],
    ..Rules::PLAIN
};

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "program" => reader.with_visibility(Visibility::Internal, |reader| {
            node.all_children()
                .for_each(|comment| Comment::new(comment).declare_imports(reader));
            reader.children(node);
        }),
        "identifier" if node.text() == "exports" && !reader.is_local("exports") => {
            return reader.own_module();
        }
        "member_expression" if node.text() == "module.exports" => return reader.own_module(),
        "identifier" if node.text() == "undefined" => {}
        "identifier" | "type_identifier" | "shorthand_property_identifier" => {
            return reader.name(node);
        }
        "this" | "this_type" => return reader.this(),
        "super" => return reader.parent_instance(),
        "member_expression" | "nested_identifier"
            if node.field("property").text() == "prototype" =>
        {
            return reader.ty(node.field("object"));
        }
        "member_expression" | "nested_identifier" => {
            return reader.access(node, "object", "property");
        }
        "nested_type_identifier" => return reader.access(node, "module", "name"),
        "subscript_expression" => return subscript(reader, node),
        "call_expression" => return call(reader, node),
        "new_expression" => {
            let class = node.field("constructor");
            let types = node.field("type_arguments");
            let made = reader.call(class, node.field("arguments").children());
            let Expr::Call { callee: base, .. } = *reader.expr(made) else {
                return made;
            };
            let arguments = reader.types(types.children());
            let declared = reader.intern(Expr::Generic { base, arguments });
            return reader.either(declared, made);
        }
        "decorator" if node.first().kind() != "call_expression" => {
            reader.call(node.first(), [].into_iter());
        }
        "jsx_opening_element" | "jsx_self_closing_element" => {
            let name = node.field("name");
            if name.kind() != "identifier" || name.text().starts_with(char::is_uppercase) {
                reader.call(name, [].into_iter());
            }
            reader.other_children(node, &[name]);
        }
        "string" | "template_string" | "regex" | "number" => {
            reader.children(node);
            return reader.literal(node.kind());
        }
        "array" => return reader.list(node),
        "spread_element" => return reader.part_of(node.first(), Part::Item),
        "object" => return objects::object(reader, node),
        "parenthesized_expression" => {
            let cast = Comment::cast(node).ty(reader, "type");
            let value = match (node.first().kind() == "object")
                .then(|| reader.expected_of(node))
                .flatten()
            {
                Some(expected) => reader.read_as(expected, node.first()),
                None => reader.last_child(node),
            };
            return reader.or_else(cast, value);
        }
        "non_null_expression" | "await_expression" | "sequence_expression" => {
            return reader.last_child(node);
        }
        "as_expression" | "satisfies_expression" => {
            let ty = reader.ty(node.nth(1));
            let value = reader.read_as(ty, node.first());
            return if node.has("as") {
                reader.or_else(ty, value)
            } else {
                reader.or_else(value, ty)
            };
        }
        "type_assertion" => {
            reader.read(node.last());
            return reader.ty(node.first().first());
        }
        "ternary_expression" | "if_statement" => {
            return reader.conditional(
                node.field("condition"),
                node.field("consequence"),
                |reader| reader.read(node.field("alternative")),
            );
        }
        "binary_expression" => match node.field("operator").kind() {
            "||" | "??" => return reader.any_of(node.children()),
            "&&" => return reader.last_child(node),
            "instanceof" => {
                reader.read(node.field("left"));
                let ty = reader.ty(node.field("right"));
                reader.type_test(node, node.field("left"), ty);
            }
            _ => {
                reader.children(node);
            }
        },
        "assignment_expression" => return assignment(reader, node),
        "variable_declarator" => declarator(reader, node),
        "statement_block" if node.children().any(defines_function) => {
            // Definitions belong to a function, so a block that has some of its own is read as one.
            let callee = reader.lambda(node, |reader| {
                reader.children(node);
            });
            let returned = reader.intern(Expr::Call {
                callee,
                arguments: [].into(),
            });
            reader.returns_value(returned);
        }
        "statement_block" | "for_statement" | "switch_body" => {
            reader.block(|reader| reader.children(node));
        }
        "for_in_statement" => reader.block(|reader| {
            let item = reader.part_of(
                node.field("right"),
                if node.has("of") {
                    Part::Item
                } else {
                    Part::Key
                },
            );
            pattern(reader, node.field("left"), item);
            reader.read(node.field("body"));
        }),
        "catch_clause" => reader.block(|reader| {
            pattern(reader, node.field("parameter"), ExprId::UNKNOWN);
            reader.read(node.field("body"));
        }),
        "return_statement" => {
            reader.returns(node.first());
        }
        "function_declaration" | "generator_function_declaration" | "function_signature" => {
            return function(reader, node.field("name"), node, node);
        }
        _ if is_function(node) => return lambda(reader, node),
        "class" | "class_declaration" | "abstract_class_declaration" => {
            return class(reader, Kind::Class, node.field("name"), node);
        }
        "interface_declaration" => return class(reader, Kind::Interface, node.field("name"), node),
        "enum_declaration" => {
            reader.define(Kind::Enum, node.field("name"), node, node.field("body"));
        }
        "internal_module" | "module" => {
            let def = reader.define(Kind::Module, node.field("name"), node, node.field("body"));
            reader.within(def, node, |reader| reader.children(node.field("body")));
        }
        "import_statement" => modules::import(reader, node),
        "export_statement" => modules::export(reader, node),
        "jsx_closing_element" => {}
        _ => return annotation(reader, node),
    }
    ExprId::UNKNOWN
}

fn defines_function(statement: Node<'_>) -> bool {
    statement.kind() == "lexical_declaration"
        && statement
            .children()
            .any(|one| is_function(one.field("value")))
}

fn annotation(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "type_annotation"
        | "type_predicate_annotation"
        | "parenthesized_type"
        | "readonly_type"
        | "constraint"
        | "optional_type" => reader.ty(node.first()),
        "generic_type" if node.field("name").text() == "ReturnType" => {
            let callee = reader.ty(node.field("type_arguments").first());
            reader.intern(Expr::Call {
                callee,
                arguments: [].into(),
            })
        }
        "generic_type" => {
            reader.generic(node.field("name"), node.field("type_arguments").children())
        }
        "union_type" | "intersection_type" => reader.any_of(node.children()),
        "array_type" => reader.array_of(node.first()),
        "tuple_type" => reader.tuple(node.children()),
        "predefined_type" if matches!(node.text(), "string" | "number" | "boolean") => {
            reader.literal(node.text())
        }
        "function_type" | "constructor_type" => lambda(reader, node),
        "type_query" => {
            let named = reader.read(node.first());
            reader.intern(Expr::ClassOf(named))
        }
        "lookup_type" => {
            let object = reader.ty(node.first());
            let member = reader.member_named(object, node.last().text().trim_matches(['"', '\'']));
            reader.part(member, Part::Unwrapped)
        }
        "object_type" => {
            let def = reader.hidden(DefKind::Type, "");
            reader.within(def, node, |reader| declarations::members(reader, node));
            reader.intern(Expr::Def(def))
        }
        "type_alias_declaration" => {
            let value = node.field("value");
            let name = node.field("name");
            let is_record = value.kind() == "object_type";
            let def = reader.define(
                Kind::Type,
                name,
                node,
                if is_record { value } else { node.absent() },
            );
            reader.def(def).is_abstract = true;
            reader.def(def).value = reader.within(def, node, |reader| {
                declarations::type_parameters(reader, node);
                reader.ty(value)
            });
            ExprId::UNKNOWN
        }
        "type_predicate" => {
            let tested = reader.ty(node.field("type"));
            reader.builtin(Symbol::PREDICATE, &[tested])
        }
        _ => reader.children(node),
    }
}

/// `object[key]` is a member if the key is a string or a symbol, and else something stored.
fn subscript(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let object = reader.read(node.field("object"));
    let key = node.field("index");
    reader.read(key);
    let stored = reader.part(object, Part::Stored);
    let member = match key.kind() {
        _ if object == ExprId::UNKNOWN => return stored,
        "string" => reader.member_named(object, key.first().text()),
        "identifier" if !reader.is_local(key.text()) => {
            reader.member_named(object, &format!("[{}]", key.text()))
        }
        _ => return stored,
    };
    reader.or_else(member, stored)
}

fn call(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let callee = node.field("function");
    let arguments = node.field("arguments");
    if let Some(module) = modules::required(reader, node) {
        return module;
    }
    if callee.kind() == "super" {
        let parent = reader.parent_instance();
        let constructor = reader.member_named(parent, "constructor");
        return reader.invoke(constructor, callee, arguments.children());
    }
    reader.children(node.field("type_arguments"));
    match callee.field("property").text() {
        "call" | "apply" => {
            // `f.call(self, x)` calls `f`, unless the object has a method of that name.
            let object = reader.read(callee.field("object"));
            let method = reader.member(object, callee.field("property"));
            let either = reader.intern(Expr::Either(method, object));
            reader.invoke(either, callee, arguments.children())
        }
        _ => {
            let result = reader.call(callee, arguments.children());
            if reader.in_condition(node)
                && arguments.first().kind() == "identifier"
                && !reader.path.ends_with("js")
            {
                let tested = reader.part(result, Part::Tested);
                reader.type_test(node, arguments.first(), tested);
            }
            result
        }
    }
}
