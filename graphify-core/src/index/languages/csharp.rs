//! C#.

use std::sync::LazyLock;

use super::tokens::{Blanked, tokens};
use crate::graph::Kind;
use crate::index::facts::{DefKind, Expr, ExprId, Part, Role};
use crate::index::language::{
    Effect, FileScope, Language, Meaning, MemberScope, Overloading, Rules, TypeBodies,
};
use crate::index::reader::Reader;
use crate::index::syntax::{Grammar, Node};

pub static CSHARP: Language = Language {
    extensions: &["cs", "csx"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_c_sharp::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "csharp",
        file_scope: FileScope::Global,
        member_scope: MemberScope::ImplicitSelf,
        type_bodies: TypeBodies::Open,
        overloading: Overloading::ByTypeAndCount,
        prepare,
        library: &[
            (Meaning::Untyped, "dynamic"),
            (Meaning::Transparent, "Task ValueTask Nullable"),
            (
                Meaning::Map,
                "Dictionary IDictionary IReadOnlyDictionary ConcurrentDictionary SortedDictionary",
            ),
            (
                Meaning::Method(Effect::Items),
                "Where OrderBy ThenBy ToList ToArray Distinct Skip Take ForEach Any All",
            ),
            (
                Meaning::Method(Effect::Item),
                "First FirstOrDefault Last LastOrDefault Single SingleOrDefault Find Pop Peek Dequeue",
            ),
            (Meaning::Method(Effect::Values), "Values"),
            (Meaning::Method(Effect::Map), "Select"),
            (Meaning::Method(Effect::FlatMap), "SelectMany"),
            (Meaning::Indexes, "this[]"),
        ],
        ..Rules::PLAIN
    },
};

fn prepare(source: &str) -> Option<String> {
    let mut text = source.contains("#if").then(|| Blanked::new(source))?;
    text.flatten_conditionals(tokens(source), |last| {
        matches!(last, ";" | "{" | "}" | "," | "]")
    });
    text.finish()
}

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "identifier" => return reader.name(node),
        "this" => return reader.this(),
        "base" => return reader.parent_instance(),
        "predefined_type" => return reader.literal(node.text()),
        "string_literal" => return reader.literal("string"),
        "integer_literal" => return reader.literal("int"),
        "boolean_literal" => return reader.literal("bool"),
        "generic_name" if reader.in_annotation() => {
            return reader.generic(node.first(), node.last().children());
        }
        "generic_name" => {
            reader.types(node.last().children());
            return reader.read(node.first());
        }
        "qualified_name" => {
            let object = reader.type_name(node.field("qualifier"));
            return reader.path(object, plain(node.field("name")));
        }
        "member_access_expression" | "member_binding_expression" => {
            reader.types(node.field("name").child("type_argument_list").children());
            let object = if node.field("expression").exists() {
                reader.read(node.field("expression"))
            } else {
                reader.lookup_local("?")
            };
            return reader.member(object, plain(node.field("name")));
        }
        "conditional_access_expression" => {
            let object = reader.read(node.field("condition"));
            reader.local("?", ExprId::UNKNOWN, object);
            return reader.read(node.last());
        }
        "invocation_expression"
            if node.field("function").field("name").text() == "ConfigureAwait" =>
        {
            return reader.read(node.field("function").field("expression"));
        }
        "invocation_expression" => {
            return reader.call(node.field("function"), node.field("arguments").children());
        }
        "object_creation_expression" | "implicit_object_creation_expression" => {
            let ty = if node.field("type").exists() {
                reader.ty(node.field("type"))
            } else {
                reader.expected_of(node).unwrap_or(ExprId::UNKNOWN)
            };
            let class = match *reader.expr(ty) {
                Expr::Instance(named) | Expr::Generic { base: named, .. } => named,
                _ => reader.intern(Expr::ClassOf(ty)),
            };
            reader.invoke(
                class,
                node.field("type").or(node.first()),
                node.child("argument_list").children(),
            );
            for entry in node.child("initializer_expression").children() {
                if entry.kind() == "assignment_expression" {
                    reader.write_member(ty, entry.field("left"));
                    reader.read(entry.field("right"));
                } else {
                    reader.read(entry);
                }
            }
            return ty;
        }
        "constructor_initializer" => {
            let object = if node.has("base") {
                reader.parent_instance()
            } else {
                reader.this()
            };
            let constructor = reader.member_named(object, "<init>");
            reader.invoke(constructor, node, node.child("argument_list").children());
        }
        "element_access_expression" => return reader.index(node, node.field("expression")),
        "cast_expression" | "as_expression" => {
            reader.read(node.field("value").or(node.field("left")));
            return reader.ty(node.field("type").or(node.field("right")));
        }
        "argument" | "attribute_argument" => {
            return reader.read(node.all_children().last().unwrap_or(node.absent()));
        }
        "parenthesized_expression"
        | "await_expression"
        | "postfix_unary_expression"
        | "assignment_expression"
        | "arrow_expression_clause"
        | "nullable_type" => return reader.last_child(node),
        "binary_expression" if node.has("??") => return reader.any_of(node.children()),
        "array_type" => return reader.array_of(node.field("type")),
        "typeof_expression" | "attribute" => {
            reader.ty(node.first());
            reader.other_children(node, &[node.first()]);
        }
        "lambda_expression" | "anonymous_method_expression" => {
            return reader.lambda(node, |reader| {
                parameters(reader, node.field("parameters"));
                reader.returns(node.last());
            });
        }
        "block"
        | "for_statement"
        | "using_statement"
        | "catch_clause"
        | "switch_expression_arm" => {
            reader.block(|reader| reader.children(node));
        }
        "foreach_statement" => reader.block(|reader| {
            let ty = reader.ty(node.field("type"));
            let item = reader.part_of(node.field("right"), Part::Item);
            reader.local(node.field("left").text(), ty, item);
            reader.read(node.field("body"));
        }),
        "declaration_expression" | "declaration_pattern" | "catch_declaration" => {
            let ty = reader.ty(node.field("type"));
            reader.local(node.field("name").text(), ty, ty);
        }
        "return_statement" => {
            reader.returns(node.first());
        }
        _ => declaration(reader, node),
    }
    ExprId::UNKNOWN
}

/// A name without its type arguments.
fn plain(name: Node<'_>) -> Node<'_> {
    name.first().or(name)
}

fn declaration(reader: &mut Reader<'_>, node: Node<'_>) {
    let name = node.field("name");
    match node.kind() {
        "class_declaration" | "record_declaration" => class(reader, Kind::Class, node),
        "struct_declaration" => class(reader, Kind::Struct, node),
        "interface_declaration" => class(reader, Kind::Interface, node),
        "enum_declaration" => class(reader, Kind::Enum, node),
        "enum_member_declaration" => {
            reader.define(Kind::Variant, name, node, node.field("value"));
        }
        "delegate_declaration" => {
            let def = reader.define(Kind::Type, name, node, node.absent());
            reader.def(def).value = reader.within(def, node, |reader| {
                reader.lambda(node, |reader| header(reader, node))
            });
        }
        "method_declaration" | "local_function_statement" => {
            function(reader, Kind::Function, name.text(), node)
        }
        "constructor_declaration" => function(reader, Kind::Constructor, name.text(), node),
        "destructor_declaration" => {
            function(reader, Kind::Method, &format!("~{}", name.text()), node)
        }
        "operator_declaration" | "conversion_operator_declaration" => {
            function(
                reader,
                Kind::Method,
                &format!(
                    "operator {}",
                    node.field("operator").or(node.field("type")).text()
                ),
                node,
            );
        }
        "indexer_declaration" => function(reader, Kind::Method, "this[]", node),
        "property_declaration" | "event_declaration" => {
            function(reader, Kind::Property, name.text(), node)
        }
        "accessor_declaration" => {
            reader.read(node.field("body"));
        }
        "variable_declaration" => {
            let is_constant = node.parent().children().any(|word| word.text() == "const");
            for declarator in node
                .children()
                .filter(|child| child.kind() == "variable_declarator")
            {
                let whole = if declarator == node.nth(1) {
                    node.parent()
                } else {
                    declarator
                };
                let kind = if is_constant {
                    Kind::Constant
                } else {
                    Kind::Variable
                };
                reader.variable(
                    kind,
                    declarator.field("name"),
                    whole,
                    node.field("type"),
                    declarator.nth(1),
                );
            }
        }
        "namespace_declaration" | "file_scoped_namespace_declaration" => {
            reader.within(reader.scope(), node, |reader| {
                reader.enter_namespace(name.text().split('.'), DefKind::Namespace);
                reader.other_children(node, &[name]);
            })
        }
        "using_directive" => {
            let target = reader.absolute(node.last().text().split('.'));
            reader.import(target, node.last().text(), node);
            if name.exists() {
                reader.alias(name.text(), target);
            } else {
                let wildcard = reader.hidden(DefKind::Wildcard, "");
                (reader.def(wildcard).value, reader.def(wildcard).is_global) =
                    (target, node.has("global"));
            }
        }
        _ => {
            reader.children(node);
        }
    }
}

fn type_parameters(reader: &mut Reader<'_>, node: Node<'_>) {
    reader.read(node.child("attribute_list"));
    for parameter in node.child("type_parameter_list").children() {
        reader.type_parameter(parameter.field("name"), std::iter::empty());
    }
    for clause in node
        .children()
        .filter(|child| child.kind() == "type_parameter_constraints_clause")
    {
        reader.type_parameter(
            clause.first(),
            clause.children().skip(1).flat_map(Node::children),
        );
    }
}

fn class(reader: &mut Reader<'_>, kind: Kind, node: Node<'_>) {
    reader.class(kind, node, |reader| {
        type_parameters(reader, node);
        for base in node
            .child("base_list")
            .children()
            .filter(|base| base.kind() != "argument_list")
        {
            reader.base(base.field("type").or(base));
        }
        for parameter in node.child("parameter_list").children() {
            let ty = reader.ty_as(Role::FieldType, parameter.field("type"));
            reader.declare_field(parameter.field("name"), parameter, ty, ty);
        }
    });
}

fn header(reader: &mut Reader<'_>, node: Node<'_>) {
    type_parameters(reader, node);
    parameters(reader, node.field("parameters"));
    reader.result(node.field("returns").or(node.field("type")));
}

fn function(reader: &mut Reader<'_>, kind: Kind, name: &str, node: Node<'_>) {
    let parts = [
        node.child("constructor_initializer"),
        node.field("body"),
        node.field("accessors"),
        node.field("value"),
    ];
    let body = parts.into_iter().fold(node.absent(), Node::or);
    let def = reader.define_as(kind, name, node.field("name").or(node).line(), node, body);
    reader.def(def).is_abstract = !body.exists();
    reader.function_body(def, node, |reader| {
        header(reader, node);
        if kind == Kind::Property {
            let ty = reader.def(def).value;
            reader.local("value", ty, ty);
        }
        parts.into_iter().for_each(|part| {
            reader.returns(part);
        });
    });
    let receiver = node.field("parameters").first();
    if is_receiver(receiver) {
        reader.def(def).takes_receiver = true;
        let target = reader.lookup(plain(receiver.field("type")).text());
        let extension = reader.extension("");
        reader.within(extension, node, |reader| {
            reader.extend(target);
            let alias = reader.hidden(DefKind::Alias, name);
            reader.def(alias).value = reader.intern(Expr::Def(def));
        });
    }
}

fn is_receiver(parameter: Node<'_>) -> bool {
    parameter.child("modifier").text() == "this"
}

fn parameters(reader: &mut Reader<'_>, list: Node<'_>) {
    if list.kind() == "implicit_parameter" {
        reader.named_parameter(list, list.absent(), false);
    }
    for parameter in list
        .children()
        .filter(|parameter| parameter.kind() == "parameter")
    {
        if is_receiver(parameter) {
            let ty = reader.ty_as(Role::ParameterType, parameter.field("type"));
            reader.local(parameter.field("name").text(), ty, ty);
        } else {
            reader.named_parameter(
                parameter.field("name"),
                parameter.field("type"),
                parameter.has("="),
            );
        }
    }
    if list.field("name").exists() {
        let element = reader.ty_as(Role::ParameterType, list.field("type").field("type"));
        reader.rest_parameter(list.field("name"), element);
    }
}
