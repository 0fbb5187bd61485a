//! Python.

mod declarations;
mod fixtures;
mod modules;

use std::sync::LazyLock;

use declarations::{assignment, bind, class_header, docstring, function, parameters};
use modules::{find_module, import};

use crate::graph::Kind;
use crate::index::facts::{DefId, Expr, ExprId, Part};
use crate::index::language::{Effect, FileScope, Language, Meaning, Rules};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::{Grammar, Node};

/// Further `elif`s are read side by side, which bounds the recursion.
const MAX_NESTED_CLAUSES: usize = 20;

pub static PYTHON: Language = Language {
    extensions: &["py", "pyi", "pyw"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_python::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "python",
        find_module,
        file_scope: FileScope::Package("__init__"),
        class_body_scope: true,
        iterates_keys: true,
        union_types: true,
        untyped_parameters: true,
        constructor: Some("__init__"),
        library: &[
            (Meaning::Untyped, "Any object"),
            (
                Meaning::Transparent,
                "Optional ClassVar Final Annotated Awaitable Required NotRequired",
            ),
            (
                Meaning::Transparent,
                "ContextManager AbstractContextManager",
            ),
            (
                Meaning::Map,
                "dict Dict Mapping MutableMapping defaultdict DefaultDict OrderedDict",
            ),
            (Meaning::Method(Effect::Same), "copy"),
            (
                Meaning::Method(Effect::Stored),
                "get pop popleft setdefault get_nowait result",
            ),
            (Meaning::Method(Effect::Keys), "keys"),
            (Meaning::Method(Effect::Values), "values"),
            (Meaning::Method(Effect::Pairs), "items"),
            (
                Meaning::Method(Effect::Opaque),
                "join format split strip lower upper replace encode decode",
            ),
            (
                Meaning::Function(Effect::Same),
                "copy deepcopy closing proxy replace",
            ),
            (
                Meaning::Function(Effect::Items),
                "list tuple set frozenset sorted reversed iter chain deque",
            ),
            (Meaning::Function(Effect::Item), "next min max"),
            (Meaning::Function(Effect::Enumerate), "enumerate"),
            (Meaning::Function(Effect::Zip), "zip"),
            (
                Meaning::Function(Effect::Opaque),
                "dict defaultdict OrderedDict str bytes int float open repr",
            ),
            (Meaning::Iterates, "__next__ __iter__ __anext__ __aiter__"),
            (Meaning::Indexes, "__getitem__"),
        ],
        ..Rules::PLAIN
    },
};

fn read(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    match n.kind() {
        "identifier" if n.text() == "Self" => return x.this(),
        "identifier" => return x.name(n),
        "attribute" if n.field("attribute").text() == "Self" => return x.this(),
        "attribute" if n.field("attribute").text() == "__class__" => {
            let instance = x.read(n.field("object"));
            return x.intern(Expr::ClassOf(instance));
        }
        "attribute" => return x.access(n, "object", "attribute"),
        "call" => return call(x, n),
        "string" if x.in_annotation() => {
            let quoted = n.child("string_content").text();
            return x.reparse(quoted.trim(), n.line(), |x, root| {
                x.ty(root.first().first())
            });
        }
        "string" | "concatenated_string" => {
            x.children(n);
            return x.literal("str");
        }
        "subscript" if x.in_annotation() => {
            return generic(x, n.field("value"), n.fields("subscript"));
        }
        "subscript" if n.field("subscript").kind() == "slice" => {
            x.read(n.field("subscript"));
            return x.read(n.field("value"));
        }
        "subscript" => return x.index(n, n.field("value")),
        "generic_type" => return generic(x, n.first(), n.last().children()),
        "member_type" => {
            let object = x.read(n.first());
            return x.member(object, n.last());
        }
        "union_type" | "boolean_operator" => return x.any_of(n.children()),
        "binary_operator" if x.in_annotation() => return x.any_of(n.children()),
        "conditional_expression" => {
            return x.conditional(n.nth(1), n.first(), |x| x.read(n.last()));
        }
        "if_statement" => _ = branches(x, n, 0),
        "type" | "parenthesized_expression" | "await" => return x.last_child(n),
        "keyword_argument" => {
            let value = x.read(n.field("value"));
            return x.intern(Expr::Keyword {
                name: Symbol::of(n.field("name").text()),
                value,
            });
        }
        "case_clause" => {
            n.children()
                .filter(|part| part.kind() == "case_pattern")
                .for_each(|pattern| captures(x, pattern));
            n.children()
                .filter(|part| part.kind() != "case_pattern")
                .for_each(|part| _ = x.read(part));
        }
        "list" | "set" => return x.list(n),
        "tuple" | "expression_list" => return x.tuple(n.children()),
        "dictionary" => {
            x.children(n);
            return x.builtin(Symbol::MAP, &[]);
        }
        "list_comprehension"
        | "set_comprehension"
        | "generator_expression"
        | "dictionary_comprehension" => {
            let item = x.block(|x| {
                x.other_children(n, &[n.field("body")]);
                x.read(n.field("body"))
            });
            return x.builtin(Symbol::SEQUENCE, &[item]);
        }
        "lambda" => {
            return x.lambda(n, |x| {
                parameters(x, n.field("parameters"), None);
                x.returns(n.field("body"));
            });
        }
        "named_expression" => {
            let value = x.read(n.field("value"));
            bind(x, n.field("name"), value);
            return value;
        }
        "assignment" => return assignment(x, n),
        "for_statement" | "for_in_clause" => {
            let item = x.part_of(n.field("right"), Part::Item);
            bind(x, n.field("left"), item);
            x.other_children(n, &[n.field("left"), n.field("right")]);
        }
        "as_pattern" => as_pattern(x, n),
        "block" => _ = x.branch(|x| x.children(n)),
        "return_statement" => _ = x.returns(n.first()),
        "yield" => {
            let item = if n.has("from") {
                x.part_of(n.first(), Part::Item)
            } else {
                x.read(n.first())
            };
            let items = x.builtin(Symbol::SEQUENCE, &[item]);
            x.returns_value(items);
        }
        "function_definition" => function(x, n),
        "class_definition" => _ = x.class(Kind::Class, n, |x| class_header(x, n)),
        "decorated_definition" => _ = x.read(n.field("definition")),
        "type_alias_statement" => {
            let name = n
                .field("left")
                .descendants()
                .find(|name| name.kind() == "identifier");
            let def = x.define(Kind::Type, name.unwrap_or(n.absent()), n, n.absent());
            x.def(def).value = x.within(def, n, |x| x.ty(n.field("right")));
        }
        "import_statement" | "import_from_statement" => import(x, n),
        "module" => {
            x.document(DefId::FILE, &docstring(n));
            fixtures::open_scope(x);
            x.children(n);
        }
        "future_import_statement" | "global_statement" | "nonlocal_statement" | "dotted_name" => {}
        _ => _ = x.children(n),
    }
    ExprId::UNKNOWN
}

/// Reads an `if` or an `elif`, and the clauses after it.
fn branches(x: &mut Reader<'_>, clause: Node<'_>, position: usize) -> ExprId {
    let next = if position == 0 {
        clause.field("alternative")
    } else {
        clause.next()
    };
    x.conditional(
        clause.field("condition"),
        clause.field("consequence"),
        |x| {
            if next.kind() == "elif_clause" && position < MAX_NESTED_CLAUSES {
                return branches(x, next, position + 1);
            }
            let rest = std::iter::successors(Some(next), |clause| Some(clause.next()));
            rest.take_while(|clause| clause.exists())
                .for_each(|clause| _ = x.read(clause));
            ExprId::UNKNOWN
        },
    )
}

/// Declares the names that a `case` pattern binds, and narrows the subject to the class that it names.
fn captures(x: &mut Reader<'_>, pattern: Node<'_>) {
    for name in pattern
        .descendants()
        .filter(|name| name.kind() == "identifier")
    {
        let (path, outer) = (name.parent(), name.parent().parent());
        if outer.kind() == "class_pattern"
            && path.kind() == "dotted_name"
            && path.text() == name.text()
        {
            let ty = x.ty(name);
            x.narrow(pattern.parent().parent().parent().field("subject"), ty);
        } else if path.kind() != "keyword_pattern"
            && (path.kind() != "dotted_name" || path.text() == name.text())
        {
            x.local(name.text(), ExprId::UNKNOWN, ExprId::UNKNOWN);
        }
    }
}

/// The last segment of a name such as `typing.cast`, or of what a call calls.
fn last_name<'t>(n: Node<'t>) -> &'t str {
    let n = n.field("function").or(n);
    n.field("attribute").or(n).text()
}

fn call(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    let (callee, arguments) = (n.field("function"), n.field("arguments"));
    match last_name(callee) {
        "super" if callee.kind() == "identifier" => x.parent_instance(),
        "isinstance" if callee.kind() == "identifier" => {
            x.read(arguments.first());
            let types = arguments.nth(1);
            let listed = if types.kind() == "tuple" {
                x.types(types.children())
            } else {
                [x.ty(types)].into()
            };
            let ty = listed
                .iter()
                .fold(ExprId::UNKNOWN, |earlier, &ty| x.either(earlier, ty));
            x.type_test(n, arguments.first(), ty);
            ExprId::UNKNOWN
        }
        "type" if callee.kind() == "identifier" && !arguments.nth(1).exists() => {
            let instance = x.read(arguments.first());
            x.intern(Expr::ClassOf(instance))
        }
        "cast" if matches!(callee.text(), "cast" | "t.cast" | "typing.cast") => {
            x.read(arguments.nth(1));
            x.ty(arguments.first())
        }
        _ if arguments.kind() == "generator_expression" => x.call(callee, [arguments].into_iter()),
        _ => x.call(callee, arguments.children()),
    }
}

fn generic<'t>(
    x: &mut Reader<'_>,
    base: Node<'t>,
    mut arguments: impl Iterator<Item = Node<'t>>,
) -> ExprId {
    match last_name(base) {
        "Union" => x.any_of(arguments),
        "tuple" | "Tuple" => x.tuple(arguments.filter(|argument| argument.text() != "...")),
        "Literal" => ExprId::UNKNOWN,
        "type" | "Type" => {
            let instance = x.any_of(arguments);
            x.intern(Expr::ClassOf(instance))
        }
        "Callable" => x.lambda(base, |x| {
            let taken = arguments.next().unwrap_or(base.absent());
            for ty in taken.child("list").or(taken).children() {
                x.parameter(ty, false);
            }
            arguments.for_each(|ty| x.result(ty));
        }),
        _ => x.generic(base, arguments),
    }
}

fn as_pattern(x: &mut Reader<'_>, n: Node<'_>) {
    let value = if n.parent().kind() == "with_item" {
        let manager = x.read(n.first());
        let is_async = n.parent().parent().parent().has("async");
        let callee = x.member_named(manager, if is_async { "__aenter__" } else { "__enter__" });
        let entered = x.intern(Expr::Call {
            callee,
            arguments: [].into(),
        });
        x.or_else(entered, manager)
    } else {
        x.ty(n.first())
    };
    bind(x, n.field("alias"), value);
}
