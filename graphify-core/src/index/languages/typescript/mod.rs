//! TypeScript and JavaScript, with JSX.
//!
//! [`read`] hands each kind of syntax to its module. What frameworks add to the language is in
//! [`wrappers`], [`hooks`], [`options`], [`vuex`] and [`globals`], and single-file components are in
//! [`components`]. [`paths`] and [`bundlers`] find the file that an import means.

mod bundlers;
mod calls;
mod classes;
pub mod components;
mod declarations;
mod dependencies;
mod functions;
mod globals;
mod hooks;
mod jsdoc;
mod modules;
mod objects;
mod options;
mod paths;
mod repair;
mod syntax;
mod types;
mod values;
mod vuex;
mod wrappers;

use std::sync::LazyLock;

use crate::graph::{FileId, Kind};
use crate::index::facts::{ExprId, Part, Visibility};
use crate::index::language::{Effect, Globals, Language, Meaning, Rules, Typing};
use crate::index::layout::{Layout, Target};
use crate::index::reader::Reader;
use crate::index::syntax::{Grammar, Node};
use classes::{class, enumeration};
use declarations::{assignment, declarator};
use functions::{function, lambda, pattern};
use jsdoc::Comment;
use syntax::is_function;
use values::result_of;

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

pub static RULES: Rules = Rules {
    family: "javascript",
    find_module,
    is_dependency: dependencies::is_dependency,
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
        (
            Meaning::Function(Effect::Same),
            "reactive shallowReactive readonly markRaw toRaw unref storeToRefs withDefaults useContext $state $derived",
        ),
        (Meaning::Function(Effect::Items), "from"),
        (Meaning::Function(Effect::Values), "values"),
        (Meaning::Function(Effect::Pairs), "entries"),
        (Meaning::Function(Effect::Opaque), "keys stringify String"),
    ],
    ..Rules::PLAIN
};

fn find_module(layout: &Layout, importer: FileId, specifier: &str) -> Option<Target> {
    if !globals::is_own_specifier(specifier) {
        return paths::find(layout, importer, specifier);
    }
    match globals::find(layout, importer, specifier) {
        // Outside Nuxt, `#imports` is an ordinary alias.
        None if specifier.starts_with('#') => paths::find(layout, importer, specifier),
        application => application,
    }
}

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "program" => program(reader, node),
        "identifier" if node.text() == "exports" && !reader.is_local("exports") => {
            return reader.own_module();
        }
        "member_expression" if node.text() == "module.exports" => return reader.own_module(),
        "identifier" if node.text() == "undefined" => {}
        // In Svelte, `$cart` is what the store `cart` holds.
        "identifier"
            if let Some(store) = node.text().strip_prefix('$')
                && reader.path.ends_with(".svelte") =>
        {
            let store = reader.lookup(store);
            reader.use_value(store, node);
        }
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
            vuex::getter(reader, node);
            return reader.access(node, "object", "property");
        }
        "nested_type_identifier" => return reader.access(node, "module", "name"),
        "subscript_expression" => return subscript(reader, node),
        "call_expression" => return calls::call(reader, node),
        "new_expression" => return calls::construction(reader, node),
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
            let value = if node.first().kind() == "object"
                && let Some(expected) = reader.expected_of(node)
            {
                reader.read_as(expected, node.first())
            } else {
                reader.last_child(node)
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
            let returned = result_of(reader, callee);
            reader.returns_value(returned);
        }
        "statement_block" | "for_statement" | "switch_body" => {
            reader.block(|reader| reader.children(node));
        }
        "for_in_statement" => reader.block(|reader| {
            let part = if node.has("of") {
                Part::Item
            } else {
                Part::Key
            };
            let item = reader.part_of(node.field("right"), part);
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
        "enum_declaration" => enumeration(reader, node),
        "internal_module" | "module" => {
            let def = reader.define(Kind::Module, node.field("name"), node, node.field("body"));
            reader.within(def, node, |reader| reader.children(node.field("body")));
        }
        "import_statement" => modules::import(reader, node),
        "export_statement" => modules::export(reader, node),
        "jsx_closing_element" => {}
        _ => return types::read(reader, node),
    }
    ExprId::UNKNOWN
}

fn program(reader: &mut Reader<'_>, node: Node<'_>) {
    reader.with_visibility(Visibility::Internal, |reader| {
        for comment in node.all_children() {
            Comment::new(comment).declare_imports(reader);
        }
        reader.children(node);
    });
    globals::import_automatically(reader);
    globals::offer_exports(reader);
    vuex::offer_members(reader, node);
    modules::override_other_platforms(reader);
    if let Some(config) = bundlers::read(reader.path, node) {
        reader.set_manifest(config);
    }
}

fn defines_function(statement: Node<'_>) -> bool {
    let is_definition = |declarator: Node<'_>| {
        let value = declarator.field("value");
        is_function(value) || wrappers::function_in(value, declarator.field("name").text()).exists()
    };
    statement.kind() == "lexical_declaration" && statement.children().any(is_definition)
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
