//! PHP. A variable or a property keeps its `$`, which tells it from a function of its name.

use std::sync::LazyLock;

use super::search_path;
use crate::graph::Kind;
use crate::index::facts::{DefId, Expr, ExprId, Form, Part, Role};
use crate::index::language::{FileScope, Language, Meaning, Rules};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::{Grammar, Node};

pub static PHP: Language = Language {
    extensions: &["php", "phtml"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_php::LANGUAGE_PHP.into())),
    read,
    rules: &Rules {
        family: "php",
        find_module: |layout, file, path| search_path::find(layout, file, path, &[], &[""]),
        file_scope: FileScope::Global,
        constructor: Some("__construct"),
        library: &[(Meaning::Untyped, "mixed object null")],
        ..Rules::PLAIN
    },
};

fn read(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    match n.kind() {
        "name" | "relative_scope" if matches!(n.text(), "self" | "static") => return x.own_type(),
        "name" | "relative_scope" if n.text() == "parent" => return x.parent_instance(),
        "name" => return x.free_name(n),
        "qualified_name" => {
            let outer = named(x, n.text_before(n.last()));
            return x.path(outer, n.last());
        }
        "variable_name" if n.text() == "$this" => return x.this(),
        "variable_name" => return x.name(n),
        "named_type" | "optional_type" | "argument" => return x.read(n.last()),
        "union_type" | "intersection_type" | "type_list" => return x.any_of(n.children()),
        "parenthesized_expression" | "clone_expression" => return x.last_child(n),
        "member_access_expression"
        | "nullsafe_member_access_expression"
        | "scoped_property_access_expression" => {
            let object = x.read(n.first());
            return x.member_named(
                object,
                &format!("${}", n.last().text().trim_start_matches('$')),
            );
        }
        "class_constant_access_expression" => {
            let class = x.type_name(n.first());
            return if n.last().text() == "class" {
                class
            } else {
                x.path(class, n.last())
            };
        }
        "member_call_expression" | "nullsafe_member_call_expression" | "scoped_call_expression" => {
            let object = x.read(n.first());
            let callee = x.member(object, n.field("name"));
            return x.invoke(callee, n.field("name"), n.field("arguments").children());
        }
        "function_call_expression" => {
            return x.call(n.field("function"), n.field("arguments").children());
        }
        "object_creation_expression" if n.has("anonymous_class") => {
            x.read(n.last().child("arguments"));
            return class(x, Kind::Class, n.last());
        }
        "object_creation_expression" => return x.call(n.first(), n.child("arguments").children()),
        "subscript_expression" => return x.index(n, n.first()),
        "binary_expression" if n.has("??") => return x.any_of(n.children()),
        "binary_expression" if n.has("instanceof") => {
            x.read(n.first());
            let ty = x.ty(n.last());
            x.narrow(n.first(), ty);
        }
        "conditional_expression" => {
            let condition = x.read(n.first());
            let chosen = x.any_of(n.children().skip(1));
            return if n.field("body").exists() {
                chosen
            } else {
                x.either(condition, chosen)
            };
        }
        "assignment_expression" => return assignment(x, n),
        "foreach_statement" => {
            let (item, target) = (x.part_of(n.first(), Part::Stored), n.nth(1));
            x.local(
                if target.kind() == "pair" {
                    target.last()
                } else {
                    target
                }
                .text(),
                ExprId::UNKNOWN,
                item,
            );
            x.other_children(n, &[n.first(), target]);
        }
        "catch_clause" => {
            let ty = x.ty(n.field("type"));
            x.local(n.field("name").text(), ExprId::UNKNOWN, ty);
            x.read(n.field("body"));
        }
        "anonymous_function" | "arrow_function" => {
            return x.lambda(n, |x| {
                header(x, n);
                x.returns(n.field("body"));
            });
        }
        "compound_statement" => _ = x.branch(|x| x.children(n)),
        "return_statement" => _ = x.returns(n.first()),
        _ => declaration(x, n),
    }
    ExprId::UNKNOWN
}

/// What a name with backslashes means here.
fn named(x: &mut Reader<'_>, name: &str) -> ExprId {
    let mut segments = name.split('\\').filter(|segment| !segment.is_empty());
    let first = if name.starts_with('\\') {
        x.intern(Expr::Root)
    } else {
        x.lookup(segments.next().unwrap_or_default())
    };
    segments.fold(first, |outer, segment| x.path_named(outer, segment))
}

/// The type that the comment above `n` gives after `tag`: the one for `variable`, if that is not empty.
fn documented(x: &mut Reader<'_>, n: Node<'_>, tag: &str, variable: &str) -> ExprId {
    let comment = if n.previous().is_comment() {
        n.previous().text()
    } else {
        ""
    };
    let mut entries = comment.split(tag).skip(1).map(str::split_whitespace);
    let written = entries.find_map(|mut words| {
        words
            .next()
            .filter(|_| variable.is_empty() || words.next() == Some(variable))
    });
    written
        .unwrap_or_default()
        .split_terminator('|')
        .take(8)
        .fold(ExprId::UNKNOWN, |earlier, name| {
            let element = name
                .strip_suffix("[]")
                .or_else(|| name.strip_suffix('>')?.rsplit(['<', ',']).next());
            let ty = match element.unwrap_or(name).trim_start_matches('?') {
                "self" | "static" | "$this" => x.own_type(),
                class => named(x, class),
            };
            let ty = x.instance(ty);
            let ty = if element.is_some() {
                x.builtin(Symbol::SEQUENCE, &[ty])
            } else {
                ty
            };
            x.either(earlier, ty)
        })
}

fn assignment(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    let (target, value) = (n.field("left"), n.field("right"));
    if target.kind() == "variable_name" && !x.in_code() {
        x.variable(Kind::Variable, target, n, n.absent(), value);
        return x.lookup(target.text());
    }
    let (hinted, value) = (documented(x, n.parent(), "@var", ""), x.read(value));
    let value = x.either(hinted, value);
    match target.kind() {
        "variable_name" if x.assign(target.text(), value) => {}
        "variable_name" => x.local(target.text(), ExprId::UNKNOWN, value),
        "member_access_expression" if target.first().text() == "$this" => {
            x.field(
                &format!("${}", target.last().text()),
                ExprId::UNKNOWN,
                value,
            );
        }
        _ => _ = x.read(target),
    }
    value
}

fn declaration(x: &mut Reader<'_>, n: Node<'_>) {
    match n.kind() {
        "program" => {
            // A namespace without braces lasts until the next one.
            let statements: Vec<_> = n.children().collect();
            for run in statements.chunk_by(|_, next| next.kind() != "namespace_definition") {
                x.within(DefId::FILE, n, |x| {
                    run.iter().for_each(|&statement| _ = x.read(statement))
                });
            }
        }
        "namespace_definition" => {
            x.enter_namespace(n.field("name").children().map(Node::text), Form::Qualifier);
            x.children(n.field("body"));
        }
        "namespace_use_declaration" => {
            for clause in n
                .field("body")
                .or(n)
                .children()
                .filter(|child| child.kind() == "namespace_use_clause")
            {
                let path = [n.child("namespace_name"), clause.first()]
                    .map(Node::text)
                    .join("\\");
                let segments = || path.split('\\').filter(|segment| !segment.is_empty());
                let target = x.absolute(segments());
                x.import(target, segments().next().unwrap_or_default(), clause);
                x.alias(
                    clause
                        .field("alias")
                        .or(clause.first().last())
                        .or(clause.first())
                        .text(),
                    target,
                );
            }
        }
        "require_expression"
        | "require_once_expression"
        | "include_expression"
        | "include_once_expression" => {
            if let Some(path) = n
                .descendants()
                .filter(|part| part.kind() == "string_content")
                .last()
            {
                let module = x.module(path.text());
                x.import(module, "", n);
            }
        }
        "class_declaration" => _ = class(x, Kind::Class, n),
        "interface_declaration" => _ = class(x, Kind::Interface, n),
        "trait_declaration" => _ = class(x, Kind::Trait, n),
        "enum_declaration" => _ = class(x, Kind::Enum, n),
        "enum_case" => _ = x.define(Kind::Variant, n.field("name"), n, n.field("value")),
        "use_declaration" => n
            .children()
            .filter(|name| name.kind() != "use_list")
            .for_each(|name| x.base(name)),
        "const_element" => {
            let whole = if n.previous().kind() == "," {
                n
            } else {
                n.parent()
            };
            x.variable(Kind::Constant, n.first(), whole, n.absent(), n.nth(1));
        }
        "property_declaration" => {
            let (hinted, declared) = (
                documented(x, n, "@var", ""),
                x.ty_as(Role::FieldType, n.field("type")),
            );
            let ty = x.either(declared, hinted);
            for element in n
                .children()
                .filter(|child| child.kind() == "property_element")
            {
                x.field(element.field("name").text(), ty, ty);
            }
        }
        "function_definition" | "method_declaration" => {
            let kind = if n.field("name").text() == "__construct" {
                Kind::Constructor
            } else {
                Kind::Function
            };
            x.function(kind, n, |x| header(x, n));
        }
        _ => _ = x.children(n),
    }
}

fn class(x: &mut Reader<'_>, kind: Kind, n: Node<'_>) -> ExprId {
    let class = x.class(kind, n, |x| {
        x.read(n.field("attributes"));
        n.child("base_clause")
            .children()
            .chain(n.child("class_interface_clause").children())
            .for_each(|base| x.base(base));
    });
    x.instance(class)
}

fn header(x: &mut Reader<'_>, n: Node<'_>) {
    for parameter in n.field("parameters").children().take(usize::from(u8::MAX)) {
        let name = parameter.field("name");
        let (hinted, declared) = (
            documented(x, n, "@param", name.text()),
            x.ty_as(Role::ParameterType, parameter.field("type")),
        );
        let ty = x.either(declared, hinted);
        if parameter.kind() == "variadic_parameter" {
            x.rest_parameter(name, ty);
            continue;
        }
        let value = x.parameter_of(ty, parameter.has("="));
        x.local(name.text(), ExprId::UNKNOWN, value);
        if parameter.kind() == "property_promotion_parameter" {
            x.field(name.text(), ty, ty);
        }
    }
    let (hinted, declared) = (
        documented(x, n, "@return", ""),
        x.ty_as(Role::ReturnType, n.field("return_type")),
    );
    let ty = x.either(declared, hinted);
    x.result_of(ty);
}
