//! Java.

use std::sync::LazyLock;

use super::{jvm, lombok};
use crate::graph::Kind;
use crate::index::facts::{DefKind, Expr, ExprId, Part, Role};
use crate::index::language::{
    Effect, FileScope, Language, Meaning, MemberNames, MemberScope, Overloading, Rules,
};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::{Grammar, Node};

pub static JAVA: Language = Language {
    extensions: &["java"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_java::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "jvm",
        is_dependency: jvm::is_dependency,
        generic_bases: jvm::BASES,
        file_scope: FileScope::Global,
        member_scope: MemberScope::ImplicitSelf,
        member_names: MemberNames::Separate,
        overloading: Overloading::ByTypeAndCount,
        library: &[
            (Meaning::Top, "Object"),
            (Meaning::Scalar, "String boolean"),
            (Meaning::Number, "byte short char int long float double"),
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
            (Meaning::Advances, "next"),
            (Meaning::Iterates, "iterator"),
        ],
        ..Rules::PLAIN
    },
};

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "type_identifier" if node.text() == "var" => {}
        "identifier" | "type_identifier" => return reader.name(node),
        "this" => return reader.this(),
        "super" => return reader.parent_instance(),
        "field_access" if node.field("field").kind() == "this" => {
            return reader.ty(node.field("object"));
        }
        "field_access" => return reader.access(node, "object", "field"),
        "scoped_identifier" | "scoped_type_identifier" => {
            let object = reader.type_name(node.first());
            return reader.path(object, node.last());
        }
        "method_invocation" => {
            let object = node.field("object");
            let name = node.field("name");
            let callee = if object.exists() {
                reader.access(node, "object", "name")
            } else {
                reader.free_name(name)
            };
            return reader.invoke(callee, name, node.field("arguments").children());
        }
        "method_reference" => {
            let object = reader.read(node.first());
            return if node.nth(1).exists() {
                reader.path(object, node.last())
            } else {
                object
            };
        }
        "object_creation_expression" => return creation(reader, node),
        "explicit_constructor_invocation" => {
            let object = reader.read(node.field("constructor"));
            let constructor = reader.member_named(object, "<init>");
            reader.invoke(
                constructor,
                node.field("constructor"),
                node.field("arguments").children(),
            );
        }
        "array_access" => return reader.index(node, node.field("array")),
        "cast_expression" => {
            let ty = reader.ty(node.field("type"));
            reader.read_as(ty, node.field("value"));
            return ty;
        }
        "array_creation_expression" => {
            reader.other_children(node, &[node.field("type")]);
            return reader.array_of(node.field("type"));
        }
        "class_literal" => {
            let class = reader.ty(node.first());
            return reader.builtin(Symbol::of("Class"), &[class]);
        }
        "parenthesized_expression" | "assignment_expression" => return reader.last_child(node),
        "ternary_expression" => {
            reader.read(node.field("condition"));
            return reader.any_of([node.field("consequence"), node.field("alternative")]);
        }
        "binary_expression" => {
            let operands = reader.values(node.children());
            let string = reader.literal("String");
            return match node.field("operator").text() {
                "+" if operands.contains(&string) => string,
                "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" => reader.literal("boolean"),
                _ => operands.first().copied().unwrap_or(ExprId::UNKNOWN),
            };
        }
        "string_literal" => return reader.literal("String"),
        "character_literal" => return reader.literal("char"),
        "decimal_integer_literal" if node.text().ends_with(['l', 'L']) => {
            return reader.literal("long");
        }
        "decimal_integer_literal" => return reader.literal("int"),
        "true" | "false" => return reader.literal("boolean"),
        "integral_type" | "floating_point_type" | "boolean_type" => {
            return reader.literal(node.text());
        }
        "generic_type" => return reader.generic(node.first(), node.last().children()),
        "array_type" => return reader.array_of(node.field("element")),
        "wildcard" | "annotated_type" => return reader.ty(node.last()),
        "catch_type" => return reader.any_of(node.children()),
        "lambda_expression" => {
            return reader.lambda(node, |reader| {
                parameters(reader, node);
                reader.returns(node.field("body"));
            });
        }
        "block"
        | "for_statement"
        | "try_with_resources_statement"
        | "catch_clause"
        | "switch_block"
        | "switch_rule" => {
            reader.block(|reader| reader.children(node));
        }
        "enhanced_for_statement" => reader.block(|reader| {
            let ty = reader.ty(node.field("type"));
            let item = reader.part_of(node.field("value"), Part::Item);
            reader.local(node.field("name").text(), ty, item);
            reader.read(node.field("body"));
        }),
        "instanceof_expression"
        | "catch_formal_parameter"
        | "type_pattern"
        | "record_pattern_component" => {
            reader.read(node.field("left"));
            reader.read(node.field("pattern"));
            let ty = reader.ty(node
                .field("right")
                .or(node.child("catch_type"))
                .or(node.first()));
            reader.local(
                node.field("name")
                    .or(if node.has("instanceof") {
                        node.absent()
                    } else {
                        node.last()
                    })
                    .text(),
                ty,
                ty,
            );
        }
        "resource" if node.field("name").exists() => variable(reader, node, node),
        "local_variable_declaration" | "field_declaration" | "constant_declaration" => {
            for declarator in node.fields("declarator") {
                variable(reader, node, declarator);
            }
        }
        "return_statement" => {
            reader.returns(node.first());
        }
        "annotation" | "marker_annotation" => {
            reader.ty(node.field("name"));
            for pair in node.field("arguments").children() {
                reader.read(pair.field("value").or(pair));
            }
        }
        "labeled_statement" => {
            reader.read(node.last());
        }
        "break_statement" | "continue_statement" | "module_declaration" => {}
        _ => declaration(reader, node),
    }
    ExprId::UNKNOWN
}

fn declaration(reader: &mut Reader<'_>, node: Node<'_>) {
    match node.kind() {
        "class_declaration" | "record_declaration" => class(reader, Kind::Class, node),
        "interface_declaration" | "annotation_type_declaration" => {
            class(reader, Kind::Interface, node)
        }
        "enum_declaration" => class(reader, Kind::Enum, node),
        "enum_constant" => {
            let def = reader.define(
                Kind::Variant,
                node.field("name"),
                node,
                node.field("arguments").or(node.field("body")),
            );
            reader.within(def, node, |reader| {
                reader.other_children(node, &[node.field("name")])
            });
        }
        "method_declaration" | "annotation_type_element_declaration" => {
            function(reader, Kind::Method, node)
        }
        "constructor_declaration" | "compact_constructor_declaration" => {
            function(reader, Kind::Constructor, node)
        }
        "package_declaration" => {
            reader.enter_namespace(node.last().text().split('.'), DefKind::Qualifier)
        }
        "import_declaration" => jvm::import(
            reader,
            node,
            (!node.has("asterisk")).then(|| node.first().field("name")),
        ),
        _ => {
            reader.children(node);
        }
    }
}

fn variable(reader: &mut Reader<'_>, declaration: Node<'_>, declarator: Node<'_>) {
    let modifiers = declaration.child("modifiers");
    let is_constant = modifiers.has("static") && modifiers.has("final")
        || declaration.kind() == "constant_declaration";
    let kind = if is_constant {
        Kind::Constant
    } else {
        Kind::Variable
    };
    reader.read(modifiers);
    // The signature ends where the first value begins.
    let name = declarator.field("name");
    let value = declarator.field("value");
    let whole = if declaration.fields("declarator").nth(1).is_some() {
        declarator
    } else {
        declaration
    };
    reader.variable(kind, name, whole, declaration.field("type"), value);
}

fn creation(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let ty = node.field("type");
    let body = node.child("class_body");
    let class = reader.type_name(if ty.kind() == "generic_type" {
        ty.first()
    } else {
        ty
    });
    let made = reader.invoke(class, ty, node.field("arguments").children());
    if body.exists() {
        let def = reader.hidden(DefKind::Type, "");
        reader.within(def, node, |reader| {
            reader.base(ty);
            reader.children(body);
        });
        let anonymous = reader.intern(Expr::Def(def));
        return reader.instance(anonymous);
    }
    let declared = if ty.last().first().exists() {
        reader.ty(ty)
    } else {
        reader.instance(class)
    };
    reader.either(declared, made)
}

fn type_parameters(reader: &mut Reader<'_>, node: Node<'_>) {
    for parameter in node.field("type_parameters").children() {
        reader.type_parameter(
            parameter.child("type_identifier"),
            parameter.child("type_bound").children(),
        );
    }
}

fn class(reader: &mut Reader<'_>, kind: Kind, node: Node<'_>) {
    reader.class(kind, node, |reader| {
        reader.read(node.child("modifiers"));
        type_parameters(reader, node);
        let interfaces = node
            .field("interfaces")
            .or(node.child("extends_interfaces"))
            .first()
            .children();
        for base in node.field("superclass").children().chain(interfaces) {
            reader.base(base);
        }
        // A record's components are both fields and accessors.
        for component in node.field("parameters").children() {
            let name = component.field("name");
            let ty = reader.ty_as(Role::FieldType, component.field("type"));
            reader.declare_field(name, component, ty, ty);
            let this = reader.this();
            let field = reader.member_named(this, name.text());
            reader.getter(name.text(), field);
        }
        lombok::generate(reader, node);
    });
}

fn function(reader: &mut Reader<'_>, kind: Kind, node: Node<'_>) {
    reader.function(kind, node, |reader| {
        reader.read(node.child("modifiers"));
        type_parameters(reader, node);
        parameters(reader, node);
        reader.result(node.field("type"));
        reader.types(node.child("throws").children());
    });
}

fn parameters(reader: &mut Reader<'_>, node: Node<'_>) {
    let list = node.field("parameters");
    // A lambda's only parameter needs no list around it.
    if list.kind() == "identifier" {
        reader.named_parameter(list, list.absent(), false);
    }
    for parameter in list.children() {
        if parameter.kind() == "spread_parameter" {
            let ty = parameter
                .children()
                .find(|child| child.kind() != "modifiers")
                .unwrap_or(node.absent());
            let element = reader.ty_as(Role::ParameterType, ty);
            reader.rest_parameter(parameter.last().field("name"), element);
        } else {
            reader.named_parameter(
                parameter.field("name").or(parameter),
                parameter.field("type"),
                false,
            );
        }
    }
}
