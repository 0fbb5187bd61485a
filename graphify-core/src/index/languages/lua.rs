//! Lua. A table with functions in it is both a module and a class.

use std::sync::LazyLock;

use super::search_path;
use crate::graph::Kind;
use crate::index::facts::{DefId, DefKind, Expr, ExprId};
use crate::index::language::{Globals, Language, Meaning, Rules};
use crate::index::reader::Reader;
use crate::index::syntax::{Grammar, Node};

pub static LUA: Language = Language {
    extensions: &["lua", "luau"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_lua::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "lua",
        is_dependency: |_, name| {
            let standard = "bit bit32 coroutine debug ffi io jit math os package string table utf8";
            standard.split(' ').any(|module| module == name)
        },
        find_module: |layout, file, name| {
            let endings = [".lua", "/init.lua", ".luau", "/init.luau"];
            search_path::find(
                layout,
                file,
                &name.replace('.', "/"),
                &["lua", "src", "lib"],
                &endings,
            )
        },
        globals: Globals::ModuleMembers,
        library: &[(
            Meaning::Everyday,
            "byte close find flush format gmatch gsub len lines lower match read rep reverse seek sub upper write",
        )],
        ..Rules::PLAIN
    },
};

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "identifier" if node.text() == "_ENV" => return reader.own_module(),
        "identifier" => return reader.name(node),
        "dot_index_expression" => return reader.access(node, "table", "field"),
        "method_index_expression" => return reader.access(node, "table", "method"),
        "function_call" => return call(reader, node),
        "string" => return reader.literal("string"),
        "parenthesized_expression" => return reader.last_child(node),
        "binary_expression" if node.has("or") => return reader.any_of(node.children()),
        "table_constructor" => return table(reader, node),
        "function_definition" => return reader.lambda(node, |reader| body(reader, node)),
        "function_declaration" => set(reader, node.field("name"), node, node, node.has("local")),
        "variable_declaration" if node.first().kind() == "variable_list" => {
            for name in node.first().fields("name") {
                declare(reader, name);
            }
        }
        "assignment_statement" => {
            let is_local = node.parent().kind() == "variable_declaration";
            let mut values = node.child("expression_list").children();
            for target in node.first().fields("name") {
                set(
                    reader,
                    target,
                    values.next().unwrap_or(node.absent()),
                    node,
                    is_local,
                );
            }
        }
        "return_statement" => {
            let value = reader.read(node.first().first());
            reader.other_children(node.first(), &[node.first().first()]);
            if reader.in_code() {
                reader.returns_value(value)
            } else {
                reader.alias("default", value)
            }
        }
        "for_statement" => reader.block(|reader| {
            let clause = node.field("clause");
            reader.other_children(clause, &[clause.first()]);
            let names = clause.fields("name").chain(clause.first().fields("name"));
            for name in names {
                reader.local(name.text(), ExprId::UNKNOWN, ExprId::UNKNOWN);
            }
            reader.read(node.field("body"));
        }),
        "block" if reader.in_code() => {
            reader.block(|reader| reader.children(node));
        }
        _ => {
            reader.children(node);
        }
    }
    ExprId::UNKNOWN
}

/// Declares a local without a value. At the top of a file, its assignment will define it.
fn declare(reader: &mut Reader<'_>, name: Node<'_>) {
    let name = if reader.in_code() {
        name.text().into()
    } else {
        format!("local {}", name.text())
    };
    reader.local(&name, ExprId::UNKNOWN, ExprId::UNKNOWN);
}

fn body(reader: &mut Reader<'_>, node: Node<'_>) {
    if node.field("name").kind() == "method_index_expression" {
        let this = reader.this();
        reader.local("self", ExprId::UNKNOWN, this);
    }
    for name in node.field("parameters").children() {
        if name.text() == "self" {
            let this = reader.this();
            reader.local("self", ExprId::UNKNOWN, this);
        } else {
            reader.named_parameter(name, node.absent(), true);
        }
    }
    reader.read(node.field("body"));
}

fn is_function(value: Node<'_>) -> bool {
    matches!(value.kind(), "function_definition" | "function_declaration")
}

/// Whether a value is a table with functions in it, which its name then qualifies.
fn has_functions(value: Node<'_>) -> bool {
    value.kind() == "table_constructor"
        && value
            .children()
            .any(|field| field.field("name").exists() && is_function(field.last()))
}

/// Whether a value is another name for something that is defined elsewhere.
fn is_alias(value: Node<'_>) -> bool {
    matches!(value.kind(), "identifier" | "dot_index_expression")
        || value.field("name").text() == "require"
}

fn function(reader: &mut Reader<'_>, name: Node<'_>, value: Node<'_>, whole: Node<'_>) -> DefId {
    let def = reader.define(Kind::Function, name, whole, value.field("body"));
    reader.function_body(def, whole, |reader| body(reader, value));
    def
}

fn extend(
    reader: &mut Reader<'_>,
    table: Node<'_>,
    whole: Node<'_>,
    read: impl FnOnce(&mut Reader<'_>),
) {
    let target = if table.kind() == "identifier" && !reader.is_local(table.text()) {
        reader.lookup(table.text())
    } else {
        reader.read(table)
    };
    let extension = reader.extension(table.text());
    reader.within(extension, whole, |reader| {
        reader.extend(target);
        read(reader);
    });
}

fn set(
    reader: &mut Reader<'_>,
    target: Node<'_>,
    value: Node<'_>,
    whole: Node<'_>,
    is_local: bool,
) {
    let table = target.field("table");
    let text = target.text();
    if text == "_ENV" {
        reader.read(value);
    } else if target.kind() == "identifier" {
        if is_local && !reader.in_code() {
            declare(reader, target);
        }
        let is_global =
            !is_local && !reader.is_local(text) && !reader.is_local(&format!("local {text}"));
        if is_function(value) {
            let def = function(reader, target, value, whole);
            reader.def(def).is_global = is_global;
        } else if reader.in_code() {
            let value = reader.read(value);
            if is_local {
                reader.local(text, ExprId::UNKNOWN, value)
            } else {
                reader.assign(text, value);
            }
        } else if is_alias(value) {
            let value = reader.read(value);
            reader.alias(text, value);
        } else {
            variable(reader, target, value, whole, is_global);
        }
    } else if target.kind() == "bracket_index_expression" {
        reader.values([target, value].into_iter());
    } else if is_function(value) {
        extend(reader, table, whole, |reader| {
            function(reader, target.last(), value, whole);
        });
    } else if reader.in_code() {
        let value = reader.read(value);
        if table.text() == "self" {
            reader.assign_field(target.last().text(), target.last(), ExprId::UNKNOWN, value);
        } else {
            reader.read(table);
        }
    } else if has_functions(value) {
        extend(reader, table, whole, |reader| {
            variable(reader, target.last(), value, whole, false)
        });
    } else {
        let held = reader.read(value);
        extend(reader, table, whole, |reader| {
            member(reader, target.last(), value, held)
        });
    }
}

fn member(reader: &mut Reader<'_>, name: Node<'_>, value: Node<'_>, held: ExprId) {
    let def = reader.hidden(
        if is_alias(value) {
            DefKind::Alias
        } else {
            DefKind::Variable
        },
        name.text(),
    );
    reader.def(def).value = held;
}

fn variable(
    reader: &mut Reader<'_>,
    name: Node<'_>,
    value: Node<'_>,
    whole: Node<'_>,
    is_global: bool,
) {
    let kind = if name.text().contains(char::is_lowercase) || name.text().len() == 1 {
        Kind::Variable
    } else {
        Kind::Constant
    };
    let def = reader.define(kind, name, whole, whole.child("="));
    reader.def(def).is_global = is_global;
    if value.kind() == "table_constructor" {
        return reader.within(def, whole, |reader| fields(reader, value));
    }
    reader.def(def).value = reader.on_behalf_of(def, whole, |reader| reader.read(value));
    let callee = value.field("name");
    let arguments = value.field("arguments");
    let base = match callee.last().or(callee).text() {
        "setmetatable" => prototype(arguments.nth(1)),
        "extend" | "subclass" => callee.field("table"),
        "class" => arguments.last(),
        _ => return,
    };
    inherit(reader, name, base, whole);
}

fn inherit(reader: &mut Reader<'_>, table: Node<'_>, base: Node<'_>, whole: Node<'_>) {
    if is_alias(base) {
        extend(reader, table, whole, |reader| reader.base(base));
    }
}

/// Where a metatable sends lookups: to its `__index`, which by custom is the metatable itself.
fn prototype(metatable: Node<'_>) -> Node<'_> {
    metatable
        .children()
        .find(|field| field.field("name").text() == "__index")
        .map_or(metatable, |field| field.field("value"))
}

fn table(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let has_code = node.children().any(|field| {
        field.field("name").exists() && (is_function(field.last()) || is_alias(field.last()))
    });
    if !has_code && (node.first().exists() || node.parent().kind() != "expression_list") {
        return reader.children(node);
    }
    let def = reader.hidden(DefKind::Variable, "");
    reader.within(def, node, |reader| fields(reader, node));
    reader.intern(Expr::Def(def))
}

fn fields(reader: &mut Reader<'_>, node: Node<'_>) {
    for field in node.children() {
        let name = field.field("name");
        let value = field.field("value");
        if name.kind() != "identifier" || field.has("[") {
            reader.children(field);
        } else if is_function(value) {
            reader.block(|reader| {
                let table = reader.intern(Expr::Def(reader.scope()));
                let this = reader.instance(table);
                reader.set_this(this);
                function(reader, name, value, field);
            });
        } else if has_functions(value) {
            variable(reader, name, value, field, false);
        } else {
            let held = reader.read(value);
            member(reader, name, value, held);
        }
    }
}

fn call(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let callee = node.field("name");
    let arguments = node.field("arguments");
    match callee.text() {
        "require" if arguments.first().kind() == "string" => {
            let name = arguments.first().field("content").text();
            let module = reader.module(name);
            reader.import(module, name.split('.').next().unwrap_or_default(), node);
            reader.member_named(module, "default")
        }
        "setmetatable" => {
            let table = arguments.first();
            let base = prototype(arguments.nth(1));
            let [own, mut shared] = [table, arguments.nth(1)].map(|argument| reader.read(argument));
            if is_alias(base) && base != arguments.nth(1) {
                shared = reader.read(base);
            }
            if !reader.in_code() && table.kind() == "identifier" {
                inherit(reader, table, base, node);
            }
            let both = reader.either(own, shared);
            reader.assign(table.text(), both);
            both
        }
        _ => reader.call(callee, arguments.children()),
    }
}
