//! C#.

mod declarations;

use std::sync::LazyLock;

use super::preprocessor::{self, Assumption, Build};
use super::tokens::{Blanked, tokens};
use crate::index::facts::{Expr, ExprId, Part};
use crate::index::language::{
    Effect, Exclusions, Extensions, FileScope, Language, Meaning, MemberScope, Overloading, Rules,
    TypeBodies,
};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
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
        inherits_from_interfaces: false,
        prepare,
        exclusions,
        extensions: Extensions::Functions,
        label_of,
        library: &[
            (Meaning::Untyped, "dynamic"),
            (Meaning::Top, "object"),
            (Meaning::Scalar, "string bool Guid DateTime TimeSpan Type"),
            (
                Meaning::Number,
                "sbyte byte short char ushort int uint long ulong float double decimal",
            ),
            (Meaning::Transparent, "Task ValueTask Nullable"),
            (Meaning::Tuple, "KeyValuePair Tuple ValueTuple"),
            (
                Meaning::Map,
                "Dictionary IDictionary IReadOnlyDictionary ConcurrentDictionary SortedDictionary \
                 SortedList ImmutableDictionary FrozenDictionary ConditionalWeakTable",
            ),
            (
                Meaning::Method(Effect::Items),
                "Where OrderBy OrderByDescending ThenBy ThenByDescending ToList ToArray ToHashSet \
                 ToImmutableArray ToListAsync Distinct Skip SkipWhile Take TakeWhile ForEach Any All \
                 Count Sum Max Min Concat Union Except Reverse Append AsEnumerable AsReadOnly AsSpan \
                 FindAll FindIndex RemoveAll Exists GetEnumerator",
            ),
            (
                Meaning::Method(Effect::Item),
                "First FirstOrDefault Last LastOrDefault Single SingleOrDefault FirstAsync \
                 FirstOrDefaultAsync SingleAsync ElementAt Find Pop Peek Dequeue Current",
            ),
            (
                Meaning::Method(Effect::Stored),
                "GetOrAdd GetValueOrDefault",
            ),
            (Meaning::Method(Effect::First), "Key Item1"),
            (Meaning::Method(Effect::Second), "Value Item2 Result"),
            (Meaning::Method(Effect::Keys), "Keys"),
            (Meaning::Method(Effect::Values), "Values"),
            (Meaning::Method(Effect::Map), "Select ConvertAll"),
            (Meaning::Method(Effect::FlatMap), "SelectMany"),
            (
                Meaning::Everyday,
                "Add AddRange Append Clear Clone Close CompareTo Contains ContainsKey CopyTo Dispose \
                 EndsWith Equals Flush GetHashCode GetType IndexOf Insert Invoke Read Remove RemoveAt \
                 Replace Sort Split StartsWith Substring ToString Trim TryAdd TryGetValue Write",
            ),
            (Meaning::Iterates, "GetEnumerator"),
            (Meaning::Indexes, "this[]"),
        ],
        ..Rules::PLAIN
    },
};

/// The lines that a build for today's .NET leaves out, such as the stand-ins for what older ones lack.
fn exclusions(_path: &str, source: &str) -> Exclusions {
    if !source.contains("#if") {
        return Exclusions::default();
    }
    let assume = |symbol: &str| {
        // `NET8_0_OR_GREATER` holds, and `NET48_OR_GREATER` is for the old framework.
        let version = symbol.strip_suffix("_OR_GREATER").unwrap_or_default();
        let is_modern = version.starts_with("NET") && version.contains('_');
        if is_modern || matches!(symbol, "true" | "NET" | "NETCOREAPP") {
            Assumption::OptionOn
        } else {
            Assumption::OtherPlatform
        }
    };
    let macros = Default::default();
    preprocessor::exclusions(source, Build { macros, assume })
}

fn prepare(source: &str) -> Option<String> {
    if !source.contains("#if") {
        return None;
    }
    let mut text = Blanked::new(source);
    text.flatten_conditionals(tokens(source), |last| {
        matches!(last, ";" | "{" | "}" | "," | "]")
    });
    text.finish()
}

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "identifier"
            if reader.in_annotation()
                && let Some(keyword) = keyword_for(node.text()) =>
        {
            // The project may have its own type of this name, which is then at least referred to.
            reader.name(node);
            return reader.literal(keyword);
        }
        "identifier" => return reader.name(node),
        "this" => return reader.this(),
        "base" => return reader.parent_instance(),
        "predefined_type" => return reader.literal(node.text()),
        "string_literal"
        | "verbatim_string_literal"
        | "raw_string_literal"
        | "interpolated_string_expression" => {
            reader.children(node);
            return reader.literal("string");
        }
        "integer_literal" | "real_literal" => return reader.literal(number_type(node)),
        "character_literal" => return reader.literal("char"),
        "boolean_literal" => return reader.literal("bool"),
        "generic_name" if reader.in_annotation() => {
            return reader.generic(node.first(), node.last().children());
        }
        "generic_name" => {
            let types = type_arguments(reader, node);
            let name = reader.read(node.first());
            return reader.specialized(name, types);
        }
        "qualified_name" => {
            let object = reader.type_name(node.field("qualifier"));
            let base = reader.path(object, plain(node.field("name")));
            let arguments = type_arguments(reader, node.field("name"));
            if arguments.is_empty() {
                return base;
            }
            return reader.intern(Expr::Generic { base, arguments });
        }
        "alias_qualified_name" => {
            let root = reader.intern(Expr::Root);
            return reader.path(root, plain(node.field("name")));
        }
        "member_access_expression" | "member_binding_expression" => {
            let types = type_arguments(reader, node.field("name"));
            let object = if node.field("expression").exists() {
                reader.read(node.field("expression"))
            } else {
                reader.lookup_local("?")
            };
            let member = reader.member(object, plain(node.field("name")));
            return reader.specialized(member, types);
        }
        "conditional_access_expression" => {
            let object = reader.read(node.field("condition"));
            reader.local("?", ExprId::UNKNOWN, object);
            return reader.read(node.last());
        }
        "invocation_expression" => return invocation(reader, node),
        "object_creation_expression" | "implicit_object_creation_expression" => {
            return creation(reader, node);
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
            let written = node.all_children().last().unwrap_or(node.absent());
            let value = reader.read(written);
            return match written.kind() {
                "null_literal" => reader.intern(Expr::Null),
                _ if node.has("out") || node.has("ref") => reader.intern(Expr::ByReference(value)),
                _ => value,
            };
        }
        "parenthesized_expression"
        | "await_expression"
        | "postfix_unary_expression"
        | "prefix_unary_expression"
        | "checked_expression"
        | "ref_expression"
        | "assignment_expression"
        | "arrow_expression_clause"
        | "nullable_type" => return reader.last_child(node),
        "binary_expression" if node.has("??") => return reader.any_of(node.children()),
        "binary_expression" => {
            let left = reader.read(node.field("left"));
            let right = reader.read(node.field("right"));
            let string = reader.literal("string");
            return match node.field("operator").text() {
                "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" => reader.literal("bool"),
                "+" if right == string => string,
                _ => left,
            };
        }
        "conditional_expression" => {
            reader.read(node.field("condition"));
            return reader.any_of([node.field("consequence"), node.field("alternative")]);
        }
        "switch_expression" => {
            reader.read(node.first());
            return reader.any_of(node.children().skip(1));
        }
        "switch_expression_arm" => return reader.block(|reader| reader.last_child(node)),
        "with_expression" => {
            reader.other_children(node, &[node.first()]);
            return reader.read(node.first());
        }
        "default_expression" | "ref_type" | "scoped_type" | "pointer_type" => {
            return reader.ty(node.field("type"));
        }
        "array_creation_expression" => {
            reader.other_children(node, &[node.field("type")]);
            reader.read(node.field("type").field("rank"));
            return reader.ty(node.field("type"));
        }
        "implicit_array_creation_expression" => return reader.list(node.last()),
        "tuple_expression" => return reader.tuple(node.children()),
        "tuple_type" => return reader.tuple(node.children().map(|element| element.field("type"))),
        "typeof_expression" => {
            reader.ty(node.first());
            return reader.literal("Type");
        }
        "array_type" => return reader.array_of(node.field("type")),
        "attribute" => {
            reader.ty(node.first());
            reader.other_children(node, &[node.first()]);
        }
        "lambda_expression" | "anonymous_method_expression" => {
            return reader.lambda(node, |reader| {
                declarations::parameters(reader, node.field("parameters"));
                reader.returns(node.last());
            });
        }
        "block" | "for_statement" | "using_statement" | "catch_clause" => {
            reader.block(|reader| reader.children(node));
        }
        "foreach_statement" => reader.block(|reader| {
            let ty = reader.ty(node.field("type"));
            let item = reader.part_of(node.field("right"), Part::Item);
            bind(reader, node.field("left"), ty, item);
            reader.read(node.field("body"));
        }),
        "declaration_expression" => {
            let ty = reader.ty(node.field("type"));
            let value = out_value(reader, node);
            reader.local(node.field("name").text(), ty, value);
            return ty;
        }
        "declaration_pattern" | "catch_declaration" | "recursive_pattern" => {
            let ty = reader.ty(node.field("type"));
            let name = node.field("name");
            reader.other_children(node, &[node.field("type"), name]);
            // `x is { } y` and `x is var y` give a new name to `x`.
            let tested = node.parent_if("is_pattern_expression").field("expression");
            let value = reader.value_at(tested);
            reader.local(name.text(), ty, value);
        }
        "return_statement" => {
            reader.returns(node.first());
        }
        _ => declarations::read(reader, node),
    }
    ExprId::UNKNOWN
}

/// A name without its type arguments.
fn plain(name: Node<'_>) -> Node<'_> {
    name.first().or(name)
}

fn type_arguments(reader: &mut Reader<'_>, name: Node<'_>) -> Box<[ExprId]> {
    reader.types(name.child("type_argument_list").children())
}

/// The keyword for one of the runtime's types, so that both spellings are one type.
fn keyword_for(name: &str) -> Option<&'static str> {
    Some(match name {
        "String" => "string",
        "Boolean" => "bool",
        "Char" => "char",
        "SByte" => "sbyte",
        "Byte" => "byte",
        "Int16" => "short",
        "UInt16" => "ushort",
        "Int32" => "int",
        "UInt32" => "uint",
        "Int64" => "long",
        "UInt64" => "ulong",
        "Single" => "float",
        "Double" => "double",
        "Decimal" => "decimal",
        _ => return None,
    })
}

fn number_type(literal: Node<'_>) -> &'static str {
    let text = literal.text().to_ascii_lowercase();
    match (
        literal.kind(),
        text.trim_start_matches(|sign| !"ulfm".contains(sign)),
    ) {
        ("real_literal", "f") => "float",
        ("real_literal", "m") => "decimal",
        ("real_literal", _) => "double",
        _ if text.ends_with("ul") => "ulong",
        _ if text.ends_with('l') => "long",
        _ if text.ends_with('u') => "uint",
        _ => "int",
    }
}

fn label_of(argument: Node<'_>) -> Option<Symbol> {
    let name = argument.field("name");
    if argument.kind() == "argument" && name.exists() {
        Some(Symbol::of(name.text()))
    } else {
        None
    }
}

/// Declares the variable of a loop, or those that a pattern such as `(key, value)` takes apart.
fn bind(reader: &mut Reader<'_>, target: Node<'_>, ty: ExprId, value: ExprId) {
    if target.kind() != "tuple_pattern" {
        return reader.local(target.text(), ty, value);
    }
    for (element, position) in target.children().zip(0..u16::MAX) {
        let part = reader.part(value, Part::Nth(position));
        bind(reader, element, ExprId::UNKNOWN, part);
    }
}

/// What a call puts in `out var name`.
fn out_value(reader: &mut Reader<'_>, declaration: Node<'_>) -> ExprId {
    let callee = declaration.parent().parent().parent().field("function");
    let declared = reader.expected_of(declaration).unwrap_or(ExprId::UNKNOWN);
    match callee.field("name").text() {
        "TryGetValue" | "TryRemove" | "Remove" | "TryDequeue" | "TryPop" | "TryPeek"
        | "TryTake" => {
            let container = reader.value_at(callee.field("expression"));
            let stored = reader.part(container, Part::Stored);
            reader.or_else(stored, declared)
        }
        _ => declared,
    }
}

fn invocation(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let callee = node.field("function");
    let name = callee.field("name").or(callee);
    if name.text() == "ConfigureAwait" {
        return reader.read(callee.field("expression"));
    }
    let result = reader.call(callee, node.field("arguments").children());
    let ty = reader.value_at(name.child("type_argument_list").first());
    let ty = reader.instance(ty);
    // These of the library's methods return the type that they are told to.
    let told = match plain(name).text() {
        "nameof" | "Substring" | "Trim" | "ToLower" | "ToUpper" | "Format" => {
            reader.literal("string")
        }
        // `Convert.ToInt32` and `reader.ReadInt32` are named for what they return.
        name if let Some(ty) = name.strip_prefix("To").or(name.strip_prefix("Read"))
            && let Some(keyword) = keyword_for(ty) =>
        {
            reader.literal(keyword)
        }
        "GetType" => reader.literal("Type"),
        "Cast" | "OfType" | "Empty" | "Set" | "GetServices" => {
            reader.builtin(Symbol::SEQUENCE, &[ty])
        }
        "GetService" | "GetRequiredService" | "Resolve" | "GetComponent" | "AddComponent"
        | "Deserialize" | "DeserializeObject" | "CreateInstance" | "GetCustomAttribute" | "Map" => {
            ty
        }
        _ => ExprId::UNKNOWN,
    };
    reader.or_else(result, told)
}

fn creation(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let ty = if node.field("type").exists() {
        reader.ty(node.field("type"))
    } else {
        reader.expected_of(node).unwrap_or(ExprId::UNKNOWN)
    };
    let class = match reader.expr(ty).clone() {
        Expr::Instance(named) => named,
        Expr::Generic { base, arguments } => reader.specialized(base, arguments),
        _ => reader.intern(Expr::ClassOf(ty)),
    };
    let site = node.field("type").or(node.first());
    reader.invoke(class, site, node.child("argument_list").children());
    for entry in node.child("initializer_expression").children() {
        if entry.kind() == "assignment_expression" {
            reader.write_member(ty, entry.field("left"));
            let field = reader.member_named(ty, entry.field("left").text());
            reader.read_as(field, entry.field("right"));
        } else {
            reader.read(entry);
        }
    }
    ty
}
