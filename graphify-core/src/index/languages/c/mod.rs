//! C and C++.

mod annotations;
mod declarations;
mod declarators;
mod functions;
mod prepare;

use std::sync::LazyLock;

use declarators::last_name;

use super::search_path;
use crate::index::facts::{Expr, ExprId, Part};
use crate::index::language::{Effect, FileScope, Language, Meaning, Rules};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::{Grammar, Node};

pub static C: Language = Language {
    extensions: if cfg!(feature = "lang-cpp") {
        &["c"]
    } else {
        &["c", "h"]
    },
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_c::LANGUAGE.into())),
    read,
    rules: &RULES,
};

/// Its grammar also reads C headers, so `.h` need not be told apart.
#[cfg(feature = "lang-cpp")]
pub static CPP: Language = Language {
    extensions: &[
        "cpp", "cc", "cxx", "c++", "h", "hpp", "hh", "hxx", "h++", "inl", "ipp", "tpp", "cu", "cuh",
    ],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_cpp::LANGUAGE.into())),
    read,
    rules: &RULES,
};

static RULES: Rules = Rules {
    family: "c",
    find_module: |layout, file, path| {
        search_path::find(layout, file, path, &["include", "inc", "src", "lib"], &[""])
    },
    file_scope: FileScope::Global,
    implicit_self: true,
    overloads: true,
    prepare: prepare::prepare,
    library: &[
        (Meaning::Optional, "unique_ptr shared_ptr weak_ptr optional"),
        (Meaning::Map, "map unordered_map multimap"),
        (Meaning::Method(Effect::Unwrap), "get value release lock"),
        (Meaning::Method(Effect::Stored), "at front back top"),
        (
            Meaning::Method(Effect::MaybeItem),
            "begin cbegin rbegin find lower_bound upper_bound",
        ),
        (Meaning::Function(Effect::Same), "move forward"),
        (Meaning::Indexes, "operator[]"),
        (Meaning::Forwards, "operator->"),
    ],
    ..Rules::PLAIN
};

fn read(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    match n.kind() {
        "identifier" | "namespace_identifier" => return x.name(n),
        "type_identifier" => return x.free_name(n),
        "this" => return x.this(),
        "qualified_identifier" => {
            let root = if n.field("scope").exists() {
                x.type_name(n.field("scope"))
            } else {
                x.intern(Expr::Root)
            };
            return qualified(x, root, n.field("name"));
        }
        "template_type" => return x.generic(n.field("name"), n.field("arguments").children()),
        "template_function" => {
            x.types(n.field("arguments").children());
            return x.read(n.field("name"));
        }
        "type_descriptor" => return x.ty(n.field("type")),
        "primitive_type" | "sized_type_specifier" => return x.literal(n.text()),
        "string_literal" => return x.literal("char"),
        "field_expression" => {
            let (mut object, field) = (x.read(n.field("argument")), n.field("field"));
            if n.has("->") {
                object = x.part(object, Part::Unwrapped);
            }
            let member = x.member(object, last_name(field));
            let Some(position) = ["first", "second"]
                .iter()
                .position(|name| *name == field.text())
            else {
                return member;
            };
            let part = x.part(object, Part::Nth(position as u16));
            return x.either(member, part);
        }
        "call_expression" => return call(x, n.field("function"), n.field("arguments")),
        "new_expression" | "compound_literal_expression" => {
            return construct(
                x,
                n.field("type"),
                n.field("arguments").or(n.field("value")),
            );
        }
        "cast_expression" => {
            x.read(n.field("value"));
            return x.ty(n.field("type"));
        }
        "pointer_expression" if n.has("*") => {
            return x.part_of(n.field("argument"), Part::Unwrapped);
        }
        "pointer_expression" | "parenthesized_expression" | "assignment_expression" => {
            return x.last_child(n);
        }
        "subscript_expression" => {
            // A pointer is read as what it points to.
            let container = x.read(n.field("argument"));
            x.other_children(n, &[n.field("argument")]);
            let stored = x.part(container, Part::Stored);
            return x.intern(Expr::Else(stored, container));
        }
        "conditional_expression" => {
            x.read(n.field("condition"));
            return x.any_of([n.field("consequence"), n.field("alternative")]);
        }
        "lambda_expression" => {
            return x.lambda(n, |x| {
                functions::parameters(x, n.field("declarator").field("parameters"));
                x.read(n.field("body"));
            });
        }
        "compound_statement" | "for_statement" | "if_statement" | "catch_clause" => {
            _ = x.block(|x| x.children(n))
        }
        "for_range_loop" => x.block(|x| {
            let (ty, item) = (
                x.ty(n.field("type")),
                x.part_of(n.field("right"), Part::Item),
            );
            declarations::local(x, n.field("declarator"), ty, item);
            x.read(n.field("body"));
        }),
        "return_statement" => _ = x.returns(n.first()),
        _ => return declarations::read(x, n),
    }
    ExprId::UNKNOWN
}

fn qualified(x: &mut Reader<'_>, object: ExprId, name: Node<'_>) -> ExprId {
    match name.kind() {
        "qualified_identifier" => {
            let scope = qualified(x, object, name.field("scope"));
            qualified(x, scope, name.field("name"))
        }
        "template_type" => {
            let (base, arguments) = (
                x.path(object, name.field("name")),
                x.types(name.field("arguments").children()),
            );
            x.intern(Expr::Generic { base, arguments })
        }
        _ => x.path(object, last_name(name)),
    }
}

fn call(x: &mut Reader<'_>, callee: Node<'_>, arguments: Node<'_>) -> ExprId {
    let name = last_name(callee);
    let ty = name.parent().child("template_argument_list").first();
    match name.text() {
        "make_unique" | "make_shared" if ty.exists() => {
            let made = construct(x, ty, arguments);
            x.builtin(Symbol::OPTIONAL, &[made])
        }
        cast if cast.ends_with("_cast") && ty.exists() => {
            x.children(arguments);
            x.ty(ty)
        }
        _ => x.call(callee, arguments.children()),
    }
}

fn construct(x: &mut Reader<'_>, ty: Node<'_>, arguments: Node<'_>) -> ExprId {
    let named = x.type_name(ty.field("type").or(ty));
    let class = if let Expr::Generic { base, .. } = *x.expr(named) {
        base
    } else {
        named
    };
    x.invoke(class, ty, arguments.children());
    x.instance(named)
}
