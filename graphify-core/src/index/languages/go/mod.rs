//! Go.

mod constraints;
mod declarations;
mod packages;

use std::sync::LazyLock;

use declarations::{constants, declare, members, method, signature, type_spec};
use packages::{find_module, import, package};

use crate::graph::Kind;
use crate::index::facts::{Expr, ExprId, Form, Part};
use crate::index::language::{Effect, FileScope, Language, Meaning, Rules};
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
        file_scope: FileScope::Global,
        structural_interfaces: true,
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

fn read(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    match n.kind() {
        "identifier" | "type_identifier" | "package_identifier" => return x.name(n),
        "selector_expression" => return x.access(n, "operand", "field"),
        "qualified_type" => return x.access(n, "package", "name"),
        "call_expression" => return call(x, n.field("function"), n.field("arguments")),
        "type_conversion_expression" if n.field("type").kind() == "generic_type" => {
            // `f[T](x)` looks like a conversion.
            let callee = x.type_name(n.field("type").field("type"));
            return x.invoke(callee, n.field("type"), n.fields("operand"));
        }
        "type_assertion_expression" | "type_conversion_expression" | "composite_literal" => {
            x.read(n.field("operand").or(n.field("body")));
            return x.ty(n.field("type"));
        }
        "keyed_element" if n.first().first().kind() == "identifier" => _ = x.read(n.last()),
        "index_expression" => return x.index(n, n.field("operand")),
        "slice_expression" => {
            x.other_children(n, &[n.field("operand")]);
            return x.read(n.field("operand"));
        }
        "unary_expression" if n.has("<-") => return x.part_of(n.first(), Part::Item),
        "unary_expression" | "parenthesized_expression" => return x.last_child(n),
        "pointer_type" | "parenthesized_type" | "type_elem" | "type_constraint" => {
            return x.any_of(n.children());
        }
        "generic_type" => return x.generic(n.field("type"), n.field("type_arguments").children()),
        "slice_type" | "array_type" | "implicit_length_array_type" | "channel_type" => {
            return x.array_of(n.last());
        }
        "map_type" => {
            let parts = x.types(n.children());
            return x.builtin(Symbol::MAP, &parts);
        }
        "struct_type" | "interface_type" => {
            let def = x.hidden(Form::Type, "");
            x.within(def, n, |x| members(x, n));
            return x.intern(Expr::Def(def));
        }
        "interpreted_string_literal" | "raw_string_literal" => return x.literal("string"),
        "func_literal" | "function_type" => {
            return x.lambda(n, |x| {
                signature(x, n);
                x.read(n.field("body"));
            });
        }
        "block"
        | "if_statement"
        | "for_statement"
        | "expression_switch_statement"
        | "expression_case"
        | "default_case"
        | "communication_case" => _ = x.block(|x| x.children(n)),
        "type_switch_statement" => x.block(|x| type_switch(x, n)),
        "range_clause" => {
            let ranged = x.read(n.field("right"));
            let (key, stored) = (x.part(ranged, Part::Key), x.part(ranged, Part::Stored));
            // A single variable is the key, except of a channel or an iterator.
            let first = x.either(key, stored);
            for (name, value) in n.field("left").children().zip([first, stored]) {
                x.local(name.text(), ExprId::UNKNOWN, value);
            }
        }
        "short_var_declaration" | "receive_statement" if n.has(":=") => {
            declare(
                x,
                Kind::Variable,
                n,
                n.field("left").children(),
                n.field("right"),
            );
        }
        "var_spec" => declare(x, Kind::Variable, n, n.fields("name"), n.field("value")),
        "const_declaration" => constants(x, n),
        "function_declaration" => _ = x.function(Kind::Function, n, |x| signature(x, n)),
        "method_declaration" => method(x, n),
        "type_spec" | "type_alias" => type_spec(x, n),
        "package_clause" => package(x, n),
        "import_spec" => import(x, n),
        _ => _ = x.children(n),
    }
    ExprId::UNKNOWN
}

fn call(x: &mut Reader<'_>, callee: Node<'_>, arguments: Node<'_>) -> ExprId {
    if matches!(callee.text(), "make" | "new") && !x.is_local(callee.text()) {
        x.other_children(arguments, &[arguments.first()]);
        // A package may define its own function of that name.
        let own = x.call(callee, [].into_iter());
        let made = x.ty(arguments.first());
        return x.either(own, made);
    }
    x.call(callee, arguments.children())
}

fn type_switch(x: &mut Reader<'_>, n: Node<'_>) {
    x.read(n.field("initializer"));
    let subject = x.read(n.field("value"));
    for case in n.children().filter(|case| case.kind().ends_with("_case")) {
        x.block(|x| {
            let types = x.types(case.fields("type"));
            let value = if let [only] = *types { only } else { subject };
            x.local(n.field("alias").text(), ExprId::UNKNOWN, value);
            x.read(case.child("statement_list"));
        });
    }
}
