//! Functions, classes, and the assignments that define variables and types.

use super::{django, fixtures, last_name};
use crate::graph::{Kind, is_test_path};
use crate::index::facts::{ExprId, Part, Role};
use crate::index::reader::{Doc, Reader};
use crate::index::syntax::Node;

pub fn assignment(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let target = node.field("left");
    let ty = node.field("type");
    let value = node.field("right");
    if target.kind() == "identifier" && !reader.in_code() {
        if value.kind() == "assignment" {
            let shared = reader.read(value);
            reader.bind(Kind::Variable, target, ExprId::UNKNOWN, shared);
        } else if value.kind() == "call" && last_name(value) == "TypeVar" {
            let bound = value
                .field("arguments")
                .children()
                .filter(|given| given.field("name").text() == "bound");
            reader.type_parameter(target, bound);
        } else if last_name(ty.first()) == "TypeAlias" || is_type_expression(value) {
            let def = reader.define(Kind::Type, target, node, node.absent());
            reader.def(def).value = reader.on_behalf_of(def, node, |reader| reader.ty(value));
        } else if !target.text().starts_with("__") || reader.in_type() {
            reader.variable(kind_of_variable(reader, node), target, node, ty, value);
            if reader.in_type()
                && let Some(declared) = django::attribute_type(reader, value)
            {
                reader.store(reader.scope(), target.text(), declared, declared);
            }
        } else if value.kind() == "call" {
            reader.read(value);
        }
        return reader.lookup(target.text());
    }
    let ty = reader.ty(ty);
    let value = reader.read_as(ty, value);
    match target.kind() {
        "attribute" if target.field("object").text() == "self" => {
            let name = target.field("attribute");
            reader.assign_field(name.text(), name, ty, value);
        }
        "identifier" if ty != ExprId::UNKNOWN => reader.local(target.text(), ty, value),
        _ => bind(reader, target, value),
    }
    value
}

/// What an assignment outside any function defines.
fn kind_of_variable(reader: &Reader<'_>, assignment: Node<'_>) -> Kind {
    let name = assignment.field("left").text();
    let class = assignment.parent().parent().parent_if("class_definition");
    let is_enum = class.field("superclasses").children().any(|base| {
        let base = last_name(base);
        base.ends_with("Enum") || base.ends_with("Flag") || base.ends_with("Choices")
    });
    if is_enum && !name.starts_with('_') && assignment.field("right").exists() {
        Kind::Variant
    } else if name.contains(char::is_lowercase) || reader.in_type() && name.len() == 1 {
        Kind::Variable
    } else {
        Kind::Constant
    }
}

fn is_type_expression(value: Node<'_>) -> bool {
    value.kind() == "subscript"
        && matches!(
            last_name(value.field("value")),
            "Union" | "Optional" | "Callable" | "Annotated"
        )
}

pub fn bind(reader: &mut Reader<'_>, target: Node<'_>, value: ExprId) {
    match target.kind() {
        "identifier" if !reader.in_code() && target.parent().parent().kind() == "assignment" => {
            reader.bind(Kind::Variable, target, ExprId::UNKNOWN, value);
        }
        "identifier" if reader.assign(target.text(), value) => {}
        "identifier" => reader.local(target.text(), ExprId::UNKNOWN, value),
        "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" | "list" => {
            for (element, position) in target.children().zip(0..u16::MAX) {
                let part = reader.part(value, Part::Nth(position));
                bind(reader, element, part);
            }
        }
        "attribute" if target.field("object").text() == "self" => {
            let name = target.field("attribute");
            reader.assign_field(name.text(), name, ExprId::UNKNOWN, value);
        }
        "list_splat_pattern" | "as_pattern_target" => bind(reader, target.first(), value),
        _ => {
            reader.read(target);
        }
    }
}

fn decorators<'t>(definition: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    let decorated = definition.parent_if("decorated_definition");
    decorated
        .children()
        .filter(|child| child.kind() == "decorator")
        .map(Node::first)
}

fn decorate(reader: &mut Reader<'_>, definition: Node<'_>) {
    for decorator in decorators(definition) {
        if decorator.kind() == "call" {
            reader.read(decorator)
        } else {
            reader.call(decorator, [].into_iter())
        };
    }
}

pub fn function(reader: &mut Reader<'_>, node: Node<'_>) {
    let has =
        |names: &[&str]| decorators(node).any(|decorator| names.contains(&last_name(decorator)));
    if has(&["overload"]) {
        return;
    }
    let name = node.field("name");
    let body = node.field("body");
    let is_method = reader.in_type();
    let is_property =
        has(&["setter", "deleter"]) || decorators(node).any(|d| last_name(d).ends_with("property"));
    let kind = match name.text() {
        "__init__" if is_method => Kind::Constructor,
        _ if is_method && is_property => Kind::Property,
        _ => Kind::Function,
    };
    let def = reader.define(kind, name, node, body);
    reader.document(def, &docstring(body));
    reader.on_behalf_of(def, node, |reader| decorate(reader, node));
    reader.function_body(def, node, |reader| {
        let receiver = if !is_method || has(&["staticmethod"]) {
            None
        } else if has(&["classmethod"]) || name.text() == "__new__" {
            Some(reader.own_type())
        } else {
            Some(reader.this())
        };
        type_parameters(reader, node);
        // In `def copy(self: T) -> T` the variable stands for the receiver's type.
        let result = node.field("return_type");
        let first = node.field("parameters").first().field("type").text();
        let own = first
            .trim_end_matches(']')
            .rsplit('[')
            .next()
            .filter(|own| !own.is_empty());
        if receiver.is_some() && own == Some(result.text()) {
            let this = reader.this();
            reader.result_of(this);
        } else {
            reader.result(result);
        }
        parameters(reader, node.field("parameters"), receiver);
        if has(&["fixture"]) || name.text().starts_with("test") && is_test_path(reader.path) {
            for parameter in node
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
                    let value = fixtures::request(reader, name);
                    reader.assign(name.text(), value);
                }
            }
        }
        reader.children(body);
    });
    if has(&["fixture"]) {
        fixtures::provide(reader, def, node);
    }
    if has(&["contextmanager", "asynccontextmanager"]) {
        // `with` falls back to the manager itself, so the yielded value can stand for it.
        let generator = reader.def(def).value;
        reader.def(def).value = reader.part(generator, Part::Item);
    }
}

pub fn parameters(reader: &mut Reader<'_>, list: Node<'_>, mut receiver: Option<ExprId>) {
    for parameter in list
        .children()
        .filter(|parameter| !parameter.kind().ends_with("separator"))
    {
        let ty = parameter.field("type");
        let default = parameter.field("value");
        let name = if parameter.kind().ends_with("parameter") {
            parameter.first()
        } else {
            parameter
        };
        let default_value = reader.read(default);
        if name.kind().ends_with("splat_pattern") {
            let element = reader.ty_as(Role::ParameterType, ty);
            reader.rest_parameter(name.first(), element);
        } else if let Some(receiver) = receiver.take() {
            reader.local(name.text(), receiver, receiver);
        } else if reader.named_parameter(name, ty, default.exists()) == ExprId::UNKNOWN {
            let passed = reader.passed(name);
            let value = reader.either(default_value, passed);
            reader.assign(name.text(), value);
        }
    }
}

fn type_parameters(reader: &mut Reader<'_>, definition: Node<'_>) {
    for parameter in definition
        .field("type_parameters")
        .children()
        .map(Node::first)
    {
        reader.type_parameter(
            parameter.first().or(parameter),
            parameter.children().skip(1),
        );
    }
}

pub fn class_header(reader: &mut Reader<'_>, node: Node<'_>) {
    reader.document(reader.scope(), &docstring(node.field("body")));
    decorate(reader, node);
    type_parameters(reader, node);
    for base in node.field("superclasses").children() {
        match last_name(base.field("value").or(base)) {
            _ if let Some(combined) = django::combined_bases(base) => {
                reader.read(base);
                for class in combined {
                    reader.base(class);
                }
            }
            _ if base.kind() == "keyword_argument" => {
                reader.read(base);
            }
            "Generic" | "Protocol" => {
                // The class takes the module's type variables as its parameters.
                for name in base.fields("subscript") {
                    reader.type_parameter(name, [].into_iter());
                }
            }
            "object" | "ABC" => {}
            _ => reader.base(base),
        }
    }
}

pub fn docstring(body: Node<'_>) -> Doc {
    let string = body.child("expression_statement").first();
    let is_first = string.kind() == "string" && string.parent() == body.first();
    if is_first {
        Doc::new([string.child("string_content").text()])
    } else {
        Doc::default()
    }
}
