//! Rust.

mod configuration;
mod items;
mod macros;
mod modules;

use std::sync::LazyLock;

use crate::index::facts::{Expr, ExprId, Part};
use crate::index::language::{Effect, Language, Meaning, Rules};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::{Grammar, Node};

pub static RUST: Language = Language {
    extensions: &["rs"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_rust::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "rust",
        find_module: modules::find,
        global_modules: modules::crates,
        overloads: true,
        strict_arity: true,
        traits: true,
        separate_members: true,
        library: &[
            (
                Meaning::Transparent,
                "Box Rc Arc Weak Cow Pin Cell RefCell Ref RefMut Mutex RwLock MutexGuard",
            ),
            (
                Meaning::Transparent,
                "RwLockReadGuard RwLockWriteGuard ManuallyDrop NonNull LazyLock Lazy",
            ),
            (
                Meaning::Transparent,
                "Future AsRef AsMut Borrow Deref UnsafeCell MaybeUninit AtomicPtr",
            ),
            (
                Meaning::Optional,
                "Option Result Poll Into OnceLock OnceCell Entry",
            ),
            (Meaning::Map, "HashMap BTreeMap IndexMap FxHashMap DashMap"),
            (
                Meaning::Method(Effect::Same),
                "clone cloned copied to_owned to_vec as_ref as_mut as_deref default from",
            ),
            (
                Meaning::Method(Effect::Same),
                "as_deref_mut as_slice as_mut_slice borrow borrow_mut deref deref_mut",
            ),
            (
                Meaning::Method(Effect::Same),
                "lock read write filter rev skip take skip_while take_while step_by",
            ),
            (
                Meaning::Method(Effect::Same),
                "peekable by_ref fuse cycle inspect collect or ok ok_or",
            ),
            (
                Meaning::Method(Effect::Same),
                "ok_or_else context with_context replace split_off sorted",
            ),
            (
                Meaning::Method(Effect::Same),
                "any all for_each try_for_each position retain retain_mut partition",
            ),
            (
                Meaning::Method(Effect::Same),
                "sort_by sort_by_key sort_unstable_by sort_unstable_by_key dedup_by",
            ),
            (
                Meaning::Method(Effect::Same),
                "is_some_and is_none_or is_ok_and binary_search_by binary_search_by_key",
            ),
            (
                Meaning::Method(Effect::Unwrap),
                "unwrap expect unwrap_or unwrap_or_else unwrap_or_default into",
            ),
            (
                Meaning::Method(Effect::Unwrap),
                "or_insert or_insert_with or_default get_or_insert_with get_or_init",
            ),
            (
                Meaning::Method(Effect::Same),
                "project project_ref as_ptr load assume_init into_inner into_owned",
            ),
            (
                Meaning::Method(Effect::Same),
                "upgrade try_lock get_ref get_unchecked_mut unwrap_unchecked",
            ),
            (
                Meaning::Method(Effect::Lend),
                "with try_with with_borrow with_borrow_mut",
            ),
            (
                Meaning::Method(Effect::Opaque),
                "push insert contains is_empty extend clear",
            ),
            (
                Meaning::Method(Effect::Recover),
                "map_err or_else inspect_err",
            ),
            (
                Meaning::Method(Effect::Items),
                "iter iter_mut into_iter drain chain par_iter into_par_iter",
            ),
            (
                Meaning::Method(Effect::MaybeItem),
                "next next_back peek find last nth first first_mut last_mut pop",
            ),
            (
                Meaning::Method(Effect::MaybeItem),
                "pop_front pop_back front back min max min_by max_by min_by_key",
            ),
            (
                Meaning::Method(Effect::MaybeItem),
                "max_by_key recv try_recv",
            ),
            (Meaning::Method(Effect::MaybeStored), "get get_mut entry"),
            (
                Meaning::Method(Effect::Stored),
                "remove swap_remove get_unchecked",
            ),
            (Meaning::Method(Effect::Keys), "keys into_keys"),
            (
                Meaning::Method(Effect::Values),
                "values values_mut into_values",
            ),
            (Meaning::Method(Effect::Enumerate), "enumerate"),
            (Meaning::Method(Effect::Zip), "zip"),
            (Meaning::Method(Effect::Map), "map then"),
            (
                Meaning::Method(Effect::FlatMap),
                "and_then filter_map flat_map map_while",
            ),
            (Meaning::Method(Effect::MaybeFlatMap), "find_map"),
            (Meaning::Method(Effect::Flatten), "flatten"),
            (Meaning::Method(Effect::Apply), "map_or map_or_else"),
            (
                Meaning::Method(Effect::Opaque),
                "to_string as_str len trim join chars lines split to_lowercase",
            ),
            (Meaning::Function(Effect::Wrap), "Some Ok Ready"),
            (Meaning::Function(Effect::Same), "take replace"),
            (Meaning::Function(Effect::Opaque), "new with_capacity"),
            (Meaning::Iterates, "next into_iter"),
            (Meaning::Indexes, "index"),
            (Meaning::Forwards, "deref"),
        ],
        ..Rules::PLAIN
    },
};

fn read(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    match n.kind() {
        "type_identifier" if n.text() == "_" => {}
        "identifier" | "type_identifier" if n.text() == "Self" => return x.own_type(),
        "identifier" | "type_identifier" => return x.name(n),
        "self" if x.in_annotation() => return x.own_module(),
        "self" => return x.this(),
        "crate" | "super" => return modules::keyword(x, n),
        "scoped_identifier" | "scoped_type_identifier" => {
            let object = x.type_name(n.field("path"));
            return modules::segment(x, object, n);
        }
        "field_expression" => match n.field("field").text().parse() {
            Ok(position) => return x.part_of(n.field("value"), Part::Nth(position)),
            Err(_) => return x.access(n, "value", "field"),
        },
        "call_expression" if n.field("function").text() == "Default::default" => {
            let expected = x.expected_of(n).unwrap_or(ExprId::UNKNOWN);
            let callee = x.path_named(expected, "default");
            x.invoke(callee, n, [].into_iter());
            return expected;
        }
        "call_expression" => return call(x, n),
        "unary_expression" if n.text() == "**self" => {
            // What a wrapper points to is never the wrapper itself.
            let (this, beyond) = (x.this(), x.parent_instance());
            let callee = x.member_named(this, "deref");
            let target = x.intern(Expr::Call {
                callee,
                arguments: [].into(),
            });
            return x.or_else(target, beyond);
        }
        "await_expression" => {
            let future = x.read(n.first());
            let output = x.path_named(future, "Output");
            let output = x.instance(output);
            return x.or_else(output, future);
        }
        "generic_function" => {
            x.types(n.field("type_arguments").children());
            return x.read(n.field("function"));
        }
        "macro_invocation" => return macros::invocation(x, n),
        "struct_expression" => {
            let made = x.ty(n.field("name"));
            for initializer in n.field("body").children() {
                let field = initializer.field("field");
                let expected = if field.exists() {
                    x.member_named(made, field.text())
                } else {
                    made
                };
                x.read_as(expected, initializer.field("value").or(initializer));
            }
            return made;
        }
        "index_expression" if n.last().kind() == "range_expression" => {
            x.read(n.last());
            return x.read(n.first());
        }
        "index_expression" => return x.index(n, n.first()),
        "try_expression" => return x.part_of(n.first(), Part::Unwrapped),
        "type_cast_expression" => {
            x.read(n.field("value"));
            return x.ty(n.field("type"));
        }
        "reference_expression"
        | "unary_expression"
        | "parenthesized_expression"
        | "unsafe_block"
        | "async_block"
        | "else_clause" => return x.last_child(n),
        "expression_statement" if !n.has(";") => return x.last_child(n),
        "range_expression" => {
            x.children(n);
            return x.builtin(Symbol::SEQUENCE, &[]);
        }
        "array_expression" => return x.list(n),
        "tuple_expression" | "tuple_type" => return x.tuple(n.children()),
        "string_literal" | "raw_string_literal" => return x.literal("str"),
        "block" => return x.block(|x| x.last_child(n)),
        "if_expression" | "while_expression" => {
            let then = x.block(|x| {
                x.read(n.field("condition"));
                x.read(n.field("consequence").or(n.field("body")))
            });
            let otherwise = x.read(n.field("alternative"));
            return x.either(then, otherwise);
        }
        "match_expression" => {
            let subject = x.read(n.field("value"));
            return n
                .field("body")
                .children()
                .fold(ExprId::UNKNOWN, |earlier, arm| {
                    let value = x.block(|x| {
                        pattern(x, arm.field("pattern").first(), subject);
                        x.read(arm.field("pattern").field("condition"));
                        x.read(arm.field("value"))
                    });
                    x.either(earlier, value)
                });
        }
        "for_expression" => x.block(|x| {
            let item = x.part_of(n.field("value"), Part::Item);
            pattern(x, n.field("pattern"), item);
            x.read(n.field("body"));
        }),
        "let_declaration" | "let_condition" => {
            let ty = x.ty(n.field("type"));
            let value = x.read_as(ty, n.field("value"));
            x.read(n.field("alternative"));
            // A declared type may leave parts to inference, as `Vec<_>` does.
            let is_partial = n.field("type").descendants().any(|part| part.text() == "_");
            let value = if is_partial {
                x.either(value, ty)
            } else if ty == ExprId::UNKNOWN {
                value
            } else {
                ty
            };
            pattern(x, n.field("pattern"), value);
        }
        "assignment_expression" => {
            let value = x.read(n.field("right"));
            x.read(n.field("left"));
            x.narrow(n.field("left"), value);
        }
        "closure_expression" => {
            return x.lambda(n, |x| {
                items::parameters(x, n);
                x.returns(n.field("body"));
            });
        }
        "return_expression" => _ = x.returns(n.first()),
        "attribute_item"
        | "inner_attribute_item"
        | "lifetime"
        | "label"
        | "visibility_modifier" => {}
        _ => return annotation(x, n),
    }
    ExprId::UNKNOWN
}

fn call(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    let callee = n.field("function");
    let result = x.call(callee, n.field("arguments").children());
    let (generic, ty) = (
        callee.field("function"),
        callee.field("type_arguments").first(),
    );
    // These return the type that they are told to.
    match generic
        .field("field")
        .or(generic.field("name"))
        .or(generic)
        .text()
    {
        _ if !ty.exists() => result,
        "collect" | "sum" | "parse" | "downcast" | "downcast_ref" | "downcast_mut" | "from_str"
        | "from_slice" | "from_value" | "from_reader" => {
            let told = x.ty(ty);
            if ty.descendants().any(|part| part.text() == "_") {
                x.either(result, told)
            } else {
                x.either(told, result)
            }
        }
        _ => result,
    }
}

fn annotation(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    match n.kind() {
        "generic_type" | "generic_type_with_turbofish" => {
            let arguments = n
                .field("type_arguments")
                .children()
                .filter(|argument| argument.kind() != "lifetime");
            x.generic(n.field("type"), arguments)
        }
        "reference_type" | "pointer_type" | "type_binding" | "higher_ranked_trait_bound" => {
            x.ty(n.field("type"))
        }
        "abstract_type" | "dynamic_type" => x.ty(n.field("trait")),
        "bracketed_type" => x.ty(n.first()),
        "qualified_type" | "bounded_type" => x.any_of(n.children()),
        "array_type" => x.array_of(n.field("element")),
        "primitive_type" => x.literal(n.text()),
        "function_type" => x.lambda(n, |x| items::parameters(x, n)),
        _ => items::read(x, n),
    }
}

fn pattern(x: &mut Reader<'_>, n: Node<'_>, value: ExprId) {
    let ty = n.field("type");
    let parts = || n.children().filter(move |&part| part != ty);
    match n.kind() {
        "identifier" | "shorthand_field_identifier"
            if !n.text().starts_with(char::is_uppercase) =>
        {
            x.local(n.text(), ExprId::UNKNOWN, value);
        }
        "tuple_struct_pattern"
            if matches!(
                ty.field("name").or(ty).text(),
                "Some" | "Ok" | "Ready" | "Err"
            ) =>
        {
            let held = x.part(
                value,
                if ty.text() == "Err" {
                    Part::Nth(1)
                } else {
                    Part::Unwrapped
                },
            );
            parts().for_each(|part| pattern(x, part, held));
        }
        "tuple_struct_pattern" | "tuple_pattern" => {
            let whole = if ty.exists() { x.ty(ty) } else { value };
            // `_` is a token, and takes a position too.
            let parts = n
                .all_children()
                .filter(|part| *part != ty && !matches!(part.kind(), "(" | ")" | ","));
            for (part, position) in parts.filter(|part| !part.is_comment()).zip(0..u16::MAX) {
                let held = x.part(whole, Part::Nth(position));
                pattern(x, part, held);
            }
        }
        "struct_pattern" => {
            let whole = x.ty(ty);
            for field in parts() {
                let held = x.member_named(whole, field.field("name").text());
                pattern(x, field.field("pattern").or(field.field("name")), held);
            }
        }
        "slice_pattern" => {
            let item = x.part(value, Part::Item);
            parts().for_each(|part| pattern(x, part, item));
        }
        "identifier" | "scoped_identifier" => _ = x.read(n),
        _ => parts().for_each(|part| pattern(x, part, value)),
    }
}
