//! Functions, classes, and the assignments that define variables and types.

use super::{fixtures, last_name};
use crate::graph::{Kind, is_test_path};
use crate::index::facts::{ExprId, Part, Role};
use crate::index::reader::{Doc, Reader};
use crate::index::syntax::Node;

pub fn assignment(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    let (target, ty, value) = (n.field("left"), n.field("type"), n.field("right"));
    if target.kind() == "identifier" && !x.in_code() {
        if value.kind() == "assignment" {
            let shared = x.read(value);
            x.bind(Kind::Variable, target, ExprId::UNKNOWN, shared);
        } else if value.kind() == "call" && last_name(value) == "TypeVar" {
            let bound = value
                .field("arguments")
                .children()
                .filter(|given| given.field("name").text() == "bound");
            x.type_parameter(target, bound);
        } else if last_name(ty.first()) == "TypeAlias" || is_type_expression(value) {
            let def = x.define(Kind::Type, target, n, n.absent());
            x.def(def).value = x.on_behalf_of(def, n, |x| x.ty(value));
        } else if !target.text().starts_with("__") || x.in_type() {
            let is_constant = !x.in_type() && !target.text().contains(char::is_lowercase);
            x.variable(
                if is_constant {
                    Kind::Constant
                } else {
                    Kind::Variable
                },
                target,
                n,
                ty,
                value,
            );
        } else if value.kind() == "call" {
            x.read(value);
        }
        return x.lookup(target.text());
    }
    let ty = x.ty(ty);
    let value = x.read_as(ty, value);
    match target.kind() {
        "attribute" if target.field("object").text() == "self" => {
            x.field(target.field("attribute").text(), ty, value);
        }
        "identifier" if ty != ExprId::UNKNOWN => x.local(target.text(), ty, value),
        _ => bind(x, target, value),
    }
    value
}

fn is_type_expression(value: Node<'_>) -> bool {
    value.kind() == "subscript"
        && matches!(
            last_name(value.field("value")),
            "Union" | "Optional" | "Callable"
        )
}

pub fn bind(x: &mut Reader<'_>, target: Node<'_>, value: ExprId) {
    match target.kind() {
        "identifier" if !x.in_code() && target.parent().parent().kind() == "assignment" => {
            x.bind(Kind::Variable, target, ExprId::UNKNOWN, value);
        }
        "identifier" if x.assign(target.text(), value) => {}
        "identifier" => x.local(target.text(), ExprId::UNKNOWN, value),
        "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" | "list" => {
            for (element, position) in target.children().zip(0..u16::MAX) {
                let part = x.part(value, Part::Nth(position));
                bind(x, element, part);
            }
        }
        "list_splat_pattern" | "as_pattern_target" => bind(x, target.first(), value),
        _ => _ = x.read(target),
    }
}

fn decorators<'t>(definition: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    let decorated = definition.parent_if("decorated_definition");
    decorated
        .children()
        .filter(|child| child.kind() == "decorator")
        .map(Node::first)
}

fn decorate(x: &mut Reader<'_>, definition: Node<'_>) {
    for decorator in decorators(definition) {
        _ = if decorator.kind() == "call" {
            x.read(decorator)
        } else {
            x.call(decorator, [].into_iter())
        };
    }
}

pub fn function(x: &mut Reader<'_>, n: Node<'_>) {
    let has = |names: &[&str]| decorators(n).any(|decorator| names.contains(&last_name(decorator)));
    if has(&["overload"]) {
        return;
    }
    let (name, body, is_method) = (n.field("name"), n.field("body"), x.in_type());
    let is_property =
        has(&["setter", "deleter"]) || decorators(n).any(|d| last_name(d).ends_with("property"));
    let kind = match name.text() {
        "__init__" if is_method => Kind::Constructor,
        _ if is_method && is_property => Kind::Property,
        _ => Kind::Function,
    };
    let def = x.define(kind, name, n, body);
    x.document(def, &docstring(body));
    x.on_behalf_of(def, n, |x| decorate(x, n));
    x.function_body(def, n, |x| {
        let receiver = match is_method && !has(&["staticmethod"]) {
            true if has(&["classmethod"]) || name.text() == "__new__" => Some(x.own_type()),
            true => Some(x.this()),
            false => None,
        };
        type_parameters(x, n);
        // In `def copy(self: T) -> T` the variable stands for the receiver's type.
        let (result, first) = (
            n.field("return_type"),
            n.field("parameters").first().field("type").text(),
        );
        let own = first
            .trim_end_matches(']')
            .rsplit('[')
            .next()
            .filter(|own| !own.is_empty());
        if receiver.is_some() && own == Some(result.text()) {
            let this = x.this();
            x.result_of(this);
        } else {
            x.result(result);
        }
        parameters(x, n.field("parameters"), receiver);
        if has(&["fixture"]) || name.text().starts_with("test") && is_test_path(x.path) {
            for parameter in n
                .field("parameters")
                .children()
                .skip(usize::from(receiver.is_some()))
            {
                let name = if parameter.kind() == "typed_parameter" {
                    parameter.first()
                } else {
                    parameter
                };
                if name.kind() == "identifier" {
                    let value = fixtures::request(x, name);
                    x.assign(name.text(), value);
                }
            }
        }
        x.children(body);
    });
    if has(&["fixture"]) {
        fixtures::provide(x, def, n);
    }
    if has(&["contextmanager", "asynccontextmanager"]) {
        // `with` falls back to the manager itself, so the yielded value can stand for it.
        let generator = x.def(def).value;
        x.def(def).value = x.part(generator, Part::Item);
    }
}

pub fn parameters(x: &mut Reader<'_>, list: Node<'_>, mut receiver: Option<ExprId>) {
    for parameter in list
        .children()
        .filter(|parameter| !parameter.kind().ends_with("separator"))
    {
        let (ty, default) = (parameter.field("type"), parameter.field("value"));
        let name = if parameter.kind().ends_with("parameter") {
            parameter.first()
        } else {
            parameter
        };
        let default_value = x.read(default);
        if name.kind().ends_with("splat_pattern") {
            let element = x.ty_as(Role::ParameterType, ty);
            x.rest_parameter(name.first(), element);
        } else if let Some(receiver) = receiver.take() {
            x.local(name.text(), receiver, receiver);
        } else if x.named_parameter(name, ty, default.exists()) == ExprId::UNKNOWN {
            let passed = x.passed(name);
            let value = x.either(default_value, passed);
            x.assign(name.text(), value);
        }
    }
}

fn type_parameters(x: &mut Reader<'_>, definition: Node<'_>) {
    for parameter in definition
        .field("type_parameters")
        .children()
        .map(Node::first)
    {
        x.type_parameter(
            parameter.first().or(parameter),
            parameter.children().skip(1),
        );
    }
}

pub fn class_header(x: &mut Reader<'_>, n: Node<'_>) {
    x.document(x.scope(), &docstring(n.field("body")));
    decorate(x, n);
    type_parameters(x, n);
    for base in n.field("superclasses").children() {
        match last_name(base.field("value").or(base)) {
            _ if base.kind() == "keyword_argument" => _ = x.read(base),
            "Generic" | "Protocol" => {
                // The class takes the module's type variables as its parameters.
                base.fields("subscript")
                    .for_each(|name| x.type_parameter(name, [].into_iter()));
            }
            "object" | "ABC" => {}
            _ => x.base(base),
        }
    }
}

pub fn docstring(body: Node<'_>) -> Doc {
    let string = body.child("expression_statement").first();
    let is_first = string.kind() == "string" && string.parent() == body.first();
    Doc::new(is_first.then(|| string.child("string_content").text()))
}
