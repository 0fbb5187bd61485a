//! Objects that a framework builds from a description: Vue components and mixins, and the stores of
//! Pinia and Zustand.
//!
//! The description sorts members into sections such as `methods` and `actions`, or returns them from
//! a function. Either way they become members of one variable, which is also their `this`.

use super::functions::{define, pattern};
use super::syntax::{bare, callee_name, has_methods, is_function, returned_literal, takes_setter};
use super::values::{add_supertype, function_type, result_of};
use super::{globals, objects, vuex, wrappers};
use crate::graph::Kind;
use crate::index::facts::{DefId, DefKind, Expr, ExprId};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

fn key_of(entry: Node<'_>) -> Node<'_> {
    entry.field("key").or(entry.field("name")).or(entry)
}

/// The options in `defineComponent({..})` and its kin.
pub fn given_to_vue(call: Node<'_>) -> Node<'_> {
    let literal = bare(call.field("arguments").first());
    let is_vue = matches!(callee_name(call), "defineComponent" | "defineNuxtComponent")
        || call.field("function").text() == "Vue.extend";
    if is_vue && literal.kind() == "object" {
        literal
    } else {
        call.absent()
    }
}

/// A mixin is a plain object, known by its sections.
fn is_mixin(literal: Node<'_>) -> bool {
    let is_section = |entry: Node<'_>| {
        matches!(key_of(entry).text(), "methods" | "computed") && has_methods(entry.field("value"))
    };
    literal.kind() == "object" && literal.children().any(is_section)
}

/// The function in `create<State>()(persist((set, get) => ({..})))` that returns a Zustand store's members.
///
/// Projects wrap `create` in functions of their own, so it is known by its first parameter.
fn store_initializer(call: Node<'_>) -> Node<'_> {
    let mut inner = call;
    while inner.kind() == "call_expression" {
        inner = bare(description(inner));
    }
    let is_created = call.field("function").field("function").text() == "create"
        || call.field("function").text() == "create";
    if takes_setter(inner) || is_created && returned_literal(inner).exists() {
        inner
    } else {
        call.absent()
    }
}

/// The argument of a store's creator, or of its middleware, that describes the store.
fn description(call: Node<'_>) -> Node<'_> {
    let arguments = call.field("arguments");
    let function = arguments.children().find(|own| is_function(bare(*own)));
    match function {
        Some(function) => function,
        None if callee_name(call) == "defineStore" => arguments.last(),
        None => arguments.first(),
    }
}

pub fn describes_object(value: Node<'_>) -> bool {
    is_mixin(value)
        || value.kind() == "call_expression"
            && (callee_name(value) == "defineStore"
                || given_to_vue(value).exists()
                || store_initializer(value).exists())
}

/// Defines the variable that holds what `value` describes. A default export has no `name`.
pub fn define_object(
    reader: &mut Reader<'_>,
    name: Node<'_>,
    whole: Node<'_>,
    value: Node<'_>,
) -> ExprId {
    let options = given_to_vue(value);
    let kind = if options.exists() {
        Kind::Component
    } else {
        Kind::Constant
    };
    let def = define(reader, kind, name, whole, value);
    if options.or(value).kind() == "object" {
        globals::inherit_vue_members(reader, def);
        component(reader, def, whole, options.or(value));
    } else {
        reader.within(def, whole, |reader| store(reader, def, value));
    }
    reader.intern(Expr::Def(def))
}

/// Gives `def` the members that Vue's `options` describe.
pub fn component(reader: &mut Reader<'_>, def: DefId, whole: Node<'_>, options: Node<'_>) {
    reader.within(def, whole, |reader| sections(reader, def, options));
}

fn store(reader: &mut Reader<'_>, def: DefId, call: Node<'_>) {
    let this = reader.intern(Expr::Def(def));
    // The variable stands for both the hook and the store that it returns.
    let selector = function_type(reader, &[this], ExprId::UNKNOWN);
    let hook = reader.hidden(DefKind::Function, "");
    reader.def(hook).name = Symbol::CALL;
    reader.def(hook).operands = vec![selector];
    reader.def(hook).value = this;
    let getter = function_type(reader, &[], this);
    reader.alias("getState", getter);

    let initializer = store_initializer(call);
    let mut inner = call;
    while inner.kind() == "call_expression" {
        let arguments = inner.field("arguments");
        let description = description(inner);
        reader.types(inner.field("type_arguments").children());
        let others = arguments.children().filter(|other| *other != description);
        reader.block(|reader| reader.call(inner.field("function"), others));
        inner = bare(description);
    }
    if initializer.exists() {
        factory(reader, def, initializer, &[ExprId::UNKNOWN, getter]);
    } else if is_function(inner) {
        factory(reader, def, inner, &[]);
    } else if inner.kind() == "object" {
        sections(reader, def, inner);
    } else {
        reader.read(inner);
    }
}

fn sections(reader: &mut Reader<'_>, def: DefId, options: Node<'_>) {
    let this = reader.intern(Expr::Def(def));
    for entry in options.children() {
        let value = bare(entry.field("value").or(entry));
        let section = key_of(entry).text();
        match (section, value.kind()) {
            ("methods" | "computed" | "filters" | "actions" | "getters", "object") => {
                members(reader, section, value, this);
                // Tests and other mixins also reach them through the section.
                reader.alias(section, this);
            }
            ("data" | "setup" | "state", _) if is_function(value) => {
                factory(reader, def, value, &[]);
            }
            ("props" | "data" | "state", "object") => objects::state(reader, value, this),
            ("components", "object") => local_components(reader, value),
            ("mixins", "array") => {
                for mixin in value.children() {
                    let mixin = reader.read(mixin);
                    add_supertype(reader, def, mixin);
                }
            }
            ("extends", _) => {
                let base = reader.read(value);
                add_supertype(reader, def, base);
            }
            // A watcher is named after what it watches, and is no member.
            ("watch", "object") => reader.block(|reader| {
                reader.set_this(this);
                watchers(reader, value);
            }),
            _ => objects::entry(reader, entry, this, ExprId::UNKNOWN),
        }
    }
}

fn members(reader: &mut Reader<'_>, section: &str, literal: Node<'_>, this: ExprId) {
    let is_computed = matches!(section, "computed" | "getters");
    for entry in literal.children() {
        let value = bare(entry.field("value").or(entry));
        if entry.kind() == "spread_element" {
            for (name, member) in vuex::mapped(reader, entry.first()) {
                reader.alias(name, member);
            }
        }
        if !is_computed || !is_function(value) && value.kind() != "object" {
            objects::entry(reader, entry, this, ExprId::UNKNOWN);
            continue;
        }
        let body = value.field("body").or(value);
        let property = define(reader, Kind::Property, key_of(entry), entry, body);
        reader.function_body(property, entry, |reader| {
            reader.set_this(this);
            if is_function(value) {
                // Both Vue and Pinia also pass the object as an argument.
                function_inside(reader, value, &[this]);
            } else {
                watchers(reader, value);
            }
        });
    }
}

/// Reads the functions in an object as parts of the definition around it, with that one's `this`.
fn watchers(reader: &mut Reader<'_>, literal: Node<'_>) {
    for entry in literal.children() {
        let value = bare(entry.field("value").or(entry));
        if is_function(value) {
            reader.lambda(value, |reader| function_inside(reader, value, &[]));
        } else if value.kind() == "object" {
            watchers(reader, value);
        } else if value.kind() == "string" && key_of(entry).text() != "flush" {
            let this = reader.this();
            let method = reader.member_named(this, value.first().text());
            reader.invoke(method, value, [].into_iter());
        } else {
            reader.read(value);
        }
    }
}

fn declare_parameters(reader: &mut Reader<'_>, function: Node<'_>, values: &[ExprId]) {
    let parameters = function.field("parameters").children();
    for (position, parameter) in parameters.chain(function.fields("parameter")).enumerate() {
        let declared = reader.ty(parameter.field("type"));
        let given = values.get(position).copied().unwrap_or(ExprId::UNKNOWN);
        let value = reader.or_else(given, declared);
        pattern(reader, parameter.field("pattern").or(parameter), value);
    }
    reader.result(function.field("return_type"));
}

fn function_inside(reader: &mut Reader<'_>, function: Node<'_>, arguments: &[ExprId]) {
    declare_parameters(reader, function, arguments);
    let body = function.field("body");
    if body.kind() == "statement_block" {
        reader.children(body);
    } else {
        reader.returns(body);
    }
}

/// Reads a function whose returned object holds members of `def`.
fn factory(reader: &mut Reader<'_>, def: DefId, function: Node<'_>, arguments: &[ExprId]) {
    let this = reader.intern(Expr::Def(def));
    let literal = returned_literal(function);
    if !literal.exists() {
        let function = reader.lambda(function, |reader| {
            reader.set_this(this);
            function_inside(reader, function, arguments);
        });
        let returned = result_of(reader, function);
        return add_supertype(reader, def, returned);
    }
    reader.lambda(function, |reader| {
        reader.set_this(this);
        declare_parameters(reader, function, arguments);
        let body = function.field("body");
        if body.kind() == "statement_block" {
            reader.other_children(body, &[body.child("return_statement")]);
        }
        // The members are defined in here, where the function's own definitions are in scope.
        let returned = reader.hidden(DefKind::Variable, "");
        reader.within(returned, literal, |reader| {
            objects::state(reader, literal, this);
        });
        let returned = reader.intern(Expr::Def(returned));
        add_supertype(reader, def, returned);
    });
}

/// The section `components`, whose entries the template names as tags.
fn local_components(reader: &mut Reader<'_>, literal: Node<'_>) {
    for entry in literal.children() {
        let value = entry.field("value").or(entry);
        let mut component = reader.read(value);
        if wrappers::is_loader(value) {
            component = wrappers::loaded_by(reader, component);
        }
        let name = key_of(entry).text().trim_matches(['"', '\'']);
        reader.alias(&globals::pascal_case(name), component);
    }
}
