//! Functions, classes, variables and the assignments that define things.

use super::jsdoc::Comment;
use super::objects::{entries, has_methods, named_object};
use super::{globals, modules, options, wrappers};
use crate::graph::Kind;
use crate::index::facts::{DefId, DefKind, Expr, ExprId, Part, Role};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

pub fn is_function(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "arrow_function" | "function_expression" | "generator_function" | "method_definition"
    )
}

/// What is left of a value without its parentheses and casts.
pub fn bare(mut node: Node<'_>) -> Node<'_> {
    while matches!(
        node.kind(),
        "parenthesized_expression" | "as_expression" | "satisfies_expression"
    ) {
        node = node.first();
    }
    node
}

/// What a file's default export is known by: the file's stem, or its folder if that is `index`.
pub fn name_of_file(path: &str) -> &str {
    let mut stems = path.rsplit('/').map(|name| match name.rsplit_once('.') {
        // The dots of a route such as `[...slug].astro` start no extension.
        Some((stem, _)) if name.contains('[') => stem,
        _ => name.split('.').next().unwrap_or(name),
    });
    stems
        .find(|stem| !matches!(*stem, "index" | ""))
        .unwrap_or("default")
}

/// A default export has no name, and goes by its file's.
pub fn define(
    reader: &mut Reader<'_>,
    kind: Kind,
    name: Node<'_>,
    whole: Node<'_>,
    body: Node<'_>,
) -> DefId {
    let is_default = !name.exists() && reader.scope() == DefId::FILE && !reader.in_code();
    let text = if is_default {
        name_of_file(reader.path)
    } else {
        name.text().trim_matches(['"', '\''])
    };
    let def = reader.define_as(kind, text, name.or(whole).line(), whole, body);
    if is_default {
        reader.def(def).name = Symbol::ANONYMOUS;
    }
    def
}

/// Defines the function `node`, which `whole` gives a name.
pub fn function(
    reader: &mut Reader<'_>,
    name: Node<'_>,
    whole: Node<'_>,
    node: Node<'_>,
) -> ExprId {
    let kind = match name.text() {
        "constructor" if reader.in_type() => Kind::Constructor,
        _ if node.has("get") || node.has("set") => Kind::Property,
        _ => Kind::Function,
    };
    let body = node.field("body");
    // Of several signatures, the last or the one with the body stands for all.
    let next = if node.parent().kind() == "export_statement" {
        node.parent().next().last()
    } else {
        node.next()
    };
    if !body.exists() && name.exists() && next.field("name").text() == name.text() {
        return ExprId::UNKNOWN;
    }
    let def = define(reader, kind, name, whole, body);
    if !name.exists() && reader.in_type() {
        reader.def(def).name = Symbol::CALL;
    }
    reader.def(def).is_abstract = !body.exists();
    let is_plain = node.kind() != "arrow_function"
        && !reader.in_type()
        && node.kind() != "method_definition"
        && whole.kind() != "pair"
        && reader.def(reader.scope()).kind != DefKind::Variable;
    reader.function_body(def, node, |reader| {
        if is_plain {
            // Before classes, a function was the constructor of what its prototype describes.
            let own = reader.intern(Expr::Def(def));
            let this = reader.instance(own);
            reader.set_this(this);
        }
        signature_and_body(reader, node);
    });
    reader.intern(Expr::Def(def))
}

pub fn lambda(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    // A function expression's own name is all that a reader knows it by.
    let is_named = node.kind() == "function_expression" && node.field("name").exists();
    if is_named {
        return function(reader, node.field("name"), node, node);
    }
    reader.lambda(node, |reader| {
        if node.kind() != "arrow_function" {
            reader.set_this(ExprId::UNKNOWN);
        }
        signature_and_body(reader, node);
    })
}

fn signature_and_body(reader: &mut Reader<'_>, node: Node<'_>) {
    type_parameters(reader, node);
    let comment = Comment::of(reader, node);
    for parameter in node
        .field("parameters")
        .children()
        .chain(node.fields("parameter"))
    {
        let target = parameter.field("pattern").or(parameter);
        let ty = parameter.field("type");
        let default = parameter.field("value");
        reader.children(parameter.child("decorator"));
        if target.kind() == "rest_pattern" {
            let all = reader.ty_as(Role::ParameterType, ty);
            let element = reader.part(all, Part::Item);
            reader.rest_parameter(target.first(), element);
        } else if target.kind() == "this" {
            let this = reader.ty(ty);
            reader.set_this(this);
        } else {
            let name = target.field("left").or(target);
            let ty = if ty.exists() {
                reader.ty_as(Role::ParameterType, ty)
            } else {
                comment.parameter(reader, name.text())
            };
            let declared = reader.parameter_of(
                ty,
                parameter.kind() != "required_parameter" || default.exists(),
            );
            let is_untyped = declared == ExprId::UNKNOWN && !parameter.has("type_annotation");
            let default = reader.read(default);
            let passed = if is_untyped {
                reader.passed(name)
            } else {
                ExprId::UNKNOWN
            };
            let value = reader.either(passed, default);
            let value = reader.or_else(declared, value);
            match target.kind() {
                "identifier" if ty != ExprId::UNKNOWN => {
                    reader.local(target.text(), declared, value)
                }
                _ => pattern(reader, target, value),
            }
            if parameter.has("accessibility_modifier") || parameter.has("readonly") {
                reader.declare_field(name, parameter, declared, value);
            }
        }
    }
    reader.result(node.field("return_type").or(node.field("type")));
    let documented = comment.ty(reader, "return");
    reader.result_of(documented);
    let body = node.field("body");
    if body.kind() == "statement_block" {
        reader.children(body);
    } else {
        reader.returns(body);
    }
}

pub fn type_parameters(reader: &mut Reader<'_>, node: Node<'_>) {
    Comment::of(reader, node).declare_templates(reader);
    for parameter in node.field("type_parameters").children() {
        reader.type_parameter(parameter.field("name"), parameter.fields("constraint"));
    }
}

pub fn class(reader: &mut Reader<'_>, kind: Kind, name: Node<'_>, node: Node<'_>) -> ExprId {
    let def = define(reader, kind, name, node, node.field("body"));
    reader.within(def, node, |reader| {
        type_parameters(reader, node);
        node.parent_if("export_statement")
            .fields("decorator")
            .chain(node.fields("decorator"))
            .for_each(|decorator| {
                reader.read(decorator);
            });
        for clause in node
            .child("class_heritage")
            .children()
            .chain([node.child("extends_type_clause")])
        {
            match clause.kind() {
                "extends_clause" if clause.has("type_arguments") => {
                    let base = reader.generic(
                        clause.field("value"),
                        clause.field("type_arguments").children(),
                    );
                    reader.inherit(base, clause);
                }
                "extends_clause" | "implements_clause" | "extends_type_clause" => {
                    clause.children().for_each(|base| reader.base(base));
                }
                "" => {}
                _ => reader.base(clause),
            }
        }
        members(reader, node.field("body"));
    });
    reader.intern(Expr::Def(def))
}

pub fn enumeration(reader: &mut Reader<'_>, node: Node<'_>) {
    let body = node.field("body");
    let def = reader.define(Kind::Enum, node.field("name"), node, body);
    reader.within(def, node, |reader| {
        for member in body.children() {
            let name = member.field("name").or(member);
            let value = member.field("value");
            define(reader, Kind::Variant, name, member, value);
            reader.read(value);
        }
    });
}

pub fn members(reader: &mut Reader<'_>, body: Node<'_>) {
    for member in body.children() {
        let name = member.field("name").or(member.field("property"));
        let value = member.field("value");
        match member.kind() {
            "method_definition"
            | "method_signature"
            | "abstract_method_signature"
            | "call_signature"
            | "construct_signature" => {
                function(reader, name, member, member);
            }
            "public_field_definition" | "field_definition" | "property_signature"
                if is_function(value) =>
            {
                function(reader, name, member, value);
            }
            "public_field_definition" | "field_definition" | "property_signature" => {
                member.fields("decorator").for_each(|decorator| {
                    reader.read(decorator);
                });
                let documented = Comment::of(reader, member).ty(reader, "type");
                let kind = if member.has("static") && member.has("readonly") {
                    Kind::Constant
                } else {
                    Kind::Variable
                };
                reader.variable(kind, name, member, member.field("type"), value);
                reader.store(reader.scope(), name.text(), documented, ExprId::UNKNOWN);
            }
            "index_signature" => {
                let stored = reader.ty(member.field("type"));
                let map = reader.builtin(Symbol::MAP, &[ExprId::UNKNOWN, stored]);
                reader.inherit(map, member);
            }
            _ => {
                reader.read(member);
            }
        }
    }
}

pub fn declarator(reader: &mut Reader<'_>, node: Node<'_>) {
    let name = node.field("name");
    let ty = node.field("type");
    let value = modules::exported_value(reader, node);
    let documented = Comment::of(reader, node).ty(reader, "type");
    let kind = if node.parent_if("lexical_declaration").field("kind").text() == "const" {
        Kind::Constant
    } else {
        Kind::Variable
    };
    if modules::declare_required(reader, name, value) {
        return;
    }
    if name.kind() != "identifier" {
        let ty = reader.ty(ty);
        let value = reader.read(value);
        let value = reader.or_else(ty, value);
        pattern(reader, name, value);
    } else if is_function(bare(value)) {
        let declared = reader.ty(ty);
        reader.expect(declared, bare(value));
        function(reader, name, node, bare(value));
    } else if wrappers::function_in(value, name.text()).exists() {
        wrappers::define_function(reader, name, node, value);
    } else if wrappers::is_lazy(value) {
        // It is an import that happens late.
        let component = reader.read(value);
        reader.alias(name.text(), component);
    } else if options::describes_object(bare(value)) {
        options::define(reader, name, node, bare(value));
    } else if value.kind() == "class" {
        class(reader, Kind::Class, name, value);
    } else if has_methods(bare(value)) {
        let declared = reader.ty(ty);
        named_object(reader, kind, name, node, bare(value), declared);
    } else if documented != ExprId::UNKNOWN {
        let value = reader.read(value);
        reader.bind(kind, name, documented, value);
    } else if reader.in_code() && !ty.exists() && value.descendants().any(is_function) {
        // A callback in the value may use the variable itself.
        let def = reader.hidden(DefKind::Variable, "");
        let variable = reader.intern(Expr::Def(def));
        reader.local(name.text(), ExprId::UNKNOWN, variable);
        reader.def(def).value = reader.read(value);
    } else {
        reader.variable(kind, name, node, ty, value);
    }
}

pub fn pattern(reader: &mut Reader<'_>, target: Node<'_>, value: ExprId) {
    match target.kind() {
        "identifier" | "shorthand_property_identifier_pattern" => {
            reader.bind(Kind::Constant, target, ExprId::UNKNOWN, value);
        }
        "assignment_pattern" | "object_assignment_pattern" => {
            let default = reader.read(target.field("right"));
            let value = reader.either(value, default);
            pattern(reader, target.field("left"), value);
        }
        "rest_pattern" => pattern(reader, target.first(), value),
        "array_pattern" => {
            for (element, position) in target.children().zip(0..u16::MAX) {
                let part = reader.part(value, Part::Nth(position));
                pattern(reader, element, part);
            }
        }
        "object_pattern" => {
            for entry in target.children() {
                let key = entry.field("key").or(entry.field("left")).or(entry);
                let member = reader.member(value, key);
                pattern(reader, entry.field("value").or(entry), member);
            }
        }
        _ => {}
    }
}

pub fn assignment(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let target = node.field("left");
    let value = node.field("right");
    if let Some(exported) = modules::assign_export(reader, node) {
        return exported;
    }
    let object = target.field("object");
    let property = target.field("property");
    let is_prototype = property.text() == "prototype" && has_methods(value);
    let is_member = target.kind() == "member_expression" && object.kind() != "this";
    if is_member
        && !globals::is_vue_prototype(object)
        && (is_function(value) || is_prototype)
        && (!reader.in_code() || object.text().ends_with(".prototype"))
    {
        let owner = if object.field("property").text() == "prototype" {
            object.field("object")
        } else {
            object
        };
        let def = reader.extension(owner.text());
        return reader.within(def, node, |reader| {
            let extended = reader.read(owner);
            reader.extend(extended);
            if is_prototype {
                let this = reader.this();
                entries(reader, value, this, ExprId::UNKNOWN);
                return extended;
            }
            let expected = reader.part(extended, Part::Stored);
            reader.expect(expected, value);
            function(reader, property, node, value)
        });
    }
    let expected = if object.kind() == "this" && is_function(value) {
        let this = reader.this();
        reader.member_named(this, property.text())
    } else {
        ExprId::UNKNOWN
    };
    let value = reader.read_as(expected, value);
    globals::assignment(reader, target, value);
    if object.kind() == "this" && property.exists() {
        let ty = Comment::of(reader, node).ty(reader, "type");
        reader.assign_field(property.text(), property, ty, value);
    } else if !reader.assign(target.text(), value) {
        reader.read(target);
    }
    value
}
