//! Macro invocations, whose arguments the grammar leaves as bare tokens.

use super::configuration::is_excluding;
use crate::index::facts::{ExprId, Part};
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

pub fn symbol(name: &str) -> Symbol {
    Symbol::of(&format!("{name}!"))
}

/// Whether a `macro_rules!` puts what it is given under a `cfg` that does not hold.
pub fn excludes_its_input(definition: Node<'_>) -> bool {
    let repetitions = definition.child("macro_rule").field("right").children();
    let mut repeated = repetitions
        .filter(|part| part.kind() == "token_repetition")
        .take(1)
        .flat_map(Node::children);
    !definition.nth(2).exists() && repeated.any(is_excluding)
}

fn inside<'t>(tokens: Node<'t>) -> &'t str {
    tokens
        .text()
        .get(1..tokens.text().len().saturating_sub(1))
        .unwrap_or_default()
}

fn items(reader: &mut Reader<'_>, tokens: Node<'_>) -> ExprId {
    reader.reparse(inside(tokens), tokens.line(), |reader, root| {
        reader.children(root)
    })
}

/// Reads `if #[cfg(..)] { .. } else { .. }`, whose branches are no scopes.
fn alternatives(reader: &mut Reader<'_>, tokens: Node<'_>) {
    let mut is_decided = false;
    for branch in tokens
        .children()
        .filter(|part| part.text().starts_with('{'))
    {
        let is_taken = !is_decided && !is_excluding(branch.previous());
        is_decided |= is_taken;
        if is_taken {
            items(reader, branch)
        } else {
            reader.inactive(|reader| items(reader, branch))
        };
    }
}

/// Reads a macro's tokens as the items, statements or expressions that they nearly always are.
pub fn invocation(reader: &mut Reader<'_>, node: Node<'_>) -> ExprId {
    let path = node.field("macro");
    let tokens = node.child("token_tree");
    let name = path.field("name").or(path).text();
    let callee = reader.lookup(&format!("{name}!"));
    reader.invoke(callee, path, [].into_iter());

    let has_names = tokens
        .descendants()
        .any(|token| matches!(token.kind(), "identifier" | "self"));
    if !has_names
        || name.starts_with("quote")
        || matches!(name, "stringify" | "cfg" | "parse_quote")
    {
        return reader.literal(name);
    }
    if name == "cfg_if" {
        alternatives(reader, tokens);
        return ExprId::UNKNOWN;
    }
    let is_item = !reader.in_code()
        && matches!(
            node.parent().kind(),
            "source_file" | "declaration_list" | "expression_statement"
        );
    if tokens.text().starts_with('{') || is_item {
        return reader.under_macro(Some(symbol(name)), |reader| items(reader, tokens));
    }
    reader.reparse(
        &format!("[{}];", inside(tokens)),
        tokens.line(),
        |reader, root| {
            let arguments = root.first().first();
            match name {
                _ if arguments.kind() != "array_expression" || root.nth(1).exists() => {
                    reader.children(root)
                }
                "vec" | "smallvec" => reader.list(arguments),
                // A macro of one argument, like `try!` or `ready!`, tends to yield what that holds.
                _ if !arguments.nth(1).exists() => {
                    reader.part_of(arguments.first(), Part::Unwrapped)
                }
                _ => {
                    reader.children(arguments);
                    if name == "format" {
                        reader.literal("String")
                    } else {
                        ExprId::UNKNOWN
                    }
                }
            }
        },
    )
}
