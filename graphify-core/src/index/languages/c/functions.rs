//! Functions, their prototypes and their parameters.

use super::declarators::{declared, last_name, signature};
use super::scopes::{confine, in_qualifier, template_parameters, with_constness};
use super::words::{is_in_capitals, is_macro};
use crate::graph::Kind;
use crate::index::facts::{Expr, ExprId};
use crate::index::reader::{Reader, one_line};
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

pub fn function(reader: &mut Reader<'_>, node: Node<'_>, declarator: Node<'_>) {
    let name = declared(declarator);
    let header = signature(declarator);
    // In `int PRIVATE(length)(char *text)`, a macro makes the name.
    let outer = header.parent_if("function_declarator");
    let is_wrapped = outer.exists() && is_in_capitals(name.text());
    let body = node.field("body");
    let is_macro_call = !node.field("type").exists() && is_macro(name.text()) && !reader.in_type();
    if reader.in_code()
        || !header.exists()
        || !body.exists() && !node.field("type").exists() && is_macro(name.text())
    {
        // A macro that looks like a function: a loop, or a list of declarations.
        reader.read(body);
        return;
    }
    in_qualifier(reader, name, node, |reader, qualifier| {
        let text = match last_name(name) {
            _ if is_wrapped => header.text(),
            _ if is_macro_call => &one_line(header.text(), 100),
            cast if cast.kind() == "operator_cast" => cast.text_before(header).trim_end(),
            plain => plain.text(),
        };
        let owner = reader.scope();
        let is_constructor =
            text == qualifier || reader.in_type() && reader.def(owner).name == Symbol::of(text);
        let kind = if is_constructor {
            Kind::Constructor
        } else {
            Kind::Function
        };
        let def = reader.define_as(
            kind,
            text,
            name.line(),
            node,
            node.child("field_initializer_list").or(body),
        );
        let is_pure = node.field("default_value").exists() || node.has("pure_virtual_clause");
        reader.def(def).is_abstract = is_pure;
        reader.def(def).is_const = header.child("type_qualifier").text() == "const";
        reader.def(def).is_prototype = !is_pure && node.kind() != "function_definition";
        if body.exists() {
            confine(reader, def, node);
        }
        if text == "operator()" {
            reader.call_operator(def);
        }
        reader.function_body(def, node, |reader| {
            template_parameters(reader, node);
            if reader.def(def).is_const {
                let this = reader.this();
                let this = reader.intern(Expr::Constant(this));
                reader.set_this(this);
            }
            reader.result(
                header
                    .child("trailing_return_type")
                    .first()
                    .or(node.field("type")),
            );
            if is_macro_call && name.text().contains("TEST") {
                let fixture = reader.lookup(header.field("parameters").first().text());
                reader.wildcard(fixture);
            } else {
                let header = if is_wrapped { outer } else { header };
                parameters(reader, header.field("parameters"));
            }
            reader.other_children(node, &[node.field("type"), declarator]);
        });
    });
}

pub fn parameters(reader: &mut Reader<'_>, list: Node<'_>) {
    for parameter in list
        .children()
        .filter(|parameter| parameter.text() != "void")
    {
        let name = declared(parameter.field("declarator").or(parameter));
        if parameter.kind().starts_with("variadic") {
            reader.rest_parameter(name, ExprId::UNKNOWN);
        } else {
            let is_optional = parameter.field("default_value").exists();
            let ty = reader.parameter(parameter.field("type"), is_optional);
            let ty = with_constness(reader, parameter, ty);
            reader.local(name.text(), ty, ty);
        }
    }
    if list.has("...") {
        reader.rest_parameter(list.absent(), ExprId::UNKNOWN);
    }
}
