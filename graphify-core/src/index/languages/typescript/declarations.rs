//! Functions, classes, variables and the assignments that define things.

use super::jsdoc::Comment;
use super::modules;
use super::objects::{entries, has_methods, holder};
use crate::graph::Kind;
use crate::index::facts::{DefId, Expr, ExprId, Form, Part, Role};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

pub fn is_function(n: Node<'_>) -> bool {
    matches!(
        n.kind(),
        "arrow_function" | "function_expression" | "generator_function" | "method_definition"
    )
}

/// What is left of a value without its parentheses and casts.
pub fn bare(mut n: Node<'_>) -> Node<'_> {
    while matches!(
        n.kind(),
        "parenthesized_expression" | "as_expression" | "satisfies_expression"
    ) {
        n = n.first();
    }
    n
}

/// A default export has no name, and goes by its file's.
fn define(
    x: &mut Reader<'_>,
    kind: Kind,
    name: Node<'_>,
    whole: Node<'_>,
    body: Node<'_>,
) -> DefId {
    let is_default = !name.exists() && x.scope() == DefId::FILE && !x.in_code();
    let mut stems = x.path.rsplit('/').filter_map(|name| name.split('.').next());
    let text = match is_default {
        true => stems
            .find(|stem| !matches!(*stem, "index" | ""))
            .unwrap_or("default"),
        false => name.text().trim_matches(['"', '\'']),
    };
    let def = x.define_as(kind, text, name.or(whole).line(), whole, body);
    if is_default {
        x.def(def).name = Symbol::ANONYMOUS;
    }
    def
}

/// Defines the function `n`, which `whole` gives a name.
pub fn function(x: &mut Reader<'_>, name: Node<'_>, whole: Node<'_>, n: Node<'_>) -> ExprId {
    let kind = match name.text() {
        "constructor" if x.in_type() => Kind::Constructor,
        _ if n.has("get") || n.has("set") => Kind::Property,
        _ => Kind::Function,
    };
    let body = n.field("body");
    // Of several signatures, the last or the one with the body stands for all.
    let next = if n.parent().kind() == "export_statement" {
        n.parent().next().last()
    } else {
        n.next()
    };
    if !body.exists() && name.exists() && next.field("name").text() == name.text() {
        return ExprId::UNKNOWN;
    }
    let def = define(x, kind, name, whole, body);
    if !name.exists() && x.in_type() {
        x.def(def).name = Symbol::CALL;
    }
    x.def(def).is_abstract = !body.exists();
    let is_plain = n.kind() != "arrow_function"
        && !x.in_type()
        && n.kind() != "method_definition"
        && whole.kind() != "pair"
        && x.def(x.scope()).form != Form::Variable;
    x.function_body(def, n, |x| {
        if is_plain {
            // Before classes, a function was the constructor of what its prototype describes.
            let own = x.intern(Expr::Def(def));
            let this = x.instance(own);
            x.set_this(this);
        }
        signature_and_body(x, n);
    });
    x.intern(Expr::Def(def))
}

pub fn lambda(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    // A function expression's own name is all that a reader knows it by.
    let is_named = n.kind() == "function_expression" && n.field("name").exists();
    if is_named {
        return function(x, n.field("name"), n, n);
    }
    x.lambda(n, |x| {
        if n.kind() != "arrow_function" {
            x.set_this(ExprId::UNKNOWN);
        }
        signature_and_body(x, n);
    })
}

fn signature_and_body(x: &mut Reader<'_>, n: Node<'_>) {
    type_parameters(x, n);
    let comment = Comment::of(x, n);
    for parameter in n
        .field("parameters")
        .children()
        .chain(n.fields("parameter"))
    {
        let (target, ty) = (
            parameter.field("pattern").or(parameter),
            parameter.field("type"),
        );
        let default = parameter.field("value");
        x.children(parameter.child("decorator"));
        if target.kind() == "rest_pattern" {
            let all = x.ty_as(Role::ParameterType, ty);
            let element = x.part(all, Part::Item);
            x.rest_parameter(target.first(), element);
        } else if target.kind() == "this" {
            let this = x.ty(ty);
            x.set_this(this);
        } else {
            let name = target.field("left").or(target);
            let ty = if ty.exists() {
                x.ty_as(Role::ParameterType, ty)
            } else {
                comment.parameter(x, name.text())
            };
            let declared = x.parameter_of(
                ty,
                parameter.kind() != "required_parameter" || default.exists(),
            );
            let is_untyped = declared == ExprId::UNKNOWN && !parameter.has("type_annotation");
            let (default, passed) = (
                x.read(default),
                if is_untyped {
                    x.passed(name)
                } else {
                    ExprId::UNKNOWN
                },
            );
            let value = x.either(passed, default);
            let value = x.or_else(declared, value);
            match target.kind() {
                "identifier" if ty != ExprId::UNKNOWN => x.local(target.text(), declared, value),
                _ => pattern(x, target, value),
            }
            if parameter.has("accessibility_modifier") || parameter.has("readonly") {
                x.field(target.text(), declared, value);
            }
        }
    }
    x.result(n.field("return_type").or(n.field("type")));
    let documented = comment.ty(x, "return");
    x.result_of(documented);
    let body = n.field("body");
    _ = if body.kind() == "statement_block" {
        x.children(body)
    } else {
        x.returns(body)
    };
}

pub fn type_parameters(x: &mut Reader<'_>, n: Node<'_>) {
    Comment::of(x, n).declare_templates(x);
    for parameter in n.field("type_parameters").children() {
        x.type_parameter(parameter.field("name"), parameter.fields("constraint"));
    }
}

pub fn class(x: &mut Reader<'_>, kind: Kind, name: Node<'_>, n: Node<'_>) -> ExprId {
    let def = define(x, kind, name, n, n.field("body"));
    x.within(def, n, |x| {
        type_parameters(x, n);
        n.parent_if("export_statement")
            .fields("decorator")
            .chain(n.fields("decorator"))
            .for_each(|decorator| _ = x.read(decorator));
        for clause in n
            .child("class_heritage")
            .children()
            .chain([n.child("extends_type_clause")])
        {
            match clause.kind() {
                "extends_clause" if clause.has("type_arguments") => {
                    let base = x.generic(
                        clause.field("value"),
                        clause.field("type_arguments").children(),
                    );
                    x.inherit(base, clause);
                }
                "extends_clause" | "implements_clause" | "extends_type_clause" => {
                    clause.children().for_each(|base| x.base(base));
                }
                "" => {}
                _ => x.base(clause),
            }
        }
        members(x, n.field("body"));
    });
    x.intern(Expr::Def(def))
}

pub fn members(x: &mut Reader<'_>, body: Node<'_>) {
    for member in body.children() {
        let (name, value) = (
            member.field("name").or(member.field("property")),
            member.field("value"),
        );
        match member.kind() {
            "method_definition"
            | "method_signature"
            | "abstract_method_signature"
            | "call_signature"
            | "construct_signature" => _ = function(x, name, member, member),
            "public_field_definition" | "field_definition" | "property_signature"
                if is_function(value) =>
            {
                function(x, name, member, value);
            }
            "public_field_definition" | "field_definition" | "property_signature" => {
                member
                    .fields("decorator")
                    .for_each(|decorator| _ = x.read(decorator));
                let documented = Comment::of(x, member).ty(x, "type");
                x.variable(Kind::Variable, name, member, member.field("type"), value);
                x.store(x.scope(), name.text(), documented, ExprId::UNKNOWN);
            }
            "index_signature" => {
                let stored = x.ty(member.field("type"));
                let map = x.builtin(Symbol::MAP, &[ExprId::UNKNOWN, stored]);
                x.inherit(map, member);
            }
            _ => _ = x.read(member),
        }
    }
}

pub fn declarator(x: &mut Reader<'_>, n: Node<'_>) {
    let (name, ty, value) = (
        n.field("name"),
        n.field("type"),
        modules::exported_value(x, n),
    );
    let documented = Comment::of(x, n).ty(x, "type");
    let kind = if n.parent_if("lexical_declaration").field("kind").text() == "const" {
        Kind::Constant
    } else {
        Kind::Variable
    };
    if modules::declare_required(x, name, value) {
    } else if name.kind() != "identifier" {
        let (ty, value) = (x.ty(ty), x.read(value));
        let value = x.or_else(ty, value);
        pattern(x, name, value);
    } else if is_function(bare(value)) {
        let declared = x.ty(ty);
        x.expect(declared, bare(value));
        function(x, name, n, bare(value));
    } else if value.kind() == "class" {
        class(x, Kind::Class, name, value);
    } else if has_methods(bare(value)) {
        let declared = x.ty(ty);
        holder(x, kind, name, n, bare(value), declared);
    } else if documented != ExprId::UNKNOWN {
        let value = x.read(value);
        x.bind(kind, name, documented, value);
    } else if x.in_code() && !ty.exists() && value.descendants().any(is_function) {
        // A callback in the value may use the variable itself.
        let def = x.hidden(Form::Variable, "");
        let variable = x.intern(Expr::Def(def));
        x.local(name.text(), ExprId::UNKNOWN, variable);
        x.def(def).value = x.read(value);
    } else {
        x.variable(kind, name, n, ty, value);
    }
}

pub fn pattern(x: &mut Reader<'_>, target: Node<'_>, value: ExprId) {
    match target.kind() {
        "identifier" | "shorthand_property_identifier_pattern" => {
            x.bind(Kind::Constant, target, ExprId::UNKNOWN, value);
        }
        "assignment_pattern" | "object_assignment_pattern" => {
            let default = x.read(target.field("right"));
            let value = x.either(value, default);
            pattern(x, target.field("left"), value);
        }
        "rest_pattern" => pattern(x, target.first(), value),
        "array_pattern" => {
            for (element, position) in target.children().zip(0..u16::MAX) {
                let part = x.part(value, Part::Nth(position));
                pattern(x, element, part);
            }
        }
        "object_pattern" => {
            for entry in target.children() {
                let member = x.member_named(
                    value,
                    entry.field("key").or(entry.field("left")).or(entry).text(),
                );
                pattern(x, entry.field("value").or(entry), member);
            }
        }
        _ => {}
    }
}

pub fn assignment(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    let (target, value) = (n.field("left"), n.field("right"));
    if let Some(exported) = modules::assign_export(x, n) {
        return exported;
    }
    let (object, property) = (target.field("object"), target.field("property"));
    let is_prototype = property.text() == "prototype" && has_methods(value);
    let is_member = target.kind() == "member_expression" && object.kind() != "this";
    if is_member
        && (is_function(value) || is_prototype)
        && (!x.in_code() || object.text().ends_with(".prototype"))
    {
        let owner = if object.field("property").text() == "prototype" {
            object.field("object")
        } else {
            object
        };
        let def = x.extension(owner.text());
        return x.within(def, n, |x| {
            let extended = x.read(owner);
            x.extend(extended);
            if is_prototype {
                let this = x.this();
                entries(x, value, this, ExprId::UNKNOWN);
                return extended;
            }
            let expected = x.part(extended, Part::Stored);
            x.expect(expected, value);
            function(x, property, n, value)
        });
    }
    let expected = if object.kind() == "this" && is_function(value) {
        let this = x.this();
        x.member_named(this, property.text())
    } else {
        ExprId::UNKNOWN
    };
    let value = x.read_as(expected, value);
    if object.kind() == "this" {
        let ty = Comment::of(x, n).ty(x, "type");
        x.field_of_this(property.text(), ty, value);
    } else if !x.assign(target.text(), value) {
        x.read(target);
    }
    value
}
