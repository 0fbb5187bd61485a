//! Python.

mod declarations;
mod dependencies;
mod django;
mod fixtures;
mod modules;

use std::sync::LazyLock;

use declarations::{assignment, bind, class_header, docstring, function, parameters};
use modules::{find_module, import};

use crate::graph::Kind;
use crate::index::facts::{DefId, Expr, ExprId, Part};
use crate::index::language::{
    Effect, FileScope, Language, MapItems, Meaning, MemberScope, Rules, Typing,
};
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
        is_dependency: dependencies::is_dependency,
        generic_bases: django::BASES,
        file_scope: FileScope::Package("__init__"),
        member_scope: MemberScope::ClassBody,
        typing: Typing::Unions,
        map_items: MapItems::Keys,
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
            (Meaning::Function(Effect::Instantiate), "get_object_or_404"),
            (
                Meaning::Function(Effect::Opaque),
                "dict defaultdict OrderedDict str bytes int float open repr",
            ),
            (Meaning::Advances, "__next__ __anext__"),
            (Meaning::Iterates, "__iter__ __aiter__"),
            (Meaning::Indexes, "__getitem__"),
            (Meaning::Everyday, "__enter__ __exit__ __aenter__ __aexit__"),
        ],
        ..Rules::PLAIN
    },
};

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "identifier" if node.text() == "Self" => return reader.this(),
        "identifier" => return reader.name(node),
        "attribute" if node.field("attribute").text() == "Self" => return reader.this(),
        "attribute" if node.field("attribute").text() == "__class__" => {
            let instance = reader.read(node.field("object"));
            return reader.intern(Expr::ClassOf(instance));
        }
        "attribute" => return reader.access(node, "object", "attribute"),
        "call" => return call(reader, node),
        "string" if reader.in_annotation() => {
            let quoted = node.child("string_content").text();
            return reader.reparse(quoted.trim(), node.line(), |reader, root| {
                reader.ty(root.first().first())
            });
        }
        "string" | "concatenated_string" => {
            reader.children(node);
            return reader.literal("str");
        }
        "subscript" if reader.in_annotation() => {
            return generic(reader, node.field("value"), node.fields("subscript"));
        }
        "subscript" if node.field("subscript").kind() == "slice" => {
            reader.read(node.field("subscript"));
            return reader.read(node.field("value"));
        }
        "subscript" => return reader.index(node, node.field("value")),
        "generic_type" => return generic(reader, node.first(), node.last().children()),
        "member_type" => {
            let object = reader.read(node.first());
            return reader.member(object, node.last());
        }
        "union_type" | "boolean_operator" => return reader.any_of(node.children()),
        "binary_operator" if reader.in_annotation() => return reader.any_of(node.children()),
        "conditional_expression" => {
            return reader
                .conditional(node.nth(1), node.first(), |reader| reader.read(node.last()));
        }
        "if_statement" => {
            branches(reader, node, 0);
        }
        "type" | "parenthesized_expression" | "await" => return reader.last_child(node),
        "keyword_argument" => {
            let value = reader.read(node.field("value"));
            return reader.intern(Expr::Keyword {
                name: Symbol::of(node.field("name").text()),
                value,
            });
        }
        "case_clause" => {
            for pattern in node.children().filter(|part| part.kind() == "case_pattern") {
                captures(reader, pattern);
            }
            for part in node.children().filter(|part| part.kind() != "case_pattern") {
                reader.read(part);
            }
        }
        "list" | "set" => return reader.list(node),
        "tuple" | "expression_list" => return reader.tuple(node.children()),
        "dictionary" => {
            reader.children(node);
            return reader.builtin(Symbol::MAP, &[]);
        }
        "list_comprehension"
        | "set_comprehension"
        | "generator_expression"
        | "dictionary_comprehension" => {
            let item = reader.block(|reader| {
                reader.other_children(node, &[node.field("body")]);
                reader.read(node.field("body"))
            });
            return reader.builtin(Symbol::SEQUENCE, &[item]);
        }
        "lambda" => {
            return reader.lambda(node, |reader| {
                parameters(reader, node.field("parameters"), None);
                reader.returns(node.field("body"));
            });
        }
        "named_expression" => {
            let value = reader.read(node.field("value"));
            bind(reader, node.field("name"), value);
            return value;
        }
        "assignment" => return assignment(reader, node),
        "for_statement" | "for_in_clause" => {
            let item = reader.part_of(node.field("right"), Part::Item);
            bind(reader, node.field("left"), item);
            reader.other_children(node, &[node.field("left"), node.field("right")]);
        }
        "with_item" => with_item(reader, node),
        "as_pattern" => {
            let caught = reader.ty(node.first());
            bind(reader, node.field("alias"), caught);
        }
        "block" => {
            reader.branch(|reader| reader.children(node));
        }
        "return_statement" => {
            reader.returns(node.first());
        }
        "yield" => {
            let item = if node.has("from") {
                reader.part_of(node.first(), Part::Item)
            } else {
                reader.read(node.first())
            };
            let items = reader.builtin(Symbol::SEQUENCE, &[item]);
            reader.returns_value(items);
        }
        "function_definition" => function(reader, node),
        "class_definition" => {
            reader.class(Kind::Class, node, |reader| class_header(reader, node));
        }
        "decorated_definition" => {
            reader.read(node.field("definition"));
        }
        "type_alias_statement" => {
            let name = node
                .field("left")
                .descendants()
                .find(|name| name.kind() == "identifier");
            let def = reader.define(
                Kind::Type,
                name.unwrap_or(node.absent()),
                node,
                node.absent(),
            );
            reader.def(def).value =
                reader.within(def, node, |reader| reader.ty(node.field("right")));
        }
        "import_statement" | "import_from_statement" => import(reader, node),
        "module" => {
            reader.document(DefId::FILE, &docstring(node));
            fixtures::open_scope(reader);
            reader.children(node);
        }
        "future_import_statement" | "global_statement" | "nonlocal_statement" | "dotted_name" => {}
        _ => {
            reader.children(node);
        }
    }
    ExprId::UNKNOWN
}

/// Reads an `if` or an `elif`, and the clauses after it.
fn branches(reader: &mut Reader<'_>, clause: Node<'_>, position: usize) -> ExprId {
    let next = if position == 0 {
        clause.field("alternative")
    } else {
        clause.next()
    };
    reader.conditional(
        clause.field("condition"),
        clause.field("consequence"),
        |reader| {
            if next.kind() == "elif_clause" && position < MAX_NESTED_CLAUSES {
                return branches(reader, next, position + 1);
            }
            let rest = std::iter::successors(Some(next), |clause| Some(clause.next()));
            for clause in rest.take_while(|clause| clause.exists()) {
                reader.read(clause);
            }
            ExprId::UNKNOWN
        },
    )
}

/// Declares the names that a `case` pattern binds, and narrows the subject to the class that it names.
fn captures(reader: &mut Reader<'_>, pattern: Node<'_>) {
    for name in pattern
        .descendants()
        .filter(|name| name.kind() == "identifier")
    {
        let path = name.parent();
        let outer = name.parent().parent();
        if outer.kind() == "class_pattern"
            && path.kind() == "dotted_name"
            && path.text() == name.text()
        {
            let ty = reader.ty(name);
            reader.narrow(pattern.parent().parent().parent().field("subject"), ty);
        } else if path.kind() != "keyword_pattern"
            && (path.kind() != "dotted_name" || path.text() == name.text())
        {
            reader.local(name.text(), ExprId::UNKNOWN, ExprId::UNKNOWN);
        }
    }
}

/// The last segment of a name such as `typing.cast`, or of what a call calls.
fn last_name<'t>(node: Node<'t>) -> &'t str {
    let node = node.field("function").or(node);
    node.field("attribute").or(node).text()
}

fn call(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let callee = node.field("function");
    let arguments = node.field("arguments");
    match last_name(callee) {
        "super" if callee.kind() == "identifier" => reader.parent_instance(),
        "isinstance" if callee.kind() == "identifier" => {
            reader.read(arguments.first());
            let types = arguments.nth(1);
            let listed = if types.kind() == "tuple" {
                reader.types(types.children())
            } else {
                [reader.ty(types)].into()
            };
            let ty = listed
                .iter()
                .fold(ExprId::UNKNOWN, |earlier, &ty| reader.either(earlier, ty));
            reader.type_test(node, arguments.first(), ty);
            ExprId::UNKNOWN
        }
        "type" if callee.kind() == "identifier" && !arguments.nth(1).exists() => {
            let instance = reader.read(arguments.first());
            reader.intern(Expr::ClassOf(instance))
        }
        "cast" if is_from_typing(reader, callee) => {
            reader.read(arguments.nth(1));
            reader.ty(arguments.first())
        }
        _ if arguments.kind() == "generator_expression" => {
            reader.call(callee, [arguments].into_iter())
        }
        name => {
            let result = reader.call(callee, arguments.children());
            // The keywords given to a data class or a model are its fields.
            if name.starts_with(char::is_uppercase) {
                for argument in arguments.children() {
                    if argument.kind() == "keyword_argument" {
                        reader.write_member(result, argument.field("name"));
                    }
                }
            }
            result
        }
    }
}

/// Whether `name` is a member of the module `typing`, however that was imported.
fn is_from_typing(reader: &Reader<'_>, name: Node<'_>) -> bool {
    let module = match reader.imported(name.field("object").or(name).text()) {
        Some(&Expr::Member { object, .. }) => reader.expr(object),
        Some(module) => module,
        // Only a wildcard can have brought it.
        None => return name.kind() == "identifier",
    };
    matches!(module, Expr::Module(path) if matches!(&**path, "typing" | "typing_extensions"))
}

fn generic<'t>(
    reader: &mut Reader<'_>,
    base: Node<'t>,
    mut arguments: impl Iterator<Item = Node<'t>>,
) -> ExprId {
    match last_name(base) {
        "Union" => reader.any_of(arguments),
        "tuple" | "Tuple" => reader.tuple(arguments.filter(|argument| argument.text() != "...")),
        "Literal" => ExprId::UNKNOWN,
        "type" | "Type" => {
            let instance = reader.any_of(arguments);
            reader.intern(Expr::ClassOf(instance))
        }
        "Callable" => reader.lambda(base, |reader| {
            let taken = arguments.next().unwrap_or(base.absent());
            for ty in taken.child("list").or(taken).children() {
                reader.parameter(ty, false);
            }
            for ty in arguments {
                reader.result(ty);
            }
        }),
        _ => reader.generic(base, arguments),
    }
}

/// Reads one item of a `with`, which calls the manager's methods for entering and leaving.
fn with_item(reader: &mut Reader<'_>, item: Node<'_>) {
    let pattern = item.child("as_pattern");
    let site = pattern.first().or(item.first());
    let manager = reader.read(site);
    let names = if item.parent().parent().has("async") {
        ["__aenter__", "__aexit__"]
    } else {
        ["__enter__", "__exit__"]
    };
    let [enter, exit] = names.map(|name| reader.member_named(manager, name));
    reader.invoke_indirectly(enter, site);
    reader.invoke_indirectly(exit, site);
    let entered = reader.intern(Expr::Call {
        callee: enter,
        arguments: [].into(),
    });
    let value = reader.or_else(entered, manager);
    bind(reader, pattern.field("alias"), value);
}
