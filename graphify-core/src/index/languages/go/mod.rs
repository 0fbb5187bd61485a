//! Go.

mod constraints;
mod declarations;
mod packages;

use std::sync::LazyLock;

use declarations::{constants, declare, members, method, signature, type_spec};
use packages::{find_module, import, package};

use crate::graph::Kind;
use crate::index::facts::{DefKind, Expr, ExprId, Part};
use crate::index::language::{Effect, FileScope, Language, Meaning, Rules, Subtyping};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::{Grammar, Node};

pub static GO: Language = Language {
    extensions: &["go"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_go::LANGUAGE.into())),
    read,
    rules: &Rules {
        family: "go",
        find_module,
        is_dependency: packages::is_dependency,
        file_scope: FileScope::Global,
        subtyping: Subtyping::Structural,
        library: &[
            (Meaning::Untyped, "any"),
            (Meaning::Function(Effect::Same), "append Clone"),
            (
                Meaning::Function(Effect::Opaque),
                "Sprintf Errorf len string",
            ),
            (Meaning::Method(Effect::Stored), "Load"),
        ],
        ..Rules::PLAIN
    },
};

fn read(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    match node.kind() {
        "identifier" | "type_identifier" | "package_identifier" => return reader.name(node),
        "selector_expression" => return reader.access(node, "operand", "field"),
        "qualified_type" => return reader.access(node, "package", "name"),
        "call_expression" => return call(reader, node.field("function"), node.field("arguments")),
        "type_conversion_expression" if node.field("type").kind() == "generic_type" => {
            // `f[T](x)` looks like a conversion.
            let callee = reader.type_name(node.field("type").field("type"));
            return reader.invoke(callee, node.field("type"), node.fields("operand"));
        }
        "type_assertion_expression" | "type_conversion_expression" => {
            reader.read(node.field("operand"));
            return reader.ty(node.field("type"));
        }
        "composite_literal" => {
            reader.read(node.field("body"));
            let made = reader.ty(node.field("type"));
            write_fields(reader, made, node.field("body"));
            return made;
        }
        "keyed_element" if node.first().first().kind() == "identifier" => {
            reader.read(node.last());
        }
        "index_expression" => return reader.index(node, node.field("operand")),
        "slice_expression" => {
            reader.other_children(node, &[node.field("operand")]);
            return reader.read(node.field("operand"));
        }
        "unary_expression" if node.has("<-") => return reader.part_of(node.first(), Part::Item),
        "unary_expression" | "parenthesized_expression" => return reader.last_child(node),
        "pointer_type" | "parenthesized_type" | "type_elem" | "type_constraint" => {
            return reader.any_of(node.children());
        }
        "generic_type" => {
            return reader.generic(node.field("type"), node.field("type_arguments").children());
        }
        "slice_type" | "array_type" | "implicit_length_array_type" | "channel_type" => {
            return reader.array_of(node.last());
        }
        "map_type" => {
            let parts = reader.types(node.children());
            return reader.builtin(Symbol::MAP, &parts);
        }
        "struct_type" | "interface_type" => {
            let def = reader.hidden(DefKind::Type, "");
            reader.within(def, node, |reader| members(reader, node));
            return reader.intern(Expr::Def(def));
        }
        "interpreted_string_literal" | "raw_string_literal" => return reader.literal("string"),
        "func_literal" | "function_type" => {
            return reader.lambda(node, |reader| {
                signature(reader, node);
                reader.read(node.field("body"));
            });
        }
        "block"
        | "if_statement"
        | "for_statement"
        | "expression_switch_statement"
        | "expression_case"
        | "default_case"
        | "communication_case" => {
            reader.block(|reader| reader.children(node));
        }
        "type_switch_statement" => reader.block(|reader| type_switch(reader, node)),
        "range_clause" => {
            let ranged = reader.read(node.field("right"));
            let key = reader.part(ranged, Part::Key);
            let stored = reader.part(ranged, Part::Stored);
            // A single variable is the key, except of a channel or an iterator.
            let first = reader.either(key, stored);
            for (name, value) in node.field("left").children().zip([first, stored]) {
                reader.local(name.text(), ExprId::UNKNOWN, value);
            }
        }
        "short_var_declaration" | "receive_statement" if node.has(":=") => {
            declare(
                reader,
                Kind::Variable,
                node,
                node.field("left").children(),
                node.field("right"),
            );
        }
        "var_spec" => declare(
            reader,
            Kind::Variable,
            node,
            node.fields("name"),
            node.field("value"),
        ),
        "const_declaration" => constants(reader, node),
        "function_declaration" => {
            reader.function(Kind::Function, node, |reader| signature(reader, node));
        }
        "method_declaration" => method(reader, node),
        "type_spec" | "type_alias" => type_spec(reader, node),
        "package_clause" => package(reader, node),
        "import_spec" => import(reader, node),
        _ => {
            reader.children(node);
        }
    }
    ExprId::UNKNOWN
}

fn call(reader: &mut Reader<'_>, callee: Node<'_>, arguments: Node<'_>) -> ExprId {
    if matches!(callee.text(), "make" | "new") && !reader.is_local(callee.text()) {
        reader.other_children(arguments, &[arguments.first()]);
        // A package may define its own function of that name.
        let own = reader.call(callee, [].into_iter());
        let made = reader.ty(arguments.first());
        return reader.either(own, made);
    }
    reader.call(callee, arguments.children())
}

/// Records the fields that a literal of the type `ty` sets, and those of its elements' literals.
fn write_fields(reader: &mut Reader<'_>, ty: ExprId, literal: Node<'_>) {
    for element in literal.children() {
        let key = element.first().first();
        if element.kind() == "keyed_element" && key.kind() == "identifier" {
            reader.write_member(ty, key);
        }
        let inner = element.last().child("literal_value");
        let inner = inner.or(element.child("literal_value"));
        if inner.exists() {
            let stored = reader.part(ty, Part::Stored);
            write_fields(reader, stored, inner);
        }
    }
}

fn type_switch(reader: &mut Reader<'_>, node: Node<'_>) {
    reader.read(node.field("initializer"));
    let subject = reader.read(node.field("value"));
    for case in node
        .children()
        .filter(|case| case.kind().ends_with("_case"))
    {
        reader.block(|reader| {
            let types = reader.types(case.fields("type"));
            let value = if let [only] = *types { only } else { subject };
            reader.local(node.field("alias").text(), ExprId::UNKNOWN, value);
            reader.read(case.child("statement_list"));
        });
    }
}
