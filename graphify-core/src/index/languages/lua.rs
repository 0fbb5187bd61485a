//! Lua. A table with functions in it is both a module and a class.

use std::sync::LazyLock;

use super::search_path;
use crate::graph::Kind;
use crate::index::facts::{DefId, Expr, ExprId, Form};
use crate::index::language::{Language, Meaning, Rules};
use crate::index::reader::Reader;
use crate::index::syntax::{Grammar, Node};

pub static LUA: Language = Language {
    extensions: &["lua", "luau"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_lua::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "lua",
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
        globals_are_members: true,
        library: &[(
            Meaning::Everyday,
            "byte close find flush format gmatch gsub len lines lower match read rep reverse seek sub upper write",
        )],
        ..Rules::PLAIN
    },
};

fn read(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    match n.kind() {
        "identifier" if n.text() == "_ENV" => return x.own_module(),
        "identifier" => return x.name(n),
        "dot_index_expression" => return x.access(n, "table", "field"),
        "method_index_expression" => return x.access(n, "table", "method"),
        "function_call" => return call(x, n),
        "string" => return x.literal("string"),
        "parenthesized_expression" => return x.last_child(n),
        "binary_expression" if n.has("or") => return x.any_of(n.children()),
        "table_constructor" => return table(x, n),
        "function_definition" => return x.lambda(n, |x| body(x, n)),
        "function_declaration" => set(x, n.field("name"), n, n, n.has("local")),
        "variable_declaration" if n.first().kind() == "variable_list" => {
            n.first().fields("name").for_each(|name| declare(x, name));
        }
        "assignment_statement" => {
            let is_local = n.parent().kind() == "variable_declaration";
            let mut values = n.child("expression_list").children();
            for target in n.first().fields("name") {
                set(x, target, values.next().unwrap_or(n.absent()), n, is_local);
            }
        }
        "return_statement" => {
            let value = x.read(n.first().first());
            x.other_children(n.first(), &[n.first().first()]);
            if x.in_code() {
                x.returns_value(value)
            } else {
                x.alias("default", value)
            }
        }
        "for_statement" => x.block(|x| {
            let clause = n.field("clause");
            x.other_children(clause, &[clause.first()]);
            let names = clause.fields("name").chain(clause.first().fields("name"));
            names.for_each(|name| x.local(name.text(), ExprId::UNKNOWN, ExprId::UNKNOWN));
            x.read(n.field("body"));
        }),
        "block" if x.in_code() => _ = x.block(|x| x.children(n)),
        _ => _ = x.children(n),
    }
    ExprId::UNKNOWN
}

/// Declares a local without a value. At the top of a file, its assignment will define it.
fn declare(x: &mut Reader<'_>, name: Node<'_>) {
    let name = if x.in_code() {
        name.text().into()
    } else {
        format!("local {}", name.text())
    };
    x.local(&name, ExprId::UNKNOWN, ExprId::UNKNOWN);
}

fn body(x: &mut Reader<'_>, n: Node<'_>) {
    if n.field("name").kind() == "method_index_expression" {
        let this = x.this();
        x.local("self", ExprId::UNKNOWN, this);
    }
    for name in n.field("parameters").children() {
        if name.text() == "self" {
            let this = x.this();
            x.local("self", ExprId::UNKNOWN, this);
        } else {
            x.named_parameter(name, n.absent(), true);
        }
    }
    x.read(n.field("body"));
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

fn function(x: &mut Reader<'_>, name: Node<'_>, value: Node<'_>, whole: Node<'_>) -> DefId {
    let def = x.define(Kind::Function, name, whole, value.field("body"));
    x.function_body(def, whole, |x| body(x, value));
    def
}

fn extend(
    x: &mut Reader<'_>,
    table: Node<'_>,
    whole: Node<'_>,
    read: impl FnOnce(&mut Reader<'_>),
) {
    let target = if table.kind() == "identifier" && !x.is_local(table.text()) {
        x.lookup(table.text())
    } else {
        x.read(table)
    };
    let extension = x.extension(table.text());
    x.within(extension, whole, |x| {
        x.extend(target);
        read(x);
    });
}

fn set(x: &mut Reader<'_>, target: Node<'_>, value: Node<'_>, whole: Node<'_>, is_local: bool) {
    let (table, text) = (target.field("table"), target.text());
    if text == "_ENV" {
        x.read(value);
    } else if target.kind() == "identifier" {
        if is_local && !x.in_code() {
            declare(x, target);
        }
        let is_global = !is_local && !x.is_local(text) && !x.is_local(&format!("local {text}"));
        if is_function(value) {
            let def = function(x, target, value, whole);
            x.def(def).is_global = is_global;
        } else if x.in_code() {
            let value = x.read(value);
            if is_local {
                x.local(text, ExprId::UNKNOWN, value)
            } else {
                _ = x.assign(text, value)
            }
        } else if is_alias(value) {
            let value = x.read(value);
            x.alias(text, value);
        } else {
            variable(x, target, value, whole, is_global);
        }
    } else if target.kind() == "bracket_index_expression" {
        x.values([target, value].into_iter());
    } else if is_function(value) {
        extend(x, table, whole, |x| {
            _ = function(x, target.last(), value, whole)
        });
    } else if x.in_code() {
        let value = x.read(value);
        if table.text() == "self" {
            x.field_of_this(target.last().text(), ExprId::UNKNOWN, value)
        } else {
            _ = x.read(table)
        }
    } else if has_functions(value) {
        extend(x, table, whole, |x| {
            variable(x, target.last(), value, whole, false)
        });
    } else {
        let held = x.read(value);
        extend(x, table, whole, |x| member(x, target.last(), value, held));
    }
}

fn member(x: &mut Reader<'_>, name: Node<'_>, value: Node<'_>, held: ExprId) {
    let def = x.hidden(
        if is_alias(value) {
            Form::Alias
        } else {
            Form::Variable
        },
        name.text(),
    );
    x.def(def).value = held;
}

fn variable(x: &mut Reader<'_>, name: Node<'_>, value: Node<'_>, whole: Node<'_>, is_global: bool) {
    let kind = if name.text().contains(char::is_lowercase) || name.text().len() == 1 {
        Kind::Variable
    } else {
        Kind::Constant
    };
    let def = x.define(kind, name, whole, whole.child("="));
    x.def(def).is_global = is_global;
    if value.kind() == "table_constructor" {
        return x.within(def, whole, |x| fields(x, value));
    }
    x.def(def).value = x.on_behalf_of(def, whole, |x| x.read(value));
    let (callee, arguments) = (value.field("name"), value.field("arguments"));
    let base = match callee.last().or(callee).text() {
        "setmetatable" => prototype(arguments.nth(1)),
        "extend" | "subclass" => callee.field("table"),
        "class" => arguments.last(),
        _ => return,
    };
    inherit(x, name, base, whole);
}

fn inherit(x: &mut Reader<'_>, table: Node<'_>, base: Node<'_>, whole: Node<'_>) {
    if is_alias(base) {
        extend(x, table, whole, |x| x.base(base));
    }
}

/// Where a metatable sends lookups: to its `__index`, which by custom is the metatable itself.
fn prototype(metatable: Node<'_>) -> Node<'_> {
    metatable
        .children()
        .find(|field| field.field("name").text() == "__index")
        .map_or(metatable, |field| field.field("value"))
}

fn table(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    let has_code = n.children().any(|field| {
        field.field("name").exists() && (is_function(field.last()) || is_alias(field.last()))
    });
    if !has_code && (n.first().exists() || n.parent().kind() != "expression_list") {
        return x.children(n);
    }
    let def = x.hidden(Form::Variable, "");
    x.within(def, n, |x| fields(x, n));
    x.intern(Expr::Def(def))
}

fn fields(x: &mut Reader<'_>, n: Node<'_>) {
    for field in n.children() {
        let (name, value) = (field.field("name"), field.field("value"));
        if name.kind() != "identifier" || field.has("[") {
            x.children(field);
        } else if is_function(value) {
            x.block(|x| {
                let table = x.intern(Expr::Def(x.scope()));
                let this = x.instance(table);
                x.set_this(this);
                function(x, name, value, field);
            });
        } else if has_functions(value) {
            variable(x, name, value, field, false);
        } else {
            let held = x.read(value);
            member(x, name, value, held);
        }
    }
}

fn call(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    let (callee, arguments) = (n.field("name"), n.field("arguments"));
    match callee.text() {
        "require" if arguments.first().kind() == "string" => {
            let name = arguments.first().field("content").text();
            let module = x.module(name);
            x.import(module, name.split('.').next().unwrap_or_default(), n);
            x.member_named(module, "default")
        }
        "setmetatable" => {
            let (table, base) = (arguments.first(), prototype(arguments.nth(1)));
            let [own, mut shared] = [table, arguments.nth(1)].map(|argument| x.read(argument));
            if is_alias(base) && base != arguments.nth(1) {
                shared = x.read(base);
            }
            if !x.in_code() && table.kind() == "identifier" {
                inherit(x, table, base, n);
            }
            let both = x.either(own, shared);
            x.assign(table.text(), both);
            both
        }
        _ => x.call(callee, arguments.children()),
    }
}
