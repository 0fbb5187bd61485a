//! Functions, their parameters, and the patterns that parameters and variables are written as.

use super::jsdoc::Comment;
use super::syntax::name_of_file;
use crate::graph::Kind;
use crate::index::facts::{DefId, DefKind, Expr, ExprId, Part, Role};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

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
    let listed = node.field("parameters").children();
    for own in listed.chain(node.fields("parameter")) {
        parameter(reader, own, comment);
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

/// Reads a parameter of the function that has `comment` above it.
fn parameter(reader: &mut Reader<'_>, node: Node<'_>, comment: Comment<'_>) {
    let target = node.field("pattern").or(node);
    let annotation = node.field("type");
    reader.children(node.child("decorator"));
    if target.kind() == "rest_pattern" {
        let all = reader.ty_as(Role::ParameterType, annotation);
        let element = reader.part(all, Part::Item);
        return reader.rest_parameter(target.first(), element);
    }
    if target.kind() == "this" {
        let this = reader.ty(annotation);
        return reader.set_this(this);
    }
    let name = target.field("left").or(target);
    let ty = if annotation.exists() {
        reader.ty_as(Role::ParameterType, annotation)
    } else {
        comment.parameter(reader, name.text())
    };
    let default = node.field("value");
    let is_optional = node.kind() != "required_parameter" || default.exists();
    let declared = reader.parameter_of(ty, is_optional);
    let default = reader.read(default);
    // Without any type, it is what the function's callers give.
    let passed = if declared == ExprId::UNKNOWN && !node.has("type_annotation") {
        reader.passed(name)
    } else {
        ExprId::UNKNOWN
    };
    let given = reader.either(passed, default);
    let value = reader.or_else(declared, given);
    if target.kind() == "identifier" && ty != ExprId::UNKNOWN {
        reader.local(target.text(), declared, value);
    } else {
        pattern(reader, target, value);
    }
    // `constructor(private store: Store)` also declares a field.
    if node.has("accessibility_modifier") || node.has("readonly") {
        reader.declare_field(name, node, declared, value);
    }
}

pub fn type_parameters(reader: &mut Reader<'_>, node: Node<'_>) {
    Comment::of(reader, node).declare_templates(reader);
    for parameter in node.field("type_parameters").children() {
        reader.type_parameter(parameter.field("name"), parameter.fields("constraint"));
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
