//! C#.

use std::sync::LazyLock;

use super::tokens::{Blanked, tokens};
use crate::graph::Kind;
use crate::index::facts::{Expr, ExprId, Form, Part, Role};
use crate::index::language::{Effect, FileScope, Language, Meaning, Rules};
use crate::index::reader::Reader;
use crate::index::syntax::{Grammar, Node};

pub static CSHARP: Language = Language {
    extensions: &["cs", "csx"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_c_sharp::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "csharp",
        file_scope: FileScope::Global,
        implicit_self: true,
        open_types: true,
        overloads: true,
        strict_arity: true,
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

fn read(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    match n.kind() {
        "identifier" => return x.name(n),
        "this" => return x.this(),
        "base" => return x.parent_instance(),
        "predefined_type" => return x.literal(n.text()),
        "string_literal" => return x.literal("string"),
        "integer_literal" => return x.literal("int"),
        "boolean_literal" => return x.literal("bool"),
        "generic_name" if x.in_annotation() => return x.generic(n.first(), n.last().children()),
        "generic_name" => {
            x.types(n.last().children());
            return x.read(n.first());
        }
        "qualified_name" => {
            let object = x.type_name(n.field("qualifier"));
            return x.path(object, plain(n.field("name")));
        }
        "member_access_expression" | "member_binding_expression" => {
            x.types(n.field("name").child("type_argument_list").children());
            let object = if n.field("expression").exists() {
                x.read(n.field("expression"))
            } else {
                x.lookup_local("?")
            };
            return x.member(object, plain(n.field("name")));
        }
        "conditional_access_expression" => {
            let object = x.read(n.field("condition"));
            x.local("?", ExprId::UNKNOWN, object);
            return x.read(n.last());
        }
        "invocation_expression" if n.field("function").field("name").text() == "ConfigureAwait" => {
            return x.read(n.field("function").field("expression"));
        }
        "invocation_expression" => {
            return x.call(n.field("function"), n.field("arguments").children());
        }
        "object_creation_expression" | "implicit_object_creation_expression" => {
            let ty = if n.field("type").exists() {
                x.ty(n.field("type"))
            } else {
                x.expected_of(n).unwrap_or(ExprId::UNKNOWN)
            };
            let class = match *x.expr(ty) {
                Expr::Instance(named) | Expr::Generic { base: named, .. } => named,
                _ => x.intern(Expr::ClassOf(ty)),
            };
            x.invoke(
                class,
                n.field("type").or(n.first()),
                n.child("argument_list").children(),
            );
            for entry in n.child("initializer_expression").children() {
                x.read(if entry.kind() == "assignment_expression" {
                    entry.field("right")
                } else {
                    entry
                });
            }
            return ty;
        }
        "constructor_initializer" => {
            let object = if n.has("base") {
                x.parent_instance()
            } else {
                x.this()
            };
            let constructor = x.member_named(object, "<init>");
            x.invoke(constructor, n, n.child("argument_list").children());
        }
        "element_access_expression" => return x.index(n, n.field("expression")),
        "cast_expression" | "as_expression" => {
            x.read(n.field("value").or(n.field("left")));
            return x.ty(n.field("type").or(n.field("right")));
        }
        "argument" | "attribute_argument" => {
            return x.read(n.all_children().last().unwrap_or(n.absent()));
        }
        "parenthesized_expression"
        | "await_expression"
        | "postfix_unary_expression"
        | "assignment_expression"
        | "arrow_expression_clause"
        | "nullable_type" => return x.last_child(n),
        "binary_expression" if n.has("??") => return x.any_of(n.children()),
        "array_type" => return x.array_of(n.field("type")),
        "typeof_expression" | "attribute" => {
            x.ty(n.first());
            x.other_children(n, &[n.first()]);
        }
        "lambda_expression" | "anonymous_method_expression" => {
            return x.lambda(n, |x| {
                parameters(x, n.field("parameters"));
                x.returns(n.last());
            });
        }
        "block"
        | "for_statement"
        | "using_statement"
        | "catch_clause"
        | "switch_expression_arm" => _ = x.block(|x| x.children(n)),
        "foreach_statement" => x.block(|x| {
            let (ty, item) = (
                x.ty(n.field("type")),
                x.part_of(n.field("right"), Part::Item),
            );
            x.local(n.field("left").text(), ty, item);
            x.read(n.field("body"));
        }),
        "declaration_expression" | "declaration_pattern" | "catch_declaration" => {
            let ty = x.ty(n.field("type"));
            x.local(n.field("name").text(), ty, ty);
        }
        "return_statement" => _ = x.returns(n.first()),
        _ => declaration(x, n),
    }
    ExprId::UNKNOWN
}

/// A name without its type arguments.
fn plain(name: Node<'_>) -> Node<'_> {
    name.first().or(name)
}

fn declaration(x: &mut Reader<'_>, n: Node<'_>) {
    let name = n.field("name");
    match n.kind() {
        "class_declaration" | "record_declaration" => class(x, Kind::Class, n),
        "struct_declaration" => class(x, Kind::Struct, n),
        "interface_declaration" => class(x, Kind::Interface, n),
        "enum_declaration" => class(x, Kind::Enum, n),
        "enum_member_declaration" => _ = x.define(Kind::Variant, name, n, n.field("value")),
        "delegate_declaration" => {
            let def = x.define(Kind::Type, name, n, n.absent());
            x.def(def).value = x.within(def, n, |x| x.lambda(n, |x| header(x, n)));
        }
        "method_declaration" | "local_function_statement" => {
            function(x, Kind::Function, name.text(), n)
        }
        "constructor_declaration" => function(x, Kind::Constructor, name.text(), n),
        "destructor_declaration" => function(x, Kind::Method, &format!("~{}", name.text()), n),
        "operator_declaration" | "conversion_operator_declaration" => {
            function(
                x,
                Kind::Method,
                &format!(
                    "operator {}",
                    n.field("operator").or(n.field("type")).text()
                ),
                n,
            );
        }
        "indexer_declaration" => function(x, Kind::Method, "this[]", n),
        "property_declaration" | "event_declaration" => function(x, Kind::Property, name.text(), n),
        "accessor_declaration" => _ = x.read(n.field("body")),
        "variable_declaration" => {
            let is_constant = n.parent().children().any(|word| word.text() == "const");
            for declarator in n
                .children()
                .filter(|child| child.kind() == "variable_declarator")
            {
                let whole = if declarator == n.nth(1) {
                    n.parent()
                } else {
                    declarator
                };
                let kind = if is_constant {
                    Kind::Constant
                } else {
                    Kind::Variable
                };
                x.variable(
                    kind,
                    declarator.field("name"),
                    whole,
                    n.field("type"),
                    declarator.nth(1),
                );
            }
        }
        "namespace_declaration" | "file_scoped_namespace_declaration" => {
            x.within(x.scope(), n, |x| {
                x.enter_namespace(name.text().split('.'), Form::Namespace);
                x.other_children(n, &[name]);
            })
        }
        "using_directive" => {
            let target = x.absolute(n.last().text().split('.'));
            x.import(target, n.last().text(), n);
            if name.exists() {
                x.alias(name.text(), target);
            } else {
                let wildcard = x.hidden(Form::Wildcard, "");
                (x.def(wildcard).value, x.def(wildcard).is_global) = (target, n.has("global"));
            }
        }
        _ => _ = x.children(n),
    }
}

fn type_parameters(x: &mut Reader<'_>, n: Node<'_>) {
    x.read(n.child("attribute_list"));
    for parameter in n.child("type_parameter_list").children() {
        x.type_parameter(parameter.field("name"), std::iter::empty());
    }
    for clause in n
        .children()
        .filter(|child| child.kind() == "type_parameter_constraints_clause")
    {
        x.type_parameter(
            clause.first(),
            clause.children().skip(1).flat_map(Node::children),
        );
    }
}

fn class(x: &mut Reader<'_>, kind: Kind, n: Node<'_>) {
    x.class(kind, n, |x| {
        type_parameters(x, n);
        for base in n
            .child("base_list")
            .children()
            .filter(|base| base.kind() != "argument_list")
        {
            x.base(base.field("type").or(base));
        }
        for parameter in n.child("parameter_list").children() {
            let ty = x.ty_as(Role::FieldType, parameter.field("type"));
            x.field(parameter.field("name").text(), ty, ty);
        }
    });
}

fn header(x: &mut Reader<'_>, n: Node<'_>) {
    type_parameters(x, n);
    parameters(x, n.field("parameters"));
    x.result(n.field("returns").or(n.field("type")));
}

fn function(x: &mut Reader<'_>, kind: Kind, name: &str, n: Node<'_>) {
    let parts = [
        n.child("constructor_initializer"),
        n.field("body"),
        n.field("accessors"),
        n.field("value"),
    ];
    let body = parts.into_iter().fold(n.absent(), Node::or);
    let def = x.define_as(kind, name, n.field("name").or(n).line(), n, body);
    x.def(def).is_abstract = !body.exists();
    x.function_body(def, n, |x| {
        header(x, n);
        if kind == Kind::Property {
            let ty = x.def(def).value;
            x.local("value", ty, ty);
        }
        parts.into_iter().for_each(|part| _ = x.returns(part));
    });
    let receiver = n.field("parameters").first();
    if is_receiver(receiver) {
        x.def(def).takes_receiver = true;
        let (target, extension) = (
            x.lookup(plain(receiver.field("type")).text()),
            x.extension(""),
        );
        x.within(extension, n, |x| {
            x.extend(target);
            let alias = x.hidden(Form::Alias, name);
            x.def(alias).value = x.intern(Expr::Def(def));
        });
    }
}

fn is_receiver(parameter: Node<'_>) -> bool {
    parameter.child("modifier").text() == "this"
}

fn parameters(x: &mut Reader<'_>, list: Node<'_>) {
    if list.kind() == "implicit_parameter" {
        x.named_parameter(list, list.absent(), false);
    }
    for parameter in list
        .children()
        .filter(|parameter| parameter.kind() == "parameter")
    {
        if is_receiver(parameter) {
            let ty = x.ty_as(Role::ParameterType, parameter.field("type"));
            x.local(parameter.field("name").text(), ty, ty);
        } else {
            x.named_parameter(
                parameter.field("name"),
                parameter.field("type"),
                parameter.has("="),
            );
        }
    }
    if list.field("name").exists() {
        let element = x.ty_as(Role::ParameterType, list.field("type").field("type"));
        x.rest_parameter(list.field("name"), element);
    }
}
