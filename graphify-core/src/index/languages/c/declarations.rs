//! What C and C++ declare: types, variables, macros and namespaces.

use super::construct;
use super::declarators::{declared, in_arrays, last_name, signature};
use super::functions::function;
use super::scopes::{
    confine, has_specifier, in_qualifier, is_source, template_parameters, with_constness,
};
use super::words::{is_macro, is_plain_name};
use crate::graph::Kind;
use crate::index::facts::{DefId, DefKind, Expr, ExprId, Part, Role};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

pub fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let name = node.field("name");
    if reader.in_code() && !reader.in_reparsed() && is_misplaced(node) {
        let fits = |kind| {
            matches!(kind, DefKind::Module | DefKind::Namespace)
                || kind == DefKind::Type && !node.starts_line()
        };
        return reader.hoisted(fits, |reader| read(reader, node));
    }
    match node.kind() {
        "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier" => {
            return record(reader, node, name);
        }
        // The grammar reads the `a` of `T name(a)` as a parameter's type.
        "parameter_declaration"
            if !node.field("declarator").exists() && reader.is_local(node.text()) =>
        {
            return reader.name(node);
        }
        "function_definition" => function(reader, node, node.field("declarator")),
        "declaration" | "field_declaration" | "parameter_declaration" => declaration(reader, node),
        "type_definition" => typedef(reader, node),
        "alias_declaration" => {
            let def = reader.define(Kind::Type, name, node, node.absent());
            reader.def(def).value = reader.within(def, node, |reader| {
                template_parameters(reader, node);
                reader.ty(node.field("type"))
            });
        }
        "template_declaration" => {
            reader.read(node.last());
        }
        "namespace_definition" => reader.within(reader.scope(), node, |reader| {
            if name.exists() && !node.has("inline") {
                reader.enter_namespace(name.text().split("::"), DefKind::Namespace);
            }
            reader.children(node.field("body"));
        }),
        "namespace_alias_definition" => {
            let target = reader.absolute(
                node.last()
                    .text()
                    .split("::")
                    .filter(|segment| !segment.is_empty()),
            );
            reader.alias(name.text(), target);
        }
        "using_declaration" if !reader.in_type() => {
            let target = reader.type_name(node.last());
            if node.has("namespace") {
                reader.wildcard(target)
            } else {
                reader.alias(last_name(node.last()).text(), target)
            }
        }
        "preproc_include" => {
            let path = node.field("path").text().trim_matches(['"', '<', '>']);
            let module = reader.module(path);
            reader.import(module, path, node);
            if is_source(path) {
                reader.wildcard(module);
            }
        }
        "preproc_def" | "preproc_function_def" => define(reader, node),
        "friend_declaration" if node.first().kind() != "function_definition" => {}
        "field_initializer"
            if !reader.is_local(node.first().text())
                && node.first().text().starts_with(char::is_uppercase) =>
        {
            let base = reader.lookup(last_name(node.first()).text());
            reader.invoke(base, node.first(), node.last().children());
        }
        _ => {
            reader.children(node);
        }
    }
    ExprId::UNKNOWN
}

/// Whether `node` cannot be in a function. After a macro that it fails on, the grammar may miss a function's end.
fn is_misplaced(node: Node<'_>) -> bool {
    match node.kind() {
        "template_declaration" | "namespace_definition" => true,
        "class_specifier" | "struct_specifier" => node.starts_line() && node.field("body").exists(),
        "function_definition" => {
            let declarator = node.field("declarator");
            !matches!(node.field("type").text(), "" | "else")
                && signature(declarator).exists()
                && !is_macro(declared(declarator).text())
        }
        _ => false,
    }
}

fn record(reader: &mut Reader<'_>, node: Node<'_>, name: Node<'_>) -> ExprId {
    let body = node.field("body");
    if !body.exists() {
        return reader.read(name);
    }
    let kind = match node.kind() {
        "enum_specifier" => Kind::Enum,
        "class_specifier" => Kind::Class,
        _ => Kind::Struct,
    };
    if !name.exists() && (kind == Kind::Enum || !has_declarator(node)) {
        // Its members belong to what is around it.
        for member in body.children() {
            if kind == Kind::Enum {
                enumerator(reader, Kind::Constant, member);
            } else {
                reader.read(member);
            }
        }
        return ExprId::UNKNOWN;
    }
    let mut variants = Vec::new();
    let def = in_qualifier(reader, name, node, |reader, _| {
        let def = reader.define(kind, last_name(name), node, body);
        reader.within(def, node, |reader| {
            template_parameters(reader, node);
            let bases = node.child("base_class_clause").children();
            for base in bases.filter(|base| base.kind() != "access_specifier") {
                reader.base(base);
            }
            if kind == Kind::Enum {
                variants.extend(
                    body.children()
                        .map(|member| (member, enumerator(reader, Kind::Variant, member))),
                );
            } else {
                reader.children(body);
            }
        });
        def
    });
    if name.kind() == "qualified_identifier" {
        // The table learns of `class A::B` no sooner than of a `class A::B::C` that follows it.
        let class = reader.intern(Expr::Def(def));
        reader.alias(name.text(), class);
    }
    // The cases of an enum are also names in the scope around it, unless it is an `enum class`.
    if node.has("class") || node.has("struct") {
        variants.clear();
    }
    for (member, variant) in variants {
        let alias = reader.hidden(DefKind::Alias, member.field("name").text());
        reader.def(alias).value = reader.intern(Expr::Def(variant));
    }
    reader.intern(Expr::Def(def))
}

fn has_declarator(ty: Node<'_>) -> bool {
    ty.field_name() == "type" && ty.parent().field("declarator").exists()
}

fn enumerator(reader: &mut Reader<'_>, kind: Kind, node: Node<'_>) -> DefId {
    reader.define(kind, node.field("name"), node, node.field("value"))
}

fn typedef(reader: &mut Reader<'_>, node: Node<'_>) {
    let ty = node.field("type");
    let tag = ty.field("name").or(declared(node.field("declarator")));
    let is_record = ty.field("body").exists();
    let defined = is_record.then(|| record(reader, ty, tag));
    let is_new =
        |name: &Node<'_>| !(is_record || ty.field("name").exists()) || name.text() != tag.text();
    for name in node.fields("declarator").map(declared).filter(is_new) {
        let def = reader.define(Kind::Type, name, node, ty.field("body"));
        reader.def(def).value = reader.on_behalf_of(def, node, |reader| match defined {
            Some(defined) => reader.instance(defined),
            None => reader.ty(ty),
        });
    }
}

fn declaration(reader: &mut Reader<'_>, node: Node<'_>) {
    let ty = node.field("type");
    let has = |word| has_specifier(node, word);
    let defined = ty.field("body").exists().then(|| reader.ty(ty));
    for declarator in node.fields("declarator") {
        let name = declared(declarator);
        // A field's value follows its declarator, where a variable's is inside.
        let value = if declarator.next().field_name().ends_with("value") {
            declarator.next()
        } else {
            declarator.field("value")
        };
        let is_function = signature(declarator).exists();
        if is_function && !reader.in_code() {
            function(reader, node, declarator);
        } else if has("extern") && !value.exists() {
        } else if reader.in_code() && (is_function || value.kind() == "argument_list") {
            // In a function, `T name(a)` makes a `T`.
            let given = value.or(declarator.field("parameters"));
            let made = construct(reader, ty, given);
            local(reader, declarator, made, made);
        } else if reader.in_code() {
            let ty = defined.unwrap_or_else(|| reader.ty(ty));
            let ty = with_constness(reader, node, ty);
            let value = reader.read(value);
            local(reader, declarator, ty, value);
        } else if name.kind() == "qualified_identifier" {
            reader.read(value);
        } else {
            let is_constant =
                has("constexpr") || has("const") && (has("static") || !reader.in_type());
            let kind = if is_constant {
                Kind::Constant
            } else if reader.in_type() {
                Kind::Field
            } else {
                Kind::Variable
            };
            // With several declarators or a body, the whole has other values in it.
            let is_alone = node.fields("declarator").nth(1).is_none() && defined.is_none();
            let def = reader.define(kind, name, if is_alone { node } else { declarator }, value);
            confine(reader, def, node);
            let role = if reader.in_type() {
                Role::FieldType
            } else {
                Role::Type
            };
            reader.def(def).value = reader.on_behalf_of(def, node, |reader| {
                let ty = defined.unwrap_or_else(|| reader.ty_as(role, ty));
                let value = reader.read(value);
                if ty == ExprId::UNKNOWN {
                    value
                } else {
                    in_arrays(reader, declarator, ty)
                }
            });
        }
    }
}

pub fn local(reader: &mut Reader<'_>, declarator: Node<'_>, ty: ExprId, value: ExprId) {
    let name = declared(declarator);
    if name.kind() != "structured_binding_declarator" {
        let ty = in_arrays(reader, declarator, ty);
        return reader.local(name.text(), ty, value);
    }
    for (element, position) in name.children().zip(0..u16::MAX) {
        let part = reader.part(value, Part::Nth(position));
        reader.local(element.text(), ExprId::UNKNOWN, part);
    }
}

fn define(reader: &mut Reader<'_>, node: Node<'_>) {
    let parameters = node.field("parameters");
    let value = node.field("value");
    if !parameters.exists() && !value.exists() {
        // An include guard or a switch.
        return;
    }
    let def = reader.define(
        if parameters.exists() {
            Kind::Macro
        } else {
            Kind::Constant
        },
        node.field("name"),
        node,
        value,
    );
    confine(reader, def, node);
    reader.def(def).is_global = !is_source(reader.path);
    reader.def(def).is_variadic = true;
    let meaning = value.text().trim();
    if !parameters.exists() && is_plain_name(meaning) {
        reader.def(def).value = reader.lookup(meaning);
    }
    if value.text().contains('(') && parameters.exists() {
        let code = format!(
            "void f() {{ {}; }}",
            value.text().replace("\\\n", "\n").replace('#', "")
        );
        reader.function_body(def, node, |reader| {
            for name in parameters.children() {
                reader.local(name.text(), ExprId::UNKNOWN, ExprId::UNKNOWN);
            }
            reader.reparse(&code, value.line(), |reader, root| {
                reader.read(root.first().field("body"))
            });
        });
    }
}
