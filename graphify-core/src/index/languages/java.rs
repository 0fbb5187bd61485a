//! Java.

use std::sync::LazyLock;

use super::jvm;
use crate::graph::Kind;
use crate::index::facts::{Expr, ExprId, Form, Part, Role};
use crate::index::language::{Effect, FileScope, Language, Meaning, Rules};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::{Grammar, Node};

pub static JAVA: Language = Language {
    extensions: &["java"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_java::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "jvm",
        file_scope: FileScope::Global,
        implicit_self: true,
        overloads: true,
        strict_arity: true,
        separate_members: true,
        library: &[
            (Meaning::Optional, "Optional"),
            (
                Meaning::Map,
                "Map HashMap LinkedHashMap TreeMap ConcurrentMap ConcurrentHashMap SortedMap EnumMap",
            ),
            (
                Meaning::Map,
                "IdentityHashMap WeakHashMap NavigableMap Hashtable Entry",
            ),
            (
                Meaning::Method(Effect::Same),
                "filter sorted distinct limit skip parallel subList reversed clone",
            ),
            (
                Meaning::Method(Effect::Same),
                "forEach ifPresent removeIf anyMatch allMatch noneMatch sort valueOf",
            ),
            (
                Meaning::Method(Effect::Items),
                "iterator listIterator stream toList toArray descendingIterator",
            ),
            (Meaning::Method(Effect::Item), "next previous"),
            (
                Meaning::Method(Effect::Stored),
                "get remove set put pop peek poll take element getFirst getLast",
            ),
            (
                Meaning::Method(Effect::Stored),
                "removeFirst removeLast peekFirst peekLast pollFirst pollLast first",
            ),
            (
                Meaning::Method(Effect::Stored),
                "last orElse orElseGet orElseThrow getOrDefault computeIfAbsent getValue",
            ),
            (
                Meaning::Method(Effect::MaybeItem),
                "findFirst findAny min max",
            ),
            (Meaning::Method(Effect::Key), "getKey"),
            (Meaning::Method(Effect::Keys), "keySet"),
            (Meaning::Method(Effect::Values), "values"),
            (Meaning::Method(Effect::Pairs), "entrySet"),
            (Meaning::Method(Effect::Map), "map"),
            (Meaning::Method(Effect::FlatMap), "flatMap"),
            (
                Meaning::Method(Effect::Opaque),
                "toString substring trim toLowerCase toUpperCase append",
            ),
            (
                Meaning::Function(Effect::Same),
                "requireNonNull unmodifiableList unmodifiableSet unmodifiableMap copyOf",
            ),
            (
                Meaning::Function(Effect::Wrap),
                "of ofNullable singletonList",
            ),
            (Meaning::Iterates, "next iterator"),
        ],
        ..Rules::PLAIN
    },
};

fn read(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    match n.kind() {
        "type_identifier" if n.text() == "var" => {}
        "identifier" | "type_identifier" => return x.name(n),
        "this" => return x.this(),
        "super" => return x.parent_instance(),
        "field_access" if n.field("field").kind() == "this" => return x.ty(n.field("object")),
        "field_access" => return x.access(n, "object", "field"),
        "scoped_identifier" | "scoped_type_identifier" => {
            let object = x.type_name(n.first());
            return x.path(object, n.last());
        }
        "method_invocation" => {
            let (object, name) = (n.field("object"), n.field("name"));
            let callee = if object.exists() {
                x.access(n, "object", "name")
            } else {
                x.free_name(name)
            };
            return x.invoke(callee, name, n.field("arguments").children());
        }
        "method_reference" => {
            let object = x.read(n.first());
            return if n.nth(1).exists() {
                x.path(object, n.last())
            } else {
                object
            };
        }
        "object_creation_expression" => return creation(x, n),
        "explicit_constructor_invocation" => {
            let object = x.read(n.field("constructor"));
            let constructor = x.member_named(object, "<init>");
            x.invoke(
                constructor,
                n.field("constructor"),
                n.field("arguments").children(),
            );
        }
        "array_access" => return x.index(n, n.field("array")),
        "cast_expression" => {
            let ty = x.ty(n.field("type"));
            x.read_as(ty, n.field("value"));
            return ty;
        }
        "array_creation_expression" => {
            x.other_children(n, &[n.field("type")]);
            return x.array_of(n.field("type"));
        }
        "class_literal" => {
            let class = x.ty(n.first());
            return x.builtin(Symbol::of("Class"), &[class]);
        }
        "parenthesized_expression" | "assignment_expression" => return x.last_child(n),
        "ternary_expression" => {
            x.read(n.field("condition"));
            return x.any_of([n.field("consequence"), n.field("alternative")]);
        }
        "binary_expression" => {
            let operands = x.values(n.children());
            let string = x.literal("String");
            return if n.has("+") && operands.contains(&string) {
                string
            } else {
                x.literal("<number>")
            };
        }
        "string_literal" => return x.literal("String"),
        "character_literal" => return x.literal("char"),
        "decimal_integer_literal" => return x.literal("int"),
        "true" | "false" => return x.literal("boolean"),
        "integral_type" | "floating_point_type" | "boolean_type" => return x.literal(n.text()),
        "generic_type" => return x.generic(n.first(), n.last().children()),
        "array_type" => return x.array_of(n.field("element")),
        "wildcard" | "annotated_type" => return x.ty(n.last()),
        "catch_type" => return x.any_of(n.children()),
        "lambda_expression" => {
            return x.lambda(n, |x| {
                parameters(x, n);
                x.returns(n.field("body"));
            });
        }
        "block"
        | "for_statement"
        | "try_with_resources_statement"
        | "catch_clause"
        | "switch_block"
        | "switch_rule" => {
            x.block(|x| x.children(n));
        }
        "enhanced_for_statement" => x.block(|x| {
            let (ty, item) = (
                x.ty(n.field("type")),
                x.part_of(n.field("value"), Part::Item),
            );
            x.local(n.field("name").text(), ty, item);
            x.read(n.field("body"));
        }),
        "instanceof_expression"
        | "catch_formal_parameter"
        | "type_pattern"
        | "record_pattern_component" => {
            x.read(n.field("left"));
            x.read(n.field("pattern"));
            let ty = x.ty(n.field("right").or(n.child("catch_type")).or(n.first()));
            x.local(
                n.field("name")
                    .or(if n.has("instanceof") {
                        n.absent()
                    } else {
                        n.last()
                    })
                    .text(),
                ty,
                ty,
            );
        }
        "resource" if n.field("name").exists() => variable(x, n, n),
        "local_variable_declaration" | "field_declaration" | "constant_declaration" => {
            n.fields("declarator")
                .for_each(|declarator| variable(x, n, declarator));
        }
        "return_statement" => _ = x.returns(n.first()),
        "annotation" | "marker_annotation" => {
            x.ty(n.field("name"));
            n.field("arguments")
                .children()
                .for_each(|pair| _ = x.read(pair.field("value").or(pair)));
        }
        "labeled_statement" => _ = x.read(n.last()),
        "break_statement" | "continue_statement" | "module_declaration" => {}
        _ => declaration(x, n),
    }
    ExprId::UNKNOWN
}

fn declaration(x: &mut Reader<'_>, n: Node<'_>) {
    match n.kind() {
        "class_declaration" | "record_declaration" => class(x, Kind::Class, n),
        "interface_declaration" | "annotation_type_declaration" => class(x, Kind::Interface, n),
        "enum_declaration" => class(x, Kind::Enum, n),
        "enum_constant" => {
            let def = x.define(
                Kind::Variant,
                n.field("name"),
                n,
                n.field("arguments").or(n.field("body")),
            );
            x.within(def, n, |x| x.other_children(n, &[n.field("name")]));
        }
        "method_declaration" | "annotation_type_element_declaration" => {
            function(x, Kind::Method, n)
        }
        "constructor_declaration" | "compact_constructor_declaration" => {
            function(x, Kind::Constructor, n)
        }
        "package_declaration" => x.enter_namespace(n.last().text().split('.'), Form::Qualifier),
        "import_declaration" => {
            jvm::import(x, n, (!n.has("asterisk")).then(|| n.first().field("name")))
        }
        _ => _ = x.children(n),
    }
}

fn variable(x: &mut Reader<'_>, declaration: Node<'_>, declarator: Node<'_>) {
    let modifiers = declaration.child("modifiers");
    let is_constant = modifiers.has("static") && modifiers.has("final")
        || declaration.kind() == "constant_declaration";
    let kind = if is_constant {
        Kind::Constant
    } else {
        Kind::Variable
    };
    x.read(modifiers);
    // The signature ends where the first value begins.
    let (name, value) = (declarator.field("name"), declarator.field("value"));
    let whole = if declaration.fields("declarator").nth(1).is_some() {
        declarator
    } else {
        declaration
    };
    x.variable(kind, name, whole, declaration.field("type"), value);
}

fn creation(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    let (ty, body) = (n.field("type"), n.child("class_body"));
    let class = x.type_name(if ty.kind() == "generic_type" {
        ty.first()
    } else {
        ty
    });
    let made = x.invoke(class, ty, n.field("arguments").children());
    if body.exists() {
        let def = x.hidden(Form::Type, "");
        x.within(def, n, |x| {
            x.base(ty);
            x.children(body);
        });
        let anonymous = x.intern(Expr::Def(def));
        return x.instance(anonymous);
    }
    let declared = if ty.last().first().exists() {
        x.ty(ty)
    } else {
        x.instance(class)
    };
    x.either(declared, made)
}

fn type_parameters(x: &mut Reader<'_>, n: Node<'_>) {
    for parameter in n.field("type_parameters").children() {
        x.type_parameter(
            parameter.child("type_identifier"),
            parameter.child("type_bound").children(),
        );
    }
}

fn class(x: &mut Reader<'_>, kind: Kind, n: Node<'_>) {
    x.class(kind, n, |x| {
        x.read(n.child("modifiers"));
        type_parameters(x, n);
        let interfaces = n
            .field("interfaces")
            .or(n.child("extends_interfaces"))
            .first()
            .children();
        n.field("superclass")
            .children()
            .chain(interfaces)
            .for_each(|base| x.base(base));
        // A record's components are both fields and accessors.
        for component in n.field("parameters").children() {
            let (name, ty) = (
                component.field("name").text(),
                x.ty_as(Role::FieldType, component.field("type")),
            );
            x.field(name, ty, ty);
            let accessor = x.hidden(Form::Function, name);
            x.def(accessor).value = ty;
        }
    });
}

fn function(x: &mut Reader<'_>, kind: Kind, n: Node<'_>) {
    x.function(kind, n, |x| {
        x.read(n.child("modifiers"));
        type_parameters(x, n);
        parameters(x, n);
        x.result(n.field("type"));
        x.types(n.child("throws").children());
    });
}

fn parameters(x: &mut Reader<'_>, n: Node<'_>) {
    let list = n.field("parameters");
    for parameter in list
        .children()
        .chain((list.kind() == "identifier").then_some(list))
    {
        if parameter.kind() == "spread_parameter" {
            let ty = parameter
                .children()
                .find(|child| child.kind() != "modifiers")
                .unwrap_or(n.absent());
            let element = x.ty_as(Role::ParameterType, ty);
            x.rest_parameter(parameter.last().field("name"), element);
        } else {
            x.named_parameter(
                parameter.field("name").or(parameter),
                parameter.field("type"),
                false,
            );
        }
    }
}
