//! C and C++.

mod annotations;
mod conditions;
mod declarations;
mod declarators;
mod expansion;
mod functions;
#[cfg(feature = "lang-objc")]
pub mod objc;
mod prepare;
mod scopes;
mod words;

use std::sync::LazyLock;

use declarators::last_name;
use words::is_in_capitals;

use super::search_path;
use crate::index::facts::{Expr, ExprId, Part};
use crate::index::language::{
    Effect, FileScope, Imports, Language, Meaning, MemberScope, Overloading, Rules,
};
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
        "cpp", "cc", "cxx", "c++", "h", "hpp", "hh", "hxx", "h++", "inl", "ipp", "tpp", "cu",
        "cuh", "ino",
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
    member_scope: MemberScope::ImplicitSelf,
    overloading: Overloading::ByType,
    imports: Imports::Textual,
    exclusions: conditions::exclusions,
    prepare: prepare::prepare,
    library: &[
        (Meaning::Rare, "va_list"),
        (Meaning::Scalar, "string"),
        (Meaning::Number, "bool char int size_t long float double"),
        (
            Meaning::Method(Effect::MaybeItem),
            "iterator const_iterator reverse_iterator const_reverse_iterator",
        ),
        (
            Meaning::Method(Effect::Item),
            "value_type reference const_reference",
        ),
        (Meaning::Method(Effect::Stored), "mapped_type emplace_back"),
        (Meaning::Method(Effect::Opaque), "c_str substr str"),
        (Meaning::Optional, "unique_ptr shared_ptr weak_ptr optional"),
        (
            Meaning::Map,
            "map unordered_map multimap unordered_multimap flat_hash_map btree_map",
        ),
        (Meaning::Tuple, "pair tuple"),
        (Meaning::Method(Effect::Unwrap), "get value release lock"),
        (Meaning::Method(Effect::Stored), "at front back top"),
        (
            Meaning::Method(Effect::MaybeItem),
            "begin cbegin rbegin end cend rend find lower_bound upper_bound",
        ),
        (Meaning::Function(Effect::Same), "move forward"),
        (Meaning::Indexes, "operator[]"),
        (Meaning::Forwards, "operator->"),
    ],
    ..Rules::PLAIN
};

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "identifier" | "namespace_identifier" => return reader.name(node),
        "type_identifier" => return reader.free_name(node),
        "this" => return reader.this(),
        "qualified_identifier" => {
            let root = if node.field("scope").exists() {
                reader.type_name(node.field("scope"))
            } else {
                reader.intern(Expr::Root)
            };
            return qualified(reader, root, node.field("name"));
        }
        "template_type" => {
            return reader.generic(node.field("name"), node.field("arguments").children());
        }
        "template_function" => {
            reader.types(node.field("arguments").children());
            return reader.read(node.field("name"));
        }
        "type_descriptor" => return reader.ty(node.field("type")),
        // A pointer is read as what it points to, except that text is no character.
        "primitive_type"
            if node.text() == "char" && node.next().kind().ends_with("pointer_declarator") =>
        {
            return reader.literal("string");
        }
        "primitive_type" | "sized_type_specifier" => return reader.literal(node.text()),
        "string_literal" | "concatenated_string" | "raw_string_literal" => {
            return reader.literal("string");
        }
        "char_literal" => return reader.literal("char"),
        "true" | "false" => return reader.literal("bool"),
        "number_literal" if node.text().contains('.') => return reader.literal("double"),
        // Zero is also the null pointer.
        "number_literal" if node.text() != "0" => return reader.literal("int"),
        "translation_unit" => {
            if conditions::is_fallback(reader.path) {
                reader.mark_conditional();
            }
            reader.children(node);
        }
        "dependent_type" => return reader.read(node.last()),
        "new_expression"
            if node.field("declarator").exists() || node.field("type").is_followed_by(b'*') =>
        {
            reader.read(node.field("declarator"));
            return reader.array_of(node.field("type"));
        }
        "field_expression" => {
            let mut object = reader.read(node.field("argument"));
            let field = node.field("field");
            if node.has("->") {
                object = reader.part(object, Part::Unwrapped);
            }
            let member = reader.member(object, last_name(field));
            let Some(position) = ["first", "second"]
                .iter()
                .position(|name| *name == field.text())
            else {
                return member;
            };
            let part = reader.part(object, Part::Nth(position as u16));
            return reader.either(part, member);
        }
        "call_expression" => return call(reader, node.field("function"), node.field("arguments")),
        "new_expression" | "compound_literal_expression" => {
            return construct(
                reader,
                node.field("type"),
                node.field("arguments").or(node.field("value")),
            );
        }
        "cast_expression" => {
            reader.read(node.field("value"));
            return reader.ty(node.field("type"));
        }
        "pointer_expression" if node.has("*") => {
            return reader.part_of(node.field("argument"), Part::Unwrapped);
        }
        "pointer_expression" | "parenthesized_expression" | "assignment_expression" => {
            return reader.last_child(node);
        }
        "binary_expression" => {
            let left = reader.read(node.field("left"));
            let right = reader.read(node.field("right"));
            // Overloaded operators mostly keep to these types too.
            return match node.field("operator").text() {
                "+" | "-" | "/" => left,
                "*" if left != ExprId::UNKNOWN => reader.either(left, right),
                "==" | "!=" | "<=" | ">=" | "&&" | "||" => reader.literal("bool"),
                _ => ExprId::UNKNOWN,
            };
        }
        "unary_expression" if node.has("-") => return reader.last_child(node),
        "subscript_expression" => {
            // A pointer is read as what it points to.
            let container = reader.read(node.field("argument"));
            reader.other_children(node, &[node.field("argument")]);
            let stored = reader.part(container, Part::Stored);
            return reader.intern(Expr::Else(stored, container));
        }
        "conditional_expression" => {
            reader.read(node.field("condition"));
            return reader.any_of([node.field("consequence"), node.field("alternative")]);
        }
        "lambda_expression" => {
            return reader.lambda(node, |reader| {
                functions::parameters(reader, node.field("declarator").field("parameters"));
                reader.read(node.field("body"));
            });
        }
        "compound_statement" | "for_statement" | "if_statement" | "catch_clause" => {
            reader.block(|reader| reader.children(node));
        }
        "for_range_loop" => reader.block(|reader| {
            let ty = reader.ty(node.field("type"));
            let item = reader.part_of(node.field("right"), Part::Item);
            declarations::local(reader, node.field("declarator"), ty, item);
            reader.read(node.field("body"));
        }),
        "return_statement" => {
            reader.returns(node.first());
        }
        _ => return declarations::read(reader, node),
    }
    ExprId::UNKNOWN
}

fn qualified(reader: &mut Reader<'_>, object: ExprId, name: Node<'_>) -> ExprId {
    match name.kind() {
        "qualified_identifier" => {
            let scope = qualified(reader, object, name.field("scope"));
            qualified(reader, scope, name.field("name"))
        }
        "template_type" => {
            let base = reader.path(object, name.field("name"));
            let arguments = reader.types(name.field("arguments").children());
            reader.intern(Expr::Generic { base, arguments })
        }
        _ => reader.path(object, last_name(name)),
    }
}

fn call(reader: &mut Reader<'_>, callee: Node<'_>, arguments: Node<'_>) -> ExprId {
    let name = last_name(callee);
    let ty = name.parent().child("template_argument_list").first();
    match name.text() {
        "make_unique" | "make_shared" if ty.exists() => {
            let made = construct(reader, ty, arguments);
            reader.builtin(Symbol::OPTIONAL, &[made])
        }
        cast if cast.ends_with("_cast") && ty.exists() => {
            reader.children(arguments);
            reader.ty(ty)
        }
        // A macro makes the name, as it does where the function is defined.
        _ if callee.kind() == "call_expression"
            && is_in_capitals(callee.field("function").text())
            && callee.field("arguments").first().kind() == "identifier"
            && !callee.field("arguments").nth(1).exists() =>
        {
            reader.read(callee);
            let function = reader.lookup(callee.text());
            reader.invoke(function, callee, arguments.children())
        }
        _ => reader.call(callee, arguments.children()),
    }
}

fn construct(reader: &mut Reader<'_>, ty: Node<'_>, arguments: Node<'_>) -> ExprId {
    let named = reader.type_name(ty.field("type").or(ty));
    let class = if let Expr::Generic { base, .. } = *reader.expr(named) {
        base
    } else {
        named
    };
    reader.invoke(class, ty, arguments.children());
    reader.instance(named)
}
