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
use crate::index::facts::{Expr, ExprId, Form, Part, Reach};
use crate::index::language::{Effect, Language, Meaning, Rules};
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
    ambient_globals: true,
    union_types: true,
    repair: repair::repair,
    untyped_parameters: true,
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

fn read(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    match n.kind() {
        "program" => x.reaching(Reach::Inside, |x| {
            n.all_children()
                .for_each(|comment| Comment::new(comment).declare_imports(x));
            x.children(n);
        }),
        "identifier" if n.text() == "exports" && !x.is_local("exports") => return x.own_module(),
        "member_expression" if n.text() == "module.exports" => return x.own_module(),
        "identifier" if n.text() == "undefined" => {}
        "identifier" | "type_identifier" | "shorthand_property_identifier" => return x.name(n),
        "this" | "this_type" => return x.this(),
        "super" => return x.parent_instance(),
        "member_expression" | "nested_identifier" if n.field("property").text() == "prototype" => {
            return x.ty(n.field("object"));
        }
        "member_expression" | "nested_identifier" => return x.access(n, "object", "property"),
        "nested_type_identifier" => return x.access(n, "module", "name"),
        "subscript_expression" => return subscript(x, n),
        "call_expression" => return call(x, n),
        "new_expression" => {
            let (class, types) = (n.field("constructor"), n.field("type_arguments"));
            let made = x.call(class, n.field("arguments").children());
            let Expr::Call { callee: base, .. } = *x.expr(made) else {
                return made;
            };
            let arguments = x.types(types.children());
            let declared = x.intern(Expr::Generic { base, arguments });
            return x.either(declared, made);
        }
        "decorator" if n.first().kind() != "call_expression" => {
            _ = x.call(n.first(), [].into_iter())
        }
        "jsx_opening_element" | "jsx_self_closing_element" => {
            let name = n.field("name");
            if name.kind() != "identifier" || name.text().starts_with(char::is_uppercase) {
                x.call(name, [].into_iter());
            }
            x.other_children(n, &[name]);
        }
        "string" | "template_string" | "regex" | "number" => {
            x.children(n);
            return x.literal(n.kind());
        }
        "array" => return x.list(n),
        "spread_element" => return x.part_of(n.first(), Part::Item),
        "object" => return objects::object(x, n),
        "parenthesized_expression" => {
            let cast = Comment::cast(n).ty(x, "type");
            let value = match (n.first().kind() == "object")
                .then(|| x.expected_of(n))
                .flatten()
            {
                Some(expected) => x.read_as(expected, n.first()),
                None => x.last_child(n),
            };
            return x.or_else(cast, value);
        }
        "non_null_expression" | "await_expression" | "sequence_expression" => {
            return x.last_child(n);
        }
        "as_expression" | "satisfies_expression" => {
            let ty = x.ty(n.nth(1));
            let value = x.read_as(ty, n.first());
            return if n.has("as") {
                x.or_else(ty, value)
            } else {
                x.or_else(value, ty)
            };
        }
        "type_assertion" => {
            x.read(n.last());
            return x.ty(n.first().first());
        }
        "ternary_expression" | "if_statement" => {
            return x.conditional(n.field("condition"), n.field("consequence"), |x| {
                x.read(n.field("alternative"))
            });
        }
        "binary_expression" => match n.field("operator").kind() {
            "||" | "??" => return x.any_of(n.children()),
            "&&" => return x.last_child(n),
            "instanceof" => {
                x.read(n.field("left"));
                let ty = x.ty(n.field("right"));
                x.type_test(n, n.field("left"), ty);
            }
            _ => _ = x.children(n),
        },
        "assignment_expression" => return assignment(x, n),
        "variable_declarator" => declarator(x, n),
        "statement_block" if n.children().any(defines_function) => {
            // Definitions belong to a function, so a block that has some of its own is read as one.
            let callee = x.lambda(n, |x| _ = x.children(n));
            let returned = x.intern(Expr::Call {
                callee,
                arguments: [].into(),
            });
            x.returns_value(returned);
        }
        "statement_block" | "for_statement" | "switch_body" => _ = x.block(|x| x.children(n)),
        "for_in_statement" => x.block(|x| {
            let item = x.part_of(
                n.field("right"),
                if n.has("of") { Part::Item } else { Part::Key },
            );
            pattern(x, n.field("left"), item);
            x.read(n.field("body"));
        }),
        "catch_clause" => x.block(|x| {
            pattern(x, n.field("parameter"), ExprId::UNKNOWN);
            x.read(n.field("body"));
        }),
        "return_statement" => _ = x.returns(n.first()),
        "function_declaration" | "generator_function_declaration" | "function_signature" => {
            return function(x, n.field("name"), n, n);
        }
        _ if is_function(n) => return lambda(x, n),
        "class" | "class_declaration" | "abstract_class_declaration" => {
            return class(x, Kind::Class, n.field("name"), n);
        }
        "interface_declaration" => return class(x, Kind::Interface, n.field("name"), n),
        "enum_declaration" => _ = x.define(Kind::Enum, n.field("name"), n, n.field("body")),
        "internal_module" | "module" => {
            let def = x.define(Kind::Module, n.field("name"), n, n.field("body"));
            x.within(def, n, |x| x.children(n.field("body")));
        }
        "import_statement" => modules::import(x, n),
        "export_statement" => modules::export(x, n),
        "jsx_closing_element" => {}
        _ => return annotation(x, n),
    }
    ExprId::UNKNOWN
}

fn defines_function(statement: Node<'_>) -> bool {
    statement.kind() == "lexical_declaration"
        && statement
            .children()
            .any(|one| is_function(one.field("value")))
}

fn annotation(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    match n.kind() {
        "type_annotation"
        | "type_predicate_annotation"
        | "parenthesized_type"
        | "readonly_type"
        | "constraint"
        | "optional_type" => x.ty(n.first()),
        "generic_type" if n.field("name").text() == "ReturnType" => {
            let callee = x.ty(n.field("type_arguments").first());
            x.intern(Expr::Call {
                callee,
                arguments: [].into(),
            })
        }
        "generic_type" => x.generic(n.field("name"), n.field("type_arguments").children()),
        "union_type" | "intersection_type" => x.any_of(n.children()),
        "array_type" => x.array_of(n.first()),
        "tuple_type" => x.tuple(n.children()),
        "predefined_type" if matches!(n.text(), "string" | "number" | "boolean") => {
            x.literal(n.text())
        }
        "function_type" | "constructor_type" => lambda(x, n),
        "type_query" => {
            let named = x.read(n.first());
            x.intern(Expr::ClassOf(named))
        }
        "lookup_type" => {
            let object = x.ty(n.first());
            let member = x.member_named(object, n.last().text().trim_matches(['"', '\'']));
            x.part(member, Part::Unwrapped)
        }
        "object_type" => {
            let def = x.hidden(Form::Type, "");
            x.within(def, n, |x| declarations::members(x, n));
            x.intern(Expr::Def(def))
        }
        "type_alias_declaration" => {
            let (value, name) = (n.field("value"), n.field("name"));
            let is_record = value.kind() == "object_type";
            let def = x.define(
                Kind::Type,
                name,
                n,
                if is_record { value } else { n.absent() },
            );
            x.def(def).is_abstract = true;
            x.def(def).value = x.within(def, n, |x| {
                declarations::type_parameters(x, n);
                x.ty(value)
            });
            ExprId::UNKNOWN
        }
        "type_predicate" => {
            let tested = x.ty(n.field("type"));
            x.builtin(Symbol::PREDICATE, &[tested])
        }
        _ => x.children(n),
    }
}

/// `object[key]` is a member if the key is a string or a symbol, and else something stored.
fn subscript(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    let (object, key) = (x.read(n.field("object")), n.field("index"));
    x.read(key);
    let stored = x.part(object, Part::Stored);
    let member = match key.kind() {
        _ if object == ExprId::UNKNOWN => return stored,
        "string" => x.member_named(object, key.first().text()),
        "identifier" if !x.is_local(key.text()) => {
            x.member_named(object, &format!("[{}]", key.text()))
        }
        _ => return stored,
    };
    x.or_else(member, stored)
}

fn call(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    let (callee, arguments) = (n.field("function"), n.field("arguments"));
    if let Some(module) = modules::required(x, n) {
        return module;
    }
    if callee.kind() == "super" {
        let parent = x.parent_instance();
        let constructor = x.member_named(parent, "constructor");
        return x.invoke(constructor, callee, arguments.children());
    }
    x.children(n.field("type_arguments"));
    match callee.field("property").text() {
        "call" | "apply" => {
            // `f.call(self, x)` calls `f`, unless the object has a method of that name.
            let object = x.read(callee.field("object"));
            let method = x.member(object, callee.field("property"));
            let either = x.intern(Expr::Either(method, object));
            x.invoke(either, callee, arguments.children())
        }
        _ => {
            let result = x.call(callee, arguments.children());
            if x.in_condition(n)
                && arguments.first().kind() == "identifier"
                && !x.path.ends_with("js")
            {
                let tested = x.part(result, Part::Tested);
                x.type_test(n, arguments.first(), tested);
            }
            result
        }
    }
}
