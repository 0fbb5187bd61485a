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

fn items(x: &mut Reader<'_>, tokens: Node<'_>) -> ExprId {
    x.reparse(inside(tokens), tokens.line(), |x, root| x.children(root))
}

/// Reads `if #[cfg(..)] { .. } else { .. }`, whose branches are no scopes.
fn alternatives(x: &mut Reader<'_>, tokens: Node<'_>) {
    let mut is_decided = false;
    for branch in tokens
        .children()
        .filter(|part| part.text().starts_with('{'))
    {
        let is_taken = !is_decided && !is_excluding(branch.previous());
        is_decided |= is_taken;
        _ = if is_taken {
            items(x, branch)
        } else {
            x.excluded(|x| items(x, branch))
        };
    }
}

/// Reads a macro's tokens as the items, statements or expressions that they nearly always are.
pub fn invocation(x: &mut Reader<'_>, n: Node<'_>) -> ExprId {
    let (path, tokens) = (n.field("macro"), n.child("token_tree"));
    let name = path.field("name").or(path).text();
    let callee = x.absolute([&*format!("{name}!")]);
    x.invoke(callee, path, [].into_iter());

    let has_names = tokens
        .descendants()
        .any(|token| matches!(token.kind(), "identifier" | "self"));
    if !has_names
        || name.starts_with("quote")
        || matches!(name, "stringify" | "cfg" | "parse_quote")
    {
        return x.literal(name);
    }
    if name == "cfg_if" {
        alternatives(x, tokens);
        return ExprId::UNKNOWN;
    }
    let is_item = !x.in_code()
        && matches!(
            n.parent().kind(),
            "source_file" | "declaration_list" | "expression_statement"
        );
    if tokens.text().starts_with('{') || is_item {
        return x.under_macro(Some(symbol(name)), |x| items(x, tokens));
    }
    x.reparse(
        &format!("[{}];", inside(tokens)),
        tokens.line(),
        |x, root| {
            let arguments = root.first().first();
            match name {
                _ if arguments.kind() != "array_expression" || root.nth(1).exists() => {
                    x.children(root)
                }
                "vec" | "smallvec" => x.list(arguments),
                // A macro of one argument, like `try!` or `ready!`, tends to yield what that holds.
                _ if !arguments.nth(1).exists() => x.part_of(arguments.first(), Part::Unwrapped),
                _ => {
                    x.children(arguments);
                    if name == "format" {
                        x.literal("String")
                    } else {
                        ExprId::UNKNOWN
                    }
                }
            }
        },
    )
}
