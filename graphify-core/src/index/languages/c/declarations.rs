//! What C and C++ declare: types, variables, macros and namespaces.

use super::construct;
use super::declarators::{declared, in_arrays, last_name, signature};
use super::functions::function;
use super::prepare::is_macro;
use crate::graph::Kind;
use crate::index::facts::{DefId, Expr, ExprId, Form, Part, Role};
use crate::index::reader::Reader;
use crate::index::syntax::Node;

pub fn read(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    let name = n.field("name");
    if x.in_code() && !x.in_reparsed() && is_misplaced(n) {
        let fits = |form| {
            matches!(form, Form::Module | Form::Namespace) || form == Form::Type && !n.starts_line()
        };
        return x.hoisted(fits, |x| read(x, n));
    }
    match n.kind() {
        "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier" => {
            return record(x, n, name);
        }
        // The grammar reads the `a` of `T name(a)` as a parameter's type.
        "parameter_declaration" if !n.field("declarator").exists() && x.is_local(n.text()) => {
            return x.name(n);
        }
        "function_definition" => function(x, n, n.field("declarator")),
        "declaration" | "field_declaration" | "parameter_declaration" => declaration(x, n),
        "type_definition" => typedef(x, n),
        "alias_declaration" => {
            let def = x.define(Kind::Type, name, n, n.absent());
            x.def(def).value = x.within(def, n, |x| {
                template_parameters(x, n);
                x.ty(n.field("type"))
            });
        }
        "template_declaration" => _ = x.read(n.last()),
        "namespace_definition" => x.within(x.scope(), n, |x| {
            if name.exists() && !n.has("inline") {
                x.enter_namespace(name.text().split("::"), Form::Namespace);
            }
            x.children(n.field("body"));
        }),
        "namespace_alias_definition" => {
            let target = x.absolute(
                n.last()
                    .text()
                    .split("::")
                    .filter(|segment| !segment.is_empty()),
            );
            x.alias(name.text(), target);
        }
        "using_declaration" if !x.in_type() => {
            let target = x.type_name(n.last());
            if n.has("namespace") {
                x.wildcard(target)
            } else {
                x.alias(last_name(n.last()).text(), target)
            }
        }
        "preproc_include" => {
            let path = n.field("path").text().trim_matches(['"', '<', '>']);
            let module = x.module(path);
            x.import(module, path, n);
            if is_source(path) {
                x.wildcard(module);
            }
        }
        "preproc_def" | "preproc_function_def" => define(x, n),
        "friend_declaration" if n.first().kind() != "function_definition" => {}
        "field_initializer"
            if !x.is_local(n.first().text())
                && n.first().text().starts_with(char::is_uppercase) =>
        {
            let base = x.lookup(last_name(n.first()).text());
            x.invoke(base, n.first(), n.last().children());
        }
        _ => _ = x.children(n),
    }
    ExprId::UNKNOWN
}

/// Whether `n` cannot be in a function. After a macro that it fails on, the grammar may miss a function's end.
fn is_misplaced(n: Node<'_>) -> bool {
    match n.kind() {
        "template_declaration" | "namespace_definition" => true,
        "class_specifier" | "struct_specifier" => n.starts_line() && n.field("body").exists(),
        "function_definition" => {
            let declarator = n.field("declarator");
            !matches!(n.field("type").text(), "" | "else")
                && signature(declarator).exists()
                && !is_macro(declared(declarator).text())
        }
        _ => false,
    }
}

fn is_source(path: &str) -> bool {
    [".c", ".cc", ".cpp", ".cxx"]
        .iter()
        .any(|ending| path.ends_with(ending))
}

/// Hides from other files what is static or a macro, unless it is in a header.
pub fn confine(x: &mut Reader<'_>, def: DefId, n: Node<'_>) {
    let is_internal = n.kind().starts_with("preproc") || has_specifier(n, "static");
    x.def(def).is_private = is_internal && is_source(x.path) && x.scope() == DefId::FILE;
}

pub fn template_parameters(x: &mut Reader<'_>, n: Node<'_>) {
    for parameter in n
        .parent_if("template_declaration")
        .field("parameters")
        .children()
    {
        if parameter.kind().contains("type_parameter") {
            x.type_parameter(parameter.first(), std::iter::empty());
        }
    }
}

/// Reads a definition of `name`, inside the `A::B` that it may start with.
pub fn in_qualifier<T>(
    x: &mut Reader<'_>,
    mut name: Node<'_>,
    whole: Node<'_>,
    read: impl FnOnce(&mut Reader<'_>, &str) -> T,
) -> T {
    let mut scopes = Vec::new();
    while name.kind() == "qualified_identifier" {
        scopes.push(last_name(name.field("scope")).text());
        name = name.field("name");
    }
    let Some((first, rest)) = scopes.split_first() else {
        return read(x, "");
    };
    let outermost = x.lookup(first);
    let target = rest
        .iter()
        .fold(outermost, |outer, inner| x.path_named(outer, inner));
    let extension = x.extension(&scopes.join("."));
    x.within(extension, whole, |x| {
        x.extend(target);
        read(x, rest.last().unwrap_or(first))
    })
}

fn record(x: &mut Reader<'_>, n: Node<'_>, name: Node<'_>) -> ExprId {
    let body = n.field("body");
    if !body.exists() {
        return x.read(name);
    }
    let kind = match n.kind() {
        "enum_specifier" => Kind::Enum,
        "class_specifier" => Kind::Class,
        _ => Kind::Struct,
    };
    if !name.exists() && (kind == Kind::Enum || !has_declarator(n)) {
        // Its members belong to what is around it.
        body.children().for_each(|member| {
            if kind == Kind::Enum {
                enumerator(x, Kind::Constant, member);
            } else {
                x.read(member);
            }
        });
        return ExprId::UNKNOWN;
    }
    let mut variants = Vec::new();
    let def = in_qualifier(x, name, n, |x, _| {
        let def = x.define(kind, last_name(name), n, body);
        x.within(def, n, |x| {
            template_parameters(x, n);
            let bases = n.child("base_class_clause").children();
            bases
                .filter(|base| base.kind() != "access_specifier")
                .for_each(|base| x.base(base));
            if kind == Kind::Enum {
                variants.extend(
                    body.children()
                        .map(|member| (member, enumerator(x, Kind::Variant, member))),
                );
            } else {
                x.children(body);
            }
        });
        def
    });
    for (member, variant) in variants
        .into_iter()
        .filter(|_| !n.has("class") && !n.has("struct"))
    {
        let alias = x.hidden(Form::Alias, member.field("name").text());
        x.def(alias).value = x.intern(Expr::Def(variant));
    }
    x.intern(Expr::Def(def))
}

fn has_declarator(ty: Node<'_>) -> bool {
    ty.field_name() == "type" && ty.parent().field("declarator").exists()
}

fn enumerator(x: &mut Reader<'_>, kind: Kind, n: Node<'_>) -> DefId {
    x.define(kind, n.field("name"), n, n.field("value"))
}

fn typedef(x: &mut Reader<'_>, n: Node<'_>) {
    let ty = n.field("type");
    let tag = ty.field("name").or(declared(n.field("declarator")));
    let is_record = ty.field("body").exists();
    let defined = is_record.then(|| record(x, ty, tag));
    let is_new =
        |name: &Node<'_>| !(is_record || ty.field("name").exists()) || name.text() != tag.text();
    for name in n.fields("declarator").map(declared).filter(is_new) {
        let def = x.define(Kind::Type, name, n, ty.field("body"));
        x.def(def).value = x.on_behalf_of(def, n, |x| match defined {
            Some(defined) => x.instance(defined),
            None => x.ty(ty),
        });
    }
}

fn declaration(x: &mut Reader<'_>, n: Node<'_>) {
    let (ty, has) = (n.field("type"), |word| has_specifier(n, word));
    let defined = ty.field("body").exists().then(|| x.ty(ty));
    for declarator in n.fields("declarator") {
        let name = declared(declarator);
        let follows = Some(declarator.next()).filter(|next| next.field_name().ends_with("value"));
        let value = follows.unwrap_or(declarator.field("value"));
        let is_function = signature(declarator).exists();
        if is_function && !x.in_code() {
            function(x, n, declarator);
        } else if has("extern") && !value.exists() {
        } else if x.in_code() && (is_function || value.kind() == "argument_list") {
            // In a function, `T name(a)` makes a `T`.
            let given = value.or(declarator.field("parameters"));
            let made = construct(x, ty, given);
            local(x, declarator, made, made);
        } else if x.in_code() {
            let (ty, value) = (defined.unwrap_or_else(|| x.ty(ty)), x.read(value));
            local(x, declarator, ty, value);
        } else if name.kind() == "qualified_identifier" {
            x.read(value);
        } else {
            let is_constant = has("constexpr") || has("const") && (has("static") || !x.in_type());
            let kind = if is_constant {
                Kind::Constant
            } else {
                Kind::Variable
            };
            // With several declarators or a body, the whole has other values in it.
            let is_alone = n.fields("declarator").nth(1).is_none() && defined.is_none();
            let def = x.define(kind, name, if is_alone { n } else { declarator }, value);
            confine(x, def, n);
            let role = if x.in_type() {
                Role::FieldType
            } else {
                Role::Type
            };
            x.def(def).value = x.on_behalf_of(def, n, |x| {
                let (ty, value) = (defined.unwrap_or_else(|| x.ty_as(role, ty)), x.read(value));
                if ty == ExprId::UNKNOWN {
                    value
                } else {
                    in_arrays(x, declarator, ty)
                }
            });
        }
    }
}

fn has_specifier(n: Node<'_>, word: &str) -> bool {
    n.children()
        .take_while(|child| child.field_name() != "declarator")
        .any(|child| child.text() == word)
}

pub fn local(x: &mut Reader<'_>, declarator: Node<'_>, ty: ExprId, value: ExprId) {
    let name = declared(declarator);
    if name.kind() != "structured_binding_declarator" {
        let ty = in_arrays(x, declarator, ty);
        return x.local(name.text(), ty, value);
    }
    for (element, position) in name.children().zip(0..u16::MAX) {
        let part = x.part(value, Part::Nth(position));
        x.local(element.text(), ExprId::UNKNOWN, part);
    }
}

fn define(x: &mut Reader<'_>, n: Node<'_>) {
    let (parameters, value) = (n.field("parameters"), n.field("value"));
    if !parameters.exists() && !value.exists() {
        // An include guard or a switch.
        return;
    }
    let def = x.define(
        if parameters.exists() {
            Kind::Macro
        } else {
            Kind::Constant
        },
        n.field("name"),
        n,
        value,
    );
    confine(x, def, n);
    x.def(def).is_global = !is_source(x.path);
    x.def(def).is_variadic = true;
    if value.text().contains('(') && parameters.exists() {
        let code = format!(
            "void f() {{ {}; }}",
            value.text().replace("\\\n", "\n").replace('#', "")
        );
        x.function_body(def, n, |x| {
            parameters
                .children()
                .for_each(|name| x.local(name.text(), ExprId::UNKNOWN, ExprId::UNKNOWN));
            x.reparse(&code, value.line(), |x, root| {
                x.read(root.first().field("body"))
            });
        });
    }
}
