//! PHP. A variable or a property keeps its `$`, which tells it from a function of its name.

use std::sync::LazyLock;

use super::search_path;
use crate::graph::Kind;
use crate::index::facts::{DefId, DefKind, Expr, ExprId, Part, Role};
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

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "name" | "relative_scope" if matches!(node.text(), "self" | "static") => {
            return reader.own_type();
        }
        "name" | "relative_scope" if node.text() == "parent" => return reader.parent_instance(),
        "name" => return reader.free_name(node),
        "qualified_name" => {
            let outer = named(reader, node.text_before(node.last()));
            return reader.path(outer, node.last());
        }
        "variable_name" if node.text() == "$this" => return reader.this(),
        "variable_name" => return reader.name(node),
        "named_type" | "optional_type" | "argument" => return reader.read(node.last()),
        "union_type" | "intersection_type" | "type_list" => return reader.any_of(node.children()),
        "parenthesized_expression" | "clone_expression" => return reader.last_child(node),
        "member_access_expression"
        | "nullsafe_member_access_expression"
        | "scoped_property_access_expression" => {
            let object = reader.read(node.first());
            let name = format!("${}", node.last().text().trim_start_matches('$'));
            let property = reader.member_named(object, &name);
            reader.use_value(property, node.last());
            return property;
        }
        "class_constant_access_expression" => {
            let class = reader.type_name(node.first());
            return if node.last().text() == "class" {
                class
            } else {
                reader.path(class, node.last())
            };
        }
        "member_call_expression" | "nullsafe_member_call_expression" | "scoped_call_expression" => {
            let object = reader.read(node.first());
            let callee = reader.member(object, node.field("name"));
            return reader.invoke(
                callee,
                node.field("name"),
                node.field("arguments").children(),
            );
        }
        "function_call_expression" => {
            return reader.call(node.field("function"), node.field("arguments").children());
        }
        "object_creation_expression" if node.has("anonymous_class") => {
            reader.read(node.last().child("arguments"));
            return class(reader, Kind::Class, node.last());
        }
        "object_creation_expression" => {
            return reader.call(node.first(), node.child("arguments").children());
        }
        "subscript_expression" => return reader.index(node, node.first()),
        "binary_expression" if node.has("??") => return reader.any_of(node.children()),
        "binary_expression" if node.has("instanceof") => {
            reader.read(node.first());
            let ty = reader.ty(node.last());
            reader.narrow(node.first(), ty);
        }
        "conditional_expression" => {
            let condition = reader.read(node.first());
            let chosen = reader.any_of(node.children().skip(1));
            return if node.field("body").exists() {
                chosen
            } else {
                reader.either(condition, chosen)
            };
        }
        "assignment_expression" => return assignment(reader, node),
        "foreach_statement" => {
            let item = reader.part_of(node.first(), Part::Stored);
            let target = node.nth(1);
            reader.local(
                if target.kind() == "pair" {
                    target.last()
                } else {
                    target
                }
                .text(),
                ExprId::UNKNOWN,
                item,
            );
            reader.other_children(node, &[node.first(), target]);
        }
        "catch_clause" => {
            let ty = reader.ty(node.field("type"));
            reader.local(node.field("name").text(), ExprId::UNKNOWN, ty);
            reader.read(node.field("body"));
        }
        "anonymous_function" | "arrow_function" => {
            return reader.lambda(node, |reader| {
                header(reader, node);
                reader.returns(node.field("body"));
            });
        }
        "compound_statement" => {
            reader.branch(|reader| reader.children(node));
        }
        "return_statement" => {
            reader.returns(node.first());
        }
        _ => declaration(reader, node),
    }
    ExprId::UNKNOWN
}

/// What a name with backslashes means here.
fn named(reader: &mut Reader<'_>, name: &str) -> ExprId {
    let mut segments = name.split('\\').filter(|segment| !segment.is_empty());
    let first = if name.starts_with('\\') {
        reader.intern(Expr::Root)
    } else {
        reader.lookup(segments.next().unwrap_or_default())
    };
    segments.fold(first, |outer, segment| reader.path_named(outer, segment))
}

/// The type that the comment above `node` gives after `tag`: the one for `variable`, if that is not empty.
fn documented(reader: &mut Reader<'_>, node: Node<'_>, tag: &str, variable: &str) -> ExprId {
    let comment = if node.previous().is_comment() {
        node.previous().text()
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
                "self" | "static" | "$this" => reader.own_type(),
                class => named(reader, class),
            };
            let ty = reader.instance(ty);
            let ty = if element.is_some() {
                reader.builtin(Symbol::SEQUENCE, &[ty])
            } else {
                ty
            };
            reader.either(earlier, ty)
        })
}

fn assignment(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let target = node.field("left");
    let value = node.field("right");
    if target.kind() == "variable_name" && !reader.in_code() {
        reader.variable(Kind::Variable, target, node, node.absent(), value);
        return reader.lookup(target.text());
    }
    let hinted = documented(reader, node.parent(), "@var", "");
    let value = reader.read(value);
    let value = reader.either(hinted, value);
    match target.kind() {
        "variable_name" if reader.assign(target.text(), value) => {}
        "variable_name" => reader.local(target.text(), ExprId::UNKNOWN, value),
        "member_access_expression"
            if target.first().text() == "$this" && target.last().kind() == "name" =>
        {
            let name = format!("${}", target.last().text());
            reader.assign_field(&name, target.last(), ExprId::UNKNOWN, value);
        }
        _ => {
            reader.read(target);
        }
    }
    value
}

fn declaration(reader: &mut Reader<'_>, node: Node<'_>) {
    match node.kind() {
        "program" => {
            // A namespace without braces lasts until the next one.
            let statements: Vec<_> = node.children().collect();
            for run in statements.chunk_by(|_, next| next.kind() != "namespace_definition") {
                reader.within(DefId::FILE, node, |reader| {
                    for &statement in run.iter() {
                        reader.read(statement);
                    }
                });
            }
        }
        "namespace_definition" => {
            reader.enter_namespace(
                node.field("name").children().map(Node::text),
                DefKind::Qualifier,
            );
            reader.children(node.field("body"));
        }
        "namespace_use_declaration" => {
            for clause in node
                .field("body")
                .or(node)
                .children()
                .filter(|child| child.kind() == "namespace_use_clause")
            {
                let path = [node.child("namespace_name"), clause.first()]
                    .map(Node::text)
                    .join("\\");
                let segments = || path.split('\\').filter(|segment| !segment.is_empty());
                let target = reader.absolute(segments());
                reader.import(target, segments().next().unwrap_or_default(), clause);
                reader.alias(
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
            if let Some(path) = node
                .descendants()
                .filter(|part| part.kind() == "string_content")
                .last()
            {
                let module = reader.module(path.text());
                reader.import(module, "", node);
            }
        }
        "class_declaration" => {
            class(reader, Kind::Class, node);
        }
        "interface_declaration" => {
            class(reader, Kind::Interface, node);
        }
        "trait_declaration" => {
            class(reader, Kind::Trait, node);
        }
        "enum_declaration" => {
            class(reader, Kind::Enum, node);
        }
        "enum_case" => {
            reader.define(Kind::Variant, node.field("name"), node, node.field("value"));
        }
        "use_declaration" => {
            for name in node.children().filter(|name| name.kind() != "use_list") {
                reader.base(name);
            }
        }
        "const_element" => {
            let whole = if node.previous().kind() == "," {
                node
            } else {
                node.parent()
            };
            reader.variable(
                Kind::Constant,
                node.first(),
                whole,
                node.absent(),
                node.nth(1),
            );
        }
        "property_declaration" => {
            let hinted = documented(reader, node, "@var", "");
            let declared = reader.ty_as(Role::FieldType, node.field("type"));
            let ty = reader.either(declared, hinted);
            for element in node
                .children()
                .filter(|child| child.kind() == "property_element")
            {
                let name = element.field("name");
                let whole = if element.has("=") || node.has(",") {
                    element
                } else {
                    node
                };
                reader.declare_field(name, whole, ty, ty);
            }
        }
        "function_definition" | "method_declaration" => {
            let kind = if node.field("name").text() == "__construct" {
                Kind::Constructor
            } else {
                Kind::Function
            };
            reader.function(kind, node, |reader| header(reader, node));
        }
        _ => {
            reader.children(node);
        }
    }
}

fn class(reader: &mut Reader<'_>, kind: Kind, node: Node<'_>) -> ExprId {
    let class = reader.class(kind, node, |reader| {
        reader.read(node.field("attributes"));
        for base in node
            .child("base_clause")
            .children()
            .chain(node.child("class_interface_clause").children())
        {
            reader.base(base);
        }
    });
    reader.instance(class)
}

fn header(reader: &mut Reader<'_>, node: Node<'_>) {
    for parameter in node
        .field("parameters")
        .children()
        .take(usize::from(u8::MAX))
    {
        let name = parameter.field("name");
        let hinted = documented(reader, node, "@param", name.text());
        let declared = reader.ty_as(Role::ParameterType, parameter.field("type"));
        let ty = reader.either(declared, hinted);
        if parameter.kind() == "variadic_parameter" {
            reader.rest_parameter(name, ty);
            continue;
        }
        let value = reader.parameter_of(ty, parameter.has("="));
        reader.local(name.text(), ExprId::UNKNOWN, value);
        if parameter.kind() == "property_promotion_parameter" {
            reader.declare_field(name, parameter, ty, ty);
        }
    }
    let hinted = documented(reader, node, "@return", "");
    let declared = reader.ty_as(Role::ReturnType, node.field("return_type"));
    let ty = reader.either(declared, hinted);
    reader.result_of(ty);
}
