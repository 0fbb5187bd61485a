//! Rust.

mod configuration;
mod items;
mod macros;
mod modules;

use std::sync::LazyLock;

use crate::index::facts::{Expr, ExprId, Part};
use crate::index::language::{
    Effect, Language, Meaning, MemberNames, Overloading, Rules, Subtyping,
};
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
        is_dependency: modules::is_dependency,
        global_modules: modules::crates,
        member_names: MemberNames::Separate,
        overloading: Overloading::ByTrait,
        subtyping: Subtyping::Traits,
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
                "as_ptr load assume_init into_inner into_owned",
            ),
            (
                Meaning::Method(Effect::Same),
                "upgrade try_lock get_ref get_unchecked_mut unwrap_unchecked",
            ),
            // What the pin-project macros generate: a struct with the same fields, pinned.
            (Meaning::Method(Effect::Same), "project project_ref"),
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
            (Meaning::Advances, "next"),
            (Meaning::Iterates, "into_iter"),
            (Meaning::Indexes, "index"),
            (Meaning::Forwards, "deref"),
        ],
        ..Rules::PLAIN
    },
};

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "type_identifier" if node.text() == "_" => {}
        "identifier" | "type_identifier" if node.text() == "Self" => return reader.own_type(),
        "identifier" | "type_identifier" => return reader.name(node),
        "self" if reader.in_annotation() => return reader.own_module(),
        "self" => return reader.this(),
        "crate" | "super" => return modules::keyword(reader, node),
        "scoped_identifier" | "scoped_type_identifier" => {
            let object = reader.type_name(node.field("path"));
            return modules::segment(reader, object, node);
        }
        "field_expression" => match node.field("field").text().parse() {
            Ok(position) => return reader.part_of(node.field("value"), Part::Nth(position)),
            Err(_) => return reader.access(node, "value", "field"),
        },
        "call_expression" if is_default(node.field("function")) => {
            let expected = reader.expected_of(node).unwrap_or(ExprId::UNKNOWN);
            let callee = reader.path_named(expected, "default");
            reader.invoke(callee, node, [].into_iter());
            return expected;
        }
        "call_expression" => return call(reader, node),
        "unary_expression" if is_behind_self(node) => {
            // What a wrapper points to is never the wrapper itself.
            let this = reader.this();
            let beyond = reader.parent_instance();
            let callee = reader.member_named(this, "deref");
            let target = reader.intern(Expr::Call {
                callee,
                arguments: [].into(),
            });
            return reader.or_else(target, beyond);
        }
        "await_expression" => {
            let future = reader.read(node.first());
            let output = reader.path_named(future, "Output");
            let output = reader.instance(output);
            return reader.or_else(output, future);
        }
        "generic_function" => {
            reader.types(node.field("type_arguments").children());
            return reader.read(node.field("function"));
        }
        "macro_invocation" => return macros::invocation(reader, node),
        "struct_expression" => {
            let made = reader.ty(node.field("name"));
            for initializer in node.field("body").children() {
                let field = initializer.field("field");
                match initializer.kind() {
                    "field_initializer" => reader.write_member(made, field),
                    "shorthand_field_initializer" => reader.write_member(made, initializer),
                    _ => {}
                }
                let expected = if field.exists() {
                    reader.member_named(made, field.text())
                } else {
                    made
                };
                reader.read_as(expected, initializer.field("value").or(initializer));
            }
            return made;
        }
        "index_expression" if node.last().kind() == "range_expression" => {
            reader.read(node.last());
            return reader.read(node.first());
        }
        "index_expression" => return reader.index(node, node.first()),
        "try_expression" => return reader.part_of(node.first(), Part::Unwrapped),
        "type_cast_expression" => {
            reader.read(node.field("value"));
            return reader.ty(node.field("type"));
        }
        "reference_expression"
        | "unary_expression"
        | "parenthesized_expression"
        | "unsafe_block"
        | "async_block"
        | "else_clause" => return reader.last_child(node),
        "expression_statement" if !node.has(";") => return reader.last_child(node),
        "range_expression" => {
            reader.children(node);
            return reader.builtin(Symbol::SEQUENCE, &[]);
        }
        "array_expression" => return reader.list(node),
        "tuple_expression" | "tuple_type" => return reader.tuple(node.children()),
        "string_literal" | "raw_string_literal" => return reader.literal("str"),
        "block" => return reader.block(|reader| reader.last_child(node)),
        "if_expression" | "while_expression" => {
            let then = reader.block(|reader| {
                reader.read(node.field("condition"));
                reader.read(node.field("consequence").or(node.field("body")))
            });
            let otherwise = reader.read(node.field("alternative"));
            return reader.either(then, otherwise);
        }
        "match_expression" => {
            let subject = reader.read(node.field("value"));
            return node
                .field("body")
                .children()
                .fold(ExprId::UNKNOWN, |earlier, arm| {
                    let value = reader.block(|reader| {
                        pattern(reader, arm.field("pattern").first(), subject);
                        reader.read(arm.field("pattern").field("condition"));
                        reader.read(arm.field("value"))
                    });
                    reader.either(earlier, value)
                });
        }
        "for_expression" => reader.block(|reader| {
            let item = reader.part_of(node.field("value"), Part::Item);
            pattern(reader, node.field("pattern"), item);
            reader.read(node.field("body"));
        }),
        "let_declaration" | "let_condition" => {
            let ty = reader.ty(node.field("type"));
            let value = reader.read_as(ty, node.field("value"));
            reader.read(node.field("alternative"));
            // A declared type may leave parts to inference, as `Vec<_>` does.
            let is_partial = node
                .field("type")
                .descendants()
                .any(|part| part.text() == "_");
            let value = if is_partial {
                reader.either(value, ty)
            } else if ty == ExprId::UNKNOWN {
                value
            } else {
                ty
            };
            pattern(reader, node.field("pattern"), value);
        }
        "assignment_expression" => {
            let value = reader.read(node.field("right"));
            reader.read(node.field("left"));
            reader.narrow(node.field("left"), value);
        }
        "closure_expression" => {
            return reader.lambda(node, |reader| {
                items::parameters(reader, node);
                reader.returns(node.field("body"));
            });
        }
        "return_expression" => {
            reader.returns(node.first());
        }
        "attribute_item"
        | "inner_attribute_item"
        | "lifetime"
        | "label"
        | "visibility_modifier" => {}
        _ => return annotation(reader, node),
    }
    ExprId::UNKNOWN
}

/// Whether `callee` is the `Default` trait's function, whose type only the code around it says.
fn is_default(callee: Node<'_>) -> bool {
    let owner = callee.field("path");
    callee.field("name").text() == "default" && owner.field("name").or(owner).text() == "Default"
}

/// Whether `node` dereferences `self` twice: through the reference, and then through the type itself.
fn is_behind_self(node: Node<'_>) -> bool {
    let inner = node.first();
    node.has("*") && inner.has("*") && inner.first().kind() == "self"
}

fn call(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let callee = node.field("function");
    let result = reader.call(callee, node.field("arguments").children());
    let generic = callee.field("function");
    let ty = callee.field("type_arguments").first();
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
            let told = reader.ty(ty);
            if ty.descendants().any(|part| part.text() == "_") {
                reader.either(result, told)
            } else {
                reader.either(told, result)
            }
        }
        _ => result,
    }
}

fn annotation(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "generic_type" | "generic_type_with_turbofish" => {
            let arguments = node
                .field("type_arguments")
                .children()
                .filter(|argument| argument.kind() != "lifetime");
            reader.generic(node.field("type"), arguments)
        }
        "reference_type" | "pointer_type" | "type_binding" | "higher_ranked_trait_bound" => {
            reader.ty(node.field("type"))
        }
        "abstract_type" | "dynamic_type" => reader.ty(node.field("trait")),
        "bracketed_type" => reader.ty(node.first()),
        "qualified_type" | "bounded_type" => reader.any_of(node.children()),
        "array_type" => reader.array_of(node.field("element")),
        "primitive_type" => reader.literal(node.text()),
        "function_type" => reader.lambda(node, |reader| items::parameters(reader, node)),
        _ => items::read(reader, node),
    }
}

fn pattern(reader: &mut Reader<'_>, node: Node<'_>, value: ExprId) {
    let ty = node.field("type");
    let parts = || node.children().filter(move |&part| part != ty);
    match node.kind() {
        "identifier" | "shorthand_field_identifier"
            if !node.text().starts_with(char::is_uppercase) =>
        {
            reader.local(node.text(), ExprId::UNKNOWN, value);
        }
        "tuple_struct_pattern"
            if matches!(
                ty.field("name").or(ty).text(),
                "Some" | "Ok" | "Ready" | "Err"
            ) =>
        {
            let held = reader.part(
                value,
                if ty.text() == "Err" {
                    Part::Nth(1)
                } else {
                    Part::Unwrapped
                },
            );
            for part in parts() {
                pattern(reader, part, held);
            }
        }
        "tuple_struct_pattern" | "tuple_pattern" => {
            let whole = if ty.exists() { reader.ty(ty) } else { value };
            // `_` is a token, and takes a position too.
            let parts = node
                .all_children()
                .filter(|part| *part != ty && !matches!(part.kind(), "(" | ")" | ","));
            for (part, position) in parts.filter(|part| !part.is_comment()).zip(0..u16::MAX) {
                let held = reader.part(whole, Part::Nth(position));
                pattern(reader, part, held);
            }
        }
        "struct_pattern" => {
            let whole = reader.ty(ty);
            for field in parts() {
                let held = reader.member(whole, field.field("name"));
                pattern(reader, field.field("pattern").or(field.field("name")), held);
            }
        }
        "slice_pattern" => {
            let item = reader.part(value, Part::Item);
            for part in parts() {
                pattern(reader, part, item);
            }
        }
        "identifier" | "scoped_identifier" => {
            reader.read(node);
        }
        _ => {
            for part in parts() {
                pattern(reader, part, value);
            }
        }
    }
}
