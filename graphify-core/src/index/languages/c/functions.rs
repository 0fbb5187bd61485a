//! Functions, their prototypes and their parameters.

use super::declarations::{confine, in_qualifier, template_parameters};
use super::declarators::{declared, last_name, signature};
use super::prepare::is_macro;
use crate::graph::Kind;
use crate::index::facts::ExprId;
use crate::index::reader::{Reader, one_line};
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

pub fn function(x: &mut Reader<'_>, n: Node<'_>, declarator: Node<'_>) {
    let (name, header, body) = (declared(declarator), signature(declarator), n.field("body"));
    let is_macro_call = !n.field("type").exists() && is_macro(name.text()) && !x.in_type();
    if x.in_code()
        || !header.exists()
        || !body.exists() && !n.field("type").exists() && is_macro(name.text())
    {
        // A macro that looks like a function: a loop, or a list of declarations.
        x.read(body);
        return;
    }
    in_qualifier(x, name, n, |x, qualifier| {
        let text = match last_name(name) {
            _ if is_macro_call => &one_line(header.text(), 100),
            cast if cast.kind() == "operator_cast" => cast.text_before(header).trim_end(),
            plain => plain.text(),
        };
        let owner = x.scope();
        let is_constructor =
            text == qualifier || x.in_type() && x.def(owner).name == Symbol::of(text);
        let kind = if is_constructor {
            Kind::Constructor
        } else {
            Kind::Function
        };
        let def = x.define_as(
            kind,
            text,
            name.line(),
            n,
            n.child("field_initializer_list").or(body),
        );
        let is_pure = n.field("default_value").exists() || n.has("pure_virtual_clause");
        x.def(def).is_abstract = is_pure;
        x.def(def).is_prototype = !is_pure && n.kind() != "function_definition";
        if body.exists() {
            confine(x, def, n);
        }
        x.function_body(def, n, |x| {
            template_parameters(x, n);
            x.result(
                header
                    .child("trailing_return_type")
                    .first()
                    .or(n.field("type")),
            );
            if is_macro_call && name.text().contains("TEST") {
                let fixture = x.lookup(header.field("parameters").first().text());
                x.wildcard(fixture);
            } else {
                parameters(x, header.field("parameters"));
            }
            x.other_children(n, &[n.field("type"), declarator]);
        });
    });
}

pub fn parameters(x: &mut Reader<'_>, list: Node<'_>) {
    for parameter in list
        .children()
        .filter(|parameter| parameter.text() != "void")
    {
        let name = declared(parameter.field("declarator").or(parameter));
        if parameter.kind().starts_with("variadic") {
            x.rest_parameter(name, ExprId::UNKNOWN);
        } else {
            x.named_parameter(
                name,
                parameter.field("type"),
                parameter.field("default_value").exists(),
            );
        }
    }
    if list.has("...") {
        x.rest_parameter(list.absent(), ExprId::UNKNOWN);
    }
}
